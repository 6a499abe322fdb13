# `convert` as the methods of a `Quant`.
# read_steps comes from steps.pxi, as_float32 from border.pxi, and convert_once from conversion.pyx.

cdef tuple SCALARS = (int, float, np.generic, Number)


cdef object narrowed(cnp.ndarray values, object dtype, bint quantized):
    """NumPy makes float64 of Python's floats and of an empty list. The formula starts from float32 anyway."""
    cdef Element result
    if quantized:
        return values if cnp.PyArray_SIZE(values) else values.astype(np.int32)
    if cnp.PyArray_TYPE(values) == cnp.NPY_FLOAT64 and dtype is not None:
        read_dtype(dtype, &result, "the result")
        return as_float32(values) if result.size >= 4 else values
    return values


cdef object convert_values(object values, object dtype, object dequantize, object quantize):
    """As `convert`, but it also takes Python numbers and lists, and gives a number for a number."""
    cdef View view
    cdef bint scalar = not isinstance(values, (cnp.ndarray, Tensor)) and isinstance(values, SCALARS)
    if scalar or isinstance(values, (list, tuple)):
        _owners = hold_rows(values)
        values = np.asarray(values)
        if cnp.PyArray_TYPE(values) == cnp.NPY_OBJECT and all([isinstance(value, int) for value in values.flat]):
            raise OverflowError("an integer among the values does not fit in 64 bits")
    if not isinstance(values, (Tensor, Yuv)):
        values = as_array(values, "the values", False)
        _owner = hold(values)
        values = narrowed(values, dtype, dequantize is not None)
    cdef Steps steps = read_steps(dequantize, None, None, quantize, None, quant_of(values), None)
    steps.may_merge_values = True
    result = convert_once(values, None, dtype, steps, None, None, None, None, None, None, None)
    if not scalar:
        return result
    open_source(result, &view, "the result")
    return load(&view.element, view.data)


@cython.no_gc
cdef class QuantMethods:
    """A base of the public `Quant`. Being compiled, its methods leave no argument in a traceback."""

    def quantize(self, x, dtype):
        """round(x / scale) + zero_point, saturated to `dtype`: an int for a scalar, else an array."""
        return convert_values(x, dtype, None, self)

    def dequantize(self, q):
        """(q - zero_point) * scale, in float32: a float for a scalar, else an array."""
        return convert_values(q, "float32", self, None)
