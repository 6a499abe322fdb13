"""A detector's boxes as they are: cut out for a second model, whose points then go back to the frame."""

import numpy as np
import pytest
from support.memory import assert_same

import restride as rs

IMAGE = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
LETTERBOX = rs.Resize(8, "opencv-linear", fit="pad")


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", ">f4", "longdouble"])
def test_fractions_round_as_pillows_crop_does(dtype):
    boxes = np.array([(0.5, 1.5, 10.5, 11.5), (-0.5, 2.4, 7.6, 9.49)], dtype)
    wanted = rs.convert(IMAGE, "HWC->NHWC", boxes=[(0, 2, 10, 12), (0, 2, 8, 9)], resize=LETTERBOX)
    assert_same(rs.convert(IMAGE, "HWC->NHWC", boxes=boxes, resize=LETTERBOX), wanted)
    assert_same(rs.convert(IMAGE, "HWC->NHWC", boxes=boxes.T.copy().T[::-1], resize=LETTERBOX), wanted[::-1])


@pytest.mark.parametrize("fit", ["stretch", "pad", "crop", (1, 1, 5, 5)])
def test_an_empty_box_gives_only_border(fit, isa):
    boxes, resize = [(3, 3, 3, 9), (0, 0, 8, 8), (2, 4.6, 9, 5.4)], rs.Resize(8, "pillow-bicubic", fit=fit)
    for fill, border in ((None, 0), (114, 57)):
        batch = rs.convert(IMAGE, "HWC->NCHW", boxes=boxes, resize=resize, fill=fill, normalize=rs.Norm(divide=2))
        assert (batch[::2] == border).all()
        assert_same(batch[1], rs.convert(IMAGE[:8, :8], "HWC->CHW", resize=resize, fill=fill) / np.float32(2))


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex64"])
def test_boxes_of_one_size_need_no_resize(dtype, isa):
    image = IMAGE.astype(dtype)
    tiles = rs.convert(image, "HWC->NHWC", boxes=[(0, 0, 16, 12), (19.7, 10, 36.2, 22)], fill=5)
    assert_same(
        tiles, np.stack([image[:12, :16], np.pad(image[10:, 20:], [(0, 2), (0, 6), (0, 0)], constant_values=5)])
    )


def test_points_go_back_through_each_box():
    boxes = [(10, 20, 26, 28), (100.4, 50, 102, 54), (7, 9, 7, 30)]
    points = np.float32([[(0, 2), (8, 8)]] * 3)
    wanted = [[[10, 20], [26, 32]], [[99, 51], [103, 54]], [[7, 9], [7, 9]]]
    assert LETTERBOX.to_source(points, boxes=boxes).tolist() == wanted
    assert LETTERBOX.to_source(points.reshape(3, 4), boxes=boxes).tolist() == np.reshape(wanted, (3, 4)).tolist()
    assert LETTERBOX.to_source(np.empty((0, 17, 2)), boxes=[]).shape == (0, 17, 2)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, TypeError, "either the source, or the boxes"),
        ({"source_size": 9, "boxes": [0, 0, 1, 1]}, TypeError, "either the source, or the boxes"),
        ({"boxes": [[0, 0, 1, 1]] * 2}, ValueError, r"must be \(2, ..., 2\)"),
        ({"boxes": [2, 0, 1, 1]}, ValueError, "x0 <= x1"),
        ({"boxes": [0, 0, 1, 1], "clip": True}, ValueError, "clip needs"),
    ],
)
def test_bad_ways_back(options, error, message):
    with pytest.raises(error, match=message):
        LETTERBOX.to_source([[1, 1]], **options)
