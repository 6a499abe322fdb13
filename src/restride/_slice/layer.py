"""StridedSlice as a layer that is bound once and run many times."""

from __future__ import annotations

from typing import Any

from .binding import Layer


class StridedSliceLayer(Layer):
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

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, object]]:
        """A copy shares the operands. Only a layer that has none pickles."""
        return vars(self), {"_binding": self._binding}
