/* Casts a source's samples to float32, for the methods that work in that type. */
#include "pipeline.h"

void rs_prepare_cast(rs_cast *cast, const rs_kernels *kernels, rs_type type) {
    rs_formula_begin(&cast->formula, type, RS_F32, false);
    cast->kernels = kernels->find_formula_kernels(&cast->formula, RS_UNIFORM);
}

void rs_cast_samples(const rs_cast *cast, const uint8_t *samples, int64_t count, void *floats) {
    const rs_loop2d all = {samples, floats, count, .rows = 1};
    rs_apply_formula(&cast->kernels, &all, &(rs_constants){.formula = &cast->formula});
}

typedef struct {
    rs_stage stage;
    rs_cast cast;
} casting;

static void make_floats(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    const casting *self = (casting *)stage;
    const rs_image *image = &stage->pipeline->context->image;
    for (int64_t i = 0; i < count && !rs_stops_at_row(stage, i); i++) {
        const rs_rows in = rs_read_rows(stage->input, y + i, y + i + 1);
        for (int64_t plane = 0; plane < image->planes; plane++)
            rs_cast_samples(&self->cast, rs_row_at(in, plane, 0), stage->format.pixels * image->channels,
                            rs_row_at(out, plane, i));
    }
}

rs_stage *rs_float_stage(rs_stage *input, rs_type type) {
    rs_pipeline *pipeline = input->pipeline;
    rs_stage *dense = rs_has_dense_rows(input) ? input : rs_dense_stage(input);
    if (type == RS_F32) return dense;
    rs_hold_rows(dense, 1);
    casting *self = rs_new_stage(pipeline, sizeof *self, "cast", dense, dense->format.pixels, sizeof(float));
    self->stage.make = make_floats;
    rs_prepare_cast(&self->cast, pipeline->context->kernels, type);
    return &self->stage;
}
