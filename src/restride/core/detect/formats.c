#include "formats.h"

#include "elementary.h"

/* Declaring outputs. A length that a format leaves open is taken from the output that was given. */

static int given_rank(const rs_heads *h, int output) {
    return output < h->request->output_count ? h->request->outputs[output].tensor.rank : 0;
}

static int rank_of(const int *axes) { return (axes[0] >= 0) + (axes[1] >= 0) + (axes[2] >= 0) + (axes[3] >= 0); }

/* So that an error can tell what an output of another rank should be, axes count from the last if some are missing, and
 * spare ones of length 1 are passed over. */
static int64_t given_length(const rs_heads *h, int output, const int *axes, int axis) {
    int spare = given_rank(h, output) - rank_of(axes), position = axes[axis] + (spare < 0 ? spare : 0);
    if (axes[axis] < 0 || position < 0) return 1;
    const int64_t *shape = h->request->outputs[output].tensor.shape;
    for (int i = 1; i <= position && spare > 0; i++)
        if (shape[i] == 1) position++, spare--;
    return shape[position];
}

/* Each of these has the positions of N, C, H and W in an output, with -1 for an axis that it lacks. */
static const int CHANNELS_LAST_ROWS[] = {0, 2, -1, 1}, CHANNELS_FIRST_ROWS[] = {0, 1, -1, 2};
static const int UNBATCHED_ROWS[] = {-1, 1, -1, 0}, NCHW[] = {0, 1, 2, 3}, NHWC[] = {0, 3, 1, 2};

/* The axes that the next output has if it is a map. */
static const int *map_axes(const rs_heads *h) {
    const rs_output *given = &h->request->outputs[h->output_count];
    return given_rank(h, h->output_count) == 4 && given->has_letters ? given->axis : h->channels_last ? NHWC : NCHW;
}

static int64_t next_length(const rs_heads *h, const int *axes, int axis) {
    return given_length(h, h->output_count, axes, axis);
}

/* Declares the next output, and gives all its channels. The first output sets the batch. */
static rs_channel_range expect(rs_heads *h, const int *axes, int64_t channels, int64_t height, int64_t width) {
    const int64_t batch = h->output_count ? h->output[0].length[RS_AXIS_N] : next_length(h, axes, RS_AXIS_N);
    h->output[h->output_count] =
        (rs_output_axes){{axes[0], axes[1], axes[2], axes[3]}, {batch, channels, height, width}};
    return (rs_channel_range){h->output_count++, 0, channels};
}

static rs_channel_range expect_rows(rs_heads *h, int64_t anchors, int64_t channels) {
    return expect(h, CHANNELS_LAST_ROWS, channels, 1, anchors);
}

/* Takes the first `count` channels off the rest. */
static rs_channel_range split_off(rs_channel_range *rest, int64_t count) {
    const rs_channel_range first = {rest->output, rest->first, count};
    rest->first += count;
    rest->count -= count;
    return first;
}

static rs_level *add_level(rs_heads *h, int64_t anchors) {
    const int64_t first = h->level_count ? h->level[h->level_count - 1].anchors.end : 0;
    h->level[h->level_count] = (rs_level){.anchors = {first, first + anchors}};
    return &h->level[h->level_count++];
}

/* Gives the number of its anchors. A part of a cell counts as a cell. */
static int64_t add_grid(rs_heads *h, int64_t stride, int64_t per_cell) {
    const int64_t first = h->grid_count ? h->grid[h->grid_count - 1].anchors.end : 0;
    const int64_t columns = rs_ceil_div(h->request->canvas[RS_HORIZONTAL], stride);
    const int64_t anchors = rs_ceil_div(h->request->canvas[RS_VERTICAL], stride) * columns * per_cell;
    h->grid[h->grid_count++] = (rs_grid){{first, first + anchors}, stride, columns, per_cell};
    return anchors;
}

/* The formats' outputs */

static void expect_prototypes(rs_heads *h) {
    int64_t length[4];
    for (int axis = 0; axis < 4; axis++) length[axis] = rs_max(next_length(h, map_axes(h), axis), 1);
    h->prototypes = expect(h, map_axes(h), length[RS_AXIS_C], length[RS_AXIS_H], length[RS_AXIS_W]);
}

/* Declares rows of a box, `fixed` more channels and the extra ones, with any prototypes before or after them. Gives a
 * level whose `extra` still begins with the fixed channels. */
static rs_level *expect_yolo_rows(rs_heads *h, const int *axes, int64_t fixed, bool keypoints_have_scores) {
    const rs_box_decoder *d = h->request->decoder;
    const bool has_masks = h->request->output_count == 2 && !d->keypoints && !d->rotated;
    const bool prototypes_first = has_masks && given_rank(h, 0) > given_rank(h, 1);
    if (prototypes_first) expect_prototypes(h);
    rs_level *level = add_level(h, next_length(h, axes, RS_AXIS_W));
    const int rows = expect(h, axes, 0, 1, level->anchors.end).output;
    if (has_masks && !prototypes_first) expect_prototypes(h);
    const int64_t extra = h->prototypes.count + d->rotated + d->keypoints * (keypoints_have_scores ? 3 : 2);
    const int64_t channels = 4 + fixed + extra;
    h->output[rows].length[RS_AXIS_C] = channels; /* which was not known until the prototypes were */
    level->extra = (rs_channel_range){rows, 0, channels};
    level->box = split_off(&level->extra, 4);
    return level;
}

static void lay_out_yolov8(rs_heads *h, int variant) {
    const int64_t classes = h->request->decoder->classes;
    const int *axes = variant < 2 ? CHANNELS_FIRST_ROWS : CHANNELS_LAST_ROWS;
    const bool keypoints_have_scores = variant % 2 == 0;
    rs_level *level = expect_yolo_rows(h, axes, classes, keypoints_have_scores);
    level->scores = split_off(&level->extra, classes);
}

static void lay_out_yolov5(rs_heads *h, int variant) {
    const int64_t classes = h->request->decoder->classes;
    rs_level *level = expect_yolo_rows(h, CHANNELS_LAST_ROWS, 1 + classes, variant == 0);
    level->objectness = split_off(&level->extra, 1);
    level->scores = split_off(&level->extra, classes);
}

static void lay_out_end_to_end(rs_heads *h, int variant) {
    rs_level *level = expect_yolo_rows(h, CHANNELS_LAST_ROWS, 2, variant == 0);
    level->scores = split_off(&level->extra, 1);
    level->label = split_off(&level->extra, 1);
}

static void lay_out_yolox(rs_heads *h, RS_UNUSED int variant) {
    int64_t anchors = 0;
    for (int stride = 8; stride <= 32; stride *= 2) anchors += add_grid(h, stride, 1);
    rs_level *level = add_level(h, anchors);
    level->scores = expect_rows(h, anchors, 5 + h->request->decoder->classes);
    level->box = split_off(&level->scores, 4);
    level->objectness = split_off(&level->scores, 1);
}

enum { DFL_BINS = 16 };

static void lay_out_dfl(rs_heads *h, int has_sums) {
    const int64_t height = h->request->canvas[RS_VERTICAL], width = h->request->canvas[RS_HORIZONTAL];
    do {
        int64_t stride = rs_max(height / rs_max(next_length(h, map_axes(h), RS_AXIS_H), 1), 1);
        while (height % stride || width % stride) stride--; /* a head of no whole stride then fails the shape check */
        rs_level *level = add_level(h, add_grid(h, stride, 1));
        level->box = expect(h, map_axes(h), 4 * DFL_BINS, height / stride, width / stride);
        level->scores = expect(h, map_axes(h), h->request->decoder->classes, height / stride, width / stride);
        if (has_sums) expect(h, map_axes(h), 1, height / stride, width / stride);
    } while (h->output_count < h->request->output_count);
}

static rs_channel_range expect_scrfd_rows(rs_heads *h, const rs_level *level, int64_t channels) {
    const int *axes = given_rank(h, h->output_count) == 2 ? UNBATCHED_ROWS : CHANNELS_LAST_ROWS;
    return expect(h, axes, channels, 1, level->anchors.end - level->anchors.first);
}

static void lay_out_scrfd(rs_heads *h, int has_five_strides) {
    const rs_box_decoder *d = h->request->decoder;
    const int count = has_five_strides ? 5 : 3;
    for (int i = 0; i < count; i++) add_level(h, add_grid(h, 8 << i, has_five_strides ? 1 : 2));
    for (int i = 0; i < count; i++) h->level[i].scores = expect_scrfd_rows(h, &h->level[i], d->classes);
    for (int i = 0; i < count; i++) h->level[i].box = expect_scrfd_rows(h, &h->level[i], 4);
    for (int i = 0; i < count && d->keypoints; i++)
        h->level[i].extra = expect_scrfd_rows(h, &h->level[i], 2 * d->keypoints);
}

static void lay_out_mediapipe(rs_heads *h, RS_UNUSED int variant) {
    const rs_box_decoder *d = h->request->decoder;
    rs_level *level = add_level(h, d->anchor_count);
    level->extra = expect_rows(h, d->anchor_count, 4 + 2 * d->keypoints);
    level->box = split_off(&level->extra, 4);
    level->scores = expect_rows(h, d->anchor_count, d->classes);
}

static void lay_out_queries(rs_heads *h, RS_UNUSED int variant) {
    const int64_t queries = next_length(h, CHANNELS_LAST_ROWS, RS_AXIS_W);
    rs_level *level = add_level(h, queries);
    level->scores = expect_rows(h, queries, h->request->decoder->classes + (h->format->scoring == RS_SOFTMAX));
    level->box = expect_rows(h, queries, 4);
}

/* The formats' boxes */

static void from_corners(const float *v, double *box) {
    for (int i = 0; i < 4; i++) box[i] = v[i];
}

static void from_centre_and_size(const float *v, double *box) {
    for (int i = 0; i < 2; i++) box[i] = v[i] - v[i + 2] * 0.5, box[i + 2] = v[i] + v[i + 2] * 0.5;
}

static void from_centre_and_log_size(const float *v, double *box) {
    for (int i = 0; i < 2; i++) {
        const double half = rs_exp(v[i + 2]) / 2;
        box[i] = v[i] - half, box[i + 2] = v[i] + half;
    }
}

static void from_distances(const float *v, double *box) {
    for (int i = 0; i < 2; i++) box[i] = -v[i], box[i + 2] = v[i + 2];
}

/* Each side's distance from the middle of the cell is the mean of a softmax over its bins. A lane holds a side. */
static void from_bins(const float *v, double *box) {
    rs_floats bins[DFL_BINS], sum = {0}, moment = {0};
    for (int i = 0; i < DFL_BINS; i++)
        bins[i] = (rs_floats){v[i], v[DFL_BINS + i], v[2 * DFL_BINS + i], v[3 * DFL_BINS + i]};
    rs_floats even = bins[0], odd = bins[1];
    for (int i = 2; i < DFL_BINS; i += 2)
        even = rs_greater_lanes(even, bins[i]), odd = rs_greater_lanes(odd, bins[i + 1]);
    const rs_floats greatest = rs_greater_lanes(even, odd);
    for (int i = 0; i < DFL_BINS; i++) {
        const rs_floats weight = rs_exp_of_negative(bins[i] - greatest);
        sum += weight, moment += weight * (float)i;
    }
    const rs_floats mean = moment / sum;
    for (int side = 0; side < 4; side++) box[side] = 0.5 + (side < 2 ? -mean[side] : mean[side]);
}

/* The table */

enum { TAKES_EXTRAS = RS_TAKES_NORMALIZED | RS_TAKES_ROTATED | RS_TAKES_KEYPOINTS };

static const rs_format formats[] = {
    {"yolov8", TAKES_EXTRAS, lay_out_yolov8, 4, RS_PROBABILITIES, from_centre_and_size, RS_IN_PIXELS, true},
    {"yolov5", TAKES_EXTRAS, lay_out_yolov5, 2, RS_PROBABILITIES, from_centre_and_size, RS_IN_PIXELS, true},
    {"yolox", 0, lay_out_yolox, 1, RS_PROBABILITIES, from_centre_and_log_size, RS_IN_CELLS, true},
    {"end-to-end", TAKES_EXTRAS, lay_out_end_to_end, 2, RS_PROBABILITIES, from_corners, RS_IN_PIXELS, false},
    {"dfl", RS_TAKES_LOGITS, lay_out_dfl, 2, RS_PROBABILITIES, from_bins, RS_IN_CELLS, true},
    {"scrfd", RS_TAKES_KEYPOINTS, lay_out_scrfd, 2, RS_PROBABILITIES, from_distances, RS_IN_CELLS, true},
    {"mediapipe", RS_TAKES_KEYPOINTS | RS_TAKES_ANCHORS, lay_out_mediapipe, 1, RS_LOGITS, from_centre_and_size,
     RS_FROM_ANCHORS, true},
    {"rt-detr", 0, lay_out_queries, 1, RS_EVERY_LOGIT, from_centre_and_size, RS_OF_INPUT, false},
    {"detr", 0, lay_out_queries, 1, RS_SOFTMAX, from_centre_and_size, RS_OF_PICTURE, false},
};

const char *rs_format_name(int format, unsigned *takes) {
    if (format >= (int)(sizeof formats / sizeof *formats)) return NULL;
    *takes = formats[format].takes;
    return formats[format].name;
}

/* Fitting the outputs to a format */

static rs_output_shape shape_of(const rs_output_axes *axes) {
    rs_output_shape shape = {.rank = rank_of(axes->axis)};
    for (int i = 0; i < 4; i++)
        if (axes->axis[i] >= 0) shape.length[axes->axis[i]] = axes->length[i];
    return shape;
}

/* How many outputs, ranks and lengths differ from what was declared. */
static int count_differences(const rs_heads *h) {
    int count = RS_MOST_OUTPUTS * 5 * (h->output_count != h->request->output_count); /* that outweighs all the rest */
    for (int k = 0; k < h->output_count; k++) {
        const rs_output_axes *axes = &h->output[k];
        count += rank_of(axes->axis) != given_rank(h, k);
        for (int i = 0; i < 4; i++) count += axes->length[i] != given_length(h, k, axes->axis, i);
    }
    return count;
}

/* The readings are all the variants with maps as NCHW, and then all with maps as NHWC. */
static void lay_out(rs_heads *h, int reading) {
    h->channels_last = reading >= h->format->variants;
    h->output_count = h->level_count = h->grid_count = 0;
    h->prototypes = (rs_channel_range){0};
    h->format->lay_out(h, reading % h->format->variants);
}

bool rs_fit_format(rs_decode_request *request, rs_heads *h) {
    h->request = request;
    h->format = &formats[request->decoder->format];
    int closest = 0, fewest = INT32_MAX;
    for (int reading = 0; reading < 2 * h->format->variants; reading++) {
        lay_out(h, reading);
        const int differences = count_differences(h);
        if (!differences) return true;
        if (differences < fewest) closest = reading, fewest = differences;
    }
    lay_out(h, closest);
    request->expected_count = h->output_count;
    for (int k = 0; k < h->output_count; k++) request->expected[k] = shape_of(&h->output[k]);
    return false;
}
