/* The vector primitives for x86-64 with AVX-512, VBMI and VNNI. primitives.md has their contracts. */
#if defined(RS_SIMDE)
#include "simde.h" /* of tools/, for tests only */
#define TARGET
#else
#include <immintrin.h>
#define TARGET __attribute__((target("avx2,fma,f16c,avx512f,avx512dq,avx512bw,avx512vl,avx512vbmi,avx512vnni")))
#endif

#define NAME "avx512"
#define VEC 64
#define SHUFFLE_SPAN 64
#define SHUFFLE_REGISTERS 1
#define CONVERSION_CAN_FAIL true

typedef __m512i vec, vint;
typedef __m512 vfloat;

#include "../kernels/common.h"

/* What x86.inc needs */

#define MM(name) _mm512_##name
#define SI(name) _mm512_##name##_si512
#define ROUND _mm512_roundscale_ps

INLINE __m128i load_quarter(const uint8_t *p) { return _mm_loadu_si128((const void *)p); }
INLINE __m256i load_half(const uint8_t *p) { return _mm256_loadu_si256((const void *)p); }
INLINE void store_half(uint8_t *p, __m256i v) { _mm256_storeu_si256((void *)p, v); }
INLINE vec words_in_order(vec v) { return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), v); }

INLINE vec bytes_in_order(vec v) {
    return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), v);
}

/* With the intrinsic, gcc 12 copies each sum to another register and back. */
INLINE vint i_add_pair_products(vint sum, vec a, vec b) {
#if defined(RS_SIMDE)
    return _mm512_dpwssd_epi32(sum, a, b);
#else
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#endif
}

INLINE vfloat load_doubles(const uint8_t *p) {
    const __m256 low = _mm512_cvtpd_ps(_mm512_loadu_pd(p)), high = _mm512_cvtpd_ps(_mm512_loadu_pd(p + VEC));
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
}

#include "x86.inc"

/* Masks */

/* Where gcc 12 sees a comparison's mask widened, it may spill the narrow mask and reload a wide one, with stray bits.
 * So every mask of under 64 bits goes through bits_of_16 or bits_of_32, which hide where it came from. */
#if defined(RS_SIMDE)
#define IN_MASK_REGISTER "+r"
#else
#define IN_MASK_REGISTER "+k"
#endif

INLINE uint32_t bits_of_16(__mmask16 mask) {
    __asm__("" : IN_MASK_REGISTER(mask));
    return mask;
}

INLINE uint32_t bits_of_32(__mmask32 mask) {
    __asm__("" : IN_MASK_REGISTER(mask));
    return mask;
}

/* Bytes */

INLINE vec v_splat(uint64_t word) { return _mm512_set1_epi64((int64_t)word); }
INLINE vec v_load_windows(const uint8_t *const *start) { return v_load(start[0]); }

INLINE vec v_load_blocks128(const uint8_t *const *start) {
    vec v = _mm512_castsi128_si512(load_quarter(start[0]));
    v = _mm512_inserti32x4(v, load_quarter(start[1]), 1);
    v = _mm512_inserti32x4(v, load_quarter(start[2]), 2);
    return _mm512_inserti32x4(v, load_quarter(start[3]), 3);
}

INLINE void v_store_block128(int block, uint8_t *p, vec v) {
    const __m128i chosen = block == 0   ? _mm512_castsi512_si128(v)
                           : block == 1 ? _mm512_extracti32x4_epi32(v, 1)
                           : block == 2 ? _mm512_extracti32x4_epi32(v, 2)
                                        : _mm512_extracti32x4_epi32(v, 3);
    _mm_storeu_si128((void *)p, chosen);
}

INLINE vec joined(__m256i low, __m256i high) { return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1); }

INLINE vec v_load_eights(const uint8_t *base, const int64_t *at) {
    return joined(load_four_eights(base, at), load_four_eights(base, at + 4));
}

INLINE vec v_load_fours(const uint8_t *base, const int64_t *at) {
    return joined(load_eight_fours(base, at), load_eight_fours(base, at + 8));
}

INLINE bool v_differ(vec a, vec b) { return bits_of_16(_mm512_cmpeq_epi32_mask(a, b)) != 0xffff; }

INLINE __mmask64 top_bits(vec v) { return _mm512_movepi8_mask(v); }

/* A permute uses the low seven bits of an index, and picks from two vectors. The top bit chooses the other two. */
INLINE vec v_look_up(int loads, const vec *in, vec index) {
    if (loads == 1) return _mm512_permutexvar_epi8(index, in[0]);
    const vec low = _mm512_permutex2var_epi8(in[0], index, in[1]);
    if (loads == 2) return low;
    if (loads == 3) return _mm512_mask_permutexvar_epi8(low, top_bits(index), index, in[2]);
    return _mm512_mask_blend_epi8(top_bits(index), low, _mm512_permutex2var_epi8(in[2], index, in[3]));
}

INLINE vec v_swap_blocks128(vec v) { return v; }
INLINE vec v_pick(int loads, const vec *in, const vec *selector) { return v_look_up(loads, in, selector[0]); }
INLINE void v_selectors(RS_UNUSED int loads, vec index, vec *selector) { selector[0] = index; }
INLINE vec v_look_up_table(const vec *table, vec index) { return v_look_up(RS_TABLE_BYTES / VEC, table, index); }
INLINE vint i_look_up(vec in, vint index) { return _mm512_maskz_permutexvar_epi8(~top_bits(index), index, in); }

/* Interleaving and deinterleaving */

#define INDEX_IN_VECTOR ((octets){SIXTEEN_FROM(0), SIXTEEN_FROM(16), SIXTEEN_FROM(32), SIXTEEN_FROM(48)})

/* Gives channel c of the interleaved pixels in `channels` vectors. */
INLINE vec plane_of(uint8_t itemsize, uint8_t channels, const vec *in, uint8_t c) {
    const octets element = INDEX_IN_VECTOR / itemsize * channels + c;
    return v_look_up(channels, in, (vec)(element * itemsize + INDEX_IN_VECTOR % itemsize));
}

/* Gives vector k of the result of interleaving `channels` planes. */
INLINE vec pixels_of(uint8_t itemsize, uint8_t channels, const vec *plane, uint8_t k) {
    const octets element = (INDEX_IN_VECTOR + (uint8_t)(k * VEC)) / itemsize;
    const octets index = element % channels * VEC + element / channels * itemsize + INDEX_IN_VECTOR % itemsize;
    return v_look_up(channels, plane, (vec)index);
}

/* Four channels take fewer permutes as two rounds of two. */
INLINE void v_load_deinterleaved(int itemsize, int channels, const uint8_t *src, vec *plane) {
    vec in[4], half[4];
    /* Unless it is volatile, gcc 12 loads a vector anew for each permute that takes it. */
    EACH(i, channels) in[i] = *(const volatile unaligned *)(src + i * VEC);
    if (channels < 4) {
        EACH(c, channels) plane[c] = plane_of(itemsize, channels, in, c);
        return;
    }
    EACH(i, 4) half[i] = plane_of(2 * itemsize, 2, in + i % 2 * 2, i / 2);
    EACH(c, 4) plane[c] = plane_of(itemsize, 2, half + c / 2 * 2, c % 2);
}

INLINE void v_deinterleave_three(vec *v) {
    const vec pixels[] = {v[0], v[1], v[2]};
    EACH(c, 3) v[c] = plane_of(1, 3, pixels, c);
}

INLINE void v_store_interleaved(int itemsize, int channels, uint8_t *dst, vec *plane) {
    vec half[4];
    if (channels < 4) {
        EACH(k, channels) v_store(dst + k * VEC, pixels_of(itemsize, channels, plane, k));
        return;
    }
    EACH(i, 4) half[i] = pixels_of(itemsize, 2, plane + i % 2 * 2, i / 2);
    EACH(k, 4) v_store(dst + k * VEC, pixels_of(2 * itemsize, 2, half + k / 2 * 2, k % 2));
}

/* Integers */

INLINE uint32_t i_least_unsigned(int count, const vint *v) {
    vint least = v[0];
    EACH(i, count - 1) least = _mm512_min_epu32(least, v[i + 1]);
    return _mm512_reduce_min_epu32(least);
}

/* Floats */

INLINE uint32_t f_greater_bits(vfloat a, vfloat b) { return bits_of_16(_mm512_cmp_ps_mask(a, b, _CMP_GT_OQ)); }
INLINE vfloat f_permute(vfloat v, vint index) { return _mm512_permutexvar_ps(index, v); }

/* The minimum gives its second operand for NaN, and the conversion gives INT32_MIN for anything too low. */
INLINE __m256i round_doubles(vec v) { return _mm512_cvtpd_epi32(_mm512_min_pd((__m512d)v, _mm512_set1_pd(INT32_MAX))); }
INLINE vec d_round_to_ints(vec a, vec b) { return joined(round_doubles(a), round_doubles(b)); }
