/* The suppression itself, for a caller whose boxes are already dense and ranked. */
#pragma once

#include "tree.h"

/* `candidates` index all `count` boxes, best first. Up to `top` that stay overwrite the first of them. Gives their
 * number. */
int64_t rs_suppress(rs_call *, const rs_detections *, rs_hit *candidates, int64_t count, int64_t top);

/* The part of an array of boxes that lists those of one class. */
typedef struct {
    uint32_t first, count;
} rs_class_list;

/* Gives an empty list for each class, with room for all its boxes among the first `count`; or NULL, if that has failed
 * the call. */
rs_class_list *rs_allocate_lists(rs_call *, const rs_detections *, int64_t count);
