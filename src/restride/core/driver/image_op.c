#include "image_op.h"

/* Beyond this many, planes are made one at a time, so that working memory does not grow with them. */
enum { MOST_PLANES = 4 };

bool rs_is_outer_axis(const rs_image_op *d, int axis) {
    const bool is_side = axis == d->side_axis[RS_VERTICAL] || axis == d->side_axis[RS_HORIZONTAL];
    return !is_side && axis != d->item_axis && axis != d->inner_axis;
}

static int closest_outer_axis(const rs_image_op *d) {
    int closest = RS_NO_AXIS;
    for (int axis = 0; axis < d->request->rank; axis++) {
        if (!rs_is_outer_axis(d, axis) || d->request->axis[axis].length <= 1 || d->spacing[axis].block > 1) continue;
        if (closest == RS_NO_AXIS || rs_abs(d->spacing[axis].stride) < rs_abs(d->spacing[closest].stride))
            closest = axis;
    }
    return closest;
}

/* Colours that are decoded can come either way. */
static bool decodes_to_interleaved(const rs_image_op *d, int axis) {
    const rs_axis *colours = &d->request->axis[axis];
    if (d->image.encoding->in_memory || colours->length != 3 || d->producer->colours == RS_PLANAR) return false;
    return d->producer->colours == RS_INTERLEAVED ||
           rs_abs(colours->stride[RS_DST]) < rs_abs(rs_canvas_side(d, RS_HORIZONTAL).stride[RS_DST]);
}

/* The axis that lies closest in the source is made along with H and W: as channels if it lies within a pixel, or
 * else as planes. */
static int choose_inner_axis(rs_image_op *d) {
    rs_image *image = &d->image;
    const int axis = closest_outer_axis(d);
    image->channels = image->planes = 1;
    image->channel_step = image->itemsize;
    if (axis == RS_NO_AXIS) return RS_NO_AXIS;
    const int64_t length = d->request->axis[axis].length, stride = d->spacing[axis].stride;
    if (rs_abs(stride) < rs_abs(image->spacing[RS_HORIZONTAL].stride) || decodes_to_interleaved(d, axis)) {
        image->channels = length;
        image->channel_step = stride;
        return axis;
    }
    if (length > MOST_PLANES) return RS_NO_AXIS;
    image->planes = length;
    image->plane_step = stride;
    return axis;
}

/* A drawing's axes all have letters, so there is room. */
static int or_new_axis(rs_request *r, int axis) {
    if (axis != RS_NO_AXIS) return axis;
    assert(r->rank < RS_MAX_RANK);
    r->axis[r->rank] = (rs_axis){.length = 1};
    return (int)r->rank++;
}

void rs_group_axes(rs_image_op *d) {
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++)
        d->side_axis[side] = or_new_axis(d->request, d->side_axis[side]);
    d->item_axis = or_new_axis(d->request, d->item_axis);
    d->inner_axis = RS_NO_AXIS;
    d->inner_axis = or_new_axis(d->request, choose_inner_axis(d));
    d->image.fill_step = d->fill_axis == d->inner_axis ? d->image.itemsize : 0;
    d->images = 1;
    for (int axis = 0; axis < d->request->rank; axis++)
        if (rs_is_outer_axis(d, axis)) d->images *= d->request->axis[axis].length;
}

void rs_find_image(const rs_image_op *d, int64_t index, rs_image *image, int64_t *origin) {
    image->data = d->image.data;
    image->fill = d->image.fill;
    if (image->fill_step) image->fill += d->request->axis[d->fill_axis].before * image->itemsize;
    for (int axis = (int)d->request->rank - 1; axis >= 0; axis--) {
        if (!rs_is_outer_axis(d, axis)) continue;
        const rs_axis *along = &d->request->axis[axis];
        const int64_t i = index % along->length;
        index /= along->length;
        image->data += rs_offset_along(d->spacing[axis], image->itemsize, i);
        if (axis == d->fill_axis) image->fill += (along->before + i) * image->itemsize;
        rs_advance_origin(d->request, axis, along->before + i, origin);
    }
}

void rs_request_for_item(const rs_image_op *d, const rs_item_extent *extent, rs_request *r) {
    memcpy(r, d->request, rs_request_bytes(d->request));
    rs_single_out(&r->axis[d->item_axis]);
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++)
        rs_keep_interior(&r->axis[d->side_axis[side]], extent->start[side], extent->length[side]);
}
