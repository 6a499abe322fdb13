/* Finds where the result's pixels lie in the source, for one matrix. */
#pragma once

#include "affine_terms.h"
#include "warping.h"

typedef struct {
    const rs_map *inverse;
    int matrix_rows;
    bool perspective;          /* false for 3 x 3 too, if its axes are separate: see affine_terms.h */
    int64_t block;             /* for a perspective: the columns in each of OpenCV's blocks */
    int32_t *column[2];        /* for an affine map: each column's terms */
    rs_bounds outermost;       /* at and beyond these, a position has no tap inside the image */
    rs_affine_fit fit;         /* for a 3 x 3 matrix with separate axes */
    rs_precise_terms *precise; /* for any other that is affine; else NULL */
} rs_locator;

void rs_open_locator(rs_locator *, rs_row_context *, const rs_warping *, int64_t item, const int64_t *size);

/* The term of row y in coordinate k of an affine position, with the half that rounds their sum. */
RS_INLINE int32_t rs_row_term(const rs_locator *l, int k, int64_t y) {
    if (l->matrix_rows == 3) return rs_separate_row_term(&l->fit, k, y);
    const double term = l->inverse->at[k][1] * (double)y + l->inverse->at[k][2];
    return rs_round_to_word(term * (1 << RS_TERM_BITS)) + (1 << (RS_TERM_BITS - RS_FRACTION_BITS - 1));
}

/* How far coordinate k of an affine position moves in pixels, from one of the result's columns or rows to the next. */
RS_INLINE double rs_source_step(const rs_locator *l, int k) {
    return l->matrix_rows == 3 ? l->fit.at[k][k] * l->fit.gain / RS_WHOLE : l->inverse->at[k][k];
}

/* Gives bounds for the whole parts of a tile's positions. A position that lies beyond them has no tap inside the image,
 * and still has none once it is clamped to them. */
rs_bounds rs_bound_tile(const rs_locator *, rs_tile);

/* Whether no position within `bounds` has a tap inside the image. */
bool rs_misses_image(const rs_locator *, rs_bounds bounds);

/* Whether bounds from rs_bound_tile hold all of the tile's positions, so that none needs clamping. */
bool rs_holds_all_positions(const rs_locator *, rs_bounds bounds);
