/* The kernels of colour.h as plain loops, and so the reference for the vector ones. `saturated` comes from
 * scalar_rows.inc. */

INLINE void weigh_row(int bits, const rs_luma_weights w, const rs_rgb_rows rgb, int64_t n, uint8_t *dst) {
    for (int64_t i = 0; i < n; i++) {
        int32_t sum = 1 << (bits - 1);
        EACH(k, 3) sum += w.weight[k] * rgb.red[i * rgb.pixel_step + k * rgb.colour_step];
        dst[i] = (uint8_t)(w.black + (sum >> bits));
    }
}

static void gray(const rs_luma_weights *weights, const rs_rgb_rows *rgb, int64_t n, uint8_t *dst) {
    weigh_row(RS_GRAY_BITS, *weights, *rgb, n, dst);
}

static void stretch_luma(const uint8_t *src, int64_t n, RS_UNUSED int64_t ahead, uint8_t *dst) {
    for (int64_t i = 0; i < n; i++)
        dst[i] = saturated(((src[i] - RS_LIMITED_BLACK) * RS_STRETCH_GAIN + (1 << (RS_STRETCH_BITS - 1))) >>
                           RS_STRETCH_BITS);
}

static void encode(const rs_rgb_to_yuv *given) {
    enum { SUM_BITS = RS_YUV_BITS + 2 };
    const rs_rgb_to_yuv e = *given;
    rs_rgb_rows lower = e.rgb;
    lower.red += (e.rows - 1) * e.rgb.pitch;
    for (int64_t row = 0; row < e.rows; row++)
        weigh_row(RS_YUV_BITS, e.weights.y, row ? lower : e.rgb, e.n, e.y + row * e.y_pitch);
    for (int64_t i = 0; i < e.n; i += 1 + e.shared) {
        const int64_t left = i * e.rgb.pixel_step, right = rs_min(i + e.shared, e.n - 1) * e.rgb.pixel_step;
        int32_t sum[3];
        EACH(k, 3) {
            const uint8_t *top = e.rgb.red + k * e.rgb.colour_step, *bottom = lower.red + k * e.rgb.colour_step;
            sum[k] = top[left] + top[right] + bottom[left] + bottom[right];
        }
        EACH(k, 2) {
            const rs_chroma_weights w = e.weights.chroma[k];
            const int32_t weighed = w.red * (sum[0] - sum[1]) + w.blue * (sum[2] - sum[1]);
            e.chroma[k][i >> e.shared << e.paired] = saturated(128 + ((weighed + (1 << (SUM_BITS - 1))) >> SUM_BITS));
        }
    }
}
