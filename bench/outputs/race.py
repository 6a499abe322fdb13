"""Jobs from a model's raw output to its answer, against every peer and one plain read."""

from __future__ import annotations

import copy
import sys
from argparse import Namespace

import numpy as np

import restride as rs
from restride._engine import engine
from restride._timing import Run

from ..racing import Entrants, chosen, plain_reads, race
from ..report import race_tables
from .jobs import JOBS, OutputJob, Parts
from .peers import PEERS, torch

USUAL = "usual code"  # as each job's best-known project has it; or the best peer, if that needs torch and there is none


def reference(run: Run) -> Parts:
    """What a call gives with the plain loops, which the tests hold to NumPy."""
    before = rs.isa()
    engine.use_isa("plain")
    try:
        return run()
    finally:
        engine.use_isa(before)


def entrants(job: OutputJob) -> Entrants:
    """Exits unless every bit is right and every peer comes close."""
    want = reference(job.ours)
    if [part.tobytes() for part in job.ours()] != [part.tobytes() for part in want]:
        sys.exit(f"wrong result: {job.name}")
    peers = [*([(USUAL, job.usual)] if torch or not job.usual_needs_torch else []), *job.peers()]
    for name, run in peers:
        if not job.close(run(), want):
            sys.exit(f"{name} disagrees: {job.name}")
    return Entrants(peers, [("restride", job.ours)], job.reads)


def measure(job: OutputJob) -> dict[str, float]:
    job = copy.copy(job)  # so that its data is freed afterwards
    job.prepare(np.random.default_rng(list(job.name.encode())))
    times = race(entrants(job), plain_reads(job.reads, job.writes))
    return {USUAL: times["best peer"], **times}


def main(options: Namespace) -> None:
    race_tables({job: measure(job) for job in chosen(JOBS, options.only)}, (USUAL, *PEERS), USUAL)
