"""A "linear" resize with `above` skips the tiles whose corners agree. test_kernels.py adds random jobs."""

import itertools

import numpy as np
import pytest
from support.formula import expected
from support.memory import RESULTS, SOURCES, Guarded, assert_same, like
from support.oracle import float_bilinear
from support.plans import VECTOR_ISAS, settled_job

import restride as rs

LARGEST = float(np.finfo(np.float32).max)


def check(logits, size, above, **steps):
    """At both ends of an arena, so that a load or a store beyond either end faults."""
    wanted = expected(float_bilinear(logits[..., None], size)[..., 0], "float32", "HW", **steps) > np.float32(above)
    for at_end in (False, True):
        src, out = Guarded(SOURCES, like(logits), at_end, logits), Guarded(RESULTS, like(wanted), at_end)
        rs.convert(src.tensor, "HW", resize=rs.Resize(size, "linear"), above=above, out=out.tensor, **steps)
        out.check(wanted)
    return wanted


@pytest.mark.parametrize("width", [70, 71, 97, 280])
def test_one_pixel_shows_in_every_tile_that_it_touches(width, isa):
    for sign in (1, -1):
        logits = np.full((3 * 70, 70), -sign, np.float32)
        logits[1::3] += np.eye(70, dtype=np.float32) * sign * 1e6
        check(logits, (2 * len(logits), width), 0)


@pytest.mark.parametrize("above", [0, -np.inf, -3.2e38, 3.2e38])
def test_nan_infinities_and_differences_that_overflow(above, isa):
    """Corners that are all on one side of the threshold can then have outputs on the other."""
    values = [1, -1, np.nan, np.inf, -np.inf, 3e38, -3e38, LARGEST]
    pairs = np.float32(list(itertools.product(values, values)))
    logits = np.repeat(pairs[:, :1], 3 * 40, 1).reshape(-1, 40)
    logits[1::3, 17] = pairs[:, 1]
    check(logits, (3 * len(logits), 120), above)
    check(logits, (2 * len(logits), 160), above)


@pytest.mark.parametrize(
    "steps",
    [
        {"normalize": rs.Norm(0.1, 0.7, 3)},
        {"normalize": rs.Norm(0.3, -7)},
        {"denormalize": rs.Norm(1000, 0.3)},
        {"denormalize": rs.Norm(-5, -0.1), "normalize": rs.Norm(1, -3)},
    ],
)
def test_steps_round_as_they_do_without_a_resize(steps, isa):
    """The source has runs of neighbouring floats, so that a threshold which is off by one float shows."""
    start = np.float32(1.7).view(np.int32)
    logits = np.repeat(start + np.arange(1500, dtype=np.int32)[:, None], 4, 1).view(np.float32)
    levels = np.unique(expected(logits[:, 0], "float32", "H", **steps)).tolist()  # rounding may leave as few as two
    for above in (levels[len(levels) // 3], levels[-2]):
        mask = check(logits, (1500, 128), above, **steps)
        assert 0 < mask.sum() < mask.size


def test_a_frame_and_a_list(isa):
    rng, resize = np.random.default_rng(0), rs.Resize((90, 150), "linear")
    frame = rs.Yuv(rng.integers(0, 256, (30, 40), np.uint8), "NV12")
    for src in (frame, [rng.uniform(0, 255, (h, w, 3)).astype(np.float32) for h, w in [(9, 11), (70, 200), (60, 90)]]):
        for axes in ("HWC->NHWC", "HWC->NCHW"):
            options = {"resize": resize, "pad": {"W": (1, 2)}}
            assert_same(rs.convert(src, axes, above=99, **options), rs.convert(src, axes, **options) > 99)


def test_gray_is_compared_as_its_resized_floats_are(isa):
    rng, options = np.random.default_rng(1), {"resize": rs.Resize((90, 150), "linear"), "gray": "opencv"}
    pixels = rng.integers(0, 256, (3, 4, 3), np.uint8).repeat(7, 0).repeat(10, 1)
    for src in (pixels, rs.Yuv(pixels[..., 0].copy(), "NV12"), [pixels, pixels[::-2]]):
        mask = rs.convert(src, "HWC->NCHW", above=99, **options)
        assert_same(mask, rs.convert(src, "HWC->NCHW", **options) > 99)
        assert 0 < mask.sum() < mask.size


def test_a_converter_keeps_its_threshold_for_other_sources_and_boxes(isa):
    rng, options = np.random.default_rng(2), {"resize": rs.Resize((90, 150), "linear"), "normalize": rs.Norm(0.3, -7)}
    converter = rs.Converter("HW->NHW", above=0.01, fill=-1, **options)
    for shape in [(20, 30), (200, 300), (20, 30)]:
        logits = rng.standard_normal(shape, np.float32)
        for boxes in (None, [(-3, 2, 12, 19), (0, 0, 280, 190), (5, 5, 5, 5)], [(1, 1, 9, 9)]):
            wanted = rs.convert(logits, "HW->NHW", boxes=boxes, fill=-1, **options) > np.float32(0.01)
            assert_same(converter(logits, boxes=boxes), wanted)


LOGITS = np.zeros((40, 40, 3), np.float32)
GRAY = LOGITS[..., :1].copy()
SKIPS, COMPARES = "in_place+mask", "in_place+lerp_horizontal+lerp_vertical"


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize(
    ("src", "size", "options", "stages"),
    [
        (GRAY, 160, {}, SKIPS),
        (GRAY, (20, 130), {}, SKIPS),
        (LOGITS, 160, {}, SKIPS),
        (GRAY.astype(np.int8), 160, {"dequantize": rs.Quant(0.1, 3)}, SKIPS),
        (GRAY, 160, {"normalize": rs.Norm(0.5, -2), "pad": {"W": (3, 3)}}, SKIPS),
        (GRAY, 160, {"boxes": [(5, 5, 30, 30)]}, SKIPS),
        (GRAY, 20, {"boxes": [(5, 5, 30, 30)]}, COMPARES + "+above"),
        (GRAY, 36, {}, COMPARES),
        (GRAY, 50, {}, COMPARES),
        (LOGITS, 100, {}, COMPARES),
        (LOGITS, 160, {"normalize": rs.Norm([1, 2, 3])}, COMPARES),
    ],
)
def test_which_masks_skip_tiles(src, size, options, stages, vectors):
    resize = rs.Resize(size, "linear")
    job = settled_job(lambda: rs.convert(src, "HWC->NCHW", resize=resize, above=0.5, **options), vectors)
    assert job.kernels[-1] == stages


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize(("axes", "stages"), [("HWC->CHW", SKIPS), ("HWC", COMPARES)])
def test_many_channels_skip_tiles_only_into_planes(axes, stages, vectors):
    src, resize = np.zeros((20, 20, 8), np.float32), rs.Resize(160, "linear")
    job = settled_job(lambda: rs.convert(src, axes, resize=resize, above=0.5), vectors)
    assert job.kernels[-1] == stages
