"""25 jobs from around real models, against the peers that are installed and memcpy."""

from __future__ import annotations

from argparse import Namespace
from statistics import geometric_mean

from restride._timing import best_times

from . import runs
from .peers import PEERS
from .report import microseconds, progress, table
from .workloads import JOBS, Job


def race(job: Job) -> dict[str, float]:
    x = job.input()
    want = job.expected(x)
    rivals = [("memcpy", run) for run in runs.memcpy(job, x, want)]
    rivals += [(name, run) for name in PEERS for run in runs.peer(name, job, x, want)]
    times = best_times([*rivals, ("restride", runs.ours(job, x, want))])
    return {**times, "best peer": min(times[name] for name in PEERS if name in times)}


def main(options: Namespace) -> None:
    jobs = [job for job in JOBS if options.only in f"{job.group} {job.name}"]
    times = {job: race(job) for job in progress(jobs)}
    columns = [name for name in (*PEERS, "memcpy", "restride") if any(name in t for t in times.values())]
    gain = {job: t["best peer"] / t["restride"] for job, t in times.items()}
    table(
        ["microseconds", *columns, "gain on best peer"],
        [[job.name, *(microseconds(t.get(c)) for c in columns), f"{gain[job]:.2f}"] for job, t in times.items()],
    )

    def summary(name: str, group: list[Job]) -> list[str]:
        pairs = (("best peer", "restride"), ("NumPy", "restride"), ("restride", "memcpy"))
        means = [geometric_mean(times[job][a] / times[job][b] for job in group) for a, b in pairs]
        return [name, *(f"{ratio:.2f}" for ratio in (*means, min(gain[job] for job in group)))]

    groups = {name: [job for job in jobs if job.group == name] for name in dict.fromkeys(job.group for job in jobs)}
    table(
        ["geometric mean", "gain on best peer", "gain on NumPy", "time over memcpy", "least gain"],
        [summary(name, group) for name, group in {**groups, "all": jobs}.items()],
    )
    if options.chart:
        from .chart import draw

        draw(times, options.chart)
