/* The sink that encodes the result into a frame. Rows that are RGB bytes already are encoded where they lie. Any
 * others, and the border, are first written by an ordinary job to a few staged rows. */
#include "../plan/costs.h"
#include "../source/writing.h"
#include "sink.h"

/* The result's axes. */
enum { ROWS, COLUMNS, COLOURS };

/* The item's jobs: for `staged_rows` of its rectangle, for one of them, and for one row above or below it. */
enum { WHOLE_RUN, ONE_ROW, BORDER_ROW };

/* Where the rectangle's elements lie: in a row block, or without a producer in the source. */
static rs_rgb_rows layout_of_source(const rs_conversion *c, const rs_item *item) {
    const rs_axis *axis = c->request.axis;
    if (!c->producer)
        return (rs_rgb_rows){item->source->data, axis[COLUMNS].stride[RS_SRC], axis[COLOURS].stride[RS_SRC],
                             .pitch = axis[ROWS].stride[RS_SRC]};
    const int64_t size = c->request.itemsize[RS_SRC];
    return (rs_rgb_rows){NULL, c->image.channels * size, c->image.planes > 1 ? item->row_block.plane_step : size,
                         .pitch = item->row_block.pitch};
}

/* The rows that are staged at a time, which are whole pairs. */
static int64_t staged_rows(const rs_conversion *c, const rs_item *item) {
    /* Staged rows stay in the L1 cache, but a job should be worth starting. A transposed source needs whole squares. */
    enum { STAGED_BYTES = 12 << 10, TRANSPOSED_ROWS = 32 };
    const rs_rgb_rows source = layout_of_source(c, item);
    const int64_t most = c->producer ? rs_max(item->block_rows, 1) : rs_full_length(&c->request.axis[ROWS]);
    const bool transposed = source.pitch && rs_abs(source.pitch) < rs_abs(source.pixel_step);
    const int64_t pairs = rs_max(STAGED_BYTES / (6 * rs_full_length(&c->request.axis[COLUMNS])), 1);
    return rs_min(transposed ? TRANSPOSED_ROWS : 2 * pairs, rs_round_up(most, 2));
}

/* Staged rows have their colours in the source's order, so that the job need not rearrange them. */
static rs_rgb_rows layout_of_staging(const rs_conversion *c, const rs_item *item) {
    const rs_rgb_rows source = layout_of_source(c, item);
    const int64_t width = rs_full_length(&c->request.axis[COLUMNS]), size = c->request.itemsize[RS_SRC];
    if (source.pixel_step == 3 * size && rs_abs(source.colour_step) == size)
        return (rs_rgb_rows){NULL, 3, source.colour_step < 0 ? -1 : 1, .pitch = 3 * width};
    return (rs_rgb_rows){NULL, 1, rs_round_up(staged_rows(c, item) * width, RS_CACHE_LINE), .pitch = width};
}

static bool can_encode_in_place(const rs_conversion *c, const rs_item *item, rs_settings settings) {
    return settings.kernels && !c->formula && c->request.axis[COLOURS].length == 3 &&
           item->extent.length[RS_HORIZONTAL] == rs_full_length(&c->request.axis[COLUMNS]) &&
           rs_is_readable_rgb(layout_of_source(c, item));
}

/* Finds the job for so many rows of the rectangle, with the border beside them. If `rows` is 0, the job writes one row
 * of border. */
static rs_entry *find_job(const rs_item *item, int64_t rows, int64_t runs, rs_settings settings, rs_request *r) {
    const rs_conversion *c = item->source->conversion;
    const rs_rgb_rows source = layout_of_source(c, item), staging = layout_of_staging(c, item);
    rs_request_for_item(c, &item->extent, r);
    r->axis[ROWS] = (rs_axis){.length = rows, .before = !rows, .stride = {source.pitch, staging.pitch}};
    r->axis[COLUMNS].stride[RS_SRC] = source.pixel_step, r->axis[COLUMNS].stride[RS_DST] = staging.pixel_step;
    r->axis[COLOURS].stride[RS_SRC] = source.colour_step, r->axis[COLOURS].stride[RS_DST] = staging.colour_step;
    return rs_cached_job(r, item->operands.formula, settings, (rs_use){.runs = (double)rs_max(runs, 1)});
}

double rs_prepare_yuv_sink(const rs_conversion *c, rs_item *item, rs_settings settings, rs_request *request) {
    const int64_t height = rs_full_length(&c->request.axis[ROWS]), width = rs_full_length(&c->request.axis[COLUMNS]);
    const int64_t inside = item->extent.length[RS_VERTICAL], run = staged_rows(c, item);
    const bool in_place = inside && can_encode_in_place(c, item, settings);
    const int64_t rows[] = {[WHOLE_RUN] = run, [ONE_ROW] = 1, [BORDER_ROW] = 0};
    /* A row is staged singly only where a pair is cut: by a border, or by the end of a row block or a run. */
    const bool wanted[] = {inside && !in_place, inside && (!in_place || inside < height), inside < height};
    const int64_t runs[] = {inside / run, inside % run, height - inside};
    double cost = (double)height * (double)width * RS_ENCODED_PIXEL_COST;
    if (!c->producer) item->block_rows = run;
    for (int k = WHOLE_RUN; k <= BORDER_ROW; k++) {
        if (!wanted[k]) continue;
        item->job[k] = find_job(item, rows[k], runs[k], settings, request);
        if (!item->job[k]) return -1;
        cost += ((const rs_job *)item->job[k]->value)->run_cost * (double)runs[k];
        item->staging_bytes = 3 * rs_round_up(run * width, RS_CACHE_LINE);
    }
    return cost;
}

/* What one thread needs to write its rows of the frame. */
typedef struct {
    const rs_sink_args *args;
    const rs_yuv *frame;
    rs_rgb_rows staging;
    int64_t run;
} writer;

/* Has a job write `count` rows from y to the staged rows, and encodes those once their last pair is whole. */
static void stage_rows(const writer *w, int job, const uint8_t *src, int64_t y, int64_t count) {
    const rs_item *item = w->args->item;
    const rs_request *request = &item->source->conversion->request;
    const int64_t waiting = y % 2;
    int64_t origin[RS_OPERANDS] = {0};
    rs_advance_origin(request, ROWS, y, origin);
    rs_operands operands = item->operands;
    operands.src = src;
    operands.dst = (uint8_t *)w->staging.red + waiting * w->staging.pitch;
    if (request->border_axis == ROWS) operands.border += y * request->border_stride;
    rs_run_at(((const rs_job *)item->job[job]->value)->plans, &operands, origin, w->args->worker);
    if ((y + count) % 2 && y + count < w->frame->length[RS_VERTICAL]) return;
    rs_rgb_rows staged = w->staging;
    if (src && !w->args->row_source) {
        /* Memory would be idle while rows are encoded from the cache, so the source's next rows are prefetched. */
        const uintptr_t next = (uintptr_t)src + (uintptr_t)(count * request->axis[ROWS].stride[RS_SRC]);
        staged.ahead = (intptr_t)(next - (uintptr_t)staged.red);
        staged.ahead_step = request->axis[COLOURS].stride[RS_SRC] - staged.colour_step;
    }
    rs_encode_rows(w->args->kernels, w->frame, y - waiting, count + waiting, staged, w->args->worker);
}

static void write_border(const writer *w, int64_t first, int64_t end) {
    for (int64_t y = first; y < end && !rs_must_stop(w->args->worker); y++) stage_rows(w, BORDER_ROW, NULL, y, 1);
}

/* Writes rows [first, end) of the frame, which `source` holds. */
static void write_rows(const writer *w, rs_rgb_rows source, int64_t first, int64_t end) {
    const bool in_place = !w->args->item->job[WHOLE_RUN];
    const int64_t paired_end = end == w->frame->length[RS_VERTICAL] ? end : end / 2 * 2;
    for (int64_t y = first, count; y < end; y += count) {
        rs_rgb_rows rows = source;
        rows.red += (y - first) * source.pitch;
        if (y % 2 == 0 && in_place && y < paired_end) {
            count = paired_end - y;
            rs_encode_rows(w->args->kernels, w->frame, y, count, rows, w->args->worker);
        } else {
            count = y % 2 == 0 && !in_place && end - y >= w->run ? w->run : 1;
            stage_rows(w, count > 1 ? WHOLE_RUN : ONE_ROW, rows.red, y, count);
        }
    }
}

void rs_yuv_sink(const rs_sink_args *args, int64_t first, int64_t end) {
    const rs_item *item = args->item;
    const rs_conversion *c = item->source->conversion;
    rs_row_source *row_source = args->row_source;
    const rs_rgb_rows source = layout_of_source(c, item);
    writer w = {args, item->source->frame, layout_of_staging(c, item), staged_rows(c, item)};
    if (args->staging) w.staging.red = args->staging + (w.staging.colour_step < 0 ? 2 : 0);

    const int64_t top = c->request.axis[ROWS].before + item->extent.start[RS_VERTICAL];
    const int64_t inside = rs_clamp(top, first, end),
                  below = rs_clamp(top + item->extent.length[RS_VERTICAL], first, end);
    write_border(&w, first, inside);
    if (row_source && row_source->begin && inside < below) row_source->begin(row_source, inside - top, below - top);
    for (int64_t y = inside, count; y < below && !rs_must_stop(args->worker); y += count) {
        rs_rgb_rows rows = source;
        count = rs_min(item->block_rows, below - y);
        if (row_source) {
            row_source->make(row_source, y - top, count, args->row_block);
            rows.red = args->row_block.data;
        } else {
            count -= y % 2 && count > 1; /* so that the next block starts a pair */
            rows.red += (y - top) * source.pitch;
            rows.ahead = 2 * source.pitch;
        }
        write_rows(&w, rows, y, y + count);
    }
    if (!rs_must_stop(args->worker)) write_border(&w, below, end);
}
