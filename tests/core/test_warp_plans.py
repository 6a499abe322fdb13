"""Which kernels a warp gets, and how it reads its taps. Any other strategy gives the same bytes, far more slowly."""

import numpy as np
import pytest
from support.plans import VECTOR_ISAS, settled_job, texts_of, working_memory
from support.warps import turned

import restride as rs

FRAME = np.zeros((720, 1280, 4), np.uint8)
RGB, PLANAR = FRAME[..., :3].copy(), FRAME.transpose(2, 0, 1).copy().transpose(1, 2, 0)
NV12 = rs.Yuv(FRAME.ravel(), "NV12", (720, 1280))
MIDDLE, CORNER = (640, 360), (0, 0)


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize("filter", ["linear", "cubic"])
@pytest.mark.parametrize("kind", ["affine", "perspective"])
@pytest.mark.parametrize(
    ("src", "scale", "centre", "strategies"),
    [
        (RGB[..., ::-1], 1.5, MIDDLE, "in place"),
        (RGB[::-1, ::-1], 4, MIDDLE, "in place"),
        (FRAME[..., 2::-1], 1, MIDDLE, "in place"),
        (RGB[..., :1].copy(), 1, MIDDLE, "in place"),
        (RGB, 1, CORNER, "in place, rectangle, fill"),
        (RGB, 1, (-500, 0), "fill"),
        (PLANAR, 1, MIDDLE, "rectangle"),
        (NV12, 1.5, MIDDLE, "rectangle"),
        (NV12, 3.5, MIDDLE, "rectangle"),
        (NV12, 7.5, (640, -250), "rectangle, taps, fill"),
        (RGB, 9, MIDDLE, "in place, rectangle, boundary"),
    ],
)
def test_strategies(src, scale, centre, strategies, kind, filter, vectors):
    matrix = np.vstack([turned(30, scale, centre, (112, 112)), [1e-6, 0, 1]])[: 2 if kind == "affine" else 3]
    job = settled_job(lambda: rs.convert(src, "HWC", warp=rs.Warp(matrix, 112, f"opencv4-{filter}")), vectors)
    is_worth_fetching = strategies != "fill" and scale < {"linear": 3, "cubic": 5}[filter]
    notes = "; prefetched" if is_worth_fetching and src is not PLANAR and src is not NV12 else ""
    assert job.details[-1] == f"{kind}_{filter}[{vectors.removesuffix('-nodot')}, {strategies}{notes}]"


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize(
    ("src", "degrees", "centre", "border", "strategies"),
    [
        (RGB[..., ::-1], 0, MIDDLE, "fill", "axis-aligned"),
        (PLANAR, 180, MIDDLE, "fill", "axis-aligned"),
        (NV12, 0, CORNER, "edge", "axis-aligned"),
        (RGB, 0, CORNER, "fill", "axis-aligned, rectangle, fill"),
        (np.zeros((720, 1280, 9), np.uint8), 30, MIDDLE, "fill", "in place"),
    ],
)
def test_strategies_of_linear_warps(src, degrees, centre, border, strategies, vectors):
    warp = rs.Warp(turned(degrees, 1.7, centre, (112, 112)), 112, "opencv4-linear", border=border)
    job = settled_job(lambda: rs.convert(src, "HWC", warp=warp), vectors)
    assert job.details[-1] == f"affine_linear[{vectors.removesuffix('-nodot')}, {strategies}]"


def fitted(corners, size):
    targets = [(0, 0), (size, 0), (size, size), (0, size)]
    return rs.Warp.from_points(corners, targets, size, "opencv4-linear", kind="perspective").matrices


def with_last_row(matrix):
    return np.vstack([matrix, [0, 0, 1]])


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize(
    ("matrix", "how"),
    [
        (with_last_row(turned(30, 1.7, MIDDLE, (112, 112))) * -3, "in place; precise terms; prefetched"),
        (
            fitted(np.add(MIDDLE, [(0, 0), (91.3, 50.1), (41.2, 141.4), (-50.1, 91.3)]), 113),
            "in place; precise terms; prefetched",
        ),
        (fitted(np.add(MIDDLE, [(0, 0), (91.3, 0), (91.3, 70.7), (0, 70.7)]), 113), "axis-aligned; separate axes"),
        ([[1, 0, -9 - 1 / 64], [0, 1, -9 - 1 / 64], [0, 0, 1]], "axis-aligned; separate axes"),  # all on ties
        ([[0, 1, -300], [-1, 0, 500], [0, 0, 1]], "in place; separate axes; prefetched"),
        ([[64, 64, -1280], [0, 64, -640], [0, 0, 1]], "in place; prefetched"),  # sheared, with many ties
    ],
)
def test_an_affine_matrix_of_three_rows_needs_no_division(matrix, how, vectors):
    job = settled_job(lambda: rs.convert(RGB, "HWC", warp=rs.Warp(matrix, 112, "opencv4-linear")), vectors)
    assert job.details[-1] == f"perspective_linear[{vectors.removesuffix('-nodot')}, {how}]"


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
def test_the_steps_are_one_kernel(vectors):
    warp = rs.Warp(turned(30, 1, MIDDLE, (112, 112)), 112, "opencv4-linear")
    job = settled_job(
        lambda: rs.convert(RGB[..., ::-1], "HWC->CHW", warp=warp, normalize=rs.Norm(127.5, 127.5)), vectors
    )
    assert job.kernels == ["value_to_planar", "affine_linear"]


def test_working_memory_follows_the_results_width_alone():
    def memory(src, height):
        warp = rs.Warp(turned(30, 1, (50, 50), (height, 200)), (height, 200), "opencv4-linear")
        return working_memory(lambda: rs.convert(src, "HWC->CHW", warp=warp, dtype="float32"))

    for src in (RGB, NV12):
        assert memory(src[:100, :100], 100) == memory(src, 100) == memory(src, 400) < 64_000


@pytest.mark.parametrize("method", ["opencv4-linear", "opencv4-cubic"])
@pytest.mark.parametrize("src", [RGB, NV12], ids=["RGB", "NV12"])
@pytest.mark.parametrize(("size", "threads"), [((1080, 1920), 2), ((32, 32), 1)])
def test_only_a_large_warp_is_split_over_threads(size, threads, src, method):
    """The result is plain bytes, so the warp's own estimate is all of the job's cost."""
    warp = rs.Warp(turned(30, 0.5, MIDDLE, size), size, method)
    rs.set_num_threads(2)
    (text,) = texts_of(lambda: rs.convert(src, "HWC", warp=warp))
    assert text.endswith(f", threads {threads}\n")
