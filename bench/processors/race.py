"""ImageProcessor against each model's own library, on one thread. Decoding the images is not timed."""

from __future__ import annotations

import ctypes
import platform
import sys
from argparse import Namespace
from functools import partial
from statistics import geometric_mean

import numpy as np

import restride as rs

from .. import timing
from ..racing import chosen, missing, peer_ways
from ..report import microseconds, table
from .jobs import JOBS, ProcessorJob
from .peers import PEERS


def race(job: ProcessorJob) -> dict[str, float] | None:
    """Gives None if the library is not installed. Exits unless restride has the bits of its default back end."""
    images = job.images()
    ours = partial(rs.ImageProcessor.from_config(job.config()), images)
    got = ours()
    peers = peer_ways(PEERS, job, images, got)
    if not peers:
        if not missing & PEERS.keys():
            sys.exit(f"wrong result: {job.name}")
        return None
    wanted = peers[0][1]()
    if got.keys() != wanted.keys() or not all(np.array_equal(got[key], wanted[key]) for key in got):
        sys.exit(f"wrong result: {job.name}")
    return timing.best_times([*peers, ("restride", ours)], rounds=9, burst=0.02)


def keep_freed_memory() -> None:
    """Or page faults would decide the race. This favours the libraries, which allocate more."""
    m_trim_threshold, m_mmap_max = -1, -4
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(m_mmap_max, 0)
        ctypes.CDLL(None).mallopt(m_trim_threshold, 2**31 - 1)


def main(options: Namespace) -> None:
    keep_freed_memory()
    rows, gains = [], []
    for job in chosen(JOBS, options.only):
        if times := race(job):
            gains.append(min(times[name] for name in PEERS if name in times) / times["restride"])
            rows.append(
                [job.name, *(microseconds(times.get(name)) for name in (*PEERS, "restride")), f"{gains[-1]:.2f}"]
            )
    if rows:
        rows.append(["geometric mean", "", "", "", f"{geometric_mean(gains):.2f}"])
        table(["microseconds", *PEERS, "restride", "gain on the faster back end"], rows)
