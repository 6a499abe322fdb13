# What other folders use of this one.

from libc.stdint cimport int64_t, uint8_t

from .._layout.layouts cimport View, rs_type
from .._tensor.tensor cimport rs_yuv
from .core cimport rs_blocks, rs_conversion, rs_formula, rs_producer, rs_request, rs_resizing, rs_source
from .detect cimport rs_decode_request
from .reduce cimport rs_reduction


# ---- engine.pyx

cdef bint may_skip_planning() noexcept


cdef inline void set_side(rs_request* request, int side, const View* view, const int* view_axis) noexcept:
    """Axis i of the request is view_axis[i] of the view, or one that it lacks if that is -1; with NULL, axis i."""
    cdef int axis
    for i in range(request.rank):
        axis = view_axis[i] if view_axis else i
        request.axis[i].stride[side] = view.strides[axis] if axis >= 0 else 0
        if axis >= 0 and axis == view.block_axis:
            request.blocks[side] = rs_blocks(i, view.block, view.first, view.step)


# ---- conversion.pxi

# These point to the core's producers. Other extensions cannot name those, since only this one links the core.
cdef const rs_producer* READING
cdef const rs_producer* RESIZER
cdef const rs_producer* WARPER

cdef void prepare_conversion(rs_conversion* conversion, bint reads_yuv) noexcept
cdef void prepare_mask(rs_conversion* conversion, rs_resizing* resizing, bint has_boxes) noexcept
cdef bint leaves_few_values(const rs_formula* formula, rs_type src) noexcept
cdef int run_conversion(const rs_source* sources, int64_t count, uint8_t* dst) except -1


# ---- move.pxi

cdef bint run_move(const View* src, const View* dst, double unplanned_cost) except -1
cdef bint may_overlap(const View* a, const View* b) except -1
cdef object duplicate(View* src)
cdef object keep_apart(View* src, const View* dst)


# ---- frames.pxi

cdef bint may_overlap_frame(const View* view, const rs_yuv* frame) except -1
cdef list keep_frames_apart(rs_yuv* src, const rs_yuv* dst)
cdef void encode_colour(const rs_yuv* frame, const uint8_t* rgb, int64_t step, uint8_t* samples) noexcept
cdef int run_repacking(const rs_yuv* src, const rs_yuv* dst) except -1


# ---- reduce.pxi

cdef bint run_reduction(rs_reduction kind, void* request, double cycles) except -1


# ---- detect.pxi

cdef dict box_formats()
cdef int run_box_decoder(rs_decode_request* request, double cycles) except -1
