/* Finds the anchors whose scores pass. Whole outputs are read by `find`, or by the scans of scans.c. */
#include "elementary.h"
#include "scans.h"
#include "steps.h"

/* Leaves each anchor's best hit, in the order of the anchors. */
static void keep_best_class(rs_call *call, rs_hits *hits, int64_t classes) {
    rs_sort_by_flat_index(call, hits);
    int64_t kept = 0;
    for (int64_t k = 0; k < hits->count; k++) {
        const rs_hit hit = hits->hit[k];
        if (!kept || hit.flat_index / classes != hits->hit[kept - 1].flat_index / classes) hits->hit[kept++] = hit;
        else if (hit.score > hits->hit[kept - 1].score) hits->hit[kept - 1] = hit;
    }
    hits->count = kept;
}

/* Gives the hits of a head, with real values: in the order of their flat indices, or with a `top`, the best so many. */
static rs_hits find_in_head(rs_call *call, const rs_head *head, bool best_class, float above, int64_t top) {
    const rs_score_reader reader = rs_open_score_reader(call, &head->tensor);
    const float threshold = rs_threshold_for(&reader, above);
    rs_hits hits = {0};
    if (best_class && rs_scan_planes(call, &reader, threshold, &hits)) {
        if (head->shape[RS_HEAD_C] > 1) keep_best_class(call, &hits, head->shape[RS_HEAD_C]);
    } else if (!rs_scan_column(call, &reader, threshold, &hits)) {
        /* Most logits pass a threshold this low. `find` then gets the top sooner with no threshold at all. */
        const float low_logit = -6;
        const bool filters_later = top != RS_NO_TOP && above < low_logit;
        rs_find_request find = {.source = head->tensor,
                                .max_over = (uint32_t)best_class << RS_HEAD_C,
                                .has_threshold = !filters_later,
                                .above = above,
                                .top = top};
        free(hits.hit);
        rs_list_hits(call, &find);
        hits = (rs_hits){find.hits, find.count, find.count};
        while (filters_later && hits.count && !(rs_real_value(&reader, hits.hit[hits.count - 1].score) > above))
            hits.count--;
    }
    for (int64_t k = 0; k < hits.count && reader.as_stored && head->tensor.scales; k++)
        hits.hit[k].score = rs_real_value(&reader, hits.hit[k].score);
    return hits;
}

/* Moves all the hits of `more` to the end of `all`. */
static void append(rs_call *call, rs_hits *all, rs_hits more) {
    if (all->hit) rs_move_hits(call, all, &more);
    else *all = more;
}

/* The hits of some channels of a level, whose flat indices count from its first anchor. */
static rs_hits find_in_channels(const rs_image_context *d, rs_channel_range channels, float above, int64_t limit) {
    const bool best_class = d->heads->format->scoring != RS_EVERY_LOGIT;
    const int64_t classes = channels.count;
    rs_hits all = {0};
    rs_head head;
    int parts = 0;
    for (int64_t first = 0; rs_next_head(d, &channels, &head); first += head.shape[RS_HEAD_C], parts++) {
        const int64_t count = head.shape[RS_HEAD_C];
        const rs_hits hits = find_in_head(d->call, &head, best_class, above, best_class ? RS_NO_TOP : limit);
        for (int64_t k = 0; k < hits.count && count < classes; k++)
            hits.hit[k].flat_index += hits.hit[k].flat_index / count * (classes - count) + first;
        append(d->call, &all, hits);
    }
    if (parts > 1 && best_class) keep_best_class(d->call, &all, classes);
    return all;
}

/* The probability of the best class of a row of logits; or 0, if that is sure not to pass. */
static float softmax_of_best(const rs_box_decoder *decoder, const float *logits, int32_t best) {
    enum { RUN = 64, SUMS = 4 }; /* with one sum, each addition would wait for the last */
    /* The probability is at most what it would be if this class and "no object" were the only two. The margin of 1 is
     * for rounding. */
    const double lead = (double)logits[best] - logits[decoder->classes],
                 greatest = logits[best] - (lead < 0 ? lead : 0);
    if (lead < decoder->logit_above - 1) return 0;
    double weights[RUN], sums[SUMS] = {0};
    for (int64_t first = 0; first <= decoder->classes; first += RUN) {
        const int64_t n = rs_min(RUN, decoder->classes + 1 - first);
        for (int64_t i = 0; i < n; i++) weights[i] = rs_exp(logits[first + i] - greatest);
        for (int64_t i = n; i % SUMS; i++) weights[i] = 0;
        for (int64_t i = 0; i < n; i += SUMS)
            for (int k = 0; k < SUMS; k++) sums[k] += weights[i + k];
    }
    return (float)(rs_exp(logits[best] - greatest) / ((sums[0] + sums[1]) + (sums[2] + sums[3])));
}

/* Scores the anchors that `hits` lists by their rows of classes, and leaves those that pass. */
static void score_rows(const rs_image_context *d, const rs_level *level, rs_hits *hits) {
    enum { BATCH_FLOATS = 4096 }; /* which stay in a first-level cache */
    const bool softmax = d->heads->format->scoring == RS_SOFTMAX;
    const int64_t width = level->scores.count, batch = rs_clamp(BATCH_FLOATS / width, 1, RS_ANCHOR_BATCH);
    float *rows = hits->count ? rs_allocate(d->call, batch * width, sizeof(float)) : NULL;
    int64_t kept = 0, anchors[RS_ANCHOR_BATCH];
    int32_t best[RS_ANCHOR_BATCH];
    for (int64_t first = 0; first < hits->count && rs_goes_on(d->call); first += batch) {
        const int64_t n = rs_min(batch, hits->count - first);
        for (int64_t k = 0; k < n; k++) anchors[k] = hits->hit[first + k].flat_index;
        rs_read_channels(d, level->scores, anchors, n, rows);
        if (!rs_goes_on(d->call)) break;
        const rs_scores scores = {(const uint8_t *)rows, d->decoder->classes, n, width * (int64_t)sizeof(float)};
        d->call->kernels->of[RS_F32].best_in_rows(&scores, softmax ? -INFINITY : 0, best);
        for (int64_t k = 0; k < n; k++) {
            if (best[k] < 0) continue;
            const float *row = rows + k * width;
            const float score =
                softmax ? softmax_of_best(d->decoder, row, best[k]) : row[best[k]] * hits->hit[first + k].score;
            if (score > d->decoder->above) hits->hit[kept++] = (rs_hit){anchors[k] * width + best[k], score, 0};
        }
    }
    hits->count = kept;
    free(rows);
}

static rs_hits find_in_level(const rs_image_context *d, const rs_level *level, int64_t limit) {
    const float above = rs_scores_are_logits(d) ? d->decoder->logit_above : d->decoder->above;
    const int64_t anchors = level->anchors.end - level->anchors.first;
    rs_hits hits = {0};
    if (level->objectness.count) {
        hits = find_in_channels(d, level->objectness, above, RS_NO_TOP);
    } else if (d->heads->format->scoring != RS_SOFTMAX) {
        return find_in_channels(d, level->scores, above, limit);
    } else if (rs_reserve(d->call, &hits, anchors)) {
        for (; hits.count < anchors; hits.count++) hits.hit[hits.count] = (rs_hit){.flat_index = hits.count};
    }
    score_rows(d, level, &hits);
    return hits;
}

rs_hits rs_find_candidates(const rs_image_context *d, int64_t limit) {
    rs_hits all = {0};
    for (int i = 0; i < d->heads->level_count && rs_goes_on(d->call); i++) {
        const rs_level *level = &d->heads->level[i];
        if (level->anchors.first == level->anchors.end) continue;
        const rs_hits hits = find_in_level(d, level, limit);
        for (int64_t k = 0; k < hits.count; k++) {
            hits.hit[k].flat_index += level->anchors.first * level->scores.count;
            hits.hit[k].key = rs_key_of(hits.hit[k].score);
        }
        append(d->call, &all, hits);
    }
    if (limit == RS_NO_TOP) rs_sort_by_key(d->call, &all);
    else rs_sort_best(d->call, &all, limit);
    return all;
}
