# core/reduce/reduce.h, which explains all of this.

from libc.stdint cimport int64_t, uint8_t, uint32_t

from .._layout.layouts cimport MAX_RANK, rs_type
from .core cimport rs_worker, rs_settings, rs_text


cdef extern from "core/reduce/reduce.h" nogil:
    enum:
        RS_NO_TOP

    ctypedef struct rs_tensor:
        const uint8_t* data
        rs_type type
        int rank
        const int64_t* shape
        const int64_t* strides
        int block_axis
        int64_t block
        const float* scales
        const float* zero_points
        int scaled_axis

    ctypedef struct rs_hit:
        int64_t flat_index

    ctypedef struct rs_find_request:
        rs_tensor source
        uint32_t max_over
        bint has_threshold
        double above
        int64_t top
        uint32_t batch_axis
        rs_hit* hits
        int64_t count
        float* values
        int64_t* index[MAX_RANK]

    ctypedef struct rs_take_request:
        rs_tensor source
        int64_t count
        const int64_t* index[MAX_RANK]
        bint keeps_type
        uint8_t* dst
        int64_t position_step
        int64_t dst_step[MAX_RANK]

    ctypedef struct rs_argmax_request:
        rs_tensor source
        int over
        uint8_t* dst
        int label_size
        int64_t dst_stride[MAX_RANK]

    ctypedef struct rs_resized_axis:
        int axis
        int64_t scaled, corner, canvas

    ctypedef struct rs_resized_argmax_request:
        rs_argmax_request argmax
        rs_resized_axis side[2]

    ctypedef struct rs_nms_request:
        rs_tensor boxes, scores, classes
        double iou
        int64_t top
        rs_hit* kept
        int64_t count, inverted

    ctypedef enum rs_reduction:
        RS_FIND, RS_WRITE_FOUND, RS_TAKE, RS_ARGMAX, RS_RESIZED_ARGMAX, RS_NMS

    void rs_reduce(rs_reduction, void* request, rs_settings, rs_worker caller, rs_text* plan) noexcept
