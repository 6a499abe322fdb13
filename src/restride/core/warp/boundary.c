#include "boundary.h"

RS_INLINE bool lies_within(rs_bounds bounds, int32_t x, int32_t y) {
    return ((uint32_t)(x - bounds.low[RS_X]) <= (uint32_t)(bounds.high[RS_X] - bounds.low[RS_X])) &
           ((uint32_t)(y - bounds.low[RS_Y]) <= (uint32_t)(bounds.high[RS_Y] - bounds.low[RS_Y]));
}

/* Gives the bounds of the positions that have at least one tap inside the image. */
static rs_bounds touching(const rs_warping *warping, const rs_locator *l) {
    const int32_t farthest = INT32_MAX >> RS_FRACTION_BITS;
    rs_bounds bounds;
    for (int k = RS_X; k <= RS_Y; k++) {
        bounds.low[k] = warping->repeats_edge ? -farthest - 1 : l->outermost.low[k] + 1;
        bounds.high[k] = warping->repeats_edge ? farthest : l->outermost.high[k] - 1;
    }
    return bounds;
}

void rs_find_boundary(rs_boundary *boundary, const rs_warping *warping, const rs_locator *l, rs_bounds inner,
                      int32_t *const *position, int64_t count) {
    const rs_bounds outer = touching(warping, l);
    const int32_t *const xs = position[RS_X], *const ys = position[RS_Y];
    /* The first loop is simple enough for a compiler to vectorize, and leaves the second only one test. */
    enum { INSIDE, ON_BOUNDARY, OUTSIDE };
    enum { RUN = 8 }; /* this many pixels are skipped at once if all are inside */
    uint8_t kind[RS_TILE_PIXELS + RUN];
    for (int64_t i = 0; i < count; i++) {
        const int32_t x = xs[i] >> RS_FRACTION_BITS, y = ys[i] >> RS_FRACTION_BITS;
        kind[i] = (uint8_t)(OUTSIDE - lies_within(outer, x, y) - lies_within(inner, x, y));
    }
    memset(kind + count, INSIDE, RUN);
    int64_t on_boundary = 0, outside = 0;
    for (int64_t first = 0; first < count; first += RUN) {
        if (!memcmp(kind + first, (uint8_t[RUN]){INSIDE}, RUN)) continue;
        for (int64_t i = first; i < first + RUN; i++) {
            boundary->outside_pixel[outside] = boundary->boundary_pixel[on_boundary] = (uint16_t)i;
            outside += kind[i] == OUTSIDE;
            on_boundary += kind[i] == ON_BOUNDARY;
        }
    }
    for (int64_t i = 0; i < on_boundary; i++)
        for (int k = RS_X; k <= RS_Y; k++) boundary->boundary_position[k][i] = position[k][boundary->boundary_pixel[i]];
    boundary->on_boundary = on_boundary;
    boundary->outside = outside;
}

RS_INLINE void scatter_as(int size, const uint8_t *src, int64_t step, const uint16_t *index, int64_t n,
                          uint8_t *restrict pixels) {
    for (int64_t i = 0; i < n; i++) memcpy(pixels + index[i] * size, src + i * step, (size_t)size);
}

static void scatter(int size, const uint8_t *src, int64_t step, const uint16_t *index, int64_t n, uint8_t *pixels) {
    if (size == 1) scatter_as(1, src, step, index, n, pixels);
    else if (size == 2) scatter_as(2, src, step, index, n, pixels);
    else if (size == 3) scatter_as(3, src, step, index, n, pixels);
    else scatter_as(4, src, step, index, n, pixels);
}

void rs_fix_boundary(rs_boundary *boundary, rs_row_context *context, const rs_warping *warping, uint8_t *pixels) {
    const int size = rs_group_size(&context->image), taps = rs_taps_of(warping->cubic);
    uint8_t fill[RS_WARP_GROUP];
    for (int c = 0; c < size; c++) fill[c] = context->image.fill[c * context->image.fill_step];
    scatter(size, fill, 0, boundary->outside_pixel, boundary->outside, pixels);

    int32_t *const list[] = {boundary->list[RS_X], boundary->list[RS_Y]};
    for (int64_t first = 0, n; first < boundary->on_boundary; first += n) {
        n = rs_min(RS_MOST_TAPS / (taps * taps), boundary->on_boundary - first);
        for (int k = RS_X; k <= RS_Y; k++)
            memcpy(list[k], boundary->boundary_position[k] + first, (size_t)n * sizeof(int32_t));
        const rs_sampling sampling = rs_sample_taps(context, warping, list, n, boundary->window);
        const rs_addressing addressing = {n, 1, {list[RS_X], list[RS_Y]}, .offset = list[0], .fraction = list[1]};
        rs_blend_tile(context->kernels->warp, &sampling, &addressing, boundary->pixels);
        scatter(size, boundary->pixels, size, boundary->boundary_pixel + first, n, pixels);
    }
}
