/* Fits a call's outputs to its format, and shares its images out among threads. */
#include "../fpmode.h"
#include "steps.h"

static void decode_images(rs_call *call, const rs_heads *heads, int64_t first, int64_t end) {
    const rs_decode_request *request = heads->request;
    for (int64_t image = first; image < end && rs_goes_on(call); image++) {
        const rs_image_context d = {call, heads, request->decoder, image, request->sides + 2 * image};
        if (!d.sides[RS_VERTICAL].length || !d.sides[RS_HORIZONTAL].length) continue; /* an empty tile shows nothing */
        const rs_survivors survivors = rs_select_boxes(&d);
        if (rs_goes_on(call)) rs_write_result(&d, &survivors, &request->results[image]);
        free(survivors.kept);
        free(survivors.rotated);
    }
}

typedef struct {
    const rs_call *call;
    const rs_heads *heads;
} batch_context;

static void decode_task(void *context, int64_t first, int64_t end, rs_worker worker) {
    const batch_context *b = context;
    rs_call call = rs_call_on(b->call, worker);
    decode_images(&call, b->heads, first, end);
}

/* About how long it takes to read one image's scores from memory. */
static double scanning_cycles(const rs_heads *h) {
    const double bytes_per_cycle = 12, cycles_per_image = 5000;
    double bytes = 0;
    for (const rs_level *level = h->level; level < h->level + h->level_count; level++) {
        const int size = rs_size(h->request->outputs[level->scores.output].tensor.type);
        const int64_t each = level->scores.count * size;
        bytes += (double)(level->anchors.end - level->anchors.first) *
                 (double)(level->objectness.count ? rs_min(each, RS_CACHE_LINE) : each);
    }
    return bytes / bytes_per_cycle + cycles_per_image;
}

static rs_mistake decode(rs_call *call, rs_decode_request *request) {
    rs_heads heads;
    if (!rs_fit_format(request, &heads)) return (rs_mistake){RS_WRONG_SHAPES, 0};
    const int64_t images = heads.output[0].length[RS_AXIS_N];
    if (images != request->images) return (rs_mistake){RS_WRONG_BATCH, (double)images};
    if (request->tiled && heads.level->extra.count) return (rs_mistake){RS_NOT_PLAIN_BOXES, 0};

    /* Threads take whole images if there are enough of those; otherwise each image's steps share their own work out. */
    int threads = images > 1 ? rs_threads_worth(call, (double)images * scanning_cycles(&heads)) : 1;
    if (threads > images) threads = 1;
    if (call->plan && images > 1) rs_append(call->plan, "%lld images, threads %d\n", (long long)images, threads);
    if (threads == 1) decode_images(call, &heads, 0, images);
    else
        rs_pool_run(decode_task, &(batch_context){call, &heads}, images, rs_split_among(threads, images), call->worker);
    for (int64_t image = 0; image < images; image++)
        if (request->results[image].mistake.kind) return request->results[image].mistake;
    if (request->tiled && rs_goes_on(call)) rs_merge_tiles(call, request);
    return (rs_mistake){0};
}

void rs_decode_boxes(rs_decode_request *request, rs_settings settings, rs_worker caller, rs_text *plan) {
    rs_call call = rs_begin_call(settings, caller, plan);
    const rs_fpmode mode = rs_fpmode_enter();
    request->mistake = decode(&call, request);
    rs_fpmode_leave(mode);
}
