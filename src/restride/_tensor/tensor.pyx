"""Tensor: memory, a layout and a quantization; its elements, views and exports."""

cimport cython
cimport numpy as cnp
from cpython.buffer cimport PyBuffer_IsContiguous, PyObject_CheckBuffer, PyObject_GetBuffer
from cpython.long cimport PyLong_CheckExact
from cpython.memoryview cimport PyMemoryView_Check, PyMemoryView_GET_BUFFER
from cpython.object cimport PyObject, PyTypeObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.ref cimport Py_INCREF, Py_XDECREF
from cpython.slice cimport PySlice_GetIndicesEx
from libc.stdint cimport uintptr_t
from libc.string cimport memcpy, strcmp

from .._layout.layouts cimport (
    RS_BF16, RS_U16, RS_U8, Axes, Element, Layout, Scalar, as_tuple, axes_text, axis_offset, bfloat16, characters,
    check_native, check_unmasked, checked_index, comes_from, count_blocks, count_elements, dtype_of, element_of,
    element_offset, encode, find_reach, hold, integer, integers, is_one_to_one, load, make_dense, new_instance,
    numpy_element, parse_axes, read_flag, shape_of, strides_of, without_leading_zeros,
)
from .._layout.threads cimport HAS_GIL
from .._values.values cimport as_quant

import re
import sys
from operator import index as as_integer

import numpy as np

from .._checks import RankError
from .._layout.coordinates import Coordinates
from .._layout.layout import Layout as PublicLayout
from .pyav import describe_av_frame, read_display_matrix

cnp.import_array()

include "buffer.pxi"
include "selection.pxi"
include "pillow.pxi"
include "operand.pxi"
include "formats.pxi"
include "shaped.pxi"
include "av_frame.pxi"
include "yuv.pxi"
include "planes.pxi"


cdef tuple DLPACK_CPU = (1, 0)


cdef int check_layout(object layout) except -1:
    if not isinstance(layout, Layout):
        raise TypeError(f"layout must be a Layout, not {type(layout).__name__}")
    return 0


cdef tuple as_index(object index, int ndim):
    if isinstance(index, tuple):
        return tuple(index)
    return without_leading_zeros(index, ndim) if isinstance(index, Coordinates) else (index,)


cdef bint names_one_element(tuple index, int ndim) noexcept:
    for item in index:
        if not PyLong_CheckExact(item) and (item is None or item is Ellipsis or isinstance(item, slice)):
            return False
    return len(index) >= ndim


cdef class Tensor(Holder):
    """Tensor(data, layout=None, *, quant=None)
--

A view of memory that someone else owns. Nothing is copied.

    With `layout` None or axis letters, `data` brings its own shape and strides. With a `Layout`,
    `data` is contiguous raw memory of at least `layout.span` bytes. `quant` describes its values.

    An integer for each axis reads or writes one stored element. Slices, `...`, None and fewer
    integers give views, which keep the letters and `quant`.

    >>> frame = Tensor(bytearray(range(16)), Layout((2, 2, 3), "uint8", "HWC", strides={"H": 8}))
    >>> frame[1, 0, 2]
    10
    >>> frame[:, 0, ::-1].numpy().tolist()
    [[2, 1, 0], [10, 9, 8]]
    """

    def __init__(self, data, layout=None, *, quant=None):
        cdef cnp.ndarray array
        self.claim()
        if layout is None or isinstance(layout, str):
            self.adopt(data, layout, quant)
            return
        if not isinstance(layout, Layout):
            raise TypeError(f"layout must be a Layout, axis letters or None, not {type(layout).__name__}")
        array = as_raw_memory(data, (<Layout>layout).view.element.swapped)
        self.place(layout, cnp.PyArray_BYTES(array), cnp.PyArray_NBYTES(array), quant)
        self.keep(hold(array), not cnp.PyArray_ISWRITEABLE(array))

    @classmethod
    def zeros(cls, layout, *, quant=None):
        """Allocates `layout.nbytes`, 64-byte aligned.

        Elements and padding alike hold zero, or the zero point of a per-tensor `quant`.
        """
        cdef View view
        check_layout(layout)
        view_bytes(&view, NULL, layout.nbytes)
        memory = allocate(&view, True)
        tensor = cls(memory, layout, quant=quant)
        quant = (<Tensor>tensor)._quant
        if quant is not None and quant.axis is None and quant.zero_point:
            size = layout.dtype.itemsize
            start = layout.offset % size
            memory[start:start + max(len(memory) - start, 0) // size * size].view(layout.dtype)[:] = quant.zero_point
            if any([stride % size for stride in layout.strides]):
                fill_elements(tensor, quant.zero_point)
        return tensor

    @classmethod
    def from_address(cls, address, nbytes, layout, *, quant=None, owner=None, readonly=False):
        """Wraps `nbytes` at an integer `address`, such as a vendor's pointer.

        The memory must stay valid while the tensor or any view of it lives. They keep `owner` alive.
        """
        cdef Tensor tensor = Tensor.__new__(cls)
        check_layout(layout)
        if not hasattr(address, "__index__"):
            raise TypeError(
                f"address must be an integer, not {type(address).__name__}; "
                "for a ctypes pointer p, pass ctypes.cast(p, ctypes.c_void_p).value"
            )
        start, size = as_integer(address), integer(nbytes, "nbytes", 0)
        if start <= 0:
            raise ValueError(f"address is {start}, but must be a valid pointer")
        if start + size > <uintptr_t>-1:
            raise OverflowError(f"{size} bytes at address {start:#x} do not fit in the address space")
        tensor.place(layout, <char*><uintptr_t>start, size, quant)
        tensor.keep((owner,), readonly)
        return tensor

    cdef int describe(self, str letters, object quant) except -1:
        cdef Quant packed = as_quant(quant, "quant")
        cdef int axis = -1 if packed is None else packed.check_fit(&self.view, characters(letters), "quant")
        self.letters = letters
        if packed is not None and packed.along is not None:
            packed = packed.taken(0, 1, packed.scales.length, None if axis < 0 else <object>axis)
        self._quant = packed
        return 0

    cdef int place(self, object layout, char* memory, int64_t size, object quant) except -1:
        """Lays `layout` over raw memory."""
        cdef Layout offsets = layout
        self.view = offsets.checked()[0]
        if size < offsets.end:
            raise ValueError(f"the memory has {size} bytes, but {layout} spans {offsets.end}")
        self.view.data = memory + offsets.start
        self.memory, self.memory_size, self.nbytes = memory, size, offsets.size
        return self.describe(offsets.names.letters, quant)

    cdef int adopt(self, object data, object axes, object quant) except -1:
        """Takes the shape and strides that `data` has."""
        cdef int64_t low = 0, high = 0
        cdef Tensor other
        cdef Axes names = parse_axes(axes)
        if isinstance(data, Tensor):
            other = data
            owner, readonly = other.held(), other.frozen
            if axes is not None and other.letters and names.text not in (other.letters, other.axes):
                raise ValueError(f'layout is "{axes}", but data is a Tensor with axes "{other.axes}"')
            self.view, self.memory = other.view, other.memory
            self.memory_size, self.nbytes = other.memory_size, other.nbytes
            letters, quant = names.letters or other.letters, other._quant if quant is None else quant
        else:
            array = <cnp.ndarray>as_array(data, "data", False)
            owner, readonly, letters = hold(array), not cnp.PyArray_ISWRITEABLE(array), names.letters
            view_of_array(array, &self.view, "data")
            if count_elements(&self.view):
                find_reach(&self.view, &low, &high)
            self.memory = self.view.data + low
            self.memory_size = self.nbytes = high - low
        if names.block and self.view.block_axis < 0:
            raise ValueError(f'"{axes}" has a blocked axis, which needs a Layout: Layout(shape, dtype, "{axes}")')
        if axes is not None and len(letters) != self.view.ndim:
            shape = shape_of(&self.view)
            raise ValueError(f'"{axes}" names {len(letters)} axes, but data has shape {shape}')
        self.describe(letters, quant)
        return self.keep(owner, readonly)

    @property
    def layout(self):
        """Where the elements lie within `raw`."""
        strides, offset = strides_of(&self.view), self.view.data - self.memory
        return PublicLayout(self.shape, self.dtype, self.axes, strides=strides, offset=offset, nbytes=self.nbytes)

    @property
    def shape(self):
        """The length of each axis, outermost first."""
        self.held()
        return shape_of(&self.view)

    @property
    def dtype(self):
        """The elements' NumPy dtype."""
        self.held()
        return dtype_of(&self.view.element)

    @property
    def axes(self):
        """The axis letters, with the suffix of a blocked axis; None if there are none."""
        self.held()
        return axes_text(self.letters, self.view.block_axis, self.view.block) or None

    @property
    def quant(self):
        """The `Quant` of the stored values, with its axis as a non-negative int; or None."""
        self.held()
        return self._quant

    @property
    def readonly(self):
        """Whether the memory refuses writes."""
        self.held()
        return self.frozen

    @property
    def raw(self):
        """The underlying bytes, padding included, as a uint8 array."""
        cdef View view
        owner = self.held()
        view_bytes(&view, self.memory, self.memory_size)
        return array_of_view(&view, owner, self.frozen)

    def __getitem__(self, index):
        _owner = self.held()
        cdef tuple items = as_index(index, self.view.ndim)
        if not names_one_element(items, self.view.ndim):
            return self.part(items)
        return load(&self.view.element, self.view.data + element_offset(&self.view, items))

    def __setitem__(self, index, value):
        cdef Scalar encoded
        _owner = self.held()
        cdef tuple items = as_index(index, self.view.ndim)
        if not names_one_element(items, self.view.ndim):
            raise TypeError(
                f"assignment takes one integer for each axis of shape {self.shape}, not {index!r}; "
                "to write many elements, use copy(src, out=tensor[...])"
            )
        if self.frozen:
            raise ValueError("this Tensor is read-only")
        cdef int64_t offset = element_offset(&self.view, items)
        encode(&self.view.element, value, &encoded, "the value")
        memcpy(self.view.data + offset, &encoded, self.view.element.size)

    def __iter__(self):
        if not self.shape:
            raise TypeError("a Tensor of rank 0 is not iterable")
        return map(self.__getitem__, range(self.view.shape[0]))

    def __delitem__(self, index):
        raise TypeError("a Tensor's elements cannot be deleted")

    cdef Tensor part(self, tuple index):
        cdef Selection selection
        cdef Tensor part = Tensor.__new__(Tensor)
        cdef View* view = &part.view
        cdef int64_t stop
        read_index(index, &self.view, &selection)
        select(&self.view, &selection, view)
        part.letters, part._quant = selected_letters(&selection, self.letters), selected_quant(&selection, self._quant)
        if self.view.block_axis >= 0:
            stop = view.first + view.shape[view.block_axis] if view.block_axis >= 0 else 0
            if (
                view.block_axis < 0 or not part.letters or view.step != 1 or view.first % view.block
                or (stop % view.block and stop != self.view.shape[self.view.block_axis])
            ):
                raise ValueError(
                    f'a view of a "{self.axes}" tensor must add no axis, and take whole blocks of {self.view.block} '
                    f"along axis {self.letters[self.view.block_axis]}; strided_slice copies any slice"
                )
            if count_elements(view):
                view.data += axis_offset(view, view.block_axis, view.first)
            view.first = 0
        part.memory, part.memory_size, part.nbytes = self.memory, self.memory_size, self.nbytes
        part.keep(self.held(), self.frozen)
        return part

    def numpy(self):
        """The elements as an array that shares the memory. A blocked tensor has none: `copy` it first."""
        owner = self.held()
        if self.view.block_axis >= 0:
            raise BufferError(f'no array can view a blocked ("{self.axes}") tensor; restride.copy gives a dense one')
        return array_of_view(&self.view, owner, self.frozen)

    def __array__(self, dtype=None, copy=None):
        array = self.numpy()
        if dtype is None or array.dtype == dtype:
            return array.copy() if copy else array
        if copy is False:
            raise ValueError(f"a {array.dtype} tensor cannot be viewed as {dtype} without a copy")
        return array.astype(dtype)

    def __getbuffer__(self, Py_buffer* buffer, int flags):
        # An array exports on the tensor's behalf, so that the export outlives release().
        cdef PyObject* placeholder = <PyObject*>buffer.obj
        array = self.numpy()
        try:
            PyObject_GetBuffer(array, buffer, flags)
        except ValueError as error:
            raise BufferError(f"this Tensor cannot give such a buffer: {error}") from None
        Py_XDECREF(placeholder)

    def __dlpack__(self, **options):
        if not hasattr(self.numpy(), "__dlpack__"):
            raise BufferError("DLPack needs NumPy 1.23 or later; numpy() gives an array")
        cdef View view = self.view
        for i in range(view.ndim):
            if view.strides[i] < 0 and view.shape[i] > 1:
                raise BufferError(
                    f"strides {strides_of(&view)} are negative, which aborts torch; "
                    "restride.copy gives a tensor that DLPack can share"
                )
            view.strides[i] = max(view.strides[i], 0)
        return array_of_view(&view, self.held(), self.frozen).__dlpack__(**options)

    def __dlpack_device__(self):
        return DLPACK_CPU

    def __reduce__(self):
        raise TypeError("a Tensor is a view and does not pickle; send its layout, its quant and its raw bytes")

    def __repr__(self):
        try:
            if self.owner is not None:
                quant = "" if self._quant is None else f", quant={self._quant}"
                return f"<{type(self).__name__} {self.layout}{quant}{', read-only' if self.frozen else ''}>"
        except ValueError:
            if self.owner is not None:  # else another thread released it meanwhile
                raise
        return f"<{type(self).__name__}, released>"


cdef int fill_elements(Tensor tensor, object value) except -1:
    """Sets every element, also where strides put elements out of step with each other."""
    cdef View view = tensor.view
    cdef int axis = view.block_axis
    if axis < 0:
        tensor.numpy()[...] = value
        return 0
    cdef int64_t place  # in a block
    for place in range(min(view.block, view.shape[axis])):
        view.shape[axis] = count_blocks(&view, tensor.view.shape[axis] - place)
        view.data = tensor.view.data + axis_offset(&view, axis, place)
        array_of_view(&view, tensor.held(), False)[...] = value
    return 0


cdef Tensor new_tensor(object array, str letters, Quant quant):
    """Wraps a new, dense array, with a `quant` that is known to fit it."""
    cdef Tensor tensor = Tensor.__new__(Tensor)
    view_of_array(array, &tensor.view, "the result")
    tensor.memory, tensor.letters, tensor._quant = tensor.view.data, letters, quant
    tensor.memory_size = tensor.nbytes = cnp.PyArray_NBYTES(array)
    tensor.keep((array,), False)
    return tensor


# Tensor has no Python class over it, so this gives it the public name that its pickles and messages use.
(<PyTypeObject*>Tensor).tp_name = "restride.Tensor"
