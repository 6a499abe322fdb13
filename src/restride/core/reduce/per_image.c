/* find with a `top` for each index of the batch axis.
 *
 * An image with many candidates is an ordinary find of its own. Planning that would take longer than searching an image
 * with few, so those are read many at a time into one buffer, where each is sorted by a kernel without branches.
 */
#include <stdlib.h>

#include "found.h"
#include "maxima.h"
#include "operations.h"

/* The sort is quadratic. At this many candidates, it takes about as long as an ordinary find. */
enum { FEW_CANDIDATES = 96 };

/* As many as fit a thread's scratch beside the memory for reading them. */
enum { BUFFERED_CANDIDATES = 2048 };

typedef struct {
    const rs_call *call;
    const rs_find_request *find;
    int axis;                   /* the batch axis */
    uint32_t reduced_axes;      /* a candidate is the best along these */
    int64_t candidates, length; /* in each image; and the elements for each candidate */
    int64_t step[RS_MAX_RANK];  /* from label to label along the reduced axes, and from candidate to candidate */
    bool buffered;
    int64_t tasks;
    rs_hits *hits; /* of each task */
} batch_context;

typedef struct {
    rs_group_memory group;
    float scores[BUFFERED_CANDIDATES];
    int64_t labels[BUFFERED_CANDIDATES];
} candidate_buffer;

_Static_assert(sizeof(candidate_buffer) <= RS_SCRATCH_BYTES, "it must fit a thread's scratch");

/* Up to `count` images from `first`. If the batch axis is blocked, they end with their block. */
static rs_tensor some_images(const batch_context *b, int64_t first, int64_t count, int64_t *shape, int64_t *strides) {
    const rs_tensor *source = &b->find->source;
    rs_tensor images = *source;
    images.shape = memcpy(shape, source->shape, (size_t)source->rank * sizeof *shape);
    images.strides = memcpy(strides, source->strides, (size_t)source->rank * sizeof *strides);
    images.data += rs_offset_of_index(source, b->axis, first);
    shape[b->axis] = count;
    if (b->axis == source->block_axis) {
        shape[b->axis] = rs_min(count, source->block - first % source->block);
        strides[b->axis] = rs_size(source->type);
        images.block_axis = -1;
    }
    if (b->axis == source->scaled_axis) images.scales += first, images.zero_points += first;
    return images;
}

static void find_in_image(rs_call *call, const batch_context *b, const rs_tensor *image, int64_t number, rs_hits *all) {
    rs_find_request find = *b->find;
    find.source = *image;
    find.batch_axis = 0;
    rs_run_find(call, &find);
    if (rs_reserve(call, all, find.count)) {
        for (int64_t i = 0; i < find.count; i++) {
            find.hits[i].flat_index += number * b->candidates * b->length;
            all->hit[all->count++] = find.hits[i];
        }
    }
    free(find.hits);
}

/* The flat indices of the run are indices of the buffer. */
static void buffer_run(const rs_call *call, rs_type type, const rs_score_run *run, candidate_buffer *buffer) {
    const int64_t size = rs_size(type);
    for (int64_t first = 0, to = run->flat_index; first < run->n; first += run->width, to += run->step_vertical) {
        const uint8_t *scores = run->scores + first * size;
        if (run->step_horizontal == 1) call->kernels->widen(type, scores, run->width, buffer->scores + to);
        else rs_read_floats(type, scores, size, NULL, run->width, buffer->scores + to, run->step_horizontal);
    }
    for (int64_t i = 0; run->labels && i < run->n; i++)
        buffer->labels[run->flat_index + i * run->step_horizontal] = rs_label_at(run->label_size, run->labels, i);
}

static __attribute__((noinline)) void buffer_elements(rs_call *call, const batch_context *b, const rs_score_reader *r,
                                                      candidate_buffer *buffer) {
    rs_chunks chunks;
    rs_plan_chunks(&chunks, r, b->step, RS_AS_STORED, RS_NO_TOP);
    for (int64_t i = 0; i < chunks.count; i++) {
        const rs_score_run run = rs_read_chunk(&chunks, i, &buffer->group.tile);
        buffer_run(call, r->type, &run, buffer);
    }
}

static __attribute__((noinline)) void buffer_maxima(rs_call *call, const batch_context *b, const rs_score_reader *r,
                                                    float threshold, candidate_buffer *buffer) {
    rs_maxima maxima;
    rs_plan_maxima(&maxima, r, b->reduced_axes, b->step, threshold);
    buffer->group.scans_to_skip = 0;
    for (int64_t i = 0; i < maxima.groups && rs_goes_on(call); i++) {
        const rs_score_run run = rs_group_maxima(call, &maxima, i, &buffer->group);
        buffer_run(call, r->type, &run, buffer);
    }
}

static void find_in_buffer(rs_call *call, const batch_context *b, const rs_tensor *images, int64_t first_image,
                           rs_hits *all) {
    candidate_buffer *buffer = call->worker.scratch;
    const rs_score_reader reader = rs_open_score_reader(call, images);
    const float threshold = rs_threshold_of(&reader, b->find);
    const int64_t n = b->candidates, count = images->shape[b->axis], top = rs_min(b->find->top, n);
    if (b->length == 1) buffer_elements(call, b, &reader, buffer);
    else buffer_maxima(call, b, &reader, threshold, buffer);
    if (!rs_goes_on(call) || !rs_reserve(call, all, count * top)) return;

    int32_t keys[FEW_CANDIDATES] = {0}, ranks[FEW_CANDIDATES] = {0}, order[FEW_CANDIDATES];
    rs_hit *hit = all->hit + all->count;
    for (int64_t first = 0; first < count * n; first += n) {
        const float *scores = buffer->scores + first;
        int32_t passing = (int32_t)n;
        if (rs_is_threshold(threshold))
            for (int64_t i = 0; i < n; i++) passing -= !(scores[i] > threshold);
        if (!passing) continue;
        if (n > 1) {
            for (int64_t i = 0; i < n; i++) keys[i] = rs_signed_key(rs_key_of(scores[i]));
            call->kernels->rank(keys, n, ranks);
        }
        for (int32_t i = 0; i < n; i++) order[ranks[i]] = i;
        for (int64_t k = 0; k < rs_min(top, passing); k++) {
            const int64_t i = first + order[k], label = b->length == 1 ? 0 : buffer->labels[i];
            *hit++ = (rs_hit){(first_image * n + i) * b->length + label, buffer->scores[i], 0};
        }
    }
    all->count = hit - all->hit;
}

static void find_in_images(rs_call *call, const batch_context *b, int64_t first, int64_t end, rs_hits *hits) {
    const int64_t at_a_time = b->buffered ? BUFFERED_CANDIDATES / b->candidates : 1;
    int64_t shape[RS_MAX_RANK], strides[RS_MAX_RANK];
    for (; first < end && rs_goes_on(call); first += shape[b->axis]) {
        const rs_tensor images = some_images(b, first, rs_min(at_a_time, end - first), shape, strides);
        (b->buffered ? find_in_buffer : find_in_image)(call, b, &images, first, hits);
    }
}

static void find_task(void *context, int64_t task, RS_UNUSED int64_t next_task, rs_worker worker) {
    const batch_context *b = context;
    const int64_t images = b->find->source.shape[b->axis];
    rs_call call = rs_call_on(b->call, worker);
    rs_hits hits = {0}; /* on the stack, so that threads share no cache line */
    find_in_images(&call, b, rs_share(images, task, b->tasks), rs_share(images, task + 1, b->tasks), &hits);
    b->hits[task] = hits;
}

static rs_hits find_in_tasks(rs_call *call, batch_context *b, rs_split split) {
    b->tasks = split.tasks;
    b->hits = rs_allocate(call, b->tasks, sizeof *b->hits);
    if (!b->hits) return (rs_hits){0};
    memset(b->hits, 0, (size_t)b->tasks * sizeof *b->hits);
    rs_pool_run(find_task, b, b->tasks, split, call->worker);
    rs_hits all = b->hits[0];
    for (int64_t i = 1; i < b->tasks; i++) rs_move_hits(call, &all, &b->hits[i]);
    free(b->hits);
    return all;
}

void rs_run_find_per_image(rs_call *call, rs_find_request *find) {
    enum { IMAGE_COST = 100 };      /* the least cycles that one takes */
    enum { IMAGES_PER_THREAD = 4 }; /* with fewer, threads would end far apart, so they share each image instead */
    const rs_tensor *source = &find->source;
    const int64_t elements = rs_count_elements(source, rs_all_axes(source));
    find->hits = NULL;
    find->count = find->dense.tasks = 0;
    if (!elements || !find->top) return;

    batch_context b = {.call = call, .find = find, .axis = __builtin_ctz(find->batch_axis)};
    const int64_t images = source->shape[b.axis];
    /* The top 1 of an image is the maximum over all its axes. */
    b.reduced_axes = find->top == 1 ? rs_all_axes(source) & ~find->batch_axis : find->max_over;
    b.length = rs_count_elements(source, b.reduced_axes);
    b.candidates = elements / images / b.length;
    rs_number_elements(find, b.step);
    for (int axis = 0; axis < source->rank; axis++)
        if (!(b.reduced_axes >> axis & 1)) b.step[axis] /= b.length;

    const rs_score_reader reader = rs_open_score_reader(call, source);
    const double cost = rs_reading_cost(&reader, reader.as_stored, elements) + IMAGE_COST * (double)images;
    const int threads = rs_threads_worth(call, cost);
    const bool in_tasks = threads == 1 || images >= IMAGES_PER_THREAD * threads;
    b.buffered = in_tasks && !call->plain && b.candidates <= rs_min(FEW_CANDIDATES, call->kernels->few_keys);
    if (call->plan)
        rs_append(call->plan, "%s, threads %d",
                  b.buffered ? "many images at a time"
                  : in_tasks ? "an image at a time"
                             : "an image at a time on all threads",
                  threads);
    rs_call silent = *call;
    rs_hits hits = {0};
    silent.plan = NULL;
    if (in_tasks) hits = find_in_tasks(call, &b, rs_split_among(threads, images));
    else find_in_images(&silent, &b, 0, images, &hits);
    find->hits = hits.hit;
    find->count = hits.count;
}
