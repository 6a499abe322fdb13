# What a `Resize` holds, and where it places a source on the result.
# Its readers of arguments come from arguments.pxi and boxes.pxi.

cdef dict FILTERS = {"bilinear": RS_TRIANGLE, "bicubic": RS_CUBIC, "lanczos": RS_LANCZOS, "box": RS_BOX}
cdef dict METHODS = {
    "opencv-linear": (RS_OPENCV_LINEAR, 0), "opencv-area": (RS_OPENCV_AREA, 0),
    "opencv-nearest": (RS_OPENCV_NEAREST, 0),
    **{f"pillow-{name}": (RS_PILLOW, shape) for name, shape in FILTERS.items()},
    "pillow-nearest": (RS_PILLOW_NEAREST, 0),
    **{f"pillow12-{name}": (RS_PILLOW_12, shape) for name, shape in FILTERS.items()},
    **{f"torch-{name}": (RS_TORCH, shape) for name, shape in FILTERS.items() if name != "box"},
    "linear": (RS_FLOAT_LINEAR, 0), "fast-linear": (RS_FAST_LINEAR, 0),
}
cdef str WHO_USES_WHICH = (
    'Use the library that the model was trained with: "opencv-linear" for Ultralytics YOLO, PaddleOCR and SCRFD; '
    '"pillow-bilinear" or "pillow-bicubic" for timm, torchvision on PIL images and Hugging Face (resample 2 or 3), '
    'or their "pillow12-" forms if it predates Pillow 13; '
    '"torch-bilinear" or "torch-bicubic" for torchvision.transforms.v2 on uint8 tensors; '
    '"linear" for soft masks and logits; "opencv-nearest" for labels, and for depth with holes; '
    '"fast-linear" where speed matters more than exact bytes. '
    "For timm, open_clip and Hugging Face, ImageProcessor.from_config reads the model's own configuration"
)
cdef str NOT_A_WARP = (
    '"opencv4-linear" is for a Warp; a resize has the same bytes in OpenCV 4 and 5, as "opencv-linear"'
)
cdef tuple FITS = ("stretch", "pad", "crop")
cdef tuple ANCHORS = ("center", "center-even", "top-left")


cdef int read_box(object fit, rs_box_side* box) except -1:
    cdef tuple edges = integers(fit, "fit", None, 32)
    if len(edges) != 4:
        raise ValueError(f"fit is {edges}, but a box must be (x0, y0, x1, y1)")
    x0, y0, x1, y1 = edges
    if min(x1 - x0, y1 - y0) < 1 or max(x1 - x0, y1 - y0) > LONGEST_SIDE:
        raise ValueError(f"fit is {edges}, but each side of the box (x0, y0, x1, y1) must be from 1 to {LONGEST_SIDE}")
    box[<int>RS_VERTICAL].corner, box[<int>RS_VERTICAL].scaled = y0, y1 - y0
    box[<int>RS_HORIZONTAL].corner, box[<int>RS_HORIZONTAL].scaled = x0, x1 - x0
    return 0


cdef void scale_to_fit(const int64_t* canvas, bint upscale, rs_box_side* placed) noexcept:
    """As Ultralytics does, in float64."""
    cdef rs_fpmode mode = rs_fpmode_enter()
    cdef double ratio = min(<double>canvas[0] / placed[0].length, <double>canvas[1] / placed[1].length)
    if not upscale:
        ratio = min(ratio, 1.0)
    for side in range(2):
        placed[side].scaled = max(<int64_t>rint(placed[side].length * ratio), 1)
    rs_fpmode_leave(mode)


cdef void scale_by_side(int side, int64_t scaled, rs_box_side* placed) noexcept:
    """One side gets that length, and the other is rounded down."""
    placed[side].scaled = scaled
    placed[1 - side].scaled = placed[1 - side].length * scaled // placed[side].length


cdef int64_t corner_for(int64_t spare, Anchor anchor) noexcept:
    cdef int64_t half = spare // 2  # towards zero, as in C
    if anchor == CENTER_EVEN and spare % 2 and half % 2:
        return spare - half
    return 0 if anchor == TOP_LEFT else half


@cython.no_gc
cdef class Resize:
    """Resize(size, method, *, fit='stretch', edge=None, anchor='center', multiple=None, upscale=True)
--

"""

    def __init__(self, size, method=None, *, fit="stretch", edge=None, anchor="center", multiple=None, upscale=True):
        cdef int64_t canvas[2]
        cdef rs_box_side box[2]
        box[0] = box[1] = rs_box_side(0, 0, 0, 0)
        if self.name is not None:  # this error comes before any argument's; the lock below settles a race
            refuse_change(self)
        read_size(size, "size", canvas)
        if not isinstance(method, str) or method not in METHODS:
            error = ValueError if isinstance(method, str) else TypeError
            given = "is missing, and" if method is None else f"is {method!r}, but"
            advice = NOT_A_WARP if isinstance(method, str) and method.startswith("opencv4") else WHO_USES_WHICH
            raise error(f"method {given} must be one of {listing(METHODS)}. {advice}")
        name = str.__str__(method)  # an enum member's value, where str() gives its name
        family, shape = METHODS[method]
        if not isinstance(fit, str):
            read_box(fit, box)
        elif fit not in FITS:
            raise ValueError(f"fit is {fit!r}, but must be {listing(FITS)} or a box (x0, y0, x1, y1)")
        cdef Fit fitting = <Fit><int>FITS.index(fit) if isinstance(fit, str) else BOX
        cdef int64_t shorter_side = 0 if edge is None else integer(edge, "edge", 1)
        if edge is not None and fitting != CROP:
            raise ValueError(f'edge is {edge}, which needs fit="crop", but fit is {fit!r}')
        if shorter_side > LONGEST_SIDE:
            raise ValueError(f"edge is {edge}, but must be from 1 to {LONGEST_SIDE}")
        if not isinstance(anchor, str) or anchor not in ANCHORS:
            raise ValueError(f"anchor is {anchor!r}, but must be one of {listing(ANCHORS)}")
        cdef Anchor anchoring = <Anchor><int>ANCHORS.index(anchor)
        cdef int64_t border_multiple = 0 if multiple is None else integer(multiple, "multiple", 1)
        cdef bint never_grows = not read_flag(upscale, "upscale")
        if fitting != PAD and (border_multiple or never_grows):
            given = f"multiple is {multiple}" if border_multiple else "upscale is False"
            raise ValueError(f'{given}, which needs fit="pad", but fit is {fit!r}')
        with cython.critical_section(self):
            if self.name is not None:
                refuse_change(self)
            self.canvas, self.box, self.how = canvas, box, rs_method(family, shape)
            self.fitting, self.anchoring, self.shorter_side = fitting, anchoring, shorter_side
            self.border_multiple, self.never_grows = border_multiple, never_grows
            self.name = name

    @property
    def size(self):
        """The result's (height, width); or with `multiple`, the most that it may be."""
        return as_resize(self).canvas[0], self.canvas[1]

    @property
    def method(self):
        """The library and filter whose bytes it gives."""
        return as_resize(self).name

    @property
    def fit(self):
        """How the source is scaled: "stretch", "pad", "crop", or to a box (x0, y0, x1, y1)."""
        return box_of(self.box) if self.fitting == BOX else FITS[<int>self.fitting]

    @property
    def edge(self):
        """What the shorter side is scaled to before a crop; or None."""
        return <object>self.shorter_side if self.shorter_side else None

    @property
    def anchor(self):
        """Where a "pad" or "crop" lies: "center", "center-even" or "top-left"."""
        return ANCHORS[<int>self.anchoring]

    @property
    def multiple(self):
        """The border of a "pad" shrinks by whole multiples of this; or None."""
        return <object>self.border_multiple if self.border_multiple else None

    @property
    def upscale(self):
        """Whether a "pad" enlarges a source that is smaller than `size`."""
        return not self.never_grows

    cdef int place_box(self, rs_box_side* placed, int64_t* size) except -1:
        """From both sides' `length`, finds what they are scaled to, where they lie, and the result's `size`."""
        cdef const int64_t* canvas = self.canvas
        cdef int64_t spare
        cdef int side
        if self.fitting == PAD:
            scale_to_fit(canvas, not self.never_grows, placed)
        elif self.shorter_side:
            scale_by_side(placed[1].length < placed[0].length, self.shorter_side, placed)
        elif self.fitting == CROP:
            side = canvas[1] * placed[0].length > canvas[0] * placed[1].length
            scale_by_side(side, canvas[side], placed)
        for side in range(2):
            if self.fitting == STRETCH:
                placed[side].scaled = canvas[side]
            spare = canvas[side] - placed[side].scaled
            if self.border_multiple:
                spare %= self.border_multiple
            size[side], placed[side].corner = placed[side].scaled + spare, corner_for(spare, self.anchoring)
            if self.fitting == BOX:
                placed[side].scaled, placed[side].corner = self.box[side].scaled, self.box[side].corner
        if max(placed[0].scaled, placed[1].scaled) > LONGEST_SIDE:
            raise ValueError(
                f"{self} scales a source of {placed[0].length} x {placed[1].length} "
                f"to {placed[0].scaled} x {placed[1].scaled}, but a side may be {LONGEST_SIDE} at most"
            )
        return 0

    def result_size(self, source_size):
        """The result's (height, width) for a source, or for its (height, width). It is `size` without a `multiple`."""
        cdef rs_box_side placed[2]
        return place_source(as_resize(self), source_size, placed)

    def place(self, source_size):
        """The box (x0, y0, x1, y1) of the result that a source is scaled to. Pass it, or its (height, width)."""
        cdef rs_box_side placed[2]
        place_source(as_resize(self), source_size, placed)
        return box_of(placed)

    def to_source(self, points, source_size=None, *, boxes=None, clip=None):
        """Maps points (..., 2) or boxes (..., 4) from the result back into a source, as a new float32 array.

        Pass the source itself, or its (height, width); the coordinates are clipped to it unless `clip` is false. Or
        pass the K `boxes` that `convert` cut out, for points of shape (K, ..., 2); those are not clipped.
        """
        cdef rs_box_side whole[2]
        if (source_size is None) == (boxes is None):
            raise TypeError("to_source needs either the source, or the boxes that were cut from it")
        cdef bint clips = boxes is None if clip is None else read_flag(clip, "clip")
        if clips and boxes is not None:
            raise ValueError("clip needs the source's size, which boxes does not tell; use np.clip on the result")
        cdef const rs_box_side* placed = whole
        cdef Py_ssize_t count = 1
        cdef bytes sides = None if boxes is None else read_boxes(boxes)
        if sides is None:
            place_source(as_resize(self), source_size, whole)
        else:
            place_boxes(as_resize(self), sides)
            placed, count = <const rs_box_side*><const char*>sides, count_boxes(sides)
        cdef cnp.ndarray mapped = read_coordinates(points, -1 if sides is None else count)
        cdef Py_ssize_t each = cnp.PyArray_SIZE(mapped) // max(count, 1)
        cdef float* coordinates = <float*>cnp.PyArray_DATA(mapped)
        cdef rs_fpmode mode = rs_fpmode_enter()
        for row in range(count):
            map_back(coordinates + row * each, each, 0, &placed[2 * row + <int>RS_HORIZONTAL], clips)
            map_back(coordinates + row * each, each, 1, &placed[2 * row + <int>RS_VERTICAL], clips)
        rs_fpmode_leave(mode)
        return mapped


cdef cnp.ndarray read_coordinates(object points, Py_ssize_t rows):
    """A dense float32 copy of points or boxes. Unless `rows` is -1, that is the length of their first axis."""
    cdef cnp.ndarray given = real_array(points, "points")
    _owner = hold(given)
    cdef int ndim = cnp.PyArray_NDIM(given)
    cdef bint no_points = ndim == 1 and cnp.PyArray_DIM(given, 0) == 0 and rows <= 0  # as in an empty list
    if not no_points and (not ndim or cnp.PyArray_DIM(given, ndim - 1) not in (2, 4)):
        raise ValueError(
            f"points has shape {(<object>given).shape}, but its last axis must be x, y or x0, y0, x1, y1; slice those "
            "out, as in rows[:, :4], and reshape keypoints to (K, P, 2)"
        )
    if not no_points and rows >= 0 and (ndim < 2 or cnp.PyArray_DIM(given, 0) != rows):
        raise ValueError(f"points has shape {(<object>given).shape}, but must be ({rows}, ..., 2): a row for each box")
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        return cnp.PyArray_FROM_OTF(given, cnp.NPY_FLOAT, NEW_DENSE_ARRAY)
    finally:
        rs_fpmode_leave(mode)


cdef void map_back(float* pairs, Py_ssize_t count, int member, const rs_box_side* placed, bint clips) noexcept:
    """Changes the first or the second member of each pair among `count` floats. A NaN stays one."""
    cdef float corner = <float>placed.corner, length = <float>placed.length, mapped
    cdef float scale = <float>(<double>placed.scaled / placed.length) if placed.scaled else 1
    cdef Py_ssize_t i
    for i in range(member, count, 2):
        mapped = (pairs[i] - corner) / scale if placed.scaled else 0
        if clips and mapped < 0:
            mapped = 0
        elif clips and mapped > length:
            mapped = length
        pairs[i] = mapped + <float>placed.start if placed.start else mapped


cdef tuple place_source(Resize resize, object source_size, rs_box_side* placed):
    """Gives the result's size."""
    cdef int64_t sides[2]
    read_source_size(source_size, sides)
    placed[0], placed[1] = rs_box_side(0, sides[0], 0, 0), rs_box_side(0, sides[1], 0, 0)
    resize.place_box(placed, sides)
    return sides[0], sides[1]


cdef tuple box_of(const rs_box_side* placed):
    cdef rs_box_side x = placed[<int>RS_HORIZONTAL], y = placed[<int>RS_VERTICAL]
    return x.corner, y.corner, x.corner + x.scaled, y.corner + y.scaled


cdef Resize as_resize(object resize):
    if not isinstance(resize, Resize):
        raise TypeError(
            f'resize must be a Resize, such as Resize((224, 224), "pillow-bilinear"), not {type(resize).__name__}'
        )
    if (<Resize>resize).name is None:
        refuse_uninitialised(resize)
    return <Resize>resize
