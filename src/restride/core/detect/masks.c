/* Instance masks. Each detection's coefficients mix the prototypes in a window around its box, and that mix is then
 * sampled bilinearly at the source's pixels inside the box.
 */
#include "../kernels/prefetch.h"
#include "../reduce/reader.h"
#include "steps.h"
#include "vectors.h"

/* Both passes take this many columns at a time. */
enum { COLUMNS = 4 * RS_LANES };

/* Where a row or column of the source lies among the prototypes': `weight` of the way from `low` to the next. */
typedef struct {
    int64_t low;
    float weight;
} tap;

/* Along x or y, pixel i of the source lies at start + i * step among `length` of the prototypes. */
typedef struct {
    double start, step;
    int64_t length;
} sampling;

RS_INLINE tap tap_at(const sampling *s, int64_t pixel) {
    const double last = (double)(s->length - 1), unclipped = s->start + (double)pixel * s->step;
    const double position = unclipped < 0 ? 0 : unclipped > last ? last : unclipped;
    return (tap){(int64_t)position, (float)(position - (double)(int64_t)position)};
}

/* Each pair is x and y. */
typedef struct {
    int64_t detection;
    rs_range pixels[2]; /* of the source */
    rs_range cells[2];  /* of the prototypes. The columns are widened to multiples of COLUMNS. */
    float *mix;         /* dense, with a value for each cell */
} window;

RS_INLINE int64_t length_of(rs_range range) { return range.end - range.first; }

typedef struct {
    const rs_image_context *decoding;
    const float *coefficients;
    rs_image_result *result;
    sampling along[2];
} masking;

static window window_of(const masking *m, int64_t detection) {
    window w = {.detection = detection};
    for (int i = 0; i < 2; i++) w.pixels[i] = rs_mask_range(m->result->boxes + 4 * detection, i);
    for (int i = 0; i < 2 && length_of(w.pixels[0]) && length_of(w.pixels[1]); i++) {
        const int64_t multiple = i ? 1 : COLUMNS, end = tap_at(&m->along[i], w.pixels[i].end - 1).low + 2;
        w.cells[i].first = tap_at(&m->along[i], w.pixels[i].first).low & -multiple;
        w.cells[i].end = rs_min(rs_round_up(end, multiple), m->along[i].length);
    }
    return w;
}

/* Mixing */

/* Adds rows of floats, each times its coefficient. */
static void add_rows(float *mix, const rs_scores *rows, const float *coefficients) {
    const rs_scores s = *rows;
    int64_t x = 0;
    for (; x + COLUMNS <= s.n; x += COLUMNS) {
        rs_floats *sums = (rs_floats *)(mix + x), a = sums[0], b = sums[1], c = sums[2], d = sums[3];
        _Pragma("GCC unroll 2") for (int64_t k = 0; k < s.rows; k++) {
            const rs_floats *v = (const rs_floats *)(s.data + k * s.pitch) + x / RS_LANES;
            a += v[0] * coefficients[k], b += v[1] * coefficients[k];
            c += v[2] * coefficients[k], d += v[3] * coefficients[k];
        }
        sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
    }
    for (int64_t k = 0; k < s.rows && x < s.n; k++)
        for (int64_t i = x; i < s.n; i++) mix[i] += rs_score_at(RS_F32, s.data + k * s.pitch, i) * coefficients[k];
}

/* Up to `most` indices of an axis from i, as far as they are evenly spaced. */
static rs_loop run_along(const rs_tensor *t, int axis, int64_t i, int64_t most) {
    const bool blocked = axis == t->block_axis;
    rs_loop run = {.n = rs_min(rs_min(most, t->shape[axis] - i), blocked ? t->block - i % t->block : most)};
    run.step[RS_SRC] = blocked ? rs_size(t->type) : t->strides[axis];
    run.step[RS_CONSTANTS] = axis == t->scaled_axis;
    return run;
}

/* The next columns of a row, from x on, that some window has. They are empty if there are no more. */
static rs_range next_span(const window *windows, int count, int64_t y, int64_t x) {
    rs_range span = {INT64_MAX, INT64_MAX};
    for (const window *w = windows; w < windows + count; w++) {
        if (y < w->cells[1].first || y >= w->cells[1].end || w->cells[0].end <= x) continue;
        const int64_t first = rs_max(w->cells[0].first, x);
        if (first < span.first || (first == span.first && w->cells[0].end > span.end))
            span = (rs_range){first, w->cells[0].end};
    }
    return span;
}

/* There are more planes than a processor's own prefetcher follows, so this prefetches the next row's same slice. */
static void prefetch_next_row(const rs_tensor *t, const rs_slice2d *slice) {
    if (slice->horizontal.step[RS_SRC] != rs_size(t->type)) return;
    const int64_t bytes = slice->horizontal.n * rs_size(t->type), next = slice->start.offset + t->strides[RS_HEAD_H];
    for (int64_t k = 0; k < slice->vertical.n; k++)
        for (int64_t i = 0; i < bytes + RS_CACHE_LINE - 1; i += RS_CACHE_LINE)
            prefetch_later(t->data, next + k * slice->vertical.step[RS_SRC] + i);
}

/* Each part of row y that some window has is made float32 once, in a tile, and is mixed from there into all of them. */
static void mix_row(const masking *m, const rs_score_reader *reader, window *windows, int count, int64_t y,
                    rs_score_tile *tile) {
    enum { MOST_CHANNELS = 32 };
    const rs_tensor *t = reader->source;
    const int64_t channels = t->shape[RS_HEAD_C];
    rs_slice2d slice;
    for (rs_range span = next_span(windows, count, y, 0); length_of(span);
         span = next_span(windows, count, y, span.end)) {
        slice.horizontal =
            run_along(t, RS_HEAD_W, span.first, rs_min(length_of(span), reader->capacity / MOST_CHANNELS));
        span.end = span.first + slice.horizontal.n;
        for (int64_t c = 0; c < channels; c += slice.vertical.n) {
            const int64_t index[] = {y, span.first, c};
            slice.vertical = run_along(t, RS_HEAD_C, c, MOST_CHANNELS);
            slice.start = (rs_point){.constant = t->scaled_axis < 0 ? 0 : index[t->scaled_axis]};
            for (int axis = 0; axis < 3; axis++) slice.start.offset += rs_offset_of_index(t, axis, index[axis]);
            prefetch_next_row(t, &slice);
            const rs_scores rows = t->type == RS_F32 && slice.horizontal.step[RS_SRC] == sizeof(float)
                                       ? rs_scores_in_place(reader, &slice)
                                       : rs_scores_in_tile(reader, &slice, slice.horizontal.n, tile);
            for (window *w = windows; w < windows + count; w++) {
                const int64_t first = rs_max(span.first, w->cells[0].first), end = rs_min(span.end, w->cells[0].end);
                if (y < w->cells[1].first || y >= w->cells[1].end || first >= end) continue;
                float *mix = w->mix + (y - w->cells[1].first) * length_of(w->cells[0]) + (first - w->cells[0].first);
                const uint8_t *part = rows.data + (first - span.first) * (int64_t)sizeof(float);
                add_rows(mix, &(rs_scores){part, end - first, rows.rows, rows.pitch},
                         m->coefficients + w->detection * channels + c);
            }
        }
    }
}

/* Sampling */

/* A row of a mix, at each of the mask's columns. */
typedef struct {
    int64_t row; /* of the prototypes; or -1 */
    float *values;
    uint8_t *positive;
} stretched_row;

typedef struct {
    int64_t width, padded; /* of the mask; and that as a multiple of COLUMNS */
    rs_range cells;        /* the columns of the prototypes that are some pixel's low tap */
    int64_t last_cell;     /* of the window */
    int32_t *ends;         /* for each of those cells, where its pixels end */
    int32_t *edges;        /* room for a list of the groups of COLUMNS in which the two rows differ */
    float *weights;        /* for each pixel */
    stretched_row rows[2];
} sampler;

static void compare_row(const float *restrict values, int64_t n, uint8_t *restrict positive) {
    for (int64_t x = 0; x < n; x++) positive[x] = values[x] > 0;
}

/* Each cell writes whole vectors, of which the next cell overwrites what is too much. */
static void stretch(const sampler *s, const window *w, int64_t row, stretched_row *to) {
    const float *mix = w->mix + (row - w->cells[1].first) * length_of(w->cells[0]), *weights = s->weights;
    float *values = to->values;
    const rs_range cells = {s->cells.first - w->cells[0].first, s->cells.end - w->cells[0].first};
    const int64_t last = s->last_cell - w->cells[0].first;
    const int32_t *ends = s->ends;
    for (int64_t cell = cells.first, x = 0; cell < cells.end; cell++) {
        const float left = mix[cell], rise = mix[rs_min(cell + 1, last)] - left;
        const int64_t end = *ends++;
        do *(rs_floats *)(values + x) = left + rise * *(const rs_floats *)(weights + x);
        while ((x += RS_LANES) < end);
        x = end;
    }
    compare_row(values, s->padded, to->positive);
    to->row = row;
}

RS_INLINE void blend_columns(const float *restrict top, const float *restrict bottom, float weight,
                             uint8_t *restrict mask) {
    _Pragma("GCC unroll 1") for (int x = 0; x < COLUMNS; x++) mask[x] = top[x] + (bottom[x] - top[x]) * weight > 0;
}

/* Writes `count` rows that lie between the two stretched ones. Where those agree, the rows between them do too. A row's
 * last columns run over into the next, which is written after it. */
static void blend(const sampler *s, const float *weights, int64_t count, uint8_t *mask) {
    const stretched_row top = s->rows[0], bottom = s->rows[1];
    const int64_t width = s->width;
    int32_t *const edges = s->edges, *end = edges;
    for (int32_t x = 0; x < width; x += COLUMNS) {
        uint64_t above[2], below[2];
        memcpy(above, top.positive + x, COLUMNS), memcpy(below, bottom.positive + x, COLUMNS);
        *end = x;
        end += (above[0] != below[0]) | (above[1] != below[1]);
    }
    for (int64_t y = 0; y < count; y++, mask += width) {
        for (int64_t x = 0; x < width; x += RS_CACHE_LINE)
            prefetch_write(mask + x, rs_cpu_tuning.stores_ahead, RS_CACHE_LINE);
        memcpy(mask, top.positive, (size_t)width);
        for (const int32_t *x = edges; x < end; x++)
            blend_columns(top.values + *x, bottom.values + *x, weights[y], mask + *x);
    }
}

/* Gives the memory that its arrays lie in, or NULL. */
static void *open_sampler(const rs_call *call, const masking *m, const window *w, sampler *s) {
    s->width = length_of(w->pixels[0]), s->padded = rs_round_up(s->width, COLUMNS);
    s->cells = (rs_range){tap_at(m->along, w->pixels[0].first).low, tap_at(m->along, w->pixels[0].end - 1).low + 1};
    s->last_cell = w->cells[0].end - 1;
    const int64_t room = s->padded + RS_LANES, indices = length_of(s->cells) + s->padded / COLUMNS;
    const int64_t bytes = room * (int64_t)(3 * sizeof(float) + 2) + indices * (int64_t)sizeof(int32_t);
    s->weights = rs_allocate(call, bytes, 1);
    if (!s->weights) return NULL;
    memset(s->weights, 0, (size_t)bytes);
    s->ends = (int32_t *)(s->weights + 3 * room), s->edges = s->ends + length_of(s->cells);
    for (int i = 0; i < 2; i++)
        s->rows[i] = (stretched_row){-1, s->weights + (i + 1) * room, (uint8_t *)(s->ends + indices) + i * room};
    for (int64_t x = 0; x < s->width; x++) {
        const tap t = tap_at(m->along, w->pixels[0].first + x);
        s->weights[x] = t.weight;
        s->ends[t.low - s->cells.first] = (int32_t)x + 1;
    }
    for (int64_t i = 1; i < length_of(s->cells); i++) s->ends[i] = (int32_t)rs_max(s->ends[i], s->ends[i - 1]);
    return s->weights;
}

static void sample(rs_call *call, const masking *m, const window *w) {
    enum { MOST_ROWS = 32 }; /* that are written side by side */
    const rs_range rows = w->pixels[1];
    uint8_t *mask = m->result->masks[w->detection] =
        rs_allocate(call, length_of(w->pixels[0]) * length_of(rows) + COLUMNS, 1);
    sampler s;
    void *memory = mask && length_of(w->cells[0]) ? open_sampler(call, m, w, &s) : NULL;
    for (int64_t y = rows.first, count; memory && y < rows.end && rs_goes_on(call); y += count) {
        const int64_t low = tap_at(&m->along[1], y).low, high = rs_min(low + 1, w->cells[1].end - 1);
        float weights[MOST_ROWS];
        for (count = 0; count < MOST_ROWS && y + count < rows.end; count++) {
            const tap t = tap_at(&m->along[1], y + count);
            if (t.low != low) break;
            weights[count] = t.weight;
        }
        if (s.rows[0].row != low && s.rows[1].row == low) {
            const stretched_row spare = s.rows[0];
            s.rows[0] = s.rows[1], s.rows[1] = spare;
        }
        if (s.rows[0].row != low) stretch(&s, w, low, &s.rows[0]);
        if (s.rows[1].row != high) stretch(&s, w, high, &s.rows[1]);
        blend(&s, weights, count, mask + (y - rows.first) * s.width);
    }
    free(memory);
}

/* Groups of detections */

/* A group's mixes are made together, so that the prototypes are read once for them all. They fit a second-level cache
 * or are not much larger, and the group's windows lie in scratch memory beside the tile. */
enum { GROUP_CELLS = 1 << 17, GROUP_WINDOWS = 64 };

typedef struct {
    rs_score_tile tile;
    window windows[GROUP_WINDOWS];
} group_memory;

_Static_assert(sizeof(group_memory) <= RS_SCRATCH_BYTES, "it is a thread's scratch");

static int64_t count_cells(const window *w) { return length_of(w->cells[0]) * length_of(w->cells[1]); }

static void make_masks(void *context, int64_t first, int64_t end, rs_worker worker) {
    const masking *m = context;
    rs_call call = rs_call_on(m->decoding->call, worker);
    group_memory *group = worker.scratch;
    window *windows = group->windows;
    rs_channel_range channels = m->decoding->heads->prototypes;
    rs_head head;
    rs_next_head(m->decoding, &channels, &head);
    const rs_score_reader reader = rs_open_real_reader(&call, &head.tensor);
    for (int count; first < end && rs_goes_on(&call); first += count) {
        int64_t cells = 0;
        rs_range rows = {INT64_MAX, 0};
        for (count = 0; count < GROUP_WINDOWS && first + count < end && cells < GROUP_CELLS; count++) {
            const window *w = &windows[count];
            windows[count] = window_of(m, first + count);
            cells += count_cells(w);
            if (count_cells(w))
                rows = (rs_range){rs_min(rows.first, w->cells[1].first), rs_max(rows.end, w->cells[1].end)};
        }
        float *mixes = rs_allocate(&call, cells, sizeof(float));
        if (!mixes) return;
        memset(mixes, 0, (size_t)cells * sizeof(float));
        for (int k = 0; k < count; k++) windows[k].mix = k ? windows[k - 1].mix + count_cells(&windows[k - 1]) : mixes;
        for (int64_t y = rows.first; y < rows.end && rs_goes_on(&call); y++)
            mix_row(m, &reader, windows, count, y, &group->tile);
        for (int k = 0; k < count && rs_goes_on(&call); k++) sample(&call, m, &windows[k]);
        free(mixes);
    }
}

void rs_make_masks(const rs_image_context *d, const float *coefficients, rs_image_result *result) {
    const double cycles_per_product = 0.25, cycles_per_pixel = 0.25;
    const int64_t *length = d->heads->output[d->heads->prototypes.output].length;
    masking m = {.decoding = d, .coefficients = coefficients, .result = result};
    for (int i = 0; i < 2; i++) {
        const int side = i ? RS_VERTICAL : RS_HORIZONTAL;
        const int64_t cells = length[i ? RS_AXIS_H : RS_AXIS_W];
        const double per_pixel = (double)cells / (double)d->heads->request->canvas[side]; /* of the input */
        const double step = (double)d->sides[side].scaled / (double)d->sides[side].length * per_pixel;
        m.along[i] = (sampling){(double)d->sides[side].corner * per_pixel + step / 2 - 0.5, step, cells};
    }
    double cycles = 0;
    for (int64_t k = 0; k < result->count; k++) {
        const window w = window_of(&m, k);
        cycles += (double)count_cells(&w) * (double)length[RS_AXIS_C] * cycles_per_product;
        cycles += (double)(length_of(w.pixels[0]) * length_of(w.pixels[1])) * cycles_per_pixel;
    }
    const int threads = (int)rs_min(rs_threads_worth(d->call, cycles), result->count);
    if (d->call->plan) rs_append(d->call->plan, "\nmasks, threads %d\n", threads);
    rs_pool_run(make_masks, &m, result->count, rs_split_among(threads, result->count), d->call->worker);
}
