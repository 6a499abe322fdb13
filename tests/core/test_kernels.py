"""Every kernel at every width around its vector size, against NumPy and so the plain loop too."""

import itertools

import numpy as np
import pytest
from support.formula import expected
from support.memory import RESULTS, SOURCES, Guarded, assert_same, like
from support.warps import CHECKS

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
    for n in [*range(1, 68), 127, 128, 129, 191, 193, 600, 1100]:
        check_move(noise((max(2, 60 // n), n * abs(step) + 1), dtype)[:, 1:][:, ::step])


@pytest.mark.parametrize("dtype", BITS[:3])
@pytest.mark.parametrize(
    ("channels", "index"),
    [(3, np.s_[:, ::-1]), (3, np.s_[::-1]), (3, np.s_[::2]), (4, np.s_[:, :3]), (4, np.s_[:, 2::-1]), (5, np.s_[::-1])],
)
def test_pixel_patterns(dtype, channels, index):
    for n in [*range(17, 135), 700, 1100]:
        check_move(noise((n, channels), dtype)[index])


@pytest.mark.parametrize("dtype", BITS)
def test_broadcasts(dtype):
    for n in range(17, 70):
        check_move(np.broadcast_to(noise((3, 1), dtype), (3, 3 * n)))
        check_move(np.broadcast_to(noise((n, 1), dtype), (n, 3)))
        check_move(np.broadcast_to(noise((3,), dtype), (n, 3)))


@pytest.mark.parametrize("dtype", BITS)
def test_transposes(dtype):
    for channels, n in itertools.product(
        [*range(2, 10), 15, 16, 17, 33], [7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, 300]
    ):
        check_move(noise((n, channels), dtype).T)
        check_move(noise((channels, n), dtype).T)
    for shape in (
        (255, 256),
        (256, 256),
        (257, 256),
        (70, 1024),
        (1024, 70),
        (512, 512),
        (11, 1024),
        (300, 333),
        (333, 300),
    ):  # rows that conflict in a cache
        check_move(noise(shape, dtype).T)
        check_move(noise(shape, dtype)[3:, 5:].T)


@pytest.mark.parametrize("dtype", BITS)
def test_transposes_that_prefetch_the_next_tile(dtype):
    line = 64 // np.dtype(dtype).itemsize
    for short in (line, line + 3, 11 * line - 1):
        long = 6200 * line // short
        for shape in ((short, long), (long, short), (long + -long % line, short)):
            check_move(noise(shape, dtype).T)
        check_move(noise((long, short), dtype)[::-1].T)


@pytest.mark.parametrize("dtype", BITS[:3])
def test_transposes_of_whole_pixels(dtype):
    for channels, n, rows in itertools.product((2, 3, 5, 6, 7), (5, 9, 10, 11, 37, 131), (5, 6, 41, 133)):
        image = noise((n, rows, channels), dtype)
        check_move((image, image[::-1], image[:, ::-1])[(n + rows + channels) % 3].transpose(1, 0, 2))


def check_conversion(x, pattern, dtype, **steps):
    """From each end of the arenas, which also gives each length another alignment."""
    source, result = pattern.split("->")[0], pattern.split("->")[-1]
    # In C order: NumPy keeps the order of the source, and a result laid out like that would need no shuffle.
    wanted = expected(x.transpose([*map(source.index, result)]), dtype, result, **steps).copy(order="C")
    for at_end in (False, True):
        src, out = Guarded(SOURCES, like(x), at_end, x), Guarded(RESULTS, like(wanted), at_end)
        rs.convert(src.tensor, pattern, out=out.tensor, **steps)
        out.check(wanted, any_nan=True)


FUSED_WIDTHS = (31, 32, 33, 63, 64, 65, 130, 257, 530)


def per_channel(channels):
    return rs.Norm(np.linspace(0.3, 0.5, channels), np.linspace(0.21, 0.27, channels), 255)


@pytest.mark.parametrize(
    ("channels", "index"),
    [
        *[(channels, np.s_[...]) for channels in (2, 3, 4)],
        *[(channels, np.s_[:, ::-1, ::-1]) for channels in (2, 3, 4)],
        *[(4, np.s_[..., kept]) for kept in (np.s_[2::-1], np.s_[1:], np.s_[::2], np.s_[3:])],
        *[(1, np.s_[:, ::step]) for step in (-5, -3, -2, 2, 3, 5)],
        (2, np.s_[:, ::2]),
    ],
)
def test_interleaved_bytes_to_planar(channels, index):
    for width in FUSED_WIDTHS:
        x = noise((3, 5 * width + 1, channels), "uint8")[index][:, :width]
        norm = per_channel(x.shape[-1])
        check_conversion(x, "HWC->CHW", "float32", normalize=norm)
        check_conversion(x, "HWC->CHW", "float16", normalize=norm)
        check_conversion(x, "HWC->CHW", "int8", normalize=norm, quantize=rs.Quant(0.02, -3))
        check_conversion(x.view("int8"), "HWC->CHW", "float32", dequantize=rs.Quant([0.1, 0.2, 0.3], [5, 6, 7], "H"))


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_floats_between_interleaved_and_planar(channels):
    quant = rs.Quant(np.linspace(0.01, 0.02, channels), np.arange(channels), "C")
    for width in FUSED_WIDTHS:
        planes = noise((channels, 2, width + 1), "int16")[..., 1:].astype("float32") / 9000
        check_conversion(planes[::-1], "CHW->HWC", "uint8", quantize=quant)
        check_conversion(planes[:, ::-1].astype("float16"), "CHW->HWC", "int8", quantize=rs.Quant(0.02, 3))
        check_conversion(planes, "CHW->HWC", "float32", normalize=per_channel(channels))
        check_conversion(planes.T.copy()[..., ::-1], "WHC->CHW", "float32", normalize=per_channel(channels))
        standard = rs.Norm(np.linspace(0.3, 0.5, channels), np.linspace(0.21, 0.27, channels))
        check_conversion(planes, "CHW->HWC", "float32", normalize=standard)
        for norm in (standard, per_channel(channels), rs.Norm(divide=255)):
            check_conversion(planes.transpose(1, 2, 0).copy(), "HWC->CHW", "float32", normalize=norm)


@pytest.mark.parametrize("pattern", ["CHW", "HWC", "CHW->HWC", "CHW->CWH"])
@pytest.mark.parametrize("special", [np.nan, 1e30, -np.inf])
def test_nan_or_overflow_anywhere_in_a_long_job(pattern, special):
    quant = rs.Quant([0.02, 0.03, 0.04], [1, 2, 3], "C")
    for height, width in ((1, 13001), (9, 1100)):
        shape = (3, height, width + 1) if pattern[0] == "C" else (height, width + 1, 3)
        for places in ([0], [-1], [4100, 20000], np.s_[::7]):
            x = noise(shape, "int16").astype("float32") / 9000
            x.flat[places] = special
            check_conversion(x[:, :, 1:] if pattern[0] == "C" else x[:, 1:], pattern, "int8", quantize=quant)


@pytest.mark.parametrize("pattern", ["CW", "WC", "WC->CW", "CW->WC"])
def test_bytes_to_bytes_by_tables(pattern):
    for channels, width in ((1, 5003), (3, 9001), (70, 2100)):
        x = noise((channels, width) if pattern[0] == "C" else (width, channels), "int8")
        dequantize = rs.Quant(np.linspace(0.1, 0.3, channels), np.arange(channels), "C")
        check_conversion(x, pattern, "uint8", dequantize=dequantize, quantize=rs.Quant(0.17, 100))


@pytest.mark.parametrize("pattern", ["HWC", "HWC->CHW"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_interleaved_bytes_by_a_table_for_each_channel(pattern, channels):
    kept = [np.s_[:], np.s_[::-1], np.s_[-2::-1], np.s_[::2], np.s_[-1:]]
    for width, step, index in itertools.product((63, 64, 65, 200), (1, -1, 2), kept):
        x = noise((40, width * abs(step) + 1, channels), "uint8")[:, 1:][:, ::step, index]
        if x.size:
            quant = rs.Quant(np.linspace(0.02, 0.03, 40), 3, "H") if width == 200 else rs.Quant(0.02, -3)
            check_conversion(x, pattern, "int8", normalize=per_channel(x.shape[-1]), quantize=quant)


@pytest.mark.parametrize("pattern", ["CABHW->HAWBC", "CABHW->CHAWB", "HWABC->CHAWB"])
@pytest.mark.parametrize("block", [2, 3, 4])
def test_depth_to_space(pattern, block):
    lengths = {"C": 3, "A": block, "B": block, "H": 7, "W": 333}
    x = noise([lengths[letter] for letter in pattern[:5]], "int8")
    check_conversion(x, pattern, "float32", dequantize=rs.Quant(0.1, 3))
    check_conversion(x.astype("float32") / 7, pattern, "uint8", quantize=rs.Quant(0.1, 3))


@pytest.mark.parametrize("src_dtype", [*VALUES, "float64"])
def test_every_pair_of_value_dtypes(src_dtype):
    for dtype, n in itertools.product(VALUES, (1, 31, 32, 33, 63, 64, 65, 290, 589)):
        x = noise((n,), src_dtype)
        if (src_dtype, dtype) != ("float64", "int32"):
            src, wanted = Guarded(SOURCES, like(x), n % 4 == 1, x), expected(x, dtype)
            out = Guarded(RESULTS, like(wanted), n % 4 == 1)
            rs.convert(src.tensor, out=out.tensor)
            out.check(wanted, any_nan=True)


@pytest.mark.parametrize("channels", [2, 3, 4, 5, 12])
def test_per_channel_constants_at_every_length_and_alignment(channels):
    norm = rs.Norm(range(channels), range(3, 3 + channels))
    for n in [*range(250 // channels, 330 // channels), *range(500 // channels, 720 // channels)]:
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
