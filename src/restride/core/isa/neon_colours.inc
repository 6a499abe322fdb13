/* The colour primitives for NEON, in 32-bit lanes. One instruction adds two terms and keeps the high halves, and
 * another rounds those to bytes, so 16-bit sums as on x86 would save nothing. */

typedef struct {
    vint four[2];
} term;

typedef struct {
    vint y, rv, gu, gv, bu;
} gains;

/* Chroma is shuffled into the top byte of a lane, which makes it signed. The doubled high half of its product with this
 * gain is then exact. */
INLINE vint chroma_gain(int32_t gain) { return i_splat(gain * (1 << 7)); }

INLINE gains gains_of(rs_matrix m) {
    return (gains){i_splat(m.y), chroma_gain(m.rv), chroma_gain(m.gu), chroma_gain(m.gv), chroma_gain(m.bu)};
}

typedef struct {
    vec four[2];
} sample_shuffle;

/* An index past the vector gives 0. */
INLINE sample_shuffle sample_shuffle_of(bool chroma, int step, int first) {
    sample_shuffle which;
    EACH(k, 2) {
        const uint32x4_t index = ((uint32x4_t){0, 1, 2, 3} + 4 * (uint32_t)k) * (uint32_t)step + (uint32_t)first;
        which.four[k] = (vec)(chroma ? index << 24 | 0xffffffu : index | 0xffffff00u);
    }
    return which;
}

INLINE term weigh_luma(const gains *g, vec bytes, sample_shuffle which) {
    term luma;
    EACH(k, 2) luma.four[k] = vmulq_s32((vint)vqtbl1q_u8(bytes, which.four[k]), g->y);
    return luma;
}

INLINE void weigh_chroma(const gains *g, vec u_bytes, sample_shuffle which_u, vec v_bytes, sample_shuffle which_v,
                         term *colour) {
    EACH(k, 2) {
        const vint u = (vint)vqtbl1q_u8(u_bytes, which_u.four[k]), v = (vint)vqtbl1q_u8(v_bytes, which_v.four[k]);
        colour[0].four[k] = vqdmulhq_s32(v, g->rv);
        colour[1].four[k] = i_add(vqdmulhq_s32(u, g->gu), vqdmulhq_s32(v, g->gv));
        colour[2].four[k] = vqdmulhq_s32(u, g->bu);
    }
}

/* The result is in sixteenths. */
INLINE vec colour_of(term luma, term chroma) {
    return (vec)vaddhn_high_s32(vaddhn_s32(luma.four[0], chroma.four[0]), luma.four[1], chroma.four[1]);
}

INLINE vec colours_to_bytes(vec first, vec second) {
    return vqrshrun_high_n_s16(vqrshrun_n_s16((int16x8_t)first, RS_MATRIX_BITS - 16), (int16x8_t)second,
                               RS_MATRIX_BITS - 16);
}

INLINE vec v_interleave_halves(vec v) {
    return vqtbl1q_u8(v, (vec){0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15});
}
