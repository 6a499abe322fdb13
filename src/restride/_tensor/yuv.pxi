# What a `Yuv` holds: three planes in someone else's memory, a view of them, and a matrix.

# By name and full range: black, and the gains y, rv, gu, gv and bu in units of 2^-20. Limited-range BT.601 has
# OpenCV's; the others are their standard's, rounded once.
cdef dict MATRICES = {
    ("bt601", False): (16, 1220542, 1673527, -409993, -852492, 2116026),
    ("bt709", False): (16, 1220945, 1879825, -223607, -558796, 2215014),
    ("bt2020", False): (16, 1220945, 1760217, -196426, -682019, 2245811),
    ("bt601", True): (0, 1048576, 1470104, -360853, -748826, 1858077),
    ("bt709", True): (0, 1048576, 1651297, -196424, -490864, 1945738),
    ("bt2020", True): (0, 1048576, 1546230, -172546, -599107, 1972791),
}
cdef tuple NO_ARGUMENTS = ()


cdef Yuv new_frame(type kind):
    return (<PyTypeObject*>Yuv).tp_new(kind, <PyObject*>NO_ARGUMENTS, NULL)


cdef inline Element sample_of(const rs_yuv* yuv) noexcept:
    return numpy_element(cnp.NPY_UINT16 if yuv.extra_bits else cnp.NPY_UINT8)


cdef inline int64_t lowest_sample(const rs_yuv* yuv, int side) noexcept:
    return min(yuv.first[side], yuv.first[side] + (yuv.length[side] - 1) * yuv.step[side])


cdef void view_of_samples(const rs_yuv* yuv, int plane, View* view) noexcept:
    """The samples of one plane that a view needs, in the plane's order. The view is not empty."""
    cdef int64_t low
    cdef int shift
    view.data, view.element = <char*>yuv.plane[plane].data, sample_of(yuv)
    view.ndim, view.block_axis = 2, -1
    for side in range(2):
        low, shift = lowest_sample(yuv, side), yuv.shift[side] if plane else 0
        view.shape[side] = ((low + yuv.length[side] - 1) >> shift) - (low >> shift) + 1
        view.strides[side] = yuv.plane[plane].step[side]
        view.data += (low >> shift) * view.strides[side]


cdef void move_samples(rs_yuv* yuv, int plane, const View* view) noexcept:
    """The inverse: those samples now lie in `view`."""
    yuv.plane[plane].data = <const uint8_t*>view.data
    for side in range(2):
        yuv.plane[plane].step[side] = view.strides[side]
        yuv.plane[plane].data -= (lowest_sample(yuv, side) >> (yuv.shift[side] if plane else 0)) * view.strides[side]


cdef void rotate_once(rs_yuv* yuv) noexcept:
    """Mirrors the columns, and makes them the rows."""
    yuv.first[1] += max(yuv.length[1] - 1, 0) * yuv.step[1]
    yuv.first[0], yuv.first[1] = yuv.first[1], yuv.first[0]
    yuv.step[0], yuv.step[1] = -yuv.step[1], yuv.step[0]
    yuv.length[0], yuv.length[1] = yuv.length[1], yuv.length[0]
    yuv.shift[0], yuv.shift[1] = yuv.shift[1], yuv.shift[0]
    for k in range(3):
        yuv.plane[k].step[0], yuv.plane[k].step[1] = yuv.plane[k].step[1], yuv.plane[k].step[0]


cdef Tensor as_plane(object data, str name, int bits):
    cdef Tensor plane = Tensor(data if isinstance(data, Tensor) else as_array(data, name, False))
    if plane.view.element.type != (<int>RS_U8 if bits == 8 else <int>RS_U16) or plane.view.element.swapped:
        raise TypeError(
            f"{name} has dtype {dtype_of(&plane.view.element)}, but must hold {'uint8' if bits == 8 else 'uint16'}; "
            "planes of uint16 need bits, from 9 to 16, which is 16 for any depth whose bits lie at the top"
        )
    if plane.view.ndim != 2 or plane.view.block_axis >= 0:
        raise ValueError(f"{name} has shape {plane.shape}, but must have rows and columns, and no blocks")
    return plane


cdef tuple find_subsampling(tuple luma, tuple u, tuple v):
    height, width = luma
    rows, columns = (height + 1) // 2, (width + 1) // 2
    shifts = {(rows, columns): (1, 1), (rows, width): (1, 0), (height, columns): (0, 1), luma: (0, 0)}
    if u != v or u not in shifts:
        raise ValueError(
            f"y has shape {luma}, u {u} and v {v}, but u and v must both have one of {list(shifts)}, "
            "for 4:2:0, 4:4:0, 4:2:2 or 4:4:4"
        )
    return shifts[u]


cdef int place_av_plane(rs_yuv* yuv, int k, object stored, int first, int apart, const int64_t* sides) except -1:
    """In samples, Y, U or V starts at `first` in each row of PyAV's plane, and goes on by `apart`."""
    cdef int size = sample_of(yuv).size
    cdef int pitch = stored.line_size  # negative after a filter such as vflip
    cdef uintptr_t address = stored.buffer_ptr
    cdef int64_t last_row = (sides[0] - 1) >> (yuv.shift[0] if k else 0)
    cdef int64_t last_column = (sides[1] - 1) >> (yuv.shift[1] if k else 0)
    cdef int64_t needed = (first + last_column * apart + 1) * size
    if not address or abs(<int64_t>pitch) < needed:
        raise ValueError(f"frame has a plane of pitch {pitch} at {address:#x}, but a row needs {needed} bytes")
    cdef int64_t available = stored.buffer_size
    if available < needed or last_row > (available - needed) // abs(<int64_t>pitch):
        raise ValueError(f"frame has a plane of {available} bytes and pitch {pitch}, but needs {last_row + 1} rows")
    yuv.plane[k].data = <const uint8_t*>address + first * size
    yuv.plane[k].step[0], yuv.plane[k].step[1] = pitch, apart * size
    return 0


cdef int check_slices(tuple index) except -1:
    for item in index:
        if item is not Ellipsis and not isinstance(item, slice):
            raise TypeError(f"a Yuv takes only slices and ..., not {type(item).__name__}; convert gives its values")
        if item is not Ellipsis and item.step is not None and item.step != 1 and item.step != -1:
            raise ValueError(f"a slice of a Yuv has step {item.step}, but must have 1 or -1; to skip pixels, resize")
    return 0


cdef class Yuv(Holder):
    """Yuv(data, format, size=None, *, pitch=None, offsets=None, padded_height=None, matrix='bt601', full_range=False)
--

"""

    def __init__(
        self, data, format, size=None, *, pitch=None, offsets=None, padded_height=None, matrix="bt601", full_range=False
    ):
        cdef int64_t sides[2]
        self.begin(matrix, full_range)
        cdef cnp.ndarray array = lay_out_frame(data, format, size, pitch, offsets, padded_height, &self.yuv, sides)
        self.finish(sides, hold(array), not cnp.PyArray_ISWRITEABLE(array))

    @classmethod
    def from_planes(cls, y, u, v, *, bits=None, matrix="bt601", full_range=False):
        """A frame from three 2-D sources with any strides. Their shapes say how chroma is subsampled.

        They hold uint8; or uint16 with `bits`, from 9 to 16, at the bottom of each word.
        """
        cdef Yuv frame = new_frame(cls)
        cdef Tensor plane
        frame.begin(matrix, full_range)
        depth = 8 if bits is None else integer(bits, "bits")
        if not 8 <= depth <= 16:
            raise ValueError(f"bits is {depth}, but must be from 9 to 16 for uint16 planes, or 8")
        frame.yuv.extra_bits = depth - 8
        planes = as_plane(y, "y", depth), as_plane(u, "u", depth), as_plane(v, "v", depth)
        frame.yuv.shift[0], frame.yuv.shift[1] = find_subsampling(planes[0].shape, planes[1].shape, planes[2].shape)
        for k in range(3):
            plane = planes[k]
            frame.yuv.plane[k].data = <const uint8_t*>plane.view.data
            frame.yuv.plane[k].step[0], frame.yuv.plane[k].step[1] = plane.view.strides[0], plane.view.strides[1]
        plane = planes[0]
        frame.finish(plane.view.shape, planes, plane.frozen)
        return frame

    @classmethod
    def from_av(cls, frame):
        """A PyAV `VideoFrame` in its own memory, with its depth, matrix and range."""
        cdef Yuv view = new_frame(cls)
        cdef int64_t sides[2]
        stored, colorspace = getattr(frame, "planes", None), getattr(frame, "colorspace", None)
        if stored is None or colorspace is None:
            raise TypeError(f"frame must be an av.VideoFrame, of PyAV 12 or later, not {type(frame).__name__}")
        places, shifts, bits, matrix, full_range = describe_av_frame(frame.format.name, colorspace, frame.color_range)
        view.begin(matrix, full_range)
        view.yuv.shift[0], view.yuv.shift[1] = shifts
        view.yuv.extra_bits = bits - 8
        read_sides((frame.height, frame.width), sides)
        for k in range(3):
            index, first, apart = places[k]
            place_av_plane(&view.yuv, k, stored[index], first, apart, sides)
        view.finish(sides, stored, False)
        return view

    cdef int begin(self, object matrix, object full_range) except -1:
        self.claim()
        full_range = read_flag(full_range, "full_range")
        gains = MATRICES.get((matrix.lower(), full_range)) if isinstance(matrix, str) else None
        if gains is None:
            raise ValueError(f'matrix is {matrix!r}, but must be "bt601", "bt709" or "bt2020"')
        cdef rs_matrix* m = &self.yuv.matrix
        m.black, m.y, m.rv, m.gu, m.gv, m.bu = gains
        return 0

    cdef int finish(self, const int64_t* size, object owner, bint readonly) except -1:
        for axis in range(3):
            self.yuv.first[axis], self.yuv.step[axis], self.yuv.length[axis] = 0, 1, size[axis] if axis < 2 else 3
        return self.keep(owner, readonly)

    cdef void describe(self, View* view) noexcept:
        """The shape and dtype of the decoded frame, which lies nowhere."""
        view.data, view.element, view.ndim, view.block_axis = NULL, numpy_element(cnp.NPY_UINT8), 3, -1
        for axis in range(3):
            view.shape[axis], view.strides[axis] = self.yuv.length[axis], 0

    @property
    def shape(self):
        """That of the decoded frame: (height, width, 3), unless channels are sliced off."""
        self.held()
        return as_tuple(self.yuv.length, 3)

    @property
    def luma(self):
        """The Y plane of this view, as it is stored: an array of (height, width) that shares the memory."""
        cdef View view
        owner = self.held()
        self.describe(&view)
        view.ndim, view.data, view.element = 2, <char*>self.yuv.plane[0].data, sample_of(&self.yuv)
        for side in range(2):
            view.strides[side] = self.yuv.step[side] * self.yuv.plane[0].step[side]
            view.data += self.yuv.first[side] * self.yuv.plane[0].step[side]
        return array_of_view(&view, owner, self.frozen)

    cdef Yuv same_view(self):
        owner = self.held()
        cdef Yuv view = new_frame(type(self))
        view.yuv = self.yuv
        view.keep(owner, self.frozen)
        return view

    def rot90(self, k=1):
        """A view that is turned `k` quarters counter-clockwise, as `np.rot90` turns the decoded image."""
        cdef Yuv turned = self.same_view()
        for _ in range(<int>(integer(k, "k") % 4)):
            rotate_once(&turned.yuv)
        return turned

    def __getitem__(self, index):
        cdef View view
        cdef Selection selection
        cdef tuple items = tuple(index) if isinstance(index, tuple) else (index,)
        cdef Yuv part = self.same_view()
        check_slices(items)
        self.describe(&view)
        read_index(items, &view, &selection)
        for axis in range(3):
            part.yuv.first[axis] += selection.start[axis] * self.yuv.step[axis]
            part.yuv.step[axis] *= selection.step[axis]
            part.yuv.length[axis] = selection.count[axis]
        return part

    def __array__(self, dtype=None, copy=None):
        raise TypeError("a Yuv has no RGB values in memory to view or move; convert(frame) decodes them")

    def __reduce__(self):
        raise TypeError("a Yuv is a view and does not pickle; send its bytes, or share its memory")

    def __repr__(self):
        subsampling = ("4:4:4", "4:2:2", "4:4:0", "4:2:0")[2 * self.yuv.shift[0] + self.yuv.shift[1]]
        depth = f", {8 + self.yuv.extra_bits} bits" if self.yuv.extra_bits else ""
        try:
            if self.owner is not None:
                return f"<{type(self).__name__} {self.shape}, {subsampling}{depth}>"
        except ValueError:
            if self.owner is not None:  # else another thread released it meanwhile
                raise
        return f"<{type(self).__name__}, released>"
