"""`find`, `take`, `argmax` and `nms`: each checks its call, describes it to the core, and makes the result."""

cimport cython
cimport numpy as cnp
from cpython.dict cimport PyDict_GetItemWithError
from cpython.ref cimport PyObject
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from .._engine cimport reduce as core
from .._engine.engine cimport may_overlap, run_move, run_reduction
from .._layout.layouts cimport (
    MAX_RANK, RS_SWAPPED, RS_TYPE_COUNT, Axes, Element, View, characters, count_elements, dtype_of, find_axis, hold,
    hold_rows, is_plain_integer, letters_of_side, numpy_element, parse_pattern, position, read_number,
    read_result_dtype, read_threshold, remember, rs_type, shape_of,
)
from .._layout.threads cimport HAS_GIL, defer_counting, threads_own
from .._tensor.tensor cimport Tensor, allocate, as_array, letters_of, open_out, open_source, quant_of
from .._values.values cimport (
    LONGEST_SIDE, RS_FLOAT_LINEAR, Quant, Resize, as_quant, as_resize, find_quant_axis, rs_box_side,
)

from collections.abc import Mapping
from operator import index as as_index

import numpy as np

from .._convert.conversion import convert

cnp.import_array()

include "arguments.pxi"
include "find.pxi"
include "take.pxi"
include "argmax.pxi"
include "nms.pxi"

defer_counting(find)
defer_counting(take)
defer_counting(argmax)
defer_counting(nms)
