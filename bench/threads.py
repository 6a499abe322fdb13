"""Two threads against one."""

from argparse import Namespace
from functools import partial

import numpy as np

import restride as rs
from restride._timing import Run

from .frames import race as frames
from .frames.jobs import JOBS as FRAME_JOBS
from .jobs import IMAGENET
from .racing import chosen
from .report import microseconds, table
from .tensors import race as tensors
from .tensors.jobs import JOBS, TensorJob
from .timing import best_times

FULL_HD = (1, 1080, 1920, 3)
LARGE = [
    TensorJob("normalize 1080p to float16", FULL_HD, "uint8", (), "NHWC->NCHW", "float16", **IMAGENET),
    TensorJob(
        "normalize and quantize 1080p", FULL_HD, "float32", (), "NHWC->NHWC", "int8", **IMAGENET, quant=(0.02, -14)
    ),
]
FRAMES = (
    "3 MP BGR to YOLO, float32",
    "32 people, float32",
    "4 MP NV12 to YOLO, float16",
    "a 12 MP photograph, bicubic",
)


def on_threads(count: int, run: Run) -> None:
    rs.set_num_threads(count)
    run()


def row(name: str, run: Run) -> list[str]:
    one, two = best_times([(str(count), partial(on_threads, count, run)) for count in (1, 2)], burst=0.005).values()
    return [name, microseconds(one), microseconds(two), f"{one / two:.2f}"]


def photographs() -> Run:
    """A list of sources, each of another size."""
    random = np.random.default_rng(0)
    images = [random.integers(0, 256, (*random.integers(375, 1000, 2), 3), np.uint8) for _ in range(16)]
    resize = rs.Resize(224, "pillow-bilinear", fit="crop", edge=256)
    to_batch = rs.Converter("HWC->NCHW", resize=resize, normalize=rs.Norm(**IMAGENET))
    return partial(to_batch, images, out=to_batch(images))


def main(options: Namespace) -> None:
    rows = []
    for job in chosen([*LARGE, *JOBS], options.only):
        x = job.input()
        rs.set_num_threads(2)
        rows.append(row(job.name, tensors.ours(job, x, job.expected(x))))
    for frame in chosen([job for job in FRAME_JOBS if job.name in FRAMES], options.only):
        x = frame.input()
        rows.append(row(frame.name, frames.ours(frame, x, frame.expected(x))))
    if options.only in (name := "a list of 16 photographs"):
        rows.append(row(name, photographs()))
    rs.set_num_threads(1)
    table(["microseconds", "one thread", "two threads", "gain"], rows)
