/* Masks: a "linear" resize whose value steps end in `above`.
 *
 * Each step keeps or reverses the order of its inputs, so all of them together are one comparison with a threshold. An
 * interpolated value lies between the least and the greatest of its cell's four corners, also after rounding, as long
 * as their differences are finite. So a tile of outputs whose corners are all on one side of the threshold is filled
 * without arithmetic. Only the tiles along a mask's outline are interpolated, in registers, which even on noise costs
 * about as much as making rows of floats. */
#include "../kernels/masks.h"
#include "../kernels/prefetch.h"
#include "../source/picks.h"
#include "../subnormals.h"
#include "pipeline.h"

/* Finding the threshold */

static rs_constants uniform_constants(const rs_formula *steps) {
    rs_constants constants = {.formula = steps};
    for (int k = 0; k < steps->columns; k++) constants.column[k] = steps->column[k].values;
    return constants;
}

/* Whether the steps end in `above`, have the same constants for all elements, and turn no number into NaN. */
static bool is_one_comparison(const rs_formula *steps) {
    const rs_column *column = steps->column;
    for (rs_ops ops = steps->ops; ops && column->length == 1; ops >>= 4, column++) {
        const rs_op op = rs_first_op(ops);
        if (op == RS_ABOVE) return true;
        const bool adds = op == RS_ADD || op == RS_SUB, scales = op == RS_MUL || op == RS_DIV;
        if (!isfinite(column->values[0]) || !(adds || (scales && column->values[0] != 0))) return false;
    }
    return false;
}

static bool passes(const rs_constants *steps, float value) {
    uint8_t result;
    rs_scalar_value(&(rs_loop2d){(const uint8_t *)&value, &result, 1, .rows = 1}, steps, (rs_prefetch_distance){0});
    return result;
}

/* Numbers the floats in rising order, with 0 for zero. */
static float float_of_rank(int64_t rank) {
    const uint32_t bits = (uint32_t)rs_abs(rank) | (uint32_t)(rank < 0) << 31;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Finds the greatest value that does not pass, by bisection. Steps that reverse the order are given its negative. */
static rs_mask find_threshold(const rs_formula *steps) {
    enum { RANK_OF_INFINITY = 0x7f800000 };
    if (steps->ops == RS_ABOVE) return (rs_mask){steps, steps->column[0].values[0], false};
    const rs_constants constants = uniform_constants(steps);
    const bool negates = passes(&constants, -INFINITY);
    int64_t fails = -RANK_OF_INFINITY, beyond = RANK_OF_INFINITY + 1;
    while (beyond - fails > 1) {
        const int64_t middle = (fails + beyond) / 2;
        if (passes(&constants, float_of_rank(negates ? -middle : middle))) beyond = middle;
        else fails = middle;
    }
    return (rs_mask){steps, float_of_rank(fails), negates};
}

/* Each source row has a fixed cost, and a greater one if its channels must be picked apart. So a row must give this
 * many outputs, and a pixel of several channels this many for each. Noise is then about as quick as it is through rows
 * of floats. */
enum { LEAST_OUTPUTS_A_ROW = 128, LEAST_GROWTH_A_CHANNEL = 4 };

static double growth_of(rs_scaling axis) { return (double)axis.to / (double)axis.from; }

static bool gains_from_tiles(const rs_scaling *axis, int64_t channels) {
    const rs_scaling horizontal = axis[RS_HORIZONTAL];
    const double rows = fmax(growth_of(axis[RS_VERTICAL]), 1);
    if (horizontal.to < horizontal.from || horizontal.count < RS_MASK_TILE) return false;
    if (channels > 1 && rows * growth_of(horizontal) < LEAST_GROWTH_A_CHANNEL * (double)channels) return false;
    return rows * (double)horizontal.count >= LEAST_OUTPUTS_A_ROW;
}

/* Each channel is made as a plane. Up to four are cheap to interleave again, but more need a transpose. */
static bool would_need_transposing(const rs_conversion *c) {
    const int64_t channel_stride = c->request.axis[c->inner_axis].stride[RS_DST];
    return c->image.channels > 4 && rs_abs(channel_stride) < rs_abs(rs_canvas_side(c, RS_HORIZONTAL).stride[RS_DST]);
}

/* `sides` is NULL for boxes. They are not known yet, so each of them chooses its own stages later. */
static bool may_gain_from_tiles(const rs_conversion *c, const rs_box_side *sides) {
    if (!sides) return c->image.channels == 1;
    if (would_need_transposing(c)) return false;
    rs_scaling axis[2];
    for (int side = RS_VERTICAL; side <= RS_HORIZONTAL; side++)
        axis[side] = (rs_scaling){sides[side].length, sides[side].scaled, 0,
                                  rs_min(sides[side].scaled, rs_canvas_side(c, side).length)};
    return gains_from_tiles(axis, c->image.channels);
}

void rs_prepare_mask(rs_conversion *c, rs_resizing *resizing, bool has_boxes) {
    rs_image *image = &c->image;
    if (resizing->method.family != RS_FLOAT_LINEAR || c->request.converts_border) return;
    if (!may_gain_from_tiles(c, has_boxes ? NULL : resizing->sides)) return;
    const rs_fpmode mode = rs_fpmode_enter();
    if (is_one_comparison(c->formula)) resizing->mask = find_threshold(c->formula);
    rs_fpmode_leave(mode);
    if (!resizing->mask.steps) return;
    c->formula = NULL;
    c->request.itemsize[RS_SRC] = 1;
    if (image->channels == 1) return;
    /* Each channel has an outline of its own. */
    image->planes = image->channels;
    image->plane_step = image->channel_step;
    image->channels = 1;
    image->channel_step = image->itemsize;
}

/* The stage that skips tiles */

/* One plane's source row as floats, negated if the mask says so. */
typedef struct {
    float *floats;
    uint64_t *above; /* a bit for each, and one word to spare */
    bool bounded;    /* whether all are numbers, and so small that their differences are finite */
} source_row;

/* The source columns that a tile reads, as bits that start in byte `byte` of a row's `above`. */
typedef struct {
    int64_t byte;
    uint64_t bits;
} tile_corners;

typedef struct {
    rs_stage stage;
    rs_mask mask;
    const rs_mask_kernels *kernels;
    int64_t columns, tile_count;
    rs_mask_tile *tiles;
    tile_corners *corners;
    uint8_t *constant;
    int32_t *mixed;

    rs_picks picks;  /* only for a source whose rows are not dense */
    uint8_t *stored; /* a dense row before its cast; NULL for float32 */
    rs_formula cast;
    rs_formula_kernels caster;
    int64_t held[2];    /* the numbers of the last even and the last odd source row */
    source_row *row[2]; /* and those rows, for each plane */
} masking;

static void find_row_taps(const rs_stage *stage, int64_t first, int64_t count, rs_two_taps *taps) {
    rs_find_two_taps(RS_EXACTLY, &stage->pipeline->axis[RS_VERTICAL], false, first, count, taps);
}

static void begin_masking(rs_stage *stage, int64_t first, int64_t end) {
    masking *self = (masking *)stage;
    rs_two_taps top, bottom;
    find_row_taps(stage, first, 1, &top);
    find_row_taps(stage, end - 1, 1, &bottom);
    self->held[0] = self->held[1] = -1;
    rs_begin_rows(stage->input, top.index[0][0], bottom.index[1][0] + 1);
}

static void read_floats(const masking *self, const uint8_t *src, int64_t ahead, float *floats) {
    const int64_t n = self->columns, bytes = n * self->stage.input->format.itemsize;
    uint8_t *dense = self->stored ? self->stored : (uint8_t *)floats;
    if (self->stage.picks) {
        rs_pickers_for(&self->picks)->pick(&self->picks, src, ahead, dense);
    } else {
        for (int64_t i = 0; ahead && i < bytes + RS_CACHE_LINE; i += RS_CACHE_LINE) prefetch_read(src, ahead + i, 1);
        memcpy(dense, src, (size_t)bytes);
    }
    if (self->stored) {
        const rs_loop2d all = {dense, (uint8_t *)floats, rs_max(n, RS_VALUE_BLOCK), .rows = 1};
        rs_apply_formula(&self->caster, &all, &(rs_constants){.formula = &self->cast});
    }
    /* What a pick has written past the row must not count among its values. */
    if (self->stage.picks) memset(floats + n, 0, RS_OVERRUN);
    for (int64_t x = 0; self->mask.negates && x < n; x++) floats[x] = -floats[x];
}

static void hold_source_row(masking *self, int64_t y) {
    enum { ROWS_AHEAD = 4 }; /* a row's outputs may take only a fraction of memory's latency */
    if (self->held[y % 2] == y) return;
    self->held[y % 2] = y;
    const rs_rows in = rs_read_rows(self->stage.input, y, y + 1);
    const int64_t ahead = self->stage.input->make ? 0 : ROWS_AHEAD * in.pitch;
    for (int64_t plane = 0; plane < self->stage.pipeline->context->image.planes; plane++) {
        source_row *row = &self->row[y % 2][plane];
        read_floats(self, rs_row_at(in, plane, 0), ahead, row->floats);
        row->bounded = self->kernels->compare(row->floats, rs_ceil_div(self->columns, RS_MASK_WORD),
                                              self->mask.threshold, row->above);
    }
}

RS_INLINE uint64_t bits_of_corners(const uint64_t *above, tile_corners corners) {
    uint64_t word;
    memcpy(&word, (const uint8_t *)above + corners.byte, sizeof word);
    return word & corners.bits;
}

/* Sets `constant` and `mixed`, and gives the length of `mixed`. It has no branch, which noise would mispredict. */
static int64_t classify_tiles(const masking self[restrict], source_row upper, source_row lower) {
    const bool bounded = upper.bounded && lower.bounded;
    int64_t count = 0;
    for (int32_t tile = 0; tile < self->tile_count; tile++) {
        const tile_corners corners = self->corners[tile];
        const uint64_t a = bits_of_corners(upper.above, corners), b = bits_of_corners(lower.above, corners);
        const bool all = (a & b) == corners.bits, none = (a | b) == 0;
        self->constant[tile] = all;
        self->mixed[count] = tile;
        count += !(bounded & (all | none));
    }
    return count;
}

/* Writes `count` rows, each `t` of the way from source row `top` to `bottom`. */
static void make_between(masking *self, int64_t top, int64_t bottom, const float *t, int64_t count, rs_rows out) {
    hold_source_row(self, top);
    hold_source_row(self, bottom);
    for (int64_t plane = 0; plane < self->stage.pipeline->context->image.planes; plane++) {
        const source_row upper = self->row[top % 2][plane], lower = self->row[bottom % 2][plane];
        const int64_t mixed_count = classify_tiles(self, upper, lower);
        self->kernels->write_rows(&(rs_mask_rows){{upper.floats, lower.floats},
                                                  t,
                                                  count,
                                                  self->stage.format.pixels,
                                                  self->mask.threshold,
                                                  self->tiles,
                                                  self->constant,
                                                  self->mixed,
                                                  mixed_count,
                                                  rs_row_at(out, plane, 0),
                                                  out.pitch});
    }
}

static void make_masking(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    masking *self = (masking *)stage;
    const bool flushed = rs_flush_subnormals(self->mask.steps);
    for (int64_t done = 0; done < count; done += RS_FEW_OUTPUTS) {
        const int64_t few = rs_min(count - done, RS_FEW_OUTPUTS);
        rs_two_taps taps;
        find_row_taps(stage, y + done, few, &taps);
        for (int64_t first = 0, end = 0; first < few; first = end) {
            while (end < few && taps.index[0][end] == taps.index[0][first]) end++;
            make_between(self, taps.index[0][first], taps.index[1][end - 1], taps.t + first, end - first,
                         rs_rows_at(out, done + first));
        }
    }
    rs_keep_subnormals(flushed);
}

static void *take_zeros(rs_arena *arena, int64_t count, int64_t size) {
    return memset(rs_arena_alloc(arena, count, size), 0, (size_t)(count * size));
}

/* The tiles' columns count from `first_column`. */
static void lay_out_tiles(masking *self, int32_t first_column) {
    const rs_scaling *axis = &self->stage.pipeline->axis[RS_HORIZONTAL];
    rs_arena *arena = &self->stage.pipeline->context->arena;
    self->tile_count = rs_ceil_div(axis->count, RS_MASK_TILE);
    self->tiles = rs_arena_alloc(arena, self->tile_count, sizeof *self->tiles);
    self->corners = rs_arena_alloc(arena, self->tile_count, sizeof *self->corners);
    self->constant = rs_arena_alloc(arena, self->tile_count, sizeof *self->constant);
    self->mixed = rs_arena_alloc(arena, self->tile_count, sizeof *self->mixed);
    for (int64_t i = 0; i < self->tile_count; i++) {
        rs_two_taps taps;
        rs_find_two_taps(RS_EXACTLY, axis, true, axis->first + rs_start_of_mask_tile(i, axis->count), RS_MASK_TILE,
                         &taps);
        for (int x = 0; x < RS_MASK_TILE; x++) self->tiles[i].column[x] = taps.index[0][x] - first_column;
        memcpy(self->tiles[i].t, taps.t, sizeof self->tiles[i].t);
        const int left = self->tiles[i].column[0], span = taps.index[1][RS_MASK_TILE - 1] - taps.index[0][0] + 1;
        self->corners[i] = (tile_corners){left / 8, ((UINT64_C(1) << span) - 1) << left % 8};
    }
}

/* `place` has each column's place among the input's pixels. */
static void open_source_rows(masking *self, int64_t *place, rs_type type) {
    rs_row_context *context = self->stage.pipeline->context;
    const rs_row_format format = self->stage.input->format;
    const int64_t words = rs_ceil_div(self->columns, RS_MASK_WORD), room = words * RS_MASK_WORD + RS_OVERRUN / 4;
    if (format.pixel_step != format.itemsize) {
        self->picks = rs_picks_from(self->stage.input, place, self->columns, 1);
        self->stage.picks = &self->picks;
    }
    if (type != RS_F32) {
        self->stored = take_zeros(&context->arena, room * format.itemsize + RS_OVERRUN, 1);
        rs_formula_begin(&self->cast, type, RS_F32, false);
        self->caster = context->kernels->find_formula_kernels(&self->cast, RS_UNIFORM);
    }
    for (int k = 0; k < 2; k++) {
        self->row[k] = rs_arena_alloc(&context->arena, context->image.planes, sizeof(source_row));
        for (int64_t plane = 0; plane < context->image.planes; plane++)
            self->row[k][plane] = (source_row){take_zeros(&context->arena, room, sizeof(float)),
                                               take_zeros(&context->arena, words + 1, sizeof(uint64_t)), false};
    }
}

/* AVX-512 leaves masks to AVX2, whose vector of bytes is a whole tile. */
static const rs_mask_kernels *kernels_of(const rs_row_context *context) {
    return rs_kernels_for(context->kernels, RS_MASK_TILE)->masks;
}

static rs_stage *masking_stage(rs_pipeline *pipeline, const rs_resizing *resizing) {
    const rs_scaling *axis = &pipeline->axis[RS_HORIZONTAL];
    rs_two_taps left, right;
    rs_find_two_taps(RS_EXACTLY, axis, true, axis->first, 1, &left);
    rs_find_two_taps(RS_EXACTLY, axis, true, axis->first + axis->count - 1, 1, &right);
    const int64_t columns = right.index[1][0] - left.index[0][0] + 1;
    int64_t *place = rs_arena_alloc(&pipeline->context->arena, columns, sizeof *place);
    for (int64_t x = 0; x < columns; x++) place[x] = left.index[0][0] + x;
    rs_stage *source = rs_source_stage(pipeline, place, columns, RS_SOME_COLUMNS);
    rs_hold_rows(source, 1);

    masking *self = rs_new_stage(pipeline, sizeof *self, "mask", source, axis->count, 1);
    self->stage.begin = begin_masking;
    self->stage.make = make_masking;
    self->mask = resizing->mask;
    self->kernels = kernels_of(pipeline->context);
    self->columns = columns;
    lay_out_tiles(self, left.index[0][0]);
    open_source_rows(self, place, resizing->type);
    return &self->stage;
}

/* The stage for all other masks, which takes whole rows of floats through the steps */

typedef struct {
    rs_stage stage;
    rs_constants steps;
    rs_formula_kernels kernels;
    int64_t rows; /* that it takes at a time */
} comparing;

static void make_comparing(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    const comparing *self = (comparing *)stage;
    const bool flushed = rs_flush_subnormals(self->steps.formula);
    for (int64_t i = 0; i < count; i += self->rows) {
        const int64_t rows = rs_min(count - i, self->rows), n = rs_max(stage->format.pixels, RS_VALUE_BLOCK);
        const rs_rows in = rs_read_rows(stage->input, y + i, y + i + rows);
        for (int64_t plane = 0; plane < stage->pipeline->context->image.planes; plane++) {
            const rs_loop2d loops = {rs_row_at(in, plane, 0), rs_row_at(out, plane, i), n, .rows = rows,
                                     .src_pitch = in.pitch,   .dst_pitch = out.pitch};
            rs_apply_formula(&self->kernels, &loops, &self->steps);
        }
    }
    rs_keep_subnormals(flushed);
}

static rs_stage *comparing_stage(rs_stage *input, const rs_formula *steps) {
    enum { HELD_BYTES = 8 << 10 }; /* enough to be worth a call, and a quarter of the L1 cache */
    comparing *self = rs_new_stage(input->pipeline, sizeof *self, "above", input, input->format.pixels, 1);
    self->stage.make = make_comparing;
    self->rows = rs_ceil_div(HELD_BYTES, (input->format.bytes + RS_OVERRUN) * input->pipeline->context->image.planes);
    rs_hold_rows(input, self->rows);
    self->steps = uniform_constants(steps);
    self->kernels = input->pipeline->context->kernels->find_formula_kernels(steps, RS_UNIFORM);
    return &self->stage;
}

bool rs_mask_skips_tiles(const rs_row_context *context, const rs_scaling *axis) {
    return kernels_of(context) && gains_from_tiles(axis, 1);
}

rs_stage *rs_mask_stages(rs_pipeline *pipeline, const rs_resizing *resizing) {
    if (rs_mask_skips_tiles(pipeline->context, pipeline->axis)) return masking_stage(pipeline, resizing);
    return comparing_stage(rs_lerp_stages(pipeline, resizing->type), resizing->mask.steps);
}
