# What a `Yuv` holds: three planes in someone else's memory, a view of them, and a matrix.
# It gets Holder and arrays from buffer.pxi, read_index from selection.pxi, lay_out_frame from formats.pxi, and what it
# needs for PyAV from av_frame.pxi. planes.pxi makes arrays of its planes.

cdef tuple STANDARDS = ("bt601", "bt709", "bt2020")  # by rs_standard

# By name and full range: the rs_standard, black, and the gains y, rv, gu, gv and bu in units of 2^-20. Limited-range
# BT.601 has OpenCV's; the others are their standard's, rounded once.
cdef dict MATRICES = {
    ("bt601", False): (0, 16, 1220542, 1673527, -409993, -852492, 2116026),
    ("bt709", False): (1, 16, 1220945, 1879825, -223607, -558796, 2215014),
    ("bt2020", False): (2, 16, 1220945, 1760217, -196426, -682019, 2245811),
    ("bt601", True): (0, 0, 1048576, 1470104, -360853, -748826, 1858077),
    ("bt709", True): (1, 0, 1048576, 1651297, -196424, -490864, 1945738),
    ("bt2020", True): (2, 0, 1048576, 1546230, -172546, -599107, 1972791),
}


cdef Yuv new_frame(type kind):
    return new_instance(Yuv, kind)


cdef inline Element sample_of(const rs_yuv* yuv) noexcept:
    return numpy_element(cnp.NPY_UINT16 if yuv.extra_bits else cnp.NPY_UINT8)


cdef void view_of_samples(const rs_yuv* yuv, int plane, View* view) noexcept:
    """The samples of one plane that a view needs, in the plane's order. The view is not empty."""
    view.data, view.element = <char*>yuv.plane[plane].data, sample_of(yuv)
    view.ndim, view.block_axis = 2, -1
    for side in range(2):
        samples = rs_samples_of_view(yuv, plane, side)
        view.shape[side], view.strides[side] = samples.end - samples.first, yuv.plane[plane].step[side]
        view.data += samples.first * view.strides[side]


cdef void move_samples(rs_yuv* yuv, int plane, const View* view) noexcept:
    """The inverse: those samples now lie in `view`."""
    yuv.plane[plane].data = <const uint8_t*>view.data
    for side in range(2):
        yuv.plane[plane].step[side] = view.strides[side]
        yuv.plane[plane].data -= rs_samples_of_view(yuv, plane, side).first * view.strides[side]


cdef void mirror(rs_yuv* yuv, int side) noexcept:
    yuv.first[side] += max(yuv.length[side] - 1, 0) * yuv.step[side]
    yuv.step[side] = -yuv.step[side]


cdef inline void swap(int64_t* pair) noexcept:
    pair[0], pair[1] = pair[1], pair[0]


cdef void transpose(rs_yuv* yuv) noexcept:
    swap(yuv.first)
    swap(yuv.step)
    swap(yuv.length)
    swap(yuv.size)
    yuv.transposed = not yuv.transposed
    swap(yuv.interlaced_chroma)
    yuv.shift[0], yuv.shift[1] = yuv.shift[1], yuv.shift[0]
    for k in range(3):
        swap(yuv.plane[k].step)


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
        frame.origin = FROM_PLANES
        for k in range(2):
            plane = planes[k + 1]
            frame.frozen_chroma[k] = plane.frozen
        return frame

    @classmethod
    def from_av(cls, frame, *, upright=True, writable=False):
        """A PyAV `VideoFrame` in its own memory, with its depth, matrix, range and fields.

        It is rotated and mirrored as its display matrix says, unless `upright` is false. A decoded frame is
        read-only, since its decoder may still need the pixels. `writable` first gives a shared frame its own copy.
        """
        return open_av_frame(new_frame(cls), frame, read_flag(upright, "upright"), read_flag(writable, "writable"))

    cdef object held(self):
        owner = Holder.held(self)
        if self.av_location is not None and locate_av_plane(owner[0]) != self.av_location:
            refuse_moved_pixels()
        return owner

    cdef int begin(self, object matrix, object full_range) except -1:
        self.claim()
        full_range = read_flag(full_range, "full_range")
        gains = MATRICES.get((matrix.lower(), full_range)) if isinstance(matrix, str) else None
        if gains is None:
            raise ValueError(f'matrix is {matrix!r}, but must be "bt601", "bt709" or "bt2020"')
        cdef rs_matrix* m = &self.yuv.matrix
        self.yuv.standard, m.black, m.y, m.rv, m.gu, m.gv, m.bu = gains
        return 0

    cdef int finish(self, const int64_t* size, object owner, bint readonly) except -1:
        for axis in range(3):
            self.yuv.first[axis], self.yuv.step[axis], self.yuv.length[axis] = 0, 1, size[axis] if axis < 2 else 3
        for side in range(2):
            self.yuv.size[side] = size[side]
        self.frozen_chroma[0] = self.frozen_chroma[1] = readonly
        return self.keep(owner, readonly)

    cdef void describe(self, View* view) noexcept:
        """The shape and dtype of the frame as RGB, which lies nowhere."""
        view.data, view.element, view.ndim, view.block_axis = NULL, numpy_element(cnp.NPY_UINT8), 3, -1
        for axis in range(3):
            view.shape[axis], view.strides[axis] = self.yuv.length[axis], 0

    @property
    def shape(self):
        """That of the RGB image: (height, width, 3), unless channels are sliced off."""
        self.held()
        return as_tuple(self.yuv.length, 3)

    @property
    def luma(self):
        """The Y plane of this view, as it is stored: an array of (height, width) that shares the memory."""
        return array_of_plane(self, 0)

    @property
    def planes(self):
        """The Y, U and V of this view, each an array like `luma`. U and V have the samples that its pixels use."""
        if cuts_fields(&self.yuv):
            raise ValueError("this Yuv has only some rows of an interlaced frame, whose chroma is no range of rows")
        return array_of_plane(self, 0), array_of_plane(self, 1), array_of_plane(self, 2)

    @property
    def matrix(self):
        """The standard of its colours: "bt601", "bt709" or "bt2020"."""
        self.held()
        return STANDARDS[self.yuv.standard]

    @property
    def full_range(self):
        """Whether black is 0, not 16."""
        self.held()
        return self.yuv.matrix.black == 0

    @property
    def bits(self):
        """The bits of a sample, as `from_planes` takes them: 8 for bytes, and 16 for P010."""
        self.held()
        return 8 + self.yuv.extra_bits

    cdef Yuv same_view(self):
        owner = self.held()
        cdef Yuv view = new_frame(type(self))
        view.yuv, view.av_location = self.yuv, self.av_location
        view.origin, view.frozen_chroma = self.origin, self.frozen_chroma
        view.keep(owner, self.frozen)
        return view

    def rot90(self, k=1):
        """A view that is rotated `k` quarters counter-clockwise, as `np.rot90` rotates the RGB image."""
        cdef Yuv rotated = self.same_view()
        for _ in range(<int>(integer(k, "k") % 4)):
            mirror(&rotated.yuv, 1)
            transpose(&rotated.yuv)
        return rotated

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
        raise TypeError(
            "a Yuv has no RGB values in memory to view or move; convert(frame) computes them, and "
            "convert(rgb, out=frame) writes a frame from them"
        )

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
