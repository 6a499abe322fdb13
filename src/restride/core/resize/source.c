/* The first stage of a pipeline. The rows of the box are read in place if the next stage can take them so. Otherwise a
 * reader gathers the wanted columns, with fill for what lies outside the image. */
#include "pipeline.h"

static bool lies_inside(const rs_pipeline *pipeline, int side, int64_t first, int64_t last) {
    return pipeline->box_start[side] + first >= 0 &&
           pipeline->box_start[side] + last < pipeline->context->image.length[side];
}

/* Gives the format of columns [first, last] of the box, counted from their lowest byte. `low` gets that byte's offset
 * in the image's row. */
static rs_row_format format_in_place(const rs_pipeline *pipeline, int64_t first, int64_t last, int64_t *low) {
    const rs_image *image = &pipeline->context->image;
    const int64_t step = image->spacing[RS_HORIZONTAL].stride;
    const int64_t along_row = (last - first) * step, along_pixel = (image->channels - 1) * image->channel_step;
    const int64_t origin = -rs_min(along_row, 0) - rs_min(along_pixel, 0);
    *low = (pipeline->box_start[RS_HORIZONTAL] + first) * step - origin;
    return (rs_row_format){last - first + 1,
                           image->itemsize,
                           origin,
                           step,
                           image->channel_step,
                           rs_abs(along_row) + rs_abs(along_pixel) + image->itemsize};
}

typedef struct {
    rs_stage stage;
    int64_t low;
} in_place;

static void begin_in_place(rs_stage *stage, int64_t first, RS_UNUSED int64_t end) {
    const rs_pipeline *pipeline = stage->pipeline;
    const int64_t pitch = pipeline->context->image.spacing[RS_VERTICAL].stride;
    const uint8_t *row =
        pipeline->context->image.data + (pipeline->box_start[RS_VERTICAL] + first) * pitch + ((in_place *)stage)->low;
    stage->held = (rs_rows){(uint8_t *)row, pitch, pipeline->context->image.plane_step};
}

static bool can_read_in_place(const rs_pipeline *pipeline, int64_t first, int64_t last, rs_column_access access) {
    const rs_image *image = &pipeline->context->image;
    if (pipeline->context->plain || !rs_is_strided(image)) return false;
    if (!lies_inside(pipeline, RS_HORIZONTAL, first, last) ||
        !lies_inside(pipeline, RS_VERTICAL, 0, pipeline->axis[RS_VERTICAL].from - 1))
        return false;
    if (access == RS_SOME_COLUMNS) return true;
    /* A few unwanted bytes, such as those of alpha, cost less to take along than to drop. */
    int64_t low;
    const rs_row_format format = format_in_place(pipeline, first, last, &low);
    const int64_t wanted = format.pixels * image->channels * image->itemsize;
    const bool whole_steps = format.pixel_step % image->itemsize == 0 && format.channel_step % image->itemsize == 0;
    return whole_steps && format.bytes >= pipeline->context->kernels->block * image->itemsize &&
           format.bytes <= wanted + wanted / 2;
}

static rs_stage *in_place_stage(rs_pipeline *pipeline, int64_t first, int64_t last) {
    in_place *self = rs_new_stage(pipeline, sizeof *self, "in_place", NULL, 0, 0);
    self->stage.format = format_in_place(pipeline, first, last, &self->low);
    self->stage.begin = begin_in_place;
    return &self->stage;
}

typedef struct {
    rs_stage stage;
    int64_t inside, inside_end; /* This range of pixels lies within the image's width. */
    uint8_t *filled;            /* If fill is needed, this has a row of it for each plane. */
} gathered;

static void begin_gathered(rs_stage *stage, RS_UNUSED int64_t first, RS_UNUSED int64_t end) {
    const gathered *self = (gathered *)stage;
    const rs_image *image = &stage->pipeline->context->image;
    const int64_t bytes = stage->format.bytes;
    for (int64_t plane = 0; self->filled && plane < image->planes; plane++) {
        uint8_t *row = self->filled + plane * bytes;
        for (int64_t c = 0; c < image->channels; c++)
            memcpy(row + c * image->itemsize, image->fill + (plane + c) * image->fill_step, (size_t)image->itemsize);
        rs_repeat_bytes(row, image->channels * image->itemsize, bytes);
    }
}

/* Writes pixels [first, end) of a row of each plane. */
static void fill_pixels(const gathered *self, rs_rows row, int64_t first, int64_t end) {
    const rs_row_format *format = &self->stage.format;
    for (int64_t plane = 0; first < end && plane < self->stage.pipeline->context->image.planes; plane++)
        memcpy(rs_row_at(row, plane, 0) + first * format->pixel_step, self->filled + plane * format->bytes,
               (size_t)((end - first) * format->pixel_step));
}

static void make_gathered(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    const gathered *self = (gathered *)stage;
    const rs_range image = rs_image_in_box(stage->pipeline, RS_VERTICAL);
    for (int64_t i = 0, rows; i < count && !(i && rs_stage_must_stop(stage)); i += rows) {
        const bool inside = self->inside < self->inside_end && image.first <= y + i && y + i < image.end;
        const int64_t next_change = y + i < image.first ? image.first : inside ? image.end : y + count;
        rows = rs_min(rs_min(count - i, RS_ROWS_BETWEEN_STOPS), next_change - y - i);
        if (inside) {
            const rs_rows first = {rs_row_at(out, 0, i) + self->inside * stage->format.pixel_step, out.pitch,
                                   out.plane_step};
            stage->reader->make(stage->reader, y + i - image.first, rows, first);
        }
        for (int64_t row = i; self->filled && row < i + rows; row++) {
            fill_pixels(self, rs_rows_at(out, row), 0, inside ? self->inside : stage->format.pixels);
            if (inside) fill_pixels(self, rs_rows_at(out, row), self->inside_end, stage->format.pixels);
        }
    }
}

/* Gives a stage that has no pixel of the image yet. */
static gathered *new_gathered(rs_pipeline *pipeline, int64_t pixels) {
    gathered *self = rs_new_stage(pipeline, sizeof *self, "fill", NULL, pixels, pipeline->context->image.itemsize);
    self->stage.begin = begin_gathered;
    self->stage.make = make_gathered;
    return self;
}

static void take_filled_row(gathered *self) {
    rs_row_context *context = self->stage.pipeline->context;
    self->filled = rs_arena_alloc(&context->arena, context->image.planes, self->stage.format.bytes);
}

rs_stage *rs_fill_stage(rs_pipeline *pipeline, int64_t pixels) {
    gathered *self = new_gathered(pipeline, pixels);
    take_filled_row(self);
    return &self->stage;
}

/* `column` lists, in rising order, the `count` columns of the image that become the stage's pixels. */
static rs_stage *gathered_stage(rs_pipeline *pipeline, const int64_t *column, int64_t count) {
    const rs_image *image = &pipeline->context->image;
    gathered *self = new_gathered(pipeline, count);
    for (int64_t i = 0; i < count; i++) {
        self->inside += column[i] < 0;
        self->inside_end += column[i] < image->length[RS_HORIZONTAL];
    }
    const int64_t inside = self->inside_end - self->inside;
    if (inside < count || !lies_inside(pipeline, RS_VERTICAL, 0, pipeline->axis[RS_VERTICAL].from - 1))
        take_filled_row(self);
    if (inside)
        self->stage.reader =
            image->encoding->open(pipeline->context, column + self->inside, inside, pipeline->axis[RS_VERTICAL].from);
    return &self->stage;
}

/* Lists the distinct columns, numbered as the image's, and gives their count. `column` gets their indices in that
 * list. */
static int64_t list_distinct(int64_t box_start, int64_t *column, int64_t count, int64_t *distinct) {
    int64_t listed = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t x = box_start + column[i];
        if (!listed || x > distinct[listed - 1]) distinct[listed++] = x;
        column[i] = listed - 1 - (distinct[listed - 1] - x);
        assert(distinct[column[i]] == x);
    }
    return listed;
}

static bool should_read_all(const rs_pipeline *pipeline, const int64_t *column, int64_t count) {
    const double listed_factor = pipeline->context->image.encoding->listed_factor;
    if (!listed_factor || pipeline->context->plain) return false;
    if (column[count - 1] - column[0] < count) return true; /* The taps then skip hardly any column. */
    int64_t distinct = 1;
    for (int64_t i = 1, highest = column[0]; i < count; i++) {
        distinct += column[i] > highest;
        highest = rs_max(highest, column[i]);
    }
    return column[count - 1] - column[0] < listed_factor * (double)distinct;
}

rs_stage *rs_source_stage(rs_pipeline *pipeline, int64_t *column, int64_t count, rs_column_access access) {
    const int64_t first = column[0], last = column[count - 1], box_start = pipeline->box_start[RS_HORIZONTAL];
    const bool direct = can_read_in_place(pipeline, first, last, access);
    const bool whole_range = direct || access == RS_ALL_COLUMNS || should_read_all(pipeline, column, count);
    for (int64_t i = 0; whole_range && i < count; i++) column[i] -= first;
    if (direct) return in_place_stage(pipeline, first, last);

    int64_t listed = whole_range ? last - first + 1 : count;
    int64_t *distinct = rs_arena_alloc(&pipeline->context->arena, listed, sizeof *distinct);
    for (int64_t i = 0; whole_range && i < listed; i++) distinct[i] = box_start + first + i;
    if (!whole_range) listed = list_distinct(box_start, column, count, distinct);
    return gathered_stage(pipeline, distinct, listed);
}
