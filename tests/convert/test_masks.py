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
        assert mask.any() and not mask.all()


def test_a_frame_and_a_list(isa):
    rng, resize = np.random.default_rng(0), rs.Resize((90, 150), "linear")
    frame = rs.Yuv(rng.integers(0, 256, (30, 40), np.uint8), "NV12")
    for src in (frame, [rng.uniform(0, 255, (h, w, 3)).astype(np.float32) for h, w in [(9, 11), (70, 200), (60, 90)]]):
        for axes in ("HWC->NHWC", "HWC->NCHW"):
            options = {"resize": resize, "pad": {"W": (1, 2)}}
            assert_same(rs.convert(src, axes, above=99, **options), rs.convert(src, axes, **options) > 99)


LOGITS = np.zeros((40, 40, 3), np.float32)
GREY = LOGITS[..., :1].copy()
SKIPS, COMPARES = "in_place+mask", "in_place+lerp_horizontal+lerp_vertical"


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize(
    ("src", "size", "options", "stages"),
    [
        (GREY, 160, {}, SKIPS),
        (GREY, (20, 130), {}, SKIPS),
        (LOGITS, 160, {}, SKIPS),
        (GREY.astype(np.int8), 160, {"dequantize": rs.Quant(0.1, 3)}, SKIPS),
        (GREY, 160, {"normalize": rs.Norm(0.5, -2), "pad": {"W": (3, 3)}}, SKIPS),
        (GREY, 160, {"boxes": [(5, 5, 30, 30)]}, SKIPS),
        (GREY, 20, {"boxes": [(5, 5, 30, 30)]}, COMPARES + "+above"),
        (GREY, 36, {}, COMPARES),
        (GREY, 50, {}, COMPARES),
        (LOGITS, 100, {}, COMPARES),
        (LOGITS, 160, {"normalize": rs.Norm([1, 2, 3])}, COMPARES),
    ],
)
def test_which_masks_skip_tiles(src, size, options, stages, vectors):
    resize = rs.Resize(size, "linear")
    job = settled_job(lambda: rs.convert(src, "HWC->NCHW", resize=resize, above=0.5, **options), vectors)
    assert job.kernels[-1] == stages
