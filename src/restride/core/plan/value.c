/* Plans for conversions that need no buffer: those of dense rows, and those between interleaved and planar layouts. */
#include "planners.h"

static bool moves_constants(const rs_loop *loop) {
    for (int s = RS_CONSTANTS; s < RS_OPERANDS; s++)
        if (loop->step[s]) return true;
    return false;
}

/* Whether the loop steps over `group` elements on both sides. */
static bool is_dense(const rs_loop *loop, int64_t group, const rs_formula *f) {
    return loop->step[RS_SRC] == group * rs_size(f->src) && loop->step[RS_DST] == group * rs_size(f->dst);
}

/* The vectors of bytes in RS_VALUE_BLOCK elements. */
static double vectors_per_block(rs_search search) {
    const rs_kernels *kernels = search.kernels;
    return kernels->vector ? (double)RS_VALUE_BLOCK / kernels->vector : 1;
}

static double block_cost(rs_search search, const rs_formula *f, bool periodic) {
    return vectors_per_block(search) *
           (RS_BLOCK_COST + f->columns * (periodic ? RS_LOADED_CONSTANT_COST : RS_HELD_CONSTANT_COST));
}

static double row_cost(int64_t n, double block) {
    const double bounce = n < RS_VALUE_BLOCK ? RS_CALL_COST : 0;
    return RS_VALUE_ROW_COST + bounce + (double)rs_ceil_div(n, RS_VALUE_BLOCK) * block;
}

/* Cuts a plan into tiles, since one NaN makes its whole tile run again: see kernels/apply_formula.c. Each iteration of
 * loop 0 has `group` elements. */
static void confine_nans(rs_search search, rs_plan *plan, int64_t group, const rs_formula *f) {
    /* The calls of shorter tiles would cost more than 3%. Longer ones would gain nothing. */
    enum { TILES = 4, LEAST_ELEMENTS = 8192, MOST_ELEMENTS = 65536 };
    if (!plan || !plan->value.checked_kernel || rs_is_integer(f->src)) return;
    const int64_t elements =
        rs_min(rs_max(rs_nest_iterations(&plan->nest, 0) / TILES * group, LEAST_ELEMENTS), MOST_ELEMENTS);
    const int64_t length = rs_round_up(rs_ceil_div(elements, group), search.kernels->block);
    rs_plan_tile(plan, 0, length);
    if (plan->tile[1] > 1) rs_plan_tile(plan, 1, length / plan->tile[0]);
}

/* Returns the plan if it is the best so far, and else NULL. */
static rs_plan *consider(rs_search search, const char *name, const rs_nest *nest, int64_t group, const rs_formula *f,
                         int64_t period, double expansion_cost) {
    const double cost =
        (double)rs_nest_iterations(nest, 2) * RS_CALL_COST + expansion_cost +
        (double)rs_nest_iterations(nest, 1) * row_cost(nest->loop[0].n * group, block_cost(search, f, period != 0));
    rs_plan *plan = rs_consider_plan(search, RS_VALUE, name, nest, cost);
    if (!plan) return NULL;
    plan->value = search.kernels->find_formula_kernels(f, period ? RS_PERIODIC : RS_UNIFORM);
    plan->group = group;
    plan->period = period;
    plan->expanded = period + search.kernels->block;
    plan->needs_scratch = period != 0;
    plan->least[0] = rs_min(nest->loop[0].n, rs_ceil_div(RS_VALUE_BLOCK, group));
    return plan;
}

/* Ensures that loop 0 is a dense row of groups that all have the same constants. If it is not, this inserts a loop of
 * one iteration. */
static void make_row(rs_nest *nest, int64_t group, const rs_formula *f) {
    if (nest->count == 0 || !is_dense(&nest->loop[0], group, f) || moves_constants(&nest->loop[0])) {
        nest->loop[nest->count] = (rs_loop){.n = 1};
        rs_nest_move_inwards(nest, nest->count++, 0);
    }
    rs_nest_pad(nest);
}

/* Considers a plan in which each row has one value of each constant. */
static void consider_uniform(rs_search search, const rs_nest *whole, const rs_formula *f) {
    rs_nest *nest = rs_borrow_copy(&search, whole);
    make_row(nest, 1, f);
    confine_nans(search, consider(search, "value", nest, 1, f, 0, 0), 1, f);
}

/* Counts how often the constants change in the loops from `first` outwards. */
static double count_changes(const rs_nest *nest, int first) {
    while (first < nest->count && !moves_constants(&nest->loop[first])) first++;
    return (double)rs_nest_iterations(nest, first);
}

static double table_cost(rs_search search, const rs_formula *f) {
    return row_cost(RS_TABLE_BYTES, block_cost(search, f, false));
}

static void look_up_with(rs_search search, rs_plan *plan, rs_look_up_kernel *kernel, const rs_formula *f) {
    plan->value = search.kernels->find_formula_kernels(f, RS_UNIFORM);
    plan->look_up = kernel;
    plan->needs_scratch = true;
    plan->least[0] = search.kernels->block;
}

/* Considers the same rows with a lookup table for each, so that the formula runs on only 256 bytes a table. */
static void consider_tables(rs_search search, const rs_nest *whole, const rs_formula *f) {
    enum { MOST_TABLES = RS_EXPANDED_FLOATS * sizeof(float) / RS_TABLE_BYTES };
    rs_nest *nest = rs_borrow_copy(&search, whole);
    make_row(nest, 1, f);
    if (nest->loop[0].n < search.kernels->block) return;
    /* The tables are made again whenever an outer loop moves the constants, or if there is no room for those of all
     * rows. */
    const bool rows_differ = moves_constants(&nest->loop[1]);
    const bool rows_fit = !rows_differ || nest->loop[1].n <= MOST_TABLES;
    const double changes = rows_fit ? count_changes(nest, 2) : (double)rs_nest_iterations(nest, 2);
    const double tables = changes * (double)(rows_differ ? nest->loop[1].n : 1);
    const double cost = (double)rs_nest_iterations(nest, 2) * RS_CALL_COST + tables * table_cost(search, f) +
                        (double)rs_nest_iterations(nest, 1) *
                            row_cost(nest->loop[0].n, vectors_per_block(search) * RS_TABLE_LOOKUP_COST);
    rs_plan *plan = rs_consider_plan(search, RS_VALUE, "table", nest, cost);
    if (!plan) return;
    look_up_with(search, plan, search.kernels->look_up, f);
    if (rows_differ) plan->tile[1] = plan->least[1] = rs_min(nest->loop[1].n, MOST_TABLES);
}

/* The period is a whole number of groups and, if that fits, of blocks, which keeps the constants aligned. */
static int64_t choose_period(int64_t group, int64_t block, int64_t most) {
    enum { LONGEST_DOUBLED = 256 }; /* beyond this, expanding costs more than alignment gains */
    int64_t period = group;
    while (period % block && 2 * period <= rs_min(most, LONGEST_DOUBLED)) period *= 2;
    return period;
}

static void set_period_loops(rs_plan *plan, const rs_nest *whole, int count) {
    plan->period_loops = count;
    memcpy(plan->period_loop, whole->loop, (size_t)count * sizeof(rs_loop));
}

/* Considers a plan whose constants repeat along every row, with a period of the `depth` inner loops, which have `group`
 * elements. */
static void consider_periodic(rs_search search, const rs_nest *whole, int depth, int64_t group, int64_t most,
                              const rs_formula *f) {
    rs_nest *nest = rs_borrow_copy(&search, whole);
    rs_nest_drop(nest, depth);
    make_row(nest, group, f);
    /* The constants are expanded again whenever an outer loop moves them. */
    const double changes = count_changes(nest, 1);
    const int64_t period = choose_period(group, search.kernels->block, most);
    const double expansions = changes > 1 ? changes : 0;
    const double floats = (double)((period + search.kernels->block) * f->columns);
    rs_plan *plan =
        consider(search, "periodic_value", nest, group, f, period, (expansions + RS_FIRST_EXPANSION_SHARE) * floats);
    if (!plan) return;
    if (moves_constants(&nest->loop[1])) plan->tile[1] = 1;
    confine_nans(search, plan, group, f);
    plan->cycle = group;
    set_period_loops(plan, whole, depth);
}

/* Loop `depth`, over groups, has more constants than a period can hold, so each tile of it is a period.
 * This serves a long row of constants, and a constant for each of many short rows. */
static void consider_tiled_period(rs_search search, const rs_nest *whole, int depth, int64_t group, int64_t most,
                                  const rs_formula *f) {
    enum { SHARING_ROWS = 64 }; /* enough to make the cost of expanding small */
    rs_nest *nest = rs_borrow_copy(&search, whole);
    rs_nest_drop(nest, depth);
    rs_nest_pad(nest);
    const int64_t n = nest->loop[0].n, tile = rs_ceil_div(n, rs_ceil_div(n, most / group));
    const int64_t rows = moves_constants(&nest->loop[1]) ? 1 : rs_min(nest->loop[1].n, SHARING_ROWS);
    int moving = 0;
    for (int k = 0; k < f->columns; k++) moving += f->column[k].length > 1;
    const double group_cost = (double)group / RS_EXPANDED_FLOATS_A_CYCLE + (depth ? RS_EXPANDED_RUN_COST : 0);
    const double expansion_cost = (double)(rs_nest_iterations(nest, 0) / rows) * moving * group_cost;
    rs_plan *plan = consider(search, "tiled_value", nest, group, f, tile * group, expansion_cost);
    if (!plan) return;
    plan->tile[0] = plan->least[0] = tile;
    plan->tile[1] = rows;
    set_period_loops(plan, whole, depth + 1);
    plan->period_loop[depth].n = tile;
}

/* Removes loop `index` from a nest and returns it, as the channels of the pixels that loop 0 then runs over. An index
 * of -1 gives one channel. */
static rs_loop take_channels(rs_nest *nest, int index) {
    const rs_loop channels = index < 0 ? (rs_loop){.n = 1} : nest->loop[index];
    if (index >= 0) {
        rs_nest_move_inwards(nest, index, 0);
        rs_nest_drop(nest, 1);
    }
    rs_nest_pad(nest);
    return channels;
}

/* Loop 0 runs over pixels, and `block` is the cost of a block of them. This returns the plan if it is the best so
 * far. */
static rs_plan *consider_interleaved(rs_search search, const char *name, const rs_nest *nest, rs_loop channels,
                                     double tables_cost, double block) {
    const bool rows_differ = moves_constants(&nest->loop[1]);
    const double cost = (double)rs_nest_iterations(nest, rows_differ ? 1 : 2) * RS_FUSED_CALLS * RS_CALL_COST +
                        tables_cost + (double)rs_nest_iterations(nest, 1) * row_cost(nest->loop[0].n, block) +
                        rs_revisit_cost(nest);
    rs_plan *plan = rs_consider_plan(search, RS_VALUE, name, nest, cost);
    if (!plan) return NULL;
    plan->channels = channels;
    if (rows_differ) plan->tile[1] = 1;
    return plan;
}

/* Loop `index` of `whole` is the channels, each of which has a table. */
static void consider_channel_tables(rs_search search, const rs_nest *whole, int index, const rs_formula *f) {
    rs_nest *nest = rs_borrow_copy(&search, whole);
    const rs_loop channels = take_channels(nest, index), *pixels = &nest->loop[0];
    const rs_channels steps = {channels.n, channels.step[RS_SRC], channels.step[RS_DST]};
    if (pixels->n < search.kernels->block || moves_constants(pixels)) return;
    if (!rs_can_look_up_interleaved(pixels->step[RS_SRC], pixels->step[RS_DST], steps)) return;

    const double block = vectors_per_block(search) * RS_CHANNEL_LOOKUP_COST * (double)channels.n;
    const double tables_cost = count_changes(nest, 1) * (double)channels.n * table_cost(search, f);
    rs_plan *plan = consider_interleaved(search, "channel_tables", nest, channels, tables_cost, block);
    if (plan) look_up_with(search, plan, search.kernels->look_up_interleaved, f);
}

/* Loop `index` of `whole` is the channels. */
static void consider_fused(rs_search search, const rs_nest *whole, int index, rs_value_style style,
                           const rs_formula *f) {
    const rs_formula_kernels formula_kernels = search.kernels->find_formula_kernels(f, style);
    if (!formula_kernels.kernel || (index >= 0 && whole->loop[index].n > RS_MAX_CHANNELS)) return;
    rs_nest *nest = rs_borrow_copy(&search, whole);
    if (index >= 0 && style == RS_TO_PLANAR && nest->loop[index].step[RS_SRC] < 0) rs_nest_reverse(nest, index);
    const rs_loop channels = take_channels(nest, index), *pixels = &nest->loop[0];
    const rs_channels steps = {channels.n, channels.step[RS_SRC], channels.step[RS_DST]};
    if (pixels->n < RS_VALUE_BLOCK || moves_constants(pixels)) return;
    if (!rs_can_fuse(style, f, pixels->step[RS_SRC], pixels->step[RS_DST], steps)) return;

    const double shuffles = vectors_per_block(search) * (double)rs_min(rs_size(f->src), rs_size(f->dst));
    const double block = block_cost(search, f, false) + RS_FUSED_VECTOR_COST * shuffles;
    const char *name = style == RS_TO_PLANAR ? "value_to_planar" : "value_to_interleaved";
    rs_plan *plan = consider_interleaved(search, name, nest, channels, 0, block * (double)channels.n);
    if (!plan) return;
    plan->value = formula_kernels;
    plan->least[0] = RS_VALUE_BLOCK;
    confine_nans(search, plan, channels.n, f);
}

void rs_consider_values(rs_search search, const rs_nest *nest, const rs_formula *f) {
    consider_uniform(search, nest, f);
    if (rs_can_look_up(search, f)) consider_tables(search, nest, f);
    if (nest->count > 0 && rs_can_look_up(search, f) && search.kernels->look_up_interleaved) {
        consider_channel_tables(search, nest, rs_find_reuse(nest, 1), f);
        consider_channel_tables(search, nest, 0, f);
    }
    if (nest->count > 0 && !is_dense(&nest->loop[0], 1, f)) {
        consider_fused(search, nest, rs_find_reuse(nest, 1), RS_TO_PLANAR, f);
        consider_fused(search, nest, 0, RS_TO_INTERLEAVED, f);
    }
    const int64_t block = search.kernels->block,
                  most = (RS_EXPANDED_FLOATS / rs_max(f->columns, 1) / block - 1) * block;
    int64_t group = 1;
    for (int i = 0; i < nest->count && i < RS_MAX_PERIOD_LOOPS && is_dense(&nest->loop[i], group, f); i++) {
        const bool moves = moves_constants(&nest->loop[i]);
        if (nest->loop[i].n > most / group) {
            if (moves) consider_tiled_period(search, nest, i, group, most, f);
            return;
        }
        group *= nest->loop[i].n;
        if (moves) consider_periodic(search, nest, i + 1, group, most, f);
    }
}
