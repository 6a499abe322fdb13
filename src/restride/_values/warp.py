"""Warping parameters."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from . import values
from .value import Value


class Warp(Value, values.Warp):
    """How `convert` warps axes H and W: to a `size` of (height, width), or one integer for a square.

    matrices: from the source to the result, as for cv2.warpAffine, (2, 3), or cv2.warpPerspective,
              (3, 3). K of either give a crop for each index of the result's axis N.
    method:   "opencv4-linear" or "opencv4-cubic": the bytes of OpenCV 4 on x86-64, on every CPU.
    border:   what lies outside the source: "fill", which is `convert`'s; or its nearest "edge".

    >>> found, wanted = [(300, 200), (300, 260)], [(40, 50), (70, 50)]
    >>> eyes = Warp.from_points(found, wanted, 112, "opencv4-linear", kind="similarity")
    >>> eyes.matrices.tolist()
    [[0.0, 0.5, -60.0], [-0.5, 0.0, 200.0]]
    >>> eyes.to_source([55, 80]).tolist()
    [240.0, 230.0]
    """

    __module__ = "restride"
    __slots__ = ()
    _defaults: ClassVar[dict[str, object]] = {"matrices": None, "size": None, "method": None, "border": "fill"}

    def _identity(self) -> tuple[Any, ...]:
        entries = self.matrices + 0.0  # which makes -0.0 equal 0.0
        return entries.size and entries.shape, entries.tobytes(), self.size, self.method, self.border

    def __reduce__(self) -> tuple[Any, ...]:
        """Lists load under any NumPy. An empty one loses its shape, so all empty batches count as equal."""
        return partial(type(self), border=self.border), (self.matrices.tolist(), self.size, self.method)

    def _call(self, show: Callable[[Any], str]) -> str:
        border = "" if self.border == "fill" else f", border={self.border!r}"
        return f"{type(self).__name__}({show(self.matrices.tolist())}, {self.size}, {self.method!r}{border})"
