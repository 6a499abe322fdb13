/* Chooses the stages for each method. Cameras' ratios are often whole, and then cheaper stages give the same bytes. */
#include <math.h>

#include "../plan/costs.h"
#include "single_pass.h"

static bool keeps_length(rs_scaling axis) { return axis.from == axis.to; }
static bool grows(rs_scaling axis) { return axis.to > axis.from; }
static bool halves(rs_scaling axis) { return axis.from == 2 * axis.to; }
static bool has_odd_ratio(rs_scaling axis) { return axis.from % (2 * axis.to) == axis.to; }

static bool both(bool (*test)(rs_scaling), const rs_scaling *axis) {
    return test(axis[RS_VERTICAL]) && test(axis[RS_HORIZONTAL]);
}

/* Says which stages a pipeline has. Its cost, its batch and the pipeline itself all follow from this. */
typedef struct {
    enum { NEAREST, BLEND, LERP, MASK, FILTER } kind;
    rs_nearest_rule nearest;
    rs_two_tap_rule blend;
    rs_passes passes;
} algorithm;

static algorithm nearest(rs_nearest_rule rule) { return (algorithm){NEAREST, .nearest = rule}; }
static algorithm blend(rs_two_tap_rule rule) { return (algorithm){BLEND, .blend = rule}; }

static algorithm both_passes(rs_filter_shape shape, rs_filter_arithmetic vertical, rs_filter_arithmetic horizontal) {
    return (algorithm){FILTER, .passes = {shape, {vertical, horizontal}, .goes = {true, true}}};
}

/* At half size OpenCV takes the mean of four for both methods. Its ties go up, as a blend's do, only for
 * these numbers of channels; for all others they go to even. */
static bool rounds_means_up(const rs_resizing *resizing) {
    const int64_t channels = resizing->opencv_channels;
    return channels == 1 || channels == 3 || channels == 4;
}

static algorithm opencv_area(const rs_resizing *resizing, const rs_scaling *axis) {
    if (grows(axis[RS_VERTICAL]) || grows(axis[RS_HORIZONTAL])) return blend(RS_OVERLAPS);
    if (both(halves, axis) && rounds_means_up(resizing)) return blend(RS_CENTRES);
    if (both(rs_opencv_sees_whole_ratio, axis)) return both_passes(RS_BLOCK, RS_SUMS_TO_BYTES, RS_BYTES_TO_SUMS);
    return both_passes(RS_COVERAGE, RS_FLOATS_TO_BYTES, RS_BYTES_TO_FLOATS);
}

static algorithm linear(rs_two_tap_rule rule, const rs_scaling *axis, bool plain) {
    return both(has_odd_ratio, axis) && !plain ? nearest(RS_MIDDLE_RULE) : blend(rule);
}

static algorithm opencv_linear(const rs_resizing *resizing, const rs_scaling *axis, bool plain) {
    if (both(halves, axis) && !rounds_means_up(resizing)) return opencv_area(resizing, axis);
    return linear(RS_CENTRES, axis, plain);
}

/* The result of the first pass is rounded to bytes, so the order of the passes matters. */
static algorithm pillows_filters(rs_method method, const rs_scaling *axis) {
    const rs_filter_arithmetic arithmetic = method.family == RS_TORCH ? RS_SHORT_WEIGHTS : RS_SPLIT_WEIGHTS;
    const int64_t rows_lost = axis[RS_VERTICAL].from - axis[RS_VERTICAL].to;
    const int64_t columns_lost = axis[RS_HORIZONTAL].from - axis[RS_HORIZONTAL].to;
    algorithm r = both_passes(method.shape, arithmetic, arithmetic);
    r.passes.vertical_first = method.family == RS_PILLOW && rows_lost > rs_max(0, 2 * columns_lost);
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) r.passes.goes[side] = !keeps_length(axis[side]);
    return r;
}

/* A side that keeps its length has no pass. If both sides do, the lerp serves, since it then only casts. */
static algorithm float_filters(const rs_resizing *resizing, const rs_scaling *axis) {
    if (both(keeps_length, axis)) return (algorithm){.kind = LERP};
    algorithm r = both_passes(resizing->method.shape, RS_FLOATS_TO_FLOATS, RS_FLOATS_TO_FLOATS);
    r.passes.source_type = resizing->type;
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) r.passes.goes[side] = !keeps_length(axis[side]);
    return r;
}

static algorithm choose_algorithm(const rs_resizing *resizing, const rs_scaling *axis, bool plain) {
    const rs_family family = resizing->method.family;
    if (family == RS_FLOAT_LINEAR) return (algorithm){.kind = resizing->mask.steps ? MASK : LERP};
    if (family == RS_FLOAT_TORCH) return float_filters(resizing, axis);
    if (both(keeps_length, axis)) return nearest(RS_MIDDLE_RULE);
    if (family == RS_OPENCV_NEAREST) return nearest(RS_OPENCV_NEAREST_RULE);
    if (family == RS_PILLOW_NEAREST) return nearest(RS_PILLOW_NEAREST_RULE);
    if (family == RS_OPENCV_LINEAR) return opencv_linear(resizing, axis, plain);
    if (family == RS_FAST_LINEAR) return linear(RS_COARSE_CENTRES, axis, plain);
    if (family == RS_OPENCV_AREA) return opencv_area(resizing, axis);
    return pillows_filters(resizing->method, axis);
}

/* Gives the scaling of a side, of which `count` outputs show on the canvas. */
static rs_scaling scaling_of(rs_box_side side, int64_t count) {
    return (rs_scaling){side.length, side.scaled, rs_max(-side.corner, 0), count};
}

/* Adds the cost of picking one or two taps to an extent's costs, which already count making the result. */
static void count_picking(const algorithm *r, const rs_scaling *axis, const rs_image *image, rs_item_extent *extent) {
    double read = 1;
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++)
        read *= (double)axis[side].count * (double)rs_min(axis[side].from, 2 * axis[side].to) / (double)axis[side].to;
    extent->image_cost += read * image->encoding->pixel_cost;
    if (r->kind != NEAREST || r->nearest != RS_PILLOW_NEAREST_RULE) return;
    extent->opening_cost += (double)axis[RS_HORIZONTAL].first * RS_SKIPPED_OUTPUT_COST;
    extent->image_cost += (double)axis[RS_VERTICAL].first * RS_SKIPPED_OUTPUT_COST;
}

/* Adds the cost of filtering. Fill is counted like the image, though it may cost far less. */
static void count_filtering(const rs_passes *passes, const rs_scaling *axis, const rs_image *image,
                            rs_item_extent *extent) {
    const double weight_cost = passes->shape == RS_LANCZOS ? RS_LANCZOS_WEIGHT_COST : RS_WEIGHT_COST;
    double reached[2], weights_cost[2] = {0, 0};
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) {
        const rs_filter filter = rs_filter_of(passes->shape, passes->arithmetic[side], axis[side]);
        const double taps = (double)filter.most_taps, outputs = (double)axis[side].count;
        reached[side] = fmin(outputs * filter.step + taps, (double)axis[side].from);
        if (!passes->goes[side]) continue;
        weights_cost[side] = outputs * taps * weight_cost;
        if (filter.arithmetic == RS_SHORT_WEIGHTS) extent->opening_cost += (double)axis[side].to * taps * weight_cost;
    }
    const int first = passes->vertical_first ? RS_VERTICAL : RS_HORIZONTAL;
    const double read = reached[RS_VERTICAL] * reached[RS_HORIZONTAL],
                 between = (double)axis[first].count * reached[1 - first];
    extent->opening_cost += weights_cost[RS_HORIZONTAL];
    extent->image_cost += weights_cost[RS_VERTICAL] + read * image->encoding->pixel_cost;
    const double pixel_bytes = (double)(image->channels * image->planes * (rs_filters_floats(passes) ? 4 : 1));
    extent->image_cost += fmax(read, between) * pixel_bytes * RS_FILTERED_BYTE_COST;
}

static rs_item_extent describe(const rs_producer *producer, const rs_row_context *context, int64_t item,
                               const int64_t *canvas) {
    const rs_resizing *resizing = (const rs_resizing *)producer;
    rs_item_extent extent;
    rs_scaling axis[2];
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) {
        const rs_box_side box = resizing->sides[2 * item + side];
        extent.start[side] = rs_clamp(box.corner, 0, canvas[side]);
        extent.length[side] = rs_clamp(box.corner + box.scaled, 0, canvas[side]) - extent.start[side];
        axis[side] = scaling_of(box, extent.length[side]);
    }
    if (!extent.length[RS_VERTICAL] || !extent.length[RS_HORIZONTAL]) return (rs_item_extent){0};
    const algorithm r = choose_algorithm(resizing, axis, context->plain);
    extent.batch = r.kind == FILTER && rs_ends_horizontally(&r.passes) ? context->kernels->block : 1;
    const bool planes_first = r.kind == BLEND && rs_prefers_planes_first(&context->image, axis, r.blend);
    const bool single_pass =
        (r.kind == NEAREST || r.kind == BLEND) && rs_fits_single_pass(context->kernels, axis, planes_first);
    extent.find_writer = single_pass ? rs_find_single_pass : NULL;
    extent.opening_cost =
        RS_OPENING_COST + RS_TAPS_COST * (double)(axis[RS_VERTICAL].count + axis[RS_HORIZONTAL].count);
    const double made = (double)axis[RS_VERTICAL].count * (double)axis[RS_HORIZONTAL].count;
    extent.image_cost = made * (double)rs_pixel_bytes(&context->image) * RS_MADE_BYTE_COST;
    if (r.kind == MASK && rs_mask_skips_tiles(context, axis))
        extent.image_cost = made * (double)context->image.planes * RS_MASK_COST;
    if (r.kind == FILTER) count_filtering(&r.passes, axis, &context->image, &extent);
    else count_picking(&r, axis, &context->image, &extent);
    return extent;
}

static rs_row_source *open_pipeline(const rs_producer *producer, rs_row_context *context, int64_t item,
                                    const rs_item_extent *extent) {
    const rs_resizing *resizing = (const rs_resizing *)producer;
    rs_pipeline *pipeline = rs_new_pipeline(context);
    pipeline->has_single_pass_sink = extent->find_writer != NULL;
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) {
        const rs_box_side box = resizing->sides[2 * item + side];
        pipeline->box_start[side] = box.start;
        pipeline->axis[side] = scaling_of(box, extent->length[side]);
    }
    const algorithm r = choose_algorithm(resizing, pipeline->axis, context->plain);
    switch (r.kind) {
    case NEAREST: pipeline->last = rs_nearest_stages(pipeline, r.nearest); break;
    case BLEND: pipeline->last = rs_blend_stages(pipeline, r.blend); break;
    case LERP: pipeline->last = rs_lerp_stages(pipeline, resizing->type); break;
    case MASK: pipeline->last = rs_mask_stages(pipeline, resizing); break;
    case FILTER: pipeline->last = rs_filter_stages(pipeline, &r.passes); break;
    }
    return &pipeline->row_source;
}

const rs_producer rs_resizer = {describe, open_pipeline, RS_PLANAR};
