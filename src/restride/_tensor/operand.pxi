# A function's source and `out`, whatever they are, as views.
#
# Opening one gives the object that keeps its memory alive. Hold that until the job is done.
# It gets arrays from buffer.pxi, Pillow's images from pillow.pxi, and Tensor from tensor.pyx.


cdef object open_source(object source, View* view, str name):
    if isinstance(source, Tensor):
        owner = (<Tensor>source).held()
        view[0] = (<Tensor>source).view
        return owner
    if not cnp.PyArray_CheckExact(source):
        pillow = pillow_of(source)
        owner = None if pillow is None else open_pillow(pillow, source, view)
        if owner is not None:
            return owner
        source = as_array(source, name, False)
    view_of_array(<cnp.ndarray>source, view, name)
    return hold(<cnp.ndarray>source)


cdef object open_out(object out, View* view, str name):
    cdef bint writable, dense = False
    if isinstance(out, Tensor):
        owner, writable = open_source(out, view, name), not (<Tensor>out).frozen
    else:
        if not isinstance(out, cnp.ndarray):
            out = as_array(out, name, True)
        writable, dense = cnp.PyArray_ISWRITEABLE(<cnp.ndarray>out), cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>out)
        view_of_array(<cnp.ndarray>out, view, name)
        owner = hold(<cnp.ndarray>out)
    if view.element.swapped:
        check_native(&view.element, name, "write to a native array, and assign that to it")
    if not writable:
        raise ValueError(f"{name} is read-only, but must be writable")
    if not dense and count_elements(view) and not is_one_to_one(view):
        raise ValueError(
            f"{name} has shape {shape_of(view)} and strides {strides_of(view)}, "
            "so two of its elements may share an address; each needs its own"
        )
    return owner


cdef str letters_of(object operand):
    return (<Tensor>operand).letters if isinstance(operand, Tensor) else ""


cdef Quant quant_of(object operand):
    return (<Tensor>operand)._quant if isinstance(operand, Tensor) else None
