/* A sieve is given runs of scores, in any order, and keeps as hits those that may be part of what `find` gives.
 *
 * Scores are only ever scanned for those above a floor. With a `top`, the floor rises: to the worst of the best hits so
 * far, and to a score that enough of a run are seen to exceed before any of it is kept.
 */
#pragma once

#include "hits.h"

typedef struct {
    rs_call *call;
    rs_type type;    /* of its scores */
    float threshold; /* NaN if there is none, and so all scores pass, even NaN */
    int64_t top;     /* not 0 */
    bool full;       /* whether `top` hits are as good as `worst` */
    rs_hit worst;
    bool raised; /* whether the maxima of a run have raised the threshold, for the plan */
    bool stops_if_dense,
        hits_are_dense; /* whether it should stop at the sight of a crowd (see found.h), and whether it has */
    int64_t seen;       /* scores */
    rs_hits hits;
} rs_selector;

/* Dense scores, and their places. Those are numbered as rows of `width`, and each label, if there are any, is added. */
typedef struct {
    const uint8_t *scores;
    int64_t n;
    int64_t flat_index, width, step_horizontal, step_vertical; /* no step is negative */
    const void *labels;
    int label_size;
} rs_score_run;

/* The hits of one scan: few enough to stay in a first-level cache. */
enum { RS_SCANNED_HITS = 512 };

typedef struct {
    uint32_t index[RS_SCANNED_HITS + RS_SCAN_BYTES];
} rs_scan_indices;

/* The fewest hits that can be a crowd. */
RS_INLINE int64_t rs_least_dense_hits(const rs_call *call) { return call->for_tests ? 32 : RS_SCANNED_HITS; }

/* The floor that `score` and all that are greater pass. */
float rs_just_below(rs_type, float score);

/* As a scan that every score passes. */
RS_INLINE int64_t rs_list_every(int64_t n, int64_t *next, uint32_t *found, int64_t enough) {
    const int64_t first = *next, count = rs_min(n - first, enough);
    for (int64_t k = 0; k < count; k++) found[k] = (uint32_t)(first + k);
    *next += count;
    return count;
}

void rs_select(rs_selector *, const rs_score_run *, rs_scan_indices *);
