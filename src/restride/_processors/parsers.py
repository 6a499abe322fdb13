"""Checks one value of a configuration. Each parser also takes what it gave, after that has been through JSON."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

T = TypeVar("T")
Size = tuple[int, int]  # (height, width)

LONGEST_SIDE = 1 << 20  # that `Resize` takes


class InvalidValue(Exception):
    """Its argument is what the value must be, such as "true or false"."""


def anything(value: object) -> object:
    return value


def flag(value: object) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise InvalidValue("true or false")
    return bool(value)


def text(value: object) -> str:
    if not isinstance(value, str):
        raise InvalidValue("a string")
    return value


def one_of(*choices: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if not isinstance(value, str) or value not in choices:
            raise InvalidValue(" or ".join(f'"{choice}"' for choice in choices))
        return choices[choices.index(value)]

    return parse


def as_float(value: object) -> float:
    """A number that float32 can hold; or else NaN, which fails every comparison."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return math.nan
    if isinstance(value, Integral) and int(value).bit_length() > 127:
        return math.nan
    return float(value) if abs(float(value)) < 2.0**127 else math.nan


def positive(value: object) -> float:
    number = as_float(value)
    if not number >= 2.0**-126:
        raise InvalidValue("a positive number")
    return number


def whole_number(least: int, most: int) -> Callable[[object], int]:
    """It takes a float that is whole, since people write a million as 1e6."""

    def parse(value: object) -> int:
        number = as_float(value)
        if not least <= number <= most or not number.is_integer():
            raise InvalidValue(f"a whole number from {least} to {most}")
        return int(number)

    return parse


side = whole_number(1, LONGEST_SIDE)
area = whole_number(1, LONGEST_SIDE**2)


def as_list(value: object) -> list[object] | None:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return list(value) if isinstance(value, (list, tuple)) else None


def without_nulls(value: Mapping[str, object]) -> dict[str, object]:
    return {key: item for key, item in value.items() if item is not None}


def sides(value: object) -> Size:
    """A height and a width: as an object, as a list, or as one number for a square."""
    if isinstance(value, Mapping):
        named = without_nulls(value)
        pair = [named["height"], named["width"]] if named.keys() == {"height", "width"} else []
    else:
        pair = as_list(value) or [value, value]
    try:
        height, width = map(side, pair)
    except (InvalidValue, ValueError):
        raise InvalidValue(f"a height and a width, or one number for both, each from 1 to {LONGEST_SIDE}") from None
    return height, width


def per_channel(parse: Callable[[object], T], what: str) -> Callable[[object], tuple[T, ...]]:
    """Red, green and blue each have a value, or they share one."""

    def parse_three(value: object) -> tuple[T, ...]:
        items = as_list(value) or [value]
        try:
            if len(items) in (1, 3):
                return tuple(map(parse, items)) * (3 // len(items))
        except InvalidValue:
            pass
        raise InvalidValue(f"one or three {what}, since images are RGB")

    return parse_three


def finite(value: object) -> float:
    if math.isnan(number := as_float(value)):
        raise InvalidValue("a finite number")
    return number


means = per_channel(finite, "finite numbers")
deviations = per_channel(positive, "positive numbers")
colour = per_channel(whole_number(0, 255), "whole numbers from 0 to 255")
