from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from typing_extensions import disjoint_base

@disjoint_base
class OffsetMap:
    def __init__(
        self,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        strides: tuple[int, ...],
        offset: int,
        block_axis: int,
        block: int,
    ) -> None: ...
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
