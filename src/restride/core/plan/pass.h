/* What the files that run plans share. */
#pragma once

#include "plan.h"

typedef struct {
    uint8_t tiles[RS_TILE_BYTES];
    float expanded[RS_EXPANDED_FLOATS];
} rs_scratch;

/* What stays with a thread from one tile to the next. */
typedef struct {
    rs_scratch *memory;
    rs_worker worker;
    unsigned iterations; /* of all loops so far, if the seat has a watch */
    rs_prefetch ahead;   /* the next tile's source */
    bool expanded;       /* memory->expanded holds the constants for these indices: */
    int64_t expanded_at[RS_OPERANDS];
} rs_thread_state;

/* One pass over a plan's tiles, with loop `cut`, unless that is -1, cut down to [first, end). */
typedef struct {
    const rs_plan *plan;
    const uint8_t *src;
    uint8_t *dst;
    const rs_formula *formula;
    rs_thread_state *thread;
    int cut;
    int64_t first, end;
} rs_pass;

/* tiles.c: with each stream moved on by `origin`. */
void rs_run_pass(const rs_pass *pass, const int64_t *origin);

/* constants.c: one tile of a plan of RS_VALUE, whose streams are `at` these places. */
void rs_run_value(const rs_pass *pass, const int64_t *at, rs_loop2d *loops);
