#include "job.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    rs_job *job;
    rs_plan **end; /* where the job's next plan is linked */
    const rs_request *request;
    const rs_formula *formula;
    const rs_kernels *kernels;
    double runs;
} builder;

static bool add_part(void *context, const rs_nest *nest, bool in_border) {
    builder *b = context;
    rs_job *job = b->job;
    const rs_formula *formula = in_border && !b->request->converts_border ? NULL : b->formula;
    rs_plan *plan = rs_choose_plan(nest, b->request->itemsize[RS_DST], formula, b->kernels, b->runs);
    if (!plan) return false;
    plan->in_border = in_border;
    *b->end = plan;
    b->end = &plan->next;
    job->needs_scratch |= plan->needs_scratch;
    job->cost += plan->cost;
    job->run_cost += rs_run_cost(plan);
    job->traffic += (double)plan->traffic;
    job->bytes += rs_plan_bytes(plan);
    return true;
}

rs_job *rs_job_new(const rs_request *request, const rs_formula *formula, const rs_kernels *kernels, double runs) {
    rs_job *job = malloc(sizeof *job);
    if (!job) return NULL;
    *job = (rs_job){.settled = isinf(runs), .bytes = sizeof *job};
    if (rs_cut_into_parts(request, add_part, &(builder){job, &job->plans, request, formula, kernels, runs})) return job;
    rs_job_free(job);
    return NULL;
}

void rs_job_free(rs_job *job) {
    if (job) rs_plan_free(job->plans);
    free(job);
}
