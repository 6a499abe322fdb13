/* The encoding of pixels that lie in memory as they are. Its reader picks the wanted columns. */
#include "picks.h"

typedef struct {
    rs_row_source reader;
    const rs_image *image;
    rs_picks picks;
} picker;

static void pick_rows(rs_row_source *reader, int64_t y, int64_t count, rs_rows out) {
    const picker *self = (picker *)reader;
    const rs_image *image = self->image;
    const rs_spacing vertical = image->spacing[RS_VERTICAL];
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *src = image->data + rs_offset_along(vertical, image->itemsize, y + i);
        for (int64_t plane = 0; plane < image->planes; plane++)
            rs_pickers_for(&self->picks)
                ->pick(&self->picks, src + plane * image->plane_step, vertical.stride, rs_row_at(out, plane, i));
    }
}

static void print_picker(const rs_row_source *reader, rs_text *text) {
    rs_print_picks("gather", &((const picker *)reader)->picks, text);
}

static rs_row_source *open_picker(rs_row_context *context, const int64_t *column, int64_t count, int64_t rows) {
    const rs_image *image = &context->image;
    picker *self = rs_arena_alloc(&context->arena, 1, sizeof *self);
    int64_t *offset = rs_arena_alloc(&context->arena, count, sizeof *offset);
    for (int64_t i = 0; i < count; i++)
        offset[i] = rs_offset_along(image->spacing[RS_HORIZONTAL], image->itemsize, column[i]);
    const rs_picks wanted = {count, image->channels, image->channel_step, 1, image->itemsize, .offset = offset};
    *self = (picker){{NULL, pick_rows, print_picker}, image, rs_make_picks(context, wanted, 0, rows * image->planes)};
    return &self->reader;
}

static void read_scattered(const rs_row_context *context, const int32_t *x, const int32_t *y, int64_t count,
                           rs_rows row) {
    const rs_image image = context->image;
    for (int64_t plane = 0; plane < image.planes; plane++) {
        uint8_t *dst = rs_row_at(row, plane, 0);
        for (int64_t i = 0; i < count; i++) {
            const uint8_t *pixel = image.data + plane * image.plane_step +
                                   rs_offset_along(image.spacing[RS_VERTICAL], 1, y[i]) +
                                   rs_offset_along(image.spacing[RS_HORIZONTAL], 1, x[i]);
            for (int64_t c = 0; c < image.channels; c++) *dst++ = pixel[c * image.channel_step];
        }
    }
}

const rs_encoding rs_stored_pixels = {open_picker, read_scattered, .in_memory = true};
