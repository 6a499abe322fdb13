"""Faults that people hit in code of their own, each on a small input."""

import re

import numpy as np
import pytest
from support.memory import assert_same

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
        ([[4, 4, 0, 0], [0, 0, 4, 4]], 0),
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


@pytest.mark.parametrize(("dtype", "zero_point"), [("uint8", 0), ("int8", -128)])
@pytest.mark.parametrize("options", [{}, {"max_over": "C"}, {"top": 2}])
def test_a_probability_is_not_compared_with_stored_bytes(dtype, zero_point, options):
    x = (np.array([[2], [200]]) + zero_point).astype(dtype)
    for src in (x, rs.Tensor(x, "AC")):
        with pytest.raises(ValueError, match=r"dequantize=Quant\(scale, zero_point\).*a whole number"):
            rs.find(src, "AC", above=0.25, **options)
    for advised in ({"above": 0.25, "dequantize": rs.Quant(1 / 255, zero_point)}, {"above": 63 + zero_point}):
        assert rs.find(x, "AC", **advised, **options)[1]["A"].tolist() == [1]


def test_thresholds_that_suit_stored_bytes():
    x = np.uint8([0, 1, 2])
    assert [len(rs.find(x, "C", above=above)[0]) for above in (-0.5, 0, 1, 1.5)] == [3, 2, 1, 1]
    assert rs.find(x > 1, "C", above=0.5)[1]["C"].tolist() == [2]


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "uint64", "float64", ">i4", ">i8", ">f8"])
def test_take_does_not_round_what_float32_cannot_hold(dtype):
    x = (123456789 + np.arange(120).reshape(3, 40)).astype(dtype)
    native = x.astype(x.dtype.newbyteorder("="))
    assert_same(rs.take(x, "AC->KC", {"A": [2, 0]}), native[[2, 0]])
    assert_same(rs.take(x, "AC->KA", {"C": range(40)}), native.T.copy())


def test_take_gives_float32_of_all_else():
    assert_same(rs.take(np.int32([8]), "A->K", {"A": [0]}, dequantize=rs.Quant(0.5)), np.float32([4]))
    for dtype in ("bool", "int8", "uint16", "float16", ">f4"):
        assert_same(rs.take(np.ones(1, dtype), "A->K", {"A": [0]}), np.float32([1]))


def test_boxes_with_a_size_in_place_of_a_corner_are_refused():
    b, scores = np.float32([[100, 100, 40, 40], [102, 100, 40, 40], [10, 300, 40, 40], [5, 5, 40, 40]]), [4, 3, 2, 1]
    with pytest.raises(ValueError, match=r"3 of the 4 .*\(x0, y0, x1, y1\).*\(x, y, w, h\)") as refusal:
        rs.nms(b, scores, iou=0.5)
    cures = re.findall(r"np\.hstack\(.*?\)", str(refusal.value))
    assert [rs.nms(eval(cure, {"np": np, "b": b}), scores, iou=0.5).tolist() for cure in cures] == [[0, 2, 3]] * 2


@pytest.mark.parametrize(("inverted", "others"), [(1, 0), (2, 2)])
def test_a_few_inverted_boxes_are_kept(inverted, others):
    boxes = [[4, 4, 0, 0]] * inverted + [[0, 0, 4, 4]] * others
    assert len(rs.nms(boxes, np.ones(len(boxes)), iou=0.5)) == inverted + (others > 0)


@pytest.mark.parametrize("quant", [None, rs.Quant(0.5, 100)])
def test_a_border_does_not_win_over_negative_scores(quant):
    x = np.array([[-9, -9], [-9, -1], [-2, -9]], np.int8 if quant else np.float32)
    options = {"resize": rs.Resize((6, 4), "linear", fit=(1, 2, 3, 5)), "dequantize": quant}
    assert rs.argmax(x, "HW", over="H", **options).tolist() == [0, 4, 3, 0]
    assert rs.argmax(x, "HW", over="W", **options).tolist() == [0, 0, 1, 2, 1, 0]
