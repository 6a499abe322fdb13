"""What a call ran."""

from typing import NamedTuple

import restride as rs
from restride._engine import engine

HAS_VECTORS = engine.supported_isas()[0] != "scalar"


class Ran(NamedTuple):
    settled: bool
    formula: str  # its operations
    kernels: list  # of each part, such as "unzip+value"; and last, for a resize, its stages


def texts_of(call):
    texts = []
    engine.watch(texts)
    try:
        call()
    finally:
        engine.watch(None)
    return texts


def working_memory(call):
    """The bytes of a resize's tables and rows, on the calling thread."""
    return int(texts_of(call)[0].split()[-2])


def jobs_of(call):
    """The jobs that a call runs. A walk is none."""
    jobs = []
    for text in texts_of(call):
        head, *parts = text.splitlines()
        search, _, formula = head.partition(" ")
        jobs.append(Ran(search == "settled", formula, [part.split(" | ")[0] for part in parts]))
    return jobs


def settled_job(call):
    """The job that a call ends up with on the best kernels, if it repeats."""
    before = rs.isa()
    engine.use_isa(engine.supported_isas()[0], eager=True)
    try:
        (job,) = jobs_of(call)
    finally:
        engine.use_isa(before)
    return job
