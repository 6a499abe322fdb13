from libc.stdint cimport int64_t

from .._layout.offsets cimport View
from .constants cimport Constants


cdef class PackedNorm:
    cdef Constants means, stds, divisor  # None until it is built

cdef class PackedQuant:
    cdef Constants scales, points  # None until it is built; both are sequences of one length, or neither is
    cdef object along  # the axis, as it was given
    cdef bint away

    cdef int check_fit(self, const View* view, const char* letters, str name) except -2
    cdef int check_divides(self, str name) except -1
    cdef PackedQuant taken(self, int64_t start, int64_t step, int64_t count, object axis)
    cdef bint same_values(self, PackedQuant other) noexcept
    cdef bint equals(self, PackedQuant other) except -1
    cdef str difference(self, PackedQuant other)

cdef PackedNorm as_norm(object step, str name)
cdef PackedQuant as_quant(object step, str name)
