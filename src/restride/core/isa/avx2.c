/* All the kernels for AVX2. */
#define RS_AVX2_KERNELS
#include "../reduce/kernels.h"
#include "../warp/kernels.h"

#if defined(__x86_64__)
#include "avx2.h"

#include "avx2_scores.inc"
#include "x86_colours.inc"
#include "x86_encode.inc"

#include "../kernels/vector_kernels.inc"
#include "../reduce/vector_kernels.inc"
#include "../warp/vector_kernels.inc"

static const rs_reducers reducers = RS_REDUCERS(256);

const rs_kernels rs_avx2_kernels = {"avx2", KERNELS, NARROWEST_KERNELS, .filter = filter};
#endif
