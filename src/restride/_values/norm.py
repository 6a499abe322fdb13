"""Normalization parameters."""

from __future__ import annotations

from typing import ClassVar

from . import values
from .value import Value


class Norm(Value, values.Norm):
    """Normalization: v = (v / divide - mean) / std, each step in float32.

    `mean` and `std` are scalars, or hold one value for each index of axis C, in the order that the
    source is indexed (after a `[..., ::-1]`). They are in the units that `divide` leaves.

    >>> Norm(mean=(0.485, 0.456, 0.406), std=0.25, divide=255)
    Norm(mean=(0.485, 0.456, 0.406), std=0.25, divide=255.0)
    """

    __module__ = "restride"
    __slots__ = ()
    _defaults: ClassVar[dict[str, object]] = {"mean": 0, "std": 1, "divide": 1}
