"""Cuts a job with blocked axes into parts that are plain nests of loops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import gcd, lcm
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np

    from ._constants import QuantConstants


class Walk(NamedTuple):
    """How one stream (see core/nest.h) moves along one axis, whose index i is place first + i * step."""

    stride: int
    first: int = 0
    step: int = 1
    block: int = 1
    lane: int = 0  # the stride within a block

    def offset(self, i: int) -> int:
        block, lane = divmod(self.first + i * self.step, self.block)
        return block * self.stride + lane * self.lane

    @property
    def period(self) -> int:
        """After this many indices, the offsets repeat, further on."""
        return self.block // gcd(self.block, self.step)

    def run_end(self, i: int, end: int) -> int:
        """Where the evenly spaced offsets that start at index i end."""
        if self.period == 1:
            return end
        lane = (self.first + i * self.step) % self.block
        return min(end, i + 1 + (self.block - 1 - lane if self.step > 0 else lane) // abs(self.step))


class Side(NamedTuple):
    """A source or an `out`, without its memory."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    walks: tuple[Walk, ...]
    axes: str | None = None
    quant: QuantConstants | None = None


class Loop(NamedTuple):
    turns: int
    steps: tuple[int, ...]  # one for each stream


class Part(NamedTuple):
    starts: tuple[int, ...]
    loops: tuple[Loop, ...]


def _cut_axis(length: int, walks: Sequence[Walk]) -> Iterator[Part]:
    """Up to three loops cover a part: along a run, over like runs, and over periods."""

    def steps(i: int, distance: int) -> tuple[int, ...]:
        return tuple(walk.offset(i + distance) - walk.offset(i) for walk in walks)

    def run_at(i: int, end: int) -> int:
        return min(walk.run_end(i, end) for walk in walks) - i

    period = lcm(*(walk.period for walk in walks))
    periods = length // period
    for i, end, repeats in ((0, period if periods else 0, periods), (periods * period, length, 1)):
        while i < end:
            run, runs = run_at(i, end), 1
            while (
                i + runs * run < end
                and run_at(i + runs * run, end) == run
                and steps(i + (runs - 1) * run, run) == steps(i, run)
            ):
                runs += 1
            nest = ((run, 1), (runs, run), (repeats, period))
            loops = tuple(Loop(turns, steps(i, distance)) for turns, distance in nest if turns > 1)
            yield Part(tuple(walk.offset(i) for walk in walks), loops)
            i += runs * run


def cut(shape: Sequence[int], *streams: Sequence[Walk]) -> Iterator[Part]:
    """The parts of a job. Each stream has a walk for each axis of `shape`."""
    for pieces in product(*(_cut_axis(length, walks) for length, *walks in zip(shape, *streams))):
        starts = tuple(sum(piece.starts[stream] for piece in pieces) for stream in range(len(streams)))
        yield Part(starts, tuple(loop for piece in reversed(pieces) for loop in piece.loops))
