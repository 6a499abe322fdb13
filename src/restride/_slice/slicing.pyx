"""`strided_slice` and `copy`, and the nogil strided loop that moves what is too small to plan."""

cimport cython
cimport numpy as cnp
from cpython.buffer cimport PyObject_CheckBuffer
from cpython.sequence cimport PySequence_Fast_GET_ITEM, PySequence_Fast_GET_SIZE
from libc.stdint cimport INT32_MIN, UINT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .._engine.engine cimport keep_apart, keep_frames_apart, may_skip_planning, run_move, run_repacking
from .._layout.layouts cimport (
    MAX_RANK, RS_I32, View, check_native, count_elements, dtype_of, integer, load, read_integer, same_dtype, same_shape,
    sequence_length, shape_of,
)
from .._layout.threads cimport HAS_GIL, defer_counting
from .._tensor.tensor cimport (
    Selection, Tensor, Yuv, add_axis, allocate, as_array, begin_selection, is_foreign_tensor, letters_of, new_tensor,
    open_out, open_samples, open_samples_to_write, open_source, quant_of, rs_yuv, select, selected_letters,
    selected_quant, take_one, take_range, take_whole,
)
from .._values.values cimport Quant

import numpy as np

from .._checks import RankError

cnp.import_array()

include "operands.pxi"
include "out.pxi"
include "frames.pxi"
include "layer.pxi"


# In cycles, as in core/plan/costs.h.
cdef enum:
    ROW_COST = 4  # to start a row; single elements then take one each
    DENSE_BYTES_A_CYCLE = 64  # a dense row costs only what its chunks take beyond the kernels' vectors
    LOOKUP_COST = 400  # to find a known job and start it
    PLANNING_COST = 5000  # to plan a new one, far enough for its kernels to gain anything

cdef enum:
    CHUNK = 16  # bytes that every CPU moves at once
    LIBRARY_BYTES = 256  # from here on, a call of memcpy pays

# A move keeps the bits, so elements need only a size: quant8 goes as uint8, float32 as uint32.
ctypedef fused Bits:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

cdef struct Loop:
    int64_t iterations, src_step, dst_step

# The nested loops of the strided loop, innermost first. There are at least two.
cdef struct Nest:
    int count
    Loop loop[MAX_RANK]


cdef inline void copy_row(const Bits* src, char* dst, Loop row) noexcept nogil:
    cdef const char* address = <const char*>src
    cdef int64_t size = row.iterations * <int64_t>sizeof(Bits), done = 0
    if row.src_step == row.dst_step == sizeof(Bits) and size >= CHUNK:
        if size >= LIBRARY_BYTES:
            memcpy(dst, address, size)
            return
        while done < size - CHUNK:
            memcpy(dst + done, address + done, CHUNK)
            done += CHUNK
        memcpy(dst + size - CHUNK, address + size - CHUNK, CHUNK)
        return
    for _ in range(row.iterations):
        memcpy(dst, address, sizeof(Bits))
        address += row.src_step
        dst += row.dst_step


cdef void strided_loop(const Bits* src, char* dst, const Loop* loop, int level) noexcept nogil:
    """The strided loop: loop[level], and those inside it. Neither pointer need be aligned."""
    cdef const char* address = <const char*>src
    cdef Loop here = loop[level], row = loop[0]
    for _ in range(here.iterations):
        if level > 1:
            strided_loop(<const Bits*>address, dst, loop, level - 1)
        else:
            copy_row(<const Bits*>address, dst, row)
        address += here.src_step
        dst += here.dst_step


cdef int64_t merge_loops(const View* src, const View* dst, int64_t count, Nest* nest) noexcept nogil:
    """Merges the axes that are contiguous. Gives the cycles that the strided loop takes beyond the kernels."""
    cdef Loop* last = &nest.loop[0]
    nest.loop[0] = nest.loop[1] = Loop(1, 0, 0)
    for i in reversed(range(src.ndim)):
        if src.shape[i] == 1:
            continue
        if src.strides[i] == last.src_step * last.iterations and dst.strides[i] == last.dst_step * last.iterations:
            last.iterations *= src.shape[i]
        else:
            if last.iterations > 1:  # otherwise it is still the empty loop that the nest began with
                last += 1
            last[0] = Loop(src.shape[i], src.strides[i], dst.strides[i])
    nest.count = max(<int>(last - nest.loop) + 1, 2)
    cdef int64_t rows = 1
    for i in range(1, nest.count):
        rows *= nest.loop[i].iterations
    cdef Loop row = nest.loop[0]
    if row.src_step == row.dst_step == src.element.size and row.iterations * src.element.size >= CHUNK:
        return rows * ROW_COST + count * src.element.size // DENSE_BYTES_A_CYCLE
    return rows * ROW_COST + count


cdef void run_strided_loop(const View* src, const View* dst, const Nest* nest) noexcept nogil:
    if src.element.size == 1:
        strided_loop(<const uint8_t*>src.data, dst.data, nest.loop, nest.count - 1)
    elif src.element.size == 2:
        strided_loop(<const uint16_t*>src.data, dst.data, nest.loop, nest.count - 1)
    elif src.element.size == 4:
        strided_loop(<const uint32_t*>src.data, dst.data, nest.loop, nest.count - 1)
    else:
        strided_loop(<const uint64_t*>src.data, dst.data, nest.loop, nest.count - 1)


cdef int move(const View* src, const View* dst, int64_t count) except -1:
    """Moves `count` elements, one or more, between disjoint views of one shape and dtype.

    The strided loop does it if that costs less than looking up a job, or than planning one for a new shape.
    """
    cdef Nest nest
    cdef int64_t cost = PLANNING_COST
    cdef bint blocked = src.block_axis >= 0 or dst.block_axis >= 0
    if count < DENSE_BYTES_A_CYCLE * PLANNING_COST and src.element.size <= 8 and not blocked and may_skip_planning():
        cost = merge_loops(src, dst, count, &nest)
    if cost >= PLANNING_COST:
        run_move(src, dst, 0)
    elif cost < LOOKUP_COST or not run_move(src, dst, cost):
        run_strided_loop(src, dst, &nest)
    return 0


cdef object deliver(object source, View* view, str letters, Quant quant, object out):
    """Moves a view of `source` into `out`, or into a new array or Tensor, and gives that."""
    cdef View dst
    cdef int64_t count = count_elements(view)
    if view.element.swapped:
        check_native(&view.element, "the source", "convert reads that, and gives native values")
    if out is None:
        dst = view[0]
        out = allocate(&dst, False)
        if count:
            move(view, &dst, count)
        return new_tensor(out, letters, quant) if isinstance(source, Tensor) else out
    _owner = open_out(out, &dst, "out")
    check_out(view, letters, quant, &dst, out)
    if count:
        _duplicate = keep_apart(view, &dst)
        move(view, &dst, count)
    return out


def copy(src, *, out=None):
    """The same elements, shape and dtype, in other memory.

    Writes into `out` and returns it. Without `out` the result is dense and 64-byte aligned: a
    `Tensor` for a `Tensor`, with its letters and `quant`, and otherwise an array.
    From one `Yuv` to another, it repacks the samples as they are, as from I420 to NV12.

    >>> copy(np.array([[1, 2], [3, 4]]).T).ravel().tolist()
    [1, 3, 2, 4]
    """
    cdef View view
    if out is not None and not cnp.PyArray_CheckExact(out) and isinstance(out, Yuv):
        return copy_frame(src, <Yuv>out)
    _owner = open_source(src, &view, "src")
    return deliver(src, &view, letters_of(src), quant_of(src), out)


cdef object slice_into(object x, const Operands* o, object out):
    cdef View whole, part
    cdef Selection selection
    _owner = open_source(x, &whole, "x")
    find_selection(o, &whole, &selection)
    select(&whole, &selection, &part)
    if not isinstance(x, Tensor):
        return deliver(x, &part, "", None, out)
    letters, quant = selected_letters(&selection, (<Tensor>x).letters), selected_quant(&selection, (<Tensor>x)._quant)
    return deliver(x, &part, letters, quant, out)


def strided_slice(
    x, begin, end, strides=None, *, begin_mask=0, end_mask=0, ellipsis_mask=0, new_axis_mask=0, shrink_axis_mask=0,
    offset=False, out=None,
):
    """TensorFlow's and LiteRT's StridedSlice, for any dtype and any layout.

    Entry i takes `begin[i]:end[i]:strides[i]` of the next axis, unless bit i of a mask is set:

    begin_mask, end_mask: leave that bound open.
    ellipsis_mask:        keep whole all the axes that the other entries leave.
    new_axis_mask:        add an axis of length 1.
    shrink_axis_mask:     take index `begin[i]` and drop the axis.

    With `offset`, `end` counts from `begin`. `out` and the result are as for `copy`.

    >>> strided_slice(np.arange(12).reshape(3, 4), [1, 0], [3, 0], [1, -2], begin_mask=2, end_mask=2).tolist()
    [[7, 5], [11, 9]]
    """
    cdef Operands o
    read_lists(&o, begin, end, strides, ALL_ENTRIES)
    read_flags(&o, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask, offset)
    return slice_into(x, &o, out)


defer_counting(copy)
defer_counting(strided_slice)
