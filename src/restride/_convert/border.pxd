from .._engine.engine cimport Work
from .._layout.element cimport Element
from .._values.packed cimport PackedQuant
from .geometry cimport Geometry


cdef bytes set_fill(Work* work, object fill, const Element* element, Geometry g)
cdef const char* zero_element() noexcept
cdef int set_zeros(Work* work, PackedQuant quant, int axis) except -1
