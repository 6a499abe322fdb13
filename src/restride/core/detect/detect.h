/* From a detector's outputs to detections in the source's pixels. This is all that Cython sees of it.
 *
 * formats.c     has the table of formats, and finds which channels of which output hold what
 * heads.c       reads those channels
 * candidates.c  finds the anchors whose scores pass, best first, with scans.c for the commonest layouts
 * boxes.c       decodes their boxes and suppresses them, with rotated.c for rotated ones
 * results.c     maps what stays to the source, with masks.c for instance masks
 * tiles.c       merges the detections of tiles
 */
#pragma once

#include <math.h>
#include <stdlib.h>

#include "../reduce/reduce.h"
#include "../resize/resizing.h"

/* The arguments of a decoder that only some formats take. */
enum {
    RS_TAKES_NORMALIZED = 1,
    RS_TAKES_ROTATED = 2,
    RS_TAKES_LOGITS = 4,
    RS_TAKES_KEYPOINTS = 8,
    RS_TAKES_ANCHORS = 16
};

/* The name of a row of the table, or NULL past its end. It sets `takes` to the bits above. */
const char *rs_format_name(int format, unsigned *takes);

/* The arguments of a BoxDecoder. */
typedef struct {
    int format;
    int64_t classes, keypoints, top;
    float above, iou;
    float logit_above; /* the same threshold, before a sigmoid */
    bool by_class, normalized, logits, rotated;
    const float *anchors; /* pairs of x and y */
    int64_t anchor_count;
} rs_box_decoder;

/* Eight strides of three heads each are more than any detector has. */
enum { RS_MOST_OUTPUTS = 24 };

typedef struct {
    rs_tensor tensor;
    bool has_letters;
    int axis[4]; /* if it has, the positions of N, C, H and W */
} rs_output;

typedef struct {
    int rank;
    int64_t length[4];
} rs_output_shape;

/* The ways in which a call's outputs can contradict its other arguments. */
typedef enum {
    RS_NO_MISTAKE,
    RS_WRONG_SHAPES,
    RS_WRONG_BATCH,
    RS_NOT_PLAIN_BOXES,
    RS_SCORE_TOO_HIGH,
    RS_UNKNOWN_CLASS,
    RS_WRONG_UNITS
} rs_mistake_kind;

typedef struct {
    rs_mistake_kind kind;
    double value; /* the batch, score, class or coordinate that shows it */
} rs_mistake;

/* The detections of one image. It starts as all zeros, and an array that the model lacks stays NULL. */
typedef struct {
    int64_t count;
    int64_t *classes; /* the start of one allocation, which holds all of these arrays */
    uint8_t **masks;  /* each is an allocation of its own, which the caller may take and set to NULL */
    float *boxes, *scores;
    float *points; /* keypoints, or the corners of rotated boxes */
    float *point_scores;
    rs_mistake mistake;
} rs_image_result;

RS_INLINE void rs_free_image_result(rs_image_result *result) {
    for (int64_t k = 0; result->masks && k < result->count; k++) free(result->masks[k]);
    free(result->classes);
}

/* The source's columns (side 0) or rows (side 1) that a box's mask covers. */
RS_INLINE rs_range rs_mask_range(const float *box, int side) {
    const int64_t first = (int64_t)ceilf(box[side]);
    return (rs_range){first, rs_max(first, (int64_t)ceilf(box[side + 2]))};
}

typedef struct {
    const rs_box_decoder *decoder;
    int output_count;
    rs_output outputs[RS_MOST_OUTPUTS];
    int64_t canvas[2]; /* the height and width of the model's input */
    int64_t images;
    const rs_box_side *sides; /* two for each image, which say where it lies in that input */
    bool tiled;
    int64_t source_size[2]; /* from which the tiles were cut */

    /* The caller gives a result for each image, and at least one, and frees them. Tiles are merged into the first. */
    rs_image_result *results;
    rs_mistake mistake;
    int expected_count; /* these two explain RS_WRONG_SHAPES */
    rs_output_shape expected[RS_MOST_OUTPUTS];
} rs_decode_request;

/* Its other arguments are those of rs_reduce. */
void rs_decode_boxes(rs_decode_request *, rs_settings settings, rs_worker caller, rs_text *plan);
