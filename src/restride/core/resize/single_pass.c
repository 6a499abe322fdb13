#include "single_pass.h"

#include "../kernels/prefetch.h"

typedef struct {
    rs_stage stage;
    rs_row_writer writer;
    rs_single_pass_kernel *kernel[2]; /* to bytes, and to floats */
    rs_columns columns;
    rs_axis_taps rows;
    int64_t rows_ahead;   /* from the row that is made to that whose source is prefetched */
    int64_t rows_at_once; /* for which the input holds all that they need */
    int64_t low;          /* where the tables' offsets start in a row of the input */
    rs_yuv frame;         /* without an input: the box's rows, whose planes start where the tables' offsets do */
    rs_picks printed;     /* only for rs_print_picks */
} single_pass;

static bool can_read_planes(const rs_pipeline *pipeline) {
    const rs_image *image = &pipeline->context->image;
    if (image->encoding != &rs_yuv_samples || image->yuv->extra_bits || !rs_box_lies_inside(pipeline)) return false;
    const rs_plane *plane = image->yuv->plane;
    for (int k = 0; k < 3; k++)
        if (rs_plane_is_transposed(plane[k])) return false;
    return plane[1].step[RS_HORIZONTAL] == plane[2].step[RS_HORIZONTAL];
}

bool rs_fits_single_pass(const rs_kernels *kernels, const rs_scaling *axis, bool planes_first) {
    /* The stage keeps the taps of every row, and makes several rows without asking whether to stop. No model's input is
     * larger than this. */
    enum { LONGEST_SIDE = 1 << 13 };
    /* With NEON's vectors of 16 bytes, separate stages run up to a fifth fewer instructions. The exceptions are rows so
     * short that calls count, and blending planes. Whether the overlap would repay that has not been timed on ARM. */
    enum { LONGEST_NEON_ROW = 64 };
    const int64_t width = axis[RS_HORIZONTAL].count;
    if (kernels->vector == RS_BLOCK128 && width > LONGEST_NEON_ROW && !planes_first) return false;
    return rs_max(axis[RS_VERTICAL].count, width) <= LONGEST_SIDE;
}

bool rs_suits_single_pass(const rs_pipeline *pipeline, bool planes_first) {
    const rs_row_context *context = pipeline->context;
    const int64_t width = pipeline->axis[RS_HORIZONTAL].count;
    if (context->image.itemsize != 1 || context->image.channels * context->image.planes != 3) return false;
    if (!pipeline->has_single_pass_sink && !can_read_planes(pipeline)) return false;
    return rs_single_pass_kernels_for(context->kernels, width) &&
           rs_fits_single_pass(context->kernels, pipeline->axis, planes_first);
}

/* Running */

static int taps_of(rs_axis_taps taps) { return taps.weight ? 2 : 1; }

/* The source rows of output row y, which counts from the first that is shown. */
typedef struct {
    int64_t now[2], later[2];
} row_indices;

RS_INLINE row_indices find_rows(const single_pass *self, int64_t y, rs_pass_row *rows) {
    const int64_t later = rs_min(y + self->rows_ahead, self->stage.pipeline->axis[RS_VERTICAL].count - 1);
    const int64_t *index = self->rows.index;
    if (!self->rows.weight) {
        rows->weight[0] = rows->weight[1] = 0;
        return (row_indices){{index[y], index[y]}, {index[later], index[later]}};
    }
    for (int tap = 0; tap < 2; tap++) rows->weight[tap] = self->rows.weight[2 * y + tap];
    return (row_indices){{index[2 * y], index[2 * y + 1]}, {index[2 * later], index[2 * later + 1]}};
}

static const single_pass *stage_of(const rs_row_writer *writer) {
    return (const single_pass *)((const uint8_t *)writer - offsetof(single_pass, writer));
}

static void write_from_input(const rs_row_writer *writer, int64_t y, int64_t count, const rs_destination *destination,
                             rs_pass_row *row) {
    const single_pass *self = stage_of(writer);
    const int64_t *index = self->rows.index, taps = taps_of(self->rows);
    for (int64_t rows; count; count -= rows, y += rows, row += rows) {
        rows = rs_min(count, self->rows_at_once);
        const int64_t top = index[y * taps];
        const rs_rows in = rs_read_rows(self->stage.input, top, index[(y + rows) * taps - 1] + 1);
        for (int64_t i = 0; i < rows; i++) {
            const row_indices r = find_rows(self, y + i, row + i);
            for (int tap = 0; tap < 2; tap++) {
                row[i].from->row[tap] = in.data + self->low + (r.now[tap] - top) * in.pitch;
                row[i].from->later[tap] = rs_beyond(in.data + self->low, (r.later[tap] - top) * in.pitch);
            }
        }
        self->kernel[destination->type != RS_U8](&self->columns, destination, row, rows);
    }
}

RS_INLINE void find_plane_rows(const rs_yuv *frame, int64_t row, const uint8_t **y, const uint8_t **u,
                               const uint8_t **v) {
    const int64_t luma = rs_luma_index(frame, RS_VERTICAL, row), chroma = rs_chroma_index(frame, RS_VERTICAL, luma);
    *y = frame->plane[0].data + luma * frame->plane[0].step[RS_VERTICAL];
    *u = frame->plane[1].data + chroma * frame->plane[1].step[RS_VERTICAL];
    *v = frame->plane[2].data + chroma * frame->plane[2].step[RS_VERTICAL];
}

static void write_from_planes(const rs_row_writer *writer, int64_t y, int64_t count, const rs_destination *destination,
                              rs_pass_row *row) {
    const single_pass *self = stage_of(writer);
    const rs_yuv frame = self->frame;
    for (int64_t i = 0; i < count; i++) {
        rs_tap_rows *from = row[i].from;
        const row_indices r = find_rows(self, y + i, row + i);
        for (int tap = 0; tap < taps_of(self->rows); tap++) {
            find_plane_rows(&frame, r.now[tap], &from[0].row[tap], &from[1].row[tap], &from[2].row[tap]);
            find_plane_rows(&frame, r.later[tap], &from[0].later[tap], &from[1].later[tap], &from[2].later[tap]);
        }
    }
    self->kernel[destination->type != RS_U8](&self->columns, destination, row, count);
}

/* Each row prefetches the source of a later one, so nothing else prefetches the first few. That matters for a small
 * box. */
static void prefetch_first_rows(const rs_stage *source, int64_t rows) {
    enum { MOST_BYTES = 8 << 10 };
    for (int64_t y = 0; y < rows && (y + 1) * source->format.bytes <= MOST_BYTES; y++)
        for (int64_t x = 0; x < source->format.bytes + RS_CACHE_LINE; x += RS_CACHE_LINE)
            prefetch_later(rs_row_at(source->held, 0, y), x);
}

static void begin_single_pass(rs_stage *stage, int64_t first, int64_t end) {
    const rs_axis_taps rows = ((single_pass *)stage)->rows;
    const int64_t shown = stage->pipeline->axis[RS_VERTICAL].first, taps = taps_of(rows);
    if (!stage->input) return;
    rs_begin_rows(stage->input, rows.index[(first - shown) * taps], rows.index[(end - shown) * taps - 1] + 1);
    const rs_stage *source = stage->input->input ? stage->input->input : stage->input;
    if (!source->make) prefetch_first_rows(source, rs_min(source->limit - source->first, 16));
}

static void make_single_pass(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    const rs_row_writer *writer = &((single_pass *)stage)->writer;
    const rs_destination bytes = {
        .type = RS_U8, .interleaved = stage->pipeline->context->image.channels > 1, .plane_step = out.plane_step};
    rs_pass_row row[RS_WRITTEN_ROWS];
    for (int64_t done = 0; done < count; done += RS_WRITTEN_ROWS) {
        const int64_t rows = rs_min(count - done, RS_WRITTEN_ROWS);
        for (int64_t i = 0; i < rows; i++) row[i].dst = rs_row_at(out, 0, done + i), row[i].border = NULL;
        writer->write(writer, y + done - stage->pipeline->axis[RS_VERTICAL].first, rows, &bytes, row);
    }
}

rs_row_writer *rs_find_single_pass(rs_row_source *pipeline) {
    rs_stage *last = ((rs_pipeline *)pipeline)->last;
    return last->make == make_single_pass ? &((single_pass *)last)->writer : NULL;
}

/* Making the tables */

enum { MOST_STEP_BYTES = 3 * RS_WIDEST_SHUFFLE_SPAN };

/* The samples that some vectors of a step hold, in order. */
typedef struct {
    int samples;
    uint8_t pixel[MOST_STEP_BYTES];  /* counted from the step's first */
    int32_t within[MOST_STEP_BYTES]; /* bytes from that pixel's offset */
} step_layout;

static void lay_out_planes(int vector, int planes, step_layout *l) {
    l->samples = planes * vector;
    for (int i = 0; i < l->samples; i++) l->pixel[i] = (uint8_t)(i & (vector - 1)), l->within[i] = 0;
}

static void lay_out_interleaved(int vector, int64_t channel_step, step_layout *l) {
    l->samples = 3 * vector;
    for (int i = 0; i < l->samples; i++) l->pixel[i] = (uint8_t)(i / 3), l->within[i] = (int32_t)(i % 3 * channel_step);
}

/* See rs_columns.paired. */
static void lay_out_pairs(int vector, int64_t apart, step_layout *l) {
    l->samples = 2 * vector;
    for (int i = 0; i < l->samples; i++) {
        const int byte = i & (vector - 1), in_block = byte % RS_BLOCK128;
        l->pixel[i] = (uint8_t)(byte - in_block + (i >= vector ? RS_BLOCK128 / 2 : 0) + in_block / 2);
        l->within[i] = (int32_t)(i % 2 * apart);
    }
}

/* What the tables of one stage are made with. */
typedef struct {
    const rs_kernels *kernels;
    rs_arena *arena;
    int64_t pixels, steps;
} table_context;

static table_context table_context_for(const rs_pipeline *pipeline, const rs_kernels *kernels) {
    const int64_t pixels = pipeline->axis[RS_HORIZONTAL].count;
    return (table_context){kernels, &pipeline->context->arena, pixels,
                           rs_round_up(pixels, kernels->block) / kernels->vector};
}

static int64_t first_pixel_of(const table_context *t, int64_t step) {
    const int64_t x = step * t->kernels->vector, in_block = x & (t->kernels->block - 1);
    return rs_min(x - in_block, t->pixels - t->kernels->block) + in_block;
}

/* Which bytes of a row some lookups want. */
typedef struct {
    const step_layout *layout;
    const int64_t *offset; /* [pixel][tap] */
    int taps;
    bool taps_as_pixels; /* a step is picked as two, each of half the pixels, whose taps count as pixels */
    bool weighted;       /* the pairs of taps go to w_weigh_bytes, and so must be in the order of v_arranged */
    int together;        /* vectors that the kernel picks at a time */
    int64_t readable;    /* as for rs_make_picks */
    int64_t plane_step;  /* if a step's three vectors come from planes, the bytes between them */
} wanted_bytes;

static rs_range readable_range(const table_context *t, wanted_bytes w) {
    if (w.readable) return (rs_range){0, w.readable};
    int64_t low = w.offset[0], high = low, least = 0, most = 0;
    for (int64_t i = 0; i < t->pixels * w.taps; i++) low = rs_min(low, w.offset[i]), high = rs_max(high, w.offset[i]);
    for (int i = 0; i < 3; i++) least = rs_min(least, w.layout->within[i]), most = rs_max(most, w.layout->within[i]);
    return (rs_range){low + least, high + most + 1};
}

RS_INLINE int32_t *list_step(int taps, const step_layout *l, const int64_t *offset, int64_t low, int32_t *list) {
    for (int i = 0, samples = l->samples; i < samples; i++)
        for (int tap = 0; tap < taps; tap++) *list++ = (int32_t)(offset[l->pixel[i] * taps + tap] - low) + l->within[i];
    return list;
}

static void list_bytes(const table_context *t, wanted_bytes w, int64_t low, int32_t *list) {
    for (int64_t step = 0; step < t->steps; step++) {
        const int64_t *offset = w.offset + first_pixel_of(t, step) * w.taps;
        if (w.taps == 2 && !w.taps_as_pixels) list = list_step(2, w.layout, offset, low, list);
        else
            for (int half = 0; half < w.taps; half++)
                list = list_step(1, w.layout, offset + half * t->kernels->vector, low, list);
    }
}

/* Returns false if too many windows are needed. The windows' offsets count from `*low`. */
static bool make_lookups(const table_context *t, wanted_bytes w, rs_lookups *lookups, int64_t *low) {
    const rs_kernels *kernels = t->kernels;
    const rs_range row = readable_range(t, w);
    if (row.end - row.first < kernels->shuffle_span || row.end - row.first >= RS_FARTHEST_PICK) return false;
    const int64_t bytes = t->steps * w.layout->samples * w.taps, spans = bytes / kernels->shuffle_span;
    int32_t *list = rs_arena_alloc(t->arena, bytes, sizeof *list);
    int32_t *start = rs_arena_alloc(t->arena, spans, RS_MAX_WINDOWS * sizeof *start);
    uint8_t *index = rs_arena_alloc(t->arena, bytes, 1);
    *low = row.first;
    list_bytes(t, w, row.first, list);
    const int32_t last_start = (int32_t)(row.end - row.first) - kernels->shuffle_span;
    const int windows =
        kernels->find_windows(&(rs_window_search){list, bytes, kernels->shuffle_span, last_start, start, index});
    if (!windows || windows > RS_MOST_PASS_WINDOWS) return false;
    if (w.weighted) kernels->arrange(index, bytes);
    *lookups = (rs_lookups){windows, list, index}; /* the list is longer than the windows, and no longer needed */
    const int together = w.together * kernels->vector / kernels->shuffle_span;
    const int of_plane = w.taps * kernels->vector / kernels->shuffle_span; /* spans of a step */
    for (int64_t span = 0; w.plane_step && span < spans; span += 3 * of_plane)
        for (int plane = 1; plane < 3; plane++)
            for (int i = 0; i < of_plane * RS_MAX_WINDOWS; i++)
                start[(span + plane * of_plane) * RS_MAX_WINDOWS + i] += (int32_t)(plane * w.plane_step);
    for (int64_t span = 0; span < spans; span += together)
        for (int k = 0; k < windows; k++)
            for (int i = 0; i < together; i++) *list++ = start[(span + i) * RS_MAX_WINDOWS + k];
    return true;
}

/* Gives the table of the weights' high parts, or of their low ones. Each step has the samples of all the layouts. */
static const uint8_t *make_weights(const table_context *t, const int32_t *weight, bool low, const step_layout *layout,
                                   int layouts) {
    const int sign = t->kernels->single_pass->weight_sign;
    uint8_t (*parts)[2] = rs_arena_alloc(t->arena, t->pixels, 2);
    for (int64_t i = 0; i < 2 * t->pixels; i++)
        ((uint8_t *)parts)[i] = (uint8_t)(low ? weight[i] & 15 : sign * (weight[i] >> 4));
    int64_t samples = 0;
    for (int k = 0; k < layouts; k++) samples += t->steps * layout[k].samples;
    uint8_t *table = rs_arena_alloc(t->arena, samples, 2), *next = table;
    for (int64_t step = 0; step < t->steps; step++) {
        uint8_t (*of_step)[2] = parts + first_pixel_of(t, step);
        for (int k = 0; k < layouts; k++)
            for (int i = 0, n = layout[k].samples; i < n; i++, next += 2) memcpy(next, of_step[layout[k].pixel[i]], 2);
    }
    t->kernels->arrange(table, 2 * samples);
    return table;
}

/* Opening */

/* Short rows are made several at a time, to spread the cost of a call. They are not if the input would then make rows
 * that no output uses. */
static int64_t rows_at_once(const rs_stage *input) {
    const rs_scaling vertical = input->pipeline->axis[RS_VERTICAL];
    if (!input->make) return RS_WRITTEN_ROWS;
    return vertical.from <= 2 * vertical.to ? input->batch : 1;
}

static void hold_rows(rs_stage *input, rs_axis_taps rows) {
    const rs_scaling vertical = input->pipeline->axis[RS_VERTICAL];
    const int64_t more = rows_at_once(input) - 1;
    rs_hold_rows(input, taps_of(rows) + (more ? more * vertical.from / vertical.to + 2 : 0));
}

static single_pass *new_single_pass(rs_pipeline *pipeline, rs_stage *input, const rs_kernels *kernels,
                                    rs_pass_kind kind, rs_columns columns, rs_axis_taps rows) {
    static const char *const names[] = {
        [RS_BLEND_WIDE] = "single_pass_blend_vertical", [RS_PICK] = "single_pass_pick",
        [RS_MEAN_OF_FOUR] = "single_pass_mean_of_four", [RS_BLEND_COARSE] = "single_pass_blend_coarse",
        [RS_BLEND_FINE] = "single_pass_blend",          [RS_PICK_DECODE] = "single_pass_pick_decode",
        [RS_BLEND_DECODE] = "single_pass_blend_decode", [RS_DECODE_BLEND] = "single_pass_decode_blend"};
    single_pass *self = rs_new_stage(pipeline, sizeof *self, names[kind], input, columns.pixels, 1);
    self->stage.begin = begin_single_pass;
    self->stage.make = make_single_pass;
    self->stage.picks = &self->printed;
    self->printed = (rs_picks){.kernels = kernels, .windows = columns.main.windows};
    self->writer.write = input ? write_from_input : write_from_planes;
    for (int floats = 0; floats < 2; floats++)
        self->kernel[floats] = kernels->single_pass->find(kind, &columns, floats);
    self->columns = columns;
    self->rows = rows;
    self->rows_ahead = rs_rows_ahead(&self->stage);
    self->rows_at_once = input ? rows_at_once(input) : RS_WRITTEN_ROWS;
    return self;
}

/* Gives the bits in which any of the weights differs from a half. If the low four are 0, no weight has a low part. */
static int32_t bits_off_half(const int32_t *weight, int64_t outputs) {
    int32_t bits = 0;
    for (int64_t i = 0; i < 2 * outputs; i++) bits |= weight[i] ^ (RS_BLEND_ONE / 2);
    return bits;
}

/* Gives the cheapest kind of pass that makes the right bytes. */
static rs_pass_kind kind_for(const rs_pipeline *pipeline, rs_axis_taps rows, rs_axis_taps columns) {
    if (!columns.weight) return RS_PICK;
    const int32_t bits = bits_off_half(columns.weight, pipeline->axis[RS_HORIZONTAL].count);
    if (!bits && !bits_off_half(rows.weight, pipeline->axis[RS_VERTICAL].count)) return RS_MEAN_OF_FOUR;
    return bits & 15 ? RS_BLEND_FINE : RS_BLEND_COARSE;
}

static const rs_kernels *widest_kernels(const rs_pipeline *pipeline) {
    return rs_single_pass_kernels_for(pipeline->context->kernels, pipeline->axis[RS_HORIZONTAL].count);
}

rs_stage *rs_single_pass_of_rows(rs_stage *source, rs_axis_taps rows, rs_axis_taps columns) {
    rs_pipeline *pipeline = source->pipeline;
    const rs_row_format format = source->format;
    const rs_pass_kind kind = kind_for(pipeline, rows, columns);
    const int taps = taps_of(columns);
    hold_rows(source, rows);
    const int64_t plane_step = source->make ? source->held.plane_step : pipeline->context->image.plane_step;
    rs_columns c = {.pixels = pipeline->axis[RS_HORIZONTAL].count, .interleaved = pipeline->context->image.planes == 1};
    if (!c.interleaved && rs_abs(plane_step) >= RS_FARTHEST_PICK) return NULL;
    int64_t *offset = rs_arena_alloc(&pipeline->context->arena, c.pixels, taps * (int64_t)sizeof *offset), low;
    for (int64_t i = 0; i < c.pixels * taps; i++) offset[i] = format.origin + columns.index[i] * format.pixel_step;
    step_layout layout;
    const wanted_bytes wanted = {&layout,
                                 offset,
                                 taps,
                                 .weighted = kind == RS_BLEND_COARSE || kind == RS_BLEND_FINE,
                                 .together = taps == 1 ? 3 : 2,
                                 .readable = source->make ? format.bytes + RS_OVERRUN : 0,
                                 .plane_step = c.interleaved ? 0 : plane_step};
    for (const rs_kernels *kernels = widest_kernels(pipeline); kernels->single_pass; kernels = kernels->narrower) {
        const table_context t = table_context_for(pipeline, kernels);
        if (c.interleaved) lay_out_interleaved(kernels->vector, format.channel_step, &layout);
        else lay_out_planes(kernels->vector, 3, &layout);
        if (!make_lookups(&t, wanted, &c.main, &low)) continue;
        if (kind >= RS_BLEND_COARSE) c.high = make_weights(&t, columns.weight, false, &layout, 1);
        if (kind == RS_BLEND_FINE) c.low = make_weights(&t, columns.weight, true, &layout, 1);
        single_pass *self = new_single_pass(pipeline, source, kernels, kind, c, rows);
        self->low = low;
        return &self->stage;
    }
    return NULL;
}

rs_stage *rs_single_pass_of_wide_rows(rs_stage *wide, rs_axis_taps rows) {
    rs_pipeline *pipeline = wide->pipeline;
    const rs_kernels *kernels = widest_kernels(pipeline);
    rs_columns c = {.pixels = wide->format.pixels, .interleaved = pipeline->context->image.planes == 1};
    hold_rows(wide, rows);
    c.vector_step = c.interleaved ? kernels->vector * wide->format.itemsize : wide->held.plane_step;
    return &new_single_pass(pipeline, wide, kernels, RS_BLEND_WIDE, c, rows)->stage;
}

rs_stage *rs_single_pass_of_planes(rs_pipeline *pipeline, rs_pass_kind kind, rs_axis_taps rows, rs_axis_taps columns) {
    if (!can_read_planes(pipeline)) return NULL;
    const rs_yuv *yuv = pipeline->context->image.yuv;
    const bool bgr = yuv->step[2] < 0;
    const rs_plane u = yuv->plane[bgr ? 2 : 1], v = yuv->plane[bgr ? 1 : 2];
    const int taps = taps_of(columns);
    rs_columns c = {.pixels = pipeline->axis[RS_HORIZONTAL].count,
                    .paired = rs_chroma_alternates(yuv),
                    .matrix = bgr ? rs_matrix_for_bgr(yuv->matrix) : yuv->matrix};
    int64_t *luma = rs_arena_alloc(&pipeline->context->arena, 2 * c.pixels, taps * (int64_t)sizeof *luma), low[2];
    int64_t *chroma = luma + c.pixels * taps;
    for (int64_t i = 0; i < c.pixels * taps; i++) {
        const int64_t x = rs_luma_index(yuv, RS_HORIZONTAL, pipeline->box_start[RS_HORIZONTAL] + columns.index[i]);
        luma[i] = x * yuv->plane[0].step[RS_HORIZONTAL];
        chroma[i] = rs_chroma_index(yuv, RS_HORIZONTAL, x) * u.step[RS_HORIZONTAL];
    }
    step_layout layout[2];
    const bool decodes_taps = kind == RS_DECODE_BLEND, blends_planes = kind == RS_BLEND_DECODE;
    const wanted_bytes wanted[] = {
        {&layout[0], luma, taps, decodes_taps, blends_planes, .together = blends_planes ? 2 : 1},
        {&layout[1], chroma, taps, decodes_taps, blends_planes, .together = 2}};
    for (const rs_kernels *kernels = widest_kernels(pipeline); kernels->single_pass; kernels = kernels->narrower) {
        const table_context t = table_context_for(pipeline, kernels);
        lay_out_planes(kernels->vector, 1, &layout[0]);
        if (c.paired) lay_out_pairs(kernels->vector, bgr ? -rs_chroma_apart(yuv) : rs_chroma_apart(yuv), &layout[1]);
        else lay_out_planes(kernels->vector, 2, &layout[1]);
        if (!make_lookups(&t, wanted[0], &c.main, &low[0]) || !make_lookups(&t, wanted[1], &c.chroma, &low[1]))
            continue;
        if (columns.weight) c.high = make_weights(&t, columns.weight, false, layout, blends_planes ? 2 : 1);
        if (decodes_taps) c.low = make_weights(&t, columns.weight, true, layout, 1);
        single_pass *self = new_single_pass(pipeline, NULL, kernels, kind, c, rows);
        self->frame = *yuv;
        self->frame.first[RS_VERTICAL] = rs_luma_index(yuv, RS_VERTICAL, pipeline->box_start[RS_VERTICAL]);
        self->frame.plane[1] = u, self->frame.plane[2] = c.paired ? u : v;
        for (int k = 0; k < 3; k++) self->frame.plane[k].data += low[k > 0];
        return &self->stage;
    }
    return NULL;
}
