/* A pipeline is the row source of one resized image. Its first stage reads the source. Each later stage makes rows from
 * those of the stage before, which holds the few that are still needed. Once the job is stopped, rows may be left
 * unmade. */
#pragma once

#include "resizing.h"

/* Says where the samples lie in a row that has `pixels` pixels and spans `bytes` bytes. */
typedef struct {
    int64_t pixels, itemsize, origin, pixel_step, channel_step, bytes;
} rs_row_format;

typedef struct rs_stage rs_stage;

typedef struct {
    rs_row_source row_source;
    rs_row_context *context;
    int64_t box_start[2];
    rs_scaling axis[2];    /* These are the scalings of the box. */
    rs_stage *last;        /* Its rows are dense, and are numbered as those of the scaled box. */
    bool keeps_subnormals; /* It keeps them even while the job takes them for zero: see ../subnormals.h. */
    bool has_single_pass_sink;
} rs_pipeline;

/* Writes `count` rows from y, in order. Each may overrun its end by RS_OVERRUN bytes. */
typedef void rs_stage_make(rs_stage *, int64_t y, int64_t count, rs_rows out);

struct rs_stage {
    const char *name;
    rs_pipeline *pipeline;
    rs_stage *input;
    rs_row_format format;
    rs_stage_make *make; /* This is NULL if the rows are read in place. */
    /* Starts an image, of which only rows [first, end) will be wanted. It may be NULL. */
    void (*begin)(rs_stage *, int64_t first, int64_t end);
    int64_t batch; /* It makes this many rows for the price of one. */
    /* If picks or a reader do the stage's work, they are named here, for the text of its plan. */
    const rs_picks *picks;
    rs_row_source *reader;

    /* Rows [first, end) are held for the next stage, which will read none from `limit` on. */
    rs_rows held;
    int64_t capacity, first, end, limit;
};

/* Gives the image's rows or columns, numbered as the box's are. All others are fill. */
RS_INLINE rs_range rs_image_in_box(const rs_pipeline *pipeline, int side) {
    return (rs_range){-pipeline->box_start[side], pipeline->context->image.length[side] - pipeline->box_start[side]};
}

/* Tells whether the samples of a stage's rows follow each other, in order and without gaps. */
RS_INLINE bool rs_has_dense_rows(const rs_stage *stage) {
    const rs_row_format *f = &stage->format;
    const int64_t channels = stage->pipeline->context->image.channels;
    return (channels == 1 || f->channel_step == f->itemsize) && f->pixel_step == channels * f->itemsize;
}

RS_INLINE bool rs_box_lies_inside(const rs_pipeline *pipeline) {
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) {
        const rs_range image = rs_image_in_box(pipeline, side);
        if (image.first > 0 || image.end < pipeline->axis[side].from) return false;
    }
    return true;
}

RS_INLINE bool rs_stage_must_stop(const rs_stage *stage) { return rs_must_stop(stage->pipeline->context->worker); }

/* A loop over many short rows checks for a stop only this often, since a check at each row would slow it. */
enum { RS_ROWS_BETWEEN_STOPS = 16 };
RS_INLINE bool rs_stops_at_row(const rs_stage *stage, int64_t i) {
    return (i + 1) % RS_ROWS_BETWEEN_STOPS == 0 && rs_stage_must_stop(stage);
}

/* pipeline.c */

/* Gives a pipeline that has no box and no stages yet. */
rs_pipeline *rs_new_pipeline(rs_row_context *context);

void rs_begin_rows(rs_stage *stage, int64_t first, int64_t end);

/* Allocates `size` bytes that start with an rs_stage, whose rows are dense. */
void *rs_new_stage(rs_pipeline *pipeline, size_t size, const char *name, rs_stage *input, int64_t pixels,
                   int64_t itemsize);

/* Has a stage make several rows at a time, if they are so short that a call for each would slow it. Every row of the
 * stage must be wanted. */
void rs_batch_short_rows(rs_stage *stage);

/* Lets the next stage read up to `rows` rows at a time. */
void rs_hold_rows(rs_stage *stage, int64_t rows);

/* Makes those of rows [first, end) that are not held yet. It serves rs_read_rows. */
void rs_make_rows(rs_stage *stage, int64_t first, int64_t end);

RS_INLINE rs_rows rs_rows_from(const rs_stage *stage, int64_t row) {
    return rs_rows_at(stage->held, row - stage->first);
}

/* Gives rows [first, end), which stay valid until the next call. Neither bound may fall from one call to the next. */
RS_INLINE rs_rows rs_read_rows(rs_stage *stage, int64_t first, int64_t end) {
    assert(stage->first <= first && first < end && end <= stage->limit);
    if (stage->make && end > stage->end) rs_make_rows(stage, first, end);
    return rs_rows_from(stage, first);
}

/* `place` gives the input pixel for each tap of each output pixel. It is overwritten with the picks' offsets. */
rs_picks rs_picks_from(const rs_stage *input, int64_t *place, int64_t pixels, int taps);

/* Gives how many rows ahead a stage prefetches its source. A short row is made sooner than memory can answer. */
int64_t rs_rows_ahead(const rs_stage *stage);

/* source.c */

typedef enum {
    RS_SOME_COLUMNS, /* The next stage picks pixels from anywhere in a row. */
    RS_ALL_COLUMNS,  /* It reads every byte between its first and last columns, so pixels must lie close. */
} rs_column_access;

/* Gives the rows of the box. `column` lists the `count` wanted columns, none of which is more than one below any before
 * it. On return, it has their indices among the stage's pixels. For RS_ALL_COLUMNS, it lists only the first and the
 * last. */
rs_stage *rs_source_stage(rs_pipeline *pipeline, int64_t *column, int64_t count, rs_column_access access);

/* Gives rows that have so many pixels of fill. */
rs_stage *rs_fill_stage(rs_pipeline *pipeline, int64_t pixels);

/* nearest.c and two_taps.c. The first three build a whole pipeline, from the source on. */

rs_stage *rs_nearest_stages(rs_pipeline *pipeline, rs_nearest_rule rule);
rs_stage *rs_blend_stages(rs_pipeline *pipeline, rs_two_tap_rule rule);
rs_stage *rs_lerp_stages(rs_pipeline *pipeline, rs_type type);

/* Gives the same rows, but dense. */
rs_stage *rs_dense_stage(rs_stage *input);

/* cast.c */

/* Converts samples of one type to float32. */
typedef struct {
    rs_formula formula;
    rs_formula_kernels kernels;
} rs_cast;

void rs_prepare_cast(rs_cast *cast, const rs_kernels *kernels, rs_type type);
void rs_cast_samples(const rs_cast *cast, const uint8_t *samples, int64_t count, void *floats);

/* Gives the rows of `input`, whose samples have that type, as dense rows of float32. */
rs_stage *rs_float_stage(rs_stage *input, rs_type type);

/* mask.c */

/* Whether a mask's rows are made without rows of floats, and with no arithmetic far from its outline. */
bool rs_mask_skips_tiles(const rs_row_context *context, const rs_scaling *axis);

rs_stage *rs_mask_stages(rs_pipeline *pipeline, const rs_resizing *resizing);

/* planes_first.c */

/* For a box that lies inside a YUV frame. The columns count from the box's left. */
rs_stage *rs_planes_first_stage(rs_pipeline *pipeline, rs_axis_taps columns);

/* margins.c */

/* Gives the rows of a horizontal pass. `of_image` makes the pixels from `first` on that have a tap inside the image,
 * and is NULL if there are none. All others are copied from one row of `of_fill`, which filters nothing but fill. */
rs_stage *rs_margins_stage(rs_stage *of_fill, rs_stage *of_image, int64_t first);

/* filters.c */

typedef struct {
    rs_filter_shape shape;
    rs_filter_arithmetic arithmetic[2]; /* Each pair has the vertical pass first. */
    bool goes[2];                       /* A pass may be left out. */
    bool vertical_first;
    rs_type source_type; /* RS_FLOATS_TO_FLOATS casts the source from this type. */
} rs_passes;

RS_INLINE bool rs_filters_floats(const rs_passes *p) { return p->arithmetic[RS_VERTICAL] == RS_FLOATS_TO_FLOATS; }

RS_INLINE bool rs_ends_horizontally(const rs_passes *p) {
    return p->goes[RS_HORIZONTAL] && (p->vertical_first || !p->goes[RS_VERTICAL]);
}

rs_stage *rs_filter_stages(rs_pipeline *pipeline, const rs_passes *passes);
