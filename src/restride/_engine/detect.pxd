# core/detect/detect.h, which explains all of this.

from libc.stdint cimport int64_t, uint8_t

from .._values.values cimport rs_box_side
from .core cimport rs_settings, rs_text, rs_worker
from .reduce cimport rs_tensor


cdef extern from "core/detect/detect.h" nogil:
    enum:
        RS_TAKES_NORMALIZED, RS_TAKES_ROTATED, RS_TAKES_LOGITS, RS_TAKES_KEYPOINTS, RS_TAKES_ANCHORS
        RS_MOST_OUTPUTS

    ctypedef struct rs_box_decoder:
        int format
        int64_t classes, keypoints, top
        float above, iou, logit_above
        bint by_class, normalized, logits, rotated
        const float* anchors
        int64_t anchor_count

    ctypedef struct rs_output:
        rs_tensor tensor
        bint has_letters
        int axis[4]

    ctypedef struct rs_output_shape:
        int rank
        int64_t length[4]

    ctypedef enum rs_mistake_kind:
        RS_NO_MISTAKE, RS_WRONG_SHAPES, RS_WRONG_BATCH, RS_NOT_PLAIN_BOXES, RS_SCORE_TOO_HIGH, RS_UNKNOWN_CLASS

    ctypedef struct rs_mistake:
        rs_mistake_kind kind
        double value

    ctypedef struct rs_image_result:
        int64_t count
        int64_t* classes
        uint8_t** masks
        float* boxes
        float* scores
        float* points
        float* point_scores

    ctypedef struct rs_decode_request:
        const rs_box_decoder* decoder
        int output_count
        rs_output outputs[RS_MOST_OUTPUTS]
        int64_t canvas[2]
        int64_t images
        const rs_box_side* sides
        bint tiled
        int64_t source_size[2]
        rs_image_result* results
        rs_mistake mistake
        int expected_count
        rs_output_shape expected[RS_MOST_OUTPUTS]

    ctypedef struct rs_range:
        int64_t first, end

    const char* rs_format_name(int format, unsigned* takes) noexcept
    void rs_free_image_result(rs_image_result*) noexcept
    rs_range rs_mask_range(const float* box, int side) noexcept
    void rs_decode_boxes(rs_decode_request*, rs_settings, rs_worker caller, rs_text* plan) noexcept

cdef extern from "core/detect/elementary.h" nogil:
    float rs_logit_threshold(float probability) noexcept
