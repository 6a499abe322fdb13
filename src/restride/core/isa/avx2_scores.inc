/* The primitives that compare scores, for AVX2. primitives.md has their contracts. */

#include "x86_scores.inc"

INLINE vec max_across_blocks(rs_type type, vec v) { return s_larger(type, v_swap_blocks128(v), v); }

INLINE vec equal(rs_type type, vec a, vec b) {
    return type == RS_F32       ? (vec)_mm256_cmp_ps((vfloat)a, (vfloat)b, _CMP_EQ_OQ)
           : rs_size(type) == 2 ? _mm256_cmpeq_epi16(a, b)
                                : _mm256_cmpeq_epi8(a, b);
}

INLINE int s_first_equal(rs_type type, vec a, vec b) {
    const uint32_t bits = (uint32_t)_mm256_movemask_epi8(equal(type, a, b));
    return bits ? __builtin_ctz(bits) / rs_size(type) : -1;
}

/* AVX2 cannot compare unsigned numbers, so this tests whether the maximum equals the threshold. */
INLINE vec not_greater(rs_type type, vec v, vec threshold) {
    return equal(type, s_larger(type, v, threshold), threshold);
}

/* Two plain instructions cost less than a blend. */
INLINE void s_update_best(rs_type type, vec v, vec label, vec *best, vec *labels) {
    const vec won = _mm256_andnot_si256(not_greater(type, v, *best), label);
    *labels =
        type == RS_F32 ? _mm256_max_epu32(won, *labels) : s_larger(rs_size(type) == 2 ? RS_U16 : RS_U8, won, *labels);
    *best = s_larger(type, v, *best);
}

INLINE uint64_t s_greater_bits(rs_type type, const uint8_t *p, vec threshold) {
    uint64_t bits = 0;
    if (type == RS_F32) {
        EACH(i, 8) bits |= (uint64_t)f_greater_bits(f_load(p + i * VEC), (vfloat)threshold) << 8 * i;
        return bits;
    }
    EACH(i, 2) {
        const uint8_t *half = p + i * VEC * rs_size(type);
        vec bytes = not_greater(type, v_load(half), threshold);
        if (rs_size(type) == 2)
            bytes = words_in_order(_mm256_packs_epi16(bytes, not_greater(type, v_load(half + VEC), threshold)));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(bytes) << 32 * i;
    }
    return ~bits;
}

INLINE vec s_greater_bytes(const vfloat *v, vfloat threshold) {
    vec half[2];
    EACH(i, 2) half[i] = _mm256_packs_epi32((vec)(v[2 * i] > threshold), (vec)(v[2 * i + 1] > threshold));
    const vec bytes = _mm256_abs_epi8(_mm256_packs_epi16(half[0], half[1]));
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
