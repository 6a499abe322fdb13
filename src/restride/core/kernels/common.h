/* What the .inc files share. The including file first defines VEC (bytes in a vector) and TARGET
 * (the attribute that enables its instructions). */
#ifndef RS_KERNELS_COMMON_H
#define RS_KERNELS_COMMON_H

#include <string.h>

#include "kernels.h"

#define KERNEL static TARGET __attribute__((noinline))

/* A template: callers pass constants, and the compiler makes one specialised copy for each. */
#define INLINE RS_INLINE TARGET

/* A loop of constant length over an array of vectors, unrolled so that the array is registers. */
#define EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)

/* Steps i through [0, n) by `size`, the last step moved back to end at n. Needs n >= size. */
#define FLUSH_STEPS(i, n, size) \
    for (int64_t i = 0, i##_last = (n) - (size); i <= i##_last; \
         i = i == i##_last ? i + 1 : rs_min(i + (size), i##_last))

/* Calls template(width, ...) with a width of 1, 2, 4 or 8 as a constant. */
#define BY_WIDTH(width, template, ...) \
    ((width) == 1   ? template(1, __VA_ARGS__) \
     : (width) == 2 ? template(2, __VA_ARGS__) \
     : (width) == 4 ? template(4, __VA_ARGS__) \
                    : template(8, __VA_ARGS__))

enum { CACHE_LINE = 64, LANES = VEC / RS_LANE };

/* Bytes from p to the next vector boundary: 0 to VEC - 1. */
INLINE int64_t to_boundary(const void *p) { return (int64_t)(-(uintptr_t)p % VEC); }

/* p + step, hidden from the optimiser, which would keep every multiple of `step` in a register of
 * its own and run out of them. */
INLINE uint8_t *walked(const uint8_t *p, int64_t step) {
    uint8_t *next = (uint8_t *)((uintptr_t)p + (uintptr_t)step);
    __asm__("" : "+r"(next));
    return next;
}

/* Turns [first, first + n) of a patch's inner loop. */
INLINE rs_patch columns_of(rs_patch p, int64_t first, int64_t n) {
    p.src += first * p.src_step;
    p.dst += first * p.dst_step;
    p.n = n;
    return p;
}

/* Turns [first, first + rows) of a patch's outer loop. */
INLINE rs_patch rows_of(rs_patch p, int64_t first, int64_t rows) {
    p.src += first * p.src_pitch;
    p.dst += first * p.dst_pitch;
    p.rows = rows;
    return p;
}

#endif
