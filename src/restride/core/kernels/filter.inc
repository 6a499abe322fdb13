/* rs_kernels.strip and rs_kernels.filter. */

/* Two pairs of taps are all that bilinear and bicubic filters have when they enlarge. */
enum { STRIP_VECTORS = STRIP / VEC, MOST_HELD_PAIRS = 2 };

/* A square of columns from each lane's rows. `offset` is NULL if all the rows are there. */
INLINE void strip_block(const uint8_t *src, int64_t pitch, const int64_t *offset, uint8_t *strip) {
    EACH(k, STRIP_VECTORS) {
        vec v[RS_BLOCK128];
        EACH(i, RS_BLOCK128) {
            if (offset) {
                const uint8_t *start[BLOCKS128];
                EACH(block128, BLOCKS128) start[block128] = src + offset[k * VEC + block128 * RS_BLOCK128 + i];
                v[i] = v_load_blocks128(start);
            } else {
                v[i] = load_spaced(src, RS_BLOCK128 * pitch);
                src = advanced(src, pitch);
            }
        }
        transpose_blocks128(1, v);
        EACH(i, RS_BLOCK128) v_store(strip + i * STRIP + k * VEC, v[i]);
    }
}

KERNEL void strip_of_few_rows(const uint8_t *src, int64_t pitch, int64_t rows, int64_t n, uint8_t *lines) {
    int64_t offset[STRIP];
    for (int row = 0; row < STRIP; row++) offset[row] = rs_min(row, rows - 1) * pitch;
    OVERLAPPING_STEPS(i, n, RS_BLOCK128) strip_block(src + i, pitch, offset, lines + i * STRIP);
}

KERNEL void strip(const uint8_t *src, int64_t pitch, int64_t rows, int64_t n, uint8_t *lines) {
    assert(n >= RS_BLOCK128 && rows >= 1 && rows <= STRIP);
    if (rows < STRIP) strip_of_few_rows(src, pitch, rows, n, lines);
    else OVERLAPPING_STEPS(i, n, RS_BLOCK128) strip_block(src + i, pitch, NULL, lines + i * STRIP);
}

typedef struct {
    vint low[STRIP_VECTORS][4];
    vec high[STRIP_VECTORS][2];
} fixed_sums;

INLINE void add_two_lines(bool split, fixed_sums *sums, const uint8_t *a, const uint8_t *b,
                          const rs_weight_pair *pair) {
    EACH(k, STRIP_VECTORS) {
        const vec first = v_load(a + k * VEC), second = v_load(b + k * VEC);
        i_weigh_two(sums->low[k], first, second, pair);
        if (split) w_weigh_two(sums->high[k], first, second, pair);
    }
}

/* One output's lines and weights. */
typedef struct {
    const uint8_t *line, *weights;
    int taps;
} weighted_lines;

/* With fewer taps, dot products do not make up for joining their sums. */
enum { LEAST_DOT_TAPS = 8 };

/* Takes the taps four at a time, as far as they go. Gives the number of pairs in those. */
INLINE int add_by_fours(RS_UNUSED bool split, RS_UNUSED fixed_sums *sums, RS_UNUSED const rs_filtering *f,
                        RS_UNUSED weighted_lines in) {
#if defined(HAS_DOT_PRODUCTS)
    const int fours = in.taps / 4;
    EACH(k, STRIP_VECTORS)
        i_weigh_fours(split, sums->low[k], in.line + k * VEC, f->line_step, fours, (const void *)in.weights);
    return 2 * fours;
#else
    return 0;
#endif
}

/* An odd last tap is paired with itself: the second weight of that pair is 0. */
INLINE void weigh_fixed(bool split, bool dots, const rs_filtering *f, weighted_lines in, int pairs,
                        const rs_weight_pair *pair, uint8_t *dst) {
    fixed_sums sums;
    EACH(k, STRIP_VECTORS) {
        EACH(i, 4) sums.low[k][i] = i_splat(1 << ((split ? RS_SPLIT_BITS : f->bits) - 1));
        EACH(i, 2) sums.high[k][i] = w_splat(0);
    }
    const int done = dots ? add_by_fours(split, &sums, f, in) : 0;
    if (!dots || done < pairs)
        add_two_lines(split, &sums, in.line + (2 * pairs - 2) * f->line_step, in.line + (in.taps - 1) * f->line_step,
                      pair + pairs - 1);
    const uint8_t *line = in.line + 2 * done * f->line_step;
    _Pragma("GCC unroll 2") for (int k = done; k < pairs - 1; k++) {
        add_two_lines(split, &sums, line, line + f->line_step, pair + k);
        line += 2 * f->line_step;
    }
    EACH(k, STRIP_VECTORS)
        v_store(dst + k * VEC,
                split ? w_split_sums_to_bytes(sums.low[k], sums.high[k]) : i_sums_to_bytes(sums.low[k], f->bits));
}

INLINE void store_rounded_bytes(uint8_t *dst, const vfloat *v) {
    vint whole[BLOCK_VECTORS];
    EACH(i, BLOCK_VECTORS) whole[i] = f_to_int_unchecked(v[i]);
    i_store_block(RS_U8, dst, whole);
}

INLINE void weigh_floats(bool from_bytes, bool to_bytes, const rs_filtering *f, const uint8_t *line, int taps,
                         const uint8_t *weights, uint8_t *dst) {
    vfloat sum[BLOCK_VECTORS], v[BLOCK_VECTORS];
    EACH(i, BLOCK_VECTORS) sum[i] = f_splat(0);
    _Pragma("GCC unroll 1") for (int tap = 0; tap < taps; tap++) {
        const vfloat weight = f_splat(((const float *)(const void *)weights)[tap]);
        load_floats(from_bytes ? RS_U8 : RS_F32, line, v);
        EACH(i, BLOCK_VECTORS) sum[i] += v[i] * weight;
        line = advanced(line, f->line_step);
    }
    if (to_bytes) store_rounded_bytes(dst, sum);
    else f_store_block(RS_F32, dst, sum);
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
    EACH(i, BLOCK_VECTORS) mean[i] = i_to_float(sum[i]) * f_splat(f->scale);
    store_rounded_bytes(dst, mean);
}

/* How much of the next strip has been prefetched. */
typedef struct {
    uintptr_t line;
    int64_t rows_left, iterations_left, iterations_a_group;
} prefetcher;

enum { ROWS_A_ITERATION = 4 };

INLINE prefetcher start_prefetching(const rs_filtering *f) {
    const int64_t iterations = f->next.columns * STRIP / ROWS_A_ITERATION;
    return (prefetcher){f->next.start, STRIP, iterations,
                        iterations ? rs_ceil_div(iterations, f->outputs * f->groups) : 0};
}

INLINE void prefetch_share(const rs_filtering *f, prefetcher *a) {
    for (int64_t iteration = 0; iteration < a->iterations_a_group && a->iterations_left;
         iteration++, a->iterations_left--) {
        EACH(row, ROWS_A_ITERATION) prefetch_later((const void *)a->line, row * f->next.pitch);
        a->line += (uintptr_t)(ROWS_A_ITERATION * f->next.pitch);
        if (a->rows_left -= ROWS_A_ITERATION) continue;
        a->line += CACHE_LINE - (uintptr_t)(STRIP * f->next.pitch);
        a->rows_left = STRIP;
    }
}

/* All the groups of one output. With `held` pairs of taps, the loop over those unrolls, and their weights
 * stay in registers. */
INLINE void filter_output(rs_filter_arithmetic arithmetic, int held, bool dots, const rs_filtering *f,
                          weighted_lines in, prefetcher *ahead, uint8_t *dst) {
    const int in_size = rs_input_size(arithmetic), out_size = rs_output_size(arithmetic);
    rs_weight_pair copied[MOST_HELD_PAIRS];
    const rs_weight_pair *pair = held ? copied : (const void *)in.weights;
    EACH(k, held) copied[k] = ((const rs_weight_pair *)(const void *)in.weights)[k];
    for (int64_t left = f->groups; left > 0; left--) {
        if (ahead->iterations_left) prefetch_share(f, ahead);
        if (left == 1) {
            in.line -= f->overlap * in_size;
            dst -= f->overlap * out_size;
        }
        if (rs_is_fixed(arithmetic))
            weigh_fixed(arithmetic == RS_SPLIT_WEIGHTS, dots, f, in, held ? held : (in.taps + 1) / 2, pair, dst);
        else if (rs_is_real(arithmetic))
            weigh_floats(in_size == 1, out_size == 1, f, in.line, in.taps, in.weights, dst);
        else add_up(in_size == 1, f, in.line, in.taps, dst);
        in.line = advanced(in.line, f->group_step);
        dst += STRIP * out_size;
    }
}

INLINE void filter_lines(rs_filter_arithmetic arithmetic, bool dots, const rs_filtering f) {
    prefetcher ahead = start_prefetching(&f);
    for (int64_t output = 0; output < f.outputs; output++) {
        const rs_reach reach = f.reach[output];
        const weighted_lines in = {f.src + (reach.first - f.src_line) * f.line_step,
                                   f.weights + output * f.weights_pitch, reach.taps};
        uint8_t *dst = f.dst + output * f.groups * STRIP * rs_output_size(arithmetic);
        if (dots && reach.taps >= LEAST_DOT_TAPS) filter_output(arithmetic, 0, true, &f, in, &ahead, dst);
        else if (!rs_is_fixed(arithmetic) || reach.taps > 2 * MOST_HELD_PAIRS)
            filter_output(arithmetic, 0, false, &f, in, &ahead, dst);
        else if (reach.taps > 2) filter_output(arithmetic, 2, false, &f, in, &ahead, dst);
        else filter_output(arithmetic, 1, false, &f, in, &ahead, dst);
    }
}

#include "filter_arithmetic.inc"

#if defined(HAS_DOT_PRODUCTS)
KERNEL void filter_split_by_dots(const rs_filtering *f) { filter_lines(RS_SPLIT_WEIGHTS, true, *f); }
KERNEL void filter_short_by_dots(const rs_filtering *f) { filter_lines(RS_SHORT_WEIGHTS, true, *f); }

static void filter_by_dots(const rs_filtering *f) {
    if (f->arithmetic == RS_SPLIT_WEIGHTS) filter_split_by_dots(f);
    else if (f->arithmetic == RS_SHORT_WEIGHTS) filter_short_by_dots(f);
    else filter(f);
}
#endif
