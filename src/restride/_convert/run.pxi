# The second of a conversion's two steps: runs what has been prepared on one call's operands.
# Prepared comes from prepare.pxi, Call from operands.pxi, and resize_planes from planes.pxi.


cdef bint is_opaque(const View* image) noexcept:
    """For (H, W, 2) or (H, W, 4) bytes with dense rows, as Pillow has them, whose last channel is alpha."""
    cdef uint64_t word, all_words = <uint64_t>-1
    cdef uint8_t* common = <uint8_t*>&all_words
    cdef int64_t pixel = image.shape[2], size = image.shape[1] * pixel, x
    cdef const char* row
    for y in range(image.shape[0]):
        row = image.data + y * image.strides[0]
        for x in range(size // 8):
            memcpy(&word, row + 8 * x, 8)
            all_words &= word
        for x in range(size // 8 * 8, size):
            common[x % 8] &= row[x]
    for x in range(8 // pixel):
        if common[(x + 1) * pixel - 1] != 255:
            return False
    return True


cdef bint reaches_outside(const Prepared* p, const Call* call) noexcept:
    cdef rs_box_side box
    for i in range(2 * call.items):
        box = call.boxes[i]
        if box.scaled and (box.start < 0 or box.start + box.length > p.conversion.image.length[i % 2]):
            return True
    return False


cdef bint fill_is_opaque(const rs_conversion* c) noexcept:
    if c.fill_axis == RS_NO_AXIS:
        return c.image.fill[0] == 255
    return c.image.fill[c.request.axis[c.fill_axis].before + c.request.axis[c.fill_axis].length - 1] == 255


cdef int check_pixels(const Prepared* p, const Call* call, Warp warp) except -1:
    """Makes the checks that depend on the pixels, or on where the boxes lie."""
    if p.needs_opaque and not is_opaque(&call.source):
        raise ValueError(
            "src is a Pillow image with transparent pixels, whose hidden colours would bleed into the result; lay it "
            'on a background first, as in Image.alpha_composite(Image.new("RGBA", src.size, "white"), '
            'src.convert("RGBA")), or pass np.asarray(src) to resize each channel on its own'
        )
    if p.needs_opaque and call.kind == BOXES and not fill_is_opaque(&p.conversion) and reaches_outside(p, call):
        raise ValueError(
            "src is a Pillow image with alpha, and a box reaches outside it, where the fill is transparent and would "
            'bleed into the result; pass src.convert("RGB"), or a fill whose last value is 255'
        )
    if p.outside_is_true and (reaches_outside(p, call) if warp is None else not warp.repeats_edge):
        raise ValueError(
            f"above is true of every {dtype_of(&call.source.element)}, so none can mark what lies outside the source; "
            "raise above, or pass a fill"
        )
    return 0


cdef inline rs_source source_of(const Prepared* p, const Call* call) noexcept:
    return rs_source(&p.conversion, p.conversion.producer, <const uint8_t*>call.source.data, call.yuv, call.frame)


cdef inline object run_sources(const Prepared* p, const rs_source* sources, int64_t count, const Call* call, out):
    """Gives `out`, or a new array. `p` is that of any of the sources."""
    cdef View result
    result.data = call.out.data
    if not call.has_out:
        result.element, result.ndim = p.result.element, p.result.ndim
        for i in range(result.ndim):
            result.shape[i] = p.result.shape[i]
        out = allocate(&result, False)
    if not p.is_empty:
        run_conversion(sources, count, <uint8_t*>result.data)
    return out


cdef object run(const Prepared* p, const Call* call, Warp warp, object out):
    """Runs a conversion of one source, and gives `out` or a new array."""
    cdef rs_resizing resizing
    cdef rs_warping warping
    cdef rs_source source = source_of(p, call)
    if p.needs_opaque or p.outside_is_true:
        check_pixels(p, call, warp)
    if p.may_resize_planes and planes_correspond(p, call.yuv, call.frame):
        resize_planes(p, call.yuv, call.frame)
        return out
    if call.kind == BOXES:
        resizing = p.resizing
        resizing.sides = call.boxes
        source.producer = &resizing.producer
    elif warp is not None:
        warping = rs_warping(
            WARPER[0], <const rs_map*><const char*>warp.inverses, warp.rows == 3, warp.cubic, warp.repeats_edge
        )
        source.producer = &warping.producer
    return run_sources(p, &source, 1, call, out)
