/* Works out which source indices each output takes along one axis, and with what weights, exactly as each library does.
 * It uses IEEE arithmetic in the default mode, and no function of libm that rounds. */
#pragma once

#include "../kernels/rows.h"
#include "../pool.h"

/* An axis of length `from` becomes `to` long, and outputs [first, first + count) of that are wanted. */
typedef struct {
    int64_t from, to, first, count;
} rs_scaling;

/* Methods with one tap. */

typedef enum {
    RS_OPENCV_NEAREST_RULE,
    RS_PILLOW_NEAREST_RULE,
    RS_MIDDLE_RULE, /* It takes the middle of each block, for an odd whole ratio. */
} rs_nearest_rule;

typedef struct {
    rs_nearest_rule rule;
    int64_t from, to;
    double step;
    int64_t output; /* Pillow's position is a running sum, which has reached this output. */
    double position;
} rs_nearest;

rs_nearest rs_nearest_of(rs_nearest_rule rule, rs_scaling axis);

/* It is cheapest to ask for outputs in rising order. */
int64_t rs_nearest_index(rs_nearest *nearest, int64_t output);

/* Methods with two taps. A tap without weight has the other's index, so that its own pixel is not read. */

/* The taps of this many outputs are worked out together, so that a compiler can use vectors. */
enum { RS_FEW_OUTPUTS = 64 };

typedef struct {
    int32_t index[2][RS_FEW_OUTPUTS];
    int32_t weight[2][RS_FEW_OUTPUTS]; /* A blend uses these, */
    float t[RS_FEW_OUTPUTS];           /* and a lerp uses these. */
} rs_two_taps;

typedef enum {
    RS_CENTRES,        /* This is OpenCV's INTER_LINEAR. */
    RS_COARSE_CENTRES, /* This is "fast-linear": the same, with a column's weights rounded to 128ths. */
    RS_OVERLAPS,       /* This is its INTER_AREA, where an axis grows. */
    RS_EXACTLY,        /* This is the float32 formula of "linear". */
} rs_two_tap_rule;

/* Finds the taps of `count` outputs from `first` on. `columns` says that the axis is horizontal, whose ends OpenCV
 * treats differently. */
void rs_find_two_taps(rs_two_tap_rule rule, const rs_scaling *axis, bool columns, int64_t first, int64_t count,
                      rs_two_taps *taps);

/* The taps of all the outputs that are wanted along an axis: two for each, or one if `weight` is NULL. */
typedef struct {
    int64_t *index;  /* [output][tap] */
    int32_t *weight; /* the same */
} rs_axis_taps;

/* Tells whether OpenCV finds a whole number of source pixels for each output along this axis. */
bool rs_opencv_sees_whole_ratio(rs_scaling axis);

/* Methods with any number of taps. */

typedef enum {
    RS_BOX, /* The first four are Pillow's. */
    RS_TRIANGLE,
    RS_CUBIC,
    RS_LANCZOS,
    RS_COVERAGE, /* OpenCV's INTER_AREA weighs each pixel by how much of it an output covers. */
    RS_BLOCK,    /* This is the same, for whole ratios. */
} rs_filter_shape;

typedef struct {
    rs_filter_shape shape;
    rs_filter_arithmetic arithmetic;
    int bits;
    int64_t from, to;
    double step;
    int64_t most_taps; /* This is an even number. */
    double *real;      /* The caller provides room here for that many weights. */
} rs_filter;

rs_filter rs_filter_of(rs_filter_shape shape, rs_filter_arithmetic arithmetic, rs_scaling axis);

/* For RS_SHORT_WEIGHTS, finds the precision as torch does, from all of the axis's weights. It needs `real`, and gives
 * false if the job is stopped. */
bool rs_filter_prepare(rs_filter *filter, rs_worker worker);

/* Tells whether to give up a loop over outputs. It checks for a stop only once in many taps. */
RS_INLINE bool rs_stops_at_output(const rs_filter *filter, int64_t output, rs_worker worker) {
    return (filter->most_taps >= 64 || output % 64 == 0) && rs_must_stop(worker);
}

/* Gives the lines that may have a weight. Neither end falls as `output` rises. */
rs_reach rs_filter_support(const rs_filter *filter, int64_t output);

/* Gives the lines from the first to the last that do have a weight, and writes their weights as rs_filtering wants
 * them. */
rs_reach rs_filter_weights(const rs_filter *filter, int64_t output, void *weights);
