/* What the .inc files share. The including file first defines VEC, SHUFFLE_SPAN and the types vec, vint and vfloat,
 * which isa/primitives.md explains, and TARGET, the attribute that enables its instructions. */
#pragma once

#include "prefetch.h"

#define KERNEL static TARGET __attribute__((noinline))

/* Marks a template: callers pass constants, and the compiler specializes the code for each. */
#define INLINE RS_INLINE TARGET

/* A loop of constant length. It is unrolled, so that the arrays of vectors that it indexes stay in registers. */
#define EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)

/* Steps i through [0, n) by `size`. The last step is moved back to end at n, and so overlaps the one before. It needs n
 * >= size. */
#define OVERLAPPING_STEPS(i, n, size) \
    for (int64_t i = 0, i##_last = (n) - (size); i <= i##_last; \
         i = i == i##_last ? i + 1 : rs_min(i + (size), i##_last))

/* Defines name(p) as template(constants..., *p). Each specialization must be a function of its own, because in a
 * function with many loops gcc keeps even the innermost loop's values on the stack. */
#define INSTANCE(name, template, ...) \
    KERNEL void name(const rs_loop2d *p) { template(__VA_ARGS__, *p); }

/* Defines name(p) as template(itemsize, constants..., *p), for item sizes of 1, 2, 4 and 8. */
#define INSTANCES(name, template, ...) \
    INSTANCE(name##_1, template, 1, ##__VA_ARGS__) \
    INSTANCE(name##_2, template, 2, ##__VA_ARGS__) \
    INSTANCE(name##_4, template, 4, ##__VA_ARGS__) \
    INSTANCE(name##_8, template, 8, ##__VA_ARGS__) \
    static inline TARGET void name(const rs_loop2d *p) { \
        (p->itemsize == 1 ? name##_1 : p->itemsize == 2 ? name##_2 : p->itemsize == 4 ? name##_4 : name##_8)(p); \
    }

enum { CACHE_LINE = RS_CACHE_LINE, BLOCKS128 = VEC / RS_BLOCK128, SPANS = VEC / SHUFFLE_SPAN };

/* The elements that a value kernel converts at a time, and the rows in a filter's strip. Both are at least VEC. */
enum { BLOCK = VEC > RS_VALUE_BLOCK ? VEC : RS_VALUE_BLOCK, STRIP = BLOCK };

#include "../isa/portable.h"

/* Whether the source is dense along the outer loop and the destination along the inner one. Interleaving,
 * deinterleaving and transposing all need that. */
INLINE bool swaps_loops(const rs_loop2d *p) {
    return 8 % p->itemsize == 0 && p->dst_step == p->itemsize && p->src_pitch == p->itemsize;
}

/* Bytes from p to the next vector boundary: 0 to VEC - 1. */
INLINE int64_t to_boundary(const void *p) { return (int64_t)(-(uintptr_t)p % VEC); }

/* Gives p + step, but hides the sum from the optimizer, which would keep every multiple of `step` in a register of its
 * own and run out of registers. */
INLINE uint8_t *advanced(const uint8_t *p, int64_t step) {
    uint8_t *next = (uint8_t *)((uintptr_t)p + (uintptr_t)step);
    __asm__("" : "+r"(next));
    return next;
}

/* Gives the same elements with the inner and the outer loop exchanged. */
INLINE rs_loop2d with_loops_swapped(rs_loop2d p) {
    return (rs_loop2d){p.src, p.dst, p.rows, p.src_pitch, p.dst_pitch, p.n, p.src_step, p.dst_step, p.itemsize};
}
