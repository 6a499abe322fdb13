/* The tables of the pick kernels. */
#ifndef RS_PICKS_H
#define RS_PICKS_H

#include "chain.h"

/* Gives `picks` its size, and its tables if it can have them and they pay for about so many `rows`. Bytes [0, readable)
 * of a row may be read, and always those from the lowest wanted to the highest. If memory runs out, the arena says so.
 */
rs_picks rs_make_picks(const rs_chain *chain, rs_picks picks, int64_t readable, int64_t rows);

/* The kernels that can run them. */
RS_INLINE const rs_row_kernels *rs_kernels_for(const rs_picks *picks, const rs_kernels *kernels) {
    return picks->windows ? kernels->row : &rs_portable_row_kernels;
}

#endif
