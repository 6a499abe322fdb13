"""Random jobs between guard pages, each checked against NumPy. A seed names a job."""

import random
from math import prod

import numpy as np
import pytest

import restride as rs

from .formula import expected, leaves_few_values
from .memory import RESULTS, SOURCES, Guarded, assert_same, strided

MOVED = ["uint8", "int8", "uint8", "bool", "int16", "float16", "float32", "float32", "int64", "complex64", "complex128"]
WRITTEN = ["uint8", "int8", "uint8", "int8", "uint16", "int16", "int32", "float16", "float32", "float32"]
EXTENTS = [*range(1, 10), 1, 2, 3, 3, 3, 4, 4, 12, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 85, 127, 128, 129, 256, 257]
SPECIAL = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-45, -1e-40, 6e-8, 65520, 3e38, -3e38, 2**31, -(2**31), 0.49999997]


def draw_shape(r, ndim, elements):
    shape = [r.choice(EXTENTS) if r.random() < 0.8 else r.randint(1, 2000) for _ in range(ndim)]
    while prod(shape) > elements:
        axis = r.randrange(ndim)
        shape[axis] = r.randint(1, shape[axis]) if shape[axis] > 4 or r.random() < 0.1 else shape[axis]
    if ndim and r.random() < 0.01:
        shape[r.randrange(ndim)] = 0
    return shape


def draw_layout(r, shape, dtype, letters=None, source=False):
    """Dense, or with any of: another order, a blocked axis, steps, reversals, gaps and broadcasts."""
    wild, ndim = r.choice([0, 0.1, 0.3] if source else [0, 0, 0.1, 0.3]), len(shape)
    order, turns, stride = list(range(ndim)), list(shape), np.dtype(dtype).itemsize
    if r.random() < 2 * wild:
        r.shuffle(order)
    if letters and r.random() < 0.15 and 32 * prod(shape) * stride < 40 << 20:  # 32-fold must fit the arena
        axis, block = r.randrange(ndim), r.choice([1, 2, 3, 4, 8, 16, 32])
        turns[axis], stride = -(-shape[axis] // block), stride * block
        letters += f"{block}{letters[axis].lower()}"
    strides, room = [0] * ndim, (24 << 20) / max(prod(turns) * stride, 1)
    for axis in reversed(order):
        wider = r.choice([stride * r.randint(2, 5), stride + r.randint(1, 70), stride + -stride % 64, stride * 4 // 3])
        if r.random() < wild and 0 < wider < room * stride:
            room, stride = room * stride / wider, wider
        strides[axis] = 0 if source and r.random() < wild / 4 else -stride if r.random() < wild else stride
        stride *= max(turns[axis], 1) if strides[axis] else 1
    return strided(shape, dtype, strides, letters)


def draw_values(r, shape, dtype, scale=1.0):
    """Any bits; or for floats also plain values, ties of `scale` and their neighbours, and special ones."""
    rng, dtype, count = np.random.default_rng(r.getrandbits(32)), np.dtype(dtype), prod(shape)
    if dtype.kind == "b":
        return rng.integers(0, 2, shape).astype(bool)
    if dtype.kind != "f" or r.random() < 0.15:
        return rng.integers(0, 256, count * dtype.itemsize, np.uint8).view(dtype).reshape(shape)
    with np.errstate(all="ignore"):
        values = (rng.standard_normal(count) * scale * r.choice([1, 60, 60, 20000])).astype(np.float32)
        ties = np.float32((rng.integers(-300, 300, count) + 0.5) * scale)
        ties = (ties.view(np.int32) + rng.integers(-2, 3, count, np.int32)).view(np.float32)
        values = np.where(rng.random(count) < r.choice([0, 0.02, 1]), ties, values)
        special = rng.choice(np.float32(SPECIAL), count)
        return np.where(rng.random(count) < r.choice([0, 0.002, 0.1]), special, values).astype(dtype).reshape(shape)


def guarded_source(r, shape, dtype, letters, scale=1.0):
    layout = draw_layout(r, shape, dtype, letters, source=True)
    return Guarded(SOURCES, layout, r.random() < 0.5, draw_values(r, shape, dtype, scale))


def check_call(r, call, wanted, letters, any_nan):
    """Runs `call(out)`, mostly with a guarded `out`."""
    if r.random() < 0.1:
        assert_same(call(None), wanted, any_nan)
    else:
        out = Guarded(RESULTS, draw_layout(r, wanted.shape, wanted.dtype, letters), r.random() < 0.5)
        assert call(out.tensor) is out.tensor
        out.check(wanted, any_nan)


def check_conversion(r, src, src_dtype, letters, wanted, steps, boxes=None, warp=None, **options):
    """By `convert`, or by a Converter that has already run once and so need not prepare again."""
    options = {"dtype": wanted.dtype, **steps, **options}
    converter = rs.Converter(f"->{letters}", **options) if r.random() < 0.3 else None

    def call(out):
        if converter is None:
            return rs.convert(src, f"->{letters}", **options, boxes=boxes, warp=warp, out=out)
        converter(src, boxes=boxes, warp=warp, out=out and rs.Tensor(np.empty_like(out.raw), out.layout))
        return converter(src, boxes=boxes, warp=warp, out=out)

    if wanted.size and leaves_few_values(src_dtype, wanted.dtype, **steps):
        with pytest.raises(ValueError, match="fewer than 8"):
            call(None)
    else:
        check_call(r, call, wanted, letters, True)


def check_copy(seed, elements=20000):
    r = random.Random(seed)
    shape = draw_shape(r, r.choice([0, 1, 2, 2, 3, 3, 3, 4, 4, 6]), elements)
    letters = "ABCDEF"[: len(shape)] or None
    src = guarded_source(r, shape, r.choice(MOVED), letters)
    check_call(r, lambda out: rs.copy(src.tensor, out=out), src.values(), letters, False)


def draw_entry(r, n):
    """One entry of a StridedSlice on an axis of length n, as a NumPy index."""
    if r.random() < 0.1 and n:
        return r.randrange(-n, n)

    def bound():
        return r.choice([None, None, None, None, r.randint(-n - 2, n + 2), r.choice([-(2**63), 2**63 - 1, 0, 1, -1])])

    return slice(bound(), bound(), r.choice([1, 1, 1, 1, -1, -1, 2, 2, -2, 3, -3, 4, 5, -5, 17, 2**63 - 1, -(2**63)]))


def slice_operands(index):
    """begin, end and strides, and the masks, for a NumPy index."""
    ranges = [item if isinstance(item, slice) else slice(item if isinstance(item, int) else 0, 0) for item in index]
    bits = {
        "begin_mask": [s.start is None for s in ranges],
        "end_mask": [s.stop is None for s in ranges],
        "ellipsis_mask": [item is ... for item in index],
        "new_axis_mask": [item is None for item in index],
        "shrink_axis_mask": [isinstance(item, int) for item in index],
    }
    lists = [s.start or 0 for s in ranges], [s.stop or 0 for s in ranges], [s.step or 1 for s in ranges]
    return lists, {name: sum(bit << i for i, bit in enumerate(mask)) for name, mask in bits.items()}


def check_slice(seed, elements=40000):
    r = random.Random(seed)
    shape = draw_shape(r, r.randint(1, 5), elements)
    src = guarded_source(r, shape, r.choice(MOVED), "ABCDE"[: len(shape)])
    index = [draw_entry(r, n) for n in shape]
    if r.random() < 0.3:
        first = r.randint(0, len(index))
        index[first : r.randint(first, len(index))] = [...]
    if r.random() < 0.1:
        index.insert(r.randint(0, len(index)), None)
    lists, masks = slice_operands(index)
    wanted = src.values()[(*index,) if ... in index else (*index, ...)]
    check_call(r, lambda out: rs.strided_slice(src.tensor, *lists, **masks, out=out), wanted, None, False)


def draw_constant(r, length, low, high):
    def one():
        return r.choice([r.uniform(low, high)] * 6 + [high, 0.5, 1, 1 / 255, 127.5, 1e-38, 1e35])

    return one() if not length or r.random() < 0.4 else [one() for _ in range(length)]


def draw_quant(r, dtype, lengths):
    limits, axis = np.iinfo(dtype), r.choice(list(lengths)) if lengths and r.random() < 0.3 else None
    points = [r.choice([0, limits.min, r.randint(limits.min, limits.max)]) for _ in range(lengths.get(axis, 0) or 1)]
    scale = draw_constant(r, lengths.get(axis), 0.002, 0.3)
    return rs.Quant(scale, points if lengths.get(axis) else points[0], axis, r.choice(["even", "even", "away"]))


def draw_norm(r, channels):
    unit = r.choice([1, 255])
    mean = r.choice([0, draw_constant(r, channels, -0.2 * unit, 0.6 * unit)])
    std = r.choice([1, -3, *[draw_constant(r, channels, 0.1 * unit, unit)] * 3])
    return rs.Norm(mean, std, r.choice([1, 255 / unit, 255 / unit, 256]))


def draw_steps(r, src_dtype, dtype, lengths):
    steps = {}
    if np.dtype(src_dtype).kind != "f" and r.random() < 0.4:
        steps["dequantize"] = draw_quant(r, src_dtype, lengths)
    for name, chance in (("denormalize", 0.15), ("normalize", 0.4)):
        if r.random() < chance:
            steps[name] = draw_norm(r, lengths.get("C"))
    if np.dtype(dtype).kind != "f" and r.random() < 0.7:
        steps["quantize"] = draw_quant(r, dtype, lengths)
    return steps


def check_convert(seed, elements=20000):
    r = random.Random(seed)
    ndim = r.choice([1, 2, 2, 3, 3, 3, 4, 4])
    src_letters, shape = "".join(r.sample("HWCN"[: max(ndim, 3)], ndim)), draw_shape(r, ndim, elements)
    letters = "".join(r.sample(src_letters, ndim)) if r.random() < 0.6 else src_letters
    src_dtype, dtype = r.choice([*WRITTEN, "uint8", "float32", "float64"]), r.choice(WRITTEN)
    dtype = "float32" if (src_dtype, dtype) == ("float64", "int32") else dtype
    padded = r.sample(letters, r.randint(1, min(ndim, 2))) if r.random() < 0.2 else []
    pad = {letter: (r.randint(0, 3), r.choice([0, 1, 5, 40 // len(padded)])) for letter in padded}
    lengths = {letter: n for letter, n in zip(src_letters, shape) if letter not in pad}
    steps = draw_steps(r, src_dtype, dtype, lengths)
    scale = float(np.ravel(steps["quantize"].scale)[0]) if "quantize" in steps else 1.0
    src = guarded_source(r, shape, src_dtype, src_letters, scale)

    x = src.values().transpose([src_letters.index(letter) for letter in letters])
    widths = [pad.get(letter, (0, 0)) for letter in letters]
    inside, x, fill = np.pad(np.ones(x.shape, bool), widths), np.pad(x, widths), None
    if pad and r.random() < 0.6:
        count = lengths.get("C") if r.random() < 0.5 else None
        fill = [r.randint(0, 127) for _ in range(count or 1)]
        x = np.where(inside, x, np.array(fill, x.dtype).reshape([-1 if count and a == "C" else 1 for a in letters]))
    wanted = expected(x, dtype, letters, **steps)
    if pad and fill is None:
        q = steps.get("quantize") or rs.Quant(1)
        zero = np.array(q.zero_point, dtype).reshape([-1 if a == q.axis else 1 for a in letters])
        wanted = np.where(inside, wanted, zero)
    check_conversion(r, src.tensor, src_dtype, letters, wanted, steps, pad=pad or None, fill=fill)


CHECKS = {"copy": check_copy, "slice": check_slice, "convert": check_convert}
