/* What all the parts of one reduction share: its kernels, its threads and how it has fared. */
#pragma once

#include "kernels.h"
#include "reduce.h"

typedef struct {
    const rs_reducers *kernels;
    const rs_kernels *moves;
    bool plain;     /* the reference: every element is made a float32, and no way is taken that serves only some data */
    bool for_tests; /* small jobs take the ways of large ones */
    int64_t grain;  /* about how many elements are taken at a time */
    rs_text *plan;  /* or NULL */
    rs_worker caller;
    uintptr_t calling_thread;
    unsigned questions; /* of rs_goes_on, on that thread */
    atomic_int outcome;
} rs_call;

RS_INLINE void rs_fail(rs_call *call, rs_outcome why) { atomic_store(&call->outcome, why); }

/* For rs_goes_on. */
void rs_listen(rs_call *call);

/* False once the call has failed or been stopped. Every long loop asks, at least once for each grain. */
RS_INLINE bool rs_goes_on(rs_call *call) {
    if (call->caller.interrupts) rs_listen(call);
    return atomic_load_explicit(&call->outcome, memory_order_relaxed) == RS_REDUCED;
}

/* As malloc, and a failure fails the call. */
void *rs_allocate(rs_call *call, int64_t count, size_t size);

/* The threads that work of so many cycles is worth. */
int rs_threads_worth(const rs_call *call, double cycles);

/* Units [first, end) of some work, which are its task of this number. */
typedef struct {
    int64_t number, first, end;
} rs_portion;

typedef void rs_portion_task(void *context, rs_portion share, rs_worker worker);

/* Cuts `units` into `tasks` even shares, and runs those in the default floating-point mode. */
void rs_share_out(rs_call *call, rs_portion_task *task, void *context, int64_t units, int64_t tasks, int threads);

/* Enough tasks that threads end together. */
RS_INLINE int64_t rs_shares_for(int64_t units, int threads) { return rs_min(units, threads > 1 ? 8 * threads : 1); }

void rs_run_find(rs_call *, rs_find_request *);
void rs_write_found(rs_call *, rs_find_request *);
void rs_run_take(rs_call *, const rs_take_request *);
void rs_run_argmax(rs_call *, const rs_argmax_request *);
void rs_run_resized_argmax(rs_call *, const rs_resized_argmax_request *);
void rs_run_nms(rs_call *, rs_nms_request *);
