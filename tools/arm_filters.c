/* Runs the NEON filter that the core chooses for this CPU, compares its bytes with a plain loop's, and prints its name.
 * With an argument, it runs the one with dot products whatever the CPU has. See compile_arm.sh.
 *
 * The filters are the only kernels that use instructions beyond ARMv8.0. They compile in a small part of the time
 * that all of isa/neon.c takes. */
#include <stdio.h>

#include "isa/neon.h"

#include "isa/neon_colours.inc"
#include "isa/neon_scores.inc"
#include "kernels/block.inc"
#include "kernels/squares.inc"

#include "kernels/filter.inc"

/* isa/dispatch.c chooses among these. */
const rs_kernels rs_neon_kernels = {"plain", .strip = strip, .filter = filter};
const rs_kernels rs_neon_dot_kernels = {"dots", .filter = filter_by_dots};
const rs_kernels rs_neon_nodot_kernels, rs_scalar_kernels;

enum { MOST_TAPS = 23 };

static bool is_right(const rs_kernels *kernels, bool split, int taps) {
    const int bits = split ? RS_SPLIT_BITS : 14;
    uint8_t lines[MOST_TAPS][STRIP], got[STRIP];
    rs_weight_pair pairs[MOST_TAPS / 2 + 1] = {0};
    int32_t sums[STRIP] = {0};
    for (int tap = 0; tap < taps; tap++) {
        /* Every third weight is negative, and all of them add up to about 1. */
        const int32_t weight = (tap % 3 == 2 ? -1 : 2) * ((1 << bits) / (taps + 1)) + 37 * tap;
        rs_weight_pair *pair = &pairs[tap / 2];
        pair->low[tap % 2] = (int16_t)weight;
        pair->high[tap % 2] = pair->high[tap % 2 + 2] = (int8_t)((weight - (int16_t)weight) / 65536);
        for (int i = 0; i < STRIP; i++) {
            lines[tap][i] = (uint8_t)((tap + 3) * (i + 5) * 29);
            sums[i] += lines[tap][i] * weight;
        }
    }
    kernels->filter(&(rs_filtering){split ? RS_SPLIT_WEIGHTS : RS_SHORT_WEIGHTS, .bits = bits, .outputs = 1,
                                    .reach = &(rs_reach){0, taps}, .weights = (const uint8_t *)pairs, .src = lines[0],
                                    .line_step = STRIP, .groups = 1, .dst = got});
    for (int i = 0; i < STRIP; i++)
        if (got[i] != rs_clamp((sums[i] + (1 << (bits - 1))) >> bits, 0, UINT8_MAX)) return false;
    return true;
}

int main(int count, RS_UNUSED char **arguments) {
    const rs_kernels *kernels = count > 1 ? &rs_neon_dot_kernels : rs_supported_kernels(0);
    bool right = true;
    for (int taps = 4; taps <= MOST_TAPS; taps++)
        right &= is_right(kernels, false, taps) && is_right(kernels, true, taps);
    puts(right ? kernels->name : "wrong bytes");
    return !right;
}
