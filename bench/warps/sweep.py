"""Seeded random warps from bytes to bytes, of any angle, scale and number of channels, against OpenCV."""

from __future__ import annotations

import random
import sys
from argparse import Namespace
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

import restride as rs

from ..frames.jobs import TOLERANCE, photograph
from ..jobs import Array
from ..report import gain_tables, progress
from ..timing import best_times
from .jobs import SQUARE, fitted, opencv_warp
from .race import EXACT

cv2.setNumThreads(1)


@dataclass(frozen=True)
class Case:
    seed: int
    method: str  # such as "affine linear"
    border: str
    shape: tuple[int, int, int]
    size: tuple[int, int]
    degrees: int
    scale: float  # source pixels to each of the result's

    def __str__(self) -> str:
        sizes = f"{'x'.join(map(str, self.shape))} to {self.size[0]}x{self.size[1]}"
        return f"{self.seed}: {self.method} {sizes}, {self.degrees} degrees, scale {self.scale:.2f}, {self.border}"

    def matrix(self) -> Array:
        rng, turn, kind = np.random.default_rng(self.seed), np.radians(self.degrees), self.method.split()[0]
        corners = (SQUARE - 0.5 + rng.uniform(-0.15, 0.15, (4, 2)) * (kind == "perspective")) * self.size[::-1]
        corners = self.scale * corners @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
        return fitted(corners + rng.uniform(0.2, 0.8, 2) * self.shape[1::-1], SQUARE * self.size[::-1], kind)


def draw_case(seed: int) -> Case:
    """Results have 24 to 960 columns. A crop often crosses the border, and some are far larger than their source."""
    r = random.Random(seed)
    method = f"{('affine', 'perspective')[seed % 2]} {('linear', 'linear', 'cubic')[seed % 3]}"
    many = [] if "cubic" in method else [5, 16]  # which OpenCV refuses
    channels = r.choice([1, 1, 2, 3, 3, 3, 4, 4, *many])
    source = r.choice([(240, 320), (720, 1280), (1080, 1920), (2048, 2048)][: 4 if channels < 5 else 2])
    width = round(24 * 40 ** r.random())
    size = round(width * r.uniform(0.2, 1.4)), width
    scale = min(2 ** r.uniform(-3, 4), 2 * source[1] / width)
    degrees = r.choice([0, 90, 180, r.randint(-10, 10), *(r.randrange(360) for _ in range(4))])
    return Case(seed, method, r.choice(["fill", "edge"]), (*source, channels), size, degrees, scale)


def measure(case: Case, photo: Array) -> dict[str, float]:
    x = photo[: case.shape[0], : case.shape[1]].take(range(case.shape[2]), axis=2, mode="wrap")
    want, got = np.empty((2, *case.size, case.shape[2]), np.uint8)
    matrix, filter = case.matrix(), case.method.split()[1]
    theirs = partial(opencv_warp, x, matrix, case.size, filter, case.border, want)

    def ours() -> None:
        rs.convert(x, "HWC", warp=rs.Warp(matrix, case.size, f"opencv4-{filter}", border=case.border), out=got)

    times = best_times([("library", theirs), ("restride", ours)], rounds=5, burst=0.001)
    if np.abs(got.astype(int) - want).mean() > (0 if EXACT else TOLERANCE):
        sys.exit(f"wrong result: {case}")
    return times


def main(options: Namespace) -> None:
    drawn, photo = map(draw_case, range(options.seed, options.seed + options.jobs)), photograph(2048, 2048)
    cases = [case for case in drawn if options.only in str(case)]
    gain_tables({case: measure(case, photo) for case in progress(cases)}, options.worst)
