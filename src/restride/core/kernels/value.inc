/* The vector value kernel: load a block, widen it to float32, apply the formula, narrow, store.
 *
 * One template does it all. Common formulas get a copy with the types and operations fixed; the
 * rest share a copy that reads them at run time.
 *
 * On x86, guarding each conversion to integer against NaN and overflow costs as much as the formula.
 * So a kernel converts unguarded, asks the processor afterwards whether that went wrong, and if so
 * hands the patch to a careful copy.
 */

enum { FLOATS = VEC / 4, BLOCK_VECTORS = RS_VALUE_BLOCK / FLOATS };

/* The operations of a template that reads them from the formula. */
#define ANY_OPS (~(rs_ops)0)

/* Constants that repeat after this many vectors, as those of 2, 3 or 4 channels do, can stay in registers. */
enum { CYCLE = 3 };

/* A row's constants: `held` vectors of each or, if that is 0, where each column's period starts.
 * With the arrays inside it, clang would keep all of this in memory. */
typedef struct {
    int held;
    vfloat (*vector)[CYCLE];
    const float **column;
    bool away, careful;
} row_constants;

#define CONSTANT(k) \
    (c->held == 1       ? c->vector[column + (k)][0] \
     : c->held == CYCLE ? c->vector[column + (k)][(phase / FLOATS + i) % CYCLE] \
                        : f_load(c->column[column + (k)] + phase + i * FLOATS))

typedef int32_t ints __attribute__((vector_size(VEC)));
typedef uint32_t words __attribute__((vector_size(VEC)));

INLINE void load_floats(rs_type type, const uint8_t *src, vfloat *v) {
    if (type != RS_BF16) {
        f_load_block(type, src, v);
        return;
    }
    vint high[BLOCK_VECTORS];
    i_load_block(RS_U16, src, high);
    EACH(i, BLOCK_VECTORS) v[i] = (vfloat)((words)high[i] << 16);
}

/* For bfloat16, as rs_float_to_bfloat. */
INLINE void store_floats(rs_type type, uint8_t *dst, const vfloat *v) {
    if (type != RS_BF16) {
        f_store_block(type, dst, v);
        return;
    }
    vint high[BLOCK_VECTORS];
    EACH(i, BLOCK_VECTORS) {
        const words bits = (words)v[i], is_nan = (words)(v[i] != v[i]);
        const words rounded = bits + 0x7fff + (bits >> 16 & 1), quiet = bits | 0x400000;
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

/* Applies one operation to v. Returns true if that has stored the block as well. */
INLINE bool apply(rs_op op, rs_type type, uint8_t *dst, vfloat *v, const row_constants *c, int column, int64_t phase) {
    switch (op) {
    case RS_ADD:
        EACH(i, BLOCK_VECTORS) v[i] = f_add(v[i], CONSTANT(0));
        break;
    case RS_SUB:
        EACH(i, BLOCK_VECTORS) v[i] = f_sub(v[i], CONSTANT(0));
        break;
    case RS_MUL:
        EACH(i, BLOCK_VECTORS) v[i] = f_mul(v[i], CONSTANT(0));
        break;
    case RS_DIV:
        EACH(i, BLOCK_VECTORS) v[i] = f_div(v[i], CONSTANT(0));
        break;
    case RS_SPLIT_MUL:
        EACH(i, BLOCK_VECTORS) v[i] = f_fma(v[i], CONSTANT(0), f_mul(v[i], CONSTANT(1)));
        break;
    case RS_AFFINE:
        EACH(i, BLOCK_VECTORS) v[i] = f_fma(v[i], CONSTANT(0), CONSTANT(1));
        break;
    case RS_QUANTIZE:
    case RS_SPLIT_QUANTIZE:
        if (op == RS_QUANTIZE)
            EACH(i, BLOCK_VECTORS) v[i] = f_div(v[i], CONSTANT(0));
        else
            EACH(i, BLOCK_VECTORS) v[i] = f_fma(v[i], CONSTANT(0), f_mul(v[i], CONSTANT(2)));
        if (rs_size(type) == 1 && !c->careful) {
            quantize_to_bytes(type, dst, v, c, column, phase);
            return true;
        }
        EACH(i, BLOCK_VECTORS) v[i] = f_nan_to_zero(v[i]);
        if (c->away)
            EACH(i, BLOCK_VECTORS) v[i] = f_round_away(v[i]);
        else
            EACH(i, BLOCK_VECTORS) v[i] = f_round_even(v[i]);
        EACH(i, BLOCK_VECTORS) v[i] = f_add(v[i], CONSTANT(1));
        break;
    default: break;
    }
    return false;
}

INLINE void value_block(rs_type from, rs_type to, rs_ops ops, bool fixed_ops, uint8_t *dst, const uint8_t *src,
                        const row_constants *c, int64_t phase) {
    vint whole[BLOCK_VECTORS];
    vfloat v[BLOCK_VECTORS];
    if (fixed_ops && ops == RS_FLIP) {
        EACH(i, RS_VALUE_BLOCK / VEC) v_store(dst + i * VEC, v_flip_top_bits(v_load(src + i * VEC)));
        return;
    }
    if (rs_is_integer(from)) {
        i_load_block(from, src, whole);
        if (fixed_ops && !ops && rs_is_integer(to)) {
            i_store_block(to, dst, whole);
            return;
        }
        EACH(i, BLOCK_VECTORS) v[i] = i_to_float(whole[i]);
    } else {
        load_floats(from, src, v);
    }

    int column = 0;
    if (fixed_ops) {
        EACH(k, 3) {
            const rs_op op = rs_first_op(ops >> 4 * k);
            if (apply(op, to, dst, v, c, column, phase)) return;
            column += rs_op_columns(op);
        }
    } else {
        for (rs_ops left = ops; left; left >>= 4) {
            if (apply(rs_first_op(left), to, dst, v, c, column, phase)) return;
            column += rs_op_columns(rs_first_op(left));
        }
    }

    if (!rs_is_integer(to)) {
        store_floats(to, dst, v);
        return;
    }
    if (!c->careful)
        EACH(i, BLOCK_VECTORS) whole[i] = f_to_int_unchecked(v[i]);
    else
        EACH(i, BLOCK_VECTORS) whole[i] = f_to_int(v[i]);
    i_store_block(to, dst, whole);
}

/* The types and operations of one copy of the kernel. */
typedef struct {
    rs_type from, to;
    rs_ops ops;
    bool fixed_ops;
    int columns;
} value_form;

/* Converts the block at element i of a row. */
INLINE void block_at(value_form f, uint8_t *dst, const uint8_t *src, int64_t i, const row_constants *c, int64_t phase,
                     rs_prefetch *ahead) {
    if (rs_value_prefetches(f.from, f.to)) {
        ahead->next += (uintptr_t)ahead->step;
        __builtin_prefetch((const void *)ahead->next);
    }
    value_block(f.from, f.to, f.ops, f.fixed_ops, dst + i * rs_size(f.to), src + i * rs_size(f.from), c, phase);
}

/* Converts whole cycles from element i, which is in the first block, and gives where they end. */
INLINE int64_t value_cycles(value_form f, uint8_t *dst, const uint8_t *src, int64_t i, int64_t n,
                            const rs_constants *constants, rs_prefetch *ahead) {
    vfloat vector[RS_MAX_COLUMNS][CYCLE];
    const row_constants c = {CYCLE, vector, NULL, constants->formula->away, false};
    EACH(k, f.columns)
        EACH(v, CYCLE) c.vector[k][v] = f_load(constants->column[k] + i + v * FLOATS);
    for (; i + CYCLE * RS_VALUE_BLOCK <= n; i += CYCLE * RS_VALUE_BLOCK)
        EACH(b, CYCLE) block_at(f, dst, src, i + b * RS_VALUE_BLOCK, &c, b * RS_VALUE_BLOCK, ahead);
    return i;
}

INLINE void value_rows(rs_type from, rs_type to, rs_ops ops, bool periodic, bool careful, const rs_patch p,
                       const rs_constants *constants) {
    const int columns =
        rs_op_columns(rs_first_op(ops)) + rs_op_columns(rs_first_op(ops >> 4)) + rs_op_columns(rs_first_op(ops >> 8));
    const rs_formula *formula = constants->formula;
    const value_form f = ops == ANY_OPS ? (value_form){from, to, formula->ops, false, formula->columns}
                                        : (value_form){from, to, ops, true, columns};
    const int64_t period = constants->period, last = p.n - RS_VALUE_BLOCK;
    const bool long_rows = p.n >= 8 * RS_VALUE_BLOCK;
    const bool cyclic =
        periodic && f.fixed_ops && long_rows && constants->cycle > 1 && CYCLE * FLOATS % constants->cycle == 0;
    const int64_t last_phase = periodic ? last % period : 0;
    vfloat vector[RS_MAX_COLUMNS][CYCLE];
    const float *column[RS_MAX_COLUMNS];
    const row_constants c = {!periodic, vector, column, formula->away, careful};
    rs_prefetch ahead = constants->ahead;

    for (int64_t row = 0; row < p.rows; row++) {
        const uint8_t *src = p.src + row * p.src_pitch;
        uint8_t *dst = p.dst + row * p.dst_pitch;
        EACH(k, f.columns) {
            if (periodic) c.column[k] = constants->column[k];
            else c.vector[k][0] = f_splat(constants->column[k][row * constants->pitch[k]]);
        }
        /* Up to three runs of blocks: a first block, if it lets the rest be aligned on the wider
         * side; the rest; and a last block, flush with the end of the row. */
        int64_t head = rs_size(from) > rs_size(to) ? to_boundary(src) / rs_size(from) : to_boundary(dst) / rs_size(to);
        if (LANES == 1 || !long_rows || (periodic && !cyclic)) head = 0;
        const int64_t rest = cyclic ? rs_min(value_cycles(f, dst, src, head, p.n, constants, &ahead), last) : head;
        for (int64_t i = head ? 0 : rest;;) {
            const int64_t end = i < rest ? RS_VALUE_BLOCK : p.n - (int64_t)((uint64_t)(p.n - i) % RS_VALUE_BLOCK);
            int64_t phase = !periodic || i == 0 ? 0 : i == last ? last_phase : i % period;
            do {
                block_at(f, dst, src, i, &c, phase, &ahead);
                phase += RS_VALUE_BLOCK;
                if (periodic && phase >= period) phase -= period;
            } while ((i += RS_VALUE_BLOCK) != end);
            if (end == p.n) break;
            i = end == RS_VALUE_BLOCK && head ? rest : last;
            head = 0;
        }
    }
}

KERNEL void value_carefully(const rs_patch *p, const rs_constants *c) {
    value_rows(c->formula->src, c->formula->dst, ANY_OPS, c->period != 0, true, *p, c);
}

INLINE void value(rs_type from, rs_type to, rs_ops ops, bool periodic, const rs_patch *p, const rs_constants *c) {
    const bool rounds = rs_is_integer(to) && !(rs_is_integer(from) && (!ops || ops == RS_FLIP));
    assert(p->n >= RS_VALUE_BLOCK && (!periodic || c->period >= RS_VALUE_BLOCK));
    if (rounds) f_watch_conversions();
    value_rows(from, to, ops, periodic, false, *p, c);
    if (rounds && f_conversion_failed()) value_carefully(p, c);
}

/* clang-format off */
#define CASTS_FROM(X, from) \
    X(from, U8, 0, 0, 0) X(from, I8, 0, 0, 0) X(from, U16, 0, 0, 0) X(from, I16, 0, 0, 0) \
    X(from, I32, 0, 0, 0) X(from, F16, 0, 0, 0) X(from, F32, 0, 0, 0)

/* Formulas without constants, as X(from, to, up to three operations). */
#define CASTS(X) \
    CASTS_FROM(X, U8) CASTS_FROM(X, I8) CASTS_FROM(X, U16) CASTS_FROM(X, I16) \
    CASTS_FROM(X, I32) CASTS_FROM(X, F16) CASTS_FROM(X, F32) CASTS_FROM(X, F64) \
    X(F32, BF16, 0, 0, 0) X(BF16, F32, 0, 0, 0) X(U8, I8, RS_FLIP, 0, 0)

#define DEQUANTIZING(X, from, to) X(from, to, RS_MUL, 0, 0) X(from, to, RS_SUB, RS_MUL, 0)
#define NORMALIZING_PIXELS(X, to) \
    X(U8, to, RS_AFFINE, 0, 0) X(U8, to, RS_SPLIT_MUL, 0, 0) X(U8, to, RS_SUB, RS_SPLIT_MUL, 0) \
    X(U8, to, RS_SPLIT_MUL, RS_SUB, RS_MUL) X(U8, to, RS_SPLIT_MUL, RS_SUB, RS_SPLIT_MUL)
#define NORMALIZING_FLOATS(X, to) \
    X(F32, to, RS_DIV, 0, 0) X(F32, to, RS_SUB, 0, 0) X(F32, to, RS_SUB, RS_DIV, 0) X(F32, to, RS_DIV, RS_SUB, RS_DIV)
#define QUANTIZING(X, to) \
    X(F32, to, RS_QUANTIZE, 0, 0) X(F32, to, RS_SPLIT_QUANTIZE, 0, 0) X(F16, to, RS_SPLIT_QUANTIZE, 0, 0)
#define TO_BYTES(X, to) \
    X(U8, to, RS_AFFINE, 0, 0) X(I8, to, RS_AFFINE, 0, 0) \
    QUANTIZING(X, to)

/* The formulas that stand before and behind most models. */
#define FORMULAS(X) \
    DEQUANTIZING(X, U8, F32) DEQUANTIZING(X, I8, F32) DEQUANTIZING(X, I16, F32) \
    DEQUANTIZING(X, U8, F16) DEQUANTIZING(X, I8, F16) DEQUANTIZING(X, I16, F16) \
    NORMALIZING_PIXELS(X, F32) NORMALIZING_PIXELS(X, F16) \
    TO_BYTES(X, U8) TO_BYTES(X, I8) \
    X(F32, U8, RS_MUL, RS_ADD, RS_MUL) X(F32, U8, RS_MUL, RS_ADD, 0) X(F32, U8, RS_ADD, RS_MUL, 0) \
    QUANTIZING(X, I16) \
    NORMALIZING_FLOATS(X, F32) NORMALIZING_FLOATS(X, F16)

#define DEFINE(name, from, to, ops, periodic) \
    KERNEL void name(const rs_patch *p, const rs_constants *c) { value(from, to, ops, periodic, p, c); }
#define DEFINE_UNIFORM(from, to, a, b, c) \
    DEFINE(uniform_##from##_##to##_##a##_##b##_##c, RS_##from, RS_##to, RS_OPS(a, b, c), false)
#define DEFINE_PERIODIC(from, to, a, b, c) \
    DEFINE(periodic_##from##_##to##_##a##_##b##_##c, RS_##from, RS_##to, RS_OPS(a, b, c), true)
#define FORM_CODE(from, to, ops, periodic) ((rs_ops)(ops) << 9 | (from) << 5 | (to) << 1 | (periodic))
#define FIND_UNIFORM(from, to, a, b, c) \
    case FORM_CODE(RS_##from, RS_##to, RS_OPS(a, b, c), false): return uniform_##from##_##to##_##a##_##b##_##c;
#define FIND_PERIODIC(from, to, a, b, c) \
    case FORM_CODE(RS_##from, RS_##to, RS_OPS(a, b, c), true): return periodic_##from##_##to##_##a##_##b##_##c;

CASTS(DEFINE_UNIFORM)
FORMULAS(DEFINE_UNIFORM)
FORMULAS(DEFINE_PERIODIC)
DEFINE(uniform_any, c->formula->src, c->formula->dst, ANY_OPS, false)
DEFINE(periodic_any, c->formula->src, c->formula->dst, ANY_OPS, true)

static rs_value_kernel *find_value(const rs_formula *f, bool periodic) {
    if (!rs_vectors_take(f->src, f->dst)) return rs_scalar_value;
    const bool flips = f->ops == RS_FLIP; /* which is the same in both directions */
    switch (FORM_CODE(flips ? RS_U8 : f->src, flips ? RS_I8 : f->dst, f->ops, periodic)) {
    CASTS(FIND_UNIFORM) FORMULAS(FIND_UNIFORM) FORMULAS(FIND_PERIODIC)
    default: return periodic ? periodic_any : uniform_any;
    }
}
/* clang-format on */
