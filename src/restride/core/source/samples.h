/* Some columns of one plane of a frame, as the bytes that `decode` takes, whatever their depth and their strides. */
#pragma once

#include "strip.h"

typedef struct {
    const rs_kernels *kernels;
    rs_plane plane;
    int extra_bits;
    int64_t count; /* of bytes in a row of the result */

    /* The stored samples are read where they lie, unless they are picked from a row or transposed in a strip. */
    rs_picks picks;
    uint8_t *picked;
    rs_strip *strip;
    uint8_t *narrowed; /* where words become bytes; or NULL */

    int64_t row, before;  /* that was wanted last, and the one before it */
    const uint8_t *bytes; /* of that row */
    int64_t pairs_ahead;  /* the prefetch distance in pairs of rows; it is longer for short rows */
    int64_t ahead;        /* from those to the ones that will be wanted soon; 0 if they are in the cache anyway */
} rs_samples;

/* Which samples of a plane are wanted. */
typedef struct {
    int plane;
    const int64_t *column;
    int64_t count;
    bool paired;  /* U and V of each, in the order of their memory */
    int64_t rows; /* about how many will be read */
} rs_wanted_samples;

/* `twin` is NULL, or the same columns of another plane, with which these may share work. */
void rs_open_samples(rs_samples *samples, rs_row_context *context, rs_wanted_samples wanted, const rs_samples *twin);

/* For rs_samples_of_row. */
void rs_fetch_samples(rs_samples *samples, int64_t row);

/* Any row of the plane that the view has. The bytes stay until another row of these, or of their twin, is wanted. */
RS_INLINE const uint8_t *rs_samples_of_row(rs_samples *samples, int64_t row) {
    if (samples->row != row) rs_fetch_samples(samples, row);
    return samples->bytes;
}

/* Whether every row's bytes are the frame's own. */
RS_INLINE bool rs_samples_stay(const rs_samples *s) { return !s->strip && !s->picked && !s->narrowed; }

/* Each step that they take, as "pick_y[avx2, 3 windows]+narrow_y[avx2]+". */
void rs_print_samples(const rs_samples *samples, const char *planes, rs_text *text);
