"""Time and working memory, from a tenth to ten times a job's usual size."""

import re
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import restride as rs
from restride._engine import engine
from restride._timing import Run

from .racing import copies
from .report import progress, table
from .tensors.jobs import JOBS
from .tensors.race import our_ways
from .timing import best_times

FACTORS = (0.1, 1, 10)
# Each job, and the axis that grows.
GROWN = {
    "mirror RGB pixels": 1,
    "every other pixel of float32 planes": 2,
    "255 int8 planes to channels": 2,
    "BGR to float32 planes": 1,
    "quantize and transpose": 2,
}
# A name, the usual frame and size, and the method. Their heights grow.
RESIZES = [
    ("bgr, linear", (1296, 2304), (360, 640), "opencv-linear"),
    ("nv12, linear", (1200, 2000), (384, 640), "opencv-linear"),
    ("bgr, bicubic", (1200, 2000), (600, 640), "pillow-bicubic"),
]


def tensor_rows() -> Iterator[list[str]]:
    for usual in progress([job for job in JOBS if job.name in GROWN]):
        for factor in FACTORS:
            shape = [round(n * factor) if axis == GROWN[usual.name] else n for axis, n in enumerate(usual.shape)]
            job = replace(usual, shape=tuple(shape))
            x = job.input()
            want = job.expected(x)
            times = best_times([*our_ways(job, x, want), *copies(job.traffic())])
            yield [
                job.name,
                f"{factor}x",
                f"{times['restride'] / want.nbytes * 1e12:.0f}",
                f"{times['restride'] / times['memcpy']:.2f}",
            ]


def tables_and_rows(run: Run) -> int:
    """The bytes that a resize or a warp takes for them, as its printed plan says."""
    texts: list[str] = []
    engine.record_plans(texts)
    run()
    engine.record_plans(None)
    return int(re.search(r"(\d+) bytes", texts[0])[1])


def producer_row(name: str, src: object, **geometry: object) -> list[str]:
    run = partial(rs.convert, src, "HWC->CHW", normalize=rs.Norm(divide=255), **geometry)
    out = run()
    seconds = best_times([("ours", partial(run, out=out))])["ours"]
    return [name, f"{seconds / out[0].size * 1e9:.1f}", f"{tables_and_rows(run) / 1000:.0f}"]


def resize_rows() -> Iterator[list[str]]:
    for name, (height, width), size, method in progress(RESIZES):
        for factor in FACTORS:
            rows = 2 * round(height * factor / 2)
            x = np.random.default_rng(0).integers(0, 256, (rows, width, 3), np.uint8)
            src = rs.Yuv(x.ravel(), "NV12", (rows, width)) if "nv12" in name else x[..., ::-1]
            resize = rs.Resize((round(size[0] * factor), size[1]), method)
            yield producer_row(f"{name}, {rows} x {width} to {resize.size[0]} x {size[1]}", src, resize=resize)


def warp_rows() -> Iterator[list[str]]:
    """A crop that is rotated by 30 degrees. First the source's area grows around it, and then its own."""
    for format in progress(["bgr", "nv12"]):
        for source_factor, factor in [(0.1, 1), (1, 1), (10, 1), (1, 0.1), (1, 10)]:
            side, size = 2 * round(700 * source_factor**0.5), round(224 * factor**0.5)
            x = np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)
            src = rs.Yuv(x.ravel(), "NV12", (side, side)) if format == "nv12" else x[..., ::-1]
            points, targets = side / 2 + np.array([(0, 0), (1.04, 0.6)]), size / 2 + np.array([(0, 0), (1, 0)])
            warp = rs.Warp.from_points(points, targets, size, "opencv4-linear", kind="similarity")
            yield producer_row(f"{format}, warp, {side} x {side} to {size} x {size}", src, warp=warp)


def main(options: Namespace) -> None:
    table(["with out=", "size, over the usual", "picoseconds a byte", "time over memcpy"], list(tensor_rows()))
    table(["to float32 planes", "nanoseconds a pixel", "kB of tables and rows"], [*resize_rows(), *warp_rows()])
