# The shape of a conversion: which axis of the source each axis of the result is, and its border.
# It uses only the imports of conversion.pyx.

cdef str DROP_ALPHA = '; for RGB, pass rgba[..., :3] or bgra[..., 2::-1], or image.convert("RGB")'
cdef dict known_geometries = {}  # the last Geometry of each pattern


cdef Geometry find_geometry(str pattern, const View* src, str src_own, const View* out, str out_own):
    """From the pattern, and the letters that Tensors have of their own. `out` may be NULL."""
    cdef dict known = <dict>threads_own("restride.geometries", known_geometries)
    cdef Geometry g = <Geometry>known.get(pattern)
    cdef int out_ndim = out.ndim if out else -1
    if g is not None and g.src_ndim == src.ndim and g.out_ndim == out_ndim:
        if g.src_own == src_own and g.out_own == out_own:
            return g
    g = Geometry.__new__(Geometry)
    g.src_own, g.out_own, g.src_ndim, g.out_ndim = src_own, out_own, src.ndim, out_ndim
    cdef Axes src_named, out_named
    src_named, out_named = parse_pattern(pattern)
    cdef str src_letters = letters_of_side(src_named, src, src_own, "src", pattern)
    cdef str letters = letters_of_side(out_named, out, out_own, "out", pattern)
    g.both_named = len(src_letters) > 0 and len(letters) > 0
    if letters and not src_letters and src.ndim:
        # Only out's own letters may stand for the source's: an arrow that did nothing would mislead.
        if out_named.letters or len(letters) != src.ndim:
            raise ValueError(
                f'the result has axes "{letters}", but src, of shape {shape_of(src)}, has no letters; '
                f'name them too, as in "HWC->{letters}"'
            )
        src_letters = letters
    g.src_letters, g.letters = src_letters, letters or src_letters
    g.src_characters, g.characters = characters(g.src_letters), characters(g.letters)
    g.ndim = len(g.letters) or src.ndim
    for i in range(g.ndim):
        g.src_axis[i] = position(g.src_characters, g.characters[i]) if g.letters else i
    for i in range(src.ndim):
        g.result_axis[i] = position(g.characters, g.src_characters[i]) if g.letters else i
    g.side_axis[0], g.side_axis[1] = position(g.src_characters, c"H"), position(g.src_characters, c"W")
    # A blocked axis in the pattern is checked against the Tensor each time.
    return g if src_named.block or out_named.block else remember(known, pattern, g)


cdef int check_pad_keys(object pad) except -1:
    if not isinstance(pad, (dict, Mapping)):
        raise TypeError(f'pad must be a dict such as {{"H": (top, bottom)}}, not {type(pad).__name__}')
    for letter in pad:
        if not isinstance(letter, str):
            raise TypeError(f'pad has the key {letter!r}, but its keys must be axis letters, such as "H"')
    return 0


cdef int read_border(object pair, object letter, rs_axis* axis) except -1:
    if (type(pair) is tuple or type(pair) is list) and len(pair) == 2:
        if is_plain_integer(pair[0], &axis.before) and is_plain_integer(pair[1], &axis.after):
            if axis.before >= 0 and axis.after >= 0:
                return 0
    if not hasattr(pair, "__len__"):
        raise TypeError(f'pad["{letter}"] must be a sequence (before, after), not {type(pair).__name__}')
    pair = integers(pair, f'pad["{letter}"]', 0)
    if len(pair) != 2:
        raise ValueError(f'pad["{letter}"] is {pair}, but must be (before, after)')
    axis.before, axis.after = pair
    return 0


@cython.no_gc
cdef class Geometry:
    """How the result's axes come from the source's. It does not depend on their lengths, and never changes."""

    cdef str src_letters, letters
    cdef const char* src_characters
    cdef const char* characters
    cdef int ndim
    cdef int src_axis[MAX_RANK]  # for each axis of the result, the source's; -1 if it is added
    cdef int result_axis[MAX_RANK]  # the inverse; -1 if it is dropped
    cdef int side_axis[2]  # where H and W are in the source; -1 if it lacks one
    cdef bint both_named
    # What it was worked out for, besides the pattern:
    cdef str src_own, out_own
    cdef int src_ndim, out_ndim

    cdef int find_lengths(self, const View* src, rs_request* request) except -1:
        """Begins the request. The result's item size and both sides' strides are still to be set."""
        for i in range(src.ndim):
            if self.result_axis[i] < 0 and src.shape[i] != 1:
                raise ValueError(
                    f'"{self.src_letters}->{self.letters}" drops axis {self.src_letters[i]}, which must have length 1, '
                    f"but has length {src.shape[i]}"
                )
        rs_request_begin(request, self.ndim, src.element.size, 0)
        for i in range(self.ndim):
            request.axis[i].length = src.shape[self.src_axis[i]] if self.src_axis[i] >= 0 else 1
            request.axis[i].before = request.axis[i].after = 0
        return 0

    cdef int add_pad(self, object pad, rs_request* request) except -1:
        cdef rs_axis* axis
        cdef int64_t length = 0
        check_pad_keys(pad)
        for letter, pair in pad.items():
            axis = &request.axis[find_axis(letter, self.characters, self.ndim, "pad")]
            read_border(pair, letter, axis)
            if add_overflows(axis.before, axis.length, &length) or add_overflows(length, axis.after, &length):
                integer(<object>axis.before + axis.length + axis.after, f"the padded length of axis {letter}")
        return 0

    cdef int check_out_shape(self, const View* src, const rs_request* request, const View* out) except -1:
        cdef bint same = out.ndim == self.ndim
        for i in range(self.ndim):
            same = same and out.shape[i] == rs_full_length(&request.axis[i])
        if same:
            return 0
        shape = tuple([rs_full_length(&request.axis[i]) for i in range(self.ndim)])
        how = 'to reorder axes, name both sides, as in "HWC->CHW"'
        if self.both_named:
            how = f'"{self.src_letters}->{self.letters}" of {shape_of(src)}'
        cdef int axis = position(self.characters, c"C")
        advice = DROP_ALPHA if out.ndim == self.ndim and axis >= 0 and (shape[axis], out.shape[axis]) == (4, 3) else ""
        raise ValueError(f"out has shape {shape_of(out)}, but the result has shape {shape} ({how}){advice}")
