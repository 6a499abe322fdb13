"""`BoxDecoder` against every peer and one plain read; and against `find`, `take` and `nms` as its work grows."""

from __future__ import annotations

import copy
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..outputs.peers import PEERS
from ..outputs.race import reference
from ..racing import Entrants, Way, chosen, plain_reads, race
from ..report import microseconds, race_tables, table
from ..timing import best_times
from .jobs import JOBS, USUAL, FrameJob, Masks, Rotated, Tiles
from .peers import BY_HAND

# Ten times as much of each thing as the race has, and what the time should grow with.
GROWTH = {
    "anchors": (Rotated, {"anchors": 215040, "objects": 1250, "spread": 3238}),
    "tiles": (Tiles, {"frame": (8320, 10368), "objects": 1500}),
    "pixels of the frame": (Masks, {"frame": (3420, 6080)}),
}


def prepared(job: FrameJob, **changes: Any) -> FrameJob:
    job = copy.copy(job)  # so that its data is freed afterwards
    vars(job).update(changes)
    job.prepare(np.random.default_rng(list(job.name.encode())))
    return job


def entrants(job: FrameJob, ways: Iterator[Way]) -> Entrants:
    """Exits unless every bit is right and every peer comes close."""
    ours, peers = job.decoder(), list(ways)
    got, want = ours(), reference(ours)
    if (got.boxes.tobytes(), got.scores.tobytes()) != (want.boxes.tobytes(), want.scores.tobytes()):
        sys.exit(f"wrong result: {job.name}")
    for name, run in peers:
        if not job.close(run(), want):
            sys.exit(f"{name} disagrees: {job.name}")
    return Entrants(peers, [("restride", ours)], job.reads)


def measure(job: FrameJob) -> dict[str, float]:
    job = prepared(job)
    times = race(entrants(job, job.ways()), plain_reads(job.reads, job.writes))
    return {USUAL: times["best peer"], **times}


def against_by_hand(job: FrameJob) -> dict[str, float]:
    both = entrants(job, job.by_hand())
    return best_times([*both.peers, *both.ours], rounds=5)


def threshold_rows(only: str) -> Iterator[list[str]]:
    """Scores are low, so a threshold of 0.0001 lets most anchors pass, and 0 all but those that a Quant rounds to 0."""
    for job in chosen(JOBS, only):
        smaller = {"frame": (1152, 1152), "objects": 25} if isinstance(job, Tiles) else {}
        settings = [{"above": above, "limit": top} for top in (300, None) for above in (0.001, 0)]
        cells = []
        for setting in settings:
            # By hand, `top` cannot count for each tile; and thousands of masks take gigabytes.
            if isinstance(job, Tiles if setting["limit"] else Masks) or setting["above"] > job.above:
                cells.append("-")
                continue
            times = against_by_hand(prepared(job, **setting, **smaller))
            cells.append(f"{times[BY_HAND] / times['restride']:.2f}")
        yield [job.name, *cells]


def growth_rows(only: str) -> Iterator[list[str]]:
    for what, (kind, changes) in GROWTH.items():
        for job in (job for job in JOBS if type(job) is kind and only in job.name):
            sizes = [("usual", prepared(job).decoder()), ("grown", prepared(job, **changes).decoder())]
            usual, grown = best_times(sizes, rounds=5).values()
            yield [f"{job.name}: {what}", microseconds(usual), microseconds(grown), f"{grown / usual:.1f}"]


def counted() -> Iterator[tuple[str, Entrants]]:
    """For bench.neon. A decoder writes little, so a job's size is what it must read."""
    for job in map(prepared, JOBS):
        yield job.name, entrants(job, job.by_hand())


def main(options: Namespace) -> None:
    race_tables({job: measure(job) for job in chosen(JOBS, options.only)}, (USUAL, *PEERS, BY_HAND), USUAL)
    settings = [f"above {above}, top {top}" for top in (300, None) for above in (0.001, 0)]
    table([f"gain on {BY_HAND}", *settings], list(threshold_rows(options.only)))
    table(["ten times the", "microseconds before", "and after", "growth"], list(growth_rows(options.only)))
