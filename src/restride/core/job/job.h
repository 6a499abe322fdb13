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

/* Plans each part of a request: see rs_choose_plan. If `runs` is infinite, the search is complete and the job is
 * settled. It returns NULL if memory runs out. */
rs_job *rs_job_new(const rs_request *request, const rs_formula *formula, const rs_kernels *kernels, double runs);

void rs_job_free(rs_job *job);

/* print.c: describes a job, for tests and for whoever tunes a planner. The first line has the formula's operations.
 * Each plan then has a line with its kernels, each loop's iterations and tile length from the innermost, and its cost.
 * `job` or `formula` may be NULL.
 *
 *     settled split_mul sub split_mul
 *     deinterleave+value[avx2] | 50176/5024 3/3 | 114202 cycles
 */
void rs_print_job(const rs_job *job, const rs_formula *formula, rs_text *text);

/* border_values.c */

/* Room for the values of most borders, as elements of the result. */
typedef struct {
    uint8_t bytes[64 * sizeof(float)];
} rs_border_values;

/* If the border passes through the formula and has few distinct results, this computes them and changes the request to
 * copy those instead. It returns the border's values. `formula` must not be a shortcut. */
const uint8_t *rs_convert_border(rs_request *request, const rs_formula *formula, const uint8_t *border,
                                 rs_border_values *border_values);
