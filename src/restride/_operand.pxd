from ._offsets cimport View


cdef object open_source(object source, View* view, str name)
cdef object open_out(object out, View* view, str name)
cdef str letters_of(object operand)
cdef object quant_of(object operand)
cdef object side_of(object operand, const View* view)
