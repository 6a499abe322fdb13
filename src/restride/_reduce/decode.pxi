# The compiled halves of `BoxDecoder` and `Detections`, whose public classes are in _detect/.
# It uses Source, array_of_sequence, describe, read_dequantize and read_top of arguments.pxi.

cdef dict FORMATS = box_formats()


cdef class Detections:
    cdef public object source_size
    """The picture's (height, width)."""
    cdef public object boxes
    """float32 (K, 4) rows of (x0, y0, x1, y1), clipped to the picture."""
    cdef public object scores
    """K float32 probabilities, best first."""
    cdef public object classes
    """K int64 classes."""
    cdef public object keypoints
    """float32 (K, P, 2) points, not clipped; or None."""
    cdef public object keypoint_scores
    """float32 (K, P); or None."""
    cdef public object corners
    """float32 (K, 4, 2) corners of rotated boxes, not clipped; or None."""
    cdef public object masks
    """A list of K bool arrays, each of rows ceil(y0):ceil(y1) and columns ceil(x0):ceil(x1); or None."""


cdef double read_fraction(object value, str name, str advice) except -1:
    cdef double fraction = read_number(value, name)
    if not 0 <= fraction <= 1:
        raise ValueError(f"{name} is {value}, but must be from 0 to 1{advice}")
    return fraction


cdef object read_anchors(object anchors):
    """Gives the anchors as a new, dense float32 array."""
    centres = convert(array_of_sequence(anchors) if isinstance(anchors, (list, tuple)) else anchors, dtype=np.float32)
    if centres.ndim != 2 or centres.shape[1] != 2:
        raise ValueError(f"anchors has shape {centres.shape}, but must be (A, 2): each anchor's centre, in pixels")
    if not np.isfinite(centres).all():
        raise ValueError("anchors has a centre that is not finite")
    # No model has so many anchors, all inside its first pixel.
    if len(centres) > 64 and 0 < centres.min() and centres.max() < 1:
        raise ValueError("anchors has fractions, but must be in pixels; multiply them by the input's (width, height)")
    return centres


cdef object read_quants(object dequantize):
    if isinstance(dequantize, (list, tuple)):
        return tuple([as_quant(quant, "each entry of dequantize") for quant in dequantize])
    return as_quant(dequantize, "dequantize")


cdef int check_taken(str format, unsigned bit, str name) except -1:
    if not FORMATS[format][1] & bit:
        takers = [other for other, (_, takes) in FORMATS.items() if takes & bit]
        raise ValueError(f"the format {format!r} takes no {name}; only {takers} can")
    return 0


@cython.no_gc
cdef class BoxDecoder:
    """BoxDecoder(format, resize, *, classes, above=0.25, iou=0.7, top=300, by_class=True, normalized=False, \
logits=False, keypoints=0, rotated=False, anchors=None, dequantize=None)
--

"""

    cdef detect.rs_box_decoder settings
    cdef readonly str format
    """How the outputs hold the boxes. It is None until the decoder is built."""
    cdef readonly Resize resize
    """The Resize that makes the model's input."""
    cdef readonly object classes
    """How many classes the model has."""
    cdef readonly object above
    """The probability that a score must exceed."""
    cdef readonly object iou
    """The overlap above which the worse of two boxes goes."""
    cdef readonly object top
    """The most detections that an image gives; or None."""
    cdef readonly object by_class
    """Whether only boxes of one class suppress each other."""
    cdef readonly object normalized
    """Whether boxes and keypoints run from 0 to 1 of the input."""
    cdef readonly object logits
    """Whether the scores of 'dfl' come before their sigmoid."""
    cdef readonly object keypoints
    """How many keypoints each detection has."""
    cdef readonly object rotated
    """Whether the last channel is an angle."""
    cdef readonly object dequantize
    """One Quant for all the outputs, a tuple with an entry for each, or None."""
    cdef readonly object _centres  # the anchors, as the array that the core reads
    cdef type result_type

    def __init__(
        self, format, resize, *, classes, above=0.25, iou=0.7, top=300, by_class=True, normalized=False, logits=False,
        keypoints=0, rotated=False, anchors=None, dequantize=None,
    ):
        cdef detect.rs_box_decoder s
        if not isinstance(format, str) or format not in FORMATS:
            error = ValueError if isinstance(format, str) else TypeError
            raise error(f"format is {format!r}, but must be one of {list(FORMATS)}")
        name = str.__str__(format)
        s.format, takes = FORMATS[name]
        as_resize(resize)
        s.classes, s.keypoints = integer(classes, "classes", 1, 32), integer(keypoints, "keypoints", 0, 32)
        s.top, s.by_class, s.rotated = read_top(top), read_flag(by_class, "by_class"), read_flag(rotated, "rotated")
        s.normalized, s.logits = read_flag(normalized, "normalized"), read_flag(logits, "logits")
        cdef double least_score = read_fraction(above, "above", ": a probability, even for logits")
        cdef double overlap = read_fraction(iou, "iou", "")
        cdef rs_fpmode mode = rs_fpmode_enter()
        s.above, s.iou = <float>least_score, <float>overlap
        s.logit_above = detect.rs_logit_threshold(s.above)
        rs_fpmode_leave(mode)

        for given, bit, argument in (
            (s.normalized, detect.RS_TAKES_NORMALIZED, "normalized"), (s.rotated, detect.RS_TAKES_ROTATED, "rotated"),
            (s.logits, detect.RS_TAKES_LOGITS, "logits"), (s.keypoints, detect.RS_TAKES_KEYPOINTS, "keypoints"),
            (anchors is not None, detect.RS_TAKES_ANCHORS, "anchors"),
        ):
            if given:
                check_taken(name, bit, argument)
        if s.rotated and s.keypoints:
            raise ValueError("rotated boxes have no keypoints; pass only one of the two")
        if anchors is None and takes & detect.RS_TAKES_ANCHORS:
            raise ValueError(f"the format {name!r} needs anchors: the (A, 2) centres, in the input's pixels")
        centres = None if anchors is None else read_anchors(anchors)
        s.anchors = NULL if centres is None else <float*>cnp.PyArray_DATA(centres)
        s.anchor_count = 0 if centres is None else len(centres)
        quants, result_type = read_quants(dequantize), self._result_type
        # Decoders whose thresholds are the same as float32 are equal.
        above, iou = shortest((least_score, overlap))

        with cython.critical_section(self):
            if self.format is not None:
                refuse_change(self)
            self.settings, self.resize, self.result_type, self._centres = s, resize, result_type, centres
            self.classes, self.keypoints, self.above, self.iou = s.classes, s.keypoints, above, iou
            self.by_class, self.normalized, self.logits, self.rotated = s.by_class, s.normalized, s.logits, s.rotated
            self.top, self.dequantize = None if top is None else <object>s.top, quants
            self.format = name

    def __call__(self, outputs, source, *, tiles=None):
        cdef detect.rs_decode_request request
        cdef double cycles = 0
        if self.format is None:
            refuse_uninitialised(self)
        cdef bint listed = is_list_of_sources(source)
        if listed and tiles is not None:
            raise ValueError("tiles are cut from one source, but source is a list of them")
        request.decoder = &self.settings
        cdef bytes sides = place_sources(self.resize, source, listed, &request) if tiles is None else (
            place_tiles(self.resize, source, tiles, &request)
        )
        request.sides, request.images = <const rs_box_side*><const char*>sides, count_boxes(sides)
        cdef list opened = open_outputs(outputs, self.dequantize, &request, &cycles)
        # There is one result to spare, since the core needs one even for a call with no tiles.
        request.results = <detect.rs_image_result*>PyMem_Calloc(request.images + 1, sizeof(detect.rs_image_result))
        if request.results == NULL:
            raise MemoryError
        try:
            run_box_decoder(&request, cycles)
            if request.mistake.kind != detect.RS_NO_MISTAKE:
                raise ValueError(self.explain(&request, opened, listed))
            if not listed:
                return self.wrap(request.results, request.source_size[0], request.source_size[1])
            return [
                self.wrap(&request.results[n], request.sides[2 * n].length, request.sides[2 * n + 1].length)
                for n in range(request.images)
            ]
        finally:
            for n in range(request.images + 1):
                detect.rs_free_image_result(&request.results[n])
            PyMem_Free(request.results)

    cdef Detections wrap(self, detect.rs_image_result* result, int64_t height, int64_t width):
        cdef Detections found = new_instance(Detections, self.result_type)
        cdef cnp.npy_intp[3] shape = [result.count, 4, 2]
        found.source_size = height, width
        found.boxes = copy_to_array(result.boxes, 2, shape, cnp.NPY_FLOAT32)
        found.scores = copy_to_array(result.scores, 1, shape, cnp.NPY_FLOAT32)
        found.classes = copy_to_array(result.classes, 1, shape, cnp.NPY_INT64)
        if self.settings.rotated:
            found.corners = copy_to_array(result.points, 3, shape, cnp.NPY_FLOAT32)
        elif self.settings.keypoints:
            shape[1] = self.settings.keypoints
            found.keypoints = copy_to_array(result.points, 3, shape, cnp.NPY_FLOAT32)
            if result.point_scores:
                found.keypoint_scores = copy_to_array(result.point_scores, 2, shape, cnp.NPY_FLOAT32)
        elif result.masks:
            found.masks = [adopt_mask(&result.masks[k], &result.boxes[4 * k]) for k in range(result.count)]
        return found

    cdef str explain(self, const detect.rs_decode_request* request, list opened, bint listed):
        """The messages are in _detect/mistakes.py, where they add nothing to the time of the build."""
        from .._detect import mistakes

        kind, value = request.mistake.kind, request.mistake.value
        if kind == detect.RS_WRONG_SHAPES:
            given = [shape_of(&(<Source>output).view) for output in opened]
            expected = [
                as_tuple(request.expected[k].length, request.expected[k].rank) for k in range(request.expected_count)
            ]
            return mistakes.wrong_shapes(self, given, expected, as_tuple(request.canvas, 2))
        if kind == detect.RS_WRONG_BATCH:
            return mistakes.wrong_batch(int(value), request.images, listed, request.tiled)
        if kind == detect.RS_NOT_PLAIN_BOXES:
            return mistakes.NOT_PLAIN_BOXES
        if kind == detect.RS_SCORE_TOO_HIGH:
            return mistakes.score_too_high(self, value)
        if kind == detect.RS_UNKNOWN_CLASS:
            return mistakes.unknown_class(self, int(value))
        return mistakes.wrong_units(self, value)


# The call's arguments

cdef bint is_list_of_sources(object source) except -1:
    """A list or tuple of numbers is one source's size."""
    if not isinstance(source, (list, tuple)):
        return False
    cdef tuple items = tuple(source)  # which no other thread can change
    if not items:
        return True
    # The items of a torch tensor of sizes have no axes.
    return not (type(items[0]) is int or cnp.PyArray_IsAnyScalar(items[0]) or getattr(items[0], "ndim", None) == 0)


cdef bytes place_sources(Resize resize, object source, bint listed, detect.rs_decode_request* request):
    """Gives two rs_box_side for each source, and sets the request's sizes."""
    cdef int64_t canvas[2]
    cdef tuple sources = tuple(source) if listed else (source,)
    cdef bytes sides = PyBytes_FromStringAndSize(NULL, 2 * len(sources) * sizeof(rs_box_side))
    cdef rs_box_side* placed = <rs_box_side*><char*>sides
    request.tiled, request.canvas = False, resize.canvas
    for n in range(len(sources)):
        read_source_size(sources[n], request.source_size)
        for side in range(2):
            placed[2 * n + side] = rs_box_side(0, request.source_size[side], 0, 0)
        resize.place_box(&placed[2 * n], canvas)
        if n and (canvas[0] != request.canvas[0] or canvas[1] != request.canvas[1]):
            raise ValueError(
                f"with multiple, source 0 has an input of {as_tuple(request.canvas, 2)} and source {n} one of "
                f"{as_tuple(canvas, 2)}, so they are no batch; leave multiple out, or decode each alone"
            )
        request.canvas = canvas
    return sides


cdef bytes place_tiles(Resize resize, object source, object tiles, detect.rs_decode_request* request):
    """Gives two rs_box_side for each tile, and sets the request's sizes."""
    request.tiled, request.canvas = True, resize.canvas
    read_source_size(source, request.source_size)
    cdef bytes sides
    try:
        sides = read_boxes(tiles)
        place_boxes(resize, sides)
    except (TypeError, ValueError) as error:
        raise type(error)(f"tiles must be the boxes that convert cut out: {error}") from None
    return sides


cdef list open_outputs(object outputs, object dequantize, detect.rs_decode_request* request, double* cycles):
    """Gives a Source for each, which the request borrows. Adds what reading them takes to `cycles`."""
    if isinstance(outputs, dict):
        raise TypeError("outputs is a dict, but must be a list in the model's order, such as list(outputs.values())")
    cdef tuple given = tuple(outputs) if isinstance(outputs, (list, tuple)) else (outputs,)
    cdef bint each_has_own = type(dequantize) is tuple
    if not 1 <= len(given) <= detect.RS_MOST_OUTPUTS:
        raise ValueError(f"there are {len(given)} outputs, but a format has from 1 to {<int>detect.RS_MOST_OUTPUTS}")
    if each_has_own and len(<tuple>dequantize) != len(given):
        raise ValueError(f"there are {len(given)} outputs, but dequantize has {len(dequantize)} entries")
    cdef list opened = []
    cdef Source s
    cdef detect.rs_output* output
    request.output_count = len(given)
    for k in range(len(given)):
        s, output = Source.__new__(Source), &request.outputs[k]
        opened.append(s)
        s.owner = open_source(given[k], &s.view, "an output")
        s.letters = letters_of(given[k])
        s.characters, s.elements = characters(s.letters), count_elements(&s.view)
        describe(&s.view, &output.tensor, "an output")
        quant = (<tuple>dequantize)[k] if each_has_own else dequantize
        read_dequantize(s, given[k], quant, &output.tensor, "an output")
        if s.quant is None and not is_float(&s.view.element):
            raise TypeError(
                f"output {k} has dtype {dtype_of(&s.view.element)}, so it needs its Quant in dequantize, "
                "such as Quant.from_litert(details)"
            )
        output.has_letters = len(s.letters) == 4
        for i in range(4 if output.has_letters else 0):
            output.axis[i] = position(s.characters, (<const char*>"NCHW")[i])
            output.has_letters = output.has_letters and output.axis[i] >= 0
        cycles[0] += s.reading_cycles()
    return opened


# The call's results

cdef cnp.ndarray copy_to_array(const void* data, int ndim, cnp.npy_intp* shape, int dtype):
    cdef cnp.ndarray array = cnp.PyArray_EMPTY(ndim, shape, dtype, 0)
    cdef size_t size = cnp.PyArray_ITEMSIZE(array)
    for axis in range(ndim):
        size *= shape[axis]
    memcpy(cnp.PyArray_DATA(array), data, size)
    return array


cdef void free_mask(object capsule) noexcept:
    free(PyCapsule_GetPointer(capsule, NULL))


cdef cnp.ndarray adopt_mask(uint8_t** memory, const float* box):
    """Masks can be large, so their arrays take the core's memory over."""
    cdef detect.rs_range columns = detect.rs_mask_range(box, 0), rows = detect.rs_mask_range(box, 1)
    cdef cnp.npy_intp[2] shape = [rows.end - rows.first, columns.end - columns.first]
    cdef cnp.ndarray mask = cnp.PyArray_SimpleNewFromData(2, shape, cnp.NPY_BOOL, memory[0])
    owner = PyCapsule_New(memory[0], NULL, free_mask)
    memory[0] = NULL
    cnp.set_array_base(mask, owner)
    return mask
