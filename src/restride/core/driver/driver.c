#include "driver.h"

#include <stdlib.h>

#include "../plan/costs.h"
#include "../source/writing.h"
#include "../subnormals.h"
#include "sink.h"

/* A row block, its source rows and its results share the L1 cache, but its job should be worth starting. */
enum { ROW_BLOCK_BYTES = 12 << 10 };

/* A thread keeps its row source for as long as it works on one item. */
typedef struct {
    rs_row_context context;
    const rs_item *item;
    rs_row_source *row_source;
    uint8_t *row_block, *staging;
} worker_state;

struct rs_driver {
    rs_settings settings;
    int64_t sources, items, units;
    double cost;
    rs_split split;
    worker_state *states; /* one for each thread */
    rs_item padding;      /* the border along the item axis, which belongs to no item */
    rs_request request;   /* room to make each one in */
    rs_item item[];
};

static const rs_job *job_of(const rs_entry *entry) { return entry ? entry->value : NULL; }

static void set_context(const rs_driver *driver, const rs_source *source, rs_row_context *context) {
    context->image = source->conversion->image;
    context->image.data = source->data;
    context->image.yuv = source->yuv;
    context->plain = !driver->settings.kernels;
    context->kernels = context->plain ? &rs_scalar_kernels : driver->settings.kernels;
}

/* Which of its producer's boxes or matrices an item is. */
static int64_t index_in_source(const rs_driver *driver, const rs_item *item) {
    return driver->sources > 1 ? 0 : item - driver->item;
}

/* An item that has no image still has a border to write. */
static int64_t images_of(const rs_item *item) {
    return item->sink && !item->source->frame ? item->source->conversion->images : 1;
}

/* Planning: each of these gives false if memory runs out. */

static bool size_row_block(const rs_driver *driver, rs_item *item) {
    const rs_conversion *c = item->source->conversion;
    const int64_t pixel = c->image.channels * c->request.itemsize[RS_SRC];
    const double row = (double)item->extent.length[RS_HORIZONTAL] * (double)pixel;
    if (row > 0x1p48) return false; /* so that no size overflows */
    item->row_block.pitch = (int64_t)row;
    const int64_t fitting = driver->settings.kernels ? ROW_BLOCK_BYTES / (item->row_block.pitch * c->image.planes) : 1;
    item->block_rows = rs_min(rs_round_up(rs_max(fitting, 1), item->extent.batch), item->extent.length[RS_VERTICAL]);
    item->row_block.plane_step = rs_round_up(item->block_rows * item->row_block.pitch + RS_OVERRUN, RS_CACHE_LINE);
    return true;
}

/* Finds the job for the driver's `request`. */
static bool plan_rest(rs_driver *driver, rs_item *item, rs_coverage coverage) {
    if (coverage == RS_ONLY_BORDER && !rs_has_border(&driver->request)) return true;
    driver->request.coverage = coverage;
    item->rest = rs_cached_job(&driver->request, item->operands.formula, driver->settings, (rs_use){.runs = 1});
    if (!item->rest) return false;
    const rs_job *job = job_of(item->rest);
    item->cost += coverage == RS_ONLY_BORDER ? job->traffic / RS_MEMORY_BYTES_A_CYCLE : job->run_cost;
    return true;
}

static bool plan_sink(rs_driver *driver, rs_item *item) {
    const rs_conversion *c = item->source->conversion;
    if (!c->images || !item->extent.length[RS_VERTICAL] || !item->extent.length[RS_HORIZONTAL]) return true;
    if (!size_row_block(driver, item)) return false;
    const bool single_pass = rs_suits_single_pass_sink(c, item, driver->settings);
    const bool direct = rs_suits_direct_sink(c, item, driver->settings);
    /* Stored pixels that can be resized straight into the result leave little arithmetic to overlap with the border. On
     * Zen 5, a single pass gains nothing on them when cold, and takes up to a third longer when warm. */
    const bool gains_by_overlap = !direct || c->image.encoding == &rs_yuv_samples;
    item->sink_writes_border =
        single_pass && gains_by_overlap && rs_has_border(&driver->request) && rs_single_pass_writes_border(c, item);
    double sink_cost = 0;
    if (direct && !item->sink_writes_border) {
        item->sink = rs_direct_sink;
    } else if (single_pass) {
        item->sink = rs_single_pass_sink;
        sink_cost = rs_single_pass_sink_cost(c, item);
    } else {
        item->sink = rs_job_sink;
        sink_cost = rs_prepare_job_sink(c, item, driver->settings, &driver->request);
    }
    if (item->sink != rs_single_pass_sink) item->extent.find_writer = NULL;
    item->cost += item->extent.opening_cost + (double)c->images * (item->extent.image_cost + sink_cost);
    return sink_cost >= 0;
}

/* A frame's pairs of rows are encoded together, so its sink writes the border too. */
static bool plan_encoding(rs_driver *driver, rs_item *item) {
    const rs_conversion *c = item->source->conversion;
    rs_item_extent *extent = &item->extent;
    const rs_axis *axis = c->request.axis;
    if (!c->producer) *extent = (rs_item_extent){.length = {axis[RS_VERTICAL].length, axis[RS_HORIZONTAL].length}};
    if (!extent->length[RS_VERTICAL] || !extent->length[RS_HORIZONTAL] || !axis[2].length)
        *extent = (rs_item_extent){0};
    extent->batch = rs_round_up(extent->batch, 2);
    if (c->producer && extent->length[RS_VERTICAL] && !size_row_block(driver, item)) return false;
    item->sink = rs_yuv_sink;
    extent->find_writer = NULL;
    const double sink_cost = rs_prepare_yuv_sink(c, item, driver->settings, &driver->request);
    item->cost += extent->opening_cost + extent->image_cost + sink_cost;
    return sink_cost >= 0;
}

static bool plan_item(rs_driver *driver, rs_item *item) {
    const rs_conversion *c = item->source->conversion;
    const rs_producer *producer = item->source->producer;
    if (producer) {
        const int64_t canvas[] = {rs_canvas_side(c, RS_VERTICAL).length, rs_canvas_side(c, RS_HORIZONTAL).length};
        rs_row_context context;
        set_context(driver, item->source, &context);
        item->extent = producer->describe(producer, &context, index_in_source(driver, item), canvas);
    }
    if (c->encodes) return plan_encoding(driver, item);
    rs_request_for_item(c, &item->extent, &driver->request);
    if (!producer) return plan_rest(driver, item, RS_EVERYTHING);
    if (!plan_sink(driver, item)) return false;
    if (item->sink_writes_border) return true;
    rs_request_for_item(c, &item->extent, &driver->request); /* the sink has used the room */
    return plan_rest(driver, item, RS_ONLY_BORDER);
}

static void bind_source(const rs_driver *driver, const rs_source *source, uint8_t *dst, rs_item *item) {
    item->source = source;
    item->operands = (rs_operands){source->data, dst, NULL, source->conversion->border};
    item->shortcut = rs_choose_formula(source->conversion, driver->sources, driver->settings, &item->operands.formula);
}

static bool plan_items(rs_driver *driver, const rs_source *source, uint8_t *dst, bool (*interrupted)(void)) {
    enum { ITEMS_BETWEEN_CHECKS = 256 }; /* a few milliseconds, if each needs new plans */
    for (int64_t i = 0; i < driver->items; i++) {
        rs_item *item = &driver->item[i];
        if ((i + 1) % ITEMS_BETWEEN_CHECKS == 0 && interrupted()) return false;
        if (i < driver->sources) bind_source(driver, source + i, dst, item);
        else *item = (rs_item){.source = source, .operands = driver->item->operands};
        if (!plan_item(driver, item)) return false;
        driver->cost += item->cost;
    }
    return true;
}

/* Its job also writes the borders along other axes, so it runs before the items, which have their own. */
static bool plan_padding(rs_driver *driver, const rs_source *source, uint8_t *dst) {
    const rs_conversion *c = source->conversion;
    if (!c->request.axis[c->item_axis].before && !c->request.axis[c->item_axis].after) return true;
    bind_source(driver, source, dst, &driver->padding);
    memcpy(&driver->request, &c->request, rs_request_bytes(&c->request));
    return plan_rest(driver, &driver->padding, RS_ONLY_BORDER);
}

/* An image is cut only as far as the threads need, since a row source may do some work again for each cut. */
static bool plan_threads(rs_driver *driver) {
    enum { CUTS_FOR_A_THREAD = 4 };
    const rs_split split = driver->split = rs_split_for(driver->cost);
    const int64_t wanted = split.threads == 1 ? 0 : rs_min(split.tasks, CUTS_FOR_A_THREAD * split.threads);
    for (rs_item *item = driver->item; item < driver->item + driver->items; item++) {
        const int64_t share = wanted && item->sink ? (int64_t)((double)wanted * item->cost / driver->cost + 0.9) : 0;
        item->cuts = share > 1 ? rs_ceil_div(share, images_of(item)) : 1;
        item->first_unit = driver->units;
        driver->units += images_of(item) * item->cuts;
    }
    driver->states = malloc((size_t)split.threads * sizeof(worker_state));
    for (int i = 0; driver->states && i < split.threads; i++) driver->states[i].context.arena = (rs_arena){0};
    return driver->states != NULL;
}

rs_driver *rs_driver_new(const rs_source *source, int64_t sources, uint8_t *dst, rs_settings settings,
                         bool (*interrupted)(void)) {
    const int64_t items = source->conversion->request.axis[source->conversion->item_axis].length;
    assert(sources == 1 || sources == items);
    rs_driver *driver = malloc(sizeof *driver + (size_t)items * sizeof(rs_item));
    if (!driver) return NULL;
    memset(driver, 0, offsetof(rs_driver, request));
    memset(driver->item, 0, (size_t)items * sizeof(rs_item));
    driver->settings = settings;
    driver->sources = sources;
    driver->items = items;
    if (plan_items(driver, source, dst, interrupted) && plan_padding(driver, source, dst) && plan_threads(driver))
        return driver;
    rs_driver_free(driver);
    return NULL;
}

double rs_driver_cost(const rs_driver *driver) { return driver->cost + driver->padding.cost; }

static void release_item(const rs_item *item) {
    rs_entry *const entries[] = {item->job[0], item->job[1], item->job[2], item->rest, item->shortcut};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (entries[i]) rs_entry_release(entries[i]);
}

void rs_driver_free(rs_driver *driver) {
    if (!driver) return;
    release_item(&driver->padding);
    for (int64_t i = 0; i < driver->items; i++) release_item(&driver->item[i]);
    for (int i = 0; driver->states && i < driver->split.threads; i++) rs_arena_free(&driver->states[i].context.arena);
    free(driver->states);
    free(driver);
}

/* Running */

static void open_row_source(const rs_driver *driver, worker_state *s, const rs_item *item) {
    rs_arena *arena = &s->context.arena;
    if (s->row_source && s->item == item) return;
    const rs_producer *producer = item->source->producer;
    rs_arena_empty(arena);
    set_context(driver, item->source, &s->context);
    s->item = item;
    s->row_source = NULL;
    s->staging = item->staging_bytes ? rs_arena_alloc(arena, 1, item->staging_bytes) : NULL;
    if (!producer || !item->extent.length[RS_VERTICAL]) return;
    s->row_block = rs_arena_alloc(arena, s->context.image.planes, item->row_block.plane_step);
    s->row_source = producer->open(producer, &s->context, index_in_source(driver, item), &item->extent);
}

/* Writes one cut of one image; and with an item's first, all that its sink does not write. */
static void run_unit(const rs_driver *driver, worker_state *s, const rs_item *item, int64_t unit) {
    const rs_conversion *c = item->source->conversion;
    rs_sink_args args = {item, .row_block = item->row_block, .worker = s->context.worker};
    const int64_t index = c->request.axis[c->item_axis].before + (item - driver->item);
    rs_advance_origin(&c->request, c->item_axis, index, args.origin);
    if (item->rest && unit == 0) {
        rs_operands operands = item->operands;
        if (c->request.border_axis == c->item_axis) operands.border += index * c->request.border_stride;
        rs_run_at(job_of(item->rest)->plans, &operands, args.origin, args.worker);
    }
    if (!item->sink) return;

    const int64_t image = unit / item->cuts, cut = unit % item->cuts;
    const rs_yuv *frame = item->source->frame;
    const int64_t height = (frame ? frame->length : item->extent.length)[RS_VERTICAL];
    const int64_t grain = frame ? rs_round_up(rs_max(item->block_rows, 1), 2) : item->block_rows;
    const int64_t grains = rs_ceil_div(height, grain), first = rs_share(grains, cut, item->cuts) * grain;
    const int64_t end = rs_min(rs_share(grains, cut + 1, item->cuts) * grain, height);
    if (first >= end) return;
    open_row_source(driver, s, item);
    args.row_source = s->row_source;
    args.kernels = s->context.kernels;
    args.staging = s->staging;
    if (args.row_source) {
        rs_find_image(item->source, image, &s->context.image, args.origin);
        args.row_block.data = s->row_block;
    }
    if (!frame && args.row_source->begin) args.row_source->begin(args.row_source, first, end);
    const bool flushed = rs_flush_subnormals(item->operands.formula);
    item->sink(&args, first, end);
    rs_keep_subnormals(flushed);
}

static const rs_item *item_with_unit(const rs_driver *driver, int64_t unit) {
    int64_t low = 0, high = driver->items;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        if (driver->item[middle].first_unit <= unit) low = middle;
        else high = middle;
    }
    return &driver->item[low];
}

static __attribute__((noinline)) void run_units(const rs_driver *driver, worker_state *s, int64_t first, int64_t end) {
    const rs_item *item = item_with_unit(driver, first);
    for (int64_t unit = first; unit < end && !rs_must_stop(s->context.worker); unit++) {
        if (unit == item->first_unit + images_of(item) * item->cuts) item++;
        run_unit(driver, s, item, unit - item->first_unit);
    }
}

/* An empty range, which no split has, opens the first item's row source. A row source that gives up jumps back to here,
 * so no local variable may change. */
static void run_task(void *context, int64_t first, int64_t end, rs_worker worker) {
    const rs_driver *const driver = context;
    worker_state *const s = &driver->states[worker.number];
    jmp_buf escape;
    s->context.worker = worker;
    s->context.arena.escape = &escape;
    if (setjmp(escape)) {
        rs_fail(worker, RS_NO_MEMORY);    /* An interrupt, which is the other cause, overrides this. */
        rs_fpmode_set(RS_FPMODE_DEFAULT); /* in case a sink had flushed subnormals */
    } else if (first == end) open_row_source(driver, s, driver->item);
    else run_units(driver, s, first, end);
}

void rs_driver_run(rs_driver *driver, rs_worker caller) {
    for (int i = 0; i < driver->split.threads; i++) driver->states[i].row_source = NULL;
    /* The first row source is opened before anything is written, so that a lack of memory shows in time. */
    if (driver->items && driver->item->sink) rs_pool_run(run_task, driver, 0, (rs_split){1, 1}, caller);
    if (rs_has_failed(caller)) return;
    if (driver->padding.rest) rs_run(job_of(driver->padding.rest)->plans, &driver->padding.operands, caller);
    if (driver->units) rs_pool_run(run_task, driver, driver->units, driver->split, caller);
}

void rs_print_driver(const rs_driver *driver, rs_text *text) {
    const worker_state *s = driver->states;
    const rs_item *item = s->row_source ? s->item : driver->items ? driver->item : &driver->padding;
    rs_print_job(job_of(item->source->producer || item->sink ? item->job[0] : item->rest), item->operands.formula,
                 text);
    if (s->row_source) s->row_source->print(s->row_source, text);
    else rs_append(text, item->sink == rs_yuv_sink && !item->source->producer ? "in_place" : "no rows");
    if (item->sink == rs_yuv_sink) {
        rs_append(text, "+");
        rs_print_encoder(s->context.kernels, item->source->frame, text);
    }
    rs_append(text, item->sink_writes_border ? " | with the border, " : " | ");
    rs_append(text, "%.0f bytes, threads %d\n", (double)s->context.arena.taken, driver->split.threads);
}
