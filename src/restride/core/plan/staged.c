/* Plans that pass each tile through buffers, in two or three stages. One stage applies the formula, if there is one,
 * and the others are moves.
 *
 * The buffers are dense, in the order of either the source or the destination, so each stage is something that a kernel
 * does well. Memory is still read once and written once. The costs favour rearranging elements in the narrower type. */
#include "planners.h"

typedef struct {
    rs_nest *nest;   /* in the buffers' order */
    int other;       /* RS_SRC or RS_DST: the side that is not in the buffers' order */
    int64_t size[2]; /* of an element, on each side */
    const rs_formula *formula;
} staging;

/* The stages of a plan. All but the formula's are moves. */
typedef struct {
    int stages, formula_stage; /* formula_stage equals `stages` if there is no formula */
    bool planar[2];            /* whether each buffer has loop 0 outermost */
} stage_order;

/* What a stage reads or writes. A size of 0 means the source or the destination itself, and any other size means a
 * buffer of elements of that size. */
typedef struct {
    int64_t size;
    bool planar;
} buffer;

static buffer buffer_after(const staging *s, stage_order order, int stage) {
    if (stage < 0 || stage == order.stages - 1) return (buffer){0};
    return (buffer){s->size[stage < order.formula_stage ? RS_SRC : RS_DST], order.planar[stage]};
}

/* A long tile is rounded to a multiple of this many iterations, so that it is whole vectors of bytes. */
enum { TILE_ROUNDING = 32 };

/* Lengthens the tile along loop i, towards `wanted` iterations but to no more than `room`. It returns whether the tile
 * now holds the whole loop. */
static bool grow(const rs_nest *nest, int i, int64_t wanted, int64_t room, int64_t *tile) {
    const int64_t n = nest->loop[i].n;
    int64_t length = rs_max(tile[i], rs_min(wanted, room));
    if (n <= rs_max(length, rs_min(length + length / 2, room))) {
        tile[i] = n;
        return true;
    }
    /* Tiles are whole vectors, and nearly equal, since the last one overlaps the one before. */
    int64_t unit = 1;
    if (length >= RS_BLOCK128) unit = length >= 2 * TILE_ROUNDING ? TILE_ROUNDING : RS_BLOCK128;
    length = length / unit * unit;
    tile[i] = rs_ceil_div(rs_ceil_div(n, rs_ceil_div(n, length)), unit) * unit;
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

/* A tile first takes whole cache lines of the side that is not in the buffers' order, and then grows in the buffers'
 * order. */
static void choose_tile(const staging *s, int64_t buffered_size, bool streamed, int64_t *tile) {
    /* A tile fills half of the L1 cache, or a quarter if the next tile is prefetched. */
    enum { USUAL_BYTES = 16384, PREFETCHING_BYTES = 8192, L1_LIMIT = 24576 };
    /* Rows should be long enough to be worth starting. If the formula streams them straight from or to memory, they
     * gain more by being long than the tile loses by lying in the L2 cache. A length of 1024 would make the buffer's
     * rows conflict in the cache. */
    enum { ROW_LENGTH = 256, STREAMED_ROW_LENGTH = 960 };
    const rs_nest *nest = s->nest;
    const int64_t limit = (streamed ? RS_TILE_BYTES : L1_LIMIT) / buffered_size;
    bool taken[RS_MAX_LOOPS] = {false};
    for (int i = 0; i < nest->count; i++) tile[i] = 1;
    for (int64_t run = rs_max(RS_BLOCK128, RS_CACHE_LINE / s->size[s->other]); run > 1;) {
        const int closest = closest_loop(nest, s->other, taken);
        if (closest < 0 || !grow(nest, closest, run, limit / volume(nest, tile), tile)) break;
        taken[closest] = true;
        run /= tile[closest];
    }
    const bool prefetches = s->formula && rs_value_prefetches(s->formula->src, s->formula->dst);
    const int64_t usual = (prefetches ? PREFETCHING_BYTES : USUAL_BYTES) / buffered_size;
    /* Two thirds of the limit leave room for grow() to take a whole loop. */
    const int64_t wanted = rs_min(
        limit * 2 / 3, rs_max(usual, volume(nest, tile) / tile[0] * (streamed ? STREAMED_ROW_LENGTH : ROW_LENGTH)));
    for (int i = 0; i < nest->count; i++) {
        const int64_t others = volume(nest, tile) / tile[i];
        if (!grow(nest, i, wanted / others, limit / others, tile)) break;
    }
}

/* Gives one side of a tile's nest the steps of the buffer, if that side is a buffer. */
static void lay_out_buffer(rs_nest *nest, int side, buffer b) {
    for (int k = 0; b.size && k < nest->count; k++) {
        rs_loop *loop = &nest->loop[(k + b.planar) % nest->count];
        loop->step[side] = b.size;
        b.size *= loop->n;
    }
}

/* Adds the next stage of one tile. */
static void add_stage(rs_search search, const staging *s, stage_order order, rs_plan *plan) {
    const int stage = plan->stages++;
    const bool converts = stage == order.formula_stage;
    rs_nest *nest = rs_borrow_copy(&search, s->nest);
    for (int operand = 0; operand < RS_OPERANDS; operand++) nest->start[operand] = 0;
    for (int i = 0; i < nest->count; i++) {
        nest->loop[i].n = plan->tile[i];
        for (int operand = RS_CONSTANTS; !converts && operand < RS_OPERANDS; operand++) nest->loop[i].step[operand] = 0;
    }
    lay_out_buffer(nest, RS_SRC, buffer_after(s, order, stage - 1));
    lay_out_buffer(nest, RS_DST, buffer_after(s, order, stage));
    rs_nest_simplify(nest, RS_DST);
    search.best = &plan->stage[stage];
    if (converts) rs_consider_values(search, nest, s->formula);
    else rs_consider_moves(search, nest, s->size[stage < order.formula_stage ? RS_SRC : RS_DST]);
}

/* If tiles follow each other through the source, the next one can be prefetched during the formula. */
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

static void consider(rs_search search, const staging *s, stage_order order) {
    if (!rs_worth_searching(search, RS_STAGED_SEARCH_COST)) return;
    const int64_t in_size = order.formula_stage > 0 ? s->size[RS_SRC] : 0;
    const int64_t out_size = order.formula_stage != order.stages - 1 ? s->size[RS_DST] : 0;
    rs_plan *plan = rs_plan_new(RS_STAGED, "staged", s->nest, 0);
    if (!plan) return;
    const bool streamed = s->formula && order.stages == 2 && s->nest->loop[0].n > RS_BLOCK128;
    choose_tile(s, rs_max(in_size, out_size), streamed, plan->tile);
    if (in_size) find_next_tile(plan);
    double tiles = 1;
    for (int i = 0; i < s->nest->count; i++) {
        plan->least[i] = plan->tile[i];
        tiles *= (double)rs_ceil_div(s->nest->loop[i].n, plan->tile[i]);
    }
    /* A formula computes while it waits for memory, but a move only waits, so that wait is added here. */
    if (s->formula) plan->cost = (double)(volume(s->nest, plan->tile) * (in_size + out_size)) / RS_MEMORY_BYTES_A_CYCLE;

    const double factor = tiles * (s->formula ? RS_STAGED_FORMULA_FACTOR : RS_STAGED_MOVE_FACTOR);
    search.runs *= tiles;
    for (int i = 0; i < order.stages && rs_would_win(search, plan->cost * factor); i++) {
        add_stage(search, s, order, plan);
        plan->cost += plan->stage[i] ? plan->stage[i]->cost + RS_CALL_COST : INFINITY;
    }
    plan->cost *= factor;
    plan->needs_scratch = true;
    if (rs_would_win(search, plan->cost)) rs_plan_accept(search, plan);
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

/* Considers the plans whose buffers are in the nest's present order. */
static void consider_in_order(rs_search search, const staging *s) {
    const stage_order both_moves = {s->formula ? 3 : 2, s->formula ? 1 : 2, {false, false}};
    if (s->formula && starts_dense(s, RS_DST)) consider(search, s, (stage_order){2, 1, {false}});
    if (s->formula && starts_dense(s, RS_SRC)) consider(search, s, (stage_order){2, 0, {false}});
    consider(search, s, both_moves);

    /* These pass interleaved data through planar buffers. Interleaving can do part of a quarter turn or of
     * depth-to-space, and a lookup table needs planar data. */
    if (s->nest->count < (rs_can_look_up(search, s->formula) ? 2 : 3) || s->nest->loop[0].n > RS_BLOCK128) return;
    consider(search, s, (stage_order){both_moves.stages, both_moves.formula_stage, {true, true}});
    if (!s->formula) return;
    consider(search, s, (stage_order){2, 0, {true}});
    consider(search, s, (stage_order){2, 1, {true}});
    if (starts_dense(s, RS_DST)) consider(search, s, (stage_order){3, 2, {true, false}});
}

void rs_consider_staged(rs_search search, const rs_nest *nest, int64_t itemsize, const rs_formula *formula) {
    if (nest->count == 0 || !rs_worth_searching(search, RS_STAGED_SEARCH_COST)) return;
    const double bytes = (double)rs_nest_iterations(nest, 0) * (double)itemsize;
    if (!formula && !rs_would_win(search, RS_STAGED_MOVE_START_COST + bytes / RS_STAGED_BYTES_A_CYCLE)) return;
    staging s = {
        rs_borrow_copy(&search, nest), RS_SRC, {itemsize, formula ? rs_size(formula->dst) : itemsize}, formula};
    if (formula && is_one_run(&s) && !rs_can_look_up(search, formula)) return;

    consider_in_order(search, &s);
    rs_nest_simplify(s.nest, RS_SRC);
    s.other = RS_DST;
    consider_in_order(search, &s);
}
