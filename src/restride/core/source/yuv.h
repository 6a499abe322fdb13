/* YUV frames, of any format, as three planes; and the decoding of some of their columns. */
#pragma once

#include "../kernels/rows.h"

typedef struct {
    const uint8_t *data;
    int64_t step[2]; /* vertical and horizontal, in bytes */
} rs_plane;

/* A view of a frame. Its pixel i along a side is luma sample first + i * step, whose chroma is at
 * rs_chroma_index. Its channels are colours first, first + step, ... of R, G and B. */
typedef struct {
    rs_plane plane[3];
    int shift[2];
    int64_t first[3], step[3], length[3];
    rs_matrix matrix;
    /* 0 if the samples are bytes. Else they are 16-bit words, which become bytes by losing this many bits, 1 to 8. */
    int extra_bits;
    /* Along a side that is interlaced and subsampled, the number of chroma samples in the whole frame; else 0. */
    int64_t interlaced_chroma[2];
} rs_yuv;

RS_INLINE int64_t rs_luma_index(const rs_yuv *yuv, int side, int64_t i) {
    return yuv->first[side] + i * yuv->step[side];
}

/* The chroma sample of a luma sample, along one side. In an interlaced frame the two fields alternate in both planes,
 * and each has its own chroma. If the last line's field lacks a last sample, it uses the one before. */
RS_INLINE int64_t rs_chroma_index(const rs_yuv *yuv, int side, int64_t luma) {
    const int64_t count = yuv->interlaced_chroma[side], in_field = (luma >> 2 << 1) + (luma & 1);
    return !count ? luma >> yuv->shift[side] : in_field < count ? in_field : rs_max(in_field - 2, 0);
}

/* A range that holds all of a plane's samples that the view needs along one side. The view is not empty. */
RS_INLINE rs_range rs_samples_of_view(const rs_yuv *yuv, int plane, int side) {
    const int64_t last = yuv->first[side] + (yuv->length[side] - 1) * yuv->step[side];
    const int64_t low = rs_min(yuv->first[side], last), high = rs_max(yuv->first[side], last);
    const int64_t interlaced = plane ? yuv->interlaced_chroma[side] : 0;
    if (interlaced) return (rs_range){rs_max((low >> 2 << 1) - 1, 0), rs_min((high >> 2 << 1) + 2, interlaced)};
    const int shift = plane ? yuv->shift[side] : 0;
    return (rs_range){low >> shift, (high >> shift) + 1};
}

RS_INLINE int64_t rs_sample_size(const rs_yuv *yuv) { return yuv->extra_bits ? 2 : 1; }

/* The bytes from U to V. They may lie in different buffers, whose pointers C does not subtract. */
RS_INLINE int64_t rs_chroma_apart(const rs_yuv *yuv) {
    return (intptr_t)((uintptr_t)yuv->plane[2].data - (uintptr_t)yuv->plane[1].data);
}

/* Whether a plane's samples lie closer vertically than horizontally, as they do after a rotation by 90 degrees. */
RS_INLINE bool rs_plane_is_transposed(rs_plane plane) {
    return plane.step[0] != 0 && rs_abs(plane.step[0]) < rs_abs(plane.step[1]);
}
