/* Division is the slow step of the formula, and a plain reciprocal gives other bits. Three things
 * stand in for it:
 *
 * - A power of two has an exact reciprocal.
 * - An 8-bit source has only 256 values. A candidate formula is run on all of them, for each
 *   channel, by the kernel that will do the job, and kept if every bit agrees.
 * - Quantizing to 8 bits needs the quotient only well enough to round it. RS_QUANTIZE8 computes
 *   t = fma(v, 2^16 / scale, (zero_point + 1/2) * 2^16 + RS_TIE_MARGIN), whose high 16 bits are the
 *   result. Short of saturation |v / scale| <= 257, so each rounding (the true quotient's, the
 *   reciprocal's, the fma's, the conversion's) moves t by about 1 at most, and all four by less
 *   than the margin. If the low 16 bits are under twice the margin, the block is divided after all.
 *   NaN and overflow either convert to such a value or saturate the right way.
 */
#include "shortcut.h"

#include <math.h>
#include <string.h>

#include "fpmode.h"

enum { BYTE_VALUES = 256 };

static rs_formula empty_like(const rs_formula *f) {
    return (rs_formula){.src = f->src, .dst = f->dst, .away = f->away};
}

static bool all(const rs_column *column, bool (*test)(float)) {
    for (int64_t i = 0; i < column->length; i++)
        if (!test(column->values[i])) return false;
    return true;
}

static bool is_moderate(float x) { return fabsf(x) > 0x1p-100f && fabsf(x) < 0x1p100f; }

static bool is_power_of_two(float x) {
    int exponent;
    return is_moderate(x) && fabsf(frexpf(x, &exponent)) == 0.5f;
}

/* Copies `f`, with exact reciprocals and RS_QUANTIZE8 where they apply, and if `split` with
 * RS_SPLIT_MUL, which needs a proof, for the other divisions. */
static bool rewrite(const rs_formula *f, bool split, rs_formula *out) {
    const rs_column *old = f->column;
    for (rs_ops ops = f->ops; ops; old += rs_op_columns(rs_first_op(ops)), ops >>= 4) {
        const rs_op was = rs_first_op(ops);
        rs_op op = was;
        if (was == RS_DIV) op = all(old, is_power_of_two) ? RS_MUL : split ? RS_SPLIT_MUL : RS_DIV;
        if (was == RS_QUANTIZE && rs_size(f->dst) == 1 && all(old, is_moderate)) op = RS_QUANTIZE8;
        rs_column *new = rs_formula_add(out, op, old->length, old->stream);
        if (!new) return false;
        for (int64_t i = 0; i < old->length; i++) {
            const double inverse = 1.0 / old->values[i];
            for (int k = 0; k < rs_op_columns(was); k++) new[k].values[i] = old[k].values[i];
            if (was == RS_DIV && op != RS_DIV) new[0].values[i] = (float)inverse;
            if (op == RS_SPLIT_MUL) new[1].values[i] = (float)(inverse - new[0].values[i]);
            if (op == RS_QUANTIZE8) {
                new[2].values[i] = (float)(inverse * RS_FIXED_ONE);
                new[3].values[i] = (old[1].values[i] + 0.5f) * RS_FIXED_ONE + RS_TIE_MARGIN;
            }
        }
    }
    return true;
}

/* A proof by exhaustion for an 8-bit source. */
typedef struct {
    const rs_formula *exact;
    const rs_kernels *kernels;
    int64_t channels;
    int stream;
    uint8_t bytes[BYTE_VALUES];
} proof;

typedef uint8_t results[BYTE_VALUES * sizeof(float)];

static void evaluate(const proof *p, const rs_formula *f, int64_t channel, results out) {
    rs_constants constants = {.formula = f};
    for (int k = 0; k < f->columns; k++) constants.column[k] = rs_column_at(&f->column[k], channel);
    p->kernels->find_value(f, false)(&(rs_patch){.src = p->bytes, .dst = out, .n = BYTE_VALUES, .rows = 1}, &constants);
}

static bool agrees(const proof *p, const rs_formula *candidate, int64_t channel) {
    results wanted, got;
    evaluate(p, p->exact, channel, wanted);
    if (candidate->ops == RS_SAME) memcpy(got, p->bytes, BYTE_VALUES);
    else evaluate(p, candidate, channel, got);
    return memcmp(wanted, got, (size_t)(BYTE_VALUES * rs_size(candidate->dst))) == 0;
}

static bool agrees_everywhere(const proof *p, const rs_formula *candidate) {
    for (int64_t channel = 0; channel < p->channels; channel++)
        if (!agrees(p, candidate, channel)) return false;
    return true;
}

static bool try_bytewise(const proof *p, rs_op op, rs_formula *out) {
    out->ops = op;
    return rs_size(out->dst) == 1 && agrees_everywhere(p, out);
}

/* Without its roundings, a formula is a straight line. */
static void straighten(const rs_formula *f, int64_t channel, double *slope, double *intercept) {
    const rs_column *column = f->column;
    *slope = 1, *intercept = 0;
    for (rs_ops ops = f->ops; ops; column += rs_op_columns(rs_first_op(ops)), ops >>= 4) {
        const rs_op op = rs_first_op(ops);
        const double a = *rs_column_at(column, channel), factor = op == RS_ADD ? 1 : op == RS_MUL ? a : 1 / a;
        *slope *= factor;
        *intercept = *intercept * factor + (op == RS_ADD        ? a
                                            : op == RS_QUANTIZE ? *rs_column_at(column + 1, channel)
                                                                : 0);
    }
}

static bool try_affine(const proof *p, rs_formula *out) {
    /* A line that just misses a tie may pass it on the right side when moved a little. */
    static const double nudges[] = {0, 0x1p-16, -0x1p-16, 0x1p-13, -0x1p-13};
    const size_t tries = rs_is_integer(out->dst) ? sizeof nudges / sizeof *nudges : 1;
    rs_column *line = rs_formula_add(out, RS_AFFINE, p->channels, p->stream);
    bool proven = line != NULL;
    for (int64_t channel = 0; proven && channel < p->channels; channel++) {
        double slope, intercept;
        straighten(p->exact, channel, &slope, &intercept);
        line[0].values[channel] = (float)slope;
        proven = false;
        for (size_t i = 0; !proven && i < tries; i++) {
            line[1].values[channel] = (float)(intercept + nudges[i]);
            proven = agrees(p, out, channel);
        }
    }
    return proven;
}

static bool divides(const rs_formula *f) {
    for (rs_ops ops = f->ops; ops; ops >>= 4)
        if (rs_first_op(ops) == RS_DIV) return true;
    return false;
}

static bool prove_shortcut(const rs_formula *f, const rs_kernels *kernels, int64_t elements, rs_formula *out) {
    if (rs_size(f->src) != 1 || !(rs_is_integer(f->dst) || divides(f))) return false;
    proof p = {.exact = f, .kernels = kernels, .channels = 1};
    for (const rs_column *column = f->column; column < f->column + f->columns; column++) {
        if (column->length == 1) continue;
        if (p.channels > 1 && column->stream != p.stream) return false;
        p.channels = column->length, p.stream = column->stream;
    }
    if (elements / p.channels < 4 * BYTE_VALUES) return false;
    for (int i = 0; i < BYTE_VALUES; i++) p.bytes[i] = (uint8_t)i;

    if (try_bytewise(&p, RS_SAME, out) || try_bytewise(&p, RS_FLIP, out)) return true;
    rs_formula_clear(out);
    if (try_affine(&p, out)) return true;
    rs_formula_clear(out);
    if (rewrite(f, true, out) && agrees_everywhere(&p, out)) return true;
    rs_formula_clear(out);
    return false;
}

void rs_shorten(rs_formula *formula, const rs_kernels *kernels, int64_t elements) {
    if (!kernels->vector || !formula->ops) return;
    const rs_fpmode mode = rs_fpmode_enter();
    rs_formula shorter = empty_like(formula);
    if (prove_shortcut(formula, kernels, elements, &shorter) || rewrite(formula, false, &shorter)) {
        rs_formula_clear(formula);
        *formula = shorter;
    } else {
        rs_formula_clear(&shorter);
    }
    rs_fpmode_leave(mode);
}
