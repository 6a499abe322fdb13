/* Writes the samples of a frame: by encoding RGB, or from another frame. Such a frame holds bytes, and is neither
 * reversed nor transposed. It shares no chroma sample with the rest of its planes, and no two samples share a byte. */
#pragma once

#include "image.h"

/* encoder.c */

/* Encodes `count` rows of RGB as those from y on, which is even. So is `count`, unless they end the frame. It uses the
 * worker's scratch memory. */
void rs_encode_rows(const rs_kernels *, const rs_yuv *frame, int64_t y, int64_t count, rs_rgb_rows rgb, rs_worker);

/* Gives the Y, U and V that the frame would have for one colour, whose bytes lie `step` apart. */
void rs_encode_colour(const rs_yuv *frame, const uint8_t *rgb, int64_t step, uint8_t *samples);

/* As "encode[avx2]", with "+pack" if the kernel cannot write the frame's arrangement itself. */
void rs_print_encoder(const rs_kernels *, const rs_yuv *frame, rs_text *text);

/* packing.c */

/* The most pixels of a row that are held in scratch memory at a time. */
enum { RS_PACKED_PIXELS = 4096 };

/* Some pixels of one row, with each plane's samples dense. */
typedef struct {
    int64_t y, x, n;   /* x is even, and n is at most RS_PACKED_PIXELS */
    uint8_t *plane[3]; /* NULL for dense luma that is left out, and for U and V if the row has none to move */
    uint8_t *pairs;    /* room for RS_PACKED_PIXELS bytes */
} rs_planar_row;

/* Writes them into the frame. */
void rs_pack_row(const rs_kernels *, const rs_yuv *frame, const rs_planar_row *row);

/* A copy between two such frames of one size and subsampling, which share no byte. */
typedef struct {
    const rs_kernels *kernels; /* NULL for the portable ones */
    const rs_yuv *src, *dst;
} rs_repacking;

double rs_repacking_cost(const rs_repacking *repacking);
void rs_repack(const rs_repacking *repacking, rs_worker caller);

/* The sample of a plane that belongs to the view's pixel in row y and column x. */
RS_INLINE uint8_t *rs_sample_of_pixel(const rs_yuv *frame, int plane, int64_t y, int64_t x) {
    const int64_t row = (frame->first[RS_VERTICAL] + y) >> (plane ? frame->shift[RS_VERTICAL] : 0);
    const int64_t column = (frame->first[RS_HORIZONTAL] + x) >> (plane ? frame->shift[RS_HORIZONTAL] : 0);
    return (uint8_t *)rs_sample_address(frame->plane[plane], row, column);
}

RS_INLINE bool rs_has_dense_samples(const rs_yuv *frame, int plane) {
    return frame->plane[plane].step[RS_HORIZONTAL] == 1;
}

RS_INLINE bool rs_has_dense_chroma(const rs_yuv *frame) {
    return rs_has_dense_samples(frame, 1) && rs_has_dense_samples(frame, 2);
}

/* Whether U and V take turns at even distances of `apart` bytes, in either order. */
RS_INLINE bool rs_has_chroma_pairs(const rs_yuv *frame, int64_t apart) {
    const int64_t *u = frame->plane[1].step, *v = frame->plane[2].step;
    return u[RS_VERTICAL] == v[RS_VERTICAL] && u[RS_HORIZONTAL] == 2 * apart && v[RS_HORIZONTAL] == 2 * apart &&
           rs_abs(rs_chroma_apart(frame)) == apart;
}
