"""Random masks: a "linear" resize and `above`, between guard pages. A seed names a job."""

import random

import numpy as np

import restride as rs

from . import oracle
from .formula import expected
from .frames import draw_boxes
from .jobs import SPECIAL, check_conversion, draw_layout, draw_steps
from .memory import SOURCES, Guarded

DTYPES = [*["float32"] * 6, "float16", "float64", "uint8", "int8", "int16", "int32"]


def draw_logits(r, shape, dtype):
    """NHWC waves, which have wide regions and outlines. Some are terraced or noisy, or have a few special values."""
    rng = np.random.default_rng(r.getrandbits(32))
    y, x = np.ogrid[: shape[1], : shape[2]]
    phase = rng.uniform(0, 7, (shape[0], 1, 1, shape[3]))
    values = np.sin((y * r.uniform(-0.5, 0.5) + x * r.uniform(0, 0.2))[..., None] + phase)
    values += rng.standard_normal(shape) * r.choice([0, 0, 0.05, 2])
    values = np.round(2 * values) / 2 if r.random() < 0.3 else values
    with np.errstate(all="ignore"):
        if np.dtype(dtype).kind != "f":
            return (values.clip(-1, 1) * 60 + 64).astype(dtype)
        values = (values * r.choice([1, 1, 1, 1, 40, 3e38, 1e-44]) + r.choice([0, 0, 0, 2**23])).astype(dtype)
        values.flat[rng.integers(values.size, size=4)[: r.choice([0, 4])]] = r.choices(SPECIAL, k=4)
    return values


def draw_resize(r, size):
    """Mostly an enlargement, of which sometimes only a window shows."""
    height, width = (max(int(n * r.choice([1, 2, 3, 4, 6, r.uniform(1, 2), r.uniform(0.4, 9)])), 1) for n in size)
    if r.random() < 0.7:
        return rs.Resize((height, width), "linear", fit=r.choice(["stretch", "stretch", "pad"]))
    x, y = r.randint(-width // 2, 3), r.randint(-height // 2, 3)
    return rs.Resize((r.randint(1, height + 4), r.randint(1, width + 4)), "linear", fit=(x, y, x + width, y + height))


def check_mask(seed, elements=20000):
    r = random.Random(seed)
    dtype, channels, batch = r.choice(DTYPES), r.choice([1, 1, 1, 2, 3, 6]), r.choice([1, 1, 2])
    width = r.choice([1, 8, 63, 64, 65, r.randint(1, 40), r.randint(1, 200), r.randint(1, 200)])
    size = r.randint(1, min(max(elements // (8 * width * channels), 2), 300)), width
    resize, pixels = draw_resize(r, size), draw_logits(r, (batch, *size, channels), dtype)
    boxes = draw_boxes(r, size) if batch == 1 and r.random() < 0.2 else None
    fill = r.choice([0, 100, [r.randint(0, 100) for _ in range(channels)]])
    steps = draw_steps(r, dtype, "float32", r.choice([{}, {}, {"C": channels}]))

    x = np.full((batch if boxes is None else len(boxes), *resize.size, channels), fill, np.float32)
    for k in range(len(x)):
        if boxes is None or boxes[k][0] != boxes[k][2]:
            part = pixels[k] if boxes is None else oracle.cut_out(pixels[0], boxes[k], fill)[0]
            x[k] = oracle.resized(part, resize, fill)[0]
    values = expected(x, "float32", "NHWC", **steps)
    tie = values.flat[r.randrange(values.size)] if values.size else 0
    with np.errstate(all="ignore"):
        above = np.float32(r.choice([0, tie, tie, np.nextafter(np.float32(tie), np.float32(-np.inf))]))
    above = above if above == above else r.choice([-np.inf, np.inf])

    src_letters, letters = (r.choice(["NCHW", "NCHW", "NHWC", "".join(r.sample("NHWC", 4))]) for _ in range(2))
    stored = pixels.transpose([*map("NHWC".index, src_letters)])
    src = Guarded(SOURCES, draw_layout(r, stored.shape, dtype, src_letters), r.random() < 0.5, stored)
    wanted = (values > above).transpose([*map("NHWC".index, letters)])
    options = {"resize": resize, "boxes": boxes, "fill": fill, "above": float(above)}
    check_conversion(r, src.tensor, np.float32, letters, wanted, steps, **options)
