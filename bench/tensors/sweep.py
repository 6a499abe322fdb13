"""Seeded random jobs, of which the worst against memcpy, NumPy and the best peer are listed."""

from __future__ import annotations

import random
from argparse import Namespace
from functools import partial
from math import prod
from statistics import geometric_mean

import numpy as np

from ..racing import copies, peer_ways
from ..report import microseconds, progress, table
from ..timing import best_times
from .jobs import TensorJob
from .peers import PEERS
from .race import ours
from .sweep_jobs import KINDS, draw_job

RIVALS = ("memcpy", "NumPy", "best peer")


def shifted(array: np.ndarray, shift: int) -> np.ndarray:
    """A copy that starts `shift` bytes after a cache line."""
    memory = np.empty(array.nbytes + 128, np.uint8)
    moved = np.ndarray(array.shape, array.dtype, memory, -memory.ctypes.data % 64 + shift)
    moved[...] = array
    return moved


def measure(kind: str, job: TensorJob) -> dict[str, float]:
    r = random.Random(job.name)
    x = shifted(job.input(), r.choice([0, 16, 16, 8, 1]))
    want = job.expected(x)
    out = shifted(np.zeros_like(want), r.choice([0, 16, 16, 48, 8]))
    rivals = peer_ways({"NumPy": partial(PEERS["NumPy"], out=out)}, job, x, want) + copies(job.traffic())
    others = {name: ways for name, ways in PEERS.items() if name != "NumPy"}
    rivals += peer_ways(others, job, np.require(x, requirements="A"), want)
    if kind == "one NaN":  # for restride alone, since the peers give it no certain value
        x, place = x.copy(), r.randrange(x.size)
        x.flat[place] = np.nan
        want = job.expected(np.nan_to_num(x))
    rivals += [("restride", ours(job, x, want, out))]
    times = best_times(rivals, rounds=3 if prod(job.shape) > 4e6 else 7, burst=0.001)
    return {**times, "best peer": min(times[name] for name in PEERS if name in times)}


def main(options: Namespace) -> None:
    drawn = map(draw_job, range(options.seed, options.seed + options.jobs))
    kinds = {job: kind for kind, job in drawn if options.only in f"{kind} {job.name}"}
    times = {job: measure(kinds[job], job) for job in progress(list(kinds))}
    ratios = {rival: {job: t["restride"] / t[rival] for job, t in times.items()} for rival in RIVALS}
    # Against memcpy, a job of a few hundred bytes shows only the cost of a call.
    ratios["memcpy"] = {job: ratio for job, ratio in ratios["memcpy"].items() if times[job]["memcpy"] > 5e-7}
    for rival, ratio in ratios.items():
        rows = [
            [job.name, *(microseconds(times[job][c]) for c in (*RIVALS, "restride")), f"{ratio[job]:.2f}"]
            for job in sorted(ratio, key=ratio.get, reverse=True)[: options.worst]
        ]
        table([f"worst against {rival}, microseconds", *RIVALS, "restride", "ratio"], rows)

    def summary(name: str, jobs: list[TensorJob]) -> list[str]:
        columns = [[ratio[job] for job in jobs if job in ratio] for ratio in ratios.values()]
        return [name, str(len(jobs)), *(f"{geometric_mean(c):.2f} ({max(c):.2f})" if c else "-" for c in columns)]

    groups = {kind: [job for job in kinds if kinds[job] == kind] for kind, _ in KINDS}
    table(
        ["restride's time: geometric mean (worst)", "jobs", *(f"over {rival}" for rival in RIVALS)],
        [summary(name, jobs) for name, jobs in {**groups, "all": list(kinds)}.items() if jobs],
    )
