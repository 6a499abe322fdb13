# Element types, and one element as a Python number.
# `hold` comes from owners.pxi.

cdef extern from "core/floats.h" nogil:
    float rs_half_to_float(uint16_t) noexcept
    float rs_bfloat_to_float(uint16_t) noexcept
    uint16_t rs_float_to_bfloat(float) noexcept

# The bits of a bfloat16, where NumPy has no such dtype.
cdef object STAND_IN = np.dtype([("bfloat16", np.uint16)])
cdef object known_bfloat16 = None

cdef Element ELEMENTS[<int>cnp.NPY_FLOAT16 + 1]  # by NumPy's number, for those that is_numeric takes


cdef inline bint is_numeric(int number) noexcept:
    return number <= cnp.NPY_CLONGDOUBLE or number == cnp.NPY_FLOAT16


cdef int list_elements() except -1:
    """Finds each of NumPy's types in RS_TYPES by its name. One that is not there gets the next free code."""
    cdef cnp.dtype dtype
    names = [rs_info(<rs_type>row).dtype_name.decode() for row in range(<int>RS_TYPE_COUNT)]
    for number in range(<int>cnp.NPY_FLOAT16 + 1):
        if is_numeric(number):
            dtype = cnp.PyArray_DescrFromType(number)
            name = (<object>dtype).name
            if name not in names:
                names.append(name)
            ELEMENTS[number] = Element(names.index(name), number, <int>dtype.itemsize, dtype.kind, False)
    return 0


list_elements()


cdef Element numpy_element(int number) noexcept:
    """For NumPy's number of a numeric type."""
    return ELEMENTS[number]


cdef object bfloat16():
    """That of ml_dtypes, if it is installed. Threads that race here all store one object, which is never freed."""
    global known_bfloat16
    if known_bfloat16 is None:
        known_bfloat16 = np.dtype(import_module("ml_dtypes").bfloat16) if find_spec("ml_dtypes") else STAND_IN
    return known_bfloat16


cdef bint is_bfloat16(object dtype) except -1:
    return dtype.name == "bfloat16" or dtype == STAND_IN


cdef int element_of(object dtype, Element* element, str name) except -1:
    """`dtype` must be NumPy's."""
    cdef int number = (<cnp.dtype>dtype).type_num
    cdef bint swapped = not cnp.PyArray_ISNBO((<cnp.dtype>dtype).byteorder)
    if is_numeric(number):
        element[0] = ELEMENTS[number]
        element.swapped = swapped
    elif not swapped and is_bfloat16(dtype):
        element[0] = Element(RS_BF16, cnp.NPY_NOTYPE, rs_info(RS_BF16).size, rs_info(RS_BF16).kind, False)
    else:
        movable = dtype.itemsize in (1, 2, 4, 8) and not dtype.hasobject
        advice = f'; to move its bits, use its view("uint{8 * dtype.itemsize}")' if movable else ""
        raise TypeError(f"{name} has dtype {dtype}, but must be bool, integer, float or complex{advice}")
    return 0


cdef object widened(object array):
    """bfloat16, which NumPy does not take for a number, as float32; and any other dtype as it is."""
    if not is_bfloat16(array.dtype):
        return array
    return np.asarray(array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)


cdef int check_native(const Element* element, str name, str advice) except -1:
    if element.swapped:
        raise TypeError(f"{name} has dtype {dtype_of(element).str}, in a foreign byte order; {advice}")
    return 0


cdef object dtype_of(const Element* element):
    if element.type == RS_BF16:
        return bfloat16()
    dtype = cnp.PyArray_DescrFromType(element.number)
    return (<object>dtype).newbyteorder() if element.swapped else dtype


cdef int read_dtype(object dtype, Element* element, str name) except -1:
    """Takes what NumPy does, and torch's dtypes."""
    if dtype is None:
        raise TypeError('dtype must be a dtype such as "float32", not None')
    if not isinstance(dtype, (str, type, cnp.dtype)) and type(dtype).__module__ == "torch":
        dtype = str(dtype).partition(".")[2]
    if isinstance(dtype, str) and dtype == "bfloat16":
        dtype = bfloat16()
    return element_of(cnp.dtype(dtype), element, name)


cdef int read_result_dtype(object dtype, const Element* out, Element* element) except -1:
    """It must be native, and that of `out` unless that is NULL."""
    read_dtype(dtype, element, "the result")
    check_native(element, "the result", "ask for the native one, and use its astype")
    if out and not same_dtype(element, out):
        raise TypeError(f"dtype is {dtype_of(element)}, but out has dtype {dtype_of(out)}; they must agree")
    return 0


def dtype_name(dtype):
    """The string that a dtype is stored as."""
    cdef Element element
    read_dtype(dtype, &element, "the tensor")
    return "bfloat16" if element.type == RS_BF16 else dtype.str if element.swapped else dtype.name


def checked_dtype(dtype):
    """`dtype` as a NumPy dtype that restride can move."""
    cdef Element element
    read_dtype(dtype, &element, "the tensor")
    return dtype_of(&element)


cdef object in_default_mode(object function, object argument):
    """function(argument), as it is in the default floating-point mode."""
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        return function(argument)
    finally:
        rs_fpmode_leave(mode)


cdef object load_rare(const Element* element, const void* address):
    """Complex numbers, long doubles, and the other byte order."""
    value = np.frombuffer((<const char*>address)[:element.size], dtype_of(element))[0]
    return in_default_mode(complex if element.kind == c"c" else float if element.kind == c"f" else int, value)


cdef object load(const Element* element, const void* address):
    """The element at an address, which may be unaligned, as a Python number."""
    cdef Scalar value
    if element.type >= RS_TYPE_COUNT or element.swapped:
        return load_rare(element, address)
    if element.size == 1:
        memcpy(&value, address, 1)
        if element.type == RS_BOOL:
            return value.u8 != 0
        return <int>value.i8 if element.type == RS_I8 else <int>value.u8
    if element.size == 2:
        memcpy(&value, address, 2)
        if element.type == RS_F16:
            return rs_half_to_float(value.u16)
        if element.type == RS_BF16:
            return rs_widen(rs_bfloat_to_float(value.u16))
        return <int>value.i16 if element.type == RS_I16 else <int>value.u16
    if element.size == 4:
        memcpy(&value, address, 4)
        if element.type == RS_F32:
            return rs_widen(value.f32)
        return <int64_t>value.i32 if element.type == RS_I32 else <int64_t>value.u32
    memcpy(&value, address, 8)
    if element.type == RS_F64:
        return value.f64
    return <object>value.i64 if element.type == RS_I64 else <object>value.u64


cdef int encode_integer(const Element* element, object value, Scalar* encoded, str name) except -1:
    if not isinstance(value, int) and isinstance(value, np.bool_):
        value = bool(value)
    if not PyIndex_Check(value):
        raise TypeError(f"{name} must be an integer for dtype {dtype_of(element)}, not {type(value).__name__}")
    number = PyNumber_Index(value)
    cdef bint signed = element.kind == c"i"
    cdef uint64_t high = 1 if element.type == RS_BOOL else <uint64_t>-1 >> (64 - 8 * element.size + signed)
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
        if type(value).__name__ == "bfloat16":
            value = float(value)
        if not isinstance(value, (numbers.Real if is_float(element) else numbers.Complex, np.bool_)):
            raise TypeError(f"{name} must be a number that {dtype_of(element)} holds, not {type(value).__name__}")
    if element.type == RS_F32:
        encoded.f32 = <float><double>value
    elif element.type == RS_BF16:
        encoded.u16 = rs_float_to_bfloat(<float><double>value)
    elif element.type == RS_F64:
        encoded.f64 = value
    else:
        with np.errstate(over="ignore"):
            packed = dtype_of(element).type(value).tobytes()
        memcpy(encoded, <char*>packed, element.size)
    return 0


cdef int encode(const Element* element, object value, Scalar* encoded, str name) except -1:
    """Gives the bytes of `value` as an element, or says why it is not one."""
    cdef Element native
    _owner = hold(value) if cnp.PyArray_Check(value) else None
    if element.swapped:
        native = element[0]
        native.swapped = False
        encode(&native, value, encoded, name)
        reversed_bytes = np.frombuffer(encoded.bytes[:element.size], dtype_of(&native)).byteswap().tobytes()
        memcpy(encoded, <char*>reversed_bytes, element.size)
        return 0
    if not is_float(element) and element.kind != c"c":
        return encode_integer(element, value, encoded, name)
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        return encode_inexact(element, value, encoded, name)
    finally:
        rs_fpmode_leave(mode)
