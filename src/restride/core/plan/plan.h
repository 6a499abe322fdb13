/* A plan says how to run one loop nest: which kernel, on which two loops, in what tiles. It holds no address and no
 * constant, and never changes, so threads and calls can share it. */
#pragma once

#include "../kernels/kernels.h"
#include "../pool.h"
#include "nest.h"

typedef enum {
    RS_MOVE,   /* one of the move kernels */
    RS_GATHER, /* the gather kernel; an element is one byte pattern */
    RS_VALUE,  /* a value kernel; an element is a group of values */
    RS_STAGED, /* each tile passes through up to three plans, by way of buffers in the cache */
} rs_strategy;

/* A thread's scratch memory holds one tile, or two of half the size, and then the constants that are expanded along a
 * row. */
enum { RS_TILE_BYTES = 96 << 10, RS_EXPANDED_FLOATS = (RS_SCRATCH_BYTES - RS_TILE_BYTES) / sizeof(float) };

enum { RS_MAX_PERIOD_LOOPS = 4, RS_MAX_STAGES = 3 };

typedef struct rs_plan {
    rs_strategy strategy;
    const char *name;
    double cost;
    int whole_loops;  /* how many of the inner loops one call takes whole */
    int64_t itemsize; /* bytes in an element of a move */
    int64_t traffic;  /* bytes read and written */
    bool needs_scratch;
    bool in_border;       /* it reads the border's values instead of the source */
    struct rs_plan *next; /* of the same job; or NULL */

    rs_move_kernel *move;

    rs_gather *table;

    rs_formula_kernels value;
    rs_look_up_kernel *look_up; /* if set, `value` only makes its tables */
    int64_t group;              /* values in one iteration of loop 0 */
    int64_t period, cycle;      /* see rs_constants */
    int64_t expanded;           /* the floats in each column of constants that have a period */
    rs_loop channels;           /* of a fused kernel; for any other, its `n` is 0 */
    int period_loops;           /* how many loops one period of the constants spans */

    int64_t next_tile, next_tile_step; /* see rs_prefetch: where the next tile's source lies, if in one run */
    int stages;
    struct rs_plan *stage[RS_MAX_STAGES];

    /* Of these arrays, only the entries in use are ever set. */
    rs_loop period_loop[RS_MAX_PERIOD_LOOPS];
    int64_t tile[RS_MAX_LOOPS];  /* iterations of each loop that one call takes */
    int64_t least[RS_MAX_LOOPS]; /* a shorter last tile is moved back to be this long */
    rs_nest nest;
} rs_plan;

/* Plans a move of `itemsize`-byte elements, or a conversion by any formula of the shape of `formula`. The search goes
 * only as far as pays over that many `runs`. If `kernels` is NULL, the plan is the plain loop, which takes one element
 * at a time and is the tests' reference. It returns NULL if memory runs out. */
rs_plan *rs_choose_plan(const rs_nest *nest, int64_t itemsize, const rs_formula *formula, const rs_kernels *kernels,
                        double runs);

/* Frees it and the plans after it. */
void rs_plan_free(rs_plan *plan);

/* The memory that a plan holds. */
size_t rs_plan_bytes(const rs_plan *plan);

/* run.c. Source and destination must be disjoint, and the worker must have scratch memory if the plan needs it. */

/* What a plan is run on. */
typedef struct {
    const uint8_t *src;
    uint8_t *dst;
    const rs_formula *formula; /* of the shape that was planned for; a move ignores it */
    const uint8_t *border;     /* the border's values, if there is a border */
} rs_operands;

/* About how many cycles it takes, waiting for memory included. */
double rs_run_cost(const rs_plan *plan);

/* Runs it and the plans after it. Large ones are split over the pool. */
void rs_run(const rs_plan *plan, const rs_operands *operands, rs_worker worker);

/* Does the same on this thread alone, in its present floating-point mode, with each operand moved on by `origin`. */
void rs_run_at(const rs_plan *plan, const rs_operands *operands, const int64_t *origin, rs_worker worker);
