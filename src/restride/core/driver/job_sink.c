#include "sink.h"

/* The item's two jobs. */
enum { WHOLE_RUN, LAST_RUN };

/* The rows that a job takes in one run. If H is blocked in the result, the rows are unevenly spaced, and so go one at
 * a time. */
static int64_t rows_of_run(const rs_conversion *c, const rs_item *item) {
    return c->request.blocks[RS_DST].axis == c->side_axis[RS_VERTICAL] ? 1 : item->block_rows;
}

/* The request for so many rows of a row block. */
static void request_rows(const rs_conversion *c, const rs_item *item, int64_t rows, rs_request *r) {
    const int vertical = c->side_axis[RS_VERTICAL], horizontal = c->side_axis[RS_HORIZONTAL];
    rs_request_for_item(c, &item->extent, r);
    r->coverage = RS_ONLY_INTERIOR;
    for (int axis = 0; axis < r->rank; axis++)
        if (rs_is_outer_axis(c, axis) || axis == vertical) rs_single_out(&r->axis[axis]);
    r->axis[vertical].length = rows;
    r->axis[vertical].stride[RS_SRC] = item->row_block.pitch;
    const int64_t size = r->itemsize[RS_SRC];
    r->axis[horizontal].stride[RS_SRC] = c->image.channels * size;
    r->axis[c->inner_axis].stride[RS_SRC] = c->image.planes > 1 ? item->row_block.plane_step : size;
}

double rs_prepare_job_sink(const rs_conversion *c, rs_item *item, rs_settings settings, rs_request *request) {
    const int64_t height = item->extent.length[RS_VERTICAL], rows = rows_of_run(c, item);
    request_rows(c, item, rows, request);
    const rs_use whole_runs = {.runs = (double)(c->images * (height / rows))};
    item->job[WHOLE_RUN] = rs_cached_job(request, item->operands.formula, settings, whole_runs);
    if (!item->job[WHOLE_RUN]) return -1;
    if (height % rows) {
        request_rows(c, item, height % rows, request);
        item->job[LAST_RUN] =
            rs_cached_job(request, item->operands.formula, settings, (rs_use){.runs = (double)c->images});
        if (!item->job[LAST_RUN]) return -1;
    }
    const rs_job *job = item->job[WHOLE_RUN]->value;
    return job->cost * (double)height / (double)rows;
}

void rs_job_sink(const rs_sink_args *args, int64_t first, int64_t end) {
    const rs_conversion *c = args->item->source->conversion;
    const rs_item *item = args->item;
    const int64_t top = rs_start_in_result(args, RS_VERTICAL), run_rows = rows_of_run(c, item);
    rs_operands operands = item->operands;
    for (int64_t y = first; y < end && !rs_must_stop(args->worker); y += item->block_rows) {
        const int64_t rows = rs_min(item->block_rows, end - y);
        const rs_job *job = item->job[rows < run_rows ? LAST_RUN : WHOLE_RUN]->value;
        args->row_source->make(args->row_source, y, rows, args->row_block);
        for (int64_t row = 0; row < rows; row += run_rows) {
            int64_t at[RS_OPERANDS];
            memcpy(at, args->origin, sizeof at);
            rs_advance_origin(&c->request, c->side_axis[RS_VERTICAL], top + y + row, at);
            operands.src = rs_row_at(args->row_block, 0, row);
            rs_run_at(job->plans, &operands, at, args->worker);
        }
    }
}
