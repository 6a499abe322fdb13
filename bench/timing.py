"""Times rivals against each other: with warm caches, or with `--cold` as after a model's run."""

from __future__ import annotations

from restride._timing import Rivals, cold_times, warm_times

cold = quick = False  # python -m bench sets them


def at_most(rounds: int) -> int:
    """As many of these rounds as `--quick` allows."""
    return 1 if quick else rounds


def best_times(runs: Rivals, rounds: int = 15, burst: float = 0.002) -> dict[str, float]:
    rounds = at_most(rounds)
    return cold_times(runs, rounds) if cold else warm_times(runs, rounds, burst)
