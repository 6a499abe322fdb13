#include "axis_aligned.h"

#include "../source/picks.h"

/* A row of the source that has been blended horizontally. */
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
    bool usable; /* whether neither pixel is fill */
} taps;

static taps taps_at(const rs_axis_aligned *self, int k, int64_t x, int64_t y) {
    const int64_t last = self->context->image.length[k == RS_X ? RS_HORIZONTAL : RS_VERTICAL] - 1;
    const int32_t sum = self->locator->column[k][x] + rs_row_term(self->locator, k, y), whole = sum >> RS_TERM_BITS;
    return (taps){{rs_clamp(whole, 0, last), rs_clamp(whole + 1, 0, last)},
                  sum >> (RS_TERM_BITS - RS_FRACTION_BITS) & (RS_WHOLE - 1),
                  self->repeats_edge || (whole >= 0 && whole < last)};
}

/* The terms are monotonic, so if they are equal at both ends, they are constant. */
static bool is_axis_aligned(const rs_locator *l, const int64_t *size) {
    return l->column[RS_Y][size[RS_HORIZONTAL] - 1] == 0 &&
           rs_row_term(l, RS_X, 0) == rs_row_term(l, RS_X, size[RS_VERTICAL] - 1);
}

/* Opens a reader for the range of columns that holds all those in `offset`, and makes those relative to its first. */
static void open_reader(rs_axis_aligned *self, int64_t *offset, int64_t rows) {
    rs_row_context *context = self->context;
    const int64_t end = 2 * self->width;
    const int64_t low = rs_min(offset[0], offset[end - 2]), count = rs_max(offset[1], offset[end - 1]) - low + 1;
    self->read.plane_step = rs_round_up(count * context->image.channels + RS_OVERRUN, RS_CACHE_LINE);
    self->read.data = rs_arena_alloc(&context->arena, context->image.planes, self->read.plane_step);
    for (int64_t i = 0; i < end; i++) offset[i] -= low;
    self->reader = rs_open_range(context, low, count, rows);
}

static void open_blend(rs_axis_aligned *self, int64_t rows) {
    rs_row_context *context = self->context;
    const rs_image *image = &context->image;
    const int64_t channels = image->channels, bytes = 2 * self->width * channels;
    int64_t *offset = rs_arena_alloc(&context->arena, self->width, 2 * sizeof *offset);
    uint8_t *high = rs_arena_alloc(&context->arena, bytes + RS_OVERRUN, 1),
            *low = rs_arena_alloc(&context->arena, bytes + RS_OVERRUN, 1);
    /* A blend shifts its sum right by four bits, so these weights go wholly in the high parts, where nothing is
     * lost. */
    memset(low, 0, (size_t)bytes);
    for (int64_t x = 0; x < self->width; x++) {
        const taps t = taps_at(self, RS_X, self->left + x, 0);
        memcpy(offset + 2 * x, t.index, sizeof t.index);
        rs_repeat_pair(high + 2 * x * channels, channels, (uint8_t[]){RS_WHOLE - t.fraction, t.fraction});
    }
    const bool in_place = rs_is_strided(image);
    if (!in_place) open_reader(self, offset, rows);
    for (int64_t i = 0; i < 2 * self->width; i++)
        offset[i] *= in_place ? image->spacing[RS_HORIZONTAL].stride : channels;
    const rs_picks wanted = {self->width, channels, in_place ? image->channel_step : 1, 2, 1, .offset = offset};
    self->blend = rs_make_blend(rs_make_picks(context, wanted, self->read.plane_step, rows * image->planes), high, low);
}

rs_axis_aligned *rs_open_axis_aligned(rs_row_context *context, const rs_warping *warping, const rs_locator *l,
                                      const int64_t *size) {
    enum { LEAST_SIDE = 16 };     /* enough to pay for the tables, and to fill vectors */
    enum { MOST_SHRINKING = 16 }; /* beyond this, most of each row that is read would be unused */
    if (context->plain || warping->cubic || l->perspective || size[RS_VERTICAL] < LEAST_SIDE) return NULL;
    if (!is_axis_aligned(l, size) || fabs(rs_source_step(l, RS_X)) > MOST_SHRINKING) return NULL;
    rs_axis_aligned *self = rs_arena_alloc(&context->arena, 1, sizeof *self);
    *self = (rs_axis_aligned){context, l, .repeats_edge = warping->repeats_edge};
    int64_t right = size[RS_HORIZONTAL];
    while (self->left < right && !taps_at(self, RS_X, self->left, 0).usable) self->left++;
    while (self->left < right && !taps_at(self, RS_X, right - 1, 0).usable) right--;
    self->width = right - self->left;
    if (self->width < LEAST_SIDE) return NULL;

    open_blend(self, size[RS_VERTICAL]);
    const int64_t plane_step = rs_round_up(2 * self->width * context->image.channels + RS_OVERRUN, RS_CACHE_LINE);
    for (int i = 0; i < 2; i++)
        self->held[i].wide =
            (rs_rows){rs_arena_alloc(&context->arena, context->image.planes, plane_step), 0, plane_step};
    /* If the pixels lie too far apart for a shuffle table, the general warp is quicker. */
    return self->blend.pairs.kernels->vector || !context->kernels->vector ? self : NULL;
}

void rs_begin_axis_aligned(rs_axis_aligned *self) { self->held[0].number = self->held[1].number = -1; }

rs_tile rs_axis_aligned_part(const rs_axis_aligned *self, rs_tile row_block) {
    int64_t top = row_block.top, bottom = row_block.top + row_block.height;
    while (top < bottom && !taps_at(self, RS_Y, 0, top).usable) top++;
    while (top < bottom && !taps_at(self, RS_Y, 0, bottom - 1).usable) bottom--;
    return (rs_tile){self->left, top, self->width, bottom - top};
}

/* Gives row `number`, blended horizontally, without evicting row `other`. It prefetches row `next`. */
static rs_rows hold_row(rs_axis_aligned *self, int64_t number, int64_t other, int64_t next) {
    for (int i = 0; i < 2; i++)
        if (self->held[i].number == number) return self->held[i].wide;
    const rs_image *image = &self->context->image;
    held_row *row = &self->held[self->held[0].number == other];
    const int64_t pitch = self->reader ? 0 : image->spacing[RS_VERTICAL].stride;
    const rs_rows src =
        self->reader ? self->read : (rs_rows){(uint8_t *)image->data + number * pitch, 0, image->plane_step};
    if (self->reader) self->reader->make(self->reader, number, 1, src);
    for (int64_t plane = 0; plane < image->planes; plane++)
        rs_pickers_for(&self->blend.pairs)
            ->blend_horizontal(&self->blend, rs_row_at(src, plane, 0), (next - number) * pitch,
                               rs_row_at(row->wide, plane, 0));
    row->number = number;
    return row->wide;
}

void rs_make_axis_aligned(rs_axis_aligned *self, rs_tile part, rs_rows out) {
    enum { ROWS_AHEAD = 2 }; /* one row takes less time than memory's latency */
    const rs_image *image = &self->context->image;
    const int64_t samples = self->width * image->channels;
    const int64_t rows_ahead = (int64_t)rs_round_to_word(ROWS_AHEAD * rs_source_step(self->locator, RS_Y));
    const int64_t ahead = rs_abs(rows_ahead) < ROWS_AHEAD ? (rows_ahead < 0 ? -ROWS_AHEAD : ROWS_AHEAD) : rows_ahead;
    out.data += self->left * image->channels;
    for (int64_t i = 0; i < part.height && !rs_must_stop(self->context->worker); i++) {
        const taps t = taps_at(self, RS_Y, 0, part.top + i);
        rs_rows row[2];
        for (int k = 0; k < 2; k++) {
            const int64_t next = rs_clamp(t.index[k] + ahead, 0, image->length[RS_VERTICAL] - 1);
            row[k] = hold_row(self, t.index[k], t.index[1 - k], next);
        }
        for (int64_t plane = 0; plane < image->planes; plane++)
            self->context->kernels->warp->join_rows(rs_row_at(row[0], plane, 0), rs_row_at(row[1], plane, 0),
                                                    t.fraction, samples, rs_row_at(out, plane, i));
    }
}
