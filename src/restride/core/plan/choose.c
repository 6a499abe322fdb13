/* Chooses the cheapest plan for a loop nest. */
#include <stdlib.h>

#include "planners.h"

static void plain_move(const rs_loop2d *p) { memcpy(p->dst, p->src, (size_t)p->itemsize); }

static rs_plan *plain_loop(const rs_nest *nest, int64_t itemsize, const rs_formula *formula) {
    rs_plan *plan = rs_plan_new(formula ? RS_VALUE : RS_MOVE, "plain", nest, 0);
    if (!plan) return NULL;
    plan->tile[0] = plan->tile[1] = 1;
    plan->itemsize = itemsize;
    plan->move = plain_move;
    plan->value = rs_find_scalar_formula_kernels(formula, RS_UNIFORM);
    return plan;
}

/* Loops merge only if the steps of all operands allow it, so this clears the steps of those that index no constant. */
static void clear_unused_operands(rs_nest *nest, const rs_formula *formula) {
    bool used[RS_OPERANDS] = {false};
    for (int k = 0; formula && k < formula->columns; k++) used[formula->column[k].operand] = true;
    for (int s = RS_CONSTANTS; s < RS_OPERANDS; s++)
        for (int i = 0; !used[s] && i < nest->count; i++) nest->loop[i].step[s] = 0;
}

static void finish(rs_plan *plan) {
    plan->whole_loops = rs_count_whole_loops(plan);
    for (int i = 0; i < plan->stages; i++) finish(plan->stage[i]);
}

rs_plan *rs_choose_plan(const rs_nest *whole, int64_t itemsize, const rs_formula *formula, const rs_kernels *kernels,
                        double runs) {
    if (!kernels) return plain_loop(whole, itemsize, formula);
    if (formula) itemsize = rs_size(formula->src);
    if (formula && formula->ops == RS_SAME) formula = NULL;
    rs_nest *const spare = malloc(RS_SPARE_NESTS * sizeof *spare);
    if (!spare) return NULL;
    rs_plan *best = NULL;
    rs_search search = {&best, kernels, runs, spare};
    rs_nest *nest = rs_borrow_copy(&search, whole);
    clear_unused_operands(nest, formula);
    rs_nest_simplify(nest, RS_DST);

    if (formula) rs_consider_values(search, nest, formula);
    else rs_consider_moves(search, nest, itemsize);
    rs_consider_staged(search, nest, itemsize, formula);
    if (best) {
        finish(best);
        const int64_t bytes = itemsize + (formula ? rs_size(formula->dst) : itemsize);
        if (__builtin_mul_overflow(rs_nest_iterations(nest, 0), bytes, &best->traffic)) best->traffic = INT64_MAX;
    }
    free(spare);
    return best;
}
