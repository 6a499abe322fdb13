/* take: reads a group of positions at a time. An element's flat index is its index in the result. */
#include "loops.h"
#include "operations.h"

/* The cache lines of this many positions stay in a first-level cache from one element to the next. */
enum { GROUP = 256 };

typedef struct {
    const rs_call *call;
    const rs_take_request *request;
    rs_nests whole; /* no parts if one of those axes is empty */
    int64_t group;
} take_context;

typedef struct {
    int64_t n;
    int64_t offset[GROUP], constant[GROUP];
    int64_t first; /* the index in the result of the first one's first element */
} positions;

static bool locate(const rs_take_request *t, int64_t first, positions *p) {
    const rs_tensor *source = &t->source;
    memset(p->offset, 0, (size_t)p->n * sizeof(int64_t));
    memset(p->constant, 0, (size_t)p->n * sizeof(int64_t));
    for (int axis = 0; axis < source->rank; axis++) {
        const int64_t length = source->shape[axis];
        for (int64_t k = 0; t->index[axis] && k < p->n; k++) {
            const int64_t given = t->index[axis][first + k], i = given < 0 ? given + length : given;
            if (i < 0 || i >= length) return false;
            p->offset[k] += rs_offset_of_index(source, axis, i);
            if (axis == source->scaled_axis) p->constant[k] = i;
        }
    }
    return true;
}

RS_INLINE void dequantize_one(const rs_tensor *source, int64_t constant, float *v) {
    *v = (*v - source->zero_points[constant]) * source->scales[constant];
}

RS_INLINE void copy_as(int size, const uint8_t *src, int64_t step, const int64_t *offsets, int64_t n, uint8_t *dst,
                       int64_t dst_step) {
    for (int64_t i = 0; i < n; i++)
        memcpy(dst + i * dst_step * size, src + (offsets ? offsets[i] : i * step), (size_t)size);
}

/* As rs_read_floats, for a result that keeps the source's type. `first` is an index of the result. */
static void copy_elements(const rs_take_request *t, const uint8_t *src, int64_t step, const int64_t *offsets, int64_t n,
                          int64_t first, int64_t dst_step) {
    const int size = rs_size(t->source.type);
    uint8_t *dst = t->dst + first * size;
    if (!offsets && step == size && dst_step == 1) memcpy(dst, src, (size_t)(n * size));
    else if (size == 4) copy_as(4, src, step, offsets, n, dst, dst_step);
    else copy_as(8, src, step, offsets, n, dst, dst_step);
    for (int64_t i = 0; t->source.type >= RS_SWAPPED && i < n; i++) {
        if (size == 4) ((uint32_t *)dst)[i * dst_step] = __builtin_bswap32(((uint32_t *)dst)[i * dst_step]);
        else ((uint64_t *)dst)[i * dst_step] = __builtin_bswap64(((uint64_t *)dst)[i * dst_step]);
    }
}

/* Takes one element of every position of a group. */
static void take_element_of_each(const rs_take_request *t, const positions *p, rs_point element) {
    const rs_tensor *source = &t->source;
    const int64_t first = p->first + element.flat_index;
    if (t->keeps_type)
        return copy_elements(t, source->data + element.offset, 0, p->offset, p->n, first, t->position_step);
    float *dst = (float *)t->dst + first;
    rs_read_floats(source->type, source->data + element.offset, 0, p->offset, p->n, dst, t->position_step);
    for (int64_t k = 0; source->scaled_axis >= 0 && k < p->n; k++)
        dequantize_one(source, element.constant + p->constant[k], dst + k * t->position_step);
}

/* Takes a run of elements of position k. */
static void take_run_of_one(const take_context *t, const positions *p, int64_t k, rs_point start, rs_loop run) {
    const rs_tensor *source = &t->request->source;
    const uint8_t *src = source->data + p->offset[k] + start.offset;
    const int64_t first = p->first + k * t->request->position_step + start.flat_index;
    if (t->request->keeps_type)
        return copy_elements(t->request, src, run.step[RS_SRC], NULL, run.n, first, run.step[RS_FLAT]);
    float *dst = (float *)t->request->dst + first;
    const int64_t constant = start.constant + p->constant[k];
    if (run.step[RS_SRC] == rs_size(source->type) && run.step[RS_FLAT] == 1)
        t->call->kernels->widen(source->type, src, run.n, dst);
    else rs_read_floats(source->type, src, run.step[RS_SRC], NULL, run.n, dst, run.step[RS_FLAT]);
    if (source->scaled_axis < 0) return;
    if (run.step[RS_FLAT] == 1 && run.step[RS_CONSTANTS] <= 1)
        t->call->kernels->dequantize(dst, run.n, source->zero_points + constant, source->scales + constant,
                                     run.step[RS_CONSTANTS]);
    else
        for (int64_t i = 0; i < run.n; i++)
            dequantize_one(source, constant + i * run.step[RS_CONSTANTS], dst + i * run.step[RS_FLAT]);
}

static void take_part(rs_call *call, const take_context *t, const positions *p, const rs_nest *nest) {
    /* The inner loop runs over either the positions or the elements of one, whichever are more. But a loop that reads
     * dense memory is several times as quick, and so is one that fills whole cache lines of the result. */
    enum { DENSE_RUN = 32, FILLING_RUN = 8 };
    const rs_loop run = nest->loop[0];
    const bool dense = run.step[RS_SRC] == rs_size(t->request->source.type) && run.step[RS_FLAT] == 1;
    const bool fills_lines = t->request->position_step == 1 && p->n >= FILLING_RUN;
    const bool along = (run.n > p->n && !fills_lines) || (dense && run.n >= DENSE_RUN);
    for (int64_t iteration = 0, iterations = rs_nest_iterations(nest, 1); iteration < iterations; iteration++) {
        const rs_point start = rs_start_of_iteration(nest, 1, iteration);
        for (int64_t i = 0; i < run.n; i += along ? t->call->chunk_size : 1) {
            const rs_point point = rs_moved(start, &run, i);
            if (!rs_goes_on(call)) return;
            if (!along) take_element_of_each(t->request, p, point);
            for (int64_t k = 0; along && k < p->n; k++)
                take_run_of_one(t, p, k, point, rs_cut_loop(run, rs_min(t->call->chunk_size, run.n - i)));
        }
    }
}

static void take_groups(void *context, int64_t first, int64_t end, rs_worker worker) {
    const take_context *t = context;
    rs_call call = rs_call_on(t->call, worker);
    positions *p = worker.scratch;
    for (int64_t number = first; number < end && rs_goes_on(&call); number++) {
        const int64_t position = number * t->group;
        p->n = rs_min(t->group, t->request->count - position);
        if (!locate(t->request, position, p)) return rs_fail(t->call->worker, RS_BAD_VALUE);
        p->first = position * t->request->position_step;
        for (int i = 0; i < t->whole.parts; i++) take_part(&call, t, p, &t->whole.part[i]);
    }
}

/* With a single scale, the whole result is dequantized afterwards, since it is dense even where its runs are not. */
static void dequantize_chunks(void *context, int64_t first, int64_t end, rs_worker worker) {
    const take_context *t = context;
    rs_call call = rs_call_on(t->call, worker);
    const rs_tensor *source = &t->request->source;
    for (int64_t i = first; i < end && rs_goes_on(&call); i += t->call->chunk_size)
        t->call->kernels->dequantize((float *)t->request->dst + i, rs_min(t->call->chunk_size, end - i),
                                     source->zero_points, source->scales, 0);
}

void rs_run_take(rs_call *call, const rs_take_request *request) {
    enum { POSITION_COST = 8 }; /* cycles, if it is in a cache */
    const rs_tensor *source = &request->source;
    uint32_t whole_axes = 0;
    for (int axis = 0; axis < source->rank; axis++) whole_axes |= (uint32_t)!request->index[axis] << axis;
    const int64_t each = rs_count_elements(source, whole_axes), elements = each * request->count;
    if (!request->count) return;

    take_context t;
    t.call = call;
    t.request = request;
    t.whole.parts = 0;
    if (each) rs_make_nests(source, whole_axes, request->dst_step, RS_AS_FLAT_INDEX, &t.whole);
    t.group = each * GROUP <= call->chunk_size ? GROUP : rs_ceil_div(call->chunk_size, each);
    const int64_t groups = rs_ceil_div(request->count, t.group);
    const int threads = rs_threads_worth(call, (double)elements + POSITION_COST * (double)request->count);
    if (call->plan) rs_append(call->plan, "take, threads %d", (int)rs_min(threads, groups));
    rs_pool_run(take_groups, &t, groups, rs_split_among(threads, groups), call->worker);
    if (elements && source->scales && source->scaled_axis < 0)
        rs_pool_run(dequantize_chunks, &t, elements, (rs_split){threads, threads}, call->worker);
}
