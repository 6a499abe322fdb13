/* All the kernels for NEON. */
#include "../reduce/kernels.h"
#include "../warp/kernels.h"

#if defined(__AARCH64EL__)
#include "neon.h"

#include "neon_colours.inc"
#include "neon_encode.inc"
#include "neon_scores.inc"

#include "../kernels/vector_kernels.inc"
#include "../reduce/vector_kernels.inc"
#include "../warp/vector_kernels.inc"

static const rs_reducers reducers = RS_REDUCERS(128);

/* "neon" names the best set that a CPU has. On a CPU with dot products, the set without them is "neon-nodot". */
const rs_kernels rs_neon_kernels = {"neon", KERNELS, NARROWEST_KERNELS, .filter = filter};
const rs_kernels rs_neon_dot_kernels = {"neon", KERNELS, NARROWEST_KERNELS, .filter = filter_by_dots};
const rs_kernels rs_neon_nodot_kernels = {"neon-nodot", KERNELS, NARROWEST_KERNELS, .filter = filter};
#endif
