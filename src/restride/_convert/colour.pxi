# Checks and prepares a conversion that has `gray`, or a Yuv as `out`. Call comes from operands.pxi, Geometry from
# geometry.pxi, and Steps from steps.pxi.

cdef dict GRAYS = {"opencv": core.RS_OPENCV_GRAY, "pillow": core.RS_PILLOW_GRAY, "luma": core.RS_LUMA_GRAY}
cdef str SCALE_TO_BYTES = (
    'scale it to 0 to 255 first, as in convert(src, dtype="uint8", denormalize=Norm(divide=255)) for floats from '
    "0 to 1, or with normalize=Norm(divide=257) for 16 bits"
)


cdef rs_gray read_gray(object gray) except? RS_NO_GRAY:
    if not isinstance(gray, str):
        raise TypeError(f'gray must be "opencv", "pillow" or "luma", not {type(gray).__name__}')
    if gray not in GRAYS:
        raise ValueError(f'gray is {gray!r}, but must be "opencv", "pillow" or "luma"')
    return GRAYS[gray]


cdef int find_colour_axis(str letters) except -1:
    if "C" not in letters:
        have = f'has axes "{letters}"' if letters else "has no letters"
        hint = "leave gray out if src is gray already" if letters else 'name them, as in "HWC->CHW"'
        raise ValueError(f"gray needs an axis named C, of length 3, but src {have}; {hint}")
    return letters.index("C")


cdef int check_gray_options(str src_letters, Steps steps, dict pad, object fill) except -1:
    """Checks a Converter's options against `gray`. `src_letters` is empty if only a source can tell them."""
    if src_letters:
        find_colour_axis(src_letters)
    if isinstance(fill, tuple) and len(fill) != 1 and not (pad and "C" in pad):
        raise ValueError(f"fill has {len(fill)} values, but axis C has length 1")
    for step, norm in (("denormalize", steps.denormalize), ("normalize", steps.normalize)):
        if norm is not None:
            for field, length in (("mean", (<Norm>norm).means.length), ("std", (<Norm>norm).stds.length)):
                if length != 1:
                    raise ValueError(f"{step} has {length} values of {field}, but axis C has length 1")
    return 0


cdef int make_gray(Call* call, Geometry g) except -1:
    """Gives the source one channel."""
    cdef View* src = &call.source
    cdef int axis = find_colour_axis(g.src_letters)
    if call.gray == core.RS_LUMA_GRAY and not call.yuv:
        raise TypeError('gray="luma" reads the Y of a Yuv, which src is not; for RGB, pass "opencv" or "pillow"')
    if src.shape[axis] != 3:
        has_alpha_last = axis == 2 and src.shape[axis] == 4
        hint = "; to leave out alpha, pass np.asarray(src)[..., :3]" if has_alpha_last else ""
        raise ValueError(f"gray needs three channels, but src has shape {shape_of(src)}, with {src.shape[axis]}{hint}")
    if src.element.type != RS_U8:
        raise TypeError(f"src has dtype {dtype_of(&src.element)}, but gray reads only uint8; {SCALE_TO_BYTES}")
    src.shape[axis] = 1
    return 0


cdef inline bint splits_colours(const Call* call) noexcept:
    """Whether three colours must be read together, but lie in two blocks. Such a source is copied first."""
    cdef const View* src = &call.source
    if not call.gray and not call.frame:
        return False
    return src.block_axis >= 0 and src.block == 2 and src.shape[src.block_axis] == 3 and count_elements(src) > 0


cdef inline bint needs_reader(const Call* call) noexcept:
    """Whether the source must be read as rows even if it keeps its size. A frame's sink cannot step through blocks."""
    return call.yuv != NULL or call.gray != RS_NO_GRAY or (call.frame != NULL and call.source.block_axis >= 0)


cdef int prepare_colours(Call* call, Geometry g) except -1:
    """Checks a call that has `gray` or writes a frame, and gives its source the axes that the core reads."""
    cdef View* src = &call.source
    if call.mode == OTHER_COLOURS:
        raise ValueError('src is a Pillow image whose channels are not red, green and blue; pass its convert("RGB")')
    if src.block_axis >= 0 and src.shape[src.block_axis] <= src.block:
        src.strides[src.block_axis], src.block_axis = src.element.size, -1
    if call.gray:
        make_gray(call, g)
    if call.frame and call.kind not in (WHOLE, MATRIX):
        raise ValueError(
            "out is a Yuv, which holds one image, but boxes, a list or several matrices give a batch; make a call for "
            "each, with a slice of the source or a Warp of one matrix, and a slice of the frame as out"
        )
    return 0


cdef void choose_sides(Geometry g, const View* src, int* sides) noexcept:
    """For rows that are only read. Where the source lacks H or W, its longest other axes serve, if it has any."""
    for side in (1, 0):
        if sides[side] >= 0:
            continue
        for axis in range(src.ndim):
            if g.src_characters[axis] != c"C" and axis != sides[1 - side]:
                if sides[side] < 0 or src.shape[axis] > src.shape[sides[side]]:
                    sides[side] = axis
