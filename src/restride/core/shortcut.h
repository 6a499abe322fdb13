/* Cheaper formulas that give the same bits. */
#ifndef RS_SHORTCUT_H
#define RS_SHORTCUT_H

#include "kernels/kernels.h"

/* Rewrites `formula` for `kernels` and a job of `elements`. Leaves it as it is where nothing is
 * proven, where a proof would cost more than it saves, or if memory runs out. */
void rs_shorten(rs_formula *formula, const rs_kernels *kernels, int64_t elements);

#endif
