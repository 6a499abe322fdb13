"""What the families share: their contract, and transformers' forms of `size`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..images import Image
from ..parsers import InvalidValue, Size, as_list, flag, side, sides, without_nulls
from ..settings import Settings
from ..writer import Array, Writer

Outputs = dict[str, Array]
Form = tuple[str, ...]  # the keys of a size

EXACT = ("height", "width")
SHORTEST = ("shortest_edge",)
LONGEST = ("longest_edge",)
CAPPED = ("shortest_edge", "longest_edge")
INSIDE = ("max_height", "max_width")


class Geometry(ABC):
    """It is made from the settings that it reads, and never changes."""

    resizes_floats = False  # if not, the library resizes bytes to bytes, and rescales those

    @abstractmethod
    def __init__(self, settings: Settings) -> None: ...

    @abstractmethod
    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs: ...


def size_parser(*forms: Form, square: bool = True) -> Callable[[object], dict[str, int]]:
    """A list is a height and a width. One number is a square, or else the shortest edge."""

    def parse(value: object) -> dict[str, int]:
        if isinstance(value, Mapping):
            size = without_nulls(value)
        elif square or as_list(value) is not None:
            size = dict(zip(EXACT, sides(value)))
        else:
            size = {"shortest_edge": side(value)}
        for form in forms:
            if size.keys() == set(form):
                try:
                    return {key: side(size[key]) for key in form}
                except InvalidValue as must_be:
                    raise InvalidValue(f"an object whose {' and '.join(form)} is {must_be}") from None
        raise InvalidValue("an object with " + ", or with ".join(" and ".join(form) for form in forms))

    return parse


def read_size(settings: Settings, *forms: Form) -> dict[str, int]:
    square = bool(settings.check_optional("default_to_square", flag))
    return settings.read("size", size_parser(*forms, square=square))


def exact(size: Mapping[str, int]) -> Size:
    return size["height"], size["width"]


def with_shortest_edge(size: Size, edge: int) -> Size:
    height, width = size
    return (edge, int(edge * width / height)) if height < width else (int(edge * height / width), edge)


def round_up(length: int, multiple: int) -> int:
    return -(-length // multiple) * multiple


def int64s(values: Sequence[Any]) -> Array:
    return np.array(values, np.int64)
