"""`convert`: opens its operands, has the request and the formula made, and hands them to the engine."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport fabs, floor
from libc.stdint cimport int64_t, uint8_t, uint32_t

from .._engine cimport core
from .._engine.core cimport (
    RS_DST, RS_NO_AXIS, rs_axis, rs_image_op, rs_formula, rs_full_length, rs_keep_interior, rs_request,
    rs_request_begin, rs_resizing, rs_spacing, rs_warping,
)
from .._engine.engine cimport READING, RESIZER, WARPER, Work, keep_apart, run, run_views, set_side
from .._layout.layouts cimport (
    MAX_RANK, RS_BF16, RS_F32, RS_F64, RS_SWAPPED, RS_TYPE_COUNT, RS_U8, Axes, Element, Scalar, View, add_overflows,
    characters, count_elements, dtype_of, encode, find_axis, in_default_mode, integer, integers, is_float,
    is_plain_integer, letters_of_side, load, numpy_element, parse_pattern, position, read_dtype, read_result_dtype,
    read_threshold, remember, rs_float_bits, rs_fpmode, rs_fpmode_enter, rs_fpmode_leave, rs_info, rs_type, same_dtype,
    shape_of, widened,
)
from .._layout.threads cimport HAS_GIL, defer_counting, threads_own
from .._tensor.tensor cimport (
    Tensor, Yuv, allocate, as_array, check_no_palette, letters_of, move_samples, open_out, open_source, quant_of,
    rs_yuv, view_of_samples,
)
from .._values.values cimport (
    LONGEST_SIDE, RS_HORIZONTAL, RS_VERTICAL, RS_FLOAT_LINEAR, RS_OPENCV_NEAREST, RS_PILLOW_NEAREST, Column, Norm,
    Quant, Resize, Warp, as_norm, as_quant, as_resize, as_warp, find_quant_axis, rs_box_side, rs_map,
    RS_FLOAT_TORCH, RS_TORCH,
)

import sys
from collections.abc import Mapping
from numbers import Number

import numpy as np

cnp.import_array()

include "geometry.pxi"
include "steps.pxi"
include "border.pxi"
include "boxes.pxi"
include "canvas.pxi"
include "resizing.pxi"
include "warping.pxi"
include "quant_methods.pxi"


cdef inline str read_pattern(object axes):
    if axes is not None and not isinstance(axes, str):
        raise TypeError(f'axes must be a string such as "HWC->NCHW", not {type(axes).__name__}')
    return axes if axes is None or type(axes) is str else str.__str__(axes)  # str() gives an enum member's name


def convert(
    src, axes=None, *, dtype=None, dequantize=None, denormalize=None, normalize=None, quantize=None, above=None,
    pad=None, fill=None, boxes=None, resize=None, warp=None, out=None,
):
    """Changes layout, dtype and values in one pass, and returns `out` or a new array.

    axes:   "HWC->NCHW". A letter on one side only is an axis of length 1. A Tensor brings its own side.
    dtype:  of the result; by default `out`'s, or float32 if a value step applies, or the source's.
    resize: a Resize of axes H and W, which comes before all else.
    boxes:  rows of (x0, y0, x1, y1), each cut out and resized into one index of the result's axis N.
    warp:   a Warp of axes H and W, in place of those two. K matrices fill axis N, as boxes do.
    pad:    a border, such as {"H": (top, bottom), "W": (left, right)}.
    fill:   the border as a source value, or one for each channel, which goes through the steps.
            Without it, the result has zero or the zero point there, or 0 > above.
            Outside a warp's source, it is then a source value of 0.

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
    cdef View source, result
    cdef Work work
    cdef rs_formula formula
    cdef Element element
    pattern = read_pattern(axes)
    cdef Yuv frame = src if isinstance(src, Yuv) else None
    _owner = open_source(src, &source, "src") if frame is None else frame.held()
    if frame is not None:
        frame.describe(&source)
    letters = letters_of(src) if frame is None else "HWC"
    _out_owner = None if out is None else open_out(out, &result, "out")
    cdef const View* given = NULL if out is None else &result
    cdef Steps steps = read_steps(dequantize, denormalize, normalize, quantize, above, quant_of(src), quant_of(out))

    cdef Geometry geometry = find_geometry(pattern, &source, letters, given, letters_of(out))
    cdef Canvas canvas = None
    if warp is not None:
        if resize is not None or boxes is not None:
            raise ValueError("warp cannot go with resize or boxes; fold them into its matrices, or make two calls")
        canvas = open_warping(warp, geometry, src, &source, frame)
    elif resize is not None or boxes is not None:
        canvas = open_resizing(resize, boxes, geometry, src, &source, frame)
    elif frame is not None:
        canvas = open_decoding(geometry, &source, frame)
    cdef const View* converted = &source if canvas is None else &canvas.view
    geometry.find_lengths(converted, &work.request)
    if canvas is not None:
        canvas.count_items(&work.request)
    if pad is not None:
        geometry.add_pad(pad, &work.request)
    if given:
        geometry.check_out_shape(converted, &work.request, given)
    steps.choose_dtype(dtype, converted, given, &element)
    result.element, result.ndim = element, geometry.ndim
    work.request.itemsize[<int>RS_DST] = element.size
    for i in range(result.ndim):
        result.shape[i] = rs_full_length(&work.request.axis[i])

    steps.bind(geometry, &source, &result)
    work.operands.border = NULL
    if fill is not None:
        fill = set_fill(&work, fill, &source.element, geometry)
    elif pad is not None or canvas is not None:
        set_zeros(&work, steps)
    if canvas is not None:
        canvas.fit_values(&work, steps.scaled_axis, fill, &source)
    steps.compile(geometry, converted, &result, &work, &formula)

    if not given:
        out = allocate(&result, False)
    if not count_elements(&result):
        return out
    if canvas is not None:
        _copies = canvas.keep_source_apart(&source, &result) if given else None
        canvas.write(&work, &source, &result)
        return out
    if given and count_elements(&source):
        _duplicate = keep_apart(&source, &result)
    run_views(&work, &source, geometry.src_axis, &result, 0)
    return out


defer_counting(convert)
