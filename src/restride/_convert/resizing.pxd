cimport numpy as cnp

from .._engine.core cimport rs_frames, rs_placement, rs_request
from .._engine.engine cimport Work
from .._layout.offsets cimport View
from .._tensor.yuv cimport Planes, rs_yuv
from .._values.placing cimport PackedResize
from .geometry cimport Geometry


cdef class Resizing:
    cdef PackedResize resize  # None for a Yuv that keeps its size
    cdef Geometry geometry
    cdef int src_axis[2]  # of H and W
    cdef View canvas  # the source as if it were resized; only its shape and dtype count
    cdef Py_ssize_t boxes
    cdef rs_placement* placements
    cdef object float_fill
    cdef rs_yuv yuv
    cdef rs_frames frames

    cdef int find_sides(self, const View* src) except -1
    cdef int find_canvas(self, const View* src) except -1
    cdef int place(self, const View* src, cnp.ndarray boxes) except -1
    cdef void set_batch(self, rs_request* request) noexcept
    cdef int fit_values(self, Work* work, int scaled_axis, bytes fill, const View* src) except -1
    cdef bint only_places(self, const View* src) noexcept
    cdef int run_as_padded(self, Work* work, const View* src, const View* result) except -1
    cdef list keep_planes_apart(self, const View* result)
    cdef int write(self, Work* work, View* src, const View* result) except -1

cdef Resizing open_resizing(object resize, object boxes, Geometry geometry, const View* src, Planes frame)
