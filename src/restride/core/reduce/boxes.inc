/* Kernels that compare one box with many. */

INLINE vfloat overlap_lengths(const float *starts, const float *ends, float start, float end) {
    const vfloat length = f_min(f_load(ends), f_splat(end)) - f_max(f_load(starts), f_splat(start));
    return f_max(length, f_splat(0));
}

/* Gives a bit for each of a vector of boxes from i: whether its IoU with `box` is above `iou`. */
INLINE uint32_t overlap_bits(const rs_boxes *b, int64_t i, const rs_box *box, float iou) {
    const vfloat width = overlap_lengths(b->x0 + i, b->x1 + i, box->x0, box->x1);
    const vfloat height = overlap_lengths(b->y0 + i, b->y1 + i, box->y0, box->y1);
    const vfloat intersection = width * height;
    const vfloat union_area = f_load(b->area + i) + f_splat(box->area) - intersection;
    return f_greater_bits(intersection / union_area, f_splat(iou));
}

KERNEL bool any_overlaps(const rs_boxes *b, int64_t first, int64_t count, const rs_box *box, float iou) {
    for (int64_t i = 0; i < count; i += FLOATS) {
        const uint32_t bits = overlap_bits(b, first + i, box, iou);
        if (bits) return i + __builtin_ctz(bits) < count;
    }
    return false;
}

KERNEL uint32_t overlapping(const rs_boxes *b, int64_t first, const rs_box *box, float iou) {
    uint32_t bits = 0;
    EACH(i, RS_BOX_GROUP / FLOATS) bits |= overlap_bits(b, first + i * FLOATS, box, iou) << i * FLOATS;
    return bits;
}

/* The difference of two finite floats is positive only if the first is greater. So all four comparisons hold if the
 * least of four differences is positive. */
KERNEL uint32_t intersecting(const rs_boxes *b, int64_t first, const rs_box *box) {
    uint32_t bits = 0;
    EACH(k, RS_BOX_GROUP / FLOATS) {
        const int64_t i = first + k * FLOATS;
        const vfloat horizontal = f_min(f_splat(box->x1) - f_load(b->x0 + i), f_load(b->x1 + i) - f_splat(box->x0));
        const vfloat vertical = f_min(f_splat(box->y1) - f_load(b->y0 + i), f_load(b->y1 + i) - f_splat(box->y0));
        bits |= f_greater_bits(f_min(horizontal, vertical), f_splat(0)) << k * FLOATS;
    }
    return bits;
}
