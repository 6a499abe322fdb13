"""Every set of kernels gives the oracle's detections, and every CPU the same bits."""

import hashlib
import random

import numpy as np
import pytest
from support import EMULATED, detections_oracle
from support.detections import FORMATS, check_decode, check_model, draw_model
from support.memory import assert_same

import restride as rs

STRETCH = rs.Resize(64, "opencv-linear")


@pytest.mark.parametrize("format", FORMATS)
def test_random_calls(isa, format):
    """Each set has seeds of its own, since all share the code around their kernels."""
    first, count = sum(isa.encode()) * 1000, (20 if format in detections_oracle.YOLO else 8) // (2 if EMULATED else 1)
    found = 0
    for seed in range(first, first + 10 * count):  # a few calls may all find nothing, which shows little
        found += sum(map(len, check_decode(seed, 10000, format)))
        if found and seed >= first + count - 1:
            break
    assert found


# Recorded on x86-64, from results that agreed with the oracle. They change only if the arithmetic or the models do.
DIGESTS = {
    "yolov8": "ebfec2cf73a8a92c",
    "yolov5": "6656407ca1d8c214",
    "end-to-end": "be6d75a8f66266b4",
    "yolox": "21ddd19e40442a92",
    "dfl": "9c621b15b9c1134e",
    "scrfd": "ba39bc03282899e4",
    "mediapipe": "57915e253578b1de",
    "rt-detr": "43af36a9cf92627d",
    "detr": "1b2b77bce0f9f91d",
}


@pytest.mark.parametrize("format", FORMATS)
def test_the_same_bits_everywhere(isa, format):
    digest = hashlib.sha256()
    for seed in range(24 if format == "yolov8" else 6):
        model = draw_model(random.Random(seed), 4000, format)
        decoder = rs.BoxDecoder(format, model.resize, **model.options)
        given = list(model.outputs)
        if format == "yolov8":
            given[0] = given[0].swapaxes(1, 2)
        for found in check_model(model, decoder, given, model.outputs):
            arrays = [getattr(found, name) for name in detections_oracle.ARRAYS] + (found.masks or [])
            digest.update(b"".join(array.tobytes() for array in arrays if array is not None))
    assert digest.hexdigest()[:16] == DIGESTS[format]


def test_exp_over_its_whole_range():
    """The sigmoid shows it, down to the least float."""
    logits = np.float32([np.inf, 1e30, 1000, *np.linspace(20, -103, 3000), -104, -1000, -np.inf, np.nan])
    decode = rs.BoxDecoder("rt-detr", STRETCH, classes=1, above=0, top=None)
    scores = decode([logits.reshape(1, -1, 1), np.ones((1, len(logits), 4))], (9, 9)).scores
    wanted = 1 / (1 + np.exp(-np.float64(logits[:-4])))
    assert np.allclose(scores, wanted, rtol=6.1e-8, atol=1e-45)


def test_sin_and_cos_all_round():
    angles = np.float32([*np.linspace(-7, 7, 2001), *np.geomspace(1e-30, 1e7, 500)])
    rows = np.ones((1, len(angles), 7), np.float32) * np.float32([0, 0, 200, 0, 1, 0, 0])
    rows[0, :, 6] = angles
    found = rs.BoxDecoder("end-to-end", STRETCH, classes=1, rotated=True, top=None)(rows, (64, 64))
    wanted = 100 * np.stack([np.cos(np.float64(angles)), np.sin(np.float64(angles))], 1)
    assert np.allclose(found.corners[:, 0], wanted, rtol=6.1e-8, atol=1e-7)


@pytest.mark.parametrize("above", [0, 1e-30, 0.25, 0.5, 0.9, 0.9999999, 1])
def test_a_logit_passes_just_if_its_score_is_above(above):
    with np.errstate(divide="ignore"):
        edge = np.clip(np.log(above) - np.log1p(-above), -103.972, 30)
    logits = np.float32(edge + np.linspace(1, -1, 201) * np.geomspace(1e-7, 1, 8)[:, None]).reshape(1, -1, 1)
    outputs = [logits, np.ones((1, logits.size, 4))]
    every = rs.BoxDecoder("rt-detr", STRETCH, classes=1, above=0, top=None)(outputs, (9, 9)).scores
    passed = rs.BoxDecoder("rt-detr", STRETCH, classes=1, above=above, top=None)(outputs, (9, 9)).scores
    assert_same(passed, every[every > np.float32(above)])
    assert 0 < len(passed) < logits.size or above == 1


@pytest.mark.parametrize(("dtype", "quant"), [("float32", None), ("int8", rs.Quant(0.5, 9))])
def test_a_low_threshold_still_holds_among_the_top(isa, dtype, quant):
    logits = np.float32([-30, -8, np.nan if quant is None else -30, -6.5, 2, -7]).reshape(1, 2, 3)
    outputs = [logits if quant is None else quant.quantize(logits, dtype), np.ones((1, 2, 4))]
    decode = rs.BoxDecoder("rt-detr", STRETCH, classes=3, above=0.001, top=6, dequantize=[quant, None])
    assert decode(outputs, (9, 9)).classes.tolist() == [1, 0]


@pytest.mark.parametrize("format", ["end-to-end", "rt-detr"])
def test_a_box_that_is_not_finite_leaves_its_place_among_the_top(isa, format):
    scores, boxes = np.linspace(0.9, 0.3, 50).reshape(1, -1, 1), np.tile([0.0, 0, 9, 9], (1, 50, 1))
    boxes[0, :40:2, 1], boxes[0, 1:30:2, 2] = np.nan, np.inf
    outputs = [scores, boxes] if format == "rt-detr" else [np.dstack([boxes, scores, 0 * scores])]
    decode = rs.BoxDecoder(format, STRETCH, classes=1, top=8)
    (wanted,) = detections_oracle.decode(decode, [np.float32(x) for x in outputs], [(64, 64)])
    assert len(wanted) == 8
    detections_oracle.assert_agrees(decode(outputs, (64, 64)), wanted, 1)


@pytest.mark.parametrize("block", [3, 16, 128])
@pytest.mark.parametrize("format", ["yolov8", "yolov5"])
@pytest.mark.parametrize(("dtype", "quant"), [("float32", None), ("int16", rs.Quant(1 / 32, 3))])
def test_scores_that_begin_inside_a_block(isa, format, block, dtype, quant):
    rng, decode = np.random.default_rng(block), rs.BoxDecoder(format, STRETCH, classes=20, above=0.9, iou=1)
    rows = np.dstack([rng.integers(5, 60, (1, 99, 4)), rng.integers(33, size=(1, 99, 20 + (format == "yolov5"))) / 32])
    blocked = rs.Tensor.zeros(rs.Layout(rows.shape, dtype, f"NAC{block}c"), quant=quant)
    rs.convert(rows, "NAC", out=blocked)
    (wanted,) = detections_oracle.decode(decode, [np.float32(rows)], [(64, 64)])
    assert len(wanted) > 5
    detections_oracle.assert_agrees(decode(blocked, (64, 64)), wanted, 1)


def test_a_rotated_box_that_goes_still_suppresses():
    rows = np.float32([[[x, 30, 20, 20, score, 0] for x, score in ((20, 0.9), (23, 0.8), (26, 0.7), (40, 0.6))]])
    found = rs.BoxDecoder("yolov8", STRETCH, classes=1, rotated=True)(rows, (64, 64))
    assert found.scores.tolist() == pytest.approx([0.9, 0.6])


def test_one_images_boxes_do_not_suppress_anothers():
    y = np.tile(np.float32([[32], [32], [16], [16], [0.9]]), (3, 1, 2))
    found = rs.BoxDecoder("yolov8", STRETCH, classes=1)(y, [(64, 64), (128, 64), np.zeros((64, 32, 3))])
    assert [part.boxes.tolist() for part in found] == [[[24, 24, 40, 40]], [[24, 48, 40, 80]], [[12, 24, 20, 40]]]


def test_an_object_across_tiles_is_found_once():
    rows = np.float32([[[40, 10, 64, 30, 0.6, 0]], [[0, 10, 35, 30, 0.9, 0]]])
    decode = rs.BoxDecoder("end-to-end", STRETCH, classes=1)
    found = decode(rows, (64, 112), tiles=[(0, 0, 64, 64), (48, 0, 112, 64)])
    assert (found.boxes.tolist(), found.scores.tolist()) == ([[40, 10, 83, 30]], [np.float32(0.9)])


def test_maps_are_nchw_if_both_orders_fit():
    """With 64 classes and 64 by 64 cells, only letters can tell."""
    bins, scores = np.zeros((2, 1, 64, 64, 64), np.float32)
    scores[0, 1, 2, 3] = 0.9
    decode = rs.BoxDecoder("dfl", STRETCH, classes=64)
    assert decode([bins, scores], (64, 64)).classes.tolist() == [1]
    assert decode([rs.Tensor(x, "NHWC") for x in (bins, scores)], (64, 64)).classes.tolist() == [3]
