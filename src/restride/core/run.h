/* Runs plans. */
#ifndef RS_RUN_H
#define RS_RUN_H

#include "plan/plan.h"

/* Source and destination must be disjoint. `scratch` is RS_SCRATCH_BYTES, aligned to 64, if the
 * plan needs it. Large jobs are split over the pool. */
void rs_run(const rs_plan *plan, const uint8_t *src, uint8_t *dst, void *scratch);

#endif
