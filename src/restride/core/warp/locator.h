/* Finds where the result's pixels lie in the source, for one matrix. */
#pragma once

#include "kernels.h"
#include "warping.h"

typedef struct {
    const rs_map *inverse;
    bool perspective;
    int64_t block;       /* for a perspective: the columns in each of OpenCV's blocks */
    int32_t *column[2];  /* for an affine map: each column's terms */
    rs_bounds outermost; /* at and beyond these, a position has no tap inside the image */
} rs_locator;

void rs_open_locator(rs_locator *, rs_row_context *, const rs_warping *, int64_t item, const int64_t *size);

/* The term of row y in coordinate k of an affine position, with the half that rounds their sum. */
RS_INLINE int32_t rs_row_term(const rs_locator *l, int k, int64_t y) {
    const double term = l->inverse->at[k][1] * (double)y + l->inverse->at[k][2];
    return rs_round_to_word(term * (1 << RS_TERM_BITS)) + (1 << (RS_TERM_BITS - RS_FRACTION_BITS - 1));
}

/* Gives bounds for the whole parts of a tile's positions. A position that lies beyond them has no tap inside the image,
 * and still has none once it is clamped to them. */
rs_bounds rs_bound_tile(const rs_locator *, rs_tile);

/* Whether no position within `bounds` has a tap inside the image. */
bool rs_misses_image(const rs_locator *, rs_bounds bounds);
