/* Cuts a plan into units for the pool. */
#include "../subnormals.h"
#include "costs.h"
#include "pass.h"

/* A pass that is cut along one loop into `units`. Each has `iterations` of that loop, and the last also takes the
 * remainder. */
typedef struct {
    rs_pass whole;
    const int64_t *origin;
    int64_t units, iterations;
} cut_pass;

static void run_units(void *context, int64_t first, int64_t end, rs_worker worker) {
    const cut_pass *c = context;
    rs_thread_state self = {.memory = worker.scratch, .worker = worker};
    rs_pass p = c->whole;
    p.thread = &self;
    if (p.cut >= 0) {
        p.first = first * c->iterations;
        p.end = end == c->units ? p.plan->nest.loop[p.cut].n : end * c->iterations;
    }
    /* Changing the floating-point mode twice takes as long as converting this many bytes. */
    enum { FEW_BYTES = 4096 };
    const bool flushed = p.plan->traffic > FEW_BYTES && rs_flush_subnormals(p.formula);
    rs_run_pass(&p, c->origin);
    rs_keep_subnormals(flushed);
}

/* Cuts the outermost loop that gives `enough` units, or else the one that gives the most. Units share no element, even
 * where tiles overlap, and each spans several cache lines on both sides. */
static void choose_cut(cut_pass *c, double enough) {
    enum { LEAST_RUN_BYTES = 4 * RS_CACHE_LINE };
    const rs_plan *plan = c->whole.plan;
    for (int i = plan->nest.count - 1; i >= 0 && (double)c->units < enough; i--) {
        const rs_loop *loop = &plan->nest.loop[i];
        const int64_t src_step = loop->step[RS_SRC] ? rs_abs(loop->step[RS_SRC]) : INT64_MAX;
        const int64_t closest = rs_max(1, rs_min(rs_abs(loop->step[RS_DST]), src_step));
        const int64_t grain = plan->tile[i] < loop->n ? plan->tile[i] : plan->least[i];
        const int64_t iterations = rs_round_up(rs_ceil_div(LEAST_RUN_BYTES, closest), grain);
        if (loop->n / iterations <= c->units) continue;
        c->whole.cut = i;
        c->iterations = iterations;
        c->units = loop->n / iterations;
    }
}

double rs_run_cost(const rs_plan *plan) {
    const double waiting = (double)plan->traffic * (1 / RS_MEMORY_BYTES_A_CYCLE);
    return plan->cost > waiting ? plan->cost : waiting;
}

static rs_pass whole_pass(const rs_plan *plan, const rs_operands *on, rs_thread_state *thread) {
    return (rs_pass){plan, plan->in_border ? on->border : on->src, on->dst, on->formula, thread, .cut = -1};
}

static void run_split(const rs_plan *plan, const rs_operands *operands, const int64_t *origin, rs_split split,
                      rs_worker worker) {
    enum { ENOUGH_FOR_A_THREAD = 4 };
    cut_pass c = {whole_pass(plan, operands, NULL), origin, .units = 1};
    if (split.tasks > 1) choose_cut(&c, ENOUGH_FOR_A_THREAD * split.threads + rs_run_cost(plan) / RS_LONGEST_TASK);
    rs_pool_run(run_units, &c, c.units, split, worker);
}

void rs_run(const rs_plan *plan, const rs_operands *operands, rs_worker caller) {
    for (; plan; plan = plan->next)
        run_split(plan, operands, (int64_t[RS_OPERANDS]){0}, rs_split_for(rs_run_cost(plan)), caller);
}

void rs_run_at(const rs_plan *plan, const rs_operands *operands, const int64_t *origin, rs_worker worker) {
    for (; plan; plan = plan->next) {
        rs_thread_state self = {.memory = worker.scratch, .worker = worker};
        const rs_pass pass = whole_pass(plan, operands, &self);
        if (!worker.interrupts || rs_run_cost(plan) <= RS_LONGEST_TASK) rs_run_pass(&pass, origin);
        else run_split(plan, operands, origin, (rs_split){1, rs_split_for(rs_run_cost(plan)).tasks}, worker);
    }
}
