/* A small thread pool, and how work is split for it. It knows nothing of tensors. */
#pragma once

#include <stdatomic.h>

#include "types.h"

enum { RS_MAX_THREADS = 64 };

/* Bytes of working memory that each thread has, aligned to 64. */
enum { RS_SCRATCH_BYTES = 112 << 10 };

/* Lets the caller of a long job stop it, as for Ctrl-C. See rs_run_job. */
typedef struct {
    bool (*interrupted)(void);
    double next_time;
    atomic_bool stopped;
    atomic_bool pausing; /* the workers are to wait, since the caller is about to call `interrupted` */
    bool has_workers;    /* whether this job has been offered to the workers at present */
    void *restart;       /* a jmp_buf */
} rs_interrupt_check;

/* How a job has ended. */
typedef enum {
    RS_INTERRUPTED = -1,
    RS_DONE,
    RS_NO_MEMORY,
    RS_BAD_VALUE /* An index is out of range, or a class is not whole. */
} rs_outcome;

/* One thread in one run. The caller has number 0, and no two threads have the same. */
typedef struct {
    int number;
    void *scratch;
    rs_interrupt_check *interrupts; /* NULL for a short job */
    atomic_int *outcome;            /* an rs_outcome, which the job's threads share */
} rs_worker;

/* For rs_must_stop. */
bool rs_check_interrupt(rs_worker worker);

/* Fails the job, so that all its threads stop. */
RS_INLINE void rs_fail(rs_worker worker, rs_outcome why) { atomic_store(worker.outcome, why); }

RS_INLINE bool rs_has_failed(rs_worker worker) {
    return atomic_load_explicit(worker.outcome, memory_order_relaxed) != RS_DONE;
}

/* Whether the job has failed or has been interrupted. The pool asks before each task, and a task that can be long asks
 * every few milliseconds. */
RS_INLINE bool rs_must_stop(rs_worker worker) {
    return (worker.interrupts && rs_check_interrupt(worker)) || rs_has_failed(worker);
}

/* The same, for a loop whose iterations may take less time than reading the clock. It looks for a new interrupt only
 * once in `period` calls, which it counts in `calls`. */
RS_INLINE bool rs_loop_must_stop(rs_worker worker, unsigned *calls, unsigned period) {
    if (worker.interrupts && ++*calls % period == 0) return rs_must_stop(worker);
    return (worker.interrupts && worker.interrupts->stopped) || rs_has_failed(worker);
}

/* A whole job. */
typedef void rs_job_runner(void *job, rs_worker caller);

/* Every job runs through this. Unless `interrupted` is NULL, it is asked about ten times a second, on this thread.
 *
 * `interrupted` may run any code. The pool's threads wait meanwhile, and touch no memory of the job, since a switch of
 * greenlets overwrites this thread's stack. If it forks, the child lacks the work that those threads had begun. There
 * the job is abandoned, with whatever it has allocated, and `runner` starts again. */
rs_outcome rs_run_job(rs_job_runner *runner, void *job, void *scratch, bool (*interrupted)(void));

/* The threads that a job may use, the caller's included. Until it is set, that is the CPUs that the
 * calling thread may run on, up to four: memory, not arithmetic, limits these jobs. */
int rs_pool_size(void);
void rs_pool_resize(int threads);

/* Lowers that default to the CPUs' worth of time that a container gets. */
void rs_pool_set_quota(int quota);

/* For tests, whose jobs must be split however busy the machine is. */
void rs_pool_allow_backoff(bool allowed);

/* No task is longer than this many cycles, about 10 ms, so that interrupts are heard in time. */
#define RS_LONGEST_TASK 3e7

typedef struct {
    int threads;
    int64_t tasks;
} rs_split;

/* The threads that so many cycles of work should get, and the tasks to cut it into. The answer also depends on whether
 * the workers have helped lately, so a job must keep it, and not ask again. */
rs_split rs_split_for(double cycles);

/* Where share i of `shares` even shares of `count` starts. */
RS_INLINE int64_t rs_share(int64_t count, int64_t i, int64_t shares) {
    return shares == 1 ? count * i : count / shares * i + rs_min(i, count % shares);
}

/* Does units [first, end) of the work, in the default floating-point mode. */
typedef void rs_task(void *context, int64_t first, int64_t end, rs_worker worker);

/* Shares `units` of work out among the tasks of a split, and returns when all are done or the job has been stopped.
 * The caller works too; it works alone if the pool is busy or cannot start. */
void rs_pool_run(rs_task *task, void *context, int64_t units, rs_split split, rs_worker caller);
