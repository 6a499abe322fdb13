from libc.stdint cimport int64_t

from .axes cimport Axes
from .offsets cimport View


cdef class OffsetMap:
    cdef View view
    cdef Axes names  # None until it is built
    cdef int64_t start, end, size
    cdef const View* checked(self) except NULL
