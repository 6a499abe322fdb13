from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike
from typing_extensions import TypeAlias, disjoint_base

RANK_LIMIT: int

def integer(value: Any, name: str, least: int | None = None, bits: int = 64) -> int: ...
def integers(values: Any, name: str, least: int | None = None, bits: int = 64) -> tuple[int, ...]: ...
def checked_dtype(dtype: DTypeLike) -> np.dtype[Any]: ...
def dtype_name(dtype: np.dtype[Any]) -> str: ...

@disjoint_base
class Axes:
    @property
    def letters(self) -> str: ...
    @property
    def block(self) -> int: ...

def parse_axes(text: str | None) -> Axes: ...

_ByAxis: TypeAlias = Mapping[str, SupportsIndex] | Mapping[int, SupportsIndex]

@disjoint_base
class Layout:
    def __init__(
        self,
        shape: Iterable[SupportsIndex],
        dtype: DTypeLike,
        axes: str | None = None,
        *,
        strides: Iterable[SupportsIndex] | _ByAxis | None = None,
        align: _ByAxis | None = None,
        padded_shape: Iterable[SupportsIndex] | None = None,
        offset: SupportsIndex = 0,
        nbytes: SupportsIndex | None = None,
    ) -> None: ...
    @property
    def axes(self) -> str | None:
        """The axis letters, with the suffix of a blocked axis; None if there are none."""
    @property
    def nbytes(self) -> int:
        """The bytes to allocate, all padding included."""
    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis, outermost first."""
    @property
    def dtype(self) -> np.dtype[Any]:
        """The elements' NumPy dtype."""
    @property
    def strides(self) -> tuple[int, ...]:
        """Bytes from one index of each axis to the next; for a blocked axis, from block to block."""
    @property
    def offset(self) -> int:
        """Bytes from the start of the buffer to the first element."""
    @property
    def span(self) -> int:
        """The fewest bytes that a buffer may have: they end with the last element."""

    def byte_offset(self, index: Iterable[SupportsIndex] | SupportsIndex) -> int:
        """Bytes from the start of the buffer to an element.

        `index` has an integer for each axis, and may have extra leading zeros.
        """
