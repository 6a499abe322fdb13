/* Proofs by exhaustion. The exact formula and the candidate are both run by the kernels that would do the job, on
 * every value for which they could differ. */
#include "../floats.h"
#include "shortcut.h"

/* Values that are tried at a time. */
enum { BATCH = 256 };

typedef uint8_t results[BATCH * sizeof(float)];

static void evaluate(const rs_formula *f, int64_t channel, const rs_kernels *kernels, const void *source, results out) {
    rs_constants constants = {.formula = f};
    for (int k = 0; k < f->columns; k++) constants.column[k] = rs_column_at(&f->column[k], channel);
    const rs_formula_kernels formula_kernels = kernels->find_formula_kernels(f, RS_UNIFORM);
    if (f->ops == RS_SAME) memcpy(out, source, BATCH);
    else rs_apply_formula(&formula_kernels, &(rs_loop2d){.src = source, .dst = out, .n = BATCH, .rows = 1}, &constants);
}

static bool agrees(const rs_formula *exact, const rs_formula *candidate, int64_t channel, const rs_kernels *kernels,
                   const void *source) {
    results wanted, got;
    evaluate(exact, channel, kernels, source, wanted);
    evaluate(candidate, channel, kernels, source, got);
    return memcmp(wanted, got, (size_t)(BATCH * rs_size(exact->dst))) == 0;
}

bool rs_agrees_on_bytes(const rs_formula *exact, const rs_formula *candidate, int64_t channel,
                        const rs_kernels *kernels) {
    uint8_t bytes[BATCH];
    for (int i = 0; i < BATCH; i++) bytes[i] = (uint8_t)i;
    return agrees(exact, candidate, channel, kernels, bytes);
}

/* The last operation of `f`, which is `op`, as a formula from float32. It borrows the constants. */
static rs_formula last_step(const rs_formula *f, rs_op op) {
    rs_formula step = {.src = RS_F32, .dst = f->dst, .away = f->away, .ops = op, .columns = rs_op_columns(op)};
    memcpy(step.column, f->column + f->columns - step.columns, (size_t)step.columns * sizeof *step.column);
    return step;
}

/* The split product is the rounded quotient or a float next to it. After rounding to an integer,
 * that shows only if one of the two is a tie. A quotient within one float of a tie comes from a
 * value within two of tie * scale, or three after rounding that product. */
bool rs_agrees_near_ties(const rs_formula *exact, const rs_formula *candidate, const rs_kernels *kernels) {
    enum { NEIGHBOURS = 8 };
    const rs_formula divided = last_step(exact, RS_QUANTIZE), split = last_step(candidate, RS_SPLIT_QUANTIZE);
    const int32_t levels = 1 << 8 * rs_size(exact->dst);
    const int32_t lowest = (int32_t)rs_info(exact->dst).least;
    const rs_column *scales = &divided.column[0], *zero_points = &divided.column[1];
    for (int64_t channel = 0; channel < rs_max(scales->length, zero_points->length); channel++) {
        const float scale = *rs_column_at(scales, channel), zero_point = *rs_column_at(zero_points, channel);
        for (int32_t level = lowest; level < lowest + levels;) {
            uint32_t near[BATCH];
            for (int i = 0; i < BATCH; i += NEIGHBOURS) {
                const float tie = ((float)level - zero_point + 0.5f) * scale;
                for (int k = 0; k < NEIGHBOURS; k++) near[i + k] = rs_float_bits(tie) + (uint32_t)k - NEIGHBOURS / 2;
                level++;
            }
            if (!agrees(&divided, &split, channel, kernels, near)) return false;
        }
    }
    return true;
}
