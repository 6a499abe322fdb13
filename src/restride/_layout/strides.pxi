# From the ways in which vendors describe a buffer to strides and sizes.
# It gets checks from checks.pxi, dtypes from element.pxi, letters from axes.pxi, and sizes from layouts.pyx.

# A number for some of the axes.
cdef struct ByAxis:
    unsigned int given  # a bit for each axis
    int64_t value[MAX_RANK]


cdef inline bint is_mapping(object values) except -1:
    return isinstance(values, dict) or (not isinstance(values, (tuple, list)) and isinstance(values, Mapping))


cdef int read_each_axis(object values, str name, tuple shape, ByAxis* found) except -1:
    cdef tuple numbers = integers(values, name)
    if len(numbers) != len(shape):
        raise ValueError(f"{name} is {numbers}, but needs one entry for each axis of shape {shape}")
    for axis in range(len(shape)):
        found.given |= 1U << axis
        found.value[axis] = numbers[axis]
    return 0


cdef int read_some_axes(object values, str name, Axes names, int ndim, object least, ByAxis* found) except -1:
    cdef int axis
    if not is_mapping(values):
        raise TypeError(f'{name} must be a dict such as {{"H": 64}}, not {type(values).__name__}')
    for key, value in values.items():
        axis = find_axis(key, characters(names.letters), ndim, name)
        if not is_plain_integer(value, &found.value[axis]) or (least is not None and value < least):
            found.value[axis] = integer(value, f"{name}[{key!r}]", least)
        if found.given >> axis & 1:
            raise ValueError(f"{name} is {values}, which names an axis twice")
        found.given |= 1U << axis
    return 0


cdef int read_extents(const View* view, tuple shape, object padded_shape, ByAxis* extents) except -1:
    """How many strides long each axis is: its padded length, or its blocks."""
    extents.given = 0
    read_each_axis(shape if padded_shape is None else padded_shape, "padded_shape", shape, extents)
    for axis in range(view.ndim):
        if extents.value[axis] < view.shape[axis]:
            padded = as_tuple(extents.value, view.ndim)
            raise ValueError(f"padded_shape is {padded}, but must be at least shape {shape} on every axis")
    if view.block_axis >= 0:
        extents.value[view.block_axis] = count_blocks(view, extents.value[view.block_axis])
    return 0


cdef object fill_strides(View* view, const int64_t* extents, const ByAxis* strides, const ByAxis* align):
    """Each stride that is not given covers the axes inside it. Gives the most bytes that one axis takes.

    Sizes are Python integers here, since only those that end up as a stride need fit in 64 bits.
    """
    cdef int64_t multiple
    inner, most = view.element.size, 0
    if view.block:
        inner = integer(inner * <object>view.block, "the size of a block")
    for axis in reversed(range(view.ndim)):
        multiple = align.value[axis] if align.given >> axis & 1 else 1
        if strides.given >> axis & 1:
            stride = <object>strides.value[axis]
        else:
            stride = inner if multiple == 1 else inner + -inner % <object>multiple
        if not is_plain_integer(stride, &view.strides[axis]):
            integer(stride, f"the stride of axis {axis}")
        if view.strides[axis] % multiple:
            raise ValueError(f"strides gives axis {axis} {stride} bytes, but align wants a multiple of {multiple}")
        taken = stride * <object>extents[axis]
        most = max(most, taken)
        inner = max(inner, abs(taken)) if extents[axis] else 0
    return most


cdef int64_t find_span(const View* view, int64_t offset) except -1:
    cdef int64_t low = 0, high = 0
    if not count_elements(view):
        return 0
    find_reach(view, &low, &high)
    if offset + low < 0:
        strides = strides_of(view)
        raise ValueError(f"offset is {offset}, but strides {strides} reach back, so it must be at least {-low}")
    if add_overflows(offset, high, &high):
        refuse_size(view)
    return high


cdef class Layout:
    """Layout(shape, dtype, axes=None, *, strides=None, align=None, padded_shape=None, offset=0, nbytes=None)
--

"""

    def __init__(self, shape, dtype, axes=None, *, strides=None, align=None, padded_shape=None, offset=0, nbytes=None):
        cdef View view
        cdef ByAxis extents, given, multiples
        cdef tuple lengths = integers(shape, "shape", 0)
        read_dtype(dtype, &view.element, "the tensor")
        cdef Axes names = parse_axes(axes)
        if axes is not None and len(names.letters) != len(lengths):
            hint = "; shape follows the capitals, and counts elements, not blocks" if names.block else ""
            raise ValueError(f'axes "{axes}" names {len(names.letters)} axes, but shape is {lengths}{hint}')
        view.data, view.ndim = NULL, len(lengths)
        view.block_axis, view.block, view.first, view.step = names.block_axis, names.block, 0, 1
        for axis in range(view.ndim):
            view.shape[axis] = lengths[axis]
        read_extents(&view, lengths, padded_shape, &extents)

        given.given = multiples.given = 0
        if strides is not None and is_mapping(strides):
            read_some_axes(strides, "strides", names, view.ndim, None, &given)
        elif strides is not None:
            read_each_axis(strides, "strides", lengths, &given)
        if align is not None:
            read_some_axes(align, "align", names, view.ndim, 1, &multiples)
        padded_bytes = fill_strides(&view, extents.value, &given, &multiples)

        offset = integer(offset, "offset", 0)
        cdef int64_t span = find_span(&view, offset)
        cdef int64_t size = integer(max(span, offset + padded_bytes) if nbytes is None else nbytes, "nbytes")
        if size < span:
            raise ValueError(f"nbytes is {size}, but the elements span {span} bytes")
        # Everything is checked before self is touched, so that a refused layout cannot be used.
        with cython.critical_section(self):
            if self.names is None:
                self.view, self.start, self.end, self.size, self.names = view, offset, span, size, names
                return
        refuse_change(self)

    cdef const View* checked(self) except NULL:
        if self.names is None:
            refuse_uninitialised(self)
        return &self.view

    @property
    def shape(self):
        """The length of each axis, outermost first."""
        return shape_of(self.checked())

    @property
    def dtype(self):
        """The elements' NumPy dtype."""
        return dtype_of(&self.checked().element)

    @property
    def strides(self):
        """Bytes from one index of each axis to the next; for a blocked axis, from block to block."""
        return strides_of(self.checked())

    @property
    def offset(self):
        """Bytes from the start of the buffer to the first element."""
        self.checked()
        return self.start

    @property
    def span(self):
        """The fewest bytes that a buffer may have: they end with the last element."""
        self.checked()
        return self.end

    @property
    def axes(self):
        """The axis letters, with the suffix of a blocked axis; None if there are none."""
        self.checked()
        return self.names.text or None

    @property
    def nbytes(self):
        """The bytes to allocate, all padding included."""
        self.checked()
        return self.size

    def byte_offset(self, index):
        """Bytes from the start of the buffer to an element.

        `index` has an integer for each axis, and may have extra leading zeros.
        """
        cdef const View* view = self.checked()
        if not hasattr(index, "__len__"):
            index = (index,)
        return self.start + element_offset(view, without_leading_zeros(index, view.ndim))
