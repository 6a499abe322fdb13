#include "tree.h"

#include <stdlib.h>

enum { GROUP_BITS = 4, MOST_CURVE_BITS = 12 };
_Static_assert(RS_BOX_GROUP == 1 << GROUP_BITS, "a kernel takes a group");

rs_boxes rs_allocate_boxes(rs_call *call, int64_t count) {
    const int64_t room = count + RS_BOX_GROUP;
    float *all = rs_allocate(call, room, sizeof(rs_box));
    if (!all) return (rs_boxes){0};
    memset(all, 0, (size_t)room * sizeof(rs_box));
    return (rs_boxes){all, all + room, all + 2 * room, all + 3 * room, all + 4 * room};
}

/* How far a cell of a square of 2^bits lies along Hilbert's curve, on which neighbours always touch. Each bit of x and
 * y picks a quadrant, and so two bits of the distance and how the curve is turned inside that. */
static uint32_t along_curve(uint32_t x, uint32_t y, int bits) {
    static const uint8_t quadrant[4][4] = {{0, 1, 3, 2}, {0, 3, 1, 2}, {2, 1, 3, 0}, {2, 3, 1, 0}};
    static const uint8_t next_orientation[4][4] = {{1, 0, 2, 0}, {0, 3, 1, 1}, {2, 2, 0, 3}, {3, 1, 3, 2}};
    uint32_t distance = 0, orientation = 0;
    while (bits--) {
        const uint32_t corner = (x >> bits & 1) << 1 | (y >> bits & 1);
        distance = distance << 2 | quadrant[orientation][corner];
        orientation = next_orientation[orientation][corner];
    }
    return distance;
}

/* The binary exponent of a box's longer side. */
static int32_t magnitude_of(const rs_detections *d, int64_t index) {
    const rs_box box = rs_box_at(d, index);
    const float width = box.x1 - box.x0, height = box.y1 - box.y0;
    return (int32_t)(rs_float_bits(width > height ? width : height) >> 23);
}

/* The curve runs through the ranks of the centres and not their coordinates, so that no cluster or outlier can squeeze
 * the other boxes into one cell. During the sort, a leaf's `score` holds its cell's column. */
static void sort_leaves(rs_tree *t) {
    const rs_detections *d = t->detections;
    rs_hits *leaves = &t->leaves;
    const int64_t n = leaves->count;
    const int bits = (int)rs_min((64 - __builtin_clzll((uint64_t)n)) / 2, MOST_CURVE_BITS); /* about a cell for each */
    const double to_cell = (1 << bits) / (double)n;
    int64_t magnitudes = 0;
    for (int64_t i = 0; i < n; i++) magnitudes += magnitude_of(d, leaves->hit[i].flat_index);
    const int32_t usual = (int32_t)(magnitudes / n);
    for (int side = 0; side < 2; side++) {
        for (int64_t i = 0; i < n; i++) {
            const float *corner = d->corners + 4 * leaves->hit[i].flat_index + side;
            leaves->hit[i].score = (float)(int32_t)((double)i * to_cell);
            leaves->hit[i].key = rs_key_of(corner[0] + corner[2]);
        }
        rs_sort_by_key(t->call, leaves);
    }
    for (int64_t i = 0; i < n; i++) {
        /* A large box would widen the bounds of many small ones, so boxes are grouped by size, in factors of 8. */
        const uint32_t size = (uint32_t)rs_max(magnitude_of(d, leaves->hit[i].flat_index) - usual, 0) / 3;
        const uint32_t horizontal = (uint32_t)leaves->hit[i].score, vertical = (uint32_t)((double)i * to_cell);
        leaves->hit[i].key = size << 2 * bits | along_curve(horizontal, vertical, bits);
    }
    rs_sort_by_key(t->call, leaves);
    for (int64_t i = 0; i < n; i++) leaves->hit[i].key = d->classes[leaves->hit[i].flat_index];
    rs_sort_by_key(t->call, leaves);
}

static void bound_groups(const rs_boxes *boxes, int64_t count, const rs_boxes *bounds) {
    for (int64_t first = 0; first < count; first += RS_BOX_GROUP) {
        rs_box bound = {INFINITY, INFINITY, -INFINITY, -INFINITY, INFINITY};
        for (int64_t i = first; i < rs_min(first + RS_BOX_GROUP, count); i++) {
            bound.x0 = boxes->x0[i] < bound.x0 ? boxes->x0[i] : bound.x0;
            bound.y0 = boxes->y0[i] < bound.y0 ? boxes->y0[i] : bound.y0;
            bound.x1 = boxes->x1[i] > bound.x1 ? boxes->x1[i] : bound.x1;
            bound.y1 = boxes->y1[i] > bound.y1 ? boxes->y1[i] : bound.y1;
            bound.area = boxes->area[i] < bound.area ? boxes->area[i] : bound.area;
        }
        rs_put_box(bounds, first / RS_BOX_GROUP, &bound);
    }
}

/* A search starts from the lowest level on which its class has no more boxes than this. */
enum { FEW = 2 * RS_BOX_GROUP };

/* Makes a level of `count` boxes, which are all present. False if that has failed the call. */
static bool allocate_level(rs_tree *t, int level, int64_t count) {
    const int64_t groups = count / RS_BOX_GROUP;
    t->level[level] = rs_allocate_boxes(t->call, count);
    uint16_t *present = t->present[level] = rs_allocate(t->call, groups + 2, sizeof *present);
    if (!present || !t->level[level].x0) return false;
    memset(present, 0xff, (size_t)groups * sizeof *present);
    present[groups] = (uint16_t)((1u << count % RS_BOX_GROUP) - 1);
    present[groups + 1] = 0;
    return true;
}

void rs_build_tree(rs_tree *t, rs_call *call, const rs_detections *d, const rs_hit *hits, int64_t count) {
    *t = (rs_tree){.call = call, .detections = d};
    if (!rs_reserve(call, &t->leaves, count)) return;
    for (int64_t i = 0; i < count; i++) {
        const rs_box box = rs_box_at(d, hits[i].flat_index);
        if (rs_can_overlap(&box)) t->leaves.hit[t->leaves.count++] = hits[i];
    }
    count = t->leaves.count;
    if (count) sort_leaves(t);
    t->class_start = rs_allocate(call, d->class_count + 1, sizeof *t->class_start);
    if (!allocate_level(t, 0, count) || !rs_goes_on(call)) return;

    for (int64_t class = 0, i = 0; class <= d->class_count; class++) {
        while (i < count && t->leaves.hit[i].key < class) i++;
        t->class_start[class] = (uint32_t)i;
    }
    for (int64_t i = 0; i < count; i++) {
        const rs_box box = rs_box_at(d, t->leaves.hit[i].flat_index);
        rs_put_box(&t->level[0], i, &box);
    }
    for (int level = 1; count > FEW; level++) {
        const int64_t groups = rs_ceil_div(count, RS_BOX_GROUP);
        if (!allocate_level(t, level, groups)) return;
        bound_groups(&t->level[level - 1], count, &t->level[level]);
        count = groups;
    }
}

typedef struct {
    rs_tree *tree;
    rs_box box, inner_box;
    float largest_area;  /* of a box that it can overlap by enough */
    int64_t first, last; /* of the leaves of its class */
    bool *marks;
} search;

/* Moves an edge inward, and no further than asked, however that rounds. */
static float moved_in(float edge, double by) {
    const float moved = (float)(edge + by);
    return fabs((double)moved - edge) <= fabs(by) * 1.01 ? moved : edge;
}

/* To have an IoU of t with a box, another shares at least t of its width, and so reaches that far in from both sides;
 * likewise for its height. The margin is for rounding, which is small unless areas are subnormal. */
static rs_box inner_box_of(rs_box box, float iou) {
    const double share = box.area * iou > 0x1p-100f ? 0.98 * iou : 0;
    const double horizontal = share * ((double)box.x1 - box.x0), vertical = share * ((double)box.y1 - box.y0);
    return (rs_box){moved_in(box.x0, horizontal), moved_in(box.y0, vertical), moved_in(box.x1, -horizontal),
                    moved_in(box.y1, -vertical), 0};
}

/* A bit for each box that is present, in a group from `first`, as far as `last`. */
RS_INLINE uint32_t present_bits(const rs_tree *t, int level, int64_t first, int64_t last) {
    const uint16_t *words = t->present[level] + (first >> GROUP_BITS);
    const uint32_t wanted = (2u << rs_min(last - first, RS_BOX_GROUP - 1)) - 1;
    return (words[0] | (uint32_t)words[1] << 16) >> (first & (RS_BOX_GROUP - 1)) & wanted;
}

/* A group that becomes empty is removed from the level above. */
static void remove_leaf(rs_tree *t, int64_t i) {
    for (int level = 0; level < RS_TREE_LEVELS && t->present[level]; level++, i >>= GROUP_BITS)
        if ((t->present[level][i >> GROUP_BITS] &= (uint16_t)~(1u << (i & (RS_BOX_GROUP - 1))))) return;
}

/* Both of these look at a group of boxes from `first`, as far as those have leaves of the search's class. */

RS_INLINE void visit_leaves(const search *s, int64_t first) {
    rs_tree *t = s->tree;
    first = rs_max(first, s->first);
    t->comparisons++;
    const uint32_t bits = t->call->kernels->overlapping(&t->level[0], first, &s->box, t->detections->iou);
    for (uint32_t left = bits ? bits & present_bits(t, 0, first, s->last) : 0; left; left &= left - 1) {
        const int64_t leaf = first + __builtin_ctz(left);
        s->marks[t->leaves.hit[leaf].flat_index] = true;
        remove_leaf(t, leaf);
    }
}

static void visit_bounds(const search *s, int level, int64_t first) {
    rs_tree *t = s->tree;
    const int64_t end = first + RS_BOX_GROUP;
    first = rs_max(first, s->first >> GROUP_BITS * level);
    const int64_t last = rs_min(end - 1, s->last >> GROUP_BITS * level);
    const uint32_t present = present_bits(t, level, first, last);
    t->comparisons++;
    for (uint32_t left = t->call->kernels->intersecting(&t->level[level], first, &s->inner_box) & present; left;
         left &= left - 1) {
        const int64_t i = first + __builtin_ctz(left);
        if (t->level[level].area[i] > s->largest_area) continue;
        if (level > 1) visit_bounds(s, level - 1, i * RS_BOX_GROUP);
        else visit_leaves(s, i * RS_BOX_GROUP);
    }
}

void rs_mark_overlapped(rs_tree *t, int64_t index, bool *marks) {
    const rs_detections *d = t->detections;
    const rs_box box = rs_box_at(d, index);
    const int64_t first = t->class_start[d->classes[index]], end = t->class_start[d->classes[index] + 1];
    if (first == end || !rs_can_overlap(&box)) return;
    /* An IoU is at most the ratio of the two areas. The margin is for rounding, also of a subnormal area. */
    const float largest_area = box.area / d->iou * 1.02f + 0x1p-126f;
    const search s = {t, box, inner_box_of(box, d->iou), largest_area, first, end - 1, marks};
    int level = 0;
    while ((s.last >> GROUP_BITS * level) - (s.first >> GROUP_BITS * level) >= FEW) level++;
    for (int64_t i = s.first >> GROUP_BITS * level; i <= s.last >> GROUP_BITS * level; i += RS_BOX_GROUP) {
        if (level) visit_bounds(&s, level, i);
        else visit_leaves(&s, i);
    }
}

void rs_free_tree(rs_tree *t) {
    free(t->leaves.hit);
    free(t->class_start);
    for (int level = 0; level < RS_TREE_LEVELS; level++) {
        free(t->level[level].x0);
        free(t->present[level]);
    }
}
