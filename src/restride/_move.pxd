from ._offsets cimport View


cdef object keep_apart(View* src, const View* dst)
cdef object deliver(object source, View* view, str letters, object quant, object out)
