/* Counts dense hits, and writes them: see found.h. */
#include "found.h"

typedef struct {
    const rs_chunks *chunks;
    float threshold;
    const rs_find_request *find;
    int64_t *count; /* of each task */
} dense_context;

typedef struct {
    rs_score_tile tile;
    rs_scan_indices found;
    int64_t flat_indices[sizeof(rs_scan_indices) / sizeof(uint32_t)];
} dense_hits_memory;

_Static_assert(sizeof(dense_hits_memory) <= RS_SCRATCH_BYTES, "it must fit a thread's scratch");

/* Each task gets the same chunks when it writes as when it counted. */
static void run_tasks(rs_call *call, dense_context *g, rs_task *function) {
    const int64_t tasks = g->find->dense.tasks;
    rs_pool_run(function, g, tasks, (rs_split){g->chunks->threads, tasks}, call->worker);
}

static rs_range chunks_of_task(const dense_context *g, int64_t task) {
    const int64_t chunks = g->chunks->count, tasks = g->find->dense.tasks;
    return (rs_range){rs_share(chunks, task, tasks), rs_share(chunks, task + 1, tasks)};
}

static int64_t count_passing(const rs_score_reader *r, const rs_score_run *c, float threshold) {
    if (!rs_is_threshold(threshold)) return c->n;
    const int64_t counted = c->n / RS_COUNTED_SCORES * RS_COUNTED_SCORES;
    int64_t count = r->call->kernels->of[r->type].count(c->scores, counted, threshold);
    for (int64_t i = counted; i < c->n; i++) count += rs_score_at(r->type, c->scores, i) > threshold;
    return count;
}

static void count_task(void *context, int64_t task, RS_UNUSED int64_t next_task, rs_worker worker) {
    const dense_context *g = context;
    const rs_range chunks = chunks_of_task(g, task);
    rs_call call = rs_call_on(g->chunks->reader->call, worker);
    const rs_score_reader *r = g->chunks->reader;
    dense_hits_memory *memory = worker.scratch;
    int64_t count = 0;
    for (int64_t chunk = chunks.first; chunk < chunks.end && rs_goes_on(&call); chunk++) {
        const rs_score_run c = rs_read_chunk(g->chunks, chunk, &memory->tile);
        count += count_passing(r, &c, g->threshold);
    }
    g->count[task] = count;
}

void rs_count_dense_hits(rs_call *call, const rs_chunks *chunks, float threshold, rs_find_request *find) {
    int64_t count[RS_DENSE_TASKS] = {0};
    find->dense.tasks = rs_min(chunks->count, RS_DENSE_TASKS);
    run_tasks(call, &(dense_context){chunks, threshold, find, count}, count_task);
    find->count = find->dense.start[0] = 0;
    for (int64_t task = 0; task < find->dense.tasks; task++) {
        find->count += count[task];
        find->dense.start[task + 1] = find->count;
    }
}

RS_INLINE void pick_as(rs_type type, const uint8_t *scores, const uint32_t *found, int64_t n, float *restrict dst) {
    for (int64_t k = 0; k < n; k++) dst[k] = rs_score_at(type, scores, found[k]);
}

static void pick_scores(rs_type type, const uint8_t *scores, const uint32_t *found, int64_t n, float *dst) {
    if (type == RS_F32) pick_as(RS_F32, scores, found, n, dst);
    else if (type == RS_U8) pick_as(RS_U8, scores, found, n, dst);
    else if (type == RS_I8) pick_as(RS_I8, scores, found, n, dst);
    else if (type == RS_U16) pick_as(RS_U16, scores, found, n, dst);
    else pick_as(RS_I16, scores, found, n, dst);
}

/* Writes what passes into the result from `first` on, but not beyond `end`. Gives where it stopped. */
static int64_t write_chunk(const dense_context *g, const rs_score_run *c, int64_t first, int64_t end,
                           dense_hits_memory *memory) {
    const rs_score_reader *r = g->chunks->reader;
    uint32_t *const found = memory->found.index;
    for (int64_t next = 0; next < c->n && first < end;) {
        const int64_t passing =
            !rs_is_threshold(g->threshold)
                ? rs_list_every(c->n, &next, found, RS_SCANNED_HITS)
                : r->call->kernels->of[r->type].scan(c->scores, c->n, &next, g->threshold, found, RS_SCANNED_HITS);
        const int64_t n = rs_min(passing, end - first), flat_index = c->flat_index;
        pick_scores(r->type, c->scores, found, n, g->find->values + first);
        for (int64_t k = 0; k < n; k++) memory->flat_indices[k] = flat_index + found[k];
        rs_finish_found(r, g->find, first, n, memory->flat_indices);
        first += n;
    }
    return first;
}

static void write_task(void *context, int64_t task, RS_UNUSED int64_t next_task, rs_worker worker) {
    const dense_context *g = context;
    const rs_range chunks = chunks_of_task(g, task);
    rs_call call = rs_call_on(g->chunks->reader->call, worker);
    const rs_find_request *find = g->find;
    dense_hits_memory *memory = worker.scratch;
    const int64_t end = find->dense.start[task + 1];
    int64_t first = find->dense.start[task];
    for (int64_t chunk = chunks.first; chunk < chunks.end && first < end; chunk++) {
        if (!rs_goes_on(&call)) return;
        const rs_score_run c = rs_read_chunk(g->chunks, chunk, &memory->tile);
        first = write_chunk(g, &c, first, end, memory);
    }
    /* Entries are left over only if another thread has written to the source since it was counted. */
    for (; first < end; first++) {
        find->values[first] = NAN;
        for (int axis = 0; axis < find->source.rank; axis++) find->index[axis][first] = 0;
    }
}

void rs_write_dense_hits(rs_call *call, const rs_chunks *chunks, float threshold, const rs_find_request *find) {
    run_tasks(call, &(dense_context){chunks, threshold, find, NULL}, write_task);
}
