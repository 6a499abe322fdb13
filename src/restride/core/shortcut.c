/* Division is the slow step of the formula, and a plain reciprocal gives other bits. Three things
 * stand in for it:
 *
 * - A power of two has an exact reciprocal.
 * - An 8-bit source has only 256 values, so any formula that agrees on those will do. From the
 *   cheapest: a copy, a flip of the top bit, one fused multiply-add, reciprocals kept in two floats.
 * - For any source, quantizing needs the quotient only well enough to round it.
 */
#include "shortcut.h"

#include <math.h>

#include "fpmode.h"
#include "proof.h"

/* With fewer elements than this for each channel, a proof on bytes costs more than it saves. */
enum { LEAST_BYTES = 64 };

static rs_formula empty_like(const rs_formula *f) {
    return (rs_formula){.src = f->src, .dst = f->dst, .away = f->away};
}

static bool all(const rs_column *column, bool (*test)(float)) {
    for (int64_t i = 0; i < column->length; i++)
        if (!test(column->values[i])) return false;
    return true;
}

/* Neither half of its reciprocal overflows or is subnormal. */
static bool is_moderate(float x) { return fabsf(x) > 0x1p-60f && fabsf(x) < 0x1p60f; }

static bool is_power_of_two(float x) {
    int exponent;
    return is_moderate(x) && fabsf(frexpf(x, &exponent)) == 0.5f;
}

/* 1 / x as high + low. Both have the sign of x, so that an infinity does not turn into NaN. */
static void split_reciprocal(float x, float *high, float *low) {
    const double inverse = 1.0 / x;
    *high = (float)inverse;
    if (fabs((double)*high) > fabs(inverse)) *high = nextafterf(*high, 0);
    *low = *high == inverse ? *high * 0x1p-50f : (float)(inverse - *high);
}

/* What a rewrite may do beyond exact reciprocals. Each needs a proof. */
enum { SPLIT_NOTHING, SPLIT_QUANTIZING, SPLIT_EVERYTHING };

static bool rewrite(const rs_formula *f, int split, rs_formula *out) {
    const rs_column *old = f->column;
    for (rs_ops ops = f->ops; ops; old += rs_op_columns(rs_first_op(ops)), ops >>= 4) {
        const rs_op was = rs_first_op(ops);
        rs_op op = was;
        if (was == RS_DIV) op = all(old, is_power_of_two) ? RS_MUL : split == SPLIT_EVERYTHING ? RS_SPLIT_MUL : RS_DIV;
        if (was == RS_QUANTIZE && split != SPLIT_NOTHING) op = RS_SPLIT_QUANTIZE;
        rs_column *new = rs_formula_add(out, op, old->length, old->stream);
        if (!new) return false;
        for (int64_t i = 0; i < old->length; i++) {
            for (int k = 0; k < rs_op_columns(was); k++) new[k].values[i] = old[k].values[i];
            if (op != was)
                split_reciprocal(old->values[i], &new[0].values[i],
                                 op == RS_MUL ? &(float){0} : &new[rs_op_columns(op) - 1].values[i]);
        }
    }
    return true;
}

/* A formula from bytes, whose constants all follow one stream. */
typedef struct {
    const rs_formula *exact;
    const rs_kernels *kernels;
    int64_t channels;
    int stream;
} search;

static bool agrees_everywhere(const search *s, const rs_formula *candidate) {
    for (int64_t channel = 0; channel < s->channels; channel++)
        if (!rs_agrees_on_bytes(s->exact, candidate, channel, s->kernels)) return false;
    return true;
}

static bool try_bytewise(const search *s, rs_op op, rs_formula *out) {
    out->ops = op;
    return rs_size(out->dst) == 1 && agrees_everywhere(s, out);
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

static bool try_affine(const search *s, rs_formula *out) {
    /* A line that just misses a tie may pass it on the right side when moved a little. */
    static const double nudges[] = {0, 0x1p-16, -0x1p-16, 0x1p-13, -0x1p-13};
    const size_t tries = rs_is_integer(out->dst) ? sizeof nudges / sizeof *nudges : 1;
    rs_column *line = rs_formula_add(out, RS_AFFINE, s->channels, s->stream);
    bool proven = line != NULL;
    for (int64_t channel = 0; proven && channel < s->channels; channel++) {
        double slope, intercept;
        straighten(s->exact, channel, &slope, &intercept);
        line[0].values[channel] = (float)slope;
        proven = false;
        for (size_t i = 0; !proven && i < tries; i++) {
            line[1].values[channel] = (float)(intercept + nudges[i]);
            proven = rs_agrees_on_bytes(s->exact, out, channel, s->kernels);
        }
    }
    return proven;
}

static bool divides(const rs_formula *f) {
    for (rs_ops ops = f->ops; ops; ops >>= 4)
        if (rs_first_op(ops) == RS_DIV) return true;
    return false;
}

static bool shorten_for_bytes(const rs_formula *f, const rs_kernels *kernels, int64_t elements, rs_formula *out) {
    if (rs_size(f->src) != 1 || !(rs_is_integer(f->dst) || divides(f))) return false;
    search s = {.exact = f, .kernels = kernels, .channels = 1};
    for (const rs_column *column = f->column; column < f->column + f->columns; column++) {
        if (column->length == 1) continue;
        if (s.channels > 1 && column->stream != s.stream) return false;
        s.channels = column->length, s.stream = column->stream;
    }
    if (elements / s.channels < LEAST_BYTES) return false;

    if (try_bytewise(&s, RS_SAME, out) || try_bytewise(&s, RS_FLIP, out)) return true;
    rs_formula_clear(out);
    if (try_affine(&s, out)) return true;
    rs_formula_clear(out);
    if (rewrite(f, SPLIT_EVERYTHING, out) && agrees_everywhere(&s, out)) return true;
    rs_formula_clear(out);
    return false;
}

static bool shorten_quantizing(const rs_formula *f, const rs_kernels *kernels, int64_t elements, rs_formula *out) {
    rs_ops last = f->ops;
    while (last >> 4) last >>= 4;
    if (last != RS_QUANTIZE || rs_size(f->dst) > 2) return false;
    const rs_column *scale = &f->column[f->columns - rs_op_columns(RS_QUANTIZE)];
    const int64_t ties = 1 << 8 * rs_size(f->dst);
    if (elements / scale->length < ties || !all(scale, is_moderate)) return false;
    if (rewrite(f, SPLIT_QUANTIZING, out) && rs_agrees_near_ties(f, out, kernels)) return true;
    rs_formula_clear(out);
    return false;
}

void rs_shorten(rs_formula *formula, const rs_kernels *kernels, int64_t elements) {
    if (!kernels->vector || !formula->ops) return;
    const rs_fpmode mode = rs_fpmode_enter();
    rs_formula shorter = empty_like(formula);
    if (shorten_for_bytes(formula, kernels, elements, &shorter) ||
        shorten_quantizing(formula, kernels, elements, &shorter) || rewrite(formula, SPLIT_NOTHING, &shorter)) {
        rs_formula_clear(formula);
        *formula = shorter;
    } else {
        rs_formula_clear(&shorter);
    }
    rs_fpmode_leave(mode);
}
