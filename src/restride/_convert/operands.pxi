# The operands of one call: its source, `out`, and the boxes or matrices that it cuts out.
# Geometry comes from geometry.pxi, and splits_colours from colour.pxi.

cdef enum ItemKind:
    WHOLE  # one source, whole
    SOURCES  # a list of them
    BOXES
    MATRIX  # a single matrix, which needs no axis N
    MATRICES

cdef struct Call:
    View source  # of a Yuv, only the shape and dtype
    const rs_yuv* yuv  # or NULL
    ImageMode mode
    bint has_out
    View out  # of a Yuv, only the shape and dtype
    const rs_yuv* frame  # `out`, if that is a Yuv; or NULL
    rs_gray gray
    ItemKind kind
    int64_t items
    int64_t canvas[2]  # the size of a warp, or of boxes that are not resized; else zeros
    const rs_box_side* boxes


cdef inline object open_src(object src, Call* call):
    """Gives the owner of its memory. The caller holds that, and `src`."""
    if not isinstance(src, Yuv):
        call.yuv, call.mode = NULL, PLAIN if cnp.PyArray_CheckExact(src) else mode_of(src)
        return open_source(src, &call.source, "src")
    owner = (<Yuv>src).held()
    (<Yuv>src).describe(&call.source)
    call.yuv, call.mode = &(<Yuv>src).yuv, PLAIN
    return owner


cdef inline object open_result(object out, Call* call):
    call.has_out, call.frame = out is not None, NULL
    if out is None:
        return None
    if cnp.PyArray_CheckExact(out) or not isinstance(out, Yuv):
        return open_out(out, &call.out, "out")
    owner = open_samples_to_write(<Yuv>out, "out")
    call.frame = &(<Yuv>out).yuv
    if call.frame.interlaced_chroma[0]:
        raise ValueError("out is an interlaced Yuv, but convert writes only progressive frames; make a new frame")
    (<Yuv>out).describe(&call.out)
    return owner


cdef int keep_box_sizes(Call* call) except -1:
    """Boxes without a resize are only cut out."""
    cdef rs_box_side* box = <rs_box_side*>call.boxes
    cdef bint same = call.items > 0
    for i in range(2 * call.items):
        box[i].scaled = call.canvas[i % 2] = box[i].length
        same = same and box[i].length == box[i % 2].length
    if not same:
        raise ValueError('boxes needs resize, such as Resize((112, 112), "opencv-linear"), to give them one size')
    return 0


cdef inline object read_items(object boxes, object warp, Resize resize, Call* call):
    """Gives the owner of what `call` then points to."""
    call.kind, call.items, call.canvas[0], call.canvas[1] = WHOLE, 1, 0, 0
    if warp is not None:
        if resize is not None or boxes is not None:
            raise ValueError("warp cannot go with resize or boxes; fold them into its matrices, or make two calls")
        call.kind = MATRIX if as_warp(warp).single else MATRICES
        call.items, call.canvas = (<Warp>warp).count, (<Warp>warp).canvas
    if boxes is None:
        return None
    cdef bytes sides = read_boxes(boxes)
    call.kind, call.items, call.boxes = BOXES, count_boxes(sides), <const rs_box_side*><const char*>sides
    if resize is None:
        keep_box_sizes(call)
    else:
        place_boxes(resize, sides)
    return sides


cdef inline bint shares_with_out(const View* view, const Call* call) except -1:
    return may_overlap_frame(view, call.frame) if call.frame else may_overlap(view, &call.out)


cdef inline bint overlaps_out(const Call* call) except -1:
    cdef View samples
    if not call.has_out or not count_elements(&call.source) or not count_elements(&call.out):
        return False
    if not call.yuv:
        return shares_with_out(&call.source, call)
    for plane in range(3):
        view_of_samples(call.yuv, plane, &samples)
        if shares_with_out(&samples, call):
            return True
    return False


cdef inline bint needs_copy(const Call* call) except -1:
    return overlaps_out(call) or splits_colours(call)


cdef object copy_source(object src, Call* call):
    """Points `call` at a copy of its source, and gives the copy's owner. Of a Yuv, only planes in `out` are copied."""
    cdef View samples
    if not call.yuv:
        return duplicate(&call.source)
    cdef Yuv frame = (<Yuv>src).same_view()
    owners = [frame]
    for plane in range(3):
        view_of_samples(&frame.yuv, plane, &samples)
        if shares_with_out(&samples, call):
            owners.append(duplicate(&samples))
            move_samples(&frame.yuv, plane, &samples)
    call.yuv = &frame.yuv
    return owners


cdef inline Geometry geometry_of(str pattern, const Call* call, object src, object out):
    cdef str letters = "HWC" if call.yuv else letters_of(src)
    cdef str out_letters = "HWC" if call.frame else letters_of(out)
    return find_geometry(pattern, &call.source, letters, &call.out if call.has_out else NULL, out_letters)
