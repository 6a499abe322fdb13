from libc.stdint cimport int64_t, uint32_t


cdef enum:
    # As in TensorFlow, where the last bit of the masks is kept for the implied ellipsis.
    MAX_ENTRIES = 31
    ALL_ENTRIES = -1

cdef struct Operands:
    int count
    int64_t begin[MAX_ENTRIES]
    int64_t end[MAX_ENTRIES]
    int64_t strides[MAX_ENTRIES]
    uint32_t begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    bint offset

cdef int read_lists(Operands* o, object begin, object end, object strides, int64_t rank) except -1
cdef int read_flags(Operands* o, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask, offset) except -1
cdef object slice_into(object x, const Operands* o, object out)
