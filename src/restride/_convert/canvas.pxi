# What resizing, warping and decoding share: a producer of the core makes a canvas from the source as the call goes.
# Prepared comes from prepare.pxi, Call from operands.pxi, Geometry from geometry.pxi, Steps from steps.pxi, the
# default fills from border.pxi, and SCALE_TO_BYTES from colour.pxi.


cdef int describe_image(rs_conversion* c, Geometry g, const View* src, str changed_by) except -1:
    """`changed_by` is the argument that changes H and W, or None."""
    c.image.data, c.image.yuv, c.image.itemsize = NULL, NULL, src.element.size
    c.image.fill, c.fill_axis = <const uint8_t*>zero.bytes, RS_NO_AXIS
    cdef int sides[2]
    sides = g.side_axis
    if min(sides[0], sides[1]) < 0:
        if changed_by is not None:
            refuse_sides(changed_by, g.src_letters)
        choose_sides(g, src, sides)
    for side in range(2):
        c.side_axis[side] = g.result_axis[sides[side]] if sides[side] >= 0 else RS_NO_AXIS
        c.image.length[side] = src.shape[sides[side]] if sides[side] >= 0 else 1
        c.image.spacing[side] = spacing_of(src, sides[side])
        if changed_by is not None and not 1 <= c.image.length[side] <= LONGEST_SIDE:
            raise ValueError(
                f"src has shape {shape_of(src)}, but for {changed_by}, its H and W must be from 1 to {LONGEST_SIDE}"
            )
    for axis in range(g.ndim):
        c.spacing[axis] = spacing_of(src, g.src_axis[axis])
    return 0


cdef int refuse_sides(str changed_by, str letters) except -1:
    have = f'has axes "{letters}"' if letters else "has no letters"
    raise ValueError(f'{changed_by} needs axes named H and W, but src {have}; name them, as in "HWC->CHW"')


cdef rs_spacing spacing_of(const View* view, int axis) noexcept:
    if axis < 0:
        return rs_spacing(0, 1)
    return rs_spacing(view.strides[axis], view.block if axis == view.block_axis else 1)


cdef int set_canvas_size(View* canvas, Geometry g, const int64_t* size) except -1:
    canvas.shape[g.side_axis[0]], canvas.shape[g.side_axis[1]] = size[0], size[1]
    return 0


cdef int check_no_palette(const Call* call, str method) except -1:
    """For a method that blends pixels."""
    if call.mode == PALETTE:
        raise ValueError(
            f'src is an image of mode P or PA, which holds the indices of a palette, and "{method}" would blend '
            'those; pass its convert("RGB") for the colours, or use "pillow-nearest" or "opencv-nearest" for labels'
        )
    return 0


cdef int prepare_warping(Prepared* p, object warp, const Call* call, Geometry g, View* canvas) except -1:
    """The matrices, the method and the border belong to each run, so `warp` serves only the errors."""
    if call.source.element.type != RS_U8:
        raise TypeError(
            f'src has dtype {dtype_of(&call.source.element)}, but "{warp.method}" reads only uint8; {SCALE_TO_BYTES}'
        )
    if call.mode == PALETTE:
        check_no_palette(call, warp.method)
    p.conversion.producer = WARPER
    return set_canvas_size(canvas, g, call.canvas)


cdef bytes choose_outside(Prepared* p, Steps steps, Geometry g, const View* src):
    """What lies outside the source if there is no fill: a value that stands for 0, unless `above` makes that true."""
    cdef bytes fill = None
    if may_make_zero_true(steps) and is_ever_above(steps, g, src, 0, np.float32, None):
        fill = false_fill(steps, g, src)
        p.outside_is_true = fill is None
    elif steps.dequantize is not None:
        fill = zero_points_as_fill(&p.conversion, steps, &src.element)
    if fill is not None:
        p.conversion.image.fill = <const uint8_t*><const char*>fill
    return fill
