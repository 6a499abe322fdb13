/* Runs plans. Source and destination must be disjoint. `scratch` is RS_SCRATCH_BYTES, aligned to 64, if
 * the plan needs it. */
#ifndef RS_RUN_H
#define RS_RUN_H

#include "plan.h"

/* What a plan is run on. */
typedef struct {
    const uint8_t *src;
    uint8_t *dst;
    const rs_formula *formula; /* of the shape that was planned for; a move ignores it */
} rs_operands;

/* Large plans are split over the pool. */
void rs_run(const rs_plan *plan, const rs_operands *operands, void *scratch);

/* On this thread, in its present floating-point mode, with each stream moved on by `origin`. */
void rs_run_at(const rs_plan *plan, const rs_operands *operands, const int64_t *origin, void *scratch);

/* The threads that so many cycles of work should get. */
int rs_threads_for(double cycles);

/* And the pieces to cut it into. */
int64_t rs_tasks_for(double cycles, int threads);

#endif
