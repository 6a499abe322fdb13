"""Axis letters: "NCHW16c" names a tensor's axes, and "NHWC->NCHW" the two sides of a conversion."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ._checks import RankError, integer

_AXES = re.compile(r"([A-Z]{0,26})(?:([1-9][0-9]{0,18})([a-z]))?")


class Axes(NamedTuple):
    """A capital for each axis, and the one axis that may be blocked."""

    letters: str
    block_axis: int = -1
    block: int = 0

    @property
    def suffix(self) -> str:
        return f"{self.block}{self.letters[self.block_axis].lower()}" if self.block else ""

    def __str__(self) -> str:
        return self.letters + self.suffix


@lru_cache(maxsize=256)
def _parse(text: str) -> Axes:
    match = _AXES.fullmatch(text)
    if not match:
        raise ValueError(f'axes is {text!r}, but must be a capital for each axis, such as "NHWC" or "NCHW16c"')
    letters, block, blocked = match.groups()
    if len(set(letters)) < len(letters):
        raise ValueError(f'axes "{text}" repeats a letter, but each axis needs its own')
    if not block:
        return Axes(letters)
    if blocked.upper() not in letters:
        raise ValueError(f'axes "{text}" blocks axis {blocked.upper()}, which is not among "{letters}"')
    return Axes(letters, letters.index(blocked.upper()), integer(int(block), "the block size"))


def parse_axes(text: str | None) -> Axes:
    """No letters, for None."""
    if text is not None and not isinstance(text, str):
        raise TypeError(f'axes must be a string such as "NHWC", not {type(text).__name__}')
    return _parse(str(text or ""))


def parse_pattern(text: str | None) -> tuple[Axes, Axes]:
    """The source's side and the result's. A side that is left unnamed has no letters."""
    sides = (text or "").split("->")
    if len(sides) > 2:
        raise ValueError(f'axes is {text!r}, but must have one arrow at most, as in "NHWC->NCHW"')
    try:
        return parse_axes(sides[0].strip()), parse_axes(sides[1].strip() if sides[1:] else None)
    except ValueError as error:
        raise ValueError(f'in "{text}": {error}') from None


def find_axis(axis: object, letters: str, ndim: int, name: str) -> int:
    """The position of an axis that is given as a letter or as an index."""
    if isinstance(axis, str):
        if len(axis) != 1 or axis not in letters:
            have = f'the axes are "{letters}"' if letters else "the axes have no letters"
            raise ValueError(f"{name} names axis {axis!r}, but {have}")
        return letters.index(axis)
    index = integer(axis, f"the axis of {name}")
    if not -ndim <= index < ndim:
        raise RankError(f"{name} names axis {index}, but there are {ndim} axes")
    return index % ndim
