/* The kernels read interleaved pixels of up to four bytes, and do not handle the image's edge. Any other source is
 * first copied into a buffer of that form, called the window: either as a rectangle, or as the taps of each pixel one
 * after another. */
#pragma once

#include "kernels.h"
#include "warping.h"

/* The number of channels of the image, interleaved or planar. It is at most RS_WARP_GROUP. */
RS_INLINE int rs_group_size(const rs_image *image) { return (int)(image->channels * image->planes); }

/* Whether the kernels can read an image's pixels where they lie, if those are far enough inside it. */
bool rs_suits_kernels(const rs_image *image, bool cubic);

/* Gives the positions that are far enough inside for both the taps and their loads. The bounds may be empty. */
rs_bounds rs_inner_bounds(const rs_image *image, bool cubic);

/* The functions below describe how to sample positions whose whole parts lie within `bounds`. */

/* Samples in place. `bounds` must lie within the inner bounds. It returns false if an offset would not fit in 32
 * bits. */
bool rs_sample_in_place(const rs_image *image, bool cubic, rs_bounds bounds, rs_sampling *sampling);

/* Counts the pixels that rs_sample_rectangle would copy. */
int64_t rs_rectangle_pixels(const rs_image *image, bool cubic, rs_bounds bounds);

/* Copies a rectangle into `window`, which must have room for those pixels and for RS_OVERRUN bytes more. */
rs_sampling rs_sample_rectangle(rs_row_context *context, const rs_warping *, rs_bounds bounds, uint8_t *window);

/* Copies the taps of any `count` positions, up to RS_MOST_TAPS in all, and changes the positions to point at the
 * copies. */
enum { RS_MOST_TAPS = 2048, RS_TAPS_WINDOW_BYTES = RS_MOST_TAPS * 24 };
rs_sampling rs_sample_taps(rs_row_context *context, const rs_warping *, int32_t *const *position, int64_t count,
                           uint8_t *window);
