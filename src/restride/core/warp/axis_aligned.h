/* A linear warp without rotation or shear has the same horizontal taps in every row. So, like a resize, it blends whole
 * rows of the source horizontally, and then pairs of those vertically. Nothing is rounded in between. */
#pragma once

#include "locator.h"

typedef struct rs_axis_aligned rs_axis_aligned;

/* Returns NULL if the warp is not of that kind, or if this way would not be quicker. */
rs_axis_aligned *rs_open_axis_aligned(rs_row_context *, const rs_warping *, const rs_locator *, const int64_t *size);

/* Starts an image. */
void rs_begin_axis_aligned(rs_axis_aligned *);

/* Gives the part of a row block that this can make, which is where all taps lie inside the image. It may be empty. */
rs_tile rs_axis_aligned_part(const rs_axis_aligned *, rs_tile row_block);

/* `out` starts at the part's first row, and at column 0. Up to RS_OVERRUN bytes may be written past each row. */
void rs_make_axis_aligned(rs_axis_aligned *, rs_tile part, rs_rows out);
