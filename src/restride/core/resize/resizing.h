/* The producer that resizes: the whole image, or boxes of it. */
#pragma once

#include "../driver/conversion.h"
#include "taps.h"

typedef enum {
    RS_OPENCV_NEAREST,
    RS_PILLOW_NEAREST,
    RS_OPENCV_LINEAR,
    RS_OPENCV_AREA,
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

/* Value steps that end in `above`. They are true where a value is above `threshold`; or with `negates`, where its
 * negative is. */
typedef struct {
    const rs_formula *steps; /* NULL if the resize makes no mask */
    float threshold;
    bool negates;
} rs_mask;

typedef struct {
    rs_producer producer; /* rs_resizer */
    rs_method method;
    rs_type type;             /* of the source, for RS_FLOAT_LINEAR */
    int64_t opencv_channels;  /* the length of axis C, on which OpenCV's rounding depends */
    const rs_box_side *sides; /* two for each item */
    rs_mask mask;             /* for RS_FLOAT_LINEAR */
} rs_resizing;

/* mask.c: for a prepared conversion whose steps end in `above`. If it enlarges with RS_FLOAT_LINEAR, this may move the
 * steps into the resizer, whose rows are then the result's bytes. */
void rs_prepare_mask(rs_conversion *, rs_resizing *, bool has_boxes);

extern const rs_producer rs_resizer;
