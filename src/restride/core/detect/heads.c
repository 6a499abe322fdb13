#include "heads.h"

#include "../reduce/loops.h"

bool rs_next_head(const rs_image_context *d, rs_channel_range *remaining, rs_head *head) {
    if (!remaining->count) return false;
    const rs_tensor *whole = &d->heads->request->outputs[remaining->output].tensor;
    const rs_output_axes *axes = &d->heads->output[remaining->output];
    static const int head_axis[] = {-1, RS_HEAD_C, RS_HEAD_H, RS_HEAD_W};
    const int64_t start[] = {d->image, remaining->first, 0, 0};
    rs_tensor *part = &head->tensor;
    *part = (rs_tensor){.data = whole->data,
                        .type = whole->type,
                        .rank = 3,
                        .shape = head->shape,
                        .strides = head->strides,
                        .block_axis = -1,
                        .block = 1,
                        .scales = whole->scales,
                        .zero_points = whole->zero_points,
                        .scaled_axis = -1};
    for (int i = 0; i < 4; i++) {
        const int from = axes->axis[i], to = head_axis[i];
        if (to >= 0) head->shape[to] = axes->length[i], head->strides[to] = from >= 0 ? whole->strides[from] : 0;
        if (from < 0) continue;
        part->data += rs_offset_of_index(whole, from, start[i]);
        if (from == whole->scaled_axis) part->scales += start[i], part->zero_points += start[i], part->scaled_axis = to;
        if (from == whole->block_axis && to >= 0) part->block_axis = to, part->block = whole->block;
    }
    int64_t count = remaining->count;
    if (part->block_axis == RS_HEAD_C && remaining->first % part->block) {
        count = rs_min(count, part->block - remaining->first % part->block);
        head->strides[RS_HEAD_C] = rs_size(part->type), part->block_axis = -1, part->block = 1;
    }
    if (part->scaled_axis == RS_HEAD_C && count == 1) part->scaled_axis = -1;
    head->shape[RS_HEAD_C] = count;
    remaining->first += count;
    remaining->count -= count;
    return true;
}

RS_INLINE void copy_channel(rs_type type, const uint8_t *channel, int64_t step, const int64_t *anchors, int64_t count,
                            float *column, int64_t pitch) {
    for (int64_t k = 0; k < count; k++) column[k * pitch] = rs_score_at(type, channel + anchors[k] * step, 0);
}

/* A few channels of a common type take less time to copy than `take` needs to plan. False for any others. */
static bool copy_few_channels(const rs_head *head, const int64_t *anchors, int64_t count, float *rows, int64_t pitch) {
    enum { FEW = 16 };
    const rs_tensor *t = &head->tensor;
    const int64_t channels = head->shape[RS_HEAD_C], step = head->strides[RS_HEAD_W];
    if (!rs_is_score(t->type) || t->block_axis >= 0 || t->scaled_axis >= 0 || head->shape[RS_HEAD_H] > 1 ||
        channels > FEW)
        return false;
    for (int64_t c = 0; c < channels; c++) {
        const uint8_t *channel = t->data + c * head->strides[RS_HEAD_C];
        if (t->type == RS_F32) copy_channel(RS_F32, channel, step, anchors, count, rows + c, pitch);
        else copy_channel(t->type, channel, step, anchors, count, rows + c, pitch);
        for (int64_t k = 0; t->scales && k < count; k++)
            rows[k * pitch + c] = (rows[k * pitch + c] - *t->zero_points) * *t->scales;
    }
    return true;
}

void rs_read_channels(const rs_image_context *d, rs_channel_range channels, const int64_t *anchors, int64_t count,
                      float *rows) {
    const int64_t *length = d->heads->output[channels.output].length;
    int64_t y[RS_ANCHOR_BATCH], x[RS_ANCHOR_BATCH];
    const bool is_map = length[RS_AXIS_H] > 1;
    assert(count <= RS_ANCHOR_BATCH);
    for (int64_t k = 0; is_map && k < count; k++) {
        y[k] = anchors[k] / length[RS_AXIS_W];
        x[k] = anchors[k] - y[k] * length[RS_AXIS_W];
    }
    rs_take_request take = {
        .count = count,
        .index = {[RS_HEAD_H] = is_map ? y : NULL, [RS_HEAD_W] = is_map ? x : anchors},
        .position_step = channels.count,
        .dst_step = {1, 1, 1},
    };
    for (rs_head head; count && rs_next_head(d, &channels, &head); rows += head.shape[RS_HEAD_C]) {
        if (copy_few_channels(&head, anchors, count, rows, take.position_step)) continue;
        take.source = head.tensor;
        take.dst = (void *)rows;
        /* `take` applies a single scale to all of a dense result, which a part of each row is not. */
        const bool scales_rows =
            head.tensor.scales && head.tensor.scaled_axis < 0 && head.shape[RS_HEAD_C] < take.position_step;
        if (scales_rows) take.source.scales = take.source.zero_points = NULL;
        rs_run_take(d->call, &take);
        for (int64_t k = 0; scales_rows && k < count; k++)
            d->call->kernels->dequantize(rows + k * take.position_step, head.shape[RS_HEAD_C], head.tensor.zero_points,
                                         head.tensor.scales, 0);
    }
}

static rs_anchor_frame frame_of_cell(const rs_grid *grid, int64_t anchor) {
    while (anchor >= grid->anchors.end) grid++;
    const int64_t index = anchor - grid->anchors.first, cell = grid->per_cell == 1 ? index : index / grid->per_cell;
    const int64_t row = cell / grid->columns, column = cell - row * grid->columns;
    const double stride = (double)grid->stride;
    return (rs_anchor_frame){{(double)column * stride, (double)row * stride}, {stride, stride}};
}

rs_anchor_frame rs_frame_of_anchor(const rs_image_context *d, int64_t anchor) {
    const rs_units units = d->decoder->normalized ? RS_OF_INPUT : d->heads->format->units;
    if (units == RS_IN_CELLS) return frame_of_cell(d->heads->grid, anchor);
    rs_anchor_frame frame = {{0, 0}, {1, 1}};
    for (int i = 0; i < 2 && units != RS_IN_PIXELS; i++) {
        const int side = i ? RS_VERTICAL : RS_HORIZONTAL;
        const int64_t canvas = d->heads->request->canvas[side], corner = d->sides[side].corner;
        if (units == RS_FROM_ANCHORS) {
            frame.origin[i] = d->decoder->anchors[2 * anchor + i];
        } else if (units == RS_OF_INPUT) {
            frame.unit[i] = (double)canvas;
        } else {
            frame.origin[i] = (double)rs_clamp(corner, 0, canvas);
            frame.unit[i] = (double)rs_clamp(corner + d->sides[side].scaled, 0, canvas) - frame.origin[i];
        }
    }
    return frame;
}
