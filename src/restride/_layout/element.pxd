cimport numpy as cnp
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from "core/floats.h" nogil:
    float rs_half_to_float(uint16_t) noexcept
    float rs_bfloat_to_float(uint16_t) noexcept
    uint16_t rs_float_to_bfloat(float) noexcept
    double rs_widen(float) noexcept


# Whatever rounds a number that restride keeps does so between these two, or the caller's
# flush-to-zero would change it.
cdef extern from "core/fpmode.h" nogil:
    ctypedef uint64_t rs_fpmode
    rs_fpmode rs_fpmode_enter() noexcept
    void rs_fpmode_leave(rs_fpmode) noexcept


cdef enum:
    BFLOAT16 = -1  # which has no fixed number in NumPy

# An element type. `number` is NumPy's, of which one type may have two (long and long long).
cdef struct Element:
    int number
    int size
    char kind  # NumPy's; "V" is bfloat16
    bint swapped  # its bytes are in the other order than this machine's

cdef union Scalar:
    int8_t i8
    int16_t i16
    int32_t i32
    int64_t i64
    uint8_t u8
    uint16_t u16
    uint32_t u32
    uint64_t u64
    float f32
    double f64
    char bytes[32]

cdef int element_of(cnp.dtype dtype, Element* element, str name) except -1
cdef int read_dtype(object dtype, Element* element, str name) except -1
cdef int check_native(const Element* element, str name, str advice) except -1
cdef cnp.dtype bfloat16()
cdef cnp.dtype dtype_of(const Element* element)
cdef object load_rare(const Element* element, const void* address)
cdef int encode(const Element* element, object value, Scalar* encoded, str name) except -1


cdef inline int type_code(const Element* element) noexcept nogil:
    """Equal for equal dtypes."""
    return element.swapped << 16 | element.kind << 8 | element.size


cdef inline bint is_float(const Element* element) noexcept nogil:
    return element.kind == c"f" or element.kind == c"V"


cdef inline Element uint8() noexcept nogil:
    return Element(cnp.NPY_UINT8, 1, c"u", False)


cdef inline Element float32() noexcept nogil:
    return Element(cnp.NPY_FLOAT32, 4, c"f", False)


cdef inline object load(const Element* element, const void* address):
    """The element at an address, which may be unaligned, as a Python number."""
    cdef Scalar value
    if element.kind == c"c" or element.size > 8 or element.swapped:
        return load_rare(element, address)
    if element.size == 1:
        memcpy(&value, address, 1)
        if element.kind == c"b":
            return value.u8 != 0
        return <int>value.i8 if element.kind == c"i" else <int>value.u8
    if element.size == 2:
        memcpy(&value, address, 2)
        if element.kind == c"f":
            return rs_half_to_float(value.u16)
        if element.kind == c"V":
            return rs_widen(rs_bfloat_to_float(value.u16))
        return <int>value.i16 if element.kind == c"i" else <int>value.u16
    if element.size == 4:
        memcpy(&value, address, 4)
        if element.kind == c"f":
            return rs_widen(value.f32)
        return <int64_t>value.i32 if element.kind == c"i" else <int64_t>value.u32
    memcpy(&value, address, 8)
    if element.kind == c"f":
        return value.f64
    return <object>value.i64 if element.kind == c"i" else <object>value.u64
