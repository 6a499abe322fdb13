# Reads the boxes that `convert` cuts out and `Resize.to_source` maps back into.
# real_array and read_reals come from arguments.pxi, and Resize from placing.pxi.

cdef double FARTHEST = 2.0 ** 53  # up to which a float64 holds every whole number
cdef double OVERHANG = 0.25  # how far a box that is not clipped may leave the picture, as a part of its side


cdef inline bint is_read_in_place(cnp.ndarray table) noexcept:
    """The usual dtypes need no cast by NumPy, whose code would take long to load after a model has run."""
    cdef int size = cnp.PyArray_ITEMSIZE(table)
    cdef bint usual = (cnp.PyArray_ISSIGNED(table) or cnp.PyArray_ISFLOAT(table)) and (size == 4 or size == 8)
    return usual and cnp.PyArray_ISBEHAVED_RO(table)


cdef inline double edge_at(cnp.ndarray table, const char* address) noexcept:
    if cnp.PyArray_ITEMSIZE(table) == 4:
        return (<const float*>address)[0] if cnp.PyArray_ISFLOAT(table) else <double>(<const int32_t*>address)[0]
    return (<const double*>address)[0] if cnp.PyArray_ISFLOAT(table) else <double>(<const int64_t*>address)[0]


cdef str round_box(const double* edge, rs_box_side* box):
    """Rounds as Pillow's crop does, with halves to even. Gives what is wrong with the box, or None."""
    for i in range(4):
        if not fabs(edge[i]) <= FARTHEST:
            return "its edges must be finite, and within 2**53"
    if edge[2] < edge[0] or edge[3] < edge[1]:
        return "a box (x0, y0, x1, y1) needs x0 <= x1 and y0 <= y1; for (x, y, w, h), add x to w and y to h"
    for side in range(2):
        box[side] = rs_box_side(<int64_t>rint(edge[1 - side]), 0, 0, 0)
        box[side].length = <int64_t>rint(edge[3 - side]) - box[side].start
        if box[side].length > LONGEST_SIDE:
            return f"a side may be {LONGEST_SIDE} at most"
    return None


cdef inline bint lies_in_unit_square(const double* edge) noexcept:
    return min(edge[0], edge[1]) >= -OVERHANG and max(edge[2], edge[3]) <= 1 + OVERHANG


cdef inline bint has_fractional_area(const double* edge) noexcept:
    return edge[0] < edge[2] and edge[1] < edge[3] and (edge[2] - edge[0] != 1 or edge[3] - edge[1] != 1)


cdef bytes read_boxes(object boxes):
    """Gives two rs_box_side for each box, with their `start` and `length`. The caller may change those bytes."""
    cdef double edge[4]
    cdef cnp.ndarray table = real_array(boxes, "boxes")
    _owner = hold(table)
    if cnp.PyArray_NDIM(table) == 1 and cnp.PyArray_SIZE(table) in (0, 4):
        table = table.reshape(-1, 4)  # one box, or what np.array makes of an empty list
    if cnp.PyArray_NDIM(table) != 2 or cnp.PyArray_DIM(table, 1) != 4:
        raise ValueError(
            f"boxes has shape {(<object>table).shape}, but must be (K, 4), a row (x0, y0, x1, y1) for each box"
        )
    cdef cnp.ndarray edges = table if is_read_in_place(table) else read_reals(table, "boxes")
    cdef Py_ssize_t count = cnp.PyArray_DIM(edges, 0)
    if count > PY_SSIZE_T_MAX // <Py_ssize_t>(2 * sizeof(rs_box_side)):
        raise MemoryError(f"cannot allocate {count} boxes")
    cdef bytes sides = PyBytes_FromStringAndSize(NULL, 2 * count * sizeof(rs_box_side))
    cdef const char* data = cnp.PyArray_BYTES(edges)
    cdef Py_ssize_t row_step = cnp.PyArray_STRIDE(edges, 0), step = cnp.PyArray_STRIDE(edges, 1)
    cdef bint all_in_unit_square = True, any_fractional = False
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        for row in range(count):
            check_signals_at(row)
            for i in range(4):
                edge[i] = edge_at(edges, data + row * row_step + i * step)
            fault = round_box(edge, <rs_box_side*><char*>sides + 2 * row)
            if fault is not None:
                raise ValueError(f"boxes[{row}] is {table[row].tolist()}, but {fault}")
            if all_in_unit_square:
                all_in_unit_square = lies_in_unit_square(edge)
                any_fractional = any_fractional or has_fractional_area(edge)
    finally:
        rs_fpmode_leave(mode)
    if all_in_unit_square and any_fractional:
        raise ValueError(
            "boxes run only from about 0 to 1, but must be in the source's pixels; "
            "if they are parts of its sides, multiply them by (width, height, width, height)"
        )
    return sides


cdef inline int check_signals_at(Py_ssize_t row) except -1:
    """Lets Ctrl-C stop a loop over millions of boxes."""
    return PyErr_CheckSignals() if row % 4096 == 4095 else 0


cdef int place_boxes(Resize resize, bytes boxes) except -1:
    """Finds where each box lies on its canvas. An empty box is scaled to nothing."""
    cdef int64_t size[2]
    cdef rs_box_side* box = <rs_box_side*><char*>boxes
    if resize.border_multiple:
        raise ValueError("with multiple, each box would have a size of its own; leave it out, or resize each alone")
    for row in range(count_boxes(boxes)):
        check_signals_at(row)
        try:
            if box[0].length and box[1].length:
                resize.place_box(box, size)
        except ValueError as error:
            edges = [box[1].start, box[0].start, box[1].start + box[1].length, box[0].start + box[0].length]
            raise ValueError(f"boxes[{row}] is {edges}: {error}") from None
        box += 2
    return 0
