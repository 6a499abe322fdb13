# The first of a conversion's two steps: from shapes, strides and options to the core's rs_conversion. It makes every
# check that does not depend on the pixels or on where the boxes lie, and looks at no address.
# It builds on geometry.pxi, steps.pxi, operands.pxi, colour.pxi, border.pxi, canvas.pxi and resizing.pxi.

# It points into itself, so it is made where it is to stay.
cdef struct Prepared:
    bint is_empty  # the result has no elements, and `conversion` is unfinished
    bint needs_opaque  # the source is a Pillow image with alpha, which Pillow's filter would weigh
    bint outside_is_true  # `above` is true of every value that could lie outside the source
    bint may_resize_planes  # from a frame to a frame, if those allow it
    rs_resizing resizing
    rs_box_side placement[2]  # of a whole source that is resized
    rs_conversion conversion
    View result  # without its address


cdef int find_item_axis(const Call* call, Geometry g) except -2:
    """Boxes, matrices and the sources of a list run along axis N of the result."""
    cdef int axis = position(g.characters, c"N")
    if call.kind == WHOLE or call.kind == MATRIX:
        return RS_NO_AXIS
    if call.kind == SOURCES and axis >= 0 and g.src_axis[axis] >= 0:
        raise ValueError(f'a source of a list has axes "{g.src_letters}", but must have no N: the list itself is N')
    if axis < 0:
        each = {SOURCES: "a list gives an image for each source", BOXES: "boxes gives an image for each box"}
        raise ValueError(
            f'{each.get(call.kind, "warp gives an image for each matrix")}, but the result has axes "{g.letters}"; '
            f'add N, as in "{g.src_letters or "HWC"}->N{g.letters or "HWC"}"'
        )
    if g.src_axis[axis] >= 0 and call.source.shape[g.src_axis[axis]] != 1:
        raise ValueError(
            f"{'boxes are cut' if call.kind == BOXES else 'K matrices cut their crops'} from one image, "
            f"but src has shape {shape_of(&call.source)}, whose N is not 1; pass src[k:k + 1]"
        )
    return axis


cdef int prepare_producer(Prepared* p, const Call* call, Geometry g, Resize resize, warp, View* canvas) except -1:
    """`canvas` gets the shape and dtype that the producer makes of the source."""
    canvas.element, canvas.ndim = call.source.element, call.source.ndim
    for axis in range(canvas.ndim):
        canvas.shape[axis] = call.source.shape[axis]
    describe_image(&p.conversion, g, &call.source, changer_of(call, resize))
    if call.gray:
        p.conversion.image.colour_step = call.source.strides[find_colour_axis(g.src_letters)]
    if warp is not None:
        return prepare_warping(p, warp, call, g, canvas)
    if resize is not None or call.kind == BOXES:
        return prepare_resizing(p, resize, call, g, canvas)
    p.conversion.producer = READING
    return 0


cdef inline str changer_of(const Call* call, Resize resize):
    """The argument that changes H and W, or None."""
    if resize is not None:
        return "resize"
    return "boxes" if call.kind == BOXES else "warp" if call.kind in (MATRIX, MATRICES) else None


cdef int prepare_result(Prepared* p, const Call* call, Geometry g, const View* made, pad, dtype, Steps steps) except -1:
    """Gives the request its axes, and `result` its shape and dtype. `made` is the source, or its canvas."""
    cdef rs_request* request = &p.conversion.request
    cdef const View* out = &call.out if call.has_out else NULL
    p.conversion.item_axis = find_item_axis(call, g)
    g.find_lengths(made, request)
    if p.conversion.item_axis != RS_NO_AXIS:
        request.axis[p.conversion.item_axis].length = call.items
    if pad is not None:
        g.add_pad(pad, request)
    if out:
        g.check_out_shape(made, request, out)
    steps.choose_dtype(dtype, made, out, &p.result.element)
    request.itemsize[<int>RS_DST], p.result.ndim = p.result.element.size, g.ndim
    for i in range(g.ndim):
        p.result.shape[i] = rs_full_length(&request.axis[i])
    return 0


cdef int check_steps(const Call* call, Geometry g, Steps steps, str changed_by) except -1:
    cdef bint has_norm = steps.denormalize is not None or steps.normalize is not None
    cdef bint only_compares = steps.compares and steps.dequantize is None and not has_norm
    # A uint8 source is not refused, since it may be a mask of 0 and 1.
    if only_compares and call.source.element.number == cnp.NPY_INT8 and 0 < steps.above < 1:
        raise ValueError(
            f"above is {steps.above:g}, but src has dtype int8 and no Quant, so a stored 1 would pass; for a quantized "
            "model's output, pass dequantize=Quant(scale, zero_point), and for plain integers, dequantize=Quant(1)"
        )
    if call.mode == PALETTE and steps.any:
        raise ValueError(
            "src is an image of mode P or PA, which holds the indices of a palette, and value steps would take those "
            'for colours; pass its convert("RGB") for the colours, or np.asarray(src) for the indices'
        )
    if call.mode == ImageMode.BILEVEL and (steps.normalize is not None or (only_compares and steps.above >= 1)):
        raise ValueError(
            'src is an image of mode 1, whose white is read as 1 and not as 255; pass its convert("L") for 0 and 255, '
            "or np.asarray(src) for 0 and 1"
        )
    if changed_by is not None and steps.scaled_axis in (g.side_axis[0], g.side_axis[1]):
        raise ValueError(
            f"the source has a scale for each index of axis {g.src_letters[steps.scaled_axis]}, which {changed_by} "
            'changes; dequantize first, and resize the result with "linear"'
        )
    return 0


cdef object prepare_fill(Prepared* p, const Call* call, Geometry g, const View* made, object fill):
    """Gives the owner of the values."""
    cdef rs_conversion* c = &p.conversion
    cdef bytes values = set_fill(c, fill, &call.source.element, g)
    c.image.fill, c.fill_axis = <const uint8_t*><const char*>values, c.request.border_axis
    if same_dtype(&made.element, &call.source.element):
        return values
    return values, widen_border(c, values, &call.source.element)


cdef object prepare(Prepared* p, const Call* call, Geometry g, dtype, Steps steps, pad, fill, Resize resize, warp):
    """Fills `p`. That borrows constants from `steps`, and from the object that this gives."""
    cdef rs_conversion* c = &p.conversion
    cdef View canvas
    cdef Call adjusted  # a copy, since a Converter compares later calls with the original
    if call.gray or call.frame:
        adjusted = call[0]
        prepare_colours(&adjusted, g)
        call = &adjusted
    cdef const View* made = &call.source
    cdef str changed_by = changer_of(call, resize)
    p.needs_opaque = p.outside_is_true = p.may_resize_planes = False
    c.producer, c.border, c.encodes, c.image.gray = NULL, NULL, call.frame != NULL, call.gray
    if changed_by is not None or needs_reader(call):
        prepare_producer(p, call, g, resize, warp, &canvas)
        made = &canvas
    prepare_result(p, call, g, made, pad, dtype, steps)

    steps.bind(g, &call.source, &p.result)
    check_steps(call, g, steps, changed_by)
    owner = None if fill is None else prepare_fill(p, call, g, made, fill)
    if fill is None and (pad is not None or c.producer):
        set_zeros(c, steps)
    steps.compile(g, made, &p.result, c)
    if not call.has_out:
        make_dense(&p.result)
    p.is_empty = not count_elements(&call.out if call.has_out else &p.result)
    if p.is_empty:
        return owner
    steps.check_values_survive(c.formula, &call.source.element, &p.result.element)
    if fill is None and call.kind in (BOXES, MATRIX, MATRICES):
        owner = choose_outside(p, steps, g, &call.source)

    if call.frame and call.yuv and resize is not None:
        p.may_resize_planes = resize.name == "fast-linear" and keeps_colours(p, call)
    if resize is not None and only_places(p, call, made):
        pad_in_place_of_resizing(p)
    if c.producer:
        for axis in range(g.ndim):
            c.request.axis[axis].stride[<int>RS_SRC] = 0
    else:
        set_side(&c.request, RS_SRC, &call.source, g.src_axis)
    set_side(&c.request, RS_DST, &call.out if call.has_out else &p.result, NULL)
    prepare_conversion(c, call.yuv != NULL)
    if steps.compares and resize is not None and c.producer:
        prepare_mask(c, &p.resizing, call.kind == BOXES)
    return owner
