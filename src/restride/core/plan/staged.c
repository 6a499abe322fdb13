/* Plans that pass each tile through buffers: [move in] -> [formula] -> [move out].
 *
 * The buffers are dense, in the order of either the source or the destination, so each stage is a
 * job that some kernel does well. Memory is still read once and written once. The costs see to it
 * that elements are rearranged in the narrower type.
 */
#include "plan.h"

typedef struct {
    rs_nest nest;    /* in the buffers' order */
    int other;       /* the side whose order that is not */
    int64_t size[2]; /* of an element, on each side */
    const rs_formula *formula;
    const rs_kernels *kernels;
    bool planar; /* the buffers have loop 0 outermost */
} job;

/* Lengthens the tile along loop i, towards `wanted` turns but to no more than `room`.
 * Returns whether it now holds the whole loop. */
static bool grow(const rs_nest *nest, int i, int64_t wanted, int64_t room, int64_t *tile) {
    const int64_t n = nest->loop[i].n;
    int64_t turns = rs_max(tile[i], rs_min(wanted, room));
    if (n <= rs_max(turns, rs_min(turns + turns / 2, room))) {
        tile[i] = n;
        return true;
    }
    /* Whole vectors; and even tiles, since the last one overlaps the one before. */
    const int64_t unit = turns >= 64 ? 32 : turns >= 16 ? 16 : 1;
    turns = turns / unit * unit;
    tile[i] = rs_ceil_div(rs_ceil_div(n, rs_ceil_div(n, turns)), unit) * unit;
    return false;
}

static int64_t volume(const rs_nest *nest, const int64_t *tile) {
    int64_t elements = 1;
    for (int i = 0; i < nest->count; i++) elements *= tile[i];
    return elements;
}

/* A tile takes whole cache lines from the other side, and then grows in the buffers' order. */
static void choose_tile(const job *j, int64_t buffered_size, int64_t *tile) {
    const rs_nest *nest = &j->nest;
    const int64_t limit = RS_TILE_BYTES / buffered_size;
    bool taken[RS_MAX_LOOPS] = {false};
    for (int i = 0; i < nest->count; i++) tile[i] = 1;
    for (int64_t run = rs_max(16, 64 / j->size[j->other]); run > 1;) {
        int closest = -1;
        for (int i = 0; i < nest->count; i++)
            if (!taken[i] &&
                (closest < 0 || rs_abs(nest->loop[i].step[j->other]) < rs_abs(nest->loop[closest].step[j->other])))
                closest = i;
        if (closest < 0 || !grow(nest, closest, run, limit / volume(nest, tile), tile)) break;
        taken[closest] = true;
        run /= tile[closest];
    }
    /* The next tile must fit in the L1 cache too, if it is fetched early. */
    const int64_t bytes = j->formula && rs_value_prefetches(j->formula->src, j->formula->dst) ? 8192 : 16384;
    const int64_t wanted = rs_min(limit * 2 / 3, rs_max(bytes / buffered_size, volume(nest, tile) / tile[0] * 256));
    for (int i = 0; i < nest->count; i++) {
        const int64_t others = volume(nest, tile) / tile[i];
        if (!grow(nest, i, wanted / others, limit / others, tile)) break;
    }
}

/* Plans one tile's stage. A size of 0 means that side's own memory; any other, a buffer of such elements. */
static rs_plan *plan_stage(const job *j, const int64_t *tile, int64_t from_size, int64_t to_size,
                           const rs_formula *formula) {
    rs_nest nest = {.count = j->nest.count};
    int64_t dense = 1;
    for (int place = 0; place < nest.count; place++) {
        const int i = (place + j->planar) % nest.count;
        rs_loop *loop = &nest.loop[i];
        *loop = j->nest.loop[i];
        loop->n = tile[i];
        if (from_size) loop->step[RS_SRC] = dense * from_size;
        if (to_size) loop->step[RS_DST] = dense * to_size;
        for (int s = RS_CONSTANTS; !formula && s < RS_STREAMS; s++) loop->step[s] = 0;
        dense *= tile[i];
    }
    rs_nest_simplify(&nest, RS_DST);
    rs_plan *plan = NULL;
    if (formula) rs_offer_values(&plan, &nest, formula, j->kernels);
    else rs_offer_moves(&plan, &nest, from_size ? from_size : to_size, j->kernels);
    return plan;
}

/* If tiles follow each other through the source, the next one can be fetched during the formula. */
static void find_next_tile(rs_plan *plan, const rs_nest *nest) {
    int cut = -1;
    for (int i = nest->count - 1; i >= 0; i--)
        if (plan->tile[i] < nest->loop[i].n) cut = i;
    if (cut < 0) return;
    const int64_t distance = plan->tile[cut] * nest->loop[cut].step[RS_SRC];
    for (int i = 0; i < nest->count; i++)
        if (plan->tile[i] > 1 && rs_abs(nest->loop[i].step[RS_SRC]) > rs_abs(nest->loop[cut].step[RS_SRC])) return;
    const int64_t step = distance / rs_ceil_div(volume(nest, plan->tile), RS_VALUE_BLOCK);
    if (rs_abs(step) <= RS_CACHE_LINE) plan->next_tile = distance, plan->next_tile_step = step;
}

static void offer(rs_plan **best, const job *j, bool move_in, bool move_out) {
    const int64_t in_size = move_in ? j->size[RS_SRC] : 0, out_size = move_out ? j->size[RS_DST] : 0;
    rs_plan *plan = rs_plan_draft(NULL, RS_STAGED, "staged", &j->nest, 0, 0);
    if (!plan) return;
    choose_tile(j, rs_max(in_size, out_size), plan->tile);
    if (move_in) find_next_tile(plan, &j->nest);
    if (move_in) plan->stage[plan->stages++] = plan_stage(j, plan->tile, 0, in_size, NULL);
    if (j->formula) plan->stage[plan->stages++] = plan_stage(j, plan->tile, in_size, out_size, j->formula);
    if (move_out) plan->stage[plan->stages++] = plan_stage(j, plan->tile, out_size, 0, NULL);

    bool complete = true;
    for (int i = 0; i < plan->stages; i++) {
        complete = complete && plan->stage[i];
        if (complete) plan->cost += plan->stage[i]->cost + RS_CALL_COST;
    }
    for (int i = 0; i < j->nest.count; i++) {
        plan->least[i] = plan->tile[i];
        plan->cost *= (double)rs_ceil_div(j->nest.loop[i].n, plan->tile[i]);
    }
    /* A direct kernel overlaps its work with the wait for memory; stages take turns. */
    plan->cost *= j->formula ? 1.1 : 1.3;
    plan->needs_scratch = true;
    if (complete && (!*best || plan->cost < (*best)->cost)) rs_plan_accept(best, plan);
    else rs_plan_free(plan);
}

static bool starts_dense(const job *j, int side) { return j->nest.loop[0].step[side] == j->size[side]; }

void rs_offer_staged(rs_plan **best, const rs_nest *nest, int64_t width, const rs_formula *formula,
                     const rs_kernels *kernels) {
    job j = {*nest, RS_SRC, {width, formula ? rs_size(formula->dst) : width}, formula, kernels, false};
    const double elements = (double)rs_nest_turns(nest, 0);
    if (nest->count == 0) return;
    /* Staging a move pays only where the direct one is slow and the job is not small. */
    if (!formula && *best && (*best)->cost < 1000 + elements * (double)width / 6) return;
    if (formula && nest->count == 1 && starts_dense(&j, RS_SRC) && starts_dense(&j, RS_DST)) return;

    for (int order = 0; order < 2; order++) {
        if (formula && starts_dense(&j, RS_DST)) offer(best, &j, true, false);
        if (formula && starts_dense(&j, RS_SRC)) offer(best, &j, false, true);
        offer(best, &j, true, true);
        /* A quarter turn of an image that also changes between pixels and planes is a zip and a transpose. */
        j.planar = j.nest.count > 2 && j.nest.loop[0].n <= RS_LANE;
        if (j.planar) offer(best, &j, true, true);
        j.planar = false;
        rs_nest_simplify(&j.nest, RS_SRC);
        j.other = RS_DST;
    }
}
