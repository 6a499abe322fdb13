"""Warped crops on their way into models, against the peers that are installed and memcpy."""

from __future__ import annotations

import platform
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import restride as rs

from ..frames.jobs import TOLERANCE
from ..jobs import Array
from ..racing import Entrants, Way, array_entrants, chosen, copies, race
from ..report import microseconds, race_tables, table
from ..timing import best_times
from .jobs import JOBS, WarpJob
from .peers import PEERS, line_resize, value_steps

# Any other OpenCV gives bytes that are only close to restride's.
EXACT = cv2.__version__.startswith("4.") and platform.machine() == "x86_64"


def our_ways(job: WarpJob, x: Array, want: Array) -> list[Way]:
    """Each run makes its Warp, since matrices change with every frame. Exits if the result is wrong."""
    src = x if job.format == "rgb" else x[..., ::-1] if job.format == "bgr" else rs.Yuv(x, job.format)
    out, steps, method, axes = np.zeros_like(want), value_steps(job), f"opencv4-{job.filter}", f"HWC->{job.axes}"
    lines = list(zip(job.matrices, job.sizes, job.widths, out))
    to_input = rs.Converter(axes, **steps)

    def batch() -> None:
        to_input(src, warp=rs.Warp(job.matrices, job.size, method, border=job.border), out=out)

    def line_by_line() -> None:
        for matrix, size, width, image in lines:
            line = rs.convert(src, "HWC", warp=rs.Warp(matrix, size, method, border=job.border))
            rs.convert(line, "HWC->CHW", resize=line_resize(job, width), out=image, **steps)

    run = line_by_line if job.lines else batch
    run()
    if job.error(out, want) > (0 if EXACT else TOLERANCE):
        sys.exit(f"wrong result: {job.name}")
    return [("restride", run)]


def counted() -> Iterator[tuple[str, Entrants]]:
    return ((job.name, array_entrants(job, {"OpenCV": PEERS["OpenCV"]}, our_ways)) for job in JOBS)


def fitting() -> list[list[str]]:
    rows = []
    for kind, points in (("similarity", 5), ("affine", 3), ("perspective", 4)):
        outline = np.array([(100, 100), (400, 100), (400, 400), (100, 400), (250, 250)])[:points]
        sets = (outline + np.random.default_rng(0).uniform(-50, 50, (102, points, 2))).astype(np.float32)
        fit = partial(rs.Warp.from_points, targets=sets[0], size=112, method="opencv4-linear", kind=kind)
        one, many = best_times([("one", partial(fit, sets[1:2])), ("many", partial(fit, sets[1:]))]).values()
        rows.append([f"{kind}, {points} points", microseconds(one), microseconds((many - one) / 100)])
    return rows


def main(options: Namespace) -> None:
    print(f"OpenCV {cv2.__version__}\n")
    jobs = chosen(JOBS, options.only)
    times = {job: race(array_entrants(job, PEERS, our_ways), copies(job.traffic())) for job in jobs}
    race_tables(times, PEERS, "OpenCV")
    table(["from_points, in microseconds", "one matrix", "each further one"], fitting())
