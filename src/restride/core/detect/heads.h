/* Reading one image's part of the outputs, whatever their layouts and types. */
#pragma once

#include "../reduce/operations.h"
#include "formats.h"

/* What all the steps for one image share. */
typedef struct {
    rs_call *call;
    const rs_heads *heads;
    const rs_box_decoder *decoder;
    int64_t image;
    const rs_box_side *sides;
} rs_image_context;

/* Some channels of one image, as a tensor of these axes. It points into itself, so it cannot be copied. */
enum { RS_HEAD_H, RS_HEAD_W, RS_HEAD_C };

typedef struct {
    rs_tensor tensor;
    int64_t shape[3], strides[3];
} rs_head;

/* Opens the first of the `remaining` channels, and takes them off those. That is all of them, unless they begin inside
 * a block: a tensor's blocks begin at its index 0. False if none remain. */
bool rs_next_head(const rs_image_context *, rs_channel_range *remaining, rs_head *);

/* The most anchors that rs_read_channels takes. Their indices lie on the stack. */
enum { RS_ANCHOR_BATCH = 128 };

/* Writes a row of real values for each anchor, whose number counts from the first of its level. */
void rs_read_channels(const rs_image_context *, rs_channel_range, const int64_t *anchors, int64_t count, float *rows);

/* A coordinate v of an anchor's box or keypoints lies at origin + v * unit in the input. Each pair is x and y. */
typedef struct {
    double origin[2], unit[2];
} rs_anchor_frame;

rs_anchor_frame rs_frame_of_anchor(const rs_image_context *, int64_t anchor);
