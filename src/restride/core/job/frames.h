/* A conversion whose source is resized on its way. A chain makes each image a band of rows at a time, and
 * an ordinary job takes the band from there, through the formula and into the result's layout. */
#ifndef RS_FRAMES_H
#define RS_FRAMES_H

#include "../resize/chain.h"
#include "prepare.h"

/* Along H or W: `length` of the source from `start` becomes `scaled` long, and lies at `corner` of the canvas.
 * Either may reach outside. */
typedef struct {
    int64_t start, length, scaled, corner;
} rs_span;

typedef struct {
    rs_span span[2];
} rs_placement;

typedef struct {
    rs_method method;
    /* Only its data or yuv, type, lengths and spacings along H and W, `opencv_channels` and `fill` are given.
     * The fill has the source's type, and runs along `fill_axis`. */
    rs_image source;
    int64_t fill_axis;

    /* The whole call, as if its source were already resized onto a canvas. Its source strides are unused. */
    const rs_request *request;
    rs_spacing spacing[RS_MAX_RANK]; /* of the real source, along each axis of the result but H and W */
    int side_axis[2];                /* where H and W are in the result, or RS_NO_AXIS */
    int box_axis;                    /* the axis with a placement for each index; or RS_NO_AXIS, for one */
    const rs_placement *placement;

    const rs_formula *formula;
    const uint8_t *border;
    uint8_t *dst;
} rs_frames;

typedef struct rs_frames_job rs_frames_job;

/* Python holds the GIL for this and for rs_frames_free. It borrows `frames`. NULL if memory runs out. */
rs_frames_job *rs_frames_prepare(const rs_frames *frames, rs_settings settings);

/* About how many cycles it will take. */
double rs_frames_cost(const rs_frames_job *job);

/* `scratch` is as for rs_run. False if memory runs out. */
bool rs_frames_run(rs_frames_job *job, void *scratch);

/* The last stage of the chain that this thread ran last, or NULL; the job of its bands; and its memory. */
const rs_stage *rs_frames_last_chain(const rs_frames_job *job, const rs_job **band, int64_t *bytes);

void rs_frames_free(rs_frames_job *job);

#endif
