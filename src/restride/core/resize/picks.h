/* The tables of the pick kernels. */
#ifndef RS_PICKS_H
#define RS_PICKS_H

#include "../kernels/kernels.h"
#include "arena.h"

/* The picks of `count` elements at `offset`, which it keeps. Bytes [0, readable) of a row may be read, and
 * always those from the lowest offset to the end of the highest element. If memory runs out, the arena says so. */
rs_picks rs_make_picks(rs_arena *arena, const rs_kernels *kernels, const int64_t *offset, int64_t count,
                       int64_t itemsize, int64_t readable);

/* The kernels that can run them. */
RS_INLINE const rs_row_kernels *rs_kernels_for(const rs_picks *picks, const rs_kernels *kernels) {
    return picks->windows ? kernels->row : &rs_portable_row_kernels;
}

#endif
