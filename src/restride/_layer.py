"""StridedSlice as a layer that is bound once and run many times."""

from __future__ import annotations

from typing import Any, Callable

from ._checks import integer, sequence_length
from ._frames import forgets_arguments
from ._move import check_operand_pair, pinned
from ._slice import check_operands, strided_slice
from ._tensor import Tensor


def _entries(values: Any, name: str, rank: int | None) -> Any:
    """The first `rank` entries, as they are now."""
    if isinstance(values, Tensor):
        values = values.numpy()
    count = sequence_length(values, name)
    if rank is not None and count < rank:
        raise ValueError(f"rank is {rank}, but {name} has only {count} entries")
    return values if rank is None else values[:rank]


class StridedSliceLayer:
    """`strided_slice` in the form of an inference runtime's layer: configure once, then run.

    >>> x, y, begin = np.arange(6), np.zeros(2, int), np.array([0])
    >>> layer = StridedSliceLayer()
    >>> layer.configure(x, begin, [2], [1], y, offset=True)
    >>> begin[0] = 3
    >>> layer.run()
    >>> y.tolist()
    [3, 4]
    """

    __module__ = "restride"
    _run: Callable[[], object] | None = None

    @forgets_arguments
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
        check_operand_pair(input, output)
        input, begin, end, strides, output = map(pinned, (input, begin, end, strides, output))
        entries = None if rank is None else integer(rank, "rank", least=0)
        flags: dict[str, Any] = {
            "begin_mask": begin_mask,
            "end_mask": end_mask,
            "ellipsis_mask": ellipsis_mask,
            "new_axis_mask": new_axis_mask,
            "shrink_axis_mask": shrink_axis_mask,
            "offset": offset,
        }

        def lists() -> tuple[Any, Any, Any]:
            steps = None if strides is None else _entries(strides, "strides", entries)
            return _entries(begin, "begin", entries), _entries(end, "end", entries), steps

        check_operands(*lists(), **flags)
        self._run = lambda: strided_slice(input, *lists(), **flags, out=output)

    def run(self) -> None:
        """Slices what `input` holds now, as `begin`, `end` and `strides` say now, into `output`."""
        if self._run is None:
            raise RuntimeError("run() needs configure() first")
        self._run()
