# `resize` and `boxes`: a canvas that the core's resizer makes.

@cython.no_gc
@cython.internal
cdef class Resizing(Canvas):
    cdef Resize resize
    cdef rs_resizing producer
    cdef bytes placements  # what the producer's `sides` point to
    cdef int64_t size[2]  # of the canvas
    cdef object float_fill

    cdef int choose_method(self, const View* src) except -1:
        cdef int family = self.resize.how.family
        cdef int channels_axis = position(self.geometry.src_characters, c"C")
        self.producer.producer, self.producer.method = RESIZER[0], self.resize.how
        self.producer.opencv_channels = src.shape[channels_axis] if channels_axis >= 0 else 1
        self.image_op.producer = &self.producer.producer
        if family == RS_TORCH and src.element.type != RS_U8:
            self.producer.method.family = RS_FLOAT_TORCH
        if self.producer.method.family in (RS_FLOAT_LINEAR, RS_FLOAT_TORCH):
            if value_type(&src.element) < 0:
                raise TypeError(
                    f'src has dtype {dtype_of(&src.element)}, which "{self.resize.name}" cannot read as float32; '
                    'cast it first, or use "opencv-nearest" or "pillow-nearest", which take any dtype'
                )
            self.producer.type = <rs_type>value_type(&src.element)
            self.view.element = numpy_element(cnp.NPY_FLOAT32)
        elif family != RS_OPENCV_NEAREST and family != RS_PILLOW_NEAREST and src.element.type != RS_U8:
            raise TypeError(
                f'src has dtype {dtype_of(&src.element)}, but "{self.resize.name}" reads only uint8; '
                'use "torch-bilinear", "torch-bicubic" or "torch-lanczos", which antialias in float32; "linear", '
                'which does not; or "opencv-nearest" or "pillow-nearest", which take any dtype'
            )
        return 0

    cdef int place(self, cnp.ndarray boxes) except -1:
        """Finds where each box lies on its canvas; or with None, the whole source."""
        cdef const double* box
        self.items = 1 if boxes is None else cnp.PyArray_DIM(boxes, 0)
        self.placements = PyBytes_FromStringAndSize(NULL, 2 * self.items * sizeof(rs_box_side))
        cdef rs_box_side* sides = <rs_box_side*><char*>self.placements
        self.producer.sides = sides
        self.size = self.resize.canvas
        for row in range(self.items):
            for side in range(2):
                sides[side] = rs_box_side(0, self.image_op.image.length[side], 0, 0)
                if boxes is not None:
                    box = <const double*>cnp.PyArray_GETPTR2(boxes, row, side == RS_VERTICAL)
                    sides[side] = rs_box_side(<int64_t>box[0], <int64_t>(box[2] - box[0]), 0, 0)
            hear_signals(row)
            try:
                self.resize.place_box(sides, self.size)
            except ValueError as error:
                if boxes is None:
                    raise
                raise ValueError(f"boxes[{row}] is {boxes[row].astype(np.int64).tolist()}: {error}") from None
            sides += 2
        return 0

    cdef int fit_values(self, Work* work, int scaled_axis, bytes fill, const View* src) except -1:
        """On the border, the fill has the canvas's type."""
        Canvas.fit_values(self, work, scaled_axis, fill, src)
        if fill is None or same_dtype(&self.view.element, &src.element):
            return 0
        values = np.frombuffer(fill, dtype_of(&src.element))
        self.float_fill = widened(values) if src.element.type == RS_BF16 else as_float32(values)
        work.operands.border = <const uint8_t*>cnp.PyArray_DATA(self.float_fill)
        work.request.border_stride = sizeof(float)
        return 0

    cdef bint only_places(self, const View* src) noexcept:
        """Whether the source keeps its size and its type, and lies whole on the canvas, as in many letterboxes."""
        cdef rs_box_side box
        if self.image_op.item_axis != RS_NO_AXIS or self.image_op.image.yuv != NULL:
            return False
        for side in range(2):
            box = self.producer.sides[side]
            if box.scaled != box.length or not 0 <= box.corner <= self.size[side] - box.length:
                return False
            if self.image_op.side_axis[side] == RS_NO_AXIS:
                return False
        return same_dtype(&self.view.element, &src.element)

    cdef int write(self, Work* work, const View* src, const View* result) except -1:
        cdef rs_box_side box
        if not self.only_places(src):
            return Canvas.write(self, work, src, result)
        for side in range(2):
            box = self.producer.sides[side]
            rs_keep_interior(&work.request.axis[self.image_op.side_axis[side]], box.corner, box.length)
        return run_views(work, src, self.geometry.src_axis, result, 0)


cdef Canvas open_resizing(object resize, object boxes, Geometry geometry, object source, const View* src, Yuv frame):
    """`src` is the view of `source`."""
    if resize is None:
        raise ValueError('boxes needs resize, such as Resize((112, 112), "opencv-linear"), to give them one size')
    cdef Resizing self = Resizing.__new__(Resizing)
    self.resize = as_resize(resize)
    self.begin(geometry, src, frame, "resize")
    self.choose_method(src)
    if self.resize.how.family != RS_OPENCV_NEAREST and self.resize.how.family != RS_PILLOW_NEAREST:
        check_no_palette(source, self.resize.name)
    if boxes is not None:
        if self.resize.border_multiple:
            raise ValueError("with multiple, each box would have a size of its own; leave it out, or resize each alone")
        self.find_item_axis(src, "boxes gives an image for each box", "boxes are cut")
    self.place(None if boxes is None else read_boxes(boxes))
    self.set_size(self.size)
    return self
