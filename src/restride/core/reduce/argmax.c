/* argmax: stores the labels of each group of positions. A position's flat index is its offset in the result. */
#include <stdlib.h>

#include "maxima.h"
#include "operations.h"

typedef struct {
    const rs_argmax_request *request;
    rs_maxima maxima;
} argmax_context;

static void label_groups(void *context, int64_t first, int64_t end, rs_worker worker) {
    const argmax_context *l = context;
    rs_group_memory *const memory = worker.scratch;
    rs_call call = rs_call_on(l->maxima.reader->call, worker);
    memory->scans_to_skip = 0;
    for (int64_t group = first; group < end; group++) {
        const rs_score_run c = rs_group_maxima(&call, &l->maxima, group, memory);
        if (!c.n) return;
        rs_store_labels(c.labels, c.label_size, c.n, l->request->dst + c.flat_index, l->request->label_size,
                        c.step_horizontal);
    }
}

/* Threads cannot share one position's maximum, but they can share a find with a `top` of 1. */
static void label_one_position(rs_call *call, const rs_argmax_request *request) {
    rs_find_request find = {.source = request->source, .top = 1};
    rs_run_find(call, &find);
    /* There is a hit, unless the call has failed or another thread has written to the source. */
    const int64_t label = find.count ? find.hits->flat_index : 0;
    if (rs_goes_on(call)) rs_store_labels(&label, sizeof label, 1, request->dst, request->label_size, 0);
    free(find.hits);
}

static void label_positions(rs_call *call, const rs_argmax_request *request) {
    const rs_score_reader reader = rs_open_score_reader(call, &request->source);
    int64_t flat_step[RS_MAX_RANK];
    argmax_context l;
    for (int axis = 0; axis < request->source.rank; axis++)
        flat_step[axis] = axis == request->over ? 1 : request->dst_stride[axis];
    l.request = request;
    rs_plan_maxima(&l.maxima, &reader, 1u << request->over, flat_step, RS_NO_THRESHOLD);
    const int64_t groups = l.maxima.groups;
    rs_pool_run(label_groups, &l, groups, rs_split_among(l.maxima.threads, groups), call->worker);
}

void rs_run_argmax(rs_call *call, const rs_argmax_request *request) {
    const rs_tensor *source = &request->source;
    const int64_t elements = rs_count_elements(source, rs_all_axes(source));
    if (elements == source->shape[request->over] && elements > 4 * call->chunk_size) label_one_position(call, request);
    else if (elements) label_positions(call, request);
}
