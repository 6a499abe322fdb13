/* "fast-linear" of a YUV frame, where no single pass can take it: blends Y, U and V, and decodes the result. */
#include "../source/picks.h"
#include "../source/samples.h"
#include "pipeline.h"

typedef struct {
    rs_stage stage;
    rs_samples taps[3]; /* of each plane: the left and the right one of every output */
    rs_blend blend;
    uint8_t *wide[3][2]; /* each plane's upper and lower row, after the horizontal pass */
    uint8_t *blended[3], *unwanted;
} planes_first;

static void blend_plane_row(planes_first *self, int plane, int tap, int64_t row) {
    const rs_pipeline *pipeline = self->stage.pipeline;
    const rs_yuv *yuv = pipeline->context->image.yuv;
    const int64_t luma = rs_luma_index(yuv, RS_VERTICAL, pipeline->box_start[RS_VERTICAL] + row);
    const uint8_t *pairs =
        rs_samples_of_row(&self->taps[plane], plane ? rs_chroma_index(yuv, RS_VERTICAL, luma) : luma);
    rs_pickers_for(&self->blend.pairs)->blend_horizontal(&self->blend, pairs, 0, self->wide[plane][tap]);
}

static void make_planes_first(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    planes_first *self = (planes_first *)stage;
    const rs_row_context *context = stage->pipeline->context;
    const int64_t pixels = stage->format.pixels;
    rs_two_taps taps;
    for (int64_t i = 0; i < count; i++) {
        const int64_t k = i % RS_FEW_OUTPUTS;
        if (!k)
            rs_find_two_taps(RS_COARSE_CENTRES, &stage->pipeline->axis[RS_VERTICAL], false, y + i,
                             rs_min(count - i, RS_FEW_OUTPUTS), &taps);
        for (int tap = 0; tap < 2; tap++)
            for (int plane = 0; plane < 3; plane++) blend_plane_row(self, plane, tap, taps.index[tap][k]);
        for (int plane = 0; plane < 3; plane++) {
            const rs_row_pair rows = {self->wide[plane][0], self->wide[plane][1], taps.weight[0][k], taps.weight[1][k],
                                      0};
            context->kernels->blend_vertical(&rows, pixels, self->blended[plane]);
        }
        rs_decoding call = {.n = pixels, .y = self->blended[0], .u = self->blended[1], .v = self->blended[2]};
        rs_set_decoding_output(&call, &context->image, rs_rows_at(out, i), self->unwanted);
        rs_kernels_for(context->kernels, pixels)->decode(&call);
    }
}

rs_stage *rs_planes_first_stage(rs_pipeline *pipeline, rs_axis_taps columns) {
    rs_row_context *context = pipeline->context;
    const rs_yuv *yuv = context->image.yuv;
    const int64_t pixels = pipeline->axis[RS_HORIZONTAL].count, rows = 2 * pipeline->axis[RS_VERTICAL].count;
    planes_first *self = rs_new_stage(pipeline, sizeof *self, "blend_planes", NULL, pixels, 1);
    self->stage.make = make_planes_first;
    self->unwanted = rs_arena_alloc(&context->arena, pixels, 1);
    int64_t *index = rs_arena_alloc(&context->arena, 2 * pixels, sizeof *index);
    for (int plane = 0; plane < 3; plane++) {
        for (int64_t i = 0; i < 2 * pixels; i++) {
            const int64_t x = rs_luma_index(yuv, RS_HORIZONTAL, pipeline->box_start[RS_HORIZONTAL] + columns.index[i]);
            index[i] = plane ? rs_chroma_index(yuv, RS_HORIZONTAL, x) : x;
        }
        const rs_wanted_samples wanted = {plane, index, 2 * pixels, false, rows};
        rs_open_samples(&self->taps[plane], context, wanted, plane == 2 ? &self->taps[1] : NULL);
        for (int tap = 0; tap < 2; tap++)
            self->wide[plane][tap] = rs_arena_alloc(&context->arena, pixels + RS_OVERRUN, 2);
        self->blended[plane] = rs_arena_alloc(&context->arena, pixels + RS_OVERRUN, 1);
    }
    for (int64_t i = 0; i < 2 * pixels; i++) index[i] = i;
    const rs_picks pairs = rs_make_picks(context, (rs_picks){pixels, 1, 1, 2, 1, .offset = index}, 0, 3 * rows);
    self->blend = rs_blend_with_weights(&context->arena, pairs, columns.weight);
    return &self->stage;
}
