/* Decodes the candidates' boxes and suppresses them, in rounds, best first. Once `top` stay, the rest are never read.
 */
#include "../reduce/nms.h"
#include "elementary.h"
#include "steps.h"

bool rs_next_level_batch(const rs_image_context *d, const rs_candidate *list, int64_t count, rs_level_batch *batch) {
    for (; batch->level < d->heads->level + d->heads->level_count; batch->level++, batch->next = 0) {
        const rs_range anchors = batch->level->anchors;
        int64_t n = 0, k = batch->next;
        for (; k < count && n < RS_ANCHOR_BATCH; k++) {
            batch->index[n] = k;
            batch->anchor[n] = list[k].anchor - anchors.first;
            /* The entry is kept if its anchor is in this level. A branch would often be mispredicted. */
            n += (uint64_t)batch->anchor[n] < (uint64_t)(anchors.end - anchors.first);
        }
        batch->next = k, batch->count = n;
        if (n) return rs_goes_on(d->call);
    }
    return false;
}

/* The box of a candidate becomes the hull of its rotated box, whose channels are its centre and size. */
static void decode_rotated(const rs_anchor_frame *frame, const float *v, float angle, rs_candidate *c,
                           rs_rotated_box *b) {
    const rs_direction along = rs_sin_cos(angle);
    const double half_width = v[2] * frame->unit[0] / 2, half_height = v[3] * frame->unit[1] / 2;
    *b = (rs_rotated_box){
        {v[0] * frame->unit[0], v[1] * frame->unit[1]},
        {{along.cos * half_width, along.sin * half_width}, {-along.sin * half_height, along.cos * half_height}},
        c->label,
    };
    for (int i = 0; i < 2; i++) {
        const double reach = fabs(b->half[0][i]) + fabs(b->half[1][i]);
        c->corners[i] = (float)(b->centre[i] - reach), c->corners[i + 2] = (float)(b->centre[i] + reach);
    }
}

/* A class that is not a number, or is absurdly large, becomes one that is merely unknown. */
static int64_t round_label(float label) { return fabsf(label) < 0x1p40f ? (int64_t)rintf(label) : -1; }

/* `rows` has room for a batch of box channels, and one more channel. */
static void decode_batch(const rs_image_context *d, const rs_level_batch *batch, float *rows, rs_candidate *list,
                         rs_rotated_box *rotated) {
    const rs_level *level = batch->level;
    float *single = rows + batch->count * level->box.count;
    rs_read_channels(d, level->box, batch->anchor, batch->count, rows);
    if (level->label.count) {
        rs_read_channels(d, level->label, batch->anchor, batch->count, single);
        for (int64_t k = 0; k < batch->count; k++) list[batch->index[k]].label = round_label(single[k]);
    }
    if (rotated) rs_read_channels(d, level->extra, batch->anchor, batch->count, single);
    const bool frames_differ = d->heads->format->units == RS_IN_CELLS || d->heads->format->units == RS_FROM_ANCHORS;
    rs_anchor_frame frame = rs_frame_of_anchor(d, list[batch->index[0]].anchor);
    for (int64_t k = 0; k < batch->count; k++) {
        rs_candidate *c = &list[batch->index[k]];
        const float *channels = rows + k * level->box.count;
        if (frames_differ) frame = rs_frame_of_anchor(d, c->anchor);
        if (rotated) {
            decode_rotated(&frame, channels, single[k], c, &rotated[c->rank]);
            continue;
        }
        double box[4];
        d->heads->format->corners(channels, box);
        for (int i = 0; i < 4; i++) c->corners[i] = (float)(frame.origin[i % 2] + box[i] * frame.unit[i % 2]);
    }
}

/* Puts the candidates of these ranks after the survivors, without those whose boxes are not finite. Gives their count.
 */
static int64_t decode_round(const rs_image_context *d, const rs_hit *hits, rs_range ranks, rs_survivors *s) {
    const int64_t count = ranks.end - ranks.first, classes = d->heads->level->scores.count;
    float *rows =
        rs_allocate(d->call, rs_min(count, RS_ANCHOR_BATCH) * (d->heads->level->box.count + 1), sizeof(float));
    if (!rows) return 0;
    rs_candidate *list = s->kept + s->count;
    for (int64_t k = 0; k < count; k++) {
        const rs_hit hit = hits[ranks.first + k];
        const int64_t anchor = classes > 1 ? hit.flat_index / classes : hit.flat_index;
        list[k] =
            (rs_candidate){{0}, hit.score, (uint32_t)(ranks.first + k), anchor, hit.flat_index - anchor * classes};
    }
    rs_level_batch batch;
    for (rs_begin_level_batches(d, &batch); rs_next_level_batch(d, list, count, &batch);)
        decode_batch(d, &batch, rows, list, s->rotated);
    free(rows);
    int64_t finite = 0;
    for (int64_t k = 0; k < count; k++) {
        const float *c = list[k].corners;
        /* A finite number times 0 is 0, and any other gives NaN, so one comparison tests all four corners. */
        if (c[0] * 0 + c[1] * 0 + c[2] * 0 + c[3] * 0 == 0) list[finite++] = list[k];
        else if (s->rotated) s->rotated[list[k].rank] = (rs_rotated_box){0}; /* which overlaps nothing */
    }
    return finite;
}

/* Runs `nms` on the survivors and the `count` candidates that follow them. Those are worse, so no survivor goes. */
static void suppress(const rs_image_context *d, rs_survivors *s, int64_t count, int64_t top) {
    const int64_t n = s->count + count, groups = rs_count_groups(d->decoder);
    rs_hit *order = rs_allocate(d->call, n, sizeof *order + sizeof s->kept->corners + sizeof(uint32_t));
    if (!order) return;
    float *corners = (float *)(order + n);
    uint32_t *classes = (uint32_t *)(corners + 4 * n);
    for (int64_t k = 0; k < n; k++) {
        order[k] = (rs_hit){.flat_index = k};
        memcpy(corners + 4 * k, s->kept[k].corners, sizeof s->kept->corners);
        classes[k] = groups > 1 ? (uint32_t)s->kept[k].label : 0;
    }
    s->count = rs_suppress(d->call, &(rs_detections){corners, classes, groups, d->decoder->iou}, order, n, top);
    for (int64_t k = 0; k < s->count; k++) s->kept[k] = s->kept[order[k].flat_index];
    free(order);
}

static rs_survivors select_among(const rs_image_context *d, rs_hits hits) {
    /* Most images have fewer candidates than the least round. Rounds grow, so that little of their work is repeated. */
    enum { LEAST_ROUND = 1024, GROWTH = 4 };
    const bool suppresses = d->heads->format->suppresses;
    const int64_t top = d->decoder->top == RS_NO_TOP ? hits.count : rs_min(d->decoder->top, hits.count);
    rs_survivors s = {0};
    if (hits.count > INT32_MAX) rs_fail(d->call->worker, RS_NO_MEMORY);
    if (!top || !rs_goes_on(d->call)) return s;
    s.kept = rs_allocate(d->call, hits.count, sizeof *s.kept);
    if (d->decoder->rotated) s.rotated = rs_allocate(d->call, hits.count, sizeof *s.rotated);
    rs_range ranks = {0, 0};
    for (int64_t round = d->call->for_tests ? top : rs_max(2 * top, LEAST_ROUND);
         ranks.end < hits.count && s.count < top && rs_goes_on(d->call); round = rs_min(round * GROWTH, hits.count)) {
        ranks = (rs_range){ranks.end, rs_min(ranks.end + (suppresses || ranks.end ? round : top), hits.count)};
        const int64_t count = decode_round(d, hits.hit, ranks, &s);
        if (!count || !rs_goes_on(d->call)) continue;
        if (!suppresses) s.count = rs_min(s.count + count, top);
        else if (s.rotated) rs_suppress_rotated(d, &s, count, ranks.end, top);
        else suppress(d, &s, count, top);
    }
    if (d->call->plan)
        rs_append(d->call->plan, "\ndecoded %lld of %lld candidates\n", (long long)ranks.end, (long long)hits.count);
    return s;
}

rs_survivors rs_select_boxes(const rs_image_context *d) {
    /* Without suppression the best `top` are enough, unless some of their boxes turn out not to be finite. */
    for (int64_t limit = d->heads->format->suppresses ? RS_NO_TOP : d->decoder->top;; limit = RS_NO_TOP) {
        const rs_hits hits = rs_find_candidates(d, limit);
        const rs_survivors s = select_among(d, hits);
        free(hits.hit);
        if (hits.count != limit || s.count == limit || !rs_goes_on(d->call)) return s;
        free(s.kept);
        free(s.rotated);
    }
}
