from collections.abc import Iterable, Iterator
from types import EllipsisType
from typing import Any, NoReturn, SupportsIndex, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray
from typing_extensions import Self, TypeAlias, Unpack, disjoint_base

from .._convert.quant import Quant
from .._layout.layout import Layout
from ..typing import Matrix, YuvFormat

@disjoint_base
class Holder:
    def release(self) -> None:
        """Lets go of the memory, so that an mmap can close or a buffer go back to its camera.

        Later use raises ValueError. Views and arrays that were handed out stay valid, and hold the memory while
        they live.
        """

    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

_Open: TypeAlias = slice | EllipsisType | None
_Rest: TypeAlias = tuple[SupportsIndex | _Open, ...]
_ViewIndex: TypeAlias = _Open | tuple[_Open, Unpack[_Rest]] | tuple[SupportsIndex, _Open, Unpack[_Rest]]

@disjoint_base
class Tensor(Holder):
    """A view of memory that someone else owns. Nothing is copied.

    With `layout` None or axis letters, `data` brings its own shape and strides. With a `Layout`,
    `data` is contiguous raw memory of at least `layout.span` bytes. `quant` describes its values.

    An integer for each axis reads or writes one stored element. Slices, `...`, None and fewer
    integers give views, which keep the letters and `quant`.
    """
    def __init__(self, data: Any, layout: Layout | str | None = None, *, quant: Quant | None = None) -> None: ...
    @classmethod
    def zeros(cls, layout: Layout, *, quant: Quant | None = None) -> Self:
        """Allocates `layout.nbytes`, 64-byte aligned.

        Elements and padding alike hold zero, or the zero point of a per-tensor `quant`.
        """
    @classmethod
    def from_address(
        cls,
        address: SupportsIndex,
        nbytes: SupportsIndex,
        layout: Layout,
        *,
        quant: Quant | None = None,
        owner: object = None,
        readonly: bool = False,
    ) -> Self:
        """Wraps `nbytes` at an integer `address`, such as a vendor's pointer.

        The memory must stay valid while the tensor or any view of it lives. They keep `owner` alive.
        """
    @property
    def layout(self) -> Layout:
        """Where the elements lie within `raw`."""
    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis, outermost first."""
    @property
    def dtype(self) -> np.dtype[Any]:
        """The elements' NumPy dtype."""
    @property
    def axes(self) -> str | None:
        """The axis letters, with the suffix of a blocked axis; None if there are none."""
    @property
    def quant(self) -> Quant | None:
        """The `Quant` of the stored values, with its axis as a non-negative int; or None."""
    @property
    def readonly(self) -> bool:
        """Whether the memory refuses writes."""
    @property
    def raw(self) -> NDArray[np.uint8]:
        """The underlying bytes, padding included, as a uint8 array."""

    def numpy(self) -> NDArray[Any]:
        """The elements as an array that shares the memory. A blocked tensor has none: `copy` it first."""
    # An index of integers alone gives an element or a view, depending on the rank.
    @overload
    def __getitem__(self, index: _ViewIndex, /) -> Tensor:
        """One stored element, for an integer on each axis; and otherwise a view."""
    @overload
    def __getitem__(self, index: Any, /) -> Any: ...
    def __setitem__(self, index: Any, value: Any, /) -> None:
        """Writes one stored element, for an integer on each axis."""
    def __iter__(self) -> Iterator[Any]: ...
    def __delitem__(self, index: Any, /) -> None: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def __dlpack__(self, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

@disjoint_base
class Yuv(Holder):
    def __init__(
        self,
        data: Any,
        format: YuvFormat,
        size: Iterable[SupportsIndex] | None = None,
        *,
        pitch: SupportsIndex | Iterable[SupportsIndex] | None = None,
        offsets: Iterable[SupportsIndex] | None = None,
        padded_height: SupportsIndex | None = None,
        matrix: Matrix = "bt601",
        full_range: bool = False,
    ) -> None: ...
    @classmethod
    def from_planes(
        cls,
        y: Any,
        u: Any,
        v: Any,
        *,
        bits: SupportsIndex | None = None,
        matrix: Matrix = "bt601",
        full_range: bool = False,
    ) -> Self:
        """A frame from three 2-D sources with any strides. Their shapes say how chroma is subsampled.

        They hold uint8; or uint16 with `bits`, from 9 to 16, at the bottom of each word.
        """
    @classmethod
    def from_av(cls, frame: Any, *, upright: bool = True, writable: bool = False) -> Self:
        """A PyAV `VideoFrame` in its own memory, with its depth, matrix, range and fields.

        It is rotated and mirrored as its display matrix says, unless `upright` is false. A decoded frame is
        read-only, since its decoder may still need the pixels. `writable` first gives a shared frame its own copy.
        """
    @property
    def shape(self) -> tuple[int, int, int]:
        """That of the RGB image: (height, width, 3), unless channels are sliced off."""
    @property
    def luma(self) -> NDArray[Any]:
        """The Y plane of this view, as it is stored: an array of (height, width) that shares the memory."""
    @property
    def planes(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The Y, U and V of this view, each an array like `luma`. U and V have the samples that its pixels use."""
    @property
    def matrix(self) -> Matrix:
        """The standard of its colours: "bt601", "bt709" or "bt2020"."""
    @property
    def full_range(self) -> bool:
        """Whether black is 0, not 16."""
    @property
    def bits(self) -> int:
        """The bits of a sample, as `from_planes` takes them: 8 for bytes, and 16 for P010."""
    def rot90(self, k: SupportsIndex = 1) -> Self:
        """A view that is rotated `k` quarters counter-clockwise, as `np.rot90` rotates the RGB image."""
    def __getitem__(self, index: slice | EllipsisType | tuple[slice | EllipsisType, ...], /) -> Self:
        """A view of some rows, columns or channels. Steps are 1 or -1."""
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NoReturn: ...
