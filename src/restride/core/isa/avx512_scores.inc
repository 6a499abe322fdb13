/* The primitives that compare scores, for AVX-512. primitives.md has their contracts. */

#include "x86_scores.inc"

INLINE vec max_across_blocks(rs_type type, vec v) {
    v = s_larger(type, _mm512_permutexvar_epi64(_mm512_setr_epi64(4, 5, 6, 7, 0, 1, 2, 3), v), v);
    return s_larger(type, _mm512_permutexvar_epi64(_mm512_setr_epi64(2, 3, 0, 1, 6, 7, 4, 5), v), v);
}

/* These two give a bit for each score. */
INLINE uint64_t equal(rs_type type, vec a, vec b) {
    return type == RS_F32       ? bits_of_16(_mm512_cmp_ps_mask((vfloat)a, (vfloat)b, _CMP_EQ_OQ))
           : rs_size(type) == 2 ? bits_of_32(_mm512_cmpeq_epi16_mask(a, b))
                                : _mm512_cmpeq_epi8_mask(a, b);
}

INLINE uint64_t greater(rs_type type, vec a, vec b) {
    return type == RS_U8    ? _mm512_cmpgt_epu8_mask(a, b)
           : type == RS_I8  ? _mm512_cmpgt_epi8_mask(a, b)
           : type == RS_U16 ? bits_of_32(_mm512_cmpgt_epu16_mask(a, b))
           : type == RS_I16 ? bits_of_32(_mm512_cmpgt_epi16_mask(a, b))
                            : f_greater_bits((vfloat)a, (vfloat)b);
}

INLINE int s_first_equal(rs_type type, vec a, vec b) {
    const uint64_t bits = equal(type, a, b);
    return bits ? __builtin_ctzll(bits) : -1;
}

INLINE void s_update_best(rs_type type, vec v, vec label, vec *best, vec *labels) {
    const uint64_t won = greater(type, v, *best);
    *labels = type == RS_F32       ? _mm512_mask_mov_epi32(*labels, (uint16_t)won, label)
              : rs_size(type) == 2 ? _mm512_mask_mov_epi16(*labels, (uint32_t)won, label)
                                   : _mm512_mask_mov_epi8(*labels, won, label);
    *best = s_larger(type, v, *best);
}

INLINE uint64_t s_greater_bits(rs_type type, const uint8_t *p, vec threshold) {
    const int size = rs_size(type);
    uint64_t bits = 0;
    EACH(i, size) bits |= greater(type, v_load(p + i * VEC), threshold) << i * (VEC / size);
    return bits;
}
