"""Frames that are written for an encoder, and gray inputs, against the peers that are installed and memcpy."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import restride as rs
from restride._timing import Run

from ..frames.peers import cut
from ..jobs import Array
from ..racing import Entrants, Way, array_entrants, chosen, copies, race
from ..report import race_tables
from .jobs import JOBS, ColourJob
from .peers import PEERS

FAST = "fast-linear"
TOLERANCE = 0.6  # the most that any sample of restride's may differ from its real value


def source(job: ColourJob, x: Array) -> Array | rs.Yuv:
    if job.format == "bgr":
        return cut(x, job.crops[0])[..., ::-1]
    return x if job.format == "float" else rs.Yuv(x, job.format)


def conversion(job: ColourJob, x: Array, out: Array, method: str) -> Run:
    src = source(job, x)
    resize = rs.Resize(job.size, method) if job.size != job.frame else None
    if job.target == "gray":
        gray, norm = "opencv" if job.format == "bgr" else "luma", rs.Norm(job.mean, job.std, job.divide)
        return partial(rs.Converter("HWC->NCHW", gray=gray, resize=resize, normalize=norm), src, out=out)
    frame = rs.Yuv(out, job.target)
    if job.format == "i420":
        return partial(rs.copy, src, out=frame)
    axes, norm = ("NCHW", rs.Norm(divide=255)) if job.format == "float" else ("HWC", None)
    return partial(rs.Converter(axes, resize=resize, denormalize=norm), src, out=frame)


def our_ways(job: ColourJob, x: Array, want: Array) -> list[Way]:
    """Exits if a result is wrong. ARM's OpenCV resizes to other bytes, so there a resize need only be close."""
    ways, resizes = [], job.size != job.frame
    for name, method in {"restride": "opencv-linear", **({FAST: FAST} if resizes else {})}.items():
        out = job.output()
        ways.append((name, conversion(job, x, out, method)))
        ways[-1][1]()
        loose = resizes and (method == FAST or rs.isa().startswith("neon"))
        if not (job.close(out, want) if loose else max(e.max() for e in job.errors(out, want)) <= TOLERANCE):
            sys.exit(f"wrong result: {job.name}")
    return ways


def counted() -> Iterator[tuple[str, Entrants]]:
    for job in JOBS:
        entrants = array_entrants(job, {name: PEERS[name] for name in ("OpenCV", "libyuv")}, our_ways)
        yield job.name, entrants._replace(nbytes=job.output().nbytes)


def main(options: Namespace) -> None:
    jobs = chosen(JOBS, options.only)
    times = {job: race(array_entrants(job, PEERS, our_ways), copies(job.traffic())) for job in jobs}
    race_tables(times, PEERS, "OpenCV", inexact=[FAST])
