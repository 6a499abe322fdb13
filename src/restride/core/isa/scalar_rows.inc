/* The kernels of rows.h as plain loops, and so the reference for the vector ones. */

#include "../kernels/lerp.inc"

/* Picks elements of `size` bytes. With `tail` they may be up to twice as long, and take two moves that overlap. */
INLINE void pick_elements(int64_t size, bool tail, const rs_picks picks, const uint8_t *row, uint8_t *dst) {
    const int64_t last = picks.itemsize - size, pixel = picks.channels * picks.itemsize;
    for (int64_t c = 0; c < picks.channels; c++) {
        _Pragma("GCC unroll 4") for (int64_t x = 0; x < picks.pixels; x++) {
            const uint8_t *from = row + c * picks.channel_step + picks.offset[x];
            uint8_t *to = dst + c * picks.itemsize + x * pixel;
            memcpy(to, from, (size_t)size);
            if (tail) memcpy(to + last, from + last, (size_t)size);
        }
    }
}

static void pick(const rs_picks *picks, const uint8_t *row, RS_UNUSED int64_t ahead, uint8_t *dst) {
    const int64_t itemsize = picks->itemsize;
    assert(picks->taps == 1);
    if (itemsize == 1) pick_elements(1, false, *picks, row, dst);
    else if (itemsize == 4) pick_elements(4, false, *picks, row, dst);
    else if (itemsize < 4) pick_elements(2, true, *picks, row, dst);
    else if (itemsize < 8) pick_elements(4, true, *picks, row, dst);
    else if (itemsize <= 16) pick_elements(8, true, *picks, row, dst);
    else if (itemsize <= 32) pick_elements(16, true, *picks, row, dst);
    else pick_elements(itemsize, false, *picks, row, dst);
}

INLINE int blend_pair(const rs_blend *blend, const uint8_t *row, int64_t x, int64_t c) {
    int sum = 0;
    EACH(tap, 2) {
        const int64_t i = 2 * x * blend->pairs.channels + tap;
        const int weight = blend->high ? 16 * blend->high[i] + blend->low[i] : RS_BLEND_ONE / 2;
        sum += row[blend->pairs.offset[2 * x + tap] + c * blend->pairs.channel_step] * weight;
    }
    return sum >> 4;
}

INLINE uint8_t blend_wide(const rs_row_pair *rows, int upper, int lower) {
    return (uint8_t)(((upper * rows->upper_weight >> 16) + (lower * rows->lower_weight >> 16) + 2) >> 2);
}

static void blend_horizontal(const rs_blend *given, const uint8_t *row, RS_UNUSED int64_t ahead, uint8_t *wide) {
    const rs_blend blend = *given;
    uint16_t *dst = (void *)wide;
    for (int64_t x = 0; x < blend.pairs.pixels; x++)
        for (int64_t c = 0; c < blend.pairs.channels; c++) *dst++ = (uint16_t)blend_pair(&blend, row, x, c);
}

static void blend_vertical(const rs_row_pair *wide, int64_t n, uint8_t *dst) {
    const rs_row_pair rows = *wide;
    const uint16_t *upper = (const void *)rows.upper, *lower = (const void *)rows.lower;
    for (int64_t i = 0; i < n; i++) dst[i] = blend_wide(&rows, upper[i], lower[i]);
}

static void blend_both(const rs_blend *given, const rs_row_pair *pair, uint8_t *dst) {
    const rs_blend blend = *given;
    const rs_row_pair rows = *pair;
    for (int64_t x = 0; x < blend.pairs.pixels; x++)
        for (int64_t c = 0; c < blend.pairs.channels; c++)
            *dst++ = blend_wide(&rows, blend_pair(&blend, rows.upper, x, c), blend_pair(&blend, rows.lower, x, c));
}

static void strip(const uint8_t *src, int64_t pitch, int64_t rows, int64_t n, uint8_t *lines) {
    for (int row = 0; row < STRIP; row++)
        for (int64_t i = 0; i < n; i++) lines[i * STRIP + row] = src[rs_min(row, rows - 1) * pitch + i];
}

INLINE uint8_t saturated(int32_t v) { return (uint8_t)(v < 0 ? 0 : v > UINT8_MAX ? UINT8_MAX : v); }

static int32_t fixed_weight(const uint8_t *weights, int tap) {
    const rs_weight_pair *pair = (const rs_weight_pair *)(const void *)weights + tap / 2;
    return pair->high[tap % 2] * 65536 + pair->low[tap % 2];
}

/* Filters one group of STRIP elements for one output. */
INLINE void filter_group(rs_filter_arithmetic arithmetic, const rs_filtering *f, const uint8_t *line, int taps,
                         const uint8_t *weights, uint8_t *dst) {
    const bool fixed = rs_is_fixed(arithmetic), real = rs_is_real(arithmetic);
    uint32_t whole[STRIP] = {0};
    float sum[STRIP] = {0};
    for (int tap = 0; tap < taps; tap++) {
        const uint8_t *bytes = line + tap * f->line_step;
        const uint32_t *words = rs_input_size(arithmetic) == 4 ? (const void *)bytes : NULL;
        const uint32_t whole_weight = fixed ? (uint32_t)fixed_weight(weights, tap) : 1;
        const float weight = real ? ((const float *)(const void *)weights)[tap] : 0;
        for (int i = 0; i < STRIP; i++) {
            if (real) sum[i] += (words ? rs_bits_float(words[i]) : bytes[i]) * weight;
            else whole[i] += (words ? words[i] : bytes[i]) * whole_weight;
        }
    }
    if (rs_output_size(arithmetic) == 4) {
        memcpy(dst, real ? (void *)sum : whole, sizeof sum);
        return;
    }
    for (int i = 0; i < STRIP; i++) {
        if (fixed) dst[i] = saturated((int32_t)(whole[i] + (1u << (f->bits - 1))) >> f->bits);
        else dst[i] = saturated(rs_round_small(real ? sum[i] : (float)(int32_t)whole[i] * f->scale));
    }
}

INLINE void filter_lines(rs_filter_arithmetic arithmetic, RS_UNUSED bool dots, const rs_filtering f) {
    for (int64_t output = 0; output < f.outputs; output++) {
        const uint8_t *line = f.src + (f.reach[output].first - f.src_line) * f.line_step;
        for (int64_t group = 0; group < f.groups; group++) {
            const int64_t back = group + 1 == f.groups ? f.overlap : 0;
            filter_group(arithmetic, &f, line + group * f.group_step - back * rs_input_size(arithmetic),
                         f.reach[output].taps, f.weights + output * f.weights_pitch,
                         f.dst + ((output * f.groups + group) * STRIP - back) * rs_output_size(arithmetic));
        }
    }
}

#include "../kernels/filter_arithmetic.inc"

INLINE void decode_row(int rgb_step, const rs_decoding d, int64_t row) {
    const rs_matrix m = d.matrix;
    const uint8_t *const y = d.y + row * d.y_pitch;
    for (int64_t i = 0; i < d.n; i++) {
        const int64_t chroma = i >> d.shared << d.paired, at = row * d.rgb_pitch + i * rgb_step;
        const int32_t luma = (y[i] > m.black ? y[i] - m.black : 0) * m.y + (1 << (RS_MATRIX_BITS - 1));
        const int32_t u = d.u[chroma] - 128, v = d.v[chroma] - 128;
        d.rgb[0][at] = saturated((luma + m.rv * v) >> RS_MATRIX_BITS);
        d.rgb[1][at] = saturated((luma + m.gu * u + m.gv * v) >> RS_MATRIX_BITS);
        d.rgb[2][at] = saturated((luma + m.bu * u) >> RS_MATRIX_BITS);
    }
}

static void decode(const rs_decoding *d) {
    if (!d->to_interleaved) decode_row(1, *d, 0);
    for (int64_t row = 0; d->to_interleaved && row < d->rows; row++) decode_row(3, *d, row);
}

static void narrow(const uint8_t *words, int64_t n, int extra_bits, RS_UNUSED int64_t ahead, uint8_t *dst) {
    for (int64_t i = 0; i < n; i++) {
        uint16_t word;
        memcpy(&word, words + 2 * i, sizeof word);
        dst[i] = saturated((word + (1 << (extra_bits - 1))) >> extra_bits);
    }
}

INLINE void transpose_runs_of(int itemsize, const rs_transposing t) {
    for (int64_t run = 0; run < t.runs; run++)
        for (int i = 0; i < RS_TRANSPOSED_BYTES / itemsize; i++)
            memcpy(t.dst + i * t.pitch + run * itemsize, t.src + t.offset[run] + i * itemsize, (size_t)itemsize);
}

static void transpose_runs(const rs_transposing *t) {
    if (t->itemsize == 1) transpose_runs_of(1, *t);
    else transpose_runs_of(2, *t);
}

static const rs_pickers pickers = {pick, blend_horizontal, blend_both};
