# `nms`.
#
# `Source` and the shared helpers are from arguments.pxi. All other names are from reductions.pyx's imports.

cdef double BOX_CYCLES = 60  # to sort a box, and compare it with a few others


cdef object open_numbers(object given, View* view, core.rs_tensor* source, str name):
    """As open_source, but it takes lists too, and converts a Tensor that is quantized or blocked."""
    if isinstance(given, (list, tuple, range)):
        given = array_of_sequence(given)
    elif isinstance(given, Tensor) and (quant_of(given) is not None or (<Tensor>given).view.block_axis >= 0):
        given = convert(given, dtype=None if quant_of(given) is None else np.float32)
    owner = open_source(given, view, name)
    if view.element.kind == c"f" and view.element.size > 8:
        owner = open_source(np.asarray(given).astype(np.float64), view, name)
    describe(view, source, name)
    return owner


cdef int check_one_each(const View* view, int64_t count, str name) except -1:
    if view.ndim != 1 or view.shape[0] != count:
        raise ValueError(f"{name} has shape {shape_of(view)}, but must have ({count},): one for each box")
    return 0


def nms(boxes, scores, *, iou, classes=None, top=None):
    """Non-maximum suppression: the int64 indices of the boxes that stay, best first.

    boxes:   rows of (x0, y0, x1, y1), read as float32.
    iou:     from 0 to 1. A box goes if its intersection over union with a better one that stays is greater.
    classes: whole numbers. Only boxes of one class suppress each other.
    top:     at most this many stay. It cuts the same result short.

    Of equal scores, the lower index is the better. An empty, inverted or NaN box is always kept, and never removes
    another. If several boxes, and more than half of all, are inverted, they are refused as likely (x, y, w, h).

    >>> nms([[0, 0, 4, 4], [0, 1, 4, 4], [8, 8, 9, 9]], [0.5, 0.9, 0.7], iou=0.45).tolist()
    [1, 2]
    """
    cdef core.rs_nms_request request
    cdef View box_view, score_view, class_view
    cdef int64_t* kept
    _box_owner = open_numbers(boxes, &box_view, &request.boxes, "boxes")
    _score_owner = open_numbers(scores, &score_view, &request.scores, "scores")
    cdef bint none = box_view.ndim >= 1 and box_view.shape[0] == 0
    if not none and (box_view.ndim != 2 or box_view.shape[1] != 4):
        hint = "; pass only those columns" if box_view.ndim == 2 and box_view.shape[1] > 4 else ""
        raise ValueError(f"boxes has shape {shape_of(&box_view)}, but must have (K, 4): rows of (x0, y0, x1, y1){hint}")
    cdef int64_t count = box_view.shape[0]
    check_one_each(&score_view, count, "scores")
    request.classes.data = NULL
    if classes is not None:
        _class_owner = open_numbers(classes, &class_view, &request.classes, "classes")
        check_one_each(&class_view, count, "classes")
    request.iou = read_number(iou, "iou")
    if not 0 <= request.iou <= 1:
        raise ValueError(f"iou is {iou}, but must be from 0 to 1")
    request.top, request.kept = read_top(top), NULL
    try:
        if not run_reduction(core.RS_NMS, &request, BOX_CYCLES * count):
            raise ValueError("classes must be whole numbers; are they the scores?")
        if request.inverted >= 2 and 2 * request.inverted > count:
            raise ValueError(
                f"{request.inverted} of the {count} boxes end before they begin, but boxes must be (x0, y0, x1, y1); "
                "if they are (x, y, w, h), pass np.hstack([b[:, :2], b[:, :2] + b[:, 2:]]), "
                "or where x and y are the centre, np.hstack([b[:, :2] - b[:, 2:] / 2, b[:, :2] + b[:, 2:] / 2])"
            )
        result = new_vector(request.count, cnp.NPY_INT64)
        kept = <int64_t*>cnp.PyArray_DATA(result)
        for i in range(request.count):
            kept[i] = request.kept[i].flat_index
    finally:
        free(request.kept)
    return result
