/* What all stages share: the pipeline that they form, and the rows that each holds for the next. */
#include "pipeline.h"
#include "../fpmode.h"
#include "../source/picks.h"
#include "../tuning.h"

static void begin_pipeline(rs_row_source *row_source, int64_t first, int64_t end) {
    const rs_pipeline *pipeline = (rs_pipeline *)row_source;
    rs_begin_rows(pipeline->last, pipeline->axis[RS_VERTICAL].first + first, pipeline->axis[RS_VERTICAL].first + end);
}

static void run_pipeline(rs_row_source *row_source, int64_t y, int64_t count, rs_rows out) {
    const rs_pipeline *pipeline = (rs_pipeline *)row_source;
    const rs_fpmode mode = pipeline->keeps_subnormals ? rs_fpmode_enter() : RS_FPMODE_DEFAULT;
    pipeline->last->make(pipeline->last, pipeline->axis[RS_VERTICAL].first + y, count, out);
    rs_fpmode_leave(mode);
}

static void print_stages(const rs_stage *stage, rs_text *text) {
    if (stage->input) {
        print_stages(stage->input, text);
        rs_append(text, "+");
    }
    if (stage->reader) stage->reader->print(stage->reader, text);
    else if (stage->picks) rs_print_picks(stage->name, stage->picks, text);
    else if (stage->input) rs_append(text, "%s[%s]", stage->name, stage->pipeline->context->kernels->name);
    else rs_append(text, "%s", stage->name);
}

static void print_pipeline(const rs_row_source *row_source, rs_text *text) {
    print_stages(((const rs_pipeline *)row_source)->last, text);
}

rs_pipeline *rs_new_pipeline(rs_row_context *context) {
    rs_pipeline *pipeline = rs_arena_alloc(&context->arena, 1, sizeof *pipeline);
    *pipeline = (rs_pipeline){{begin_pipeline, run_pipeline, print_pipeline}, .context = context};
    return pipeline;
}

void *rs_new_stage(rs_pipeline *pipeline, size_t size, const char *name, rs_stage *input, int64_t pixels,
                   int64_t itemsize) {
    rs_stage *stage = rs_arena_alloc(&pipeline->context->arena, 1, (int64_t)size);
    const int64_t pixel = pipeline->context->image.channels * itemsize;
    memset(stage, 0, size);
    *stage = (rs_stage){name, pipeline, input, {pixels, itemsize, 0, pixel, itemsize, pixels * pixel}, .batch = 1};
    return stage;
}

void rs_batch_short_rows(rs_stage *stage) {
    /* A batch leaves most of the L1 cache free. One row is copied back after each batch, so a batch of fewer than
     * LEAST_ROWS would not pay. */
    enum { BATCH_BYTES = 8 << 10, LEAST_ROWS = 4, MOST_ROWS = 8 };
    const int64_t rows = BATCH_BYTES / (stage->format.bytes * stage->pipeline->context->image.planes);
    if (rows >= LEAST_ROWS && !stage->pipeline->context->plain) stage->batch = rs_min(rows, MOST_ROWS);
}

void rs_hold_rows(rs_stage *stage, int64_t rows) {
    /* With this many spare rows, the held rows seldom have to be moved back to the start, and still take little of the
     * cache. */
    enum { SPARE_ROWS = 4 };
    if (!stage->make) return;
    const int64_t planes = stage->pipeline->context->image.planes;
    stage->capacity = rows + stage->batch - 1 + (rows > 1 && stage->batch == 1 ? rs_max(rows / 2, SPARE_ROWS) : 0);
    /* The pitch is an odd number of cache lines, so that a column's lines do not crowd into a few cache sets. */
    stage->held.pitch = (rs_ceil_div(stage->format.bytes + RS_OVERRUN, RS_CACHE_LINE) | 1) * RS_CACHE_LINE;
    stage->held.data = rs_arena_alloc(&stage->pipeline->context->arena, planes * stage->capacity, stage->held.pitch);
    stage->held.plane_step = stage->capacity * stage->held.pitch;
}

void rs_begin_rows(rs_stage *stage, int64_t first, int64_t end) {
    stage->first = stage->end = first;
    stage->limit = end;
    if (stage->begin) stage->begin(stage, first, end);
    else if (stage->input) rs_begin_rows(stage->input, first, end);
}

/* Forgets the rows before `first`, and moves the others to the start. */
static void slide(rs_stage *stage, int64_t first) {
    const rs_rows kept = rs_rows_from(stage, first);
    for (int64_t plane = 0; plane < stage->pipeline->context->image.planes; plane++)
        memmove(rs_row_at(stage->held, plane, 0), rs_row_at(kept, plane, 0),
                (size_t)((stage->end - first) * kept.pitch));
    stage->first = first;
}

void rs_make_rows(rs_stage *stage, int64_t first, int64_t end) {
    if (first >= stage->end) stage->first = stage->end = first;
    const int64_t wanted = stage->batch == 1 ? end - stage->end : rs_round_up(end - stage->end, stage->batch);
    const int64_t count = rs_min(wanted, stage->limit - stage->end);
    if (stage->end + count - stage->first > stage->capacity) slide(stage, first);
    assert(stage->end + count - stage->first <= stage->capacity);
    stage->make(stage, stage->end, count, rs_rows_from(stage, stage->end));
    stage->end += count;
}

rs_picks rs_picks_from(const rs_stage *input, int64_t *place, int64_t pixels, int taps) {
    const rs_pipeline *pipeline = input->pipeline;
    const rs_row_format format = input->format;
    for (int64_t i = 0; i < pixels * taps; i++) place[i] = format.origin + place[i] * format.pixel_step;
    const rs_image *image = &pipeline->context->image;
    const rs_picks wanted = {pixels, image->channels, format.channel_step, taps, format.itemsize, .offset = place};
    /* A stage's own rows have room for an overrun. */
    const int64_t readable = input->make ? format.bytes + RS_OVERRUN : 0;
    return rs_make_picks(pipeline->context, wanted, readable, pipeline->axis[RS_VERTICAL].count * image->planes);
}

int64_t rs_rows_ahead(const rs_stage *stage) {
    enum { MOST = RS_FEW_OUTPUTS / 8 };
    return stage->input && stage->input->make ? 0 : rs_min(rs_cpu_tuning.loads_ahead / stage->format.bytes + 1, MOST);
}
