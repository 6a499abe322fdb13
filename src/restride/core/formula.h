/* The value steps of a conversion: a short list of float32 operations, and their constants. */
#pragma once

#include "types.h"

/* Every operation, as X(name, columns, printed name). A column is an array of constants, and each operation takes the
 * next few, which are named a, b and c here. The operations from SPLIT_MUL on are shortcuts, which only shortcut.c
 * uses. They need a fused multiply-add. */
#define RS_OPERATIONS(X) \
    X(END, 0, "end")                       /* of the list */ \
    X(ADD, 1, "add")                       /* v + a */ \
    X(SUB, 1, "sub")                       /* v - a */ \
    X(MUL, 1, "mul")                       /* v * a */ \
    X(DIV, 1, "div")                       /* v / a */ \
    X(QUANTIZE, 2, "quantize")             /* round(v / a) + b, and b for NaN */ \
    X(ABOVE, 1, "above")                   /* 1 if v > a, else 0 */ \
    X(SPLIT_MUL, 2, "split_mul")           /* fma(v, a, v * b): a division, by a reciprocal kept in two floats */ \
    X(AFFINE, 2, "affine")                 /* fma(v, a, b) */ \
    X(SPLIT_QUANTIZE, 3, "split_quantize") /* round(fma(v, a, v * c)) + b, and b for NaN */ \
    X(FLIP, 0, "flip")                     /* the whole formula flips the top bit of a byte */ \
    X(SAME, 0, "same")                     /* the whole formula leaves a byte as it is */

typedef enum { RS_OPERATIONS(RS_ENUMERATE) } rs_op;

/* A list of operations is packed into an integer, four bits each, the first lowest. */
typedef uint64_t rs_ops;
#define RS_OPS(a, b, c) ((rs_ops)(a) | (rs_ops)(b) << 4 | (rs_ops)(c) << 8)

RS_INLINE rs_op rs_first_op(rs_ops ops) { return (rs_op)(ops & 15); }

RS_INLINE int rs_count_ops(rs_ops ops) {
    const int bits = ops ? 64 - __builtin_clzll(ops) : 0;
    return (bits + 3) / 4;
}

#define RS_COLUMNS_OF(name, columns, ...) columns,

RS_INLINE int rs_op_columns(rs_op op) {
    static const int columns[] = {RS_OPERATIONS(RS_COLUMNS_OF)};
    return columns[op];
}

enum { RS_MAX_COLUMNS = 16 };

typedef struct {
    const float *values; /* borrowed */
    int64_t length;      /* 1 for a scalar */
    int operand;         /* the loop nest's operand that indexes `values`; 0 for a scalar */
} rs_column;

typedef struct {
    rs_type src, dst;
    bool away; /* quantizing sends ties away from zero, not to even */
    rs_ops ops;
    int columns;
    rs_column column[RS_MAX_COLUMNS];
} rs_formula;

RS_INLINE const float *rs_column_at(const rs_column *column, int64_t index) {
    return column->values + (column->length > 1 ? index : 0);
}

/* Starts a formula that only changes the type. */
RS_INLINE void rs_formula_begin(rs_formula *f, rs_type src, rs_type dst, bool away) {
    f->src = src;
    f->dst = dst;
    f->away = away;
    f->ops = RS_END;
    f->columns = 0;
}

/* Appends an operation. Its columns must be appended next. */
RS_INLINE void rs_formula_add_op(rs_formula *f, rs_op op) {
    const int shift = 4 * rs_count_ops(f->ops);
    f->ops |= (rs_ops)op << shift;
}

RS_INLINE void rs_formula_add_column(rs_formula *f, const float *values, int64_t length, int operand) {
    assert(f->columns < RS_MAX_COLUMNS);
    f->column[f->columns++] = (rs_column){values, length, length > 1 ? operand : 0};
}

RS_INLINE bool rs_formula_has(const rs_formula *f, rs_op op) {
    for (rs_ops ops = f->ops; ops; ops >>= 4)
        if (rs_first_op(ops) == op) return true;
    return false;
}

/* All that a plan depends on, which is everything but the constants' values. */
typedef struct {
    uint64_t ops, types, operands;
} rs_formula_shape;

RS_INLINE rs_formula_shape rs_shape_of(const rs_formula *f) {
    rs_formula_shape shape = {f->ops, 1u << 16 | f->src << 8 | f->dst, 0};
    for (int k = 0; k < f->columns; k++) shape.operands = shape.operands << 4 | (uint64_t)f->column[k].operand;
    return shape;
}
