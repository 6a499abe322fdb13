from libc.stdint cimport int64_t


cdef enum:
    LONGEST_SIDE = 1 << 20

cdef enum Fit:
    STRETCH, PAD, CROP, BOX

cdef enum Anchor:
    CENTER, CENTER_EVEN, TOP_LEFT

cdef extern from "core/job/frames.h":
    enum:
        RS_DOWN
        RS_ACROSS

    ctypedef enum rs_family:
        RS_OPENCV_NEAREST, RS_PILLOW_NEAREST, RS_OPENCV_LINEAR, RS_OPENCV_AREA, RS_FLOAT_LINEAR, RS_PILLOW
        RS_PILLOW_12, RS_TORCH

    ctypedef enum rs_filter_shape:
        RS_BOX, RS_TRIANGLE, RS_CUBIC, RS_LANCZOS

    ctypedef struct rs_method:
        rs_family family
        rs_filter_shape shape

    ctypedef struct rs_span:
        int64_t start, length, scaled, corner

cdef class PackedResize:
    cdef str name  # of the method; None until it is built
    cdef rs_method how
    cdef int64_t canvas[2]  # as every pair here, the height first
    cdef Fit fitting
    cdef Anchor anchoring
    cdef int64_t shorter_side  # the edge, or 0
    cdef rs_span box[2]  # for BOX

    cdef int place_spans(self, rs_span* span) except -1

cdef PackedResize as_resize(object resize)
