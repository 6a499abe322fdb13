from .._layout.offsets cimport View
from .._values.packed cimport PackedQuant


cdef object keep_apart(View* src, const View* dst)
cdef int check_dtype(const View* src, const View* dst, str name) except -1
cdef object deliver(object source, View* view, str letters, PackedQuant quant, object out)
