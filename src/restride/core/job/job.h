/* A job is the plans that together meet a request. Like them, it never changes, and any thread may run it. */
#pragma once

#include "../plan/plan.h"
#include "../text.h"
#include "request.h"

typedef struct {
    rs_plan *plans; /* the first */
    bool needs_scratch;
    bool settled;    /* no longer search would find better plans */
    double cost;     /* cycles */
    double traffic;  /* bytes that a run reads and writes */
    double run_cost; /* cycles, waiting for memory included */
    size_t bytes;    /* that the job holds */
} rs_job;

/* See rs_choose_plan. With `runs` infinite, the job is settled. NULL when memory runs out. */
rs_job *rs_job_new(const rs_request *request, const rs_formula *formula, const rs_kernels *kernels, double runs);

void rs_job_free(rs_job *job);

/* print.c: for tests, and for whoever tunes a planner. A line for the formula's operations, and one for each plan: its
 * kernels, and after a bar each loop's turns and tile, innermost first, and the cost. `job` or `formula` may be NULL.
 *
 *     settled split_mul sub split_mul
 *     unzip+value[avx2] | 50176/5024 3/3 | 114202 cycles
 */
void rs_print_job(const rs_job *job, const rs_formula *formula, rs_text *text);

/* border_values.c */

/* Room for the values of most borders, as elements of the result. */
typedef struct {
    uint8_t bytes[64 * sizeof(float)];
} rs_border_values;

/* If a border that passes through the formula has few distinct results, works them out and makes the
 * request move those instead. Gives the border's values. `formula` must not be a shortcut. */
const uint8_t *rs_convert_border(rs_request *request, const rs_formula *formula, const uint8_t *border,
                                 rs_border_values *border_values);
