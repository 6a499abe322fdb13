/* The last stage of a bilinear or nearest resize of three channels of bytes, where kernels/single_pass.h can serve it.
 * It makes rows as any stage does, but can also write them as the result's elements. */
#pragma once

#include "pipeline.h"

/* Whether Y, U and V are blended before they are decoded, if the box lies inside the frame. This is part of the
 * published arithmetic of "fast-linear", which so decodes the smaller of the two images. */
RS_INLINE bool rs_prefers_planes_first(const rs_image *image, const rs_scaling *axis, rs_two_tap_rule rule) {
    const bool shrinks = axis[0].to * axis[1].to < axis[0].from * axis[1].from;
    return rule == RS_COARSE_CENTRES && image->encoding == &rs_yuv_samples && shrinks;
}

/* Whether a job's size and instruction set suit such a stage. */
bool rs_fits_single_pass(const rs_kernels *kernels, const rs_scaling *axis, bool planes_first);

/* Whether to try one. Without the single-pass sink, it pays only where it also decodes. */
bool rs_suits_single_pass(const rs_pipeline *pipeline, bool planes_first);

/* Each of these gives NULL if the taps lie too far apart. The taps of the rows count from the box's top. */

/* The columns are pixels of `source`. */
rs_stage *rs_single_pass_of_rows(rs_stage *source, rs_axis_taps rows, rs_axis_taps columns);

/* Reads the frame's own planes, and so also gives NULL for any other image, or a box that reaches outside. The columns
 * count from the box's left. `kind` is one of those that decode. */
rs_stage *rs_single_pass_of_planes(rs_pipeline *pipeline, rs_pass_kind kind, rs_axis_taps rows, rs_axis_taps columns);

/* The vertical pass over `wide`, which has made the horizontal one. It never gives NULL. */
rs_stage *rs_single_pass_of_wide_rows(rs_stage *wide, rs_axis_taps rows);

/* For rs_item_extent.find_writer. */
rs_row_writer *rs_find_single_pass(rs_row_source *pipeline);
