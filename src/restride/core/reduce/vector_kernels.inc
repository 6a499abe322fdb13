/* Every kernel of kernels.h, over the primitives of isa/primitives.md and the helpers of kernels/block.inc. */

/* A vector of a whole number of `size` bytes. */
INLINE vec splat_whole(int size, int32_t x) {
    return size == 4 ? (vec)i_splat(x) : size == 2 ? w_splat(x) : (vec)((octets){0} + (uint8_t)x);
}

INLINE vec s_splat(rs_type type, float score) {
    return type == RS_F32 ? (vec)f_splat(score) : splat_whole(rs_size(type), (int32_t)score);
}

/* Memory answers in about the time that a scan takes for this many bytes. */
enum { AHEAD = 4096 };

INLINE void prefetch_bytes(const uint8_t *p, int64_t ahead, int bytes) {
    if (PREFETCHES) prefetch_read(p, ahead, bytes);
}

#include "best.inc"
#include "boxes.inc"
#include "resized.inc"
#include "scan.inc"
#include "values.inc"

RS_FOR_SCORE_TYPES(RS_DEFINE_SCORE_KERNELS, KERNEL, vector_)
