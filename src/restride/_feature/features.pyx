"""The typed-memoryview readers and writers that the public classes of the same names subclass."""

cimport cython
from cpython.buffer cimport PyBUF_READ, PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport int8_t, int64_t, uint8_t, uintptr_t
from libc.string cimport memcpy

from .._layout.layouts cimport (
    RS_F32, RS_I8, RS_U8, Scalar, View, as_tuple, axis_offset, checked_index, encode, load, refuse_uninitialised,
    rs_widen, without_leading_zeros,
)
from .._layout.threads cimport HAS_GIL
from .._tensor.tensor cimport Tensor

from .._checks import RankError
from .._layout.coordinates import Coordinates


cdef enum:
    AS_BYTES = -1


cdef bint is_aligned(const View* view) noexcept:
    cdef uintptr_t bits = <uintptr_t>view.data
    for axis in range(view.ndim):
        bits |= <uintptr_t>view.strides[axis] if view.shape[axis] > 1 else 0
    return bits % view.element.size == 0


cdef class FeatureReader:
    """FeatureReader(tensor)
--

"""

    cdef Tensor tensor
    # The tensor's memory: as its own type, if that is one of these and is aligned, and always as bytes.
    # They do not own it, or release() could not let it go: every access asks the tensor whether it is there.
    cdef const float[::1] floats
    cdef const int8_t[::1] signed_bytes
    cdef const uint8_t[::1] memory
    cdef int read_as  # that type's row of RS_TYPES, or AS_BYTES
    cdef int64_t origin
    cdef View view  # in N, C, H, W order

    def __init__(self, tensor):
        if not isinstance(tensor, Tensor):
            raise TypeError(f'tensor must be a Tensor, such as Tensor(array, "NHWC"), not {type(tensor).__name__}')
        (<Tensor>tensor).held()  # first, since a thread that waits for the tensor's lock gives up the reader's
        with cython.critical_section(self):
            self.build(tensor)

    cdef int build(self, Tensor source) except -1:
        if self.tensor is not None:
            raise TypeError(f"this {type(self).__name__} is already initialised: make a new one")
        if sorted(source.letters.replace("N", "")) != ["C", "H", "W"]:
            raise ValueError(f"tensor has axes {source.axes!r}, but must have C, H, W and perhaps N, in any order")
        self.view = source.view
        self.view.ndim, self.view.shape[0], self.view.strides[0] = 4, 1, 0
        for axis, letter in enumerate(source.letters):
            place = "NCHW".index(letter)
            self.view.shape[place], self.view.strides[place] = source.view.shape[axis], source.view.strides[axis]
            if axis == source.view.block_axis:
                self.view.block_axis = place
        self.origin = source.view.data - source.memory
        self.attach(source)
        self.tensor = source
        return 0

    cdef int attach(self, Tensor tensor) except -1:
        memory = PyMemoryView_FromMemory(tensor.memory, tensor.memory_size, PyBUF_READ)
        self.memory = memory
        self.read_as = AS_BYTES if self.view.element.swapped else self.view.element.type
        cdef int64_t skipped = self.origin % 4, count = (tensor.memory_size - skipped) // 4
        if self.read_as == RS_F32 and is_aligned(&self.view) and count > 0:
            self.floats = memory[skipped:skipped + 4 * count].cast("f")
        elif self.read_as == RS_I8 and tensor.memory_size:
            self.signed_bytes = memory.cast("b")
        elif self.read_as != RS_U8:
            self.read_as = AS_BYTES
        return 0

    cdef inline int check(self) except -1:
        if self.tensor is None:
            refuse_uninitialised(self)
        if self.tensor.owner is None:
            self.tensor.held()
        return 0

    cdef inline int64_t locate(self, batch, ch, row, col) except -1:
        """An element's place in `memory`. Reading an index can run any code, so check() after this."""
        cdef const View* view = &self.view
        self.check()
        return (
            self.origin
            + axis_offset(view, 0, checked_index(batch, "N", view.shape[0]))
            + axis_offset(view, 1, checked_index(ch, "C", view.shape[1]))
            + axis_offset(view, 2, checked_index(row, "H", view.shape[2]))
            + axis_offset(view, 3, checked_index(col, "W", view.shape[3]))
        )

    cdef int64_t locate_index(self, index) except -1:
        if isinstance(index, Coordinates):
            index = without_leading_zeros(index, 4)
        if not isinstance(index, tuple) or not 3 <= len(index) <= 4:
            raise RankError(f"the index is {index!r}, but must be (ch, row, col) or (batch, ch, row, col)")
        cdef tuple items = tuple(index)
        if len(items) == 3:
            return self.locate(0, items[0], items[1], items[2])
        return self.locate(items[0], items[1], items[2], items[3])

    cdef inline object read(self, int64_t place):
        self.check()
        if not HAS_GIL:
            _owner = self.tensor.held()  # or another thread could release it between the check and the access
        if self.read_as == RS_F32:
            return rs_widen(self.floats[place >> 2])
        if self.read_as == RS_U8:
            return self.memory[place]
        if self.read_as == RS_I8:
            return self.signed_bytes[place]
        return load(&self.view.element, &self.memory[place])

    def _view_type(self):
        """For tests: the type of the memoryview that elements are read through."""
        return {RS_F32: "float32", RS_U8: "uint8", RS_I8: "int8"}.get(self.read_as, "bytes")

    def _feature_map_2(self):
        """Modules that users have compiled with open_feature of __init__.pxd call this."""
        cdef const View* view = &self.view
        self.check()
        blocks = tuple([view.block if axis == view.block_axis else 1 for axis in range(4)])
        return (
            self.tensor.held(), <uintptr_t>view.data, view.element.size, self.tensor.frozen,
            as_tuple(view.shape, 4), as_tuple(view.strides, 4), blocks, view.element.swapped != 0,
        )

    def _extents(self):
        self.check()
        return self.view.shape[0], self.view.shape[1], self.view.shape[2], self.view.shape[3]

    def at(self, first, second=..., third=..., fourth=..., /):
        """The stored value: at(ch, row, col) in batch 0, at(batch, ch, row, col), or at(coordinates)."""
        if fourth is not Ellipsis:
            return self.read(self.locate(first, second, third, fourth))
        if third is not Ellipsis:
            return self.read(self.locate(0, first, second, third))
        if second is Ellipsis and isinstance(first, Coordinates):
            return self.read(self.locate_index(first))
        raise TypeError("at() takes (ch, row, col), (batch, ch, row, col) or one Coordinates")

    def __getitem__(self, index):
        return self.read(self.locate_index(index))

    def __iter__(self):
        raise TypeError("a reader is not iterable; restride.copy of its Tensor gives all the elements")


cdef class FeatureView(FeatureReader):
    cdef uint8_t[::1] writable

    cdef int attach(self, Tensor tensor) except -1:
        if tensor.frozen:
            raise ValueError("tensor is read-only, but a FeatureView writes; a FeatureReader can read it")
        self.writable = PyMemoryView_FromMemory(tensor.memory, tensor.memory_size, PyBUF_WRITE)
        return FeatureReader.attach(self, tensor)

    def __setitem__(self, index, value):
        cdef Scalar encoded
        cdef int64_t place = self.locate_index(index)
        encode(&self.view.element, value, &encoded, "the value")
        self.check()
        if not HAS_GIL:
            _owner = self.tensor.held()
        memcpy(&self.writable[place], &encoded, self.view.element.size)

    def __delitem__(self, index):
        raise TypeError("a FeatureView's elements cannot be deleted")
