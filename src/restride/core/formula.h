/* The value steps of a conversion: a short list of float32 operations, and their constants. */
#ifndef RS_FORMULA_H
#define RS_FORMULA_H

#include "types.h"

/* Each operation takes the next columns of constants, here named a, b, c. */
typedef enum {
    RS_ADD = 1,  /* v + a */
    RS_MUL,      /* v * a */
    RS_DIV,      /* v / a */
    RS_QUANTIZE, /* round(v / a) + b, and b for NaN */

    /* Shortcuts, which only shortcut.c puts in. They need a fused multiply-add. */
    RS_SPLIT_MUL,      /* fma(v, a, v * b): a division, by a reciprocal kept in two floats */
    RS_AFFINE,         /* fma(v, a, b) */
    RS_SPLIT_QUANTIZE, /* round(fma(v, a, v * c)) + b, and b for NaN */
    RS_FLIP,           /* the whole formula flips the top bit of a byte */
    RS_SAME,           /* the whole formula leaves a byte as it is */
} rs_op;

/* A list of operations is packed into an integer, four bits each, the first lowest. */
typedef uint64_t rs_ops;
#define RS_OPS(a, b, c) ((rs_ops)(a) | (rs_ops)(b) << 4 | (rs_ops)(c) << 8)

RS_INLINE rs_op rs_first_op(rs_ops ops) { return (rs_op)(ops & 15); }

RS_INLINE int rs_op_columns(rs_op op) {
    return op == 0 || op >= RS_FLIP ? 0 : op == RS_SPLIT_QUANTIZE ? 3 : op >= RS_QUANTIZE ? 2 : 1;
}

enum { RS_MAX_COLUMNS = 16 };

typedef struct {
    float *values;
    int64_t length; /* 1 for a scalar */
    int stream;     /* the nest's stream that indexes `values`; unused for a scalar */
} rs_column;

typedef struct {
    rs_type src, dst;
    bool away; /* quantizing sends ties away from zero, not to even */
    rs_ops ops;
    int columns;
    rs_column column[RS_MAX_COLUMNS];
} rs_formula;

RS_INLINE float *rs_column_at(const rs_column *column, int64_t index) {
    return column->values + (column->length > 1 ? index : 0);
}

/* Appends an operation, whose columns are `length` long and left for the caller to fill.
 * Returns the first of them, or NULL when memory runs out. */
rs_column *rs_formula_add(rs_formula *formula, rs_op op, int64_t length, int stream);

/* Removes every operation and frees the constants. */
void rs_formula_clear(rs_formula *formula);

#endif
