"""Resizing parameters."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar

from . import values
from .value import Value


class Resize(Value, values.Resize):
    """How `convert` resizes axes H and W: to a `size` of (height, width), or one integer for a square.

    method:   the library whose bytes it gives, on every CPU. "opencv-linear", "opencv-area" and
              "opencv-nearest"; "pillow-bilinear", "-bicubic", "-lanczos", "-box" and "-nearest", or
              "pillow12-..." for filters up to Pillow 12.1; "torch-bilinear", "-bicubic" and
              "-lanczos", with antialiasing, in float32 for any source but uint8; or "linear", in float32.
              "fast-linear" has no library's bytes, but the same ones on every CPU: it is
              "opencv-linear" with each column's weights rounded to 128ths, and it shrinks a Yuv's
              planes before it converts them.
    fit:      "stretch"; "pad", a letterbox; "crop", which covers `size`; or a box (x0, y0, x1, y1).
    edge:     with "crop", what the shorter side is scaled to.
    anchor:   "center", "center-even" (as torchvision rounds) or "top-left".
    multiple: with "pad", the border shrinks by whole multiples of this; 32 is Ultralytics' `auto=True`.
    upscale:  with "pad", if false, a small source keeps its size.

    >>> yolo = Resize(640, "opencv-linear", fit="pad")
    >>> yolo.place((1080, 1920))
    (0, 140, 640, 500)
    >>> yolo.to_source([320, 140], (1080, 1920)).tolist()
    [960.0, 0.0]
    """

    __module__ = "restride"
    __slots__ = ()
    _defaults: ClassVar[dict[str, object]] = {
        "size": None,
        "method": None,
        "fit": "stretch",
        "edge": None,
        "anchor": "center",
        "multiple": None,
        "upscale": True,
    }

    def __reduce__(self) -> tuple[Any, ...]:
        size, method, *options = self._arguments()
        return partial(type(self), **dict(zip(list(self._defaults)[2:], options))), (size, method)
