/* find: selects among the elements of a source, or among its maxima along `max_over`.
 *
 * rs_number_elements gives each element its flat index. Memory is read in its own order, so hits may have to be sorted
 * by that index afterwards. */
#include <stdlib.h>

#include "found.h"
#include "maxima.h"
#include "operations.h"

typedef struct {
    rs_score_reader reader;
    const rs_chunks *chunks; /* one of these two is NULL */
    const rs_maxima *maxima;
    int64_t units, tasks;   /* units are chunks or groups */
    int64_t task_stride;    /* see task_stride_for; 0 if tasks run in order */
    rs_selector *selectors; /* with a top, one for each thread; else one for each task */
    int64_t selector_count;
    bool guessed;        /* whether a sample has given a threshold */
    bool raised;         /* whether any selector has raised its threshold by the maxima of a run */
    bool hits_are_dense; /* whether any selector has stopped because of that */
} find_context;

static void select_units(const find_context *f, rs_selector *selector, int64_t first, int64_t end, void *scratch) {
    rs_group_memory *const memory = scratch;
    memory->scans_to_skip = 0;
    for (int64_t unit = first; unit < end && !selector->hits_are_dense && rs_goes_on(selector->call); unit++) {
        const rs_score_run c = f->chunks ? rs_read_chunk(f->chunks, unit, &memory->tile)
                                         : rs_group_maxima(selector->call, f->maxima, unit, memory);
        rs_select(selector, &c, &memory->found);
    }
}

static void select_task(void *context, int64_t task, RS_UNUSED int64_t next_task, rs_worker worker) {
    const find_context *f = context;
    rs_call call = rs_call_on(f->reader.call, worker);
    /* It works on a copy, so that threads share no cache line. */
    rs_selector *const own = &f->selectors[f->selector_count == 1           ? 0
                                           : f->selectors->top != RS_NO_TOP ? worker.number
                                                                            : task],
                       selector = *own;
    rs_range units = {rs_share(f->units, task, f->tasks), rs_share(f->units, task + 1, f->tasks)};
    if (f->task_stride) {
        const int64_t each = rs_ceil_div(f->units, f->tasks);
        units.first = task * f->task_stride % f->tasks * each;
        units.end = rs_min(units.first + each, f->units);
    }
    selector.call = &call;
    select_units(f, &selector, units.first, units.end, worker.scratch);
    own->threshold = selector.threshold;
    own->raised = selector.raised;
    own->full = selector.full;
    own->hits_are_dense = selector.hits_are_dense;
    own->worst = selector.worst;
    own->hits = selector.hits;
}

/* On ascending input, each chunk would replace all the best hits so far, which takes several times as long. So tasks
 * are taken in strides of about the golden ratio, which makes that as rare as in noise. The stride is odd and `tasks`
 * is a power of two, so each task is taken once. */
static int64_t task_stride_for(int64_t tasks) { return (int64_t)((double)tasks * 0.618) | 1; }

static void join(rs_call *call, rs_selector *selectors, int64_t count) {
    int64_t more = 0;
    for (int64_t i = 1; i < count; i++) more += selectors[i].hits.count;
    rs_reserve(call, &selectors[0].hits, more);
    for (int64_t i = 1; i < count; i++) rs_move_hits(call, &selectors[0].hits, &selectors[i].hits);
}

static rs_hits select_all(find_context *f, rs_selector selector, int threads) {
    enum { MOST_STRIDED_TASKS = 64 };
    rs_call *call = selector.call;
    f->tasks = rs_split_among(threads, f->units).tasks;
    if (selector.top != RS_NO_TOP && f->chunks && f->units > 2) {
        /* Each task must have many more elements than `top`, and enough to make up for restarting the prefetcher. */
        const int64_t elements = rs_count_elements(f->reader.source, rs_all_axes(f->reader.source));
        const int64_t most =
            rs_min(rs_min(elements / 8 / rs_max(selector.top, call->chunk_size / 32), f->units), MOST_STRIDED_TASKS);
        if (most > 2)
            f->tasks = (int64_t)1 << (63 - __builtin_clzll((uint64_t)most)), f->task_stride = task_stride_for(f->tasks);
    }
    const int64_t count = f->selector_count = selector.top != RS_NO_TOP ? threads : f->tasks;
    f->selectors = count == 1 ? &selector : rs_allocate(call, count, sizeof selector);
    if (!f->selectors) return selector.hits;
    for (int64_t i = 0; i < count; i++) f->selectors[i] = selector;
    rs_pool_run(select_task, f, f->tasks, (rs_split){threads, f->tasks}, call->worker);
    for (int64_t i = 0; i < count; i++) {
        f->hits_are_dense |= f->selectors[i].hits_are_dense;
        f->raised |= f->selectors[i].raised;
    }
    join(call, f->selectors, count);
    rs_hits hits = f->selectors[0].hits;
    if (count > 1) free(f->selectors);
    if (!rs_goes_on(call) || f->hits_are_dense) return hits;
    if (selector.top != RS_NO_TOP) rs_sort_best(call, &hits, selector.top);
    else if (!rs_keeps_order(f->chunks ? &f->chunks->nests : &f->maxima->outer)) rs_sort_by_flat_index(call, &hits);
    return hits;
}

static rs_hits select_best_elements(find_context *f, rs_selector selector) {
    rs_selector sampled = selector;
    sampled.threshold = rs_guess_threshold(f->chunks, selector.top, selector.call->worker.scratch);
    if (rs_is_threshold(sampled.threshold) && !(sampled.threshold <= selector.threshold)) {
        f->guessed = true;
        const rs_hits hits = select_all(f, sampled, f->chunks->threads);
        if (hits.count == selector.top) return hits;
        free(hits.hit);
    }
    return select_all(f, selector, f->chunks->threads);
}

/* If the hits turn out to be dense, they are only counted, and the request's `dense` says so. */
static rs_hits select_passing_elements(find_context *f, rs_selector selector, const int64_t *flat_step,
                                       rs_find_request *find) {
    rs_chunks in_order;
    const int64_t elements = rs_count_elements(&find->source, rs_all_axes(&find->source));
    if (!selector.call->plain && elements >= rs_least_dense_hits(selector.call)) {
        rs_plan_chunks(&in_order, &f->reader, flat_step, RS_AS_FLAT_INDEX, RS_NO_TOP);
        selector.stops_if_dense = rs_suits_dense_hits(&in_order);
    }
    const rs_hits hits = select_all(f, selector, f->chunks->threads);
    if (!f->hits_are_dense) return hits;
    free(hits.hit);
    rs_count_dense_hits(selector.call, &in_order, selector.threshold, find);
    return (rs_hits){.count = find->count};
}

static rs_hits select_elements(find_context *f, rs_selector selector, const int64_t *flat_step, rs_find_request *find) {
    rs_chunks chunks;
    rs_plan_chunks(&chunks, &f->reader, flat_step, RS_AS_STORED, selector.top);
    f->chunks = &chunks;
    f->units = chunks.count;
    const rs_hits hits = selector.top == RS_NO_TOP ? select_passing_elements(f, selector, flat_step, find)
                                                   : select_best_elements(f, selector);
    if (selector.call->plan)
        rs_describe_reading(&f->reader,
                            f->hits_are_dense ? "dense hits"
                            : f->guessed      ? "sampled scan"
                            : f->raised       ? "scan above column maxima"
                                              : "scan",
                            chunks.plan[0].in_place, chunks.threads);
    return hits;
}

static rs_hits select_maxima(find_context *f, rs_selector selector, uint32_t max_over, const int64_t *flat_step) {
    rs_maxima maxima;
    rs_plan_maxima(&maxima, &f->reader, max_over, flat_step, selector.threshold);
    f->maxima = &maxima;
    f->units = maxima.groups;
    return select_all(f, selector, maxima.threads);
}

void rs_run_find(rs_call *call, rs_find_request *find) {
    const rs_tensor *source = &find->source;
    const int64_t elements = rs_count_elements(source, rs_all_axes(source));
    const int64_t length = rs_count_elements(source, find->max_over);
    find->hits = NULL;
    find->count = find->dense.tasks = 0;
    if (!elements || !find->top) return;

    find_context f = {.reader = rs_open_score_reader(call, source)};
    const float threshold = rs_threshold_of(&f.reader, find);
    /* The one maximum of everything is the top 1, which threads can share. */
    const bool as_top = length == elements && elements > 4 * call->chunk_size;
    const rs_selector selector = {
        .call = call, .type = f.reader.type, .threshold = threshold, .top = as_top ? 1 : find->top};
    int64_t flat_step[RS_MAX_RANK];
    rs_number_elements(find, flat_step);

    const rs_hits hits = length == 1 || as_top ? select_elements(&f, selector, flat_step, find)
                                               : select_maxima(&f, selector, find->max_over, flat_step);
    find->hits = hits.hit;
    find->count = hits.count;
}

void rs_write_found(rs_call *call, rs_find_request *find) {
    const rs_score_reader reader = rs_open_score_reader(call, &find->source);
    if (!find->dense.tasks) return rs_write_hits(call, &reader, find);
    int64_t flat_step[RS_MAX_RANK];
    rs_chunks in_order;
    rs_number_elements(find, flat_step);
    rs_plan_chunks(&in_order, &reader, flat_step, RS_AS_FLAT_INDEX, RS_NO_TOP);
    rs_write_dense_hits(call, &in_order, rs_threshold_of(&reader, find), find);
}
