from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact
from libc.stdint cimport int64_t


cdef extern from "core/job/request.h":
    enum:
        MAX_RANK "RS_MAX_RANK"

cpdef object integer(object value, str name, object least=*, int bits=*)
cpdef tuple integers(object values, str name, object least=*, int bits=*)
cdef int check_unmasked(object array, str name) except -1
cdef Py_ssize_t sequence_length(object values, str name) except -1


cdef inline bint is_plain_integer(object value, int64_t* number) except -1:
    """Whether `value` is an int that fits, and so needs no further check. If so, gives it."""
    cdef int overflow = 1
    if PyLong_CheckExact(value):
        number[0] = PyLong_AsLongLongAndOverflow(value, &overflow)
    return not overflow


cdef inline int64_t read_integer(object value, str name) except? -1:
    cdef int64_t number = 0
    return number if is_plain_integer(value, &number) else integer(value, name)
