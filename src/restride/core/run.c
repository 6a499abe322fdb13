#include "run.h"

#include <string.h>

#include "fpmode.h"

/* Waking a thread takes tens of microseconds, so each must get this many cycles of work, which it
 * takes in tasks of about the second figure. Memory moves about the third, in bytes, per cycle. */
enum { THREAD_CYCLES = 450000, TASK_CYCLES = 50000, BYTES_PER_CYCLE = 20 };

typedef struct {
    uint8_t tile[2][RS_TILE_BYTES];
    float pattern[RS_PATTERN_FLOATS];
} scratch_memory;

/* What stays with a thread from one tile to the next. */
typedef struct {
    scratch_memory *memory;
    rs_prefetch ahead; /* the next tile's source */
    bool laid_out;     /* memory->pattern holds the constants for these indices: */
    int64_t laid_out_at[RS_STREAMS];
} worker;

/* A walk over a plan's tiles, with one loop cut down to [first, end). */
typedef struct {
    const rs_plan *plan;
    const uint8_t *src;
    uint8_t *dst;
    worker *worker;
    int cut;
    int64_t first, end;
} walk;

static void walk_all(const walk *w, const int64_t *origin);

/* Writes one period of a column, and a block more. */
static void lay_out(const rs_plan *plan, const rs_column *column, const int64_t *at, float *out) {
    const int stream = column->length > 1 ? column->stream : -1;
    int64_t filled = 1;
    if (stream < 0) {
        out[0] = column->values[0];
    } else {
        const rs_loop *inner = plan->pattern;
        int64_t turn[RS_MAX_PATTERN_LOOPS] = {0}, index = at[stream];
        int level;
        filled = 0;
        do {
            for (int64_t i = 0; i < inner->n; i++) out[filled++] = column->values[index + i * inner->step[stream]];
            for (level = 1; level < plan->pattern_loops; level++) {
                index += plan->pattern[level].step[stream];
                if (++turn[level] < plan->pattern[level].n) break;
                index -= turn[level] * plan->pattern[level].step[stream];
                turn[level] = 0;
            }
        } while (level < plan->pattern_loops);
    }
    for (const int64_t length = plan->period + RS_VALUE_BLOCK; filled < length; filled *= 2)
        memcpy(out + filled, out, (size_t)rs_min(filled, length - filled) * sizeof *out);
}

static void find_constants(const walk *w, const int64_t *at, rs_constants *c) {
    const rs_plan *plan = w->plan;
    const rs_formula *f = c->formula = plan->formula;
    c->period = plan->period;
    if (!plan->period) {
        for (int k = 0; k < f->columns; k++) {
            c->column[k] = rs_column_at(&f->column[k], at[f->column[k].stream]);
            c->pitch[k] = f->column[k].length > 1 ? plan->nest.loop[1].step[f->column[k].stream] : 0;
        }
        return;
    }
    worker *self = w->worker;
    bool stale = !self->laid_out;
    for (int s = RS_CONSTANTS; s < RS_STREAMS; s++)
        stale |= self->laid_out_at[s] != at[s], self->laid_out_at[s] = at[s];
    for (int k = 0; k < f->columns; k++) {
        float *column = self->memory->pattern + k * (plan->period + RS_VALUE_BLOCK);
        if (stale) lay_out(plan, &f->column[k], at, column);
        c->column[k] = column;
        c->pitch[k] = 0;
    }
    self->laid_out = true;
}

static void run_value(const walk *w, const int64_t *at, rs_patch *p) {
    const rs_plan *plan = w->plan;
    rs_constants constants;
    find_constants(w, at, &constants);
    p->n *= plan->width;
    rs_prefetch *ahead = &w->worker->ahead;
    constants.ahead.next = ahead->next, constants.ahead.step = ahead->step;
    if (!ahead->step) constants.ahead.next = (uintptr_t)p->src;
    ahead->next += (uintptr_t)(p->rows * p->n / RS_VALUE_BLOCK * ahead->step);
    if (p->n >= RS_VALUE_BLOCK || plan->value == rs_scalar_value) {
        plan->value(p, &constants);
        return;
    }
    /* Rows shorter than a block bounce through one. */
    uint8_t in[RS_VALUE_BLOCK * sizeof(double)] = {0}, out[RS_VALUE_BLOCK * sizeof(float)];
    const rs_patch block = {.src = in, .dst = out, .n = RS_VALUE_BLOCK, .rows = 1};
    for (int64_t row = 0; row < p->rows; row++) {
        for (int k = 0; row > 0 && k < plan->formula->columns; k++) constants.column[k] += constants.pitch[k];
        memcpy(in, p->src + row * p->src_pitch, (size_t)(p->n * rs_size(plan->formula->src)));
        plan->value(&block, &constants);
        memcpy(p->dst + row * p->dst_pitch, out, (size_t)(p->n * rs_size(plan->formula->dst)));
    }
}

static void run_stages(const walk *w, const int64_t *at, const rs_patch *p) {
    const int64_t origin[RS_STREAMS] = {0, 0, at[RS_CONSTANTS], at[RS_CONSTANTS + 1], at[RS_CONSTANTS + 2]};
    const uint8_t *src = p->src;
    w->worker->ahead = (rs_prefetch){(uintptr_t)src + (uintptr_t)w->plan->next_tile, w->plan->next_tile_step};
    for (int i = 0; i < w->plan->stages; i++) {
        uint8_t *dst = i + 1 < w->plan->stages ? w->worker->memory->tile[i] : p->dst;
        walk_all(&(walk){.plan = w->plan->stage[i], .src = src, .dst = dst, .worker = w->worker, .cut = -1}, origin);
        src = dst;
    }
}

RS_INLINE void run_tile(const walk *w, const int64_t *at, int64_t n, int64_t rows) {
    const rs_plan *plan = w->plan;
    const rs_loop *loop = plan->nest.loop;
    rs_patch p = {w->src + at[RS_SRC],  w->dst + at[RS_DST],  n,
                  loop[0].step[RS_SRC], loop[0].step[RS_DST], rows,
                  loop[1].step[RS_SRC], loop[1].step[RS_DST], plan->width};
    switch (plan->strategy) {
    case RS_MOVE: plan->move(&p); break;
    case RS_GATHER: plan->gather(&p, plan->table); break;
    case RS_VALUE: run_value(w, at, &p); break;
    case RS_STAGED: run_stages(w, at, &p); break;
    }
}

/* Whether the `count` innermost loops need no walking. */
RS_INLINE bool is_one_tile(const walk *w, int count) {
    return count <= w->plan->whole_loops && (w->cut < 0 || w->cut >= count);
}

/* Walks loop `level` and those inside it. `rows` is the extent of the tile along the loop outside. */
static void walk_loop(const walk *w, int level, const int64_t *origin, int64_t rows) {
    const rs_plan *plan = w->plan;
    const rs_loop *loop = &plan->nest.loop[level];
    const int64_t tile = plan->tile[level], least = plan->least[level];
    const int64_t end = level == w->cut ? w->end : loop->n;
    for (int64_t i = level == w->cut ? w->first : 0, turns; i < end; i += turns) {
        i = rs_min(i, end - least);
        turns = rs_min(tile, end - i);
        int64_t at[RS_STREAMS];
        for (int s = 0; s < RS_STREAMS; s++) at[s] = origin[s] + i * loop->step[s];
        if (level > 0 && !is_one_tile(w, level)) walk_loop(w, level - 1, at, turns);
        else run_tile(w, at, level ? plan->tile[0] : turns, level == 0 ? rows : level == 1 ? turns : plan->tile[1]);
    }
}

static void walk_all(const walk *w, const int64_t *origin) {
    const rs_plan *plan = w->plan;
    int64_t at[RS_STREAMS];
    for (int s = 0; s < RS_STREAMS; s++) at[s] = origin[s] + plan->nest.start[s];
    if (is_one_tile(w, plan->nest.count)) run_tile(w, at, plan->tile[0], plan->tile[1]);
    else walk_loop(w, plan->nest.count - 1, at, 1);
}

/* A job cut along one loop into `tasks` pieces, each a whole number of `unit` turns but the last. */
typedef struct {
    walk whole;
    int64_t tasks, units, unit;
} split;

static void run_task(void *context, int64_t index, void *scratch) {
    const split *s = context;
    worker self = {.memory = scratch};
    walk w = s->whole;
    w.worker = &self;
    if (w.cut >= 0) {
        const int64_t each = s->units / s->tasks, longer = s->units % s->tasks;
        w.first = (index * each + rs_min(index, longer)) * s->unit;
        w.end = index + 1 == s->tasks ? w.plan->nest.loop[w.cut].n : w.first + (each + (index < longer)) * s->unit;
    }
    const rs_fpmode mode = rs_fpmode_enter();
    walk_all(&w, (int64_t[RS_STREAMS]){0});
    rs_fpmode_leave(mode);
}

/* Cuts the outermost loop that gives enough pieces, or else the one that gives the most. Pieces
 * share no element, even where tiles overlap, and are long on both sides. */
static void choose_cut(split *s, int64_t wanted, int threads) {
    const rs_plan *plan = s->whole.plan;
    for (int i = plan->nest.count - 1; i >= 0 && s->units < 4 * threads; i--) {
        const rs_loop *loop = &plan->nest.loop[i];
        const int64_t closest =
            rs_max(1, rs_min(rs_abs(loop->step[RS_DST]), loop->step[RS_SRC] ? rs_abs(loop->step[RS_SRC]) : INT64_MAX));
        const int64_t grain = plan->tile[i] < loop->n ? plan->tile[i] : plan->least[i];
        const int64_t unit = rs_ceil_div(rs_ceil_div(256, closest), grain) * grain;
        if (loop->n / unit > s->units) s->whole.cut = i, s->unit = unit, s->units = loop->n / unit;
    }
    s->tasks = rs_min(wanted, s->units);
}

void rs_run(const rs_plan *plan, const uint8_t *src, uint8_t *dst, void *scratch) {
    split s = {.whole = {.plan = plan, .src = src, .dst = dst, .cut = -1}, .tasks = 1, .units = 1};
    const int64_t cycles = rs_max(plan->cost < 1e18 ? (int64_t)plan->cost : INT64_MAX, plan->traffic / BYTES_PER_CYCLE);
    const int threads = cycles < 2 * THREAD_CYCLES ? 1 : (int)rs_min(rs_pool_size(), cycles / THREAD_CYCLES);
    if (threads == 1) {
        run_task(&s, 0, scratch);
        return;
    }
    choose_cut(&s, rs_min(cycles / TASK_CYCLES, 16 * threads), threads);
    rs_pool_run(run_task, &s, s.tasks, threads, scratch);
}
