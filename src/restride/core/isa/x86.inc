/* The primitives that AVX2 and AVX-512 spell alike. The including file first defines:
 *
 * MM(name), SI(name)         name an intrinsic of its width; SI is for names that end in the width, as and_si256 does
 * ROUND(v, mode)             rounds floats to whole floats
 * load_quarter, load_half    load that much of a vector into a narrower register; store_half is the inverse
 * load_doubles               loads two vectors of doubles as one of floats
 * i_add_pair_products        adds to each 32-bit integer the two products of its 16-bit numbers
 * words_in_order             restores the order after packing two vectors, which works within 128-bit blocks
 * bytes_in_order             does the same after two rounds of packing
 */

/* Bytes */

/* Shuffle indices are computed from each byte's position, and the compiler folds them into constants. */
#define FOUR_FROM(i) i, i + 1, i + 2, i + 3
#define SIXTEEN_FROM(i) FOUR_FROM(i), FOUR_FROM(i + 4), FOUR_FROM(i + 8), FOUR_FROM(i + 12)

#define INTERLEAVE(half, itemsize, a, b) \
    (itemsize == 1   ? MM(unpack##half##_epi8)(a, b) \
     : itemsize == 2 ? MM(unpack##half##_epi16)(a, b) \
     : itemsize == 4 ? MM(unpack##half##_epi32)(a, b) \
                     : MM(unpack##half##_epi64)(a, b))

INLINE vec v_interleave(bool high, int itemsize, vec a, vec b) {
    return high ? INTERLEAVE(hi, itemsize, a, b) : INTERLEAVE(lo, itemsize, a, b);
}

INLINE vec v_shuffle(vec v, vec index) { return MM(shuffle_epi8)(v, index); }

INLINE int32_t four_bytes(const void *p) {
    int32_t four;
    memcpy(&four, p, sizeof four);
    return four;
}

INLINE int64_t eight_bytes(const uint8_t *p) {
    int64_t eight;
    memcpy(&eight, p, sizeof eight);
    return eight;
}

/* A load that broadcasts needs no shuffle, and a blend runs on any port. */

INLINE __m256i load_four_eights(const uint8_t *base, const int64_t *at) {
    __m256i v[4];
    EACH(k, 4) v[k] = _mm256_set1_epi64x(eight_bytes(base + at[k]));
    return _mm256_blend_epi32(_mm256_blend_epi32(v[0], v[1], 0x0c), _mm256_blend_epi32(v[2], v[3], 0xc0), 0xf0);
}

INLINE __m256i load_eight_fours(const uint8_t *base, const int64_t *at) {
    __m256i v[4];
    EACH(k, 4)
        v[k] = _mm256_blend_epi32(_mm256_set1_epi32(four_bytes(base + at[2 * k])),
                                  _mm256_set1_epi32(four_bytes(base + at[2 * k + 1])), 0xaa);
    return _mm256_blend_epi32(_mm256_blend_epi32(v[0], v[1], 0x0c), _mm256_blend_epi32(v[2], v[3], 0xc0), 0xf0);
}

/* 16-bit numbers */

#define WEIGHT_SIGN (-1)

INLINE vec w_splat(int x) { return MM(set1_epi16)((int16_t)x); }

/* The instruction takes signed weights, which can be -128 but not 128, so the high weights are negated. */
INLINE vec w_weigh_pairs(vec pairs, vec high, vec low) {
    const vec negated = MM(maddubs_epi16)(pairs, MM(sub_epi8)(SI(setzero)(), high));
    return MM(sub_epi16)(MM(srli_epi16)(MM(maddubs_epi16)(pairs, low), 4), negated);
}

INLINE vec v_arranged(vec pairs) { return pairs; }
INLINE vec w_weigh_arranged(vec pairs, vec high, vec low) { return w_weigh_pairs(pairs, high, low); }

INLINE vec w_add_pairs(vec a, vec b) {
    const vec ones = MM(set1_epi8)(1);
    return MM(add_epi16)(MM(maddubs_epi16)(a, ones), MM(maddubs_epi16)(b, ones));
}

INLINE vec w_add_high_products(vec a, vec x, vec b, vec y) {
    return MM(add_epi16)(MM(mulhi_epi16)(a, x), MM(mulhi_epi16)(b, y));
}

INLINE vec w_quarters_to_bytes(vec a, vec b) {
    const vec quarter = w_splat(1 << 13); /* the product is rounded at bit 15 */
    return words_in_order(MM(packus_epi16)(MM(mulhrs_epi16)(a, quarter), MM(mulhrs_epi16)(b, quarter)));
}

INLINE vec w_weigh_bytes(vec pairs, vec weights) { return MM(maddubs_epi16)(pairs, weights); }
INLINE vec w_doubled_high_product(vec a, vec b) { return MM(mulhi_epi16)(MM(add_epi16)(a, a), b); }
INLINE vec w_arranged_taps(vec pairs) { return pairs; }

INLINE vec w_32nds_to_bytes(vec a, vec b) {
    const vec part = w_splat(1 << 10); /* the product is rounded at bit 15 */
    return MM(packus_epi16)(MM(mulhrs_epi16)(a, part), MM(mulhrs_epi16)(b, part));
}

/* Integers */

INLINE vint i_splat(int32_t x) { return MM(set1_epi32)(x); }
INLINE vint i_clamp(vint v, vint low, vint high) { return MM(min_epi32)(MM(max_epi32)(v, low), high); }

INLINE void i_weigh_two(vint *sum, vec a, vec b, const rs_weight_pair *pair) {
    EACH(i, 4) {
        const vec wide = v_interleave(i % 2, 1, v_interleave(i / 2, 1, a, b), SI(setzero)());
        sum[i] = i_add_pair_products(sum[i], wide, i_splat(four_bytes(pair->low)));
    }
}

/* Two high weights add up to well under 128, so their products do not saturate. */
INLINE void w_weigh_two(vec *sum, vec a, vec b, const rs_weight_pair *pair) {
    EACH(i, 2)
        sum[i] = MM(add_epi16)(sum[i], MM(maddubs_epi16)(v_interleave(i, 1, a, b), i_splat(four_bytes(pair->high))));
}

INLINE vec shift_and_pack(const vint *two, int bits) {
    return MM(packs_epi32)(MM(srai_epi32)(two[0], bits), MM(srai_epi32)(two[1], bits));
}

INLINE vec w_split_sums_to_bytes(const vint *low, const vec *high) {
    vec half[2];
    EACH(i, 2) half[i] = MM(srai_epi16)(MM(add_epi16)(shift_and_pack(low + 2 * i, 16), high[i]), RS_SPLIT_BITS - 16);
    return MM(packus_epi16)(half[0], half[1]);
}

INLINE vec i_sums_to_bytes(const vint *sum, int bits) {
    return MM(packus_epi16)(shift_and_pack(sum, bits), shift_and_pack(sum + 2, bits));
}

INLINE vint i_weigh_taps(vint sum, vec taps, vec weights, int k) {
    const vec pair = k == 0   ? MM(shuffle_epi32)(weights, 0x00)
                     : k == 1 ? MM(shuffle_epi32)(weights, 0x55)
                     : k == 2 ? MM(shuffle_epi32)(weights, 0xaa)
                              : MM(shuffle_epi32)(weights, 0xff);
    return i_add(sum, MM(madd_epi16)(taps, pair));
}

INLINE vec i_saturate_to_bytes(const vint *v) {
    return MM(packus_epi16)(MM(packs_epi32)(v[0], v[1]), MM(packs_epi32)(v[2], v[3]));
}

INLINE void i_load_block(rs_type type, const uint8_t *p, vint *v) {
    switch (type) {
    case RS_U8:
        EACH(i, 4) v[i] = MM(cvtepu8_epi32)(load_quarter(p + i * VEC / 4));
        break;
    case RS_I8:
        EACH(i, 4) v[i] = MM(cvtepi8_epi32)(load_quarter(p + i * VEC / 4));
        break;
    case RS_U16:
        EACH(i, 4) v[i] = MM(cvtepu16_epi32)(load_half(p + i * VEC / 2));
        break;
    case RS_I16:
        EACH(i, 4) v[i] = MM(cvtepi16_epi32)(load_half(p + i * VEC / 2));
        break;
    default: v_load_many(4, p, v); break;
    }
}

INLINE void store_bytes(rs_type type, uint8_t *p, const vec *half) {
    const vec bytes = type == RS_U8 ? MM(packus_epi16)(half[0], half[1]) : MM(packs_epi16)(half[0], half[1]);
    v_store(p, bytes_in_order(bytes));
}

INLINE void i_store_block(rs_type type, uint8_t *p, const vint *v) {
    if (type == RS_I32) {
        v_store_many(4, p, v);
        return;
    }
    vec half[2];
    EACH(i, 2)
        half[i] = type == RS_U16 ? MM(packus_epi32)(v[2 * i], v[2 * i + 1]) : MM(packs_epi32)(v[2 * i], v[2 * i + 1]);
    if (rs_size(type) == 2)
        EACH(i, 2) v_store(p + i * VEC, words_in_order(half[i]));
    else store_bytes(type, p, half);
}

INLINE void i_store_sums(rs_type type, uint8_t *p, const vint *v, const vint *small) {
    vec half[2];
    EACH(i, 2)
        half[i] =
            MM(adds_epi16)(MM(packs_epi32)(v[2 * i], v[2 * i + 1]), MM(packs_epi32)(small[2 * i], small[2 * i + 1]));
    store_bytes(type, p, half);
}

/* Decoding */

INLINE vec w_load_bytes(const uint8_t *p) { return MM(cvtepu8_epi16)(load_half(p)); }
INLINE vec v_subtract_or_zero(vec a, vec b) { return MM(subs_epu8)(a, b); }

/* A sum that saturates would be above 255 anyway, and after the shift every value is a positive int16. */
INLINE vec w_rounded_to_bytes(vec a, vec b, int bits) {
    const vec half = w_splat(1 << (bits - 1));
    const __m128i shift = _mm_cvtsi32_si128(bits);
    const vec first = MM(srl_epi16)(MM(adds_epu16)(a, half), shift),
              second = MM(srl_epi16)(MM(adds_epu16)(b, half), shift);
    return words_in_order(MM(packus_epi16)(first, second));
}

/* Floats */

INLINE vfloat f_splat(float x) { return MM(set1_ps)(x); }
INLINE vfloat i_to_float(vint v) { return MM(cvtepi32_ps)(v); }
INLINE vfloat f_fma(vfloat a, vfloat b, vfloat c) { return MM(fmadd_ps)(a, b, c); }
INLINE vfloat f_min(vfloat a, vfloat b) { return MM(min_ps)(a, b); }
INLINE vfloat f_max(vfloat a, vfloat b) { return MM(max_ps)(a, b); }
INLINE vfloat f_round_even(vfloat v) { return ROUND(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
INLINE vint f_to_int_unchecked(vfloat v) { return MM(cvtps_epi32)(v); }

/* Adding the float just under a half carries exactly those values that lie on or past a tie. */
INLINE vfloat f_round_away(vfloat v) {
    const vfloat nudge = MM(or_ps)(MM(and_ps)(v, f_splat(-0.0f)), f_splat(0x1.fffffep-2f));
    return ROUND(v + nudge, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

/* The instruction gives INT32_MIN for every overflow; flipping its bits gives INT32_MAX. */
INLINE vint f_to_int(vfloat v) {
    const vec too_large = (vec)(v >= f_splat(0x1p31f));
    return SI(xor)(MM(cvtps_epi32)(f_nan_to_zero(v)), too_large);
}

/* Without this, gcc loads a value again for each use. */
INLINE vfloat loaded_once(vfloat v) {
#if !defined(RS_SIMDE)
    __asm__("" : "+v"(v));
#endif
    return v;
}

INLINE void f_load_block(rs_type type, const uint8_t *p, vfloat *v) {
    switch (type) {
    case RS_F16:
        EACH(i, 4) v[i] = MM(cvtph_ps)(load_half(p + i * VEC / 2));
        break;
    case RS_F64:
        EACH(i, 4) v[i] = load_doubles(p + 2 * i * VEC);
        break;
    default:
        EACH(i, 4) v[i] = loaded_once(f_load(p + i * VEC));
        break;
    }
}

INLINE void f_store_block(rs_type type, uint8_t *p, const vfloat *v) {
    if (type == RS_F16)
        EACH(i, 4) store_half(p + i * VEC / 2, MM(cvtps_ph)(v[i], _MM_FROUND_TO_NEAREST_INT));
    else
        EACH(i, 4) v_store(p + i * VEC, (vec)v[i]);
}
