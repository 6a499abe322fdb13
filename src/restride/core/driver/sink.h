/* A sink takes a maker's rows into the result. They come in bands: as many rows as stay in the L1 cache. */
#pragma once

#include "image_op.h"

typedef struct rs_sink_args rs_sink_args;

/* Has rows [first, end) made, and takes them. It ends early if rs_must_stop says so. */
typedef void rs_sink(const rs_sink_args *, int64_t first, int64_t end);

/* What is done for one item. */
typedef struct {
    rs_item_extent extent;
    rs_rows row_block; /* without its address */
    int64_t block_rows;
    rs_sink *sink;    /* NULL if the item shows nothing */
    rs_entry *border; /* the job of all else, or NULL */
    rs_entry *job[2]; /* the sink's, or NULL. The driver releases them */
} rs_item;

/* Some rows of one image of an item, on their way on one thread. */
struct rs_sink_args {
    const rs_image_op *image_op;
    const rs_item *item;
    rs_row_source *row_source;
    rs_rows row_block;
    int64_t origin[RS_OPERANDS]; /* of the image, in the result and the constants */
    rs_worker worker;
};

/* Where the result is laid out as a band is, the maker writes it. */
rs_sink rs_direct_sink;
bool rs_suits_direct_sink(const rs_image_op *, const rs_item *, rs_settings);

/* Any other: an ordinary job takes each band through the formula and into the result's layout. */
rs_sink rs_job_sink;

/* Finds its jobs, with `request` as room to make theirs. Gives its cycles for one image, or -1 if memory runs out. */
double rs_prepare_job_sink(const rs_image_op *, rs_item *, rs_settings, rs_request *request);

/* The row or column of the result where an item's rectangle starts. */
RS_INLINE int64_t rs_start_in_result(const rs_sink_args *args, int side) {
    return rs_canvas_side(args->image_op, side).before + args->item->extent.start[side];
}
