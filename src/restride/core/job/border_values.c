/* The values of a border, converted once. */
#include "../fpmode.h"
#include "job.h"

const uint8_t *rs_convert_border(rs_request *r, const rs_formula *formula, const uint8_t *border,
                                 rs_border_values *border_values) {
    if (!r->converts_border) return border;
    int64_t axis = r->border_axis;
    for (int s = 0; s < RS_CONSTANT_OPERANDS; s++) {
        if (axis == RS_NO_AXIS) axis = r->constants[s].axis;
        if (r->constants[s].axis != RS_NO_AXIS && r->constants[s].axis != axis) return border;
    }
    const int64_t count = axis == RS_NO_AXIS ? 1 : rs_full_length(&r->axis[axis]), itemsize = r->itemsize[RS_DST];
    if (count > (int64_t)sizeof border_values->bytes / itemsize) return border;

    /* Each value is converted as a row of one element, so that it has its own constants. */
    rs_constants constants = {.formula = formula};
    for (int k = 0; k < formula->columns; k++) {
        constants.column[k] = formula->column[k].values;
        constants.pitch[k] = formula->column[k].length > 1;
    }
    const int64_t pitch = r->border_axis == RS_NO_AXIS ? 0 : r->border_stride;
    const rs_loop2d values = {border,        border_values->bytes, .n = 1,
                              .rows = count, .src_pitch = pitch,   .dst_pitch = itemsize};
    const rs_fpmode mode = rs_fpmode_enter();
    rs_scalar_value(&values, &constants, (rs_prefetch_distance){0});
    rs_fpmode_leave(mode);
    r->border_axis = axis;
    r->border_stride = itemsize;
    r->converts_border = false;
    return border_values->bytes;
}
