/* The vector primitives for x86-64 with AVX2, FMA and F16C. primitives.md has their contracts. */
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma,f16c")))
#define NAME "avx2"
#define VEC 32
#define SHUFFLE_SPAN 16
#define SHUFFLE_REGISTERS 1
#define CONVERSION_CAN_FAIL true

typedef __m256i vec, vint;
typedef __m256 vfloat;

#include "../kernels/common.h"

/* What x86.inc needs */

#define MM(name) _mm256_##name
#define SI(name) _mm256_##name##_si256
#define ROUND _mm256_round_ps

INLINE __m128i load_quarter(const uint8_t *p) { return _mm_loadl_epi64((const void *)p); }
INLINE __m128i load_half(const uint8_t *p) { return _mm_loadu_si128((const void *)p); }
INLINE void store_half(uint8_t *p, __m128i v) { _mm_storeu_si128((void *)p, v); }
INLINE vec words_in_order(vec v) { return _mm256_permute4x64_epi64(v, 0xd8); }
INLINE vec bytes_in_order(vec v) { return _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)); }
INLINE vint i_add_pair_products(vint sum, vec a, vec b) { return _mm256_add_epi32(sum, _mm256_madd_epi16(a, b)); }

INLINE vfloat load_doubles(const uint8_t *p) {
    const __m128 low = _mm256_cvtpd_ps(_mm256_loadu_pd((const void *)p));
    return _mm256_set_m128(_mm256_cvtpd_ps(_mm256_loadu_pd((const void *)(p + VEC))), low);
}

#include "x86.inc"

/* Bytes */

INLINE vec v_splat(uint64_t word) { return _mm256_set1_epi64x((int64_t)word); }
INLINE vec v_swap_blocks128(vec v) { return _mm256_permute2x128_si256(v, v, 1); }

INLINE vec v_load_blocks128(const uint8_t *const *start) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load_half(start[0])), load_half(start[1]), 1);
}

INLINE vec v_load_windows(const uint8_t *const *start) { return v_load_blocks128(start); }

INLINE vec v_load_eights(const uint8_t *base, const int64_t *at) { return load_four_eights(base, at); }
INLINE vec v_load_fours(const uint8_t *base, const int64_t *at) { return load_eight_fours(base, at); }
INLINE bool v_differ(vec a, vec b) { return _mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)) != -1; }

INLINE void v_store_block128(int block, uint8_t *p, vec v) {
    store_half(p, block ? _mm256_extracti128_si256(v, 1) : _mm256_castsi256_si128(v));
}

/* The saturating sum keeps the low bits of an index below 16. It sets the top bit of any other, for which a shuffle
 * gives 0. */
INLINE void v_selectors(int loads, vec index, vec *selector) {
    EACH(k, loads)
        selector[k] =
            loads == 1 ? index : _mm256_adds_epu8(index ^ _mm256_set1_epi8(k * RS_BLOCK128), _mm256_set1_epi8(0x70));
}

INLINE vec v_pick(int loads, const vec *in, const vec *selector) {
    vec out = _mm256_shuffle_epi8(in[0], selector[0]);
    EACH(k, loads - 1) out = _mm256_or_si256(out, _mm256_shuffle_epi8(in[k + 1], selector[k + 1]));
    return out;
}

/* With the intrinsic, gcc 12 first compares the mask with zero. */
INLINE vec by_top_bits(vec clear, vec set, vec mask) {
    vec chosen;
    __asm__("vpblendvb %3, %2, %1, %0" : "=x"(chosen) : "x"(clear), "x"(set), "x"(mask));
    return chosen;
}

/* A shuffle uses the low four bits of an index. The next three bits choose among the shuffles' results, one in each
 * round. */
INLINE vec v_look_up(int loads, const vec *in, vec index) {
    vec v[RS_MAX_WINDOWS];
    EACH(k, loads) v[k] = _mm256_shuffle_epi8(in[k], index);
    EACH(round, 3)
        EACH(k, loads)
            if (k % (2 << round) == 0 && k + (1 << round) < loads)
                v[k] = by_top_bits(v[k], v[k + (1 << round)], _mm256_slli_epi16(index, 3 - round));
    return v[0];
}

/* An index with its top bit set gives 0. */
INLINE vint i_look_up(vec in, vint index) { return _mm256_shuffle_epi8(in, index); }

/* Interleaving and deinterleaving */

#include "../kernels/squares.inc"

#define INDEX_IN_BLOCK ((octets){SIXTEEN_FROM(0), SIXTEEN_FROM(0)})

/* Gives a shuffle that takes elements first, first + step and so on, wrapping round within each 128-bit block. */
INLINE vec rotating(uint8_t itemsize, uint8_t first, uint8_t step) {
    const octets element = INDEX_IN_BLOCK / itemsize * step + first;
    return (vec)(element * itemsize % RS_BLOCK128 + INDEX_IN_BLOCK % itemsize);
}

/* Gives a shuffle that sorts a 128-bit block of whole pixels by channel. */
INLINE vec by_channel(uint8_t itemsize, uint8_t channels) {
    const uint8_t pixels = RS_BLOCK128 / itemsize / channels;
    const octets element = INDEX_IN_BLOCK / itemsize;
    return (vec)((element % pixels * channels + element / pixels) * itemsize + INDEX_IN_BLOCK % itemsize);
}

/* Gives all ones in elements phase, phase + 3 and so on. */
INLINE vec every_third(uint8_t itemsize, uint8_t phase) {
    return (vec)(INDEX_IN_BLOCK / itemsize % 3 == (uint8_t)(phase % 3));
}

/* Takes elements a, a + 3, ... from v[0], elements b, b + 3, ... from v[1], and the rest from v[2]. */
INLINE vec blend3(int itemsize, const vec *v, int a, int b) {
    return _mm256_blendv_epi8(_mm256_blendv_epi8(v[2], v[1], every_third(itemsize, b)), v[0], every_third(itemsize, a));
}

/* The elements of a 128-bit block are a power of two in number, so three blocks of 3-channel pixels have each channel
 * exactly once at every index. Blends then separate the channels, and a shuffle sorts each one. */
INLINE void separate_three(int itemsize, const vec *in, vec *plane) {
    const int side = RS_BLOCK128 / itemsize;
    EACH(c, 3) plane[c] = _mm256_shuffle_epi8(blend3(itemsize, in, c, c + 2 * side), rotating(itemsize, c, 3));
}

INLINE void v_deinterleave_three(vec *v) {
    const vec in[] = {_mm256_blend_epi32(v[0], v[1], 0xf0), _mm256_permute2x128_si256(v[0], v[2], 0x21),
                      _mm256_blend_epi32(v[1], v[2], 0xf0)};
    separate_three(1, in, v);
}

INLINE void v_load_deinterleaved(int itemsize, int channels, const uint8_t *src, vec *plane) {
    const int side = RS_BLOCK128 / itemsize;
    vec in[4];
    EACH(k, channels)
        in[k] = v_load_blocks128((const uint8_t *[]){src + k * RS_BLOCK128, src + (channels + k) * RS_BLOCK128});
    if (channels == 3) {
        separate_three(itemsize, in, plane);
        return;
    }
    EACH(k, channels) plane[k] = side > channels ? _mm256_shuffle_epi8(in[k], by_channel(itemsize, channels)) : in[k];
    const int run = (int)rs_max(RS_BLOCK128 / channels, itemsize);
    interleave_round(run, channels, plane);
    if (run < 8) interleave_round(run, channels, plane);
}

INLINE void v_store_interleaved(int itemsize, int channels, uint8_t *dst, vec *plane) {
    const int side = RS_BLOCK128 / itemsize, third = 11; /* 3 * 11 is 1, modulo 16 */
    vec out[4];
    if (channels == 3) {
        EACH(c, 3) plane[c] = _mm256_shuffle_epi8(plane[c], rotating(itemsize, (RS_BLOCK128 - c) * third, third));
        EACH(k, 3) out[k] = blend3(itemsize, plane, 2 * k * side, 2 * k * side + 1);
    } else {
        EACH(round, channels / 2) interleave_round(itemsize, channels, plane);
        EACH(k, channels) out[k] = plane[k];
    }
    /* In memory, the low halves of all the vectors come first, and then the high halves. */
    EACH(k, channels) {
        const vec a = out[2 * k % channels], b = out[(2 * k + 1) % channels];
        v_store(dst + k * VEC, 2 * k + 1 < channels ? _mm256_permute2x128_si256(a, b, 0x20)
                               : 2 * k < channels   ? _mm256_blend_epi32(a, b, 0xf0)
                                                    : _mm256_permute2x128_si256(a, b, 0x31));
    }
}

/* Integers */

INLINE uint32_t i_least_unsigned(int count, const vint *v) {
    vint least = v[0];
    EACH(i, count - 1) least = _mm256_min_epu32(least, v[i + 1]);
    __m128i four = _mm_min_epu32(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1));
    four = _mm_min_epu32(four, _mm_shuffle_epi32(four, 0x4e));
    return (uint32_t)_mm_cvtsi128_si32(_mm_min_epu32(four, _mm_shuffle_epi32(four, 0xb1)));
}

/* Floats */

INLINE uint32_t f_greater_bits(vfloat a, vfloat b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ));
}

INLINE vfloat f_permute(vfloat v, vint index) { return _mm256_permutevar8x32_ps(v, index); }

/* The minimum gives its second operand for NaN, and the conversion gives INT32_MIN for anything too low. */
INLINE __m128i round_doubles(vec v) { return _mm256_cvtpd_epi32(_mm256_min_pd((__m256d)v, _mm256_set1_pd(INT32_MAX))); }
INLINE vec d_round_to_ints(vec a, vec b) { return _mm256_set_m128i(round_doubles(b), round_doubles(a)); }
