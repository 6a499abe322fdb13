"""Byte-offset computation: from an index to an address, in 64 bits, with every size checked."""

cimport cython
cimport numpy as cnp
from cpython.buffer cimport PyObject_CheckBuffer
from cpython.memoryview cimport PyMemoryView_Check
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport PyObject
from libc.stdint cimport INT64_MAX, INT64_MIN
from libc.string cimport memcpy

from .threads cimport threads_own

import mmap
import numbers
import re
from collections.abc import Mapping, Set
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from .._checks import RankError

cnp.import_array()

include "owners.pxi"
include "checks.pxi"
include "element.pxi"
include "axes.pxi"
include "strides.pxi"


cdef tuple as_tuple(const int64_t* values, int count):
    return tuple([values[i] for i in range(count)])


cdef int refuse_size(const View* view) except -1:
    raise OverflowError(
        f"a {dtype_of(&view.element)} tensor of shape {shape_of(view)} and strides "
        f"{strides_of(view)} is too large: its sizes must fit in int64"
    )


cdef int64_t count_elements(const View* view) except -1:
    """The product of the shape. As in NumPy, the axes that are not empty must fit on their own."""
    cdef int64_t count = 1, nbytes
    cdef bint empty = False
    for i in range(view.ndim):
        empty |= view.shape[i] == 0
        if view.shape[i] and mul_overflows(count, view.shape[i], &count):
            refuse_size(view)
    if mul_overflows(count, view.element.size, &nbytes):
        refuse_size(view)
    return 0 if empty else count


cdef int find_blocked_reach(const View* view, int64_t* lowest, int64_t* highest) except -1:
    """How far the offsets along the blocked axis go below 0, and above it."""
    cdef int axis = view.block_axis
    cdef int64_t last = max(view.first, view.first + (view.shape[axis] - 1) * view.step), other = 0
    cdef int64_t last_block = last - last % view.block  # its first index
    if offset_overflows(view, axis, last, highest) or offset_overflows(view, axis, last_block, lowest):
        refuse_size(view)
    # The last block may be partial, and the whole block that lies highest end later.
    if last_block and offset_overflows(view, axis, last_block - 1 if lowest[0] > 0 else view.block - 1, &other):
        refuse_size(view)
    lowest[0], highest[0] = min(lowest[0], 0), max(highest[0], other, 0)
    return 0


cdef int find_reach(const View* view, int64_t* low, int64_t* high) except -1:
    """The bytes [low, high) from `data` that hold every element of a view that is not empty."""
    cdef int64_t offset = 0, total = 0
    cdef int64_t* bound
    low[0] = high[0] = 0
    if view.block_axis >= 0:
        find_blocked_reach(view, low, high)
    for axis in range(view.ndim):
        if axis != view.block_axis:
            bound = low if view.strides[axis] < 0 else high
            if offset_overflows(view, axis, view.shape[axis] - 1, &offset) or add_overflows(bound[0], offset, bound):
                refuse_size(view)
    if add_overflows(high[0], view.element.size, high) or subtract_overflows(high[0], low[0], &total):
        refuse_size(view)
    return 0


cdef int make_dense(View* view) except -1:
    """Gives a view the strides of a new array of its shape."""
    cdef int64_t stride = view.element.size
    view.block_axis = -1
    for i in reversed(range(view.ndim)):
        view.strides[i] = stride
        if mul_overflows(stride, max(view.shape[i], 1), &stride):
            raise MemoryError(f"cannot allocate {dtype_of(&view.element)} of shape {shape_of(view)}")
    return 0


cdef bint is_one_to_one(const View* view) noexcept:
    """Whether each stride steps over all the bytes of the others that are no larger."""
    cdef int64_t strides[MAX_RANK]
    cdef int64_t steps[MAX_RANK]  # from the first index, or block, to the last
    cdef int64_t covered, size = view.element.size
    if view.block_axis >= 0:
        size *= min(view.block, view.shape[view.block_axis])
    for i in range(view.ndim):
        strides[i] = max(view.strides[i], -view.strides[i])
        steps[i] = (count_blocks(view, view.shape[i]) if i == view.block_axis else view.shape[i]) - 1
    for i in range(view.ndim):
        covered = size
        for other in range(view.ndim):
            if other != i and strides[other] <= strides[i]:
                covered += strides[other] * steps[other]
        if steps[i] and strides[i] < covered:
            return False
    return True


cdef int64_t slow_index(object value) except? -1:
    """Any index but a plain one. One beyond 64 bits is out of every range, and so is clamped."""
    if isinstance(value, bool) or not PyIndex_Check(value):
        raise TypeError(f"an index must be an integer, not {type(value).__name__}")
    return max(INT64_MIN, min(PyNumber_Index(value), INT64_MAX))


cdef int refuse_index(object value, object axis, int64_t length) except -1:
    raise IndexError(f"index {value} is out of range for axis {axis}, which has length {length}")


cdef tuple without_leading_zeros(object index, int ndim):
    """A position may name more axes than a tensor has, if it is 0 along those outer ones."""
    cdef Py_ssize_t count = sequence_length(index, "index"), extra = max(count - ndim, 0)
    if count > 2 * MAX_RANK:
        raise RankError(f"index has {count} entries, but there are {ndim} axes")
    values = tuple([index[<object>i] for i in range(count)])
    for value in values[:extra]:
        if slow_index(value) != 0:
            raise RankError(f"index {values} has {count} entries for {ndim} axes, so its first {extra} must be 0")
    return values[extra:]


cdef int64_t element_offset(const View* view, tuple index) except? -1:
    """Bytes from `data` to one element."""
    cdef int64_t offset = 0
    cdef int axis
    if len(index) != view.ndim:
        raise RankError(f"index {index} has {len(index)} entries, but the shape is {shape_of(view)}")
    for axis in range(view.ndim):
        offset += axis_offset(view, axis, checked_index(index[axis], axis, view.shape[axis]))
    return offset
