/* rs_kernels.by_windows and rs_kernels.blend_vertical. A pick copies chosen elements of a row, and a blend picks pairs
 * of bytes and interpolates between them. */

#if SHUFFLE_SPAN == 64
#define WINDOW_COUNTS(X) X(1) X(2) X(3) X(4) X(RS_ADJACENT)
#else
#define WINDOW_COUNTS(X) X(1) X(2) X(3) X(4) X(6) X(8) X(RS_ADJACENT)
#endif

/* How far a kernel has come in a row of the result, and in each table. It takes two vectors at a time. */
typedef struct {
    int64_t at, bytes;
    const int32_t *window;
    const uint8_t *index, *high, *low;
} progress;

INLINE progress start_of_blend(const rs_blend *blend) {
    return (progress){0, blend->pairs.bytes, blend->pairs.window, blend->pairs.index, blend->high, blend->low};
}

/* Moves on by two vectors, and returns false at the end. The tables are padded beyond that end, but a source row is
 * not, so the last step over adjacent bytes is shortened. */
INLINE bool take_next_pair(int windows, bool weighs, progress *p) {
    const int64_t left = p->bytes - p->at - 2 * VEC, step = windows == RS_ADJACENT ? rs_min(left, 2 * VEC) : 2 * VEC;
    p->at += step;
    if (windows != RS_ADJACENT) p->window += 2 * windows * SPANS, p->index += step;
    if (weighs) p->high += step, p->low += step;
    return left > 0;
}

/* Picks vector `half` of the current two. Two rows that are picked together read the tables only once. */
INLINE vec pick_vector(int windows, const progress *p, int half, const uint8_t *row) {
    if (windows == RS_ADJACENT) return v_load(row + p->at + half * VEC);
    vec in[RS_MAX_WINDOWS];
    EACH(k, windows) {
        const uint8_t *start[SPANS];
        EACH(span, SPANS) start[span] = row + p->window[(half * windows + k) * SPANS + span];
        in[k] = v_load_windows(start);
    }
    return v_look_up(windows, in, v_load(p->index + half * VEC));
}

/* Prefetches the same columns of a later row, about once for each cache line that the two vectors read. */
INLINE void prefetch_pair(int windows, const progress *p, const uint8_t *later_row) {
    const int loads = windows == RS_ADJACENT ? 1 : windows;
    const int halves = 2 * loads * VEC <= CACHE_LINE ? 1 : 2; /* 1 if both vectors together read about a line */
    const int lines_of_narrow_loads = loads > 2 ? SPANS : 1;  /* with many loads, each span may have its own line */
    const int lines = SHUFFLE_SPAN == CACHE_LINE ? loads : lines_of_narrow_loads;
    EACH(half, halves)
        EACH(k, lines)
            prefetch_later(later_row,
                           windows == RS_ADJACENT ? p->at + half * VEC : p->window[half * windows * SPANS + k]);
}

INLINE const uint8_t *row_start(int windows, const rs_picks *picks, const uint8_t *row) {
    return windows == RS_ADJACENT ? row + picks->offset[0] : row;
}

INLINE void pick_row(int windows, const rs_picks *picks, const uint8_t *row, int64_t ahead, uint8_t *dst) {
    progress p = {0, picks->bytes, picks->window, picks->index, NULL, NULL};
    row = row_start(windows, picks, row);
    do {
        const vec picked[] = {pick_vector(windows, &p, 0, row), pick_vector(windows, &p, 1, row)};
        prefetch_pair(windows, &p, rs_beyond(row, ahead));
        v_store_many(2, dst + p.at, picked);
    } while (take_next_pair(windows, false, &p));
}

KERNEL void arrange(uint8_t *table, int64_t n) {
    for (int64_t i = 0; i < n; i += VEC) v_store(table + i, v_arranged(v_load(table + i)));
}

INLINE vec weigh_vector(int windows, const progress *p, int half, const uint8_t *row) {
    const vec pairs = pick_vector(windows, p, half, row);
    const vec high = v_load(p->high + half * VEC), low = v_load(p->low + half * VEC);
    return windows == RS_ADJACENT ? w_weigh_pairs(pairs, high, low) : w_weigh_arranged(pairs, high, low);
}

INLINE void blend_row(int windows, const rs_blend *blend, const uint8_t *row, int64_t ahead, uint8_t *wide) {
    assert(blend->high);
    progress p = start_of_blend(blend);
    row = row_start(windows, &blend->pairs, row);
    do {
        const vec sums[] = {weigh_vector(windows, &p, 0, row), weigh_vector(windows, &p, 1, row)};
        prefetch_pair(windows, &p, rs_beyond(row, ahead));
        v_store_many(2, wide + p.at, sums);
    } while (take_next_pair(windows, true, &p));
}

/* Halves adjacent bytes four vectors at a time, which takes half the instructions. It leaves at least one pair of
 * vectors of the `bytes`, and gives the number that it has read. */
INLINE int64_t halve_adjacent(const uint8_t *upper, const uint8_t *lower, int64_t bytes, int64_t ahead, uint8_t *dst) {
    const int64_t body = rs_max(bytes - 2 * VEC, 0) / (4 * VEC) * (4 * VEC), stores_ahead = rs_cpu_tuning.stores_ahead;
    for (const uint8_t *const end = upper + body; upper < end; upper += 4 * VEC, lower += 4 * VEC, dst += 2 * VEC) {
        vec above[4], below[4], mean[2];
        EACH(line, 4 * VEC / CACHE_LINE) {
            prefetch_later(upper + line * CACHE_LINE, ahead);
            prefetch_later(lower + line * CACHE_LINE, ahead);
        }
        v_load_many(4, upper, above);
        v_load_many(4, lower, below);
        EACH(k, 4) above[k] = w_add_pairs(above[k], below[k]);
        EACH(k, 2) mean[k] = w_quarters_to_bytes(above[2 * k], above[2 * k + 1]);
        prefetch_write(dst, stores_ahead, 2 * VEC);
        v_store_many(2, dst, mean);
    }
    return body;
}

INLINE void blend_two_rows(int windows, bool halves, const rs_blend *blend, const rs_row_pair rows, uint8_t *dst) {
    const vec upper_weight = w_splat(rows.upper_weight), lower_weight = w_splat(rows.lower_weight);
    const int64_t stores_ahead = rs_cpu_tuning.stores_ahead;
    const uint8_t *upper = row_start(windows, &blend->pairs, rows.upper),
                  *lower = row_start(windows, &blend->pairs, rows.lower);
    progress p = start_of_blend(blend);
    if (halves && windows == RS_ADJACENT) {
        p.at = halve_adjacent(upper, lower, p.bytes, rows.ahead, dst);
        dst += p.at / 2;
    }
    for (bool more = true; more; dst += VEC) {
        vec sum[2];
        prefetch_pair(windows, &p, rs_beyond(upper, rows.ahead));
        prefetch_pair(windows, &p, rs_beyond(lower, rows.ahead));
        EACH(k, 2) {
            if (halves) sum[k] = w_add_pairs(pick_vector(windows, &p, k, upper), pick_vector(windows, &p, k, lower));
            else
                sum[k] = w_add_high_products(weigh_vector(windows, &p, k, upper), upper_weight,
                                             weigh_vector(windows, &p, k, lower), lower_weight);
        }
        prefetch_write(dst, stores_ahead, VEC);
        v_store(dst, w_quarters_to_bytes(sum[0], sum[1]));
        const int64_t before = p.at;
        more = take_next_pair(windows, !halves, &p);
        if (windows == RS_ADJACENT) dst += (p.at - before) / 2 - VEC;
    }
}

KERNEL void blend_vertical(const rs_row_pair *wide, int64_t n, uint8_t *dst) {
    const int64_t stores_ahead = rs_cpu_tuning.stores_ahead;
    const uint8_t *upper = wide->upper, *lower = wide->lower;
    const vec upper_weight = w_splat(wide->upper_weight), lower_weight = w_splat(wide->lower_weight);
    _Pragma("GCC unroll 2") for (int64_t i = 0; i < n; i += VEC) {
        vec sum[2];
        EACH(k, 2)
            sum[k] = w_add_high_products(v_load(upper + 2 * i + k * VEC), upper_weight, v_load(lower + 2 * i + k * VEC),
                                         lower_weight);
        prefetch_write(dst + i, stores_ahead, VEC);
        v_store(dst + i, w_quarters_to_bytes(sum[0], sum[1]));
    }
}

/* clang-format off */
#define DEFINE_PICKS(windows) \
    KERNEL void pick_##windows(const rs_picks *picks, const uint8_t *row, int64_t ahead, uint8_t *dst) { \
        pick_row(windows, picks, row, ahead, dst); \
    } \
    KERNEL void blend_horizontal_##windows(const rs_blend *blend, const uint8_t *row, int64_t ahead, uint8_t *wide) { \
        blend_row(windows, blend, row, ahead, wide); \
    } \
    KERNEL void blend_both_##windows(const rs_blend *blend, const rs_row_pair *rows, uint8_t *dst) { \
        if (blend->high) blend_two_rows(windows, false, blend, *rows, dst); \
        else blend_two_rows(windows, true, blend, *rows, dst); \
    }
#define LIST_PICKS(windows) [windows] = {pick_##windows, blend_horizontal_##windows, blend_both_##windows},

WINDOW_COUNTS(DEFINE_PICKS)

static const rs_pickers by_windows[RS_ADJACENT + 1] = {WINDOW_COUNTS(LIST_PICKS)};
/* clang-format on */
