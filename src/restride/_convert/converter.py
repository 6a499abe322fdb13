"""`convert` with its options fixed."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar

from .._layout.layouts import dtype_name
from .._values.value import Value
from . import conversion


class Converter(Value, conversion.Converter):
    """`convert` with its options given once, as `re.compile` is to `re.match`. It saves time on each frame.

    `converter(src, *, out=None, boxes=None, warp=None)` equals `convert` with the same arguments. Any source may come
    in any call; what was prepared for the last few shapes is kept. Threads may share it, and it pickles.

    >>> to_input = Converter("HWC->NCHW", normalize=Norm(divide=2))
    >>> to_input(np.uint8([[[2, 4, 6]]])).ravel().tolist()
    [1.0, 2.0, 3.0]
    """

    __module__ = "restride"
    __slots__ = ()
    _defaults: ClassVar[dict[str, object]] = dict.fromkeys(
        (
            "axes",
            "dtype",
            "dequantize",
            "denormalize",
            "normalize",
            "quantize",
            "above",
            "gray",
            "pad",
            "fill",
            "resize",
        )
    )
    _holds_float32 = False

    def _arguments(self) -> tuple[Any, ...]:
        """A dtype's name pickles under any NumPy."""
        axes, dtype, *options = super()._arguments()
        return axes, None if dtype is None else dtype_name(dtype), *options

    def _identity(self) -> tuple[Any, ...]:
        """A fill counts by its text, so that NaN equals NaN, and 0.0 differs from -0.0, as their results do."""
        *options, pad, fill, resize = self._arguments()
        values = fill if isinstance(fill, tuple) else (fill,)
        fill = tuple(value if value and value == value else repr(value).removesuffix(".0") for value in values)
        return *options, frozenset((pad or {}).items()), fill, resize

    def __reduce__(self) -> tuple[Any, ...]:
        given = {name: value for name, value in zip(self._defaults, self._arguments()) if value is not None}
        return partial(type(self), **given), ()
