/* An arena allocator: memory is allocated a little at a time, and freed all at once. */
#pragma once

#include <setjmp.h>

#include "types.h"

#if defined(__APPLE__) /* where the plain pair saves the signal mask, by a system call */
#define setjmp _setjmp
#define longjmp _longjmp
#endif

/* It starts as all zeros. */
typedef struct {
    struct rs_chunk *newest;
    int64_t taken;   /* the bytes allocated since it was last emptied */
    jmp_buf *escape; /* where to jump on failure; the owner sets this before allocating */
} rs_arena;

/* Abandons the work by a longjmp. Nothing needs cleaning up, since all that the work has allocated lies in the
 * arena. */
RS_INLINE _Noreturn void rs_escape(const rs_arena *arena) { longjmp(*arena->escape, 1); }

/* Allocates `count` items of `size` bytes, aligned to a cache line. If memory runs out, it calls rs_escape. */
void *rs_arena_alloc(rs_arena *arena, int64_t count, int64_t size);

/* The state of an arena, to rewind it to later. */
typedef struct {
    struct rs_chunk *newest;
    int64_t used, taken;
} rs_arena_mark;

rs_arena_mark rs_mark_arena(const rs_arena *arena);

/* Frees all that was allocated after the mark. Something must have been allocated before it. */
void rs_rewind_arena(rs_arena *arena, rs_arena_mark mark);

/* Frees everything, but keeps the largest chunk for later allocations. */
void rs_arena_empty(rs_arena *arena);

void rs_arena_free(rs_arena *arena);
