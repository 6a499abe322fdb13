# What other folders use of this one.

from libc.stdint cimport int32_t, int64_t, uint8_t

from .._layout.layouts cimport MAX_RANK, View
from .._values.values cimport Quant


# ---- buffer.pxi

cdef bint is_foreign_tensor(object data) except -1
cdef object as_array(object data, str name, bint to_write)
cdef object allocate(View* view, bint zeroed)

cdef class Holder:
    # Nothing but `owner` changes once a holder is built, so a copy of what it knows of the memory is good for as
    # long as a reference to the owner is held.
    cdef object owner  # keeps the memory alive; None before __init__ and after release()
    cdef bint built, frozen
    cdef object __weakref__

    cdef int claim(self) except -1
    cdef int keep(self, object owner, bint readonly) except -1
    cdef object held(self)


# ---- selection.pxi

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
cdef str selected_letters(const Selection* selection, str letters)
cdef Quant selected_quant(const Selection* selection, Quant quant)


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


# ---- tensor.pyx

cdef class Tensor(Holder):
    cdef View view
    cdef char* memory
    cdef int64_t memory_size
    cdef int64_t nbytes  # as its layout states it
    cdef str letters  # "" if there are none
    cdef Quant _quant

    cdef int describe(self, str letters, object quant) except -1
    cdef int place(self, object layout, char* memory, int64_t size, object quant) except -1
    cdef int adopt(self, object data, object axes, object quant) except -1
    cdef Tensor part(self, tuple index)

cdef Tensor new_tensor(object array, str letters, Quant quant)


# ---- pillow.pxi

# What a Pillow image's mode says about its channels. Any other source is PLAIN.
cdef enum ImageMode:
    PLAIN, PALETTE, STRAIGHT_ALPHA

cdef ImageMode mode_of(object source) except? PLAIN


# ---- operand.pxi

cdef object open_source(object source, View* view, str name)
cdef object open_out(object out, View* view, str name)
cdef str letters_of(object operand)
cdef Quant quant_of(object operand)


# ---- yuv.pxi

cdef extern from "core/source/yuv.h":
    ctypedef struct rs_matrix:
        int32_t black, y, rv, gu, gv, bu

    ctypedef struct rs_plane:
        const uint8_t* data
        int64_t step[2]

    ctypedef struct rs_yuv:
        rs_plane plane[3]
        int shift[2]
        int64_t first[3]
        int64_t step[3]
        int64_t length[3]
        rs_matrix matrix
        int extra_bits
        int64_t interlaced_chroma[2]

    ctypedef struct rs_range:
        int64_t first, end

    rs_range rs_samples_of_view(const rs_yuv*, int plane, int side)

cdef class Yuv(Holder):
    cdef rs_yuv yuv
    cdef tuple av_location  # see hold_av_buffers; None if the owner keeps the pixels where they are

    cdef object held(self)
    cdef int begin(self, object matrix, object full_range) except -1
    cdef int finish(self, const int64_t* size, object owner, bint readonly) except -1
    cdef void describe(self, View* view) noexcept
    cdef Yuv same_view(self)

cdef void view_of_samples(const rs_yuv* yuv, int plane, View* view) noexcept
cdef void move_samples(rs_yuv* yuv, int plane, const View* view) noexcept
