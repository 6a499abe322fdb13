/* Checks the boxes that stay, and writes them and their keypoints in the source's pixels. */
#include "elementary.h"
#include "steps.h"

bool rs_allocate_result(const rs_call *call, rs_image_result *r, int64_t count, int64_t points, bool point_scores,
                        bool masks) {
    const size_t floats = 5 + (size_t)points * (2 + point_scores);
    r->classes = rs_allocate(call, count, sizeof *r->classes + masks * sizeof *r->masks + floats * sizeof(float));
    if (!r->classes) return false;
    r->count = count;
    uint8_t **pointers = (uint8_t **)(r->classes + count);
    if (masks) r->masks = memset(pointers, 0, (size_t)count * sizeof *pointers);
    r->boxes = (float *)(pointers + masks * count);
    r->scores = r->boxes + 4 * count;
    if (points) r->points = r->scores + count;
    if (point_scores) r->point_scores = r->points + 2 * points * count;
    return true;
}

static rs_mistake check_units(const rs_image_context *d, const rs_survivors *s) {
    /* A box of fractions can reach a little past the input's edge, and a box of pixels is larger than a few of them. */
    const float most_fraction = 16, least_pixels = 2;
    float greatest[2] = {-INFINITY, -INFINITY};
    for (int64_t k = 0; k < s->count; k++)
        for (int i = 0; i < 4; i++)
            if (s->kept[k].corners[i] > greatest[i % 2]) greatest[i % 2] = s->kept[k].corners[i];
    const rs_anchor_frame frame = rs_frame_of_anchor(d, 0);
    const double x = greatest[0] / frame.unit[0], y = greatest[1] / frame.unit[1], reach = x > y ? x : y;
    const bool plausible = d->decoder->normalized ? reach <= most_fraction : reach > least_pixels;
    return (rs_mistake){plausible ? RS_NO_MISTAKE : RS_WRONG_UNITS, reach};
}

static rs_mistake check(const rs_image_context *d, const rs_survivors *s) {
    const float most_score = 1.1f; /* which leaves room for a coarse Quant */
    if (!s->count) return (rs_mistake){0};
    if (!rs_scores_are_logits(d) && s->kept[0].score > most_score)
        return (rs_mistake){RS_SCORE_TOO_HIGH, s->kept[0].score};
    for (int64_t k = 0; k < s->count && d->heads->level->label.count; k++)
        if (s->kept[k].label < 0 || s->kept[k].label >= d->decoder->classes)
            return (rs_mistake){RS_UNKNOWN_CLASS, (double)s->kept[k].label};
    return d->heads->format->takes & RS_TAKES_NORMALIZED ? check_units(d, s) : (rs_mistake){0};
}

/* As Resize.to_source, for pairs of x and y. */
static void to_source(const rs_image_context *d, float *pairs, int64_t count, bool clips) {
    float corner[2], scale[2], low[2], high[2];
    for (int i = 0; i < 2; i++) {
        const rs_box_side *side = &d->sides[i ? RS_VERTICAL : RS_HORIZONTAL];
        corner[i] = (float)side->corner, scale[i] = (float)((double)side->scaled / (double)side->length);
        low[i] = clips ? 0 : -INFINITY, high[i] = clips ? (float)side->length : INFINITY;
    }
    for (int64_t k = 0; k < count; k++) {
        for (int i = 0; i < 2; i++) {
            float v = (pairs[2 * k + i] - corner[i]) / scale[i];
            v = v < low[i] ? low[i] : v;
            pairs[2 * k + i] = v > high[i] ? high[i] : v;
        }
    }
}

static void write_keypoints(const rs_image_context *d, int64_t anchor, const float *row, int64_t k,
                            rs_image_result *r) {
    const rs_anchor_frame frame = rs_frame_of_anchor(d, anchor);
    const int64_t count = d->decoder->keypoints, step = r->point_scores ? 3 : 2;
    for (int64_t p = k * count; p < (k + 1) * count; p++, row += step) {
        for (int i = 0; i < 2; i++) r->points[2 * p + i] = (float)(frame.origin[i] + row[i] * frame.unit[i]);
        if (r->point_scores) r->point_scores[p] = row[2];
    }
}

/* Keypoints and masks are read only for the boxes that stay. */
static void write_extras(const rs_image_context *d, const rs_survivors *s, rs_image_result *r) {
    const int64_t width = d->heads->level->extra.count;
    float *rows =
        rs_allocate(d->call, r->masks ? s->count : rs_min(s->count, RS_ANCHOR_BATCH), (size_t)width * sizeof(float));
    rs_level_batch batch;
    for (rs_begin_level_batches(d, &batch); rs_next_level_batch(d, s->kept, s->count, &batch);) {
        /* A model with masks has one level, so its batches are in order. */
        rs_read_channels(d, batch.level->extra, batch.anchor, batch.count,
                         rows + (r->masks ? batch.index[0] * width : 0));
        for (int64_t k = 0; k < batch.count && r->points; k++)
            write_keypoints(d, s->kept[batch.index[k]].anchor, rows + k * width, batch.index[k], r);
    }
    if (r->masks && rs_goes_on(d->call)) rs_make_masks(d, rows, r);
    free(rows);
}

void rs_write_result(const rs_image_context *d, const rs_survivors *s, rs_image_result *r) {
    const int64_t keypoints = d->decoder->keypoints, points = d->decoder->rotated ? 4 : keypoints;
    const bool point_scores = keypoints && d->heads->level->extra.count == 3 * keypoints;
    r->mistake = check(d, s);
    if (r->mistake.kind || !rs_allocate_result(d->call, r, s->count, points, point_scores, d->heads->prototypes.count))
        return;
    for (int64_t k = 0; k < s->count; k++) {
        memcpy(r->boxes + 4 * k, s->kept[k].corners, sizeof s->kept[k].corners);
        r->scores[k] = s->kept[k].score;
        r->classes[k] = s->kept[k].label;
    }
    if (rs_scores_are_logits(d))
        for (int64_t k = 0; k < s->count; k++) r->scores[k] = rs_sigmoid(r->scores[k]);
    to_source(d, r->boxes, 2 * s->count, true);
    for (int64_t k = 0; k < s->count && s->rotated; k++)
        for (int i = 0; i < 8; i++)
            r->points[8 * k + i] = (float)rs_rotated_corner(&s->rotated[s->kept[k].rank], i / 2, i % 2);
    if (s->count && (keypoints || r->masks)) write_extras(d, s, r);
    if (points && rs_goes_on(d->call)) to_source(d, r->points, points * s->count, false);
}
