# What an array's own shape and dtype say about the frame in it.
# Format, row_bytes, read_sides and is_sequence come from formats.pxi.

cdef str WHICH_DEPTH = 'write "P010" for NV12 with the bits at the top, or "I010" for I420 with 10 bits at the bottom'


cdef bint may_have_rows(object data) noexcept:
    if PyMemoryView_Check(data):
        return PyMemoryView_GET_BUFFER(data).ndim > 1
    return isinstance(data, (cnp.ndarray, Tensor)) or not PyObject_CheckBuffer(data)


cdef int64_t dense_row_bytes(cnp.ndarray array) noexcept:
    """Those of one index of the first axis; 0 unless there are rows, and they are dense and in order."""
    cdef int64_t size = cnp.PyArray_ITEMSIZE(array)
    if cnp.PyArray_NDIM(array) < 2 or (cnp.PyArray_STRIDE(array, 0) < 0 and cnp.PyArray_DIM(array, 0) > 1):
        return 0
    for i in reversed(range(1, cnp.PyArray_NDIM(array))):
        if cnp.PyArray_DIM(array, i) > 1 and cnp.PyArray_STRIDE(array, i) != size:
            return 0
        size *= cnp.PyArray_DIM(array, i)
    return size


cdef int64_t bytes_spanned(cnp.ndarray array) noexcept:
    """Of one that is contiguous, or has dense rows."""
    if cnp.PyArray_IS_C_CONTIGUOUS(array):
        return cnp.PyArray_NBYTES(array)
    return (cnp.PyArray_DIM(array, 0) - 1) * cnp.PyArray_STRIDE(array, 0) + dense_row_bytes(array)


cdef bint agrees_with_stride(object pitch, cnp.ndarray array) except -1:
    return pitch is None or (not is_sequence(pitch) and pitch == cnp.PyArray_STRIDE(array, 0))


cdef inline int64_t stored_rows(const Format* format, int64_t height) noexcept:
    return height if format.kind == PACKED else height + (height + 1) // 2


cdef inline bint holds_words(cnp.ndarray array) noexcept:
    return cnp.PyArray_ISINTEGER(array) and cnp.PyArray_ITEMSIZE(array) == 2


cdef bint has_frame_rows(cnp.ndarray array, const Format* format, int64_t width) noexcept:
    """Whether its rows can be those of a frame so wide: none is too short, and they are not pixels of another kind."""
    if not cnp.PyArray_ISNUMBER(array) or not cnp.PyArray_ISNOTSWAPPED(array):
        return False
    cdef int64_t size = dense_row_bytes(array), pixel = 2 if format.kind == PACKED else format.size
    if cnp.PyArray_NDIM(array) > 2 and cnp.PyArray_DIM(array, 1) >= max(width, 2):
        if size > cnp.PyArray_DIM(array, 1) * pixel:
            return False
    return size >= row_bytes(format, 0, width)


cdef bint is_frame(cnp.ndarray array, const Format* format, int64_t width, int64_t height) noexcept:
    """Whether it has a row for each of such a frame's. Rows below a packed frame cannot be mistaken for chroma."""
    if not has_frame_rows(array, format, width):
        return False
    cdef int64_t extra_rows = cnp.PyArray_DIM(array, 0) - stored_rows(format, height)
    return extra_rows >= 0 if format.kind == PACKED else extra_rows == 0


cdef bint looks_like_image(cnp.ndarray array) noexcept:
    """A single row or column does not: OpenCV gives a camera's raw bytes so."""
    for i in range(cnp.PyArray_NDIM(array)):
        if 1 < cnp.PyArray_DIM(array, i) < cnp.PyArray_SIZE(array):
            return True
    return False


cdef int refuse_image(cnp.ndarray array, const Format* format, object name, int64_t* sides, int64_t rows) except -1:
    """For an array that has the shape of an image, but not that of the frame."""
    cdef int64_t length = cnp.PyArray_DIM(array, 0), padded = 2 * length // 3
    wanted = f"({stored_rows(format, rows)}, {sides[1]}{', 2' if format.kind == PACKED else ''})"
    if has_frame_rows(array, format, sides[1]) and padded >= sides[0] and stored_rows(format, padded) == length:
        advice = f"if the decoder pads the luma to {padded} rows, pass padded_height={padded}"
    elif cnp.PyArray_NDIM(array) == 3 and cnp.PyArray_DIM(array, 2) in (3, 4):
        advice = "if it holds RGB or BGR, pass it to convert without a Yuv"
    elif cnp.PyArray_NDIM(array) == 3 and cnp.PyArray_DIM(array, 2) == 2 and format.kind != PACKED:
        advice = 'two bytes for each pixel are "YUYV" or "UYVY"'
    else:
        advice = "check size, which is (height, width), and padded_height"
    raise ValueError(
        f"data has shape {(<object>array).shape}, but {name} of {sides[0]} x {sides[1]} has shape {wanted}; "
        f"{advice}. To read the array as raw memory, pass data.ravel()"
    )


cdef int check_not_swapped(cnp.ndarray array, const Format* format, const int64_t* sides, bint unpadded) except -1:
    """For one that is no frame of `sides`. If the caller describes padding, only the very shape tells."""
    if sides[0] == sides[1] or not has_frame_rows(array, format, sides[0]):
        return 0
    if cnp.PyArray_DIM(array, 0) != stored_rows(format, sides[1]):
        return 0
    if unpadded or dense_row_bytes(array) == row_bytes(format, 0, sides[0]):
        raise ValueError(
            f"size is ({sides[0]}, {sides[1]}), but data has shape {(<object>array).shape}, which is a frame "
            f"{sides[1]} high; size is (height, width), so pass size=({sides[1]}, {sides[0]})"
        )
    return 0


cdef int check_dtype(cnp.ndarray array, const Format* format, object name, int64_t* sides, int64_t rows) except -1:
    """Wider integers may be a mere view of the bytes, but then there are fewer of them than samples."""
    cdef int size = cnp.PyArray_ITEMSIZE(array)
    if size == 1 or not cnp.PyArray_ISNUMBER(array) or (holds_words(array) and format.extra_bits):
        return 0
    cdef int64_t chroma_rows = sides[0] if format.kind == PACKED else (sides[0] + 1) // 2
    cdef int64_t samples = sides[0] * sides[1] + 2 * chroma_rows * ((sides[1] + 1) // 2)
    cdef int64_t row_samples = row_bytes(format, 0, sides[1]) // format.size
    cdef bint one_each = cnp.PyArray_SIZE(array) == samples or (size > 2 and cnp.PyArray_SIZE(array) > samples)
    if cnp.PyArray_NDIM(array) > 1 and cnp.PyArray_DIM(array, 0) == stored_rows(format, rows):
        one_each = one_each or cnp.PyArray_SIZE(array) >= cnp.PyArray_DIM(array, 0) * row_samples
    if one_each and holds_words(array) and format.kind != PACKED:
        raise TypeError(f"data holds 16-bit samples, but those of {name} are bytes; {WHICH_DEPTH}")
    if one_each or not cnp.PyArray_ISINTEGER(array):
        sample = f"np.uint{8 * format.size}"
        raise TypeError(
            f"data has dtype {(<object>array).dtype}, but the samples of {name} are {sample}; if each element is one "
            f"sample, from 0 to {(256 << format.extra_bits) - 1}, pass data.astype({sample}); "
            f"if it is only a view of the bytes, pass data.view({sample})"
        )
    return 0


cdef int find_sides(cnp.ndarray array, const Format* format, object name, int64_t* sides) except -1:
    """From the shape alone."""
    cdef bint packed = format.kind == PACKED
    cdef int wanted = cnp.NPY_UINT16 if format.extra_bits else cnp.NPY_UINT8
    if cnp.PyArray_TYPE(array) != wanted or not cnp.PyArray_ISNOTSWAPPED(array):
        is_deep = holds_words(array) and not (packed or format.extra_bits)
        raise TypeError(
            f"data has dtype {(<object>array).dtype}, but {name} must hold uint{8 * format.size} to be read by its "
            f"shape; {WHICH_DEPTH if is_deep else 'for raw memory, pass size=(height, width)'}"
        )
    cdef const cnp.npy_intp* shape = cnp.PyArray_DIMS(array)
    if cnp.PyArray_NDIM(array) != 2 + packed or (shape[2] != 2 if packed else shape[0] % 3):
        raise ValueError(
            f"data has shape {(<object>array).shape}, but {name} is shaped "
            f"{'(H, W, 2)' if packed else '(H * 3 / 2, W)'}; for raw memory, pass size=(height, width)"
        )
    read_sides((shape[0] if packed else shape[0] // 3 * 2, shape[1]), sides)
    if not dense_row_bytes(array):
        raise ValueError(
            f"data has strides {(<object>array).strides}, but its rows must be dense and in order; "
            "pass the whole frame, and slice the Yuv"
        )
    return 0
