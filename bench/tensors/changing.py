"""Calls whose shapes or constants are new each time, beside NumPy.

A job is a way to draw a case, our line and NumPy's. A burst runs a new list of cases, with objects built
inline as users build them.
"""

from __future__ import annotations

import sys
from argparse import Namespace
from statistics import geometric_mean
from time import perf_counter
from typing import Any, Callable

import numpy as np

import restride as rs

from ..report import progress, table
from ..timing import at_most

Shape = tuple[int, ...]
Line = Callable[[Any], np.ndarray]
Lines = tuple[Callable[[], Any], Line, Line]

F, CASES = np.float32, 300
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
IMAGENET, PLANES_MEAN, PLANES_STD = rs.Norm(MEAN, STD, 255), F(MEAN)[:, None, None], F(STD)[:, None, None]
rng = np.random.default_rng(0)
FRAME = rng.integers(0, 256, (1080, 1920, 3), np.uint8)


def planes(bgr: np.ndarray) -> np.ndarray:
    y = bgr[..., ::-1].transpose(2, 0, 1).astype(F, order="C")
    y /= F(255)
    y -= PLANES_MEAN
    y /= PLANES_STD
    return y


def quantized(x: np.ndarray, scale: Any, dtype: str) -> np.ndarray:
    y, limits = x / scale, np.iinfo(dtype)
    return np.rint(y, out=y).clip(limits.min, limits.max, out=y).astype(dtype)


def crops_to_planes(heights: Shape = (24, 128), widths: Shape = (24, 128)) -> Lines:
    return (
        lambda: FRAME[rng.integers(900) :, rng.integers(1200) :][: rng.integers(*heights), : rng.integers(*widths)],
        lambda c: rs.convert(c[..., ::-1], "HWC->CHW", normalize=IMAGENET),
        planes,
    )


def padded_crops(height: int = 128, width: int = 128) -> Lines:
    def ours(c: np.ndarray) -> np.ndarray:
        pad = {"H": (0, height - c.shape[0]), "W": (0, width - c.shape[1])}
        return rs.convert(c[..., ::-1], "HWC->CHW", normalize=IMAGENET, pad=pad)

    def theirs(c: np.ndarray) -> np.ndarray:
        y = np.zeros((3, height, width), F)
        y[:, : c.shape[0], : c.shape[1]] = planes(c)
        return y

    return crops_to_planes((height // 4, height + 1), (width // 4, width + 1))[0], ours, theirs


def survivors(columns: int = 84) -> Lines:
    rows, quant = rng.integers(-128, 128, (1500, columns), np.int8), rs.Quant(0.1, 3)
    return (lambda: rows[: rng.integers(1, len(rows))], quant.dequantize, lambda q: (q.astype(F) - F(3)) * F(0.1))


def new_scale(shape: Shape = (128, 768), dtype: str = "int8") -> Lines:
    x = rng.standard_normal(shape, F)
    return (
        lambda: F(rng.uniform(0.01, 0.05)),
        lambda s: rs.convert(x, quantize=rs.Quant(s), dtype=dtype),
        lambda s: quantized(x, s, dtype),
    )


def new_row_scales(shape: Shape = (128, 768)) -> Lines:
    x = rng.standard_normal(shape, F)
    return (
        lambda: rng.uniform(0.01, 0.05, shape[0]).astype(F),
        lambda s: rs.convert(x, quantize=rs.Quant(s, axis=0), dtype="int8"),
        lambda s: quantized(x, s[:, None], "int8"),
    )


def many_layers(shape: Shape = (4096, 64)) -> Lines:
    q = rng.integers(-128, 128, shape, np.int8)
    return (
        lambda: rng.uniform(0.01, 0.1, shape[0]).astype(F),
        lambda s: rs.convert(q, dequantize=rs.Quant(s, axis=0)),
        lambda s: q * s[:, None],
    )


def embedding_row(shape: Shape = (32000, 2048)) -> Lines:
    table, scales = rng.integers(-128, 128, shape, np.int8), rng.uniform(0.01, 0.1, shape[0]).astype(F)
    tensor = rs.Tensor(table, quant=rs.Quant(scales, axis=0))
    return lambda: int(rng.integers(shape[0])), lambda i: rs.convert(tensor[i]), lambda i: table[i] * scales[i]


def growing_cache(shape: Shape = (4, 1024, 32)) -> Lines:
    cache = rng.standard_normal(shape, F)
    return (
        lambda: cache[:, : rng.integers(1, shape[1])],
        lambda x: rs.convert(x, dtype="float16"),
        lambda x: x.astype("float16"),
    )


def moving_window(shape: Shape = (1, 56, 56, 16)) -> Lines:
    x = rng.standard_normal(shape, F)

    def draw() -> tuple[list[int], list[int]]:
        (top, left), (h, w) = rng.integers(0, 24, 2).tolist(), rng.integers(2, 32, 2).tolist()
        return [0, top, left], [1, top + h, left + w]

    return (
        draw,
        lambda c: rs.strided_slice(x, c[0], c[1], [1, 2, 2]),
        lambda c: x[:1, c[0][1] : c[1][1] : 2, c[0][2] : c[1][2] : 2].copy(),
    )


def layer_run() -> Lines:
    x, out, copied = rng.standard_normal((1, 8, 8, 8), F), np.empty((1, 4, 4, 4), F), np.empty((1, 4, 4, 4), F)
    layer = rs.StridedSliceLayer()
    layer.configure(x, np.int32([0, 2, 2, 0]), np.int32([1, 6, 6, 8]), np.int32([1, 1, 1, 2]), out)

    def theirs(_: None) -> np.ndarray:
        copied[...] = x[0:1, 2:6, 2:6, 0:8:2]
        return copied

    return lambda: None, lambda _: layer.run() or out, theirs


def all_inline(side: int = 48) -> Lines:
    def ours(buffer: bytes) -> np.ndarray:
        frame = rs.Tensor(buffer, rs.Layout((side, side, 3), "uint8", "HWC", strides={"H": side * 4}))
        return rs.convert(frame[..., ::-1], "->CHW", normalize=rs.Norm(MEAN, STD, 255))

    return (
        lambda: rng.bytes(side * side * 4),
        ours,
        lambda buffer: planes(np.frombuffer(buffer, np.uint8).reshape(side, -1)[:, : side * 3].reshape(side, side, 3)),
    )


JOBS = {
    "crops to planes": crops_to_planes,
    "padded crops": padded_crops,
    "text lines": lambda: padded_crops(48, 320),
    "survivors": survivors,
    "new scale": new_scale,
    "new scale, one token": lambda: new_scale((1, 2048)),
    "new scale, int16": lambda: new_scale((256, 256), "int16"),
    "new row scales": new_row_scales,
    "many layers": many_layers,
    "a scale for 4 elements": lambda: many_layers((4096, 4)),
    "a scale for 33 elements": lambda: many_layers((4096, 33)),
    "embedding row": embedding_row,
    "growing cache": growing_cache,
    "moving window": moving_window,
    "layer run": layer_run,
    "all inline": all_inline,
}


def burst(line: Line, cases: list[Any]) -> float:
    start = perf_counter()
    for case in cases:
        line(case)
    return (perf_counter() - start) / len(cases)


def measure(name: str, job: Lines, rounds: int = 7) -> tuple[float, float]:
    """Our seconds a call and NumPy's, in the round with the median ratio."""
    draw, ours, theirs = job
    for case in (draw() for _ in range(20)):
        got, want = ours(case), theirs(case)
        if (got.shape, got.tobytes()) != (want.shape, want.tobytes()):
            sys.exit(f"wrong result: {name}")
    times = []
    for _ in range(at_most(rounds)):
        cases = [draw() for _ in range(CASES)]
        times.append((burst(ours, cases), burst(theirs, cases)))
    return sorted(times, key=lambda pair: pair[1] / pair[0])[len(times) // 2]


def main(options: Namespace) -> None:
    times = {name: measure(name, JOBS[name]()) for name in progress([name for name in JOBS if options.only in name])}
    gains = {name: theirs / ours for name, (ours, theirs) in times.items()}
    rows = [[name, f"{t[1] * 1e6:.1f}", f"{t[0] * 1e6:.1f}", f"{gains[name]:.2f}"] for name, t in times.items()]
    rows.append(["geometric mean", "", "", f"{geometric_mean(gains.values()):.2f}"])
    table(["microseconds", "NumPy", "restride", "gain"], rows)
