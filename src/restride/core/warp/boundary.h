/* A tile across the border, of a source that is shrunk too much for a rectangle to pay. It is blended in place as if
 * all of it lay inside, and then the pixels that do not are mended: those on the rim tap by tap, and the rest with
 * fill. */
#pragma once

#include "locator.h"
#include "window.h"

typedef struct {
    int64_t on_boundary, outside; /* how many pixels */
    uint16_t boundary_pixel[RS_TILE_PIXELS + 1], outside_pixel[RS_TILE_PIXELS + 1];
    int32_t boundary_position[2][RS_TILE_PIXELS + 1];

    /* For a few of those on the rim at a time: */
    int32_t list[2][RS_MOST_TAPS / 4 + 2 * RS_WARP_SLACK];
    uint8_t pixels[RS_MOST_TAPS + RS_OVERRUN];
    _Alignas(RS_CACHE_LINE) uint8_t window[RS_TAPS_WINDOW_BYTES];
} rs_boundary;

/* Finds which of `count` positions have their whole parts outside `inner`. */
void rs_find_boundary(rs_boundary *, const rs_warping *, const rs_locator *, rs_bounds inner, int32_t *const *position,
                      int64_t count);

/* Puts those right, among the tile's dense pixels. */
void rs_fix_boundary(rs_boundary *, rs_row_context *, const rs_warping *, uint8_t *pixels);
