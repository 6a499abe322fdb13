"""Argument checks that several classes share."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Set
from typing import Any

MAX_RANK = 32


class RankError(ValueError, IndexError):
    """The wrong number of indices, which is a wrong size and a bad index alike."""


def integer(value: Any, name: str, least: int | None = None, bits: int = 64) -> int:
    """`value` as an int that fits a signed integer of `bits`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not -(1 << bits - 1) <= number < 1 << bits - 1:
        shown = number if number.bit_length() < 200 else f"a number of {number.bit_length()} bits"
        raise OverflowError(f"{name} is {shown}, which does not fit in int{bits}")
    if least is not None and number < least:
        raise ValueError(f"{name} is {number}, but must be at least {least}")
    return int(number)


def sequence_length(values: Any, name: str) -> int:
    """The length of what should be a sequence of integers."""
    if not isinstance(values, (str, Mapping, Set)):
        try:
            return len(values)
        except TypeError:
            pass
    raise TypeError(f"{name} must be a sequence of integers, not {type(values).__name__}")


def integers(values: Any, name: str, least: int | None = None, bits: int = 64) -> tuple[int, ...]:
    """One integer for each axis."""
    count = sequence_length(values, name)
    if count > MAX_RANK:
        raise ValueError(f"{name} has {count} entries, but the rank is at most {MAX_RANK}")
    return tuple(integer(values[i], f"{name}[{i}]", least, bits) for i in range(count))
