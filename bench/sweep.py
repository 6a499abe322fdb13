"""Seeded random jobs, of which the worst against memcpy and against NumPy are listed."""

from __future__ import annotations

import random
from argparse import Namespace
from dataclasses import replace
from math import prod
from statistics import geometric_mean, median

import numpy as np

from restride._timing import best_times

from . import runs
from .report import microseconds, progress, table
from .workloads import Job

PERMUTATIONS = ["NHWC->NCHW"] * 4 + ["NCHW->NHWC"] * 4 + ["NHWC->NWHC", "NCHW->NCWH", "NHWC->NHCW", "NHWC->NCWH"]


def draw_shape(r: random.Random, letters: str, itemsize: int) -> tuple[int, ...]:
    """From 100 bytes to 64 MB, most of them from 20 kB to 6 MB."""
    nbytes = 10 ** r.choice([r.uniform(2, 7.8), r.uniform(4.3, 6.8), r.uniform(4.3, 6.8)])
    channels = r.choice(
        [r.randint(1, 4), r.randint(1, 40), r.randint(1, 40), r.choice([64, 85, 96, 128, 255, 256, 1024])]
    )
    pixels = nbytes / itemsize / channels
    power = 2 ** max(1, round(np.log2(pixels) / 2))
    width = r.choice([power, power + r.choice([-1, 1]), max(1, round(pixels**0.5 * r.uniform(0.5, 2)))])
    lengths = {"N": 1, "C": channels, "W": width, "H": power if width == power else max(1, round(pixels / width))}
    return tuple(lengths[letter] for letter in letters)


def draw_slice(r: random.Random, n: int, chance: float) -> slice:
    if r.random() > chance:
        return slice(None)
    step = r.choice([1, 1, 1, -1, -1, 2, 2, -2, 3, -3, 4, -4, 5, -5])
    first, stop = (r.randint(0, n // 3), n - r.randint(0, n // 3)) if step == 1 or r.random() < 0.3 else (0, n)
    return slice(first, stop, step) if step > 0 else slice(stop - 1, first - 1 if first else None, step)


def draw_values(r: random.Random, channels: int) -> dict[str, object]:
    norm = {"divide": r.choice([None, 255.0]), "mean": r.random(), "std": r.random() + 0.2}
    if r.random() < 0.6:
        norm.update({name: tuple(r.random() + 0.2 for _ in range(channels)) for name in ("mean", "std")})
    quant, byte, real = (
        (r.uniform(0.01, 0.1), r.randint(0, 99)),
        r.choice(["int8", "uint8"]),
        r.choice(["float32"] * 3 + ["float16"]),
    )
    return r.choice([
        {"dtype": "uint8", "to": real, **norm, "divide": 255.0},
        {"dtype": "uint8", "to": real, "divide": 255.0},
        {"dtype": "uint8", "to": "int8", **norm, "divide": 255.0, "quant": quant},
        {"dtype": r.choice([byte, byte, "int16"]), "to": real, "src_quant": quant},
        {"dtype": real, "to": r.choice([byte, byte, "int16"]), "quant": quant},
        {"dtype": "float32", "to": real, **norm},
        {"dtype": r.choice(["uint8", "float16", "uint16"]), "to": "float32"},
    ])  # fmt: skip


def draw_job(seed: int) -> Job:
    r, group = random.Random(seed), ("slice", "permute", "convert")[seed % 3]
    axes = r.choice(PERMUTATIONS + ["NHWC->NHWC"] * 5 * (group == "convert"))
    dtype = r.choice(["uint8", "uint8", "float16", "float32", "float32", "float64"])
    shape = draw_shape(r, axes[:4], np.dtype(dtype).itemsize)
    index = tuple(draw_slice(r, n, 0 if n == 1 else 0.55 if group == "slice" else 0.12) for n in shape)
    job = Job("", shape, dtype, index, "" if group == "slice" else axes)
    if group == "convert":
        job = replace(job, **draw_values(r, len(range(shape[axes.index("C")])[index[axes.index("C")]])))
    shown = [":".join("" if i is None else str(i) for i in (s.start, s.stop, s.step)).removesuffix(":") for s in index]
    words = [f"{seed}:", job.dtype, "x".join(map(str, shape)), f"[{','.join(shown)}]" * (set(shown) != {":"}), job.axes]
    words += [job.to, "norm" * bool(job.norm), "quant" * bool(job.quant or job.src_quant)]
    return replace(job, name=" ".join(filter(None, words)))


def shifted(array: np.ndarray, shift: int) -> np.ndarray:
    """A copy that starts `shift` bytes after a cache line."""
    memory = np.empty(array.nbytes + 128, np.uint8)
    moved = np.ndarray(array.shape, array.dtype, memory, -memory.ctypes.data % 64 + shift)
    moved[...] = array
    return moved


def measure(job: Job) -> dict[str, float]:
    r = random.Random(job.name)
    x = shifted(job.input(), r.choice([0, 16, 16, 8, 1]))
    want = job.expected(x)
    out = shifted(np.zeros_like(want), r.choice([0, 16, 16, 48, 8]))
    rivals = [("restride", runs.ours(job, x, want, out))]
    rivals += [("NumPy", run) for run in runs.peer("NumPy", job, x, want, out=out)]
    rivals += [("memcpy", run) for run in runs.memcpy(job, x, want)]
    return best_times(rivals, rounds=3 if prod(job.shape) > 4e6 else 7, burst=0.001)


def main(options: Namespace) -> None:
    drawn = map(draw_job, range(options.seed, options.seed + options.jobs))
    times = {job: measure(job) for job in progress([job for job in drawn if options.only in f"{job.group} {job.name}"])}
    summary = []
    for rival in ("memcpy", "NumPy"):
        # Against memcpy, a job of a few hundred bytes shows only the cost of a call.
        ratio = {job: t["restride"] / t[rival] for job, t in times.items() if rival == "NumPy" or t[rival] > 5e-7}
        rows = [
            [job.name, *(microseconds(times[job][c]) for c in ("memcpy", "NumPy", "restride")), f"{ratio[job]:.2f}"]
            for job in sorted(ratio, key=ratio.get, reverse=True)[: options.worst]
        ]
        table([f"worst against {rival}, microseconds", "memcpy", "NumPy", "restride", "ratio"], rows)
        for group in sorted({job.group for job in ratio}):
            values = [value for job, value in ratio.items() if job.group == group]
            figures = (geometric_mean(values), median(values), np.quantile(values, 0.9), max(values))
            summary.append([f"{group}, over {rival}", str(len(values)), *(f"{figure:.2f}" for figure in figures)])
    table(["restride's time", "jobs", "geometric mean", "median", "90th percentile", "worst"], summary)
