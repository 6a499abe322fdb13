"""The half of bench.neon that runs under qemu: each checked call between two marks for icount.c."""

import json
import os

import restride as rs

from . import runs
from .workloads import JOBS

WARMING_RUNS = 9  # after which a job of the race has the plan and shortcut that it keeps

assert rs.isa() == "neon"
for job in JOBS:
    x = job.input()
    want = job.expected(x)
    rivals = [(name, run) for name in ("NumPy", "OpenCV") for run in runs.peer(name, job, x, want)]
    for name, run in [*rivals, ("restride", runs.ours(job, x, want))]:
        for _ in range(WARMING_RUNS if name == "restride" else 1):
            run()
        os.getppid()
        print("RUN", json.dumps([job.name, name, want.nbytes]), flush=True)
        os.getppid()
        run()
        os.getppid()
