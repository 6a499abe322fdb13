#include "conversion.h"

/* Beyond this many, planes are made one at a time, so that working memory does not grow with them. */
enum { MOST_PLANES = 4 };

bool rs_is_outer_axis(const rs_conversion *c, int axis) {
    const bool is_side = axis == c->side_axis[RS_VERTICAL] || axis == c->side_axis[RS_HORIZONTAL];
    return !is_side && axis != c->item_axis && axis != c->inner_axis;
}

static int closest_outer_axis(const rs_conversion *c) {
    int closest = RS_NO_AXIS;
    for (int axis = 0; axis < c->request.rank; axis++) {
        if (!rs_is_outer_axis(c, axis) || c->request.axis[axis].length <= 1 || c->spacing[axis].block > 1) continue;
        if (closest == RS_NO_AXIS || rs_abs(c->spacing[axis].stride) < rs_abs(c->spacing[closest].stride))
            closest = axis;
    }
    return closest;
}

/* The colours of a YUV frame can be decoded to interleaved or to planar rows. */
static bool decodes_to_interleaved(const rs_conversion *c, int axis) {
    const rs_axis *colours = &c->request.axis[axis];
    if (c->image.encoding->in_memory || colours->length != 3 || c->producer->colours == RS_PLANAR) return false;
    return c->producer->colours == RS_INTERLEAVED ||
           rs_abs(colours->stride[RS_DST]) < rs_abs(rs_canvas_side(c, RS_HORIZONTAL).stride[RS_DST]);
}

/* The axis with the smallest stride in the source is processed along with H and W: interleaved if it lies within a
 * pixel, or else planar. */
static int choose_inner_axis(rs_conversion *c) {
    rs_image *image = &c->image;
    const int axis = image->gray ? RS_NO_AXIS : closest_outer_axis(c);
    image->channels = image->planes = 1;
    image->channel_step = image->itemsize;
    if (axis == RS_NO_AXIS) return RS_NO_AXIS;
    const int64_t length = c->request.axis[axis].length, stride = c->spacing[axis].stride;
    if (rs_abs(stride) < rs_abs(image->spacing[RS_HORIZONTAL].stride) || decodes_to_interleaved(c, axis)) {
        image->channels = length;
        image->channel_step = stride;
        return axis;
    }
    if (length > MOST_PLANES) return RS_NO_AXIS;
    image->planes = length;
    image->plane_step = stride;
    return axis;
}

/* Gives `axis`, or else adds one of length 1. There is room, since all axes here have letters, and those are 26. */
static int or_new_axis(rs_request *r, int axis) {
    if (axis != RS_NO_AXIS) return axis;
    assert(r->rank < RS_MAX_RANK);
    r->axis[r->rank] = (rs_axis){.length = 1};
    return (int)r->rank++;
}

static void group_axes(rs_conversion *c) {
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++)
        c->side_axis[side] = or_new_axis(&c->request, c->side_axis[side]);
    c->item_axis = or_new_axis(&c->request, c->item_axis);
    c->inner_axis = RS_NO_AXIS; /* so that all the other axes count as outer ones while it is chosen */
    c->inner_axis = or_new_axis(&c->request, choose_inner_axis(c));
    c->image.fill_step = c->fill_axis == c->inner_axis ? c->image.itemsize : 0;
    c->images = 1;
    for (int axis = 0; axis < c->request.rank; axis++)
        if (rs_is_outer_axis(c, axis)) c->images *= c->request.axis[axis].length;
}

void rs_prepare_conversion(rs_conversion *c) {
    if (c->formula) c->border = rs_convert_border(&c->request, c->formula, c->border, &c->border_values);
    if (c->producer) {
        group_axes(c);
    } else if (c->encodes) {
        c->item_axis = or_new_axis(&c->request, RS_NO_AXIS);
        c->images = 1;
    }
}

rs_entry *rs_choose_formula(const rs_conversion *c, int64_t sources, rs_settings settings, const rs_formula **formula) {
    *formula = c->formula;
    if (!c->formula) return NULL;
    double elements = 1;
    for (int axis = 0; axis < c->request.rank; axis++) elements *= (double)rs_full_length(&c->request.axis[axis]);
    return rs_cached_shortcut(formula, sources > 1 ? elements / (double)sources : elements, settings);
}

void rs_find_image(const rs_source *source, int64_t index, rs_image *image, int64_t *origin) {
    const rs_conversion *c = source->conversion;
    image->data = source->data;
    image->fill = c->image.fill;
    if (image->fill_step) image->fill += c->request.axis[c->fill_axis].before * image->itemsize;
    for (int axis = (int)c->request.rank - 1; axis >= 0; axis--) {
        if (!rs_is_outer_axis(c, axis)) continue;
        const rs_axis *along = &c->request.axis[axis];
        const int64_t i = index % along->length;
        index /= along->length;
        image->data += rs_offset_along(c->spacing[axis], image->itemsize, i);
        if (axis == c->fill_axis) image->fill += (along->before + i) * image->itemsize;
        rs_advance_origin(&c->request, axis, along->before + i, origin);
    }
}

void rs_request_for_item(const rs_conversion *c, const rs_item_extent *extent, rs_request *r) {
    memcpy(r, &c->request, rs_request_bytes(&c->request));
    rs_single_out(&r->axis[c->item_axis]);
    for (int side = RS_VERTICAL; c->producer && side <= RS_HORIZONTAL; side++)
        rs_keep_interior(&r->axis[c->side_axis[side]], extent->start[side], extent->length[side]);
}
