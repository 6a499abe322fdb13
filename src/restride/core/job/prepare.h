/* What a call needs before it runs: a shortcut for its constants, and a job for its shapes. Each has its own cache, and
 * each is searched for only once the runs so far would have paid for the search. */
#pragma once

#include "cache.h"
#include "job.h"

/* Only one thread at a time may use these, or release their entries. The GIL sees to that; where there is none, each
 * thread has its own. */
typedef struct {
    rs_cache jobs, shortcuts;
} rs_caches;

void rs_caches_begin(rs_caches *caches);

/* Frees all that they hold. They can be used again. */
void rs_caches_clear(rs_caches *caches);

typedef struct {
    const rs_kernels *kernels; /* NULL for the plain loop */
    rs_caches *caches;
    bool eager; /* for tests: every search is made at once, whatever it costs */
} rs_settings;

/* Points `*formula` at a cheaper formula, if one is known or worth finding for a job of `elements`. It returns a cache
 * entry or NULL, which the caller releases after the job. */
rs_entry *rs_cached_shortcut(const rs_formula **formula, double elements, rs_settings settings);

/* How a call will use a job. */
typedef struct {
    double runs;
    /* If this is not 0, the caller can copy the elements without a plan, which takes this many cycles more. There is
     * then no job until the request has repeated often enough. */
    double unplanned_cost;
} rs_use;

/* Returns the cache entry whose value is the job, which the caller releases afterwards; or NULL if memory runs out. */
rs_entry *rs_cached_job(const rs_request *request, const rs_formula *formula, rs_settings settings, rs_use use);
