# A frame's planes: as arrays, and whether their samples can be written.
# It gets arrays from buffer.pxi, locate_av_plane from av_frame.pxi, and Yuv from yuv.pxi.


cdef bint cuts_fields(const rs_yuv* yuv) noexcept:
    """Whether a view lacks some rows of an interlaced frame, whose fields take turns in the chroma too."""
    for side in range(2):
        if yuv.interlaced_chroma[side] and 0 < yuv.length[side] < yuv.size[side]:
            return True
    return False


cdef void view_of_plane(const rs_yuv* yuv, int plane, View* view) noexcept:
    """The samples that the view's pixels use, in the view's order."""
    cdef int64_t first, last
    view.data, view.element, view.ndim, view.block_axis = <char*>yuv.plane[plane].data, sample_of(yuv), 2, -1
    for side in range(2):
        shift = yuv.shift[side] if plane else 0
        first, last = yuv.first[side] >> shift, (yuv.first[side] + (yuv.length[side] - 1) * yuv.step[side]) >> shift
        view.shape[side] = abs(last - first) + 1 if yuv.length[side] else 0
        view.strides[side] = yuv.step[side] * yuv.plane[plane].step[side]
        view.data += first * yuv.plane[plane].step[side]


cdef object array_of_plane(Yuv frame, int plane):
    cdef View view
    owner = frame.held()
    view_of_plane(&frame.yuv, plane, &view)
    if frame.av_location is None:
        return array_of_view(&view, owner, frame.frozen_chroma[plane - 1] if plane else frame.frozen)
    samples = array_of_view(&view, owner, True).copy()  # an array cannot notice that PyAV has moved the pixels
    samples.flags.writeable = False
    return samples


cdef int check_plain_view(const rs_yuv* yuv, str name) except -1:
    if yuv.extra_bits:
        raise ValueError(f"{name} is a Yuv of {8 + yuv.extra_bits} bits, but must have 8")
    if yuv.length[2] != 3:
        raise ValueError(f"{name} is a Yuv with {yuv.length[2]} of its channels, but must have all three")
    if yuv.step[2] < 0:
        raise ValueError(
            f"{name} is a Yuv with its channels reversed, but must be RGB; for BGR, pass bgr[..., ::-1] to convert"
        )
    if yuv.transposed or yuv.step[0] < 0 or yuv.step[1] < 0:
        raise ValueError(
            f"{name} is a reversed or turned view of a Yuv, but must lie as its frame does; reverse or turn the source "
            "of convert instead, and pass upright=False to from_av"
        )
    return 0


cdef int check_own_chroma(const rs_yuv* yuv, str name) except -1:
    for side in range(2):
        first, end = yuv.first[side], yuv.first[side] + yuv.length[side]
        if yuv.shift[side] and (first % 2 or (end % 2 and end != yuv.size[side])):
            raise ValueError(
                f"{name} has {'columns' if side else 'rows'} {first}:{end} of a Yuv, and so shares chroma samples with "
                "the rest of the frame; a slice must start at an even index, and end at one or at the frame's edge"
            )
    if cuts_fields(yuv):
        raise ValueError(f"{name} has only some rows of an interlaced Yuv, whose chroma the others may share")
    return 0


cdef int check_samples_apart(const rs_yuv* yuv, object owner, str name) except -1:
    cdef View view
    planes = []
    for plane in range(3):
        view_of_samples(yuv, plane, &view)
        planes.append(array_of_view(&view, owner, True))
        if not is_one_to_one(&view) or any([np.shares_memory(planes[plane], other) for other in planes[:plane]]):
            raise ValueError(
                f"{name} is a Yuv in which samples of {'YUV'[plane]} may share a byte with other samples; "
                "each needs its own"
            )
    return 0


cdef object open_samples(Yuv frame, str name):
    """For a view whose samples are its own, each in one byte. Gives the owner of its memory."""
    owner = frame.held()
    check_plain_view(&frame.yuv, name)
    if frame.yuv.length[0] and frame.yuv.length[1]:
        check_own_chroma(&frame.yuv, name)
        if frame.origin == FROM_PLANES:
            check_samples_apart(&frame.yuv, owner, name)
    return owner


cdef object open_samples_to_write(Yuv frame, str name):
    owner = open_samples(frame, name)
    if frame.frozen or frame.frozen_chroma[0] or frame.frozen_chroma[1]:
        advice = "; a decoder may still need the pixels, so pass writable=True to from_av"
        raise ValueError(f"{name} is read-only, but must be writable{advice if frame.origin == FROM_AV else ''}")
    # The old pixels can still be read, but what is written there would never reach the frame.
    if frame.origin == FROM_AV and frame.av_location is None:
        if owner[0][0].buffer_ptr != <uintptr_t>frame.yuv.plane[0].data:
            refuse_moved_pixels()
    return owner
