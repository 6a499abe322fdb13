/* Each part of a job or of a reduction is a nest of loops. Slicing, permuting and blocking only edit that list. */
#pragma once

#include "../types.h"

/* A loop advances several operands: two byte offsets, and an index into the constants of each
 * axis that has its own (dequantize, normalize and quantize may each use a different one). */
enum { RS_SRC, RS_DST, RS_CONSTANTS, RS_OPERANDS = RS_CONSTANTS + 3 };

/* 32 axes, the loops that blocked axes add, and the two that rs_nest_pad may add. */
enum { RS_MAX_LOOPS = 40 };

typedef struct {
    int64_t n;
    int64_t step[RS_OPERANDS];
} rs_loop;

typedef struct {
    int count;
    int64_t start[RS_OPERANDS];
    rs_loop loop[RS_MAX_LOOPS]; /* innermost first; no loop is empty */
} rs_nest;

/* Copies only the loops in use, which assignment would not. */
void rs_nest_copy(rs_nest *to, const rs_nest *from);

/* Gives the shortest equal nest that visits `operand` upwards, smallest step innermost. */
void rs_nest_simplify(rs_nest *nest, int operand);

/* Orders the loops by the size of their steps in `operand`, smallest innermost. The sort is stable. With
 * `broadcast_last`, loops with a step of 0 go outermost. */
void rs_nest_sort(rs_nest *nest, int operand, bool broadcast_last);

/* Joins each loop with the next, where that one carries on from its end. */
void rs_nest_merge(rs_nest *nest);

/* Runs one loop from its other end. */
void rs_nest_reverse(rs_nest *nest, int index);

/* Moves the loop at `from` inwards to `to`. */
void rs_nest_move_inwards(rs_nest *nest, int from, int to);

/* Removes the `count` innermost loops. */
void rs_nest_drop(rs_nest *nest, int count);

/* Adds outer loops of one iteration until there are two, since kernels run two loops. */
void rs_nest_pad(rs_nest *nest);

/* The iterations of all the loops from `first` outwards together. */
int64_t rs_nest_iterations(const rs_nest *nest, int first);
