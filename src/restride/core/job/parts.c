/* Cuts a request into parts that are plain loop nests: the interior and each side of the border. Each of those is cut
 * again where the elements of a blocked axis are not evenly spaced. */
#include "request.h"

/* How one operand moves along one axis: index i of the result is the operand's index first + i * step. */
typedef struct {
    rs_spacing spacing;
    int64_t itemsize, first, step;
} mapping;

static mapping even(int64_t stride, int64_t first) { return (mapping){{stride, 1}, 0, first, 1}; }

static mapping mapping_of(const rs_request *r, int operand, int axis, bool in_border) {
    if (operand >= RS_CONSTANTS) {
        const rs_constants_axis *constants = &r->constants[operand - RS_CONSTANTS];
        return even(constants->axis == axis, -constants->first);
    }
    if (operand == RS_SRC && in_border) return even(r->border_axis == axis ? r->border_stride : 0, 0);
    const int64_t stride = r->axis[axis].stride[operand], skipped = operand == RS_SRC ? r->axis[axis].before : 0;
    const rs_blocks *blocks = &r->blocks[operand];
    if (blocks->axis != axis) return even(stride, -skipped);
    return (mapping){
        {stride, blocks->size}, r->itemsize[operand], blocks->first - skipped * blocks->step, blocks->step};
}

static int64_t offset_at(const mapping *s, int64_t i) {
    return rs_offset_along(s->spacing, s->itemsize, s->first + i * s->step);
}

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : a; }

/* After this many indices, the offsets repeat with a constant added. */
static int64_t period_of(const mapping *s) { return s->spacing.block / gcd(s->spacing.block, rs_abs(s->step)); }

/* Counts the indices from i, up to `most`, whose offsets are evenly spaced. */
static int64_t even_run(const mapping *s, int64_t i, int64_t most) {
    if (period_of(s) == 1) return most;
    const int64_t in_block = (s->first + i * s->step) % s->spacing.block;
    return rs_min(most, 1 + (s->step > 0 ? s->spacing.block - 1 - in_block : in_block) / rs_abs(s->step));
}

/* The state of cutting one box of the result. The box is the interior along the axes before `border_axis`, one side of
 * the border along that axis, and everything along the rest. If `border_axis` is the rank, it is the whole interior. */
typedef struct {
    const rs_request *request;
    int border_axis;
    bool after;
    rs_part_callback *callback;
    void *context;
    rs_nest nest;
} cutter;

/* One axis of a box: indices [first, end) of the result. */
typedef struct {
    int64_t first, end;
    mapping operand[RS_OPERANDS];
} range;

static bool in_border(const cutter *c) { return c->border_axis < c->request->rank; }

static void find_range(const cutter *c, int axis, range *r) {
    const rs_axis *a = &c->request->axis[axis];
    r->first = 0;
    r->end = rs_full_length(a);
    if (axis < c->border_axis) {
        r->first = a->before;
        r->end -= a->after;
    } else if (axis == c->border_axis && c->after) {
        r->first = r->end - a->after;
    } else if (axis == c->border_axis) {
        r->end = a->before;
    }
    for (int s = 0; s < RS_OPERANDS; s++) r->operand[s] = mapping_of(c->request, s, axis, in_border(c));
}

static int64_t distance(const mapping *s, int64_t i, int64_t by) { return offset_at(s, i + by) - offset_at(s, i); }

/* Adds a loop from index i, in steps of `by` indices, unless it has only one iteration. */
static void add_loop(rs_nest *nest, const range *r, int64_t i, int64_t iterations, int64_t by) {
    if (iterations == 1) return;
    assert(nest->count < RS_MAX_LOOPS);
    rs_loop *loop = &nest->loop[nest->count++];
    loop->n = iterations;
    for (int s = 0; s < RS_OPERANDS; s++) loop->step[s] = distance(&r->operand[s], i, by);
}

static void add_start(rs_nest *nest, const range *r, int64_t i) {
    for (int s = 0; s < RS_OPERANDS; s++) nest->start[s] += offset_at(&r->operand[s], i);
}

static int64_t run_at(const range *r, int64_t i, int64_t end) {
    return even_run(&r->operand[RS_DST], i, even_run(&r->operand[RS_SRC], i, end - i));
}

/* Counts the runs of this length, from i on, that follow each other at equal distances. */
static int64_t count_like_runs(const range *r, int64_t i, int64_t run, int64_t end) {
    int64_t runs = 1;
    for (int64_t next = i + run; next < end && run_at(r, next, end) == run; next += run) {
        for (int s = RS_SRC; s <= RS_DST; s++)
            if (distance(&r->operand[s], next - run, run) != distance(&r->operand[s], i, run)) return runs;
        runs++;
    }
    return runs;
}

static bool is_blocked(const cutter *c, int axis) {
    const rs_blocks *blocks = c->request->blocks;
    return blocks[RS_DST].axis == axis || (blocks[RS_SRC].axis == axis && !in_border(c));
}

static bool cut_blocked_axes(cutter *c, int axis);

/* Cuts indices [i, end) of a blocked axis, which repeat every `period`. Each part gets up to three loops: along an
 * evenly spaced run, over equal runs, and over the repeats. */
static bool cut_stretch(cutter *c, int axis, const range *r, int64_t i, int64_t end, int64_t repeats, int64_t period) {
    rs_nest *nest = &c->nest;
    const int count = nest->count;
    int64_t start[RS_OPERANDS];
    memcpy(start, nest->start, sizeof start);
    while (i < end) {
        const int64_t run = run_at(r, i, end), runs = count_like_runs(r, i, run, end);
        add_start(nest, r, i);
        add_loop(nest, r, i, run, 1);
        add_loop(nest, r, i, runs, run);
        add_loop(nest, r, i, repeats, period);
        if (!cut_blocked_axes(c, axis + 1)) return false;
        nest->count = count;
        memcpy(nest->start, start, sizeof start);
        i += runs * run;
    }
    return true;
}

/* Cuts the blocked axes from `axis` on, and passes each resulting part to the callback. */
static bool cut_blocked_axes(cutter *c, int axis) {
    while (axis < c->request->rank && !is_blocked(c, axis)) axis++;
    if (axis == c->request->rank) return c->callback(c->context, &c->nest, in_border(c));
    range r;
    find_range(c, axis, &r);
    const int64_t src_period = period_of(&r.operand[RS_SRC]), dst_period = period_of(&r.operand[RS_DST]);
    int64_t period;
    if (__builtin_mul_overflow(src_period / gcd(src_period, dst_period), dst_period, &period)) period = INT64_MAX;
    const int64_t repeats = (r.end - r.first) / period;
    if (repeats && !cut_stretch(c, axis, &r, r.first, r.first + period, repeats, period)) return false;
    return cut_stretch(c, axis, &r, r.first + repeats * period, r.end, 1, period);
}

static bool cut_box(cutter *c, int border_axis, bool after) {
    c->border_axis = border_axis;
    c->after = after;
    c->nest.count = 0;
    memset(c->nest.start, 0, sizeof c->nest.start);
    for (int axis = (int)c->request->rank - 1; axis >= 0; axis--) {
        range r;
        find_range(c, axis, &r);
        if (r.first == r.end) return true;
        if (is_blocked(c, axis)) continue;
        add_start(&c->nest, &r, r.first);
        add_loop(&c->nest, &r, r.first, r.end - r.first, 1);
    }
    return cut_blocked_axes(c, 0);
}

bool rs_cut_into_parts(const rs_request *request, rs_part_callback *callback, void *context) {
    cutter c;
    c.request = request;
    c.callback = callback;
    c.context = context;
    if (request->coverage != RS_ONLY_BORDER && !cut_box(&c, (int)request->rank, false)) return false;
    for (int axis = 0; request->coverage != RS_ONLY_INTERIOR && axis < request->rank; axis++) {
        if (request->axis[axis].before && !cut_box(&c, axis, false)) return false;
        if (request->axis[axis].after && !cut_box(&c, axis, true)) return false;
    }
    return true;
}

void rs_advance_origin(const rs_request *request, int axis, int64_t i, int64_t *origin) {
    for (int operand = RS_DST; operand < RS_OPERANDS; operand++) {
        mapping s = mapping_of(request, operand, axis, false);
        if (operand >= RS_CONSTANTS) s.first = 0;
        origin[operand] += offset_at(&s, i);
    }
}
