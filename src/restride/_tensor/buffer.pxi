# Other people's memory as NumPy arrays, and NumPy arrays as views.
#
# This is Cython for more than speed: its frames keep no locals, so a traceback holds no one's buffer.
# It uses only the imports of tensor.pyx, which also defines Tensor.

cdef extern from "Python.h":
    const Py_ssize_t PY_SSIZE_T_MAX


cdef extern from "numpy/arrayobject.h":
    cnp.ndarray PyArray_NewFromDescr(type, cnp.dtype, int, cnp.npy_intp*, cnp.npy_intp*, void*, int flags, PyObject*)


cdef enum:
    ALIGNMENT = 64

# The struct formats of pointers. "Zf" and "Zd" are complex numbers.
cdef object POINTER_FORMAT = re.compile(r"[@=<>!]?(P|z|Z$|&|X|O)")
cdef tuple FOREIGN_ORDER = (">", "!") if sys.byteorder == "little" else ("<",)


cdef inline bint holds_bytes(object buffer) noexcept:
    """As most buffers do. Their formats need no closer look."""
    return strcmp(PyMemoryView_GET_BUFFER(buffer).format, "B") == 0


cdef object exported_buffer(object data, str name):
    buffer = memoryview(data)
    if not holds_bytes(buffer) and POINTER_FORMAT.match(buffer.format):
        raise TypeError(
            f"{name} is a {type(data).__name__}, whose buffer holds a pointer and not the memory that it points to; "
            "use Tensor.from_address(address, nbytes, layout)"
        )
    return buffer


cdef str torch_advice(object tensor, bint to_write):
    """Only detach() gives the same memory, so nothing else helps an `out`."""
    remedies = {
        "detach()": tensor.requires_grad, "cpu()": tensor.device.type != "cpu", "int_repr()": tensor.is_quantized,
        "resolve_neg()": tensor.is_neg(), "resolve_conj()": tensor.is_conj(),
    }
    calls = [call for call, applies in remedies.items() if applies]
    if to_write and calls != ["detach()"]:
        return "write to a plain CPU tensor, and copy that over"
    return f"pass its {'.'.join(calls)}" if calls else None


cdef object view_of_torch(object tensor):
    if str(tensor.dtype) != "torch.bfloat16":
        return tensor.numpy()
    if tensor.requires_grad:
        raise RuntimeError("it requires grad")  # as numpy() says, but a view as integers would not
    return tensor.view(sys.modules["torch"].int16).numpy().view(bfloat16())


cdef object import_dlpack(object data):
    """What may be a copy is read-only, so that no write is lost."""
    try:
        return np.from_dlpack(data, copy=False)
    except (AttributeError, BufferError, RuntimeError, TypeError, ValueError):
        pass
    if not (hasattr(np, "from_dlpack") or hasattr(data, "__array__")):
        raise TypeError("DLPack needs NumPy 1.23 or later")
    array = getattr(np, "from_dlpack", np.asarray)(data).view()
    array.flags.writeable = False
    return array


cdef bint is_foreign_tensor(object data) except -1:
    """One of another library, that shares its memory. Before 1.26, ONNX Runtime's has no DLPack."""
    return hasattr(type(data), "__dlpack__") or (hasattr(type(data), "is_tensor") and comes_from(data, "onnxruntime"))


cdef object view_of_foreign(object data, str name, bint to_write):
    """Older NumPy imports DLPack read-only, so torch and ONNX Runtime are asked for their own view."""
    cdef View view
    cdef bint torch = comes_from(data, "torch")
    try:
        if torch:
            return view_of_torch(data)
        if comes_from(data, "onnxruntime") and data.device_name() == "cpu":
            # That view does not hold the OrtValue, which alone holds an array that it was made from.
            array = data.numpy()
            view_of_array(array, &view, name)
            return array_of_view(&view, (array, data), False)
        return import_dlpack(data)
    except (BufferError, RuntimeError, TypeError) as error:
        kind = TypeError if isinstance(error, TypeError) else BufferError
        reason = str(error)
    advice = torch_advice(data, to_write) if torch else None
    raise kind(
        f"{name} is a {type(data).__module__}.{type(data).__name__} whose memory cannot be shared ({reason}); "
        f"{advice or 'pass a dense CPU tensor of a dtype that NumPy has'}"
    )


cdef object as_array(object data, str name, bint to_write):
    """Views `data` with its own shape. `to_write` refuses what may only give a copy."""
    if isinstance(data, cnp.ndarray):
        if not to_write:
            check_unmasked(data, name)
        return data
    if isinstance(data, np.generic) and not (to_write or isinstance(data, bytes)):
        return np.asarray(data)  # its buffer may be plain bytes, whatever its dtype
    if isinstance(data, Tensor) and (<Tensor>data).view.element.type == <int>RS_BF16:
        return data.numpy()  # a buffer has no format for it
    if PyObject_CheckBuffer(data):
        array = np.asarray(exported_buffer(data, name))
        return array.view(np.uint8) if array.dtype == "S1" else array
    if is_foreign_tensor(data):
        return view_of_foreign(data, name, to_write)
    # Pillow copies its pixels on each look at the attribute, so look in the class first.
    cdef bint interface = hasattr(type(data), "__array_interface__") or hasattr(data, "__array_interface__")
    if not interface and not hasattr(data, "__array__"):
        raise TypeError(
            f"{name} must be an array, a Tensor, or an object that shares its memory with NumPy, "
            f"not {type(data).__name__}"
        )
    array = np.asarray(data)
    if to_write and not (interface and array.flags.writeable):
        raise TypeError(
            f"{name} is a {type(data).__name__}, which gives only a copy or a read-only view of its data; "
            "pass a writable array"
        )
    return array


cdef void view_bytes(View* view, char* data, int64_t size) noexcept:
    view.data, view.element, view.ndim, view.block_axis = data, numpy_element(cnp.NPY_UINT8), 1, -1
    view.shape[0], view.strides[0] = size, 1


cdef cnp.ndarray as_raw_memory(object data, bint swapped):
    """Views `data` as one run of bytes, of whatever dtype. A foreign byte order must be meant: `swapped`."""
    cdef View view
    if not isinstance(data, cnp.ndarray) and PyObject_CheckBuffer(data):
        buffer = exported_buffer(data, "data")
        export = PyMemoryView_GET_BUFFER(buffer)
        if PyBuffer_IsContiguous(export, c"C") and (holds_bytes(buffer) or not buffer.format.startswith(FOREIGN_ORDER)):
            view_bytes(&view, <char*>export.buf, export.len)
            return array_of_view(&view, buffer, export.readonly)
    array = <cnp.ndarray>as_array(data, "data", False)
    if (<object>array).dtype.hasobject:
        raise TypeError("data has an object dtype, but must be plain memory")
    if not (swapped or (<object>array).dtype.isnative):
        raise TypeError(f"data has dtype {(<object>array).dtype}, in a foreign byte order; give the Layout that too")
    if not cnp.PyArray_IS_C_CONTIGUOUS(array):
        raise ValueError(
            f"data has strides {(<object>array).strides}, but as raw memory it must be contiguous; "
            "to keep its own strides, pass axis letters in place of a Layout, or no size for a Yuv"
        )
    return array


cdef int view_of_array(cnp.ndarray array, View* view, str name) except -1:
    cdef int ndim = cnp.PyArray_NDIM(array)
    if ndim > MAX_RANK:
        raise ValueError(f"{name} has {ndim} axes, but the most is {MAX_RANK}")
    element_of(<object>cnp.PyArray_DESCR(array), &view.element, name)
    view.data, view.ndim, view.block_axis = cnp.PyArray_BYTES(array), ndim, -1
    for i in range(ndim):
        view.shape[i], view.strides[i] = cnp.PyArray_DIM(array, i), cnp.PyArray_STRIDE(array, i)
    return 0


cdef cnp.ndarray array_of_view(const View* view, object owner, bint readonly):
    """An array of a view that is not blocked. It keeps `owner` alive."""
    cdef cnp.npy_intp shape[MAX_RANK]
    cdef cnp.npy_intp strides[MAX_RANK]
    for i in range(view.ndim):
        shape[i], strides[i] = view.shape[i], view.strides[i]
        if shape[i] != view.shape[i]:
            raise OverflowError(f"shape {shape_of(view)} is too large for NumPy on this machine")
    cdef int flags = 0 if readonly else cnp.NPY_ARRAY_WRITEABLE
    dtype = <cnp.dtype>dtype_of(&view.element)
    Py_INCREF(dtype)  # which the array takes over
    array = PyArray_NewFromDescr(cnp.ndarray, dtype, view.ndim, shape, strides, view.data, flags, NULL)
    cnp.set_array_base(array, owner)
    return array


cdef object allocate(View* view, bint zeroed):
    """Points `view` at new, dense, aligned memory for its shape, and gives that as an array."""
    make_dense(view)
    cdef int64_t nbytes = count_elements(view) * view.element.size
    if nbytes > PY_SSIZE_T_MAX - ALIGNMENT:
        raise MemoryError(f"cannot allocate {dtype_of(&view.element)} of shape {shape_of(view)}")
    cdef cnp.npy_intp size = <cnp.npy_intp>nbytes + ALIGNMENT
    memory = cnp.PyArray_ZEROS(1, &size, cnp.NPY_UINT8, 0) if zeroed else cnp.PyArray_EMPTY(1, &size, cnp.NPY_UINT8, 0)
    view.data = cnp.PyArray_BYTES(memory)
    view.data += -<uintptr_t>view.data % ALIGNMENT
    return array_of_view(view, memory, False)


cdef class Holder:
    """What a Tensor and a Yuv share: they keep someone else's memory alive until they are released."""

    cdef int claim(self) except -1:
        """Lets only one __init__ begin."""
        with cython.critical_section(self):
            if not self.built:
                self.built = True
                return 0
        raise TypeError(f"this {type(self).__name__} is already initialised: make a new one")

    cdef int keep(self, object owner, bint readonly) except -1:
        """Ends the building of this holder."""
        with cython.critical_section(self):
            self.frozen, self.built, self.owner = readonly, True, owner
        return 0

    cdef object held(self):
        """The owner of the memory. Hold it while using the memory: any Python code or thread may call release()."""
        if HAS_GIL and self.owner is not None:
            return self.owner
        with cython.critical_section(self):
            owner = self.owner
        if owner is None:
            state = "has been released" if self.built else "was never initialised"
            raise ValueError(f"this {type(self).__name__} {state}")
        return owner

    def release(self):
        """Lets go of the memory, so that an mmap can close or a buffer go back to its camera.

        Later use raises ValueError. Views and arrays that were handed out stay valid, and hold the memory while
        they live.
        """
        with cython.critical_section(self):
            _owner, self.owner = self.owner, None  # which is dropped outside the lock

    def __enter__(self):
        self.held()
        return self

    def __exit__(self, *exception):
        self.release()
