# Checks of the integers and sequences that any function takes, and the errors that all compiled classes share.
# `hold` comes from owners.pxi, and in_default_mode from element.pxi.

RANK_LIMIT = MAX_RANK


cdef inline bint fits(object value, object least, int bits) except -1:
    cdef int64_t number = 0, most = INT64_MAX >> (64 - bits)
    return is_plain_integer(value, &number) and -most - 1 <= number <= most and (least is None or value >= least)


cpdef object integer(object value, str name, object least=None, int bits=64):
    """`value` as an int that fits a signed integer of `bits`."""
    if fits(value, least, bits):
        return value
    _owner = hold(value) if cnp.PyArray_Check(value) else None
    try:
        number = int(PyNumber_Index(value))
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not fits(number, None, bits):
        shown = number if number.bit_length() < 200 else f"a number of {number.bit_length()} bits"
        raise OverflowError(f"{name} is {shown}, which does not fit in int{bits}")
    if least is not None and number < least:
        raise ValueError(f"{name} is {number}, but must be at least {least}")
    return number


cdef int check_unmasked(object array, str name) except -1:
    """What lies under a mask is not data."""
    if cnp.PyArray_Check(array) and not cnp.PyArray_CheckExact(array) and hasattr(array, "mask"):
        if np.ma.is_masked(array):
            raise ValueError(f"{name} is a masked array with masked elements; pass its filled(value) instead")
    return 0


cdef Py_ssize_t sequence_length(object values, str name) except -1:
    """The length of what should be a sequence of integers."""
    if cnp.PyArray_Check(values):
        hold(values)  # refuses an mmap that has been closed
    if isinstance(values, (tuple, list)) or cnp.PyArray_Check(values) or not isinstance(values, (str, Mapping, Set)):
        try:
            return len(values)
        except TypeError:
            pass
    raise TypeError(f"{name} must be a sequence of integers, not {type(values).__name__}")


cpdef tuple integers(object values, str name, object least=None, int bits=64):
    """One integer for each axis."""
    cdef Py_ssize_t count = sequence_length(values, name)
    if count > MAX_RANK:
        raise ValueError(f"{name} has {count} entries, but the rank is at most {MAX_RANK}")
    if type(values) is tuple:
        for value in <tuple>values:
            if not fits(value, least, bits):
                break
        else:
            return values
    numbers = []
    for i in range(count):
        value = values[<object>i]  # as an object, so that a list that has shrunk is noticed
        numbers.append(value if fits(value, least, bits) else integer(value, f"{name}[{i}]", least, bits))
    return tuple(numbers)


cdef bint read_flag(object flag, str name) except -1:
    if flag is not True and flag is not False:
        if not isinstance(flag, (int, np.bool_, np.integer)) or flag not in (False, True):
            raise TypeError(f"{name} must be True or False, not {flag!r}")
    return flag


cdef double read_number(object value, str name) except? -1:
    """Any real number: Python's, NumPy's, or an array or tensor of no axes."""
    if isinstance(value, float):
        return value
    if not isinstance(value, int) and not isinstance(value, (numbers.Real, np.bool_)):
        kind = getattr(getattr(value, "dtype", None), "kind", "f")
        if isinstance(value, complex) or not hasattr(value, "__float__") or kind in "cSU" or getattr(value, "ndim", 0):
            raise TypeError(f"{name} must be one real number, not {type(value).__name__}")
    _owner = hold(value) if cnp.PyArray_Check(value) else None
    try:
        return in_default_mode(float, value)
    except OverflowError:
        return float("inf" if value > 0 else "-inf")


cdef double read_threshold(object above) except? -1:
    cdef double threshold = read_number(above, "above")
    if threshold != threshold:
        raise ValueError("above is NaN, which nothing is greater than; for no threshold, pass None")
    return threshold


cdef int refuse_change(object value) except -1:
    raise TypeError(f"{type(value).__name__} is immutable")


cdef int refuse_uninitialised(object value) except -1:
    raise ValueError(f"this {type(value).__name__} was never initialised")
