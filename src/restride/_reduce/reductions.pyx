"""`find`, `take`, `argmax`, `nms` and decoders: each checks its call, describes it to the core and makes the result."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.dict cimport PyDict_GetItemWithError
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport PyObject
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from .._engine cimport detect
from .._engine cimport reduce as core
from .._engine.engine cimport box_formats, may_overlap, run_box_decoder, run_move, run_reduction
from .._layout.layouts cimport (
    MAX_RANK, RS_SWAPPED, RS_TYPE_COUNT, Axes, Element, View, as_tuple, characters, count_elements, dtype_of, find_axis,
    hold, hold_rows, integer, is_float, is_plain_integer, letters_of_side, new_instance, numpy_element, parse_pattern,
    position, read_axes_text, read_flag, read_number, read_result_dtype, read_threshold, refuse_change,
    refuse_uninitialised, remember, rs_fpmode, rs_fpmode_enter, rs_fpmode_leave, rs_type, shape_of,
)
from .._layout.threads cimport HAS_GIL, defer_counting, threads_own
from .._tensor.tensor cimport Tensor, allocate, as_array, letters_of, open_out, open_source, quant_of
from .._values.values cimport (
    LONGEST_SIDE, RS_FLOAT_LINEAR, Quant, Resize, as_quant, as_resize, count_boxes, find_quant_axis, place_boxes,
    read_boxes, read_source_size, rs_box_side,
)

from collections.abc import Mapping
from operator import index as as_index

import numpy as np

from .._convert.conversion import convert
from .._values.values import shortest

cnp.import_array()

include "arguments.pxi"
include "find.pxi"
include "take.pxi"
include "argmax.pxi"
include "nms.pxi"
include "decode.pxi"

defer_counting(find)
defer_counting(take)
defer_counting(argmax)
defer_counting(nms)
