#include "affine_terms.h"

/* A precise term has this many bits below a 32nd of a pixel. Positions stay below 2^24 32nds, so that it fits a double,
 * and so that ordinary terms fit in 32 bits. */
enum { LOW_BITS = 24, LOW_MASK = (1 << LOW_BITS) - 1, FARTHEST = 1 << 24 };

/* With a larger error than this, in 32nds, more than one tile in thirty would have a position too close to a tie. */
#define LARGEST_ERROR 0x1p-17

bool rs_is_nearly_affine(const rs_map *inverse, const int64_t *extent, rs_affine_fit *fit) {
    const double *last = inverse->at[2], w = fabs(last[2]);
    const double width = (double)extent[RS_X], height = (double)extent[RS_Y];
    if (!(w > 0x1p-200 && w < 0x1p200)) return false; /* so that no product overflows or loses bits that matter */
    /* This is how much w changes across the result, relative to itself, plus some 30 roundings. */
    const double relative_error = 2 * (fabs(last[0]) * width + fabs(last[1]) * height) / w + 0x1p-48;
    fit->gain = RS_WHOLE / last[2];
    for (int k = RS_X; k <= RS_Y; k++) {
        const double *row = inverse->at[k], magnitudes[] = {fabs(row[0]), fabs(row[1]), fabs(row[2])};
        const double farthest = rs_along_row(magnitudes, width, height) * fabs(fit->gain) + 1;
        memcpy(fit->at[k], row, sizeof fit->at[k]);
        fit->error[k] = farthest * relative_error;
        if (!(farthest < FARTHEST && fit->error[k] < LARGEST_ERROR)) return false;
    }
    return true;
}

/* Separate axes */

/* Whether every number within `error` of a position rounds as that does. */
static bool is_clear_of_ties(double position, double error) {
    return fabs(position - rs_round_to_word(position)) + error <= 0.5;
}

/* This is rs_separate_axes for coordinate k. If the matrix has exact zeros, the sums here are those of the
 * perspective arithmetic, and so even ties agree. */
static bool separate(const rs_map *inverse, int k, const int64_t *extent, int64_t block, rs_affine_fit *fit,
                     int32_t *column) {
    double *row = fit->at[k], change[2];
    for (int along = RS_X; along <= RS_Y; along++) change[along] = fabs(row[along] * fit->gain) * (double)extent[along];
    const int along = change[RS_X] > change[RS_Y] ? RS_X : RS_Y, other = 1 - along;
    const bool exact = row[other] == 0 && inverse->at[2][0] == 0 && inverse->at[2][1] == 0;
    const double error = exact ? 0 : fit->error[k] + change[other];
    /* Terms must be monotonic, which they are if a step is far larger than a rounding error. */
    if (change[other] > LARGEST_ERROR || fabs(row[along] * fit->gain) < LARGEST_ERROR) return false;

    row[other] = 0;
    const int32_t first = rs_separate_row_term(fit, k, 0);
    bool clear = true;
    for (int64_t start = 0; along == RS_X && start < extent[RS_X]; start += block) {
        const double sum = row[0] * (double)start + row[2];
        for (int i = 0, count = (int)rs_min(block, extent[RS_X] - start); i < count; i++) {
            const double position = (sum + row[0] * i) * fit->gain;
            column[start + i] = rs_round_to_word(position) * (1 << (RS_TERM_BITS - RS_FRACTION_BITS)) - first;
            clear &= is_clear_of_ties(position, error);
        }
    }
    if (along == RS_X) return clear;
    memset(column, 0, (size_t)extent[RS_X] * sizeof *column);
    for (int y = 0; !exact && y < extent[RS_Y]; y++)
        clear &= is_clear_of_ties((row[1] * y + row[2]) * fit->gain, error);
    return clear;
}

bool rs_separate_axes(const rs_map *inverse, const int64_t *extent, int64_t block, rs_affine_fit *fit,
                      int32_t *const *column) {
    rs_affine_fit separated = *fit;
    for (int k = RS_X; k <= RS_Y; k++)
        if (!separate(inverse, k, extent, block, &separated, column[k])) return false;
    *fit = separated;
    return true;
}

/* Precise terms. A position is near a tie where the low words of its terms add up to nearly 2^LOW_BITS. A small bitmap
 * of the columns' low words rules that out for most rows, with one lookup. */

enum { BUCKET_SHIFT = 11, BUCKETS = 1 << (LOW_BITS - BUCKET_SHIFT) };

struct rs_precise_terms {
    rs_affine_fit fit;
    int32_t *high[2], *low[2]; /* of each column */
    int32_t margin[2];         /* the error in units of the low word, which is far less than a bucket */
    uint8_t occupied[2][BUCKETS / 8];
};

/* Rounds 32nds to a term, as rs_round_to_word does. A column past the result's last may be out of range, and wraps. */
static int64_t precise_term(double position) {
    const double shifted = position * (1 << LOW_BITS) + 0x1.8p52;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return (int64_t)(bits - UINT64_C(0x4338000000000000));
}

static int bucket_of(int32_t low) { return (low & LOW_MASK) >> BUCKET_SHIFT; }

rs_precise_terms *rs_open_precise_terms(rs_arena *arena, const rs_affine_fit *fit, int64_t width) {
    rs_precise_terms *p = rs_arena_alloc(arena, 1, sizeof *p);
    *p = (rs_precise_terms){.fit = *fit};
    for (int k = RS_X; k <= RS_Y; k++) {
        int32_t *high = p->high[k] = rs_arena_alloc(arena, width + RS_WARP_SLACK, sizeof *high);
        int32_t *low = p->low[k] = rs_arena_alloc(arena, width + RS_WARP_SLACK, sizeof *low);
        const double step = fit->at[k][0] * fit->gain;
        p->margin[k] = (int32_t)(fit->error[k] * (1 << LOW_BITS)) + 2; /* each of two terms is rounded by a half */
        for (int x = 0; x < width + RS_WARP_SLACK; x++) {
            const int64_t term = precise_term(step * x);
            high[x] = (int32_t)(term >> LOW_BITS);
            low[x] = (int32_t)(term & LOW_MASK);
        }
        for (int64_t x = 0; x < width; x++)
            for (int side = -1; side <= 1; side += 2) {
                const int bucket = bucket_of(low[x] + side * p->margin[k]);
                p->occupied[k][bucket / 8] |= (uint8_t)(1 << bucket % 8);
            }
    }
    return p;
}

static bool has_near_tie(const rs_precise_terms *p, int k, rs_tile tile, int32_t row_low) {
    const int bucket = bucket_of(-row_low);
    if (!(p->occupied[k][bucket / 8] >> bucket % 8 & 1)) return false;
    int near = 0;
    for (int64_t x = tile.left; x < tile.left + tile.width; x++)
        near |= ((p->low[k][x] + row_low + p->margin[k]) & LOW_MASK) <= 2 * p->margin[k];
    return near;
}

bool rs_find_precise_terms(const rs_precise_terms *p, rs_tile tile, rs_row_terms *rows, rs_addressing *a) {
    for (int k = RS_X; k <= RS_Y; k++) {
        const double *row = p->fit.at[k];
        for (int64_t y = 0; y < tile.height; y++) {
            const double position = (row[1] * (double)(tile.top + y) + row[2]) * p->fit.gain;
            const int64_t term = precise_term(position) + (1 << (LOW_BITS - 1)); /* with the half that rounds a sum */
            const int32_t low = (int32_t)(term & LOW_MASK);
            if (has_near_tie(p, k, tile, low)) return false;
            rows->term[k][y] = (int32_t)(term >> LOW_BITS);
            rows->carry_above[k][y] = LOW_MASK - low;
        }
    }
    for (int k = RS_X; k <= RS_Y; k++) {
        a->column[k] = p->high[k] + tile.left;
        a->column_low[k] = p->low[k] + tile.left;
        a->row[k] = rows->term[k];
        a->carry_above[k] = rows->carry_above[k];
    }
    return true;
}
