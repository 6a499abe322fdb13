"""Moves: `copy`, and the nogil loop and jobs that it shares with `strided_slice`."""

from cpython.buffer cimport PyObject_CheckBuffer
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy

from ._buffer cimport allocate
from ._cache cimport Key, add_view, recall, remember
from ._dtype cimport dtype_of, type_code
from ._engine cimport Job
from ._offsets cimport MAX_RANK, as_tuple, count_elements, find_reach
from ._operand cimport letters_of, open_out, open_source, quant_of, side_of
from ._tensor cimport Tensor, new_tensor

from ._parts import cut


cdef enum:
    # Up to this many elements, walking them takes less time than finding a plan.
    TINY = 48

# A move keeps the bits, so elements need only a width: quant8 goes as uint8, float32 as uint32.
ctypedef fused Bits:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

cdef struct Axis:
    int64_t length, src_step, dst_step


cdef void walk(const Bits* src, char* dst, const Axis* axis, int outer) noexcept nogil:
    """The strided loop. `axis` has `outer` more axes after it. Neither pointer need be aligned."""
    cdef const char* address = <const char*>src
    cdef Axis here = axis[0]
    for _ in range(here.length):
        if outer:
            walk(<const Bits*>address, dst, axis + 1, outer - 1)
        else:
            memcpy(dst, address, sizeof(Bits))
        address += here.src_step
        dst += here.dst_step


cdef void move_tiny(const View* src, const View* dst) noexcept nogil:
    cdef Axis axes[MAX_RANK]
    cdef int last = -1, size = src.element.size
    axes[0] = Axis(1, 0, 0)
    for i in range(src.ndim):
        if src.shape[i] > 1:
            last += 1
            axes[last] = Axis(src.shape[i], src.strides[i], dst.strides[i])
    last = max(last, 0)
    if size == 1:
        walk(<const uint8_t*>src.data, dst.data, axes, last)
    elif size == 2:
        walk(<const uint16_t*>src.data, dst.data, axes, last)
    elif size == 4:
        walk(<const uint32_t*>src.data, dst.data, axes, last)
    else:
        walk(<const uint64_t*>src.data, dst.data, axes, last)


cdef int move(const View* src, const View* dst, int64_t count) except -1:
    """Moves `count` elements, one or more, between disjoint views of one shape and dtype."""
    cdef Key key
    cdef bint blocked = src.block_axis >= 0 or dst.block_axis >= 0
    if count <= TINY and src.element.size <= 8 and not blocked:
        move_tiny(src, dst)
        return 0
    key.length = 0
    add_view(&key, src)
    add_view(&key, dst)
    cdef Job job = <Job>recall(&key, None)
    if job is None:
        job = Job.__new__(Job)
        if blocked:
            source = side_of(None, src)
            job.add(cut(source.shape, source.walks, side_of(None, dst).walks), src.element.size)
        else:
            job.add_views(src, dst)
        remember(&key, None, job, job.nbytes)
    return job.run(src.data, dst.data)


cdef object keep_apart(View* src, const View* dst):
    """If two views that are not empty may share bytes, points `src` at a copy and gives its owner."""
    cdef int64_t src_low, src_high, dst_low, dst_high
    cdef View original
    find_reach(src, &src_low, &src_high)
    find_reach(dst, &dst_low, &dst_high)
    if <uintptr_t>(src.data + src_high) <= <uintptr_t>(dst.data + dst_low):
        return None
    if <uintptr_t>(dst.data + dst_high) <= <uintptr_t>(src.data + src_low):
        return None
    original = src[0]
    duplicate = allocate(src, False)
    move(&original, src, count_elements(src))
    return duplicate


cdef int check_dtype(const View* src, const View* dst, str name) except -1:
    if type_code(&src.element) != type_code(&dst.element):
        raise TypeError(
            f"{name} has dtype {dtype_of(&dst.element)}, but the source has {dtype_of(&src.element)}; "
            "use convert to change the dtype"
        )
    return 0


cdef int check_out(const View* src, str letters, object quant, const View* dst, object out) except -1:
    cdef bint same = src.ndim == dst.ndim
    check_dtype(src, dst, "out")
    if isinstance(out, Tensor):
        if letters and letters_of(out) not in ("", letters):
            raise ValueError(
                f'out has axes "{out.axes}", but the source has "{letters}"; use convert to change the layout'
            )
        if quant is not None and quant_of(out) is not None and quant is not quant_of(out) and quant != quant_of(out):
            raise ValueError(f"out has {out.quant}, but the source has {quant}; use convert to requantize")
    for i in range(src.ndim):
        same = same and src.shape[i] == dst.shape[i]
    if not same:
        raise ValueError(
            f"out has shape {as_tuple(dst.shape, dst.ndim)}, but the result has shape {as_tuple(src.shape, src.ndim)}"
        )
    return 0


cdef object deliver(object source, View* view, str letters, object quant, object out):
    """Moves a view of `source` into `out`, or into a new array or Tensor, and gives that."""
    cdef View dst
    cdef int64_t count = count_elements(view)
    if out is None:
        dst = view[0]
        out = allocate(&dst, False)
        if count:
            move(view, &dst, count)
        return new_tensor(out, letters, quant) if isinstance(source, Tensor) else out
    _keeper = open_out(out, &dst, "out")
    check_out(view, letters, quant, &dst, out)
    if count:
        _duplicate = keep_apart(view, &dst)
        move(view, &dst, count)
    return out


def copy(src, *, out=None):
    """The same elements, shape and dtype, in other memory.

    Writes into `out` and returns it. Without `out` the result is dense and 64-byte aligned: a
    `Tensor` for a `Tensor`, with its letters and `quant`, and otherwise an array.

    >>> copy(np.array([[1, 2], [3, 4]]).T).ravel().tolist()
    [1, 3, 2, 4]
    """
    cdef View view
    _keeper = open_source(src, &view, "src")
    return deliver(src, &view, letters_of(src), quant_of(src), out)


def check_operand_pair(input, output):
    """Refuses a layer's operands unless one can be moved into the other."""
    cdef View src, dst
    _keepers = open_source(input, &src, "input"), open_out(output, &dst, "output")
    check_dtype(&src, &dst, "output")


def pinned(operand):
    """A Tensor that holds an operand's memory. What may give only a copy is left, to be read anew."""
    shares = PyObject_CheckBuffer(operand) or hasattr(type(operand), "__dlpack__")
    return Tensor(operand) if shares and not isinstance(operand, Tensor) else operand
