"""`multiple`, `upscale`, and the way back."""

import pickle
import random

import numpy as np
import pytest
from support import oracle
from support.memory import assert_same

import restride as rs

YOLO = rs.Resize(640, "opencv-linear", fit="pad")
IMAGE = np.random.default_rng(0).integers(0, 256, (20, 33, 3), np.uint8)


def pad(size=640, **options):
    return rs.Resize(size, "opencv-linear", fit="pad", **options)


@pytest.mark.parametrize(
    ("options", "source", "size", "box"),
    [
        ({}, (1080, 1920), (640, 640), (0, 140, 640, 500)),
        ({"multiple": 32}, (1080, 1920), (384, 640), (0, 12, 640, 372)),
        ({"multiple": 1}, (1920, 1080), (640, 360), (0, 0, 360, 640)),
        ({"multiple": 1000}, (1080, 1920), (640, 640), (0, 140, 640, 500)),
        ({"size": 650, "multiple": 32}, (1080, 1920), (394, 650), (0, 14, 650, 380)),
        ({"upscale": False}, (100, 201), (640, 640), (219, 270, 420, 370)),
        ({"upscale": False}, (1080, 1920), (640, 640), (0, 140, 640, 500)),
        ({"upscale": False, "multiple": 32, "anchor": "top-left"}, (100, 201), (128, 224), (0, 0, 201, 100)),
    ],
)
def test_sizes_and_places(options, source, size, box):
    resize = pad(**options)
    assert (resize.result_size(source), resize.place(source)) == (size, box)
    assert rs.convert(np.zeros(source, np.uint8), "HW", resize=resize).shape == size
    assert pickle.loads(pickle.dumps(resize)) == eval(repr(resize), vars(rs)) == resize
    assert (resize == YOLO) == (not options)


def test_the_pixels_are_those_of_the_same_box():
    r = random.Random(0)
    for _ in range(40):
        resize = pad((r.randint(1, 70), r.randint(1, 70)), multiple=r.choice([1, 8, 32]), upscale=r.random() < 0.5)
        boxed = rs.Resize(resize.result_size((20, 33)), "opencv-linear", fit=resize.place((20, 33)))
        assert_same(rs.convert(IMAGE, "HWC", resize=resize, fill=114), oracle.resized(IMAGE, boxed, 114)[0])


def test_argmax_takes_the_same_canvas():
    resize = rs.Resize(64, "linear", fit="pad", multiple=8)
    assert rs.argmax(IMAGE, "HWC", over="C", resize=resize).shape == resize.result_size((20, 33)) == (40, 64)


def test_small_boxes_keep_their_size():
    batch = rs.convert(IMAGE, "HWC->NHWC", resize=pad(8, upscale=False), boxes=[(1, 2, 5, 4)])
    assert_same(batch[0], np.pad(IMAGE[2:4, 1:5], [(3, 3), (2, 2), (0, 0)]))


def test_the_repr_leaves_out_defaults():
    assert repr(YOLO) == "Resize(size=(640, 640), method='opencv-linear', fit='pad')"


def test_a_box_at_the_edge_need_not_be_clipped():
    box = [-10, 130, 50, 200]
    assert YOLO.to_source(box, (1080, 1920), clip=False).tolist() == [-30, -30, 150, 180]
    assert YOLO.to_source(box, (1080, 1920)).tolist() == [0, 0, 150, 180]


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: pad(multiple=0), ValueError, "at least 1"),
        (lambda: pad(multiple=1.5), TypeError, "integer"),
        (lambda: pad(upscale="no"), TypeError, "True or False"),
        (lambda: rs.Resize(8, "linear", multiple=2), ValueError, 'needs fit="pad"'),
        (lambda: rs.Resize(8, "linear", fit="crop", upscale=False), ValueError, 'needs fit="pad"'),
        (lambda: rs.convert(IMAGE, "HWC->NHWC", resize=pad(multiple=2), boxes=[]), ValueError, "with multiple"),
        (lambda: YOLO.to_source([1, 2], 9, clip=(0, 9)), TypeError, "True or False"),
        (lambda: YOLO.to_source(rs.Tensor(np.int8([1, 2]), quant=rs.Quant(2)), 9), TypeError, "quantized"),
        (
            lambda: rs.convert(
                IMAGE, "HWC->NHWC", resize=rs.Resize(99, "linear", fit="crop"), boxes=[(0, 0, 1, 1), (0, 0, 1, 99999)]
            ),
            ValueError,
            r"boxes\[1\] is \[0, 0, 1, 99999\]",
        ),
    ],
)
def test_refuses(call, error, text):
    with pytest.raises(error, match=text):
        call()
