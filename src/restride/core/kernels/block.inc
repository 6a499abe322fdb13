/* Applies a formula to BLOCK elements: loads them, widens them to float32, applies each operation, narrows and
 * stores. */

enum { FLOATS = VEC / 4, BLOCK_VECTORS = BLOCK / FLOATS };

enum { MOST_FIXED_OPS = 3, MOST_FIXED_COLUMNS = 5 };

/* Constants that repeat after this many vectors, as those of 2, 3 or 4 channels do, can stay in registers. */
enum { CYCLE = 3 };

/* A row's constants. Each column has `held` vectors in registers; if `held` is 0, `column` points to each column's
 * period in memory. The arrays lie outside this struct, because clang would otherwise keep all of it in memory. */
typedef struct {
    int held;
    vfloat (*vector)[CYCLE];
    const float **column;
    bool away, checked; /* see apply_formula.c */
} row_constants;

#define CONSTANT(k) \
    (c->held == 1       ? c->vector[column + (k)][0] \
     : c->held == CYCLE ? c->vector[column + (k)][(phase / FLOATS + i) % CYCLE] \
                        : f_load(c->column[column + (k)] + phase + i * FLOATS))

INLINE void load_floats(rs_type type, const uint8_t *src, vfloat *v) {
    vint whole[BLOCK_VECTORS];
    if (rs_is_integer(type)) {
        i_load_block(type, src, whole);
        EACH(i, BLOCK_VECTORS) v[i] = i_to_float(whole[i]);
    } else if (type == RS_BF16) {
        i_load_block(RS_U16, src, whole);
        EACH(i, BLOCK_VECTORS) v[i] = (vfloat)((uints)whole[i] << 16);
    } else {
        f_load_block(type, src, v);
    }
}

/* This rounds to bfloat16 as rs_float_to_bfloat does. */
INLINE void store_floats(rs_type type, uint8_t *dst, const vfloat *v) {
    if (type != RS_BF16) {
        f_store_block(type, dst, v);
        return;
    }
    vint high[BLOCK_VECTORS];
    EACH(i, BLOCK_VECTORS) {
        const uints bits = (uints)v[i], is_nan = (uints)(v[i] != v[i]);
        const uints rounded = bits + 0x7fff + (bits >> 16 & 1), quiet = bits | 0x400000;
        high[i] = (vint)(((is_nan & quiet) | (~is_nan & rounded)) >> 16);
    }
    i_store_block(RS_U16, dst, high);
}

/* Rounds quotients, adds the zero point and stores bytes. */
INLINE void quantize_to_bytes(rs_type type, uint8_t *dst, const vfloat *v, const row_constants *c, int column,
                              int64_t phase) {
    vint whole[BLOCK_VECTORS], zero_point[BLOCK_VECTORS];
    if (__builtin_expect(c->away, 0))
        EACH(i, BLOCK_VECTORS) whole[i] = f_to_int_unchecked(f_round_away(v[i]));
    else
        EACH(i, BLOCK_VECTORS) whole[i] = f_to_int_unchecked(v[i]);
    EACH(i, BLOCK_VECTORS) zero_point[i] = f_to_int_unchecked(CONSTANT(1));
    i_store_sums(type, dst, whole, zero_point);
}

/* Replaces each vector of the block by `value`, which is an expression in v[i]. */
#define BECOME(value) \
    EACH(i, BLOCK_VECTORS) v[i] = (value)

/* Applies one operation to v. Returns true if that has stored the block as well. */
INLINE bool apply(rs_op op, rs_type type, uint8_t *dst, vfloat *v, const row_constants *c, int column, int64_t phase) {
    switch (op) {
    case RS_ADD: BECOME(v[i] + CONSTANT(0)); break;
    case RS_SUB: BECOME(v[i] - CONSTANT(0)); break;
    case RS_MUL: BECOME(v[i] * CONSTANT(0)); break;
    case RS_DIV: BECOME(v[i] / CONSTANT(0)); break;
    case RS_ABOVE: BECOME(i_to_float((vint)((uints)(v[i] > CONSTANT(0)) >> 31))); break;
    case RS_SPLIT_MUL: BECOME(f_fma(v[i], CONSTANT(0), v[i] * CONSTANT(1))); break;
    case RS_AFFINE: BECOME(f_fma(v[i], CONSTANT(0), CONSTANT(1))); break;
    case RS_QUANTIZE:
    case RS_SPLIT_QUANTIZE:
        if (op == RS_QUANTIZE) BECOME(v[i] / CONSTANT(0));
        else BECOME(f_fma(v[i], CONSTANT(0), v[i] * CONSTANT(2)));
        if (rs_size(type) == 1 && !c->checked) {
            quantize_to_bytes(type, dst, v, c, column, phase);
            return true;
        }
        BECOME(f_nan_to_zero(v[i]));
        if (c->away) BECOME(f_round_away(v[i]));
        else BECOME(f_round_even(v[i]));
        BECOME(v[i] + CONSTANT(1));
        break;
    default: break;
    }
    return false;
}

/* The types and operations that one specialization of a kernel is compiled for. */
typedef struct {
    rs_type from, to;
    rs_ops ops;
    bool fixed_ops, checked;
    int columns;
} value_form;

INLINE value_form fixed_form(rs_type from, rs_type to, rs_ops ops) {
    const int columns =
        rs_op_columns(rs_first_op(ops)) + rs_op_columns(rs_first_op(ops >> 4)) + rs_op_columns(rs_first_op(ops >> 8));
    return (value_form){from, to, ops, true, false, columns};
}

INLINE value_form any_form(const rs_formula *f, bool checked) {
    return (value_form){f->src, f->dst, f->ops, false, checked, f->columns};
}

/* Takes a block from float32 to the destination. */
INLINE void finish_block(value_form f, uint8_t *dst, vfloat *v, const row_constants *c, int64_t phase) {
    int column = 0;
    const int count = rs_count_ops(f.ops);
    _Static_assert(MOST_FIXED_OPS == 3, "a fixed formula must be unrolled whole");
    _Pragma("GCC unroll 3") for (int k = 0; k < count; k++) {
        const rs_op op = rs_first_op(f.ops >> 4 * k);
        if (apply(op, f.to, dst, v, c, column, phase)) return;
        column += rs_op_columns(op);
    }
    if (!rs_is_integer(f.to)) {
        store_floats(f.to, dst, v);
        return;
    }
    vint whole[BLOCK_VECTORS];
    if (!c->checked)
        EACH(i, BLOCK_VECTORS) whole[i] = f_to_int_unchecked(v[i]);
    else
        EACH(i, BLOCK_VECTORS) whole[i] = f_to_int(v[i]);
    i_store_block(f.to, dst, whole);
}

INLINE void value_block(value_form f, uint8_t *dst, const uint8_t *src, const row_constants *c, int64_t phase) {
    vint whole[BLOCK_VECTORS];
    vfloat v[BLOCK_VECTORS];
    if (f.fixed_ops && f.ops == RS_FLIP) {
        EACH(i, BLOCK / VEC) v_store(dst + i * VEC, v_flip_top_bits(v_load(src + i * VEC)));
    } else if (f.fixed_ops && !f.ops && rs_is_integer(f.from) && rs_is_integer(f.to)) {
        i_load_block(f.from, src, whole);
        i_store_block(f.to, dst, whole);
    } else {
        load_floats(f.from, src, v);
        finish_block(f, dst, v, c, phase);
    }
}
