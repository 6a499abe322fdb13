/* Merges the detections of tiles, by SAHI's greedy non-maximum merging with intersection over the smaller area. */
#include "../floats.h"
#include "../reduce/tree.h"
#include "steps.h"

/* Each array has an entry for each detection of every tile. Those that are empty are left out of `order`. */
typedef struct {
    float *corners;
    uint32_t *groups; /* the classes, or all 0 */
    int64_t *classes;
    rs_hits order;
} tile_boxes;

/* Moves each tile's boxes into the source, and clips them to both. */
static void collect(const rs_decode_request *request, tile_boxes *all) {
    for (int64_t tile = 0, index = 0; tile < request->images; tile++) {
        const rs_image_result *result = &request->results[tile];
        for (int64_t k = 0; k < result->count; k++, index++) {
            float *box = all->corners + 4 * index;
            for (int i = 0; i < 4; i++) {
                const int side = i % 2 ? RS_VERTICAL : RS_HORIZONTAL;
                const rs_box_side *cut = &request->sides[2 * tile + side];
                const float end = (float)rs_min(cut->start + cut->length, request->source_size[side]);
                box[i] = rs_lesser(rs_greater(result->boxes[4 * k + i] + (float)cut->start, 0), end);
            }
            all->classes[index] = result->classes[k];
            all->groups[index] = request->decoder->by_class ? (uint32_t)result->classes[k] : 0;
            if (box[0] < box[2] && box[1] < box[3])
                all->order.hit[all->order.count++] = (rs_hit){index, result->scores[k], rs_key_of(result->scores[k])};
        }
    }
}

static bool share_half(const float *a, const float *b) {
    const float width = rs_greater(rs_lesser(a[2], b[2]) - rs_greater(a[0], b[0]), 0);
    const float height = rs_greater(rs_lesser(a[3], b[3]) - rs_greater(a[1], b[1]), 0);
    return width * height / rs_lesser((a[2] - a[0]) * (a[3] - a[1]), (b[2] - b[0]) * (b[3] - b[1])) >= 0.5f;
}

typedef struct {
    const float *corners;
    const float *box; /* that stays */
    uint32_t *ranks;  /* of each box in the order; DONE once it has stayed or gone */
    rs_hits removed;  /* by that box, with their ranks as keys */
} merging;

#define DONE UINT32_MAX

static rs_verdict remove_if_matched(void *context, int64_t index) {
    merging *m = context;
    if (m->ranks[index] == DONE) return RS_REMOVE_BOX;
    if (!share_half(m->box, m->corners + 4 * index)) return RS_KEEP_BOX;
    m->removed.hit[m->removed.count++] = (rs_hit){.flat_index = index, .key = m->ranks[index]};
    m->ranks[index] = DONE;
    return RS_REMOVE_BOX;
}

/* Leaves those that stay in `order`, and grows their boxes. */
static void merge(rs_call *call, tile_boxes *all, uint32_t *ranks, int64_t groups) {
    const rs_detections boxes = {all->corners, all->groups, groups, 0};
    const int64_t count = all->order.count;
    rs_tree tree;
    rs_build_tree(&tree, call, &boxes, all->order.hit, count);
    merging m = {.corners = all->corners, .ranks = ranks};
    for (int64_t k = 0; k < count; k++) ranks[all->order.hit[k].flat_index] = (uint32_t)k;
    all->order.count = 0;
    for (int64_t k = 0; k < count && rs_goes_on(call); k++) {
        const rs_hit hit = all->order.hit[k];
        if (ranks[hit.flat_index] == DONE) continue;
        ranks[hit.flat_index] = DONE;
        all->order.hit[all->order.count++] = hit;
        float *box = all->corners + 4 * hit.flat_index;
        m.box = box, m.removed.count = 0;
        if (!rs_reserve(call, &m.removed, count - k)) break;
        rs_test_neighbours(&tree, hit.flat_index, remove_if_matched, &m);
        rs_sort_by_key(call, &m.removed);
        for (int64_t j = 0; j < m.removed.count; j++) {
            const float *other = all->corners + 4 * m.removed.hit[j].flat_index;
            if (!share_half(box, other)) continue; /* once it has grown, it may no longer be the smaller */
            for (int i = 0; i < 2; i++)
                box[i] = rs_lesser(box[i], other[i]), box[i + 2] = rs_greater(box[i + 2], other[i + 2]);
        }
    }
    free(m.removed.hit);
    rs_free_tree(&tree);
}

void rs_merge_tiles(rs_call *call, rs_decode_request *request) {
    int64_t total = 0;
    for (int64_t tile = 0; tile < request->images; tile++) total += request->results[tile].count;
    if (total > INT32_MAX) return rs_fail(call->worker, RS_NO_MEMORY);
    tile_boxes all = {.classes = rs_allocate(call, total, sizeof(int64_t) + 4 * sizeof(float) + 2 * sizeof(uint32_t))};
    if (all.classes && rs_reserve(call, &all.order, total)) {
        all.corners = (float *)(all.classes + total);
        all.groups = (uint32_t *)(all.corners + 4 * total);
        collect(request, &all);
        rs_sort_by_key(call, &all.order);
        merge(call, &all, all.groups + total, rs_count_groups(request->decoder));
    }
    rs_image_result *merged = &request->results[0];
    rs_free_image_result(merged);
    *merged = (rs_image_result){0};
    if (rs_goes_on(call) && rs_allocate_result(call, merged, all.order.count, 0, false, false)) {
        for (int64_t k = 0; k < merged->count; k++) {
            const rs_hit hit = all.order.hit[k];
            memcpy(merged->boxes + 4 * k, all.corners + 4 * hit.flat_index, 4 * sizeof(float));
            merged->scores[k] = hit.score;
            merged->classes[k] = all.classes[hit.flat_index];
        }
    }
    free(all.order.hit);
    free(all.classes);
}
