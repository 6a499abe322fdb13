/* Runs one tile of a conversion. If the plan says so, it first expands the constants to one for each element of a row,
 * or makes lookup tables from them. */
#include "pass.h"

/* Writes `count` runs of n copies of a constant. The stores may go up to three floats past the end. */
static float *expand_runs(const float *values, int64_t step, int64_t count, int64_t n, float *out) {
    for (int64_t run = 0; run < count; run++) {
        const float value = values[run * step], four[4] = {value, value, value, value};
        for (int64_t i = 0; i < n; i += 4) memcpy(out + i, four, sizeof four);
        out += n;
    }
    return out;
}

/* Writes the constant of each iteration of loop `level` and the loops inside it. It returns where they end. */
static float *expand_loop(const rs_loop *loop, int level, int operand, const float *values, float *out) {
    const int64_t n = loop[level].n, step = loop[level].step[operand];
    if (level == 1 && loop[0].step[operand] == 0) return expand_runs(values, step, n, loop[0].n, out);
    if (level == 0) {
        for (int64_t i = 0; i < n; i++) out[i] = values[i * step];
        return out + n;
    }
    for (int64_t i = 0; i < n; i++) out = expand_loop(loop, level - 1, operand, values + i * step, out);
    return out;
}

/* Writes one period of a column, and a block more. */
static void expand_column(const rs_plan *plan, const rs_column *column, const int64_t *at, float *out) {
    const int64_t length = plan->expanded;
    if (column->length == 1) {
        for (int64_t i = 0; i < length; i++) out[i] = column->values[0];
        return;
    }
    const float *values = column->values + at[column->operand];
    const float *end = expand_loop(plan->period_loop, plan->period_loops - 1, column->operand, values, out);
    rs_repeat_bytes(out, (end - out) * (int64_t)sizeof *out, length * (int64_t)sizeof *out);
}

static void find_constants(const rs_pass *p, const int64_t *at, rs_constants *c) {
    const rs_plan *plan = p->plan;
    const rs_formula *f = p->formula;
    c->formula = f;
    c->period = plan->period;
    c->cycle = plan->cycle;
    c->channels = (rs_channels){plan->channels.n, plan->channels.step[RS_SRC], plan->channels.step[RS_DST]};
    if (!plan->period) {
        const rs_loop *rows = plan->channels.n ? &plan->channels : &plan->nest.loop[1];
        for (int k = 0; k < f->columns; k++) {
            c->column[k] = rs_column_at(&f->column[k], at[f->column[k].operand]);
            c->pitch[k] = f->column[k].length > 1 ? rows->step[f->column[k].operand] : 0;
        }
        return;
    }
    rs_thread_state *self = p->thread;
    for (int k = 0; k < f->columns; k++) {
        const rs_column *column = &f->column[k];
        float *row = self->memory->expanded + k * plan->expanded;
        if (!self->expanded || (column->length > 1 && self->expanded_at[column->operand] != at[column->operand]))
            expand_column(plan, column, at, row);
        c->column[k] = row;
        c->pitch[k] = 0;
    }
    memcpy(self->expanded_at, at, sizeof self->expanded_at);
    self->expanded = true;
}

/* A table is the formula's results for all bytes. It is kept for as long as the constants are the same. */
static void run_tables(const rs_pass *p, const int64_t *at, const rs_loop2d *loops, const rs_constants *constants) {
    rs_thread_state *self = p->thread;
    uint8_t *tables = (uint8_t *)self->memory->expanded, bytes[RS_TABLE_BYTES];
    int64_t pitch = 0;
    for (int k = 0; k < constants->formula->columns; k++)
        if (constants->pitch[k]) pitch = RS_TABLE_BYTES;
    const size_t index_bytes = (RS_OPERANDS - RS_CONSTANTS) * sizeof *at;
    if (!self->expanded || memcmp(self->expanded_at + RS_CONSTANTS, at + RS_CONSTANTS, index_bytes) != 0) {
        for (int i = 0; i < RS_TABLE_BYTES; i++) bytes[i] = (uint8_t)i;
        const int64_t count = constants->channels.count ? constants->channels.count : loops->rows;
        const rs_loop2d all = {bytes, tables, RS_TABLE_BYTES, .rows = pitch ? count : 1, .dst_pitch = pitch};
        rs_apply_formula(&p->plan->value, &all, constants);
        memcpy(self->expanded_at, at, sizeof self->expanded_at);
        self->expanded = true;
    }
    p->plan->look_up(loops, &(rs_tables){tables, pitch, constants->channels});
}

void rs_run_value(const rs_pass *p, const int64_t *at, rs_loop2d *loops) {
    const rs_plan *plan = p->plan;
    rs_constants constants;
    find_constants(p, at, &constants);
    loops->n *= plan->group;
    rs_prefetch *ahead = &p->thread->ahead;
    constants.ahead = *ahead;
    ahead->next += (uintptr_t)(loops->rows * loops->n / RS_VALUE_BLOCK * ahead->step);
    if (plan->look_up) run_tables(p, at, loops, &constants);
    else rs_apply_formula(&plan->value, loops, &constants);
}
