/* The primitives that compare scores and that AVX2 and AVX-512 spell alike. The including file defines
 * max_across_blocks. */

#define LOOSE_BOUNDS false
#define PREFETCHES true

/* The instruction for floats gives its second operand unless the first is greater. */
INLINE vec s_larger(rs_type type, vec v, vec acc) {
    return type == RS_U8    ? MM(max_epu8)(v, acc)
           : type == RS_I8  ? MM(max_epi8)(v, acc)
           : type == RS_U16 ? MM(max_epu16)(v, acc)
           : type == RS_I16 ? MM(max_epi16)(v, acc)
                            : (vec)MM(max_ps)((vfloat)v, (vfloat)acc);
}

INLINE vec s_bound(rs_type type, vec v, vec acc) { return s_larger(type, v, acc); }

/* Puts the lanewise maximum of all the 128-bit blocks in the first block. */
INLINE vec max_across_blocks(rs_type type, vec v);

INLINE float s_greatest(rs_type type, vec v) {
    v = max_across_blocks(type, v);
    v = s_larger(type, MM(unpackhi_epi64)(v, v), v);
    v = s_larger(type, MM(srli_epi64)(v, 32), v);
    if (rs_size(type) <= 2) v = s_larger(type, MM(srli_epi32)(v, 16), v);
    if (rs_size(type) == 1) v = s_larger(type, MM(srli_epi16)(v, 8), v);
    const int64_t first = v[0];
    return rs_score_at(type, (const uint8_t *)&first, 0);
}
