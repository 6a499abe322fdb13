# Checks and copies the options of a Converter, as far as that can be done without a source. Its errors are those of
# prepare.pxi, since it calls the same readers, in geometry.pxi, steps.pxi, border.pxi and canvas.pxi.


cdef dict copy_pad(object pad, str letters):
    """`letters` are the result's, or "" if only a source can tell them."""
    cdef rs_axis axis
    cdef dict copy = {}
    check_pad_keys(pad)
    for letter, pair in pad.items():
        if letters or len(letter) != 1 or not (letter.isascii() and letter.isalpha()):
            find_axis(letter, characters(letters), len(letters), "pad")
        read_border(pair, letter, &axis)
        copy[str.upper(letter)] = axis.before, axis.after
    return copy


cdef object copy_fill(object fill, str letters):
    """A number, or a tuple of them."""
    fill = listed(fill)
    values = tuple(fill) if isinstance(fill, (list, tuple, range)) else (fill,)
    values = tuple([listed(value) if getattr(value, "ndim", None) == 0 else value for value in values])
    for value in values:
        if not isinstance(value, Number):
            raise TypeError(f"fill, which is a value of the source, must be a number, not {type(value).__name__}")
    if len(values) != 1 and letters and "C" not in letters:
        refuse_fill_without_channels(len(values))
    return values if isinstance(fill, (list, tuple, range)) else values[0]


cdef int check_norm_axes(Norm norm, str step, str src_letters, str letters) except -1:
    if norm is not None and src_letters and "C" not in src_letters + letters:
        for field, length in (("mean", norm.means.length), ("std", norm.stds.length)):
            if length != 1:
                refuse_norm_without_channels(step, field)
    return 0


cdef int check_quant_axis(Quant quant, str step, str letters) except -1:
    if quant is not None and quant.along is not None and letters:
        find_axis(quant.along, characters(letters), len(letters), step)
    return 0


cdef int check_result_dtype(Steps steps, object dtype) except -1:
    cdef View result
    steps.choose_dtype(dtype, NULL, NULL, &result.element)
    if steps.any and not steps.compares:
        check_written_type(&result.element)
    if steps.quantize is not None:
        steps.quantize.check_dtype(&result.element, "quantize")
    return 0


cdef int check_options(Steps steps, str src_letters, str letters, object dtype, Resize resize) except -1:
    """Either side's letters may be "", if only an operand can tell them."""
    if dtype is not None:
        check_result_dtype(steps, dtype)
    if steps.quantize is not None:
        steps.quantize.check_divides("quantize")
    if resize is not None and src_letters and ("H" not in src_letters or "W" not in src_letters):
        refuse_sides("resize", src_letters)
    check_quant_axis(steps.dequantize, "dequantize", src_letters)
    check_quant_axis(steps.quantize, "quantize", letters)
    check_norm_axes(steps.denormalize, "denormalize", src_letters, letters)
    check_norm_axes(steps.normalize, "normalize", src_letters, letters)
    return 0
