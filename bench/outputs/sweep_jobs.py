"""Calls of `find`, `take`, `argmax` and `nms`, each beside the NumPy that does the same, and no other peer."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import prod

import numpy as np

import restride as rs
from restride._timing import Run

from ..racing import Entrants

DTYPES = ["float32"] * 4 + ["uint8", "int8"] * 2 + ["float16", "int16", "float64"]
QUANT = rs.Quant(0.05, 3)


@dataclass
class Call:
    """Both give values or indices that agree, however each breaks ties."""

    kind: str
    name: str
    nbytes: int
    ours: Run
    numpy: Run

    def agrees(self) -> bool:
        got, want = self.ours(), self.numpy()
        return np.array_equal(got[0], want[0]) if isinstance(got, tuple) else np.array_equal(got, want)


def scores(shape: tuple[int, ...], dtype: str, order: str = "noisy", seed: int = 0) -> np.ndarray:
    """In memory, they are "noisy", "rising", "falling" or "constant"."""
    x = np.random.default_rng(seed).random(prod(shape)) * 120
    x = np.full_like(x, 7) if order == "constant" else x if order == "noisy" else np.sort(x)
    return np.ascontiguousarray(x[::-1] if order == "falling" else x, dtype).reshape(shape)


def quant_for(x: np.ndarray) -> rs.Quant | None:
    return QUANT if x.dtype.kind in "iu" else None


def real(x: np.ndarray) -> np.ndarray:
    """NumPy dequantizes only the survivors, as a careful program would."""
    v = x.astype(np.float32, copy=False)
    return (v - np.float32(QUANT.zero_point)) * np.float32(QUANT.scale) if quant_for(x) else v


def threshold(x: np.ndarray, share: float) -> tuple[np.generic, float]:
    """A stored value that about this share of `x` exceeds, and its real value."""
    stored = np.sort(x, None)[int((x.size - 1) * (1 - share))] - x.dtype.type(share == 1 and x.dtype.kind != "u")
    if x.dtype == np.float64:  # halfway to the next float32, so that rounding changes no answer
        stored = (np.float64(np.float32(stored)) + np.nextafter(np.float32(stored), np.float32(np.inf))) / 2
        return stored, float(np.nextafter(stored, 0).astype(np.float32))
    return stored, float(real(np.array([stored]))[0])


def letters_for(x: np.ndarray) -> str:
    return "ABC"[: x.ndim]


def above(x: np.ndarray, share: float) -> Call:
    stored, value = threshold(x, share)

    def numpy() -> tuple:
        mask = x > stored
        at = np.unravel_index(np.flatnonzero(mask), x.shape) if x.ndim > 1 else mask.nonzero()
        return real(x[at]), at

    ours = partial(rs.find, x, letters_for(x), above=value, dequantize=quant_for(x))
    return Call("above", f"{share:g} pass", x.nbytes, ours, numpy)


def maxima_above(x: np.ndarray, axis: int, share: float) -> Call:
    stored, value = threshold(x.max(axis), share)
    letters, rows = letters_for(x), np.moveaxis(x, axis, -1)

    def numpy() -> tuple:
        best = x.max(axis)
        at = (best > stored).nonzero()
        return real(best[at]), at, rows[at].argmax(-1)

    ours = partial(rs.find, x, letters, max_over=letters[axis], above=value, dequantize=quant_for(x))
    return Call("max_over", f"axis {axis}, {share:g} pass", x.nbytes, ours, numpy)


def top(x: np.ndarray, k: int) -> Call:
    def numpy() -> tuple:
        flat = x.ravel()
        best = np.argpartition(flat, -k)[-k:] if k > 1 else flat.argmax()[None]
        best = best[np.argsort(flat[best])[::-1]]
        return real(flat[best]), np.unravel_index(best, x.shape) if x.ndim > 1 else best

    return Call("top", str(k), x.nbytes, partial(rs.find, x, letters_for(x), top=k, dequantize=quant_for(x)), numpy)


def argmax(x: np.ndarray, axis: int) -> Call:
    x = x.astype(np.float32).astype(x.dtype) if x.dtype == np.float64 else x
    ours = partial(rs.argmax, x, letters_for(x), over=letters_for(x)[axis])
    return Call("argmax", f"axis {axis}", x.nbytes, ours, partial(x.argmax, axis))


def take(x: np.ndarray, axis: int, count: int) -> Call:
    index = np.sort(np.random.default_rng(0).integers(x.shape[axis], size=count))
    letters = letters_for(x)
    pattern = f"{letters}->{letters.replace(letters[axis], 'K')}"
    ours = partial(rs.take, x, pattern, {letters[axis]: index}, dequantize=quant_for(x))
    values = np.asarray if x.dtype == np.float64 else real  # take keeps a dtype that float32 cannot hold
    return Call("take", f"{count} of axis {axis}", x.nbytes, ours, lambda: values(x.take(index, axis)))


def draw(seed: int) -> Call:
    """From a thousand elements to two million, in any order, with any share of hits."""
    r = random.Random(seed)
    kind = r.choice(["above", "above", "max_over", "max_over", "top", "top", "top", "argmax", "argmax", "take"])
    size = int(1000 * 2000 ** r.random())
    channels = min(r.choice([2, 3, 5, 17, 21, 80, 150, 1000, 6625]), size // 4)
    shapes = [(channels, size // channels), (size // channels, channels)]
    shape = r.choice(shapes + [(size,)] * (2 if kind in ("above", "top") else 0))
    dtype, order = r.choice(DTYPES), r.choice(["noisy", "noisy", "rising", "falling", "constant"])
    view = r.choice(["dense"] * 5 + ["transposed", "cropped", "reversed", "every other"])
    x = scores(
        (*shape[:-1], {"cropped": shape[-1] + 5, "every other": 2 * shape[-1]}.get(view, shape[-1])), dtype, order, seed
    )
    x = {"transposed": x.T, "cropped": x[..., 5:], "reversed": x[..., ::-1], "every other": x[..., ::2]}.get(view, x)
    axis, share = r.randrange(x.ndim), r.choice([0, 0.001, 0.01, 0.1, 0.5, 0.9, 1])
    if kind == "top":
        call = top(x, int(x.size ** r.random()))
    elif kind == "take":
        call = take(x, axis, int(x.shape[axis] ** r.random()))
    else:
        call = (
            above(x, share)
            if kind == "above"
            else argmax(x, axis)
            if kind == "argmax"
            else maxima_above(x, axis, share)
        )
    call.name = f"seed {seed}: {kind} ({call.name}) of {order} {dtype} {x.shape}, {view}"
    return call


def scans() -> dict[str, Call]:
    """What models give, for counting instructions."""
    return {
        "yolov8 f32": maxima_above(peaked((80, 8400), "float32"), 0, 0.015),
        "yolov8 int8": maxima_above(peaked((80, 8400), "int8"), 0, 0.015),
        "heads int8 nhwc": maxima_above(peaked((6400, 80), "int8"), 1, 0.015),
        "scrfd f32": above(scores((12800,), "float32"), 0.005),
        "yolox objectness": above(scores((8400, 85), "float32")[:, 4], 0.015),
        "rt-detr top 300": top(scores((300, 80), "float32"), 300),
        "top 5 of 1000 uint8": top(scores((1000,), "uint8"), 5),
        "top 50 of 151936 f16": top(scores((151_936,), "float16"), 50),
        "deeplab 21 uint8 nhwc": argmax(scores((257 * 257, 21), "uint8"), 1),
        "deeplab 21 f32 nchw": argmax(scores((21, 257 * 257), "float32"), 0),
        "ctc 6625 f32": argmax(scores((40, 6625), "float32"), 1),
        "ctc 6625 int8": argmax(scores((40, 6625), "int8"), 1),
        "heatmaps 17 f32": argmax(scores((17, 64 * 48), "float32"), 1),
    }


def counted() -> Iterator[tuple[str, Entrants]]:
    """A scan writes little, so its size is that of its source."""
    for name, call in scans().items():
        assert call.agrees(), name
        yield name, Entrants([("NumPy", call.numpy)], [("restride", call.ours)], call.nbytes)


def peaked(shape: tuple[int, ...], dtype: str) -> np.ndarray:
    """Low scores, and one in 4,000 that is high."""
    x = scores(shape, "float32")
    return np.where(x > 119.97, scores(shape, "float32", seed=1) / 2 + 60, x / 30).astype(dtype)


def scattered_boxes(count: int, side: float) -> tuple[np.ndarray, np.ndarray]:
    """Boxes of 8 to 64 pixels in a square, and their scores."""
    rng = np.random.default_rng(count)
    start = rng.uniform(0, side, (count, 2))
    return np.float32(np.hstack([start, start + 8 * 8 ** rng.random((count, 2))])), rng.random(count, np.float32)
