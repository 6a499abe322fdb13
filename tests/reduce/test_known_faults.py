"""Faults that people hit in code of their own, each on a small input."""

import numpy as np
import pytest

import restride as rs

pytestmark = pytest.mark.usefixtures("isa")
NAN = np.nan


@pytest.mark.parametrize(("above", "wanted"), [(0.252, [3, 4]), (0.25, [3, 4]), (0.999, []), (-0.001, [0, 1, 2, 3, 4])])
def test_a_threshold_is_not_rounded_to_a_stored_integer(above, wanted):
    x = np.int8([-128, -65, -64, -63, 127])
    assert rs.find(x, "C", above=above, dequantize=rs.Quant(1 / 256, -128))[1]["C"].tolist() == wanted


def test_a_threshold_is_a_float32():
    assert rs.find(np.float32([0.1]), "C", above=0.1)[0].size == 0  # as a double, it is less than the element


def test_the_top_is_not_found_by_negating_or_by_reversing_a_sort():
    assert rs.find(np.uint8([0, 200, 7, 200, 7]), "C", top=3)[1]["C"].tolist() == [1, 3, 2]


@pytest.mark.parametrize(
    ("row", "wanted"), [([1, NAN, 3, 2], 2), ([NAN, 1, 3, 2], 2), ([NAN, -np.inf], 1), ([NAN, NAN], 0), ([-0.0, 0], 0)]
)
def test_argmax_does_not_depend_on_where_a_nan_lies(row, wanted):
    assert rs.argmax(np.float32(row), "C", over="C") == wanted
    planes = np.tile(np.float32(row)[:, None, None], (1, 2, 40))
    assert (rs.argmax(planes, "CHW", over="C") == wanted).all()
    assert (rs.argmax(planes, "CHW", over="C", resize=rs.Resize((2, 40), "linear")) == wanted).all()


def test_only_a_threshold_drops_nan():
    x = np.float32([NAN, -np.inf, 1])
    assert rs.find(x, "C", top=5)[1]["C"].tolist() == [2, 1, 0]
    assert rs.find(x, "C", above=-np.inf)[1]["C"].tolist() == [2]


def test_stored_integers_are_not_compared_across_scales():
    x = rs.Tensor(np.int8([[100], [10], [127]]), "CA", quant=rs.Quant([0.01, 0.5, 0], [0, 0, 0], "C"))
    assert rs.argmax(x, over="C").tolist() == [1]


def test_the_spare_channels_of_a_block_are_no_candidates():
    x = rs.Tensor(np.full(2 * 100 * 16, 127, np.int8), rs.Layout((21, 100), "int8", "CW16c"))
    rs.convert(np.full((21, 100), -5, np.int8), "CW", out=x)
    assert not rs.argmax(x, over="C").any()
    assert not len(rs.find(x, above=0)[0])
    assert not len(rs.find(x, max_over="C", above=0)[0])


def test_a_class_that_overflows_between_its_corners_is_not_ruled_out():
    x = np.float32([[[1e37, 1e37, 1e37]], [[-3.4e38, 9e36, -1]]])
    resize = rs.Resize((1, 6), "linear")
    assert rs.argmax(x, "CHW->W", over="C", resize=resize).tolist() == [0, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("boxes", "iou"),
    [
        ([[0, 0, 4, 4], [2, 0, 6, 4]], 0.4),  # which adding 1 to each side would make 0.43
        ([[5, 5, 5, 5], [50, 50, 50, 50]], 0.4),
        ([[4, 4, 0, 0], [4, 4, 0, 0]], 0),
        ([[0, 0, 4, NAN], [0, 0, 4, 4]], 0),
        ([[0, 0, 5, 1], [0, 0, 3, 1]], 0.6),  # exactly float32(0.6), which is above the double
        ([[0, 0, 4, 4], [0, 0, 4, 4]], 1),
    ],
)
def test_both_boxes_stay(boxes, iou):
    assert rs.nms(boxes, [0.9, 0.8], iou=iou).tolist() == [0, 1]


def test_a_box_that_goes_suppresses_no_other():
    assert rs.nms([[0, 0, 4, 1], [1, 0, 5, 1], [2, 0, 6, 1]], [3, 2, 1], iou=0.5).tolist() == [0, 2]


def test_top_caps_results_and_not_candidates():
    assert rs.nms([[0, 0, 1, 1]] * 3 + [[5, 5, 6, 6]] * 2, [5, 4, 3, 2, 1], iou=0.5, top=2).tolist() == [0, 3]


def test_classes_are_not_told_apart_as_floats():
    for classes, kept in (([2**53, 2**53 + 1], 2), ([0.0, -0.0], 1)):
        assert len(rs.nms([[0, 0, 1, 1]] * 2, [1, 1], iou=0.5, classes=classes)) == kept


def test_top_counts_for_each_image_of_a_batch():
    logits = np.float32([[1, 3, 2], [9, 7, 8]])
    for values, at in (rs.find(logits, "NC", top=2), rs.find(logits.T, "CN", top=2)):
        assert (values.tolist(), at["N"].tolist(), at["C"].tolist()) == ([3, 2, 9, 8], [0, 0, 1, 1], [1, 2, 0, 2])
    assert rs.find(logits, "NC", above=2.5, top=2)[0].tolist() == [3, 9, 8]
    assert rs.find(logits, "NC", max_over="N", top=2)[0].tolist() == [9, 8]
    assert rs.find(logits, "AC", top=2)[0].tolist() == [9, 8]
