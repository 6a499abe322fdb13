"""The kernels that resize, convert and write the border in one loop, and "fast-linear"."""

import itertools
import random

import numpy as np
import pytest
from support import oracle
from support.formula import expected
from support.frames import check_yuv, plane_layouts
from support.memory import RESULTS, SOURCES, Guarded, assert_same, like, read

import restride as rs

IMAGENET = rs.Norm((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), 255)
UNIT, SIGNED = rs.Norm(divide=255), rs.Norm(127.5, 127.5)
# Each kind of store, and each form of the value steps.
RESULT_KINDS = [
    ("HWC", "uint8", {}),
    ("CHW", "uint8", {}),
    ("HWC", "int8", {"normalize": UNIT, "quantize": rs.Quant(1 / 255, -128)}),
    ("CHW", "int8", {"normalize": UNIT, "quantize": rs.Quant(1 / 255, -128)}),
    ("CHW", "float32", {}),
    ("CHW", "float32", {"normalize": UNIT}),
    ("CHW", "float32", {"normalize": IMAGENET}),
    ("CHW", "float32", {"normalize": rs.Norm(divide=256)}),
    ("CHW", "float32", {"normalize": rs.Norm((104, 117, 123), 1)}),
    ("CHW", "float32", {"dequantize": rs.Quant(0.5, 128)}),
    ("HWC", "float32", {"normalize": SIGNED}),
    ("HWC", "float32", {"normalize": IMAGENET}),
    ("CHW", "float16", {"normalize": IMAGENET}),
    ("HWC", "float16", {"normalize": UNIT}),
]
RATIOS = [0.4, 1, 1.2, 1.7, 2, 2.5, 3, 3.6, 4.3, 5, 6, 7.7, 9.5]
WIDTHS = [31, 32, 33, 57, 63, 64, 96, 117, 128, 190]
MARGINS = [0, 0, 0, 1, 5, 31, 32, 70, 150]


def draw_source(r, kind, size, guarded=True):
    """A source, its pixels, and its samples if it is a Yuv. A guarded one touches a guard page."""
    rng = np.random.default_rng(r.getrandbits(32))
    view = tuple(slice(None, None, r.choice([1, 1, -1])) for _ in range(3))
    if kind in ("RGB", "RGBA", "planes"):
        x = rng.integers(0, 256, (*size, 4 if kind == "RGBA" else 3), np.uint8)
        x = np.moveaxis(np.moveaxis(x, 2, 0).copy(), 0, 2) if kind == "planes" else x
        x = x[..., :3][view]
        return Guarded(SOURCES, like(x), r.random() < 0.5, x).tensor if guarded else x, x, None
    top, left = r.randint(0, 1), r.randint(0, 1)
    size = size[0] + top, size[1] + left
    layouts = plane_layouts(kind, size)
    memory, _ = SOURCES.take(max(layout.span for layout in layouts), r.random() < 0.5)
    memory = memory if guarded else np.empty_like(memory)
    memory[:] = rng.integers(0, 256, len(memory), np.uint8)
    samples = np.dstack(oracle.at_full_size(*(read(memory, layout) for layout in layouts)))
    undecoded = oracle.Undecoded(samples[top:, left:][view[:2]], colours=[0, 1, 2][view[2]])
    return rs.Yuv(memory, kind, size)[top:, left:][view], undecoded.decoded(), undecoded


@pytest.mark.parametrize("method", ["opencv-linear", "fast-linear"])
@pytest.mark.parametrize("kind", ["RGB", "RGBA", "planes", "NV12", "NV21", "I420", "YUYV"])
def test_each_source_at_each_kind_of_ratio(kind, method, isa):
    r = random.Random(kind + method)
    for ratio, (axes, dtype, steps) in zip(2 * RATIOS, itertools.cycle(r.sample(RESULT_KINDS, len(RESULT_KINDS)))):
        height, width = r.choice([1, 5, 18]), r.choice(WIDTHS)
        src, pixels, undecoded = draw_source(r, kind, (max(round(height * ratio), 1), round(width * ratio)))
        top, bottom, left, right = r.choice([0, 3]), r.choice([0, 2, 21]), r.choice(MARGINS), r.choice(MARGINS)
        resize = rs.Resize(
            (top + height + bottom, left + width + right), method, fit=(left, top, left + width, top + height)
        )
        fill = r.choice([114, (1, 20, 250)])
        canvas, _ = oracle.resized(pixels, resize, fill, undecoded)
        wanted = np.ascontiguousarray(expected(canvas, dtype, "HWC", **steps).transpose([*map("HWC".index, axes)]))
        out = Guarded(RESULTS, like(wanted), r.random() < 0.5)
        rs.convert(src, f"HWC->{axes}", resize=resize, fill=fill, out=out.tensor, **steps)
        out.check(wanted)


@pytest.mark.parametrize("method", ["opencv-linear", "fast-linear"])
@pytest.mark.parametrize("kind", ["RGB", "NV12"])
def test_threads_share_the_border(kind, method):
    src, pixels, undecoded = draw_source(random.Random(1), kind, (700, 1500))
    resize = rs.Resize(1000, method, fit="pad")
    wanted = expected(oracle.resized(pixels, resize, 114, undecoded)[0], "float32", "HWC", normalize=UNIT)
    for threads in (1, 2, 5):
        rs.set_num_threads(threads)
        out = np.full((3, 1000, 1000), np.nan, np.float32)
        rs.convert(src, "HWC->CHW", resize=resize, fill=114, normalize=UNIT, out=out)
        assert_same(out.transpose(1, 2, 0), wanted)


@pytest.mark.parametrize("flat", [1, 2])
def test_one_chroma_plane_may_repeat_a_row(flat, isa):
    planes = list(np.random.default_rng(0).integers(0, 256, (3, 40, 300), np.uint8))
    planes[flat] = np.broadcast_to(planes[flat][0], (40, 300))
    frame, resize = rs.Yuv.from_planes(*planes), rs.Resize((9, 64), "opencv-linear")
    assert_same(rs.convert(frame, resize=resize), oracle.resized(rs.convert(frame), resize, 0)[0])


@pytest.mark.parametrize("method", ["opencv-linear", "fast-linear"])
def test_a_converter_takes_lists_of_any_sources(method, isa):
    r, resize = random.Random(method), rs.Resize((40, 128), method, fit="pad")
    convert = rs.Converter("HWC->NCHW", resize=resize, fill=114, normalize=IMAGENET)
    for _ in range(2):
        drawn = [(kind, (r.randint(20, 90), r.randint(200, 500))) for kind in ("RGB", "NV12", "planes", "I420")]
        sources, wanted = [], []
        for kind, size in r.sample(drawn, len(drawn)):
            src, pixels, undecoded = draw_source(r, kind, size, guarded=False)
            sources.append(src)
            wanted.append(
                expected(oracle.resized(pixels, resize, 114, undecoded)[0], "float32", "HWC", normalize=IMAGENET)
            )
        assert_same(convert(sources).transpose(0, 2, 3, 1), np.stack(wanted))


def test_fast_linear_of_random_frames(isa):
    for seed in range(60):
        check_yuv(seed, method="fast-linear")


def test_fast_linear_is_within_two_of_opencv():
    rng = np.random.default_rng(0)
    for size in rng.integers(1, 200, (40, 2)).tolist():
        x = rng.integers(0, 2, (*rng.integers(1, 200, 2), rng.integers(1, 6)), np.uint8) * np.uint8(255)
        fast, exact = (rs.convert(x, "HWC", resize=rs.Resize(size, m)) for m in ("fast-linear", "opencv-linear"))
        assert np.abs(fast.astype(int) - exact).max() <= 2


@pytest.mark.parametrize("size", [(7, 33), (50, 91), (150, 201)])
def test_fast_linear_keeps_a_flat_colour(size):
    resize, levels = rs.Resize(size, "fast-linear"), np.arange(256, dtype=np.uint8)[:, None, None]
    assert (rs.convert(np.tile(levels, (1, 61, 100)), "NHW", resize=resize) == levels).all()
    frame = rs.Yuv.from_planes(*(np.full((61, 100), level, np.uint8) for level in (90, 201, 77)))
    assert (rs.convert(frame, resize=resize) == rs.convert(frame)[0, 0]).all()


@pytest.mark.parametrize("view", [np.s_[:, :], np.s_[1:, 3:], np.s_[::-1, -2::-1]])
def test_fast_linear_shifts_no_plane(view):
    """Chroma is noise here, so a shift of even half a pixel would cost several levels."""
    rng = np.random.default_rng(0)
    planes = [rng.integers(100, 156, shape, np.uint8) for shape in [(180, 320), (90, 160), (90, 160)]]
    frame = rs.Yuv.from_planes(*planes)[view]
    fast, exact = (rs.convert(frame, resize=rs.Resize(77, m)) for m in ("fast-linear", "opencv-linear"))
    assert np.abs(fast.astype(int) - exact).mean() < 0.7
