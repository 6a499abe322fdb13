"""10-bit and rotated frames against plain ones, and Pillow's images against their arrays."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from PIL import Image

import restride as rs
from restride._timing import Run

from ..jobs import IMAGENET
from ..report import microseconds, progress, table
from ..timing import best_times
from .jobs import FULL_HD, photograph

LETTERBOX = rs.Resize(640, "opencv-linear", fit="pad")
CENTRE = rs.Resize(224, "pillow-bicubic", fit="crop", edge=256, anchor="center-even")

# With bytes as the result, there is least other work for a source's cost to hide behind.
RESULTS = {"f32": ("HWC->NCHW", {"normalize": rs.Norm(divide=255)}), "u8": ("HWC->NHWC", {})}


class Match(NamedTuple):
    name: str
    run: Run
    rival_name: str
    rival: Run
    most: float  # of the ratio of their times, as a target


def converter(src: Any, axes: str, **options: Any) -> Run:
    return partial(rs.convert, src, axes, **options, out=rs.convert(src, axes, **options))


def letterbox(src: Any, result: str) -> Run:
    axes, steps = RESULTS[result]
    return converter(src, axes, resize=LETTERBOX, fill=114, **steps)


def check(name: str, got: Any, want: Any, levels: float = 0) -> None:
    if np.abs(np.float32(got) - want).mean() > levels:
        sys.exit(f"wrong result: {name}")


def by_pyav_and_opencv(frame: av.VideoFrame, result: str) -> Run:
    def run() -> np.ndarray:
        small = cv2.resize(frame.to_ndarray(format="rgb24", threads=1), (640, 360))
        canvas = cv2.copyMakeBorder(small, 140, 140, 0, 0, cv2.BORDER_CONSTANT, value=(114, 114, 114))
        return cv2.dnn.blobFromImage(canvas, 1 / 255) if result == "f32" else canvas[None]

    return run


def deep_frames(photo: av.VideoFrame, result: str) -> Iterator[Match]:
    for name, format, plain in (("p010", "p010le", "nv12"), ("i010", "yuv420p10le", "yuv420p")):
        name, frame = f"1080p {name} yolo {result}", photo.reformat(format=format)
        run, peer = letterbox(rs.Yuv.from_av(frame), result), by_pyav_and_opencv(frame, result)
        check(name, run(), letterbox(rs.convert(rs.Yuv.from_av(frame)), result)())
        check(name, run(), peer(), 2 / 255 if result == "f32" else 2)
        yield Match(name, run, "8 bits", letterbox(rs.Yuv.from_av(photo.reformat(format=plain)), result), 2)
        yield Match(name, run, "PyAV and OpenCV", peer, 1)


def turned_frames(photo: av.VideoFrame, result: str) -> Iterator[Match]:
    """Rows that lie a power of two apart crowd into a few sets of the cache."""
    for pitch in (1920, 2048):
        samples = np.pad(photo.reformat(format="nv12").to_ndarray(), [(0, 0), (0, pitch - 1920)])
        frame = rs.Yuv(samples, "NV12", FULL_HD)
        for k in (1, -1):
            name, run = f"1080p nv12 pitch {pitch} rot90({k}) yolo {result}", letterbox(frame.rot90(k), result)
            check(name, run(), letterbox(np.rot90(rs.convert(frame), k), result)())
            yield Match(name, run, "upright", letterbox(frame, result), 2)


def pillow_images() -> Iterator[Match]:
    for name, size, most in (("0.2mp", (375, 500), 1.3), ("4mp", (1728, 2304), 1.3), ("12mp", (3024, 4032), 2.5)):
        array = photograph(*size)
        run, rival = (
            converter(src, "HWC->NCHW", resize=CENTRE, normalize=rs.Norm(**IMAGENET))
            for src in (Image.fromarray(array), array)
        )
        check(name, run(), rival())
        yield Match(f"pillow {name} bicubic f32", run, "its array", rival, most)


def matches() -> Iterator[Match]:
    photo = av.VideoFrame.from_ndarray(photograph(*FULL_HD), "rgb24")
    for result in RESULTS:
        yield from deep_frames(photo, result)
        yield from turned_frames(photo, result)
    yield from pillow_images()


def main(options: Namespace) -> None:
    cv2.setNumThreads(1)
    rows = []
    for match in progress([match for match in matches() if options.only in match.name]):
        times = best_times([("run", match.run), ("rival", match.rival)])
        ratio = times["run"] / times["rival"]
        figures = microseconds(times["run"]), match.rival_name, microseconds(times["rival"])
        rows.append([match.name, *figures, f"{ratio:.2f}", f"{match.most}" + " (missed)" * (ratio > match.most)])
    table(["job", "microseconds", "against", "microseconds", "ratio", "target, at most"], rows)
