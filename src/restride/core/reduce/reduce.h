/* From a model's output to an answer: find, take, argmax and nms. This is all that Cython sees of them.
 *
 * They share one order: greater float32 values first, -0 equal to 0, NaN last, and ties to the lower index.
 *
 * A score is an element in the form in which it is compared, and a hit is a score that may be part of the answer. */
#pragma once

#include "../job/prepare.h"
#include "../pool.h"
#include "../text.h"

/* Index i of the blocked axis lies at i / block strides plus i % block elements. */
typedef struct {
    const uint8_t *data;
    rs_type type;
    int rank;
    const int64_t *shape, *strides;
    int block_axis; /* or -1 */
    int64_t block;
    const float *scales, *zero_points; /* or NULL */
    int scaled_axis;                   /* the axis that those run along; -1 if there is one of each */
} rs_tensor;

/* An element that may be part of the answer. */
typedef struct {
    int64_t flat_index; /* of equal scores, the one with the lower index is the better */
    float score;
    uint32_t key; /* what it is being sorted by */
} rs_hit;

enum { RS_NO_TOP = -1, RS_DENSE_TASKS = 16 };

typedef struct {
    rs_tensor source;
    uint32_t max_over; /* a bit for each axis; none has length 0 */
    bool has_threshold;
    double above;
    int64_t top;
    uint32_t batch_axis; /* the bit of an axis outside `max_over` for each index of which `top` counts; or 0 */

    /* RS_FIND gives these. The caller frees `hits`. */
    rs_hit *hits;
    int64_t count;
    struct {
        int64_t tasks, start[RS_DENSE_TASKS + 1];
    } dense; /* see found.h. If there are tasks, there is no list of hits */
    /* RS_WRITE_FOUND then fills these, each of `count` elements. */
    float *values;
    int64_t *index[RS_MAX_RANK];
} rs_find_request;

typedef struct {
    rs_tensor source;
    int64_t count;                     /* of positions */
    const int64_t *index[RS_MAX_RANK]; /* for each axis; NULL if it is taken whole */
    bool keeps_type; /* whether the result has the source's type, of 4 or 8 bytes, in native order; else float32 */
    uint8_t *dst;    /* dense */
    int64_t position_step;         /* in elements */
    int64_t dst_step[RS_MAX_RANK]; /* of each axis that is taken whole */
} rs_take_request;

typedef struct {
    rs_tensor source;
    int over; /* its length is not 0 */
    uint8_t *dst;
    int label_size;
    int64_t dst_stride[RS_MAX_RANK]; /* for each other axis of the source */
} rs_argmax_request;

/* Along this axis, a "linear" resize makes the source `scaled` long, and puts it at `corner` of a canvas. */
typedef struct {
    int axis;
    int64_t scaled, corner, canvas;
} rs_resized_axis;

typedef struct {
    rs_argmax_request argmax; /* over neither of those axes, and with no scales along them */
    rs_resized_axis side[2];  /* vertical and horizontal */
} rs_resized_argmax_request;

typedef struct {
    rs_tensor boxes, scores, classes; /* of shapes (K, 4), (K,) and (K,); the last may have no data */
    double iou;
    int64_t top;

    /* The result: hits whose flat indices are those of the boxes that stay. The caller frees them. */
    rs_hit *kept;
    int64_t count;
    int64_t inverted; /* how many of all the boxes end before they begin, on either axis */
} rs_nms_request;

typedef enum { RS_FIND, RS_WRITE_FOUND, RS_TAKE, RS_ARGMAX, RS_RESIZED_ARGMAX, RS_NMS } rs_reduction;

/* `request` is the struct of that name. The caller has scratch.
 * Unless it is NULL, `plan` is told how the work is done:
 *
 *     columns of i8 gathered, threads 1
 */
void rs_reduce(rs_reduction, void *request, rs_settings settings, rs_worker caller, rs_text *plan);
