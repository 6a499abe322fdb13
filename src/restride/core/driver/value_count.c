/* Counts how many values of an 8-bit source are still distinct after the value steps. */
#include <math.h>

#include "../fpmode.h"
#include "conversion.h"

enum { BYTE_VALUES = 256 };

/* Every operation is linear, so the count follows from the slope and from where the result saturates. The true count is
 * at least this, and at most three more. It is NaN if float32 may be too coarse to tell neighbouring values apart. */
static double estimate_count(const rs_constants *constants, rs_type src) {
    const rs_formula *f = constants->formula;
    const float *const *constant = constants->column;
    double slope = 1, offset = 0;
    for (rs_ops ops = f->ops; ops; ops >>= 4) {
        const rs_op op = rs_first_op(ops);
        const double a = *constant[0];
        if (op == RS_ADD || op == RS_SUB) offset += op == RS_ADD ? a : -a;
        else if (op == RS_MUL) slope *= a, offset *= a;
        else slope /= a, offset /= a;
        if (op == RS_QUANTIZE) offset += *constant[1];
        constant += rs_op_columns(op);
        if (!(fabs(offset) < 0x1p16 * fabs(slope) && fabs(slope) > 0x1p-100 && fabs(slope) < 0x1p100)) return NAN;
    }
    const double first = slope * (double)rs_info(src).least + offset, last = first + slope * (BYTE_VALUES - 1);
    const double low = slope < 0 ? last : first, high = slope < 0 ? first : last;
    const double least = (double)rs_info(f->dst).least, greatest = (double)rs_info(f->dst).greatest;
    const double range = (high < greatest ? high : greatest) - (low > least ? low : least);
    return fabs(slope) > 1 ? range / fabs(slope) : range;
}

/* The formula is monotonic, so equal results are neighbours. */
static int count_exactly(rs_constants constants, rs_type src) {
    rs_formula from_bytes = *constants.formula;
    from_bytes.src = src;
    constants.formula = &from_bytes;
    uint8_t bytes[BYTE_VALUES], results[BYTE_VALUES * sizeof(int64_t)];
    for (int i = 0; i < BYTE_VALUES; i++) bytes[i] = (uint8_t)(rs_info(src).least + i);
    rs_scalar_value(&(rs_loop2d){bytes, results, .n = BYTE_VALUES, .rows = 1}, &constants, (rs_prefetch_distance){0});
    int count = 1;
    for (int i = 1, size = rs_size(from_bytes.dst); i < BYTE_VALUES; i++)
        count += memcmp(results + i * size, results + (i - 1) * size, (size_t)size) != 0;
    return count;
}

/* Constants may run along several axes. A channel is an index on each of those. */
static bool select_channel(rs_constants *constants, int64_t channel) {
    const rs_formula *f = constants->formula;
    int64_t length[RS_OPERANDS] = {0}, index[RS_OPERANDS] = {0};
    for (int k = 0; channel && k < f->columns; k++) length[f->column[k].operand] = f->column[k].length;
    for (int operand = RS_CONSTANTS; operand < RS_OPERANDS; operand++) {
        if (!length[operand]) continue;
        index[operand] = channel % length[operand];
        channel /= length[operand];
    }
    for (int k = 0; k < f->columns; k++) constants->column[k] = f->column[k].values + index[f->column[k].operand];
    return channel == 0;
}

bool rs_leaves_few_values(const rs_formula *formula, rs_type src) {
    rs_constants constants = {.formula = formula};
    bool few = true;
    const rs_fpmode mode = rs_fpmode_enter();
    for (int64_t channel = 0; few && select_channel(&constants, channel); channel++) {
        const double estimate = estimate_count(&constants, src);
        if (estimate > RS_FEWEST_VALUES) few = false;
        else if (!(estimate < RS_FEWEST_VALUES - 4)) few = count_exactly(constants, src) < RS_FEWEST_VALUES;
    }
    rs_fpmode_leave(mode);
    return few;
}
