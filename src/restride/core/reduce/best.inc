/* Kernels that find where the best score lies. Both compute only maxima, which takes one instruction a vector, and look
 * for an index only where a maximum has risen. */

/* Rows that are read side by side: few enough for a prefetcher to follow, and for one set of a cache to hold. */
enum { MANY_ROWS = 8, FEW_ROWS = 3 };

/* Takes up to `height` rows. If there are fewer, the last is read again, which changes nothing. */
INLINE void update_columns(rs_type type, int height, rs_scores s, int64_t first, uint8_t *best, uint8_t *labels) {
    const uint8_t *row[MANY_ROWS];
    vec label[MANY_ROWS];
    EACH(r, height) {
        row[r] = s.data + rs_min(r, s.rows - 1) * s.pitch;
        label[r] = splat_whole(rs_size(type), (int32_t)(first + r));
    }
    OVERLAPPING_STEPS(i, s.n * rs_size(type), VEC) {
        vec v[MANY_ROWS], greatest = v_load(best + i), bound = greatest;
        EACH(r, height) {
            prefetch_bytes(row[r] + i, height * s.pitch, VEC);
            v[r] = v_load(row[r] + i);
            bound = s_bound(type, v[r], bound);
        }
        if (!v_differ(bound, greatest)) continue;
        vec winner = v_load(labels + i);
        EACH(r, height) s_update_best(type, v[r], label[r], &greatest, &winner);
        v_store(best + i, greatest);
        v_store(labels + i, winner);
    }
}

INLINE void vector_best_in_columns(rs_type type, const rs_scores *scores, int64_t first, uint8_t *best,
                                   uint8_t *labels) {
    rs_scores s = *scores;
    if (s.n * rs_size(type) < VEC) return rs_plain_best_in_columns(type, scores, first, best, labels);
    for (int64_t done = 0; done < scores->rows; done += MANY_ROWS) {
        s.data = scores->data + done * s.pitch;
        s.rows = scores->rows - done;
        if (s.rows > FEW_ROWS) update_columns(type, MANY_ROWS, s, first + done, best, labels);
        else update_columns(type, FEW_ROWS, s, first + done, best, labels);
    }
}

/* The maximum of each segment of a row is taken, and the best segment is read again for the index. Longer segments make
 * that second reading dearer, and shorter ones the first. */
enum { SEGMENT_BYTES = 16 * VEC };

INLINE vec larger_or_bound(rs_type type, bool exact, vec v, vec acc) {
    return exact ? s_larger(type, v, acc) : s_bound(type, v, acc);
}

/* Takes bytes [start, end) of a row into `acc`, and perhaps some before them, but none before the row. */
INLINE vec segment_maximum(rs_type type, bool exact, const uint8_t *row, int64_t start, int64_t end, int64_t ahead,
                           vec acc) {
    if (!exact && end - start == SEGMENT_BYTES) {
        vec v[MANY], part[MANY];
        EACH(i, SEGMENT_BYTES / VEC / MANY) {
            prefetch_bytes(row + start + i * MANY * VEC, ahead, MANY * VEC);
            v_load_many(MANY, row + start + i * MANY * VEC, v);
            EACH(k, MANY) part[k] = s_bound(type, v[k], i ? part[k] : acc);
        }
        return s_bound(type, s_bound(type, part[0], part[1]), s_bound(type, part[2], part[3]));
    }
    for (int64_t i = start; i + VEC < end; i += VEC) {
        prefetch_bytes(row + i, ahead, VEC);
        acc = larger_or_bound(type, exact, v_load(row + i), acc);
    }
    return larger_or_bound(type, exact, v_load(row + end - VEC), acc);
}

/* The best of the segments of a row that have been read. */
typedef struct {
    vec bests; /* `best` in each element */
    float best;
    int64_t start; /* of its segment; -1 if no score has passed the threshold */
} row_search;

INLINE void search_segment(rs_type type, const uint8_t *row, int64_t start, int64_t end, int64_t ahead, row_search *s) {
    const vec bound = segment_maximum(type, false, row, start, end, ahead, s->bests);
    if (!v_differ(bound, s->bests)) return;
    float greatest = s_greatest(type, bound);
    if (LOOSE_BOUNDS && type == RS_F32) {
        if (greatest != greatest)
            greatest = s_greatest(type, segment_maximum(type, true, row, start, end, ahead, s->bests));
        if (!(greatest > s->best)) return;
    }
    *s = (row_search){s_splat(type, greatest), greatest, start};
}

INLINE int32_t index_of_best(rs_type type, const uint8_t *row, int64_t bytes, const row_search *s) {
    if (s->start < 0) return -1;
    for (int64_t i = s->start;; i += VEC) {
        const int64_t start = rs_min(i, bytes - VEC);
        const int index = s_first_equal(type, v_load(row + start), s->bests);
        if (index >= 0) return (int32_t)(start / rs_size(type) + index);
        /* The maximum can be missing only if another thread has written to the row. */
        if (start == bytes - VEC) return 0;
    }
}

/* One core reads memory faster in several streams than in one. For rows shorter than LONG_ROW_BYTES, switching among
 * the streams costs more than that gains. */
enum { STREAMS = 4, LONG_ROW_BYTES = 2048 };

/* Searches `streams` rows, which are `gap` rows apart, a segment of each in turn. */
INLINE void search_rows(rs_type type, int streams, const rs_scores *s, int64_t first, int64_t gap, row_search begin,
                        int32_t *index) {
    const int64_t bytes = s->n * rs_size(type), step = gap * s->pitch;
    const uint8_t *const row = s->data + first * s->pitch;
    row_search search[STREAMS];
    for (int k = 0; k < streams; k++) search[k] = begin;
    for (int64_t start = 0; start < bytes; start += SEGMENT_BYTES) {
        const int64_t end = rs_min(start + SEGMENT_BYTES, bytes);
        /* Unrolled, each search stays in registers, and each load instruction has a constant stride, which the CPU's
         * prefetcher can follow. On Zen 5 that gains a sixth. */
        EACH(k, streams) search_segment(type, row + k * step, start, end, AHEAD / streams, &search[k]);
    }
    _Pragma("GCC unroll 1") for (int k = 0; k < streams; k++) index[first + k * gap] =
        index_of_best(type, row + k * step, bytes, &search[k]);
}

INLINE void vector_best_in_rows(rs_type type, const rs_scores *scores, float threshold, int32_t *index) {
    const rs_scores s = *scores;
    const int64_t bytes = s.n * rs_size(type), gap = bytes >= LONG_ROW_BYTES ? s.rows / STREAMS : 0;
    if (bytes < VEC) return rs_plain_best_in_rows(type, scores, threshold, index);
    const row_search begin = {s_splat(type, threshold), threshold, -1};
    for (int64_t row = 0; row < gap; row++) search_rows(type, STREAMS, &s, row, gap, begin, index);
    for (int64_t row = STREAMS * gap; row < s.rows; row++) search_rows(type, 1, &s, row, 0, begin, index);
}
