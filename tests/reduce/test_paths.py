"""Which path each kind of call takes. No test measures time."""

import numpy as np
import pytest
from support.plans import texts_of

import restride as rs

PER_CLASS = rs.Quant(np.arange(1, 81), 0, "C")
LARGER = rs.Resize(64, "linear")


def path_of(call):
    (text,) = texts_of(call)
    return text.partition(", threads")[0]


def zeros(shape, dtype, axes):
    return rs.Tensor.zeros(rs.Layout(shape, dtype, axes))


@pytest.mark.parametrize(
    ("path", "src", "options"),
    [
        ("columns of f32 in place", zeros((84, 840), "float32", "CA")[4:], {"max_over": "C", "above": 0.25}),
        ("columns of i8 in place", zeros((80, 840), "int8", "CA"), {"max_over": "C", "dequantize": rs.Quant(0.1, 3)}),
        ("columns of f32 widened", zeros((80, 840), "int8", "CA"), {"max_over": "C", "dequantize": PER_CLASS}),
        ("columns of i8 gathered", zeros((80, 20, 20), "int8", "CHW16c"), {"max_over": "C", "above": 3}),
        ("columns of u8 gathered", zeros((33, 33, 21), "uint8", "HWC"), {"max_over": "C"}),
        ("columns of u8 gathered", zeros((840, 80), "uint8", "AC"), {"max_over": "C"}),
        ("rows of u8 in place", zeros((840, 80), "uint8", "AC"), {"max_over": "C", "above": 3}),
        ("rows of f32 in place", zeros((40, 6625), "float32", "TC"), {"max_over": "C"}),
        ("rows of i16 in place", zeros((17, 64, 48), "int16", "CHW"), {"max_over": "HW"}),
        ("rows of u8 gathered", zeros((64, 48, 17), "uint8", "HWC"), {"max_over": "HW"}),
        ("columns of f32 in place", zeros((64, 48, 17), "float32", "HWC"), {"max_over": "HW"}),
        ("scan above column maxima of f32 in place", zeros((300, 80), "float32", "QC"), {"top": 300}),
        ("scan above column maxima of i16 in place", np.arange(9000, dtype="int16"), {"axes": "C", "top": 5}),
        ("scan of f32 in place", zeros((100,), "float32", "C"), {"top": 50}),
        ("sampled scan of f32 in place", zeros((300, 80), "float32", "QC"), {"top": 3000}),
        ("scan of f32 in place", zeros((300, 1), "float32", "AC"), {"max_over": "C", "above": 0.5}),
        ("scan of i8 in place", zeros((80, 20, 20), "int8", "CHW16c"), {"above": 3}),
        ("scan of f32 gathered", zeros((840, 85), "float32", "AC")[:, 4], {"above": 0.25}),
        ("dense hits of f32 in place", zeros((300, 80), "float32", "QC"), {"above": -1}),
        ("dense hits of i8 in place", np.ones((300, 80), "int8").T, {"axes": "CQ", "above": 0}),
        ("scan of f32 in place", np.eye(1000, dtype="float32"), {"axes": "HW", "above": 0}),
        ("scan of i8 in place", zeros((20, 20, 20), "int8", "CHW16c"), {"above": -1}),
        ("scan above column maxima of f32 widened", zeros((9000,), "float16", "C"), {"top": 50}),
        ("scan of u8 in place", zeros((1000, 1000), "uint8", "HW"), {"max_over": "HW"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_find(path, src, options):
    assert path_of(lambda: rs.find(src, **options)) == path


def test_argmax():
    planes, pixels = zeros((21, 16, 16), "float32", "CHW"), zeros((16, 16, 21), "uint8", "HWC")
    assert path_of(lambda: rs.argmax(planes, over="C")) == "columns of f32 in place"
    assert path_of(lambda: rs.argmax(planes, over="C", resize=LARGER)) == "candidate classes in place"
    assert path_of(lambda: rs.argmax(pixels, over="C", resize=LARGER)) == "candidate classes widened"


def test_only_many_boxes_that_stay_get_a_tree():
    apart = np.arange(2000)[:, None] + np.float32([0, 0, 1, 1])

    def path(boxes, **options):
        return path_of(lambda: rs.nms(boxes, np.ones(2000), iou=0.5, **options))

    assert path(apart).startswith("lists, then a tree")
    assert path(apart, top=300) == path(apart, classes=np.arange(2000) % 80) == path(apart * [0, 0, 1, 1]) == "lists"


@pytest.mark.parametrize(
    ("path", "shape", "options"),
    [
        ("many images at a time", (500, 1, 10), {"top": 3}),
        ("many images at a time", (8, 17, 200), {"max_over": "C", "top": 3}),
        ("many images at a time", (8, 1, 1000), {"top": 1}),
        ("an image at a time", (8, 1, 1000), {"top": 5}),
    ],
)
def test_top_for_each_image(path, shape, options):
    assert path_of(lambda: rs.find(np.zeros(shape, np.float32), "NAC", **options)) == path


@pytest.mark.parametrize(("large_score", "iou"), [(2, 0.5), (-1, 0.5), (None, 0.5), (-1, 0)])
def test_large_boxes_that_are_suppressed_cost_no_more_than_others(large_score, iou):
    """The large ones cover all the others, and have the best scores, the worst, or any."""
    rng = np.random.default_rng(0)
    start, scores = rng.uniform(0, 1000, (8000, 2)), rng.random(8000)
    boxes = np.hstack([start, start + 1])

    def comparisons():
        return int(path_of(lambda: rs.nms(boxes, scores, iou=iou)).split()[-2])

    usual = comparisons()
    boxes[1::2] = 0, 0, 1001, 1001
    if large_score:
        scores[1::2] = large_score
    if not iou:  # the first small box would suppress them all before there is a tree
        scores[:800:2] = 3
        boxes[:800:2] += 2000
    assert comparisons() < usual
