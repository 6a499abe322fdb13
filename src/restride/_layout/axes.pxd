from libc.stdint cimport int64_t
from libc.string cimport strchr


cdef class Axes:
    cdef readonly str letters  # "" if there are none
    cdef readonly int64_t block  # 0 if no axis is blocked
    cdef int block_axis  # or -1
    cdef str text  # the letters, and the suffix of a blocked axis

cpdef Axes parse_axes(object text)
cdef tuple parse_pattern(str text)
cdef object remember(dict known, str text, object parsed)
cdef str axes_text(str letters, int block_axis, int64_t block)
cdef int find_axis(object axis, const char* letters, int ndim, str name) except -1


cdef extern from "Python.h":
    # Borrowed from the string. Letters are ASCII, so this copies nothing.
    const char* characters "PyUnicode_AsUTF8" (str text) except NULL


cdef inline int position(const char* letters, char letter) noexcept:
    """Where a letter stands, or -1."""
    cdef const char* found = strchr(letters, letter)
    return <int>(found - letters) if found else -1
