/* A sink writes a row source's rows into the result. They come in row blocks, which are small enough for the L1 cache.
 */
#pragma once

#include "conversion.h"

typedef struct rs_sink_args rs_sink_args;

/* Has rows [first, end) made, and writes them. It ends early if rs_must_stop says so. */
typedef void rs_sink(const rs_sink_args *, int64_t first, int64_t end);

/* The plan for one box, matrix or source. The driver releases its cache entries, each of which may be NULL. */
typedef struct {
    const rs_source *source;
    rs_operands operands;
    rs_item_extent extent;
    rs_rows row_block; /* without its address */
    int64_t block_rows;
    int64_t staging_bytes; /* that the sink needs on each thread */
    rs_sink *sink;         /* NULL if it is not encoded, and no producer makes any pixel of it */
    bool sink_writes_border;
    rs_entry *job[3];   /* the sink's */
    rs_entry *rest;     /* the job that writes all else: the border, or without a producer the whole item */
    rs_entry *shortcut; /* holds the formula of `operands` */
    double cost;        /* cycles */
    /* Threads share units. A unit is one of the `cuts` ranges of rows into which each of its images is cut. */
    int64_t first_unit, cuts;
} rs_item;

/* Some rows of one image of an item, on their way on one thread. */
struct rs_sink_args {
    const rs_item *item;
    rs_row_source *row_source;
    rs_rows row_block;
    int64_t origin[RS_OPERANDS]; /* of the image, in the result and the constants */
    rs_worker worker;
    const rs_kernels *kernels;
    uint8_t *staging;
};

/* Where the result is laid out as a row block is, the row source writes it directly. */
rs_sink rs_direct_sink;
bool rs_suits_direct_sink(const rs_conversion *, const rs_item *, rs_settings);

/* For the commonest results of a resize, one kernel makes each row, takes it through the formula and stores it. */
rs_sink rs_single_pass_sink;
bool rs_suits_single_pass_sink(const rs_conversion *, const rs_item *, rs_settings);
/* Whether that sink can write all of an item's border, along with its rows. */
bool rs_single_pass_writes_border(const rs_conversion *, const rs_item *);
/* Its cycles for one image. */
double rs_single_pass_sink_cost(const rs_conversion *, const rs_item *);

/* For any other result, an ordinary job takes each row block through the formula and into the result's layout. */
rs_sink rs_job_sink;

/* Finds its jobs, with `request` as room to make theirs. Gives its cycles for one image, or -1 if memory runs out. */
double rs_prepare_job_sink(const rs_conversion *, rs_item *, rs_settings, rs_request *request);

/* Encodes the result into a frame, with its border. So its rows are the whole frame's, and `first` is even. It begins
 * the row source itself. There is none if the rectangle is empty, or if the conversion has no producer. */
rs_sink rs_yuv_sink;

/* As rs_prepare_job_sink. Without a producer, it also chooses the item's `block_rows`. */
double rs_prepare_yuv_sink(const rs_conversion *, rs_item *, rs_settings, rs_request *request);

/* The row or column of the result where an item's rectangle starts. */
RS_INLINE int64_t rs_start_in_result(const rs_sink_args *args, int side) {
    return rs_canvas_side(args->item->source->conversion, side).before + args->item->extent.start[side];
}

/* The address of an image's first channel in the result, at the corner of its border. */
RS_INLINE uint8_t *rs_image_in_result(const rs_sink_args *args) {
    const rs_conversion *c = args->item->source->conversion;
    const rs_axis *inner = &c->request.axis[c->inner_axis];
    return args->item->operands.dst + args->origin[RS_DST] + inner->before * inner->stride[RS_DST];
}
