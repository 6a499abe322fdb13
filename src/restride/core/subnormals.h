/* Flushing subnormal numbers to zero. The sigmoid of a segmentation mask is full of them, and they take Intel's cores a
 * hundred times as long as other numbers. A job flushes them only where that cannot change a byte of its result.
 *
 * Flushing an operand can change a sum only if the sum is less than 2^25 times that operand. So after the two passes of
 * a linear resize, only values under 2^-74 differ. Three factors of up to 2^16 leave those under 2^-26, which rounds to
 * the same integer as zero does. Two such factors leave them on the same side of a threshold of 2^-16 or more.
 *
 * This argument needs each product to be rounded before it is added, as in lerp.inc, because in a fused multiply-add
 * the least addend can decide a tie. RS_SPLIT_QUANTIZE is fused, but its addend is subnormal only where its product is
 * tiny too. */
#pragma once

#include <math.h>

#include "formula.h"
#include "fpmode.h"

RS_INLINE bool rs_can_flush_subnormals(const rs_formula *f) {
    if (!f || f->src != RS_F32 || !rs_is_integer(f->dst) || rs_count_ops(f->ops) > 3) return false;
    const rs_column *column = f->column;
    for (rs_ops ops = f->ops; ops; ops >>= 4) {
        const rs_op op = rs_first_op(ops);
        const float size = fabsf(column->values[0]);
        const bool adds = op == RS_ADD || op == RS_SUB;
        const bool scales = op == RS_MUL || op == RS_DIV || op == RS_QUANTIZE || op == RS_SPLIT_QUANTIZE;
        const bool harmless = adds ? size == 0 : (scales || op == RS_ABOVE) && size >= 0x1p-16f && size <= 0x1p16f;
        if (column->length > 1 || !harmless) return false;
        column += rs_op_columns(op);
    }
    return true;
}

/* Switches from the default mode to flush-to-zero, if that is safe for work that ends in formula `f`, which may be
 * NULL. Pass the result to rs_keep_subnormals afterwards. */
RS_INLINE bool rs_flush_subnormals(const rs_formula *f) {
    const bool drops = RS_FPMODE_FLUSH_TO_ZERO != RS_FPMODE_DEFAULT && rs_can_flush_subnormals(f);
    if (drops) rs_fpmode_set(RS_FPMODE_FLUSH_TO_ZERO);
    return drops;
}

RS_INLINE void rs_keep_subnormals(bool flushed) {
    if (flushed) rs_fpmode_set(RS_FPMODE_DEFAULT);
}
