# A list of sources, as one batch. Converter comes from converter.pxi, Call from operands.pxi, and the rest from
# run.pxi.

cdef tuple NO_SOURCES = (list, tuple, Number, np.bool_)


cdef int check_list(tuple sources, object boxes, object warp) except -1:
    if boxes is not None or warp is not None:
        raise ValueError("boxes and warp cut their crops from one source, but src is a list; make a call for each")
    if not sources:
        raise ValueError("src is an empty list, so the result has no shape; skip the call")
    return 0


cdef int check_same_result(const View* result, const View* first) except -1:
    if not same_shape(result, first) or not same_dtype(&result.element, &first.element):
        raise ValueError(
            f"it gives {dtype_of(&result.element)} of shape {shape_of(result)}, but src[0] gives "
            f"{dtype_of(&first.element)} of shape {shape_of(first)}; give all one size with resize, the same channels, "
            "and one dtype"
        )
    return 0


cdef object convert_list(Converter converter, tuple sources, object boxes, object warp, object out):
    cdef Call call
    cdef Preparation preparation, first = None
    check_list(sources, boxes, warp)
    _out_owner = open_result(out, &call)
    call.kind, call.items, call.canvas[0], call.canvas[1] = SOURCES, len(sources), 0, 0
    cdef bytes table = PyBytes_FromStringAndSize(NULL, len(sources) * sizeof(rs_source))
    cdef rs_source* entries = <rs_source*><char*>table
    cdef list owners = []
    for k, src in enumerate(sources):
        if not cnp.PyArray_Check(src) and isinstance(src, NO_SOURCES):
            raise TypeError(
                f"src is a list, whose entries must be arrays or images, not {type(src).__name__}; "
                "to convert its numbers, pass np.array(src)"
            )
        PyErr_CheckSignals()
        try:
            owners.append(open_src(src, &call))
            preparation = converter.preparation_for(&call, src, None, out)
            first = preparation if first is None else first
            check_same_result(&preparation.prepared.result, &first.prepared.result)
            check_pixels(&preparation.prepared, &call, None)
        except (BufferError, OverflowError, TypeError, ValueError) as error:
            error.args = (f"src[{k}]: {error}",)
            raise
        owners.append(preparation)
        entries[k] = source_of(&preparation.prepared, &call)
    return run_sources(&first.prepared, entries, len(sources), &call, out)
