#include "nest.h"

void rs_nest_copy(rs_nest *to, const rs_nest *from) {
    memcpy(to, from, offsetof(rs_nest, loop) + (size_t)from->count * sizeof(rs_loop));
}

void rs_nest_reverse(rs_nest *nest, int index) {
    rs_loop *loop = &nest->loop[index];
    for (int s = 0; s < RS_OPERANDS; s++) {
        nest->start[s] += (loop->n - 1) * loop->step[s];
        loop->step[s] = -loop->step[s];
    }
}

void rs_nest_move_inwards(rs_nest *nest, int from, int to) {
    rs_loop moved = nest->loop[from];
    for (int i = from; i > to; i--) nest->loop[i] = nest->loop[i - 1];
    nest->loop[to] = moved;
}

void rs_nest_drop(rs_nest *nest, int count) {
    nest->count -= count;
    memmove(nest->loop, &nest->loop[count], (size_t)nest->count * sizeof(rs_loop));
}

void rs_nest_pad(rs_nest *nest) {
    while (nest->count < 2) nest->loop[nest->count++] = (rs_loop){.n = 1};
}

int64_t rs_nest_iterations(const rs_nest *nest, int first) {
    int64_t iterations = 1;
    for (int i = first; i < nest->count; i++) iterations *= nest->loop[i].n;
    return iterations;
}

void rs_nest_sort(rs_nest *nest, int operand, bool broadcast_last) {
    for (int from = 1; from < nest->count; from++) {
        /* Taking 1 off wraps a step of 0 round to the largest. */
        const uint64_t size = (uint64_t)rs_abs(nest->loop[from].step[operand]) - broadcast_last;
        int to = from;
        while (to > 0 && size < (uint64_t)rs_abs(nest->loop[to - 1].step[operand]) - broadcast_last) to--;
        rs_nest_move_inwards(nest, from, to);
    }
}

/* Whether `outer` carries on where `inner` ends, in every operand. */
static bool continues(const rs_loop *inner, const rs_loop *outer) {
    for (int s = 0; s < RS_OPERANDS; s++)
        if (outer->step[s] != inner->step[s] * inner->n) return false;
    return true;
}

void rs_nest_merge(rs_nest *nest) {
    rs_loop *loop = nest->loop;
    int count = 0;
    for (int i = 0; i < nest->count; i++) {
        if (count > 0 && continues(&loop[count - 1], &loop[i])) loop[count - 1].n *= loop[i].n;
        else loop[count++] = loop[i];
    }
    nest->count = count;
}

void rs_nest_simplify(rs_nest *nest, int operand) {
    int count = 0;
    for (int i = 0; i < nest->count; i++) {
        if (nest->loop[i].n == 1) continue;
        if (nest->loop[i].step[operand] < 0) rs_nest_reverse(nest, i);
        nest->loop[count++] = nest->loop[i];
    }
    nest->count = count;
    rs_nest_sort(nest, operand, false);
    rs_nest_merge(nest);
}
