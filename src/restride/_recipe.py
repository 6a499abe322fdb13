"""Checks a call of `convert` and plans it. This runs once for each kind of call, and sees no memory."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ._engine import Job
from ._formula import Formula, Steps, find_formula
from ._geometry import Box, Geometry, Pad, find_geometry
from ._parts import Side, Walk, cut

_STILL = Walk(0)


class Recipe(NamedTuple):
    job: Job
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


def _dense(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[Walk, ...]:
    if prod(max(length, 1) for length in shape) * dtype.itemsize >= 1 << 63:
        raise MemoryError(f"cannot allocate {dtype} of shape {shape}")
    return tuple(Walk(prod(shape[axis + 1 :]) * dtype.itemsize) for axis in range(len(shape)))


def _along(axis: object, stride: int, ndim: int) -> list[Walk]:
    """A stream that only one axis moves."""
    return [Walk(stride) if i == axis else _STILL for i in range(ndim)]


def _from_corner(box: Box, walks: Sequence[Walk]) -> list[Walk]:
    return [walk._replace(first=indices.start) for indices, walk in zip(box, walks)]


def _fill_axis(fill: bytes, src: Side, geometry: Geometry) -> int | None:
    """The axis that the fill values run along; None if there is one value."""
    count = len(fill) // src.dtype.itemsize
    if count == 1:
        return None
    if "C" not in geometry.letters:
        raise ValueError(f"fill has {count} values, but the result has no axis named C; pass one value")
    axis = geometry.letters.index("C")
    if count != geometry.shape[axis]:
        raise ValueError(f"fill has {count} values, but axis C has length {geometry.shape[axis]}")
    return axis


def _set_formula(job: Job, formula: Formula, src: Side, shape: tuple[int, ...]) -> list[list[Walk]]:
    """Gives the streams of constants: one for each axis that has its own."""
    operations = formula.operations or []
    axes = sorted({operation.axis for operation in operations if operation.axis is not None})
    columns = [
        (name, 0 if axis is None else axes.index(axis), [row.tobytes() for row in constants])
        for name, axis, constants in operations
    ]
    away = formula.quantize is not None and formula.quantize.rounding == "away"
    job.set_formula(src.dtype, formula.dtype, columns, away, prod(shape))
    return [_along(axis, 1, len(shape)) for axis in axes]


def plan_conversion(
    src: Side,
    out: Side | None,
    pattern: str | None,
    dtype: np.dtype[Any] | None,
    steps: Steps,
    pad: Pad,
    fill: bytes | None,
) -> Recipe:
    """`fill` holds its values as elements of the source's dtype."""
    geometry = find_geometry(pattern, src, out, pad)
    if not out and prod(geometry.shape) >= 1 << 60:
        raise MemoryError(f"cannot allocate a result of shape {geometry.shape}")
    formula = find_formula(steps, dtype, src, out, geometry, filled=fill is not None)
    fill_axis = None if fill is None else _fill_axis(fill, src, geometry)
    shape, size, job = geometry.shape, formula.dtype.itemsize, Job()
    result = out.walks if out else _dense(shape, formula.dtype)
    if 0 in shape:
        return Recipe(job, shape, formula.dtype)

    width, constants = (size, []) if formula.operations is None else (0, _set_formula(job, formula, src, shape))

    def add(box: Box, source: list[Walk], width: int, constant: bytes | None = None) -> None:
        streams = (_from_corner(box, walks) for walks in (result, *constants))
        job.add(cut([len(indices) for indices in box], source, *streams), width, constant)

    add(geometry.interior, [_STILL if axis is None else src.walks[axis] for axis in geometry.sources], width)
    quant = formula.quantize
    for box in geometry.border():
        if fill is not None:
            add(box, _from_corner(box, _along(fill_axis, src.dtype.itemsize, len(shape))), width, fill)
        else:
            zero = np.array(quant.zero_point if quant else 0, formula.dtype).tobytes()
            add(box, _from_corner(box, _along(quant and quant.axis, size, len(shape))), size, zero)
    return Recipe(job, shape, formula.dtype)
