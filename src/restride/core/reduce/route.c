#include "route.h"

static void add_loop(rs_route *route, int64_t n, rs_point step) {
    if (n > 1) route->loop[route->count++] = (rs_route_loop){n, step};
}

/* Makes loop `from` loop `to`, further in, and leaves the others in their order. */
static void move_inward(rs_route *route, int from, int to) {
    const rs_route_loop moved = route->loop[from];
    for (int i = from; i > to; i--) route->loop[i] = route->loop[i - 1];
    route->loop[to] = moved;
}

void rs_move_long_loop_inward(rs_route *route, int to, int64_t enough) {
    int longest = to;
    for (int i = to + 1; i < route->count && route->loop[longest].n < enough; i++)
        if (route->loop[i].n > route->loop[longest].n) longest = i;
    move_inward(route, longest, to);
}

/* A broadcast axis comes last: it has no run to read. */
static uint64_t distance(const rs_route_loop *loop, rs_route_order order) {
    return (uint64_t)rs_abs(order == RS_AS_STORED ? loop->step.offset : loop->step.flat_index) - 1;
}

static void sort_loops(rs_route *route, rs_route_order order) {
    for (int from = 1; from < route->count; from++) {
        int to = from;
        while (to > 0 && distance(&route->loop[from], order) < distance(&route->loop[to - 1], order)) to--;
        move_inward(route, from, to);
    }
}

static bool continues(const rs_route_loop *inner, const rs_route_loop *outer) {
    const rs_point end = rs_moved((rs_point){0}, inner->step, inner->n);
    return end.offset == outer->step.offset && end.flat_index == outer->step.flat_index &&
           end.constant == outer->step.constant;
}

static void merge_loops(rs_route *route) {
    int count = 0;
    for (int i = 0; i < route->count; i++) {
        if (count && continues(&route->loop[count - 1], &route->loop[i])) route->loop[count - 1].n *= route->loop[i].n;
        else route->loop[count++] = route->loop[i];
    }
    route->count = count;
}

/* Of a blocked axis, it takes the whole blocks or else the `rest`. */
static void make_route(const rs_tensor *source, uint32_t axes, const int64_t *flat_step, rs_route_order order,
                       bool rest, rs_route *route) {
    const int64_t itemsize = rs_size(source->type);
    route->start = (rs_point){0};
    route->count = 0;
    for (int axis = source->rank - 1; axis >= 0; axis--) {
        if (!(axes >> axis & 1)) continue;
        const int64_t length = source->shape[axis], block = source->block;
        const rs_point step = {source->strides[axis], flat_step[axis], axis == source->scaled_axis};
        if (axis != source->block_axis) {
            add_loop(route, length, step);
            continue;
        }
        const rs_point to_next_block = {step.offset, step.flat_index * block, step.constant * block};
        add_loop(route, rest ? length % block : block, (rs_point){itemsize, step.flat_index, step.constant});
        if (rest) route->start = rs_moved(route->start, to_next_block, length / block);
        else add_loop(route, length / block, to_next_block);
    }
    if (order != RS_AS_INDEXED) sort_loops(route, order);
    merge_loops(route);
    while (route->count < 2) route->loop[route->count++] = (rs_route_loop){1, {itemsize, 1, 0}};
}

void rs_make_routes(const rs_tensor *source, uint32_t axes, const int64_t *flat_step, rs_route_order order,
                    rs_routes *routes) {
    const bool blocked = source->block_axis >= 0 && axes >> source->block_axis & 1;
    const int64_t length = blocked ? source->shape[source->block_axis] : 0;
    routes->parts = 0;
    if (!blocked || length >= source->block)
        make_route(source, axes, flat_step, order, false, &routes->part[routes->parts++]);
    if (blocked && length % source->block)
        make_route(source, axes, flat_step, order, true, &routes->part[routes->parts++]);
}
