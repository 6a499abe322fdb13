# "fast-linear" from one frame to another, which resizes each plane on its own, and converts nothing to RGB.
# Prepared comes from prepare.pxi, Call from operands.pxi, and spacing_of from canvas.pxi.


cdef bint keeps_colours(const Prepared* p, const Call* call) noexcept:
    """Whether the source's three channels reach the result as they are, and any border has one colour."""
    cdef const rs_conversion* c = &p.conversion
    return not c.formula and not call.gray and call.source.shape[2] == 3 and c.request.border_axis in (RS_NO_AXIS, 2)


cdef bint has_whole_chroma(const rs_yuv* yuv) noexcept:
    """Whether the view's chroma covers just what its luma does, so that resizing both alike shifts neither."""
    for side in range(2):
        if yuv.shift[side] and (yuv.length[side] % 2 or (yuv.first[side] + (yuv.step[side] < 0)) % 2):
            return False
    return not yuv.interlaced_chroma[0] and not yuv.interlaced_chroma[1]


cdef bint planes_correspond(const Prepared* p, const rs_yuv* src, const rs_yuv* dst) noexcept:
    """The edges of the picture, and of the canvas, must lie between the result's chroma samples."""
    if src.standard != dst.standard or src.matrix.black != dst.matrix.black or src.extra_bits or src.step[2] < 0:
        return False
    for side in range(2):
        axis, box = p.conversion.request.axis[side], p.placement[side]
        any_is_odd = (box.corner | box.scaled | axis.before | axis.length) & 1
        if dst.shift[side] and any_is_odd:
            return False
    return has_whole_chroma(src) and has_whole_chroma(dst)


cdef bint join_chroma(View* u, const View* v, bint alternating) noexcept:
    """Gives `u` the samples of `v` as a second channel, if their strides allow it."""
    cdef int64_t apart = <int64_t>(<size_t>v.data - <size_t>u.data)
    if u.strides[0] != v.strides[0] or u.strides[1] != v.strides[1]:
        return False
    if alternating and not abs(apart) < min(abs(u.strides[0]), abs(u.strides[1]), 4):
        return False
    u.shape[2], u.strides[2] = 2, apart
    return True


cdef void view_of_channel(const rs_yuv* yuv, int plane, View* view) noexcept:
    view_of_plane(yuv, plane, view)
    view.ndim, view.shape[2], view.strides[2] = 3, 1, 1


cdef int resize_samples(const Prepared* p, const View* src, const View* dst, const uint8_t* border) except -1:
    """Runs the frame's conversion at the scale of one plane. `border` has a sample for each channel."""
    cdef rs_conversion c
    cdef rs_resizing resizing = p.resizing
    cdef rs_box_side placement[2]
    rs_request_begin(&c.request, 3, 1, 1)
    for side in range(2):
        axis, box = p.conversion.request.axis[side], p.placement[side]
        step = 1 if dst.shape[side] == rs_full_length(&axis) else 2
        placement[side] = rs_box_side(0, src.shape[side], box.scaled // step, box.corner // step)
        c.request.axis[side] = rs_axis(axis.length // step, axis.before // step, axis.after // step, [0, 0])
        c.side_axis[side], c.image.length[side], c.image.spacing[side] = side, src.shape[side], spacing_of(src, side)
    c.request.axis[2], c.spacing[2] = rs_axis(src.shape[2], 0, 0, [0, 0]), spacing_of(src, 2)
    set_side(&c.request, RS_DST, dst, NULL)
    if src.shape[2] > 1:
        c.request.border_axis, c.request.border_stride = 2, 1
    resizing.sides = placement
    c.producer, c.formula, c.border, c.encodes = &resizing.producer, NULL, border, False
    c.item_axis = c.fill_axis = RS_NO_AXIS
    c.image.itemsize, c.image.fill, c.image.gray = 1, border, RS_NO_GRAY
    prepare_conversion(&c, False)
    cdef rs_source source = rs_source(&c, c.producer, <const uint8_t*>src.data, NULL, NULL)
    return run_conversion(&source, 1, <uint8_t*>dst.data)


cdef int resize_planes(const Prepared* p, const rs_yuv* src, const rs_yuv* dst) except -1:
    """U and V go together if they take turns in the source, so that it is read only once."""
    cdef View read, written, second_read, second_written
    cdef uint8_t border[3]
    encode_colour(dst, p.conversion.border, p.conversion.request.border_stride, border)
    view_of_channel(src, 0, &read)
    view_of_channel(dst, 0, &written)
    resize_samples(p, &read, &written, border)
    cdef int first = 1, second = 2  # U and V, in the order of the result's memory
    if <size_t>dst.plane[1].data >= <size_t>dst.plane[2].data:
        first, second = 2, 1
    border[1], border[2] = border[first], border[second]
    view_of_channel(src, first, &read)
    view_of_channel(dst, first, &written)
    view_of_channel(src, second, &second_read)
    view_of_channel(dst, second, &second_written)
    if not (join_chroma(&read, &second_read, True) and join_chroma(&written, &second_written, False)):
        read.shape[2] = 1
        resize_samples(p, &second_read, &second_written, border + 2)
    return resize_samples(p, &read, &written, border + 1)
