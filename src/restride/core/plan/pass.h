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
    unsigned iterations; /* of all loops so far; counted only if the worker checks for interrupts */
    rs_prefetch ahead;   /* the next tile's source */
    bool expanded;       /* memory->expanded holds the constants for these indices: */
    int64_t expanded_at[RS_OPERANDS];
} rs_thread_state;

/* One pass over a plan's tiles. Unless `cut` is -1, that loop runs only over [first, end). */
typedef struct {
    const rs_plan *plan;
    const uint8_t *src;
    uint8_t *dst;
    const rs_formula *formula;
    rs_thread_state *thread;
    int cut;
    int64_t first, end;
} rs_pass;

/* tiles.c: runs a pass, with each operand moved on by its entry of `origin`. */
void rs_run_pass(const rs_pass *pass, const int64_t *origin);

/* constants.c: runs one tile of an RS_VALUE plan. `at` has each operand's offset. */
void rs_run_value(const rs_pass *pass, const int64_t *at, rs_loop2d *loops);
