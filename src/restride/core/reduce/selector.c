#include "selector.h"

#include <stdlib.h>

static float higher_threshold(float a, float b) { return a > b || !rs_is_threshold(b) ? a : b; }

float rs_just_below(rs_type type, float score) {
    if (!(score > rs_lowest_score(type))) return RS_NO_THRESHOLD;
    if (type != RS_F32) return score - 1;
    return score == 0 ? -0x1p-149f : rs_bits_float(rs_flip_order(rs_key_of(score) + 1));
}

/* The threshold for the rest of a run. A score equal to the worst hit's must pass only if its flat index may be
 * lower. */
static float threshold_from(const rs_selector *s, const rs_score_run *c, int64_t next) {
    if (!s->full) return s->threshold;
    const int64_t row = next / c->width, horizontal = next % c->width * c->step_horizontal;
    const int64_t lowest_flat_index =
        c->flat_index + row * c->step_vertical + (c->width < c->n ? rs_min(horizontal, c->step_vertical) : horizontal);
    return higher_threshold(s->threshold, lowest_flat_index > s->worst.flat_index
                                              ? s->worst.score
                                              : rs_just_below(s->type, s->worst.score));
}

/* Scores as whole numbers in the same order, so that a range of them can be halved. */
static int64_t number_of(rs_type type, float score) {
    return type == RS_F32 ? -(int64_t)rs_key_of(score) : (int64_t)score;
}

static float score_of(rs_type type, int64_t number) {
    return type == RS_F32 ? rs_bits_float(rs_flip_order((uint32_t)-number)) : (float)number;
}

/* Raises `threshold` for as long as `top` of the scores exceed it, or until few more do. */
static float highest_threshold(const rs_selector *s, const uint8_t *scores, int64_t n, float threshold) {
    rs_count_kernel *const count = s->call->kernels->of[s->type].count;
    const float start = higher_threshold(threshold, rs_lowest_score(s->type));
    int64_t passing = count(scores, n, start);
    if (passing < s->top) return threshold;
    int64_t low = number_of(s->type, start);
    int64_t high = number_of(s->type, s->type == RS_F32 ? INFINITY : (float)rs_info(s->type).greatest);
    while (high - low > 1 && passing > s->top + s->top / 16) {
        const int64_t middle = low + (high - low) / 2, above = count(scores, n, score_of(s->type, middle));
        if (above < s->top) high = middle;
        else low = middle, passing = above;
    }
    return score_of(s->type, low);
}

/* Cuts a run into rows, and takes the greatest score of each column. If `top` of those maxima exceed a threshold, so do
 * at least `top` scores. In noise and in sorted scores, few more do: with twice as many columns as `top`, about 1.4
 * times as many. Without this, every score of a rising run would become a hit. */
static void raise_threshold(rs_selector *s, const uint8_t *scores, int64_t n, float threshold, rs_scan_indices *room) {
    enum { LEAST_ROWS = 2, WORD = 64 };
    if (s->call->plain || s->top > n / (2 * LEAST_ROWS)) return;
    /* An odd multiple of WORD seldom matches the period of the source's own rows. Long runs get wider rows, which the
     * kernel reads faster. */
    const int64_t columns = rs_round_up(rs_max(2 * s->top, rs_min(n / 64, 256)), WORD) | WORD;
    const int64_t bytes = columns * rs_size(s->type);
    if (n < LEAST_ROWS * columns) return;
    uint8_t *const memory = bytes > (int64_t)sizeof *room ? rs_allocate(s->call, bytes, 1) : NULL;
    uint8_t *const greatest = bytes > (int64_t)sizeof *room ? memory : (uint8_t *)room;
    if (!greatest) return;
    s->call->kernels->of[s->type].fold(&(rs_scores){scores, columns, n / columns, bytes}, greatest);
    const float raised = highest_threshold(s, greatest, columns, threshold);
    /* `threshold` may be valid only for this run's flat indices, so it is not kept unless it has risen. */
    if (!(raised <= threshold)) s->threshold = higher_threshold(s->threshold, raised);
    s->raised |= rs_is_threshold(raised) && raised != threshold;
    free(memory);
}

RS_INLINE int64_t flat_index_of(const rs_score_run *c, uint32_t i) {
    const uint32_t row = c->width < c->n ? i / (uint32_t)c->width : 0;
    const int64_t flat_index = c->flat_index + row * c->step_vertical + (i - row * c->width) * c->step_horizontal;
    return c->labels ? flat_index + rs_label_at(c->label_size, c->labels, i) : flat_index;
}

/* Stands in for a scan when there is no threshold. A score can then fail only against a worst hit that is NaN or the
 * lowest score. */
static int64_t list_all(const rs_selector *s, const rs_score_run *c, int64_t *next, uint32_t *found, int64_t enough) {
    if (!s->full) return rs_list_every(c->n, next, found, enough);
    int64_t count = 0, i = *next;
    for (; i < c->n && count < enough; i++) {
        found[count] = (uint32_t)i;
        const uint32_t key = rs_key_of(rs_score_at(s->type, c->scores, i));
        count += key < s->worst.key || (key == s->worst.key && flat_index_of(c, (uint32_t)i) < s->worst.flat_index);
    }
    *next = i;
    return count;
}

/* This is inlined for each type, for the commonest runs: one row with no labels. */
RS_INLINE void make_hits_in_row(rs_type type, const rs_score_run *c, const uint32_t *found, int64_t count,
                                rs_hit *restrict hit) {
    const uint8_t *const scores = c->scores;
    const int64_t flat_index = c->flat_index, step = c->step_horizontal;
    for (int64_t k = 0; k < count; k++) {
        hit[k].flat_index = flat_index + found[k] * step;
        hit[k].score = rs_score_at(type, scores, found[k]);
    }
}

static void append(rs_selector *s, rs_score_run c, const uint32_t *found, int64_t count) {
    const rs_type type = s->type;
    const bool in_row = c.width == c.n && !c.labels;
    rs_hit *restrict hit = s->hits.hit + s->hits.count;
    if (in_row && type == RS_F32) make_hits_in_row(RS_F32, &c, found, count, hit);
    else if (in_row && type == RS_U8) make_hits_in_row(RS_U8, &c, found, count, hit);
    else if (in_row && type == RS_I8) make_hits_in_row(RS_I8, &c, found, count, hit);
    else if (in_row && type == RS_U16) make_hits_in_row(RS_U16, &c, found, count, hit);
    else if (in_row && type == RS_I16) make_hits_in_row(RS_I16, &c, found, count, hit);
    else
        for (int64_t k = 0; k < count; k++)
            hit[k] = (rs_hit){flat_index_of(&c, found[k]), rs_score_at(type, c.scores, found[k]), 0};
    if (s->top == RS_NO_TOP) {
        s->hits.count += count;
        return;
    }
    /* The threshold may let ties with the worst hit pass, and those with a higher flat index are dropped here. */
    const rs_hit worst = s->full ? s->worst : (rs_hit){INT64_MAX, NAN, UINT32_MAX};
    int64_t kept = 0;
    for (int64_t k = 0; k < count; k++) {
        const rs_hit keyed = {hit[k].flat_index, hit[k].score, rs_key_of(hit[k].score)};
        hit[kept] = keyed;
        kept += rs_is_better(keyed, worst);
    }
    s->hits.count += kept;
}

/* For a `top` of 1, only the first greatest score of a run matters, if its flat indices rise. False if the run must be
 * scanned instead. */
static bool select_maximum(rs_selector *s, const rs_score_run *c) {
    if (s->call->plain || (c->width < c->n && c->step_vertical < c->width * c->step_horizontal)) return false;
    const float threshold = threshold_from(s, c, 0);
    int32_t index;
    s->call->kernels->of[s->type].best_in_rows(&(rs_scores){c->scores, c->n, 1, 0},
                                               higher_threshold(threshold, rs_lowest_score(s->type)), &index);
    if (index < 0) return rs_is_threshold(threshold);
    if (!rs_reserve(s->call, &s->hits, 1)) return true;
    append(s, *c, &(uint32_t){(uint32_t)index}, 1);
    s->worst = rs_keep_best(s->call, &s->hits, 1);
    s->full = true;
    return true;
}

/* The number of hits at which all but the best are dropped. That costs as much for a hit that stays as for one that
 * goes, so it waits until most will go. The first time is early, since the threshold that it gives may stop all later
 * hits. */
static int64_t most_hits(const rs_selector *s) {
    if (s->top == RS_NO_TOP || s->top > INT64_MAX / 4) return INT64_MAX;
    return (s->full ? 3 * s->top : s->top + s->top / 2) + 32;
}

static bool sees_dense_hits(const rs_selector *s, int64_t seen) {
    enum { SCORES_PER_HIT = 16 }; /* about where two more readings cost as much as a list */
    return s->stops_if_dense && s->hits.count >= rs_least_dense_hits(s->call) && s->hits.count * SCORES_PER_HIT > seen;
}

void rs_select(rs_selector *s, const rs_score_run *c, rs_scan_indices *found) {
    if (s->top == 1 && c->n && select_maximum(s, c)) return;
    bool raised = s->top == RS_NO_TOP;
    for (int64_t next = 0, taken = 0; next < c->n && !s->hits_are_dense && rs_goes_on(s->call);) {
        const int64_t most = most_hits(s);
        float threshold = threshold_from(s, c, next);
        if (!raised && (!rs_is_threshold(threshold) || taken > s->top)) {
            raise_threshold(s, c->scores + next * rs_size(s->type), c->n - next, threshold, found);
            threshold = higher_threshold(threshold, s->threshold);
            raised = true;
        }
        const int64_t enough = rs_min(RS_SCANNED_HITS, most - s->hits.count);
        const int64_t count =
            !rs_is_threshold(threshold)
                ? list_all(s, c, &next, found->index, enough)
                : s->call->kernels->of[s->type].scan(c->scores, c->n, &next, threshold, found->index, enough);
        taken += count;
        /* Room is reserved for the rest of the run at the same rate of hits, so that the list need not grow again. */
        const int64_t expected = count < RS_SCANNED_HITS || s->stops_if_dense
                                     ? 0
                                     : rs_min(taken * (c->n - next) / next, most - s->hits.count);
        if (!count || !rs_reserve(s->call, &s->hits, count + expected)) continue;
        append(s, *c, found->index, count);
        s->hits_are_dense = sees_dense_hits(s, s->seen + next);
        if (s->hits.count < most) continue;
        s->worst = rs_keep_best(s->call, &s->hits, s->top);
        s->full = true;
    }
    s->seen += c->n;
}
