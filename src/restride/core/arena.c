#include "arena.h"

#include <stdlib.h>

/* Chunks double in size, so there are few, and the C library keeps them for the next call instead of unmapping them.
 * With assertions on, each allocation is a chunk of its own, so that the sanitizer can guard its ends. */
#ifdef NDEBUG
enum { FIRST_CHUNK_BYTES = 96 << 10, GROWTH = 2 };
#else
enum { FIRST_CHUNK_BYTES = 0, GROWTH = 0 };
#endif

typedef struct rs_chunk {
    struct rs_chunk *older;
    int64_t size, used;
    uint8_t bytes[];
} chunk;

static chunk *add_chunk(rs_arena *arena, int64_t bytes) {
    const int64_t size = rs_max(bytes, arena->newest ? GROWTH * arena->newest->size : FIRST_CHUNK_BYTES);
    chunk *c = (uint64_t)size < SIZE_MAX / 2 ? malloc(sizeof *c + (size_t)size + RS_CACHE_LINE - 1) : NULL;
    if (!c) rs_escape(arena);
    *c = (chunk){arena->newest, size, 0};
    arena->newest = c;
    return c;
}

void *rs_arena_alloc(rs_arena *arena, int64_t count, int64_t size) {
    int64_t bytes;
    chunk *c = arena->newest;
    if (__builtin_mul_overflow(count, size, &bytes)) rs_escape(arena);
    if (!c || !GROWTH || c->size - c->used < bytes) c = add_chunk(arena, bytes);
    void *taken = c->bytes + -(uintptr_t)c->bytes % RS_CACHE_LINE + c->used;
    c->used += rs_round_up(bytes, RS_CACHE_LINE);
    arena->taken += bytes;
    return taken;
}

static void free_chunks(chunk *c, const chunk *end) {
    while (c != end) {
        chunk *older = c->older;
        free(c);
        c = older;
    }
}

rs_arena_mark rs_mark_arena(const rs_arena *arena) {
    return (rs_arena_mark){arena->newest, arena->newest->used, arena->taken};
}

void rs_rewind_arena(rs_arena *arena, rs_arena_mark mark) {
    free_chunks(arena->newest, mark.newest);
    arena->newest = mark.newest;
    arena->newest->used = mark.used;
    arena->taken = mark.taken;
}

void rs_arena_empty(rs_arena *arena) {
    chunk *kept = arena->newest;
    if (kept) {
        free_chunks(kept->older, NULL);
        *kept = (chunk){NULL, kept->size, 0};
    }
    arena->taken = 0;
}

void rs_arena_free(rs_arena *arena) { free_chunks(arena->newest, NULL); }
