from typing import Any, SupportsIndex, overload

from typing_extensions import disjoint_base

from ._coordinates import Coordinates
from ._tensor import Tensor

@disjoint_base
class Reader:
    def __init__(self, tensor: Tensor) -> None: ...
    def _extents(self) -> tuple[int, int, int, int]: ...
    @overload
    def at(self, batch: SupportsIndex, ch: SupportsIndex, row: SupportsIndex, col: SupportsIndex, /) -> Any:
        """The stored value: at(ch, row, col) in batch 0, at(batch, ch, row, col), or at(coordinates)."""
    @overload
    def at(self, ch: SupportsIndex, row: SupportsIndex, col: SupportsIndex, /) -> Any: ...
    @overload
    def at(self, coordinates: Coordinates, /) -> Any: ...
    def __getitem__(self, index: tuple[SupportsIndex, ...] | Coordinates, /) -> Any: ...

@disjoint_base
class Writer(Reader):
    def __setitem__(self, index: tuple[SupportsIndex, ...] | Coordinates, value: Any, /) -> None: ...
    def __delitem__(self, index: Any, /) -> None: ...
