"""The cheaper formulas of core/shortcut/ give the formula's own bits."""

import itertools

import numpy as np
import pytest
from support.formula import expected
from support.jobs import SPECIAL
from support.memory import assert_same
from support.plans import VECTOR_ISAS, settled_job

import restride as rs

pytestmark = pytest.mark.usefixtures("isa")

# Enough of each byte, in each channel, for a proof to pay.
EVERY_BYTE = np.broadcast_to(np.arange(256, dtype=np.uint8)[:, None], (5, 256, 3)).copy()


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8", "uint8", "int16"])
@pytest.mark.parametrize("letters", ["HWC", "CHW"])
def test_pixels(dtype, letters):
    rng = np.random.default_rng(2)
    norms = [rs.Norm(divide=255), rs.Norm(127.5, 127.5), rs.Norm(128, 128)]
    norms += [rs.Norm(rng.random(3) * k, rng.random(3) * k + 0.01, 255 / k) for k in (1, 255) * 8]
    for norm, rounding in zip(norms, ["even", "away", "even"] * 7):
        quant = None if "float" in dtype else rs.Quant(rng.choice([1 / 127.5, 1 / 255, 0.0187]), 3, None, rounding)
        got = rs.convert(EVERY_BYTE, f"HWC->{letters}", normalize=norm, quantize=quant, dtype=dtype)
        x = EVERY_BYTE.transpose([*map("HWC".index, letters)])
        assert_same(got, expected(x, dtype, letters, normalize=norm, quantize=quant))


@pytest.mark.parametrize("rounding", ["even", "away"])
@pytest.mark.parametrize(
    ("dtype", "zero_point"), [("uint8", 0), ("uint8", 255), ("int8", -128), ("int8", 13), ("int16", 7)]
)
def test_floats_on_and_beside_every_tie(dtype, zero_point, rounding):
    rng = np.random.default_rng(3)
    for scale in (0.1, 1 / 255, 0.5, 3e-30, 7e30, *rng.random(3)):
        ties = np.float32((np.arange(-258, 258) + 0.5) * scale).view(np.int32)
        steps = np.int32([-40, -9, -3, -2, -1, 0, 1, 2, 3, 9, 40])
        x = np.resize((ties[:, None] + steps).view(np.float32), 70_000)  # long enough to be proven
        quant = rs.Quant(scale, zero_point, rounding=rounding)
        assert_same(quant.quantize(x, dtype), expected(x, dtype, quantize=quant))


@pytest.mark.skipif(not VECTOR_ISAS, reason="the portable kernels take no shortcuts")
@pytest.mark.parametrize(
    ("scale", "dtype"),
    [(0.0178222638, "int8"), (0.0244140588, "int8"), (0.0258789044, "int8"), (0.017891882, "int16")],
)
def test_scales_whose_split_reciprocal_misses_a_tie(scale, dtype):
    """For int8, about one scale in two million does. These came from trying every mantissa."""
    ties = np.float32((np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max) + 0.5) * np.float32(scale))
    x, quant = (ties.view(np.int32)[:, None] + np.arange(-4, 5, dtype=np.int32)).view(np.float32), rs.Quant(scale)
    assert_same(quant.quantize(x, dtype), expected(x, dtype, quantize=quant))
    assert settled_job(lambda: quant.quantize(x, dtype)).formula == "quantize"


def one_differs(usual, other, channel):
    return [other if i == channel else usual for i in range(3)]


# With the usual constant in every channel, each of these gets the shortcut that it is named for.
@pytest.mark.parametrize(
    ("shortcut", "dtype", "steps", "usual", "other"),
    [
        ("same", "uint8", lambda c: {"normalize": rs.Norm(c)}, 2.0**-9, 10),
        ("flip", "int8", lambda c: {"quantize": rs.Quant([1] * 3, c, "C")}, -128, -100),
        ("affine", "float32", lambda c: {"normalize": rs.Norm(std=c)}, 2, 3),
        ("split_mul", "float32", lambda c: {"normalize": rs.Norm(std=c)}, 3, 1e-40),
    ],
)
@pytest.mark.parametrize("channel", range(3))
def test_a_proof_for_bytes_tries_every_channel(shortcut, dtype, steps, usual, other, channel):
    def convert(constants):
        return rs.convert(EVERY_BYTE, "HWC", dtype=dtype, **steps(constants))

    constants = one_differs(usual, other, channel)
    assert_same(convert(constants), expected(EVERY_BYTE, dtype, "HWC", **steps(constants)))
    if VECTOR_ISAS:
        assert settled_job(lambda: convert([usual] * 3)).formula == shortcut
        assert settled_job(lambda: convert(constants)).formula != shortcut


@pytest.mark.parametrize("other", [0.0178222638, 1e-40])
@pytest.mark.parametrize("channel", range(3))
def test_a_proof_for_ties_tries_every_channel(other, channel):
    scales = np.float32(one_differs(0.1, other, channel))
    ties = np.float32(np.arange(-128, 128) + 0.5)[:, None, None] * scales
    x = (ties.view(np.int32) + np.arange(-4, 5, dtype=np.int32)[:, None]).view(np.float32)
    quant = rs.Quant(scales, axis=2)
    assert_same(quant.quantize(x, "int8"), expected(x, "int8", quantize=quant))
    if VECTOR_ISAS:
        assert settled_job(lambda: rs.Quant([0.1, 0.2, 0.3], axis=2).quantize(x, "int8")).formula == "split_quantize"
        assert settled_job(lambda: quant.quantize(x, "int8")).formula == "quantize"


@pytest.mark.parametrize("channel", range(3))
def test_a_reciprocal_must_be_exact_in_every_channel(channel):
    x, norm = np.float32(EVERY_BYTE), rs.Norm(std=one_differs(4, 3, channel))
    assert_same(rs.convert(x, "HWC", normalize=norm), expected(x, "float32", "HWC", normalize=norm))


def test_a_proof_for_bytes_does_not_pair_the_constants_of_two_axes():
    """Where the row and the channel have the same index, these steps leave each byte as it is."""
    x, steps = EVERY_BYTE[:3], {"dequantize": rs.Quant([1, 2, 4], axis="H"), "quantize": rs.Quant([1, 2, 4], axis="C")}
    assert_same(rs.convert(x, "HWC", dtype="uint8", **steps), expected(x, "uint8", "HWC", **steps))


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int16", "int32"])
@pytest.mark.parametrize("steps", [{}, {"quantize": rs.Quant(0.3, 5)}, {"denormalize": rs.Norm((1, 2, 3), 2, 255)}])
def test_one_special_value_among_ordinary_ones(dtype, steps):
    for special, row in zip(SPECIAL, itertools.cycle((0, 200, -1))):
        x = np.ones((400, 3), np.float32)
        x[row, row % 3] = special
        assert_same(rs.convert(x, "WC", dtype=dtype, **steps), expected(x, dtype, "WC", **steps))


def test_subnormals_are_kept():
    x = np.float32([1e-45, -3e-42, 1e-38] * 20)
    norm = rs.Norm(std=3, divide=0.5)
    assert_same(rs.convert(x, normalize=norm), expected(x, "float32", normalize=norm))
