from collections.abc import Mapping, Sequence
from typing import Any, SupportsFloat, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._convert.quant import Quant
from .._values.resize import Resize

_Out = TypeVar("_Out")

def find(
    src: Any,
    axes: str | None = None,
    *,
    max_over: str | Sequence[str] | None = None,
    above: SupportsFloat | None = None,
    top: SupportsIndex | None = None,
    dequantize: Quant | None = None,
) -> tuple[NDArray[np.float32], dict[str, NDArray[np.int64]]]:
    """The elements that pass up to three filters: their float32 values, and a dict of int64 indices by letter.

    axes:     a letter for each axis of `src`. A Tensor brings its own, and its `quant`.
    max_over: of elements that differ only on these axes, the best remains.
    above:    those that are greater remain.
    top:      at most this many of the best remain, best first. It counts for each index of N in turn, unless N is
              in `max_over`.

    Without `top`, the order is row-major over the axes outside `max_over`. Elements compare as the float32 that
    `convert` would give. NaN ranks below -inf, and ties go to the lower index.
    """

def take(src: Any, axes: str, at: Mapping[str, Any], *, dequantize: Quant | None = None) -> NDArray[Any]:
    """The values at the positions `at`, which `find` gives, as in `take(head, "NCHW->KC", at)`.

    The result's one new letter counts the positions, and its other axes are taken whole. Each remaining axis of `src`
    is indexed by its entry in `at`, or has length 1. Other entries are ignored. A Tensor brings its letters and its
    `quant`.

    The result is float32. But integers of 32 and 64 bits and float64 keep their dtype, unless they are dequantized.
    """

@overload
def argmax(
    src: Any,
    axes: str | None = None,
    *,
    over: str,
    resize: Resize | None = None,
    dequantize: Quant | None = None,
    dtype: DTypeLike | None = None,
    out: None = None,
) -> NDArray[Any]:
    """The index of the best element along the axis `over`, in what `convert` would give for `resize` and `dequantize`.

    axes:   "NCHW", or "NCHW->HW" to name the result's too. A Tensor brings its own side, and its `quant`.
    resize: a "linear" Resize of axes H and W, with any fit. Its border never wins over a score, and where there
            is only border, the index is 0.
    dtype:  of the result; by default `out`'s, or int64.

    NaN ranks below -inf, so it never wins, whereas NumPy's does. Ties go to the lower index.
    """

@overload
def argmax(
    src: Any,
    axes: str | None = None,
    *,
    over: str,
    resize: Resize | None = None,
    dequantize: Quant | None = None,
    dtype: DTypeLike | None = None,
    out: _Out,
) -> _Out: ...
def nms(
    boxes: Any, scores: Any, *, iou: SupportsFloat, classes: Any = None, top: SupportsIndex | None = None
) -> NDArray[np.int64]:
    """Non-maximum suppression: the int64 indices of the boxes that stay, best first.

    boxes:   rows of (x0, y0, x1, y1), read as float32.
    iou:     from 0 to 1. A box goes if its intersection over union with a better one that stays is greater.
    classes: whole numbers. Only boxes of one class suppress each other.
    top:     at most this many stay. It cuts the same result short.

    Of equal scores, the lower index is the better. An empty, inverted or NaN box is always kept, and never removes
    another. If several boxes, and more than half of all, are inverted, they are refused as likely (x, y, w, h).
    """
