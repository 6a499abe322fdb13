# What other folders use of this one.

from libc.stdint cimport uint8_t

from .._layout.layouts cimport View
from .core cimport RS_DST, RS_SRC, rs_blocks, rs_image_op, rs_operands, rs_producer, rs_request
from .reduce cimport rs_reduction


# ---- engine.pyx

# What one call does.
cdef struct Work:
    rs_request request
    rs_operands operands  # with no formula for a move

cdef bint may_walk() noexcept
cdef bint run(Work* work, rs_image_op* image_op, double walk_cost) except -1

# The core's own, which only this module links.
cdef const rs_producer* READING
cdef const rs_producer* RESIZER
cdef const rs_producer* WARPER


cdef inline void set_side(rs_request* request, int side, const View* view, const int* view_axis) noexcept:
    """Axis i of the request is view_axis[i] of the view, or one that it lacks if that is -1; with NULL, axis i."""
    cdef int axis
    for i in range(request.rank):
        axis = view_axis[i] if view_axis else i
        request.axis[i].stride[side] = view.strides[axis] if axis >= 0 else 0
        if axis >= 0 and axis == view.block_axis:
            request.blocks[side] = rs_blocks(i, view.block, view.first, view.step)


cdef inline bint run_views(
    Work* work, const View* src, const int* src_axis, const View* dst, double walk_cost
) except -1:
    """As `run`, for a request that lacks only its sides."""
    set_side(&work.request, RS_SRC, src, src_axis)
    set_side(&work.request, RS_DST, dst, NULL)
    work.operands.src, work.operands.dst = <const uint8_t*>src.data, <uint8_t*>dst.data
    return run(work, NULL, walk_cost)


# ---- move.pxi

cdef bint run_move(const View* src, const View* dst, double walk_cost) except -1
cdef bint may_overlap(const View* a, const View* b) except -1
cdef object keep_apart(View* src, const View* dst)


# ---- reduce.pxi

cdef bint run_reduction(rs_reduction kind, void* request, double cycles) except -1
