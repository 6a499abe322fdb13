# Where each YUV format keeps its three planes in one buffer.
# It gets arrays from buffer.pxi, and what their shapes say from shaped.pxi.

# Each is the number of planes that it stores.
cdef enum Kind:
    PACKED = 1  # four bytes for two pixels
    INTERLEAVED = 2  # a plane of luma, and one of chroma pairs
    PLANAR = 3  # a plane of luma, and two of chroma

cdef struct Format:
    Kind kind
    int place[3]  # of Y, U and V: which sample of a group comes first, or which chroma plane
    int extra_bits  # see rs_yuv
    int size  # of a sample, in bytes

# The stored planes, in the format's order.
cdef struct Storage:
    int64_t pitch[3]
    int64_t offset[3]

# With its bits at the top of the word, a sample of any depth is one of 16 bits.
cdef dict FORMATS = {
    "NV12": (INTERLEAVED, 0, 0, 1, 0), "NV21": (INTERLEAVED, 0, 1, 0, 0),
    "I420": (PLANAR, 0, 0, 1, 0), "YV12": (PLANAR, 0, 1, 0, 0),
    "YUYV": (PACKED, 0, 1, 3, 0), "UYVY": (PACKED, 1, 0, 2, 0),
    "P010": (INTERLEAVED, 0, 0, 1, 8), "P012": (INTERLEAVED, 0, 0, 1, 8), "P016": (INTERLEAVED, 0, 0, 1, 8),
    "I010": (PLANAR, 0, 0, 1, 2),
}
cdef dict OTHER_NAMES = {
    "YU12": "I420", "YUY2": "YUYV", "YUYV422": "YUYV", "YUV422_YUY2": "YUYV", "UYVY422": "UYVY",
    "P010LE": "P010", "P012LE": "P012", "P016LE": "P016", "YUV420P10LE": "I010",
}
cdef str EITHER_PLANAR = 'write "I420" if U comes first, as in Picamera2 and FFmpeg, or "YV12" if V does, as in OpenCV'
cdef dict AMBIGUOUS = {
    "YUV420": EITHER_PLANAR,
    "YUV420P": EITHER_PLANAR,
    "YUV420SP": 'write "NV12" if U comes first, as from most decoders, or "NV21" if V does, as in OpenCV',
    "YUV422": 'write "UYVY", which is what ROS means, or "YUYV" if Y comes first; for planes, use Yuv.from_planes',
}

# So that no size in bytes overflows.
cdef int64_t LARGEST = 1 << 30


cdef int read_format(object name, Format* format) except -1:
    if not isinstance(name, str):
        raise TypeError(f'format must be a string such as "NV12", not {type(name).__name__}')
    known = FORMATS.get(name)
    if known is None:
        capitals = name.upper()
        if capitals in AMBIGUOUS:
            raise ValueError(f"format is {name!r}, which libraries do not agree on; {AMBIGUOUS[capitals]}")
        known = FORMATS.get(OTHER_NAMES.get(capitals, capitals))
    if known is None:
        raise ValueError(f"format is {name!r}, but must be one of {', '.join(FORMATS)}; or use Yuv.from_planes")
    format.kind, format.place[0], format.place[1], format.place[2], format.extra_bits = known
    format.size = 2 if format.extra_bits else 1
    return 0


cdef int64_t read_length(object value, str name, int64_t least, str why) except -1:
    cdef int64_t length = integer(value, name)
    if length < least:
        raise ValueError(f"{name} is {length}, but must be at least {least}{why}")
    if length > LARGEST:
        raise ValueError(f"{name} is {length}, but may be {LARGEST} at most")
    return length


cdef int read_sides(object size, int64_t* sides) except -1:
    cdef tuple given = integers(size, "size")
    if len(given) != 2:
        raise ValueError(f"size is {given}, but must be (height, width)")
    sides[0], sides[1] = read_length(given[0], "the height", 1, ""), read_length(given[1], "the width", 1, "")
    return 0


cdef int64_t row_bytes(const Format* format, int plane, int64_t width) noexcept:
    """Of a stored plane, without padding."""
    cdef int64_t pairs = (width + 1) // 2
    if format.kind == PACKED:
        return 4 * pairs
    return format.size * (width if plane == 0 else 2 * pairs if format.kind == INTERLEAVED else pairs)


cdef bint is_sequence(object pitch) except -1:
    return not PyLong_CheckExact(pitch) and hasattr(pitch, "__len__") and getattr(pitch, "ndim", 1) > 0


cdef tuple for_each_plane(object values, str name, const Format* format, object least):
    """Libraries give as many entries as any format has planes, and leave the rest unused."""
    if isinstance(values, (list, tuple)) or (isinstance(values, np.ndarray) and values.ndim):
        values = values[:format.kind]  # the rest may hold anything
    cdef tuple given = integers(values, name, least)
    if len(given) < format.kind:
        raise ValueError(f"{name} is {given}, but must have an entry for each of the format's {format.kind} planes")
    return given[:format.kind]


cdef int read_pitches(object pitch, const Format* format, int64_t width, Storage* stored) except -1:
    if pitch is not None and is_sequence(pitch):
        pitches = for_each_plane(pitch, "pitch", format, None)
        for k in range(<int>format.kind):
            least = row_bytes(format, k, width)
            stored.pitch[k] = read_length(pitches[k], f"pitch[{k}]", least, ", the bytes of a row")
        return 0
    stored.pitch[0] = row_bytes(format, 0, width)
    if pitch is not None:
        stored.pitch[0] = read_length(pitch, "pitch", stored.pitch[0], ", the bytes of a row")
    # Chroma's rows are those of a frame as wide as the pitch.
    stored.pitch[1] = stored.pitch[2] = row_bytes(format, 1, (stored.pitch[0] + format.size - 1) // format.size)
    return 0


cdef int read_offsets(object offsets, const Format* format, int64_t rows, int64_t held, Storage* stored) except -1:
    """`rows` is the padded height."""
    if offsets is None:
        stored.offset[0], stored.offset[1] = 0, rows * stored.pitch[0]
        stored.offset[2] = stored.offset[1] + (rows + 1) // 2 * stored.pitch[1] if format.kind == PLANAR else 0
        return 0
    given = for_each_plane(offsets, "offsets", format, 0)
    if max(given) >= held:
        raise ValueError(f"offsets is {given}, but data holds {held} bytes")
    if len(set(given)) < len(given):
        raise ValueError(
            f"offsets is {given}, but two planes cannot start at one byte; "
            "if each has its own buffer, use Yuv.from_planes"
        )
    for k in range(<int>format.kind):
        stored.offset[k] = given[k]
    return 0


cdef bint planes_overlap(const Format* format, const Storage* stored, const int64_t* sides, int a, int b) noexcept:
    """Whether chroma plane b shares a byte with plane a. Either may lie in the padding of the other's rows."""
    cdef int64_t rows_a = (sides[0] + 1) // 2 if a else sides[0], pitch = stored.pitch[a], start, row_a
    cdef int64_t bytes_a = row_bytes(format, a, sides[1]), bytes_b = row_bytes(format, b, sides[1])
    for row in range((sides[0] + 1) // 2):
        start = stored.offset[b] + row * stored.pitch[b] - stored.offset[a]
        row_a = 0 if start < bytes_a else (start - bytes_a) // pitch + 1  # the first that ends after `start`
        if row_a >= rows_a:
            return False
        if row_a * pitch < start + bytes_b:
            return True
    return False


cdef int check_planes_apart(const Format* format, const Storage* stored, const int64_t* sides, offsets) except -1:
    for b in range(1, <int>format.kind):
        for a in range(b):
            if planes_overlap(format, stored, sides, a, b):
                raise ValueError(
                    f"offsets is {offsets}, which puts plane {b} among the samples of plane {a}; offsets count bytes "
                    f"from the start of data, and the luma takes {sides[0] * stored.pitch[0]}"
                )
    return 0


cdef int64_t place_planes(
    rs_yuv* yuv, const Format* format, const Storage* stored, const uint8_t* data, const int64_t* sides
) noexcept:
    """Gives the bytes up to the end of the last sample."""
    cdef int64_t start, needed = 0
    cdef int64_t* step
    cdef int home, first, apart  # its stored plane; and in samples, where it starts there and how it goes on
    yuv.shift[0], yuv.shift[1], yuv.extra_bits = format.kind != PACKED, 1, format.extra_bits
    for k in range(3):
        if format.kind == PACKED:
            home, first, apart = 0, format.place[k], 4 if k else 2
        elif k and format.kind == INTERLEAVED:
            home, first, apart = 1, format.place[k], 2
        else:
            home, first, apart = 1 + format.place[k] if k else 0, 0, 1
        step = yuv.plane[k].step
        start, step[0], step[1] = stored.offset[home] + first * format.size, stored.pitch[home], apart * format.size
        yuv.plane[k].data = data + start
        for side in range(2):
            start += ((sides[side] - 1) >> (yuv.shift[side] if k else 0)) * step[side]
        needed = max(needed, start + format.size)
    return needed


cdef cnp.ndarray lay_out_frame(
    object data, object format, object size, object pitch, object offsets, object padded_height, rs_yuv* yuv,
    int64_t* sides,
):
    """Sets the planes of `yuv` and the frame's `sides`. Gives the array that they lie in."""
    cdef Format known
    cdef Storage stored
    cdef cnp.ndarray array
    read_format(format, &known)
    if offsets is not None and padded_height is not None:
        raise ValueError("offsets and padded_height both say where the chroma starts; pass one of them")
    if size is None:
        array = as_array(data, "data", False)
        find_sides(array, &known, format, sides)
        if padded_height is not None or offsets is not None or not agrees_with_stride(pitch, array):
            raise ValueError("pitch, offsets and padded_height describe raw memory, and so need size=(height, width)")
        pitch = None
    else:
        array = as_array(data, "data", False) if may_have_rows(data) else as_raw_memory(data, False)
        read_sides(size, sides)
    cdef int64_t rows = sides[0]
    if padded_height is not None:
        rows = read_length(padded_height, "padded_height", rows, ", the height")

    cdef bint by_rows = size is None or is_frame(array, &known, sides[1], rows)
    cdef bint placed = offsets is not None or padded_height is not None
    if size is not None:
        check_dtype(array, &known, format, sides, rows)
    if not by_rows:
        check_not_swapped(array, &known, sides, pitch is None and not placed)
    if not by_rows and looks_like_image(array):
        # The number of its rows does not matter once the caller has said where the chroma starts.
        by_rows = placed and has_frame_rows(array, &known, sides[1])
        if not by_rows:
            if not dense_row_bytes(array) or not cnp.PyArray_ISNOTSWAPPED(array):
                as_raw_memory(array, False)  # has better errors for those
            refuse_image(array, &known, format, sides, rows)
    if not by_rows or not agrees_with_stride(pitch, array):
        array = as_raw_memory(array, False)
    cdef bint has_stride = by_rows and cnp.PyArray_DIM(array, 0) > 1
    if has_stride and pitch is None:
        pitch = cnp.PyArray_STRIDE(array, 0)
    cdef int64_t held = bytes_spanned(array)
    read_pitches(pitch, &known, sides[1], &stored)
    if has_stride and stored.pitch[0] != cnp.PyArray_STRIDE(array, 0):
        raise ValueError(
            f"pitch is {pitch}, but the rows of data lie {cnp.PyArray_STRIDE(array, 0)} bytes apart; leave pitch out, "
            "or to read the array as raw memory, pass data.ravel()"
        )
    read_offsets(offsets, &known, rows, held, &stored)
    cdef int64_t needed = place_planes(yuv, &known, &stored, <const uint8_t*>cnp.PyArray_BYTES(array), sides)
    if held < needed:
        where = f"a padded height of {rows}" if offsets is None else f"offsets {offsets}"
        hint = "; pass the whole frame, with its padding, and slice the Yuv" if by_rows else ""
        raise ValueError(
            f"{format} of {sides[0]} x {sides[1]}, with a pitch of {pitch if pitch is not None else stored.pitch[0]} "
            f"and {where}, needs {needed} bytes, but data holds {held}{hint}"
        )
    if offsets is not None:
        check_planes_apart(&known, &stored, sides, offsets)
    return array
