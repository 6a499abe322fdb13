#include "pool.h"

#include <math.h>

#include "arena.h"
#include "fpmode.h"
#include "system.h"

enum { DEFAULT_THREADS = 4, STACK_BYTES = 1 << 20, YIELDS_BEFORE_SLEEP = 200 };

/* These are in the cost model's cycles, and were measured on two virtual cores of a Zen 3 and of an Ice Lake. With an
 * idle core, splitting a cold job breaks even at 200,000 to 230,000, which is 200 to 250 microseconds, and gains about
 * a fifth at 400,000. */
#define THREAD_COST 125000 /* the least work that is worth a thread */
#define TASK_COST 50000    /* tasks are about this long, so that threads end together */

/* Beside a busy core, a worker runs only before or after its caller, and waking it wastes some 50 microseconds. That is
 * 3% of a job of SMALL_JOB_COST. One such run may be chance. After two in a row, smaller jobs are not split for a
 * while, and for twice as long each time that it happens again, up to LONGEST_BACKOFF jobs. */
#define SMALL_JOB_COST 2500000
enum { LONGEST_BACKOFF = 31 };

/* A check for interrupts takes the GIL, for which another thread can make the caller wait 5 ms. */
#define SECONDS_BETWEEN_CHECKS 0.1

/* The tasks of one rs_pool_run. */
typedef struct {
    rs_task *task;
    void *context;
    int64_t units;
    int count;
    rs_worker caller;
    rs_cpus cpus;
    atomic_int next;   /* 32-bit ARM has no wider one without a library */
    atomic_int joined; /* workers inside the batch; changed under the lock */
} batch;

/* rs_lock guards it. */
static struct pool {
    batch *batch; /* on its caller's stack */
    int openings; /* how many more workers may join it */
    int workers;
    bool paused; /* no worker may touch the batch */
    int parked;  /* workers inside the batch that wait for the pause to end */
    unsigned forks;
} pool;

static atomic_int chosen_size, cpu_quota = DEFAULT_THREADS;

/* The length of the next back-off, and what is left of this one, in jobs. Callers may race on these, which can change
 * only whether some jobs are split. */
static atomic_int backoff, jobs_to_keep_whole;
static atomic_bool may_back_off = true;

int rs_pool_size(void) {
    const int chosen = atomic_load(&chosen_size);
    rs_cpus set;
    return chosen ? chosen : (int)rs_max(1, rs_min(rs_get_cpus(&set), atomic_load(&cpu_quota)));
}

void rs_pool_resize(int threads) {
    atomic_store(&chosen_size, threads);
    atomic_store(&backoff, 0);
    atomic_store(&jobs_to_keep_whole, 0);
}

void rs_pool_set_quota(int quota) { atomic_store(&cpu_quota, (int)rs_min(quota, DEFAULT_THREADS)); }

void rs_pool_allow_backoff(bool allowed) { atomic_store(&may_back_off, allowed); }

static bool is_backing_off(void) {
    const int jobs = atomic_load(&jobs_to_keep_whole);
    if (jobs > 0) atomic_store(&jobs_to_keep_whole, jobs - 1);
    return jobs > 0 && atomic_load(&may_back_off);
}

static void note_sharing(bool was_shared) {
    const int jobs = was_shared ? 0 : atomic_load(&backoff);
    atomic_store(&backoff, was_shared ? 0 : (int)rs_min(2 * jobs + 1, LONGEST_BACKOFF));
    atomic_store(&jobs_to_keep_whole, jobs);
}

rs_split rs_split_for(double cycles) {
    enum { MOST_FOR_A_THREAD = 16 }; /* more would even out little, and shorten each one's runs of memory */
    enum { MOST_TASKS = 1 << 24 };   /* days of work, and they still count in an int */
    if (cycles < 2 * THREAD_COST || (cycles < SMALL_JOB_COST && is_backing_off())) return (rs_split){1, 1};
    const int threads = (int)fmin(rs_pool_size(), cycles / THREAD_COST);
    const double to_even_out = threads == 1 ? 1 : fmin(cycles / TASK_COST, MOST_FOR_A_THREAD * threads);
    const double to_be_short = fmin(cycles / RS_LONGEST_TASK, MOST_TASKS);
    return (rs_split){threads, (int64_t)fmax(to_even_out, to_be_short)};
}

/* Interrupts */

static void park(void) {
    rs_lock();
    pool.parked++;
    rs_wake_one(RS_WORK_FINISHED);
    while (pool.paused) rs_wait(RS_WORK_RESUMED);
    pool.parked--;
    rs_unlock();
}

/* Returns once every worker has parked or has left the batch. Gives the number of forks so far. */
static unsigned pause_workers(rs_interrupt_check *interrupts) {
    rs_lock();
    pool.paused = true;
    interrupts->pausing = true;
    while (pool.parked < pool.batch->joined) rs_wait(RS_WORK_FINISHED);
    const unsigned forks = pool.forks;
    rs_unlock();
    return forks;
}

static void resume_workers(rs_interrupt_check *interrupts, unsigned forks) {
    rs_lock();
    const bool is_child = pool.forks != forks;
    if (!is_child) {
        pool.paused = false;
        interrupts->pausing = false;
        for (int i = 0; i < pool.parked; i++) rs_wake_one(RS_WORK_RESUMED);
        for (int i = 0; i < pool.openings; i++) rs_wake_one(RS_WORK_POSTED);
    }
    rs_unlock();
    if (is_child) longjmp(*(jmp_buf *)interrupts->restart, 1);
}

bool rs_check_interrupt(rs_worker worker) {
    rs_interrupt_check *interrupts = worker.interrupts;
    if (worker.number > 0 && interrupts->pausing) park();
    if (worker.number > 0 || interrupts->stopped) return interrupts->stopped;
    const double now = rs_seconds_now();
    if (now < interrupts->next_time) return false;
    const unsigned forks = interrupts->has_workers ? pause_workers(interrupts) : 0;
    const rs_fpmode mode = rs_fpmode_enter(); /* for the program's own signal handlers: see subnormals.h */
    interrupts->stopped = interrupts->interrupted();
    rs_fpmode_leave(mode);
    if (interrupts->has_workers) resume_workers(interrupts, forks);
    interrupts->next_time = rs_seconds_now() + SECONDS_BETWEEN_CHECKS;
    return interrupts->stopped;
}

/* False if the job was abandoned. It has no local that the jump could lose. */
static __attribute__((noinline)) bool try_job(rs_job_runner *runner, void *job, rs_worker caller) {
    jmp_buf restart;
    caller.interrupts->restart = &restart;
    if (setjmp(restart)) return false;
    runner(job, caller);
    return true;
}

static rs_outcome run_interruptibly(rs_job_runner *runner, void *job, void *scratch, bool (*interrupted)(void)) {
    const rs_fpmode mode = rs_fpmode_get();
    for (;;) {
        rs_interrupt_check interrupts = {interrupted, .next_time = rs_seconds_now() + SECONDS_BETWEEN_CHECKS};
        atomic_int outcome = RS_DONE;
        const bool ended = try_job(runner, job, (rs_worker){0, scratch, &interrupts, &outcome});
        if (!ended) rs_fpmode_set(mode);
        if (interrupts.stopped) return RS_INTERRUPTED;
        if (ended) return (rs_outcome)atomic_load(&outcome);
    }
}

rs_outcome rs_run_job(rs_job_runner *runner, void *job, void *scratch, bool (*interrupted)(void)) {
    if (interrupted) return run_interruptibly(runner, job, scratch, interrupted);
    atomic_int outcome = RS_DONE;
    runner(job, (rs_worker){0, scratch, NULL, &outcome});
    return (rs_outcome)atomic_load(&outcome);
}

/* Sharing work */

/* Gives the number of tasks that this thread has run. */
static int work_on(batch *b, rs_worker worker) {
    int done = 0;
    const rs_fpmode mode = rs_fpmode_enter();
    for (int i; !rs_must_stop(worker) && (i = atomic_fetch_add(&b->next, 1)) < b->count; done++)
        b->task(b->context, rs_share(b->units, i, b->count), rs_share(b->units, i + 1, b->count), worker);
    rs_fpmode_leave(mode);
    return done;
}

/* Workers run where their caller may run, also when that changes after they have started. */
static void move_to_cpus(rs_cpus *current, const rs_cpus *wanted) {
    if (memcmp(current, wanted, sizeof *wanted) != 0 && rs_set_cpus(wanted)) *current = *wanted;
}

static void run_worker(void) {
    _Alignas(64) uint8_t scratch[RS_SCRATCH_BYTES];
    rs_cpus current;
    rs_get_cpus(&current);
    rs_lock();
    for (;;) {
        while (pool.openings == 0 || pool.paused) rs_wait(RS_WORK_POSTED);
        batch *b = pool.batch;
        const rs_worker worker = {pool.openings--, scratch, b->caller.interrupts, b->caller.outcome};
        b->joined++;
        rs_unlock();
        move_to_cpus(&current, &b->cpus);
        work_on(b, worker);
        rs_lock();
        pool.openings = 0;
        if (--b->joined == 0 || pool.paused) rs_wake_one(RS_WORK_FINISHED);
    }
}

static void forget_workers(void) { pool = (struct pool){.forks = pool.forks + 1}; }
__attribute__((constructor)) static void watch_forks(void) { rs_after_fork(forget_workers); }

/* Offers the batch to the workers. False if another caller has them. */
static bool post(batch *b, int workers) {
    rs_get_cpus(&b->cpus);
    rs_lock();
    const bool free = pool.batch == NULL;
    if (free) {
        while (pool.workers < workers && rs_start_thread(run_worker, STACK_BYTES)) pool.workers++;
        pool.batch = b;
        pool.openings = workers;
    }
    rs_unlock();
    for (int i = 0; free && i < workers; i++) rs_wake_one(RS_WORK_POSTED);
    return free;
}

/* Waits for the workers that joined, and for no others. They are within one task of the end, so a
 * short wait awake usually saves the cost of being woken. */
static void withdraw(batch *b, rs_worker caller) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && b->joined > 0; i++) rs_yield();
    /* A worker's task may be long, and only the caller can stop it. */
    while (caller.interrupts && b->joined > 0 && !rs_must_stop(caller)) {
        rs_lock();
        if (b->joined > 0) rs_wait_briefly(RS_WORK_FINISHED);
        rs_unlock();
    }
    rs_lock();
    pool.openings = 0;
    while (b->joined > 0) rs_wait(RS_WORK_FINISHED);
    pool.batch = NULL;
    rs_unlock();
}

void rs_pool_run(rs_task *task, void *context, int64_t units, rs_split split, rs_worker caller) {
    if (split.tasks == 1) {
        const rs_fpmode mode = rs_fpmode_enter();
        task(context, 0, units, caller);
        rs_fpmode_leave(mode);
        return;
    }
    batch b = {task, context, units, (int)rs_min(split.tasks, units), .caller = caller};
    const int workers = (int)rs_min(split.threads, b.count) - 1;
    const bool posted = workers > 0 && post(&b, workers);
    if (posted && caller.interrupts) caller.interrupts->has_workers = true;
    const int own_tasks = work_on(&b, caller);
    if (posted) note_sharing(0 < own_tasks && own_tasks < b.count);
    if (posted) withdraw(&b, caller);
    if (posted && caller.interrupts) caller.interrupts->has_workers = false;
}
