# A PyAV frame as a `Yuv`, which pyav.py describes.
# read_sides comes from formats.pxi, MODULES from pillow.pxi, and the rest from yuv.pxi.


cdef int place_av_plane(rs_yuv* yuv, int k, object stored, int first, int apart, const int64_t* sides) except -1:
    """In samples, Y, U or V starts at `first` in each row of PyAV's plane, and goes on by `apart`."""
    cdef int size = sample_of(yuv).size
    cdef int pitch = stored.line_size  # negative after a filter such as vflip
    cdef uintptr_t address = stored.buffer_ptr
    cdef int64_t last_row = (sides[0] - 1) >> (yuv.shift[0] if k else 0)
    cdef int64_t last_column = (sides[1] - 1) >> (yuv.shift[1] if k else 0)
    cdef int64_t needed = (first + last_column * apart + 1) * size
    if not address or abs(<int64_t>pitch) < needed:
        raise ValueError(f"frame has a plane of pitch {pitch} at {address:#x}, but a row needs {needed} bytes")
    cdef int64_t available = stored.buffer_size
    if available < needed or last_row > (available - needed) // abs(<int64_t>pitch):
        raise ValueError(f"frame has a plane of {available} bytes and pitch {pitch}, but needs {last_row + 1} rows")
    yuv.plane[k].data = <const uint8_t*>address + first * size
    yuv.plane[k].step[0], yuv.plane[k].step[1] = pitch, apart * size
    return 0


cdef tuple locate_av_plane(object plane):
    return plane.buffer_ptr, plane.line_size


cdef int refuse_moved_pixels() except -1:
    raise ValueError("the PyAV frame's pixels have moved, as make_writable() moves them; call from_av again")


cdef object hold_av_buffers(Yuv view, object planes):
    """Gives the owner of a frame's pixels.

    PyAV's planes hold only the frame, which lets go of its buffers in make_writable(). A DLPack export holds the
    buffers themselves. Where PyAV has none, as for YUYV, each use checks that the pixels have not moved.
    """
    try:
        return planes, planes[0].__dlpack__()
    except (AttributeError, NotImplementedError, TypeError, ValueError):
        view.av_location = locate_av_plane(planes[0])
        return planes


cdef object display_matrix_of(object frame):
    """In PyAV 17 and earlier, `frame.side_data` makes a reference cycle, which keeps each frame until a collection."""
    side_data = MODULES["av.sidedata.sidedata"].SideDataContainer(frame)
    return side_data.get("DISPLAYMATRIX") if len(side_data) else None  # most frames have none, and a miss is slow


cdef bint is_decoded(object frame) except -1:
    """A decoder may predict later frames from this one's pixels. PyAV does not say whether it still shares them."""
    if int(getattr(frame, "pict_type", 0)):
        return True
    # Transcoders clear the type. Only a decoder sets the first of these timestamps, which older releases lack.
    return getattr(frame, "best_effort_timestamp", getattr(frame, "dts", None)) is not None


cdef Yuv open_av_frame(Yuv view, object frame, bint upright, bint writable):
    cdef int64_t sides[2]
    stored, colorspace = getattr(frame, "planes", None), getattr(frame, "colorspace", None)
    if stored is None or colorspace is None:
        raise TypeError(f"frame must be an av.VideoFrame, of PyAV 12 or later, not {type(frame).__name__}")
    places, shifts, bits, matrix, full_range = describe_av_frame(frame.format.name, colorspace, frame.color_range)
    view.begin(matrix, full_range)
    if writable:
        if not hasattr(frame, "make_writable"):
            raise TypeError("writable needs PyAV 12.3 or later; upgrade it, or write to a new av.VideoFrame")
        frame.make_writable()
        stored = frame.planes
    view.yuv.shift[0], view.yuv.shift[1] = shifts
    view.yuv.extra_bits, view.origin = bits - 8, FROM_AV
    read_sides((frame.height, frame.width), sides)
    for k in range(3):
        index, first, apart = places[k]
        place_av_plane(&view.yuv, k, stored[index], first, apart, sides)
    if view.yuv.shift[0] and frame.interlaced_frame:
        view.yuv.interlaced_chroma[0] = (sides[0] + 1) // 2
    readonly = not writable and (is_decoded(frame) or memoryview(stored[0]).readonly)
    view.finish(sides, hold_av_buffers(view, stored), readonly)
    display_matrix = display_matrix_of(frame) if upright else None
    if display_matrix is not None:
        transposes, *mirrors = read_display_matrix(bytes(display_matrix))
        if transposes:
            transpose(&view.yuv)
        for side in range(2):
            if mirrors[side]:
                mirror(&view.yuv, side)
    return view
