"""Every kernel at every width around its vector size, against NumPy and so the plain loop too."""

import itertools

import numpy as np
import pytest
from support.formula import expected
from support.frames import CHECKS
from support.memory import RESULTS, SOURCES, Guarded, assert_same, like

import restride as rs

pytestmark = pytest.mark.usefixtures("isa")

BITS = ["uint8", "uint16", "uint32", "uint64"]
VALUES = ["uint8", "int8", "uint16", "int16", "int32", "float16", "float32"]
NOISE = np.random.default_rng(1).integers(0, 256, 1 << 22, np.uint8)


def noise(shape, dtype):
    return NOISE.view(dtype)[: np.prod(shape)].reshape(shape)


def check_move(view):
    """Copies a view from each end of its arena, into a dense result and one with gaps between rows."""
    gapped = np.empty((*view.shape[:-1], view.shape[-1] + 1), view.dtype)[..., 1:]
    for at_end, out_like in ((False, gapped), (False, view.copy()), (True, view.copy())):
        src, out = Guarded(SOURCES, like(view), at_end, view), Guarded(RESULTS, like(out_like), at_end)
        rs.copy(src.tensor, out=out.tensor)
        out.check(view)


def test_rows_of_every_length():
    for n in [*range(1, 200), 255, 256, 257, 1023, 1024, 1025, 65536 + 33]:
        check_move(noise((9 if n > 6 else 60, n + 3), "uint8")[:, 3:])


@pytest.mark.parametrize("dtype", BITS)
@pytest.mark.parametrize("step", [-5, -3, -2, -1, 2, 3, 4, 5])
def test_steps(dtype, step):
    for n in [*range(1, 68), 127, 600]:
        check_move(noise((max(2, 60 // n), n * abs(step) + 1), dtype)[:, 1:][:, ::step])


@pytest.mark.parametrize("dtype", BITS[:3])
@pytest.mark.parametrize(
    ("channels", "index"),
    [(3, np.s_[:, ::-1]), (3, np.s_[::-1]), (3, np.s_[::2]), (4, np.s_[:, :3]), (4, np.s_[:, 2::-1]), (5, np.s_[::-1])],
)
def test_pixel_patterns(dtype, channels, index):
    for n in [*range(17, 100), 700]:
        check_move(noise((n, channels), dtype)[index])


@pytest.mark.parametrize("dtype", BITS)
def test_broadcasts(dtype):
    for n in range(17, 70):
        check_move(np.broadcast_to(noise((3, 1), dtype), (3, 3 * n)))
        check_move(np.broadcast_to(noise((n, 1), dtype), (n, 3)))
        check_move(np.broadcast_to(noise((3,), dtype), (n, 3)))


@pytest.mark.parametrize("dtype", BITS)
def test_transposes(dtype):
    for channels, n in itertools.product([*range(2, 10), 15, 16, 17, 33], [7, 8, 9, 15, 16, 17, 31, 32, 33, 65, 300]):
        check_move(noise((n, channels), dtype).T)
        check_move(noise((channels, n), dtype).T)
    for shape in ((255, 256), (256, 256), (257, 256), (70, 1024), (1024, 70), (512, 512)):  # rows that crowd a cache
        check_move(noise(shape, dtype).T)
        check_move(noise(shape, dtype)[3:, 5:].T)


@pytest.mark.parametrize("dtype", BITS[:3])
def test_transposes_of_whole_pixels(dtype):
    for channels, n in itertools.product((2, 3, 5), (5, 16, 37)):
        check_move(noise((n, 41, channels), dtype).transpose(1, 0, 2))


@pytest.mark.parametrize("src_dtype", [*VALUES, "float64"])
def test_every_pair_of_value_dtypes(src_dtype):
    for dtype, n in itertools.product(VALUES, (1, 31, 32, 33, 63, 65, 290)):
        x = noise((n,), src_dtype)
        if (src_dtype, dtype) != ("float64", "int32"):
            src, wanted = Guarded(SOURCES, like(x), n % 4 == 1, x), expected(x, dtype)
            out = Guarded(RESULTS, like(wanted), n % 4 == 1)
            rs.convert(src.tensor, out=out.tensor)
            out.check(wanted, any_nan=True)


@pytest.mark.parametrize("channels", [2, 3, 4, 5, 12])
def test_per_channel_constants_at_every_length_and_alignment(channels):
    norm = rs.Norm(range(channels), range(3, 3 + channels))
    for n in range(250 // channels, 400 // channels):
        x = noise((n, channels), "uint8")
        wanted = expected(x, "float32", "WC", normalize=norm)
        src, out = Guarded(SOURCES, like(x), True, x), Guarded(RESULTS, like(wanted), True)
        rs.convert(src.tensor, "WC", normalize=norm, out=out.tensor)
        out.check(wanted)


@pytest.mark.parametrize("gap", [0, 3])
def test_a_constant_for_each_short_row(gap):
    for n, count in itertools.product([*range(1, 10), 15, 31, 32, 33], (70, 1500)):
        quant = rs.Quant(np.linspace(0.1, 1, count), np.arange(count) % 99 if n % 2 else 5, 0)
        x = noise((count, n + gap), "int8")[:, gap:]
        real = expected(x, "float32", dequantize=quant)
        src, out = Guarded(SOURCES, like(x), True, x), Guarded(RESULTS, like(real), True)
        rs.convert(src.tensor, dequantize=quant, out=out.tensor)
        out.check(real)
        assert_same(quant.quantize(real, "int8"), x)


def test_every_float16_both_ways():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    floats = expected(halves, "float32")
    assert_same(rs.convert(halves, dtype="float32"), floats)
    for nudge in (0, 0xFFF, 0x1000, 0x1001):  # around the tie between two halves
        near = (floats.view(np.uint32) + np.uint32(nudge)).view(np.float32)
        assert_same(rs.convert(near, dtype="float16"), expected(near, "float16"))


@pytest.mark.parametrize("kind", CHECKS)
def test_random_jobs(kind):
    for seed in range(400 if kind in ("copy", "slice", "convert") else 150):
        CHECKS[kind](seed, 3000 if seed % 8 else 40000)
