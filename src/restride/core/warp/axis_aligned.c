#include "axis_aligned.h"

#include "../source/picks.h"

/* A row of the source, blended across. */
typedef struct {
    int64_t number; /* or -1 */
    rs_rows wide;
} held_row;

struct rs_axis_aligned {
    rs_row_context *context;
    const rs_locator *locator;
    bool repeats_edge;
    int64_t left, width;
    rs_blend blend;
    rs_row_source *reader; /* NULL if rows are read where they lie */
    rs_rows read;
    held_row held[2];
};

/* The two pixels that a position lies between, or the nearest that the image has. */
typedef struct {
    int64_t index[2];
    int fraction;
    bool usable; /* if neither is fill */
} taps;

static taps taps_at(const rs_axis_aligned *u, int k, int64_t x, int64_t y) {
    const int64_t last = u->context->image.length[k == RS_X ? RS_HORIZONTAL : RS_VERTICAL] - 1;
    const int32_t sum = u->locator->column[k][x] + rs_row_term(u->locator, k, y), whole = sum >> RS_TERM_BITS;
    return (taps){{rs_clamp(whole, 0, last), rs_clamp(whole + 1, 0, last)},
                  sum >> (RS_TERM_BITS - RS_FRACTION_BITS) & (RS_WHOLE - 1),
                  u->repeats_edge || (whole >= 0 && whole < last)};
}

/* Terms are monotonic, so their ends tell. */
static bool is_axis_aligned(const rs_locator *l, const int64_t *size) {
    return l->column[RS_Y][size[RS_HORIZONTAL] - 1] == 0 &&
           rs_row_term(l, RS_X, 0) == rs_row_term(l, RS_X, size[RS_VERTICAL] - 1);
}

/* Has a reader bring every column together that lies among those at `place`, which then count from the first. */
static void open_reader(rs_axis_aligned *u, int64_t *place, int64_t rows) {
    rs_row_context *context = u->context;
    const int64_t end = 2 * u->width;
    const int64_t low = rs_min(place[0], place[end - 2]), count = rs_max(place[1], place[end - 1]) - low + 1;
    u->read.plane_step = rs_round_up(count * context->image.channels + RS_OVERRUN, RS_CACHE_LINE);
    u->read.data = rs_take(&context->arena, context->image.planes, u->read.plane_step);
    for (int64_t i = 0; i < end; i++) place[i] -= low;
    u->reader = rs_open_range(context, low, count, rows);
}

static void open_blend(rs_axis_aligned *u, int64_t rows) {
    rs_row_context *context = u->context;
    const rs_image *image = &context->image;
    const int64_t channels = image->channels, bytes = 2 * u->width * channels;
    int64_t *place = rs_take(&context->arena, u->width, 2 * sizeof *place);
    uint8_t *high = rs_take(&context->arena, bytes + RS_OVERRUN, 1),
            *low = rs_take(&context->arena, bytes + RS_OVERRUN, 1);
    /* A blend's sum loses four bits, so these weights are all in the high parts. */
    memset(low, 0, (size_t)bytes);
    for (int64_t x = 0; x < u->width; x++) {
        const taps t = taps_at(u, RS_X, u->left + x, 0);
        memcpy(place + 2 * x, t.index, sizeof t.index);
        rs_repeat_pair(high + 2 * x * channels, channels, RS_WHOLE - t.fraction, t.fraction);
    }
    const bool in_place = rs_is_strided(image);
    if (!in_place) open_reader(u, place, rows);
    for (int64_t i = 0; i < 2 * u->width; i++) place[i] *= in_place ? image->spacing[RS_HORIZONTAL].stride : channels;
    const rs_picks wanted = {u->width, channels, in_place ? image->channel_step : 1, 2, 1, .offset = place};
    u->blend = rs_make_blend(rs_make_picks(context, wanted, u->read.plane_step, rows * image->planes), high, low);
}

rs_axis_aligned *rs_open_axis_aligned(rs_row_context *context, const rs_warping *warping, const rs_locator *l,
                                      const int64_t *size) {
    enum { LEAST_SIDE = 16 };     /* to pay for the tables, and to fill vectors */
    enum { MOST_SHRINKING = 16 }; /* beyond which most of a row that is read whole would be waste */
    if (context->plain || warping->cubic || warping->perspective || size[RS_VERTICAL] < LEAST_SIDE) return NULL;
    if (!is_axis_aligned(l, size) || fabs(l->inverse->at[RS_X][0]) > MOST_SHRINKING) return NULL;
    rs_axis_aligned *u = rs_take(&context->arena, 1, sizeof *u);
    *u = (rs_axis_aligned){context, l, .repeats_edge = warping->repeats_edge};
    int64_t right = size[RS_HORIZONTAL];
    while (u->left < right && !taps_at(u, RS_X, u->left, 0).usable) u->left++;
    while (u->left < right && !taps_at(u, RS_X, right - 1, 0).usable) right--;
    u->width = right - u->left;
    if (u->width < LEAST_SIDE) return NULL;

    open_blend(u, size[RS_VERTICAL]);
    const int64_t plane_step = rs_round_up(2 * u->width * context->image.channels + RS_OVERRUN, RS_CACHE_LINE);
    for (int i = 0; i < 2; i++)
        u->held[i].wide = (rs_rows){rs_take(&context->arena, context->image.planes, plane_step), 0, plane_step};
    /* Pixels that lie too far apart for a table are quicker by tiles. */
    return u->blend.pairs.kernels->vector || !context->kernels->vector ? u : NULL;
}

void rs_begin_axis_aligned(rs_axis_aligned *u) { u->held[0].number = u->held[1].number = -1; }

rs_tile rs_axis_aligned_part(const rs_axis_aligned *u, rs_tile row_block) {
    int64_t top = row_block.top, bottom = row_block.top + row_block.height;
    while (top < bottom && !taps_at(u, RS_Y, 0, top).usable) top++;
    while (top < bottom && !taps_at(u, RS_Y, 0, bottom - 1).usable) bottom--;
    return (rs_tile){u->left, top, u->width, bottom - top};
}

/* Gives row `number`, and keeps row `other` if that is held. Row `next` will be wanted soon. */
static rs_rows hold_row(rs_axis_aligned *u, int64_t number, int64_t other, int64_t next) {
    for (int i = 0; i < 2; i++)
        if (u->held[i].number == number) return u->held[i].wide;
    const rs_image *image = &u->context->image;
    held_row *row = &u->held[u->held[0].number == other];
    const int64_t pitch = u->reader ? 0 : image->spacing[RS_VERTICAL].stride;
    const rs_rows src = u->reader ? u->read : (rs_rows){(uint8_t *)image->data + number * pitch, 0, image->plane_step};
    if (u->reader) u->reader->make(u->reader, number, 1, src);
    for (int64_t plane = 0; plane < image->planes; plane++)
        rs_pickers_for(&u->blend.pairs)
            ->blend_horizontal(&u->blend, rs_row_at(src, plane, 0), (next - number) * pitch,
                               rs_row_at(row->wide, plane, 0));
    row->number = number;
    return row->wide;
}

void rs_make_axis_aligned(rs_axis_aligned *u, rs_tile part, rs_rows out) {
    enum { ROWS_AHEAD = 2 }; /* one takes less time than memory does */
    const rs_image *image = &u->context->image;
    const int64_t samples = u->width * image->channels;
    const int64_t rows_ahead = (int64_t)rs_round_to_word(ROWS_AHEAD * u->locator->inverse->at[RS_Y][1]);
    const int64_t ahead = rs_abs(rows_ahead) < ROWS_AHEAD ? (rows_ahead < 0 ? -ROWS_AHEAD : ROWS_AHEAD) : rows_ahead;
    out.data += u->left * image->channels;
    for (int64_t i = 0; i < part.height && !rs_must_stop(u->context->worker); i++) {
        const taps t = taps_at(u, RS_Y, 0, part.top + i);
        rs_rows row[2];
        for (int k = 0; k < 2; k++) {
            const int64_t next = rs_clamp(t.index[k] + ahead, 0, image->length[RS_VERTICAL] - 1);
            row[k] = hold_row(u, t.index[k], t.index[1 - k], next);
        }
        for (int64_t plane = 0; plane < image->planes; plane++)
            u->context->kernels->warp->join_rows(rs_row_at(row[0], plane, 0), rs_row_at(row[1], plane, 0), t.fraction,
                                                 samples, rs_row_at(out, plane, i));
    }
}
