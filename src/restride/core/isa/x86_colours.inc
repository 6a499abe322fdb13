/* The colour primitives for x86, in 16-bit lanes, since a 32-bit product takes Intel's cores twice as long.
 *
 * A colour is S >> 20, where the sum S has 29 bits. Two 16-bit sums stand for S: `low` is exactly S modulo 2^16, and
 * `rough` is about S >> 14. As long as `rough` is too large by only 0 to 3, rough - (low >> 14) is four times S >> 16
 * plus an excess that the last shift drops. The error of `rough` depends on how a matrix's gains round, so a test tries
 * each matrix on all 2^24 inputs. */

typedef struct {
    vec rough, low;
} term;

typedef struct {
    term y, rv, gu, gv, bu;
} gains;

/* The rough part of the gain is in units of 2^bits. */
INLINE term gain_of(int32_t gain, int bits) {
    return (term){w_splat((gain + (1 << (bits - 1))) >> bits), w_splat(gain)};
}

/* Each gain keeps as many bits as it and its product have room for. */
INLINE gains gains_of(rs_matrix m) {
    return (gains){gain_of(m.y, 6), gain_of(m.rv, 7), gain_of(m.gu, 5), gain_of(m.gv, 5), gain_of(m.bu, 7)};
}

/* Samples go to the high bytes. An index with its top bit set gives 0. */
typedef vec sample_shuffle;

INLINE sample_shuffle sample_shuffle_of(RS_UNUSED bool chroma, int step, int first) {
    uint16_t __attribute__((vector_size(VEC))) index;
    for (int i = 0; i < VEC / 2; i++) index[i] = (uint16_t)(i % 8 * step << 8 | 0x80);
    return MM(add_epi16)((vec)index, w_splat(first << 8));
}

INLINE term weigh_luma(const gains *g, vec bytes, sample_shuffle which) {
    enum { HALF = 1 << (RS_MATRIX_BITS - 1 - 14), MEAN_LOSS = 2 }; /* MEAN_LOSS: the products round down */
    const vec y = MM(shuffle_epi8)(bytes, which);
    return (term){MM(add_epi16)(MM(mulhi_epu16)(y, g->y.rough), w_splat(HALF + MEAN_LOSS)),
                  MM(mullo_epi16)(MM(srli_epi16)(y, 8), g->y.low)};
}

INLINE void weigh_chroma(const gains *g, vec u_bytes, sample_shuffle which_u, vec v_bytes, sample_shuffle which_v,
                         term *colour) {
    const vec u = MM(shuffle_epi8)(u_bytes, which_u), v = MM(shuffle_epi8)(v_bytes, which_v);
    const vec small_u = MM(srai_epi16)(u, 8), small_v = MM(srai_epi16)(v, 8);
    const vec twice_green = MM(add_epi16)(MM(mulhi_epi16)(u, g->gu.rough), MM(mulhi_epi16)(v, g->gv.rough));
    colour[0] = (term){MM(mulhrs_epi16)(v, g->rv.rough), MM(mullo_epi16)(small_v, g->rv.low)};
    colour[1] = (term){MM(srai_epi16)(twice_green, 1),
                       MM(add_epi16)(MM(mullo_epi16)(small_u, g->gu.low), MM(mullo_epi16)(small_v, g->gv.low))};
    colour[2] = (term){MM(mulhrs_epi16)(u, g->bu.rough), MM(mullo_epi16)(small_u, g->bu.low)};
}

INLINE vec colour_of(term luma, term chroma) {
    const vec top_of_low = MM(srli_epi16)(MM(add_epi16)(luma.low, chroma.low), 14);
    return MM(srai_epi16)(MM(sub_epi16)(MM(adds_epi16)(luma.rough, chroma.rough), top_of_low), RS_MATRIX_BITS - 14);
}

INLINE vec colours_to_bytes(vec first, vec second) { return MM(packus_epi16)(first, second); }

INLINE vec v_interleave_halves(vec v) {
    octets index;
    for (int i = 0; i < VEC; i++) index[i] = (uint8_t)(i % RS_BLOCK128 / 2 + i % 2 * 8);
    return MM(shuffle_epi8)(v, (vec)index);
}
