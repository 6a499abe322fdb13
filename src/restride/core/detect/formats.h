/* A format says how a detector's outputs hold each anchor's scores, box and further channels. */
#pragma once

#include "detect.h"

/* Every output is read as if it had these axes. One that has a row for each anchor has those along W, and H is 1. */
enum { RS_AXIS_N, RS_AXIS_C, RS_AXIS_H, RS_AXIS_W };

typedef struct {
    int axis[4]; /* the position of each in the output, or -1 if that lacks it */
    int64_t length[4];
} rs_output_axes;

/* Some channels of an output. If the model lacks them, `count` is 0. */
typedef struct {
    int output;
    int64_t first, count;
} rs_channel_range;

/* The anchors that share their outputs. A model has one such level, or one for each stride. Its anchors are numbered
 * from 0 through all the levels. */
typedef struct {
    rs_range anchors;
    rs_channel_range box, objectness, scores, label;
    rs_channel_range extra; /* keypoints, an angle, or a mask's coefficients */
} rs_level;

/* Anchors that lie in cells of `stride` pixels, row by row. */
typedef struct {
    rs_range anchors;
    int64_t stride, columns, per_cell;
} rs_grid;

enum { RS_MOST_LEVELS = RS_MOST_OUTPUTS / 2 };

/* One call's outputs, as its format reads them. */
typedef struct {
    const rs_decode_request *request;
    const struct rs_format *format;
    bool channels_last; /* for arrays of four axes that have no letters */
    int output_count, level_count, grid_count;
    rs_channel_range prototypes;
    rs_output_axes output[RS_MOST_OUTPUTS];
    rs_level level[RS_MOST_LEVELS];
    rs_grid grid[RS_MOST_LEVELS];
} rs_heads;

typedef enum {
    RS_PROBABILITIES, /* or logits, if the decoder says so */
    RS_LOGITS,
    RS_EVERY_LOGIT, /* each class of an anchor is a candidate, and not only its best */
    RS_SOFTMAX      /* logits, of which the last stands for no object */
} rs_scoring;

/* What the coordinates of a box or a keypoint are measured in, and from where. */
typedef enum {
    RS_IN_PIXELS,    /* the input's, or fractions of it if the decoder says so */
    RS_IN_CELLS,     /* from the corner of the anchor's cell */
    RS_FROM_ANCHORS, /* pixels from the decoder's anchors */
    RS_OF_INPUT,     /* fractions of the input */
    RS_OF_PICTURE    /* fractions of the part of the input that is not border */
} rs_units;

typedef struct rs_format {
    const char *name;
    unsigned takes;
    /* Declares the outputs that the format expects, and its levels and grids. Each variant is tried until one fits. */
    void (*lay_out)(rs_heads *, int variant);
    int variants;
    rs_scoring scoring;
    /* Makes x0, y0, x1 and y1 of one anchor's box channels, in the format's units. */
    void (*corners)(const float *channels, double *box);
    rs_units units;
    bool suppresses;
} rs_format;

/* False if the outputs' shapes fit no variant of the format. The request then has the shapes that were expected. */
bool rs_fit_format(rs_decode_request *, rs_heads *);
