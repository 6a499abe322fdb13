"""Seeded random resizes, each against the library that its method is named for."""

from __future__ import annotations

import random
import sys
from argparse import Namespace
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

import numpy as np

import restride as rs
from restride._timing import Run

from ..report import gain_tables, progress
from ..timing import best_times

PILLOW = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "box": 4}
OPENCV = {"nearest": 0, "linear": 1, "area": 3}
METHODS = [
    *(f"opencv-{name}" for name in (*OPENCV, "linear", "area")),
    *(f"pillow-{name}" for name in PILLOW),
    "torch-bilinear",
    "torch-bicubic",
]


@dataclass(frozen=True)
class Case:
    seed: int
    method: str
    shape: tuple[int, int, int]
    size: tuple[int, int]

    def __str__(self) -> str:
        return f"{self.seed}: {self.method} {'x'.join(map(str, self.shape))} to {self.size[0]}x{self.size[1]}"


def draw_case(seed: int) -> Case:
    """The larger image has 48 to 3,000 columns. Ratios are up to 24, and a third are whole."""
    r, method = random.Random(seed), METHODS[seed % len(METHODS)]
    # Pillow has modes for three of these, and OpenCV's area takes four channels at most.
    counts = [1, 3, 3, 4] + [1, 2, 3, 4] * ("pillow" not in method)
    channels = r.choice(counts if "pillow" in method or "area" in method else [*counts, 5, 16])
    width = round(48 * (62 if channels < 5 else 15) ** r.random())
    large = [round(width * r.uniform(0.5, 1.3)), width]
    ratio = r.choice([2, 2, 2, 3, 4, 8]) if r.random() < 1 / 3 else 24 ** (r.random() ** 2)
    ratios = ratio, ratio if r.random() < 0.8 else r.choice([1, ratio * r.uniform(0.5, 2)])
    small = [max(round(n / k), 2) for n, k in zip(large, ratios)]
    large = [round(n * k) for n, k in zip(small, ratios)]
    source, size = (large, small) if r.random() < 0.7 else (small, large)
    return Case(seed, method, (*source, channels), tuple(size))


def library(case: Case, x: np.ndarray) -> tuple[Run, np.ndarray]:
    """Its call, on an image that is already in its own form, and that call's result."""
    family, name = case.method.split("-")
    if family == "opencv":
        import cv2

        cv2.setNumThreads(1)
        out = np.empty((*case.size, x.shape[2]), np.uint8)
        run = partial(cv2.resize, x, case.size[::-1], out, interpolation=OPENCV[name])
        return run, run().reshape(out.shape)
    if family == "pillow":
        from PIL import Image

        image = Image.frombytes({1: "L", 3: "RGB", 4: "CMYK"}[x.shape[2]], x.shape[1::-1], x.tobytes())
        run = partial(image.resize, case.size[::-1], PILLOW[name])
        return run, np.asarray(run()).reshape(*case.size, -1)
    import torch

    torch.set_num_threads(1)
    tensor = torch.from_numpy(x)[None].permute(0, 3, 1, 2)
    run = partial(torch.nn.functional.interpolate, tensor, case.size, mode=name, antialias=True)
    return run, run()[0].permute(1, 2, 0).numpy()


def measure(case: Case) -> dict[str, float]:
    x = np.random.default_rng(case.seed).integers(0, 256, case.shape, np.uint8)
    theirs, want = library(case, x)
    ours = partial(rs.convert, x, "HWC", resize=rs.Resize(case.size, case.method), out=np.empty(want.shape, np.uint8))
    if not np.array_equal(ours(), want) and rs.isa() != "neon":  # on ARM, OpenCV's own bytes differ
        sys.exit(f"wrong result: {case}")
    return best_times([("library", theirs), ("restride", ours)], rounds=5, burst=0.001)


def main(options: Namespace) -> None:
    drawn = map(draw_case, range(options.seed, options.seed + options.jobs))
    cases = [case for case in drawn if options.only in str(case) and ("torch" not in case.method or find_spec("torch"))]
    gain_tables({case: measure(case) for case in progress(cases)}, options.worst)
