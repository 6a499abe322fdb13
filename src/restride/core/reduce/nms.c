/* nms. Boxes are taken best first, and each is compared with a list of those of its class that have stayed. That is
 * quickest while the lists are short, but quadratic if most boxes stay. So once a list is long, the remaining boxes are
 * put in a tree, in which each box that stays marks those that it suppresses. */
#include "nms.h"

#include <stdlib.h>

#include "operations.h"

/* Reads a class as bits that are equal for equal classes. False if the class is not a whole number. */
RS_INLINE bool read_class(rs_type type, const uint8_t *src, uint64_t *bits) {
    double value;
    *bits = 0;
    if (rs_size(type) == 8) memcpy(bits, src, 8);
    else if (rs_size(type) == 4) memcpy(bits, src, 4);
    else if (rs_size(type) == 2) memcpy(bits, src, 2);
    else *bits = type == RS_BOOL ? *src != 0 : *src;
    if (rs_is_integer(type)) return true;
    if (rs_size(type) == 8) {
        if (type >= RS_SWAPPED) *bits = __builtin_bswap64(*bits);
        memcpy(&value, bits, 8);
    } else {
        float narrow;
        rs_read_floats(type, src, 0, NULL, 1, &narrow, 1);
        value = narrow;
    }
    value += 0.0; /* turns -0 into 0 */
    memcpy(bits, &value, 8);
    return value == rint(value);
}

typedef struct {
    uint64_t bits;
    uint32_t successor; /* the class's number plus 1; 0 in an empty slot */
} slot;

RS_INLINE slot *slot_for(slot *table, int table_bits, uint64_t bits) {
    uint64_t i = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15u >> (64 - table_bits); /* 2^64 over the golden ratio */
    while (table[i].successor && table[i].bits != bits) i = (i + 1) & (((uint64_t)1 << table_bits) - 1);
    return &table[i];
}

/* Numbers the classes from 0 with a hash table, and gives their count; or -1 if they would fill half of it. */
static int64_t number_in_table(rs_call *call, const rs_tensor *classes, int table_bits, uint32_t *numbers) {
    slot *table = rs_allocate(call, (int64_t)1 << table_bits, sizeof *table);
    if (!table) return 0;
    memset(table, 0, sizeof *table << table_bits);
    int64_t count = 0;
    for (int64_t i = 0; i < classes->shape[0] && count >= 0 && rs_goes_on(call); i++) {
        uint64_t bits;
        if (!read_class(classes->type, classes->data + i * classes->strides[0], &bits))
            rs_fail(call->worker, RS_BAD_VALUE);
        slot *s = slot_for(table, table_bits, bits);
        if (!s->successor) *s = (slot){bits, (uint32_t)++count};
        numbers[i] = s->successor - 1;
        if (2 * count > (int64_t)1 << table_bits) count = -1;
    }
    free(table);
    return count;
}

static int64_t number_classes(rs_call *call, const rs_tensor *classes, int64_t n, uint32_t *numbers) {
    enum { USUAL_TABLE_BITS = 8 }; /* for up to 128 classes */
    if (!classes->data) return memset(numbers, 0, (size_t)n * sizeof *numbers), 1;
    const int enough_bits = 65 - __builtin_clzll((uint64_t)n);
    const int64_t count = number_in_table(call, classes, (int)rs_min(USUAL_TABLE_BITS, enough_bits), numbers);
    return count >= 0 ? count : number_in_table(call, classes, enough_bits, numbers);
}

/* The boxes that stay overwrite the first candidates. */
typedef struct {
    rs_call *call;
    rs_detections detections;
    rs_hit *candidates;
    int64_t count, next, kept, top;
} suppression;

/* Searching a list this long takes about as long as putting the box in a tree. */
enum { LONG_LIST = 256, LONG_LIST_OF_TESTS = 4 };

rs_class_list *rs_allocate_lists(rs_call *call, const rs_detections *d, int64_t count) {
    rs_class_list *lists = rs_allocate(call, d->class_count, sizeof *lists);
    if (!lists) return NULL;
    memset(lists, 0, (size_t)d->class_count * sizeof *lists);
    for (int64_t i = 0; i < count && d->class_count > 1; i++) lists[d->classes[i]].count++;
    for (int64_t class = 0, first = 0; class < d->class_count; class++) {
        const uint32_t room = lists[class].count;
        lists[class] = (rs_class_list){(uint32_t)first, 0};
        first += room;
    }
    return lists;
}

static void suppress_by_lists(suppression *s) {
    rs_call *call = s->call;
    const rs_detections *d = &s->detections;
    const int64_t long_list = call->plain ? INT64_MAX : call->for_tests ? LONG_LIST_OF_TESTS : LONG_LIST;
    rs_class_list *lists = rs_allocate_lists(call, d, s->count);
    const rs_boxes kept = rs_allocate_boxes(call, s->count);
    while (s->next < s->count && s->kept < s->top && rs_goes_on(call)) {
        const rs_hit candidate = s->candidates[s->next];
        const rs_box box = rs_box_at(d, candidate.flat_index);
        rs_class_list *own = &lists[d->classes[candidate.flat_index]];
        /* A tree pays only if many boxes are left. */
        if (own->count >= long_list && rs_min(s->count - s->next, s->top - s->kept) > long_list) break;
        s->next++;
        if (rs_can_overlap(&box)) {
            if (call->kernels->any_overlaps(&kept, own->first, own->count, &box, d->iou)) continue;
            rs_put_box(&kept, own->first + own->count++, &box);
        }
        s->candidates[s->kept++] = candidate;
    }
    free(kept.x0);
    free(lists);
}

static void suppress_by_tree(suppression *s) {
    enum { BOXES_AHEAD = 4 }; /* to prefetch; their searches take longer than a cache miss */
    rs_tree tree;
    rs_build_tree(&tree, s->call, &s->detections, s->candidates + s->next, s->count - s->next);
    bool *gone = rs_allocate(s->call, s->count, sizeof *gone);
    if (gone) memset(gone, 0, (size_t)s->count);
    for (int64_t i = 0; i < s->kept && rs_goes_on(s->call); i++)
        rs_mark_overlapped(&tree, s->candidates[i].flat_index, gone);
    for (; s->next < s->count && s->kept < s->top && rs_goes_on(s->call); s->next++) {
        const rs_hit candidate = s->candidates[s->next];
        const int64_t later = s->candidates[rs_min(s->next + BOXES_AHEAD, s->count - 1)].flat_index;
        __builtin_prefetch(s->detections.corners + 4 * later);
        __builtin_prefetch(s->detections.classes + later);
        if (gone[candidate.flat_index]) continue;
        s->candidates[s->kept++] = candidate;
        rs_mark_overlapped(&tree, candidate.flat_index, gone);
    }
    if (s->call->plan) rs_append(s->call->plan, ", %.0f comparisons", (double)tree.comparisons);
    free(gone);
    rs_free_tree(&tree);
}

int64_t rs_suppress(rs_call *call, const rs_detections *detections, rs_hit *candidates, int64_t count, int64_t top) {
    suppression s = {call, *detections, candidates, count, .top = rs_min(top, count)};
    /* An intersection is no greater than either area, however it rounds, so no IoU is above 1. */
    if (s.detections.iou == 1 && !call->plain) s.kept = s.top;
    else if (rs_goes_on(call)) suppress_by_lists(&s);
    const bool needs_tree = s.next < count && s.kept < s.top && rs_goes_on(call);
    if (call->plan) rs_append(call->plan, needs_tree ? "lists, then a tree" : "lists");
    if (needs_tree) suppress_by_tree(&s);
    return s.kept;
}

/* Sorts the scores, best first. `room` is working memory for a float for each. */
static rs_hits rank_scores(rs_call *call, const rs_tensor *scores, float *room) {
    const int64_t n = scores->shape[0];
    rs_hits hits = {0};
    if (!rs_reserve(call, &hits, n)) return hits;
    rs_read_floats(scores->type, scores->data, scores->strides[0], NULL, n, room, 1);
    for (int64_t i = 0; i < n; i++) hits.hit[i] = (rs_hit){i, room[i], rs_key_of(room[i])};
    hits.count = n;
    rs_sort_by_key(call, &hits);
    return hits;
}

static void read_corners(const rs_call *call, const rs_tensor *boxes, float *corners) {
    const int64_t n = boxes->shape[0], size = rs_size(boxes->type);
    if (boxes->strides[1] == size && boxes->strides[0] == 4 * size)
        return call->kernels->widen(boxes->type, boxes->data, 4 * n, corners);
    for (int k = 0; k < 4; k++)
        rs_read_floats(boxes->type, boxes->data + k * boxes->strides[1], boxes->strides[0], NULL, n, corners + k, 4);
}

static int64_t count_inverted(const float *corners, int64_t n) {
    int32_t count = 0;
    for (const float *c = corners; c < corners + 4 * n; c += 4) count += (c[2] < c[0]) | (c[3] < c[1]);
    return count;
}

void rs_run_nms(rs_call *call, rs_nms_request *nms) {
    const int64_t n = nms->scores.shape[0];
    nms->kept = NULL;
    nms->count = nms->inverted = 0;
    if (n > INT32_MAX) return rs_fail(call->worker, RS_NO_MEMORY);
    float *corners = n ? rs_allocate(call, n, 4 * sizeof(float) + sizeof(uint32_t)) : NULL;
    if (!corners) return;
    uint32_t *classes = (uint32_t *)(corners + 4 * n);
    const rs_detections detections = {corners, classes, number_classes(call, &nms->classes, n, classes),
                                      (float)nms->iou};
    nms->kept = rank_scores(call, &nms->scores, corners).hit;
    read_corners(call, &nms->boxes, corners);
    nms->inverted = count_inverted(corners, n);
    nms->count = rs_suppress(call, &detections, nms->kept, n, nms->top == RS_NO_TOP ? n : nms->top);
    free(corners);
}
