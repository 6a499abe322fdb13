/* Plans that pass each tile through buffers: [move in] -> [formula] -> [move out].
 *
 * The buffers are dense, in the order of either the source or the destination, so each stage is
 * something that a kernel does well. Memory is still read once and written once. The costs see to it
 * that elements are rearranged in the narrower type.
 */
#include "planners.h"

typedef struct {
    rs_nest *nest;   /* in the buffers' order */
    int other;       /* the side whose order that is not */
    int64_t size[2]; /* of an element, on each side */
    const rs_formula *formula;
    bool planar; /* the buffers have loop 0 outermost */
} staging;

/* The most turns that a tile is rounded to: whole vectors of bytes, on the widest kernels. */
enum { ROUNDED_TURNS = 32 };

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
    int64_t unit = 1;
    if (turns >= RS_LANE) unit = turns >= 2 * ROUNDED_TURNS ? ROUNDED_TURNS : RS_LANE;
    turns = turns / unit * unit;
    tile[i] = rs_ceil_div(rs_ceil_div(n, rs_ceil_div(n, turns)), unit) * unit;
    return false;
}

static int64_t volume(const rs_nest *nest, const int64_t *tile) {
    int64_t elements = 1;
    for (int i = 0; i < nest->count; i++) elements *= tile[i];
    return elements;
}

/* The loop, of those not yet taken, with the smallest step on one side; or -1. */
static int closest_loop(const rs_nest *nest, int side, const bool *taken) {
    int closest = -1;
    for (int i = 0; i < nest->count; i++)
        if (!taken[i] && (closest < 0 || rs_abs(nest->loop[i].step[side]) < rs_abs(nest->loop[closest].step[side])))
            closest = i;
    return closest;
}

/* A tile takes whole cache lines from the other side, and then grows in the buffers' order. */
static void choose_tile(const staging *s, int64_t buffered_size, int64_t *tile) {
    /* Half of the L1 cache; or a quarter if the next tile is fetched early. Rows should be worth starting. */
    enum { USUAL_BYTES = 16384, PREFETCHING_BYTES = 8192, ROW_TURNS = 256 };
    const rs_nest *nest = s->nest;
    const int64_t limit = RS_TILE_BYTES / buffered_size;
    bool taken[RS_MAX_LOOPS] = {false};
    for (int i = 0; i < nest->count; i++) tile[i] = 1;
    for (int64_t run = rs_max(RS_LANE, RS_CACHE_LINE / s->size[s->other]); run > 1;) {
        const int closest = closest_loop(nest, s->other, taken);
        if (closest < 0 || !grow(nest, closest, run, limit / volume(nest, tile), tile)) break;
        taken[closest] = true;
        run /= tile[closest];
    }
    const bool prefetches = s->formula && rs_value_prefetches(s->formula->src, s->formula->dst);
    const int64_t usual = (prefetches ? PREFETCHING_BYTES : USUAL_BYTES) / buffered_size;
    /* Two thirds of the limit leave room for grow() to take a whole loop. */
    const int64_t wanted = rs_min(limit * 2 / 3, rs_max(usual, volume(nest, tile) / tile[0] * ROW_TURNS));
    for (int i = 0; i < nest->count; i++) {
        const int64_t others = volume(nest, tile) / tile[i];
        if (!grow(nest, i, wanted / others, limit / others, tile)) break;
    }
}

/* Adds one tile's stage. A size of 0 means that side's own memory; any other, a buffer of such elements. */
static void add_stage(rs_search search, const staging *s, rs_plan *plan, int64_t from_size, int64_t to_size,
                      const rs_formula *formula) {
    rs_nest *nest = rs_borrow_copy(&search, s->nest);
    int64_t dense = 1;
    for (int stream = 0; stream < RS_STREAMS; stream++) nest->start[stream] = 0;
    for (int place = 0; place < nest->count; place++) {
        const int i = (place + s->planar) % nest->count;
        rs_loop *loop = &nest->loop[i];
        loop->n = plan->tile[i];
        if (from_size) loop->step[RS_SRC] = dense * from_size;
        if (to_size) loop->step[RS_DST] = dense * to_size;
        for (int stream = RS_CONSTANTS; !formula && stream < RS_STREAMS; stream++) loop->step[stream] = 0;
        dense *= loop->n;
    }
    rs_nest_simplify(nest, RS_DST);
    search.best = &plan->stage[plan->stages++];
    if (formula) rs_offer_values(search, nest, formula);
    else rs_offer_moves(search, nest, from_size ? from_size : to_size);
}

/* If tiles follow each other through the source, the next one can be fetched during the formula. */
static void find_next_tile(rs_plan *plan) {
    const rs_nest *nest = &plan->nest;
    const int cut = rs_count_whole_loops(plan);
    if (cut == nest->count) return;
    const int64_t distance = plan->tile[cut] * nest->loop[cut].step[RS_SRC];
    for (int i = 0; i < nest->count; i++)
        if (plan->tile[i] > 1 && rs_abs(nest->loop[i].step[RS_SRC]) > rs_abs(nest->loop[cut].step[RS_SRC])) return;
    const int64_t step = distance / rs_ceil_div(volume(nest, plan->tile), RS_VALUE_BLOCK);
    if (rs_abs(step) > RS_CACHE_LINE) return;
    plan->next_tile = distance;
    plan->next_tile_step = step;
}

static void offer(rs_search search, const staging *s, bool move_in, bool move_out) {
    if (!rs_worth_searching(search, RS_STAGED_SEARCH_COST)) return;
    const int64_t in_size = move_in ? s->size[RS_SRC] : 0, out_size = move_out ? s->size[RS_DST] : 0;
    rs_plan *plan = rs_plan_draft(RS_STAGED, "staged", s->nest, 0);
    if (!plan) return;
    choose_tile(s, rs_max(in_size, out_size), plan->tile);
    if (move_in) find_next_tile(plan);
    double tiles = 1;
    for (int i = 0; i < s->nest->count; i++) {
        plan->least[i] = plan->tile[i];
        tiles *= (double)rs_ceil_div(s->nest->loop[i].n, plan->tile[i]);
    }

    search.runs *= tiles;
    if (move_in) add_stage(search, s, plan, 0, in_size, NULL);
    if (s->formula) add_stage(search, s, plan, in_size, out_size, s->formula);
    if (move_out) add_stage(search, s, plan, out_size, 0, NULL);
    bool complete = true;
    for (int i = 0; i < plan->stages; i++) {
        complete = complete && plan->stage[i];
        if (complete) plan->cost += plan->stage[i]->cost + RS_CALL_COST;
    }
    plan->cost *= tiles * (s->formula ? RS_STAGED_FORMULA_FACTOR : RS_STAGED_MOVE_FACTOR);
    plan->needs_scratch = true;
    if (complete && rs_would_win(search, plan->cost)) rs_plan_accept(search, plan);
    else rs_plan_free(plan);
}

static bool starts_dense(const staging *s, int side) { return s->nest->loop[0].step[side] == s->size[side]; }

/* Whether both sides are dense and in the same order, which leaves nothing to rearrange. */
static bool is_one_run(const staging *s) {
    int64_t elements = 1;
    for (const rs_loop *loop = s->nest->loop; loop < s->nest->loop + s->nest->count; loop++) {
        for (int side = RS_SRC; side <= RS_DST; side++)
            if (loop->step[side] != elements * s->size[side]) return false;
        elements *= loop->n;
    }
    return s->nest->count <= RS_MAX_PERIOD_LOOPS;
}

/* The plans whose buffers are in the order that the nest has now. */
static void offer_in_order(rs_search search, staging s) {
    if (s.formula && starts_dense(&s, RS_DST)) offer(search, &s, true, false);
    if (s.formula && starts_dense(&s, RS_SRC)) offer(search, &s, false, true);
    offer(search, &s, true, true);
    /* A quarter turn of an image that also changes between pixels and planes is a zip and a transpose. */
    s.planar = s.nest->count > 2 && s.nest->loop[0].n <= RS_LANE;
    if (s.planar) offer(search, &s, true, true);
}

void rs_offer_staged(rs_search search, const rs_nest *nest, int64_t itemsize, const rs_formula *formula) {
    if (nest->count == 0 || !rs_worth_searching(search, RS_STAGED_SEARCH_COST)) return;
    const double bytes = (double)rs_nest_turns(nest, 0) * (double)itemsize;
    if (!formula && !rs_would_win(search, RS_STAGED_MOVE_START_COST + bytes / RS_STAGED_BYTES_A_CYCLE)) return;
    staging s = {
        rs_borrow_copy(&search, nest), RS_SRC, {itemsize, formula ? rs_size(formula->dst) : itemsize}, formula, false};
    if (formula && is_one_run(&s)) return;

    offer_in_order(search, s);
    rs_nest_simplify(s.nest, RS_SRC);
    s.other = RS_DST;
    offer_in_order(search, s);
}
