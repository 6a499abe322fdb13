/* The kernels read pixels of up to four bytes, and know no border. What does not lie so in the source is brought
 * into a window, where it does: as a rectangle, or as the taps of each pixel one after another. */
#pragma once

#include "kernels.h"
#include "warping.h"

/* The channels or planes of the workshop's image, of which there are at most RS_WARP_GROUP. */
RS_INLINE int rs_group_size(const rs_image *image) { return (int)(image->channels * image->planes); }

/* Whether the kernels can read an image's pixels where they lie, if those are far enough inside it. */
bool rs_suits_kernels(const rs_image *image, bool cubic);

/* How far that is, for the taps and for their loads. The bounds may be empty. */
rs_bounds rs_inner_bounds(const rs_image *image, bool cubic);

/* Each of these gives the sampling of positions whose whole parts lie within `bounds`. */

/* Those lie within the inner ones. False if they are too far apart for an offset. */
bool rs_sample_in_place(const rs_image *image, bool cubic, rs_bounds bounds, rs_sampling *sampling);

/* The pixels of the rectangle that the next would make. */
int64_t rs_rectangle_pixels(const rs_image *image, bool cubic, rs_bounds bounds);

/* `window` has room for those, and for RS_OVERRUN bytes more. */
rs_sampling rs_sample_rectangle(rs_row_context *context, const rs_warping *, rs_bounds bounds, uint8_t *window);

/* For any `count` positions, up to RS_MOST_TAPS taps in all, which it moves to where their taps then lie. */
enum { RS_MOST_TAPS = 2048, RS_TAPS_WINDOW_BYTES = RS_MOST_TAPS * 24 };
rs_sampling rs_sample_taps(rs_row_context *context, const rs_warping *, int32_t *const *position, int64_t count,
                           uint8_t *window);
