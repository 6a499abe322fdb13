/* Kernels that find where the best score lies. Both take maxima alone, which is one instruction a vector, and look for
 * an index only where a maximum has risen. */

/* Rows that are read side by side: few enough for a prefetcher to follow, and for one set of a cache to hold. */
enum { MANY_ROWS = 8, FEW_ROWS = 3 };

/* Up to `height` rows. If there are fewer, the last is read again, and cannot beat itself. */
INLINE void update_columns(rs_type type, int height, rs_scores s, int64_t first, uint8_t *best, uint8_t *labels) {
    const uint8_t *row[MANY_ROWS];
    vec label[MANY_ROWS];
    EACH(r, height) {
        row[r] = s.data + rs_min(r, s.rows - 1) * s.pitch;
        label[r] = splat_whole(rs_size(type), (int32_t)(first + r));
    }
    FLUSH_STEPS(i, s.n * rs_size(type), VEC) {
        vec v[MANY_ROWS], greatest = v_load(best + i), bound = greatest;
        EACH(r, height) {
            prefetch_bytes(row[r] + i, height * s.pitch, VEC);
            v[r] = v_load(row[r] + i);
            bound = s_bound(type, v[r], bound);
        }
        if (!v_differ(bound, greatest)) continue;
        vec winner = v_load(labels + i);
        EACH(r, height) s_challenge(type, v[r], label[r], &greatest, &winner);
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

/* A row is judged by stretches, and the best one is read again. Longer ones cost more there, and shorter on the way. */
enum { SEGMENT_BYTES = 16 * VEC };

INLINE vec larger_or_bound(rs_type type, bool exact, vec v, vec acc) {
    return exact ? s_larger(type, v, acc) : s_bound(type, v, acc);
}

/* Takes bytes [start, end) of a row into `acc`, and perhaps some before them, but none before the row. */
INLINE vec segment_maximum(rs_type type, bool exact, const uint8_t *row, int64_t start, int64_t end, vec acc) {
    if (!exact && end - start == SEGMENT_BYTES) {
        vec v[MANY], part[MANY];
        EACH(i, SEGMENT_BYTES / VEC / MANY) {
            prefetch_bytes(row + start + i * MANY * VEC, AHEAD, MANY * VEC);
            v_load_many(MANY, row + start + i * MANY * VEC, v);
            EACH(k, MANY) part[k] = s_bound(type, v[k], i ? part[k] : acc);
        }
        return s_bound(type, s_bound(type, part[0], part[1]), s_bound(type, part[2], part[3]));
    }
    for (int64_t i = start; i + VEC < end; i += VEC) {
        prefetch_bytes(row + i, AHEAD, VEC);
        acc = larger_or_bound(type, exact, v_load(row + i), acc);
    }
    return larger_or_bound(type, exact, v_load(row + end - VEC), acc);
}

INLINE int32_t best_in_row(rs_type type, const uint8_t *row, int64_t bytes, float threshold, vec thresholds) {
    float best = threshold;
    vec bests = thresholds;
    int64_t best_start = -1;
    for (int64_t start = 0; start < bytes; start += SEGMENT_BYTES) {
        const int64_t end = rs_min(start + SEGMENT_BYTES, bytes);
        const vec bound = segment_maximum(type, false, row, start, end, bests);
        if (!v_differ(bound, bests)) continue;
        float greatest = s_greatest(type, bound);
        if (LOOSE_BOUNDS && type == RS_F32) {
            if (greatest != greatest) greatest = s_greatest(type, segment_maximum(type, true, row, start, end, bests));
            if (!(greatest > best)) continue;
        }
        best = greatest;
        bests = s_splat(type, best);
        best_start = start;
    }
    if (best_start < 0) return -1;
    for (int64_t i = best_start;; i += VEC) {
        const int64_t start = rs_min(i, bytes - VEC);
        const int index = s_first_equal(type, v_load(row + start), bests);
        if (index >= 0) return (int32_t)(start / rs_size(type) + index);
        /* Only if another thread has written to the row. */
        if (start == bytes - VEC) return 0;
    }
}

INLINE void vector_best_in_rows(rs_type type, const rs_scores *scores, float threshold, int32_t *index) {
    const rs_scores s = *scores;
    const int64_t bytes = s.n * rs_size(type);
    if (bytes < VEC) return rs_plain_best_in_rows(type, scores, threshold, index);
    const vec thresholds = s_splat(type, threshold);
    for (int64_t row = 0; row < s.rows; row++)
        index[row] = best_in_row(type, s.data + row * s.pitch, bytes, threshold, thresholds);
}
