"""The race of one job: its peers' ways are checked, and then timed in turns with restride and memcpy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Callable, NamedTuple, TypeVar

import numpy as np

from restride._timing import Run, least_by_name, warm_times

from . import timing
from .jobs import Array, ArrayJob, Job
from .report import note, progress

AnyJob = TypeVar("AnyJob", bound=Job)
Way = tuple[str, Run]  # a rival's name, and one of its ways to do a job
Ways = Iterator[tuple[Run, Callable[[], Array]]]  # a peer's ways, each with a function that then gives its result
Peers = Mapping[str, Callable[..., Ways]]  # for each name, a function of (job, x, want)

# A way that takes this many times as long as the best peer cannot win, whatever the noise.
FAR_BEHIND = 3
# A way that takes this many seconds is long enough to be timed well in two rounds.
LONG = 0.005

missing: set[str] = set()  # the peers that have been left out because they are not installed


class Entrants(NamedTuple):
    """The checked ways to do one job."""

    peers: list[Way]
    ours: list[Way]  # one is named "restride", and any others are its inexact methods
    nbytes: int  # the job's size, by which bench/neon.py divides its counts


def peer_ways(peers: Peers, job: Job, x: object, want: object) -> list[Way]:
    """The peers' ways that come close to the result. A peer that is not installed is left out, with a note."""
    found = []
    for name, ways in peers.items():
        try:
            for run, result in ways(job, x, want):
                run()
                if job.close(result(), want):
                    found.append((name, run))
        except ImportError as error:
            missing.add(name)
            note(f"{name} is left out: {error}.")
    return found


def array_entrants(job: ArrayJob, peers: Peers, our_ways: Callable[..., list[Way]]) -> Entrants:
    """`our_ways(job, x, want)` checks its own results."""
    x = job.input()
    want = job.expected(x)
    return Entrants(peer_ways(peers, job, x, want), our_ways(job, x, want), want.nbytes)


def copies(traffic: int) -> list[Way]:
    """Plain copies that move that many bytes. There are two, because their speed depends on how their buffers lie."""
    size = traffic // 2
    a, b = np.ones(size + 8192, np.uint8), np.ones(size + 8192, np.uint8)
    src = memoryview(a[-a.ctypes.data % 4096 :][:size])
    targets = [memoryview(b[-b.ctypes.data % 4096 + shift :][:size]) for shift in (0, 2048)]
    return [("memcpy", lambda dst=dst: dst.__setitem__(slice(None), src)) for dst in targets]


def plain_reads(reads: int, writes: int) -> list[Way]:
    """What stands for memcpy where a job writes little: memchr and NumPy's maximum, each with a fill of the result."""
    data, words, result = bytearray(b"\1") * reads, np.ones(reads // 4, np.uint32), np.ones(writes, np.uint8)
    searches = [lambda: data.find(0), words.max]
    return [("memcpy", (lambda run=run: (run(), result.fill(0))) if writes else run) for run in searches]


def race(entrants: Entrants, memcpy: list[Way]) -> dict[str, float]:
    """Seconds a call for each name, and for the "best peer".

    A brief timing first sorts the peers' ways. Of those that are far behind, only each peer's best is timed again.
    """
    first = [warm_times([way], timing.at_most(2))[way[0]] for way in entrants.peers]
    times, contenders, long_ways = least_by_name(entrants.peers, first), [], []
    for way, seconds in zip(entrants.peers, first):
        if seconds < FAR_BEHIND * min(first):
            contenders.append(way)
        elif seconds == times[way[0]]:
            (contenders if seconds < LONG else long_ways).append(way)
    if timing.cold and long_ways:
        times.update(timing.best_times(long_ways, rounds=2))
    times.update(timing.best_times([*memcpy, *contenders, *entrants.ours]))
    return {**times, "best peer": min(times[name] for name, _ in entrants.peers)}


def chosen(jobs: Iterable[AnyJob], only: str) -> Iterator[AnyJob]:
    """The jobs that `--only` picks, with a count of the progress."""
    return progress([job for job in jobs if only in f"{job.group} {job.name}"])
