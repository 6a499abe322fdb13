/* The primitives that compare scores, for NEON. primitives.md has their contracts. */

/* The instruction that ignores NaN does not ignore a signalling one, so an exact maximum takes two instructions. */
#define LOOSE_BOUNDS true
#define PREFETCHES false

#define BY_TYPE(type, cast, name, a, b) \
    (type == RS_U8    ? cast name##_u8(a, b) \
     : type == RS_I8  ? cast name##_s8((int8x16_t)a, (int8x16_t)b) \
     : type == RS_U16 ? cast name##_u16((uint16x8_t)a, (uint16x8_t)b) \
     : type == RS_I16 ? cast name##_s16((int16x8_t)a, (int16x8_t)b) \
                      : cast name##_f32((vfloat)a, (vfloat)b))

INLINE vec greater(rs_type type, vec a, vec b) { return BY_TYPE(type, (vec), vcgtq, a, b); }
INLINE vec s_bound(rs_type type, vec v, vec acc) { return BY_TYPE(type, (vec), vmaxq, v, acc); }

INLINE vec s_larger(rs_type type, vec v, vec acc) {
    return type == RS_F32 ? vbslq_u8(greater(type, v, acc), v, acc) : s_bound(type, v, acc);
}

INLINE float s_greatest(rs_type type, vec v) {
    return type == RS_U8    ? (float)vmaxvq_u8(v)
           : type == RS_I8  ? (float)vmaxvq_s8((int8x16_t)v)
           : type == RS_U16 ? (float)vmaxvq_u16((uint16x8_t)v)
           : type == RS_I16 ? (float)vmaxvq_s16((int16x8_t)v)
                            : vmaxvq_f32((vfloat)v);
}

/* The narrowing shift leaves four bits of each byte. */
INLINE int s_first_equal(rs_type type, vec a, vec b) {
    const uint16x8_t equal = BY_TYPE(type, (uint16x8_t), vceqq, a, b);
    const uint64_t nibbles = vget_lane_u64((uint64x1_t)vshrn_n_u16(equal, 4), 0);
    return nibbles ? __builtin_ctzll(nibbles) / (4 * rs_size(type)) : -1;
}

INLINE void s_update_best(rs_type type, vec v, vec label, vec *best, vec *labels) {
    *labels = vbslq_u8(greater(type, v, *best), label, *labels);
    *best = s_larger(type, v, *best);
}

/* Each comparison is narrowed to a byte and masked to its own bit. Pairwise sums then join eight of those into a
 * byte. */
INLINE uint64_t s_greater_bits(rs_type type, const uint8_t *p, vec threshold) {
    const int size = rs_size(type);
    vec bits[4];
    EACH(i, 4) {
        vec v[4];
        v_load_many(size, p + i * size * VEC, v);
        EACH(k, size) v[k] = greater(type, v[k], threshold);
        EACH(round, size / 2)
            EACH(k, size / 2 >> round) v[k] = vuzp1q_u8(v[2 * k], v[2 * k + 1]);
        bits[i] = v[0] & v_splat(0x8040201008040201);
    }
    const vec halves = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
    return vgetq_lane_u64((uint64x2_t)vpaddq_u8(halves, halves), 0);
}

INLINE vec s_greater_bytes(const vfloat *v, vfloat threshold) {
    vec half[2];
    EACH(i, 2) half[i] = vuzp1q_u8((vec)vcgtq_f32(v[2 * i], threshold), (vec)vcgtq_f32(v[2 * i + 1], threshold));
    return vshrq_n_u8(vuzp1q_u8(half[0], half[1]), 7);
}
