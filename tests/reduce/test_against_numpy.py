"""Every set of kernels gives the oracle's bytes: on random calls, and at every length around a kernel's edges."""

import numpy as np
import pytest
from support import EMULATED, SANITIZED, ranking
from support.memory import SOURCES, Guarded, assert_same, like
from support.outputs import CHECKS, assert_found

import restride as rs

SEEDS = {"find": 150, "find_in_batch": 80, "take": 40, "argmax": 80, "resized_argmax": 50, "nms": 40}
SCORES = ["uint8", "int8", "uint16", "int16", "float32"]


@pytest.mark.parametrize("name", CHECKS)
def test_random_calls(isa, name):
    """Each set has seeds of its own, since all share the code around their kernels."""
    first = sum(isa.encode()) * 1000
    for seed in range(first, first + SEEDS[name] // (2 if EMULATED else 1)):
        CHECKS[name](seed, 3000 if seed % 3 else 20000)


def guarded(x, at_end=True):
    return Guarded(SOURCES, like(x), at_end, x).tensor


@pytest.mark.parametrize("dtype", SCORES)
def test_a_winner_at_every_index(isa, dtype):
    """An equal score follows the winner, and all others are the lowest score."""
    lowest = -np.inf if dtype == "float32" else np.iinfo(dtype).min
    for n in (1, 3, 4, 9, 15, 16, 17, 31, 33, 63, 64, 65, 127, 130, 256, 257, 300):
        x = np.where(np.eye(n) + np.eye(n, k=5), 100, lowest).astype(dtype)
        for layout, at_end in ((x, True), (np.asfortranarray(x), False)):
            src = guarded(layout, at_end)
            assert_same(rs.argmax(src, "RC", over="C"), np.arange(n))
            assert_same(rs.find(src, "RC", max_over="C", above=99)[1]["C"], np.arange(n))
        assert_found(rs.find(guarded(x[-1]), "C", above=99), ranking.find(np.float32(x[-1]), "C", above=99))


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
def test_labels_beyond_those_that_a_score_could_count(isa, dtype):
    classes = (1 << 8 * np.dtype(dtype).itemsize) + 3
    x = np.zeros((classes, 64 // np.dtype(dtype).itemsize), dtype)
    x[-1] = x[-2, ::2] = x[classes - 4, ::4] = 1
    assert_same(rs.argmax(x, "CW", over="C"), x.argmax(0))


def test_ties_go_to_the_lower_index_however_memory_is_read(isa):
    """Late in memory, a tie with the worst of the best still has a lower index."""
    for value in (np.float32(0), np.float32(-np.inf), np.float32(np.nan), np.int8(-128), np.int8(3)):
        x = np.full((300, 40), value).T
        for top in (3, 400):
            assert_found(rs.find(x, "AB", top=top), ranking.find(np.float32(x), "AB", top=top))


def test_each_density_of_hits_in_pixels(isa):
    """Sparse hits are found by a scan, and dense ones by a transpose. The channel that is sliced off would win."""
    rng = np.random.default_rng(0)
    for share in (0.0005, 0.02, 0.6):
        x = np.where(rng.random((3000, 13)) < share, rng.integers(100, 103, (3000, 13)), 0).astype(np.uint8)
        x[::50, 0] = 255
        wanted = ranking.find(np.float32(x[:, 1:]), "AC", "C", 50)
        assert_found(rs.find(guarded(x)[:, 1:], "AC", max_over="C", above=50), wanted)


@pytest.mark.parametrize("kinds", [1, 3])
def test_many_boxes_that_stay(isa, kinds):
    """Enough for a tree of three levels."""
    rng = np.random.default_rng(kinds)
    start = rng.integers(0, 250, (900, 2))
    boxes = np.float32(np.hstack([start, start + rng.choice([4, 8, 12, 100], (900, 2))]))
    scores, classes = rng.random(900), rng.integers(kinds, size=900)
    for iou in (0, 0.5):
        assert_same(rs.nms(boxes, scores, iou=iou, classes=classes), ranking.nms(boxes, scores, iou, classes))


def test_any_byte_but_0_is_true(isa):
    mask = np.arange(200, dtype=np.uint8).view(bool)
    assert_found(rs.find(mask, "C", top=70), ranking.find(np.float32(np.arange(200) > 0), "C", top=70))


def test_bfloat16(isa):
    ml_dtypes = pytest.importorskip("ml_dtypes")
    x = np.random.default_rng(0).standard_normal((30, 70)).astype(ml_dtypes.bfloat16)
    assert_found(rs.find(x, "AC", max_over="C", top=9), ranking.find(x.astype(np.float32), "AC", "C", top=9))


@pytest.mark.parametrize(
    ("scale", "zero_point"), [(np.arange(1, 81), 3), (0.5, np.arange(80)), (np.arange(80), [3] * 80)]
)
@pytest.mark.parametrize("channels", [np.s_[:], np.s_[4:], np.s_[::-3]])
def test_constants_of_each_channel_or_of_all(scale, zero_point, channels):
    """A Quant keeps a value that serves all channels once, and a slice shares its tensor's."""
    stored = np.random.default_rng(0).integers(-99, 99, (80, 70), np.int8)
    src = rs.Tensor(stored, "CA", quant=rs.Quant(scale, zero_point, "C"))[channels]
    x = ((stored - np.float32(zero_point).reshape(-1, 1)) * np.float32(scale).reshape(-1, 1))[channels]
    assert_found(rs.find(src, max_over="C"), ranking.find(x, "CA", "C"))
    assert_same(rs.take(src, "->KC", {"A": range(70)}), x.T.copy())


@pytest.mark.skipif(EMULATED or SANITIZED or rs.isa() == "scalar", reason="reads 4 GB, if from a cache")
def test_flat_indices_beyond_32_bits():
    column = np.zeros(1 << 14, np.uint8)
    column[[5, 16000]] = 1
    _, at = rs.find(np.broadcast_to(column[:, None], (1 << 14, 270_000)), "AB", above=0)
    assert_same(at["A"], np.int64([5, 16000]).repeat(270_000))
    assert_same(at["B"], np.tile(np.arange(270_000, dtype=np.int64), 2))


def test_resized_argmax_of_thousands_of_classes(isa):
    x = np.random.default_rng(0).standard_normal((2500, 2, 3), np.float32)
    resize = rs.Resize((4, 7), "linear")
    assert_same(rs.argmax(x, "CHW", over="C", resize=resize), rs.convert(x, "CHW", resize=resize).argmax(0))


@pytest.mark.parametrize("dtype", SCORES)
def test_long_rows_that_are_read_several_at_once(isa, dtype):
    x = np.random.default_rng(0).integers(0, 100, (11, 2100)).astype(dtype)
    x[np.arange(11), np.linspace(0, 2099, 11).astype(int)] = np.arange(95, 106)
    assert_same(rs.argmax(guarded(x), "RC", over="C"), x.argmax(1))
    assert_found(rs.find(guarded(x), "RC", max_over="C", above=100), ranking.find(np.float32(x), "RC", "C", 100))
