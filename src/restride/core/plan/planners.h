/* Each planner considers the plans that it can make, estimates their cycles, and keeps one if it is the cheapest so
 * far. Calls run one way: from choose.c to staged.c, to value.c or move.c, to gather.c. All of them use plan.c. */
#pragma once

#include <math.h>

#include "costs.h"
#include "plan.h"

/* The state of a search. It is passed by value, so the nests that a planner borrows are free again when it returns. */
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

/* Whether the best plan so far is slow enough to justify a search that takes `cost` cycles. */
RS_INLINE bool rs_worth_searching(rs_search search, double cost) {
    return !*search.best || (*search.best)->cost * search.runs > cost;
}

RS_INLINE bool rs_would_win(rs_search search, double cost) {
    return cost < (*search.best ? (*search.best)->cost : INFINITY);
}

/* Whether a formula goes from bytes to bytes, and these kernels can run it as a lookup table. */
RS_INLINE bool rs_can_look_up(rs_search search, const rs_formula *f) {
    return f && search.kernels->look_up && rs_size(f->src) == 1 && rs_size(f->dst) == 1 && f->columns > 0;
}

/* Makes a plan that gives a kernel the two inner loops whole. It returns NULL if memory runs out. */
rs_plan *rs_plan_new(rs_strategy strategy, const char *name, const rs_nest *nest, double cost);

/* Makes a finished plan the best one, and frees the one before. */
void rs_plan_accept(rs_search search, rs_plan *plan);

/* Does both, for a plan that the caller cannot fail to finish. It returns NULL unless the plan is the best so far. */
rs_plan *rs_consider_plan(rs_search search, rs_strategy strategy, const char *name, const rs_nest *nest, double cost);

/* Cuts loop `index` into tiles of `length` iterations, unless the loop is shorter than one and a half tiles. */
void rs_plan_tile(rs_plan *plan, int index, int64_t length);

/* How many of the inner loops one tile takes whole. */
int rs_count_whole_loops(const rs_plan *plan);

/* Finds the loop, from `first` outwards, that takes the shortest steps through the source, if they are shorter than
 * both loop 0's and a cache line. Such a loop reads the same cache lines again. It returns -1 if there is none. */
int rs_find_reuse(const rs_nest *nest, int first);

/* The cycles lost if an outer loop comes back to source lines that the two inner ones have left,
 * and may have pushed out of the L1 cache. */
double rs_revisit_cost(const rs_nest *nest);

/* Each takes a simplified nest. */
void rs_consider_moves(rs_search search, const rs_nest *nest, int64_t itemsize);
void rs_consider_gathers(rs_search search, const rs_nest *nest, int64_t itemsize);
void rs_consider_values(rs_search search, const rs_nest *nest, const rs_formula *formula);
void rs_consider_staged(rs_search search, const rs_nest *nest, int64_t itemsize, const rs_formula *formula);
