/* A drawing is a conversion whose source a producer makes on the way: what the call wants, and what its axes are. */
#pragma once

#include "../job/prepare.h"
#include "producer.h"

typedef struct {
    const rs_producer *producer;
    /* Its channels and planes are left to rs_group_axes. The fill has the source's type, and runs along `fill_axis`. */
    rs_image image;
    int64_t fill_axis;

    /* The whole call, as if its source were the canvases. Its source strides are unused. */
    rs_request *request;
    rs_spacing spacing[RS_MAX_RANK]; /* of the real source, along each axis of the result but H and W */
    int side_axis[2];                /* where H and W are in the result, or RS_NO_AXIS */
    int item_axis;                   /* the axis with an item for each index, or RS_NO_AXIS */

    rs_operands operands; /* without a source */

    /* rs_group_axes sets these. */
    int inner_axis; /* the image's channels or planes */
    int64_t images; /* of each item: one for each index of all the outer axes, which are the rest */
} rs_image_op;

/* Where the request lacks H, W, an item axis or an inner one, it adds one of length 1, so none stays RS_NO_AXIS. */
void rs_group_axes(rs_image_op *image_op);

bool rs_is_outer_axis(const rs_image_op *image_op, int axis);

RS_INLINE rs_axis rs_canvas_side(const rs_image_op *d, int side) { return d->request->axis[d->side_axis[side]]; }

/* Points `image` at one index of all the outer axes, and moves `origin` there. */
void rs_find_image(const rs_image_op *image_op, int64_t index, rs_image *image, int64_t *origin);

/* The request for one item, in which what its outline leaves of the canvas is border too. */
void rs_request_for_item(const rs_image_op *image_op, const rs_item_extent *extent, rs_request *request);
