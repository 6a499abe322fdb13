/* The kernels of a warp in plain C, and so the reference for the vector ones. */
#include "kernels.h"

/* NaN becomes INT32_MAX, as in OpenCV. */
static int32_t round_position(double position) {
    if (!(position < INT32_MAX)) return INT32_MAX;
    return position > INT32_MIN ? rs_round_to_word(position) : INT32_MIN;
}

static void project(const rs_map *inverse, int64_t block, rs_tile tile, int32_t *const *position) {
    for (int64_t y = 0, i = 0; y < tile.height; y++) {
        for (int64_t x = 0; x < tile.width; x++, i++) {
            double sum[3];
            for (int k = 0; k < 3; k++) {
                const double start = rs_along_row(inverse->at[k], (double)block, (double)(tile.top + y));
                sum[k] = start + inverse->at[k][0] * (double)(tile.left + x - block);
            }
            const double gain = sum[2] != 0 ? RS_WHOLE / sum[2] : 0;
            for (int k = RS_X; k <= RS_Y; k++) position[k][i] = round_position(sum[k] * gain);
        }
    }
}

static void find_addresses(const rs_sampling *s, const rs_addressing *a) {
    for (int64_t y = 0, i = 0; y < a->height; y++) {
        for (int64_t x = 0; x < a->width; x++, i++) {
            int32_t offset = 0;
            uint32_t f[2];
            for (int k = RS_X; k <= RS_Y; k++) {
                const int32_t position =
                    a->row[k] ? (a->column[k][x] + a->row[k][y]) >> (RS_TERM_BITS - RS_FRACTION_BITS) : a->column[k][i];
                const int64_t whole = rs_clamp(position >> RS_FRACTION_BITS, s->bounds.low[k], s->bounds.high[k]);
                offset += (int32_t)(whole - s->bounds.low[k]) * s->step[k];
                f[k] = position & (RS_WHOLE - 1);
            }
            const uint32_t weights =
                (RS_WHOLE - f[RS_X]) | f[RS_X] << 8 | 4 * (RS_WHOLE - f[RS_Y]) << 16 | 4 * f[RS_Y] << 24;
            a->offset[i] = offset;
            a->fraction[i] = (int32_t)(s->cubic ? f[RS_Y] * RS_WHOLE + f[RS_X] : weights);
        }
    }
}

static void linear(const rs_sampling *given, const int32_t *offset, const int32_t *fraction, int64_t count,
                   uint8_t *dst) {
    const rs_sampling s = *given;
    for (int64_t i = 0; i < count; i++) {
        const int right = fraction[i] >> 8 & 0xff, left = RS_WHOLE - right;
        const int lower = fraction[i] >> 26, upper = RS_WHOLE - lower;
        for (int c = 0; c < s.channels; c++) {
            const uint8_t *above = s.data + offset[i] + c * s.channel_step, *below = above + s.step[RS_Y];
            const int sum = (above[0] * left + above[s.step[RS_X]] * right) * upper +
                            (below[0] * left + below[s.step[RS_X]] * right) * lower;
            *dst++ = (uint8_t)((sum + RS_WHOLE * RS_WHOLE / 2) >> 2 * RS_FRACTION_BITS);
        }
    }
}

static void cubic(const rs_sampling *given, const int32_t *offset, const int32_t *fraction, int64_t count,
                  uint8_t *dst) {
    const rs_sampling s = *given;
    for (int64_t i = 0; i < count; i++) {
        for (int c = 0; c < s.channels; c++) {
            const uint8_t *tap = s.data + offset[i] + c * s.channel_step;
            int sum = 1 << (RS_CUBIC_BITS - 1);
            for (int64_t y = 0; y < 4; y++)
                for (int64_t x = 0; x < 4; x++)
                    sum += tap[(y - 1) * s.step[RS_Y] + (x - 1) * s.step[RS_X]] * rs_cubic_weights[fraction[i]][y][x];
            *dst++ = (uint8_t)rs_clamp(sum >> RS_CUBIC_BITS, 0, UINT8_MAX);
        }
    }
}

static void join_rows(const uint8_t *upper, const uint8_t *lower, int fraction, int64_t n, uint8_t *dst) {
    const uint16_t *above = (const void *)upper, *below = (const void *)lower;
    for (int64_t i = 0; i < n; i++) {
        const int sum = above[i] * (RS_WHOLE - fraction) + below[i] * fraction;
        dst[i] = (uint8_t)((sum + RS_WHOLE * RS_WHOLE / 2) >> 2 * RS_FRACTION_BITS);
    }
}

const rs_warp_kernels rs_portable_warp_kernels = {"scalar", project, find_addresses, linear, cubic, join_rows};
