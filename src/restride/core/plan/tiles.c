/* Walks a plan's loops, and hands each tile to its kernel or its stages. */
#include "pass.h"

static __attribute__((noinline)) void run_stages(const rs_pass *p, const int64_t *at, const rs_loop2d *loops) {
    const int64_t origin[RS_OPERANDS] = {0, 0, at[RS_CONSTANTS], at[RS_CONSTANTS + 1], at[RS_CONSTANTS + 2]};
    const rs_plan *plan = p->plan;
    const uint8_t *src = loops->src;
    p->thread->ahead = (rs_prefetch){(uintptr_t)src + (uintptr_t)plan->next_tile, plan->next_tile_step};
    for (int i = 0; i < plan->stages; i++) {
        uint8_t *dst = i + 1 < plan->stages ? p->thread->memory->tiles + i * (RS_TILE_BYTES / 2) : loops->dst;
        rs_run_pass(&(rs_pass){plan->stage[i], src, dst, p->formula, p->thread, .cut = -1}, origin);
        src = dst;
    }
}

RS_INLINE void run_tile(const rs_pass *p, const int64_t *at, int64_t n, int64_t rows) {
    const rs_plan *plan = p->plan;
    const rs_loop *loop = plan->nest.loop;
    rs_loop2d loops = {p->src + at[RS_SRC],  p->dst + at[RS_DST],  n,
                       loop[0].step[RS_SRC], loop[0].step[RS_DST], rows,
                       loop[1].step[RS_SRC], loop[1].step[RS_DST], plan->itemsize};
    switch (plan->strategy) {
    case RS_MOVE: plan->move(&loops); break;
    case RS_GATHER: plan->table->kernels->gather(&loops, plan->table); break;
    case RS_VALUE: rs_run_value(p, at, &loops); break;
    case RS_STAGED: run_stages(p, at, &loops); break;
    }
}

/* Whether one call takes the `count` innermost loops. */
RS_INLINE bool is_one_tile(const rs_pass *p, int count) {
    return count <= p->plan->whole_loops && (p->cut < 0 || p->cut >= count);
}

/* A task is cut from a single loop, so it can be long if a large nest has only short loops. That is why the loops also
 * check for an interrupt. */
RS_INLINE bool must_stop(rs_thread_state *thread) {
    enum { ITERATIONS_PER_CHECK = 256 }; /* an iteration may take less time than reading the clock */
    return thread->worker.interrupts && rs_loop_must_stop(thread->worker, &thread->iterations, ITERATIONS_PER_CHECK);
}

/* Runs loop `level` and those inside it. `rows` is the extent of the tile along the loop outside. */
static void run_loop(const rs_pass *p, int level, const int64_t *origin, int64_t rows) {
    const rs_plan *plan = p->plan;
    const rs_loop *loop = &plan->nest.loop[level];
    const int64_t tile = plan->tile[level], least = plan->least[level];
    const int64_t end = level == p->cut ? p->end : loop->n;
    for (int64_t i = level == p->cut ? p->first : 0, iterations; i < end && !must_stop(p->thread); i += iterations) {
        i = rs_min(i, end - least);
        iterations = rs_min(tile, end - i);
        int64_t at[RS_OPERANDS];
        for (int s = 0; s < RS_OPERANDS; s++) at[s] = origin[s] + i * loop->step[s];
        if (level == 0) run_tile(p, at, iterations, rows);
        else if (!is_one_tile(p, level)) run_loop(p, level - 1, at, iterations);
        else run_tile(p, at, plan->tile[0], level == 1 ? iterations : plan->tile[1]);
    }
}

void rs_run_pass(const rs_pass *p, const int64_t *origin) {
    const rs_plan *plan = p->plan;
    int64_t at[RS_OPERANDS];
    for (int s = 0; s < RS_OPERANDS; s++) at[s] = origin[s] + plan->nest.start[s];
    if (is_one_tile(p, plan->nest.count)) run_tile(p, at, plan->tile[0], plan->tile[1]);
    else run_loop(p, plan->nest.count - 1, at, 1);
}
