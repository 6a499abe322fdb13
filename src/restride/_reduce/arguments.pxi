# The helpers that the other .pxi files share. They read a source with its letters and its Quant, sequences, and `top`.
#
# The names that this file does not define are from reductions.pyx's imports.

cdef dict known_patterns = {}


@cython.internal
@cython.no_gc
@cython.final
@cython.freelist(16)  # a detector may have fifteen outputs
cdef class Source:
    """A source, open for one call."""

    cdef View view
    cdef object owner
    cdef Quant quant  # whose constants the core reads; or None
    cdef cnp.ndarray repetitions
    cdef str letters
    cdef const char* characters
    cdef Axes result  # as the pattern names it; None if that has no arrow
    cdef int64_t elements

    cdef const float* repeated(self, const float* constant, int64_t count) except NULL:
        self.repetitions = new_vector(count, cnp.NPY_FLOAT32)
        cdef float* values = <float*>cnp.PyArray_DATA(self.repetitions)
        for i in range(count):
            values[i] = constant[0]
        return values

    cdef inline double reading_cycles(self) noexcept:
        return self.elements * 0.125 * self.view.element.size


cdef int describe(View* view, core.rs_tensor* source, str name) except -1:
    """Describes a view to the core. The description points into the view, which must outlive it."""
    if view.element.type >= RS_TYPE_COUNT:
        raise TypeError(
            f"{name} has dtype {dtype_of(&view.element)}, but must be bool, integers, or floats of up to 64 bits"
        )
    source.data = <const uint8_t*>view.data
    source.type = <rs_type>(view.element.type + RS_SWAPPED * view.element.swapped)
    source.rank, source.shape, source.strides = view.ndim, view.shape, view.strides
    source.block_axis, source.block = view.block_axis, view.block if view.block_axis >= 0 else 1
    source.scales = source.zero_points = NULL
    source.scaled_axis = -1
    return 0


cdef tuple sides_of(str pattern):
    """The Axes of the source, and those of the result or None."""
    cdef dict known = <dict>threads_own("restride.patterns", known_patterns)
    sides = known.get(pattern)
    if sides is not None:
        return sides
    src_named, result_named = parse_pattern(pattern)
    return remember(known, pattern, (src_named, result_named if pattern and "->" in pattern else None))


cdef Source open_named(object src, object axes, object dequantize, core.rs_tensor* source):
    cdef Source s = Source.__new__(Source)
    cdef Axes named
    cdef str pattern = read_axes_text(axes, "NCHW")
    named, s.result = sides_of(pattern)
    s.owner = open_source(src, &s.view, "src")
    s.letters = letters_of_side(named, &s.view, letters_of(src), "src", pattern)
    if not s.letters:
        raise ValueError(f'src has shape {shape_of(&s.view)} and no letters; give each axis one, as in "NCHW"')
    s.characters, s.elements = characters(s.letters), count_elements(&s.view)
    describe(&s.view, source, "src")
    read_dequantize(s, src, dequantize, source, "src")
    return s


cdef int read_dequantize(Source s, object src, object dequantize, core.rs_tensor* source, str name) except -1:
    """Adds the constants of the Quant that was passed, or of a Tensor's own, to the description of an open source."""
    cdef Quant own = quant_of(src), passed = None if dequantize is None else as_quant(dequantize, "dequantize")
    if own is None and passed is None:
        return 0
    cdef int axis = find_quant_axis(passed, own, &s.view, s.characters, "dequantize", name)
    s.quant = (own if passed is None else passed).dense()
    if s.quant.scales.length:
        source.scales, source.zero_points = s.quant.scales.values, s.quant.points.values
    if not (s.quant.scales.uniform and s.quant.points.uniform) and s.quant.scales.length > 1:
        source.scaled_axis = axis
        # One of the two may still be a single value, and the core steps through both.
        if s.quant.scales.uniform:
            source.scales = s.repeated(source.scales, s.quant.scales.length)
        elif s.quant.points.uniform:
            source.zero_points = s.repeated(source.zero_points, s.quant.scales.length)
    return 0


cdef int refuse_empty(Source s, int axis) except -1:
    raise ValueError(f"src has shape {shape_of(&s.view)}, so its axis {s.letters[axis]} has no maximum")


cdef int64_t read_top(object top) except? -2:
    cdef int64_t count = 0
    if top is None:
        return core.RS_NO_TOP
    if not is_plain_integer(top, &count):
        if isinstance(top, (bool, np.bool_)) or not hasattr(top, "__index__"):
            raise TypeError(f"top must be an integer, not {type(top).__name__}")
        _owner = hold(top) if cnp.PyArray_Check(top) else None
        count = max(min(as_index(top), INT64_MAX), -1)
    if count < 0:
        raise ValueError(f"top is {top}, but cannot be negative; for no limit, pass None")
    return count


cdef inline cnp.ndarray new_vector(cnp.npy_intp length, int dtype):
    return cnp.PyArray_EMPTY(1, &length, dtype, 0)


cdef object array_of_sequence(object sequence):
    """np.asarray would first make a Python integer for each item of a range."""
    if isinstance(sequence, range):
        return np.arange(sequence.start, sequence.stop, sequence.step)
    _owners = hold_rows(sequence)
    return np.asarray(sequence)
