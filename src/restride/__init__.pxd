# Feature maps for Cython: `cimport restride as rs`. See "From Cython" in docs/layouts.md.
#
# All of this is compiled into the module that uses it, and asks restride only for Python integers.
# So it needs no header.

from libc.stdint cimport int64_t, uintptr_t


# C's own division, whatever directives the using module has.
cdef extern from *:
    """
    #define restride_quotient(a, b) ((a) / (b))
    """
    int64_t _quotient "restride_quotient" (int64_t, int64_t) noexcept nogil


cdef struct FeatureMap:
    int64_t N, C, H, W
    int64_t itemsize
    bint readonly
    bint swapped  # an element's bytes are in the other order than the CPU's
    # For element(), in N, C, H, W order. Along each axis, `block` indices lie together.
    char* data
    int64_t stride[4]
    int64_t block[4]


cdef inline object open_feature(object reader, FeatureMap* m):
    """Fills `m` from a FeatureReader. Gives what holds the memory: keep that for as long as `m` is used."""
    if not hasattr(reader, "_feature_map_2"):
        raise TypeError(f"reader must be a FeatureReader, not {type(reader).__name__}")
    owner, address, m.itemsize, m.readonly, shape, strides, blocks, m.swapped = reader._feature_map_2()
    m.data = <char*><uintptr_t>address
    m.N, m.C, m.H, m.W = shape
    m.stride[0], m.stride[1], m.stride[2], m.stride[3] = strides
    m.block[0], m.block[1], m.block[2], m.block[3] = blocks
    return owner


cdef inline int64_t _offset(const FeatureMap* m, int axis, int64_t i) noexcept nogil:
    if m.block[axis] <= 1:
        return i * m.stride[axis]
    cdef int64_t block = _quotient(i, m.block[axis])
    return block * m.stride[axis] + (i - block * m.block[axis]) * m.itemsize


cdef inline void* element(const FeatureMap* m, int64_t n, int64_t c, int64_t h, int64_t w) noexcept nogil:
    """An element's address, which may be unaligned if the tensor is. Indices are not checked."""
    return m.data + _offset(m, 0, n) + _offset(m, 1, c) + _offset(m, 2, h) + _offset(m, 3, w)
