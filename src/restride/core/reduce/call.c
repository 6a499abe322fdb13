#include "call.h"

#include <stdlib.h>

#include "../fpmode.h"
#include "../system.h"

/* A grain of floats fits a second-level cache, so that reading it twice costs little. */
enum { GRAIN = 1 << 17, GRAIN_OF_TESTS = 1 << 9 };

void *rs_allocate(rs_call *call, int64_t count, size_t size) {
    size_t bytes;
    void *memory = __builtin_mul_overflow(rs_max(count, 1), size, &bytes) ? NULL : malloc(bytes);
    if (!memory) rs_fail(call, RS_NO_MEMORY);
    return memory;
}

void rs_listen(rs_call *call) {
    enum { QUESTIONS_PER_LOOK = 16 }; /* a look at the clock takes as long as the least work between two */
    const bool is_caller = rs_this_thread() == call->calling_thread;
    const bool looks = is_caller && ++call->questions % QUESTIONS_PER_LOOK == 0;
    if (looks ? rs_must_stop(call->caller) : atomic_load(&call->caller.interrupts->stopped)) rs_fail(call, RS_STOPPED);
}

int rs_threads_worth(const rs_call *call, double cycles) {
    return rs_split_for(call->for_tests ? cycles * GRAIN / GRAIN_OF_TESTS : cycles).threads;
}

typedef struct {
    rs_portion_task *task;
    void *context;
    int64_t units, tasks;
} sharing;

static void run_portion(void *context, int64_t number, int64_t end, rs_worker worker) {
    const sharing *s = context;
    const rs_portion portion = {number, rs_share(s->units, number, s->tasks), rs_share(s->units, end, s->tasks)};
    s->task(s->context, portion, worker);
}

void rs_share_out(rs_call *call, rs_portion_task *task, void *context, int64_t units, int64_t tasks, int threads) {
    sharing s = {task, context, units, tasks};
    rs_pool_run(run_portion, &s, tasks, (rs_split){threads, tasks}, call->caller);
}

rs_outcome rs_reduce(rs_reduction kind, void *request, rs_settings settings, rs_worker caller, rs_text *plan) {
    const rs_kernels *kernels = settings.kernels ? settings.kernels : &rs_scalar_kernels;
    rs_call call = {
        .kernels = kernels->reducers,
        .moves = kernels,
        .plain = !settings.kernels,
        .for_tests = settings.eager,
        .grain = settings.eager ? GRAIN_OF_TESTS : GRAIN,
        .plan = plan,
        .caller = caller,
        .calling_thread = rs_this_thread(),
        .outcome = RS_REDUCED,
    };
    const rs_fpmode mode = rs_fpmode_enter();
    switch (kind) {
    case RS_FIND: rs_run_find(&call, request); break;
    case RS_WRITE_FOUND: rs_write_found(&call, request); break;
    case RS_TAKE: rs_run_take(&call, request); break;
    case RS_ARGMAX: rs_run_argmax(&call, request); break;
    case RS_RESIZED_ARGMAX: rs_run_resized_argmax(&call, request); break;
    case RS_NMS: rs_run_nms(&call, request); break;
    }
    rs_fpmode_leave(mode);
    return (rs_outcome)atomic_load(&call.outcome);
}
