"""Random calls of `find`, `take`, `argmax` and `nms` between guard pages, each checked against NumPy."""

import random
from functools import partial
from math import prod

import numpy as np

import restride as rs

from . import oracle, ranking
from .formula import expected
from .jobs import check_call, draw_layout, draw_shape, draw_values
from .memory import SOURCES, Guarded, assert_same, write

DTYPES = [
    *["uint8", "int8", "float32"] * 4,
    *["float32", "uint16", "int16", "float16"] * 2,
    *["int32", "uint32", "int64", "uint64", "float64", "bool", ">f4", ">i2", ">i4", ">f8"],
]
SIGNALLING_NAN = np.uint32(0x7F800001).view(np.float32)
# An 8-bit range of scales overflows to infinity with the last.
SCALES = [1 / 255, 0.1, 0.1, 3, 0, 1e-44, 1e37]


@np.errstate(all="ignore")
def draw_scores(r, shape, dtype):
    """Noise, few distinct values, sorted ones, or a few peaks; floats may have mostly special ones."""
    dtype, rng, count = np.dtype(dtype), np.random.default_rng(r.getrandbits(32)), prod(shape)
    values = draw_values(r, [count], dtype.newbyteorder("="))
    style = r.choice(["noise", "noise", "ties", "ties", "rising", "falling", "peaks", "peaks"])
    if dtype.kind == "f":
        rare = [np.nan, SIGNALLING_NAN, -np.inf, -np.inf, np.inf, 0, -0.0, 1e-45, -1e-45]
        rare = np.array(r.sample(rare, r.randint(1, 4)), np.float32)
    else:
        rare = np.array([0, 1] if dtype.kind == "b" else [np.iinfo(dtype).min, np.iinfo(dtype).max][: r.randint(1, 2)])
    if count and style == "ties":
        values = rng.choice(values[: r.choice([1, 2, 5])], count)
    elif count and style != "noise":
        values = np.sort(values)[:: -1 if style == "falling" else 1]
        if style == "peaks":
            values = np.where(rng.random(count) < 0.004, rng.choice(values, count), values[count // 8])
    special = rng.random(count) < r.choice([0, 0, 0, 0.01, 0.3, 0.99, 1])
    return np.where(special, rng.choice(rare.astype(values.dtype), count), values).astype(dtype).reshape(shape)


def draw_dequantize(r, dtype, lengths):
    if np.dtype(dtype).kind not in "iu" or r.random() < 0.5:
        return None
    least, greatest = max(np.iinfo(dtype).min, -(2**31)), min(np.iinfo(dtype).max, 2**31 - 1)
    axis = r.choice([None, None, *[letter for letter, n in lengths.items() if n]][: r.choice([1, 9])])
    scales = [r.choice(SCALES) for _ in range(lengths.get(axis, 1))]
    points = [r.choice([0, least, r.randint(least, greatest)]) for _ in scales]
    one_scale, one_point = scales[0] or 1, points[0]
    if not axis:
        return rs.Quant(one_scale, one_point)
    return rs.Quant(*r.choice([(scales, points), (scales, one_point), (one_scale, points)]), axis)


def guarded_scores(r, values, letters):
    """The values between guard pages. The gaps of their layout hold noise, or else bytes that would win."""
    layout = draw_layout(r, values.shape, values.dtype, letters, source=True)
    src = Guarded(SOURCES, layout, r.random() < 0.5)
    if r.random() < 0.5:
        src.memory[:] = 0xFF if values.dtype.kind == "u" else 0x7F
    write(src.memory, layout, values)
    return src


def draw_source(r, elements, batched=False):
    """A tensor, its letters, its Quant and its real values."""
    ndim = r.choice([1, 2, 2, 2, 3, 3, 3, 4, 5])
    shape, letters, dtype = draw_shape(r, ndim, elements), "ABCDE"[:ndim], r.choice(DTYPES)
    if batched:
        letters = letters.replace(r.choice("A" + letters), "N")
    if r.random() < 0.5 and 0 not in shape:
        shape[r.randrange(ndim)] *= r.randint(1, elements // prod(shape))
    src = guarded_scores(r, draw_scores(r, shape, dtype), letters)
    quant = draw_dequantize(r, dtype, dict(zip(letters, shape)))
    return src.tensor, letters, quant, expected(src.values(), "float32", letters, dequantize=quant)


def assert_found(got, wanted):
    assert list(got[1]) == list(wanted[1])
    for letter, index in wanted[1].items():
        assert_same(got[1][letter], index)
    assert_same(got[0], wanted[0])


def check_find(seed, elements=20000, batched=False):
    r = random.Random(seed)
    src, letters, quant, x = draw_source(r, elements, batched)
    for _ in range(2):
        over = [letter for letter, n in zip(letters, x.shape) if n]
        over = "".join(r.sample(over, min(r.choice([0, 0, 1, 1, 1, 2, 3]), len(over))))
        numbers = np.sort(x[~np.isnan(x)])
        near = numbers[int(len(numbers) * r.choice([0, 0.5, 0.9, 0.998]))] if len(numbers) else np.float32(0)
        with np.errstate(all="ignore"):
            below = np.nextafter(near, np.float32(-np.inf))
        above = r.choice([None] * 5 + [float(near), float(below)] * 3 + [r.choice([0, -np.inf, np.inf, 1e300, 0.252])])
        if above and 0 < above < 1 and src.dtype in ("uint8", "int8") and not quant:
            above = 0  # a fraction would be refused
        top = r.choice([None] * (1 if batched else 6) + [1, 1, 2, 5, 50, 300, r.randint(0, x.size), 2**70])
        got = rs.find(src, letters, max_over=over, above=above, top=top, dequantize=quant)
        assert_found(got, ranking.find(x, letters, over, above, top))


def check_take(seed, elements=20000):
    r = random.Random(seed)
    src, letters, quant, x = draw_source(r, elements)
    if not quant and not np.can_cast(src.dtype, np.float32):
        x = np.asarray(rs.convert(src, letters))
    lengths = dict(zip(letters, x.shape))
    indexed = r.sample(letters, r.randint(1, len(letters)))
    result = [letter for letter in letters if letter not in indexed]
    most = 2 * elements // max(prod(lengths[letter] for letter in result), 1)
    count = min(r.choice([0, 1, 3, 40, 300, 1000]), most) * all(lengths[letter] for letter in indexed)
    rng = np.random.default_rng(seed)
    at = {letter: rng.integers(-lengths[letter], max(lengths[letter], 1), count) for letter in indexed}
    at = {letter: index for letter, index in at.items() if lengths[letter] != 1 or letter == indexed[0] or seed % 2}
    result = "".join(["K", *result] if r.random() < 0.5 else r.sample(["K", *result], len(result) + 1))
    assert_same(rs.take(src, f"{letters}->{result}", at, dequantize=quant), ranking.take(x, letters, result, at))


def check_labels(r, src, letters, over, x, **options):
    rest = letters.replace(over, "")
    result = rest if r.random() < 0.6 else "".join(r.sample(rest, len(rest)))
    holds = ["uint8", "uint8", "int8", "uint16", "int32", "int64"]
    dtype = r.choice([name for name in holds if np.iinfo(name).max >= x.shape[letters.index(over)] - 1])
    wanted = ranking.argmax(x, letters.index(over)).transpose([rest.index(letter) for letter in result]).astype(dtype)

    def call(out):
        return rs.argmax(src, f"{letters}->{result}", over=over, dtype=dtype, out=out, **options)

    check_call(r, call, wanted, result or None, False)


def check_argmax(seed, elements=20000):
    r = random.Random(seed)
    src, letters, quant, x = draw_source(r, elements)
    over = r.choice(letters)
    if x.shape[letters.index(over)]:
        check_labels(r, src, letters, over, x, dequantize=quant)


def draw_logits(r, shape, dtype):
    """(N, C, H, W), in which classes form regions; floats may have a few special values."""
    rng = np.random.default_rng(r.getrandbits(32))
    walk = rng.standard_normal(shape).cumsum(3) * 2 + rng.standard_normal((*shape[:3], 1)).cumsum(2) * 2
    values = walk + rng.uniform(0, r.choice([0, 30, 100]), (*shape[:2], 1, 1))
    if np.dtype(dtype).kind != "f":
        return values.clip(0, 127).astype(dtype)
    special = rng.choice([np.nan, np.inf, -np.inf, 3e38, -3e38], shape)
    with np.errstate(over="ignore"):
        return np.where(rng.random(shape) < r.choice([0, 0.002, 0.05]), special, values).astype(dtype)


def check_resized_argmax(seed, elements=20000):
    r = random.Random(seed)
    dtype = r.choice(DTYPES + ["float32"] * 12)
    shape = [
        r.choice([1, 1, 2]),
        r.choice([1, 2, 3, 5, 21, 40]),
        r.randint(1, 12),
        r.choice([1, 7, 16, 33, 70, 300, 600]),
    ]
    while prod(shape) > elements:
        axis = r.choice([1, 2, 2, 3])
        shape[axis] = (shape[axis] + 1) // 2
    scaled = [max(round(n * r.choice([0.1, 0.6, 1, 1.3, 2, 4, 4, 11])), 1) for n in shape[2:]]
    while prod(scaled) * prod(shape[:2]) > 8 * elements:
        axis = r.choice([0, 0, 1])
        scaled[axis] = (scaled[axis] + 1) // 2
    y0, x0 = (r.randint(-n, n) // 2 for n in scaled)
    fit = r.choice(["stretch", "stretch", "pad", "crop", (x0, y0, x0 + scaled[1], y0 + scaled[0])])
    resize = rs.Resize(
        scaled if isinstance(fit, tuple) or fit == "stretch" else min(max(scaled), 24), "linear", fit=fit
    )

    letters = r.choice(["NCHW", "NCHW", "NHWC", "".join(r.sample("NCHW", 4))])
    values = (draw_logits if r.random() < 0.7 else draw_scores)(r, shape, dtype)
    src = guarded_scores(r, values.transpose(["NCHW".index(letter) for letter in letters]), letters)
    quant = draw_dequantize(r, dtype, dict(zip("NC", shape)))
    images = src.values().transpose([letters.index(letter) for letter in "NHWC"])
    with np.errstate(all="ignore"):
        canvases, covered = zip(*(oracle.resized(image.astype(np.float32), resize) for image in images))
    x = expected(np.stack(canvases), "float32", "NHWC", dequantize=quant)
    x = np.where(np.stack(covered).reshape(*x.shape[:3], -1), x, np.float32(np.nan))
    x = x.transpose(["NHWC".index(letter) for letter in letters])
    check_labels(r, src.tensor, letters, r.choice("C" * 20 + "NHW"), x, dequantize=quant, resize=resize)


def draw_detections(r, count):
    """Boxes in clusters, or on a grid so that overlaps tie with a threshold; some are no boxes at all."""
    rng = np.random.default_rng(r.getrandbits(32))
    objects = max(count // r.choice([1, 1, 4, 20]), 1)
    size = np.exp(rng.uniform(1, r.choice([2, 3, 6]), (objects, 2)))
    start = rng.uniform(0, r.choice([3, 12]) * objects**0.5, (objects, 2))
    boxes = np.hstack([start, start + size])[rng.integers(objects, size=count)] + rng.normal(0, 0.7, (count, 4))
    dtype = r.choice(["float32"] * 5 + ["float64", "float16", "int16", "int64"])
    if "int" in dtype or r.random() < 0.3:
        boxes = boxes.round()
    if "int" in dtype:
        return boxes.astype(dtype)
    boxes = boxes * r.choice([1] * 5 + [1 / 640, 1e-22, 1e-19, 1e18]) + r.choice([0] * 5 + [-50, 2**22])
    special = rng.choice([np.nan, np.inf, -np.inf, 3e38, -3e38, 0], boxes.shape)
    with np.errstate(over="ignore"):
        return np.where(rng.random(boxes.shape) < r.choice([0, 0.02]), special, boxes).astype(dtype)


def check_nms(seed, elements=20000):
    r = random.Random(seed)
    count = r.choice([r.randint(0, 20), r.randint(0, int(elements**0.5) * 4)])
    values = draw_detections(r, count)
    boxes = guarded_scores(r, values, "KC")
    scores = draw_scores(r, [count], r.choice(DTYPES))
    kinds = np.random.default_rng(seed).integers(r.choice([1, 2, 5, 1000]), size=count) - 1
    classes = r.choice([None, None, kinds, kinds << 40, kinds.astype("uint8"), kinds.astype(">f4"), kinds * 1e30])
    iou, top = r.choice([0, 0.1, 0.25, 1 / 3, 0.45, 0.5, 0.6, 0.9, 1]), r.choice([None] * 5 + [0, 1, 30, 300])
    with np.errstate(all="ignore"):
        corners = values.astype(np.float32)
    if (corners[:, 2:] < corners[:, :2]).any(1).sum() > max(count // 2, 1):
        return  # they would be refused
    wanted = ranking.nms(boxes.values(), scores, iou, classes, top)
    assert_same(rs.nms(boxes.tensor, scores, iou=iou, classes=classes, top=top), wanted)


CHECKS = {
    "find": check_find,
    "find_in_batch": partial(check_find, batched=True),
    "take": check_take,
    "argmax": check_argmax,
    "resized_argmax": check_resized_argmax,
    "nms": check_nms,
}
