# Prepares the core's resizer, for `resize` and `boxes`. Prepared comes from prepare.pxi, Call from operands.pxi,
# Geometry from geometry.pxi, value_type from steps.pxi, and set_canvas_size and check_no_palette from canvas.pxi.


cdef inline bint blends(rs_method method) noexcept:
    return method.family != RS_OPENCV_NEAREST and method.family != RS_PILLOW_NEAREST


cdef int choose_method(rs_resizing* resizing, Resize resize, const View* src, Element* made) except -1:
    """Checks that the method reads the source's dtype, and gives that of the canvas in `made`."""
    resizing.method = resize.how
    if resize.how.family == RS_TORCH and src.element.type != RS_U8:
        resizing.method.family = RS_FLOAT_TORCH
    if resizing.method.family in (RS_FLOAT_LINEAR, RS_FLOAT_TORCH):
        if value_type(&src.element) < 0:
            raise TypeError(
                f'src has dtype {dtype_of(&src.element)}, which "{resize.name}" cannot read as float32; '
                'cast it first, or use "opencv-nearest" or "pillow-nearest", which take any dtype'
            )
        resizing.type = <rs_type>value_type(&src.element)
        made[0] = numpy_element(cnp.NPY_FLOAT32)
    elif blends(resize.how) and src.element.type != RS_U8:
        raise TypeError(
            f'src has dtype {dtype_of(&src.element)}, but "{resize.name}" reads only uint8; '
            'use "torch-bilinear", "torch-bicubic" or "torch-lanczos", which antialias in float32; "linear", '
            'which does not; or "opencv-nearest" or "pillow-nearest", which take any dtype'
        )
    return 0


cdef int prepare_resizing(Prepared* p, Resize resize, const Call* call, Geometry g, View* canvas) except -1:
    """Without a `resize`, boxes keep their size, at which the nearest pixel is the pixel itself."""
    cdef const View* src = &call.source
    cdef rs_resizing* resizing = &p.resizing
    cdef int channels_axis = position(g.src_characters, c"C")
    cdef int64_t size[2]
    resizing.producer, resizing.sides, resizing.method.family = RESIZER[0], p.placement, RS_OPENCV_NEAREST
    resizing.mask.steps = NULL
    resizing.opencv_channels = src.shape[channels_axis] if channels_axis >= 0 else 1
    p.conversion.producer = &resizing.producer
    if resize is None:
        return set_canvas_size(canvas, g, call.canvas)
    choose_method(resizing, resize, src, &canvas.element)
    if blends(resize.how):
        check_no_palette(call, resize.name)
    p.needs_opaque = call.mode == STRAIGHT_ALPHA and resize.how.family in (RS_PILLOW, RS_PILLOW_12)
    if call.kind == BOXES:
        return set_canvas_size(canvas, g, resize.canvas)
    for side in range(2):
        p.placement[side] = rs_box_side(0, p.conversion.image.length[side], 0, 0)
    resize.place_box(p.placement, size)
    if p.placement[0].scaled == p.placement[0].length and p.placement[1].scaled == p.placement[1].length:
        p.needs_opaque = False
    return set_canvas_size(canvas, g, size)


cdef bint only_places(const Prepared* p, const Call* call, const View* canvas) noexcept:
    """Whether a resized source keeps its size and its type, and lies whole on the canvas, as in many letterboxes."""
    cdef const rs_conversion* c = &p.conversion
    cdef rs_box_side box
    if call.kind == BOXES or needs_reader(call):
        return False
    for side in range(2):
        box = p.placement[side]
        if box.scaled != box.length or c.side_axis[side] == RS_NO_AXIS:
            return False
        if not 0 <= box.corner <= c.request.axis[c.side_axis[side]].length - box.length:
            return False
    return same_dtype(&canvas.element, &call.source.element)


cdef void pad_in_place_of_resizing(Prepared* p) noexcept:
    cdef rs_conversion* c = &p.conversion
    c.producer = NULL
    for side in range(2):
        rs_keep_interior(&c.request.axis[c.side_axis[side]], p.placement[side].corner, p.placement[side].length)
