from .._checks cimport MAX_RANK
from .._engine.core cimport rs_request
from .._layout.offsets cimport View


cdef class Geometry:
    cdef str src_letters, letters
    cdef const char* src_characters
    cdef const char* characters
    cdef int ndim
    cdef int src_axis[MAX_RANK]  # for each axis of the result, the source's; -1 if it is added
    cdef int result_axis[MAX_RANK]  # the inverse; -1 if it is dropped
    cdef bint both_named
    # What it was worked out for, besides the pattern:
    cdef str src_own, out_own
    cdef int src_ndim, out_ndim

    cdef int find_lengths(self, const View* src, rs_request* request) except -1
    cdef int add_pad(self, object pad, rs_request* request) except -1
    cdef int check_out_shape(self, const View* src, const rs_request* request, const View* out) except -1

cdef Geometry find_geometry(str pattern, const View* src, str src_own, const View* out, str out_own)
