from libc.stdint cimport int64_t

from ._core cimport rs_formula, rs_nest, rs_plan
from ._offsets cimport View


cdef struct Part:
    rs_plan* plan
    const char* constant  # read this instead of the job's source, unless NULL

cdef class Job:
    cdef Part* parts
    cdef Py_ssize_t count
    cdef rs_formula formula
    cdef list constants  # the bytes that parts point into
    cdef bint needs_scratch
    cdef double traffic  # bytes that a run reads and writes
    cdef readonly Py_ssize_t nbytes  # that the job holds

    cdef int add_nest(self, const rs_nest* nest, int64_t width, bytes constant) except -1
    cdef int add_views(self, const View* src, const View* dst) except -1
    cdef int run(self, const char* src, char* dst) except -1

cdef object chosen_isa()
