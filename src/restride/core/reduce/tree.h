/* A tree of boxes, which finds those that a box overlaps without looking at most of the rest.
 *
 * The boxes are sorted by class, by size, and along a space-filling curve through their centres. Each group of
 * neighbours in that order has a bounding box on the next level up, and so on. A bounding box's `area` is the least
 * area beneath it. A box that has been marked is removed, so that no later search spends time on it. */
#pragma once

#include "hits.h"

/* The candidates of a suppression, by their index. */
typedef struct {
    const float *corners;    /* x0, y0, x1 and y1 of each */
    const uint32_t *classes; /* numbered from 0 */
    int64_t class_count;
    float iou;
} rs_detections;

RS_INLINE rs_box rs_box_at(const rs_detections *d, int64_t index) {
    const float *c = d->corners + 4 * index;
    return (rs_box){c[0], c[1], c[2], c[3], (c[2] - c[0]) * (c[3] - c[1])};
}

/* Only a finite box with a positive area can overlap another. The IoU of any other is 0 or NaN. */
RS_INLINE bool rs_can_overlap(const rs_box *box) { return box->x1 > box->x0 && box->area > 0 && box->area < INFINITY; }

RS_INLINE void rs_put_box(const rs_boxes *b, int64_t i, const rs_box *box) {
    b->x0[i] = box->x0;
    b->y0[i] = box->y0;
    b->x1[i] = box->x1;
    b->y1[i] = box->y1;
    b->area[i] = box->area;
}

/* Allocates so many boxes, all zeros. Free the result's x0, which is NULL if that has failed the call. */
rs_boxes rs_allocate_boxes(rs_call *, int64_t count);

enum { RS_TREE_LEVELS = 8 }; /* for 2^32 boxes */

typedef struct {
    rs_call *call;
    const rs_detections *detections;
    rs_hits leaves;        /* their flat indices are the boxes' indices */
    uint32_t *class_start; /* among the leaves; and one more, where the last ends */
    rs_boxes level[RS_TREE_LEVELS];
    uint16_t *present[RS_TREE_LEVELS]; /* a bit for each box of a level: whether any leaf beneath it is left */
    int64_t comparisons;               /* of a box with a group, for the plan */
} rs_tree;

/* Builds a tree of the boxes that these hits index. It may fail the call, and must be freed even then. */
void rs_build_tree(rs_tree *, rs_call *, const rs_detections *, const rs_hit *hits, int64_t count);

/* Sets `marks` at the index of each box of its class that the box of this index overlaps by more than the IoU. */
void rs_mark_overlapped(rs_tree *, int64_t index, bool *marks);

void rs_free_tree(rs_tree *);
