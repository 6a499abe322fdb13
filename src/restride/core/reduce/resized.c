/* argmax after a "linear" resize.
 *
 * An output lies between the least and the greatest of its cell's four corners. So the least corner of any class is a
 * threshold for that cell, and a class that is below it at all four corners cannot win there. Most classes are
 * therefore never resized, and where only one is left, its label is filled in. That is why this reads the source
 * itself, and not the rows of a resize.
 *
 * The canvas is made in column blocks, each of which needs up to RS_MOST_SOURCE_COLUMNS of the source. Each of those is
 * made in row blocks, whose outputs lie between the same two source rows, and each row block in tiles. */
#include <stdlib.h>

#include "../resize/taps.h"
#include "operations.h"
#include "reader.h"

enum { VERTICAL, HORIZONTAL };

/* The labels of a block this large stay in a first-level cache. */
enum { WIDEST_COLUMN_BLOCK = 1024, ROW_BLOCK_ROWS = 8 };

enum { COLUMN_WORDS = RS_MOST_SOURCE_COLUMNS / 64, PADDED_COLUMNS = RS_MOST_SOURCE_COLUMNS + 2 * 16 };

typedef struct {
    const rs_call *call;
    const rs_resized_argmax_request *request;
    rs_tensor unscaled; /* what is resized is the stored values */
    rs_nests images, classes;
    int64_t class_count;
    int64_t first[2], end[2]; /* the range of the canvas that the source covers */
    int64_t end_offset;       /* the offset at which the source's memory ends */
    bool in_place;            /* whether its rows are floats already */
} resize_context;

/* A thread's working memory. */
typedef struct {
    rs_score_tile tile;
    rs_call call;
    rs_two_taps taps;
    uint32_t labels[ROW_BLOCK_ROWS][WIDEST_COLUMN_BLOCK];

    /* The column block. Its last output is repeated, to fill a tile. */
    int64_t outputs, first_column, columns;
    int32_t column[WIDEST_COLUMN_BLOCK];
    float horizontal[WIDEST_COLUMN_BLOCK];
    uint16_t columns_of_tile[WIDEST_COLUMN_BLOCK / RS_OUTPUT_TILE_WIDTH][RS_MOST_SOURCE_COLUMNS / 16];

    /* The row block. */
    rs_class_rows rows;
    int64_t source_row[2];
    float cell_threshold[1 + PADDED_COLUMNS], column_threshold[PADDED_COLUMNS];
    int64_t candidate_count;

    /* These have room for every class. */
    float *copies[2]; /* of the source's last even row, and of its last odd one */
    int64_t copied_row[2];
    rs_candidate_class *candidates;
    uint32_t *tile_classes;
} workspace;

_Static_assert(sizeof(workspace) <= RS_SCRATCH_BYTES, "it must fit a thread's scratch");

/* Classes are taken this many at a time, which is a few milliseconds' work at most. */
enum { CLASS_STEP = 1024 };

/* rs_goes_on polls only once in several calls, which is too seldom if each follows a loop over very many classes. */
static bool goes_on(const resize_context *r, workspace *w) {
    return (r->class_count <= CLASS_STEP || !rs_must_stop(w->call.worker)) && rs_goes_on(&w->call);
}

/* The taps of `count` outputs, from this index of the canvas on. */
static void find_taps(const resize_context *r, int side, int64_t on_canvas, int64_t count, rs_two_taps *taps) {
    const rs_resized_axis s = r->request->side[side];
    const rs_scaling axis = {r->unscaled.shape[s.axis], s.scaled, 0, s.scaled};
    rs_find_two_taps(RS_EXACTLY, &axis, side == HORIZONTAL, on_canvas - s.corner, count, taps);
}

static void begin_column_block(const resize_context *r, workspace *w, int64_t first) {
    const int64_t most = rs_min(r->end[HORIZONTAL] - first, WIDEST_COLUMN_BLOCK);
    for (w->outputs = 0; w->outputs < most; w->outputs++) {
        const int64_t i = w->outputs % RS_FEW_OUTPUTS;
        if (!i) find_taps(r, HORIZONTAL, first + w->outputs, rs_min(RS_FEW_OUTPUTS, most - w->outputs), &w->taps);
        if (!w->outputs) w->first_column = w->taps.index[0][0];
        const int64_t columns = w->taps.index[1][i] - w->first_column + 1;
        if (columns > RS_MOST_SOURCE_COLUMNS) break;
        w->columns = columns;
        w->column[w->outputs] = (int32_t)(w->taps.index[0][i] - w->first_column);
        w->horizontal[w->outputs] = w->taps.t[i];
    }
    for (int64_t x = w->outputs; x % RS_OUTPUT_TILE_WIDTH; x++)
        w->column[x] = w->column[x - 1], w->horizontal[x] = w->horizontal[x - 1];
    memset(w->columns_of_tile, 0, (size_t)rs_ceil_div(w->outputs, RS_OUTPUT_TILE_WIDTH) * sizeof *w->columns_of_tile);
    for (int64_t x = 0; x < w->outputs; x++)
        for (int32_t column = w->column[x]; column <= w->column[x] + (w->horizontal[x] != 0); column++)
            w->columns_of_tile[x / RS_OUTPUT_TILE_WIDTH][column / 16] |= (uint16_t)(1 << column % 16);
    w->source_row[0] = w->copied_row[0] = w->copied_row[1] = -1;
    w->candidate_count = 0;
}

static int64_t pitch_of_copies(const resize_context *r) {
    return rs_round_up(
        rs_min(r->unscaled.shape[r->request->side[HORIZONTAL].axis], RS_MOST_SOURCE_COLUMNS) + RS_ROW_OVERREAD, 16);
}

/* Copies some evenly spaced columns of every class. `dst` is where those of class 0 go. */
static void copy_columns(const resize_context *r, workspace *w, int64_t offset, rs_loop columns, float *dst) {
    const rs_score_reader reader = rs_open_real_reader(r->call, &r->unscaled);
    const int64_t height = reader.capacity / columns.n, pitch = pitch_of_copies(r);
    for (const rs_nest *nest = r->classes.part; nest < r->classes.part + r->classes.parts; nest++) {
        const rs_loop run = nest->loop[0];
        for (int64_t iteration = 0; iteration < nest->loop[1].n; iteration++) {
            for (int64_t first = 0; first < run.n && rs_goes_on(&w->call); first += height) {
                rs_slice2d slice = {rs_moved(rs_start_of_iteration(nest, 1, iteration), &run, first), columns,
                                    rs_cut_loop(run, rs_min(height, run.n - first))};
                slice.start.offset += offset;
                const rs_scores s = rs_scores_in_tile(&reader, &slice, columns.n, &w->tile);
                for (int64_t i = 0; i < s.rows; i++)
                    memcpy(dst + (slice.start.flat_index + i * run.step[RS_FLAT]) * pitch, s.data + i * s.pitch,
                           (size_t)s.pitch);
            }
        }
    }
}

/* Makes row y of an image one of the row block's two source rows. */
static void read_row(const resize_context *r, workspace *w, int64_t image_offset, int which, int64_t y) {
    const rs_tensor *source = &r->unscaled;
    const int horizontal = r->request->side[HORIZONTAL].axis;
    const int64_t offset = image_offset + rs_offset_of_index(source, r->request->side[VERTICAL].axis, y);
    const int64_t class_step = source->strides[r->request->argmax.over];
    const int64_t read_end = (w->first_column + w->columns + RS_ROW_OVERREAD) * (int64_t)sizeof(float);
    if (r->in_place && offset + rs_max((r->class_count - 1) * class_step, 0) + read_end <= r->end_offset) {
        w->rows.row[which] = source->data + offset + w->first_column * (int64_t)sizeof(float);
        w->rows.pitch[which] = class_step;
        return;
    }
    w->rows.row[which] = (const uint8_t *)w->copies[y % 2];
    w->rows.pitch[which] = pitch_of_copies(r) * (int64_t)sizeof(float);
    if (w->copied_row[y % 2] == y) return;
    w->copied_row[y % 2] = y;
    const bool blocked = horizontal == source->block_axis;
    for (int64_t done = 0; done < w->columns;) {
        const int64_t x = w->first_column + done, left = w->columns - done;
        const rs_loop columns = {blocked ? rs_min(left, source->block - x % source->block) : left,
                                 {blocked ? rs_size(source->type) : source->strides[horizontal], 0, 0}};
        copy_columns(r, w, offset + rs_offset_of_index(source, horizontal, x), columns, w->copies[y % 2] + done);
        done += columns.n;
    }
}

/* Thresholds from any classes are valid. Those that were candidates in the last row block give high ones cheaply. */
static void find_candidates(const resize_context *r, workspace *w) {
    const rs_reducers *kernels = r->call->kernels;
    const int64_t n = w->columns, padded = rs_round_up(n, 16);
    const int64_t sampled_classes = r->call->plain ? 0 : w->candidate_count ? w->candidate_count : r->class_count;
    float *const cell_threshold = w->cell_threshold + 1;
    for (int64_t x = 0; x < padded; x++) cell_threshold[x] = -INFINITY;
    for (int64_t k = 0; k < sampled_classes && (k % CLASS_STEP || rs_goes_on(&w->call)); k++)
        kernels->raise_thresholds(&w->rows, w->candidate_count ? w->candidates[k].label : k, n, cell_threshold);
    /* A column belongs to two cells, and gets the lower of their thresholds. A class that could overflow to infinity
     * has a corner above the limit, and so is always a candidate. */
    const float limit = 0x1p100f;
    cell_threshold[-1] = limit;
    for (int64_t x = 0; x < n; x++) {
        const float threshold = cell_threshold[x - 1] < cell_threshold[x] ? cell_threshold[x - 1] : cell_threshold[x];
        w->column_threshold[x] = threshold < limit ? threshold : limit;
    }
    for (int64_t x = n; x < padded; x++) w->column_threshold[x] = INFINITY;
    w->candidate_count = 0;
    for (int64_t first = 0; first < r->class_count && rs_goes_on(&w->call); first += CLASS_STEP)
        w->candidate_count +=
            kernels->find_candidates(&w->rows, (rs_range){first, rs_min(first + CLASS_STEP, r->class_count)}, n,
                                     w->column_threshold, w->candidates + w->candidate_count);
}

RS_INLINE bool share_a_column(const uint16_t *a, const uint16_t *b) {
    uint64_t these[COLUMN_WORDS], those[COLUMN_WORDS], both = 0;
    memcpy(these, a, sizeof these);
    memcpy(those, b, sizeof those);
    for (int i = 0; i < COLUMN_WORDS; i++) both |= these[i] & those[i];
    return both;
}

static void label_row_block(const resize_context *r, workspace *w, const float *vertical, int64_t rows) {
    for (int64_t x = 0; x < w->outputs && goes_on(r, w); x += RS_OUTPUT_TILE_WIDTH) {
        int64_t count = 0;
        for (int64_t k = 0; k < w->candidate_count; k++) {
            w->tile_classes[count] = (uint32_t)w->candidates[k].label;
            count += share_a_column(w->candidates[k].columns, w->columns_of_tile[x / RS_OUTPUT_TILE_WIDTH]);
        }
        if (count != 1) {
            const rs_output_tile output_tile = {w->column + x, w->horizontal + x, vertical,
                                                rows,          &w->labels[0][x],  WIDEST_COLUMN_BLOCK};
            r->call->kernels->label_tile(&w->rows, w->tile_classes, count, &output_tile);
            continue;
        }
        /* A tile's only candidate has either set the thresholds, and so is not NaN, or is class 0. */
        const uint32_t label = w->tile_classes[0];
        for (int64_t y = 0; y < rows; y++)
            for (int i = 0; i < RS_OUTPUT_TILE_WIDTH; i++) w->labels[y][x + i] = label;
    }
}

static void store_row(const resize_context *r, rs_point image, int64_t y, int64_t x, const uint32_t *labels,
                      int64_t n) {
    const rs_argmax_request *a = &r->request->argmax;
    const int64_t vertical = a->dst_stride[r->request->side[VERTICAL].axis],
                  horizontal = a->dst_stride[r->request->side[HORIZONTAL].axis];
    rs_store_labels(labels, sizeof *labels, n, a->dst + image.flat_index + y * vertical + x * horizontal, a->label_size,
                    horizontal);
}

static void label_column_block(const resize_context *r, workspace *w, rs_point image, int64_t x, int64_t first_row,
                               int64_t end_row) {
    for (int64_t y = first_row, rows; y < end_row && rs_goes_on(&w->call); y += rows) {
        const int64_t most = rs_min(ROW_BLOCK_ROWS, end_row - y);
        find_taps(r, VERTICAL, y, most, &w->taps);
        const int64_t top = w->taps.index[0][0];
        for (rows = 1; rows < most && w->taps.index[0][rows] == top;) rows++;
        const int64_t bottom = w->taps.index[1][rows - 1];
        if (top != w->source_row[0] || bottom != w->source_row[1]) {
            read_row(r, w, image.offset, 0, w->source_row[0] = top);
            read_row(r, w, image.offset, 1, w->source_row[1] = bottom);
            find_candidates(r, w);
        }
        label_row_block(r, w, w->taps.t, rows);
        for (int64_t i = 0; i < rows && rs_goes_on(&w->call); i++)
            store_row(r, image, y + i, x, w->labels[i], w->outputs);
    }
}

static void clear_border(const resize_context *r, workspace *w, rs_point image, int64_t first_row, int64_t end_row) {
    const int64_t width = r->request->side[HORIZONTAL].canvas;
    memset(w->labels[0], 0, (size_t)rs_min(width, WIDEST_COLUMN_BLOCK) * sizeof(uint32_t));
    for (int64_t y = first_row; y < end_row && rs_goes_on(&w->call); y++) {
        const bool covered = y >= r->first[VERTICAL] && y < r->end[VERTICAL];
        const int64_t border[2][2] = {{0, covered ? r->first[HORIZONTAL] : 0},
                                      {covered ? r->end[HORIZONTAL] : 0, width}};
        for (int side = 0; side < 2; side++)
            for (int64_t x = border[side][0]; x < border[side][1]; x += WIDEST_COLUMN_BLOCK)
                store_row(r, image, y, x, w->labels[0], rs_min(WIDEST_COLUMN_BLOCK, border[side][1] - x));
    }
}

static void label_image(const resize_context *r, workspace *w, int64_t number, int64_t first_row, int64_t end_row) {
    const rs_tensor *source = &r->request->argmax.source;
    const int64_t in_first_part = rs_nest_iterations(&r->images.part[0], 0);
    const rs_point image = number < in_first_part
                               ? rs_start_of_iteration(&r->images.part[0], 0, number)
                               : rs_start_of_iteration(&r->images.part[1], 0, number - in_first_part);
    w->rows.zero_point = source->scales ? source->zero_points + image.constant : NULL;
    w->rows.scale = source->scales ? source->scales + image.constant : NULL;
    w->rows.constant_step = source->scaled_axis == r->request->argmax.over;
    clear_border(r, w, image, first_row, end_row);
    first_row = rs_max(first_row, r->first[VERTICAL]);
    end_row = rs_min(end_row, r->end[VERTICAL]);
    for (int64_t x = r->first[HORIZONTAL]; x < r->end[HORIZONTAL] && first_row < end_row && rs_goes_on(&w->call);
         x += w->outputs) {
        begin_column_block(r, w, x);
        label_column_block(r, w, image, x, first_row, end_row);
    }
}

/* The units are the rows of each canvas in turn. */
static void label_rows(void *context, int64_t first, int64_t end, rs_worker worker) {
    const resize_context *r = context;
    const int64_t height = r->request->side[VERTICAL].canvas, copied = r->class_count * pitch_of_copies(r);
    workspace *w = worker.scratch;
    w->call = rs_call_on(r->call, worker);
    /* The kernels read past the end of each row. Zeros there keep out subnormal numbers, which are slow. */
    w->copies[0] = calloc((size_t)r->class_count, 2 * (size_t)pitch_of_copies(r) * sizeof(float));
    w->candidates = rs_allocate(r->call, r->class_count, sizeof *w->candidates);
    w->tile_classes = rs_allocate(r->call, r->class_count, sizeof *w->tile_classes);
    if (w->copies[0]) w->copies[1] = w->copies[0] + copied;
    else rs_fail(r->call->worker, RS_NO_MEMORY);
    for (int64_t unit = first; unit < end && rs_goes_on(&w->call);) {
        const int64_t first_row = unit % height, rows = rs_min(height - first_row, end - unit);
        label_image(r, w, unit / height, first_row, first_row + rows);
        unit += rows;
    }
    free(w->copies[0]);
    free(w->candidates);
    free(w->tile_classes);
}

void rs_run_resized_argmax(rs_call *call, const rs_resized_argmax_request *request) {
    const rs_tensor *source = &request->argmax.source;
    const int over = request->argmax.over, vertical = request->side[VERTICAL].axis,
              horizontal = request->side[HORIZONTAL].axis;
    const uint32_t image_axes = rs_all_axes(source) & ~(1u << over | 1u << vertical | 1u << horizontal);
    const int64_t images = rs_count_elements(source, image_axes);
    if (!images) return;
    if (source->shape[over] > INT32_MAX) return rs_fail(call->worker, RS_NO_MEMORY);

    resize_context r = {.call = call, .request = request, .unscaled = *source, .class_count = source->shape[over]};
    int64_t label_step[RS_MAX_RANK];
    r.unscaled.scales = r.unscaled.zero_points = NULL;
    label_step[over] = 1;
    rs_make_nests(source, image_axes, request->argmax.dst_stride, RS_AS_STORED, &r.images);
    rs_make_nests(source, 1u << over, label_step, RS_AS_INDEXED, &r.classes);
    for (int side = 0; side < 2; side++) {
        const rs_resized_axis s = request->side[side];
        r.first[side] = rs_min(rs_max(s.corner, 0), s.canvas);
        r.end[side] = rs_max(rs_min(s.corner + s.scaled, s.canvas), r.first[side]);
    }
    r.in_place = source->type == RS_F32 && source->block_axis < 0 && source->strides[horizontal] == sizeof(float) &&
                 !call->plain;
    r.end_offset = sizeof(float);
    for (int axis = 0; axis < source->rank; axis++)
        r.end_offset += rs_max((source->shape[axis] - 1) * source->strides[axis], 0);

    /* Reading the source takes about half a cycle an element, and an output takes one if there are few candidates. */
    const int64_t units = images * request->side[VERTICAL].canvas;
    const double outputs = (double)units * (double)request->side[HORIZONTAL].canvas;
    const int threads = rs_threads_worth(call, outputs + 0.5 * (double)rs_count_elements(source, rs_all_axes(source)));
    if (call->plan)
        rs_append(call->plan, "candidate classes %s, threads %d", r.in_place ? "in place" : "widened", threads);
    /* A task's first row block takes thresholds from every class, which is slow, so there are few tasks. */
    rs_pool_run(label_rows, &r, units, (rs_split){threads, threads > 1 ? 2 * threads : 1}, call->worker);
}
