/* YUV frames, of any format, as three planes; and the decoding of some of their columns. */
#pragma once

#include "../kernels/rows.h"

typedef struct {
    const uint8_t *data;
    int64_t step[2]; /* down and across, in bytes */
} rs_plane;

/* A view of a frame. Its pixel i along a side is luma sample first + i * step, and has chroma sample
 * (first + i * step) >> shift. Its channels are colours first, first + step, ... of R, G and B. */
typedef struct {
    rs_plane plane[3];
    int shift[2];
    int64_t first[3], step[3], length[3];
    rs_matrix matrix;
    /* 0 if the samples are bytes. Else they are 16-bit words, which become bytes by losing this many bits, 1 to 8. */
    int extra_bits;
} rs_yuv;

RS_INLINE int64_t rs_sample_size(const rs_yuv *yuv) { return yuv->extra_bits ? 2 : 1; }

/* The bytes from U to V. They may lie in different buffers, whose pointers C does not subtract. */
RS_INLINE int64_t rs_chroma_apart(const rs_yuv *yuv) {
    return (intptr_t)((uintptr_t)yuv->plane[2].data - (uintptr_t)yuv->plane[1].data);
}

/* Whether a plane's samples lie closer down the view than across it, as they do after a quarter turn. */
RS_INLINE bool rs_plane_is_transposed(rs_plane plane) {
    return plane.step[0] != 0 && rs_abs(plane.step[0]) < rs_abs(plane.step[1]);
}
