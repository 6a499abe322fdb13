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
#include <stdlib.h>

#include "../fpmode.h"

/* After how many elements, for each channel, a shortcut has saved as much time as the search for it took. */
enum {
    BYTES_BREAK_EVEN = 2048,  /* a few candidates, each run on 256 bytes; they save a cycle an element */
    TIE_BREAK_EVEN = 96,      /* for each level: 8 floats through both formulas; it saves a third of a cycle */
    POWERS_BREAK_EVEN = 2048, /* nothing to prove, but a formula to build and keep */
    LEAST_PER_CHANNEL = 64,   /* with fewer elements, even looking the constants up costs too much */
};

/* A formula that is being tried, and where its next constants go. */
typedef struct {
    rs_shortcut *shortcut;
    float *room;
} candidate;

/* Empties the candidate, and returns its formula. */
static rs_formula *restart(candidate *c, const rs_formula *exact) {
    rs_formula_begin(&c->shortcut->formula, exact->src, exact->dst, exact->away);
    c->room = c->shortcut->constants;
    return &c->shortcut->formula;
}

/* Appends a column, and returns its values for the caller to fill. */
static float *add_column(candidate *c, int64_t length, int operand) {
    float *values = c->room;
    c->room += length;
    rs_formula_add_column(&c->shortcut->formula, values, length, operand);
    return values;
}

static void copy_column(candidate *c, const rs_column *column) {
    memcpy(add_column(c, column->length, column->operand), column->values, (size_t)column->length * sizeof(float));
}

static bool all(const rs_column *column, bool (*test)(float)) {
    for (int64_t i = 0; i < column->length; i++)
        if (!test(column->values[i])) return false;
    return true;
}

/* Whether neither half of x's split reciprocal overflows or is subnormal. */
static bool is_moderate(float x) { return fabsf(x) > 0x1p-60f && fabsf(x) < 0x1p60f; }

static bool is_power_of_two(float x) {
    int exponent;
    return is_moderate(x) && fabsf(frexpf(x, &exponent)) == 0.5f;
}

/* Splits 1 / x into high + low. Both have the sign of x, so that an infinity does not turn into NaN. */
static void split_reciprocal(float x, float *high, float *low) {
    const double inverse = 1.0 / x;
    *high = (float)inverse;
    if (fabs((double)*high) > fabs(inverse)) *high = nextafterf(*high, 0);
    *low = *high == inverse ? *high * 0x1p-50f : (float)(inverse - *high);
}

/* Which divisions a rewrite may replace by split reciprocals. All but the first choice need a proof. */
typedef enum { SPLIT_NOTHING, SPLIT_QUANTIZING, SPLIT_EVERYTHING } splitting;

static rs_op rewritten_op(rs_op op, const rs_column *first, splitting split) {
    if (op == RS_DIV && all(first, is_power_of_two)) return RS_MUL;
    if (op == RS_DIV && split == SPLIT_EVERYTHING) return RS_SPLIT_MUL;
    return op == RS_QUANTIZE && split != SPLIT_NOTHING ? RS_SPLIT_QUANTIZE : op;
}

static const rs_formula *rewrite(const rs_formula *f, splitting split, candidate *c) {
    rs_formula *out = restart(c, f);
    const rs_column *old = f->column;
    for (rs_ops ops = f->ops; ops; ops >>= 4) {
        const rs_op was = rs_first_op(ops), op = rewritten_op(was, old, split);
        rs_formula_add_op(out, op);
        if (op == was) {
            for (int k = 0; k < rs_op_columns(was); k++) copy_column(c, &old[k]);
        } else if (op == RS_MUL) {
            float *inverse = add_column(c, old->length, old->operand);
            for (int64_t i = 0; i < old->length; i++) inverse[i] = 1 / old->values[i];
        } else {
            float *high = add_column(c, old->length, old->operand);
            if (was == RS_QUANTIZE) copy_column(c, &old[1]);
            float *low = add_column(c, old->length, old->operand);
            for (int64_t i = 0; i < old->length; i++) split_reciprocal(old->values[i], &high[i], &low[i]);
        }
        old += rs_op_columns(was);
    }
    return out;
}

/* Which proof a formula can have. */
typedef struct {
    enum { NOTHING, POWERS, TIES, BYTES } method;
    const rs_formula *exact;
    const rs_kernels *kernels;
    int64_t channels; /* how many sets of constants it must try */
    int operand;      /* for BYTES: the operand that indexes all the constants */
} search;

static search choose_search(const rs_formula *f, const rs_kernels *kernels) {
    search s = {NOTHING, f, kernels, 1, 0};
    if (!kernels || !kernels->vector || !f->ops || !rs_vectors_take(f->src, f->dst)) return s;
    bool one_operand = true;
    for (const rs_column *column = f->column; column < f->column + f->columns; column++) {
        if (column->length == 1) continue;
        one_operand = one_operand && (s.channels == 1 || column->operand == s.operand);
        s.channels = rs_max(s.channels, column->length);
        s.operand = column->operand;
    }
    const bool divides = rs_formula_has(f, RS_DIV);
    if (rs_size(f->src) == 1 && one_operand && (rs_is_integer(f->dst) || divides)) {
        s.method = BYTES;
    } else if (rs_formula_has(f, RS_QUANTIZE) && rs_size(f->dst) <= 2) {
        s.method = TIES;
        s.channels = rs_max(f->column[f->columns - 2].length, f->column[f->columns - 1].length);
    } else if (divides) {
        s.method = POWERS;
    }
    return s;
}

static bool agrees_on_all_bytes(const search *s, const rs_formula *tried) {
    for (int64_t channel = 0; channel < s->channels; channel++)
        if (!rs_agrees_on_bytes(s->exact, tried, channel, s->kernels)) return false;
    return true;
}

static bool try_bytewise(const search *s, rs_op op, candidate *c) {
    rs_formula *out = restart(c, s->exact);
    rs_formula_add_op(out, op);
    return rs_size(out->dst) == 1 && agrees_on_all_bytes(s, out);
}

typedef struct {
    double slope, intercept;
} line;

/* Gives the straight line that a formula would be without its roundings. */
static line as_line(const rs_formula *f, int64_t channel) {
    const rs_column *column = f->column;
    line l = {1, 0};
    for (rs_ops ops = f->ops; ops; ops >>= 4) {
        const rs_op op = rs_first_op(ops);
        const double a = *rs_column_at(column, channel);
        if (op == RS_ADD) l.intercept += a;
        else if (op == RS_SUB) l.intercept -= a;
        else if (op == RS_MUL) l = (line){l.slope * a, l.intercept * a};
        else l = (line){l.slope * (1 / a), l.intercept * (1 / a)};
        if (op == RS_QUANTIZE) l.intercept += *rs_column_at(column + 1, channel);
        column += rs_op_columns(op);
    }
    return l;
}

static bool try_affine(const search *s, candidate *c) {
    /* A line that just misses a tie may pass it on the right side when moved a little. */
    static const double nudges[] = {0, 0x1p-16, -0x1p-16, 0x1p-13, -0x1p-13};
    rs_formula *out = restart(c, s->exact);
    const size_t tries = rs_is_integer(out->dst) ? sizeof nudges / sizeof *nudges : 1;
    rs_formula_add_op(out, RS_AFFINE);
    float *slope = add_column(c, s->channels, s->operand);
    float *intercept = add_column(c, s->channels, s->operand);
    bool proven = true;
    for (int64_t channel = 0; proven && channel < s->channels; channel++) {
        const line l = as_line(s->exact, channel);
        slope[channel] = (float)l.slope;
        proven = false;
        for (size_t i = 0; !proven && i < tries; i++) {
            intercept[channel] = (float)(l.intercept + nudges[i]);
            proven = rs_agrees_on_bytes(s->exact, out, channel, s->kernels);
        }
    }
    return proven;
}

static bool try_for_bytes(const search *s, candidate *c) {
    return try_bytewise(s, RS_SAME, c) || try_bytewise(s, RS_FLIP, c) || try_affine(s, c) ||
           agrees_on_all_bytes(s, rewrite(s->exact, SPLIT_EVERYTHING, c));
}

static bool try_for_ties(const search *s, candidate *c) {
    const rs_column *scale = &s->exact->column[s->exact->columns - rs_op_columns(RS_QUANTIZE)];
    return all(scale, is_moderate) && rs_agrees_near_ties(s->exact, rewrite(s->exact, SPLIT_QUANTIZING, c), s->kernels);
}

double rs_shortcut_break_even(const rs_formula *formula, const rs_kernels *kernels, double elements) {
    const search s = choose_search(formula, kernels);
    const double channels = (double)s.channels;
    if (s.method == NOTHING || elements < LEAST_PER_CHANNEL * channels) return 0;
    if (s.method == TIES) return channels * TIE_BREAK_EVEN * (1 << 8 * rs_size(formula->dst));
    return channels * (s.method == BYTES ? BYTES_BREAK_EVEN : POWERS_BREAK_EVEN);
}

rs_shortcut *rs_find_shortcut(const rs_formula *formula, const rs_kernels *kernels) {
    /* A rewrite at most doubles each column, and a line has two that are as long as the longest. */
    size_t bytes = sizeof(rs_shortcut);
    for (int k = 0; k < formula->columns; k++) bytes += 2 * (size_t)formula->column[k].length * sizeof(float);
    candidate c = {.shortcut = malloc(bytes)};
    if (!c.shortcut) return NULL;
    c.shortcut->bytes = bytes;

    const search s = choose_search(formula, kernels);
    const rs_fpmode mode = rs_fpmode_enter();
    const bool proven = (s.method == BYTES && try_for_bytes(&s, &c)) || (s.method == TIES && try_for_ties(&s, &c));
    if (!proven) rewrite(formula, SPLIT_NOTHING, &c);
    rs_fpmode_leave(mode);
    return c.shortcut;
}
