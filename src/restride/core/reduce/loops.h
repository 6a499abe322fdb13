/* Describes some axes of a source as a nest of loops. */
#pragma once

#include "../plan/nest.h"
#include "reduce.h"

/* A reduction's loops step through the source's bytes (RS_SRC), its scales and zero points (RS_CONSTANTS), and a flat
 * index. The caller chooses how that numbers the elements, and it stands where other nests have their destination. */
enum { RS_FLAT = RS_DST };

/* Where an element is, in each of those three. */
typedef struct {
    int64_t offset, flat_index, constant;
} rs_point;

RS_INLINE rs_point rs_moved(rs_point from, const rs_loop *loop, int64_t iterations) {
    return (rs_point){from.offset + iterations * loop->step[RS_SRC], from.flat_index + iterations * loop->step[RS_FLAT],
                      from.constant + iterations * loop->step[RS_CONSTANTS]};
}

/* The same loop, with n iterations. */
RS_INLINE rs_loop rs_cut_loop(rs_loop loop, int64_t n) {
    loop.n = n;
    return loop;
}

/* The short last block of a blocked axis is a part of its own. Each part has at least two loops, and any loop of one
 * iteration is outermost. */
typedef struct {
    int parts;
    rs_nest part[2];
} rs_nests;

typedef enum { RS_AS_INDEXED, RS_AS_STORED, RS_AS_FLAT_INDEX } rs_loop_order;

/* Makes the loops over the axes whose bits are set, none of which may be empty. `flat_step` has an entry for each axis
 * of the source. */
void rs_make_nests(const rs_tensor *, uint32_t axes, const int64_t *flat_step, rs_loop_order, rs_nests *);

/* Among the loops from `to` outward, moves to `to` the first that has `enough` iterations, or else the longest. */
void rs_move_long_loop_inward(rs_nest *nest, int to, int64_t enough);

/* Where one iteration of the loops from `first` outward begins. */
RS_INLINE rs_point rs_start_of_iteration(const rs_nest *nest, int first, int64_t iteration) {
    rs_point point = {nest->start[RS_SRC], nest->start[RS_FLAT], nest->start[RS_CONSTANTS]};
    for (int i = first; iteration; i++) {
        const int64_t n = nest->loop[i].n, rest = iteration < n ? 0 : iteration / n;
        point = rs_moved(point, &nest->loop[i], iteration - rest * n);
        iteration = rest;
    }
    return point;
}

/* Whether the loops visit the flat indices in rising order. */
RS_INLINE bool rs_keeps_order(const rs_nests *nests) {
    const rs_nest *nest = &nests->part[0];
    for (int i = 1; i < nest->count; i++)
        if (nest->loop[i].n > 1 && nest->loop[i].step[RS_FLAT] < nest->loop[i - 1].step[RS_FLAT]) return false;
    return nests->parts == 1;
}

RS_INLINE uint32_t rs_all_axes(const rs_tensor *source) { return (uint32_t)(((uint64_t)1 << source->rank) - 1); }

RS_INLINE int64_t rs_count_elements(const rs_tensor *source, uint32_t axes) {
    int64_t count = 1;
    for (int axis = 0; axis < source->rank; axis++) count *= axes >> axis & 1 ? source->shape[axis] : 1;
    return count;
}

RS_INLINE int64_t rs_offset_of_index(const rs_tensor *source, int axis, int64_t i) {
    const rs_spacing spacing = {source->strides[axis], axis == source->block_axis ? source->block : 1};
    return rs_offset_along(spacing, rs_size(source->type), i);
}
