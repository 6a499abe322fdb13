/* The primitives that C's own vectors can spell, for every instruction set. kernels/common.h includes this. */
#pragma once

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
