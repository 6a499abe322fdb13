"""`convert`: finds the recipe for a call, in the cache or from _recipe.py, and runs it."""

cimport numpy as cnp

from ._buffer cimport allocate, as_array
from ._cache cimport Key, add_view, recall, remember
from ._dtype cimport Element, Scalar, element_of, encode, type_code
from ._engine cimport Job
from ._move cimport keep_apart
from ._offsets cimport View, count_elements
from ._operand cimport letters_of, open_out, open_source, quant_of, side_of
from ._tensor cimport Tensor

from collections.abc import Mapping
from numbers import Number

import numpy as np

from ._checks import integers
from ._constants import Norm, QuantConstants
from ._formula import Steps
from ._recipe import plan_conversion

cnp.import_array()


cdef inline object key_of(object step, object kind, str name):
    if step is None:
        return None
    if not isinstance(step, kind):
        raise TypeError(f"{name} must be a {'Norm' if kind is Norm else 'Quant'} or None, not {type(step).__name__}")
    return step._key


cdef tuple read_pad(object pad):
    if not isinstance(pad, (dict, Mapping)):
        raise TypeError(f'pad must be a dict such as {{"H": (top, bottom)}}, not {type(pad).__name__}')
    borders = []
    for letter, pair in pad.items():
        if not isinstance(letter, str):
            raise TypeError(f'pad has the key {letter!r}, but its keys must be axis letters, such as "H"')
        if not (type(pair) is tuple and len(pair) == 2 and is_small(pair[0]) and is_small(pair[1])):
            if not hasattr(pair, "__len__"):
                raise TypeError(f'pad["{letter}"] must be a sequence (before, after), not {type(pair).__name__}')
            pair = integers(pair, f'pad["{letter}"]', least=0)
            if len(pair) != 2:
                raise ValueError(f'pad["{letter}"] is {pair}, but must be (before, after)')
        borders.append((str(letter), pair[0], pair[1]))
    return tuple(borders)


cdef inline bint is_small(object value) except -1:
    return type(value) is int and 0 <= value <= 0x7FFFFFFF


cdef bytes read_fill(object fill, const Element* element):
    """One value or several, as elements of the source."""
    cdef Scalar encoded
    if not isinstance(fill, (int, float, tuple, list, range, Number)):
        fill = as_array(fill, "fill", False).tolist()
    values = []
    for value in fill if isinstance(fill, (list, tuple, range)) else (fill,):
        encode(element, value, &encoded, "fill, which is a value of the source,")
        values.append(encoded.bytes[:element.size])
    return b"".join(values)


def convert(
    src, axes=None, *, dtype=None, dequantize=None, denormalize=None, normalize=None, quantize=None, pad=None,
    fill=None, out=None,
):
    """Changes layout, dtype and values in one pass, and returns `out` or a new array.

    axes:  "HWC->NCHW". A letter on one side only is an axis of length 1. A Tensor brings its own side.
    dtype: of the result; by default `out`'s, or float32 if a value step applies, or the source's.
    pad:   a border, such as {"H": (top, bottom), "W": (left, right)}.
    fill:  the border as a source value, or one for each channel, which goes through the steps.
           Without it, the result has zero or the zero point there.

    The steps run in this order, each operation in float32, with the same bits on every CPU. The
    `quant` of a Tensor acts as `dequantize` for `src` and as `quantize` for `out`.

    dequantize:  v = (v - zero_point) * scale
    denormalize: v = (v * std + mean) * divide
    normalize:   v = (v / divide - mean) / std
    quantize:    v = round(v / scale) + zero_point

    Integer results round to even and saturate, and NaN becomes the zero point, or 0.

    >>> bgr = np.uint8([[[10, 20, 30]]])
    >>> convert(bgr[..., ::-1], "HWC->NCHW", normalize=Norm(mean=(1, 2, 3))).ravel().tolist()
    [29.0, 18.0, 7.0]
    """
    cdef View source, result
    cdef Element wanted
    cdef Key key
    if axes is not None and type(axes) is not str:
        if not isinstance(axes, str):
            raise TypeError(f'axes must be a string such as "HWC->NCHW", not {type(axes).__name__}')
        axes = str(axes)
    _keeper = open_source(src, &source, "src")
    key.length, key.word[0] = 1, 0
    if dtype is not None:
        dtype = np.dtype(dtype)
        element_of(dtype, &wanted, "the result")
        key.word[0] = type_code(&wanted)
    if out is not None:
        _out_keeper = open_out(out, &result, "out")
        if count_elements(&source) and count_elements(&result):
            _duplicate = keep_apart(&source, &result)
    add_view(&key, &source)
    if out is not None:
        add_view(&key, &result)

    borders = () if pad is None else read_pad(pad)
    if fill is not None:
        fill = read_fill(fill, &source.element)
    options = (axes, borders, fill)
    if not (dequantize is None and denormalize is None and normalize is None and quantize is None):
        options += (
            key_of(dequantize, QuantConstants, "dequantize"), key_of(denormalize, Norm, "denormalize"),
            key_of(normalize, Norm, "normalize"), key_of(quantize, QuantConstants, "quantize"),
        )
    if isinstance(src, Tensor) or isinstance(out, Tensor):
        options += (
            0, letters_of(src), key_of(quant_of(src), QuantConstants, "quant"),
            letters_of(out), key_of(quant_of(out), QuantConstants, "quant"),
        )

    recipe = recall(&key, options)
    if recipe is None:
        steps = Steps(dequantize, denormalize, normalize, quantize)
        out_side = None if out is None else side_of(out, &result)
        recipe = tuple(plan_conversion(side_of(src, &source), out_side, axes, dtype, steps, borders, fill))
        remember(&key, options, recipe, recipe[0].nbytes)
    job, shape, result_dtype = <tuple>recipe
    if out is None:
        element_of(<cnp.dtype>result_dtype, &result.element, "the result")
        result.ndim = len(<tuple>shape)
        for i in range(result.ndim):
            result.shape[i] = (<tuple>shape)[i]
        out = allocate(&result, False)
    (<Job>job).run(source.data, result.data)
    return out


def convert_values(values, dtype, dequantize, quantize):
    """`convert` for Quant's methods, which also take Python numbers and lists, and keep a scalar one."""
    cdef bint scalar = isinstance(values, (Number, np.generic))
    if not isinstance(values, Tensor):
        plain = scalar or isinstance(values, (list, tuple))
        values = np.asarray(values) if plain else as_array(values, "the values", False)
        if plain and values.dtype == object and all([isinstance(value, int) for value in values.flat]):
            raise OverflowError("an integer among the values does not fit in 64 bits")
        # Wider numbers than convert reads: the formula starts by rounding them to float32 anyway.
        if values.dtype.name in ("uint32", "int64", "uint64") or (values.size == 0 and dequantize is not None):
            if dequantize is None:
                values = values.astype(np.float32)
            elif np.array_equal(values, values.astype(np.int32)):
                values = values.astype(np.int32)
            else:
                raise OverflowError("q has a value that does not fit in int32")
        elif values.dtype == np.float64 and dtype is not None and np.dtype(dtype) == np.int32:
            with np.errstate(over="ignore"):
                values = values.astype(np.float32)
    result = convert(values, dtype=dtype, dequantize=dequantize, quantize=quantize)
    return result.item() if scalar else result
