/* The primitives that make gray and YUV, for x86. One instruction multiplies unsigned bytes by signed ones, and adds
 * the pairs. The weights need all eight bits, so the pixels are made signed, and the bias makes up for that. */

typedef struct {
    vec high[2], low[2]; /* of the first two colours as a pair, and of the third */
    vec bias;
} split_weights;

INLINE split_weights split_weights_of(rs_luma_weights w, int bits) {
    int high[3], low[3];
    EACH(k, 3) high[k] = w.weight[k] >> (bits - 8), low[k] = w.weight[k] & ((1 << (bits - 8)) - 1);
    const int lost = 128 * (w.weight[0] + w.weight[1] + w.weight[2]) >> (bits - 8);
    return (split_weights){{w_splat(high[0] | high[1] << 8), w_splat(high[2])},
                           {w_splat(low[0] | low[1] << 8), w_splat(low[2])},
                           w_splat(256 * w.black + 128 + lost)};
}

INLINE vec products_of_colours(vec two, vec third, const vec *weight) {
    return MM(add_epi16)(MM(maddubs_epi16)(weight[0], two), MM(maddubs_epi16)(weight[1], third));
}

INLINE vec v_weigh_colours(const split_weights *w, int bits, const vec *colour) {
    const vec first = v_flip_top_bits(colour[0]), second = v_flip_top_bits(colour[1]),
              last = v_flip_top_bits(colour[2]);
    vec sum[2];
    EACH(half, 2) {
        const vec two = v_interleave(half, 1, first, second), third = v_interleave(half, 1, last, last);
        const vec low = MM(srai_epi16)(products_of_colours(two, third, w->low), bits - 8);
        sum[half] = MM(add_epi16)(MM(add_epi16)(products_of_colours(two, third, w->high), w->bias), low);
    }
    return MM(packus_epi16)(MM(srli_epi16)(sum[0], 8), MM(srli_epi16)(sum[1], 8));
}

typedef struct {
    vec red_and_blue[2];
} chroma_weights;

INLINE chroma_weights chroma_weights_of(const rs_chroma_weights *w) {
    chroma_weights c;
    EACH(k, 2) c.red_and_blue[k] = v_interleave(false, 2, w_splat(w[k].red), w_splat(w[k].blue));
    return c;
}

/* The high halves of the sums have one bit of fraction left. */
INLINE vec v_weigh_sums(const chroma_weights *w, const vec *sums) {
    const vec red = MM(sub_epi16)(sums[0], sums[1]), blue = MM(sub_epi16)(sums[2], sums[1]);
    vec rounded[2];
    EACH(k, 2) {
        vint weighed[2];
        EACH(half, 2) weighed[half] = MM(madd_epi16)(v_interleave(half, 2, red, blue), w->red_and_blue[k]);
        rounded[k] = MM(mulhrs_epi16)(shift_and_pack(weighed, 16), w_splat(1 << 14));
    }
    return v_flip_top_bits(MM(packs_epi16)(rounded[0], rounded[1]));
}

INLINE void v_store_halves(uint8_t *first, uint8_t *second, vec v) {
    const union {
        vec whole;
        __typeof__(load_half(first)) half[2];
    } sorted = {words_in_order(v)};
    store_half(first, sorted.half[0]);
    store_half(second, sorted.half[1]);
}

INLINE vec v_scale_bytes(vec v, int gain) {
    vec scaled[2];
    EACH(half, 2) {
        const vec wide = v_interleave(half, 1, v, SI(setzero)());
        scaled[half] = MM(mulhrs_epi16)(MM(add_epi16)(wide, wide), w_splat(gain));
    }
    return MM(packus_epi16)(scaled[0], scaled[1]);
}
