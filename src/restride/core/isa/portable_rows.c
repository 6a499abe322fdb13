/* The portable row kernels. */
#define TARGET
#define VEC 16
#include "../floats.h"
#include "../kernels/common.h"
#include "../kernels/lerp.inc"

INLINE void pick_elements(int64_t itemsize, const rs_picks picks, const uint8_t *row, uint8_t *dst) {
    for (int64_t i = 0; i < picks.count; i++) memcpy(dst + i * itemsize, row + picks.offset[i], (size_t)itemsize);
}

/* Elements of `size` to twice that, as two moves that overlap. */
INLINE void pick_ends(size_t size, const rs_picks picks, const uint8_t *row, uint8_t *dst) {
    const int64_t last = picks.itemsize - (int64_t)size;
    for (int64_t i = 0; i < picks.count; i++) {
        const uint8_t *src = row + picks.offset[i];
        memcpy(dst + i * picks.itemsize, src, size);
        memcpy(dst + i * picks.itemsize + last, src + last, size);
    }
}

static void pick(const rs_picks *picks, const uint8_t *row, uint8_t *dst) {
    const int64_t itemsize = picks->itemsize;
    if (itemsize == 1) pick_elements(1, *picks, row, dst);
    else if (itemsize == 4) pick_elements(4, *picks, row, dst);
    else if (itemsize < 4) pick_ends(2, *picks, row, dst);
    else if (itemsize <= 8) pick_ends(4, *picks, row, dst);
    else if (itemsize <= 16) pick_ends(8, *picks, row, dst);
    else if (itemsize <= 32) pick_ends(16, *picks, row, dst);
    else pick_elements(itemsize, *picks, row, dst);
}

INLINE int blend_pair(const rs_blend *blend, const uint8_t *row, int64_t sample) {
    int sum = 0;
    EACH(tap, 2) {
        const int64_t i = 2 * sample + tap;
        const int weight = blend->high ? 16 * blend->high[i] + blend->low[i] : RS_BLEND_ONE / 2;
        sum += row[blend->pairs.offset[i]] * weight;
    }
    return sum >> 4;
}

INLINE uint8_t blend_wide(const rs_row_pair *rows, int upper, int lower) {
    return (uint8_t)(((upper * rows->upper_weight >> 16) + (lower * rows->lower_weight >> 16) + 2) >> 2);
}

static void blend_across(const rs_blend *given, const uint8_t *row, uint8_t *wide) {
    const rs_blend blend = *given;
    for (int64_t i = 0; i < blend.pairs.count / 2; i++)
        ((uint16_t *)(void *)wide)[i] = (uint16_t)blend_pair(&blend, row, i);
}

static void blend_down(const rs_row_pair *wide, int64_t n, uint8_t *dst) {
    const rs_row_pair rows = *wide;
    const uint16_t *upper = (const void *)rows.upper, *lower = (const void *)rows.lower;
    for (int64_t i = 0; i < n; i++) dst[i] = blend_wide(&rows, upper[i], lower[i]);
}

static void blend_both(const rs_blend *given, const rs_row_pair *pair, uint8_t *dst) {
    const rs_blend blend = *given;
    const rs_row_pair rows = *pair;
    for (int64_t i = 0; i < blend.pairs.count / 2; i++)
        dst[i] = blend_wide(&rows, blend_pair(&blend, rows.upper, i), blend_pair(&blend, rows.lower, i));
}

static void strip(const uint8_t *src, int64_t pitch, int64_t rows, int64_t n, uint8_t *lines) {
    for (int row = 0; row < RS_STRIP; row++)
        for (int64_t i = 0; i < n; i++) lines[i * RS_STRIP + row] = src[rs_min(row, rows - 1) * pitch + i];
}

INLINE uint8_t saturated(int32_t v) { return (uint8_t)(v < 0 ? 0 : v > UINT8_MAX ? UINT8_MAX : v); }

static int32_t fixed_weight(rs_weighing weighing, const uint8_t *weights, int tap) {
    const int16_t *two = (const int16_t *)(const void *)weights + tap / 2 * 4 + tap % 2;
    return weighing == RS_SPLIT_WEIGHTS ? two[0] * (1 << RS_SPLIT_BITS) + two[2] : two[0];
}

/* One group of one output. */
INLINE void filter_group(rs_weighing weighing, const rs_filtering *f, const uint8_t *line, int taps,
                         const uint8_t *weights, uint8_t *dst) {
    const bool fixed = weighing == RS_SPLIT_WEIGHTS || weighing == RS_SHORT_WEIGHTS;
    const bool real = weighing == RS_BYTES_TO_FLOATS || weighing == RS_FLOATS_TO_BYTES;
    uint32_t whole[RS_STRIP] = {0};
    float sum[RS_STRIP] = {0};
    for (int tap = 0; tap < taps; tap++) {
        const uint8_t *bytes = line + tap * f->line_step;
        const uint32_t *words = rs_input_size(weighing) == 4 ? (const void *)bytes : NULL;
        const uint32_t whole_weight = fixed ? (uint32_t)fixed_weight(weighing, weights, tap) : 1;
        const float weight = real ? ((const float *)(const void *)weights)[tap] : 0;
        for (int i = 0; i < RS_STRIP; i++) {
            if (real) sum[i] += (words ? rs_bits_float(words[i]) : bytes[i]) * weight;
            else whole[i] += (words ? words[i] : bytes[i]) * whole_weight;
        }
    }
    if (rs_output_size(weighing) == 4) {
        memcpy(dst, real ? (void *)sum : whole, sizeof sum);
        return;
    }
    for (int i = 0; i < RS_STRIP; i++) {
        if (fixed) dst[i] = saturated((int32_t)(whole[i] + (1u << (f->bits - 1))) >> f->bits);
        else dst[i] = saturated(rs_round_small(real ? sum[i] : (float)(int32_t)whole[i] * f->scale));
    }
}

INLINE void filter_lines(rs_weighing weighing, const rs_filtering f) {
    for (int64_t output = 0; output < f.outputs; output++) {
        const uint8_t *line = f.src + (f.reach[output].first - f.src_line) * f.line_step;
        for (int64_t group = 0; group < f.groups; group++) {
            const int64_t back = group + 1 == f.groups ? f.overlap : 0;
            filter_group(weighing, &f, line + group * f.group_step - back * rs_input_size(weighing),
                         f.reach[output].taps, f.weights + output * f.weights_pitch,
                         f.dst + ((output * f.groups + group) * RS_STRIP - back) * rs_output_size(weighing));
        }
    }
}

static void filter(const rs_filtering *f) {
    switch (f->weighing) {
    case RS_SPLIT_WEIGHTS: filter_lines(RS_SPLIT_WEIGHTS, *f); break;
    case RS_SHORT_WEIGHTS: filter_lines(RS_SHORT_WEIGHTS, *f); break;
    case RS_BYTES_TO_FLOATS: filter_lines(RS_BYTES_TO_FLOATS, *f); break;
    case RS_FLOATS_TO_BYTES: filter_lines(RS_FLOATS_TO_BYTES, *f); break;
    case RS_BYTES_TO_SUMS: filter_lines(RS_BYTES_TO_SUMS, *f); break;
    case RS_SUMS_TO_BYTES: filter_lines(RS_SUMS_TO_BYTES, *f); break;
    }
}

const rs_row_kernels rs_portable_row_kernels = {pick, blend_across, blend_both, blend_down, lerp, strip, filter};
