/* Makes the rows of a warp. A block of rows is halved until each piece has a cheap strategy for reading its taps: in
 * place, from a copied rectangle of the source, in place except for its boundary, or tap by tap. Each piece is then
 * made a tile at a time. An axis-aligned warp needs all this only at the image's edges. Any other warp of interleaved
 * pixels first cuts its rows into panels, so as to fetch their source ahead. */
#include "../plan/costs.h"
#include "axis_aligned.h"
#include "boundary.h"
#include "footprint.h"

enum {
    TILE_WIDTH = 64,               /* in a wide block; a rotated tile then still uses most of each cache line */
    ROW_BLOCK_ROWS = 32,           /* two tiles, so that a quarter turn comes back to few of the source's pages */
    WINDOW_ROWS = RS_TALLEST_TILE, /* for copied rectangles, since a thin rotated block uses little of its rectangle */
    LEAST_BLOCK = 128,             /* pixels; halving further would cost more than reading their taps one by one */
    MOST_COPIED = 16,              /* up to this many source pixels an output, a rectangle beats fixing a boundary */
    MOST_READ = 24,                /* and up to this many, it beats reading the taps one by one */
    WINDOW_BYTES = 92 << 10,
};

/* A panel is the part of the result whose footprint is fetched at a time. Two footprints fit in a small L2 cache. */
enum { PANEL_WIDTH = 256, PANEL_ROWS = 32 };

/* This lies in the thread's scratch memory, which nothing else uses while rows are being made. */
typedef struct {
    int32_t list[2][RS_TILE_PIXELS + 2 * RS_WARP_SLACK]; /* positions; and then offsets and fractions */
    uint8_t pixels[RS_TILE_PIXELS * RS_WARP_GROUP + RS_OVERRUN];
    uint8_t planes[RS_WARP_GROUP][RS_TILE_PIXELS];
    union {
        uint8_t window[WINDOW_BYTES + RS_OVERRUN];
        rs_boundary boundary;
    };
} tile_memory;

_Static_assert(sizeof(tile_memory) <= RS_SCRATCH_BYTES && (int)RS_TAPS_WINDOW_BYTES <= WINDOW_BYTES, "it must fit");

typedef enum { AXIS_ALIGNED, IN_PLACE, RECTANGLE, BOUNDARY, TAPS, FILL, STRATEGIES } strategy;

typedef struct {
    rs_row_source row_source;
    const rs_warping *warping;
    rs_row_context *context; /* while rows are made, its image is one group of channels */
    const rs_warp_kernels *kernels;
    rs_locator locator;
    rs_axis_aligned *axis_aligned; /* or NULL */
    int64_t width;
    bool used[STRATEGIES];
    bool used_precise_terms, projected, prefetched; /* for the printed plan, like `used` */
    int near_ties;                                  /* how many tiles in a row could not use precise terms */

    int32_t *footprint; /* room for a list of lines, or NULL if none are prefetched */
    rs_prefetch_queue queue;
    int64_t first_row, end_row; /* the range of rows that this thread will make */

    /* These describe the group of channels that is being made. */
    bool suits_kernels;
    rs_bounds inner; /* set only if suits_kernels */
    tile_memory *memory;
    rs_rows out; /* row `top` of the result */
    int64_t top, pixel_bytes;
} warper;

/* Tiles */

static int64_t pixels_in(rs_tile tile) { return tile.width * tile.height; }

static uint8_t *corner_of(const warper *w, rs_tile tile) {
    return rs_row_at(w->out, 0, tile.top - w->top) + tile.left * w->pixel_bytes;
}

/* Copies the tile's dense pixels to their place in the output rows. */
static void copy_to_output(const warper *w, rs_tile tile) {
    const rs_kernels *kernels = w->context->kernels;
    const int64_t channels = w->context->image.channels, planes = w->context->image.planes, row = tile.width * channels;
    const uint8_t *src = w->memory->pixels;
    if (planes > 1) {
        const int64_t count = rs_max(pixels_in(tile), kernels->move_vector + 1);
        const rs_loop2d loops = {src, w->memory->planes[0], count, planes, 1, planes, 1, RS_TILE_PIXELS, .itemsize = 1};
        (kernels->move_vector ? kernels->deinterleave : kernels->elements)(&loops);
        src = w->memory->planes[0];
    }
    for (int64_t plane = 0; plane < planes; plane++) {
        const uint8_t *from = src + plane * RS_TILE_PIXELS;
        uint8_t *to = corner_of(w, tile) + plane * w->out.plane_step;
        if (channels == w->pixel_bytes)
            kernels->rows(&(rs_loop2d){from, to, row, 1, 1, tile.height, row, w->out.pitch, 1});
        else
            kernels->elements(
                &(rs_loop2d){from, to, tile.width, channels, w->pixel_bytes, tile.height, row, w->out.pitch, channels});
    }
}

/* A matrix that has ties in one tile after another probably has them everywhere, so precise terms are then given up. */
static bool tries_precise_terms(const warper *w) {
    enum { MOST_NEAR_TIES = 3 };
    return w->locator.precise && w->near_ties < MOST_NEAR_TIES;
}

/* How many columns from `left` on lie in the same one of OpenCV's blocks. */
static int64_t rest_of_block(const warper *w, int64_t left) { return w->locator.block - left % w->locator.block; }

/* Puts a tile's terms in `a` and `rows`, or else its positions in the lists. It returns false if the tile must first be
 * cut where one of OpenCV's blocks ends. */
static bool locate(warper *w, rs_tile tile, rs_addressing *a, rs_row_terms *rows) {
    const rs_locator *l = &w->locator;
    int32_t *const list[] = {w->memory->list[RS_X], w->memory->list[RS_Y]};
    *a = (rs_addressing){tile.width, tile.height, {list[RS_X], list[RS_Y]}, .offset = list[0], .fraction = list[1]};
    if (!l->perspective) {
        for (int k = RS_X; k <= RS_Y; k++) {
            for (int64_t y = 0; y < tile.height; y++) rows->term[k][y] = rs_row_term(l, k, tile.top + y);
            a->column[k] = l->column[k] + tile.left;
            a->row[k] = rows->term[k];
        }
        return true;
    }
    if (tries_precise_terms(w)) {
        w->near_ties = rs_find_precise_terms(l->precise, tile, rows, a) ? 0 : w->near_ties + 1;
        w->used_precise_terms |= !w->near_ties;
        if (!w->near_ties) return true;
    }
    if (tile.width > rest_of_block(w, tile.left)) return false;
    w->projected = true;
    w->kernels->project(l->inverse, tile.left - tile.left % l->block, tile, list);
    return true;
}

/* Adds up a tile's terms, so that its positions are in the lists too. */
static void list_positions(rs_addressing *a, int32_t *const *list) {
    const rs_addressing terms = *a;
    for (int k = RS_X; k <= RS_Y; k++) {
        for (int64_t y = 0; terms.row[k] && y < terms.height; y++) {
            int32_t *restrict position = list[k] + y * terms.width;
            for (int64_t x = 0; x < terms.width; x++) position[x] = rs_sum_of_terms(&terms, k, x, y);
        }
        a->column[k] = list[k];
        a->row[k] = a->column_low[k] = NULL;
    }
}

static void fill_tile(const warper *w, rs_tile tile) {
    const rs_image *image = &w->context->image;
    const int size = rs_group_size(image);
    for (int c = 0; c < size; c++) w->memory->pixels[c] = image->fill[c * image->fill_step];
    rs_repeat_bytes(w->memory->pixels, size, pixels_in(tile) * size);
    copy_to_output(w, tile);
}

/* `sampling` is NULL for a tile that goes tap by tap. */
static void make_tile(warper *w, rs_tile tile, strategy how, const rs_sampling *sampling) {
    tile_memory *memory = w->memory;
    int32_t *const list[] = {memory->list[RS_X], memory->list[RS_Y]};
    rs_row_terms rows;
    rs_addressing addressing;
    if (!locate(w, tile, &addressing, &rows)) {
        const int64_t width = rest_of_block(w, tile.left);
        make_tile(w, (rs_tile){tile.left, tile.top, width, tile.height}, how, sampling);
        make_tile(w, (rs_tile){tile.left + width, tile.top, tile.width - width, tile.height}, how, sampling);
        return;
    }
    if (how == TAPS || how == BOUNDARY) list_positions(&addressing, list);
    else addressing.within_bounds = rs_holds_all_positions(&w->locator, sampling->bounds);
    if (how == BOUNDARY)
        rs_find_boundary(&memory->boundary, w->warping, &w->locator, sampling->bounds, list, pixels_in(tile));
    rs_sampling s =
        sampling ? *sampling : rs_sample_taps(w->context, w->warping, list, pixels_in(tile), memory->window);
    s.queue = &w->queue;
    /* Whole rows with all their channels can be written straight to the output, since they overrun only into later
     * rows. */
    const bool lies_in_row_block = tile.width == w->width && s.channels == w->pixel_bytes;
    uint8_t *dst = lies_in_row_block ? corner_of(w, tile) : memory->pixels;
    rs_blend_tile(w->kernels, &s, &addressing, dst);
    if (how == BOUNDARY) rs_fix_boundary(&memory->boundary, w->context, w->warping, dst);
    if (!lies_in_row_block) copy_to_output(w, tile);
}

/* Blocks */

static void make_tiles(warper *w, rs_tile block, strategy how, const rs_sampling *sampling) {
    const int taps = rs_taps_of(w->warping->cubic);
    const int64_t most_pixels = how == TAPS ? RS_MOST_TAPS / (taps * taps) : RS_TILE_PIXELS;
    const int64_t right = block.left + block.width, bottom = block.top + block.height;
    w->used[how] = true;
    for (int64_t left = block.left, width; left < right && !rs_must_stop(w->context->worker); left += width) {
        width = right - left <= RS_WIDEST_TILE ? right - left : TILE_WIDTH;
        if (w->locator.perspective && !tries_precise_terms(w)) width = rs_min(width, rest_of_block(w, left));
        const int64_t height = rs_min(most_pixels / width, RS_TALLEST_TILE);
        for (int64_t top = block.top; top < bottom; top += height) {
            const rs_tile tile = {left, top, width, rs_min(height, bottom - top)};
            if (how == FILL) fill_tile(w, tile);
            else make_tile(w, tile, how, sampling);
        }
    }
}

static bool suits_rectangle(const warper *w, rs_tile block, rs_bounds bounds) {
    const rs_image *image = &w->context->image;
    /* If the kernels can read in place, only tiles that cross the image's edge need a rectangle. */
    if (block.width > RS_WIDEST_TILE || (w->suits_kernels && pixels_in(block) > RS_TILE_PIXELS)) return false;
    const int64_t pixels = rs_rectangle_pixels(image, w->warping->cubic, bounds);
    const int64_t most =
        (w->suits_kernels && !w->warping->repeats_edge ? MOST_COPIED : MOST_READ) * rs_taps_of(w->warping->cubic) / 2;
    return pixels * rs_group_size(image) <= WINDOW_BYTES && pixels <= most * pixels_in(block);
}

static void make_block(warper *w, rs_tile block);

/* Cuts a block in two across its longer side, keeping widths whole vectors. */
static void make_halves(warper *w, rs_tile block) {
    enum { WHOLE_VECTORS = 16 };
    rs_tile first = block, second = block;
    if (block.width > rs_max(block.height, WHOLE_VECTORS)) {
        first.width = rs_round_up(block.width / 2, block.width > RS_WIDEST_TILE ? TILE_WIDTH : WHOLE_VECTORS);
        second.left += first.width;
        second.width -= first.width;
    } else {
        first.height = block.height / 2;
        second.top += first.height;
        second.height -= first.height;
    }
    make_block(w, first);
    make_block(w, second);
}

/* Sets up sampling in place for as much of `bounds` as allows it. It returns false if none does. */
static bool sample_inner_part(const warper *w, rs_bounds bounds, rs_sampling *sampling) {
    for (int k = RS_X; w->suits_kernels && k <= RS_Y; k++) {
        bounds.low[k] = (int32_t)rs_max(bounds.low[k], w->inner.low[k]);
        bounds.high[k] = (int32_t)rs_min(bounds.high[k], w->inner.high[k]);
        if (bounds.low[k] > bounds.high[k]) return false;
    }
    return w->suits_kernels && rs_sample_in_place(&w->context->image, w->warping->cubic, bounds, sampling);
}

static void make_block(warper *w, rs_tile block) {
    const rs_warping *warping = w->warping;
    const rs_bounds bounds = rs_bound_tile(&w->locator, block);
    rs_sampling sampling;
    const bool has_inner_part = sample_inner_part(w, bounds, &sampling);
    /* With a repeated edge, every pixel outside the image counts as boundary, so smaller blocks have far less to
     * fix. */
    const int64_t largest_boundary = warping->repeats_edge ? LEAST_BLOCK : RS_TILE_PIXELS;
    if (!warping->repeats_edge && rs_misses_image(&w->locator, bounds)) {
        make_tiles(w, block, FILL, NULL);
    } else if (has_inner_part && !memcmp(&sampling.bounds, &bounds, sizeof bounds)) {
        make_tiles(w, block, IN_PLACE, &sampling);
    } else if (suits_rectangle(w, block, bounds)) {
        sampling = rs_sample_rectangle(w->context, warping, bounds, w->memory->window);
        make_tiles(w, block, RECTANGLE, &sampling);
    } else if (has_inner_part && pixels_in(block) <= largest_boundary) {
        make_tiles(w, block, BOUNDARY, &sampling);
    } else if (pixels_in(block) <= LEAST_BLOCK) {
        make_tiles(w, block, TAPS, NULL);
    } else if (!rs_must_stop(w->context->worker)) {
        make_halves(w, block);
    }
}

/* The row source */

static void begin(rs_row_source *row_source, int64_t first, int64_t end) {
    warper *w = (warper *)row_source;
    w->first_row = first;
    w->end_row = end;
    if (w->axis_aligned) rs_begin_axis_aligned(w->axis_aligned);
}

/* `out` starts at row w->top. */
static void make_groups(warper *w, rs_tile block, rs_rows out) {
    rs_image *group = &w->context->image;
    const rs_image whole = *group;
    for (int64_t c = 0; pixels_in(block) && c < whole.channels; c += RS_WARP_GROUP) {
        group->channels = rs_min(RS_WARP_GROUP, whole.channels - c);
        group->data = whole.data + c * whole.channel_step;
        group->fill = whole.fill + c * whole.fill_step;
        w->out = (rs_rows){out.data + c, out.pitch, out.plane_step};
        w->suits_kernels = rs_suits_kernels(group, w->warping->cubic);
        if (w->suits_kernels) w->inner = rs_inner_bounds(group, w->warping->cubic);
        if (w->context->plain) make_tiles(w, block, TAPS, NULL);
        else make_block(w, block);
    }
    *group = whole;
}

/* The panel at this corner, in a row block that ends at `bottom`. */
static rs_tile panel_at(const warper *w, int64_t left, int64_t top, int64_t bottom) {
    const int64_t rest = w->width - left;
    return (rs_tile){left, top, rest < PANEL_WIDTH + TILE_WIDTH ? rest : PANEL_WIDTH, rs_min(bottom - top, PANEL_ROWS)};
}

static void queue_footprint(warper *w, rs_tile panel) {
    w->queue = rs_list_footprint(&w->context->image, &w->locator, w->warping->cubic, panel, w->footprint);
    w->prefetched |= w->queue.count > 0;
}

/* Makes a row block panel by panel, each while the next one's footprint is being fetched. */
static void make_panels(warper *w, rs_tile row_block, rs_rows out) {
    const int64_t bottom = row_block.top + row_block.height;
    rs_tile panel = panel_at(w, 0, row_block.top, bottom), next;
    if (panel.top == w->first_row) queue_footprint(w, panel);
    for (; panel.top < bottom; panel = next) {
        rs_fetch_queue(&w->queue);
        const int64_t right = panel.left + panel.width, top = right < w->width ? panel.top : panel.top + panel.height;
        next = panel_at(w, right % w->width, top, top < bottom ? bottom : w->end_row);
        if (next.height > 0) queue_footprint(w, next);
        w->queue.burst = rs_ceil_div(w->queue.count * RS_BURST_PIXELS, pixels_in(panel));
        make_groups(w, panel, out);
    }
}

static void make(rs_row_source *row_source, int64_t y, int64_t count, rs_rows out) {
    warper *w = (warper *)row_source;
    const rs_tile row_block = {0, y, w->width, count};
    w->memory = w->context->worker.scratch;
    w->top = y;
    w->pixel_bytes = w->context->image.channels;
    if (w->footprint) return make_panels(w, row_block, out);
    if (!w->axis_aligned) return make_groups(w, row_block, out);

    /* The five pieces are made in this order so that each overruns only into later ones. */
    const rs_tile part = rs_axis_aligned_part(w->axis_aligned, row_block);
    const int64_t right = part.left + part.width, bottom = part.top + part.height;
    w->used[AXIS_ALIGNED] |= part.height > 0;
    make_groups(w, (rs_tile){0, y, w->width, part.top - y}, out);
    rs_make_axis_aligned(w->axis_aligned, part, rs_rows_at(out, part.top - y));
    make_groups(w, (rs_tile){0, part.top, part.left, part.height}, out);
    make_groups(w, (rs_tile){right, part.top, w->width - right, part.height}, out);
    make_groups(w, (rs_tile){0, bottom, w->width, y + count - bottom}, out);
}

static void print(const rs_row_source *row_source, rs_text *text) {
    static const char *const names[] = {"axis-aligned", "in place", "rectangle", "boundary", "taps", "fill"};
    const warper *w = (const warper *)row_source;
    rs_append(text, "%s_%s[%s", w->warping->perspective ? "perspective" : "affine",
              w->warping->cubic ? "cubic" : "linear", w->kernels->name);
    for (int how = 0; how < STRATEGIES; how++)
        if (w->used[how]) rs_append(text, ", %s", names[how]);
    if (w->warping->perspective && !w->locator.perspective) rs_append(text, "; separate axes");
    if (w->used_precise_terms) rs_append(text, "; precise terms%s", w->projected ? " but for ties" : "");
    if (w->prefetched) rs_append(text, "; prefetched");
    rs_append(text, "]");
}

static rs_item_extent describe(const rs_producer *producer, const rs_row_context *context, RS_UNUSED int64_t item,
                               const int64_t *canvas) {
    const rs_warping *warping = (const rs_warping *)producer;
    rs_image group = context->image;
    group.channels = rs_min(group.channels, RS_WARP_GROUP);
    const bool in_place = rs_suits_kernels(&group, warping->cubic);
    const double pixel_cost = (warping->cubic ? RS_CUBIC_WARP_COST : RS_LINEAR_WARP_COST) +
                              (warping->perspective ? RS_PROJECTION_COST : 0) + (in_place ? 0 : RS_WARP_WINDOW_COST);
    const double groups = (double)rs_ceil_div(context->image.channels, RS_WARP_GROUP);
    return (rs_item_extent){.length = {canvas[RS_VERTICAL], canvas[RS_HORIZONTAL]},
                            .batch = in_place ? ROW_BLOCK_ROWS : WINDOW_ROWS,
                            .opening_cost = RS_OPENING_COST,
                            .image_cost =
                                (double)canvas[RS_VERTICAL] * (double)canvas[RS_HORIZONTAL] * groups * pixel_cost};
}

static rs_row_source *open_warper(const rs_producer *producer, rs_row_context *context, int64_t item,
                                  const rs_item_extent *extent) {
    const rs_warping *warping = (const rs_warping *)producer;
    warper *w = rs_arena_alloc(&context->arena, 1, sizeof *w);
    *w = (warper){
        {begin, make, print}, warping, context, context->kernels->warp, .width = extent->length[RS_HORIZONTAL]};
    if (warping->cubic) rs_make_cubic_weights();
    rs_open_locator(&w->locator, context, warping, item, extent->length);
    w->axis_aligned = rs_open_axis_aligned(context, warping, &w->locator, extent->length);
    if (!w->axis_aligned && !context->plain && rs_has_footprints(&context->image, warping->cubic))
        w->footprint = rs_arena_alloc(&context->arena, RS_FOOTPRINT_ROOM, sizeof *w->footprint);
    return &w->row_source;
}

const rs_producer rs_warper = {describe, open_warper, RS_INTERLEAVED};
