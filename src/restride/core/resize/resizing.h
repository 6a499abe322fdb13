/* The producer that resizes: the whole image, or boxes of it. */
#pragma once

#include "../driver/producer.h"
#include "taps.h"

typedef enum {
    RS_OPENCV_NEAREST,
    RS_PILLOW_NEAREST,
    RS_OPENCV_LINEAR,
    RS_OPENCV_AREA,
    RS_FAST_LINEAR,
    RS_FLOAT_LINEAR,
    RS_PILLOW,
    RS_PILLOW_12,
    RS_TORCH
} rs_family;

typedef struct {
    rs_family family;
    rs_filter_shape shape; /* for Pillow and torch */
} rs_method;

/* Along H or W: `length` of the source from `start` becomes `scaled` long, and lies at `corner` of the canvas.
 * Either may reach outside. */
typedef struct {
    int64_t start, length, scaled, corner;
} rs_box_side;

typedef struct {
    rs_producer producer; /* rs_resizer */
    rs_method method;
    rs_type type;             /* of the source, for RS_FLOAT_LINEAR */
    int64_t opencv_channels;  /* the length of axis C, on which OpenCV's rounding depends */
    const rs_box_side *sides; /* two for each item */
} rs_resizing;

extern const rs_producer rs_resizer;
