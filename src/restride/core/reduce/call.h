/* What all the parts of one reduction share: its kernels and its worker. */
#pragma once

#include "kernels.h"
#include "reduce.h"

/* Each thread works with a copy of its own, from rs_call_on. What several threads share points to a const one, with
 * which none of them can check for an interrupt by mistake. */
typedef struct {
    const rs_reducers *kernels;
    const rs_kernels *moves;
    bool plain;         /* the reference path: every element becomes a float32, and no fast path is taken */
    bool for_tests;     /* small jobs take the paths of large ones */
    int64_t chunk_size; /* about how many elements are processed between two checks for an interrupt */
    rs_text *plan;      /* or NULL */
    rs_worker worker;
    bool in_task;    /* whether the pool is running this, which then gets no further threads */
    unsigned checks; /* how often this copy has been given to rs_goes_on */
} rs_call;

/* The calling thread's copy. */
rs_call rs_begin_call(rs_settings settings, rs_worker caller, rs_text *plan);

/* The copy for a task that runs on `worker`. It adds nothing to the plan. */
RS_INLINE rs_call rs_call_on(const rs_call *call, rs_worker worker) {
    return (rs_call){
        .kernels = call->kernels,
        .moves = call->moves,
        .plain = call->plain,
        .for_tests = call->for_tests,
        .chunk_size = call->chunk_size,
        .worker = worker,
        .in_task = true,
    };
}

/* The opposite of rs_loop_must_stop. Every long loop checks this at least once for each chunk. */
RS_INLINE bool rs_goes_on(rs_call *call) {
    enum { CHECKS_PER_POLL = 16 }; /* reading the clock takes as long as the shortest iterations */
    return !rs_loop_must_stop(call->worker, &call->checks, CHECKS_PER_POLL);
}

/* As malloc, but a failure also fails the call. */
void *rs_allocate(const rs_call *call, int64_t count, size_t size);

/* The number of threads that work of so many cycles is worth. */
int rs_threads_worth(const rs_call *call, double cycles);

/* Cuts `units` of work into enough tasks that the threads finish together. */
RS_INLINE rs_split rs_split_among(int threads, int64_t units) {
    return (rs_split){threads, rs_min(units, threads > 1 ? 8 * threads : 1)};
}

/* A chunk of floats fits a second-level cache, so that reading it twice costs little. */
enum { RS_CHUNK_SIZE = 1 << 17, RS_CHUNK_SIZE_OF_TESTS = 1 << 9 };
