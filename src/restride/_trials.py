"""The jobs of `python -m restride`, each with its result worked out in NumPy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import restride as rs

from ._timing import Run

Array = Any

HEIGHT, WIDTH = 1080, 1920
GREY = 114  # of a letterbox's border


class Trial(NamedTuple):
    name: str
    wanted: Array
    ours: Run
    library: str  # what people use for it
    theirs: Run


def decoded(nv12: Array) -> Array:
    """BT.601, in units of 2^-20."""
    chroma = nv12[HEIGHT:].reshape(HEIGHT // 2, WIDTH // 2, 2).repeat(2, axis=0).repeat(2, axis=1)
    u, v = (chroma[..., k].astype(np.int32) - 128 for k in (0, 1))
    luma = np.maximum(nv12[:HEIGHT].astype(np.int32) - 16, 0) * 1220542 + 2**19
    colours = (luma + 1673527 * v, luma - 409993 * u - 852492 * v, luma + 2116026 * u)
    return np.dstack([(colour >> 20).clip(0, 255).astype(np.uint8) for colour in colours])


def taps(length: int, shrunk_length: int) -> Iterator[tuple[Array, Array]]:
    """The source indices before and after each output, with their weights in 2048ths."""
    position = ((np.arange(shrunk_length) + 0.5) * (length / shrunk_length) - 0.5).astype(np.float32)
    fraction, before = np.modf(position)
    for index, weight in ((before, 1 - fraction), (before + 1, fraction)):
        yield index.astype(np.intp), np.rint(weight * 2048).astype(np.int32)[:, None]


def shrunk(frame: Array, height: int, width: int) -> Array:
    """OpenCV's bilinear resize."""
    rows: Array = sum(frame[:, x] * weight for x, weight in taps(WIDTH, width))
    quarters: Array = sum((rows[y] >> 4) * weight[:, None] >> 16 for y, weight in taps(HEIGHT, height))
    return ((quarters + 2) >> 2).astype(np.uint8)


def warped(frame: Array, inverse: Array, side: int) -> Array:
    """OpenCV 4's bilinear warp, of a crop that lies inside the frame. Positions are in 32nds of a pixel."""
    y, x = np.indices((side, side, 1))[:2]
    column, row = ((np.rint(a * x * 1024) + np.rint((b * y + c) * 1024) + 16).astype(int) >> 5 for a, b, c in inverse)
    total = 512
    for i, j in np.ndindex(2, 2):
        weight = abs(32 * (1 - i) - row % 32) * abs(32 * (1 - j) - column % 32)
        total += weight * frame[row[..., 0] // 32 + i, column[..., 0] // 32 + j]
    return np.uint8(total >> 10)


def planes(rgb: Array, out: Array = None) -> Array:
    return np.divide(rgb.transpose(2, 0, 1), np.float32(255), out=out)


def letterbox_trial(cv2: Any, frame: Array, side: int) -> Trial:
    is_nv12 = frame.ndim == 2
    height = side * HEIGHT // WIDTH
    top = (side - height) // 2
    out = np.empty((3, side, side), np.float32)

    def letterbox(rgb: Array, canvas: Array) -> Array:
        canvas[:, :top] = canvas[:, top + height :] = np.float32(GREY) / np.float32(255)
        planes(rgb, canvas[:, top : top + height])
        return canvas

    def by_opencv() -> Array:
        if is_nv12:
            return letterbox(cv2.resize(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12), (side, height)), out)
        return letterbox(cv2.resize(frame, (side, height))[..., ::-1], out)

    source = rs.Yuv(frame, "NV12") if is_nv12 else frame[..., ::-1]
    resize, norm = rs.Resize(side, "opencv-linear", fit="pad"), rs.Norm(divide=255)
    ours = partial(rs.convert, source, "HWC->CHW", resize=resize, fill=GREY, normalize=norm, out=out)
    wanted = letterbox(shrunk(decoded(frame) if is_nv12 else source, height, side), np.empty_like(out))
    name = f"1080p {'NV12' if is_nv12 else 'BGR'} to YOLO's {side}{'' if WIDTH % side else ' (whole ratio)'}"
    return Trial(name, wanted, ours, "OpenCV", by_opencv)


def warp_trial(cv2: Any, bgr: Array) -> Trial:
    side = 112
    # A turn by 45 degrees, whose inverse is exact in binary and falls between pixels.
    matrix, inverse = [[0.5, 0.5, -600.4375], [-0.5, 0.5, 199.8125]], [[1, -1, 800.25], [1, 1, 400.625]]
    out, norm = np.empty((3, side, side), np.float32), rs.Norm(divide=255)

    def ours() -> Array:
        warp = rs.Warp(matrix, side, "opencv4-linear")
        return rs.convert(bgr[..., ::-1], "HWC->CHW", warp=warp, normalize=norm, out=out)

    def by_opencv() -> Array:
        return planes(cv2.warpAffine(bgr, np.array(matrix), (side, side))[..., ::-1], out)

    wanted = planes(warped(bgr[..., ::-1], inverse, side))
    return Trial("a rotated face, warped to 112", wanted, ours, "OpenCV", by_opencv)


def frame_trials(cv2: Any) -> Iterator[Trial]:
    rng = np.random.default_rng(0)
    bgr = rng.integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
    nv12 = rng.integers(0, 256, (HEIGHT * 3 // 2, WIDTH), np.uint8)
    for frame in (bgr, nv12):
        # At exactly a third of the size, a bilinear resize only picks pixels. At 416 it blends them.
        yield letterbox_trial(cv2, frame, 640)
        yield letterbox_trial(cv2, frame, 416)
    yield warp_trial(cv2, bgr)


def numpy_trial(name: str, ours: Run, by_numpy: Run) -> Trial:
    return Trial(name, np.array(by_numpy()), ours, "NumPy", by_numpy)


def tensor_trials() -> Iterator[Trial]:
    image = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    floats = image / np.float32(100)
    halved = partial(rs.strided_slice, floats, [0, 0], [480, 640], [2, 2])
    yield numpy_trial("VGA float32, every other pixel", halved, floats[::2, ::2].copy)
    yield numpy_trial("VGA uint8, HWC to CHW", partial(rs.convert, image, "HWC->CHW"), image.transpose(2, 0, 1).copy)
    yield numpy_trial(
        "VGA float32 to int8",
        partial(rs.convert, floats, quantize=rs.Quant(0.02, -14), dtype="int8"),
        lambda: np.clip(np.rint(floats / np.float32(0.02)) - 14, -128, 127).astype(np.int8),
    )


def output_trials() -> Iterator[Trial]:
    rng = np.random.default_rng(0)
    scores = rng.random((80, 8400), np.float32)
    threshold = np.float32(0.9999)  # which about 70 anchors pass

    def classes_by_numpy() -> Array:
        return scores[:, scores.max(axis=0) > threshold].argmax(axis=0)

    def classes() -> Array:
        return rs.find(scores, "CA", max_over="C", above=threshold)[1]["C"]

    yield numpy_trial("YOLO's scores to its classes", classes, classes_by_numpy)
    logits = rng.integers(0, 256, (257, 257, 21), np.uint8)
    labels = partial(rs.argmax, logits, "HWC", over="C")
    yield numpy_trial("DeepLab's uint8 scores to labels", labels, partial(logits.argmax, axis=-1))
