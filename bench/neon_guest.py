"""The half of bench.neon that runs under qemu: each checked call between two marks for icount.c."""

import json
import os
from collections.abc import Iterator

import restride as rs
from restride._timing import Run

from . import frame_jobs, frames, runs, workloads

WARMING_RUNS = 9  # after which a job of the race has the plan and shortcut that it keeps

Rivals = Iterator[tuple[str, int, list[tuple[str, Run]]]]


def tensor_rivals() -> Rivals:
    for job in workloads.JOBS:
        x = job.input()
        want = job.expected(x)
        rivals = [(name, run) for name in ("NumPy", "OpenCV") for run in runs.peer(name, job, x, want)]
        yield job.name, want.nbytes, [*rivals, ("restride", runs.ours(job, x, want))]


def frame_rivals() -> Rivals:
    """The aarch64 OpenCV's bytes are not quite the x86-64 one's, so restride is held only to being close here."""
    for job in frame_jobs.JOBS:
        x = job.input()
        want = job.expected(x)
        rivals = [(name, run) for name in ("OpenCV", "Pillow") for run in frames.peer(name, job, x, want)]
        yield job.name, want.nbytes, [*rivals, ("restride", frames.ours(job, x, want))]


assert rs.isa() == "neon"
for race, jobs in (("tensors", tensor_rivals()), ("frames", frame_rivals())):
    for job_name, nbytes, rivals in jobs:
        for name, run in rivals:
            for _ in range(WARMING_RUNS if name == "restride" else 1):
                run()
            os.getppid()
            print("RUN", json.dumps([race, job_name, name, nbytes]), flush=True)
            os.getppid()
            run()
            os.getppid()
