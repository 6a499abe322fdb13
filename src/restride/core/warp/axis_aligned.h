/* A linear warp that turns nothing has the same taps across in every row. So, like a resize, it blends whole rows of
 * the source across, and then pairs of those down. Nothing is rounded in between. */
#pragma once

#include "locator.h"

typedef struct rs_axis_aligned rs_axis_aligned;

/* NULL if the warp is not such a one, or if it would not pay. */
rs_axis_aligned *rs_open_axis_aligned(rs_row_context *, const rs_warping *, const rs_locator *, const int64_t *size);

/* Starts an image. */
void rs_begin_axis_aligned(rs_axis_aligned *);

/* The part of some whole rows that it can make: all whose taps are pixels of the image. It may be empty. */
rs_tile rs_axis_aligned_part(const rs_axis_aligned *, rs_tile row_block);

/* `out` starts at the part's first row, and at column 0. Each row may spill. */
void rs_make_axis_aligned(rs_axis_aligned *, rs_tile part, rs_rows out);
