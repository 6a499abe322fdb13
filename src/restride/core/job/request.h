/* A request says what a call wants: where the elements lie on both sides, and the border. It holds no
 * address and no constant, and is all 64-bit words, so its bytes are the key of its job. */
#pragma once

#include "../plan/nest.h"

enum { RS_MAX_RANK = 32, RS_NO_AXIS = -1, RS_CONSTANT_OPERANDS = RS_OPERANDS - RS_CONSTANTS };

/* An axis of the result. The source's `length` elements lie between two borders. */
typedef struct {
    int64_t length, before, after;
    int64_t stride[2]; /* of the source and the destination, in bytes; on a blocked axis, from block to block */
} rs_axis;

/* The blocked axis of one side. Its index i is stored index first + i * step, and `size` of those lie together. */
typedef struct {
    int64_t axis, size, first, step;
} rs_blocks;

/* The axis that one operand's constants run along, and the index of the result that the first of them belongs to. */
typedef struct {
    int64_t axis, first;
} rs_constants_axis;

/* Which part of the result a job writes. */
typedef enum { RS_EVERYTHING, RS_ONLY_INTERIOR, RS_ONLY_BORDER } rs_coverage;

typedef struct {
    int64_t rank;
    int64_t itemsize[2];
    rs_blocks blocks[2];
    rs_constants_axis constants[RS_CONSTANT_OPERANDS];
    /* The border's values: one, or one for each index of an axis, `border_stride` bytes apart. They are
     * elements of the source that pass through the formula, or else elements of the result. */
    int64_t border_axis, border_stride, converts_border;
    int64_t coverage;
    rs_axis axis[RS_MAX_RANK];
} rs_request;

/* Starts a request with no blocks, no constants and no border values. Its axes are left to the caller. */
RS_INLINE void rs_request_begin(rs_request *r, int rank, int64_t src_itemsize, int64_t dst_itemsize) {
    r->rank = rank;
    r->itemsize[RS_SRC] = src_itemsize;
    r->itemsize[RS_DST] = dst_itemsize;
    r->blocks[RS_SRC] = r->blocks[RS_DST] = (rs_blocks){RS_NO_AXIS, 0, 0, 0};
    for (int s = 0; s < RS_CONSTANT_OPERANDS; s++) r->constants[s] = (rs_constants_axis){RS_NO_AXIS, 0};
    r->border_axis = RS_NO_AXIS;
    r->border_stride = r->converts_border = 0;
    r->coverage = RS_EVERYTHING;
}

RS_INLINE size_t rs_request_bytes(const rs_request *r) {
    return offsetof(rs_request, axis) + (size_t)r->rank * sizeof(rs_axis);
}

RS_INLINE int64_t rs_full_length(const rs_axis *axis) { return axis->before + axis->length + axis->after; }

/* Keeps `length` of an axis's interior from `start`, and makes the rest border. */
RS_INLINE void rs_keep_interior(rs_axis *axis, int64_t start, int64_t length) {
    axis->before += start;
    axis->after += axis->length - start - length;
    axis->length = length;
}

/* Makes an axis one index long. The origin that is given to each run chooses the index. */
RS_INLINE void rs_single_out(rs_axis *axis) { *axis = (rs_axis){.length = 1, .stride[RS_DST] = axis->stride[RS_DST]}; }

RS_INLINE bool rs_has_border(const rs_request *r) {
    for (int i = 0; i < r->rank; i++)
        if (r->axis[i].before || r->axis[i].after) return true;
    return false;
}

/* parts.c */

/* Is called for each part, whose source is the border's values if `in_border`. It returns false to stop. */
typedef bool rs_part_callback(void *context, const rs_nest *nest, bool in_border);

/* Returns false if it was stopped. */
bool rs_cut_into_parts(const rs_request *request, rs_part_callback *callback, void *context);

/* Adds to `origin` the offsets of the destination and the constants at index i of an axis of the result. */
void rs_advance_origin(const rs_request *request, int axis, int64_t i, int64_t *origin);
