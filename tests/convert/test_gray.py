"""`gray=`."""

import pickle

import numpy as np
import pytest
from support import EMULATED, colour_oracle, oracle
from support.colours import check_gray
from support.memory import assert_same
from support.plans import VECTOR_ISAS, settled_job, working_memory

import restride as rs

RGB = np.random.default_rng(0).integers(0, 256, (40, 150, 3), np.uint8)
FRAME = rs.Yuv(RGB.reshape(120, 150), "NV12")


def test_random_jobs(isa):
    for seed in range(30 if EMULATED else 70):
        check_gray(seed, 6000)


@pytest.mark.parametrize("method", colour_oracle.GRAYS)
def test_a_spread_of_colours_in_each_layout(isa, method):
    """tests/interop has all 2^24."""
    spread = np.arange(0, 1 << 24, 251, dtype="<u4").view(np.uint8).reshape(1, -1, 4)[..., :3]
    wanted = colour_oracle.gray(spread, method)
    planes = spread.transpose(2, 0, 1).copy().transpose(1, 2, 0)
    for src in spread, spread.copy(), spread[..., ::-1].copy()[..., ::-1], planes:
        assert_same(rs.convert(src, "HWC", gray=method), wanted)


@pytest.mark.parametrize("full_range", [False, True])
def test_every_luma(isa, full_range):
    y = np.arange(256, dtype=np.uint8)[None]
    frame = rs.Yuv.from_planes(y, y, y, full_range=full_range)
    gray = rs.convert(frame, "->HW", gray="luma")
    assert_same(gray, colour_oracle.luma(y, full_range)[..., 0])
    assert gray[0, [16, 235]].tolist() == ([16, 235] if full_range else [0, 255])


@pytest.mark.parametrize("axes", ["C", "NC", "TXC", "TWC", "HCX"])
def test_a_source_needs_no_height_or_width(isa, axes):
    colours = RGB[(0,) * (3 - len(axes))]
    src, wanted = (np.moveaxis(x, -1, axes.index("C")) for x in (colours, colour_oracle.gray(colours, "pillow")))
    assert_same(rs.convert(src, axes, gray="pillow"), wanted)


@pytest.mark.parametrize("axes", ["CHW2c", "CHW4c"])
def test_blocked_channels(axes):
    src = rs.Tensor.zeros(rs.Layout((3, 40, 150), "uint8", axes))
    rs.convert(RGB, "HWC", out=src)
    converter = rs.Converter("->HWC", gray="opencv")
    for _ in range(2):
        assert_same(converter(src), colour_oracle.gray(RGB, "opencv"))


def test_it_comes_before_the_resize_and_fill_is_gray():
    resize = rs.Resize(32, "opencv-linear", fit="pad")
    wanted, _ = oracle.resized(colour_oracle.gray(RGB, "opencv"), resize, 114)
    assert_same(rs.convert(RGB, "HWC", gray="opencv", resize=resize, fill=114), wanted)


def test_out_may_be_a_channel_of_the_source():
    src = RGB.copy()
    rs.convert(src[::-1], "HWC", gray="opencv", out=src[..., :1])
    assert_same(src[..., :1], colour_oracle.gray(RGB[::-1], "opencv"))


def test_an_empty_source():
    assert rs.convert(RGB[:0], "HWC->CHW", gray="opencv").shape == (1, 0, 150)


def test_a_converter_is_a_value():
    converter = rs.Converter("HWC->HW", gray=np.str_("luma"))
    assert type(converter.gray) is str
    assert pickle.loads(pickle.dumps(converter)) == converter != rs.Converter("HWC->HW", gray="pillow")
    assert "gray='luma'" in repr(converter)
    for full_range in False, True, False:
        frame = rs.Yuv(RGB.reshape(120, 150), "NV12", full_range=full_range)
        assert_same(converter(frame), colour_oracle.luma(frame.luma, full_range)[..., 0])


@pytest.mark.parametrize(
    ("src", "axes", "options", "error", "message"),
    [
        (RGB[..., :2], "HWC", {"gray": "opencv"}, ValueError, "three channels"),
        (np.zeros((4, 4, 4), np.uint8), "HWC", {"gray": "pillow"}, ValueError, "leave out alpha"),
        (FRAME[..., :1], None, {"gray": "luma"}, ValueError, "three channels"),
        (RGB[..., 0], "HW", {"gray": "opencv"}, ValueError, "axis named C"),
        (RGB, None, {"gray": "opencv"}, ValueError, "has no letters"),
        (np.float32(RGB), "HWC", {"gray": "opencv"}, TypeError, "only uint8"),
        (RGB, "HWC", {"gray": "luma"}, TypeError, "Y of a Yuv"),
        (RGB, "HWC", {"gray": "mean"}, ValueError, "must be"),
        (RGB, "HWC", {"gray": True}, TypeError, "not bool"),
        (RGB, "HWC", {"gray": "opencv", "fill": (1, 2, 3)}, ValueError, "axis C has length 1"),
        (RGB, "HWC", {"gray": "opencv", "normalize": rs.Norm((1, 2, 3))}, ValueError, "axis C has length 1"),
    ],
)
def test_refusals(src, axes, options, error, message):
    out = np.full((*src.shape[:2], 1), 7, np.float32)
    with pytest.raises(error, match=message):
        rs.convert(src, axes, **options, out=out)
    with pytest.raises(error, match=message):
        rs.Converter(axes, **options)(src, out=out)
    assert (out == 7).all()


@pytest.mark.parametrize(
    "options", [{"gray": "mean"}, {"axes": "HW"}, {"fill": (1, 2, 3)}, {"normalize": rs.Norm(std=(1, 2, 3))}], ids=str
)
def test_a_converter_refuses_at_once_what_no_source_can_mend(options):
    with pytest.raises(ValueError, match=r"gray|axis C"):
        rs.Converter(**{"gray": "opencv", **options})


@pytest.mark.parametrize("name", VECTOR_ISAS)
def test_usual_sources_are_read_in_place(name):
    def rows(src, **options):
        return settled_job(lambda: rs.convert(src, "HWC", **options), name).kernels[-1]

    assert rows(RGB[..., ::-1], gray="opencv") == "in_place+gray"
    assert rows(np.zeros((8, 150, 4), np.uint8)[..., :3], gray="pillow") == "in_place+gray"
    assert rows(FRAME, gray="opencv") == "decode+gray"
    assert rows(FRAME, gray="luma") == "stretch_luma"
    assert rows(RGB, gray="opencv", resize=rs.Resize(16, "opencv-linear")).startswith("gather+gray")


def test_working_memory_does_not_grow_with_the_height():
    def memory(height):
        return working_memory(lambda: rs.convert(np.zeros((height, 300, 3), np.uint8)[:, ::-1], "HWC", gray="opencv"))

    assert memory(4000) == memory(100) < 50_000
