#include "driver.h"

#include <stdlib.h>

#include "../plan/costs.h"
#include "../tiny.h"
#include "sink.h"

/* A band, its source rows and its results share the L1 cache, but a band's job should be worth starting. */
enum { ROW_BLOCK_BYTES = 12 << 10 };

/* A thread's maker, which it keeps while the item is the same. */
typedef struct {
    rs_row_context context;
    int64_t item;
    rs_row_source *row_source;
    uint8_t *row_block;
    bool gave_up; /* for lack of memory, or because the job was stopped */
} worker_state;

struct rs_driver {
    const rs_image_op *image_op;
    rs_settings settings;
    int64_t items, cuts; /* each image of each item is cut into so many ranges of rows */
    double cost;
    rs_split split;
    worker_state *worker_state; /* one for each thread */
    rs_request request;         /* room to make each one in */
    rs_item item[];
};

static rs_row_context row_context_for(const rs_driver *driver) {
    const rs_kernels *kernels = driver->settings.kernels;
    return (rs_row_context){driver->image_op->image, kernels ? kernels : &rs_scalar_kernels, .plain = !kernels};
}

/* Preparing: each of these gives false if memory runs out. */

static bool size_row_block(const rs_driver *driver, rs_item *item) {
    const rs_image_op *d = driver->image_op;
    const int64_t pixel = d->image.channels * d->request->itemsize[RS_SRC];
    const double row = (double)item->extent.length[RS_HORIZONTAL] * (double)pixel;
    if (row > 0x1p48) return false; /* so that no size overflows */
    item->row_block.pitch = (int64_t)row;
    const int64_t fitting = driver->settings.kernels ? ROW_BLOCK_BYTES / (item->row_block.pitch * d->image.planes) : 1;
    item->block_rows = rs_min(rs_round_up(rs_max(fitting, 1), item->extent.batch), item->extent.length[RS_VERTICAL]);
    item->row_block.plane_step = rs_round_up(item->block_rows * item->row_block.pitch + RS_OVERRUN, RS_CACHE_LINE);
    return true;
}

static bool prepare_border(rs_driver *driver, rs_item *item) {
    const rs_image_op *d = driver->image_op;
    rs_request_for_item(d, &item->extent, &driver->request);
    if (!rs_has_border(&driver->request)) return true;
    driver->request.coverage = RS_ONLY_BORDER;
    item->border = rs_recall_job(&driver->request, d->operands.formula, driver->settings, (rs_use){.runs = 1});
    if (!item->border) return false;
    const rs_job *job = item->border->value;
    driver->cost += job->traffic / RS_MEMORY_BYTES_A_CYCLE;
    return true;
}

static bool prepare_item(rs_driver *driver, rs_item *item) {
    const rs_image_op *d = driver->image_op;
    if (!prepare_border(driver, item)) return false;
    if (!d->images || !item->extent.length[RS_VERTICAL] || !item->extent.length[RS_HORIZONTAL]) return true;
    if (!size_row_block(driver, item)) return false;
    const bool direct = rs_suits_direct_sink(d, item, driver->settings);
    item->sink = direct ? rs_direct_sink : rs_job_sink;
    const double sink_cost = direct ? 0 : rs_prepare_job_sink(d, item, driver->settings, &driver->request);
    driver->cost += item->extent.opening_cost + (double)d->images * (item->extent.image_cost + sink_cost);
    return sink_cost >= 0;
}

static bool prepare_items(rs_driver *driver, bool (*interrupted)(void)) {
    enum { ITEMS_BETWEEN_ASKING = 256 }; /* a few milliseconds, if each needs new plans */
    const rs_image_op *d = driver->image_op;
    const rs_row_context context = row_context_for(driver);
    const int64_t canvas[] = {rs_canvas_side(d, RS_VERTICAL).length, rs_canvas_side(d, RS_HORIZONTAL).length};
    for (int64_t i = 0; i < driver->items; i++) {
        if ((i + 1) % ITEMS_BETWEEN_ASKING == 0 && interrupted()) return false;
        driver->item[i].extent = d->producer->describe(d->producer, &context, i, canvas);
        if (!prepare_item(driver, &driver->item[i])) return false;
    }
    return true;
}

/* An item that has no image still has a border to write. */
static int64_t iterations_of_item(const rs_driver *driver) { return rs_max(driver->image_op->images, 1); }

/* An image is cut only as far as the threads need, since a maker may do some work again for each cut. */
static bool prepare_threads(rs_driver *driver) {
    enum { CUTS_FOR_A_THREAD = 4 };
    const rs_split split = driver->split = rs_split_for(driver->cost);
    const int64_t wanted = split.threads == 1 ? 1 : rs_min(split.tasks, CUTS_FOR_A_THREAD * split.threads);
    driver->cuts = rs_ceil_div(wanted, driver->items * iterations_of_item(driver));
    driver->worker_state = malloc((size_t)split.threads * sizeof(worker_state));
    for (int i = 0; driver->worker_state && i < split.threads; i++)
        driver->worker_state[i] = (worker_state){.context = row_context_for(driver)};
    return driver->worker_state != NULL;
}

rs_driver *rs_driver_new(rs_image_op *d, rs_settings settings, bool (*interrupted)(void)) {
    rs_group_axes(d);
    const int64_t items = d->request->axis[d->item_axis].length;
    rs_driver *driver = malloc(sizeof *driver + (size_t)items * sizeof(rs_item));
    if (!driver) return NULL;
    memset(driver, 0, offsetof(rs_driver, request));
    memset(driver->item, 0, (size_t)items * sizeof(rs_item));
    driver->image_op = d;
    driver->settings = settings;
    driver->items = items;
    if (prepare_items(driver, interrupted) && prepare_threads(driver)) return driver;
    rs_driver_free(driver);
    return NULL;
}

double rs_driver_cost(const rs_driver *driver) { return driver->cost; }

void rs_driver_free(rs_driver *driver) {
    if (!driver) return;
    for (const rs_item *item = driver->item; item < driver->item + driver->items; item++) {
        rs_entry_release(item->border);
        rs_entry_release(item->job[0]);
        rs_entry_release(item->job[1]);
    }
    for (int i = 0; driver->worker_state && i < driver->split.threads; i++)
        rs_arena_free(&driver->worker_state[i].context.arena);
    free(driver->worker_state);
    free(driver);
}

/* Running */

/* Gives the station the maker of an item. */
static void open_row_source(const rs_driver *driver, worker_state *s, int64_t index) {
    rs_arena *arena = &s->context.arena;
    if (s->row_source && s->item == index) return;
    const rs_producer *producer = driver->image_op->producer;
    const rs_item *item = &driver->item[index];
    rs_arena_empty(arena);
    s->item = index;
    s->row_block = rs_take(arena, s->context.image.planes, item->row_block.plane_step);
    s->row_source = producer->open(producer, &s->context, index, &item->extent);
}

/* One cut of one image; and with an item's first, its border. */
static void run_cut(const rs_driver *driver, worker_state *s, int64_t index, int64_t image, int64_t cut) {
    const rs_image_op *d = driver->image_op;
    const rs_item *item = &driver->item[index];
    rs_sink_args args = {d, item, .row_block = item->row_block, .worker = s->context.worker};
    rs_operands operands = d->operands;
    const int64_t place = d->request->axis[d->item_axis].before + index;
    rs_advance_origin(d->request, d->item_axis, place, args.origin);
    if (d->request->border_axis == d->item_axis) operands.border += place * d->request->border_stride;
    if (item->border && image == 0 && cut == 0)
        rs_run_at(((const rs_job *)item->border->value)->plans, &operands, args.origin, args.worker);
    if (!item->sink) return;

    const int64_t height = item->extent.length[RS_VERTICAL], row_blocks = rs_ceil_div(height, item->block_rows);
    const int64_t first = rs_share(row_blocks, cut, driver->cuts) * item->block_rows;
    const int64_t end = rs_min(rs_share(row_blocks, cut + 1, driver->cuts) * item->block_rows, height);
    if (first >= end) return;
    open_row_source(driver, s, index);
    rs_find_image(d, image, &s->context.image, args.origin);
    args.row_source = s->row_source;
    args.row_block.data = s->row_block;
    if (args.row_source->begin) args.row_source->begin(args.row_source, first, end);
    const bool dropped = rs_drop_tiny_values(d->operands.formula);
    item->sink(&args, first, end);
    rs_keep_tiny_values(dropped);
}

static __attribute__((noinline)) void run_cuts(const rs_driver *driver, worker_state *s, int64_t first, int64_t end) {
    const int64_t images = iterations_of_item(driver), cuts = driver->cuts;
    for (int64_t i = first; i < end && !rs_must_stop(s->context.worker); i++)
        run_cut(driver, s, i / cuts / images, i / cuts % images, i % cuts);
}

/* An empty range, which no split has, opens the first maker. No local changes here, since makers escape to here. */
static void run_task(void *context, int64_t first, int64_t end, rs_worker worker) {
    const rs_driver *const driver = context;
    worker_state *const s = &driver->worker_state[worker.number];
    jmp_buf escape;
    if (s->gave_up) return;
    s->context.worker = worker;
    s->context.arena.escape = &escape;
    if (setjmp(escape)) {
        s->gave_up = true;
        rs_fpmode_set(RS_FPMODE_DEFAULT); /* in case a sink had dropped tiny values */
    } else if (first == end) open_row_source(driver, s, 0);
    else run_cuts(driver, s, first, end);
}

static bool any_gave_up(const rs_driver *driver) {
    for (int i = 0; i < driver->split.threads; i++)
        if (driver->worker_state[i].gave_up) return true;
    return false;
}

bool rs_driver_run(rs_driver *driver, rs_worker caller) {
    /* The first maker is opened before anything is written, so that a lack of memory shows in time. */
    if (driver->item->sink) rs_pool_run(run_task, driver, 0, (rs_split){1, 1}, caller);
    if (any_gave_up(driver)) return false;
    rs_pool_run(run_task, driver, driver->items * iterations_of_item(driver) * driver->cuts, driver->split, caller);
    return !any_gave_up(driver);
}

void rs_print_driver(const rs_driver *driver, rs_text *text) {
    const worker_state *s = driver->worker_state;
    const rs_entry *entry = s->row_source ? driver->item[s->item].job[0] : NULL;
    rs_print_job(entry ? entry->value : NULL, driver->image_op->operands.formula, text);
    if (!s->row_source) return;
    s->row_source->print(s->row_source, text);
    rs_say(text, " | %.0f bytes\n", (double)s->context.arena.taken);
}
