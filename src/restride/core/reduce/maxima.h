/* Finds the best element along some axes, the inner ones, for each position on the outer ones.
 *
 * Positions are taken in groups. A group and the inner axes make a matrix of scores in which each position is either a
 * column or a row, whichever reads memory in order. Short rows, such as the classes of a pixel, are transposed into
 * columns. */
#pragma once

#include "reader.h"
#include "selector.h"

typedef struct {
    const rs_score_reader *reader;
    float threshold; /* only maxima above it are wanted; or RS_NO_THRESHOLD */
    int64_t length;  /* of the inner axes together */
    /* The flat indices of the inner loops are the labels. The first outer loop is cut into groups. */
    rs_nests outer;
    struct rs_group_plan {
        bool by_rows;
        int64_t positions, groups; /* in a group; and in the whole part */
    } plan[2];
    rs_nests inner[2]; /* for groups by columns, and by rows */
    int64_t groups;
    int threads;
} rs_maxima;

/* Rows of a group this long keep a prefetcher busy, and its maxima and labels stay in a first-level cache. */
enum { RS_GROUP_BYTES = 4096, RS_LONGEST_GROUP = 2048 };

/* A thread's working memory. Zero `scans_to_skip` to begin with. */
typedef struct {
    rs_score_tile tile;
    uint8_t best[RS_GROUP_BYTES], recent_best[RS_GROUP_BYTES];
    union {
        uint8_t bytes[RS_GROUP_BYTES];
        int32_t indices[RS_GROUP_BYTES / sizeof(int32_t)];
    } recent_labels;
    int64_t labels[RS_LONGEST_GROUP];
    rs_scan_indices found;
    int scans_to_skip;
} rs_group_memory;

_Static_assert(sizeof(rs_group_memory) <= RS_SCRATCH_BYTES, "it must fit a thread's scratch");

/* `flat_step` numbers the elements: the inner axes in row-major order from 0, and the others in any way. */
void rs_plan_maxima(rs_maxima *, const rs_score_reader *, uint32_t inner_axes, const int64_t *flat_step,
                    float threshold);

/* Gives the maxima of one group as one row, with their labels. A position with no score above the threshold gets the
 * threshold as its score. */
rs_score_run rs_group_maxima(rs_call *, const rs_maxima *, int64_t group, rs_group_memory *);
