/* A chain is the maker of one resized image. Each of its links makes rows from those of the one before, which keeps
 * the few that are still needed. The first link is the source. Once the job is stopped, rows may be left unmade. */
#pragma once

#include "resizing.h"

/* Where the samples lie in a row of `pixels`, which spans `bytes`. */
typedef struct {
    int64_t pixels, itemsize, origin, pixel_step, channel_step, bytes;
} rs_row_format;

typedef struct rs_stage rs_stage;

typedef struct {
    rs_row_source row_source;
    rs_row_context *context;
    int64_t box_start[2];
    rs_scaling axis[2]; /* of the box */
    rs_stage *last;     /* its rows are dense, and count as the scaled box's do */
} rs_pipeline;

/* Writes `count` rows from y, in order, each perhaps spilling. */
typedef void rs_stage_make(rs_stage *, int64_t y, int64_t count, rs_rows out);

struct rs_stage {
    const char *name;
    rs_pipeline *pipeline;
    rs_stage *input;
    rs_row_format format;
    rs_stage_make *make; /* NULL if its rows are read where they lie */
    /* Starts an image, of which no row outside [first, end) is wanted; may be NULL. */
    void (*begin)(rs_stage *, int64_t first, int64_t end);
    int64_t batch; /* it makes this many rows for the price of one */
    /* What runs it, if that is not just the workshop's kernels: */
    const rs_picks *picks;
    rs_row_source *reader;

    /* For the next link: rows [first, end) are held, and none from `limit` on will be read. */
    rs_rows held;
    int64_t capacity, first, end, limit;
};

/* The rows or columns that the image has, as the box counts them. All others are fill. */
RS_INLINE rs_range rs_image_in_box(const rs_pipeline *pipeline, int side) {
    return (rs_range){-pipeline->box_start[side], pipeline->context->image.length[side] - pipeline->box_start[side]};
}

RS_INLINE bool rs_box_lies_inside(const rs_pipeline *pipeline) {
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) {
        const rs_range image = rs_image_in_box(pipeline, side);
        if (image.first > 0 || image.end < pipeline->axis[side].from) return false;
    }
    return true;
}

RS_INLINE bool rs_stage_must_stop(const rs_stage *stage) { return rs_must_stop(stage->pipeline->context->worker); }

/* The same in a loop over rows that may be many, and so short that to ask at each would show. */
enum { RS_ROWS_BETWEEN_STOPS = 16 };
RS_INLINE bool rs_stops_at_row(const rs_stage *stage, int64_t i) {
    return (i + 1) % RS_ROWS_BETWEEN_STOPS == 0 && rs_stage_must_stop(stage);
}

/* pipeline.c */

/* One without a box or links yet. */
rs_pipeline *rs_new_pipeline(rs_row_context *context);

void rs_begin_rows(rs_stage *stage, int64_t first, int64_t end);

/* Takes `size` bytes that start with an rs_stage, whose rows are dense. */
void *rs_new_stage(rs_pipeline *pipeline, size_t size, const char *name, rs_stage *input, int64_t pixels,
                   int64_t itemsize);

/* For a link of which every row will be read: has it make several at a time, if they are so short that calls show. */
void rs_batch_short_rows(rs_stage *stage);

/* Lets the next link read up to `rows` rows at a time. */
void rs_hold_rows(rs_stage *stage, int64_t rows);

/* For rs_read_rows: makes those of them that are not held yet. */
void rs_make_rows(rs_stage *stage, int64_t first, int64_t end);

RS_INLINE rs_rows rs_rows_from(const rs_stage *stage, int64_t row) {
    return rs_rows_at(stage->held, row - stage->first);
}

/* Rows [first, end), which stay until the next call. Neither bound may fall from one call to the next. */
RS_INLINE rs_rows rs_read_rows(rs_stage *stage, int64_t first, int64_t end) {
    assert(stage->first <= first && first < end && end <= stage->limit);
    if (stage->make && end > stage->end) rs_make_rows(stage, first, end);
    return rs_rows_from(stage, first);
}

/* `place` says which of the input's pixels each tap of each pixel is. It becomes the picks' offsets. */
rs_picks rs_picks_from(const rs_stage *input, int64_t *place, int64_t pixels, int taps);

/* From the row that a link makes to that whose source it asks for. Short rows take less time than memory does. */
int64_t rs_rows_ahead(const rs_stage *stage);

/* source.c */

typedef enum {
    RS_SOME_COLUMNS, /* the next link picks from anywhere */
    RS_ALL_COLUMNS,  /* it takes every byte from the first column to the last, so pixels must lie close */
} rs_column_access;

/* The rows of the box. `column` lists the `count` wanted, each at least the largest before it less one; on
 * return it has their places among the link's pixels. For RS_ALL_COLUMNS, it is the first and the last. */
rs_stage *rs_source_stage(rs_pipeline *pipeline, int64_t *column, int64_t count, rs_column_access access);

/* Rows of so many pixels of fill. */
rs_stage *rs_fill_stage(rs_pipeline *pipeline, int64_t pixels);

/* nearest.c and two_taps.c: each of these has the source as its input, but the last. */

rs_stage *rs_nearest_stages(rs_pipeline *pipeline, rs_nearest_rule rule);
rs_stage *rs_blend_stages(rs_pipeline *pipeline, rs_two_tap_rule rule);
rs_stage *rs_lerp_stages(rs_pipeline *pipeline, rs_type type);

/* The same rows, dense. */
rs_stage *rs_dense_stage(rs_stage *input);

/* planes_first.c */

/* For a box that lies inside a YUV frame. The columns count from the box's left. */
rs_stage *rs_planes_first_stage(rs_pipeline *pipeline, rs_axis_taps columns);

/* margins.c */

/* The rows of a pass across. `of_image` makes the pixels from `first` on that the image has a part in, and is NULL if
 * there are none. All else comes from one row of `of_fill`, which makes every pixel from fill alone. */
rs_stage *rs_margins_stage(rs_stage *of_fill, rs_stage *of_image, int64_t first);

/* filters.c */

typedef struct {
    rs_filter_shape shape;
    rs_filter_arithmetic arithmetic[2]; /* of the pass down, and of that across */
    bool goes[2];                       /* whether there is such a pass */
    bool vertical_first;
} rs_passes;

RS_INLINE bool rs_ends_horizontally(const rs_passes *p) {
    return p->goes[RS_HORIZONTAL] && (p->vertical_first || !p->goes[RS_VERTICAL]);
}

rs_stage *rs_filter_stages(rs_pipeline *pipeline, const rs_passes *passes);
