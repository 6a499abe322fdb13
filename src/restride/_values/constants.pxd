from libc.stdint cimport int64_t


cdef enum:
    FEW = 4  # as many as an image has channels

cdef enum Rule:
    FINITE, POSITIVE, NOT_ZERO, NOT_NEGATIVE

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
    cdef object numbers  # what plain() gave

    cdef int reserve(self, int64_t length, bint integers) except -1
    cdef object number(self, int64_t i)
    cdef object plain(self)
    cdef Constants taken(self, int64_t start, int64_t step, int64_t count, bint sequence)
    cdef int pack(self) except -1
    cdef int64_t first_difference(self, Constants other) noexcept

cdef Constants read_floats(object given, str name, Rule rule)
cdef Constants read_zero_points(object given)
