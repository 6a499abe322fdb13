# `find`.
#
# `Source` and the shared helpers are from arguments.pxi. All other names are from reductions.pyx's imports.

cdef uint32_t read_max_over(object max_over, Source s) except? 1:
    """Gives a bit for each axis that `max_over` names."""
    cdef uint32_t axes = 0
    if not isinstance(max_over, (str, tuple, list)):
        raise TypeError(f'max_over must be axis letters, such as "C" or "HW", not {type(max_over).__name__}')
    for letter in max_over:
        if not isinstance(letter, str):
            raise TypeError(f'max_over has {letter!r}, but must be axis letters, such as "C" or "HW"')
        if letter == " ":
            continue
        axis = find_axis(letter, s.characters, s.view.ndim, "max_over")
        if axes >> axis & 1:
            raise ValueError(f"max_over is {max_over!r}, which repeats a letter")
        if not s.view.shape[axis]:
            refuse_empty(s, axis)
        axes |= 1U << axis
    return axes


def find(src, axes=None, *, max_over=None, above=None, top=None, dequantize=None):
    """The elements that pass up to three filters: their float32 values, and a dict of int64 indices by letter.

    axes:     a letter for each axis of `src`. A Tensor brings its own, and its `quant`.
    max_over: of elements that differ only on these axes, the best remains.
    above:    those that are greater remain.
    top:      at most this many of the best remain, best first. It counts for each index of N in turn, unless N is
              in `max_over`.

    Without `top`, the order is row-major over the axes outside `max_over`. Elements compare as the float32 that
    `convert` would give. NaN ranks below -inf, and ties go to the lower index.

    >>> values, at = find(np.float32([[0.1, 0.9], [0.2, 0.1], [0.5, 0.5]]), "AC", max_over="C", above=0.25)
    >>> at["A"].tolist(), at["C"].tolist()
    ([0, 2], [1, 0])
    """
    cdef core.rs_find_request request
    cdef Source s = open_named(src, axes, dequantize, &request.source)
    if s.result is not None:
        raise ValueError(f'axes is "{axes}", but find takes the letters of src alone, with no arrow')
    request.max_over = 0 if max_over is None else read_max_over(max_over, s)
    request.has_threshold, request.above = above is not None, 0 if above is None else read_threshold(above)
    if 0 < request.above < 1 and s.view.element.size == 1 and s.view.element.kind != c"b" and s.quant is None:
        raise ValueError(
            f"above is {above}, but src has dtype {dtype_of(&s.view.element)} and no Quant, so a stored 1 would pass; "
            "for a quantized model's output, pass dequantize=Quant(scale, zero_point), "
            "and to compare the stored integers, pass a whole number"
        )
    request.top, request.hits = read_top(top), NULL
    request.batch_axis = 0
    if top is not None:
        batch = position(s.characters, c"N")
        if batch >= 0 and s.view.shape[batch] > 1:
            request.batch_axis = 1U << batch & ~request.max_over
    at = {}
    try:
        run_reduction(core.RS_FIND, &request, s.reading_cycles())
        values = new_vector(request.count, cnp.NPY_FLOAT32)
        request.values = <float*>cnp.PyArray_DATA(values)
        for axis in range(s.view.ndim):
            index = new_vector(request.count, cnp.NPY_INT64)
            request.index[axis] = <int64_t*>cnp.PyArray_DATA(index)
            at[s.letters[axis]] = index
        if request.count:
            run_reduction(core.RS_WRITE_FOUND, &request, <double>request.count * s.view.ndim)
    finally:
        free(request.hits)
    return values, at
