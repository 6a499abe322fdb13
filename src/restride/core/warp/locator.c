#include "locator.h"

void rs_open_locator(rs_locator *l, rs_row_context *context, const rs_warping *warping, int64_t item,
                     const int64_t *size) {
    enum { BLOCK_PIXELS = 1024, BLOCK_ROWS = 16 }; /* OpenCV's */
    const int64_t width = size[RS_HORIZONTAL];
    const int before = rs_taps_before(warping->cubic), first = before - rs_taps_of(warping->cubic);
    const int32_t last_x = (int32_t)context->image.length[RS_HORIZONTAL] + before,
                  last_y = (int32_t)context->image.length[RS_VERTICAL] + before;
    *l = (rs_locator){&warping->inverse[item], warping->perspective ? 3 : 2, warping->perspective,
                      BLOCK_PIXELS / rs_min(size[RS_VERTICAL], BLOCK_ROWS),
                      .outermost = {{first, first}, {last_x, last_y}}};
    const int64_t extent[] = {width, size[RS_VERTICAL]};
    if (l->perspective && (context->plain || !rs_is_nearly_affine(l->inverse, extent, &l->fit))) return;
    for (int k = RS_X; k <= RS_Y; k++) {
        const double gain = l->inverse->at[k][0];
        int32_t *term = l->column[k] = rs_arena_alloc(&context->arena, width + RS_WARP_SLACK, sizeof *term);
        for (int x = 0; !l->perspective && x < width; x++) term[x] = rs_round_to_word(gain * x * (1 << RS_TERM_BITS));
        memset(term + width, 0, RS_WARP_SLACK * sizeof *term);
    }
    l->perspective = l->perspective && !rs_separate_axes(l->inverse, extent, l->block, &l->fit, l->column);
    if (l->perspective) l->precise = rs_open_precise_terms(&context->arena, &l->fit, width);
}

/* The least and the greatest of each coordinate, in pixels. */
typedef struct {
    double low[2], high[2];
} extent;

static const extent NOWHERE = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
static const extent EVERYWHERE = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}};

static void include(extent *e, int k, double low, double high) {
    e->low[k] = low < e->low[k] ? low : e->low[k];
    e->high[k] = high > e->high[k] ? high : e->high[k];
}

static int64_t corner_x(rs_tile tile, int corner) { return tile.left + corner % 2 * (tile.width - 1); }
static int64_t corner_y(rs_tile tile, int corner) { return tile.top + corner / 2 * (tile.height - 1); }

/* Both terms are monotonic, so the corners bound the tile exactly. */
static extent affine_extent(const rs_locator *l, rs_tile tile) {
    extent e = NOWHERE;
    for (int k = RS_X; k <= RS_Y; k++)
        for (int corner = 0; corner < 4; corner++) {
            const int32_t sum = l->column[k][corner_x(tile, corner)] + rs_row_term(l, k, corner_y(tile, corner));
            include(&e, k, sum >> RS_TERM_BITS, sum >> RS_TERM_BITS);
        }
    return e;
}

/* Bounds the rounding error of a matrix row's sum anywhere in a tile, as a few units in the last place of its terms. */
static double rounding_of(const double *row, rs_tile tile) {
    const double magnitudes[] = {fabs(row[0]), fabs(row[1]), fabs(row[2])};
    return rs_along_row(magnitudes, (double)corner_x(tile, 3), (double)corner_y(tile, 3)) * 0x1p-49;
}

/* Unless the horizon crosses a tile, its corners bound it, up to rounding errors. */
static extent perspective_extent(const rs_locator *l, rs_tile tile) {
    const rs_map *m = l->inverse;
    const double w_rounding = rounding_of(m->at[2], tile);
    const double first_w = rs_along_row(m->at[2], (double)tile.left, (double)tile.top);
    extent e = NOWHERE;
    double largest_gain = 0;
    for (int corner = 0; corner < 4; corner++) {
        const double x = (double)corner_x(tile, corner), y = (double)corner_y(tile, corner);
        const double w = rs_along_row(m->at[2], x, y), gain = 1 / w;
        if (!(fabs(w) > 4 * w_rounding + 0x1p-1000) || (w > 0) != (first_w > 0)) return EVERYWHERE;
        largest_gain = fabs(gain) > largest_gain ? fabs(gain) : largest_gain;
        for (int k = RS_X; k <= RS_Y; k++) {
            const double position = rs_along_row(m->at[k], x, y) * gain;
            include(&e, k, position, position);
        }
    }
    for (int k = RS_X; k <= RS_Y; k++) {
        const double farthest = fabs(e.low[k]) + fabs(e.high[k]);
        const double error = 4 * (rounding_of(m->at[k], tile) + farthest * w_rounding) * largest_gain + 1.0 / RS_WHOLE;
        if (!(error < INFINITY)) return EVERYWHERE;
        include(&e, k, e.low[k] - error, e.high[k] + error);
    }
    return e;
}

/* The whole part, clamped. */
static int32_t whole_within(double position, int32_t low, int32_t high) {
    return position <= low ? low : position >= high ? high : (int32_t)(position - low) + low;
}

rs_bounds rs_bound_tile(const rs_locator *l, rs_tile tile) {
    const extent e = l->perspective ? perspective_extent(l, tile) : affine_extent(l, tile);
    rs_bounds bounds;
    for (int k = RS_X; k <= RS_Y; k++) {
        bounds.low[k] = whole_within(e.low[k], l->outermost.low[k], l->outermost.high[k]);
        bounds.high[k] = whole_within(e.high[k], l->outermost.low[k], l->outermost.high[k]);
    }
    return bounds;
}

bool rs_misses_image(const rs_locator *l, rs_bounds bounds) {
    for (int k = RS_X; k <= RS_Y; k++)
        if (bounds.high[k] == l->outermost.low[k] || bounds.low[k] == l->outermost.high[k]) return true;
    return false;
}

bool rs_holds_all_positions(const rs_locator *l, rs_bounds bounds) {
    for (int k = RS_X; k <= RS_Y; k++)
        if (bounds.low[k] == l->outermost.low[k] || bounds.high[k] == l->outermost.high[k]) return false;
    return true;
}
