/* The arguments of the kernels that resize and decode rows. Their results go to the core's own buffers, so some may
 * write up to RS_OVERRUN bytes past the end of a row. */
#pragma once

#include "../types.h"

enum { RS_OVERRUN = 128 };

/* Picking: any list of elements from one row. */

/* A window is one load that a shuffle picks from. Windows serve only offsets closer to 0 than RS_FARTHEST_PICK, so that
 * their differences fit in int32. */
enum { RS_MAX_WINDOWS = 8, RS_FARTHEST_PICK = 1 << 29 };

/* This takes the place of a number of windows if the picks are at least two vectors of adjacent bytes, which need no
 * tables. */
enum { RS_ADJACENT = RS_MAX_WINDOWS + 1 };

typedef struct rs_kernels rs_kernels;

/* The elements to pick, in the order [pixel][channel][tap]. */
typedef struct {
    int64_t pixels, channels, channel_step, taps, itemsize;
    const int64_t *offset;     /* [pixel][tap]: of channel 0 */
    int64_t bytes;             /* in all */
    const rs_kernels *kernels; /* the instruction set that can run these picks */
    /* The tables for the vector kernels, unless `windows` is 0. Each shuffle span of the result picks from that many
     * windows. The tables are padded to a whole number of pairs of vectors. */
    int windows;
    const int32_t *window; /* [vector][window][span]: where to load from */
    const uint8_t *index;  /* [byte]: a span's bytes * the window + the byte within it */
} rs_picks;

/* A search for the fewest windows that hold each group of bytes of a result. A window is as long as a shuffle's
 * span. */
typedef struct {
    const int32_t *wanted; /* where each byte lies */
    int64_t bytes;         /* a whole number of rs_kernels.block */
    int group;             /* the bytes that share their windows: a span or a vector */
    int32_t last_start;    /* no window starts after this */
    int32_t *start;        /* the result, as [group][RS_MAX_WINDOWS] */
    uint8_t *index;        /* also the result, as in rs_picks */
} rs_window_search;

/* Blending: OpenCV's bilinear arithmetic, whose weights are in units of 2^-11.
 *
 *     horizontal  wide = (left * w0 + right * w1) >> 4
 *     vertical    byte = ((upper * w0 >> 16) + (lower * w1 >> 16) + 2) >> 2
 */

enum { RS_BLEND_ONE = 2048 };

typedef struct {
    rs_picks pairs; /* the left and the right byte of each sample */
    /* Each byte's weight, as 16 * high + low. With `high` NULL, all four weights of a sample are a half. */
    const uint8_t *high, *low;
} rs_blend;

typedef struct {
    const uint8_t *upper, *lower;
    int upper_weight, lower_weight;
    int64_t ahead; /* bytes to the rows that come next */
} rs_row_pair;

/* The kernels that pick, for one number of windows. `ahead` is a hint: the bytes to a row that will be wanted soon. */
typedef struct {
    void (*pick)(const rs_picks *, const uint8_t *row, int64_t ahead, uint8_t *dst);
    void (*blend_horizontal)(const rs_blend *, const uint8_t *row, int64_t ahead, uint8_t *wide); /* needs weights */
    void (*blend_both)(const rs_blend *, const rs_row_pair *rows, uint8_t *dst);
} rs_pickers;

/* Filtering: weighted sums of whole lines. In the vertical pass, the lines are the image's rows. In the horizontal
 * pass, rs_kernels.block rows are first transposed into a strip, whose lines are their columns. */

typedef enum {
    RS_SPLIT_WEIGHTS,   /* bytes to bytes, by rs_weight_pair */
    RS_SHORT_WEIGHTS,   /* the same, with no high parts */
    RS_BYTES_TO_FLOATS, /* float32 weights, summed in order */
    RS_FLOATS_TO_BYTES,
    RS_FLOATS_TO_FLOATS,
    RS_BYTES_TO_SUMS, /* no weights: int32 sums, which end as rint(sum * scale) */
    RS_SUMS_TO_BYTES, /* only the scalar kernel takes a total that does not fit int32 */
} rs_filter_arithmetic;

/* Pillow's weights have this many bits of fraction. Each is split into 65536 * high + low. The products of the
 * high parts count only modulo 2^16, so they are summed in half as many registers. */
enum { RS_SPLIT_BITS = 22 };

/* The weights of two taps. */
typedef struct {
    int16_t low[2];
    int8_t high[4]; /* the two high parts, stored twice */
} rs_weight_pair;

RS_INLINE bool rs_is_fixed(rs_filter_arithmetic w) { return w == RS_SPLIT_WEIGHTS || w == RS_SHORT_WEIGHTS; }
RS_INLINE bool rs_is_real(rs_filter_arithmetic w) {
    return w == RS_BYTES_TO_FLOATS || w == RS_FLOATS_TO_BYTES || w == RS_FLOATS_TO_FLOATS;
}
RS_INLINE int rs_input_size(rs_filter_arithmetic w) {
    return w == RS_FLOATS_TO_BYTES || w == RS_FLOATS_TO_FLOATS || w == RS_SUMS_TO_BYTES ? 4 : 1;
}
RS_INLINE int rs_output_size(rs_filter_arithmetic w) {
    return w == RS_BYTES_TO_FLOATS || w == RS_FLOATS_TO_FLOATS || w == RS_BYTES_TO_SUMS ? 4 : 1;
}

/* The lines that have a weight in one output. */
typedef struct {
    int32_t first, taps;
} rs_reach;

/* The source of the next strip, which has more rows than a processor's own prefetcher follows. It is prefetched a few
 * cache lines at a time, since a burst would fill the core's miss buffers and stall it. */
typedef struct {
    uintptr_t start;
    int64_t pitch, columns; /* of cache lines, in rs_kernels.block rows */
} rs_next_strip;

typedef struct {
    rs_filter_arithmetic arithmetic;
    int bits;    /* of the fraction in fixed-point weights */
    float scale; /* for RS_SUMS_TO_BYTES */

    int64_t outputs;
    const rs_reach *reach;
    const uint8_t *weights; /* four bytes a tap, for an even number of taps */
    int64_t weights_pitch;

    /* A line is `groups` runs of rs_kernels.block elements. The last is moved back by `overlap`, on both sides. */
    const uint8_t *src; /* where line `src_line` starts */
    int64_t src_line, line_step, groups, group_step, overlap;
    uint8_t *dst;       /* dense */
    rs_next_strip next; /* a hint */
} rs_filtering;

/* Decoding. With L = max(Y - black, 0) * y + 2^19, u = U - 128 and v = V - 128, each saturated to a byte:
 *
 *     R = (L + rv * v) >> 20     G = (L + gu * u + gv * v) >> 20     B = (L + bu * u) >> 20
 */

enum { RS_MATRIX_BITS = 20 };

typedef struct {
    int32_t black, y, rv, gu, gv, bu;
} rs_matrix;

/* With U and V exchanged as well, this matrix makes the first colour blue and the last one red. */
RS_INLINE rs_matrix rs_matrix_for_bgr(rs_matrix m) { return (rs_matrix){m.black, m.y, m.bu, m.gv, m.gu, m.rv}; }

typedef struct {
    rs_matrix matrix;
    int64_t n;
    bool shared;         /* each chroma sample serves two pixels */
    bool paired;         /* U and V are interleaved, in either order, as in NV12 */
    bool to_interleaved; /* the output is interleaved, with green in the middle */
    const uint8_t *y, *u, *v;
    uint8_t *rgb[3];
    int64_t rows, y_pitch, rgb_pitch; /* 1 row; or 2 interleaved ones that share their chroma */
    int64_t ahead[3];                 /* a hint: the bytes from each of y, u and v to a row that will be wanted soon */
} rs_decoding;

/* This is one cache line. */
enum { RS_TRANSPOSED_BYTES = 64 };

/* Element i of each of a list of runs, which are RS_TRANSPOSED_BYTES long, becomes dense line i. */
typedef struct {
    const uint8_t *src;
    const int64_t *offset;  /* of each run */
    int64_t runs, itemsize; /* 16 or more; and 1 or 2 */
    uint8_t *dst;
    int64_t pitch;
    int64_t ahead; /* a hint: the bytes from each run to what will be wanted next */
} rs_transposing;
