from .._engine.core cimport rs_formula
from .._engine.engine cimport Work
from .._layout.element cimport Element
from .._layout.offsets cimport View
from .._values.packed cimport PackedNorm, PackedQuant
from .geometry cimport Geometry


cdef class Steps:
    cdef PackedQuant dequantize, quantize  # as passed, until bind() settles them
    cdef PackedQuant src_quant, out_quant  # of Tensors
    cdef PackedNorm denormalize, normalize
    cdef int scaled_axis  # of the source, that dequantize runs along; or -1
    cdef int dequantize_axis, quantize_axis  # of the result, or -1

    cdef int choose_dtype(self, object dtype, const View* src, const View* out, Element* element) except -1
    cdef int bind(self, Geometry g, const View* src, const View* result) except -1
    cdef bint keep_bits(self, const View* src, const View* result) except -1
    cdef int compile(self, Geometry g, const View* src, const View* result, Work* work, rs_formula* f) except -1

cdef int value_type(const Element* element) noexcept
cdef Steps read_steps(dequantize, denormalize, normalize, quantize, PackedQuant src_quant, PackedQuant out_quant)
