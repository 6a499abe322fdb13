"""Random warps of images and frames, between guard pages. A seed names a job."""

import math
import random

import numpy as np

import restride as rs

from . import frames
from .frames import check_frames, draw_pixels, draw_view
from .jobs import draw_layout
from .masks import check_mask
from .memory import SOURCES, Guarded

METHODS = ["opencv4-linear", "opencv4-cubic"]


def turned(degrees, scale, centre, size):
    """The matrix of a crop of `size` around a point, with `scale` source pixels to each of its own."""
    cos, sin = math.cos(math.radians(degrees)) / scale, math.sin(math.radians(degrees)) / scale
    linear = np.array([[cos, sin], [-sin, cos]])
    return np.column_stack([linear, (np.array(size[::-1]) - 1) / 2 - linear @ centre])


def draw_affine(r, source, size):
    """Mostly on the source, or across its border. Some put every position on a tie, or on a whole pixel."""
    if r.random() < 0.2:
        steps = [r.choice([-1, 1]) * 2.0 ** r.randint(-2, 6) for _ in range(2)]
        linear = np.diag(steps)[:: r.choice([1, -1])]
        corner = [r.randint(-128, 64 * n) / r.choice([64, 64, 2048]) for n in source[::-1]]
        return np.column_stack([linear, -linear @ corner])
    fitting = min(source) / max(size)
    scale = r.choice([1, fitting * r.uniform(0.2, 0.7), fitting * r.uniform(0.2, 2), 2 ** r.uniform(-6, 6)])
    spread = r.choice([0.05, 0.05, 0.5, 1.5])
    centre = [n * r.uniform(0.5 - spread, 0.5 + spread) for n in source[::-1]]
    matrix = turned(r.choice([0, 90, 180, r.uniform(-5, 5), r.uniform(0, 360)]), scale, centre, size)
    return (
        np.array([[r.uniform(0.5, 2), r.uniform(-0.5, 0.5)], [0, r.choice([1, -1])]]) @ matrix
        if r.random() < 0.1
        else matrix
    )


def draw_perspective(r, source, size):
    """Flat, nearly flat, tilted, or with the horizon inside the crop, even exactly on a row or column."""
    tilt = r.choice([0, 0, 10 ** r.uniform(-17, -9), 0.2, 0.2, 3])
    last = [r.uniform(-tilt, tilt) / n for n in size[::-1]]
    if r.random() < 0.1:
        last = r.sample([0, -(2.0 ** -r.randint(0, 4))], 2)
    back = np.array([[1, 0, 0], [0, 1, 0], [-last[0], -last[1], 1]])
    return back @ np.vstack([draw_affine(r, source, size), [0, 0, 1]]) * r.choice([1, 1, -1, 0.3])


def draw_side(r, longest):
    return r.choice([1, 2, 3, r.randint(1, 20), *[r.randint(1, longest)] * 3, longest])


def draw_warp(r, source, longest, batch=True):
    size = draw_side(r, longest), draw_side(r, r.choice([1, 1, 3]) * longest)
    draw, count = r.choice([draw_affine, draw_perspective]), r.choice([None, None, None, 0, 1, 3]) if batch else None
    matrices = np.array([draw(r, source, size) for _ in range(3)])
    return rs.Warp(
        matrices[0] if count is None else matrices[:count], size, r.choice(METHODS), border=r.choice(["fill", "edge"])
    )


def check_warp(seed, elements=20000):
    r = random.Random(seed)
    channels, batch = r.choice([1, 1, 2, 3, 3, 3, 3, 4, 4, 5, 11]), r.choice([1, 1, 1, 2])
    longest = max(int((elements / channels) ** 0.5), 50)
    size = draw_side(r, 3 * longest), draw_side(r, 3 * longest)
    warp = draw_warp(r, size, longest, batch == 1)
    letters = r.choice(["NHWC", "NHWC", "NHWC", "NCHW", "".join(r.sample("NHWC", 4))])
    shape = [(batch, *size, channels)["NHWC".index(a)] for a in letters]
    layout = draw_layout(r, shape, "uint8", letters, source=True)
    src = Guarded(SOURCES, layout, r.random() < 0.5, draw_pixels(r, shape, "uint8"))
    images = src.values().transpose([*map(letters.index, "NHWC")])
    check_frames(r, src.tensor, images, None, warp=warp)


def check_yuv_warp(seed, elements=20000):
    r = random.Random(seed)
    longest = max(int((elements / 3) ** 0.5), 50)
    frame, rgb = draw_view(r, (draw_side(r, 3 * longest), draw_side(r, 3 * longest)))
    warp = draw_warp(r, rgb.shape[:2], longest)
    check_frames(r, frame, rgb[None], None, warp=warp)


CHECKS = {**frames.CHECKS, "mask": check_mask, "warp": check_warp, "yuv_warp": check_yuv_warp}
