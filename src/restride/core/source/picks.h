/* The tables of the pick kernels. */
#pragma once

#include "image.h"

/* Gives `picks` its size and its kernels, with tables if it can have them and they pay for about so many `rows`.
 * Bytes [0, readable) of a row may be read, and always those from the lowest wanted to the highest. */
rs_picks rs_make_picks(rs_row_context *context, rs_picks picks, int64_t readable, int64_t rows);

/* Writes two bytes for each of `channels`, and up to six more. */
RS_INLINE void rs_repeat_pair(uint8_t *out, int64_t channels, const uint8_t *pair) {
    uint16_t both;
    memcpy(&both, pair, sizeof both);
    const uint64_t four = both * UINT64_C(0x0001000100010001);
    for (int64_t c = 0; c < channels; c += 4) memcpy(out + 2 * c, &four, sizeof four);
}

/* Arranges the tables in place, as the kernels want them. */
rs_blend rs_make_blend(rs_picks pairs, uint8_t *high, uint8_t *low);

/* The same from the weights of each pixel's two taps, which all its channels share. */
rs_blend rs_blend_with_weights(rs_arena *arena, rs_picks pairs, const int32_t *weight);

/* As "name[avx2, 3 windows]". */
void rs_print_picks(const char *name, const rs_picks *picks, rs_text *text);
