# Keeps the memory behind a NumPy array from being unmapped. It uses only the imports of layouts.pyx.


cdef bint comes_from(object data, str package) except -1:
    for base in type(data).__mro__:
        if str(base.__module__).partition(".")[0] == package:
            return True
    return False


cdef object hold(object array):
    """Gives what must live for an array's memory to stay where it is. Raises ValueError if that is already gone.

    np.ndarray(buffer=...) and np.memmap hold an mmap but no export of it, which lets it close.
    """
    cdef PyObject* owner = cnp.PyArray_BASE(<cnp.ndarray>array)
    while owner != NULL and cnp.PyArray_Check(<object>owner):
        owner = cnp.PyArray_BASE(<cnp.ndarray>owner)
    if owner == NULL or type(<object>owner) is bytes:
        return array
    base = <object>owner
    if PyMemoryView_Check(base):  # which is an export, but perhaps only of another such array
        try:
            base = base.obj
        except ValueError:  # it has been released
            return array
        return (array, hold(base)) if cnp.PyArray_Check(base) else array
    # as_strided puts an object of its own among the bases.
    while isinstance(base, cnp.ndarray) or (hasattr(base, "base") and comes_from(base, "numpy")):
        base = base.base
    if not PyObject_CheckBuffer(base):
        return array
    try:
        return array, memoryview(base)
    except (BufferError, TypeError, ValueError):
        if isinstance(base, mmap.mmap):
            raise ValueError("the array's memory is an mmap that has been closed") from None
        return array  # as an exporter may refuse some of its dtypes


cdef int add_owners(object item, list owners, int depth) except -1:
    if cnp.PyArray_Check(item):
        owners.append(hold(item))
    elif depth and isinstance(item, (list, tuple)):
        for row in item:
            add_owners(row, owners, depth - 1)
    return 0


cdef list hold_rows(object rows):
    """The same for the arrays in nested lists or tuples, which NumPy is about to stack."""
    cdef list owners = []
    add_owners(rows, owners, MAX_RANK)
    return owners
