# What other folders use of this one.

from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact
from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport strchr


# ---- owners.pxi

cdef bint comes_from(object data, str package) except -1
cdef object hold(object array)  # which must be NumPy's
cdef list hold_rows(object rows)


# ---- checks.pxi

cdef extern from "core/job/request.h":
    enum:
        MAX_RANK "RS_MAX_RANK"

cpdef object integer(object value, str name, object least=*, int bits=*)
cpdef tuple integers(object values, str name, object least=*, int bits=*)
cdef int check_unmasked(object array, str name) except -1
cdef bint read_flag(object flag, str name) except -1
cdef double read_number(object value, str name) except? -1
cdef double read_threshold(object above) except? -1
cdef Py_ssize_t sequence_length(object values, str name) except -1
cdef int refuse_change(object value) except -1
cdef int refuse_uninitialised(object value) except -1


cdef inline object new_instance(type base, type kind):
    """An instance of `kind`, a subclass of the compiled class `base`. It is made without running a subclass's code."""
    cdef tuple no_arguments = ()
    return (<PyTypeObject*>base).tp_new(kind, <PyObject*>no_arguments, NULL)


cdef inline bint is_plain_integer(object value, int64_t* number) except -1:
    """Whether `value` is an int that fits, and so needs no further check. If so, gives it."""
    cdef int overflow = 1
    if PyLong_CheckExact(value):
        number[0] = PyLong_AsLongLongAndOverflow(value, &overflow)
    return not overflow


cdef inline int64_t read_integer(object value, str name) except? -1:
    cdef int64_t number = 0
    return number if is_plain_integer(value, &number) else integer(value, name)


# ---- element.pxi

cdef extern from "core/floats.h" nogil:
    double rs_widen(float) noexcept
    uint32_t rs_float_bits(float) noexcept

# Whatever rounds a number that restride keeps does so between these two, or the caller's
# flush-to-zero would change it.
cdef extern from "core/fpmode.h" nogil:
    ctypedef uint64_t rs_fpmode
    rs_fpmode rs_fpmode_enter() noexcept
    void rs_fpmode_leave(rs_fpmode) noexcept

cdef extern from "core/types.h" nogil:
    ctypedef enum rs_type:
        RS_U8, RS_I8, RS_U16, RS_I16, RS_I32, RS_I64, RS_BOOL, RS_F16, RS_BF16, RS_F32, RS_F64
        RS_TYPE_COUNT, RS_SWAPPED

    ctypedef struct rs_type_info:
        int size
        char kind
        bint written
        const char* dtype_name

    rs_type_info rs_info(rs_type) noexcept

# An element type, and how it is stored.
cdef struct Element:
    int type  # its row of RS_TYPES; the types that are only moved have codes from RS_TYPE_COUNT on
    int number  # NumPy's, of which one type may have two (long and long long); bfloat16 has none
    int size
    char kind  # NumPy's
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

cdef int element_of(object dtype, Element* element, str name) except -1
cdef int read_dtype(object dtype, Element* element, str name) except -1
cdef int read_result_dtype(object dtype, const Element* out, Element* element) except -1
cdef int check_native(const Element* element, str name, str advice) except -1
cdef object in_default_mode(object function, object argument)
cdef object bfloat16()
cdef object widened(object array)
cdef object dtype_of(const Element* element)
cdef Element numpy_element(int number) noexcept
cdef object load(const Element* element, const void* address)
cdef int encode(const Element* element, object value, Scalar* encoded, str name) except -1


cdef inline bint same_dtype(const Element* a, const Element* b) noexcept nogil:
    return a.type == b.type and a.swapped == b.swapped


cdef inline bint is_float(const Element* element) noexcept nogil:
    return element.kind == c"f" or element.type == RS_BF16


# ---- axes.pxi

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


cdef inline str read_axes_text(object axes, str example):
    """The argument `axes` as a plain str, or None."""
    if axes is None or type(axes) is str:
        return axes
    if not isinstance(axes, str):
        raise TypeError(f'axes must be a string such as "{example}", not {type(axes).__name__}')
    return str.__str__(axes)  # an enum member's value, where str() gives its name


cdef inline int position(const char* letters, char letter) noexcept:
    """Where a letter stands, or -1."""
    cdef const char* found = strchr(letters, letter)
    return <int>(found - letters) if found else -1


# ---- layouts.pyx

cdef extern from *:
    bint add_overflows "__builtin_add_overflow" (int64_t, int64_t, int64_t*) noexcept nogil
    bint subtract_overflows "__builtin_sub_overflow" (int64_t, int64_t, int64_t*) noexcept nogil
    bint mul_overflows "__builtin_mul_overflow" (int64_t, int64_t, int64_t*) noexcept nogil

# Where the elements of a tensor lie. It owns nothing.
cdef struct View:
    char* data
    Element element
    int ndim
    # Index i of the blocked axis is channel first + i * step. Its stride is from block to block,
    # and `data` is where channel 0 would be. Only a slice on its way to a copy has another first
    # and step than 0 and 1.
    int block_axis  # -1 if there is none
    int64_t block, first, step
    int64_t shape[MAX_RANK]
    int64_t strides[MAX_RANK]  # bytes

cdef str letters_of_side(Axes named, const View* view, str own, str name, str pattern)  # of axes.pxi
cdef int64_t count_elements(const View* view) except -1
cdef int find_reach(const View* view, int64_t* low, int64_t* high) except -1
cdef int make_dense(View* view) except -1
cdef bint is_one_to_one(const View* view) noexcept
cdef tuple as_tuple(const int64_t* values, int count)
cdef tuple without_leading_zeros(object index, int ndim)
cdef int64_t slow_index(object value) except? -1
cdef int refuse_index(object value, object axis, int64_t length) except -1
cdef int64_t element_offset(const View* view, tuple index) except? -1


cdef inline tuple shape_of(const View* view):
    return as_tuple(view.shape, view.ndim)


cdef inline bint same_shape(const View* a, const View* b) noexcept nogil:
    if a.ndim != b.ndim:
        return False
    for i in range(a.ndim):
        if a.shape[i] != b.shape[i]:
            return False
    return True


cdef inline tuple strides_of(const View* view):
    return as_tuple(view.strides, view.ndim)


cdef inline bint offset_overflows(const View* view, int axis, int64_t i, int64_t* offset) noexcept nogil:
    """Finds the bytes from `data` to index i of one axis."""
    if axis != view.block_axis:
        return mul_overflows(i, view.strides[axis], offset)
    cdef bint overflow = mul_overflows(i // view.block, view.strides[axis], offset)
    return overflow | add_overflows(offset[0], i % view.block * view.element.size, offset)


cdef inline int64_t axis_offset(const View* view, int axis, int64_t i) noexcept nogil:
    """The same, for a view whose reach is known to fit."""
    cdef int64_t offset = 0
    offset_overflows(view, axis, i, &offset)
    return offset


cdef inline int64_t count_blocks(const View* view, int64_t length) noexcept nogil:
    """How many blocks hold `length` indices of the blocked axis, the last perhaps in part."""
    return (length - 1) // view.block + 1 if length else 0


cdef inline int64_t checked_index(object value, object axis, int64_t length) except -1:
    """An index from 0 to length - 1; a negative one counts from the end."""
    cdef int64_t i = 0
    if not is_plain_integer(value, &i):
        i = slow_index(value)
    if i < 0:
        i += length
    if not 0 <= i < length:
        refuse_index(value, axis, length)
    return i


# ---- strides.pxi

cdef class Layout:
    cdef View view
    cdef Axes names  # None until it is built
    cdef int64_t start, end, size
    cdef const View* checked(self) except NULL
