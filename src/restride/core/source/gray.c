/* Gray that is weighed from red, green and blue. Its reader takes the colours where they lie if it can, and else from a
 * reader of the image in colour. */
#include "../plan/costs.h"
#include "../tuning.h"
#include "image.h"

/* OpenCV's weights have 15 bits, and are doubled here. */
static const rs_luma_weights WEIGHTS[] = {[RS_OPENCV_GRAY] = {.weight = {2 * 9798, 2 * 19235, 2 * 3735}},
                                          [RS_PILLOW_GRAY] = {.weight = {19595, 38470, 7471}}};

typedef struct {
    rs_row_source reader;
    rs_row_context *context;
    int64_t count;
    rs_row_source *colours; /* NULL if they are read where they lie */
    rs_rows held;           /* one row of those colours */
    rs_rgb_rows rgb;
    int64_t left;        /* in place: the bytes to the first column */
    int64_t row, before; /* the last two rows that were read, or -1 */
    int64_t pairs_ahead; /* as for rs_samples */
} gray_reader;

/* Changes a gray image so that its readers give its three colours, interleaved or planar. */
static void read_in_colour(rs_image *image, bool interleaved) {
    image->encoding = rs_encoding_for(image->yuv != NULL, RS_NO_GRAY);
    image->channels = interleaved ? 3 : 1;
    image->planes = interleaved ? 1 : 3;
    image->channel_step = interleaved ? image->colour_step : 1;
    image->plane_step = image->colour_step;
}

static void weigh(const rs_kernels *kernels, rs_gray method, rs_rgb_rows rgb, int64_t n, uint8_t *dst) {
    const int64_t body = n - rs_spare_pixels(rgb);
    rs_kernels_for(kernels, body)->gray(&WEIGHTS[method], &rgb, body, dst);
    if (body == n) return;
    rgb.red += body * rgb.pixel_step;
    rs_scalar_kernels.gray(&WEIGHTS[method], &rgb, n - body, dst + body);
}

static void weigh_in_place(rs_row_source *reader, int64_t y, int64_t count, rs_rows out) {
    gray_reader *self = (gray_reader *)reader;
    const rs_image *image = &self->context->image;
    rs_rgb_rows rgb = self->rgb;
    for (int64_t i = 0; i < count; i++) {
        /* A resize reads single rows or pairs at regular distances, so the last two steps predict the next two. */
        rgb.ahead = (self->before < 0 ? 2 : y + i - self->before) * self->pairs_ahead * rgb.pitch;
        self->before = self->row;
        self->row = y + i;
        rgb.red = image->data + (y + i) * rgb.pitch + self->left;
        weigh(self->context->kernels, image->gray, rgb, self->count, rs_row_at(out, 0, i));
    }
}

static void read_and_weigh(rs_row_source *reader, int64_t y, int64_t count, rs_rows out) {
    const gray_reader *self = (gray_reader *)reader;
    rs_image *image = &self->context->image;
    const rs_image gray = *image;
    read_in_colour(image, self->rgb.pixel_step > 1);
    for (int64_t i = 0; i < count; i++) {
        self->colours->make(self->colours, y + i, 1, self->held);
        weigh(self->context->kernels, gray.gray, self->rgb, self->count, rs_row_at(out, 0, i));
    }
    *image = gray;
}

static void print_gray(const rs_row_source *reader, rs_text *text) {
    const gray_reader *self = (const gray_reader *)reader;
    if (self->colours) self->colours->print(self->colours, text);
    rs_append(text, "%s+gray[%s]", self->colours ? "" : "in_place",
              rs_kernels_for(self->context->kernels, self->count - rs_spare_pixels(self->rgb))->name);
}

static bool can_read_in_place(const rs_row_context *context, rs_rgb_rows rgb, const int64_t *column, int64_t count) {
    const rs_image *image = &context->image;
    if (context->plain || image->yuv || !rs_is_readable_rgb(rgb)) return false;
    if (image->spacing[RS_VERTICAL].block > 1 || image->spacing[RS_HORIZONTAL].block > 1) return false;
    for (int64_t i = 1; i < count; i++)
        if (column[i] != column[0] + i) return false;
    return true;
}

static void open_colours(gray_reader *self, const int64_t *column, int64_t rows) {
    rs_row_context *context = self->context;
    const rs_image gray = context->image;
    const bool interleaved = !gray.yuv && rs_abs(gray.colour_step) < rs_abs(gray.spacing[RS_HORIZONTAL].stride);
    const int64_t plane_step = rs_round_up(self->count + RS_OVERRUN, RS_CACHE_LINE);
    self->held = (rs_rows){rs_arena_alloc(&context->arena, 3, plane_step), 0, plane_step};
    self->rgb = (rs_rgb_rows){self->held.data, interleaved ? 3 : 1, .colour_step = interleaved ? 1 : plane_step};
    self->reader.make = read_and_weigh;
    read_in_colour(&context->image, interleaved);
    self->colours = context->image.encoding->open(context, column, self->count, rows);
    context->image = gray;
}

static rs_row_source *open_gray(rs_row_context *context, const int64_t *column, int64_t count, int64_t rows) {
    enum { MOST_PAIRS_AHEAD = 4 };
    const rs_image *image = &context->image;
    const int64_t step = image->spacing[RS_HORIZONTAL].stride;
    gray_reader *self = rs_arena_alloc(&context->arena, 1, sizeof *self);
    *self = (gray_reader){{NULL, weigh_in_place, print_gray}, context, count, .row = -1, .before = -1};
    self->rgb = (rs_rgb_rows){NULL, step, image->colour_step, .pitch = image->spacing[RS_VERTICAL].stride};
    if (can_read_in_place(context, self->rgb, column, count)) {
        self->left = column[0] * step;
        self->pairs_ahead = rs_min(rs_cpu_tuning.loads_ahead / (count * step) + 1, MOST_PAIRS_AHEAD);
    } else {
        open_colours(self, column, rows);
    }
    return &self->reader;
}

static void weigh_scattered(const rs_row_context *context, const int32_t *x, const int32_t *y, int64_t count,
                            rs_rows row) {
    enum { RUN = 256 }; /* pixels at a time, on the stack */
    uint8_t planes[3 * RUN];
    rs_row_context colours = *context;
    read_in_colour(&colours.image, false);
    for (int64_t i = 0; i < count; i += RUN) {
        const int64_t n = rs_min(RUN, count - i);
        colours.image.encoding->read_scattered(&colours, x + i, y + i, n, (rs_rows){planes, 0, RUN});
        weigh(context->kernels, context->image.gray, (rs_rgb_rows){planes, 1, .colour_step = RUN}, n, row.data + i);
    }
}

const rs_encoding rs_gray_of_pixels = {open_gray, weigh_scattered, false, RS_GRAY_PIXEL_COST, RS_LISTED_GRAY_FACTOR};
const rs_encoding rs_gray_of_yuv = {open_gray, weigh_scattered, false, RS_DECODED_PIXEL_COST + RS_GRAY_PIXEL_COST,
                                    RS_LISTED_PIXEL_FACTOR};
