/* The kernels that enlarge a row of floats and compare it with a threshold, in tiles. See resize/mask.c. */
#pragma once

#include "../types.h"

/* The outputs in a tile, and the source columns that `compare` takes at a time. */
enum { RS_MASK_TILE = 32, RS_MASK_WORD = 64 };

/* Each output lies `t` of the way from its column to the next. From one output to the next, the column rises by at most
 * 1. */
typedef struct {
    int32_t column[RS_MASK_TILE];
    float t[RS_MASK_TILE];
} rs_mask_tile;

/* A row's last tile is moved back to end with it, and so overlaps the one before. */
RS_INLINE int64_t rs_start_of_mask_tile(int64_t tile, int64_t width) {
    return rs_min(tile * RS_MASK_TILE, width - RS_MASK_TILE);
}

/* Output rows that lie between the same two source rows. */
typedef struct {
    const float *source[2]; /* each may be read for RS_MASK_TILE floats past its last column */
    const float *t;         /* how far each output row lies from the first to the second */
    int64_t rows, width;    /* the width is at least RS_MASK_TILE */
    float threshold;
    const rs_mask_tile *tiles;
    const uint8_t *constant; /* for each tile, the byte that fills it, unless it is listed in `mixed` */
    const int32_t *mixed;    /* the tiles that must be interpolated */
    int64_t mixed_count;
    uint8_t *dst;
    int64_t pitch;
} rs_mask_rows;

typedef struct rs_mask_kernels {
    /* Sets a bit for each float that is above the threshold, for a whole number of words. It returns false if any is
     * NaN or so large that a difference could overflow, and perhaps if their sum is that large. */
    bool (*compare)(const float *row, int64_t words, float threshold, uint64_t *above);
    /* Writes 1 where the interpolated value is above the threshold, and else 0. It writes nothing past a row. */
    void (*write_rows)(const rs_mask_rows *);
} rs_mask_kernels;
