/* Routes: some axes of a source, as loops within loops. */
#pragma once

#include "reduce.h"

/* Where an element is; or how far that moves. */
typedef struct {
    int64_t offset;     /* in bytes of the source */
    int64_t flat_index; /* in the caller's numbering */
    int64_t constant;   /* among the scales and zero points */
} rs_point;

RS_INLINE rs_point rs_moved(rs_point from, rs_point step, int64_t iterations) {
    return (rs_point){from.offset + iterations * step.offset, from.flat_index + iterations * step.flat_index,
                      from.constant + iterations * step.constant};
}

typedef struct {
    int64_t n;
    rs_point step;
} rs_route_loop;

/* The innermost loop is first. There are at least two, and any of one turn come last. */
typedef struct {
    rs_point start;
    int count;
    rs_route_loop loop[RS_MAX_RANK + 1];
} rs_route;

/* A last, short block is a part of its own. */
typedef struct {
    int parts;
    rs_route part[2];
} rs_routes;

typedef enum { RS_AS_INDEXED, RS_AS_STORED, RS_AS_FLAT_INDEX } rs_route_order;

/* Routes over the axes whose bits are set, none of which is empty. `flat_step` has an entry for each axis of the
 * source. */
void rs_make_routes(const rs_tensor *, uint32_t axes, const int64_t *flat_step, rs_route_order, rs_routes *);

/* Makes the innermost loop the first that has `enough` turns, or else the longest. Those inside `to` stay. */
void rs_move_long_loop_inward(rs_route *route, int to, int64_t enough);

/* The turns of all the loops from `first` outward. */
RS_INLINE int64_t rs_iterations_from(const rs_route *route, int first) {
    int64_t iterations = 1;
    for (int i = first; i < route->count; i++) iterations *= route->loop[i].n;
    return iterations;
}

/* Where one of those turns begins. */
RS_INLINE rs_point rs_start_of_iteration(const rs_route *route, int first, int64_t iteration) {
    rs_point point = route->start;
    for (int i = first; iteration; i++) {
        const int64_t n = route->loop[i].n, rest = iteration < n ? 0 : iteration / n;
        point = rs_moved(point, route->loop[i].step, iteration - rest * n);
        iteration = rest;
    }
    return point;
}

/* Whether places rise along the whole route. */
RS_INLINE bool rs_keeps_order(const rs_routes *routes) {
    const rs_route *route = &routes->part[0];
    for (int i = 1; i < route->count; i++)
        if (route->loop[i].n > 1 && route->loop[i].step.flat_index < route->loop[i - 1].step.flat_index) return false;
    return routes->parts == 1;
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
