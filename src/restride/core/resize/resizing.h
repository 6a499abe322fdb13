/* The producer that resizes a whole image, or boxes of it. */
#pragma once

#include "../driver/conversion.h"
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
    RS_TORCH,
    RS_FLOAT_TORCH /* RS_TORCH becomes this for any source but uint8. */
} rs_family;

typedef struct {
    rs_family family;
    rs_filter_shape shape; /* Only Pillow's and torch's families have one. */
} rs_method;

/* Describes a box along H or W. `length` pixels of the source, from `start` on, are scaled to `scaled`, and placed at
 * `corner` of the canvas. The box may reach outside the source, and outside the canvas. */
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
    rs_producer producer; /* This is a copy of rs_resizer. */
    rs_method method;
    rs_type type;             /* The families that work in float32 cast the source from this type. */
    int64_t opencv_channels;  /* OpenCV's rounding depends on the length of axis C. */
    const rs_box_side *sides; /* Each item has two. */
    rs_mask mask;             /* Only RS_FLOAT_LINEAR makes masks. */
} rs_resizing;

/* mask.c: for a prepared conversion whose steps end in `above`. If it enlarges with RS_FLOAT_LINEAR, this may move the
 * steps into the resizer, whose rows are then the result's bytes. */
void rs_prepare_mask(rs_conversion *, rs_resizing *, bool has_boxes);

extern const rs_producer rs_resizer;
