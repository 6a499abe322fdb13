#include "scans.h"

#include "../kernels/prefetch.h"

/* A scan runs on one thread, so work that is worth more threads is left to `find`. */
static bool suits_a_scan(const rs_call *call, const rs_score_reader *r, float threshold, double cycles) {
    return r->as_stored && r->source->block_axis < 0 && rs_is_threshold(threshold) &&
           rs_threads_worth(call, cycles) == 1;
}

RS_INLINE int64_t list_column(rs_type type, const uint8_t *p, int64_t step, rs_range anchors, float threshold,
                              rs_hit *hit) {
    enum { ROWS_AHEAD = 48 }; /* a processor's own prefetcher keeps too few of these lines in flight */
    int64_t count = 0;
    p += anchors.first * step;
    for (int64_t anchor = anchors.first; anchor < anchors.end; anchor++, p = rs_beyond(p, step)) {
        prefetch_later(p, ROWS_AHEAD * step);
        const float score = rs_score_at(type, p, 0);
        if (__builtin_expect(score > threshold, 0)) hit[count++] = (rs_hit){anchor, score, 0};
    }
    return count;
}

bool rs_scan_column(rs_call *call, const rs_score_reader *r, float threshold, rs_hits *hits) {
    enum { RUN = 256 };
    const rs_tensor *t = r->source;
    const int64_t n = t->shape[RS_HEAD_W], step = t->strides[RS_HEAD_W];
    if (t->shape[RS_HEAD_H] > 1 || t->shape[RS_HEAD_C] > 1 || step < RS_CACHE_LINE) return false;
    if (!suits_a_scan(call, r, threshold, rs_reading_cost(r, false, n))) return false;
    for (int64_t first = 0; first < n && rs_goes_on(call) && rs_reserve(call, hits, RUN); first += RUN) {
        const rs_range run = {first, rs_min(first + RUN, n)};
        rs_hit *room = hits->hit + hits->count;
        hits->count += r->type == RS_F32 ? list_column(RS_F32, t->data, step, run, threshold, room)
                                         : list_column(r->type, t->data, step, run, threshold, room);
    }
    if (call->plan) rs_describe_reading(r, "a column", true, 1);
    return true;
}

/* Memory answers a few streams sooner than one, as long as each is read this many bytes at a time. With
 * shorter pieces, the kernel's start and end are a large part of its instructions. */
enum { STREAMS = 4, PIECE_BYTES = 1024 };

static void scan_piece(rs_call *call, const rs_score_reader *r, int64_t label, rs_range anchors, float threshold,
                       rs_hits *hits) {
    const rs_tensor *t = r->source;
    const uint8_t *plane = t->data + label * t->strides[RS_HEAD_C];
    uint32_t *found = call->worker.scratch;
    const int64_t count =
        call->kernels->of[r->type].scan(plane, anchors.end, &anchors.first, threshold, found, PIECE_BYTES);
    enum { USUAL_HITS = 256 }; /* room for these at once spares several reallocations */
    if (!count || !rs_reserve(call, hits, hits->hit ? count : rs_max(count, USUAL_HITS))) return;
    for (int64_t k = 0; k < count; k++)
        hits->hit[hits->count++] =
            (rs_hit){found[k] * t->shape[RS_HEAD_C] + label, rs_score_at(r->type, plane, found[k]), 0};
}

bool rs_scan_planes(rs_call *call, const rs_score_reader *r, float threshold, rs_hits *hits) {
    enum { FEW_HITS = 64, SHORT_PLANE_BYTES = 512 };
    const rs_tensor *t = r->source;
    const int64_t classes = t->shape[RS_HEAD_C], row = t->shape[RS_HEAD_W], n = t->shape[RS_HEAD_H] * row;
    const bool dense = t->strides[RS_HEAD_W] == r->size && (n == row || t->strides[RS_HEAD_H] == row * r->size);
    /* Planes that are short take longer to start than to scan. */
    if (!dense || n > INT32_MAX || (n * r->size < SHORT_PLANE_BYTES && !call->for_tests)) return false;
    if (!suits_a_scan(call, r, threshold, rs_reading_cost(r, true, n * classes))) return false;
    const int64_t piece = PIECE_BYTES / r->size, per_stream = rs_ceil_div(classes, STREAMS);
    for (int64_t first_label = 0; first_label < per_stream; first_label++) {
        /* A hit costs about 100 cycles, so with one for every eighth anchor, maxima are quicker. The first quarter of
         * the planes foretells that. After those, to start again would waste more than many hits do. */
        const int64_t most_hits =
            4 * first_label < per_stream ? FEW_HITS + n / 8 * (first_label + 1) / per_stream : FEW_HITS + n / 2;
        for (int64_t first = 0; first < n && (first % RS_CHUNK_SIZE || rs_goes_on(call)); first += piece) {
            for (int64_t label = first_label; label < classes; label += per_stream)
                scan_piece(call, r, label, (rs_range){first, rs_min(first + piece, n)}, threshold, hits);
            if (hits->count > most_hits && classes > 1) return false;
        }
    }
    if (call->plan) rs_describe_reading(r, "planes", true, 1);
    return true;
}
