/* Division is the slow step of the formula, and a plain reciprocal gives other bits. Three things
 * stand in for it:
 *
 * - A power of two has an exact reciprocal.
 * - An 8-bit source has only 256 values. A candidate formula is run on all of them, for each
 *   channel, by the kernel that will do the job, and kept if every bit agrees.
 * - A product with the reciprocal, kept in two floats, is the rounded quotient or a float next to
 *   it. After rounding to an integer that shows only if one of the two is a tie, so for quantizing
 *   it is enough to run the few floats around each tie.
 */
#include "shortcut.h"

#include <math.h>
#include <string.h>

#include "fpmode.h"

enum { BATCH = 256 };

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

/* A proof by exhaustion, BATCH source values at a time. */
typedef struct {
    const rs_formula *exact;
    const rs_kernels *kernels;
    int64_t channels;
    int stream;
    const void *source;
} proof;

typedef uint8_t results[BATCH * sizeof(float)];

static void evaluate(const proof *p, const rs_formula *f, int64_t channel, results out) {
    rs_constants constants = {.formula = f};
    for (int k = 0; k < f->columns; k++) constants.column[k] = rs_column_at(&f->column[k], channel);
    p->kernels->find_value(f, false)(&(rs_patch){.src = p->source, .dst = out, .n = BATCH, .rows = 1}, &constants);
}

static bool agrees(const proof *p, const rs_formula *candidate, int64_t channel) {
    results wanted, got;
    evaluate(p, p->exact, channel, wanted);
    if (candidate->ops == RS_SAME) memcpy(got, p->source, BATCH);
    else evaluate(p, candidate, channel, got);
    return memcmp(wanted, got, (size_t)(BATCH * rs_size(candidate->dst))) == 0;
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

static bool shorten_for_bytes(const rs_formula *f, const rs_kernels *kernels, int64_t elements, rs_formula *out) {
    if (rs_size(f->src) != 1 || !(rs_is_integer(f->dst) || divides(f))) return false;
    uint8_t bytes[BATCH];
    proof p = {.exact = f, .kernels = kernels, .channels = 1, .source = bytes};
    for (const rs_column *column = f->column; column < f->column + f->columns; column++) {
        if (column->length == 1) continue;
        if (p.channels > 1 && column->stream != p.stream) return false;
        p.channels = column->length, p.stream = column->stream;
    }
    if (elements / p.channels < BATCH / 4) return false;
    for (int i = 0; i < BATCH; i++) bytes[i] = (uint8_t)i;

    if (try_bytewise(&p, RS_SAME, out) || try_bytewise(&p, RS_FLIP, out)) return true;
    rs_formula_clear(out);
    if (try_affine(&p, out)) return true;
    rs_formula_clear(out);
    if (rewrite(f, SPLIT_EVERYTHING, out) && agrees_everywhere(&p, out)) return true;
    rs_formula_clear(out);
    return false;
}

/* The last operation of `f`, which is `op`, as a formula from float32. It borrows the constants. */
static rs_formula last_step(const rs_formula *f, rs_op op) {
    rs_formula step = {.src = RS_F32, .dst = f->dst, .away = f->away, .ops = op, .columns = rs_op_columns(op)};
    memcpy(step.column, f->column + f->columns - step.columns, (size_t)step.columns * sizeof *step.column);
    return step;
}

/* A quotient within one float of a tie comes from a value within two of tie * scale, or three after
 * rounding that product. `levels` is how many integers the result's type has. */
static bool agrees_near_ties(const rs_formula *exact, const rs_formula *candidate, int32_t levels,
                             const rs_kernels *kernels) {
    enum { NEIGHBOURS = 8 };
    uint32_t near[BATCH];
    const proof p = {.exact = exact, .kernels = kernels, .source = near};
    const int32_t lowest = exact->dst == RS_U8 || exact->dst == RS_U16 ? 0 : -levels / 2;
    for (int64_t channel = 0; channel < exact->column[0].length; channel++) {
        const float scale = exact->column[0].values[channel], zero_point = exact->column[1].values[channel];
        for (int32_t level = lowest; level < lowest + levels;) {
            for (int i = 0; i < BATCH; i += NEIGHBOURS, level++) {
                const float tie = ((float)level - zero_point + 0.5f) * scale;
                uint32_t bits;
                memcpy(&bits, &tie, sizeof bits);
                for (int k = 0; k < NEIGHBOURS; k++) near[i + k] = bits + (uint32_t)k - NEIGHBOURS / 2;
            }
            if (!agrees(&p, candidate, channel)) return false;
        }
    }
    return true;
}

static bool shorten_quantizing(const rs_formula *f, const rs_kernels *kernels, int64_t elements, rs_formula *out) {
    rs_ops last = f->ops;
    while (last >> 4) last >>= 4;
    if (last != RS_QUANTIZE || rs_size(f->dst) > 2) return false;
    const rs_formula exact = last_step(f, RS_QUANTIZE);
    const int32_t levels = 1 << 8 * rs_size(f->dst);
    if (elements / exact.column[0].length < levels || !all(&exact.column[0], is_moderate)) return false;
    if (rewrite(f, SPLIT_QUANTIZING, out)) {
        const rs_formula candidate = last_step(out, RS_SPLIT_QUANTIZE);
        if (agrees_near_ties(&exact, &candidate, levels, kernels)) return true;
    }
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
