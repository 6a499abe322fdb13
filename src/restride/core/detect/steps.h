/* The steps from one image's outputs to its detections, in their order. Any of them may fail the call. */
#pragma once

#include "../reduce/hits.h"
#include "heads.h"

/* Gives the candidates that pass, best first. A hit's flat index is its anchor times the number of score channels,
 * plus its class, and its score may still be a logit. With a `limit`, any but the best so many may be left out. */
rs_hits rs_find_candidates(const rs_image_context *, int64_t limit);

RS_INLINE bool rs_scores_are_logits(const rs_image_context *d) {
    const rs_scoring scoring = d->heads->format->scoring;
    return d->decoder->logits || scoring == RS_LOGITS || scoring == RS_EVERY_LOGIT;
}

/* Only boxes of one group suppress or merge with each other. */
RS_INLINE int64_t rs_count_groups(const rs_box_decoder *decoder) { return decoder->by_class ? decoder->classes : 1; }

/* A candidate whose box has been decoded, in the input's pixels. */
typedef struct {
    float corners[4];
    float score;   /* as in its hit */
    uint32_t rank; /* among the candidates, which is also the index of its rotated box */
    int64_t anchor, label;
} rs_candidate;

typedef struct {
    double centre[2];
    double half[2][2]; /* the vectors from the centre to the middles of two sides: along the width, and the height */
    int64_t label;
} rs_rotated_box;

/* Corner k of four, in Ultralytics' order, along x (0) or y (1). */
RS_INLINE double rs_rotated_corner(const rs_rotated_box *b, int k, int i) {
    return b->centre[i] + ((k < 2 ? b->half[0][i] : -b->half[0][i]) + (k % 3 ? -b->half[1][i] : b->half[1][i]));
}

/* The caller frees both arrays. */
typedef struct {
    rs_candidate *kept;
    int64_t count;
    rs_rotated_box *rotated; /* or NULL */
} rs_survivors;

/* Finds the candidates, decodes as many as it needs, and gives those that stay. */
rs_survivors rs_select_boxes(const rs_image_context *);

/* Of the `count` candidates that follow the survivors, adds those that no better one of the first `ranked` rotated
 * boxes overlaps, until there are `top` survivors. */
void rs_suppress_rotated(const rs_image_context *, rs_survivors *, int64_t count, int64_t ranked, int64_t top);

/* Checks the survivors, and writes them in the source's pixels. */
void rs_write_result(const rs_image_context *, const rs_survivors *, rs_image_result *);

/* Allocates the arrays of a result, with so many `points` for each detection. False if that has failed the call. */
bool rs_allocate_result(const rs_call *, rs_image_result *, int64_t count, int64_t points, bool point_scores,
                        bool masks);

/* Makes the masks of a result that has its boxes, from a row of coefficients for each. */
void rs_make_masks(const rs_image_context *, const float *coefficients, rs_image_result *);

/* Replaces the first result with the merged detections of all the tiles. */
void rs_merge_tiles(rs_call *, rs_decode_request *);

/* Steps through the levels and through batches of a list, for a reader of channels. */
typedef struct {
    const rs_level *level;
    int64_t next, count;
    int64_t index[RS_ANCHOR_BATCH];  /* in the list */
    int64_t anchor[RS_ANCHOR_BATCH]; /* in the level */
} rs_level_batch;

RS_INLINE void rs_begin_level_batches(const rs_image_context *d, rs_level_batch *batch) {
    batch->level = d->heads->level;
    batch->next = 0;
}

/* Collects the next candidates that are of one level. False once all have been given, or the call has stopped. */
bool rs_next_level_batch(const rs_image_context *, const rs_candidate *, int64_t count, rs_level_batch *);
