#include "window.h"

/* The limit on an offset along each coordinate, so that their sum fits in 32 bits. */
enum { FARTHEST_OFFSET = INT32_MAX / 2 };

static int64_t length_along(const rs_image *image, int k) {
    return image->length[k == RS_X ? RS_HORIZONTAL : RS_VERTICAL];
}

/* The pixels that the taps reach. */
static rs_bounds reach_of(rs_bounds bounds, bool cubic) {
    for (int k = RS_X; k <= RS_Y; k++) {
        bounds.low[k] -= rs_taps_before(cubic);
        bounds.high[k] += rs_taps_of(cubic) - 1 - rs_taps_before(cubic);
    }
    return bounds;
}

/* Describes sampling the image in place, but leaves `data` and `bounds` unset. */
static rs_sampling sampling_of(const rs_image *image, bool cubic) {
    const int channel_step = image->channels > 1 ? (int)image->channel_step : 0;
    return (rs_sampling){
        .step = {(int32_t)image->spacing[RS_HORIZONTAL].stride, (int32_t)image->spacing[RS_VERTICAL].stride},
        .channels = (int)image->channels,
        .channel_step = channel_step,
        .cubic = cubic};
}

bool rs_suits_kernels(const rs_image *image, bool cubic) {
    const int64_t step = rs_abs(image->spacing[RS_HORIZONTAL].stride);
    if (!rs_is_strided(image) || image->planes > 1 || step == 0) return false;
    if (step > FARTHEST_OFFSET / image->length[RS_HORIZONTAL]) return false;
    if (image->channels > 1 && rs_abs(image->channel_step) > RS_BLOCK128) return false;
    const rs_sampling s = sampling_of(image, cubic);
    return !rs_taps_lie_apart(&s) || (!cubic && rs_bytes_of_taps(&s, 1) <= RS_TAP_BYTES);
}

rs_bounds rs_inner_bounds(const rs_image *image, bool cubic) {
    const rs_sampling s = sampling_of(image, cubic);
    const int taps = rs_taps_of(cubic), before = rs_taps_before(cubic);
    const int64_t spare_bytes = rs_taps_lie_apart(&s) ? RS_TAP_BYTES - rs_bytes_of_taps(&s, 1)
                                                      : rs_load_bytes(cubic, s.channels) - rs_bytes_of_taps(&s, taps);
    const int32_t spare_pixels = (int32_t)rs_ceil_div(spare_bytes, rs_abs(s.step[RS_X]));
    rs_bounds inner = {.low = {before, before}};
    for (int k = RS_X; k <= RS_Y; k++) inner.high[k] = (int32_t)length_along(image, k) - taps + before;
    if (s.step[RS_X] > 0) inner.high[RS_X] -= spare_pixels;
    else inner.low[RS_X] += spare_pixels;
    return inner;
}

bool rs_sample_in_place(const rs_image *image, bool cubic, rs_bounds bounds, rs_sampling *sampling) {
    const int64_t step = image->spacing[RS_HORIZONTAL].stride, pitch = image->spacing[RS_VERTICAL].stride;
    if (rs_abs(pitch) > FARTHEST_OFFSET / (bounds.high[RS_Y] - bounds.low[RS_Y] + rs_taps_of(cubic))) return false;
    *sampling = sampling_of(image, cubic);
    sampling->data = image->data + bounds.low[RS_Y] * pitch + bounds.low[RS_X] * step;
    sampling->bounds = bounds;
    return true;
}

/* Interleaves one row of planar channels. */
static void interleave_row(const rs_row_context *context, rs_rows planes, int64_t count, uint8_t *pixels) {
    const rs_kernels *kernels = context->kernels;
    const int64_t channels = context->image.planes;
    const rs_loop2d loops = {planes.data, pixels, channels, planes.plane_step, 1, count, 1, channels, .itemsize = 1};
    (kernels->move_vector && count >= kernels->move_vector ? kernels->interleave : kernels->elements)(&loops);
}

/* Copying a rectangle */

/* Gives the rectangle that holds all the taps. It always includes a pixel of the image, so that there is an edge to
 * repeat. */
static rs_bounds rectangle_of(const rs_image *image, bool cubic, rs_bounds bounds) {
    rs_bounds r = reach_of(bounds, cubic);
    for (int k = RS_X; k <= RS_Y; k++) {
        r.low[k] = (int32_t)rs_min(r.low[k], length_along(image, k) - 1);
        r.high[k] = (int32_t)rs_max(r.high[k], 0);
    }
    /* Whole pairs of pixels are the cheapest to decode. */
    if (!image->encoding->in_memory) r.low[RS_X] &= ~1, r.high[RS_X] |= 1;
    return r;
}

static int64_t count_along(rs_bounds r, int k) { return r.high[k] - r.low[k] + 1; }

int64_t rs_rectangle_pixels(const rs_image *image, bool cubic, rs_bounds bounds) {
    const rs_bounds r = rectangle_of(image, cubic, bounds);
    return count_along(r, RS_X) * count_along(r, RS_Y);
}

/* Whether its rows can be copied as they are, perhaps with the channels reversed. */
static bool has_dense_rows(const rs_image *image) {
    const bool dense_pixels = image->channels == 1 || rs_abs(image->channel_step) == 1;
    return rs_is_strided(image) && image->planes == 1 && dense_pixels &&
           image->spacing[RS_HORIZONTAL].stride == image->channels;
}

static void copy_rows(const rs_row_context *context, rs_bounds inside, rs_rows to) {
    const rs_image *image = &context->image;
    const int64_t pitch = image->spacing[RS_VERTICAL].stride,
                  lowest = rs_min((image->channels - 1) * image->channel_step, 0);
    const uint8_t *corner = image->data + inside.low[RS_Y] * pitch + inside.low[RS_X] * image->channels + lowest;
    const int64_t bytes = count_along(inside, RS_X) * image->channels;
    context->kernels->rows(&(rs_loop2d){corner, to.data, bytes, 1, 1, count_along(inside, RS_Y), pitch, to.pitch, 1});
}

/* This may write up to RS_OVERRUN bytes past each row. */
static void read_rows(rs_row_context *context, rs_bounds inside, rs_rows to) {
    const rs_image *image = &context->image;
    const int64_t width = count_along(inside, RS_X), height = count_along(inside, RS_Y);
    const rs_arena_mark mark = rs_mark_arena(&context->arena);
    const int64_t plane_step = rs_round_up(width + RS_OVERRUN, RS_CACHE_LINE);
    const rs_rows planes = {rs_arena_alloc(&context->arena, image->planes, plane_step), 0, plane_step};
    rs_row_source *reader = rs_open_range(context, inside.low[RS_X], width, height);
    if (image->planes == 1) reader->make(reader, inside.low[RS_Y], height, to);
    for (int64_t y = 0; image->planes > 1 && y < height; y++) {
        reader->make(reader, inside.low[RS_Y] + y, 1, planes);
        interleave_row(context, planes, width, rs_row_at(to, 0, y));
    }
    rs_rewind_arena(&context->arena, mark);
}

static void repeat_pixel(uint8_t *dst, const uint8_t *pixel, int64_t count, int size) {
    for (int64_t x = 0; x < count; x++)
        for (int c = 0; c < size; c++) *dst++ = pixel[c];
}

/* Sets the pixels of rectangle `r` that lie around `inside`: to `fill`, or if that is NULL, to the nearest. */
static void draw_border(rs_rows window, rs_bounds r, rs_bounds inside, const uint8_t *fill, int size) {
    const int64_t left = inside.low[RS_X] - r.low[RS_X], right = r.high[RS_X] - inside.high[RS_X];
    const int64_t top = inside.low[RS_Y] - r.low[RS_Y], bottom = inside.high[RS_Y] - r.low[RS_Y];
    for (int64_t y = top; (left || right) && y <= bottom; y++) {
        uint8_t *row = rs_row_at(window, 0, y), *after = row + window.pitch - right * size;
        repeat_pixel(row, fill ? fill : row + left * size, left, size);
        repeat_pixel(after, fill ? fill : after - size, right, size);
    }
    for (int64_t y = 0; y < count_along(r, RS_Y); y++) {
        if (top <= y && y <= bottom) continue;
        uint8_t *row = rs_row_at(window, 0, y);
        memcpy(row, fill ? fill : rs_row_at(window, 0, y < top ? top : bottom), (size_t)(fill ? size : window.pitch));
        if (fill) rs_repeat_bytes(row, size, window.pitch);
    }
}

rs_sampling rs_sample_rectangle(rs_row_context *context, const rs_warping *warping, rs_bounds bounds, uint8_t *window) {
    const rs_image *image = &context->image;
    const int size = rs_group_size(image);
    const rs_bounds r = rectangle_of(image, warping->cubic, bounds);
    const rs_rows rows = {window, count_along(r, RS_X) * size, 0};
    rs_bounds inside;
    for (int k = RS_X; k <= RS_Y; k++) {
        inside.low[k] = (int32_t)rs_max(r.low[k], 0);
        inside.high[k] = (int32_t)rs_min(r.high[k], length_along(image, k) - 1);
    }
    rs_rows inner = rs_rows_at(rows, inside.low[RS_Y] - r.low[RS_Y]);
    inner.data += (inside.low[RS_X] - r.low[RS_X]) * size;
    const bool copied = has_dense_rows(image), reversed = copied && size > 1 && image->channel_step < 0;
    if (copied) copy_rows(context, inside, inner);
    else read_rows(context, inside, inner);

    uint8_t fill[RS_WARP_GROUP];
    for (int c = 0; c < size; c++) fill[reversed ? size - 1 - c : c] = image->fill[c * image->fill_step];
    draw_border(rows, r, inside, warping->repeats_edge ? NULL : fill, size);

    const uint8_t *corner =
        rs_row_at(rows, 0, bounds.low[RS_Y] - r.low[RS_Y]) + (bounds.low[RS_X] - r.low[RS_X]) * size;
    const int first_channel = reversed ? size - 1 : 0;
    return (rs_sampling){corner + first_channel, bounds, {size, (int32_t)rows.pitch}, size, reversed ? -1 : 1,
                         .cubic = warping->cubic};
}

/* Copying tap by tap. The window has as many rows as a pixel has rows of taps, and the taps of all pixels lie side by
 * side in it. */

typedef struct {
    int32_t coordinate[2][RS_MOST_TAPS];
    uint8_t is_outside[RS_MOST_TAPS];
    uint8_t planes[RS_WARP_GROUP][RS_MOST_TAPS];
    uint8_t pixels[RS_MOST_TAPS * RS_WARP_GROUP + RS_OVERRUN];
} taps_window;

_Static_assert(sizeof(taps_window) <= RS_TAPS_WINDOW_BYTES, "the caller gives that much");

/* Lists the pixel of the image that is nearest to each tap. Gives whether any lies outside. */
static bool list_taps(const rs_image *image, bool cubic, int32_t *const *position, int64_t count, taps_window *w) {
    const int taps = rs_taps_of(cubic), before = rs_taps_before(cubic);
    const int32_t last_x = (int32_t)length_along(image, RS_X) - 1, last_y = (int32_t)length_along(image, RS_Y) - 1;
    bool any_outside = false;
    for (int64_t row = 0, k = 0; row < taps; row++) {
        for (int64_t i = 0; i < count; i++) {
            const int32_t left = (position[RS_X][i] >> RS_FRACTION_BITS) - before;
            const int32_t y = (position[RS_Y][i] >> RS_FRACTION_BITS) - before + (int32_t)row;
            const int32_t nearest_y = (int32_t)rs_clamp(y, 0, last_y);
            for (int32_t x = left; x < left + taps; x++, k++) {
                const int32_t nearest_x = (int32_t)rs_clamp(x, 0, last_x);
                const bool outside = (nearest_x != x) | (nearest_y != y);
                w->coordinate[RS_X][k] = nearest_x;
                w->coordinate[RS_Y][k] = nearest_y;
                w->is_outside[k] = outside;
                any_outside |= outside;
            }
        }
    }
    return any_outside;
}

rs_sampling rs_sample_taps(rs_row_context *context, const rs_warping *warping, int32_t *const *position, int64_t count,
                           uint8_t *window) {
    const rs_image *image = &context->image;
    taps_window *w = (void *)window;
    const int size = rs_group_size(image), taps = rs_taps_of(warping->cubic), before = rs_taps_before(warping->cubic);
    const int64_t all = count * taps * taps;
    assert(all <= RS_MOST_TAPS);
    const bool any_outside = list_taps(image, warping->cubic, position, count, w);
    const rs_rows planes = {w->planes[0], 0, RS_MOST_TAPS}, pixels = {w->pixels, 0, 0};
    image->encoding->read_scattered(context, w->coordinate[RS_X], w->coordinate[RS_Y], all,
                                    image->planes > 1 ? planes : pixels);
    if (image->planes > 1) interleave_row(context, planes, all, w->pixels);
    for (int64_t k = 0; any_outside && !warping->repeats_edge && k < all; k++)
        for (int c = 0; w->is_outside[k] && c < size; c++) w->pixels[k * size + c] = image->fill[c * image->fill_step];

    for (int64_t i = 0; i < count; i++) {
        position[RS_X][i] = (int32_t)i * taps * RS_WHOLE + (position[RS_X][i] & (RS_WHOLE - 1));
        position[RS_Y][i] &= RS_WHOLE - 1;
    }
    const int32_t pitch = (int32_t)count * taps * size;
    const rs_bounds bounds = {.high[RS_X] = (int32_t)(count - 1) * taps};
    return (rs_sampling){w->pixels + before * (pitch + size), bounds, {size, pitch}, size, 1, .cubic = warping->cubic};
}
