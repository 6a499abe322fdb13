"""Times rivals against each other, for `python -m restride` and the benchmarks."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from time import perf_counter
from typing import Callable

Run = Callable[[], object]


def best_times(runs: Sequence[tuple[str, Run]], rounds: int = 15, burst: float = 0.002) -> dict[str, float]:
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
