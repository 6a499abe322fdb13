/* A conversion is what `convert` prepares from shapes, strides and options. It holds no address of a source or a
 * result. Once it is prepared it never changes, so any number of threads may run it, on any operands of those shapes.
 */
#pragma once

#include "../job/prepare.h"
#include "producer.h"

typedef struct {
    const rs_formula *formula; /* NULL for a move, or else `steps` */
    const uint8_t *border;     /* its values, if there is a border */
    /* What resizes, warps or decodes the source. It is NULL if the source's elements are read as they lie. */
    const rs_producer *producer;
    int item_axis; /* the axis with an index for each box, matrix or source of a list; or RS_NO_AXIS */
    bool encodes;  /* the result, which has axes HWC and no strides, is encoded into a frame */

    /* The next five serve only a producer. */
    int side_axis[2]; /* where H and W are in the result, or RS_NO_AXIS */
    int inner_axis;   /* the image's channels or planes */
    int64_t images;   /* of each item: one for each index of all the outer axes, which are the rest */
    int64_t fill_axis;
    rs_image image; /* without `data` and `yuv`. Its fill has the source's type, and runs along `fill_axis` */

    /* With a producer, this describes the call as if the canvases were its source, and has no source strides. */
    rs_request request;
    rs_spacing spacing[RS_MAX_RANK]; /* of the real source, along each axis of the result but H and W */
    rs_formula steps;                /* it borrows its constants */
    rs_border_values border_values;
} rs_conversion;

/* Finishes a conversion whose result is not empty. It converts the border's values. For a producer, it chooses the
 * inner axis and counts the images; if the request lacks H, W, an item axis or an inner one, it adds one of length 1.
 */
void rs_prepare_conversion(rs_conversion *conversion);

/* One source of a run. */
typedef struct {
    const rs_conversion *conversion;
    const rs_producer *producer; /* the conversion's own, or a copy of it with this run's boxes or matrices */
    const uint8_t *data;
    const rs_yuv *yuv;   /* in place of `data` */
    const rs_yuv *frame; /* if the conversion encodes: the result, in place of its address */
} rs_source;

/* Points `*formula` at the cheapest form of the conversion's, for one of so many `sources`. See rs_cached_shortcut. */
rs_entry *rs_choose_formula(const rs_conversion *, int64_t sources, rs_settings, const rs_formula **formula);

bool rs_is_outer_axis(const rs_conversion *conversion, int axis);

RS_INLINE rs_axis rs_canvas_side(const rs_conversion *c, int side) { return c->request.axis[c->side_axis[side]]; }

/* Points `image` at one index of all the outer axes, and moves `origin` there. */
void rs_find_image(const rs_source *source, int64_t index, rs_image *image, int64_t *origin);

/* The request for one item. For a producer, all of the canvas outside `extent` is border too. */
void rs_request_for_item(const rs_conversion *conversion, const rs_item_extent *extent, rs_request *request);

/* value_count.c: whether a formula with an integer result leaves fewer than RS_FEWEST_VALUES of the 256 values of
 * `src`, in every channel. */
enum { RS_FEWEST_VALUES = 8 };
bool rs_leaves_few_values(const rs_formula *formula, rs_type src);
