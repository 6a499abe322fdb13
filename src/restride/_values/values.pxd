# What other folders use of this one.

cimport cython
from libc.stdint cimport int64_t

from .._layout.layouts cimport Element, View


# ---- constants.pxi

cdef enum:
    FEW = 4  # as many as an image has channels

# What a formula needs of dense Constants. To pass it on counts no reference to an object that threads may share.
cdef struct Column:
    const float* values
    int64_t length
    bint uniform


@cython.final
cdef class Constants:
    cdef float* values
    cdef int64_t* integers  # for zero points, which float32 may not hold exactly; else NULL
    cdef int64_t length, step  # value i is at i * step
    cdef int64_t lowest, highest  # no integer lies outside these
    cdef bint sequence  # it was given as one, not as a number
    cdef bint uniform  # every value is known to have the bits of the first
    cdef Constants owner  # of the values, if it is not this
    cdef void* memory
    cdef float few_values[FEW]
    cdef int64_t few_integers[FEW]

    cdef int reserve(self, int64_t length, bint integers) except -1
    cdef object number(self, int64_t i)
    cdef object plain(self)
    cdef Constants taken(self, int64_t start, int64_t step, int64_t count, bint sequence)
    cdef Constants as_number(self)
    cdef Constants dense(self)
    cdef int64_t first_difference(self, Constants other) noexcept

    cdef inline Column column(self) noexcept:
        return Column(self.values, self.length, self.uniform)


# ---- values.pyx

cdef class Norm:
    cdef Constants means, stds, divisor  # None until it is built

cdef class Quant:
    cdef Constants scales, points  # None until it is built; both are sequences of one length, or neither is
    cdef object along  # the axis, as it was given
    cdef bint away

    cdef int check_dtype(self, const Element* element, str name) except -1
    cdef int check_fit(self, const View* view, const char* letters, str name) except -2
    cdef int check_divides(self, str name) except -1
    cdef Quant taken(self, int64_t start, int64_t step, int64_t count, object axis)
    cdef Quant dense(self)
    cdef bint same_values(self, Quant other) noexcept
    cdef bint equals(self, Quant other) except -1
    cdef str difference(self, Quant other)

cdef Norm as_norm(object step, str name)
cdef Quant as_quant(object step, str name)
cdef int find_quant_axis(Quant passed, Quant own, const View* view, const char* letters, str name, str role) except -2


# ---- placing.pxi

cdef enum:
    LONGEST_SIDE = 1 << 20

cdef enum Fit:
    STRETCH, PAD, CROP, BOX

cdef enum Anchor:
    CENTER, CENTER_EVEN, TOP_LEFT

cdef extern from "core/resize/resizing.h":
    enum:
        RS_VERTICAL
        RS_HORIZONTAL

    ctypedef enum rs_family:
        RS_OPENCV_NEAREST, RS_PILLOW_NEAREST, RS_OPENCV_LINEAR, RS_OPENCV_AREA, RS_FLOAT_LINEAR, RS_PILLOW
        RS_PILLOW_12, RS_TORCH, RS_FLOAT_TORCH, RS_FAST_LINEAR

    ctypedef enum rs_filter_shape:
        RS_BOX, RS_TRIANGLE, RS_CUBIC, RS_LANCZOS

    ctypedef struct rs_method:
        rs_family family
        rs_filter_shape shape

    ctypedef struct rs_box_side:
        int64_t start, length, scaled, corner

cdef class Resize:
    cdef str name  # of the method; None until it is built
    cdef rs_method how
    cdef int64_t canvas[2]  # as every pair here, the height first
    cdef Fit fitting
    cdef Anchor anchoring
    cdef int64_t shorter_side  # the edge, or 0
    cdef rs_box_side box[2]  # for BOX
    cdef int64_t border_multiple  # or 0
    cdef bint never_grows

    cdef int place_box(self, rs_box_side* box, int64_t* size) except -1

cdef Resize as_resize(object resize)


# ---- arguments.pxi

cdef int read_source_size(object source, int64_t* sides) except -1


# ---- boxes.pxi

cdef bytes read_boxes(object boxes)
cdef int place_boxes(Resize resize, bytes boxes) except -1


cdef inline Py_ssize_t count_boxes(bytes boxes) noexcept:
    return len(boxes) // <Py_ssize_t>(2 * sizeof(rs_box_side))


# ---- warp.pxi

cdef extern from "core/warp/matrix.h":
    ctypedef struct rs_map:
        pass

cdef class Warp:
    cdef bytes entries  # of the matrices, as dense doubles; None until it is built
    cdef bytes inverses  # an rs_map for each
    cdef Py_ssize_t count
    cdef int rows  # of a matrix
    cdef bint single  # it was given one matrix, and not a batch
    cdef bint cubic, repeats_edge
    cdef int64_t canvas[2]

cdef Warp as_warp(object warp)
