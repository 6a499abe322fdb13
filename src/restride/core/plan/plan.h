/* A plan says how to run one nest: which kernel, on which two loops, in what tiles.
 *
 * Each planner offers the plans that it can make, with an estimate of their cycles, and the
 * cheapest stays. A plan holds no address and never changes, so threads and calls can share it.
 */
#ifndef RS_PLAN_H
#define RS_PLAN_H

#include "../kernels/kernels.h"
#include "../nest.h"
#include "../pool.h"

typedef enum {
    RS_MOVE,   /* one of the move kernels */
    RS_GATHER, /* the gather kernel; an element is one period of its pattern */
    RS_VALUE,  /* a value kernel; an element is one period of the constants */
    RS_STAGED, /* each tile passes through up to three plans, by way of buffers in the L1 cache */
} rs_strategy;

/* A thread's scratch memory: two tiles, and constants laid out along a row. */
enum { RS_TILE_BYTES = 24 << 10, RS_PATTERN_FLOATS = (RS_SCRATCH_BYTES - 2 * RS_TILE_BYTES) / sizeof(float) };

enum { RS_MAX_PATTERN_LOOPS = 4, RS_MAX_STAGES = 3 };

typedef struct rs_plan {
    rs_strategy strategy;
    const char *name;
    double cost;
    rs_nest nest;
    int64_t tile[RS_MAX_LOOPS];  /* turns of each loop that one call takes */
    int64_t least[RS_MAX_LOOPS]; /* a shorter last tile is moved back to be this long */
    int whole_loops;             /* how many of the inner loops one call takes whole */
    int64_t width;               /* bytes in an element, but for RS_VALUE: values */
    int64_t traffic;             /* bytes read and written */
    bool needs_scratch;

    rs_move_kernel *move;

    rs_gather_kernel *gather;
    rs_gather *table;

    rs_value_kernel *value;
    const rs_formula *formula; /* borrowed */
    int64_t period;            /* see rs_constants.period */
    int pattern_loops;         /* the loops that make up one element */
    rs_loop pattern[RS_MAX_PATTERN_LOOPS];

    int64_t next_tile, next_tile_step; /* see rs_prefetch: where the next tile's source lies, if in one piece */
    int stages;
    struct rs_plan *stage[RS_MAX_STAGES];
} rs_plan;

/* Plans a move of `width`-byte elements, or with a formula a conversion. Without `kernels` the plan
 * is the plain loop, one element at a time, that tests compare the others with.
 * Returns NULL when memory runs out. */
rs_plan *rs_plan_new(const rs_nest *nest, int64_t width, const rs_formula *formula, const rs_kernels *kernels);

void rs_plan_free(rs_plan *plan);

/* The memory that a plan holds. */
size_t rs_plan_bytes(const rs_plan *plan);

/* For the planners. `best` starts as NULL. */

/* A plan that hands the two inner loops whole to a kernel; NULL unless it would beat `best`. */
rs_plan *rs_plan_draft(const rs_plan *best, rs_strategy strategy, const char *name, const rs_nest *nest, int64_t width,
                       double cost);

/* Puts a finished draft in the place of `best`. */
void rs_plan_accept(rs_plan **best, rs_plan *draft);

/* Cuts loop `index` into even tiles of at most about `turns`. */
void rs_plan_tile(rs_plan *plan, int index, int64_t turns);

/* The loop from `first` outwards that walks the source more closely than loop 0, if it comes back
 * to the same cache lines; else -1. */
int rs_find_reuse(const rs_nest *nest, int first);

/* The cycles lost if an outer loop comes back to source lines that the two inner ones have left,
 * and may have pushed out of the L1 cache. */
double rs_revisit_cost(const rs_nest *nest);

/* The cycles that a call of a kernel, and a row within one, take before any work is done. */
enum { RS_CALL_COST = 40, RS_ROW_COST = 4 };

/* Each takes a simplified nest. */
void rs_offer_moves(rs_plan **best, const rs_nest *nest, int64_t width, const rs_kernels *kernels);
void rs_offer_gathers(rs_plan **best, const rs_nest *nest, int64_t width, const rs_kernels *kernels);
void rs_offer_values(rs_plan **best, const rs_nest *nest, const rs_formula *formula, const rs_kernels *kernels);
void rs_offer_staged(rs_plan **best, const rs_nest *nest, int64_t width, const rs_formula *formula,
                     const rs_kernels *kernels);

#endif
