"""Whole programs from a decoded frame to the answer, less their models, against usual and tuned code."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable
from statistics import median
from time import process_time
from typing import Any, Callable, NamedTuple

from ..report import microseconds, progress, table
from ..timing import at_most
from .jobs import ModelClock, Program, programs


class Lap(NamedTuple):
    """One frame's seconds of CPU time."""

    model: float
    rest: float


def laps(run: Callable[[Any], object], frames: Iterable[Any], clock: ModelClock) -> list[Lap]:
    found = []
    for frame in frames:
        clock.seconds = 0.0
        start = process_time()
        run(frame)
        found.append(Lap(clock.seconds, process_time() - start - clock.seconds))
    return found


def measure(program: Program, clock: ModelClock) -> list[str]:
    """Exits unless all ways give the same answer. They then take turns, and their medians make a row of the table."""
    ways = program.usual, program.tuned, program.ours
    for frame in program.frames():
        *theirs, ours = (way(frame) for way in ways)
        if not all(program.agree(answer, ours) for answer in theirs):
            sys.exit(f"the answers differ: {program.name}")
    times: list[list[Lap]] = [[] for _ in ways]
    for _ in range(at_most(program.rounds)):
        for way, its_laps in zip(ways, times):
            its_laps += laps(way, program.frames(), clock)
    usual, tuned, ours = (median(lap.rest for lap in its_laps) for its_laps in times)
    models = median(lap.model for its_laps in times for lap in its_laps) if program.has_model else None
    return [
        program.name,
        *map(microseconds, (models, usual, tuned, ours)),
        f"{usual / ours:.2f}",
        f"{tuned / ours:.2f}",
    ]


def main(options: Namespace) -> None:
    clock = ModelClock()
    rows = [measure(program, clock) for program in progress([p for p in programs(clock) if options.only in p.name])]
    table(["microseconds a frame", "the models", "usual", "tuned", "restride", "gain on usual", "gain on tuned"], rows)
