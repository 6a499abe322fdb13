/* Plans for moves that need no table: rows, single elements, fills, interleaving and transposes. A move copies elements
 * without changing their bits. */
#include "planners.h"

/* From this length on, a run is a row that threads may split, not one wide element. */
enum { ROW_BYTES = 1024 };

/* Returns the plan if it is the best so far, and else NULL. */
static rs_plan *consider(rs_search search, const char *name, rs_move_kernel *kernel, const rs_nest *nest,
                         int64_t itemsize, double call_cost) {
    const double cost = (double)rs_nest_iterations(nest, 2) * (RS_CALL_COST + call_cost) + rs_revisit_cost(nest);
    rs_plan *plan = rs_consider_plan(search, RS_MOVE, name, nest, cost);
    if (!plan) return NULL;
    plan->itemsize = itemsize;
    plan->move = kernel;
    return plan;
}

/* Records the smallest tile that a plan's kernel takes. `plan` may be NULL. */
static void set_least_size(rs_plan *plan, int64_t n, int64_t rows) {
    if (!plan) return;
    plan->least[0] = n;
    plan->least[1] = rows;
}

static double area(const rs_nest *nest) { return (double)nest->loop[0].n * (double)nest->loop[1].n; }

static double element_cost(int64_t itemsize, bool dense) {
    if (itemsize > 2 * RS_BLOCK128) return RS_TWO_MOVES_COST + (double)itemsize / RS_COPIED_BYTES_A_CYCLE;
    if ((itemsize & (itemsize - 1)) == 0) return RS_ONE_MOVE_COST;
    return dense && itemsize < RS_BLOCK128 ? RS_OVERRUNNING_MOVE_COST : RS_TWO_MOVES_COST;
}

static void consider_elements(rs_search search, const rs_nest *whole, int64_t itemsize) {
    /* A tile's lines should stay in the L1 cache until they are used again, but it must be worth a call. */
    enum {
        TILE_REACH = 4096,
        TILE_ROW_BYTES = 128,
        LEAST_LENGTH = 128,
        LEAST_SWAPPED_LENGTH = 32,
        LEAST_ROWS = 16,
        SHORT_LOOP = 8
    };
    rs_nest *nest = rs_borrow_copy(&search, whole);
    const rs_loop *inner = &nest->loop[0], *outer = &nest->loop[1];
    const int reuse = rs_find_reuse(nest, 1);
    if (reuse > 0) rs_nest_move_inwards(nest, reuse, 1);
    /* A very short inner loop is all overhead, so the next loop runs inside it, a cache-sized tile at a time. */
    const bool swap = inner->n < SHORT_LOOP && outer->n >= 4 * inner->n && itemsize < RS_BLOCK128;
    if (swap) rs_nest_move_inwards(nest, 1, 0);
    const double cost =
        area(nest) * element_cost(itemsize, inner->step[RS_DST] == itemsize) + (double)outer->n * 2 * RS_ROW_COST;
    rs_plan *plan = consider(search, "elements", search.kernels->elements, nest, itemsize, cost);
    if (!plan || (reuse < 0 && !swap)) return;
    const int64_t reach = rs_max(rs_abs(inner->step[RS_SRC]), inner->step[RS_DST]);
    rs_plan_tile(plan, 0, rs_max(swap ? LEAST_SWAPPED_LENGTH : LEAST_LENGTH, TILE_REACH / rs_max(reach, 1)));
    if (!swap) rs_plan_tile(plan, 1, rs_max(LEAST_ROWS, TILE_ROW_BYTES / itemsize));
}

static double square_row_cost(int64_t itemsize) {
    if (itemsize == 1) return RS_BYTE_SQUARE_ROW_COST;
    return itemsize == 2 ? RS_WORD_SQUARE_ROW_COST : RS_WIDE_SQUARE_ROW_COST;
}

/* The two inner loops are exchanged, and each element is padded to the next power of two of bytes while it is moved. */
static void consider_padded_transpose(rs_search search, const rs_nest *nest, int64_t itemsize) {
    const int64_t block = search.kernels->move_vector / (itemsize == 3 ? 4 : 8);
    const double edges = (double)(nest->loop[0].n + nest->loop[1].n) * RS_PADDED_EDGE_COST;
    const double cost = area(nest) / (double)block * RS_PADDED_VECTOR_COST + edges + RS_PADDED_CALLS * RS_CALL_COST;
    consider(search, "transpose_padded", search.kernels->transpose_padded, nest, itemsize, cost);
}

/* Loop 0 is dense in the destination, and loop `dense_in_src` in the source. */
static void consider_transposes(rs_search search, const rs_nest *whole, int dense_in_src, int64_t itemsize) {
    rs_nest *nest = rs_borrow_copy(&search, whole);
    if (nest->loop[dense_in_src].step[RS_SRC] < 0) rs_nest_reverse(nest, dense_in_src);
    rs_nest_move_inwards(nest, dense_in_src, 1);
    if (8 % itemsize) {
        consider_padded_transpose(search, nest, itemsize);
        return;
    }
    const rs_kernels *kernels = search.kernels;
    const int64_t n = nest->loop[0].n, src_step = nest->loop[0].step[RS_SRC];
    const int64_t rows = nest->loop[1].n, dst_pitch = nest->loop[1].step[RS_DST];
    const int64_t side = RS_BLOCK128 / itemsize, block = kernels->move_vector / itemsize;
    const double interleave_cost = RS_INTERLEAVE_VECTOR_COST * area(nest) / (double)block;
    const double square_cost = (double)side * square_row_cost(itemsize);
    const bool from_interleaved = src_step % itemsize == 0 && src_step / itemsize >= rows && src_step / itemsize <= 4;

    if (from_interleaved && n > block) {
        set_least_size(consider(search, "deinterleave", kernels->deinterleave, nest, itemsize, interleave_cost),
                       block + 1, rows);
    } else if (n <= 4 && dst_pitch == n * itemsize && rows >= block) {
        set_least_size(consider(search, "interleave", kernels->interleave, nest, itemsize, interleave_cost), n, block);
    } else if (n >= block && src_step != 0) {
        double cost = (double)rs_ceil_div(n, block) * (double)rs_ceil_div(rows, side) * square_cost;
        if (2 * rows <= side) cost *= RS_HALF_SQUARE_SHARE;
        if (rows < side) cost += RS_CALL_COST; /* for the edge */
        set_least_size(consider(search, "transpose", kernels->transpose, nest, itemsize, cost), block,
                       rs_min(rows, side));
    } else if (rows >= side && (n >= side || dst_pitch == n * itemsize)) {
        const double cost =
            RS_CALL_COST + (double)rs_ceil_div(n, side) * (double)rs_ceil_div(rows, block) * square_cost;
        set_least_size(consider(search, "transpose_short", kernels->transpose_short, nest, itemsize, cost), n, side);
    }
}

void rs_consider_moves(rs_search search, const rs_nest *whole, int64_t itemsize) {
    rs_nest *nest = rs_borrow_copy(&search, whole);
    /* A run that is dense on both sides is one wide element. */
    if (nest->count > 0 && nest->loop[0].step[RS_SRC] == itemsize && nest->loop[0].step[RS_DST] == itemsize) {
        const int64_t bytes = itemsize * nest->loop[0].n;
        if (bytes >= ROW_BYTES) {
            nest->loop[0] = (rs_loop){bytes, {1, 1}};
            rs_nest_pad(nest);
            consider(search, "rows", search.kernels->rows, nest, 1,
                     (double)nest->loop[1].n * element_cost(bytes, true));
            return;
        }
        itemsize = bytes;
        rs_nest_drop(nest, 1);
    }
    rs_nest_pad(nest);
    consider_elements(search, nest, itemsize);
    if (itemsize >= search.kernels->move_vector) return;

    const bool dense = itemsize <= 8 && nest->loop[0].step[RS_DST] == itemsize;
    const int64_t block = search.kernels->move_vector / itemsize;
    if (dense && 8 % itemsize == 0 && nest->loop[0].step[RS_SRC] == 0 && nest->loop[0].n >= block) {
        const double cost = area(nest) / (double)block * RS_FILL_VECTOR_COST + (double)nest->loop[1].n * RS_ROW_COST;
        set_least_size(consider(search, "fill", search.kernels->fill, nest, itemsize, cost), block, 1);
        return;
    }
    for (int i = 1; dense && i < nest->count; i++)
        if (rs_abs(nest->loop[i].step[RS_SRC]) == itemsize) consider_transposes(search, nest, i, itemsize);
    rs_consider_gathers(search, nest, itemsize);
}
