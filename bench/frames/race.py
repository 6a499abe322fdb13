"""Camera frames and photographs on their way into models, against the peers that are installed and memcpy."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from timeit import Timer

import numpy as np

import restride as rs
from restride._timing import Run

from ..jobs import Array
from ..racing import Entrants, Way, array_entrants, chosen, copies, race
from ..report import microseconds, note, race_tables, table
from .jobs import JOBS, TOLERANCE, FrameJob
from .native_peers import NATIVE_PEERS
from .peers import PEERS as PYTHON_PEERS

PEERS = {**PYTHON_PEERS, **NATIVE_PEERS}
USUAL = "OpenCV or Pillow"  # whichever the job's bytes are defined by
# Methods of Resize that give other bytes than OpenCV. Each gets a column, and is judged as a peer's way is.
INEXACT_METHODS: tuple[str, ...] = ("fast-linear",)
# The peers whose instructions are counted, for each group. On photographs OpenCV is far behind, and slow to emulate.
COUNTED_PEERS = {"packed": ["OpenCV"], "yuv": ["OpenCV", "OpenCV, inexact", "libyuv"], "photo": ["Pillow"]}


def conversion(job: FrameJob, x: Array, want: Array, method: str) -> Run:
    src = rs.Yuv(x, job.format) if job.group == "yuv" else x[..., ::-1] if job.format == "bgr" else x
    options = {"fill": job.letterbox, "quantize": job.quant and rs.Quant(*job.quant)}
    if job.to != "uint8" or job.quant:
        options["normalize"] = rs.Norm(job.mean, job.std, job.divide)
    if job.size != job.frame:
        fit = "crop" if job.edge else "stretch" if job.letterbox is None else "pad"
        options["resize"] = rs.Resize(
            job.size, method, fit=fit, edge=job.edge, anchor="center-even" if job.edge else "center"
        )
    boxes = np.array([(left, top, left + w, top + h) for top, left, h, w in job.regions]) if job.regions else None
    return partial(rs.Converter(f"HWC->{job.axes}", **options), src, boxes=boxes, out=np.zeros_like(want))


def ours(job: FrameJob, x: Array, want: Array) -> Run:
    """Exits unless every bit is right; or where OpenCV's own bytes differ from x86-64's, unless they are close."""
    run = conversion(job, x, want, f"{'pillow' if job.group == 'photo' else 'opencv'}-{job.filter}")
    if job.error(run(), want) > (TOLERANCE if rs.isa().startswith("neon") and job.group != "photo" else 0):
        sys.exit(f"wrong result: {job.name}")
    return run


def our_ways(job: FrameJob, x: Array, want: Array) -> list[Way]:
    ways = [("restride", ours(job, x, want))]
    for method in INEXACT_METHODS if job.group != "photo" and job.size != job.frame else ():
        run = conversion(job, x, want, method)
        if job.close(run(), want):
            ways.append((method, run))
        else:
            note(f"{method} is left out of {job.name!r}: its mean error is {job.error(run(), want):.2f} levels.")
    return ways


def counted() -> Iterator[tuple[str, Entrants]]:
    for job in JOBS:
        yield job.name, array_entrants(job, {name: PEERS[name] for name in COUNTED_PEERS[job.group]}, our_ways)


def measure(job: FrameJob) -> dict[str, float]:
    times = race(array_entrants(job, PEERS, our_ways), copies(job.traffic()))
    return {**times, USUAL: times["Pillow" if job.group == "photo" else "OpenCV"]}


def new_boxes_and_frames() -> list[list[str]]:
    """What is new in every call of a real program, beside the same thing repeated."""
    frame, buffer = np.zeros((720, 1280, 3), np.uint8), bytes(1080 * 2880)
    resize, out = rs.Resize(112, "opencv-linear"), np.empty((1, 3, 112, 112), np.float32)
    sizes = np.random.default_rng(0).permutation(list(np.ndindex(150, 150))) + 50
    boxes = np.pad(sizes, ((0, 0), (2, 0)))[:, None]
    crop = partial(rs.convert, frame, "HWC->NCHW", resize=resize, normalize=rs.Norm(127.5, 127.5), out=out)
    first, again = [], []
    for box in boxes[:3000]:
        first.append(Timer(partial(crop, boxes=box)).timeit(1))
        again.append(Timer(partial(crop, boxes=box)).timeit(1))
    wrap = Timer(lambda: rs.Yuv(buffer, "NV12", (1080, 1920), matrix="bt709")[101:701, 33:633])
    return [
        ["a box of a new size, to 112 x 112", microseconds(np.median(first))],
        ["the same box again", microseconds(np.median(again))],
        ["a new Yuv, and a slice of it", microseconds(min(wrap.repeat(20, 1000)) / 1000)],
    ]


def main(options: Namespace) -> None:
    times = {job: measure(job) for job in chosen(JOBS, options.only)}
    whole = [job for job in times if job.name.endswith("*")]
    subsets = {"whole ratios *": whole, "the rest": [job for job in times if job not in whole]}
    race_tables(times, PEERS, USUAL, subsets, INEXACT_METHODS, options.frames_chart)
    table(["calls that change", "microseconds"], new_boxes_and_frames())
