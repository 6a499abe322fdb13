/* A job as text. */
#include "../subnormals.h"
#include "job.h"

#define PRINTED_NAME(name, columns, printed) printed,
static const char *const OPERATIONS[] = {RS_OPERATIONS(PRINTED_NAME)};

static void print_kernel(const rs_plan *plan, rs_text *text) {
    static const char *const loading[] = {"own", "shared", "straight", "crossed"};
    const rs_gather *g = plan->table && plan->table->interior ? plan->table->interior : plan->table;
    rs_append(text, "%s", plan->name);
    if (plan->strategy == RS_VALUE)
        rs_append(text, "[%s%s]", plan->value.name, plan->value.is_general ? ", any formula" : "");
    if (g) rs_append(text, "[%d bytes, %s loads]", g->kernels->vector, loading[g->loading]);
}

static void print_plan(const rs_plan *plan, rs_text *text) {
    if (!plan->stages) print_kernel(plan, text);
    for (int i = 0; i < plan->stages; i++) {
        if (i) rs_append(text, "+");
        print_kernel(plan->stage[i], text);
    }
    rs_append(text, " |");
    for (int i = 0; i < plan->nest.count; i++)
        rs_append(text, " %.0f/%.0f", (double)plan->nest.loop[i].n, (double)plan->tile[i]);
    rs_append(text, " | %.0f cycles\n", plan->cost);
}

void rs_print_job(const rs_job *job, const rs_formula *formula, rs_text *text) {
    rs_append(text, job && job->settled ? "settled" : "quick");
    for (rs_ops ops = formula ? formula->ops : RS_END; ops; ops >>= 4)
        rs_append(text, " %s", OPERATIONS[rs_first_op(ops)]);
    rs_append(text, rs_can_flush_subnormals(formula) ? ", flushes subnormals\n" : "\n");
    for (const rs_plan *plan = job ? job->plans : NULL; plan; plan = plan->next) print_plan(plan, text);
}
