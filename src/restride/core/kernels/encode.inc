/* rs_kernels.gray, rs_kernels.stretch_luma and rs_kernels.encode, written over the colour primitives of
 * isa/primitives.md. */

/* Whether the first byte of a pixel is blue. The kernels then exchange the weights of red and blue. */
INLINE bool starts_with_blue(rs_rgb_rows rgb) { return rgb.pixel_step > 1 && rgb.colour_step < 0; }

INLINE const uint8_t *first_byte(rs_rgb_rows rgb) { return starts_with_blue(rgb) ? rgb.red - 2 : rgb.red; }

INLINE split_weights weights_in_order(rs_luma_weights w, int bits, rs_rgb_rows rgb) {
    const int32_t first = w.weight[starts_with_blue(rgb) ? 2 : 0], last = w.weight[starts_with_blue(rgb) ? 0 : 2];
    return split_weights_of((rs_luma_weights){{first, w.weight[1], last}, w.black}, bits);
}

/* Loads a vector of pixels of `step` bytes, as three colours in the order of their memory. */
INLINE void load_colours(int step, const uint8_t *p, rs_rgb_rows rgb, vec *colour) {
    if (step == 1) {
        EACH(k, 3) {
            prefetch_read(p + k * rgb.colour_step, rgb.ahead + k * rgb.ahead_step, VEC);
            colour[k] = v_load(p + k * rgb.colour_step);
        }
    } else {
        prefetch_read(p, rgb.ahead, step * VEC);
        v_load_deinterleaved(1, step, p, colour);
    }
}

INLINE void gray_row(int step, const rs_luma_weights *weights, const rs_rgb_rows rgb, int64_t n, uint8_t *dst) {
    const split_weights w = weights_in_order(*weights, RS_GRAY_BITS, rgb);
    const uint8_t *const src = first_byte(rgb);
    const int64_t last = n - VEC, stores_ahead = rs_cpu_tuning.stores_ahead;
    for (int64_t next = 0; next < n; next += VEC) {
        const int64_t i = rs_min(next, last);
        vec colour[4];
        load_colours(step, src + i * step, rgb, colour);
        prefetch_write(dst + i, stores_ahead, VEC);
        v_store(dst + i, v_weigh_colours(&w, RS_GRAY_BITS, colour));
    }
}

KERNEL void gray(const rs_luma_weights *weights, const rs_rgb_rows *rgb, int64_t n, uint8_t *dst) {
    assert(n >= VEC && rs_is_readable_rgb(*rgb));
    if (rgb->pixel_step == 1) gray_row(1, weights, *rgb, n, dst);
    else if (rgb->pixel_step == 3) gray_row(3, weights, *rgb, n, dst);
    else gray_row(4, weights, *rgb, n, dst);
}

KERNEL void stretch_luma(const uint8_t *src, int64_t n, int64_t ahead, uint8_t *dst) {
    const vec black = v_splat(RS_LIMITED_BLACK * UINT64_C(0x0101010101010101));
    const int64_t last = n - VEC, stores_ahead = rs_cpu_tuning.stores_ahead;
    assert(n >= VEC);
    for (int64_t next = 0; next < n; next += VEC) {
        const int64_t i = rs_min(next, last);
        prefetch_later(src + i, ahead);
        prefetch_write(dst + i, stores_ahead, VEC);
        v_store(dst + i, v_scale_bytes(v_subtract_or_zero(v_load(src + i), black), RS_STRETCH_GAIN));
    }
}

/* Writes the chroma of a vector of pixels in each of two rows, which may be the same. */
INLINE void store_chroma(bool shared, bool paired, const chroma_weights *w, const vec *upper, const vec *lower,
                         uint8_t *first, uint8_t *second) {
    vec sums[3], halves[2];
    if (shared) {
        EACH(k, 3) sums[k] = w_add_pairs(upper[k], lower[k]);
        const vec both = v_weigh_sums(w, sums);
        if (paired) v_store(first, v_interleave_halves(both));
        else v_store_halves(first, second, both);
        return;
    }
    EACH(half, 2) {
        EACH(k, 3) {
            const vec column = v_interleave(half, 1, upper[k], lower[k]);
            sums[k] = w_add_pairs(column, column);
        }
        halves[half] = v_weigh_sums(w, sums);
    }
    vec plane[] = {v_interleave(false, 8, halves[0], halves[1]), v_interleave(true, 8, halves[0], halves[1])};
    if (paired) v_store_interleaved(1, 2, first, plane);
    else v_store(first, plane[0]), v_store(second, plane[1]);
}

INLINE void encode_rows(int step, bool shared, const rs_rgb_to_yuv e) {
    /* Of a pair, the sample at the lower address is made first. */
    const int lead = e.paired && e.chroma[0] > e.chroma[1];
    rs_chroma_weights in_order[] = {e.weights.chroma[lead], e.weights.chroma[!lead]};
    if (starts_with_blue(e.rgb))
        EACH(k, 2) in_order[k] = (rs_chroma_weights){in_order[k].blue, in_order[k].red};
    const chroma_weights of_chroma = chroma_weights_of(in_order);
    const split_weights of_luma = weights_in_order(e.weights.y, RS_YUV_BITS, e.rgb);
    const uint8_t *const src = first_byte(e.rgb);
    uint8_t *const first = e.chroma[lead], *const second = e.chroma[!lead];
    const int64_t last = e.n - VEC, stores_ahead = rs_cpu_tuning.stores_ahead, rows_ahead = e.rows * e.y_pitch;
    for (int64_t next = 0; next < e.n; next += VEC) {
        const int64_t i = rs_min(next, last), at = i >> shared << e.paired;
        vec upper[4], lower[4];
        load_colours(step, src + i * step, e.rgb, upper);
        prefetch_write(e.y + i, rows_ahead, VEC);
        v_store(e.y + i, v_weigh_colours(&of_luma, RS_YUV_BITS, upper));
        if (e.rows == 2) {
            load_colours(step, src + e.rgb.pitch + i * step, e.rgb, lower);
            prefetch_write(e.y + e.y_pitch + i, rows_ahead, VEC);
            v_store(e.y + e.y_pitch + i, v_weigh_colours(&of_luma, RS_YUV_BITS, lower));
        } else {
            EACH(k, 3) lower[k] = upper[k];
        }
        prefetch_write(first + at, stores_ahead, VEC);
        prefetch_write(second + at, stores_ahead, VEC);
        store_chroma(shared, e.paired, &of_chroma, upper, lower, first + at, second + at);
    }
}

/* clang-format off */
#define ENCODE_FORMS(X) X(1, 0) X(1, 1) X(3, 0) X(3, 1) X(4, 0) X(4, 1)
#define DEFINE_ENCODE(step, shared) \
    KERNEL void encode_##step##shared(const rs_rgb_to_yuv *e) { encode_rows(step, shared, *e); }
#define LIST_ENCODE(step, shared) [step][shared] = encode_##step##shared,

ENCODE_FORMS(DEFINE_ENCODE)

static void (*const encode_kernels[5][2])(const rs_rgb_to_yuv *) = {ENCODE_FORMS(LIST_ENCODE)};
/* clang-format on */

static void encode(const rs_rgb_to_yuv *e) {
    assert(e->n >= VEC && !(e->shared && e->n % 2) && rs_is_readable_rgb(e->rgb));
    encode_kernels[e->rgb.pixel_step][e->shared](e);
}
