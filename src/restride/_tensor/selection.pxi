# Selections: what they make of a view, of its letters and of its quantization.
# It uses only the imports of tensor.pyx, and the inline functions of tensor.pxd.


cdef int refuse_rank() except -1:
    raise ValueError(f"the result would have more than {MAX_RANK} axes")


cdef void select(const View* whole, const Selection* selection, View* part) noexcept:
    cdef int axis, blocked = -1
    cdef bint empty = False
    part.data, part.element, part.ndim, part.block_axis = whole.data, whole.element, selection.ndim, -1
    for i in range(selection.ndim):
        axis = selection.axis[i]
        part.shape[i] = selection.count[i]
        empty |= selection.count[i] == 0
        if axis < 0:
            part.strides[i] = 0
        elif axis == whole.block_axis:
            blocked, part.block_axis, part.block, part.strides[i] = axis, i, whole.block, whole.strides[axis]
            part.first, part.step = selection.start[axis], selection.step[axis]
        else:
            part.strides[i] = whole.strides[axis] * selection.step[axis]
    for axis in range(0 if empty else whole.ndim):
        if axis != blocked:
            part.data += axis_offset(whole, axis, selection.start[axis])


cdef int read_index(tuple index, const View* view, Selection* selection) except -1:
    """Reads integers, slices, `...` and None as NumPy does."""
    cdef Py_ssize_t start, stop, step, count, used = 0, ellipses = 0
    for item in index:
        ellipses += item is Ellipsis
        used += item is not Ellipsis and item is not None
    if ellipses > 1:
        raise RankError(f"an index may have one ellipsis, but has {ellipses}")
    if used > view.ndim:
        raise RankError(f"the index has {used} entries, but the shape is {shape_of(view)}")
    begin_selection(selection)
    for item in index:
        if item is None:
            add_axis(selection, -1, 1)
        elif item is Ellipsis:
            take_whole(selection, view, view.ndim - used)
        elif isinstance(item, slice):
            PySlice_GetIndicesEx(item, view.shape[selection.taken], &start, &stop, &step, &count)
            take_range(selection, start, step, count)
        else:
            take_one(selection, checked_index(item, selection.taken, view.shape[selection.taken]))
    return take_whole(selection, view, view.ndim - selection.taken)


cdef str selected_letters(const Selection* selection, str letters):
    """A new axis has no letter, and so the result has none."""
    cdef char kept[MAX_RANK]
    if not letters:
        return ""
    for i in range(selection.ndim):
        if selection.axis[i] < 0:
            return ""
        kept[i] = characters(letters)[selection.axis[i]]
    return letters if selection.ndim == len(letters) else kept[:selection.ndim].decode("ascii")


cdef Quant selected_quant(const Selection* selection, Quant quant):
    if quant is None or quant.along is None:
        return quant
    cdef int axis = quant.along
    for i in range(selection.ndim):
        if selection.axis[i] == axis:
            return quant.taken(selection.start[axis], selection.step[axis], selection.count[i], i)
    return quant.taken(selection.start[axis], 1, 1, None)
