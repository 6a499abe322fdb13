/* The stages of the methods that take two pixels along each axis. They pick only those pixels from each row. */
#include "../plan/costs.h"
#include "../source/picks.h"
#include "single_pass.h"

/* A stage is the horizontal pass, the vertical pass, or both at once. */
typedef struct {
    rs_stage stage;
    rs_two_tap_rule rule; /* This is the vertical pass's rule. */
    rs_two_taps taps;     /* These are the taps of the rows from `taps_from` on. */
    int64_t taps_from;
    int64_t rows_ahead; /* See rs_rows_ahead. It is 0 if the input lies in the cache. */
    rs_blend blend;     /* A lerp uses only its picks: all the left samples, then all the right ones. */
    float *t;           /* A horizontal lerp has a fraction for each sample. */
    uint8_t *picked;
    float *floats; /* These are the picked samples as float32. */
    rs_cast cast;
} blending;

static void find_row_taps(blending *self, int64_t first) {
    self->taps_from = first;
    const int64_t count = rs_min(self->stage.limit - first, RS_FEW_OUTPUTS);
    rs_find_two_taps(self->rule, &self->stage.pipeline->axis[RS_VERTICAL], false, first, count, &self->taps);
}

static void begin_vertical(rs_stage *stage, int64_t first, int64_t end) {
    blending *self = (blending *)stage;
    find_row_taps(self, end - 1);
    const int64_t bottom = self->taps.index[1][0];
    find_row_taps(self, first);
    rs_begin_rows(stage->input, self->taps.index[0][0], bottom + 1);
}

/* Writes one plane's row from the two input rows that it lies between. */
typedef void row_joiner(const blending *self, const rs_row_pair *rows, float t, uint8_t *dst);

RS_INLINE void make_vertical(row_joiner *join, rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    blending *self = (blending *)stage;
    const rs_two_taps *taps = &self->taps;
    rs_stage *const input = stage->input;
    const int64_t planes = stage->pipeline->context->image.planes, last = stage->limit - 1,
                  rows_ahead = self->rows_ahead;
    for (const int64_t end = y + count; y < end; y++, out.data += out.pitch) {
        const int64_t later = rs_min(y + rows_ahead, last);
        if (later >= self->taps_from + RS_FEW_OUTPUTS) find_row_taps(self, y);
        const int64_t k = y - self->taps_from, upper = taps->index[0][k], lower = taps->index[1][k];
        const rs_rows in = rs_read_rows(input, upper, lower + 1);
        rs_row_pair rows = {in.data, rs_row_at(in, 0, lower - upper), taps->weight[0][k], taps->weight[1][k],
                            (taps->index[0][k + later - y] - upper) * in.pitch};
        join(self, &rows, taps->t[k], out.data);
        for (int64_t plane = 1; plane < planes; plane++) {
            rows.upper += in.plane_step;
            rows.lower += in.plane_step;
            join(self, &rows, taps->t[k], rs_row_at(out, plane, 0));
        }
    }
}

/* Writes one plane's row from the same row of the input. */
typedef void row_mapper(const blending *self, const uint8_t *row, int64_t ahead, uint8_t *dst);

RS_INLINE void make_horizontal(row_mapper *map, rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    for (int64_t i = 0; i < count; i++) {
        const rs_rows in = rs_read_rows(stage->input, y + i, y + i + 1);
        for (int64_t plane = 0; plane < stage->pipeline->context->image.planes; plane++)
            map((blending *)stage, rs_row_at(in, plane, 0), ((blending *)stage)->rows_ahead * in.pitch,
                rs_row_at(out, plane, i));
    }
}

static int64_t samples_of(const blending *self) {
    return self->stage.format.pixels * self->stage.pipeline->context->image.channels;
}

static void blend_horizontal(const blending *self, const uint8_t *row, int64_t ahead, uint8_t *dst) {
    rs_pickers_for(&self->blend.pairs)->blend_horizontal(&self->blend, row, ahead, dst);
}

static void blend_vertical(const blending *self, const rs_row_pair *rows, RS_UNUSED float t, uint8_t *dst) {
    self->stage.pipeline->context->kernels->blend_vertical(rows, samples_of(self), dst);
}

static void blend_both(const blending *self, const rs_row_pair *rows, RS_UNUSED float t, uint8_t *dst) {
    rs_pickers_for(&self->blend.pairs)->blend_both(&self->blend, rows, dst);
}

static void lerp_horizontal(const blending *self, const uint8_t *row, int64_t ahead, uint8_t *dst) {
    const rs_kernels *kernels = self->stage.pipeline->context->kernels;
    const int64_t n = samples_of(self);
    rs_pickers_for(&self->blend.pairs)->pick(&self->blend.pairs, row, ahead, self->picked);
    if (self->cast.formula.src != RS_F32)
        rs_cast_samples(&self->cast, self->picked, rs_max(2 * n, RS_VALUE_BLOCK), self->floats);
    kernels->lerp(self->floats, self->floats + n, self->t, true, n, (float *)(void *)dst);
}

static void lerp_vertical(const blending *self, const rs_row_pair *rows, float t, uint8_t *dst) {
    self->stage.pipeline->context->kernels->lerp((const void *)rows->upper, (const void *)rows->lower, &t, false,
                                                 samples_of(self), (float *)(void *)dst);
}

#define STAGE_MAKE(how, kernel) \
    static void make_##kernel(rs_stage *stage, int64_t y, int64_t count, rs_rows out) { \
        how(kernel, stage, y, count, out); \
    }

STAGE_MAKE(make_horizontal, blend_horizontal)
STAGE_MAKE(make_horizontal, lerp_horizontal)
STAGE_MAKE(make_vertical, blend_vertical)
STAGE_MAKE(make_vertical, blend_both)
STAGE_MAKE(make_vertical, lerp_vertical)

/* Gives a stage that reads one row of `input` at a time, or two if it has a rule for `vertical`. */
static blending *blending_stage(rs_stage *input, const char *name, rs_stage_make *make, int64_t itemsize,
                                const rs_two_tap_rule *vertical) {
    rs_hold_rows(input, vertical ? 2 : 1);
    rs_pipeline *pipeline = input->pipeline;
    blending *self = rs_new_stage(pipeline, sizeof *self, name, input, pipeline->axis[RS_HORIZONTAL].count, itemsize);
    self->stage.make = make;
    self->rows_ahead = rs_rows_ahead(&self->stage);
    if (!vertical) return self;
    self->stage.begin = begin_vertical;
    self->rule = *vertical;
    return self;
}

/* Also lists each output's `t`, unless that is NULL. */
static rs_axis_taps list_taps(rs_pipeline *pipeline, rs_two_tap_rule rule, int side, float *t) {
    const rs_scaling axis = pipeline->axis[side];
    const rs_axis_taps all = {rs_arena_alloc(&pipeline->context->arena, axis.count, 2 * sizeof *all.index),
                              rs_arena_alloc(&pipeline->context->arena, axis.count, 2 * sizeof *all.weight)};
    rs_two_taps few;
    for (int64_t x = 0; x < axis.count; x += RS_FEW_OUTPUTS) {
        const int64_t count = rs_min(axis.count - x, RS_FEW_OUTPUTS);
        rs_find_two_taps(rule, &axis, side == RS_HORIZONTAL, axis.first + x, count, &few);
        for (int64_t i = 0; i < count; i++) {
            for (int tap = 0; tap < 2; tap++) all.index[2 * (x + i) + tap] = few.index[tap][i];
            for (int tap = 0; tap < 2; tap++) all.weight[2 * (x + i) + tap] = few.weight[tap][i];
        }
        if (t) memcpy(t + x, few.t, (size_t)count * sizeof *t);
    }
    return all;
}

/* The indices of `columns` become places among its pixels. */
static rs_stage *source_for(rs_pipeline *pipeline, rs_axis_taps columns) {
    return rs_source_stage(pipeline, columns.index, 2 * pipeline->axis[RS_HORIZONTAL].count, RS_SOME_COLUMNS);
}

static bool has_even_ratio(rs_scaling axis) { return axis.from % (2 * axis.to) == 0; }

/* Whether to decode each output's four taps, and not whole rows. A pixel of those costs less, since it needs no picking
 * and shares its chroma, and two outputs may share a row. */
static bool decodes_each_tap(const rs_pipeline *pipeline) {
    const rs_scaling vertical = pipeline->axis[RS_VERTICAL], horizontal = pipeline->axis[RS_HORIZONTAL];
    const double rows = (double)rs_min(vertical.from, 2 * vertical.to) / (double)vertical.to;
    return rows * (double)horizontal.from > RS_DECODED_TAPS_IN_PIXELS * (double)horizontal.to;
}

rs_stage *rs_blend_stages(rs_pipeline *pipeline, rs_two_tap_rule rule) {
    const rs_scaling vertical = pipeline->axis[RS_VERTICAL];
    /* A fill has no Y, U and V, so a box that reaches outside the frame is decoded first. */
    const bool planes_first =
        rs_prefers_planes_first(&pipeline->context->image, pipeline->axis, rule) && rs_box_lies_inside(pipeline);
    const bool single_pass = rs_suits_single_pass(pipeline, planes_first);
    const rs_axis_taps columns = list_taps(pipeline, rule, RS_HORIZONTAL, NULL);
    const rs_axis_taps rows = single_pass ? list_taps(pipeline, rule, RS_VERTICAL, NULL) : (rs_axis_taps){0};
    rs_stage *last = NULL;
    if (single_pass && (planes_first || decodes_each_tap(pipeline)))
        last = rs_single_pass_of_planes(pipeline, planes_first ? RS_BLEND_DECODE : RS_DECODE_BLEND, rows, columns);
    if (last) return last;
    if (planes_first) return rs_planes_first_stage(pipeline, columns);

    /* Blending both rows at once shares the tables and stores nothing in between, but it blends a row again for each
     * output that uses it. That pays once three outputs use more than four rows. */
    const bool at_once = !pipeline->context->plain && 3 * vertical.from > 4 * vertical.to;
    const bool halves =
        at_once && rule != RS_OVERLAPS && has_even_ratio(vertical) && has_even_ratio(pipeline->axis[RS_HORIZONTAL]);
    rs_stage *source = source_for(pipeline, columns);
    if (source->make && vertical.from <= 2 * vertical.to) rs_batch_short_rows(source);
    const bool writes = single_pass && pipeline->has_single_pass_sink;
    if (writes && at_once) last = rs_single_pass_of_rows(source, rows, columns);
    if (last) return last;
    blending *first = at_once
                          ? blending_stage(source, halves ? "mean_of_four" : "blend", make_blend_both, 1, &rule)
                          : blending_stage(source, "blend_horizontal", make_blend_horizontal, sizeof(uint16_t), NULL);
    first->blend.pairs = rs_picks_from(source, columns.index, first->stage.format.pixels, 2);
    first->stage.picks = &first->blend.pairs;
    if (!halves) first->blend = rs_blend_with_weights(&pipeline->context->arena, first->blend.pairs, columns.weight);
    if (at_once) return &first->stage;

    rs_batch_short_rows(&first->stage);
    if (writes) return rs_single_pass_of_wide_rows(&first->stage, rows);
    return &blending_stage(&first->stage, "blend_vertical", make_blend_vertical, 1, &rule)->stage;
}

rs_stage *rs_lerp_stages(rs_pipeline *pipeline, rs_type type) {
    const rs_two_tap_rule rule = RS_EXACTLY;
    float *t = rs_arena_alloc(&pipeline->context->arena, pipeline->axis[RS_HORIZONTAL].count, sizeof *t);
    const rs_axis_taps columns = list_taps(pipeline, rule, RS_HORIZONTAL, t);
    rs_stage *source = source_for(pipeline, columns);
    blending *first = blending_stage(source, "lerp_horizontal", make_lerp_horizontal, sizeof(float), NULL);
    const int64_t pixels = first->stage.format.pixels, samples = samples_of(first),
                  channels = pipeline->context->image.channels;
    const int64_t room = 2 * samples + RS_OVERRUN;
    int64_t *lefts_then_rights = rs_arena_alloc(&pipeline->context->arena, pixels, 2 * sizeof(int64_t));
    first->t = rs_arena_alloc(&pipeline->context->arena, samples, sizeof(float));
    first->picked = rs_arena_alloc(&pipeline->context->arena, room, pipeline->context->image.itemsize);
    first->floats =
        type == RS_F32 ? (void *)first->picked : rs_arena_alloc(&pipeline->context->arena, room, sizeof(float));
    for (int64_t x = 0; x < pixels; x++) {
        lefts_then_rights[x] = columns.index[2 * x];
        lefts_then_rights[pixels + x] = columns.index[2 * x + 1];
        for (int64_t c = 0; c < channels; c++) first->t[x * channels + c] = t[x];
    }
    first->blend.pairs = rs_picks_from(source, lefts_then_rights, 2 * pixels, 1);
    first->stage.picks = &first->blend.pairs;
    rs_prepare_cast(&first->cast, pipeline->context->kernels, type);
    return &blending_stage(&first->stage, "lerp_vertical", make_lerp_vertical, sizeof(float), &rule)->stage;
}
