"""The `torch-` methods on sources that are not uint8, which they resize in float32."""

import itertools

import numpy as np
import pytest
from support import oracle
from support.memory import RESULTS, SOURCES, Guarded, assert_same, like

import restride as rs

RNG = np.random.default_rng(5)


def resized(x, size, method="torch-bicubic", axes="HWC", **options):
    return rs.convert(x, axes, resize=rs.Resize(size, method), **options)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "float32", "float64"])
def test_every_width_around_a_vector_with_each_pass_alone_and_both(dtype, isa):
    ratios = itertools.cycle([(1, 2.7), (1.3, 1), (0.4, 0.7), (2.2, 9.1), (3, 1)])
    for width, (down, across), channels in zip(
        [*range(1, 19), 31, 33, 63, 65, 130], ratios, itertools.cycle([1, 3, 2])
    ):
        x = RNG.uniform(0, 127, (round(35 * down), max(round(width * across), 1), channels)).astype(dtype)
        wanted = oracle.float_antialias(x, (35, width), "bicubic")
        src, out = Guarded(SOURCES, like(x), width % 2, x), Guarded(RESULTS, like(wanted), True)
        resized(src.tensor, (35, width), out=out.tensor)
        out.check(wanted)


@pytest.mark.parametrize("dtype", [bool, ">u2", ">f4", "float16", "int32"])
@pytest.mark.parametrize("size", [(7, 19), (7, 50), (40, 19), (40, 50)])
def test_other_dtypes(dtype, size, isa):
    x = (RNG.integers(0, 2, (40, 50, 3)) * 999).astype(dtype)
    assert_same(resized(x, size, "torch-lanczos"), oracle.float_antialias(x, size, "lanczos"))


@pytest.mark.parametrize("size", [(9, 11), (9, 80)])
def test_samples_that_lie_no_whole_number_of_elements_apart(size, isa):
    records = np.zeros((40, 80, 1), [("value", "f4"), ("flag", "u1")])
    records["value"] = RNG.uniform(-1, 1, records.shape)
    assert_same(resized(records["value"], size), oracle.float_antialias(records["value"], size, "bicubic"))


def test_values_are_neither_rounded_nor_clipped():
    edge = np.uint16([[0, 0, 65535, 65535]])
    got = resized(edge, (1, 8), axes="HW")
    assert got.dtype == np.float32
    assert got.min() < -1000
    assert got.max() > 66535


def test_a_nan_reaches_only_the_outputs_that_weigh_it(isa):
    x = np.ones((1, 64), np.float32)
    x[0, 33] = np.nan
    assert np.flatnonzero(np.isnan(resized(x, (1, 16), "torch-bilinear", "HW"))).tolist() == [7, 8]


@pytest.mark.parametrize("method", ["opencv-area", "pillow-bicubic"])
@pytest.mark.parametrize(("dtype", "white"), [("float32", 1), ("uint16", 65535)])
def test_the_advice_for_a_method_that_reads_only_uint8(method, dtype, white):
    """Stripes of one pixel are grey once they are antialiased, on the source's own scale."""
    stripes = np.tile(np.array([0, white], dtype), (90, 45))
    with pytest.raises(TypeError, match=r'reads only uint8; use "torch-bilinear".* antialias') as refusal:
        resized(stripes, 10, method, "HW")
    assert "convert to uint8" not in str(refusal.value)
    assert np.allclose(resized(stripes, 10, "torch-bilinear", "HW")[:, 1:-1], white / 2, rtol=0.02)


def test_subnormal_numbers_count_even_for_an_integer_result(isa):
    """Each product makes a tie that only the sum before it breaks, from a subnormal one up to the rounding of 0.5."""
    weights = np.float32([1, 3, 5, 7, 7, 5]) / 32  # the first six of an output that stands for four pixels
    row = np.zeros((1, 16), np.float32)
    row[0, 2:8] = np.float32([1.5 * 2.0**-127, *(2.0**power for power in range(-103, 0, 24))]) / weights
    steps = {"quantize": rs.Quant(2.0**-6), "dtype": "uint8"}
    assert resized(row, (1, 4), "torch-bilinear", "HW", **steps)[0, 1] == 1
    row[0, 2] = 0
    assert resized(row, (1, 4), "torch-bilinear", "HW", **steps)[0, 1] == 0
