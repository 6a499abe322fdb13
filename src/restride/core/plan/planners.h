/* Each planner offers the plans that it can make, with an estimate of their cycles, and the cheapest stays.
 * Calls run one way: choose.c, staged.c, then value.c or move.c, then gather.c; and all use plan.c. */
#pragma once

#include <math.h>

#include "costs.h"
#include "plan.h"

/* It is passed by value, so the nests that a planner borrows are free again when it returns. */
typedef struct {
    rs_plan **best; /* starts as NULL */
    const rs_kernels *kernels;
    double runs;    /* how often the plan is expected to run */
    rs_nest *spare; /* on the heap, since a thread's stack may be as small as 32 KiB */
} rs_search;

/* The most that are borrowed at once: one by choose.c, two by staged.c, one by move.c and two by gather.c. */
enum { RS_SPARE_NESTS = 6 };

RS_INLINE rs_nest *rs_borrow_copy(rs_search *search, const rs_nest *nest) {
    rs_nest_copy(search->spare, nest);
    return search->spare++;
}

/* Whether the best plan so far leaves enough to gain. */
RS_INLINE bool rs_worth_searching(rs_search search, double cost) {
    return !*search.best || (*search.best)->cost * search.runs > cost;
}

RS_INLINE bool rs_would_win(rs_search search, double cost) {
    return cost < (*search.best ? (*search.best)->cost : INFINITY);
}

/* Whether a formula could be a table, and the kernels look up in one. */
RS_INLINE bool rs_can_look_up(rs_search search, const rs_formula *f) {
    return f && search.kernels->look_up && rs_size(f->src) == 1 && rs_size(f->dst) == 1 && f->columns > 0;
}

/* A plan that hands the two inner loops whole to a kernel; NULL when memory runs out. */
rs_plan *rs_plan_new(rs_strategy strategy, const char *name, const rs_nest *nest, double cost);

/* Makes a finished draft the best plan. */
void rs_plan_accept(rs_search search, rs_plan *plan);

/* Both at once, for a plan that the caller cannot fail to finish. NULL unless it is the best so far. */
rs_plan *rs_consider_plan(rs_search search, rs_strategy strategy, const char *name, const rs_nest *nest, double cost);

/* Cuts loop `index` into even tiles of at most about `iterations`. */
void rs_plan_tile(rs_plan *plan, int index, int64_t length);

/* How many of the inner loops one tile takes whole. */
int rs_count_whole_loops(const rs_plan *plan);

/* The loop from `first` outwards that steps through the source more closely than loop 0, if it comes
 * back to the same cache lines; else -1. */
int rs_find_reuse(const rs_nest *nest, int first);

/* The cycles lost if an outer loop comes back to source lines that the two inner ones have left,
 * and may have pushed out of the L1 cache. */
double rs_revisit_cost(const rs_nest *nest);

/* Each takes a simplified nest. */
void rs_consider_moves(rs_search search, const rs_nest *nest, int64_t itemsize);
void rs_consider_gathers(rs_search search, const rs_nest *nest, int64_t itemsize);
void rs_consider_values(rs_search search, const rs_nest *nest, const rs_formula *formula);
void rs_consider_staged(rs_search search, const rs_nest *nest, int64_t itemsize, const rs_formula *formula);
