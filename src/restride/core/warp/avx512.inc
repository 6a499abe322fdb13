/* The kernels of a warp, for AVX-512. */

#include "x86.inc"

INLINE vec joined(__m256i low, __m256i high) { return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1); }

INLINE vec v_load_eights(const uint8_t *base, const int64_t *at) {
    return joined(load_four_eights(base, at), load_four_eights(base, at + 4));
}

INLINE vec v_load_fours(const uint8_t *base, const int64_t *at) {
    return joined(load_eight_fours(base, at), load_eight_fours(base, at + 8));
}

/* As for AVX2. */
INLINE __m256i round_doubles(vec v) { return _mm512_cvtpd_epi32(_mm512_min_pd((__m512d)v, _mm512_set1_pd(INT32_MAX))); }
INLINE vec d_round_to_ints(vec a, vec b) { return joined(round_doubles(a), round_doubles(b)); }

INLINE void v_store_block128(int block128, uint8_t *p, vec v) {
    const __m128i chosen = block128 == 0   ? _mm512_castsi512_si128(v)
                           : block128 == 1 ? _mm512_extracti32x4_epi32(v, 1)
                           : block128 == 2 ? _mm512_extracti32x4_epi32(v, 2)
                                           : _mm512_extracti32x4_epi32(v, 3);
    _mm_storeu_si128((void *)p, chosen);
}

#include "vector_kernels.inc"
