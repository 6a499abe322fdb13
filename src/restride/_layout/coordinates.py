"""A position in a tensor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import SupportsIndex, overload

from .._checks import RankError
from .._subclasses import Subclassable
from .._tracebacks import forgets_arguments
from .layouts import RANK_LIMIT, integer, integers


class Coordinates(Subclassable):
    """A position: int32 values, outermost first. It is accepted wherever an index is.

    >>> position = Coordinates([1, 2])
    >>> position.set(3, 7)
    >>> position
    Coordinates([1, 2, 0, 7])
    """

    __module__ = "restride"
    __slots__ = ("_values",)

    @forgets_arguments
    def __init__(self, values: Iterable[SupportsIndex] = ()) -> None:
        given = list(islice(values, RANK_LIMIT + 1)) if isinstance(values, Iterator) else values
        self._values = list(integers(given, "values", bits=32))

    @forgets_arguments
    def set(self, dimension: SupportsIndex, value: SupportsIndex) -> None:
        """Sets one value. A `dimension` past the end grows the position with zeros."""
        index, number = integer(dimension, "dimension"), integer(value, "value", bits=32)
        if not -len(self) <= index < RANK_LIMIT:
            raise RankError(f"dimension is {index}, but must be from {-len(self)} to {RANK_LIMIT - 1}")
        self._values.extend([0] * (index + 1 - len(self)))
        self._values[index] = number

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[int]:
        return iter(self._values)

    @overload
    def __getitem__(self, dimension: SupportsIndex) -> int: ...
    @overload
    def __getitem__(self, dimension: slice) -> Coordinates: ...
    @forgets_arguments
    def __getitem__(self, dimension: SupportsIndex | slice) -> int | Coordinates:
        if isinstance(dimension, slice):
            return Coordinates(self._values[dimension])
        return self._values[self._existing(dimension)]

    @forgets_arguments
    def __setitem__(self, dimension: SupportsIndex, value: SupportsIndex) -> None:
        self.set(self._existing(dimension), value)

    def _existing(self, dimension: SupportsIndex) -> int:
        index = integer(dimension, "dimension")
        if not -len(self) <= index < len(self):
            raise IndexError(f"dimension {index} is out of range for {self}")
        return index

    def __eq__(self, other: object) -> bool:
        return self._values == other._values if isinstance(other, Coordinates) else NotImplemented

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[type[Coordinates], tuple[tuple[int, ...]]]:
        return type(self), (tuple(self._values),)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._values})"
