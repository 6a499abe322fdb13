"""StridedSlice as a layer that is bound once and run many times."""

from __future__ import annotations

from typing import Any

from .binding import Binding, bind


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
    _binding: Binding | None = None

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
        flags = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask, offset
        self._binding = bind(input, begin, end, strides, output, rank, flags)

    def run(self) -> None:
        """Slices what `input` holds now, as `begin`, `end` and `strides` say now, into `output`."""
        if self._binding is None:
            raise RuntimeError("run() needs configure() first")
        self._binding.run()
