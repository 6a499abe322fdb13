# Converter: options that are checked once, and the conversions that were last prepared from them.
# It calls prepare.pxi, run.pxi and lists.pxi, and reads its operands with operands.pxi. It reads and checks its options
# with geometry.pxi, steps.pxi and options.pxi.

cdef enum:
    MOST_KEPT = 8  # enough for a few cameras, or for the usual numbers of faces. Each takes about 5 kB


cdef inline bint same_layout(const View* a, const View* b) noexcept:
    if a.ndim != b.ndim or a.element.number != b.element.number or not same_dtype(&a.element, &b.element):
        return False
    for i in range(a.ndim):
        if a.shape[i] != b.shape[i] or a.strides[i] != b.strides[i]:
            return False
    return a.block_axis == b.block_axis and (a.block_axis < 0 or a.block == b.block)


cdef inline bint same_description(object operand, str letters, Quant quant) except -1:
    """Whether an operand has these letters and this Quant. Only a Tensor has any."""
    if not isinstance(operand, Tensor):
        return quant is None and not letters
    return (<Tensor>operand)._quant is quant and (<Tensor>operand).letters == letters


@cython.final
@cython.no_gc
@cython.internal
cdef class Preparation:
    """A prepared conversion, and all that it was prepared for besides the options. It never changes."""

    cdef str src_letters, out_letters
    cdef Quant src_quant, out_quant
    cdef object owners  # of what `prepared` borrows
    cdef bint reads_yuv, encodes
    cdef Call call  # without addresses
    cdef Prepared prepared

    cdef void describe(self, const Call* call, object src, object out):
        self.call, self.reads_yuv, self.encodes = call[0], call.yuv != NULL, call.frame != NULL
        self.call.source.data = self.call.out.data = NULL
        self.call.yuv, self.call.frame, self.call.boxes = NULL, NULL, NULL
        self.src_letters, self.out_letters = letters_of(src), letters_of(out)
        self.src_quant, self.out_quant = quant_of(src), quant_of(out)

    cdef inline bint serves(self, const Call* call, object src, object out) except -1:
        cdef const Call* known = &self.call
        return (
            known.kind == call.kind and known.items == call.items
            and known.canvas[0] == call.canvas[0] and known.canvas[1] == call.canvas[1]
            and known.mode == call.mode and self.reads_yuv == (call.yuv != NULL)
            and self.encodes == (call.frame != NULL)
            and same_layout(&known.source, &call.source)
            and known.has_out == call.has_out and (not call.has_out or same_layout(&known.out, &call.out))
            and same_description(src, self.src_letters, self.src_quant)
            and same_description(out, self.out_letters, self.out_quant)
        )


@cython.no_gc
cdef class Converter:
    """Converter(axes=None, *, dtype=None, dequantize=None, denormalize=None, normalize=None, quantize=None, \
above=None, pad=None, fill=None, gray=None, resize=None)
--

"""

    cdef readonly str axes
    """The axis letters, such as "HWC->NCHW"; or None."""
    cdef readonly object dtype
    """The result's NumPy dtype, or None."""
    cdef readonly object dequantize
    """The source's Quant, or None."""
    cdef readonly object denormalize
    """The Norm that is undone, or None."""
    cdef readonly object normalize
    """The Norm that is applied, or None."""
    cdef readonly object quantize
    """The result's Quant, or None."""
    cdef readonly object above
    """The threshold of a mask as a float, or None."""
    cdef readonly object fill
    """The border's value, a tuple with one for each channel, or None."""
    cdef readonly object gray
    """How three channels become one, such as "opencv"; or None."""
    cdef readonly Resize resize
    """The Resize, or None."""
    cdef rs_gray gray_method
    cdef dict borders  # the pad, or None
    cdef tuple kept  # Preparations, the newest first; None until it is built

    def __init__(
        self, axes=None, *, dtype=None, dequantize=None, denormalize=None, normalize=None, quantize=None, above=None,
        pad=None, fill=None, gray=None, resize=None,
    ):
        cdef Element element
        cdef Axes src_named, out_named
        cdef str pattern = read_axes_text(axes, "HWC->NCHW")
        cdef Steps steps = read_steps(dequantize, denormalize, normalize, quantize, above, None, None)
        cdef Resize checked_resize = None if resize is None else as_resize(resize)
        cdef rs_gray method = RS_NO_GRAY if gray is None else read_gray(gray)
        src_named, out_named = parse_pattern(pattern)
        check_options(steps, src_named.letters, out_named.letters, dtype, checked_resize)
        if dtype is not None:
            read_dtype(dtype, &element, "the result")
            dtype = dtype_of(&element)
        pad = None if pad is None else copy_pad(pad, out_named.letters)
        fill = None if fill is None else copy_fill(fill, out_named.letters)
        above = None if above is None else read_threshold(above)
        if gray is not None:
            check_gray_options(src_named.letters, steps, pad, fill)
            gray = str.__str__(gray)
        with cython.critical_section(self):
            if self.kept is not None:
                refuse_change(self)
            self.axes, self.dtype, self.resize, self.borders, self.fill = pattern, dtype, checked_resize, pad, fill
            self.dequantize, self.denormalize, self.normalize = dequantize, denormalize, normalize
            self.gray, self.gray_method = gray, method
            self.quantize, self.above, self.kept = quantize, above, ()

    @property
    def pad(self):
        """A new dict of (before, after) by axis letter, or None."""
        return None if self.borders is None else dict(self.borders)

    def __call__(self, src, *, out=None, boxes=None, warp=None):
        """Equals `convert(src, axes, **options, out=out, boxes=boxes, warp=warp)`."""
        cdef Call call
        if isinstance(src, (list, tuple)):
            return convert_list(self, tuple(src), boxes, warp, out)
        _owner, _out_owner = open_src(src, &call), open_result(out, &call)
        _items = read_items(boxes, warp, self.resize, &call)
        cdef Preparation preparation = self.preparation_for(&call, src, warp, out)
        return run(&preparation.prepared, &call, <Warp>warp, out)

    cdef inline tuple preparations(self):
        with cython.critical_section(self):
            kept = self.kept
        if kept is None:
            refuse_uninitialised(self)
        return kept

    cdef Preparation preparation_for(self, Call* call, object src, object warp, object out):
        """If the source must be copied, this points `call` at a copy, which the preparation owns."""
        cdef tuple kept = self.preparations()
        call.gray = self.gray_method
        cdef bint copies = needs_copy(call)
        if not copies:
            for known in kept:
                if (<Preparation>known).serves(call, src, out):
                    return known
        cdef Preparation new = Preparation.__new__(Preparation)
        cdef Steps steps = read_steps(
            self.dequantize, self.denormalize, self.normalize, self.quantize, self.above, quant_of(src), quant_of(out)
        )
        geometry = geometry_of(self.axes, call, src, out)
        values = prepare(&new.prepared, call, geometry, self.dtype, steps, self.borders, self.fill, self.resize, warp)
        if copies:  # The call is valid, so copy the source, and prepare for the copy. That serves only this call.
            copied = copy_source(src, call)
            values = prepare(
                &new.prepared, call, geometry, self.dtype, steps, self.borders, self.fill, self.resize, warp
            )
            new.owners = steps, copied, values
            return new
        new.owners = steps, values
        new.describe(call, src, out)
        newest = (new,) + kept[:MOST_KEPT - 1]
        with cython.critical_section(self):
            self.kept = newest
        return new
