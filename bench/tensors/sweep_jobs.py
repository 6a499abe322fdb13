"""The sweep's seeded jobs: any slice, permutation or conversion, and the kinds that are hardest to make fast."""

from __future__ import annotations

import random
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from .jobs import S, TensorJob

BYTES = ["int8", "uint8"]
REALS = ["float32"] * 3 + ["float16"]
DTYPES = ["uint8", "uint8", "float16", "float32", "float32", "float64"]
MANY = [32, 64, 85, 96, 128, 255, 256, 1024]
PLANES = ["NHWC->NCHW", "NCHW->NHWC"]
PERMUTATIONS = PLANES * 4 + ["NHWC->NWHC", "NCHW->NCWH", "NHWC->NHCW", "NHWC->NCWH"]


def draw_shape(r: random.Random, job: TensorJob, square: bool = False, **lengths: int) -> TensorJob:
    """Adds H and W to `lengths`: from 100 bytes to 64 MB on the wider side, most of them from 20 kB to 6 MB."""
    nbytes = 10 ** r.choice([r.uniform(2, 7.8), r.uniform(4.3, 6.8), r.uniform(4.3, 6.8)])
    pixels = nbytes / max(np.dtype(job.dtype).itemsize, np.dtype(job.to or "uint8").itemsize) / prod(lengths.values())
    power = 2 ** max(1, round(np.log2(pixels) / 2))
    other = r.choice([power, power + r.choice([-1, 1]), max(1, round(pixels**0.5 * r.uniform(0.5, 2)))])
    width = power if square else other
    lengths.update(N=1, W=width, H=power if width == power else max(1, round(pixels / width)))
    return replace(job, shape=tuple(lengths[letter] for letter in job.axes.split("->")[0]))


def draw_slice(r: random.Random, n: int, chance: float) -> slice:
    if r.random() > chance:
        return slice(None)
    step = r.choice([1, 1, 1, -1, -1, 2, 2, -2, 3, -3, 4, -4, 5, -5])
    first, stop = (r.randint(0, n // 3), n - r.randint(0, n // 3)) if step == 1 or r.random() < 0.3 else (0, n)
    return slice(first, stop, step) if step > 0 else slice(stop - 1, first - 1 if first else None, step)


def draw_quant(r: random.Random) -> tuple[float, int]:
    return r.uniform(0.01, 0.1), r.randint(0, 99)


def draw_values(r: random.Random, channels: int) -> dict[str, Any]:
    norm = {"divide": r.choice([None, 255.0]), "mean": r.random(), "std": r.random() + 0.2}
    if r.random() < 0.6:
        norm.update({name: tuple(r.random() + 0.2 for _ in range(channels)) for name in ("mean", "std")})
    quant, byte, real = draw_quant(r), r.choice(BYTES), r.choice(REALS)
    return r.choice([
        {"dtype": "uint8", "to": real, **norm, "divide": 255.0},
        {"dtype": "uint8", "to": real, "divide": 255.0},
        {"dtype": "uint8", "to": "int8", **norm, "divide": 255.0, "quant": quant},
        {"dtype": r.choice([byte, byte, "int16"]), "to": real, "src_quant": quant},
        {"dtype": real, "to": r.choice([byte, byte, "int16"]), "quant": quant},
        {"dtype": "float32", "to": real, **norm},
        {"dtype": r.choice(["uint8", "float16", "uint16"]), "to": "float32"},
    ])  # fmt: skip


def draw_channels(r: random.Random) -> int:
    return r.choice([r.randint(1, 4), r.randint(1, 40), r.randint(1, 40), r.choice(MANY)])


def sliced(r: random.Random, job: TensorJob, chance: float) -> TensorJob:
    return replace(job, index=tuple(draw_slice(r, n, 0 if n == 1 else chance) for n in job.shape))


def any_slice(r: random.Random) -> TensorJob:
    job = draw_shape(r, TensorJob("", (), r.choice(DTYPES), axes=r.choice(PLANES)), C=draw_channels(r))
    return replace(sliced(r, job, 0.55), axes="")


def any_permutation(r: random.Random) -> TensorJob:
    job = TensorJob("", (), r.choice(DTYPES), axes=r.choice(PERMUTATIONS))
    return sliced(r, draw_shape(r, job, C=draw_channels(r)), 0.12)


def any_conversion(r: random.Random) -> TensorJob:
    channels, axes = draw_channels(r), r.choice(PERMUTATIONS + ["NHWC->NHWC"] * 5)
    job = sliced(r, draw_shape(r, TensorJob("", (), axes=axes, **draw_values(r, channels)), C=channels), 0.12)
    kept = job.index[axes.index("C")]
    return replace(job, **{name: values[kept] for name, values in job.norm.items() if isinstance(values, tuple)})


def pixels(r: random.Random) -> TensorJob:
    channels, axes = r.choice([1, 2, 3, 3, 3, 4, 4]), r.choice([*PLANES, "NHWC->NCHW", "NHWC->NHWC"])
    kept = r.choice([S[:], S[::-1], S[:3], S[2::-1]]) if axes.startswith("NHWC") else S[:]
    values = draw_values(r, len(range(channels)[kept]))
    return draw_shape(r, TensorJob("", (), index=(..., kept), axes=axes, **values), C=channels)


def quarter_turn(r: random.Random) -> TensorJob:
    index = r.choice([(), S[:, ::-1], S[:, :, ::-1]])
    dtype = r.choice(["uint8"] * 4 + ["float16", "float32"])
    return draw_shape(r, TensorJob("", (), dtype, index, "NHWC->NWHC"), C=r.choice([3, 3, 3, 3, 1, 4]))


def dequantizing(r: random.Random) -> TensorJob:
    job = TensorJob("", (), r.choice(BYTES), axes=r.choice(PLANES), to=r.choice(REALS), src_quant=draw_quant(r))
    return draw_shape(r, job, C=r.choice(MANY))


def quantizing(r: random.Random) -> TensorJob:
    job = TensorJob("", (), r.choice(REALS), axes=r.choice(PLANES), to=r.choice(BYTES), quant=draw_quant(r))
    return draw_shape(r, job, C=r.choice(MANY))


def some_channels(r: random.Random) -> TensorJob:
    channels = r.randint(5, 16)
    values = draw_values(r, channels) if r.random() < 0.4 else {"dtype": r.choice(DTYPES[:-1])}
    return draw_shape(r, TensorJob("", (), axes=r.choice(PLANES), **values), C=channels)


def powers_of_two(r: random.Random) -> TensorJob:
    return draw_shape(r, TensorJob("", (), "float16", axes=r.choice(PLANES)), square=True, C=2 ** r.randint(5, 10))


def depth_to_space(r: random.Random) -> TensorJob:
    axes = r.choice(["NCABHW->NCHAWB", "NCABHW->NHAWBC", "NHWABC->NHAWBC", "NHWCAB->NHAWBC", "NHWABC->NCHAWB"])
    channels, block = r.choice([1, 3, 3, 3, 16]), r.choice([2, 2, 3, 4])
    return draw_shape(r, TensorJob("", (), axes=axes, **draw_values(r, channels)), C=channels, A=block, B=block)


def one_nan(r: random.Random) -> TensorJob:
    axes = r.choice(["NHWC->NHWC", "NHWC->NHWC", "NCHW->NHWC"])
    return draw_shape(r, TensorJob("", (), "float32", axes=axes, to=r.choice(BYTES), quant=draw_quant(r)), C=3)


GENERAL = {"slice": any_slice, "permute": any_permutation, "convert": any_conversion}
HARD = {
    "1 to 4 channels": pixels,
    "5 to 16 channels": some_channels,
    "quarter turn": quarter_turn,
    "transpose, dequantize": dequantizing,
    "transpose, quantize": quantizing,
    "2-byte powers of two": powers_of_two,
    "depth to space": depth_to_space,
    "one NaN": one_nan,
}
KINDS = [*GENERAL.items()] * 3 + [*HARD.items()]


def draw_job(seed: int) -> tuple[str, TensorJob]:
    """Its kind, and the job."""
    kind, draw = KINDS[seed % len(KINDS)]
    job = draw(random.Random(seed))
    shown = [
        ":".join("" if i is None else str(i) for i in (s.start, s.stop, s.step)).removesuffix(":") for s in job.slices
    ]
    words = [
        f"{seed}:",
        job.dtype,
        "x".join(map(str, job.shape)),
        f"[{','.join(shown)}]" * (set(shown) != {":"}),
        job.axes,
    ]
    words += [job.to, "norm" * bool(job.norm), "quant" * bool(job.quant or job.src_quant)]
    return kind, replace(job, name=" ".join(filter(None, words)))
