/* Plans for conversions whose rows are dense on both sides. */
#include "plan.h"

static bool moves_constants(const rs_loop *loop) {
    for (int s = RS_CONSTANTS; s < RS_STREAMS; s++)
        if (loop->step[s]) return true;
    return false;
}

/* Whether the loop steps over `values` elements on both sides. */
static bool is_dense(const rs_loop *loop, int64_t values, const rs_formula *f) {
    return loop->step[RS_SRC] == values * rs_size(f->src) && loop->step[RS_DST] == values * rs_size(f->dst);
}

static double row_cost(int64_t n, const rs_formula *f, bool periodic) {
    const double block = 4 + f->columns * (periodic ? 2.5 : 2);
    return 3 * RS_ROW_COST + (n < RS_VALUE_BLOCK ? RS_CALL_COST : 0) + (double)rs_ceil_div(n, RS_VALUE_BLOCK) * block;
}

static rs_plan *offer(rs_plan **best, const rs_nest *nest, int64_t values, const rs_formula *f, bool periodic,
                      double more_cost, const rs_kernels *kernels) {
    const double cost = (double)rs_nest_turns(nest, 2) * RS_CALL_COST +
                        (double)rs_nest_turns(nest, 1) * row_cost(nest->loop[0].n * values, f, periodic);
    rs_plan *plan =
        rs_plan_draft(*best, RS_VALUE, periodic ? "periodic_value" : "value", nest, values, cost + more_cost);
    if (!plan) return NULL;
    plan->value = kernels->find_value(f, periodic);
    plan->formula = f;
    plan->needs_scratch = periodic;
    plan->least[0] = rs_min(nest->loop[0].n, rs_ceil_div(RS_VALUE_BLOCK, values));
    rs_plan_accept(best, plan);
    return plan;
}

/* Makes loop 0 a row of `values`-long elements with the same constants: its own, or one of one turn. */
static void make_row(rs_nest *nest, int64_t values, const rs_formula *f) {
    if (nest->count == 0 || !is_dense(&nest->loop[0], values, f) || moves_constants(&nest->loop[0])) {
        nest->loop[nest->count] = (rs_loop){.n = 1};
        rs_nest_sink(nest, nest->count++, 0);
    }
    rs_nest_pad(nest);
}

/* A whole number of elements and, if that fits, of blocks, which keeps the constants aligned. */
static int64_t choose_period(int64_t values, int64_t most) {
    int64_t period = values;
    while (period % RS_VALUE_BLOCK && 2 * period <= rs_min(most, 256)) period *= 2;
    return period;
}

/* The `depth` inner loops, over `values` elements, lay out the constants of every row. */
static void offer_periodic(rs_plan **best, const rs_nest *job, int depth, int64_t values, int64_t most,
                           const rs_formula *f, const rs_kernels *kernels) {
    rs_nest nest = *job;
    rs_nest_drop(&nest, depth);
    make_row(&nest, values, f);
    /* The constants are laid out again whenever an outer loop moves them. */
    int moving = 1;
    while (moving < nest.count && !moves_constants(&nest.loop[moving])) moving++;
    const int64_t period = choose_period(values, most);
    const double layouts = moving < nest.count ? (double)rs_nest_turns(&nest, moving) : 0;
    rs_plan *plan = offer(best, &nest, values, f, true,
                          (layouts + 0.1) * (double)((period + RS_VALUE_BLOCK) * f->columns), kernels);
    if (!plan) return;
    if (moving == 1) plan->tile[1] = 1;
    plan->period = period;
    plan->pattern_loops = depth;
    for (int i = 0; i < depth; i++) plan->pattern[i] = job->loop[i];
}

/* Loop 0 has more constants than a period can hold, so each tile of it is a period. */
static void offer_long_period(rs_plan **best, rs_nest nest, int64_t most, const rs_formula *f,
                              const rs_kernels *kernels) {
    rs_nest_pad(&nest);
    const int64_t rows = moves_constants(&nest.loop[1]) ? 1 : rs_min(nest.loop[1].n, 64);
    const int64_t tile = rs_ceil_div(nest.loop[0].n, rs_ceil_div(nest.loop[0].n, most));
    rs_plan *plan = offer(best, &nest, 1, f, true, (double)(rs_nest_turns(&nest, 0) / rows) * f->columns / 4, kernels);
    if (!plan) return;
    plan->tile[0] = plan->least[0] = plan->period = tile;
    plan->tile[1] = rows;
    plan->pattern_loops = 1;
    plan->pattern[0] = nest.loop[0];
    plan->pattern[0].n = tile;
}

void rs_offer_values(rs_plan **best, const rs_nest *job, const rs_formula *f, const rs_kernels *kernels) {
    rs_nest nest = *job;
    make_row(&nest, 1, f);
    offer(best, &nest, 1, f, false, 0, kernels);

    const int64_t most = (RS_PATTERN_FLOATS / rs_max(f->columns, 1) / RS_VALUE_BLOCK - 1) * RS_VALUE_BLOCK;
    int64_t values = 1;
    for (int i = 0; i < job->count && i < RS_MAX_PATTERN_LOOPS && is_dense(&job->loop[i], values, f); i++) {
        if (job->loop[i].n > most / values) {
            if (i == 0 && moves_constants(&job->loop[0])) offer_long_period(best, *job, most, f, kernels);
            return;
        }
        values *= job->loop[i].n;
        if (moves_constants(&job->loop[i])) offer_periodic(best, job, i + 1, values, most, f, kernels);
    }
}
