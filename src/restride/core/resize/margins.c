/* The stage that spares a horizontal pass from filtering nothing but fill. If a box reaches far outside the image, that
 * is nearly all of the work, and its result is the same in every row. */
#include "pipeline.h"

typedef struct {
    rs_stage stage;
    rs_stage *of_fill;
    uint8_t *blank;  /* This is the row that `of_fill` makes, for each plane. */
    int64_t left;    /* This many bytes come before the input's part of a row. */
    int64_t spacing; /* The planes of `blank` lie this far apart. */
} margins;

static void begin_margins(rs_stage *stage, int64_t first, int64_t end) {
    const margins *self = (margins *)stage;
    rs_begin_rows(self->of_fill, first, first + 1);
    self->of_fill->make(self->of_fill, first, 1, (rs_rows){self->blank, self->spacing, self->spacing});
    if (stage->input) rs_begin_rows(stage->input, first, end);
}

/* Writes bytes [first, end) of a row of each plane. */
static void copy_blank(const margins *self, rs_rows row, int64_t first, int64_t end) {
    for (int64_t plane = 0; plane < self->stage.pipeline->context->image.planes; plane++)
        memcpy(rs_row_at(row, plane, 0) + first, self->blank + plane * self->spacing + first, (size_t)(end - first));
}

static void make_with_margins(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    const margins *self = (margins *)stage;
    const rs_range image = rs_image_in_box(stage->pipeline, RS_VERTICAL);
    const int64_t top = rs_clamp(image.first - y, 0, count);
    const int64_t bottom = stage->input ? rs_clamp(image.end - y, 0, count) : top;
    if (top < bottom) {
        rs_rows inside = rs_rows_at(out, top);
        inside.data += self->left;
        stage->input->make(stage->input, y + top, bottom - top, inside);
    }
    for (int64_t i = 0; i < count && !rs_stops_at_row(stage, i); i++) {
        const bool is_inside = top <= i && i < bottom;
        const int64_t right = self->left + (is_inside ? stage->input->format.bytes : 0);
        copy_blank(self, rs_rows_at(out, i), 0, self->left);
        copy_blank(self, rs_rows_at(out, i), right, stage->format.bytes);
    }
}

rs_stage *rs_margins_stage(rs_stage *of_fill, rs_stage *of_image, int64_t first) {
    rs_pipeline *pipeline = of_fill->pipeline;
    const rs_row_format *format = &of_fill->format;
    margins *self = rs_new_stage(pipeline, sizeof *self, "margins", of_image, format->pixels, format->itemsize);
    self->stage.begin = begin_margins;
    self->stage.make = make_with_margins;
    self->stage.batch = of_fill->batch;
    self->of_fill = of_fill;
    self->left = first * format->pixel_step;
    self->spacing = format->bytes + RS_OVERRUN;
    self->blank = rs_arena_alloc(&pipeline->context->arena, pipeline->context->image.planes, self->spacing);
    return &self->stage;
}
