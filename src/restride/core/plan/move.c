/* Plans for moves that need no table: rows, single elements, zips and transposes. */
#include "plan.h"

/* From this length on, a run is a row that threads may split, not one wide element. */
enum { ROW_BYTES = 1024 };

static rs_plan *offer(rs_plan **best, const char *name, rs_move_kernel *kernel, const rs_nest *nest, int64_t width,
                      double call_cost) {
    const double cost = (double)rs_nest_turns(nest, 2) * (RS_CALL_COST + call_cost) + rs_revisit_cost(nest);
    rs_plan *plan = rs_plan_draft(*best, RS_MOVE, name, nest, width, cost);
    if (!plan) return NULL;
    plan->move = kernel;
    rs_plan_accept(best, plan);
    return plan;
}

static double area(const rs_nest *nest) { return (double)nest->loop[0].n * (double)nest->loop[1].n; }

/* The cycles for one element, which takes one move or two that overlap. */
static double element_cost(int64_t width, bool dense) {
    if (width > 2 * RS_LANE) return 2 + (double)width / 24;
    return (width & (width - 1)) == 0 ? 1 : dense && width < RS_LANE ? 1.3 : 2;
}

static void offer_elements(rs_plan **best, rs_nest nest, int64_t width, const rs_kernels *kernels) {
    const int reuse = rs_find_reuse(&nest, 1);
    if (reuse > 0) rs_nest_sink(&nest, reuse, 1);
    /* A very short inner loop is all overhead: run the next one inside it, a cache-sized piece at a time. */
    const bool swap = nest.loop[0].n < 8 && nest.loop[1].n >= 4 * nest.loop[0].n && width < RS_LANE;
    if (swap) rs_nest_sink(&nest, 1, 0);
    const double cost = area(&nest) * element_cost(width, nest.loop[0].step[RS_DST] == width) +
                        (double)nest.loop[1].n * 2 * RS_ROW_COST;
    rs_plan *plan = offer(best, "elements", kernels->elements, &nest, width, cost);
    if (!plan || (reuse < 0 && !swap)) return;
    const int64_t reach = rs_max(rs_abs(nest.loop[0].step[RS_SRC]), nest.loop[0].step[RS_DST]);
    rs_plan_tile(plan, 0, rs_max(32, 4096 / rs_max(reach, 1)));
    if (!swap) rs_plan_tile(plan, 1, rs_max(32, 256 / width));
}

/* Loop 0 is dense in the destination, and loop 1 in the source. */
static void offer_transposes(rs_plan **best, const rs_nest *nest, int64_t width, const rs_kernels *kernels) {
    const int64_t n = nest->loop[0].n, src_step = nest->loop[0].step[RS_SRC];
    const int64_t rows = nest->loop[1].n, dst_pitch = nest->loop[1].step[RS_DST];
    const int64_t side = RS_LANE / width, block = kernels->vector / width;
    const double vectors = area(nest) / (double)block;
    const double square_cost = (double)side * (width == 1 ? 3 : width == 2 ? 2.4 : 1.8);
    rs_plan *plan;

    if (rows <= 4 && src_step % width == 0 && src_step / width >= rows && src_step / width <= 4 && n > block) {
        if ((plan = offer(best, "unzip", kernels->unzip, nest, width, 1.4 * vectors)))
            plan->least[0] = block + 1, plan->least[1] = rows;
    } else if (n <= 4 && dst_pitch == n * width && rows >= block) {
        if ((plan = offer(best, "zip", kernels->zip, nest, width, 1.4 * vectors)))
            plan->least[0] = n, plan->least[1] = block;
    } else if (n >= block && src_step != 0) {
        const double squares = (double)rs_ceil_div(n, block) * (double)rs_ceil_div(rows, side);
        const double cost =
            rows >= side ? squares * square_cost : RS_CALL_COST + squares * square_cost * (2 * rows <= side ? 0.6 : 1);
        if ((plan = offer(best, "transpose", kernels->transpose, nest, width, cost)))
            plan->least[0] = block, plan->least[1] = rs_min(rows, side);
    } else if (rows >= side && (n >= side || dst_pitch == n * width)) {
        const double squares = (double)rs_ceil_div(n, side) * (double)rs_ceil_div(rows, block);
        if ((plan = offer(best, "transpose_short", kernels->transpose_short, nest, width,
                          RS_CALL_COST + squares * square_cost)))
            plan->least[0] = n, plan->least[1] = side;
    }
}

void rs_offer_moves(rs_plan **best, const rs_nest *job, int64_t width, const rs_kernels *kernels) {
    rs_nest nest = *job;
    /* A run that is dense on both sides is one wide element. */
    if (nest.count > 0 && nest.loop[0].step[RS_SRC] == width && nest.loop[0].step[RS_DST] == width) {
        const int64_t bytes = width * nest.loop[0].n;
        if (bytes >= ROW_BYTES) {
            nest.loop[0] = (rs_loop){bytes, {1, 1}};
            rs_nest_pad(&nest);
            offer(best, "rows", kernels->rows, &nest, 1, (double)nest.loop[1].n * element_cost(bytes, true));
            return;
        }
        width = bytes;
        rs_nest_drop(&nest, 1);
    }
    rs_nest_pad(&nest);
    offer_elements(best, nest, width, kernels);
    if (!kernels->vector || width >= kernels->vector) return;

    for (int i = 1; width <= 8 && 8 % width == 0 && nest.loop[0].step[RS_DST] == width && i < nest.count; i++) {
        if (rs_abs(nest.loop[i].step[RS_SRC]) != width) continue;
        rs_nest crossed = nest;
        if (crossed.loop[i].step[RS_SRC] < 0) rs_nest_reverse(&crossed, i);
        rs_nest_sink(&crossed, i, 1);
        offer_transposes(best, &crossed, width, kernels);
    }
    rs_offer_gathers(best, &nest, width, kernels);
}
