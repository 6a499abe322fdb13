/* A 3 x 3 matrix is often affine, or so nearly that only rounding errors tell, as when it is fitted to the corners of a
 * turned rectangle. Its positions must still be those of the perspective arithmetic. These functions get them as sums
 * of a column's term and a row's, with no division, wherever that is proven to round the same way. */
#pragma once

#include "kernels.h"

#include "../arena.h"

/* The affine map that a perspective one is close to. */
typedef struct {
    double at[2][3]; /* the first two rows of the inverse, */
    double gain;     /* and what takes their sums to 32nds of a pixel */
    double error[2]; /* a bound on how far the perspective arithmetic is from it, in 32nds, before rounding */
} rs_affine_fit;

/* Whether there is such a map for a result of this width and height. If so, this sets `fit`. */
bool rs_is_nearly_affine(const rs_map *inverse, const int64_t *extent, rs_affine_fit *fit);

/* If each coordinate depends on the column alone or on the row alone, its positions themselves serve as the terms of an
 * ordinary affine map. This then writes the columns' terms, takes the other dependence out of `fit`, and returns true.
 * `block` is as in rs_locator. */
bool rs_separate_axes(const rs_map *inverse, const int64_t *extent, int64_t block, rs_affine_fit *fit,
                      int32_t *const *column);

/* The term of row y that goes with those. */
RS_INLINE int32_t rs_separate_row_term(const rs_affine_fit *fit, int k, int64_t y) {
    return rs_round_to_word((fit->at[k][1] * (double)y + fit->at[k][2]) * fit->gain) *
           (1 << (RS_TERM_BITS - RS_FRACTION_BITS));
}

/* Any other fit has precise terms: fixed-point numbers of two words, whose sums need a carry. See rs_addressing. */
typedef struct rs_precise_terms rs_precise_terms;

rs_precise_terms *rs_open_precise_terms(rs_arena *arena, const rs_affine_fit *fit, int64_t width);

/* The rows' terms of one tile. */
typedef struct {
    int32_t term[2][RS_TALLEST_TILE], carry_above[2][RS_TALLEST_TILE];
} rs_row_terms;

/* Gives `a` a tile's terms. It returns false, and leaves `a` alone, if a position is so close to a tie that the fit
 * could round it the other way. */
bool rs_find_precise_terms(const rs_precise_terms *, rs_tile, rs_row_terms *rows, rs_addressing *a);
