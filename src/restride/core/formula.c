#include "formula.h"

#include <stdlib.h>

rs_column *rs_formula_add(rs_formula *formula, rs_op op, int64_t length, int stream) {
    rs_column *first = &formula->column[formula->columns];
    for (int i = 0; i < rs_op_columns(op); i++) {
        float *values = malloc((size_t)length * sizeof *values);
        if (!values) return NULL;
        formula->column[formula->columns++] = (rs_column){values, length, stream};
    }
    int shift = 0;
    while (formula->ops >> shift) shift += 4;
    formula->ops |= (rs_ops)op << shift;
    return first;
}

void rs_formula_clear(rs_formula *formula) {
    while (formula->columns > 0) free(formula->column[--formula->columns].values);
    formula->ops = 0;
}
