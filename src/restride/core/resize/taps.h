/* Which source indices each output takes along one axis, and with what weights, exactly as each library
 * has them. All of it is IEEE arithmetic in the default mode, and uses nothing of libm that rounds. */
#pragma once

#include "../kernels/rows.h"
#include "../pool.h"

/* An axis of length `from` becomes `to` long, and outputs [first, first + count) of that are wanted. */
typedef struct {
    int64_t from, to, first, count;
} rs_scaling;

/* One tap. */

typedef enum {
    RS_OPENCV_NEAREST_RULE,
    RS_PILLOW_NEAREST_RULE,
    RS_MIDDLE_RULE, /* of each block, for an odd whole ratio */
} rs_nearest_rule;

typedef struct {
    rs_nearest_rule rule;
    int64_t from, to;
    double step;
    int64_t output; /* Pillow's position is a running sum, which has come this far: */
    double position;
} rs_nearest;

rs_nearest rs_nearest_of(rs_nearest_rule rule, rs_scaling axis);

/* Outputs are cheapest in rising order. */
int64_t rs_nearest_index(rs_nearest *nearest, int64_t output);

/* Two taps. One without weight has the other's index, so that it is not read. */

/* Those of a few outputs, which are worked out together so that a compiler can use vectors. */
enum { RS_FEW_OUTPUTS = 64 };

typedef struct {
    int32_t index[2][RS_FEW_OUTPUTS];
    int32_t weight[2][RS_FEW_OUTPUTS]; /* for a blend */
    float t[RS_FEW_OUTPUTS];           /* for a lerp */
} rs_two_taps;

typedef enum {
    RS_CENTRES,        /* OpenCV's INTER_LINEAR */
    RS_COARSE_CENTRES, /* the same, with a column's weights rounded to 128ths: "fast-linear" */
    RS_OVERLAPS,       /* OpenCV's INTER_AREA, where an axis grows */
    RS_EXACTLY,        /* our own float32 formula */
} rs_two_tap_rule;

/* For `count` outputs from `first`. OpenCV treats the ends of rows and of `columns` differently. */
void rs_find_two_taps(rs_two_tap_rule rule, const rs_scaling *axis, bool columns, int64_t first, int64_t count,
                      rs_two_taps *taps);

/* The taps of all the outputs that are wanted along an axis: two for each, or one if `weight` is NULL. */
typedef struct {
    int64_t *index;  /* [output][tap] */
    int32_t *weight; /* the same */
} rs_axis_taps;

/* Whether OpenCV takes the axis for a whole number of source pixels an output. */
bool rs_opencv_sees_whole_ratio(rs_scaling axis);

/* Any number of taps. */

typedef enum {
    RS_BOX, /* Pillow's four */
    RS_TRIANGLE,
    RS_CUBIC,
    RS_LANCZOS,
    RS_COVERAGE, /* OpenCV's INTER_AREA: each pixel by how much of it an output covers */
    RS_BLOCK,    /* the same for whole ratios */
} rs_filter_shape;

typedef struct {
    rs_filter_shape shape;
    rs_filter_arithmetic arithmetic;
    int bits;
    int64_t from, to;
    double step;
    int64_t most_taps; /* an even number */
    double *real;      /* room for that many, which the caller provides */
} rs_filter;

rs_filter rs_filter_of(rs_filter_shape shape, rs_filter_arithmetic arithmetic, rs_scaling axis);

/* Needs `real`. For RS_SHORT_WEIGHTS, finds the precision as torch does, from all of the axis's weights. False if
 * the job is stopped. */
bool rs_filter_prepare(rs_filter *filter, rs_worker worker);

/* Whether to give up a loop over outputs. It asks only once in many taps. */
RS_INLINE bool rs_stops_at_output(const rs_filter *filter, int64_t output, rs_worker worker) {
    return (filter->most_taps >= 64 || output % 64 == 0) && rs_must_stop(worker);
}

/* The lines that may have a weight. Neither end falls as `output` rises. */
rs_reach rs_filter_support(const rs_filter *filter, int64_t output);

/* Those of them that do, from the first to the last; and their weights, as rs_filtering wants them. */
rs_reach rs_filter_weights(const rs_filter *filter, int64_t output, void *weights);
