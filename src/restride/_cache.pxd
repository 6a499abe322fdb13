from libc.stdint cimport int64_t

from ._dtype cimport type_code
from ._offsets cimport MAX_RANK, View

# The numbers that a job was planned for: two views without their addresses, and a dtype.
cdef struct Key:
    int length
    int64_t word[2 * (2 * MAX_RANK + 4) + 1]

cdef object recall(const Key* key, tuple options)
cdef int remember(const Key* key, tuple options, object value, Py_ssize_t nbytes) except -1


cdef inline void add_view(Key* key, const View* view) noexcept:
    cdef int64_t* word = &key.word[key.length]
    cdef int i
    word[0] = type_code(&view.element) << 16 | view.ndim << 8 | (view.block_axis + 1)
    for i in range(view.ndim):
        word[2 * i + 1], word[2 * i + 2] = view.shape[i], view.strides[i]
    word += 2 * view.ndim + 1
    if view.block_axis >= 0:
        word[0], word[1], word[2] = view.block, view.first, view.step
        word += 3
    key.length = <int>(word - key.word)
