/* The producer that only reads. */
#include "../plan/costs.h"
#include "producer.h"

static rs_item_extent describe(RS_UNUSED const rs_producer *producer, const rs_row_context *context,
                               RS_UNUSED int64_t item, const int64_t *canvas) {
    const rs_image *image = &context->image;
    const double pixel_cost = image->encoding->pixel_cost + (double)rs_pixel_bytes(image) * RS_MADE_BYTE_COST;
    return (rs_item_extent){.length = {canvas[RS_VERTICAL], canvas[RS_HORIZONTAL]},
                            .batch = image->channels > 1 ? 2 : 1, /* two rows may share their chroma */
                            .opening_cost = RS_OPENING_COST,
                            .image_cost = (double)canvas[RS_VERTICAL] * (double)canvas[RS_HORIZONTAL] * pixel_cost};
}

/* A reader's tables take up to 40 bytes for each column. So a row that is wider than any video's is read in tiles, each
 * with tables of its own. */
enum { WIDEST_TILE = 1 << 15 };

typedef struct {
    rs_row_source row_source;
    rs_row_context *context;
    int64_t width;
} tiled_reader;

/* It finishes each row before the next, since a row's last tile overruns into that. */
static void read_tiles(rs_row_source *row_source, int64_t y, int64_t count, rs_rows out) {
    const tiled_reader *self = (tiled_reader *)row_source;
    rs_row_context *context = self->context;
    const rs_arena_mark mark = rs_mark_arena(&context->arena);
    for (int64_t row = 0; row < count; row++) {
        for (int64_t x = 0; x < self->width && !rs_must_stop(context->worker); x += WIDEST_TILE) {
            rs_row_source *reader = rs_open_range(context, x, rs_min(WIDEST_TILE, self->width - x), 1);
            rs_rows tile = rs_rows_at(out, row);
            tile.data += x * context->image.channels * context->image.itemsize;
            reader->make(reader, y + row, 1, tile);
            rs_rewind_arena(&context->arena, mark);
        }
    }
}

static void print_tiles(RS_UNUSED const rs_row_source *row_source, rs_text *text) { rs_append(text, "tiles"); }

static rs_row_source *open_reading(RS_UNUSED const rs_producer *producer, rs_row_context *context,
                                   RS_UNUSED int64_t item, const rs_item_extent *extent) {
    const int64_t width = extent->length[RS_HORIZONTAL];
    if (width <= WIDEST_TILE) return rs_open_range(context, 0, width, extent->length[RS_VERTICAL]);
    tiled_reader *self = rs_arena_alloc(&context->arena, 1, sizeof *self);
    *self = (tiled_reader){{NULL, read_tiles, print_tiles}, context, width};
    return &self->row_source;
}

const rs_producer rs_reading = {describe, open_reading, RS_AS_THE_RESULT};
