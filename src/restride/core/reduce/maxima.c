#include "maxima.h"

/* Planning */

/* Transposing a row costs about 4 cycles a vector, and searching it about 25 cycles however short it is. With a
 * threshold, few rows need the search, so shorter ones count as long. */
enum { LONG_ROW_BYTES = 128, LONG_ROW = 48 };

/* A transpose takes all of a short row at once. With this many rows, a tile is still two vectors wide. */
enum { TALLEST_TILE = RS_SCORE_TILE_BYTES / (2 * RS_WIDEST_VECTOR) };

static bool reads_by_rows(const rs_maxima *m, rs_loop outer, rs_loop inner) {
    const int64_t vector = RS_WIDEST_VECTOR / m->reader->size;
    if (outer.n < vector) return inner.n > outer.n;
    const int64_t long_row =
        rs_is_threshold(m->threshold) ? vector : rs_max(LONG_ROW, LONG_ROW_BYTES / m->reader->size);
    return inner.n >= long_row && (uint64_t)rs_abs(inner.step[RS_SRC]) - 1 < (uint64_t)rs_abs(outer.step[RS_SRC]) - 1;
}

static int64_t positions_by_rows(const rs_maxima *m, rs_loop outer, rs_loop inner) {
    const rs_score_reader *r = m->reader;
    const int64_t most = RS_GROUP_BYTES / sizeof(int32_t);
    /* The kernel reads four long rows at once. */
    if (rs_lies_dense(r, inner)) {
        const int64_t rows = rs_min(most, r->call->chunk_size / m->length);
        return rows >= 2 || outer.n >= 16 ? rs_round_up(rs_max(rows, 1), 4) : 1;
    }
    /* Positions that lie between the elements of a row are read with it. */
    if (rs_abs(outer.step[RS_SRC]) < rs_abs(inner.step[RS_SRC])) return RS_WIDEST_VECTOR / r->size;
    return rs_max(1, rs_min(most, r->capacity / inner.n));
}

static int64_t positions_by_columns(const rs_maxima *m, rs_loop outer, rs_loop inner) {
    const rs_score_reader *r = m->reader;
    const int64_t vector = RS_WIDEST_VECTOR / r->size;
    int64_t most = rs_min(RS_LONGEST_GROUP, RS_GROUP_BYTES / r->size);
    /* Rows that lie dense are read eight at a time; those that do not are transposed. */
    const int64_t rows = rs_min(inner.n, outer.step[RS_SRC] == rs_size(r->source->type) ? 8 : TALLEST_TILE);
    if (!rs_lies_dense(r, outer)) most = rs_min(most, r->capacity / rows / vector * vector);
    return outer.n <= most ? outer.n : rs_round_up(rs_ceil_div(outer.n, rs_ceil_div(outer.n, most)), vector);
}

void rs_plan_maxima(rs_maxima *m, const rs_score_reader *r, uint32_t inner_axes, const int64_t *flat_step,
                    float threshold) {
    const rs_tensor *source = r->source;
    const int64_t vector = RS_WIDEST_VECTOR / r->size;
    rs_nests *const as_indexed = &m->inner[false], *const as_stored = &m->inner[true];
    m->reader = r;
    m->threshold = threshold;
    m->length = rs_count_elements(source, inner_axes);
    m->groups = 0;
    rs_make_nests(source, rs_all_axes(source) & ~inner_axes, flat_step, RS_AS_STORED, &m->outer);
    rs_make_nests(source, inner_axes, flat_step, RS_AS_INDEXED, as_indexed);
    rs_make_nests(source, inner_axes, flat_step, RS_AS_STORED, as_stored);
    for (int i = 0; i < as_stored->parts; i++) rs_move_long_loop_inward(&as_stored->part[i], 0, vector);

    for (int i = 0; i < m->outer.parts; i++) {
        struct rs_group_plan *plan = &m->plan[i];
        rs_nest *nest = &m->outer.part[i];
        rs_move_long_loop_inward(nest, 0, RS_BLOCK128 / r->size);
        const rs_loop outer = nest->loop[0];
        plan->by_rows = reads_by_rows(m, outer, as_stored->part[0].loop[0]);
        const rs_loop inner = m->inner[plan->by_rows].part[0].loop[0];
        plan->positions = (plan->by_rows ? positions_by_rows : positions_by_columns)(m, outer, inner);
        plan->groups = rs_ceil_div(outer.n, plan->positions) * rs_nest_iterations(nest, 1);
        m->groups += plan->groups;
    }

    const bool by_rows = m->plan[0].by_rows;
    const rs_loop horizontal = (by_rows ? as_stored : &m->outer)->part[0].loop[0];
    const bool in_place = rs_lies_dense(r, horizontal) && (by_rows || horizontal.n >= vector);
    const double cost = rs_reading_cost(r, in_place, rs_count_elements(source, rs_all_axes(source)));
    m->threads = (int)rs_min(rs_threads_worth(r->call, cost), m->groups);
    if (r->call->plan) rs_describe_reading(r, by_rows ? "rows" : "columns", in_place, m->threads);
}

/* One group */

typedef struct {
    rs_call *call;
    const rs_score_reader *reader;
    rs_group_memory *memory;
    rs_point start;
    rs_loop positions;
    float threshold; /* a score, even if all maxima are wanted */
} group;

/* Where an iteration of an inner loop begins, for the group's first position. */
static rs_point start_of(const group *b, rs_point run, rs_loop inner, int64_t iteration) {
    const rs_point point = rs_moved(run, &inner, iteration);
    return (rs_point){point.offset + b->start.offset, point.flat_index + b->start.flat_index,
                      point.constant + b->start.constant};
}

static void fill_with_threshold(const group *b, uint8_t *scores, int64_t n) {
    const rs_type type = b->reader->type;
    uint8_t word[sizeof(uint32_t)];
    for (int i = 0; i * b->reader->size < (int)sizeof word; i++) rs_set_score(type, word, i, b->threshold);
    for (int64_t i = 0, bytes = n * b->reader->size; i < bytes; i += sizeof word) memcpy(scores + i, word, sizeof word);
}

static void begin_merging(const group *b) {
    fill_with_threshold(b, b->memory->best, b->positions.n);
    memset(b->memory->labels, 0, (size_t)b->positions.n * sizeof(int64_t));
}

RS_INLINE void merge(rs_type type, rs_group_memory *memory, int64_t i, float score, int64_t label) {
    const float best = rs_score_at(type, memory->best, i);
    if (score < best || (score == best && label >= memory->labels[i])) return;
    rs_set_score(type, memory->best, i, score);
    memory->labels[i] = label;
}

static void reduce_rows(const group *b, rs_point run, rs_loop inner) {
    const rs_score_reader *r = b->reader;
    const bool in_place = rs_lies_dense(r, inner);
    const int64_t width = in_place ? r->call->chunk_size : r->capacity / b->positions.n;
    int32_t *const index = b->memory->recent_labels.indices;
    for (int64_t iteration = 0; iteration < inner.n && rs_goes_on(b->call); iteration += width) {
        const rs_slice2d slice = {start_of(b, run, inner, iteration),
                                  rs_cut_loop(inner, rs_min(width, inner.n - iteration)), b->positions};
        const rs_scores scores = in_place ? rs_scores_in_place(r, &slice)
                                          : rs_scores_in_tile(r, &slice, slice.horizontal.n, &b->memory->tile);
        r->call->kernels->of[r->type].best_in_rows(&scores, b->threshold, index);
        for (int64_t i = 0; i < scores.rows; i++) {
            if (index[i] < 0) continue;
            const float score = rs_score_at(r->type, scores.data + i * scores.pitch, index[i]);
            merge(r->type, b->memory, i, score, run.flat_index + (iteration + index[i]) * inner.step[RS_FLAT]);
        }
    }
}

/* The column kernel's labels count rows, and are only as wide as the scores. So it works on one range of rows at a
 * time, whose true labels are evenly spaced. Most groups are one range, and need no merging. */
typedef struct {
    int64_t first_label, label_step, rows;
    bool merged; /* whether earlier ranges have been merged */
} row_range;

/* The number of positions, rounded up to whole vectors. */
static int64_t padded_width(const group *b) {
    const int64_t vector = RS_WIDEST_VECTOR / b->reader->size;
    return (b->positions.n + vector - 1) & -vector;
}

static void begin_row_range(const group *b, row_range *rows, int64_t first_label, int64_t label_step) {
    *rows = (row_range){first_label, label_step, 0, rows->merged};
    fill_with_threshold(b, b->memory->recent_best, padded_width(b));
    memset(b->memory->recent_labels.bytes, 0, (size_t)(padded_width(b) * b->reader->size));
}

static void merge_row_range(const group *b, row_range *rows) {
    const rs_type type = b->reader->type;
    if (!rows->merged) begin_merging(b);
    rows->merged = true;
    for (int64_t i = 0; i < b->positions.n; i++) {
        const int64_t row = rs_label_at(b->reader->size, b->memory->recent_labels.bytes, i);
        merge(type, b->memory, i, rs_score_at(type, b->memory->recent_best, i),
              rows->first_label + row * rows->label_step);
    }
}

/* If the slice's columns are pixels and few scores pass the threshold, scanning its memory, gaps included, is two to
 * three times as quick as transposing it. False if the slice must be transposed after all. */
static bool scan_sparse_pixels(const group *b, const rs_slice2d *slice, int64_t first_row) {
    enum { WIDEST_PIXEL = 128, PIXELS_PER_HIT = 8, SKIPS_AFTER_FAILING = 15 };
    const rs_score_reader *r = b->reader;
    rs_group_memory *memory = b->memory;
    const int64_t bytes = slice->horizontal.step[RS_SRC], pixel = bytes / r->size, channels = slice->vertical.n;
    if (!(b->threshold > rs_lowest_score(r->type)) || !rs_lies_dense(r, slice->vertical)) return false;
    if (bytes > WIDEST_PIXEL || bytes != pixel * r->size || pixel < channels) return false;
    if (memory->scans_to_skip > 0) return memory->scans_to_skip--, false;

    const uint8_t *scores = r->source->data + slice->start.offset;
    const int64_t n = (slice->horizontal.n - 1) * pixel + channels, enough = slice->horizontal.n / PIXELS_PER_HIT + 1;
    int64_t next = 0;
    const int64_t count =
        r->call->kernels->of[r->type].scan(scores, n, &next, b->threshold, memory->found.index, enough);
    if (next < n) return memory->scans_to_skip = SKIPS_AFTER_FAILING, false;
    for (int64_t k = 0; k < count; k++) {
        const uint32_t index = memory->found.index[k], i = index / (uint32_t)pixel, channel = index % (uint32_t)pixel;
        const float score = rs_score_at(r->type, scores, index);
        if (channel >= channels || !(score > rs_score_at(r->type, memory->recent_best, i))) continue;
        rs_set_score(r->type, memory->recent_best, i, score);
        rs_set_label(r->size, memory->recent_labels.bytes, i, first_row + channel);
    }
    return true;
}

static void reduce_columns(const group *b, rs_point run, rs_loop inner, row_range *rows) {
    const rs_score_reader *r = b->reader;
    const int64_t width = padded_width(b), longest_range = (int64_t)1 << rs_min(8 * r->size, 31);
    const bool in_place = rs_lies_dense(r, b->positions) && b->positions.n * r->size >= RS_WIDEST_VECTOR;
    const int64_t height = in_place ? rs_max(r->call->chunk_size / width & -8, 8) : r->capacity / width;
    for (int64_t iteration = 0, count; iteration < inner.n && rs_goes_on(b->call); iteration += count) {
        const int64_t label = run.flat_index + iteration * inner.step[RS_FLAT];
        const bool follows = label == rows->first_label + rows->rows * rows->label_step &&
                             (inner.step[RS_FLAT] == rows->label_step || inner.n == 1);
        if (!follows || rows->rows == longest_range) {
            if (rows->rows) merge_row_range(b, rows);
            begin_row_range(b, rows, label, inner.step[RS_FLAT]);
        }
        count = rs_min(rs_min(height, inner.n - iteration), longest_range - rows->rows);
        const rs_slice2d slice = {start_of(b, run, inner, iteration), b->positions, rs_cut_loop(inner, count)};
        if (in_place || !scan_sparse_pixels(b, &slice, rows->rows)) {
            rs_scores scores =
                in_place ? rs_scores_in_place(r, &slice) : rs_scores_in_tile(r, &slice, width, &b->memory->tile);
            if (!in_place) scores.n = width;
            r->call->kernels->of[r->type].best_in_columns(&scores, rows->rows, b->memory->recent_best,
                                                          b->memory->recent_labels.bytes);
        }
        rows->rows += count;
    }
}

/* The lowest label of a position whose element is not NaN, or -1. */
static int64_t first_number(const group *b, const rs_nests *inner, const uint8_t *position) {
    enum { RUN = 64 };
    int64_t first = INT64_MAX;
    for (const rs_nest *nest = inner->part; nest < inner->part + inner->parts; nest++) {
        const rs_loop loop = nest->loop[0];
        for (int64_t iteration = 0, iterations = rs_nest_iterations(nest, 1); iteration < iterations; iteration++) {
            rs_point point = rs_start_of_iteration(nest, 1, iteration);
            for (int64_t left = loop.n; left > 0 && point.flat_index < first && rs_goes_on(b->call); left -= RUN) {
                float v[RUN];
                const int64_t n = rs_min(left, RUN);
                int64_t i = 0;
                rs_read_floats(b->reader->source->type, position + point.offset, loop.step[RS_SRC], NULL, n, v, 1);
                while (i < n && v[i] != v[i]) i++;
                if (i < n) first = rs_min(first, point.flat_index + i * loop.step[RS_FLAT]);
                point = rs_moved(point, &loop, RUN);
            }
        }
    }
    return first < INT64_MAX ? first : -1;
}

/* The kernels leave label 0 both for -inf and for NaN, since neither is greater than the lowest threshold. This
 * corrects the positions that have no greater score, so that -inf beats NaN. */
static void tell_infinity_from_nan(const group *b, const rs_nests *inner, uint8_t *best, void *labels, int label_size) {
    const rs_tensor *source = b->reader->source;
    int any = 0;
    for (int64_t i = 0; i < b->positions.n; i++) any |= rs_score_at(RS_F32, best, i) == -INFINITY;
    for (int64_t i = 0; any && i < b->positions.n; i++) {
        if (rs_score_at(RS_F32, best, i) != -INFINITY) continue;
        const uint8_t *position = source->data + b->start.offset + i * b->positions.step[RS_SRC];
        float first;
        rs_read_floats(source->type, position, 0, NULL, 1, &first, 1);
        if (first == first) continue;
        const int64_t label = first_number(b, inner, position);
        if (label < 0) rs_set_score(RS_F32, best, i, first);
        else if (label_size == sizeof(int64_t)) ((int64_t *)labels)[i] = label;
        else rs_set_label(label_size, labels, i, label);
    }
}

rs_score_run rs_group_maxima(rs_call *call, const rs_maxima *m, int64_t number, rs_group_memory *memory) {
    const rs_score_reader *r = m->reader;
    const int part = number >= m->plan[0].groups;
    const struct rs_group_plan plan = m->plan[part];
    const rs_nest *outer = &m->outer.part[part];
    const rs_nests *inner = &m->inner[plan.by_rows];
    const bool has_threshold = rs_is_threshold(m->threshold);

    if (part) number -= m->plan[0].groups;
    const int64_t per_iteration = rs_ceil_div(outer->loop[0].n, plan.positions),
                  first = number % per_iteration * plan.positions;
    const group b = {
        .call = call,
        .reader = r,
        .memory = memory,
        .start = rs_moved(rs_start_of_iteration(outer, 1, number / per_iteration), &outer->loop[0], first),
        .positions = rs_cut_loop(outer->loop[0], rs_min(plan.positions, outer->loop[0].n - first)),
        .threshold = has_threshold ? m->threshold : rs_lowest_score(r->type),
    };

    row_range rows = {.first_label = -1, .merged = plan.by_rows};
    if (plan.by_rows) begin_merging(&b);
    for (const rs_nest *nest = inner->part; nest < inner->part + inner->parts; nest++) {
        for (int64_t iteration = 0, iterations = rs_nest_iterations(nest, 1);
             iteration < iterations && rs_goes_on(call); iteration++) {
            const rs_point run = rs_start_of_iteration(nest, 1, iteration);
            if (plan.by_rows) reduce_rows(&b, run, nest->loop[0]);
            else reduce_columns(&b, run, nest->loop[0], &rows);
        }
    }
    if (!rs_goes_on(call)) return (rs_score_run){0};
    if (rows.merged && rows.rows) merge_row_range(&b, &rows);

    uint8_t *const best = rows.merged ? memory->best : memory->recent_best;
    void *const labels = rows.merged ? (void *)memory->labels : memory->recent_labels.bytes;
    const int label_size = rows.merged ? (int)sizeof(int64_t) : r->size;
    if (!has_threshold && !rs_is_integer(r->source->type)) tell_infinity_from_nan(&b, inner, best, labels, label_size);
    return (rs_score_run){best, b.positions.n, b.start.flat_index, b.positions.n, b.positions.step[RS_FLAT],
                          0,    labels,        label_size};
}
