/* The stages of the methods that weigh any number of pixels: a horizontal pass and a vertical pass. */
#include "pipeline.h"

static rs_filter open_filter(rs_pipeline *pipeline, const rs_passes *passes, int side) {
    rs_filter filter = rs_filter_of(passes->shape, passes->arithmetic[side], pipeline->axis[side]);
    filter.real = rs_arena_alloc(&pipeline->context->arena, filter.most_taps, sizeof *filter.real);
    if (!rs_filter_prepare(&filter, pipeline->context->worker)) rs_escape(&pipeline->context->arena);
    return filter;
}

static int64_t end_of(rs_reach reach) { return reach.first + reach.taps; }

static bool overlaps(rs_reach reach, rs_range range) { return reach.first < range.end && end_of(reach) > range.first; }

/* Gives the number of source pixels whose mean is one output of RS_BLOCK. */
static int64_t block_area(const rs_pipeline *pipeline) {
    const rs_scaling *axis = pipeline->axis;
    return axis[RS_VERTICAL].from / axis[RS_VERTICAL].to * (axis[RS_HORIZONTAL].from / axis[RS_HORIZONTAL].to);
}

/* Gives the kernel's arguments, apart from the lines that it reads and writes. */
static rs_filtering filtering_of(const rs_pipeline *pipeline, const rs_filter *filter) {
    const float scale = filter->shape == RS_BLOCK ? 1 / (float)block_area(pipeline) : 0;
    return (rs_filtering){filter->arithmetic, filter->bits, scale, .weights_pitch = 4 * filter->most_taps};
}

/* The vertical pass. It works out its weights a row at a time, since a table of them would grow with the height. */

typedef struct {
    rs_stage stage;
    rs_filter filter;
    const rs_kernels *kernels;
    rs_filtering call;
    uint8_t *weights;
    int64_t top, bottom; /* The rows in this range have weight. */
    bool reads_source;   /* Its input is the source's own bytes. */
} vertical_pass;

/* Finds the input rows that have weight. Only the few outputs at each end of the range can move those bounds. */
static void begin_vertical(rs_stage *stage, int64_t first, int64_t end) {
    vertical_pass *self = (vertical_pass *)stage;
    const rs_filter *filter = &self->filter;
    self->top = INT64_MAX;
    self->bottom = 0;
    for (int64_t y = first; y < end && rs_filter_support(filter, y).first < self->top; y++)
        self->top = rs_min(self->top, rs_filter_weights(filter, y, self->weights).first);
    for (int64_t y = end - 1; y >= first && end_of(rs_filter_support(filter, y)) > self->bottom; y--)
        self->bottom = rs_max(self->bottom, end_of(rs_filter_weights(filter, y, self->weights)));
    rs_begin_rows(stage->input, self->top, self->bottom);
}

/* A source row outside the image repeats one pixel, so this filters that pixel and repeats the result. */
static void filter_one_pixel(const vertical_pass *self, rs_filtering call) {
    const rs_row_context *context = self->stage.pipeline->context;
    call.groups = rs_ceil_div(context->image.channels, self->kernels->block);
    call.overlap = 0;
    self->kernels->filter(&call);
    rs_repeat_bytes(call.dst, context->image.channels, self->stage.format.bytes);
}

static void make_vertical(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    vertical_pass *self = (vertical_pass *)stage;
    const rs_row_context *context = stage->pipeline->context;
    const rs_range image = rs_image_in_box(stage->pipeline, RS_VERTICAL);
    rs_filtering *call = &self->call;
    for (int64_t i = 0; i < count; i++) {
        const rs_reach support = rs_filter_support(&self->filter, y + i);
        const rs_reach reach = rs_filter_weights(&self->filter, y + i, self->weights);
        /* All rows outside the image are alike, so one stands for them. */
        const bool only_fill = !context->plain && !overlaps(support, image);
        call->reach = &reach;
        call->src_line = rs_max(support.first, self->top);
        const int64_t end = only_fill ? call->src_line + 1 : rs_min(end_of(support), self->bottom);
        const rs_rows in = rs_read_rows(stage->input, call->src_line, end);
        if (rs_stage_must_stop(stage)) return;
        call->line_step = only_fill ? 0 : in.pitch;
        for (int64_t plane = 0; plane < context->image.planes; plane++) {
            call->src = rs_row_at(in, plane, 0);
            call->dst = rs_row_at(out, plane, i);
            if (only_fill && self->reads_source) filter_one_pixel(self, *call);
            else self->kernels->filter(call);
        }
    }
}

/* The vector kernels add up in int32, which the sum of a very large block overflows. Also, a group of floats that is
 * longer than the row must stay within the row's overrun. */
static const rs_kernels *vertical_kernels(const rs_stage *input, const rs_filter *filter) {
    const rs_kernels *kernels = input->pipeline->context->kernels;
    if (filter->shape == RS_BLOCK && block_area(input->pipeline) > INT32_MAX / UINT8_MAX) return &rs_scalar_kernels;
    while (kernels->block * input->format.itemsize > rs_max(input->format.bytes, RS_OVERRUN))
        kernels = kernels->narrower;
    return kernels;
}

/* The pass filters every byte of a row of bytes, so its rows then have the same format as the input's. */
static rs_stage *vertical_stage(rs_stage *input, const rs_passes *passes) {
    rs_pipeline *pipeline = input->pipeline;
    const int size = rs_output_size(passes->arithmetic[RS_VERTICAL]);
    vertical_pass *self = rs_new_stage(pipeline, sizeof *self, "filter_vertical", input, input->format.pixels, size);
    self->filter = open_filter(pipeline, passes, RS_VERTICAL);
    self->kernels = vertical_kernels(input, &self->filter);
    self->weights = rs_arena_alloc(&pipeline->context->arena, self->filter.most_taps, 4);
    rs_hold_rows(input, self->filter.most_taps);
    if (input->format.itemsize == 1) self->stage.format = input->format;
    self->stage.begin = begin_vertical;
    self->stage.make = make_vertical;
    self->reads_source = size == 1 && (passes->vertical_first || !passes->goes[RS_HORIZONTAL]);

    const int64_t elements = self->stage.format.bytes / size, line = self->kernels->block;
    self->call = filtering_of(pipeline, &self->filter);
    self->call.outputs = 1;
    self->call.weights = self->weights;
    self->call.groups = rs_ceil_div(elements, line);
    self->call.group_step = line * input->format.itemsize;
    self->call.overlap = elements < line ? 0 : self->call.groups * line - elements;
    return &self->stage;
}

/* The horizontal pass. It transposes a strip of rows, filters that, and transposes the result back. It does so a tile
 * at a time, to stay within the L1 cache. */

enum {
    TILE_BYTES = 16 << 10, /* A tile of the strip has this many bytes, */
    TILE_SUPPORTS = 8,     /* or this many supports if that is more, since two tiles each transpose what they share. */
    RESULT_LINES = 256,    /* This many lines of results are collected before they are transposed back. */
    LEAST_LINES = 32,      /* The vector kernels transpose no fewer lines than this. */
};

/* Holds the weights of some outputs, and the columns [first, end) that they reach. */
typedef struct {
    rs_filter filter;
    rs_type source_type; /* See rs_passes. */
    int64_t outputs;
    rs_reach *reach;
    uint8_t *weights;
    int64_t first, end;
} column_weights;

static void find_reached_columns(column_weights *w) {
    w->first = INT64_MAX;
    w->end = INT64_MIN;
    for (int64_t x = 0; x < w->outputs; x++) {
        w->first = rs_min(w->first, w->reach[x].first);
        w->end = rs_max(w->end, end_of(w->reach[x]));
    }
}

/* All columns outside the image are alike, so taps that lie far from it are moved up to its edge. The source then has
 * to make only a few columns of fill. */
static rs_reach moved_near(rs_reach reach, rs_range image, int64_t box_width) {
    if (image.end <= 0 || image.first >= box_width) return (rs_reach){0, reach.taps};
    return (rs_reach){(int32_t)rs_clamp(reach.first, image.first - reach.taps, image.end), reach.taps};
}

static void find_column_weights(rs_pipeline *pipeline, const rs_passes *passes, column_weights *w) {
    const rs_scaling horizontal = pipeline->axis[RS_HORIZONTAL];
    const rs_range image = rs_image_in_box(pipeline, RS_HORIZONTAL);
    const bool moves = !pipeline->context->plain && (image.first > 0 || image.end < horizontal.from);
    w->filter = open_filter(pipeline, passes, RS_HORIZONTAL);
    w->source_type = passes->source_type;
    w->outputs = horizontal.count;
    w->reach = rs_arena_alloc(&pipeline->context->arena, horizontal.count, sizeof *w->reach);
    w->weights = rs_arena_alloc(&pipeline->context->arena, horizontal.count, 4 * w->filter.most_taps);
    for (int64_t x = 0; x < horizontal.count; x++) {
        if (rs_stops_at_output(&w->filter, x, pipeline->context->worker)) rs_escape(&pipeline->context->arena);
        w->reach[x] = rs_filter_weights(&w->filter, horizontal.first + x, w->weights + x * 4 * w->filter.most_taps);
        if (moves) w->reach[x] = moved_near(w->reach[x], image, horizontal.from);
    }
    find_reached_columns(w);
}

/* A tile is some outputs that are filtered together, and the bytes that they need of each input row. */
typedef struct {
    int64_t first, outputs, low, bytes;
} tile;

typedef struct {
    rs_stage stage;
    column_weights columns;
    rs_filtering call;
    tile *tile;
    int64_t tiles, height; /* The height is that of a strip, in rows. */
    int64_t growth;        /* The strip has this many bytes for each byte along an input row. */
    uint8_t *strip, *results;
    uint8_t *uncast; /* If the source must be cast to float32, this is the strip before that; else NULL. */
    rs_cast cast;
} horizontal_pass;

/* Gives the longest tile that starts with output `first`. */
static tile tile_from(const horizontal_pass *self, int64_t first) {
    const rs_row_format *in = &self->stage.input->format;
    const rs_reach *reach = self->columns.reach;
    const int64_t channels = self->stage.pipeline->context->image.channels, step = rs_abs(in->pixel_step);
    const int64_t most_columns =
        rs_max(TILE_BYTES / self->growth / rs_max(step, 1), TILE_SUPPORTS * self->columns.filter.most_taps);
    const int64_t last = rs_min(first + rs_ceil_div(RESULT_LINES, channels), self->stage.format.pixels);
    int64_t left = reach[first].first, right = end_of(reach[first]), end = first + 1;
    for (; end < last && end_of(reach[end]) - left <= most_columns; end++) {
        left = rs_min(left, reach[end].first);
        right = rs_max(right, end_of(reach[end]));
    }
    const int64_t along_pixel = (channels - 1) * in->channel_step;
    const int64_t lowest = (in->pixel_step < 0 ? right - 1 : left) - self->columns.first;
    const int64_t low = in->origin + lowest * in->pixel_step + rs_min(along_pixel, 0);
    const int64_t bytes = rs_max((right - 1 - left) * step + rs_abs(along_pixel) + in->itemsize, RS_BLOCK128);
    return (tile){first, end - first, rs_min(low, rs_max(in->bytes - bytes, 0)), bytes};
}

static void transpose(const rs_kernels *kernels, rs_loop2d loop2d) {
    const bool fills_vectors = kernels->move_vector && loop2d.n * loop2d.itemsize >= kernels->move_vector;
    (fills_vectors ? kernels->transpose : kernels->elements)(&loop2d);
}

/* Transposes the columns of a tile into the lines of the strip, in the type that the filter reads. */
static void load_strip(const horizontal_pass *self, const tile *p, const uint8_t *src, int64_t pitch, int64_t rows) {
    const rs_kernels *kernels = self->stage.pipeline->context->kernels;
    const int64_t size = self->stage.input->format.itemsize;
    uint8_t *lines = self->uncast ? self->uncast : self->strip;
    if (size == 1) kernels->strip(src + p->low, pitch, rows, p->bytes, lines);
    else
        transpose(kernels, (rs_loop2d){src + p->low, lines, rows, pitch, size, p->bytes / size, size,
                                       self->height * size, size});
    if (self->uncast) rs_cast_samples(&self->cast, lines, p->bytes / size * self->height, self->strip);
}

/* Transposes the results for outputs [first, end) back into rows. */
static void transpose_back(const horizontal_pass *self, int64_t first, int64_t end, int64_t rows, uint8_t *dst,
                           int64_t pitch) {
    const rs_kernels *kernels = self->stage.pipeline->context->kernels;
    const int64_t size = self->stage.format.itemsize, n = (end - first) * self->stage.pipeline->context->image.channels;
    const rs_loop2d loop2d = {
        self->results, dst + first * self->stage.format.pixel_step, n, self->height * size, size, rows, size, pitch,
        size};
    transpose(kernels, loop2d);
}

static rs_next_strip tile_after(const horizontal_pass *self, const tile *p, const uint8_t *src, int64_t pitch) {
    if (self->stage.input->make) return (rs_next_strip){0};
    const bool last = p + 1 == self->tile + self->tiles;
    const tile *next = last ? self->tile : p + 1;
    const uintptr_t start = (uintptr_t)src + (uintptr_t)(next->low + (last ? self->height * pitch : 0));
    return (rs_next_strip){start, pitch, rs_ceil_div(next->bytes, RS_CACHE_LINE)};
}

/* Filters one tile of the strip into `results`. */
static void filter_tile(horizontal_pass *self, const tile *p, rs_next_strip next, uint8_t *results) {
    const rs_row_format *in = &self->stage.input->format;
    rs_filtering *call = &self->call;
    call->outputs = p->outputs;
    call->reach = self->columns.reach + p->first;
    call->weights = self->columns.weights + p->first * call->weights_pitch;
    call->src_line = call->reach->first;
    call->src =
        self->strip + (in->origin + (call->src_line - self->columns.first) * in->pixel_step - p->low) * self->growth;
    call->dst = results;
    call->next = next;
    self->stage.pipeline->context->kernels->filter(call);
}

static void filter_strip(horizontal_pass *self, const uint8_t *src, int64_t src_pitch, int64_t rows, uint8_t *dst,
                         int64_t dst_pitch) {
    const rs_row_format *out = &self->stage.format;
    const int64_t channels = self->stage.pipeline->context->image.channels;
    int64_t turned = 0;
    for (const tile *p = self->tile; p < self->tile + self->tiles && !rs_stage_must_stop(&self->stage); p++) {
        load_strip(self, p, src, src_pitch, rows);
        uint8_t *results = self->results + (p->first - turned) * out->pixel_step * self->height;
        filter_tile(self, p, tile_after(self, p, src, src_pitch), results);
        /* If what is left of the row is too short for vectors, these results wait and are transposed along with it. */
        const int64_t done = p->first + p->outputs, left = (out->pixels - done) * channels;
        if (left && ((done - turned) * channels < RESULT_LINES || left < LEAST_LINES)) continue;
        transpose_back(self, turned, done, rows, dst, dst_pitch);
        turned = done;
    }
}

static void make_horizontal(rs_stage *stage, int64_t y, int64_t count, rs_rows out) {
    horizontal_pass *self = (horizontal_pass *)stage;
    for (int64_t i = 0; i < count && !rs_stage_must_stop(stage); i += self->height) {
        const int64_t rows = rs_min(count - i, self->height);
        const rs_rows in = rs_read_rows(stage->input, y + i, y + i + rows);
        for (int64_t plane = 0; plane < stage->pipeline->context->image.planes; plane++)
            filter_strip(self, rs_row_at(in, plane, 0), in.pitch, rows, rs_row_at(out, plane, i), out.pitch);
    }
}

/* If a strip has too few rows, a transpose of wide samples leaves the rest of each line as it was. So the strip starts
 * as zeros, since whatever lay in memory might be subnormal floats, which are slow. */
static uint8_t *take_strip(const horizontal_pass *self, int64_t lines, int64_t itemsize) {
    uint8_t *strip = rs_arena_alloc(&self->stage.pipeline->context->arena, lines, self->height * itemsize);
    if (self->stage.input->format.itemsize > 1) memset(strip, 0, (size_t)(lines * self->height * itemsize));
    return strip;
}

/* The input's first pixel is column `columns->first`. */
static rs_stage *horizontal_stage(rs_stage *input, const column_weights *columns) {
    rs_pipeline *pipeline = input->pipeline;
    const int64_t height = pipeline->context->kernels->block;
    rs_hold_rows(input, height);
    const int64_t pixels = columns->outputs, channels = pipeline->context->image.channels;
    const int size = rs_output_size(columns->filter.arithmetic);
    const int64_t source_size = input->format.itemsize, filtered_size = rs_input_size(columns->filter.arithmetic);
    horizontal_pass *self = rs_new_stage(pipeline, sizeof *self, "filter_horizontal", input, pixels, size);
    self->stage.make = make_horizontal;
    self->stage.batch = self->height = height;
    self->columns = *columns;
    self->growth = height * filtered_size / source_size;
    self->call = filtering_of(pipeline, &columns->filter);
    self->call.line_step = input->format.pixel_step * self->growth;
    self->call.groups = channels;
    self->call.group_step = input->format.channel_step * self->growth;
    self->tile = rs_arena_alloc(&pipeline->context->arena, pixels, sizeof *self->tile);
    int64_t most_bytes = 0;
    for (int64_t x = 0; x < pixels; self->tiles++) {
        self->tile[self->tiles] = tile_from(self, x);
        most_bytes = rs_max(most_bytes, self->tile[self->tiles].bytes);
        x += self->tile[self->tiles].outputs;
    }
    self->strip = take_strip(self, most_bytes / source_size, filtered_size);
    if (columns->filter.arithmetic == RS_FLOATS_TO_FLOATS && columns->source_type != RS_F32) {
        self->uncast = take_strip(self, most_bytes / source_size, source_size);
        rs_prepare_cast(&self->cast, pipeline->context->kernels, columns->source_type);
    }
    /* The results may be almost RESULT_LINES when a whole tile is added, and then a short remainder. */
    self->results = rs_arena_alloc(&pipeline->context->arena, 2 * RESULT_LINES + channels + LEAST_LINES, height * size);
    return &self->stage;
}

static rs_stage *source_for(rs_pipeline *pipeline, const column_weights *columns) {
    return rs_source_stage(pipeline, (int64_t[]){columns->first, columns->end - 1}, 2, RS_ALL_COLUMNS);
}

/* The margins are the parts of a box that lie outside the image. */

/* Gives the outputs that have a tap inside the image. */
static rs_range outputs_of_image(const rs_pipeline *pipeline, const column_weights *columns) {
    const rs_range image = rs_image_in_box(pipeline, RS_HORIZONTAL);
    rs_range outputs = {0, columns->outputs};
    while (outputs.end > 0 && !overlaps(columns->reach[outputs.end - 1], image)) outputs.end--;
    while (outputs.first < outputs.end && !overlaps(columns->reach[outputs.first], image)) outputs.first++;
    return outputs;
}

/* Filtering the row of fill costs as much as a strip, and copying from it costs a little more. */
static bool margins_pay(const rs_pipeline *pipeline, const column_weights *columns, rs_range outputs) {
    enum { LEAST_SPARED_STRIPS = 2 };
    const rs_range image = rs_image_in_box(pipeline, RS_VERTICAL);
    const int64_t rows = pipeline->axis[RS_VERTICAL].from;
    const int64_t rows_inside = rs_clamp(image.end, 0, rows) - rs_clamp(image.first, 0, rows);
    const int64_t spared = rows * columns->outputs - rows_inside * (outputs.end - outputs.first);
    return !pipeline->context->plain &&
           spared >= LEAST_SPARED_STRIPS * pipeline->context->kernels->block * columns->outputs;
}

static rs_stage *horizontal_image_stage(rs_pipeline *pipeline, column_weights columns, rs_range outputs) {
    columns.outputs = outputs.end - outputs.first;
    columns.reach += outputs.first;
    columns.weights += outputs.first * 4 * columns.filter.most_taps;
    find_reached_columns(&columns);
    return horizontal_stage(source_for(pipeline, &columns), &columns);
}

/* Every output takes its taps from the start of one row of fill. */
static rs_stage *horizontal_fill_stage(rs_pipeline *pipeline, column_weights columns) {
    rs_reach *reach = rs_arena_alloc(&pipeline->context->arena, columns.outputs, sizeof *reach);
    for (int64_t x = 0; x < columns.outputs; x++) reach[x] = (rs_reach){0, columns.reach[x].taps};
    columns.reach = reach;
    find_reached_columns(&columns);
    return horizontal_stage(rs_fill_stage(pipeline, columns.end), &columns);
}

/* Gives the source followed by the horizontal pass, for when that pass comes first. */
static rs_stage *horizontal_source_stages(rs_pipeline *pipeline, const column_weights *columns) {
    const rs_range outputs = outputs_of_image(pipeline, columns);
    if (!margins_pay(pipeline, columns, outputs)) return horizontal_stage(source_for(pipeline, columns), columns);
    rs_stage *of_image = outputs.first < outputs.end ? horizontal_image_stage(pipeline, *columns, outputs) : NULL;
    return rs_margins_stage(horizontal_fill_stage(pipeline, *columns), of_image, outputs.first);
}

rs_stage *rs_filter_stages(rs_pipeline *pipeline, const rs_passes *passes) {
    const rs_scaling horizontal = pipeline->axis[RS_HORIZONTAL];
    column_weights columns = {.first = horizontal.first, .end = horizontal.first + horizontal.count};
    /* Over many taps, a subnormal that is taken for zero could change the rounding of ever larger sums. */
    pipeline->keeps_subnormals = rs_filters_floats(passes);
    if (!passes->goes[RS_HORIZONTAL]) {
        rs_stage *source = source_for(pipeline, &columns);
        if (rs_filters_floats(passes)) source = rs_float_stage(source, passes->source_type);
        return rs_dense_stage(vertical_stage(source, passes));
    }
    find_column_weights(pipeline, passes, &columns);
    if (passes->vertical_first)
        return horizontal_stage(vertical_stage(source_for(pipeline, &columns), passes), &columns);
    rs_stage *stage = horizontal_source_stages(pipeline, &columns);
    return passes->goes[RS_VERTICAL] ? vertical_stage(stage, passes) : stage;
}
