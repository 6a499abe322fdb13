"""A StridedSlice and a camera frame, each checked, timed and drawn: python examples/demo.py OUTPUT.png

The photographs come with scikit-image: Eileen Collins, by NASA (public domain), and a cup, by Rachel Michetti (CC0).
"""

from __future__ import annotations

import sys
import timeit
from functools import partial
from typing import Callable

import cv2
import numpy as np
from matplotlib.figure import Figure
from skimage import data

import restride as rs

Panel = tuple[str, np.ndarray]  # a caption and its RGB pixels

UNIT = rs.Norm(divide=255)
# A name, then begin, end and strides.
SLICES = [
    ("crop", [20, 100, 0], [276, 356, 3], [1, 1, 1]),
    ("half size", [0, 0, 0], [512, 512, 3], [2, 2, 1]),
    ("mirrored crop", [20, 355, 0], [276, 99, 3], [1, -1, 1]),
    ("crop, RGB to BGR", [20, 100, 2], [276, 356, -4], [1, 1, -1]),
]


def race(name: str, theirs: Callable[[], object], ours: Callable[[], object]) -> float:
    """Prints both times, and gives the gain."""
    slow, fast = (min(timeit.repeat(call, number=10, repeat=9)) / 10 * 1e6 for call in (theirs, ours))
    print(f"{name:34}{slow:10.1f}{fast:10.1f}{slow / fast:7.1f}x")
    return slow / fast


def slice_photograph(kind: str, x: rs.Tensor) -> list[Panel]:
    panels = []
    for name, begin, end, strides in SLICES:
        y = rs.strided_slice(x, begin, end, strides)
        view = x.numpy()[tuple(map(slice, begin, end, strides))]
        if y.numpy().tobytes() != view.tobytes() or y.quant != x.quant:
            sys.exit(f"{kind} {name}: the result differs from NumPy's")
        ours = partial(rs.strided_slice, x, begin, end, strides, out=y)
        gain = race(f"{kind:9}{name}", partial(np.copyto, y.numpy(), view), ours)
        pixels = rs.convert(y, denormalize=UNIT, dtype="uint8")
        panels.append((f"{kind}: {name}\n{gain:.1f} times NumPy's speed", pixels))
    return panels


def camera_frame() -> np.ndarray:
    """1080p NV12: 1080 rows of brightness, then 540 rows in which U and V alternate."""
    frame = cv2.cvtColor(cv2.resize(data.coffee()[20:358], (1920, 1080)), cv2.COLOR_RGB2YUV_I420)
    frame[1080:] = frame[1080:].reshape(2, -1).T.reshape(540, 1920)
    return frame


def letterbox_frame(nv12: np.ndarray, side: int) -> Panel:
    height = side * 9 // 16
    border = (side - height) // 2
    to_input = rs.Converter("->NCHW", resize=rs.Resize(side, "opencv-linear", fit="pad"), fill=114, normalize=UNIT)

    def ours() -> np.ndarray:
        return to_input(rs.Yuv(nv12, "NV12"))

    def theirs() -> np.ndarray:
        rgb = cv2.resize(cv2.cvtColor(nv12, cv2.COLOR_YUV2RGB_NV12), (side, height))
        canvas = cv2.copyMakeBorder(rgb, border, border, 0, 0, cv2.BORDER_CONSTANT, value=(114, 114, 114))
        planes = np.ascontiguousarray(canvas.transpose(2, 0, 1))
        return planes[None] / np.float32(255)

    if not np.array_equal(ours(), theirs()):
        sys.exit("the letterbox differs from OpenCV's")
    # A whole ratio is the easy case: at a third of the size, a bilinear resize only picks pixels.
    ratio = "a general ratio" if 1920 % side else "a whole ratio"
    gain = race(f"to {side} x {side}, {ratio}", theirs, ours)
    pixels = rs.convert(ours(), "NCHW->HWC", denormalize=UNIT, dtype="uint8")
    return f"float32, {side} x {side}: {ratio}\n{gain:.1f} times OpenCV's speed", pixels


def draw(sections: dict[str, list[list[Panel]]], path: str) -> None:
    figure = Figure(figsize=(9, 8.8), layout="constrained")
    for part, (title, rows) in zip(figure.subfigures(len(sections), height_ratios=(5, 3.2)), sections.items()):
        part.suptitle(title, weight="bold")
        grid = part.subplots(len(rows), len(rows[0]))
        for axes, (caption, pixels) in zip(grid.flat, (panel for row in rows for panel in row)):
            axes.imshow(pixels)
            axes.set(xticks=[], yticks=[], xlabel=caption)
    figure.savefig(path)


def main(picture: str) -> None:
    rs.set_num_threads(1)
    cv2.setNumThreads(1)
    print(f"On the {rs.isa()} kernels and one thread. Times are in microseconds.")

    print(f"\n{'StridedSlice of (512, 512, 3)':34}{'NumPy':>10}{'restride':>10}{'gain':>8}")
    photo = data.astronaut()
    slices = [
        slice_photograph("float32", rs.Tensor(rs.convert(photo, normalize=UNIT), "HWC")),
        slice_photograph("quant8", rs.Tensor(photo, "HWC", quant=rs.Quant(1 / 255))),
    ]

    print(f"\n{'1080p NV12, letterboxed':34}{'OpenCV':>10}{'restride':>10}{'gain':>8}")
    nv12 = camera_frame()
    as_stored = "1080p NV12, as its bytes lie:\nbrightness, then colour", np.dstack([nv12] * 3)
    frames = [[as_stored, letterbox_frame(nv12, 640), letterbox_frame(nv12, 416)]]

    draw({"StridedSlice of a photograph": slices, "A camera frame, letterboxed for a detector": frames}, picture)
    print(f"\nEvery result has the same bits as NumPy's or OpenCV's. They are drawn in {picture}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
