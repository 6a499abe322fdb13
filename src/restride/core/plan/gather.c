/* Plans and tables for the gather kernel.
 *
 * The inner loops, as long as they fill the destination densely, form a byte pattern: a list of source offsets, one for
 * each byte. The next loop repeats that pattern. A block is enough repeats to fill a few vectors, and each shuffle span
 * of it picks from as few loads as possible. No load leaves the block's own source bytes, so a block can stand anywhere
 * in a row. Wider or shared loads are cheaper, but may read beyond the block, and then serve only the interior of a
 * row. */
#include <math.h>
#include <stdlib.h>

#include "planners.h"

enum { MAX_PATTERN_BYTES = 256 };

/* Finding the loads of a longer block would cost more than it gains. */
enum { MAX_BLOCK_BYTES = 512 };

typedef struct {
    int64_t bytes, low, high;
    int64_t offset[MAX_PATTERN_BYTES];
} byte_pattern;

/* A block and its loads, from which its tables are made. rs_window_search explains the fields. */
typedef struct {
    rs_gather block;
    int group;
    int32_t start[MAX_BLOCK_BYTES / RS_BLOCK128][RS_MAX_WINDOWS];
    uint8_t index[MAX_BLOCK_BYTES];
    int64_t excess; /* bytes by which a load leaves the block's source */
} block_loads;

/* This lies on the heap, since it is too large for a small stack. */
typedef struct {
    byte_pattern pattern;
    int32_t wanted[MAX_BLOCK_BYTES];
    block_loads exact; /* with loads for each span, which stay within the block */
    block_loads wide;  /* with whole-vector or shared loads */
} workspace;

static void extend_pattern(byte_pattern *m, const rs_loop *loop) {
    for (int64_t i = m->bytes; i < m->bytes * loop->n; i++) m->offset[i] = m->offset[i - m->bytes] + loop->step[RS_SRC];
    m->bytes *= loop->n;
    m->low += rs_min(0, (loop->n - 1) * loop->step[RS_SRC]);
    m->high += rs_max(0, (loop->n - 1) * loop->step[RS_SRC]);
}

/* Describes a block of `repeats` patterns, without its tables. */
static rs_gather describe_block(const byte_pattern *m, const rs_loop *repeat, int64_t repeats,
                                const rs_kernels *kernels) {
    const int64_t bytes = repeats * m->bytes, reach = (repeats - 1) * repeat->step[RS_SRC];
    rs_gather g = {.kernels = kernels,
                   .vectors = (int)rs_ceil_div(bytes, kernels->vector),
                   .repeats = repeats,
                   .last = bytes - kernels->vector,
                   .low = m->low + rs_min(0, reach),
                   .extent = m->high - m->low + rs_abs(reach) + 1};
    if (kernels->shuffle_registers > 1 && g.extent <= kernels->shuffle_registers * kernels->shuffle_span &&
        g.vectors <= 4 && bytes % kernels->vector == 0)
        g.loading = RS_SHARED_LOADS;
    return g;
}

static double block_cost(rs_gather g, int loads) {
    if (g.loading == RS_SHARED_LOADS) {
        const double shared = (double)rs_ceil_div(g.extent, g.kernels->shuffle_span);
        return RS_SHARED_BLOCK_COST + RS_SHARED_LOAD_COST * shared +
               (RS_SHARED_PICK_COST + RS_SHARED_TABLE_COST * shared) * g.vectors;
    }
    double picks = loads * (g.loading == RS_OWN_LOADS ? RS_BLOCK128_PICK_COST : RS_VECTOR_PICK_COST);
    if (g.loading == RS_CROSSED_LOADS) picks += RS_BLOCK128_SWAP_COST;
    g.loads = loads;
    if (rs_gather_is_held(&g))
        return g.vectors * (RS_HELD_VECTOR_COST + picks) +
               (g.kernels->shuffle_registers > 1 ? RS_SHARED_BLOCK_COST : 0);
    return RS_TABLE_BLOCK_COST + g.vectors * (RS_TABLE_VECTOR_COST + RS_TABLE_PICK_FACTOR * picks);
}

static double row_cost(const rs_gather *g, int loads, int64_t n) {
    return (g->extent < g->kernels->shuffle_span ? RS_CALL_COST : RS_ROW_COST) +
           (double)rs_ceil_div(n, g->repeats) * block_cost(*g, loads);
}

/* block_cost shares the reading of tables from memory among a whole batch of blocks. This is what a row of n repeats
 * costs beyond that, if each call of the kernel gets too few of them for a batch. */
static double short_batch_cost(const rs_gather *g, int64_t n, int64_t repeats_of_call) {
    enum { BATCH = 8 }; /* as in gather.inc */
    const int64_t batch = rs_ceil_div(rs_min(n, repeats_of_call), g->repeats);
    if (rs_gather_is_held(g) || batch >= BATCH) return 0;
    const double unshared = 1.0 / (double)batch - 1.0 / BATCH;
    return (double)rs_ceil_div(n, g->repeats) * unshared * g->vectors * g->loads * RS_TABLE_READ_COST;
}

/* Chooses how many patterns make a block. The result's `repeats` is 0 if no number will do. */
static rs_gather choose_block(const byte_pattern *m, const rs_loop *repeat, const rs_kernels *kernels) {
    enum { USUAL_LOADS = 2 };        /* a guess, since only find_loads can tell */
    const double LEAST_GAIN = 0.999; /* a longer block needs more registers, so it must not win by rounding */
    const int64_t most = repeat->step[RS_DST] == m->bytes ? repeat->n : 1;
    rs_gather best = {0};
    double best_cost = 0;
    const int most_vectors = (int)rs_min(RS_MAX_GATHER_VECTORS, MAX_BLOCK_BYTES / kernels->vector);
    for (int64_t vectors = 1, tried = 0; vectors <= most_vectors && tried < most; vectors++) {
        const int64_t repeats = rs_min(most, vectors * kernels->vector / m->bytes);
        if (repeats == tried || repeats * m->bytes < kernels->vector) continue;
        tried = repeats;
        const rs_gather g = describe_block(m, repeat, repeats, kernels);
        if (g.extent < kernels->shuffle_span && (repeat->step[RS_SRC] != 0 || repeat->n == 1)) continue;
        double cost = row_cost(&g, USUAL_LOADS, repeat->n);
        if (g.loading == RS_SHARED_LOADS) {
            /* So dense a block may need fewer loads if each vector has its own. */
            rs_gather own = g;
            own.loading = RS_OWN_LOADS;
            const int loads = (int)rs_ceil_div(g.extent, g.vectors * kernels->shuffle_span);
            cost = fmin(cost, row_cost(&own, loads, repeat->n));
        }
        if (best.repeats && cost > best_cost * LEAST_GAIN) continue;
        best = g;
        best_cost = cost;
    }
    return best;
}

/* Lists the source offset of each byte of a block, and returns the highest. With whole-vector loads, a later span reads
 * further on than the load starts, so that distance is subtracted from its offsets. */
static int32_t list_bytes(const rs_gather *g, const byte_pattern *m, int64_t step, int32_t *wanted) {
    const int spans = g->kernels->vector / g->kernels->shuffle_span;
    int32_t highest = INT32_MIN;
    for (int i = 0; i < g->vectors * spans; i++) {
        const int own = i % spans, position = g->loading == RS_CROSSED_LOADS ? 1 - own : own;
        const int64_t first = rs_min(i / spans * g->kernels->vector, g->last) + position * g->kernels->shuffle_span;
        int64_t byte = first % m->bytes, base = first / m->bytes * step;
        if (g->loading >= RS_STRAIGHT_LOADS) base -= own * g->kernels->shuffle_span;
        for (int k = 0; k < g->kernels->shuffle_span; k++) {
            *wanted = (int32_t)(base + m->offset[byte]);
            highest = (int32_t)rs_max(highest, *wanted++);
            if (++byte < m->bytes) continue;
            byte = 0;
            base += step;
        }
    }
    return highest;
}

/* Shared loads need no search, since they follow each other from the block's lowest byte. This returns their number. */
static int share_loads(block_loads *d, const int32_t *wanted) {
    const rs_gather *g = &d->block;
    const int loads = (int)rs_ceil_div(g->extent, g->kernels->shuffle_span);
    for (int i = 0; i < g->vectors * g->kernels->vector; i++) d->index[i] = (uint8_t)(wanted[i] - g->low);
    for (int vector = 0; vector < g->vectors; vector++)
        for (int k = 0; k < loads; k++) d->start[vector][k] = (int32_t)g->low + k * g->kernels->shuffle_span;
    return loads;
}

/* Finds the loads of a whole block. It returns false if that needs too many. */
static bool find_loads(workspace *w, block_loads *d, int64_t step) {
    rs_gather *g = &d->block;
    if (g->extent >= RS_FARTHEST_PICK / 2) return false;
    const int bytes = g->vectors * g->kernels->vector, padded = (int)rs_round_up(bytes, RS_VALUE_BLOCK);
    const int32_t highest = list_bytes(g, &w->pattern, step, w->wanted);
    for (int i = bytes; i < padded; i++) w->wanted[i] = highest;
    d->group = g->loading >= RS_STRAIGHT_LOADS ? g->kernels->vector : g->kernels->shuffle_span;
    const int64_t last_inside = g->low + rs_max(g->extent - d->group, 0);
    const int32_t last_start = (int32_t)rs_max(last_inside, highest - (g->kernels->shuffle_span - 1));
    if (g->loading == RS_SHARED_LOADS) g->loads = share_loads(d, w->wanted);
    else
        g->loads = g->kernels->find_windows(
            &(rs_window_search){w->wanted, padded, d->group, last_start, d->start[0], d->index});

    const int64_t readable_end = g->low + rs_max(g->extent, g->kernels->shuffle_span);
    d->excess = 0;
    for (int i = 0; i < bytes / d->group; i++)
        for (int k = 0; k < g->loads; k++)
            d->excess = rs_max(d->excess, rs_max(g->low - d->start[i][k], d->start[i][k] + d->group - readable_end));
    return g->loads > 0 && (d->group == RS_BLOCK128 || g->loads <= RS_HELD_LOADS);
}

/* Gives the block with its tables, all in one allocation. */
static rs_gather *make_tables(const block_loads *d) {
    rs_gather block = d->block;
    const int spans = block.kernels->vector / block.kernels->shuffle_span;
    const size_t loads = (size_t)(block.vectors * block.loads * spans),
                 indexes = (size_t)(block.vectors * block.kernels->vector);
    block.bytes = sizeof block + RS_CACHE_LINE + indexes + loads * sizeof *block.offset;
    uint8_t *memory = malloc(block.bytes);
    if (!memory) return NULL;
    uint8_t *tables = memory + sizeof block;
    block.index = tables + -(uintptr_t)tables % RS_CACHE_LINE;
    block.offset = (void *)(block.index + indexes);
    memcpy(block.index, d->index, indexes);
    rs_list_windows(block.kernels, (const int32_t *)d->start, d->group, block.vectors, block.loads, block.offset);
    return memcpy(memory, &block, sizeof block);
}

/* Whether whole-vector or shared loads can serve the block, without reading beyond the neighbouring blocks. */
static bool find_wide_loads(workspace *w, const rs_gather *block, const rs_loop *repeat) {
    const int64_t step = repeat->step[RS_SRC];
    w->wide.block = *block;
    if (block->kernels->vector > block->kernels->shuffle_span && block->extent >= block->kernels->shuffle_span)
        w->wide.block.loading = step < 0 ? RS_CROSSED_LOADS : RS_STRAIGHT_LOADS;
    if (w->wide.block.loading == RS_OWN_LOADS || !find_loads(w, &w->wide, step)) return false;
    return !w->wide.excess || (w->wide.excess <= block->repeats * rs_abs(step) && repeat->n >= 3 * block->repeats);
}

/* Loop 0 of `whole` repeats the pattern. This returns false if these kernels cannot gather it, but narrower ones
 * might. */
static bool consider_gather(rs_search search, const rs_nest *whole, workspace *w, const rs_kernels *kernels) {
    enum { TILE_REACH = 8192 }; /* source bytes that stay in the L1 cache until the next row uses them */
    const rs_loop repeat = whole->loop[0];
    const rs_gather block = choose_block(&w->pattern, &repeat, kernels);
    if (!block.repeats) return false;
    rs_nest *nest = rs_borrow_copy(&search, whole);
    const int reuse = rs_find_reuse(nest, 1);
    /* In a transpose, elements of 4 to 16 bytes that each need a load of their own are faster copied one by one. */
    const bool is_word = w->pattern.bytes >= 4 && w->pattern.bytes <= RS_BLOCK128;
    if (reuse > 0 && is_word && rs_abs(repeat.step[RS_SRC]) >= RS_CACHE_LINE) return true;
    if (reuse > 0) rs_nest_move_inwards(nest, reuse, 1);
    const double calls = (double)rs_nest_iterations(nest, 2), rows = (double)rs_nest_iterations(nest, 1);
    if (!rs_would_win(search, rows * row_cost(&block, 1, repeat.n))) return true;

    const int64_t step = repeat.step[RS_SRC];
    w->exact.block = block;
    w->exact.block.loading = RS_OWN_LOADS;
    if (!find_loads(w, &w->exact, step)) return false;
    const double exact_cost = row_cost(&w->exact.block, w->exact.block.loads, repeat.n);
    const double wide_cost =
        find_wide_loads(w, &block, &repeat) ? row_cost(&w->wide.block, w->wide.block.loads, repeat.n) : exact_cost;
    const bool wide = wide_cost < exact_cost, interior = wide && w->wide.excess;
    const int64_t tile = reuse > 0 ? rs_max(1, TILE_REACH / rs_abs(step) / block.repeats) * block.repeats : repeat.n;
    const double tables_cost = short_batch_cost(wide ? &w->wide.block : &w->exact.block, repeat.n, tile);
    const double cost = rs_revisit_cost(nest) + rows * ((wide ? wide_cost : exact_cost) + tables_cost) +
                        calls * (interior ? RS_INTERIOR_CALLS : RS_GATHER_CALLS) * RS_CALL_COST;
    rs_plan *plan = rs_would_win(search, cost) ? rs_plan_new(RS_GATHER, "gather", nest, cost) : NULL;
    if (!plan) return true;
    plan->table = make_tables(wide && !interior ? &w->wide : &w->exact);
    if (!plan->table) {
        rs_plan_free(plan);
        return true;
    }
    if (interior) {
        plan->table->interior = make_tables(&w->wide);
        plan->table->margin = rs_ceil_div(w->wide.excess, rs_abs(step));
    }
    plan->itemsize = w->pattern.bytes;
    plan->least[0] = block.repeats;
    if (reuse > 0) rs_plan_tile(plan, 0, tile);
    rs_plan_accept(search, plan);
    return true;
}

void rs_consider_gathers(rs_search search, const rs_nest *whole, int64_t itemsize) {
    workspace *w = rs_worth_searching(search, RS_GATHER_SEARCH_COST) ? malloc(sizeof *w) : NULL;
    if (!w) return;
    rs_nest *nest = rs_borrow_copy(&search, whole);
    byte_pattern *m = &w->pattern;
    m->bytes = itemsize;
    m->low = 0;
    m->high = itemsize - 1;
    for (int64_t i = 0; i < itemsize; i++) m->offset[i] = i;
    while (rs_worth_searching(search, RS_GATHER_SEARCH_COST)) {
        const rs_kernels *kernels = search.kernels;
        while (kernels->vector && !consider_gather(search, nest, w, kernels)) kernels = kernels->narrower;
        if (nest->loop[0].step[RS_DST] != m->bytes || nest->loop[0].n > MAX_PATTERN_BYTES / m->bytes) break;
        extend_pattern(m, &nest->loop[0]);
        rs_nest_drop(nest, 1);
        rs_nest_pad(nest);
    }
    free(w);
}
