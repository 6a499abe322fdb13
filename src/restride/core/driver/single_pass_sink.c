/* The sink for the usual inputs of models: three channels of bytes, float16 or float32, planar or interleaved. */
#include <math.h>

#include "../plan/costs.h"
#include "sink.h"

/* Whether no product can overflow. The kernels split every product in two, which would turn an infinity into NaN. */
static bool cannot_overflow(const rs_column *column) {
    for (int64_t i = 0; i < column->length; i++)
        if (!(fabsf(column->values[i]) < 0x1p30f)) return false;
    return true;
}

/* Takes `op` from the front of the operations, if it is there. */
static bool take_op(rs_ops *ops, rs_op op) {
    if (rs_first_op(*ops) != op) return false;
    *ops >>= 4;
    return true;
}

/* Takes a product, and its constants. A plain product becomes a split one, whose low part is a zero of its sign. */
static bool take_product(rs_ops *ops, const float **value, float *factor) {
    const bool split = take_op(ops, RS_SPLIT_MUL);
    if (!split && !take_op(ops, RS_MUL)) return false;
    factor[0] = *(*value)++;
    factor[1] = split ? *(*value)++ : copysignf(0, factor[0]);
    return true;
}

/* Rewrites a formula as rs_channel_constants, for one channel whose constants are `value`. Returns false if it has no
 * such form. Adding -0 changes nothing, not even the sign of a zero. */
static bool rewrite_formula(rs_ops ops, const float *value, rs_destination *d, rs_channel_constants *c) {
    *c = (rs_channel_constants){.scale = {1}, .shift = -0.0f, .gain = {1}};
    if (take_op(&ops, RS_AFFINE)) {
        c->scale[0] = value[0], c->shift = value[1];
        return !ops;
    }
    d->scales = take_product(&ops, &value, c->scale);
    d->centres = take_op(&ops, RS_SUB);
    if (d->centres) {
        c->shift = *value++;
        take_product(&ops, &value, c->gain);
    }
    return !ops;
}

static bool can_apply(const rs_conversion *c, const rs_formula *f, bool interleaved) {
    if (!f || f->ops == RS_FLIP) return true;
    if (f->src != RS_U8 || (f->dst != RS_F32 && f->dst != RS_F16)) return false;
    for (int k = 0; k < f->columns; k++) {
        if (!cannot_overflow(&f->column[k])) return false;
        if (f->column[k].length == 1) continue;
        if (interleaved || c->request.constants[f->column[k].operand - RS_CONSTANTS].axis != c->inner_axis)
            return false;
    }
    rs_destination d;
    return rewrite_formula(f->ops, (const float[RS_MAX_COLUMNS]){0}, &d, d.constants);
}

static bool is_interleaved(const rs_conversion *c) {
    const int64_t size = c->request.itemsize[RS_DST];
    return c->request.axis[c->inner_axis].stride[RS_DST] == size &&
           rs_canvas_side(c, RS_HORIZONTAL).stride[RS_DST] == 3 * size;
}

bool rs_suits_single_pass_sink(const rs_conversion *c, const rs_item *item, rs_settings settings) {
    const rs_request *r = &c->request;
    if (!item->extent.find_writer || !settings.kernels || r->blocks[RS_DST].axis != RS_NO_AXIS) return false;
    const int64_t width = item->extent.length[RS_HORIZONTAL];
    if (!rs_single_pass_kernels_for(settings.kernels, width)) return false;
    /* The other sinks make no pixel twice, and win if even the narrowest blocks repeat more than an eighth of a row. */
    const int64_t repeated = rs_round_up(width, RS_VALUE_BLOCK) - width;
    if (8 * repeated > width) return false;
    if (r->itemsize[RS_SRC] != 1 || r->axis[c->inner_axis].length != 3 || c->image.channels * c->image.planes != 3)
        return false;
    if (!is_interleaved(c) && rs_canvas_side(c, RS_HORIZONTAL).stride[RS_DST] != r->itemsize[RS_DST]) return false;
    return can_apply(c, item->operands.formula, is_interleaved(c));
}

static const uint8_t *border_value(const rs_conversion *c, int channel) {
    return c->border + (c->request.border_axis == RS_NO_AXIS ? 0 : channel * c->request.border_stride);
}

bool rs_single_pass_writes_border(const rs_conversion *c, const rs_item *item) {
    const rs_request *r = &c->request;
    if (c->formula && r->converts_border) return false;
    if (r->border_axis != RS_NO_AXIS && r->border_axis != c->inner_axis) return false;
    /* The border goes with the rectangle's rows, and only between those can threads split the work or Ctrl-C stop it.
     */
    enum { MOST_TIMES_THE_RECTANGLE = 8 };
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) {
        const rs_axis axis = rs_canvas_side(c, side);
        if (rs_full_length(&axis) > MOST_TIMES_THE_RECTANGLE * item->extent.length[side]) return false;
    }
    const int64_t size = r->itemsize[RS_DST];
    for (int channel = 1; size > 1 && is_interleaved(c) && channel < 3; channel++)
        if (memcmp(border_value(c, 0), border_value(c, channel), (size_t)size)) return false;
    for (int axis = 0; axis < r->rank; axis++)
        if ((axis == c->inner_axis || rs_is_outer_axis(c, axis)) && (r->axis[axis].before || r->axis[axis].after))
            return false;
    return true;
}

double rs_single_pass_sink_cost(const rs_conversion *c, const rs_item *item) {
    double bytes = 3 * (double)c->request.itemsize[RS_DST];
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) {
        const rs_axis axis = rs_canvas_side(c, side);
        bytes *= (double)(item->sink_writes_border ? rs_full_length(&axis) : item->extent.length[side]);
    }
    return bytes / RS_MEMORY_BYTES_A_CYCLE;
}

static rs_destination describe_destination(const rs_conversion *c, const rs_formula *f) {
    const rs_axis *channels = &c->request.axis[c->inner_axis];
    rs_destination d = {.type = RS_U8, .interleaved = is_interleaved(c), .plane_step = channels->stride[RS_DST]};
    d.flips = f && f->ops == RS_FLIP;
    if (!f || d.flips) return d;
    d.type = f->dst;
    for (int channel = 0; channel < 3; channel++) {
        int64_t at[RS_OPERANDS] = {0};
        float value[RS_MAX_COLUMNS];
        rs_advance_origin(&c->request, c->inner_axis, channels->before + channel, at);
        for (int k = 0; k < f->columns; k++) value[k] = *rs_column_at(&f->column[k], at[f->column[k].operand]);
        rewrite_formula(f->ops, value, &d, &d.constants[channel]);
    }
    return d;
}

static void set_border(const rs_conversion *c, rs_destination *d) {
    const int64_t size = c->request.itemsize[RS_DST];
    for (int channel = 0; channel < 3; channel++) {
        uint8_t *element = d->border + channel * (d->interleaved ? size : RS_BORDER_BYTES);
        memcpy(element, border_value(c, channel), (size_t)size);
        if (!d->interleaved) rs_repeat_bytes(element, size, RS_BORDER_BYTES);
    }
    if (d->interleaved) rs_repeat_bytes(d->border, 3 * size, sizeof d->border);
}

/* The writer for a row source that has none, whose rows pass through the row block. */
typedef struct {
    rs_row_writer writer;
    const rs_sink_args *args;
    const rs_kernels *kernels;
} row_block_writer;

static void write_through_row_block(const rs_row_writer *writer, int64_t y, int64_t count,
                                    const rs_destination *destination, rs_pass_row *row) {
    const row_block_writer *self = (const row_block_writer *)writer;
    const rs_sink_args *args = self->args;
    const bool interleaved = args->item->source->conversion->image.channels > 1;
    const rs_columns dense = {.pixels = args->item->extent.length[RS_HORIZONTAL],
                              .interleaved = interleaved,
                              .vector_step = interleaved ? self->kernels->vector : args->row_block.plane_step};
    for (int64_t rows; count; count -= rows, y += rows, row += rows) {
        rows = rs_min(count, args->item->block_rows);
        args->row_source->make(args->row_source, y, rows, args->row_block);
        for (int64_t i = 0; i < rows; i++) row[i].from->row[0] = rs_row_at(args->row_block, 0, i);
        self->kernels->single_pass->find(RS_COPY, &dense, destination->type != RS_U8)(&dense, destination, row, rows);
    }
}

/* One image of the result, border and all, and the item's rectangle in it. */
typedef struct {
    uint8_t *data;
    int64_t step[2], full[2], start[2], length[2];
} placement;

static placement placement_of(const rs_sink_args *args) {
    const rs_conversion *c = args->item->source->conversion;
    placement p = {.data = rs_image_in_result(args)};
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++) {
        const rs_axis axis = rs_canvas_side(c, side);
        p.step[side] = axis.stride[RS_DST];
        p.full[side] = rs_full_length(&axis);
        p.start[side] = rs_start_in_result(args, side);
        p.length[side] = args->item->extent.length[side];
    }
    return p;
}

/* Each row of the rectangle gets an even share of the border's rows above and below it. This writes row y's share,
 * but may leave one row to the kernel, and then returns that. */
static uint8_t *share_border(const rs_kernels *kernels, const rs_destination *d, const placement *p, int64_t y) {
    const int64_t height = p->length[RS_VERTICAL], top = p->start[RS_VERTICAL], rows = p->full[RS_VERTICAL] - height;
    uint8_t *left_over = NULL;
    for (int64_t i = rs_share(rows, y, height), end = rs_share(rows, y + 1, height); i < end; i++) {
        uint8_t *row = p->data + (i < top ? i : i + height) * p->step[RS_VERTICAL];
        if (i + 1 == end && !d->left && !d->right) left_over = row;
        else kernels->single_pass->fill_border(d, row, p->full[RS_HORIZONTAL]);
    }
    return left_over;
}

void rs_single_pass_sink(const rs_sink_args *args, int64_t first, int64_t end) {
    const rs_item *item = args->item;
    const rs_conversion *c = item->source->conversion;
    const placement p = placement_of(args);
    const rs_kernels *kernels = rs_single_pass_kernels_for(args->kernels, p.length[RS_HORIZONTAL]);
    const row_block_writer copier = {{write_through_row_block}, args, kernels};
    const rs_row_writer *own = item->extent.find_writer(args->row_source), *writer = own ? own : &copier.writer;
    rs_destination d = describe_destination(c, item->operands.formula);
    if (item->sink_writes_border) {
        set_border(c, &d);
        d.left = p.start[RS_HORIZONTAL];
        d.right = p.full[RS_HORIZONTAL] - d.left - p.length[RS_HORIZONTAL];
    }
    uint8_t *corner =
        p.data + p.start[RS_VERTICAL] * p.step[RS_VERTICAL] + p.start[RS_HORIZONTAL] * p.step[RS_HORIZONTAL];
    rs_pass_row row[RS_WRITTEN_ROWS];
    for (int64_t y = first; y < end && !rs_must_stop(args->worker); y += RS_WRITTEN_ROWS) {
        const int64_t rows = rs_min(end - y, RS_WRITTEN_ROWS);
        for (int64_t i = 0; i < rows; i++) {
            row[i].dst = corner + (y + i) * p.step[RS_VERTICAL];
            row[i].border = item->sink_writes_border ? share_border(kernels, &d, &p, y + i) : NULL;
        }
        writer->write(writer, y, rows, &d, row);
    }
}
