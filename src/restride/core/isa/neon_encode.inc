/* The primitives that make gray and YUV, for NEON. Products of bytes need no widening first, so a weight is split into
 * two bytes. */

typedef struct {
    vec high[3], low[3];
    uint16x8_t bias;
} split_weights;

INLINE split_weights split_weights_of(rs_luma_weights w, int bits) {
    split_weights s = {.bias = vdupq_n_u16((uint16_t)(256 * w.black + 128))};
    EACH(k, 3) {
        s.high[k] = opaque(vdupq_n_u8((uint8_t)(w.weight[k] >> (bits - 8))));
        s.low[k] = opaque(vdupq_n_u8((uint8_t)(w.weight[k] & ((1 << (bits - 8)) - 1))));
    }
    return s;
}

INLINE uint16x8_t products_of_colours(int half, const vec *colour, const vec *weight) {
    uint16x8_t sum =
        half ? vmull_high_u8(colour[0], weight[0]) : vmull_u8(vget_low_u8(colour[0]), vget_low_u8(weight[0]));
    EACH(k, 2)
        sum = half ? vmlal_high_u8(sum, colour[k + 1], weight[k + 1])
                   : vmlal_u8(sum, vget_low_u8(colour[k + 1]), vget_low_u8(weight[k + 1]));
    return (uint16x8_t)opaque((vec)sum);
}

INLINE vec v_weigh_colours(const split_weights *w, int bits, const vec *colour) {
    uint16x8_t sum[2];
    EACH(half, 2) {
        const uint16x8_t high = products_of_colours(half, colour, w->high),
                         low = products_of_colours(half, colour, w->low);
        sum[half] = (uint16x8_t)opaque((vec)(bits == 16 ? vsraq_n_u16(high, low, 8) : vsraq_n_u16(high, low, 7)));
    }
    return vaddhn_high_u16(vaddhn_u16(sum[0], w->bias), sum[1], w->bias);
}

typedef struct {
    int16x8_t red[2], blue[2];
} chroma_weights;

INLINE chroma_weights chroma_weights_of(const rs_chroma_weights *w) {
    chroma_weights c;
    EACH(k, 2) {
        c.red[k] = (int16x8_t)opaque(w_splat(w[k].red));
        c.blue[k] = (int16x8_t)opaque(w_splat(w[k].blue));
    }
    return c;
}

/* The high halves of the sums have one bit of fraction left. */
INLINE vec v_weigh_sums(const chroma_weights *w, const vec *sums) {
    const int16x8_t red = vsubq_s16((int16x8_t)sums[0], (int16x8_t)sums[1]),
                    blue = vsubq_s16((int16x8_t)sums[2], (int16x8_t)sums[1]);
    int16x8_t twice[2];
    EACH(k, 2) {
        const vint low = vmlal_s16(vmull_s16(vget_low_s16(red), vget_low_s16(w->red[k])), vget_low_s16(blue),
                                   vget_low_s16(w->blue[k]));
        const vint high = vmlal_high_s16(vmull_high_s16(red, w->red[k]), blue, w->blue[k]);
        twice[k] = vuzp2q_s16((int16x8_t)low, (int16x8_t)high);
    }
    return v_flip_top_bits((vec)vqrshrn_high_n_s16(vqrshrn_n_s16(twice[0], 1), twice[1], 1));
}

INLINE void v_store_halves(uint8_t *first, uint8_t *second, vec v) {
    vst1_u8(first, vget_low_u8(v));
    vst1_u8(second, vget_high_u8(v));
}

INLINE vec v_scale_bytes(vec v, int gain) {
    const int16x8_t low = vqrdmulhq_n_s16((int16x8_t)vshll_n_u8(vget_low_u8(v), 1), (int16_t)gain);
    const int16x8_t high = vqrdmulhq_n_s16((int16x8_t)vshll_high_n_u8(v, 1), (int16_t)gain);
    return vqmovun_high_s16(vqmovun_s16(low), high);
}
