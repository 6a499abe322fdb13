#include "loops.h"

void rs_move_long_loop_inward(rs_nest *nest, int to, int64_t enough) {
    int longest = to;
    for (int i = to + 1; i < nest->count && nest->loop[longest].n < enough; i++)
        if (nest->loop[i].n > nest->loop[longest].n) longest = i;
    rs_nest_move_inwards(nest, longest, to);
}

static void add_loop(rs_nest *nest, int64_t n, int64_t bytes, int64_t flat_step, int64_t constant_step) {
    if (n > 1) nest->loop[nest->count++] = (rs_loop){n, {bytes, flat_step, constant_step}};
}

/* Of a blocked axis, the nest covers either the whole blocks or the short `last_block`. */
static void make_nest(const rs_tensor *source, uint32_t axes, const int64_t *flat_step, rs_loop_order order,
                      bool last_block, rs_nest *nest) {
    const int64_t itemsize = rs_size(source->type);
    memset(nest->start, 0, sizeof nest->start);
    nest->count = 0;
    for (int axis = source->rank - 1; axis >= 0; axis--) {
        if (!(axes >> axis & 1)) continue;
        const int64_t length = source->shape[axis], block = source->block, stride = source->strides[axis];
        const int64_t flat = flat_step[axis], constant = axis == source->scaled_axis;
        if (axis != source->block_axis) {
            add_loop(nest, length, stride, flat, constant);
        } else if (last_block) {
            add_loop(nest, length % block, itemsize, flat, constant);
            nest->start[RS_SRC] = length / block * stride;
            nest->start[RS_FLAT] = length / block * block * flat;
            nest->start[RS_CONSTANTS] = length / block * block * constant;
        } else {
            add_loop(nest, block, itemsize, flat, constant);
            add_loop(nest, length / block, stride, block * flat, block * constant);
        }
    }
    if (order != RS_AS_INDEXED) rs_nest_sort(nest, order == RS_AS_STORED ? RS_SRC : RS_FLAT, true);
    rs_nest_merge(nest);
    /* Unlike rs_nest_pad's loops, these count as dense, so that a single element is read in place. */
    while (nest->count < 2) nest->loop[nest->count++] = (rs_loop){1, {itemsize, 1}};
}

void rs_make_nests(const rs_tensor *source, uint32_t axes, const int64_t *flat_step, rs_loop_order order,
                   rs_nests *nests) {
    const bool blocked = source->block_axis >= 0 && axes >> source->block_axis & 1;
    const int64_t length = blocked ? source->shape[source->block_axis] : 0;
    nests->parts = 0;
    if (!blocked || length >= source->block)
        make_nest(source, axes, flat_step, order, false, &nests->part[nests->parts++]);
    if (blocked && length % source->block)
        make_nest(source, axes, flat_step, order, true, &nests->part[nests->parts++]);
}
