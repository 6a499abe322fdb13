"""The constants of the value steps: what `Quant` and `Norm` hold."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat, TypeVar

import numpy as np

from ._axes import find_axis
from ._checks import integer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_Quant = TypeVar("_Quant", bound="QuantConstants")


def _numbers(value: Any, name: str) -> np.ndarray[Any, Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must be a number or a flat sequence, not {value!r}") from None
    if array.dtype.kind == "O" and all(isinstance(item, int) for item in array.flat):
        raise OverflowError(f"{name} has an integer that does not fit in 64 bits")
    if array.dtype.kind == "O" and all(isinstance(item, Real) for item in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a real number or a sequence of them, not {value!r}")
    if array.ndim > 1:
        raise ValueError(f"{name} must be a number or a flat sequence, but has shape {array.shape}")
    return array


def _floats(value: Any, name: str, rule: Literal["", "positive", "not 0"] = "") -> np.ndarray[Any, Any]:
    with np.errstate(all="ignore"):
        array = _numbers(value, name).astype(np.float32)
    allowed = array > 0 if rule == "positive" else array != 0 if rule else True
    if not np.all(np.isfinite(array) & allowed):
        raise ValueError(f"{name} is {value!r}, but must be finite{rule and ' and '}{rule} as a float32")
    return array


def _plain(array: np.ndarray[Any, Any]) -> Any:
    """A Python number, or a tuple of them."""
    return tuple(array.tolist()) if array.ndim else array.item()


def _shortest(value: Any) -> Any:
    """Floats with no more digits than their float32 needs."""
    if isinstance(value, tuple):
        return tuple(map(_shortest, value))
    return float(str(np.float32(value))) if isinstance(value, float) else value


class _Constants:
    """An immutable value that is its constructor's arguments."""

    __slots__ = ("_key",)
    _defaults: dict[str, object]
    _key: str  # tells apart all that give different bits, 0.0 and -0.0 too: the plan cache's key

    def _freeze(self, *arguments: object) -> None:
        if hasattr(self, "_key"):
            raise TypeError(f"{type(self).__name__} is immutable")
        for name, value in zip(self._defaults, arguments):
            object.__setattr__(self, name, value)
        object.__setattr__(self, "_key", repr(arguments))

    def _arguments(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self._defaults)

    def __setattr__(self, name: str, value: object = None) -> None:
        if name in self._defaults or name == "_key":
            raise AttributeError(f"{type(self).__name__} is immutable: make a new one to change {name}")
        object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Constants) or other._defaults is not self._defaults:
            return NotImplemented
        return self._arguments() == other._arguments()

    def __hash__(self) -> int:
        return hash(self._arguments())

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), self._arguments()

    def _call(self, show: Callable[[Any], str]) -> str:
        values = zip(self._defaults.items(), self._arguments())
        shown = [f"{name}={show(_shortest(value))}" for (name, default), value in values if value != default]
        return f"{type(self).__name__}({', '.join(shown)})"

    def __repr__(self) -> str:
        return self._call(repr)

    def __str__(self) -> str:
        """As the repr, but with long sequences cut short, for messages."""
        return self._call(reprlib.repr)


class Norm(_Constants):
    """Normalization: v = (v / divide - mean) / std, each step in float32.

    `mean` and `std` are scalars, or hold one value for each index of axis C, in the order that the
    source is indexed (after a `[..., ::-1]`). They are in the units that `divide` leaves.

    >>> Norm(mean=(0.485, 0.456, 0.406), std=0.25, divide=255)
    Norm(mean=(0.485, 0.456, 0.406), std=0.25, divide=255.0)
    """

    __module__ = "restride"
    __slots__ = ("divide", "mean", "std")
    _defaults = {"mean": 0, "std": 1, "divide": 1}  # noqa: RUF012
    mean: float | tuple[float, ...]
    std: float | tuple[float, ...]
    divide: float

    def __init__(self, mean: ArrayLike = 0, std: ArrayLike = 1, divide: SupportsFloat = 1) -> None:
        means, stds = _floats(mean, "mean"), _floats(std, "std", "not 0")
        divisor = _floats(divide, "divide", "not 0")
        if divisor.ndim:
            raise ValueError(f"divide is {divide!r}, but must be one number; std may be per-channel")
        if not (means.size and stds.size) or (means.ndim and stds.ndim and len(means) != len(stds)):
            raise ValueError(f"mean has {means.size} values and std {stds.size}, but each needs one for each channel")
        self._freeze(_plain(means), _plain(stds), _plain(divisor))


class QuantConstants(_Constants):
    """The data of a `Quant`. Its methods need `convert`, which needs this, so they are a subclass's."""

    __slots__ = ("axis", "rounding", "scale", "zero_point")
    _defaults = {"scale": None, "zero_point": 0, "axis": None, "rounding": "even"}  # noqa: RUF012
    scale: float | tuple[float, ...]
    zero_point: int | tuple[int, ...]
    axis: int | str | None
    rounding: Literal["even", "away"]

    def __init__(
        self,
        scale: ArrayLike,
        zero_point: ArrayLike = 0,
        axis: int | str | None = None,
        rounding: Literal["even", "away"] = "even",
    ) -> None:
        scales, points = _floats(scale, "scale", "positive"), _numbers(zero_point, "zero_point")
        if points.size and points.dtype.kind == "f":
            raise TypeError(f"zero_point must be an integer or a sequence of them, not {zero_point!r}")
        for point in (points.min(), points.max()) if points.size else ():
            integer(point, "zero_point", bits=32)
        if not isinstance(rounding, str) or rounding not in ("even", "away"):
            raise ValueError(f'rounding is {rounding!r}, but must be "even" or "away"')
        if not isinstance(axis, str):
            axis = None if axis is None else integer(axis, "axis")
        elif len(axis) != 1 or not "A" <= axis <= "Z":
            raise ValueError(f'axis is {axis!r}, but must be an integer or one capital, such as "C"')

        if not (scales.ndim or points.ndim):
            axis = None
        elif axis is None:
            raise ValueError("scale or zero_point is a sequence, so axis must say which axis it runs along")
        # Two empty sequences describe an axis that a slice has emptied.
        elif scales.size != points.size and ((scales.ndim and points.ndim) or not (scales.size and points.size)):
            raise ValueError(
                f"scale has {scales.size} values and zero_point {points.size}, but both need one for each index"
            )
        scales, points = np.broadcast_arrays(scales, points)
        self._freeze(_plain(scales), _plain(points), str(axis) if isinstance(axis, str) else axis, str(rounding))

    def _bound(self: _Quant, shape: Sequence[int], letters: str, dtype: np.dtype[Any], name: str) -> _Quant:
        """Checks that this can describe such a tensor, and gives it with `axis` as a position."""
        if dtype.kind not in "iu":
            raise TypeError(f"{name} describes integers, but the dtype is {dtype}")
        limits = np.iinfo(dtype)
        for point in self.zero_point if isinstance(self.zero_point, tuple) else [self.zero_point]:
            if not limits.min <= point <= limits.max:
                raise ValueError(f"{name} has zero point {point}, but {dtype} holds {limits.min} to {limits.max}")
        if not isinstance(self.scale, tuple):
            return self
        axis = find_axis(self.axis, letters, len(shape), name)
        if len(self.scale) != shape[axis]:
            raise ValueError(
                f"{name} has {len(self.scale)} scales, "
                f"but axis {self.axis} of shape {tuple(shape)} has length {shape[axis]}"
            )
        return self if axis == self.axis else self._taken(range(shape[axis]), axis)

    def _taken(self: _Quant, indices: range, axis: int | None) -> _Quant:
        """The per-axis values at `indices`, now along `axis`; with None, the one index is per-tensor."""
        picked = list(indices) if axis is not None else indices[0]
        taken = object.__new__(type(self))
        scale, zero_point = np.array(self.scale)[picked], np.array(self.zero_point)[picked]
        taken._freeze(_plain(np.asarray(scale)), _plain(np.asarray(zero_point)), axis, self.rounding)
        return taken
