"""Random calls of a `BoxDecoder` between guard pages, each checked against the oracle.

A model's values come from uniform numbers and plain arithmetic, so that they have the same bits on every system.
"""

import random
from typing import NamedTuple

import numpy as np
import pytest

import restride as rs

from . import detections_oracle as oracle
from .jobs import draw_layout
from .memory import SOURCES, Guarded, read, write

f32 = np.float32
FORMATS = list(oracle.ANCHORS)


class Model(NamedTuple):
    format: str
    resize: rs.Resize
    options: dict
    outputs: list  # float32, as the oracle takes them
    sizes: list  # of the sources, or of the one that the tiles were cut from
    tiles: np.ndarray  # or None


class Drawer:
    """Draws the channels of (N, A, channels) rows."""

    def __init__(self, r, batch, input_size, classes):
        self.r, self.rng = r, np.random.default_rng(r.getrandbits(32))
        self.batch, self.sides, self.classes = batch, np.array(input_size[::-1]), classes
        self.passing = r.choice([0.01, 0.1, 0.1, 0.5, 1])  # about this share of the anchors scores well
        self.steps = r.choice([2**20, 2**20, 2**20, 16])  # few of them make ties

    def uniform(self, anchors, channels, low, high):
        return low + (high - low) * self.rng.integers(self.steps, size=(self.batch, anchors, channels)) / self.steps

    def scores(self, anchors, channels=None):
        good = self.rng.random((self.batch, anchors, 1)) < self.passing
        values = self.uniform(anchors, channels or self.classes, 0, 1)
        return values * np.where(good, np.where(np.arange(values.shape[2]) % 7 == 5, 1, 0.9), 0.05)

    def logits(self, anchors, channels=None):
        return (self.scores(anchors, channels) - 0.5) * self.r.choice([8, 8, 8, 60, 300])

    def fractions(self, anchors):
        """Centres and sizes, in clusters."""
        objects = max(anchors // self.r.choice([1, 4, 20]), 1)
        sizes = self.uniform(objects, 2, 0.02, self.r.choice([0.1, 0.4, 1.2]))
        boxes = np.dstack([self.uniform(objects, 2, -0.05, 1.05), sizes])[:, self.rng.integers(objects, size=anchors)]
        return boxes + self.uniform(anchors, 4, -0.02, 0.02) * self.r.choice([0, 1, 1, 1])

    def as_map(self, rows, height, width):
        return rows.transpose(0, 2, 1).reshape(self.batch, rows.shape[2], height, width)


def draw_yolo(d, format, anchors, options, plain):
    r, normalized = d.r, d.r.random() < 0.4
    kind = "plain" if plain else r.choice(["plain", "keypoints", "rotated", "rotated", "masks", "masks"])
    options.update(normalized=normalized, rotated=kind == "rotated", keypoints=r.choice([1, 5]) * (kind == "keypoints"))
    unit = np.ones(2) if normalized else d.sides
    parts, others = [d.fractions(anchors) * np.tile(unit, 2)], []
    if format == "end-to-end":
        centres, halves = parts[0][..., :2], parts[0][..., 2:] / 2
        parts = parts if kind == "rotated" else [centres - halves, centres + halves]
        parts += [
            d.scores(anchors, 1),
            d.rng.integers(d.classes, size=(d.batch, anchors, 1)) + r.choice([0, 0.3, -0.3]),
        ]
    else:
        parts += (
            [d.scores(anchors, 1), d.uniform(anchors, d.classes, 0, 1)] if format == "yolov5" else [d.scores(anchors)]
        )
    if kind == "keypoints":
        each = [*unit, 1][: r.choice([2, 3])]
        parts.append(
            d.uniform(anchors, len(each) * options["keypoints"], -0.1, 1.1) * np.tile(each, options["keypoints"])
        )
    elif kind == "rotated":
        parts.append(d.uniform(anchors, 1, -1, 3) * r.choice([0, 0.1, 1, 1, 1000]))
    elif kind == "masks":
        count, height, width = r.choice([1, 3, 32, 35]), r.choice([1, 5, 12]), r.choice([1, 7, 16, 40, 150])
        options["top"] = r.choice([3, 10, 80])
        parts.append(d.uniform(anchors, count, -1, 1))
        others = [d.as_map(d.uniform(height * width, count, -1, 1), height, width) + r.choice([0, 1])]
    return [np.dstack(parts), *others]


def draw_yolox(d, format, anchors, options, plain):
    anchors = sum(len(oracle.cells(d.sides, stride)) for stride in (8, 16, 32))
    return [np.dstack([d.uniform(anchors, 4, -1, 2), d.scores(anchors, 1), d.uniform(anchors, d.classes, 0, 1)])]


def draw_dfl(d, format, anchors, options, plain):
    options["logits"], outputs = d.r.random() < 0.5, []
    for stride in d.r.choice([(8, 16, 32), (8, 16, 32), (32, 8), (16,)]):
        width, height = d.sides // stride
        scores = (d.logits if options["logits"] else d.scores)(height * width)
        # The inputs are small, so the first bins must be the likely ones, or every box would be clipped to all of it.
        slopes = np.tile(np.arange(16), 4) * d.r.choice([0, 1, 1, 3])
        bins = (d.uniform(height * width, 64, -1, 1) - slopes) * d.r.choice([0.5, 1, 3, 100])
        outputs += [d.as_map(bins, height, width), d.as_map(scores, height, width)]
    return outputs


def draw_scrfd(d, format, anchors, options, plain):
    options["keypoints"] = 0 if plain else d.r.choice([0, 5])
    strides, each = d.r.choice([((8, 16, 32), 2), ((8, 16, 32, 64, 128), 1)])
    counts = [each * len(oracle.cells(d.sides, stride)) for stride in strides]
    marks = [d.uniform(n, 2 * options["keypoints"], -3, 3) for n in counts if options["keypoints"]]
    return [*map(d.scores, counts), *(d.uniform(n, 4, -0.2, 3) for n in counts), *marks]


def draw_mediapipe(d, format, anchors, options, plain):
    options.update(keypoints=0 if plain else d.r.choice([0, 6]), anchors=d.rng.random((anchors, 2)) * d.sides)
    return [d.uniform(anchors, 4 + 2 * options["keypoints"], -3, 40), d.logits(anchors)]


def draw_queries(d, format, anchors, options, plain):
    anchors = min(anchors, 100)
    return [d.logits(anchors, d.classes + (format == "detr")), d.fractions(anchors)]


DRAWERS = {
    **dict.fromkeys(oracle.YOLO, draw_yolo),
    **dict.fromkeys(("rt-detr", "detr"), draw_queries),
    "yolox": draw_yolox,
    "dfl": draw_dfl,
    "scrfd": draw_scrfd,
    "mediapipe": draw_mediapipe,
}


def draw_tiles(r, count, size):
    """They overlap, and may be empty, have fractions or reach outside the source."""
    starts = [[r.randint(-20, side) / 2 for side in size[::-1]] for _ in range(count)]
    lengths = [[r.choice([0, *[side] * 20]) * r.choice([0.5, 0.7, 1]) for side in size[::-1]] for _ in range(count)]
    return np.hstack([np.reshape(starts, (-1, 2)), np.reshape(starts, (-1, 2)) + np.reshape(lengths, (-1, 2))])


def draw_model(r, elements, format=None):
    format, tiled = format or r.choice(FORMATS + list(oracle.YOLO)), r.random() < 0.25
    batch, classes = r.choice([1, 1, 1, 1, 2, 5, 0] if not tiled else [1, 3, 4, 9, 0]), r.choice([1, 1, 2, 7, 20, 80])
    scale = 1 + int(elements**0.5) // 100
    input_size = [32 * r.randint(1, min(2 * scale, 5)) - (format != "dfl") * r.choice([0, 0, 5]) for _ in "HW"]
    fit = r.choice(["pad", "pad", "stretch", "crop", (3, -2, 40, 30)])
    multiple = 32 if fit == "pad" and not tiled and r.random() < 0.3 else None
    resize = rs.Resize(input_size, "opencv-linear", fit=fit, multiple=multiple)
    sizes = [(r.randint(9, 100 * scale), r.randint(9, 150 * scale)) for _ in range(1 if tiled else batch)]
    sizes = sizes[:1] * batch if multiple else sizes
    options = {
        "classes": classes,
        "above": r.choice([0.25, 0.25, 0.25, 0.5, 0.03, 0.8, 0, 1][: r.choice([7, 8])]),
        "iou": r.choice([0.7, 0.45, 0.45, 0.2, 0.05, 0, 1]),
        "top": r.choice([300, 300, None, None, 20, 5, 1, 0][: r.choice([7, 8])]),
        "by_class": r.random() < 0.7,
    }
    d = Drawer(r, batch, resize.result_size(sizes[0]) if multiple and batch else input_size, classes)
    anchors = min(r.choice([0, 1, 30, 70, 200, 200, 600, 3000]), max(elements // (classes + 8) // max(batch, 1), 1))
    outputs = [x.astype(f32) for x in DRAWERS[format](d, format, anchors, options, tiled)]
    for x in outputs[: 1 if format in oracle.YOLO else None] if r.random() < 0.25 else []:
        special = d.rng.random(x.shape) < r.choice([0.002, 0.03])
        if format in oracle.YOLO and len(outputs) == 2:
            special[..., -outputs[1].shape[1] :] = False  # the manual says nothing of such a mask
        x[special] = r.choice([np.nan, np.nan, -np.inf, np.inf, 0])
    return Model(format, resize, options, outputs, sizes, draw_tiles(r, batch, sizes[0]) if tiled else None)


def draw_stored(r, x):
    """Other elements for about the same values, and their Quant."""
    dtype = r.choice(["float32"] * 5 + ["int8", "uint8"] * 2 + ["int16", "int32", "float16", "float64", ">f4"])
    if "int" not in dtype or not x.size or not np.isfinite(x).all():
        return x.astype("float32" if "int" in dtype else dtype), None
    axis, levels = r.choice([None, None, r.randrange(x.ndim)]), min(np.iinfo(dtype).max - np.iinfo(dtype).min, 60000)
    scales = abs(x).max(tuple(k for k in range(x.ndim) if k != axis)) * 2.1 / levels + 1e-6
    quant = rs.Quant(scales, 128 if dtype == "uint8" else r.choice([0, -3]), axis)
    return quant.quantize(x, dtype), quant


def draw_arrangement(r, model):
    """The outputs as the model might give them: each one's values, the order of its axes, and its place in the oracle's
    list or None. Arrays that are NHWC are so only where NCHW cannot fit them."""
    outputs = [(x, list(range(x.ndim)), k) for k, x in enumerate(model.outputs)]
    if model.format == "yolov8" and (r.random() < 0.7 or outputs[0][0].shape[1] == outputs[0][0].shape[2]):
        outputs[0][1][:] = 0, 2, 1
    if model.format == "dfl" and r.random() < 0.3:
        sums = [(x.sum(1, keepdims=True), [0, 1, 2, 3], None) for x in model.outputs[1::2]]
        outputs = [output for level in zip(outputs[::2], outputs[1::2], sums) for output in level]
    return outputs[::-1] if model.format in oracle.YOLO and r.random() < 0.3 else outputs


def draw_outputs(r, model):
    """The outputs to pass, their `dequantize`, and the real values that they hold. One of them is between guards."""
    with np.errstate(invalid="ignore"):
        arrangement = draw_arrangement(r, model)
    given, quants, real = [], [], list(model.outputs)
    guarded, lettered, channels_last = r.randrange(len(arrangement)), r.random() < 0.3, r.random() < 0.5
    for number, (x, order, place) in enumerate(arrangement):
        letters = "ABCD"[: x.ndim]
        if x.ndim == 4 and lettered:
            order = r.sample(order, 4)
            letters = "".join("NCHW"[axis] for axis in order)
        elif x.ndim == 4 and channels_last and (model.format == "dfl" or x.shape[1] != x.shape[2]):
            order = [0, 2, 3, 1]
        unbatched = model.format == "scrfd" and len(x) == 1 and r.random() < 0.5
        values, quant = draw_stored(r, x[0] if unbatched else x.transpose(order))
        layout = draw_layout(r, values.shape, values.dtype, letters[: values.ndim], source=r.random() < 0.7)
        memory = (
            Guarded(SOURCES, layout, r.random() < 0.5).memory
            if number == guarded
            else np.full(layout.span, 0x7F, np.uint8)
        )
        write(memory, layout, values)
        own_quant = r.random() < 0.5
        given.append(rs.Tensor(memory, layout, quant=quant if own_quant else None))
        quants.append(None if own_quant else quant)
        if place is not None:
            values = read(memory, layout)  # a broadcast holds other values than were written
            values = values.astype(f32) if quant is None else quant.dequantize(values)
            real[place] = values[None] if unbatched else values.transpose(np.argsort(order))
    return given, quants, real


def call(decoder, outputs, model):
    """A list of `Detections`."""
    if model.tiles is not None:
        return [decoder(outputs, model.sizes[0], tiles=model.tiles)]
    return [decoder(outputs, model.sizes[0])] if len(model.sizes) == 1 else decoder(outputs, model.sizes)


def check_model(model, decoder, given, real):
    """Gives the detections, or none if the call is rightly refused."""
    try:
        if model.tiles is None:
            wanted = oracle.decode(decoder, real, model.sizes)
        else:
            wanted = [oracle.decode_tiles(decoder, real, model.sizes[0], model.tiles)]
    except oracle.Refused as refusal:
        with pytest.raises(ValueError, match=str(refusal)):
            call(decoder, given, model)
        return []
    got = call(decoder, given, model)
    assert len(got) == len(wanted)
    for ours, theirs in zip(got, wanted):
        x0, y0, x1, y1 = model.resize.place(ours.source_size)
        oracle.assert_agrees(ours, theirs, max(ours.source_size[0] / (y1 - y0), ours.source_size[1] / (x1 - x0)))
    return got


def check_decode(seed, elements=20000, format=None):
    r = random.Random(seed)
    model = draw_model(r, elements, format)
    given, quants, real = draw_outputs(r, model)
    return check_model(
        model, rs.BoxDecoder(model.format, model.resize, dequantize=quants, **model.options), given, real
    )


CHECKS = {"decode": check_decode}
