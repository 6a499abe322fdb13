"""Feature maps, read by batch, channel, row and column whatever their order in memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .._layout.layout import Layout
from .._tensor.tensor import Tensor
from .._tracebacks import forgets_arguments
from . import features

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

_Reader = TypeVar("_Reader", bound="FeatureReader")


class FeatureShape(NamedTuple):
    """The batches, channels, rows and columns of a feature map."""

    N: int
    """The number of batches."""
    C: int
    """The number of channels."""
    H: int
    """The number of rows."""
    W: int
    """The number of columns."""


FeatureShape.__module__ = "restride"


class FeatureReader(features.FeatureReader):
    """Reads a `Tensor` whose letters are C, H, W and perhaps N, in any order, padded or blocked.

    >>> reader = FeatureReader.nhwc(bytes(range(12)), FeatureShape(N=1, C=3, H=2, W=2), "uint8")
    >>> reader.at(2, 1, 0), reader[0, 2, 1, 0]
    (8, 8)
    """

    __module__ = "restride"
    __slots__ = ()

    @property
    def shape(self) -> FeatureShape:
        """The extents, with N = 1 for a tensor that has no batch axis."""
        return FeatureShape(*self._extents())

    @classmethod
    @forgets_arguments
    def nhwc(cls: type[_Reader], buffer: Any, shape: FeatureShape, dtype: DTypeLike) -> _Reader:
        """Reads NNAPI's dense form, from a buffer of exactly N * C * H * W elements."""
        if not isinstance(shape, FeatureShape):
            raise TypeError(f"shape must be a FeatureShape, which names each axis, not {type(shape).__name__}")
        layout = Layout((shape.N, shape.H, shape.W, shape.C), dtype, "NHWC")
        tensor = Tensor(buffer, layout)
        size = tensor.raw.nbytes
        if size != layout.span:
            raise ValueError(f"buffer has {size} bytes, but {shape} of {layout.dtype} takes exactly {layout.span}")
        return cls(tensor)


class FeatureView(FeatureReader, features.FeatureView):
    """A `FeatureReader` that also writes: `view[ch, row, col] = v`, or with a batch first.

    >>> view = FeatureView(Tensor.zeros(Layout.acl([4, 4, 3], "float32", (1, 1, 1, 1), "CHW")))
    >>> view[2, 1, 0] = 0.5
    >>> view.at(0, 2, 1, 0)
    0.5
    """

    __module__ = "restride"
    __slots__ = ()
