# Whether `out` can take the elements of a move as they are.
# It uses only the imports of slicing.pyx.


cdef int check_dtype(const View* src, const View* dst, str name) except -1:
    if not same_dtype(&src.element, &dst.element):
        raise TypeError(
            f"{name} has dtype {dtype_of(&dst.element)}, but the source has {dtype_of(&src.element)}; "
            "use convert to change the dtype"
        )
    return 0


cdef int check_out(const View* src, str letters, Quant quant, const View* dst, object out) except -1:
    check_dtype(src, dst, "out")
    if isinstance(out, Tensor):
        if letters and letters_of(out) not in ("", letters):
            raise ValueError(
                f'out has axes "{out.axes}", but the source has "{letters}"; use convert to change the layout'
            )
        if quant is not None and quant_of(out) is not None and not quant.equals(quant_of(out)):
            raise ValueError(
                f"out has {out.quant}, but the source has {quant}{quant_of(out).difference(quant)}; "
                "use convert to requantize"
            )
    if not same_shape(src, dst):
        raise ValueError(f"out has shape {shape_of(dst)}, but the result has shape {shape_of(src)}")
    return 0
