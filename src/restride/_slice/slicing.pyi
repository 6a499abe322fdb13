from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeAlias

from .._layout.coordinates import Coordinates
from .._tensor.tensor import Tensor

_Out = TypeVar("_Out")

@overload
def copy(src: Tensor, *, out: None = None) -> Tensor:
    """The same elements, shape and dtype, in other memory.

    Writes into `out` and returns it. Without `out` the result is dense and 64-byte aligned: a
    `Tensor` for a `Tensor`, with its letters and `quant`, and otherwise an array.
    From one `Yuv` to another, it repacks the samples as they are, as from I420 to NV12.
    """

@overload
def copy(src: Any, *, out: None = None) -> NDArray[Any]: ...
@overload
def copy(src: Any, *, out: _Out) -> _Out: ...

_Integers: TypeAlias = Sequence[SupportsIndex] | NDArray[np.integer[Any]] | Coordinates | Tensor

@overload
def strided_slice(
    x: Tensor,
    begin: _Integers,
    end: _Integers,
    strides: _Integers | None = None,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    offset: bool = False,
    out: None = None,
) -> Tensor:
    """TensorFlow's and LiteRT's StridedSlice, for any dtype and any layout.

    Entry i takes `begin[i]:end[i]:strides[i]` of the next axis, unless bit i of a mask is set:

    begin_mask, end_mask: leave that bound open.
    ellipsis_mask:        keep whole all the axes that the other entries leave.
    new_axis_mask:        add an axis of length 1.
    shrink_axis_mask:     take index `begin[i]` and drop the axis.

    With `offset`, `end` counts from `begin`. `out` and the result are as for `copy`.
    """

@overload
def strided_slice(
    x: Any,
    begin: _Integers,
    end: _Integers,
    strides: _Integers | None = None,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    offset: bool = False,
    out: None = None,
) -> NDArray[Any]: ...
@overload
def strided_slice(
    x: Any,
    begin: _Integers,
    end: _Integers,
    strides: _Integers | None = None,
    *,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    offset: bool = False,
    out: _Out,
) -> _Out: ...

class StridedSliceLayer:
    """`strided_slice` in the form of an inference runtime's layer: configure once, then run."""

    def configure(
        self,
        input: Any,
        begin: Any,
        end: Any,
        strides: Any,
        output: Any,
        begin_mask: int = 0,
        end_mask: int = 0,
        shrink_axis_mask: int = 0,
        rank: int | None = None,
        *,
        ellipsis_mask: int = 0,
        new_axis_mask: int = 0,
        offset: bool = False,
    ) -> None:
        """Binds the operands and keeps them. Their contents need not be ready until `run`.

        Only the first `rank` entries of `begin`, `end` and `strides` count; by default, all.
        """
    def run(self) -> None:
        """Slices what `input` holds now, as `begin`, `end` and `strides` say now, into `output`."""
