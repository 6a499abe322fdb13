/* Kernels that compare scores with a threshold. */

/* The comparisons of this many scores fill a word. A loop over its set bits is mispredicted only once. */
enum { WORD = 64 };

/* False only if none of RS_SCAN_BYTES of scores is greater than `threshold`. */
INLINE bool may_pass(rs_type type, const uint8_t *p, vec threshold) {
    vec v[MANY], bound[2] = {threshold, threshold};
    EACH(i, RS_SCAN_BYTES / VEC / MANY) {
        v_load_many(MANY, p + i * MANY * VEC, v);
        EACH(k, MANY) bound[k % 2] = s_bound(type, v[k], bound[k % 2]);
    }
    return v_differ(s_bound(type, bound[0], bound[1]), threshold);
}

INLINE int64_t vector_scan(rs_type type, const uint8_t *scores, int64_t n, int64_t *next, float threshold,
                           uint32_t *found, int64_t enough) {
    if (n < WORD) return rs_plain_scan(type, scores, n, next, threshold, found, enough);
    const int64_t size = rs_size(type), segment = RS_SCAN_BYTES / size;
    const vec thresholds = s_splat(type, threshold);
    int64_t count = 0, i = *next;
    while (i < n && count < enough) {
        for (; i + segment <= n; i += segment) {
            prefetch_bytes(scores + i * size, AHEAD, RS_SCAN_BYTES);
            if (may_pass(type, scores + i * size, thresholds)) break;
        }
        for (const int64_t end = rs_min(i + segment, n); i < end; i += WORD) {
            const int64_t start = rs_min(i, n - WORD);
            uint64_t bits = s_greater_bits(type, scores + start * size, thresholds) >> (i - start);
            for (; bits; bits &= bits - 1) found[count++] = (uint32_t)(i + __builtin_ctzll(bits));
        }
    }
    *next = rs_min(i, n);
    return count;
}

INLINE int64_t vector_count(rs_type type, const uint8_t *scores, int64_t n, float threshold) {
    const vec thresholds = s_splat(type, threshold);
    int64_t count = 0;
    for (int64_t i = 0; i < n; i += WORD)
        count += __builtin_popcountll(s_greater_bits(type, scores + i * rs_size(type), thresholds));
    return count;
}

/* This takes four rows at a time, so that memory is read nearly in order and `greatest` is seldom updated. */
INLINE void vector_fold(rs_type type, const rs_scores *scores, uint8_t *greatest) {
    const rs_scores s = *scores;
    const int64_t bytes = s.n * rs_size(type);
    for (int64_t i = 0; i < bytes; i += VEC) v_store(greatest + i, s_splat(type, rs_lowest_score(type)));
    for (int64_t first = 0; first < s.rows; first += 4) {
        const uint8_t *row[4];
        EACH(r, 4) row[r] = s.data + rs_min(first + r, s.rows - 1) * s.pitch;
        for (int64_t i = 0; i < bytes; i += CACHE_LINE) {
            vec acc[CACHE_LINE / VEC], v[CACHE_LINE / VEC];
            v_load_many(CACHE_LINE / VEC, greatest + i, acc);
            EACH(r, 4) {
                prefetch_bytes(row[r] + i, 4 * s.pitch, CACHE_LINE);
                v_load_many(CACHE_LINE / VEC, row[r] + i, v);
                EACH(k, CACHE_LINE / VEC) acc[k] = s_larger(type, v[k], acc[k]);
            }
            v_store_many(CACHE_LINE / VEC, greatest + i, acc);
        }
    }
}
