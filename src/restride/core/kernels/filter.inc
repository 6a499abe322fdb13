/* rs_row_kernels.strip and rs_row_kernels.filter. */

enum { STRIP_VECTORS = RS_STRIP / VEC };

_Static_assert(RS_STRIP % VEC == 0 && (int)RS_STRIP == (int)RS_VALUE_BLOCK, "a line is whole vectors, and one block");

/* A square of columns from each lane's rows. `offset` is NULL if all the rows are there. */
INLINE void strip_block(const uint8_t *src, int64_t pitch, const int64_t *offset, uint8_t *strip) {
    EACH(k, STRIP_VECTORS) {
        vec v[RS_LANE];
        EACH(i, RS_LANE) {
            const int row = k * VEC + i, last_lane = (LANES - 1) * RS_LANE;
            if (offset) {
                v[i] = v_load_lanes(src + offset[row], src + offset[row + last_lane]);
            } else {
                v[i] = v_load_lanes(src, src + last_lane * pitch);
                src = advanced(src, pitch);
            }
        }
        transpose_lanes(1, v);
        EACH(i, RS_LANE) v_store(strip + i * RS_STRIP + k * VEC, v[i]);
    }
}

KERNEL void strip_of_few_rows(const uint8_t *src, int64_t pitch, int64_t rows, int64_t n, uint8_t *lines) {
    int64_t offset[RS_STRIP];
    for (int row = 0; row < RS_STRIP; row++) offset[row] = rs_min(row, rows - 1) * pitch;
    FLUSH_STEPS(i, n, RS_LANE) strip_block(src + i, pitch, offset, lines + i * RS_STRIP);
}

KERNEL void strip(const uint8_t *src, int64_t pitch, int64_t rows, int64_t n, uint8_t *lines) {
    assert(n >= RS_LANE && rows >= 1 && rows <= RS_STRIP);
    if (rows < RS_STRIP) strip_of_few_rows(src, pitch, rows, n, lines);
    else
        FLUSH_STEPS(i, n, RS_LANE) strip_block(src + i, pitch, NULL, lines + i * RS_STRIP);
}

typedef struct {
    vint high[STRIP_VECTORS][4], low[STRIP_VECTORS][4];
} fixed_sums;

INLINE void add_two_lines(bool split, fixed_sums *sums, const uint8_t *a, const uint8_t *b, const uint8_t *weights) {
    EACH(k, STRIP_VECTORS) {
        const vec first = v_load(a + k * VEC), second = v_load(b + k * VEC);
        i_weigh_two(sums->low[k], first, second, weights, split);
        if (split) i_weigh_two(sums->high[k], first, second, weights, 0);
    }
}

INLINE void weigh_fixed(bool split, const rs_filtering *f, const uint8_t *line, int taps, const uint8_t *weights,
                        uint8_t *dst) {
    const int bits = split ? 2 * RS_SPLIT_BITS : f->bits;
    fixed_sums sums;
    EACH(k, STRIP_VECTORS)
        EACH(i, 4) {
            sums.high[k][i] = i_splat(0);
            sums.low[k][i] = i_splat(1 << (bits - 1));
        }
    _Pragma("GCC unroll 1") for (; taps >= 2; taps -= 2) {
        add_two_lines(split, &sums, line, line + f->line_step, weights);
        line = advanced(line, 2 * f->line_step);
        weights += 4 * sizeof(int16_t);
    }
    if (taps) add_two_lines(split, &sums, line, line, weights); /* the second weight is 0 */
    EACH(k, STRIP_VECTORS) {
        EACH(i, 4)
            if (split) sums.low[k][i] = i_add(sums.low[k][i], i_shift_left(sums.high[k][i], RS_SPLIT_BITS));
        v_store(dst + k * VEC, i_sums_to_bytes(sums.low[k], bits));
    }
}

INLINE void store_rounded_bytes(uint8_t *dst, const vfloat *v) {
    vint whole[BLOCK_VECTORS];
    EACH(i, BLOCK_VECTORS) whole[i] = f_to_int_unchecked(v[i]);
    i_store_block(RS_U8, dst, whole);
}

INLINE void weigh_floats(bool from_bytes, const rs_filtering *f, const uint8_t *line, int taps, const uint8_t *weights,
                         uint8_t *dst) {
    vfloat sum[BLOCK_VECTORS], v[BLOCK_VECTORS];
    EACH(i, BLOCK_VECTORS) sum[i] = f_splat(0);
    _Pragma("GCC unroll 1") for (int tap = 0; tap < taps; tap++) {
        const vfloat weight = f_splat(((const float *)(const void *)weights)[tap]);
        vint whole[BLOCK_VECTORS];
        if (from_bytes) {
            i_load_block(RS_U8, line, whole);
            EACH(i, BLOCK_VECTORS) v[i] = i_to_float(whole[i]);
        } else {
            f_load_block(RS_F32, line, v);
        }
        EACH(i, BLOCK_VECTORS) sum[i] = f_add(sum[i], f_mul(v[i], weight));
        line = advanced(line, f->line_step);
    }
    if (from_bytes) f_store_block(RS_F32, dst, sum);
    else store_rounded_bytes(dst, sum);
}

INLINE void add_up(bool from_bytes, const rs_filtering *f, const uint8_t *line, int taps, uint8_t *dst) {
    vint sum[BLOCK_VECTORS], whole[BLOCK_VECTORS];
    EACH(i, BLOCK_VECTORS) sum[i] = i_splat(0);
    _Pragma("GCC unroll 1") for (int tap = 0; tap < taps; tap++) {
        i_load_block(from_bytes ? RS_U8 : RS_I32, line, whole);
        EACH(i, BLOCK_VECTORS) sum[i] = i_add(sum[i], whole[i]);
        line = advanced(line, f->line_step);
    }
    if (from_bytes) {
        i_store_block(RS_I32, dst, sum);
        return;
    }
    vfloat mean[BLOCK_VECTORS];
    EACH(i, BLOCK_VECTORS) mean[i] = f_mul(i_to_float(sum[i]), f_splat(f->scale));
    store_rounded_bytes(dst, mean);
}

INLINE void filter_lines(rs_weighing weighing, const rs_filtering f) {
    const int in_size = rs_input_size(weighing), out_size = rs_output_size(weighing);
    uint8_t *dst = f.dst;
    for (int64_t output = 0; output < f.outputs; output++) {
        const int taps = f.reach[output].taps;
        const uint8_t *weights = f.weights + output * f.weights_pitch;
        const uint8_t *line = f.src + (f.reach[output].first - f.src_line) * f.line_step;
        for (int64_t left = f.groups; left > 0; left--) {
            if (left == 1) {
                line -= f.overlap * in_size;
                dst -= f.overlap * out_size;
            }
            if (weighing == RS_SPLIT_WEIGHTS || weighing == RS_SHORT_WEIGHTS)
                weigh_fixed(weighing == RS_SPLIT_WEIGHTS, &f, line, taps, weights, dst);
            else if (weighing == RS_BYTES_TO_FLOATS || weighing == RS_FLOATS_TO_BYTES)
                weigh_floats(in_size == 1, &f, line, taps, weights, dst);
            else add_up(in_size == 1, &f, line, taps, dst);
            line = advanced(line, f.group_step);
            dst += RS_STRIP * out_size;
        }
    }
}

/* clang-format off */
#define WEIGHINGS(X) \
    X(SPLIT_WEIGHTS) X(SHORT_WEIGHTS) X(BYTES_TO_FLOATS) X(FLOATS_TO_BYTES) X(BYTES_TO_SUMS) X(SUMS_TO_BYTES)
#define DEFINE_FILTER(name) KERNEL void filter_##name(const rs_filtering *f) { filter_lines(RS_##name, *f); }
#define LIST_FILTER(name) [RS_##name] = filter_##name,

WEIGHINGS(DEFINE_FILTER)

static void filter(const rs_filtering *f) {
    static rs_filter_kernel *const by_weighing[] = {WEIGHINGS(LIST_FILTER)};
    by_weighing[f->weighing](f);
}
/* clang-format on */
