# StridedSlice's operands: from begin, end, strides and the masks to a selection.
# It uses only the imports of slicing.pyx.

cdef enum:
    # As in TensorFlow, where the last bit of the masks is kept for the implied ellipsis.
    MAX_ENTRIES = 31
    ALL_ENTRIES = -1

cdef struct Operands:
    int count
    int64_t begin[MAX_ENTRIES]
    int64_t end[MAX_ENTRIES]
    int64_t strides[MAX_ENTRIES]
    uint32_t begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    bint offset


cdef inline uint32_t read_mask(object value, str name) except? 0xFFFFFFFF:
    cdef int64_t mask = read_integer(value, name)
    if not INT32_MIN <= mask <= <int64_t>UINT32_MAX:
        raise OverflowError(f"{name} is {mask}, which does not fit in 32 bits")
    return <uint32_t>mask


cdef int count_entries(int64_t length, int64_t rank, str name) except -1:
    if length < rank:
        raise ValueError(f"rank is {rank}, but {name} has only {length} entries")
    cdef int64_t count = length if rank == ALL_ENTRIES else rank
    if count > MAX_ENTRIES:
        raise ValueError(f"{name} has {count} entries, but the most is {MAX_ENTRIES}")
    return <int>count


cdef int read_array(object values, int64_t* numbers, int64_t rank, str name, str entry) except -1:
    """Reads an ndarray or a Tensor."""
    cdef View view
    cdef int32_t narrow = 0
    if not isinstance(values, Tensor) and cnp.PyArray_NDIM(values) == 1 and not cnp.PyArray_DIM(values, 0):
        return count_entries(0, rank, name)  # whatever its dtype
    _owner = open_source(values, &view, name)
    if view.block_axis >= 0:
        values.numpy()  # which says why not
    if not view.ndim:
        raise TypeError(f"{name} must be a sequence of integers, not {type(values).__name__}")
    cdef int count = count_entries(view.shape[0], rank, name)
    if view.ndim != 1:
        raise ValueError(f"{name} has shape {values.shape}, but must have one axis")
    if count and view.element.kind != c"i" and view.element.kind != c"u":
        raise TypeError(f"{name} has dtype {values.dtype}, but must hold integers")
    for i in range(count):
        if view.element.type == RS_I32 and not view.element.swapped:  # as runtimes hold them
            memcpy(&narrow, view.data + i * view.strides[0], 4)
            numbers[i] = narrow
        else:
            numbers[i] = read_integer(load(&view.element, view.data + i * view.strides[0]), entry)
    return count


cdef int read_list(object values, int64_t* numbers, int64_t rank, str name, str entry) except -1:
    """Reads each value once, so that a list that changes meanwhile is still checked. Gives their count."""
    cdef int count, done = 0
    if not (type(values) is list or type(values) is tuple):
        if isinstance(values, (Tensor, cnp.ndarray)):
            return read_array(values, numbers, rank, name, entry)
        if is_foreign_tensor(values):
            return read_array(as_array(values, name, False), numbers, rank, name, entry)
        values = [values[<object>i] for i in range(count_entries(sequence_length(values, name), rank, name))]
    count = count_entries(PySequence_Fast_GET_SIZE(values), rank, name)
    while done < min(PySequence_Fast_GET_SIZE(values), count):
        # Without a GIL, another thread could free an item that is only borrowed.
        value = <object>PySequence_Fast_GET_ITEM(values, done) if HAS_GIL else values[done]
        numbers[done] = read_integer(value, entry)
        done += 1
    return done


cdef int read_lists(Operands* o, object begin, object end, object strides, int64_t rank) except -1:
    """Reads the first `rank` entries of each, or ALL_ENTRIES."""
    o.count = read_list(begin, o.begin, rank, "begin", "an entry of begin")
    cdef int ends = read_list(end, o.end, rank, "end", "an entry of end"), steps = o.count
    if strides is None:
        for i in range(steps):
            o.strides[i] = 1
    else:
        steps = read_list(strides, o.strides, rank, "strides", "an entry of strides")
    if not o.count == ends == steps:
        raise ValueError(f"begin, end and strides must have one length, but have {o.count}, {ends} and {steps} entries")
    return 0


cdef int read_flags(
    Operands* o, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask, offset
) except -1:
    o.begin_mask = read_mask(begin_mask, "begin_mask")
    o.end_mask = read_mask(end_mask, "end_mask")
    o.ellipsis_mask = read_mask(ellipsis_mask, "ellipsis_mask")
    o.new_axis_mask = read_mask(new_axis_mask, "new_axis_mask")
    o.shrink_axis_mask = read_mask(shrink_axis_mask, "shrink_axis_mask")
    if offset is not False and not isinstance(offset, (bool, np.bool_)):
        raise TypeError(f"offset must be True or False, not {type(offset).__name__}; it makes end count from begin")
    o.offset = offset
    return 0


cdef inline int64_t bound(int64_t index, int64_t length, int64_t low, int64_t high) noexcept:
    return min(max(index + length if index < 0 else index, low), high)


cdef int take_entry(const Operands* o, int i, int64_t length, Selection* selection) except -1:
    """Takes entry i, a shrink or a range, from an axis of `length`."""
    cdef int64_t step = o.strides[i], start, stop, count
    if step == 0:
        raise ValueError(f"strides[{i}] is 0, but a stride must be positive or negative")
    if o.shrink_axis_mask >> i & 1:
        if step < 0:
            raise ValueError(f"strides[{i}] is {step}, but must be positive where shrink_axis_mask removes the axis")
        if not -length <= o.begin[i] < length:
            raise IndexError(
                f"begin[{i}] is {o.begin[i]}, which is out of range for shrinking axis {selection.taken}, "
                f"of length {length}"
            )
        take_one(selection, bound(o.begin[i], length, 0, length))
        return 0

    cdef int64_t low = 0 if step > 0 else -1, high = low + length
    start = (low if step > 0 else high) if o.begin_mask >> i & 1 else bound(o.begin[i], length, low, high)
    if o.end_mask >> i & 1:
        stop = high if step > 0 else low
    elif o.offset:
        stop = start + min(max(o.end[i], low - start), high - start)
    else:
        stop = bound(o.end[i], length, low, high)
    if step == 1:
        count = max(stop - start, 0)
    elif step > 0:
        count = (stop - start - 1) // step + 1 if stop > start else 0
    else:
        count = (stop - start + 1) // step + 1 if stop < start else 0
    return take_range(selection, start, step, count)


cdef int find_selection(const Operands* o, const View* view, Selection* selection) except -1:
    cdef int used = 0, i
    if o.ellipsis_mask & (o.ellipsis_mask - 1):
        raise ValueError(f"ellipsis_mask is {o.ellipsis_mask:#b}, but may have one bit set at most")
    for i in range(o.count):
        if not (o.ellipsis_mask >> i & 1 or o.new_axis_mask >> i & 1):
            used += 1
    if used > view.ndim:
        raise RankError(f"begin, end and strides index {used} axes, but x has shape {shape_of(view)}")
    begin_selection(selection)
    for i in range(o.count):
        if o.ellipsis_mask >> i & 1:
            take_whole(selection, view, view.ndim - used)
        elif o.new_axis_mask >> i & 1:
            add_axis(selection, -1, 1)
        else:
            take_entry(o, i, view.shape[selection.taken], selection)
    return take_whole(selection, view, view.ndim - selection.taken)
