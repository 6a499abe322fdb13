#include "composite.h"

#include "../plan/costs.h"

/* Memory limits the kernel, which reads four bytes for each pixel and writes three. */
double rs_compositing_cost(const rs_compositing *job) {
    return (double)job->pixels * (4 + 3) / RS_MEMORY_BYTES_A_CYCLE;
}

static void composite_pixels(void *context, int64_t first, int64_t end, RS_UNUSED rs_worker worker) {
    const rs_compositing *job = context;
    const rs_kernels *kernels = job->kernels ? rs_kernels_for(job->kernels, end - first) : &rs_scalar_kernels;
    kernels->over_white(job->rgba + 4 * first, end - first, job->rgb + 3 * first);
}

void rs_lay_on_white(rs_compositing *job, rs_worker caller) {
    rs_pool_run(composite_pixels, job, job->pixels, rs_split_for(rs_compositing_cost(job)), caller);
}
