from collections.abc import Iterable
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self, TypeAlias, disjoint_base

from ..typing import Anchor, Border, Fit, ResizeMethod, Rounding, WarpKind, WarpMethod

def shortest(value: object) -> object: ...

@disjoint_base
class Norm:
    def __init__(self, mean: ArrayLike = 0, std: ArrayLike = 1, divide: SupportsFloat = 1) -> None: ...
    @property
    def mean(self) -> float | tuple[float, ...]:
        """A float, or a tuple with one for each channel."""
    @property
    def std(self) -> float | tuple[float, ...]:
        """A float, or a tuple with one for each channel."""
    @property
    def divide(self) -> float:
        """The float that values are divided by first."""

@disjoint_base
class Quant:
    def __init__(
        self,
        scale: ArrayLike,
        zero_point: ArrayLike = 0,
        axis: int | str | None = None,
        rounding: Rounding = "even",
    ) -> None: ...
    @property
    def scale(self) -> float | tuple[float, ...]:
        """A float, or a tuple with one for each index of `axis`."""
    @property
    def zero_point(self) -> int | tuple[int, ...]:
        """An int, or a tuple with one for each index of `axis`."""
    @property
    def axis(self) -> int | str | None:
        """The index or letter that sequences run along; None if there is one scale for all."""
    @property
    def rounding(self) -> Rounding:
        """Where ties go: to "even", or "away" from zero."""

_Size: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

@disjoint_base
class Resize:
    def __init__(
        self,
        size: _Size,
        method: ResizeMethod,
        *,
        fit: Fit | Iterable[SupportsIndex] = "stretch",
        edge: SupportsIndex | None = None,
        anchor: Anchor = "center",
        multiple: SupportsIndex | None = None,
        upscale: bool = True,
    ) -> None: ...
    @property
    def size(self) -> tuple[int, int]:
        """The result's (height, width); or with `multiple`, the most that it may be."""
    @property
    def method(self) -> ResizeMethod:
        """The library and filter whose bytes it gives."""
    @property
    def fit(self) -> Fit | tuple[int, int, int, int]:
        """How the source is scaled: "stretch", "pad", "crop", or to a box (x0, y0, x1, y1)."""
    @property
    def edge(self) -> int | None:
        """What the shorter side is scaled to before a crop; or None."""
    @property
    def anchor(self) -> Anchor:
        """Where a "pad" or "crop" lies: "center", "center-even" or "top-left"."""
    @property
    def multiple(self) -> int | None:
        """The border of a "pad" shrinks by whole multiples of this; or None."""
    @property
    def upscale(self) -> bool:
        """Whether a "pad" enlarges a source that is smaller than `size`."""
    def result_size(self, source_size: Any) -> tuple[int, int]:
        """The result's (height, width) for a source, or for its (height, width). It is `size` without a `multiple`."""
    def place(self, source_size: Any) -> tuple[int, int, int, int]:
        """The box (x0, y0, x1, y1) of the result that a source is scaled to. Pass it, or its (height, width)."""
    def to_source(
        self, points: ArrayLike, source_size: Any = None, *, boxes: ArrayLike | None = None, clip: bool | None = None
    ) -> NDArray[np.float32]:
        """Maps points (..., 2) or boxes (..., 4) from the result back into a source, as a new float32 array.

        Pass the source itself, or its (height, width); the coordinates are clipped to it unless `clip` is false. Or
        pass the K `boxes` that `convert` cut out, for points of shape (K, ..., 2); those are not clipped.
        """

@disjoint_base
class Warp:
    def __init__(self, matrices: ArrayLike, size: _Size, method: WarpMethod, *, border: Border = "fill") -> None: ...
    @classmethod
    def from_points(
        cls,
        points: ArrayLike,
        targets: ArrayLike,
        size: _Size,
        method: WarpMethod,
        *,
        kind: WarpKind,
        border: Border = "fill",
    ) -> Self:
        """The warp that takes `points` of the source, (P, 2) or (K, P, 2), to `targets` in the result.

        `kind` is "similarity" or "affine", by least squares; or "perspective", for four points.
        """
    @property
    def matrices(self) -> NDArray[np.float64]:
        """From the source to the result, as a read-only float64 array of the shape that was given."""
    @property
    def size(self) -> tuple[int, int]:
        """The result's (height, width)."""
    @property
    def method(self) -> WarpMethod:
        """The library and filter whose bytes it gives."""
    @property
    def border(self) -> Border:
        """What lies outside the source: "fill", or its nearest "edge"."""
    def to_source(self, points: ArrayLike) -> NDArray[np.float32]:
        """Maps x, y pairs from the result back into the source, as a new float32 array. They are not clipped.

        `points` has shape (K, ..., 2) for K matrices, and (..., 2) for one.
        """
