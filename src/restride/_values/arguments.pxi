# Reads the arguments that a Resize and a Warp have in common: choices, sizes and coordinates.
# It uses only the imports of values.pyx.

cdef int NEW_DENSE_ARRAY = cnp.NPY_ARRAY_CARRAY | cnp.NPY_ARRAY_FORCECAST | cnp.NPY_ARRAY_ENSURECOPY


cdef str listing(object names):
    return ", ".join([f'"{name}"' for name in names])


cdef int read_choice(object given, tuple choices, str name, str advice) except -1:
    if isinstance(given, str):
        for i in range(<int>len(choices)):
            if given == <str>choices[i]:
                return i
    error = ValueError if isinstance(given, str) else TypeError
    raise error(f"{name} is {given!r}, but must be one of {listing(choices)}{advice}")


cdef inline bint is_plain_side(object side, int64_t* length) except -1:
    return is_plain_integer(side, length) and 1 <= length[0] <= LONGEST_SIDE


cdef int read_size(object size, str name, int64_t* sides) except -1:
    """A Warp is made anew for each frame, with cold caches, so the usual sizes are read with few calls."""
    cdef bint is_pair = type(size) is tuple and len(<tuple>size) == 2
    height, width = <tuple>size if is_pair else (size, size)
    if is_plain_side(height, &sides[0]) and is_plain_side(width, &sides[1]):
        return 0
    square = PyIndex_Check(size) and not getattr(size, "ndim", 0)
    cdef tuple given = (integer(size, name),) * 2 if square else integers(size, name)
    if len(given) != 2:
        raise ValueError(f"{name} is {given}, but must be (height, width), such as image.shape[:2]")
    sides[0], sides[1] = given
    if min(sides[0], sides[1]) < 1 or max(sides[0], sides[1]) > LONGEST_SIDE:
        raise ValueError(f"{name} is {given}, but each side must be from 1 to {LONGEST_SIDE}")
    return 0


cdef object size_of_picture(object source):
    """Its (height, width). Tensors, Yuvs and Pillow's images are known by their attributes."""
    shape, axes = getattr(source, "shape", None), getattr(source, "axes", None)
    if shape is None and hasattr(source, "height") and hasattr(source, "width"):
        if getattr(source, "rotation", 0) % 180:
            raise ValueError(
                f"the source is a frame that is shown rotated by {source.rotation} degrees, so its sides may be "
                "swapped; pass the Yuv or the array that you gave to convert"
            )
        return source.height, source.width
    if isinstance(axes, str):
        if "H" not in axes or "W" not in axes:
            raise ValueError(f'the source is a Tensor with axes "{axes}", but needs axes named H and W')
        return shape[axes.index("H")], shape[axes.index("W")]
    if shape is None or len(shape) < 2:
        return source
    if len(shape) > 3 or (len(shape) == 3 and shape[2] > 4):
        raise ValueError(
            f"the source has shape {tuple(shape)}, which is not (H, W) or (H, W, up to 4); "
            'name its axes, as in Tensor(source, "CHW"), or pass its (height, width)'
        )
    if len(shape) == 2 and shape[1] == 2:
        raise ValueError(
            f"the source has shape {tuple(shape)}, as a batch of sizes has; pass one row of it, "
            "or for a picture that is 2 wide, pass its shape"
        )
    return shape[0], shape[1]


cdef int read_source_size(object source, int64_t* sides) except -1:
    """Reads the height and width of a picture, or those two numbers themselves."""
    if cnp.PyArray_CheckExact(source) and cnp.PyArray_NDIM(source) == 3 and cnp.PyArray_DIM(source, 2) <= 4:
        sides[0], sides[1] = cnp.PyArray_DIM(source, 0), cnp.PyArray_DIM(source, 1)
        if min(sides[0], sides[1]) >= 1 and max(sides[0], sides[1]) <= LONGEST_SIDE:
            return 0
    return read_size(source if isinstance(source, (tuple, list)) else size_of_picture(source), "source_size", sides)


cdef object array_from(object given, str name):
    if isinstance(given, (list, tuple)):
        _owners = hold_rows(given)
        try:
            return cnp.PyArray_FROM_O(given)
        except ValueError:
            raise ValueError(f"{name} has rows of different lengths, but must be an array") from None
    check_unmasked(given, name)
    if getattr(given, "quant", None) is not None:
        raise TypeError(
            f"{name} is a quantized Tensor, but must hold pixels; pass convert({name}), which dequantizes it"
        )
    is_torchs_bfloat16 = str(getattr(given, "dtype", "")) == "torch.bfloat16"
    return np.asarray(given.float() if is_torchs_bfloat16 else given)


cdef cnp.ndarray real_array(object given, str name):
    """Coordinates, as a plain array of integers or floats, which may be `given` itself. Hold it while reading it."""
    reals = given if cnp.PyArray_CheckExact(given) else array_from(given, name)
    _owner = hold(reals)
    if not cnp.PyArray_ISNUMBER(reals):
        reals = widened(reals)
    if not (cnp.PyArray_ISINTEGER(reals) or cnp.PyArray_ISFLOAT(reals)):
        raise TypeError(f"{name} has dtype {reals.dtype}, but must hold real numbers")
    return reals


cdef cnp.ndarray rows_as_float64(cnp.ndarray rows):
    """For a model's points, as 2-D float32 with any strides. With cold caches, NumPy's cast takes long to start."""
    cdef cnp.ndarray wide = cnp.PyArray_EMPTY(2, cnp.PyArray_DIMS(rows), cnp.NPY_DOUBLE, 0)
    cdef double* written = <double*>cnp.PyArray_DATA(wide)
    cdef Py_ssize_t columns = cnp.PyArray_DIM(rows, 1)
    for i in range(cnp.PyArray_DIM(rows, 0) if columns else 0):
        for k in range(columns):
            written[i * columns + k] = (<const float*>cnp.PyArray_GETPTR2(rows, i, k))[0]
    return wide


cdef cnp.ndarray read_reals(object given, str name):
    """As a dense float64 array, which may be `given` itself."""
    if cnp.PyArray_CheckExact(given) and cnp.PyArray_TYPE(given) == cnp.NPY_DOUBLE and cnp.PyArray_ISCARRAY_RO(given):
        hold(given)  # refuses an mmap that has been closed
        return given
    given = real_array(given, name)
    _owner = hold(given)
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        if cnp.PyArray_TYPE(given) == cnp.NPY_FLOAT and cnp.PyArray_NDIM(given) == 2:
            if cnp.PyArray_ISBEHAVED_RO(given):  # aligned, and in the CPU's byte order
                return rows_as_float64(given)
        return cnp.PyArray_FROM_OTF(given, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST)
    finally:
        rs_fpmode_leave(mode)
