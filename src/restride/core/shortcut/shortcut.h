/* Cheaper formulas that give the same bits. */
#pragma once

#include "../kernels/kernels.h"

/* A formula that owns its constants. free() frees it. */
typedef struct {
    rs_formula formula;
    size_t bytes;
    float constants[];
} rs_shortcut;

/* Gives the number of elements after which a search for a shortcut has paid for itself, over one job or many that have
 * `elements` each; or 0 if it never will. It does not look at the constants. */
double rs_shortcut_break_even(const rs_formula *formula, const rs_kernels *kernels, double elements);

/* Gives the cheapest form of `formula` that is proven on `kernels`, which may be the formula itself; or NULL if memory
 * runs out. */
rs_shortcut *rs_find_shortcut(const rs_formula *formula, const rs_kernels *kernels);

/* proof.c: whether a candidate gives the bits of the exact formula. */

/* For an 8-bit source, with the constants at index `channel`. */
bool rs_agrees_on_bytes(const rs_formula *exact, const rs_formula *candidate, int64_t channel,
                        const rs_kernels *kernels);

/* For formulas that differ only in ending with RS_QUANTIZE and RS_SPLIT_QUANTIZE, to 8 or 16 bits. */
bool rs_agrees_near_ties(const rs_formula *exact, const rs_formula *candidate, const rs_kernels *kernels);
