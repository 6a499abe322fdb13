/* Suppression of rotated boxes by ProbIoU, as Ultralytics has it: a box goes if any better one overlaps it, whether
 * that one stays or not.
 *
 * A box counts as the Gaussian with its mean and covariance, and an overlap is 1 less the Hellinger distance of two.
 * That is above `iou` if their Bhattacharyya coefficient, here their affinity, is above 1 - (1 - iou)^2. Only boxes
 * that are near can have such an affinity. Lists find those among few boxes, and a tree among many.
 */
#include "../reduce/nms.h"
#include "elementary.h"
#include "steps.h"

typedef struct {
    double x, y, xx, xy, yy;
    double spread; /* the root of the covariance's determinant */
} gaussian;

static gaussian gaussian_of(const rs_rotated_box *b) {
    const double *u = b->half[0], *v = b->half[1], third = 1. / 3;
    return (gaussian){
        .x = b->centre[0],
        .y = b->centre[1],
        .xx = (u[0] * u[0] + v[0] * v[0]) * third,
        .xy = (u[0] * u[1] + v[0] * v[1]) * third,
        .yy = (u[1] * u[1] + v[1] * v[1]) * third,
        .spread = fabs(u[0] * v[1] - u[1] * v[0]) * third,
    };
}

typedef struct {
    const gaussian *all;
    int64_t rank;          /* of the box that may go */
    double least_affinity; /* that it must exceed to go */
} search;

static rs_verdict end_if_suppressed(void *context, int64_t rank) {
    const search *s = context;
    if (rank >= s->rank) return RS_KEEP_BOX;
    const gaussian *p = &s->all[rank], *q = &s->all[s->rank];
    const double xx = p->xx + q->xx, xy = p->xy + q->xy, yy = p->yy + q->yy, dx = p->x - q->x, dy = p->y - q->y;
    const double determinant = xx * yy - xy * xy;
    /* The square of the affinity is the likeness of their shapes times e^-distance. */
    const double likeness = 4 * p->spread * q->spread / determinant, least = s->least_affinity * s->least_affinity;
    const double distance = (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / (2 * determinant);
    /* e^distance is at least 1 + distance, which settles most pairs. */
    return likeness > least * (1 + distance) && likeness > least * rs_exp(distance) ? RS_END_SEARCH : RS_KEEP_BOX;
}

/* No less than -ln(affinity), for an affinity from 2^-54 to 1. */
static double bound_on_log(double affinity) {
    double bound = 1. / 64;
    while (rs_exp(-bound) > affinity) bound *= 1.25;
    return bound;
}

/* Two boxes with enough affinity lie no further apart along x than sqrt(4 L xx) of one and of the other together, with
 * L = -ln(affinity). The ends are moved out for rounding, and are limited so that the tree's areas stay finite. */
static void reach_along(double centre, double variance, double log_bound, float *start, float *end) {
    const double limit = 1e18, reach = sqrt(4 * log_bound * variance) * 1.001 + fabs(centre) * 1e-6 + 1e-15;
    const double low = centre - reach, high = centre + reach;
    *start = (float)(low < -2 * limit ? -2 * limit : low > limit ? limit : low);
    *end = (float)(high < -limit ? -limit : high > 2 * limit ? 2 * limit : high);
}

/* The first `ranked` rotated boxes, by their rank. Only a box with an area has any affinity. */
typedef struct {
    const gaussian *all;
    rs_detections reaches;
    int64_t ranked;
    double least_affinity;
} ranked_boxes;

static bool list_suppresses(const rs_call *call, const rs_boxes *boxes, const uint32_t *ranks, rs_class_list own,
                            const rs_box *box, search *s) {
    for (uint32_t i = 0; i < own.count; i += RS_BOX_GROUP) {
        const uint32_t listed = (1u << rs_min(own.count - i, RS_BOX_GROUP)) - 1;
        for (uint32_t near = call->kernels->intersecting(boxes, own.first + i, box) & listed; near; near &= near - 1)
            if (end_if_suppressed(s, ranks[own.first + i + (uint32_t)__builtin_ctz(near)]) == RS_END_SEARCH)
                return true;
    }
    return false;
}

/* Each box is compared with a list of the better ones of its class. */
static void suppress_by_lists(rs_call *call, const ranked_boxes *b, rs_survivors *s, int64_t count, int64_t top) {
    rs_class_list *lists = rs_allocate_lists(call, &b->reaches, b->ranked);
    uint32_t *ranks = rs_allocate(call, b->ranked, sizeof *ranks);
    const rs_boxes boxes = rs_allocate_boxes(call, b->ranked);
    const rs_candidate *c = s->kept + s->count, *const end = c + (rs_goes_on(call) ? count : 0);
    for (uint32_t rank = 0; c < end && s->count < top; rank++) {
        rs_class_list *own = &lists[b->reaches.classes[rank]];
        const rs_box box = rs_box_at(&b->reaches, rank);
        const bool solid = b->all[rank].spread > 0;
        if (rank == c->rank) {
            search better = {b->all, rank, b->least_affinity};
            if (!(solid && list_suppresses(call, &boxes, ranks, *own, &box, &better))) s->kept[s->count++] = *c;
            c++;
        }
        if (!solid) continue;
        ranks[own->first + own->count] = rank;
        rs_put_box(&boxes, own->first + own->count++, &box);
    }
    free(boxes.x0);
    free(ranks);
    free(lists);
}

static void suppress_by_tree(rs_call *call, const ranked_boxes *b, rs_survivors *s, int64_t count, int64_t top) {
    rs_hits solid = {0};
    if (!rs_reserve(call, &solid, b->ranked)) return;
    for (int64_t k = 0; k < b->ranked; k++)
        if (b->all[k].spread > 0) solid.hit[solid.count++] = (rs_hit){.flat_index = k};
    rs_tree tree;
    rs_build_tree(&tree, call, &b->reaches, solid.hit, solid.count);
    free(solid.hit);
    const rs_candidate *c = s->kept + s->count;
    for (const rs_candidate *end = c + count; c < end && s->count < top && rs_goes_on(call); c++) {
        search better = {b->all, c->rank, b->least_affinity};
        if (!(b->all[c->rank].spread > 0 && rs_test_neighbours(&tree, c->rank, end_if_suppressed, &better)))
            s->kept[s->count++] = *c;
    }
    rs_free_tree(&tree);
}

void rs_suppress_rotated(const rs_image_context *d, rs_survivors *s, int64_t count, int64_t ranked, int64_t top) {
    /* With this many boxes of one class, lists take about as long as a tree. */
    enum { MOST_LISTED = 2048, MOST_LISTED_OF_TESTS = 16 };
    const double iou = d->decoder->iou;
    if (iou == 1) return (void)(s->count = rs_min(s->count + count, top));
    /* Below 2^-54, the overlap rounds to 0. */
    const double least_affinity = iou * (2 - iou) > 0x1p-54 ? iou * (2 - iou) : 0x1p-54;
    const double log_bound = bound_on_log(least_affinity);
    gaussian *all = rs_allocate(d->call, ranked, sizeof *all + 4 * sizeof(float) + sizeof(uint32_t));
    if (!all) return;
    float *reaches = (float *)(all + ranked);
    uint32_t *classes = (uint32_t *)(reaches + 4 * ranked);
    for (int64_t k = 0; k < ranked; k++) {
        all[k] = gaussian_of(&s->rotated[k]);
        reach_along(all[k].x, all[k].xx, log_bound, &reaches[4 * k], &reaches[4 * k + 2]);
        reach_along(all[k].y, all[k].yy, log_bound, &reaches[4 * k + 1], &reaches[4 * k + 3]);
        classes[k] = d->decoder->by_class ? (uint32_t)s->rotated[k].label : 0;
    }
    const ranked_boxes boxes = {all, {reaches, classes, rs_count_groups(d->decoder), 0}, ranked, least_affinity};
    const bool few = ranked <= (d->call->for_tests ? MOST_LISTED_OF_TESTS : MOST_LISTED);
    if (d->call->plan) rs_append(d->call->plan, few ? "lists" : "a tree");
    (few ? suppress_by_lists : suppress_by_tree)(d->call, &boxes, s, count, top);
    free(all);
}
