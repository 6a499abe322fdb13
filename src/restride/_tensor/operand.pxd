from .._layout.offsets cimport View
from .._values.packed cimport PackedQuant


cdef object open_source(object source, View* view, str name)
cdef object open_out(object out, View* view, str name)
cdef str letters_of(object operand)
cdef PackedQuant quant_of(object operand)
