/* The kernels of a warp. They take a tile of the result as one list of pixels, row after row. Its positions in the
 * source become offsets and fractions, and those become blended pixels. They do not handle the image's edge: see
 * window.h.
 *
 * A position is in 32nds of a pixel. Every list has room for RS_WARP_SLACK more entries, which the kernels may use. */
#pragma once

#include "../kernels/kernels.h"
#include "matrix.h"

enum { RS_FRACTION_BITS = 5, RS_WHOLE = 1 << RS_FRACTION_BITS, RS_WARP_SLACK = 64 };

/* An affine position is the sum of a column's term and a row's, each in 1024ths of a pixel. */
enum { RS_TERM_BITS = 10 };

/* The most channels that are blended together, and the most columns in a tile. */
enum { RS_WARP_GROUP = 4, RS_WIDEST_TILE = 128 };

/* The lists and the source of a tile of this size fit in the L1 cache together. */
enum { RS_TILE_PIXELS = 1024 };

/* The two coordinates, in the order in which a matrix has them. */
enum { RS_X, RS_Y };

/* A rectangle of the result's pixels. */
typedef struct {
    int64_t left, top, width, height;
} rs_tile;

/* A rectangle of the source's pixels, from `low` to `high` inclusive in each coordinate. */
typedef struct {
    int32_t low[2], high[2];
} rs_bounds;

/* Computes the positions of a perspective tile. OpenCV starts its sums afresh in each block of columns, which decides
 * ties. A tile lies within one such block, which starts at column `block`. */
typedef void rs_project_kernel(const rs_map *inverse, int64_t block, rs_tile, int32_t *const *position);

/* Where the taps of a tile lie, and how they are weighed. */
typedef struct {
    /* Pixel (x, y) lies at `data` + (x - bounds.low[RS_X]) * step[RS_X] + (y - bounds.low[RS_Y]) * step[RS_Y]. */
    const uint8_t *data;
    rs_bounds bounds; /* the whole part of each position is clamped to these */
    int32_t step[2];
    int channels, channel_step;
    bool cubic;
} rs_sampling;

typedef struct {
    int64_t width, height;
    const int32_t *column[2], *row[2]; /* the terms of an affine tile; else `row` is NULL, and `column` the positions */
    /* The result, which may take the place of the positions. An offset is from `data` to the tap at the whole part.
     * A cubic fraction is the index of its weights, y * RS_WHOLE + x. A linear one is four bytes, from the lowest:
     * the left and the right weight, and four times the upper and the lower. */
    int32_t *offset, *fraction;
} rs_addressing;

typedef void rs_address_kernel(const rs_sampling *, const rs_addressing *);

/* Writes `count` dense pixels, and may write up to RS_OVERRUN bytes past them. */
typedef void rs_sample_kernel(const rs_sampling *, const int32_t *offset, const int32_t *fraction, int64_t count,
                              uint8_t *dst);

/* Blends vertically between two rows of n 16-bit horizontal sums, `fraction` of the way from the upper to the lower. It
 * may write up to RS_OVERRUN bytes past the row. */
typedef void rs_join_kernel(const uint8_t *upper, const uint8_t *lower, int fraction, int64_t n, uint8_t *dst);

RS_INLINE int rs_taps_of(bool cubic) { return cubic ? 4 : 2; }

/* How many taps lie before the whole part of the position. */
RS_INLINE int rs_taps_before(bool cubic) { return cubic; }

/* Each row of a pixel's taps is one load of this many bytes, which starts at their lowest byte. */
RS_INLINE int rs_load_bytes(bool cubic, int64_t channels) { return cubic ? 16 : channels > 1 ? 8 : 4; }

/* If a row of linear taps does not fit in that load, they lie "apart", and each has a load of this many bytes. */
enum { RS_TAP_BYTES = 4 };

/* The bytes that so many adjacent taps span. */
RS_INLINE int64_t rs_bytes_of_taps(const rs_sampling *s, int taps) {
    return (taps - 1) * rs_abs(s->step[RS_X]) + (s->channels - 1) * rs_abs(s->channel_step) + 1;
}

RS_INLINE bool rs_taps_lie_apart(const rs_sampling *s) {
    return rs_bytes_of_taps(s, rs_taps_of(s->cubic)) > rs_load_bytes(s->cubic, s->channels);
}

/* The offset from the tap at the whole part to the start of the first row's load. */
RS_INLINE int64_t rs_load_start(const rs_sampling *s) {
    const int64_t first = -rs_taps_before(s->cubic) * ((int64_t)s->step[RS_X] + s->step[RS_Y]);
    const int64_t along_row = rs_taps_lie_apart(s) ? 0 : (rs_taps_of(s->cubic) - 1) * s->step[RS_X];
    return first + rs_min(along_row, 0) + rs_min((s->channels - 1) * s->channel_step, 0);
}

/* OpenCV's weights, in units of 2^-15, as [fraction][tap's row][tap's column]. rs_make_cubic_weights fills them
 * once. */
enum { RS_CUBIC_BITS = 15 };
extern int16_t rs_cubic_weights[RS_WHOLE * RS_WHOLE][4][4];
void rs_make_cubic_weights(void);

typedef struct rs_warp_kernels {
    const char *name;
    rs_project_kernel *project;
    rs_address_kernel *find_addresses;
    rs_sample_kernel *linear, *cubic;
    rs_join_kernel *join_rows;
} rs_warp_kernels;

RS_INLINE void rs_blend_tile(const rs_warp_kernels *kernels, const rs_sampling *s, const rs_addressing *a,
                             uint8_t *dst) {
    kernels->find_addresses(s, a);
    (s->cubic ? kernels->cubic : kernels->linear)(s, a->offset, a->fraction, a->width * a->height, dst);
}

extern const rs_warp_kernels rs_portable_warp_kernels;

/* Rounds to the nearest integer, ties to even, modulo 2^32, for |value| < 2^51. It works because doubles near this sum
 * are consecutive whole numbers. */
RS_INLINE int32_t rs_round_to_word(double value) {
    const double shifted = value + 0x1.8p52;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return (int32_t)(uint32_t)bits;
}
