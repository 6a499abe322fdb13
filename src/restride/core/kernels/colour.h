/* The arguments of the kernels that make gray and YUV of RGB. They write nothing outside their rows. */
#pragma once

#include "../types.h"

/* Rows of red, green and blue. The steps are in bytes. */
typedef struct {
    const uint8_t *red;
    int64_t pixel_step, colour_step, pitch;
    /* A hint: memory that will be wanted soon lies `ahead` bytes on, and `ahead_step` more for each further plane. */
    int64_t ahead, ahead_step;
} rs_rgb_rows;

/* Whether the kernels can read such bytes: three dense planes, or pixels of three or four bytes in either order. */
RS_INLINE bool rs_is_readable_rgb(rs_rgb_rows rgb) {
    return rgb.pixel_step == 1 || ((rgb.pixel_step == 3 || rgb.pixel_step == 4) && rs_abs(rgb.colour_step) == 1);
}

/* The pixels at the end of a row that only the portable kernels may take. A vector kernel loads all four bytes of a
 * pixel, and the fourth of the last may lie outside the source. */
RS_INLINE int64_t rs_spare_pixels(rs_rgb_rows rgb) { return rgb.pixel_step == 4; }

/* The weights of red, green and blue, with `bits` of fraction, which is 15 or 16:
 *
 *     byte = black + ((weight[0] * R + weight[1] * G + weight[2] * B + (1 << (bits - 1))) >> bits)
 *
 * The vector kernels work in 16-bit lanes, and so split each weight into its top 8 bits and the rest. The rests must
 * add up to an even number that is 256 at most. */
typedef struct {
    int32_t weight[3], black;
} rs_luma_weights;

enum { RS_GRAY_BITS = 16, RS_YUV_BITS = 15 };

/* The weights of red and blue in U or V. That of green brings their sum to 0, so that gray has no colour. With R, G and
 * B summed over four pixels, and the result saturated:
 *
 *     byte = 128 + ((red * (R - G) + blue * (B - G) + (1 << 16)) >> 17)
 *
 * Where only one or two pixels share a sample, each counts four times or twice. */
typedef struct {
    int32_t red, blue;
} rs_chroma_weights;

typedef struct {
    rs_luma_weights y;
    rs_chroma_weights chroma[2]; /* U and V */
} rs_yuv_weights;

/* One row of chroma, and the luma that shares it. */
typedef struct {
    rs_yuv_weights weights;
    rs_rgb_rows rgb;
    int64_t n, rows; /* 1 or 2 rows, of n pixels */
    bool shared;     /* each chroma sample serves two columns */
    bool paired;     /* U and V are interleaved, in either order; else each is dense */
    uint8_t *y, *chroma[2];
    int64_t y_pitch;
} rs_rgb_to_yuv;

/* Luma of the limited range is stretched to min((max(Y - 16, 0) * RS_STRETCH_GAIN + (1 << 13)) >> 14, 255). That is
 * (Y - 16) * 255 / 219, rounded and clamped, for every byte. */
enum { RS_LIMITED_BLACK = 16, RS_STRETCH_GAIN = 19077, RS_STRETCH_BITS = 14 };
