"""`convert` and `Converter`. Each opens its operands, prepares a conversion for their shapes, and runs that."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .._engine cimport core
from .._engine.core cimport (
    RS_DST, RS_NO_AXIS, RS_NO_GRAY, RS_SRC, rs_axis, rs_conversion, rs_formula, rs_full_length, rs_gray,
    rs_keep_interior, rs_request, rs_request_begin, rs_resizing, rs_source, rs_spacing, rs_warping,
)
from .._engine.engine cimport (
    READING, RESIZER, WARPER, duplicate, encode_colour, leaves_few_values, may_overlap, may_overlap_frame,
    prepare_conversion, prepare_mask, run_conversion, set_side,
)
from .._layout.layouts cimport (
    MAX_RANK, RS_BF16, RS_F32, RS_F64, RS_SWAPPED, RS_TYPE_COUNT, RS_U8, Axes, Element, Scalar, View, add_overflows,
    characters, count_elements, dtype_of, encode, find_axis, hold, hold_rows, in_default_mode, integer, integers,
    is_float, is_plain_integer, letters_of_side, load, make_dense, numpy_element, parse_pattern, position,
    read_axes_text, read_dtype, read_result_dtype, read_threshold, refuse_change, refuse_uninitialised, remember,
    rs_float_bits, rs_fpmode, rs_fpmode_enter, rs_fpmode_leave, rs_info, rs_type, rs_widen, same_dtype, same_shape,
    shape_of, widened,
)
from .._layout.threads cimport HAS_GIL, defer_counting, threads_own
from .._tensor.tensor cimport (
    OTHER_COLOURS, PALETTE, PLAIN, STRAIGHT_ALPHA, ImageMode, Tensor, Yuv, allocate, as_array, letters_of, mode_of,
    move_samples, open_out, open_samples_to_write, open_source, quant_of, rs_yuv, view_of_plane, view_of_samples,
)
from .._values.values cimport (
    LONGEST_SIDE, RS_FLOAT_LINEAR, RS_FLOAT_TORCH, RS_OPENCV_NEAREST, RS_PILLOW, RS_PILLOW_12, RS_PILLOW_NEAREST,
    RS_TORCH, Column, Norm, Quant, Resize, Warp, as_norm, as_quant, as_resize, as_warp, count_boxes, find_quant_axis,
    place_boxes, read_boxes, rs_box_side, rs_map, rs_method,
)

import sys
from collections.abc import Mapping
from numbers import Number

import numpy as np

cnp.import_array()

include "geometry.pxi"
include "steps.pxi"
include "operands.pxi"
include "colour.pxi"
include "border.pxi"
include "prepare.pxi"
include "canvas.pxi"
include "resizing.pxi"
include "planes.pxi"
include "run.pxi"
include "options.pxi"
include "converter.pxi"
include "lists.pxi"
include "quant_methods.pxi"


cdef object convert_once(src, str pattern, dtype, Steps steps, pad, fill, gray, Resize resize, boxes, warp, out):
    """Prepares on the stack, and keeps nothing."""
    cdef Call call
    cdef Prepared prepared
    call.gray = RS_NO_GRAY if gray is None else read_gray(gray)
    _owner, _out_owner = open_src(src, &call), open_result(out, &call)
    _items = read_items(boxes, warp, resize, &call)
    geometry = geometry_of(pattern, &call, src, out)
    _values = prepare(&prepared, &call, geometry, dtype, steps, pad, fill, resize, warp)
    if needs_copy(&call):  # the call is valid, so copy the source, and prepare for the copy's strides
        _duplicate = copy_source(src, &call)
        _values = prepare(&prepared, &call, geometry, dtype, steps, pad, fill, resize, warp)
    return run(&prepared, &call, <Warp>warp, out)


def convert(
    src, axes=None, *, dtype=None, dequantize=None, denormalize=None, normalize=None, quantize=None, above=None,
    pad=None, fill=None, gray=None, boxes=None, resize=None, warp=None, out=None,
):
    """Changes layout, dtype and values in one pass, and returns `out` or a new array.

    src:    one source; or a list of them, which fill the result's axis N and may differ in size.
    axes:   "HWC->NCHW". A letter on one side only is an axis of length 1. A Tensor brings its own side.
    dtype:  of the result; by default `out`'s, or float32 if a value step applies, or the source's.
    gray:   "opencv" or "pillow" makes the three channels of RGB bytes one, before all else. "luma" takes a Yuv's Y.
    resize: a Resize of axes H and W, which comes next.
    boxes:  rows of (x0, y0, x1, y1), each rounded, cut out and resized into one index of the result's axis N.
    warp:   a Warp of axes H and W, in place of those two. K matrices fill axis N, as boxes do.
    pad:    a border, such as {"H": (top, bottom), "W": (left, right)}.
    fill:   the border as a source value, or one for each channel, which goes through the steps.
            Without it, the result has zero, the zero point or false there.
            Outside the source, a box or a warp then reads the value that stands for 0.
    out:    may also be a Yuv, into which a uint8 result with axes "HWC", in RGB order, is converted.

    The steps run in this order, each operation in float32, with the same bits on every CPU. The
    `quant` of a Tensor acts as `dequantize` for `src` and as `quantize` for `out`.

    dequantize:  v = (v - zero_point) * scale
    denormalize: v = (v * std + mean) * divide
    normalize:   v = (v / divide - mean) / std
    quantize:    v = round(v / scale) + zero_point
    above:       v > above, as bool, in place of quantize

    Integer results round to even and saturate, and NaN becomes the zero point, or 0.

    >>> bgr = np.uint8([[[10, 20, 30]]])
    >>> convert(bgr[..., ::-1], "HWC->NCHW", normalize=Norm(mean=(1, 2, 3))).ravel().tolist()
    [29.0, 18.0, 7.0]
    """
    if isinstance(src, (list, tuple)):
        converter = Converter(
            axes, dtype=dtype, dequantize=dequantize, denormalize=denormalize, normalize=normalize, quantize=quantize,
            above=above, pad=pad, fill=fill, gray=gray, resize=resize,
        )
        return convert_list(converter, tuple(src), boxes, warp, out)
    pattern = read_axes_text(axes, "HWC->NCHW")
    steps = read_steps(dequantize, denormalize, normalize, quantize, above, quant_of(src), quant_of(out))
    checked_resize = None if resize is None else as_resize(resize)
    return convert_once(src, pattern, dtype, steps, pad, fill, gray, checked_resize, boxes, warp, out)


defer_counting(convert)
