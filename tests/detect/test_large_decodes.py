"""Threads, Ctrl-C, small stacks, and what a call need not read."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import EMULATED, SANITIZED, detections_oracle
from support.detections import check_decode
from support.memory import PAGE, with_unreadable
from support.plans import texts_of
from support.system import IS_X86_64

import restride as rs
from restride._engine import engine

STRETCH = rs.Resize(640, "opencv-linear")

pytestmark = pytest.mark.usefixtures("three_threads")


def crowd(anchors, extra=0, batch=1):
    """Every anchor passes, with a small box."""
    rng = np.random.default_rng(0)
    return np.float32(rng.random((batch, 5 + extra, anchors)) * np.c_[[640, 640, 30, 30, 0.7, *[1] * extra]] + 0.26)


def test_random_calls_on_threads():
    """Eager settings share out small calls too."""
    before = rs.isa()
    engine.use_isa(before, eager=True)
    try:
        assert sum(len(found) for seed in range(40) for found in check_decode(seed, 30000))
    finally:
        engine.use_isa(before)


def test_large_calls_use_the_pool_and_small_ones_do_not():
    def threads(pattern, outputs, source):
        decode = rs.BoxDecoder("yolov8", STRETCH, classes=outputs[0].shape[1] - 3 - len(outputs))
        (text,) = texts_of(lambda: decode(outputs, source))
        return int(re.search(rf"{pattern}, threads (\d)", text)[1])

    def scores(batch, anchors):
        return [np.broadcast_to(np.zeros(anchors, np.float32), (batch, 84, anchors))]

    masked = [crowd(20, 1) * np.c_[[1, 1, 20, 20, 1, 1]], np.ones((1, 1, 8, 8))]
    assert [threads("images", scores(n, 2100), [(9, 9)] * n) for n in (2, 64)] == [1, 3]
    assert [threads("in place", scores(1, anchors), (9, 9)) for anchors in (2100, 140_000)] == [1, 3]
    assert [threads("masks", masked, (side, side)) for side in (64, 2000)] == [1, 3]


def test_callers_on_several_threads_share_a_decoder():
    outputs = [crowd(3000, 2), np.float32(np.random.default_rng(1).standard_normal((1, 2, 40, 40)))]
    decode = rs.BoxDecoder("yolov8", STRETCH, classes=1, top=50)
    (wanted,) = detections_oracle.decode(decode, [outputs[0].swapaxes(1, 2), outputs[1]], [(640, 640)])
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(lambda _: decode(outputs, (640, 640)), range(9)):
            detections_oracle.assert_agrees(found, wanted, 1)


@pytest.mark.parametrize("rotated", [False, True])
def test_boxes_are_decoded_only_until_enough_stay(rotated):
    decode = rs.BoxDecoder("yolov8", STRETCH, classes=1, rotated=rotated)
    (text,) = texts_of(lambda: decode(crowd(20000, int(rotated)), (640, 640)))
    assert "decoded 1024 of 20000 candidates" in text


@pytest.mark.parametrize(("anchors", "search"), [(700, "lists"), (2100, "a tree")])
def test_both_searches_for_rotated_neighbours(anchors, search):
    y = crowd(anchors, 3)
    y[0, 4:7], y[0, 2, ::50], y[0, 0, 1::50] = y[0, 4:7] * 0.7, 0, np.nan
    decode = rs.BoxDecoder("yolov8", STRETCH, classes=3, rotated=True, iou=0.2, top=None)
    assert search in texts_of(lambda: decode(y, (640, 640)))[0]
    (wanted,) = detections_oracle.decode(decode, [y.swapaxes(1, 2)], [(640, 640)])
    assert anchors / 2 < len(wanted) < anchors * 0.95
    detections_oracle.assert_agrees(decode(y, (640, 640)), wanted, 1)


@pytest.mark.parametrize(("busy_class", "path"), [(None, "planes"), (5, "columns"), (19, "columns")])
def test_planes_are_scanned_if_few_scores_pass(busy_class, path):
    y = crowd(2000, 19)
    y[0, 4:] *= np.random.default_rng(2).random((20, 2000)) < np.where(np.arange(20) == busy_class, 0.7, 0.004)[:, None]
    y[0, 4:] = y[0, 4:].clip(0, 0.9)  # which makes ties between the classes
    decode = rs.BoxDecoder("yolov8", STRETCH, classes=20, iou=1, top=None)
    assert re.findall(r"([a-z]+) of f32", texts_of(lambda: decode(y, (640, 640)))[0]) == [path]
    (wanted,) = detections_oracle.decode(decode, [y.swapaxes(1, 2)], [(640, 640)])
    detections_oracle.assert_agrees(decode(y, (640, 640)), wanted, 1)


def test_only_the_rows_whose_objectness_passes_are_read():
    rows = np.zeros((1, 8, 2 * PAGE // 4), np.float32)
    rows[0, 3, :5], rows[0, 3, -1] = (320, 320, 20, 20, 0.9), 0.5
    unread = (np.arange(8) != 3)[:, None] & (np.arange(rows.shape[2]) > 4)
    decode = rs.BoxDecoder("yolov5", STRETCH, classes=rows.shape[2] - 5)
    assert decode(with_unreadable(rows, unread), (640, 640)).classes.tolist() == [decode.classes - 1]
    assert texts_of(lambda: decode(rows, (640, 640)))[0].startswith("a column of f32")


def test_only_the_prototypes_inside_a_box_are_read():
    prototypes = np.ones((1, 2, 16, PAGE // 4), np.float32)
    outside = ~np.isin(np.arange(16), [7, 8, 9])[:, None]
    y = np.float32([320, 340, 100, 60, 0.9, 1, 1]).reshape(1, 7, 1)
    found = rs.BoxDecoder("yolov8", STRETCH, classes=1)([y, with_unreadable(prototypes, outside)], (640, 640))
    assert found.masks[0].shape == (60, 100)
    assert found.masks[0].all()


SMALL_STACK = """
import threading, numpy as np, restride as rs
y, resize = np.random.default_rng(0).uniform(0.3, 1, (1, 8, 3000)), rs.Resize(64, "linear")
blocked = rs.Tensor.zeros(rs.Layout(y.shape, "float32", "NCA3c"))
rs.convert(y, "NCA", out=blocked)
def work():
    yolo = lambda **options: rs.BoxDecoder("yolov8", resize, normalized=True, iou=0.99, top=None, **options)
    yolo(classes=4)(blocked, (99, 99), tiles=[0, 0, 50, 50])
    yolo(classes=3, rotated=True)(y, (99, 99))
    yolo(classes=2)([y, np.ones((1, 9, 9, 2))], (9, 9))
    rs.BoxDecoder("yolov5", resize, classes=3, normalized=True)(y.swapaxes(1, 2), (9, 9))
    rs.BoxDecoder("rt-detr", resize, classes=8)([y.swapaxes(1, 2), y[:, :4].swapaxes(1, 2)], (9, 9))
    print("done")
try:
    threading.stack_size(32768)
except ValueError:
    threading.stack_size(53248)  # the least that Python 3.14 takes
threading.Thread(target=work).start()
"""


@pytest.mark.skipif(EMULATED or SANITIZED or not IS_X86_64, reason="others need, or insist on, a larger stack")
def test_the_smallest_stack():
    result = subprocess.run([sys.executable, "-c", SMALL_STACK], capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr
