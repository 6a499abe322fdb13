# `take`.
#
# `Source` and the shared helpers are from arguments.pxi. All other names are from reductions.pyx's imports.

cdef int refuse_pattern(Source s, object axes) except -1:
    counter = "P" if "K" in s.letters else "K"
    whole = "" if s.view.ndim == 1 else "C" if "C" in s.letters else s.letters[s.view.ndim - 1]
    raise ValueError(
        f"axes is {axes!r}, but the result needs exactly one letter that src lacks, to count the positions, "
        f'and no blocks, as in "{s.letters}->{counter}{whole}"'
    )


cdef object entry_of(object at, str letter):
    """The indices along an axis, under a capital or a small letter; or None."""
    # Without a GIL, another thread could free an entry that is only borrowed.
    cdef PyObject* found = PyDict_GetItemWithError(at, letter) if HAS_GIL and type(at) is dict else NULL
    if found:
        return <object>found
    return at[letter] if letter in at else at[letter.lower()] if letter.lower() in at else None


cdef int check_range(object indices, Source s, int axis) except -1:
    length = s.view.shape[axis]
    for index in (int(indices.min()), int(indices.max())) if indices.size else ():
        if not -length <= index < length:
            raise IndexError(
                f'at["{s.letters[axis]}"] has {index}, which is out of range for an axis of length {length}'
            )
    return 0


cdef cnp.ndarray read_indices(object given, Source s, int axis, list owners):
    """Gives a dense vector of int64. Its memory stays valid for as long as `owners` lives."""
    cdef View view
    if cnp.PyArray_CheckExact(given) and cnp.PyArray_NDIM(given) == 1 and cnp.PyArray_TYPE(given) == cnp.NPY_INT64:
        if cnp.PyArray_ISCARRAY_RO(given):
            owners.append(open_source(given, &view, "at"))
            return given
    name = f'at["{s.letters[axis]}"]'
    if isinstance(given, (list, tuple, range, int)):
        indices = array_of_sequence(given)
        if not indices.size:
            indices = indices.astype(np.int64)
    else:
        indices = np.asarray(as_array(given, name, False))
    if indices.ndim != 1:
        raise ValueError(f"{name} has shape {indices.shape}, but must be a vector, with an index for each position")
    if indices.dtype.kind not in "iu":
        raise TypeError(f"{name} has dtype {indices.dtype}, but indices are integers of up to 64 bits")
    _owner = open_source(indices, &view, name)  # NumPy releases the GIL while it reads them
    if indices.dtype.kind == "u" and indices.dtype.itemsize == 8:  # the largest would become negative
        check_range(indices, s, axis)
    return np.array(indices, np.int64)


def take(src, axes, at, *, dequantize=None):
    """The values at the positions `at`, which `find` gives, as in `take(head, "NCHW->KC", at)`.

    The result's one new letter counts the positions, and its other axes are taken whole. Each remaining axis of `src`
    is indexed by its entry in `at`, or has length 1. Other entries are ignored. A Tensor brings its letters and its
    `quant`.

    The result is float32. But integers of 32 and 64 bits and float64 keep their dtype, unless they are dequantized.

    >>> take(np.uint8([[1, 2, 3], [4, 5, 6]]), "CA->KC", {"A": [2, 0]}).tolist()
    [[3.0, 6.0], [1.0, 4.0]]
    """
    cdef core.rs_take_request request
    cdef cnp.npy_intp shape[MAX_RANK]
    cdef int source_axis[MAX_RANK]  # for each axis of the result, the source's
    cdef int counter = -1, counted = -1
    cdef Source s = open_named(src, axes, dequantize, &request.source)
    if s.result is None or s.result.block:
        refuse_pattern(s, axes)
    cdef const char* letters = characters(s.result.letters)
    cdef int ndim = len(s.result.letters)
    for i in range(ndim):
        source_axis[i] = position(s.characters, letters[i])
        if source_axis[i] < 0 <= counter:
            refuse_pattern(s, axes)
        counter = i if source_axis[i] < 0 else counter
    if counter < 0:
        refuse_pattern(s, axes)
    if not isinstance(at, (dict, Mapping)):
        raise TypeError(f"at must be a dict of indices by letter, such as find gives, not {type(at).__name__}")

    cdef list vectors = [None] * s.view.ndim, owners = []
    for axis in range(s.view.ndim):
        request.index[axis], request.dst_step[axis] = NULL, 0
        if position(letters, s.characters[axis]) >= 0:
            continue
        given = entry_of(at, s.letters[axis])
        if given is None and s.view.shape[axis] != 1:
            raise ValueError(
                f"axis {s.letters[axis]} has length {s.view.shape[axis]}, so it must be in the result or have an "
                f"entry in at, which has {list(at)}"
            )
        if given is None:
            continue
        vector = read_indices(given, s, axis, owners)
        if counted >= 0 and cnp.PyArray_DIM(vector, 0) != request.count:
            raise ValueError(
                f'at["{s.letters[axis]}"] has {len(vector)} indices, but at["{s.letters[counted]}"] has {request.count}'
            )
        vectors[axis], counted, request.count = vector, axis, cnp.PyArray_DIM(vector, 0)
        request.index[axis] = <const int64_t*>cnp.PyArray_DATA(vector)
    if counted < 0:
        raise ValueError(f'at has {list(at)}, but needs an entry for an axis of "{s.letters}" that the result lacks')

    for i in range(ndim):
        length = request.count if i == counter else s.view.shape[source_axis[i]]
        shape[i] = <cnp.npy_intp>length
        if shape[i] != length:
            raise MemoryError(f"cannot allocate an axis of length {length}")
    cdef const Element* element = &s.view.element
    request.keeps_type = s.quant is None and element.size >= 4 and element.number != cnp.NPY_FLOAT32
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(
        ndim, shape, element.number if request.keeps_type else cnp.NPY_FLOAT32, 0
    )
    cdef int size = element.size if request.keeps_type else 4
    request.dst = <uint8_t*>cnp.PyArray_DATA(result)
    for i in range(ndim):
        if i == counter:
            request.position_step = cnp.PyArray_STRIDE(result, i) // size
        else:
            request.dst_step[source_axis[i]] = cnp.PyArray_STRIDE(result, i) // size
    if run_reduction(core.RS_TAKE, &request, <double>cnp.PyArray_SIZE(result) + request.count):
        return result
    for axis in range(s.view.ndim):
        if vectors[axis] is not None:
            check_range(vectors[axis], s, axis)
    raise IndexError("at had an index out of range, and has changed since")
