# A conversion whose source is a canvas: an image that one of the core's producers makes as the call goes.

cdef rs_spacing spacing_of(const View* view, int axis) noexcept:
    if axis < 0:
        return rs_spacing(0, 1)
    return rs_spacing(view.strides[axis], view.block if axis == view.block_axis else 1)


@cython.no_gc
@cython.internal
cdef class Canvas:
    """By itself, the decoded pixels of a Yuv. A subclass has another producer."""

    cdef Geometry geometry
    cdef int src_axis[2]  # of H and W
    cdef View view  # the source as if it were the canvas; only its shape and dtype count
    cdef str changed_by  # the argument that changes H and W, or None
    cdef Py_ssize_t items
    cdef rs_yuv yuv
    cdef rs_image_op image_op

    cdef int begin(self, Geometry g, const View* src, Yuv frame, str changed_by) except -1:
        """`frame` is the source if that is a Yuv; else None."""
        self.geometry, self.changed_by = g, changed_by
        self.view, self.items = src[0], 1
        self.image_op.producer = READING
        if frame is not None:
            self.yuv = frame.yuv
            self.image_op.image.yuv = &self.yuv
        self.image_op.image.fill = <const uint8_t*>zero.bytes
        self.image_op.fill_axis = self.image_op.item_axis = RS_NO_AXIS
        return self.find_sides(src)

    cdef int find_sides(self, const View* src) except -1:
        cdef Geometry g = self.geometry
        self.src_axis[<int>RS_VERTICAL] = position(g.src_characters, c"H")
        self.src_axis[<int>RS_HORIZONTAL] = position(g.src_characters, c"W")
        if min(self.src_axis[0], self.src_axis[1]) < 0:
            have = f'has axes "{g.src_letters}"' if g.src_letters else "has no letters"
            raise ValueError(f'{self.changed_by} needs axes named H and W, but src {have}; name them, as in "HWC->CHW"')
        for side in range(2):
            self.image_op.side_axis[side] = g.result_axis[self.src_axis[side]]
            self.image_op.image.length[side] = src.shape[self.src_axis[side]]
            if self.changed_by is not None and not 1 <= self.image_op.image.length[side] <= LONGEST_SIDE:
                raise ValueError(
                    f"src has shape {shape_of(src)}, but to be {self.changed_by.rstrip('e')}ed, "
                    f"its H and W must each be from 1 to {LONGEST_SIDE}"
                )
        return 0

    cdef void set_size(self, const int64_t* size) noexcept:
        for side in range(2):
            self.view.shape[self.src_axis[side]] = size[side]

    cdef int find_item_axis(self, const View* src, str gives, str are_cut) except -1:
        """Puts the items along axis N. The phrases start its two errors."""
        cdef Geometry g = self.geometry
        cdef int axis = position(g.characters, c"N")
        if axis < 0:
            raise ValueError(
                f'{gives}, but the result has axes "{g.letters}"; add N, as in "{g.src_letters}->N{g.letters}"'
            )
        if g.src_axis[axis] >= 0 and src.shape[g.src_axis[axis]] != 1:
            raise ValueError(
                f"{are_cut} from one image, but src has shape {shape_of(src)}, whose N is not 1; pass src[k:k + 1]"
            )
        self.image_op.item_axis = axis
        return 0

    cdef void count_items(self, rs_request* request) noexcept:
        if self.image_op.item_axis != RS_NO_AXIS:
            request.axis[self.image_op.item_axis].length = self.items

    cdef int fit_values(self, Work* work, int scaled_axis, bytes fill, const View* src) except -1:
        """Checks the source's per-axis scales, and takes the fill."""
        if self.changed_by is not None and scaled_axis in (self.src_axis[0], self.src_axis[1]):
            letter = self.geometry.src_letters[scaled_axis]
            raise ValueError(
                f"the source has a scale for each index of axis {letter}, which {self.changed_by} changes; "
                'dequantize first, and resize the result with "linear"'
            )
        if fill is not None:
            self.image_op.image.fill = <const uint8_t*><const char*>fill
            self.image_op.fill_axis = work.request.border_axis
        return 0

    cdef object keep_source_apart(self, View* src, const View* result):
        """As keep_apart, also for each plane of a frame."""
        cdef View samples
        if not count_elements(src):
            return None
        if self.image_op.image.yuv == NULL:
            return keep_apart(src, result)
        owners = []
        for plane in range(3):
            view_of_samples(&self.yuv, plane, &samples)
            owners.append(keep_apart(&samples, result))
            move_samples(&self.yuv, plane, &samples)
        return owners

    cdef int write(self, Work* work, const View* src, const View* result) except -1:
        cdef Geometry g = self.geometry
        self.image_op.image.data = <const uint8_t*>src.data
        self.image_op.image.itemsize = src.element.size
        for side in range(2):
            self.image_op.image.spacing[side] = spacing_of(src, self.src_axis[side])
        for axis in range(g.ndim):
            self.image_op.spacing[axis] = spacing_of(src, g.src_axis[axis])
            work.request.axis[axis].stride[0] = 0
        set_side(&work.request, RS_DST, result, NULL)
        work.operands.src, work.operands.dst = NULL, <uint8_t*>result.data
        return run(work, &self.image_op, 0)


cdef Canvas open_decoding(Geometry geometry, const View* src, Yuv frame):
    cdef Canvas self = Canvas.__new__(Canvas)
    self.begin(geometry, src, frame, None)
    return self
