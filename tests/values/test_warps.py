"""`Warp` as a value: its arguments, its fits, and the way back."""

import enum
import hashlib
import random

import numpy as np
import pytest
from support import RAGGED, warp_oracle
from support.memory import assert_same
from support.warps import draw_affine, draw_perspective

import restride as rs

LINEAR = "opencv4-linear"
SHIFT = [[1, 0, 2], [0, 1, 3]]
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
ARCFACE = [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041)]
FACE = [(100, 100), (160, 104), (148, 136), (104, 168), (152, 172)]


def fitted(points, targets, kind):
    return rs.Warp.from_points(points, targets, 8, LINEAR, kind=kind).matrices


def test_it_keeps_a_copy_that_cannot_change():
    given = np.float64(SHIFT)
    warp = rs.Warp(given, (4, 5), LINEAR, border="edge")
    given[:] = 0
    assert (warp.matrices.tolist(), warp.size, warp.method, warp.border) == (SHIFT, (4, 5), LINEAR, "edge")
    with pytest.raises(ValueError, match="read-only"):
        warp.matrices[0, 0] = 2
    with pytest.raises(ValueError, match="WRITEABLE"):
        warp.matrices.setflags(write=True)
    with pytest.raises(AttributeError, match="immutable"):
        warp.size = 3
    with pytest.raises(TypeError, match="immutable"):
        warp.__init__(SHIFT, 9, LINEAR)
    assert warp.size == (4, 5)


def test_equal_arguments_of_any_type_give_equal_warps():
    method = enum.Enum("Method", {"LINEAR": LINEAR}, type=str).LINEAR
    forms = [
        SHIFT,
        np.float32(SHIFT),
        np.array(SHIFT, ">f8", order="F"),
        rs.Tensor(np.uint8(SHIFT)),
        [[1, -0.0, 2], (0, 1, 3)],
    ]
    assert {rs.Warp(form, np.int64(4), method) for form in forms} == {rs.Warp(SHIFT, (4, 4), LINEAR)}
    others = [
        (SHIFT, 4, LINEAR),
        ([SHIFT], 4, LINEAR),
        ([*SHIFT, [0, 0, 1]], 4, LINEAR),
        (SHIFT, (4, 5), LINEAR),
        (SHIFT, 4, "opencv4-cubic"),
    ]
    assert len({*(rs.Warp(*arguments) for arguments in others), rs.Warp(SHIFT, 4, LINEAR, border="edge")}) == 6


def test_a_fit_drops_no_landmark():
    wanted = [[0.5736, 0.0302, -24.264], [-0.0302, 0.5736, -2.096]]
    np.testing.assert_allclose(fitted(FACE, ARCFACE, "similarity"), wanted, atol=5e-4)


def draw_points(count, kind=None):
    r = random.Random(count)  # NumPy's generators may change from one release to the next
    points = np.reshape([r.random() * 900 for _ in range(2 * 50 * count * 2)], (2, 50, count, 2))
    return points / 4 + [(0, 0), (700, 0), (700, 700), (0, 700)] if kind == "perspective" else points  # convex


@pytest.mark.parametrize(
    ("kind", "count"), [("similarity", 2), ("similarity", 68), ("affine", 3), ("affine", 5), ("perspective", 4)]
)
def test_fits_agree_with_numpy_and_broadcast(kind, count):
    points, targets = draw_points(count, kind)
    for pair in [
        (points, targets),
        (points, targets[0]),
        (points[0], targets),
        (points[:1], targets),
        (points[0], targets[0]),
    ]:
        wanted = getattr(warp_oracle, kind)(*pair)
        assert fitted(*pair, kind).shape == wanted.shape
        np.testing.assert_allclose(fitted(*pair, kind), wanted, rtol=1e-7, atol=1e-9)


def test_fits_have_the_same_bits_everywhere():
    """The digest is this release's on x86-64. Other compilers and CPUs must give it too."""
    matrices = [fitted(*draw_points(4, kind), kind).tobytes() for kind in ("similarity", "affine", "perspective")]
    assert hashlib.sha256(b"".join(matrices)).hexdigest()[:16] == "67be3605bba08c0b"


@pytest.mark.parametrize("kind", ["similarity", "affine", "perspective"])
def test_a_small_shape_far_from_the_origin_fits(kind):
    points, targets = np.array(SQUARE) / 4 + 900_000, np.array(SQUARE) * 7
    np.testing.assert_allclose(rs.Warp.from_points(points, targets, 8, LINEAR, kind=kind).to_source(targets), points)


def test_no_detections_give_no_matrices():
    assert fitted([], ARCFACE, "similarity").shape == (0, 2, 3)
    assert fitted(np.empty((0, 4, 2)), SQUARE, "perspective").shape == (0, 3, 3)
    assert rs.Warp([], 4, LINEAR).to_source(np.empty((0, 17, 2))).shape == (0, 17, 2)
    assert fitted([], [], "affine").shape == (0, 2, 3)
    assert rs.Warp([], 4, LINEAR).to_source([]).shape == (0, 2)


@pytest.mark.parametrize("draw", [draw_affine, draw_perspective])
def test_to_source(draw):
    r = random.Random(0)
    matrices = np.array([draw(r, (300, 400), (50, 60)) for _ in range(40)])
    points = np.random.default_rng(0).uniform(-20, 90, (40, 6, 2)).astype(np.float32)
    warp, wanted = rs.Warp(matrices, (50, 60), LINEAR), warp_oracle.to_source(points, matrices)
    assert_same(warp.to_source(points), wanted)
    assert_same(warp.to_source(points.reshape(40, 2, 3, 2)[:, ::-1]), wanted.reshape(40, 2, 3, 2)[:, ::-1])
    assert_same(warp.to_source(points[:, 0].tolist()), wanted[:, 0])
    assert_same(rs.Warp(matrices[3], (50, 60), LINEAR).to_source(points[3, 1]), wanted[3, 1])


def test_to_source_reads_float32_rows_however_they_lie():
    mesh = np.random.default_rng(0).uniform(-20, 90, (9, 3)).astype(np.float32)
    unaligned = np.frombuffer(b"-" + mesh.tobytes(), np.float32, offset=1).reshape(9, 3)
    warp = rs.Warp(SHIFT, 8, LINEAR)
    for rows in (mesh, mesh[::-2, ::-1], mesh[:0], np.asfortranarray(mesh), mesh.astype(">f4"), unaligned):
        assert_same(warp.to_source(rows[:, :2]), (rows[:, :2].astype(np.float64) - (2, 3)).astype(np.float32))


def second(matrix):
    return [np.eye(len(matrix), 3), matrix]


@pytest.mark.parametrize(
    ("matrices", "error", "message"),
    [
        (second([[1, 2, 0], [2, 4, 0]]), ValueError, r"matrices\[1\] is \[\[1.0, 2.0, 0.0\], .* singular"),
        ([[0.1, 0.3, 0], [0.7, 2.1, 0]], ValueError, r"matrices is .* singular"),
        (second([[1, 2, 3], [4, 5, 6], [7, 8, 9]]), ValueError, r"matrices\[1\] .* singular"),
        (second(np.arange(9).reshape(3, 3) / 10), ValueError, r"matrices\[1\] .* singular"),
        (second([[1, 0, np.nan], [0, 1, 0]]), ValueError, r"matrices\[1\] .* finite"),
        (second([[1, 0, 0], [0, 1, 0], [0, 0, np.inf]]), ValueError, r"matrices\[1\] .* finite"),
        (second([[1, 0, 0], [0, 1, -(2**20) + 2]]), ValueError, r"matrices\[1\] .* past 1048576 pixels"),
        ([[1e-6, 0, 0], [0, 1, 0]], ValueError, "past 1048576 pixels"),
        (np.eye(2), ValueError, r"shape \(2, 2\), but must be \(2, 3\) or \(3, 3\)"),
        (np.eye(4, 3), ValueError, r"shape \(4, 3\)"),
        ([1, 0, 0, 0, 1, 0], ValueError, r"shape \(6,\)"),
        ([[SHIFT]], ValueError, r"shape \(1, 1, 2, 3\)"),
        pytest.param([[1, 0, 0], [0, 1]], ValueError, "rows of different lengths", marks=RAGGED),
        (None, TypeError, "dtype object, but must hold real numbers"),
        (np.complex64(SHIFT), TypeError, "complex64"),
        (np.ma.masked_equal(SHIFT, 2), ValueError, "mask"),
        (rs.Tensor(np.uint8(SHIFT), quant=rs.Quant(0.5)), TypeError, "quantized"),
    ],
)
def test_bad_matrices(matrices, error, message):
    with pytest.raises(error, match=message):
        rs.Warp(matrices, 4, LINEAR)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"method": "opencv-linear"}, ValueError, '"opencv4-linear", "opencv4-cubic".* OpenCV 5 has no single result'),
        ({"method": 1}, TypeError, "method is 1"),
        ({"border": "reflect"}, ValueError, 'must be one of "fill", "edge"'),
        ({"size": (4, 4, 3)}, ValueError, r"must be \(height, width\)"),
        ({"size": 0}, ValueError, "from 1 to 1048576"),
        ({"size": 4.5}, TypeError, "size"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        rs.Warp(SHIFT, **{"size": 4, "method": LINEAR, **options})


LINE = [(0.1 * k, 700 + 0.3 * k) for k in range(4)]


@pytest.mark.parametrize(
    ("points", "targets", "kind", "message"),
    [
        ([SQUARE, [(0.1, 0.7)] * 4], SQUARE, "similarity", r"points\[1\] \[\[0.1, 0.7\], .* must not all coincide"),
        ([(1, 2)] * 468, [(3, 4)] * 468, "similarity", r"2.0\], \.\.\. 464 more\] and targets"),
        ([(0.1, 700.3)] * 3, SQUARE[:3], "similarity", "must not all coincide"),
        (SQUARE, [SQUARE, [(3, 3)] * 4], "similarity", r"targets\[1\] .* must not all coincide"),
        ([SQUARE, LINE], SQUARE, "affine", r"points\[1\] .* one line"),
        (SQUARE, [(k, 2 * k) for k in range(4)], "affine", "one line"),
        ([SQUARE, [(0, 0), (1, 1), (2, 2), (0, 5)]], SQUARE, "perspective", r"points\[1\] .* no three"),
        (SQUARE, [(0, 5), (0, 0), (1, 1), (2, 2)], "perspective", "no three"),
        ([SQUARE, [(np.nan, 0), *SQUARE[1:]]], SQUARE, "similarity", r"points\[1\] .* finite"),
        (SQUARE[:2], SQUARE[:2], "affine", "needs at least 3"),
        (FACE, ARCFACE, "perspective", "needs exactly 4"),
        (FACE, SQUARE, "affine", "each point needs one target"),
        ([SQUARE] * 2, [SQUARE] * 3, "affine", "each point needs one target"),
        (np.ones((5, 3)), ARCFACE, "affine", r"points has shape \(5, 3\), but must be \(P, 2\)"),
        (SQUARE, SQUARE, "rigid", 'kind is .rigid., but must be one of "similarity"'),
    ],
)
def test_points_that_fix_no_matrix(points, targets, kind, message):
    with pytest.raises(ValueError, match=message):
        fitted(points, targets, kind)


@pytest.mark.parametrize(
    ("matrices", "shape"), [(SHIFT, (5, 3)), (SHIFT, ()), ([SHIFT] * 2, (2,)), ([SHIFT] * 2, (3, 5, 2))]
)
def test_points_of_the_wrong_shape(matrices, shape):
    with pytest.raises(ValueError, match="slice out the x, y pairs"):
        rs.Warp(matrices, 4, LINEAR).to_source(np.zeros(shape))
