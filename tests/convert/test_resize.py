"""`Resize`, and `convert` with `resize` and `boxes`."""

import itertools
import random

import numpy as np
import pytest
from support import RAGGED, oracle
from support.frames import check_resize, draw_geometry
from support.memory import PAGE, RESULTS, SOURCES, Guarded, assert_same, like, with_unreadable
from support.plans import working_memory

import restride as rs

METHODS = list(oracle.METHODS)
RNG = np.random.default_rng(4)
IMAGE = RNG.integers(0, 256, (9, 12, 3), np.uint8)


def resized(x, size, method, axes="HWC", **options):
    return rs.convert(x, axes, resize=rs.Resize(size, method), **options)


@pytest.mark.parametrize("method", METHODS)
def test_random_jobs(method, isa):
    for seed in range(1000, 1025):
        check_resize(seed, 6000, method)


@pytest.mark.parametrize(
    "method", ["opencv-linear", "opencv-area", "opencv-nearest", "pillow-bicubic", "torch-bilinear", "linear"]
)
@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5])
def test_every_width_around_a_vector_at_each_kind_of_ratio(method, channels, isa):
    ratios = itertools.cycle([0.3, 0.8, 1, 1.3, 2, 2.7, 3, 4, 5.5, 9.1, 20])
    for width, ratio in zip([*range(1, 36), 63, 64, 65, 129, 300], ratios):
        x = RNG.integers(0, 256, (round(17 * min(ratio, 4)), max(round(width * ratio), 1), channels), np.uint8)
        wanted = oracle.METHODS[method](x, (17, width))
        src, out = Guarded(SOURCES, like(x), width % 2, x), Guarded(RESULTS, like(wanted), True)
        resized(src.tensor, (17, width), method, out=out.tensor)
        out.check(wanted)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("shape", "size"), [((1, 3000), (40, 2)), ((3000, 1), (2, 40)), ((1, 1), (70, 900))])
def test_slivers(method, shape, size, isa):
    x = RNG.integers(0, 2, (*shape, 3), np.uint8) * np.uint8(255)
    assert_same(resized(x, size, method), oracle.METHODS[method](x, size))


def test_a_block_whose_sum_float32_cannot_count(isa):
    x = np.full((600, 400, 1), 255, np.uint8)
    x[:300] = 254
    assert_same(resized(x, 1, "opencv-area"), oracle.cv_area(x, (1, 1)))


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((3000, 4000, 1), (1, 1)),
        ((4200, 4096, 1), (1, 2)),
        ((8, 2**20, 1), (1, 1)),  # the largest sum that fits int32 is a little more than this one
        ((9, 2**20, 1), (1, 1)),
        ((2901, 2903, 2), (1, 1)),
    ],
)
def test_white_stays_white_where_opencvs_sum_overflows(shape, size):
    white = np.broadcast_to(np.full(shape[1:], 255, np.uint8), shape)
    assert np.unique(resized(white, size, "opencv-area")).tolist() == [255]


def test_the_mean_of_a_block_too_large_for_int32():
    rows = np.uint8([[[255, 40, 200]], [[251, 60, 180]]] * 1500)
    x = np.broadcast_to(rows, (3000, 4000, 3))
    assert resized(x, 1, "opencv-area").tolist() == [[[253, 50, 190]]]


@pytest.mark.parametrize(
    ("row", "width", "method", "wanted"),
    [
        ([0, 0, 0, 240, 0, 0, 0, 0], 2, "opencv-linear", [0, 0]),
        ([0, 0, 0, 240, 0, 0, 0, 0], 2, "pillow-bilinear", [43, 26]),
        ([0, 0, 0, 240, 0, 0, 0, 0], 2, "opencv-area", [60, 0]),
        *[([0, 120], 4, method, [0, 30, 90, 120]) for method in ("opencv-linear", "pillow-bilinear", "linear")],
        ([10, 203], 5, "opencv-linear", [10, 29, 107, 184, 203]),
    ],
)
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_each_library_has_its_own_bytes_everywhere(row, width, method, wanted, channels, isa):
    x = np.repeat(np.uint8(row)[None, :, None], channels, 2)
    assert resized(x, (1, width), method)[0].T.tolist() == [wanted] * channels


def test_boxes_map_back_with_the_letterboxs_own_rounding():
    letterbox = rs.Resize(8, "opencv-linear", fit="pad")
    assert_same(letterbox.to_source([[0, 2, 8, 5]], (11, 32)), np.float32([[0, 0, 32, 11]]))


def test_a_negative_corner_does_not_wrap_round():
    x = np.arange(1, 10, dtype=np.uint8).reshape(3, 3)
    got = resized(x, 3, "opencv-linear", "HW->NHW", boxes=[(-1, -1, 2, 2)])
    assert got.tolist() == [[[0, 0, 0], [0, 1, 2], [0, 4, 5]]]


def test_place_and_to_source():
    r = random.Random(0)
    for _ in range(2000):
        size, resize = draw_geometry(r, "linear", 3000)
        x0, y0, x1, y1 = oracle.place(resize, size)
        assert resize.place(size) == (x0, y0, x1, y1)
        points = RNG.uniform(-50, 3000, (2, 3, 4))
        gains = np.float32([(x1 - x0) / size[1], (y1 - y0) / size[0]] * 2)
        wanted = ((np.float32(points) - np.float32([x0, y0] * 2)) / gains).clip(0, np.float32(size[::-1] * 2))
        assert_same(resize.to_source(points, size), wanted)


def test_to_source_keeps_a_nan_and_changes_no_point_in_place():
    points = np.float32([[np.nan, -np.inf], [np.inf, 3]])
    for given in (points, points.astype(">f4"), np.asfortranarray(points)):
        assert np.array_equal(rs.Resize(4, "linear").to_source(given, (8, 12)), [[np.nan, 0], [12, 6]], equal_nan=True)
        assert given[1].tolist() == [np.inf, 3]


def test_anchors_differ_by_a_pixel():
    starts = [
        rs.Resize(224, "linear", fit="crop", edge=256, anchor=a).place((256, 455))[0]
        for a in ("center", "center-even", "top-left")
    ]
    assert starts == [-115, -116, 0]


def test_is_a_value():
    resize = rs.Resize(np.int32(5), "linear", fit=np.array([1, 2, 3, 4]))
    assert (resize.size, resize.fit, resize.edge, resize.anchor) == ((5, 5), (1, 2, 3, 4), None, "center")
    assert {resize: 1}[rs.Resize([5, 5], "linear", fit=(1, 2, 3, 4))]
    with pytest.raises(AttributeError, match="immutable"):
        resize.size = 4


@pytest.mark.parametrize(
    "boxes",
    [
        [[1, 2, 7, 9]],
        np.float16([[1, 2, 7, 9]]),
        np.uint64([[1, 2, 7, 9, 0]])[:, :4],
        rs.Tensor(np.int8([[1, 2, 7, 9]])),
    ],
)
def test_forms_of_boxes(boxes):
    assert_same(resized(IMAGE, 4, "pillow-box", "HWC->NHWC", boxes=boxes)[0], resized(IMAGE[2:9, 1:7], 4, "pillow-box"))


@pytest.mark.parametrize("boxes", [[], np.array([]), np.empty((0, 4))])
def test_no_boxes(boxes):
    assert resized(IMAGE, 4, "linear", "HWC->NCHW", boxes=boxes).shape == (0, 3, 4, 4)
    assert resized(IMAGE, 1, "linear", "HWC->NC", boxes=boxes, pad={"N": (0, 1)}, fill=7).tolist() == [[7] * 3]


def test_a_huge_box_costs_only_its_taps():
    got = resized(IMAGE, 2, "opencv-nearest", "HWC->NHWC", boxes=[(-(2**19), -(2**19), 2**19, 2**19)], fill=5)
    assert got.tolist() == [[[[5] * 3] * 2, [[5] * 3, IMAGE[0, 0].tolist()]]]


def test_a_side_of_one_may_be_dropped():
    assert_same(resized(IMAGE, (1, 5), "opencv-area", "HWC->CW"), resized(IMAGE, (1, 5), "opencv-area")[0].T)
    missed = rs.Resize((1, 2), "opencv-area", fit=(0, 1, 2, 2))
    assert rs.convert(IMAGE[..., 0], "HW->W", resize=missed, fill=3).tolist() == [3, 3]


def test_quantized_logits_are_resized_and_then_dequantized():
    quant = rs.Quant([0.5, 1, 2], [1, 2, 3], "C")
    got = resized(rs.Tensor(IMAGE, "HWC", quant=quant), (20, 7), "linear")
    assert_same(got, (oracle.float_bilinear(IMAGE, (20, 7)) - np.float32([1, 2, 3])) * np.float32([0.5, 1, 2]))


def test_a_quantized_result_may_have_a_scale_for_each_row_or_box():
    for axis, count in (("N", 2), ("H", 50), ("W", 300)):
        quant, options = rs.Quant(np.linspace(1, 3, count), axis=axis), {"boxes": [(0, 0, 5, 9), (1, 1, 9, 4)]}
        letterbox = {"resize": rs.Resize((50, 300), "opencv-linear", fit="pad"), "fill": 99, **options}
        wanted = rs.convert(rs.convert(IMAGE, "HWC->NHWC", **letterbox), "NHWC", quantize=quant, dtype="int8")
        assert_same(rs.convert(IMAGE, "HWC->NHWC", **letterbox, quantize=quant, dtype="int8"), wanted)


@pytest.mark.parametrize("method", ["opencv-linear", "pillow-lanczos"])
def test_in_place(method):
    x = RNG.integers(0, 256, (90, 120, 3), np.uint8)
    wanted = oracle.METHODS[method](x[:40, :50], (90, 120))
    assert_same(resized(x[:40, :50], (90, 120), method, out=x), wanted)


@pytest.mark.parametrize("method", ["opencv-linear", "opencv-nearest", "pillow-nearest", "linear"])
@pytest.mark.parametrize("height", [7, 20, 30])
def test_rows_without_weight_are_not_read(method, height, isa):
    x, size = RNG.integers(0, 256, (90, PAGE, 1), np.uint8), (height, 50)
    weighs = oracle.METHODS[method](np.eye(90, dtype=np.uint8)[..., None] * np.uint8(255), (height, 90)).any((0, 2))
    assert_same(resized(with_unreadable(x, ~weighs[:, None, None]), size, method), oracle.METHODS[method](x, size))


@pytest.mark.parametrize("method", ["opencv-linear", "opencv-area", "pillow-lanczos", "torch-bicubic", "linear"])
def test_what_a_crop_cuts_off_is_not_read(method, isa):
    x = RNG.integers(0, 256, (100, 3 * PAGE, 1), np.uint8)
    rows, columns = np.ogrid[:100, : 3 * PAGE]
    cut_off = (abs(rows - 50) > 17) | (columns // PAGE != 1)
    resize = rs.Resize((10, PAGE // 3), method, fit=(-PAGE // 2 - 50, -20, PAGE - 50, 30))
    assert_same(rs.convert(with_unreadable(x, cut_off[..., None]), "HWC", resize=resize), oracle.resized(x, resize)[0])


@pytest.mark.parametrize("method", ["opencv-linear", "opencv-area", "pillow-lanczos", "pillow12-bicubic", "linear"])
def test_working_memory_does_not_follow_the_height(method):
    def memory(height):
        x = np.broadcast_to(np.zeros((2000, 3), np.uint8), (height, 2000, 3))
        rs.set_num_threads(1)
        resize = rs.Resize((100, 640), method, fit=(0, 0, 640, height // 2))
        return working_memory(lambda: rs.convert(x, "HWC->CHW", resize=resize))

    assert memory(120_000) == memory(12_000) < 1_000_000


@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        ({"method": "bilinear"}, ValueError, '"opencv-linear".*"torch-bicubic".*Ultralytics'),
        ({"method": 1}, TypeError, "opencv-linear"),
        ({"size": (4, 4, 3)}, ValueError, r"\(height, width\)"),
        ({"size": (0, 4)}, ValueError, "from 1 to"),
        ({"size": 2**20 + 1}, ValueError, "1048576"),
        ({"size": 2.5}, TypeError, "size"),
        ({"fit": "letterbox"}, ValueError, '"pad"'),
        ({"fit": (0, 0, 0, 4)}, ValueError, "from 1 to"),
        ({"fit": (0, 0, 4)}, ValueError, "x0, y0, x1, y1"),
        ({"fit": (0, 0, 2**20 + 1, 4)}, ValueError, "1048576"),
        ({"edge": 4}, ValueError, 'fit="crop"'),
        ({"fit": "crop", "edge": 0}, ValueError, "at least 1"),
        ({"anchor": "centre"}, ValueError, '"center"'),
    ],
)
def test_refuses_arguments(arguments, error, text):
    with pytest.raises(error, match=text):
        rs.Resize(**{"size": 4, "method": "linear", **arguments})


def endless(*shape):
    return np.broadcast_to(np.uint8(1), shape)


@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        ({"resize": (4, 4)}, TypeError, "Resize"),
        ({"src": np.float32(IMAGE)}, TypeError, 'float32.*"opencv-linear" reads only uint8.*"linear"'),
        ({"src": np.complex64(IMAGE), "resize": rs.Resize(4, "linear")}, TypeError, "nearest"),
        ({"axes": "ABC->NABC"}, ValueError, "named H and W"),
        ({"axes": None}, ValueError, "no letters"),
        ({"src": IMAGE[:0]}, ValueError, "from 1 to"),
        ({"src": endless(2**20 + 1, 1, 3)}, ValueError, "1048576"),
        ({"src": endless(2**20, 1, 3), "resize": rs.Resize(4, "linear", fit="crop")}, ValueError, "4194304 x 4"),
        ({"resize": rs.Resize((4, 5), "opencv-linear")}, ValueError, r"result has shape \(1, 4, 5, 3\)"),
        ({"dequantize": rs.Quant([1] * 9, axis="H")}, ValueError, "dequantize first"),
        ({"boxes": [(0, 0, 1, 1), (0, 0, 2, 1)], "resize": None}, ValueError, "needs resize"),
        ({"boxes": [(0, 0, 1, 1)], "axes": "HWC", "out": None}, ValueError, '"HWC->NHWC"'),
        ({"boxes": [(0, 0, 1, 1)], "src": endless(2, 4, 4, 3), "axes": "NHWC"}, ValueError, "N is not 1"),
        ({"boxes": [(0, 0, 1, 1)] * 2}, ValueError, r"result has shape \(2, 4, 4, 3\)"),
        ({"boxes": (0, 0, 1)}, ValueError, r"\(K, 4\)"),
        pytest.param({"boxes": [(0, 0, 1, 1), (0, 0)]}, ValueError, "different lengths", marks=RAGGED),
        ({"boxes": [("0",) * 4]}, TypeError, "real numbers"),
        ({"boxes": [(0, 0, 1, 1), (0, 2.2, 1, 2)]}, ValueError, r"boxes\[1\] is \[0.0, 2.2, 1.0, 2.0\].*y0 <= y1"),
        ({"boxes": [(0, 0, np.nan, 2)]}, ValueError, r"boxes\[0\].*finite"),
        ({"boxes": [(0, 0, np.inf, 2)]}, ValueError, r"boxes\[0\].*finite"),
        ({"boxes": [(3, 0, 2, 2)]}, ValueError, r"boxes\[0\].*x0 <= x1"),
        ({"boxes": [(0, 0, 2**20 + 1, 2)]}, ValueError, r"boxes\[0\].*1048576"),
    ],
)
def test_refuses_before_writing(arguments, error, text):
    out = np.zeros((1, 4, 4, 3), np.uint8)
    with pytest.raises(error, match=text):
        rs.convert(
            **{"src": IMAGE, "axes": "HWC->NHWC", "resize": rs.Resize(4, "opencv-linear"), "out": out, **arguments}
        )
    assert not out.any()


@pytest.mark.parametrize(("points", "error"), [([1, 2, 3], ValueError), (1, ValueError), (["1", "2"], TypeError)])
def test_to_source_refuses(points, error):
    with pytest.raises(error, match="points"):
        rs.Resize(4, "linear").to_source(points, (9, 9))


def test_quantized_boxes_are_not_taken_for_pixels():
    image, stored, resize = np.zeros((9, 9), np.uint8), np.uint8([[0, 0, 4, 4]]), rs.Resize(2, "opencv-linear")
    assert rs.convert(image, "HW->NHW", boxes=rs.Tensor(stored), resize=resize).shape == (1, 2, 2)
    with pytest.raises(TypeError, match="boxes is a quantized Tensor"):
        rs.convert(image, "HW->NHW", boxes=rs.Tensor(stored, quant=rs.Quant(2)), resize=resize)
