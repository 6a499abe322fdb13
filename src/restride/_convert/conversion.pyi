from collections.abc import Mapping, Sequence
from typing import Any, SupportsFloat, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import disjoint_base

from .._values.norm import Norm
from .._values.resize import Resize
from .._values.warp import Warp
from ..typing import Gray
from .quant import Quant

_Out = TypeVar("_Out")  # with a default in place of the overloads, checkers refuse map(convert, ...)

@overload
def convert(
    src: Any,
    axes: str | None = None,
    *,
    dtype: DTypeLike | None = None,
    dequantize: Quant | None = None,
    denormalize: Norm | None = None,
    normalize: Norm | None = None,
    quantize: Quant | None = None,
    above: SupportsFloat | None = None,
    pad: Mapping[str, Sequence[SupportsIndex]] | None = None,
    fill: ArrayLike | None = None,
    gray: Gray | None = None,
    boxes: ArrayLike | None = None,
    resize: Resize | None = None,
    warp: Warp | None = None,
    out: None = None,
) -> NDArray[Any]:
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
    """

@overload
def convert(
    src: Any,
    axes: str | None = None,
    *,
    dtype: DTypeLike | None = None,
    dequantize: Quant | None = None,
    denormalize: Norm | None = None,
    normalize: Norm | None = None,
    quantize: Quant | None = None,
    above: SupportsFloat | None = None,
    pad: Mapping[str, Sequence[SupportsIndex]] | None = None,
    fill: ArrayLike | None = None,
    gray: Gray | None = None,
    boxes: ArrayLike | None = None,
    resize: Resize | None = None,
    warp: Warp | None = None,
    out: _Out,
) -> _Out: ...

@disjoint_base
class Converter:
    def __init__(
        self,
        axes: str | None = None,
        *,
        dtype: DTypeLike | None = None,
        dequantize: Quant | None = None,
        denormalize: Norm | None = None,
        normalize: Norm | None = None,
        quantize: Quant | None = None,
        above: SupportsFloat | None = None,
        pad: Mapping[str, Sequence[SupportsIndex]] | None = None,
        fill: ArrayLike | None = None,
        gray: Gray | None = None,
        resize: Resize | None = None,
    ) -> None: ...
    @property
    def axes(self) -> str | None:
        """The axis letters, such as "HWC->NCHW"; or None."""
    @property
    def dtype(self) -> np.dtype[Any] | None:
        """The result's NumPy dtype, or None."""
    @property
    def dequantize(self) -> Quant | None:
        """The source's Quant, or None."""
    @property
    def denormalize(self) -> Norm | None:
        """The Norm that is undone, or None."""
    @property
    def normalize(self) -> Norm | None:
        """The Norm that is applied, or None."""
    @property
    def quantize(self) -> Quant | None:
        """The result's Quant, or None."""
    @property
    def above(self) -> float | None:
        """The threshold of a mask as a float, or None."""
    @property
    def pad(self) -> dict[str, tuple[int, int]] | None:
        """A new dict of (before, after) by axis letter, or None."""
    @property
    def fill(self) -> complex | tuple[complex, ...] | None:
        """The border's value, a tuple with one for each channel, or None."""
    @property
    def gray(self) -> Gray | None:
        """How three channels become one, such as "opencv"; or None."""
    @property
    def resize(self) -> Resize | None:
        """The Resize, or None."""
    @overload
    def __call__(
        self, src: Any, *, out: None = None, boxes: ArrayLike | None = None, warp: Warp | None = None
    ) -> NDArray[Any]:
        """Equals `convert(src, axes, **options, out=out, boxes=boxes, warp=warp)`."""
    @overload
    def __call__(self, src: Any, *, out: _Out, boxes: ArrayLike | None = None, warp: Warp | None = None) -> _Out: ...

class QuantMethods:
    def quantize(self, x: Any, dtype: DTypeLike) -> Any:
        """round(x / scale) + zero_point, saturated to `dtype`: an int for a scalar, else an array."""
    def dequantize(self, q: Any) -> Any:
        """(q - zero_point) * scale, in float32: a float for a scalar, else an array."""
