from collections.abc import Iterable
from typing import Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import TypeAlias, disjoint_base

_Size: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
_Anchor: TypeAlias = Literal["center", "center-even", "top-left"]
_Fit: TypeAlias = Literal["stretch", "pad", "crop"]

@disjoint_base
class PackedResize:
    def __init__(
        self,
        size: _Size,
        method: str,
        *,
        fit: _Fit | Iterable[SupportsIndex] = "stretch",
        edge: SupportsIndex | None = None,
        anchor: _Anchor = "center",
    ) -> None: ...
    @property
    def size(self) -> tuple[int, int]:
        """The result's (height, width)."""
    @property
    def method(self) -> str:
        """The library and filter whose bytes it gives."""
    @property
    def fit(self) -> _Fit | tuple[int, int, int, int]:
        """How the source is scaled: "stretch", "pad", "crop", or to a box (x0, y0, x1, y1)."""
    @property
    def edge(self) -> int | None:
        """What the shorter side is scaled to before a crop; or None."""
    @property
    def anchor(self) -> _Anchor:
        """Where a "pad" or "crop" lies: "center", "center-even" or "top-left"."""
    def place(self, source_size: _Size) -> tuple[int, int, int, int]:
        """The box (x0, y0, x1, y1) of the result that a source of (height, width) is scaled to."""
    def to_source(self, points: ArrayLike, source_size: _Size) -> NDArray[np.float32]:
        """Maps x, y pairs, such as boxes, from the result back into a source of (height, width).

        The pairs run along the last axis. Gives a new float32 array, clipped to the source.
        """
