/* rs_row_kernels.pick, and the blends, which weigh what they pick. */

/* One vector of what `picks` lists. Two rows picked side by side share the reading of the tables. */
INLINE vec pick_vector(int windows, const rs_picks *picks, int64_t vector, const uint8_t *row) {
    const int32_t *window = picks->window + vector * windows * LANES;
    vec in[RS_MAX_WINDOWS];
    EACH(k, windows) in[k] = v_load_lanes(row + window[k * LANES], row + window[k * LANES + LANES - 1]);
    return v_look_up(windows, in, v_load(picks->index + vector * VEC));
}

INLINE void pick_row(int windows, const rs_picks picks, const uint8_t *row, uint8_t *dst) {
    for (int64_t v = 0; v * VEC < picks.count * picks.itemsize; v += 2)
        EACH(k, 2) v_store(dst + (v + k) * VEC, pick_vector(windows, &picks, v + k, row));
}

INLINE vec weigh_vector(int windows, const rs_blend *blend, int64_t vector, const uint8_t *row) {
    const vec pairs = pick_vector(windows, &blend->pairs, vector, row);
    return w_weigh_pairs(pairs, v_load(blend->high + vector * VEC), v_load(blend->low + vector * VEC));
}

INLINE void blend_row(int windows, const rs_blend blend, const uint8_t *row, uint8_t *wide) {
    for (int64_t v = 0; v * VEC < blend.pairs.count; v += 2)
        EACH(k, 2) v_store(wide + (v + k) * VEC, weigh_vector(windows, &blend, v + k, row));
}

INLINE void blend_two_rows(int windows, bool halves, const rs_blend blend, const rs_row_pair rows, uint8_t *dst) {
    const vec upper_weight = w_splat(rows.upper_weight), lower_weight = w_splat(rows.lower_weight);
    for (int64_t v = 0; v * VEC < blend.pairs.count; v += 2) {
        vec sum[2];
        EACH(k, 2) {
            if (halves)
                sum[k] = w_add_pairs(pick_vector(windows, &blend.pairs, v + k, rows.upper),
                                     pick_vector(windows, &blend.pairs, v + k, rows.lower));
            else
                sum[k] = w_add_high_products(weigh_vector(windows, &blend, v + k, rows.upper), upper_weight,
                                             weigh_vector(windows, &blend, v + k, rows.lower), lower_weight);
        }
        v_store(dst + v / 2 * VEC, w_quarters_to_bytes(sum[0], sum[1]));
    }
}

KERNEL void blend_down(const rs_row_pair *wide, int64_t n, uint8_t *dst) {
    const uint8_t *upper = wide->upper, *lower = wide->lower;
    const vec upper_weight = w_splat(wide->upper_weight), lower_weight = w_splat(wide->lower_weight);
    _Pragma("GCC unroll 2") for (int64_t i = 0; i < n; i += VEC) {
        vec sum[2];
        EACH(k, 2)
            sum[k] = w_add_high_products(v_load(upper + 2 * i + k * VEC), upper_weight, v_load(lower + 2 * i + k * VEC),
                                         lower_weight);
        v_store(dst + i, w_quarters_to_bytes(sum[0], sum[1]));
    }
}

/* clang-format off */
#define WINDOW_COUNTS(X) X(1) X(2) X(3) X(4) X(6) X(8)
#define DEFINE_PICKS(windows) \
    KERNEL void pick_##windows(const rs_picks *picks, const uint8_t *row, uint8_t *dst) { \
        pick_row(windows, *picks, row, dst); \
    } \
    KERNEL void blend_across_##windows(const rs_blend *blend, const uint8_t *row, uint8_t *wide) { \
        blend_row(windows, *blend, row, wide); \
    } \
    KERNEL void blend_both_##windows(const rs_blend *blend, const rs_row_pair *rows, uint8_t *dst) { \
        if (blend->high) blend_two_rows(windows, false, *blend, *rows, dst); \
        else blend_two_rows(windows, true, *blend, *rows, dst); \
    }
#define LIST_PICKS(windows) [windows] = {pick_##windows, blend_across_##windows, blend_both_##windows},

WINDOW_COUNTS(DEFINE_PICKS)

static const struct {
    rs_pick_kernel *pick;
    rs_blend_across_kernel *blend_across;
    rs_blend_both_kernel *blend_both;
} by_windows[RS_MAX_WINDOWS + 1] = {WINDOW_COUNTS(LIST_PICKS)};
/* clang-format on */

static void pick(const rs_picks *picks, const uint8_t *row, uint8_t *dst) {
    assert(by_windows[picks->windows].pick);
    by_windows[picks->windows].pick(picks, row, dst);
}

static void blend_across(const rs_blend *blend, const uint8_t *row, uint8_t *wide) {
    assert(by_windows[blend->pairs.windows].pick && blend->high);
    by_windows[blend->pairs.windows].blend_across(blend, row, wide);
}

static void blend_both(const rs_blend *blend, const rs_row_pair *rows, uint8_t *dst) {
    assert(by_windows[blend->pairs.windows].pick);
    by_windows[blend->pairs.windows].blend_both(blend, rows, dst);
}
