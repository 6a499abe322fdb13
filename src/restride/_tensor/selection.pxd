from libc.stdint cimport int64_t

from .._checks cimport MAX_RANK
from .._layout.offsets cimport View
from .._values.packed cimport PackedQuant


# What a slice takes from a tensor. A NumPy index and StridedSlice's operands both come to this.
cdef struct Selection:
    int taken  # input axes so far
    int64_t start[MAX_RANK]  # for each input axis
    int64_t step[MAX_RANK]
    int ndim  # of the result
    int axis[MAX_RANK]  # for each of its axes, the input's, or -1 for a new one
    int64_t count[MAX_RANK]

cdef int refuse_rank() except -1
cdef void select(const View* whole, const Selection* selection, View* part) noexcept
cdef int read_index(tuple index, const View* view, Selection* selection) except -1
cdef str selected_letters(const Selection* selection, str letters)
cdef PackedQuant selected_quant(const Selection* selection, PackedQuant quant)


cdef inline void begin_selection(Selection* s) noexcept:
    s.taken = s.ndim = 0


cdef inline int add_axis(Selection* s, int axis, int64_t count) except -1:
    if s.ndim == MAX_RANK:
        refuse_rank()
    s.axis[s.ndim], s.count[s.ndim] = axis, count
    s.ndim += 1
    return 0


cdef inline void take_one(Selection* s, int64_t index) noexcept:
    """Takes one index of the next input axis, and drops that axis."""
    s.start[s.taken], s.step[s.taken] = index, 1
    s.taken += 1


cdef inline int take_range(Selection* s, int64_t start, int64_t step, int64_t count) except -1:
    """A start or step that no element uses may be out of range, and is not kept."""
    add_axis(s, s.taken, count)
    s.start[s.taken], s.step[s.taken] = start if count else 0, step if count > 1 else 1
    s.taken += 1
    return 0


cdef inline int take_whole(Selection* s, const View* view, int axes) except -1:
    for _ in range(axes):
        take_range(s, 0, 1, view.shape[s.taken])
    return 0
