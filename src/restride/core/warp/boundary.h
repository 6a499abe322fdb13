/* Handles a tile that crosses the image's edge, when the source is shrunk too much for copying a rectangle of it to
 * pay. The tile is sampled in place as if all of it lay inside, and then the other pixels are fixed. Those on the
 * boundary, whose taps may lie on both sides of the edge, are blended tap by tap, and the rest get the fill. */
#pragma once

#include "locator.h"
#include "window.h"

typedef struct {
    int64_t on_boundary, outside; /* how many pixels */
    uint16_t boundary_pixel[RS_TILE_PIXELS + 1], outside_pixel[RS_TILE_PIXELS + 1];
    int32_t boundary_position[2][RS_TILE_PIXELS + 1];

    /* Working memory for a few boundary pixels at a time. */
    int32_t list[2][RS_MOST_TAPS / 4 + 2 * RS_WARP_SLACK];
    uint8_t pixels[RS_MOST_TAPS + RS_OVERRUN];
    _Alignas(RS_CACHE_LINE) uint8_t window[RS_TAPS_WINDOW_BYTES];
} rs_boundary;

/* Finds which of `count` positions have their whole parts outside `inner`. */
void rs_find_boundary(rs_boundary *, const rs_warping *, const rs_locator *, rs_bounds inner, int32_t *const *position,
                      int64_t count);

/* Overwrites those pixels with their right values, in the tile's dense `pixels`. */
void rs_fix_boundary(rs_boundary *, rs_row_context *, const rs_warping *, uint8_t *pixels);
