"""Times rivals against each other, for `python -m restride` and the benchmarks."""

from __future__ import annotations

import platform
import re
from collections.abc import Iterable, Sequence
from functools import cache
from math import inf
from pathlib import Path
from time import perf_counter
from typing import Any, Callable

import numpy as np

Run = Callable[[], object]
Rivals = Sequence[tuple[str, Run]]  # a name may have several ways, and the best counts

# One pass through a large buffer leaves much of the old data in the L3 cache of Zen 3, and four do not.
_SWEEPS = 4
# Sweeps are slow, so after this many rounds, a way drops out if another of its name is this many times as fast.
_MARGINS = {2: 1.6, 5: 1.15}


def processor() -> str:
    """A board's name, or else its CPU's."""
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    names = dict(re.findall(r"^(Model|model name)\s*: (.*)", text, re.MULTILINE))
    return str(names.get("Model") or names.get("model name") or platform.machine())


def warm_times(runs: Rivals, rounds: int = 15, burst: float = 0.002) -> dict[str, float]:
    """Seconds a call, for each name: the best of warmed bursts, taken in turns so that all meet the same noise."""
    best = {name: inf for name, _ in runs}
    for turn in range(rounds):
        # Whoever runs first finds the caches cold.
        for name, run in runs[:: -1 if turn % 2 else 1]:
            start = perf_counter()
            run()
            calls = max(1, min(3000, int(burst / max(perf_counter() - start, 1e-9))))
            start = perf_counter()
            for _ in range(calls):
                run()
            best[name] = min(best[name], (perf_counter() - start) / calls)
    return best


@cache
def _sweep_buffer() -> Any:
    """One word in each cache line, of twice the largest cache. Boards often name no size."""
    sizes = Path("/sys/devices/system/cpu/cpu0/cache").glob("*/size")
    largest = max((int(size.read_text().strip("K\n")) << 10 for size in sizes), default=0)
    return np.ones(min(max(2 * largest, 32 << 20), 256 << 20) // 8, np.int64)[::8]


def empty_caches() -> None:
    for _ in range(_SWEEPS):
        _sweep_buffer().sum()


def _cold_time(run: Run) -> float:
    empty_caches()
    start = perf_counter()
    run()
    return perf_counter() - start


def least_by_name(runs: Rivals, times: Iterable[float]) -> dict[str, float]:
    """Takes a time for each way, and gives the least one of each name."""
    least: dict[str, float] = {}
    for (name, _), seconds in zip(runs, times):
        least[name] = min(least.get(name, inf), seconds)
    return least


def cold_times(runs: Rivals, rounds: int = 15) -> dict[str, float]:
    """The same with the caches emptied first, as by a model's run. It is the lower quartile: the least was lucky."""
    warm_times(runs, rounds=1)  # This lets plans settle.
    samples: list[list[float]] = [[] for _ in runs]
    live = list(range(len(runs)))
    for turn in range(rounds):
        # The order changes, so that no way always follows the same other.
        first = turn % len(live)
        for i in (live[first:] + live[:first])[:: -1 if turn % 2 else 1]:
            samples[i].append(_cold_time(runs[i][1]))
        if margin := _MARGINS.get(turn + 1):
            least = least_by_name(runs, map(min, samples))
            live = [i for i in live if min(samples[i]) <= margin * least[runs[i][0]]]
    return least_by_name(runs, (sorted(times)[len(times) // 4] for times in samples))
