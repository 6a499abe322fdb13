"""convert(warp=) against the NumPy oracle. test_kernels.py adds random jobs, with every layout, source and step."""

import numpy as np
import pytest
from support import oracle
from support.memory import PAGE, RESULTS, SOURCES, Guarded, assert_same, like, with_unreadable
from support.system import sparse_memory
from support.warp_oracle import warped
from support.warps import METHODS, turned

import restride as rs

LINEAR, CUBIC = METHODS
BORDERS = ["fill", "edge"]
SHIFT = [[1, 0, 0.5], [0, 1, 0]]
IMAGE = np.random.default_rng(0).integers(0, 256, (90, 130, 3), np.uint8)


def projective(matrix, last=(0, 0, 1)):
    return np.vstack([matrix, last])


def check(image, warp, fill=None):
    """At both ends of an arena, so that a load or a store beyond either end faults."""
    wanted = warped(image[None], warp, fill or 0)
    for at_end in (False, True):
        src, out = Guarded(SOURCES, like(image), at_end, image), Guarded(RESULTS, like(wanted), at_end)
        rs.convert(src.tensor, "HWC->NHWC", warp=warp, fill=fill, out=out.tensor)
        out.check(wanted)


@pytest.mark.parametrize(("border", "row"), [("edge", [40, 80, 160, 200]), ("fill", [30, 80, 160, 150])])
def test_a_plain_scale_is_no_resize(border, row, isa):
    warp = rs.Warp([[2, 0, 0.5], [0, 1, 0]], (1, 4), LINEAR, border=border)
    assert rs.convert(np.uint8([[40, 200]]), "HW", warp=warp).tolist() == [row]


def test_positions_are_32nds_as_in_opencv_4(isa):
    warp = rs.Warp([[[1, 0, -x], [0, 1, 0]] for x in (0.01, 0.3)], 1, LINEAR)
    assert rs.convert(np.uint8([[0, 255]]), "HW->NHW", warp=warp).ravel().tolist() == [0, 80]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("extend", [np.array, projective])
def test_a_small_crop_of_a_long_screenshot(method, extend, isa):
    page = np.random.default_rng(0).integers(0, 256, (40000, 9, 3), np.uint8)
    warp = rs.Warp(extend([[1, 0, -3], [0, 1, -35000]]), 2, method)
    assert_same(rs.convert(page, "HWC", warp=warp), page[35000:35002, 3:5])
    assert_same(
        rs.convert(page, "WHC->HWC", warp=rs.Warp(warp.matrices[:, [1, 0, 2]], 2, method)), page[35000:35002, 3:5]
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_pair_of_fractions_at_full_contrast(method, channels, isa):
    image = np.random.default_rng(channels).integers(0, 2, (12, 16, channels), np.uint8) * np.uint8(255)
    check(image, rs.Warp([[32, 0, -64], [0, 32, -96]], (96, 160), method))


@pytest.mark.parametrize("extend", [np.array, projective])
def test_positions_on_ties(extend, isa):
    """Of the terms' 1024ths, of a position's 32nds, and of a third that each block of columns rounds anew."""
    for gain, shift in [(2048, 0), (64, -640), (64, 100), (3, 3 / 64), (192 / 7, 3)]:
        for height in (1, 5, 17):
            check(IMAGE, rs.Warp(extend([[gain, 0, shift], [0, gain, shift]]), (height, 1100), LINEAR))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 40, 1), (40, 1, 4), (2, 2, 2), (21, 34, 3), (21, 34, 1)])
def test_crops_across_and_outside_each_border(shape, border, method, isa):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    places = [(-90, -2.5, -0.3, n / 2, n - 1.2, n + 1.5, n + 90) for n in shape[1::-1]]
    matrices = [turned(x + y, 0.4, (x, y), (9, 19)) for x in places[0] for y in places[1]]
    check(image, rs.Warp(matrices, (9, 19), method, border=border), [7, 250, 99, 1][: shape[2]])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("last", [(0, 1 / 16, 1), (1 / 32, 0, 1), (0.013, 0.021, 1), (-0.02, 0.03, 0.5)])
def test_a_horizon_inside_the_crop(last, border, method, isa):
    check(IMAGE, rs.Warp(projective([[1, 0, -5], [0, 1, -3]], last), (70, 100), method, border=border), 200)


@pytest.mark.parametrize("size", [1e-150, 1e-20, 1e20, 1e150])
@pytest.mark.parametrize("border", BORDERS)
def test_perspective_positions_saturate(size, border, isa):
    check(IMAGE, rs.Warp(np.diag([size, -1 / size, 1]), (20, 40), LINEAR, border=border), 200)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1 / 5000, 1 / 40, 3, 11, 60])
def test_strong_shrinking_and_enlarging(scale, method, isa):
    planes = np.random.default_rng(0).integers(0, 256, (3, 900, 1100), np.uint8)
    warp = rs.Warp(turned(33, scale, (550, 450), (70, 75)), (70, 75), method)
    check(planes.transpose(1, 2, 0), warp, 9)
    check(planes.transpose(1, 2, 0).copy(), warp, 9)
    frame = rs.Yuv.from_planes(planes[0], planes[1, ::2, ::2], planes[2, ::2, ::2])
    rgb = oracle.decoded(planes[0], planes[1, ::2, ::2], planes[2, ::2, ::2])
    assert_same(rs.convert(frame, "HWC->NHWC", warp=warp, fill=9), warped(rgb[None], warp, 9))


def test_rows_that_lie_further_apart_than_32_bits_reach(isa):
    memory = sparse_memory(5 << 30)
    image = np.ndarray((10, 130, 3), np.uint8, memory, 0, (1 << 29, 3, 1))
    image[:] = IMAGE[:10]
    for method in METHODS:
        warp = rs.Warp(turned(80, 0.2, (60, 4.5), (20, 20)), 20, method)
        assert_same(rs.convert(image, "HWC->NHWC", warp=warp), warped(image[None], warp))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("degrees", [0, 45, 180])
def test_only_what_a_crop_shows_is_read(degrees, method, isa):
    luma = np.random.default_rng(0).integers(0, 256, (200, 3 * PAGE), np.uint8)
    unreadable = np.ones(luma.shape, bool)
    unreadable[60:140, PAGE : 2 * PAGE] = False
    guarded = with_unreadable(luma, unreadable)
    warp = rs.Warp(turned(degrees, 1, (1.5 * PAGE, 100), (50, 50)), 50, method)
    assert_same(rs.convert(guarded, "HW->NHWC", warp=warp), warped(luma[None, ..., None], warp))
    rgb = oracle.decoded(luma, luma, luma)
    assert_same(rs.convert(rs.Yuv.from_planes(*[guarded] * 3), "HWC->NHWC", warp=warp), warped(rgb[None], warp))


def test_no_matrices_give_an_empty_batch():
    for matrices in ([], np.empty((0, 3, 3))):
        assert rs.convert(IMAGE, "HWC->NCHW", warp=rs.Warp(matrices, (4, 5), LINEAR)).shape == (0, 3, 4, 5)


def test_a_result_may_overlap_its_source(isa):
    image, warp = IMAGE.copy(), rs.Warp(turned(170, 1, (65, 45), (90, 130)), (90, 130), LINEAR)
    assert_same(rs.convert(image, "HWC", warp=warp, out=image), warped(IMAGE[None], warp)[0])


def test_without_a_fill_the_source_is_surrounded_by_zeros_that_go_through_the_steps():
    warp = rs.Warp([[1, 0, 1], [0, 1, 0]], (1, 2), LINEAR)
    got = rs.convert(np.uint8([[9]]), "HW", warp=warp, pad={"W": (0, 1)}, normalize=rs.Norm(1, 2))
    assert got.tolist() == [[-0.5, 4, 0]]


ONE, TWO = rs.Warp(SHIFT, 4, LINEAR), rs.Warp([SHIFT] * 2, 4, CUBIC)


@pytest.mark.parametrize(
    ("src", "axes", "options", "error", "message"),
    [
        (IMAGE, "HWC", {"warp": SHIFT}, TypeError, "warp must be a Warp, such as"),
        (IMAGE, "HWC", {"warp": rs.Warp.__new__(rs.Warp)}, ValueError, "never initialised"),
        (IMAGE, "HWC", {"warp": ONE, "resize": rs.Resize(4, "linear")}, ValueError, "warp cannot go with resize"),
        (IMAGE, "HWC", {"warp": ONE, "boxes": [(0, 0, 1, 1)]}, ValueError, "warp cannot go with resize or boxes"),
        (IMAGE, None, {"warp": ONE}, ValueError, "warp needs axes named H and W"),
        (IMAGE[:0], "HWC", {"warp": ONE}, ValueError, "for warp, its H and W must be from 1 to 1048576"),
        (IMAGE.view(np.int8), "HWC", {"warp": ONE}, TypeError, 'int8, but "opencv4-linear" reads only uint8'),
        (IMAGE / 255, "HWC", {"warp": ONE}, TypeError, "float64, but"),
        (IMAGE, "HWC", {"warp": TWO}, ValueError, 'an image for each matrix.* add N, as in "HWC->NHWC"'),
        (np.stack([IMAGE] * 2), "NHWC", {"warp": TWO}, ValueError, "whose N is not 1"),
        (IMAGE, "HWC->NHWC", {"warp": TWO}, ValueError, r"\(2, 4, 4, 3\)"),
        (IMAGE, "HWC", {"warp": ONE, "fill": 256}, OverflowError, "fill"),
        (IMAGE, "HWC", {"warp": ONE, "dequantize": rs.Quant([1] * 90, axis="H")}, ValueError, "which warp changes"),
    ],
)
def test_bad_calls_write_nothing(src, axes, options, error, message):
    out = np.full((1, 4, 4, 3) if axes and "N" in axes else (4, 4, 3), 7, np.float32)
    with pytest.raises(error, match=message):
        rs.convert(src, axes, out=out, **options)
    assert (out == 7).all()
