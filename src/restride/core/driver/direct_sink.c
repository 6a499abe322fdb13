#include "sink.h"

/* The result's rows must follow each other without a gap, since each overruns into the next. */
bool rs_suits_direct_sink(const rs_conversion *c, const rs_item *item, rs_settings settings) {
    const rs_request *r = &c->request;
    const int vertical = c->side_axis[RS_VERTICAL], horizontal = c->side_axis[RS_HORIZONTAL];
    const int64_t size = r->itemsize[RS_DST], pixel = c->image.channels * size;
    if (item->operands.formula || !settings.kernels || r->blocks[RS_DST].axis != RS_NO_AXIS) return false;
    if (c->image.channels > 1 && r->axis[c->inner_axis].stride[RS_DST] != size) return false;
    return r->axis[horizontal].stride[RS_DST] == pixel && r->axis[vertical].stride[RS_DST] == item->row_block.pitch;
}

/* The item's rectangle, in the result. */
static rs_rows rows_of_result(const rs_sink_args *args) {
    const rs_conversion *c = args->item->source->conversion;
    uint8_t *corner = rs_image_in_result(args);
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++)
        corner += rs_start_in_result(args, side) * rs_canvas_side(c, side).stride[RS_DST];
    return (rs_rows){corner, args->row_block.pitch, c->request.axis[c->inner_axis].stride[RS_DST]};
}

/* The last rows would write beyond `end`, so they pass through the row block. */
void rs_direct_sink(const rs_sink_args *args, int64_t first, int64_t end) {
    const rs_rows result = rows_of_result(args), row_block = args->row_block;
    const int64_t batch = args->item->extent.batch, safe_end = end - rs_ceil_div(RS_OVERRUN, row_block.pitch);
    for (int64_t y = first, rows; y < end && !rs_must_stop(args->worker); y += rows) {
        const int64_t left = rs_min(args->item->block_rows, end - y);
        const int64_t safe = rs_min(left, safe_end - y) / batch * batch;
        rows = safe > 0 ? safe : left;
        args->row_source->make(args->row_source, y, rows, safe > 0 ? rs_rows_at(result, y) : row_block);
        for (int64_t plane = 0; safe <= 0 && plane < args->item->source->conversion->image.planes; plane++)
            memcpy(rs_row_at(result, plane, y), rs_row_at(row_block, plane, 0), (size_t)(rows * row_block.pitch));
    }
}
