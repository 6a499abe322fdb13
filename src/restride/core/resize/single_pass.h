/* The last stage of a bilinear or nearest resize of three channels of bytes, where kernels/single_pass.h can serve it.
 * It makes rows as any stage does, but can also write them as the result's elements. */
#pragma once

#include "pipeline.h"

/* The stage keeps the taps of every row, and makes several rows without asking whether to stop. No model's input is
 * larger than this. */
RS_INLINE bool rs_fits_single_pass(const rs_scaling *axis) {
    return rs_max(axis[RS_VERTICAL].count, axis[RS_HORIZONTAL].count) <= 1 << 13;
}

/* Whether to try such a stage. Without the single-pass sink, it pays only where it also decodes. */
bool rs_suits_single_pass(const rs_pipeline *pipeline);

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
