/* The stages of the methods that take one pixel for each output. They pick only those pixels from each row. */
#include "single_pass.h"

typedef struct {
    rs_stage stage;
    rs_picks picks;
    rs_nearest rows;
    int64_t rows_ahead; /* It prefetches this many of the input's rows ahead. */
} picking;

static void begin_picking(rs_stage *stage, int64_t first, int64_t end) {
    rs_nearest *rows = &((picking *)stage)->rows;
    const int64_t top = rs_nearest_index(rows, first);
    rs_nearest ahead = *rows;
    rs_begin_rows(stage->input, top, rs_nearest_index(&ahead, end - 1) + 1);
}

static void make_picked(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    picking *self = (picking *)stage;
    const rs_pickers pickers = *rs_pickers_for(&self->picks);
    for (int64_t i = 0, previous = -1; i < count; i++) {
        const int64_t row = rs_nearest_index(&self->rows, y + i);
        const rs_rows in = rs_read_rows(stage->input, row, row + 1);
        const int64_t ahead = self->rows_ahead * in.pitch;
        for (int64_t plane = 0; plane < stage->pipeline->context->image.planes; plane++) {
            uint8_t *dst = rs_row_at(out, plane, i);
            if (row == previous) memcpy(dst, dst - out.pitch, (size_t)stage->format.bytes);
            else pickers.pick(&self->picks, rs_row_at(in, plane, 0), ahead, dst);
        }
        previous = row;
    }
}

/* The input makes exactly the wanted pixels, so this only chooses its rows. */
static void make_picked_rows(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    picking *self = (picking *)stage;
    for (int64_t i = 0; i < count; i++)
        stage->input->make(stage->input, rs_nearest_index(&self->rows, y + i), 1, rs_rows_at(out, i));
}

/* `place` is as for rs_picks_from. It is NULL if the input makes exactly the wanted pixels. */
static rs_stage *picking_stage(rs_stage *input, int64_t *place, int64_t pixels, rs_nearest rows) {
    const char *name = place ? "pick" : "pick_rows";
    picking *self = rs_new_stage(input->pipeline, sizeof *self, name, input, pixels, input->format.itemsize);
    self->stage.begin = begin_picking;
    self->stage.make = place ? make_picked : make_picked_rows;
    self->rows = rows;
    if (!place) return &self->stage;
    rs_hold_rows(input, 1);
    self->picks = rs_picks_from(input, place, pixels, 1);
    self->stage.picks = &self->picks;
    self->rows_ahead = rs_max((rs_rows_ahead(&self->stage) * rows.from + rows.to / 2) / rows.to, 1);
    return &self->stage;
}

static rs_nearest same_rows(const rs_pipeline *pipeline) {
    const int64_t height = pipeline->axis[RS_VERTICAL].to;
    return rs_nearest_of(RS_MIDDLE_RULE, (rs_scaling){.from = height, .to = height});
}

rs_stage *rs_dense_stage(rs_stage *input) {
    const rs_row_format *f = &input->format;
    if (input->make && rs_has_dense_rows(input)) return input;
    int64_t *place = rs_arena_alloc(&input->pipeline->context->arena, f->pixels, sizeof *place);
    for (int64_t x = 0; x < f->pixels; x++) place[x] = x;
    return picking_stage(input, place, f->pixels, same_rows(input->pipeline));
}

static rs_axis_taps list_taps(rs_pipeline *pipeline, rs_nearest_rule rule, int side) {
    const rs_scaling axis = pipeline->axis[side];
    int64_t *index = rs_arena_alloc(&pipeline->context->arena, axis.count, sizeof *index);
    rs_nearest nearest = rs_nearest_of(rule, axis);
    for (int64_t i = 0; i < axis.count; i++) index[i] = rs_nearest_index(&nearest, axis.first + i);
    return (rs_axis_taps){index, NULL};
}

rs_stage *rs_nearest_stages(rs_pipeline *pipeline, rs_nearest_rule rule) {
    const rs_scaling horizontal = pipeline->axis[RS_HORIZONTAL], vertical = pipeline->axis[RS_VERTICAL];
    /* Rows that repeat are cheaper to copy than to pick again. */
    const bool single_pass = vertical.from > vertical.to && rs_suits_single_pass(pipeline, false);
    const rs_axis_taps columns = list_taps(pipeline, rule, RS_HORIZONTAL);
    const rs_axis_taps rows = single_pass ? list_taps(pipeline, rule, RS_VERTICAL) : (rs_axis_taps){0};
    rs_stage *last = single_pass ? rs_single_pass_of_planes(pipeline, RS_PICK_DECODE, rows, columns) : NULL;
    if (last) return last;
    rs_stage *source = rs_source_stage(pipeline, columns.index, horizontal.count, RS_SOME_COLUMNS);
    if (horizontal.from == horizontal.to && vertical.from == vertical.to) return rs_dense_stage(source);
    /* Shrinking repeats no pixel, so a reader that has as many pixels as are wanted has exactly the wanted ones. */
    const bool shrinks = horizontal.from >= horizontal.to && vertical.from >= vertical.to && !pipeline->context->plain;
    const bool has_just_those = shrinks && source->make && source->format.pixels == horizontal.count;
    const bool writes = single_pass && pipeline->has_single_pass_sink;
    if (writes && !has_just_those) last = rs_single_pass_of_rows(source, rows, columns);
    if (last) return last;
    return picking_stage(source, has_just_those ? NULL : columns.index, horizontal.count,
                         rs_nearest_of(rule, vertical));
}
