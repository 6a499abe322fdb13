"""Element types, and one element as a Python number."""

import numbers

import numpy as np

from cpython.number cimport PyIndex_Check, PyNumber_Index

cnp.import_array()


cdef int element_of(cnp.dtype dtype, Element* element, str name) except -1:
    cdef int number = dtype.type_num
    if number > cnp.NPY_CLONGDOUBLE and number != cnp.NPY_FLOAT16:
        raise TypeError(
            f"{name} has dtype {dtype}, but must be bool, integer, float or complex; "
            "to move other types, view them as unsigned integers"
        )
    if not cnp.PyArray_ISNBO(dtype.byteorder):
        raise TypeError(
            f"{name} has dtype {dtype.str}, in a foreign byte order; "
            f"convert it first with np.asarray(...).astype('{dtype.name}')"
        )
    element.number = number
    element.size = <int>dtype.itemsize
    element.kind = dtype.kind
    return 0


cdef cnp.dtype dtype_of(const Element* element):
    return cnp.PyArray_DescrFromType(element.number)


cdef int read_dtype(object dtype, Element* element) except -1:
    if dtype is None:
        raise TypeError('dtype must be a dtype such as "float32", not None')
    return element_of(np.dtype(dtype), element, "the tensor")


def checked_dtype(dtype):
    """`dtype` as a NumPy dtype that restride can move."""
    cdef Element element
    read_dtype(dtype, &element)
    return dtype_of(&element)


cdef object load_rare(const Element* element, const void* address):
    """Complex numbers and long doubles."""
    value = np.frombuffer((<const char*>address)[:element.size], dtype_of(element))[0]
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        return complex(value) if element.kind == c"c" else float(value)
    finally:
        rs_fpmode_leave(mode)


cdef int encode_integer(const Element* element, object value, Scalar* encoded, str name) except -1:
    if isinstance(value, np.bool_):
        value = bool(value)
    if not PyIndex_Check(value):
        raise TypeError(f"{name} must be an integer for dtype {dtype_of(element)}, not {type(value).__name__}")
    number = PyNumber_Index(value)
    cdef bint signed = element.kind == c"i"
    cdef uint64_t high = 1 if element.kind == c"b" else <uint64_t>-1 >> (64 - 8 * element.size + signed)
    cdef int64_t low = -<int64_t>high - 1 if signed else 0
    if number < low or number > high:
        raise OverflowError(f"{name} is {number}, but {dtype_of(element)} holds {low} to {high}")
    cdef uint64_t bits = <uint64_t><int64_t>number if signed else <uint64_t>number
    if element.size == 1:
        encoded.u8 = <uint8_t>bits
    elif element.size == 2:
        encoded.u16 = <uint16_t>bits
    elif element.size == 4:
        encoded.u32 = <uint32_t>bits
    else:
        encoded.u64 = bits
    return 0


cdef int encode_inexact(const Element* element, object value, Scalar* encoded, str name) except -1:
    cdef bytes packed
    if not isinstance(value, (float, int)):
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        if not isinstance(value, (numbers.Real if element.kind == c"f" else numbers.Complex, np.bool_)):
            raise TypeError(f"{name} must be a number that {dtype_of(element)} holds, not {type(value).__name__}")
    if element.number == cnp.NPY_FLOAT:
        encoded.f32 = <float><double>value
    elif element.number == cnp.NPY_DOUBLE:
        encoded.f64 = value
    else:
        with np.errstate(over="ignore"):
            packed = (<object>dtype_of(element)).type(value).tobytes()
        memcpy(encoded, <char*>packed, element.size)
    return 0


cdef int encode(const Element* element, object value, Scalar* encoded, str name) except -1:
    """Gives the bytes of `value` as an element, or says why it is not one."""
    if element.kind != c"f" and element.kind != c"c":
        return encode_integer(element, value, encoded, name)
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        return encode_inexact(element, value, encoded, name)
    finally:
        rs_fpmode_leave(mode)
