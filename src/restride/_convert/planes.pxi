# "fast-linear" from one frame to another, which resizes each plane on its own, and decodes nothing.
# Prepared and prepare come from prepare.pxi, Call from operands.pxi, and run from run.pxi.


cdef bint only_stretches(const Prepared* p, const Call* call) noexcept:
    """Whether the whole source fills the whole result, with no value step."""
    cdef const rs_conversion* c = &p.conversion
    for side in range(2):
        if p.placement[side].corner or p.placement[side].scaled != call.out.shape[side]:
            return False
        if c.request.axis[side].length != call.out.shape[side]:
            return False
    return not c.formula and not call.gray and call.source.shape[2] == 3


cdef bint has_whole_chroma(const rs_yuv* yuv) noexcept:
    """Whether the view's chroma covers just what its luma does, so that resizing both alike shifts neither."""
    for side in range(2):
        if yuv.shift[side] and (yuv.length[side] % 2 or (yuv.first[side] + (yuv.step[side] < 0)) % 2):
            return False
    return not yuv.interlaced_chroma[0] and not yuv.interlaced_chroma[1]


cdef bint planes_correspond(const rs_yuv* src, const rs_yuv* dst) noexcept:
    if src.standard != dst.standard or src.matrix.black != dst.matrix.black or src.extra_bits or src.step[2] < 0:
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


cdef int resize_samples(const View* src, const View* dst) except -1:
    cdef Call call
    cdef Prepared prepared
    call.source, call.out, call.has_out = src[0], dst[0], True
    call.yuv, call.frame, call.mode, call.gray = NULL, NULL, PLAIN, RS_NO_GRAY
    cdef Resize resize = Resize((dst.shape[0], dst.shape[1]), "fast-linear")
    read_items(None, None, resize, &call)
    prepare(&prepared, &call, find_geometry("HWC", src, "", dst, ""), None, no_steps(), None, None, resize, None)
    run(&prepared, &call, None, None)
    return 0


cdef int resize_planes(const rs_yuv* src, const rs_yuv* dst) except -1:
    """U and V go together if they take turns in the source, so that it is read only once."""
    cdef View read, written, second_read, second_written
    view_of_channel(src, 0, &read)
    view_of_channel(dst, 0, &written)
    resize_samples(&read, &written)
    cdef int first = 1 if <size_t>dst.plane[1].data < <size_t>dst.plane[2].data else 2
    view_of_channel(src, first, &read)
    view_of_channel(dst, first, &written)
    view_of_channel(src, 3 - first, &second_read)
    view_of_channel(dst, 3 - first, &second_written)
    if not (join_chroma(&read, &second_read, True) and join_chroma(&written, &second_written, False)):
        read.shape[2] = 1
        resize_samples(&second_read, &second_written)
    return resize_samples(&read, &written)
