# The values of a conversion's border, and of what lies outside its source: `fill`, or else a default.
# Geometry comes from geometry.pxi, Steps from steps.pxi, and `convert` from conversion.pyx.

cdef bint HIGH_BYTES_FIRST = sys.byteorder == "big"
cdef tuple FLOATS = (float, np.floating)
cdef Scalar zero  # all its bytes are 0


cdef object listed(object fill):
    """One number, or a sequence of them."""
    if isinstance(fill, (int, float, tuple, list, range)) or isinstance(fill, Number):
        return fill
    cdef object array = as_array(fill, "fill", False)
    _owner = hold(array)
    if array.ndim > 1 and array.size == max(array.shape):
        array = array.ravel()  # shaped to broadcast along C
    return in_default_mode(type(array).tolist, array)


cdef bytes encoded(object value, const Element* element):
    cdef Scalar scalar
    if type(value) is not int and element.kind in b"biu" and isinstance(value, FLOATS):
        value = int(value) if float(value).is_integer() else value
    encode(element, value, &scalar, "fill, which is a value of the source,")
    return scalar.bytes[:element.size]


cdef int refuse_fill_without_channels(int64_t count) except -1:
    raise ValueError(f"fill has {count} values, but the result has no axis named C; pass one value")


cdef bytes set_fill(rs_conversion* c, object fill, const Element* element, Geometry g):
    """Gives the values, as elements of the source. Hold them until the job is done."""
    fill = listed(fill)
    cdef bytes values
    if isinstance(fill, (list, tuple, range)):
        values = b"".join([encoded(value, element) for value in fill])
    else:
        values = encoded(fill, element)
    c.border, c.request.converts_border = values, True
    cdef int64_t count = len(values) // element.size
    if count == 1:
        return values
    cdef int axis = position(g.characters, c"C")
    if axis < 0:
        refuse_fill_without_channels(count)
    if count != rs_full_length(&c.request.axis[axis]):
        raise ValueError(f"fill has {count} values, but axis C has length {rs_full_length(&c.request.axis[axis])}")
    c.request.border_axis, c.request.border_stride = axis, element.size
    return values


cdef int set_zeros(rs_conversion* c, Steps steps) except -1:
    """Without a fill, a border is 0, false or the zero point. That fits the result's type, so its low bytes serve."""
    cdef Quant quant = steps.quantize
    if quant is None or not quant.points.length:
        c.border = <const uint8_t*>zero.bytes
        return 0
    c.border = <const uint8_t*>quant.points.integers
    if HIGH_BYTES_FIRST:
        c.border += sizeof(int64_t) - c.request.itemsize[<int>RS_DST]
    if not quant.points.uniform:
        c.request.border_axis, c.request.border_stride = steps.quantize_axis, sizeof(int64_t)
    return 0


cdef object as_float32(object values):
    with np.errstate(over="ignore"):
        return in_default_mode(values.astype, np.float32)


cdef object widen_border(rs_conversion* c, bytes fill, const Element* element):
    """For a resize that gives float32, whose border has that type too. Gives the owner of the new values."""
    values = np.frombuffer(fill, dtype_of(element))
    floats = widened(values) if element.type == RS_BF16 else as_float32(values)
    c.border, c.request.border_stride = <const uint8_t*>cnp.PyArray_DATA(floats), sizeof(float)
    return floats


cdef bytes zero_points_as_fill(rs_conversion* c, Steps steps, const Element* element):
    """What stands for 0 outside a quantized source. Like a fill, it has a value for the border of its axis too."""
    points = steps.dequantize.points
    if points.uniform:
        return encoded(points.number(0), element) if points.length else None
    c.fill_axis = steps.dequantize_axis
    padding = (0,) * c.request.axis[c.fill_axis].before
    return b"".join([encoded(point, element) for point in padding + points.plain()])


cdef bint may_make_zero_true(Steps steps) noexcept:
    """It tells a negative threshold by its bits, since a floating-point mode may take a tiny number for 0."""
    cdef uint32_t negative_zero = 0x80000000U
    has_norm = steps.normalize is not None or steps.denormalize is not None
    return steps.compares and (has_norm or rs_float_bits(steps.above) > negative_zero)


cdef bint is_ever_above(Steps steps, Geometry g, const View* src, object value, object dtype, Quant quant) except -1:
    """Whether `above` is true of this value in any channel."""
    shape = [1 if letter in "HW" else src.shape[axis] for axis, letter in enumerate(g.src_letters)]
    return convert(
        np.full(shape, value, dtype), g.src_letters, dequantize=quant, denormalize=steps.denormalize,
        normalize=steps.normalize, above=rs_widen(steps.above),
    ).any()


cdef bytes false_fill(Steps steps, Geometry g, const View* src):
    """A value of the source that `above` makes false, or None if there is none."""
    if is_float(&src.element):
        return encoded(float("nan"), &src.element)
    dtype = dtype_of(&src.element)
    for value in (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max):
        if not is_ever_above(steps, g, src, value, dtype, steps.dequantize):
            return encoded(value, &src.element)
    return None
