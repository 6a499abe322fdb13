/* The arguments of the single-pass kernels. Each makes rows of three channels in one loop, from the source's bytes
 * to the result's elements, and writes some of the border as it goes. Memory and arithmetic then overlap, which they
 * seldom do in stages that take turns. They read and write nothing outside their rows. */
#pragma once

#include "rows.h"

/* How a kernel gets its pixels. */
typedef enum {
    RS_COPY,         /* from one dense row of bytes */
    RS_BLEND_WIDE,   /* from two dense rows that rs_pickers.blend_horizontal has made */
    RS_PICK,         /* one tap */
    RS_MEAN_OF_FOUR, /* four taps whose weights are all a half */
    RS_BLEND_COARSE, /* four taps whose horizontal weights are multiples of 16, and so have no low parts */
    RS_BLEND_FINE,   /* any four taps */
    RS_PICK_DECODE,  /* one tap of Y, U and V */
    RS_BLEND_DECODE, /* RS_BLEND_COARSE of Y, U and V, which are then decoded */
    RS_DECODE_BLEND, /* RS_BLEND_FINE of four decoded pixels */
    RS_PASS_KINDS
} rs_pass_kind;

/* Each number of windows has code of its own in every kernel. Four hold the taps of any interleaved pixels, and those
 * of a plane that shrinks by up to 8. */
enum { RS_MOST_PASS_WINDOWS = 4 };

/* The tables that pick vectors of bytes from a row, as those of rs_picks do. The kernel picks a group of vectors at a
 * time, and reads both tables straight through. */
typedef struct {
    int windows;
    const int32_t *window; /* [group][window][vector][span] */
    const uint8_t *index;  /* [group][vector][byte] */
} rs_lookups;

/* What all rows share. A row is made in blocks of rs_kernels.block pixels, of which the last overlaps the one before.
 * A block is made in steps of a vector of pixels. A step makes three vectors: one of each plane, or three of
 * interleaved pixels. */
typedef struct {
    int64_t pixels;   /* at least a block */
    bool interleaved; /* whether a step's three vectors are interleaved */
    /* U and V are picked together, as pairs from the rows of U. Each 128-bit block of the second vector has the first
     * eight pairs of that block's pixels, and the third vector has the rest. */
    bool paired;
    rs_lookups main, chroma; /* `main` serves Y, or all three vectors if nothing is decoded */
    /* A weight for each byte that a blend picks, as in rs_blend, but `high` is multiplied by `weight_sign`.
     * RS_DECODE_BLEND has those of one plane. */
    const uint8_t *high, *low;
    rs_matrix matrix;
    int64_t vector_step; /* in dense rows: the bytes from each of a step's vectors to the next */
} rs_columns;

/* The upper and the lower row of the source. With one tap, only the first counts. */
typedef struct {
    const uint8_t *row[2];
    const uint8_t *later[2]; /* a hint: rows that will be wanted soon */
} rs_tap_rows;

/* One row of the result. */
typedef struct {
    rs_tap_rows from[3]; /* Y, U and V; or only the first, if nothing is decoded */
    int weight[2];
    uint8_t *dst;
    uint8_t *border; /* NULL, or the same columns of a row of the border, which is written along with it */
} rs_pass_row;

/* The constants of the value steps, for one channel. rs_destination says which steps there are:
 *
 *     scales   v = fma(v, scale[0], v * scale[1])
 *     centres  v = v - shift, and then v = fma(v, gain[0], v * gain[1])
 *     neither  v = fma(v, scale[0], shift)
 */
typedef struct {
    float scale[2], shift, gain[2];
} rs_channel_constants;

/* The bytes of the widest vector. */
enum { RS_BORDER_BYTES = 64 };

/* What the result's elements are, and how they lie. */
typedef struct {
    rs_type type; /* RS_U8 for any bytes, RS_F16 or RS_F32 */
    bool interleaved;
    int64_t plane_step;
    bool flips; /* the top bit of each byte, as RS_FLIP does */
    bool scales, centres;
    int64_t left, right;               /* the pixels of the border beside each row */
    rs_channel_constants constants[3]; /* all the same if it is interleaved */
    /* The border's pixels: interleaved, or as planes of RS_BORDER_BYTES. Interleaved floats must all be the same. */
    uint8_t border[3 * RS_BORDER_BYTES];
} rs_destination;

typedef void rs_single_pass_kernel(const rs_columns *, const rs_destination *, const rs_pass_row *, int64_t rows);

typedef struct rs_single_pass_kernels {
    rs_single_pass_kernel *(*find)(rs_pass_kind, const rs_columns *, bool to_floats);
    void (*fill_border)(const rs_destination *, uint8_t *run, int64_t pixels);
    int weight_sign; /* see WEIGHT_SIGN in isa/primitives.md */
} rs_single_pass_kernels;
