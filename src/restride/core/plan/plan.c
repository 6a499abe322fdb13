/* The life of a plan, and what the planners share. */
#include "plan.h"

#include <stdlib.h>
#include <string.h>

rs_plan *rs_plan_draft(const rs_plan *best, rs_strategy strategy, const char *name, const rs_nest *nest, int64_t width,
                       double cost) {
    rs_plan *plan = best && best->cost <= cost ? NULL : malloc(sizeof *plan);
    if (!plan) return NULL;
    *plan = (rs_plan){.strategy = strategy, .name = name, .cost = cost, .nest = *nest, .width = width};
    rs_nest_pad(&plan->nest);
    for (int i = 0; i < plan->nest.count; i++) {
        plan->tile[i] = i < 2 ? plan->nest.loop[i].n : 1;
        plan->least[i] = 1;
    }
    return plan;
}

void rs_plan_accept(rs_plan **best, rs_plan *draft) {
    rs_plan_free(*best);
    *best = draft;
}

void rs_plan_free(rs_plan *plan) {
    if (!plan) return;
    for (int i = 0; i < plan->stages; i++) rs_plan_free(plan->stage[i]);
    if (plan->table) free(plan->table->interior);
    free(plan->table);
    free(plan);
}

size_t rs_plan_bytes(const rs_plan *plan) {
    size_t bytes = sizeof *plan;
    for (const rs_gather *g = plan->table; g; g = g->interior)
        bytes += (size_t)(g->vectors * (g->loads + 1)) * 3 * RS_LANE;
    for (int i = 0; i < plan->stages; i++) bytes += rs_plan_bytes(plan->stage[i]);
    return bytes;
}

void rs_plan_tile(rs_plan *plan, int index, int64_t turns) {
    const int64_t n = plan->nest.loop[index].n;
    turns = rs_max(turns, plan->least[index]);
    plan->tile[index] = n < turns + turns / 2 ? n : turns;
}

int rs_find_reuse(const rs_nest *nest, int first) {
    int found = -1;
    int64_t closest = rs_min(rs_abs(nest->loop[0].step[RS_SRC]), RS_CACHE_LINE);
    for (int i = first; i < nest->count; i++) {
        const int64_t step = rs_abs(nest->loop[i].step[RS_SRC]);
        if (step > 0 && step < closest) found = i, closest = step;
    }
    return found;
}

double rs_revisit_cost(const rs_nest *nest) {
    enum { L1_LINES = 256, MISS_CYCLES = 6, CROWDED_CYCLES = 2 };
    const bool crossed = rs_abs(nest->loop[1].step[RS_SRC]) < rs_abs(nest->loop[0].step[RS_SRC]);
    const rs_loop *near = &nest->loop[crossed], *far = &nest->loop[!crossed];
    if (rs_abs(far->step[RS_SRC]) < RS_CACHE_LINE) return 0;
    const double run = (double)near->n * (double)rs_min(rs_abs(near->step[RS_SRC]), RS_CACHE_LINE);
    const double lines = (double)far->n * (run < RS_CACHE_LINE ? 1 : run / RS_CACHE_LINE);
    for (int i = 2; i < nest->count; i++)
        if (nest->loop[i].step[RS_SRC] != 0 && rs_abs(nest->loop[i].step[RS_SRC]) < RS_CACHE_LINE)
            return lines * (double)rs_nest_turns(nest, 2) * (lines > L1_LINES ? MISS_CYCLES : CROWDED_CYCLES);
    return 0;
}

static void plain_move(const rs_patch *p) { memcpy(p->dst, p->src, (size_t)p->width); }

static rs_plan *plain_loop(const rs_nest *nest, int64_t width, const rs_formula *formula) {
    rs_plan *plan = rs_plan_draft(NULL, formula ? RS_VALUE : RS_MOVE, "plain", nest, formula ? 1 : width, 0);
    if (!plan) return NULL;
    plan->tile[0] = plan->tile[1] = 1;
    plan->move = plain_move;
    plan->value = rs_scalar_value;
    plan->formula = formula;
    return plan;
}

/* Loops merge only where all streams agree, so clear those that no constant follows. */
static void clear_unused_streams(rs_nest *nest, const rs_formula *formula) {
    bool used[RS_STREAMS] = {false};
    for (int k = 0; formula && k < formula->columns; k++)
        if (formula->column[k].length > 1) used[formula->column[k].stream] = true;
    for (int s = RS_CONSTANTS; s < RS_STREAMS; s++)
        for (int i = 0; !used[s] && i < nest->count; i++) nest->loop[i].step[s] = 0;
}

static void count_whole_loops(rs_plan *plan) {
    int *count = &plan->whole_loops;
    while (*count < plan->nest.count && plan->tile[*count] == plan->nest.loop[*count].n) ++*count;
    for (int i = 0; i < plan->stages; i++) count_whole_loops(plan->stage[i]);
}

rs_plan *rs_plan_new(const rs_nest *job, int64_t width, const rs_formula *formula, const rs_kernels *kernels) {
    if (!kernels) return plain_loop(job, width, formula);
    if (formula) width = rs_size(formula->src);
    if (formula && formula->ops == RS_SAME) formula = NULL;
    rs_nest nest = *job;
    clear_unused_streams(&nest, formula);
    rs_nest_simplify(&nest, RS_DST);

    rs_plan *best = NULL;
    if (formula) rs_offer_values(&best, &nest, formula, kernels);
    else rs_offer_moves(&best, &nest, width, kernels);
    rs_offer_staged(&best, &nest, width, formula, kernels);
    if (best) {
        count_whole_loops(best);
        const int64_t bytes = formula ? rs_size(formula->src) + rs_size(formula->dst) : 2 * width;
        best->traffic = rs_min(rs_nest_turns(&nest, 0), INT64_MAX / bytes) * bytes;
    }
    return best;
}
