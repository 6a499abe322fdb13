from typing import Any, TypeVar, overload

from numpy.typing import NDArray

from .._tensor.tensor import Tensor

_Out = TypeVar("_Out")

@overload
def copy(src: Tensor, *, out: None = None) -> Tensor:
    """The same elements, shape and dtype, in other memory.

    Writes into `out` and returns it. Without `out` the result is dense and 64-byte aligned: a
    `Tensor` for a `Tensor`, with its letters and `quant`, and otherwise an array.
    """

@overload
def copy(src: Any, *, out: None = None) -> NDArray[Any]: ...
@overload
def copy(src: Any, *, out: _Out) -> _Out: ...
