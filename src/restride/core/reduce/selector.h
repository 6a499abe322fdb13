/* A selector is given runs of scores, in any order, and keeps as hits those that may be part of what `find` gives.
 *
 * It scans for the scores above a threshold. With a `top`, it raises that threshold in two ways: to the worst of the
 * best `top` hits so far, and, before it scans a run, to a value that `top` scores of the run are known to exceed. */
#pragma once

#include "hits.h"

typedef struct {
    rs_call *call;
    rs_type type;    /* of its scores */
    float threshold; /* or RS_NO_THRESHOLD */
    int64_t top;     /* RS_NO_TOP, or at least 1 */
    bool full;       /* whether `top` hits are as good as `worst` */
    rs_hit worst;
    bool raised;         /* whether the maxima of a run have raised the threshold, for the plan */
    bool stops_if_dense; /* see found.h */
    bool hits_are_dense; /* whether it has stopped for that */
    int64_t seen;        /* how many scores it has been given */
    rs_hits hits;
} rs_selector;

/* A run of dense scores. For their flat indices, they count as rows of `width`. If there are labels, each is added to
 * its score's flat index. */
typedef struct {
    const uint8_t *scores;
    int64_t n;
    int64_t flat_index, width, step_horizontal, step_vertical; /* no step is negative */
    const void *labels;
    int label_size;
} rs_score_run;

/* One scan finds about this many hits at most, so that their indices stay in a first-level cache. */
enum { RS_SCANNED_HITS = 512 };

typedef struct {
    uint32_t index[RS_SCANNED_HITS + RS_SCAN_BYTES];
} rs_scan_indices;

/* Fewer hits than this never count as dense. */
RS_INLINE int64_t rs_least_dense_hits(const rs_call *call) { return call->for_tests ? 32 : RS_SCANNED_HITS; }

/* The highest threshold that `score` passes. */
float rs_just_below(rs_type, float score);

/* Lists indices as a scan would if every score passed. */
RS_INLINE int64_t rs_list_every(int64_t n, int64_t *next, uint32_t *found, int64_t enough) {
    const int64_t first = *next, count = rs_min(n - first, enough);
    for (int64_t k = 0; k < count; k++) found[k] = (uint32_t)(first + k);
    *next += count;
    return count;
}

void rs_select(rs_selector *, const rs_score_run *, rs_scan_indices *);
