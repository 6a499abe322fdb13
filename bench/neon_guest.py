"""The half of bench.neon that runs under qemu: each checked call between two marks for icount.c."""

import json
import os
import sys
from importlib import import_module

import restride as rs
from restride._timing import Run

from .racing import missing
from .report import print_notes

# Each race's module, whose `counted()` yields the name and the Entrants of each job; and what their `nbytes` counts.
RACES = {
    "tensors": ("tensors.race", "an output byte"),
    "frames": ("frames.race", "an output byte"),
    "warps": ("warps.race", "an output byte"),
    "colour": ("colour.race", "an output byte"),
    "scans": ("outputs.sweep_jobs", "a source byte"),
    "detections": ("detections.race", "a source byte"),
}
WARMING_RUNS = 9  # after which a job has the plan and shortcut that it keeps


def count(run: Run, **labels: object) -> None:
    os.getppid()
    print("RUN", json.dumps(labels), flush=True)
    os.getppid()
    run()
    os.getppid()


assert rs.isa().startswith("neon")
if unknown := set(sys.argv[1:]) - set(RACES):
    sys.exit(f"no such race: {', '.join(unknown)}; there are {', '.join(RACES)}")
for race in sys.argv[1:] or RACES:
    module, unit = RACES[race]
    for job, entrants in import_module(f"bench.{module}").counted():
        labels = {"race": race, "unit": unit, "job": job, "nbytes": entrants.nbytes}
        # The check of a peer's result has been its warming run.
        for name, run in entrants.peers:
            count(run, rival=name, is_ours=False, **labels)
        for name, run in entrants.ours:
            for _ in range(WARMING_RUNS):
                run()
            count(run, rival=name, is_ours=True, **labels)
print_notes(sys.stderr)
if missing:
    sys.exit("Without those peers, the counts would flatter restride.")
