# One constant of a value step, or one for each index of an axis, as the float32 that kernels read.
# It uses only the imports of values.pyx.

cdef enum Rule:
    FINITE, POSITIVE, NOT_ZERO, NOT_NEGATIVE


cdef object FLOAT32 = np.float32
cdef tuple RULES = ("finite", "finite and positive", "finite and not 0", "finite and not negative")


@cython.final
@cython.no_gc
@cython.freelist(16)
cdef class Constants:
    """Once built, it never changes. A slice shares its values, so it costs nothing for the length of the axis."""

    def __dealloc__(self):
        PyMem_Free(self.memory)

    cdef int reserve(self, int64_t length, bint integers) except -1:
        """Gives a new one memory of its own, for its builder to fill."""
        cdef int64_t* room = self.few_integers
        cdef float* values = self.few_values
        if length > FEW:
            room = <int64_t*>PyMem_Malloc(length * (sizeof(float) + integers * sizeof(int64_t)))
            if room == NULL:
                raise MemoryError
            self.memory, values = room, <float*>(room + integers * length)
        self.values, self.integers, self.length, self.step = values, room if integers else NULL, length, 1
        return 0

    cdef object number(self, int64_t i):
        return <object>self.integers[i * self.step] if self.integers else <object>rs_widen(self.values[i * self.step])

    cdef object plain(self):
        """A Python number, or a tuple of them."""
        return tuple([self.number(i) for i in range(self.length)]) if self.sequence else self.number(0)

    cdef Constants taken(self, int64_t start, int64_t step, int64_t count, bint sequence):
        cdef Constants part = Constants.__new__(Constants)
        part.owner = self if self.owner is None else self.owner
        part.values = self.values + start * self.step
        part.integers = self.integers + start * self.step if self.integers else NULL
        part.length, part.step, part.sequence = count, step * self.step, sequence
        part.lowest, part.highest, part.uniform = self.lowest, self.highest, self.uniform or count <= 1
        return part

    cdef Constants as_number(self):
        """The one value, even if it was given as a sequence."""
        return self.taken(0, 1, 1, False) if self.sequence else self

    cdef Constants dense(self):
        """These values as a job reads them: adjacent, unless they are all the same. It may be a copy."""
        if self.uniform or self.step == 1:
            return self
        cdef Constants copy = Constants.__new__(Constants)
        copy.reserve(self.length, self.integers != NULL)
        copy.lowest, copy.highest, copy.sequence = self.lowest, self.highest, self.sequence
        for i in range(self.length):
            copy.values[i] = self.values[i * self.step]
            if self.integers:
                copy.integers[i] = self.integers[i * self.step]
        return copy

    cdef int64_t first_difference(self, Constants other) noexcept:
        """Between scales or zero points that are equally many: an index, or -1."""
        for i in range(min(self.length, 1) if self.uniform and other.uniform else self.length):
            if self.integers and self.integers[i * self.step] != other.integers[i * other.step]:
                return i
            if memcmp(&self.values[i * self.step], &other.values[i * other.step], sizeof(float)):
                return i
        return -1


cdef inline bint is_plain_sequence(object given) noexcept:
    return type(given) is tuple or type(given) is list


cdef str culprit(object given, str name):
    """Names the first item of a sequence that is no real number, or else all of `given`."""
    if isinstance(given, (tuple, list, np.ndarray)) and getattr(given, "ndim", 1):
        for i, item in enumerate(given):
            if not isinstance(item, Real):
                return f"{reprlib.repr(item)} ({name}[{i}])"
    return reprlib.repr(given)


cdef cnp.ndarray as_numbers(object given, str name):
    """An array of integers or floats, with one axis at most. One shaped to broadcast along an axis is made flat."""
    check_unmasked(given, name)
    _owners = None if cnp.PyArray_Check(given) else hold_rows(given)
    try:
        array = np.asarray(given)
    except ValueError:
        raise ValueError(f"{name} must be a number or a flat sequence, not {culprit(given, name)}") from None
    _owner = hold(array)
    if cnp.PyArray_TYPE(array) == cnp.NPY_OBJECT:
        if all([isinstance(item, int) for item in array.flat]):
            place = f" ({name}[{np.abs(array).argmax()}])" if array.ndim == 1 and array.size else ""
            raise OverflowError(f"{name} has an integer that does not fit in 64 bits{place}")
        if all([isinstance(item, Real) for item in array.flat]):
            array = array.astype(np.float64)
    if not (cnp.PyArray_ISINTEGER(array) or cnp.PyArray_ISFLOAT(array)):
        raise TypeError(f"{name} must be a real number or a sequence of them, not {culprit(given, name)}")
    if cnp.PyArray_NDIM(array) > 1 and array.size == max(array.shape):
        return array.ravel()
    if cnp.PyArray_NDIM(array) > 1:
        raise ValueError(f"{name} must be a number or a flat sequence, but has shape {array.shape}")
    return array


cdef cnp.ndarray as_dense(cnp.ndarray array, int type_number):
    return cnp.PyArray_FROM_OTF(array, type_number, cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST)


cdef inline bint is_plain_real(object value) except -1:
    """Whether a double holds it exactly, so that it is rounded only once."""
    cdef int64_t whole = 0
    if type(value) is float or type(value) is FLOAT32:
        return True
    return is_plain_integer(value, &whole) and INT32_MIN <= whole <= INT32_MAX


cdef bint fill_from_plain(Constants c, object given) except -1:
    """Numbers as people type them, without the cost of an array. False for anything else."""
    c.sequence = is_plain_sequence(given)
    cdef tuple items = tuple(given) if c.sequence else (given,)
    for item in items:
        if not is_plain_real(item):
            return False
    c.reserve(len(items), False)
    for i in range(c.length):
        c.values[i] = <float><double>items[i]
    return True


cdef int fill_from_array(Constants c, cnp.ndarray array) except -1:
    """Casts that may overflow are not left to NumPy, which would warn."""
    c.sequence = cnp.PyArray_NDIM(array) == 1
    c.reserve(cnp.PyArray_SIZE(array), False)
    # On Windows, NumPy's long double is a double, whereas that of this compiler is not.
    if cnp.PyArray_ISFLOAT(array) and cnp.PyArray_ITEMSIZE(array) == sizeof(double):
        array = as_dense(array, cnp.NPY_DOUBLE)
        for i in range(c.length):
            c.values[i] = <float>(<const double*>cnp.PyArray_DATA(array))[i]
    elif cnp.PyArray_TYPE(array) == cnp.NPY_LONGDOUBLE:
        array = as_dense(array, cnp.NPY_LONGDOUBLE)
        for i in range(c.length):
            c.values[i] = <float>(<const long double*>cnp.PyArray_DATA(array))[i]
    else:
        array = as_dense(array, cnp.NPY_FLOAT)
        memcpy(c.values, cnp.PyArray_DATA(array), c.length * sizeof(float))
    return 0


cdef int64_t first_breach(const float* values, int64_t length, Rule rule) noexcept:
    """Compares bits, which grow with the magnitude. A negative number's lie above those of infinity."""
    cdef uint32_t infinity = 0x7F800000, least = rule == POSITIVE or rule == NOT_ZERO
    cdef uint32_t kept = UINT32_MAX if rule == POSITIVE or rule == NOT_NEGATIVE else UINT32_MAX >> 1
    for i in range(length):
        if (rs_float_bits(values[i]) & kept) - least >= infinity - least:
            return i
    return -1


cdef Constants read_floats(object given, str name, Rule rule):
    cdef Constants c = Constants.__new__(Constants)
    cdef int64_t bad
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        if not fill_from_plain(c, given):
            fill_from_array(c, as_numbers(given, name))
        if rule == POSITIVE and c.sequence:
            rule = NOT_NEGATIVE  # real models have channels whose scale is 0
        bad = first_breach(c.values, c.length, rule)
        if bad >= 0:
            subject = f"{name}[{bad}] is {np.ravel(given)[bad]}" if c.sequence else f"{name} is {given!r}"
            raise ValueError(f"{subject}, but must be {RULES[<int>rule]} as a float32")
    finally:
        rs_fpmode_leave(mode)
    c.uniform = c.length <= 1 or memcmp(c.values, c.values + 1, (c.length - 1) * sizeof(float)) == 0
    return c


cdef cnp.ndarray as_whole_numbers(object floats):
    """Some runtimes report zero points as floats."""
    broken = np.flatnonzero(~np.isfinite(floats) | (floats != np.floor(floats)))
    if len(broken):
        shown = f"{floats[broken[0]]} (zero_point[{broken[0]}])" if floats.ndim else floats
        raise TypeError(f"zero_point must be an integer or a sequence of them, not {shown}")
    return np.asarray(floats.astype(np.float64).clip(-2.0 ** 62, 2.0 ** 62))  # still too large, but castable


cdef int fill_with_integers(Constants c, object given) except -1:
    cdef int64_t whole = 0
    if is_plain_integer(given, &whole):
        c.reserve(1, True)
        c.integers[0] = whole
        return 0
    cdef cnp.ndarray array = as_numbers(given, "zero_point")
    if cnp.PyArray_ISFLOAT(array):
        array = as_whole_numbers(array)
    c.sequence = cnp.PyArray_NDIM(array) == 1
    c.reserve(cnp.PyArray_SIZE(array), True)
    if cnp.PyArray_ISUNSIGNED(array) and cnp.PyArray_ITEMSIZE(array) == 8:
        array = np.asarray(np.minimum(array, np.uint64(INT32_MAX) + np.uint64(1)))  # still too large, but not negative
    array = as_dense(array, cnp.NPY_INT64)
    memcpy(c.integers, cnp.PyArray_DATA(array), c.length * sizeof(int64_t))
    return 0


cdef Constants read_zero_points(object given):
    cdef Constants c = Constants.__new__(Constants)
    fill_with_integers(c, given)
    c.lowest, c.highest = INT32_MAX, INT32_MIN
    for i in range(c.length):
        if not INT32_MIN <= c.integers[i] <= INT32_MAX:
            integer(int(np.ravel(given)[i]), f"zero_point[{i}]" if c.sequence else "zero_point", None, 32)
        c.lowest, c.highest = min(c.lowest, c.integers[i]), max(c.highest, c.integers[i])
    cdef rs_fpmode mode = rs_fpmode_enter()
    for i in range(c.length):
        c.values[i] = <float>c.integers[i]
    rs_fpmode_leave(mode)
    c.uniform = c.lowest >= c.highest
    return c


def shortest(value):
    """A value's argument, each of whose floats has no more digits than its float32 needs."""
    if isinstance(value, tuple):
        return tuple(map(shortest, value))
    if not isinstance(value, float):
        return value
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        return float(str(np.float32(value)))
    finally:
        rs_fpmode_leave(mode)
