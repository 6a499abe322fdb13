/* What the .inc files share. The including file first defines VEC (bytes in a vector), SEGMENT (bytes that
 * a shuffle of one register reaches across), TARGET (the attribute that enables its instructions) and the
 * types vec, vint and vfloat. */
#pragma once

#include "prefetch.h"

#define KERNEL static TARGET __attribute__((noinline))

/* A template: callers pass constants, and the compiler makes one specialised copy for each. */
#define INLINE RS_INLINE TARGET

/* A loop of constant length over an array of vectors, unrolled so that the array is registers. */
#define EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)

/* Steps i through [0, n) by `size`, the last step moved back to end at n. Needs n >= size. */
#define FLUSH_STEPS(i, n, size) \
    for (int64_t i = 0, i##_last = (n) - (size); i <= i##_last; \
         i = i == i##_last ? i + 1 : rs_min(i + (size), i##_last))

/* Defines name(patch) as template(constants..., *patch). Each copy of a template must be a function
 * of its own: in one with many loops, gcc keeps even the innermost loop's values on the stack. */
#define INSTANCE(name, template, ...) \
    KERNEL void name(const rs_loop2d *p) { template(__VA_ARGS__, *p); }

/* Defines name(patch) as template(itemsize, constants..., *patch), for item sizes of 1, 2, 4 and 8. */
#define INSTANCES(name, template, ...) \
    INSTANCE(name##_1, template, 1, ##__VA_ARGS__) \
    INSTANCE(name##_2, template, 2, ##__VA_ARGS__) \
    INSTANCE(name##_4, template, 4, ##__VA_ARGS__) \
    INSTANCE(name##_8, template, 8, ##__VA_ARGS__) \
    static inline TARGET void name(const rs_loop2d *p) { \
        (p->itemsize == 1 ? name##_1 : p->itemsize == 2 ? name##_2 : p->itemsize == 4 ? name##_4 : name##_8)(p); \
    }

enum { CACHE_LINE = RS_CACHE_LINE, BLOCKS128 = VEC / RS_BLOCK128, SEGMENTS = VEC / SEGMENT };

/* The elements that a value kernel converts at a time, and the rows in a filter's strip: at least a vector of bytes. */
enum { BLOCK = VEC > RS_VALUE_BLOCK ? VEC : RS_VALUE_BLOCK, STRIP = BLOCK };

/* The primitives that C's own vectors can spell. */

typedef uint8_t octets __attribute__((vector_size(VEC)));
typedef int32_t ints __attribute__((vector_size(VEC)));
typedef uint32_t uints __attribute__((vector_size(VEC)));
typedef vec unaligned __attribute__((aligned(1), may_alias));

INLINE vec v_load(const uint8_t *p) { return *(const unaligned *)p; }
INLINE void v_store(uint8_t *p, vec v) { *(unaligned *)p = v; }
INLINE vec v_flip_top_bits(vec v) { return (vec)((octets)v ^ 0x80); }
INLINE vint i_add(vint a, vint b) { return (vint)((uints)a + (uints)b); }
INLINE vfloat f_load(const void *p) { return (vfloat)v_load(p); }
INLINE vfloat f_nan_to_zero(vfloat v) { return (vfloat)((ints)v & (ints)(v == v)); }

/* The most vectors that v_load_many and v_store_many take. A set that has its own defines MOVES_MANY. */
enum { MANY = 4 };

#if !defined(MOVES_MANY)
INLINE void v_load_many(int count, const uint8_t *p, vec *v) {
    EACH(i, count) v[i] = v_load(p + i * VEC);
}
INLINE void v_store_many(int count, uint8_t *p, const vec *v) {
    EACH(i, count) v_store(p + i * VEC, v[i]);
}
#endif

/* What the zips and transposes all need. */
INLINE bool swaps_loops(const rs_loop2d *p) {
    return 8 % p->itemsize == 0 && p->dst_step == p->itemsize && p->src_pitch == p->itemsize;
}

/* Bytes from p to the next vector boundary: 0 to VEC - 1. */
INLINE int64_t to_boundary(const void *p) { return (int64_t)(-(uintptr_t)p % VEC); }

/* p + step, hidden from the optimiser, which would keep every multiple of `step` in a register of
 * its own and run out of them. */
INLINE uint8_t *advanced(const uint8_t *p, int64_t step) {
    uint8_t *next = (uint8_t *)((uintptr_t)p + (uintptr_t)step);
    __asm__("" : "+r"(next));
    return next;
}

/* The same patch, with its loops in the other order. */
INLINE rs_loop2d with_loops_swapped(rs_loop2d p) {
    return (rs_loop2d){p.src, p.dst, p.rows, p.src_pitch, p.dst_pitch, p.n, p.src_step, p.dst_step, p.itemsize};
}
