from typing import Any, Literal, SupportsFloat

from numpy.typing import ArrayLike, DTypeLike
from typing_extensions import disjoint_base

@disjoint_base
class PackedNorm:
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
class PackedQuant:
    def __init__(
        self,
        scale: ArrayLike,
        zero_point: ArrayLike = 0,
        axis: int | str | None = None,
        rounding: Literal["even", "away"] = "even",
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
    def rounding(self) -> Literal["even", "away"]:
        """Where ties go: to "even", or "away" from zero."""
    def quantize(self, x: Any, dtype: DTypeLike) -> Any:
        """round(x / scale) + zero_point, saturated to `dtype`: an int for a scalar, else an array."""
    def dequantize(self, q: Any) -> Any:
        """(q - zero_point) * scale, in float32: a float for a scalar, else an array."""
