#include "call.h"

#include <stdlib.h>

rs_call rs_begin_call(rs_settings settings, rs_worker caller, rs_text *plan) {
    const rs_kernels *kernels = settings.kernels ? settings.kernels : &rs_scalar_kernels;
    return (rs_call){
        .kernels = kernels->reducers,
        .moves = kernels,
        .plain = !settings.kernels,
        .for_tests = settings.eager,
        .chunk_size = settings.eager ? RS_CHUNK_SIZE_OF_TESTS : RS_CHUNK_SIZE,
        .plan = plan,
        .worker = caller,
    };
}

void *rs_allocate(const rs_call *call, int64_t count, size_t size) {
    size_t bytes;
    void *memory = __builtin_mul_overflow(rs_max(count, 1), size, &bytes) ? NULL : malloc(bytes);
    if (!memory) rs_fail(call->worker, RS_NO_MEMORY);
    return memory;
}

int rs_threads_worth(const rs_call *call, double cycles) {
    if (call->in_task) return 1;
    return rs_split_for(call->for_tests ? cycles * RS_CHUNK_SIZE / RS_CHUNK_SIZE_OF_TESTS : cycles).threads;
}
