from typing import Any, NoReturn, SupportsIndex, overload

from typing_extensions import disjoint_base

from .._layout.coordinates import Coordinates
from .._tensor.tensor import Tensor

@disjoint_base
class FeatureReader:
    def __init__(self, tensor: Tensor) -> None: ...
    def _view_type(self) -> str: ...
    def _extents(self) -> tuple[int, int, int, int]: ...
    @overload
    def at(self, batch: SupportsIndex, ch: SupportsIndex, row: SupportsIndex, col: SupportsIndex, /) -> Any:
        """The stored value: at(ch, row, col) in batch 0, at(batch, ch, row, col), or at(coordinates)."""
    @overload
    def at(self, ch: SupportsIndex, row: SupportsIndex, col: SupportsIndex, /) -> Any: ...
    @overload
    def at(self, coordinates: Coordinates, /) -> Any: ...
    def __iter__(self) -> NoReturn: ...
    def __getitem__(self, index: tuple[SupportsIndex, ...] | Coordinates, /) -> Any:
        """The stored value, with the indices that `at` takes."""

@disjoint_base
class FeatureView(FeatureReader):
    def __setitem__(self, index: tuple[SupportsIndex, ...] | Coordinates, value: Any, /) -> None:
        """Stores a value, with the indices that `at` takes."""
    def __delitem__(self, index: Any, /) -> None: ...
