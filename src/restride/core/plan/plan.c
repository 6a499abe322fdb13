/* Making and freeing plans, and what the planners share. */
#include <stdlib.h>

#include "planners.h"

rs_plan *rs_plan_new(rs_strategy strategy, const char *name, const rs_nest *nest, double cost) {
    rs_plan *plan = malloc(sizeof *plan);
    if (!plan) return NULL;
    memset(plan, 0, offsetof(rs_plan, period_loop));
    plan->strategy = strategy;
    plan->name = name;
    plan->cost = cost;
    plan->group = 1;
    rs_nest_copy(&plan->nest, nest);
    rs_nest_pad(&plan->nest);
    for (int i = 0; i < plan->nest.count; i++) {
        plan->tile[i] = i < 2 ? plan->nest.loop[i].n : 1;
        plan->least[i] = 1;
    }
    return plan;
}

void rs_plan_accept(rs_search search, rs_plan *plan) {
    rs_plan_free(*search.best);
    *search.best = plan;
}

rs_plan *rs_consider_plan(rs_search search, rs_strategy strategy, const char *name, const rs_nest *nest, double cost) {
    rs_plan *plan = rs_would_win(search, cost) ? rs_plan_new(strategy, name, nest, cost) : NULL;
    if (plan) rs_plan_accept(search, plan);
    return plan;
}

void rs_plan_free(rs_plan *plan) {
    for (rs_plan *next; plan; plan = next) {
        next = plan->next;
        for (int i = 0; i < plan->stages; i++) rs_plan_free(plan->stage[i]);
        if (plan->table) free(plan->table->interior);
        free(plan->table);
        free(plan);
    }
}

size_t rs_plan_bytes(const rs_plan *plan) {
    size_t bytes = sizeof *plan;
    for (const rs_gather *g = plan->table; g; g = g->interior) bytes += g->bytes;
    for (int i = 0; i < plan->stages; i++) bytes += rs_plan_bytes(plan->stage[i]);
    return bytes;
}

void rs_plan_tile(rs_plan *plan, int index, int64_t length) {
    const int64_t n = plan->nest.loop[index].n;
    length = rs_max(length, plan->least[index]);
    plan->tile[index] = n < length + length / 2 ? n : length;
}

int rs_count_whole_loops(const rs_plan *plan) {
    int count = 0;
    while (count < plan->nest.count && plan->tile[count] == plan->nest.loop[count].n) count++;
    return count;
}

int rs_find_reuse(const rs_nest *nest, int first) {
    int found = -1;
    int64_t closest = rs_min(rs_abs(nest->loop[0].step[RS_SRC]), RS_CACHE_LINE);
    for (int i = first; i < nest->count; i++) {
        const int64_t step = rs_abs(nest->loop[i].step[RS_SRC]);
        if (step == 0 || step >= closest) continue;
        found = i;
        closest = step;
    }
    return found;
}

double rs_revisit_cost(const rs_nest *nest) {
    const bool crossed = rs_abs(nest->loop[1].step[RS_SRC]) < rs_abs(nest->loop[0].step[RS_SRC]);
    const rs_loop *near = &nest->loop[crossed], *far = &nest->loop[!crossed];
    if (rs_abs(far->step[RS_SRC]) < RS_CACHE_LINE) return 0;
    const double run = (double)near->n * (double)rs_min(rs_abs(near->step[RS_SRC]), RS_CACHE_LINE);
    const double lines = (double)far->n * (run < RS_CACHE_LINE ? 1 : run / RS_CACHE_LINE);
    const double line_cost = lines > RS_L1_LINES ? RS_MISSED_LINE_COST : RS_CONFLICT_LINE_COST;
    for (int i = 2; i < nest->count; i++)
        if (nest->loop[i].step[RS_SRC] != 0 && rs_abs(nest->loop[i].step[RS_SRC]) < RS_CACHE_LINE)
            return lines * (double)rs_nest_iterations(nest, 2) * line_cost;
    return 0;
}
