# `argmax`.
#
# `Source` and the shared helpers are from arguments.pxi. All other names are from reductions.pyx's imports.

cdef int choose_labels(object dtype, const View* out, int64_t classes, Element* element) except -1:
    """Chooses and checks the result's dtype. `out` may be NULL."""
    element[0] = out.element if out else numpy_element(cnp.NPY_INT64)
    if dtype is not None:
        read_result_dtype(dtype, &out.element if out else NULL, element)
    if element.kind != c"i" and element.kind != c"u":
        raise TypeError(f"the result has dtype {dtype_of(element)}, but indices are integers")
    if <uint64_t>(classes - 1) >> min(8 * element.size - (element.kind == c"i"), 63):
        raise OverflowError(f"the result has dtype {dtype_of(element)}, which cannot hold index {classes - 1}")
    return 0


cdef int place_source(Source s, Resize resize, core.rs_resized_argmax_request* request, int64_t* canvas) except -1:
    """Finds where the source lies on the canvas, and sets the lengths of H and W in `canvas`."""
    cdef rs_box_side placed[2]
    cdef int axis
    if resize.how.family != RS_FLOAT_LINEAR:
        raise ValueError(
            f'resize has the method "{resize.name}", but argmax resizes by "linear" only; '
            "for the nearest pixel, take argmax first, and convert its labels"
        )
    for side in range(2):
        axis = position(s.characters, c"W" if side else c"H")
        if axis < 0:
            raise ValueError(f'resize needs axes named H and W, but src has axes "{s.letters}"')
        if not 1 <= s.view.shape[axis] <= LONGEST_SIDE:
            raise ValueError(
                f"src has shape {shape_of(&s.view)}, but to be resized, "
                f"its H and W must each be from 1 to {LONGEST_SIDE}"
            )
        if axis == request.argmax.source.scaled_axis:
            raise ValueError(
                f"the source has a scale for each index of axis {s.letters[axis]}, which resize changes; "
                "dequantize first"
            )
        request.side[side].axis, placed[side] = axis, rs_box_side(0, s.view.shape[axis], s.view.shape[axis], 0)
    cdef int64_t size[2]
    resize.place_box(placed, size)
    for side in range(2):
        axis = request.side[side].axis
        request.side[side] = core.rs_resized_axis(axis, placed[side].scaled, placed[side].corner, size[side])
        canvas[axis] = size[side]
    return 0


cdef str result_letters(Source s, int over, object axes, object out, const View* given):
    """The result's letters are those of the pattern or of `out`, or else the source's without `over`."""
    letters = letters_of(out)
    if s.result is not None:
        letters = letters_of_side(s.result, given, letters, "out", str.__str__(axes))
    if not letters:
        return s.letters[:over] + s.letters[over + 1:]
    return letters


cdef int shape_result(Source s, int over, const int64_t* canvas, str letters, View* result) except -1:
    """A letter on one side only is an axis of length 1. So is `over`, if the result keeps it."""
    cdef const char* named = characters(letters)
    cdef int axis
    for axis in range(s.view.ndim):
        if axis != over and canvas[axis] != 1 and position(named, s.characters[axis]) < 0:
            raise ValueError(
                f'"{s.letters}->{letters}" drops axis {s.letters[axis]}, which must have length 1, '
                f"but has length {canvas[axis]}"
            )
    result.ndim, result.block_axis = len(letters), -1
    for i in range(result.ndim):
        axis = position(s.characters, named[i])
        result.shape[i] = 1 if axis < 0 or axis == over else canvas[axis]
    return 0


def argmax(src, axes=None, *, over, resize=None, dequantize=None, dtype=None, out=None):
    """The index of the best element along the axis `over`, in what `convert` would give for `resize` and `dequantize`.

    axes:   "NCHW", or "NCHW->HW" to name the result's too. A Tensor brings its own side, and its `quant`.
    resize: a "linear" Resize of axes H and W, with any fit. Its border never wins over a score, and where there
            is only border, the index is 0.
    dtype:  of the result; by default `out`'s, or int64.

    NaN ranks below -inf, so it never wins, whereas NumPy's does. Ties go to the lower index.

    >>> argmax(np.float32([[1, np.nan, 3], [2, 2, 0]]), "NC", over="C").tolist()
    [2, 0]
    """
    cdef core.rs_resized_argmax_request request
    cdef int64_t canvas[MAX_RANK]
    cdef View result, target
    cdef Source s = open_named(src, axes, dequantize, &request.argmax.source)
    if not isinstance(over, str):
        raise TypeError(f'over must be an axis letter, such as "C", not {type(over).__name__}')
    if len(over) > 1:
        raise ValueError(f"over is {over!r}, but must be one letter; for the best of several axes, use find's max_over")
    cdef int axis = find_axis(over, s.characters, s.view.ndim, "over")
    for i in range(s.view.ndim):
        canvas[i] = s.view.shape[i]
    if resize is not None:
        place_source(s, as_resize(resize), &request, canvas)
    if not canvas[axis]:
        refuse_empty(s, axis)

    _out_owner = None if out is None else open_out(out, &target, "out")
    cdef const View* given = NULL if out is None else &target
    if quant_of(out) is not None:
        raise ValueError(f"out is a Tensor with {quant_of(out)}, but indices are not quantized")
    letters = result_letters(s, axis, axes, out, given)
    shape_result(s, axis, canvas, letters, &result)
    if given != NULL and shape_of(given) != shape_of(&result):
        raise ValueError(f'out has shape {shape_of(given)}, but the result has shape {shape_of(&result)} ("{letters}")')
    choose_labels(dtype, given, canvas[axis], &result.element)
    if resize is not None and axis in (request.side[0].axis, request.side[1].axis):
        # Along an axis that is resized there are no classes to rule out, so the canvas is made.
        values = convert(src, s.letters, dtype=np.float32, dequantize=dequantize, resize=resize)
        for side in range(2):  # the border gets NaN, which ranks below every score
            lines = np.moveaxis(np.asarray(values), request.side[side].axis, 0)
            lines[:max(request.side[side].corner, 0)] = np.nan
            lines[max(request.side[side].corner + request.side[side].scaled, 0):] = np.nan
        return argmax(values, f"{s.letters}->{letters}", over=over, dtype=dtype, out=out)

    cdef int64_t count = count_elements(&result)
    cdef bint direct = given != NULL and (not count or (given.block_axis < 0 and not may_overlap(&s.view, given)))
    if direct:
        result = target
    labels = out if direct else allocate(&result, False)
    if not count:
        return labels
    request.argmax.over = axis
    request.argmax.dst, request.argmax.label_size = <uint8_t*>result.data, result.element.size
    cdef const char* named = characters(letters)
    for i in range(s.view.ndim):
        result_axis = position(named, s.characters[i])
        request.argmax.dst_stride[i] = result.strides[result_axis] if result_axis >= 0 else 0
    if resize is None:
        run_reduction(core.RS_ARGMAX, &request.argmax, s.reading_cycles())
    else:
        run_reduction(core.RS_RESIZED_ARGMAX, &request, s.reading_cycles() + <double>count * (1 + canvas[axis] / 16.0))
    if given and not direct:
        run_move(&result, given, 0)
    return out if given else labels
