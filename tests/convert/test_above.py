"""convert(above=): the last step compares, and gives bool."""

import random

import numpy as np
import pytest
from support.formula import expected
from support.jobs import WRITTEN, check_call, draw_shape, draw_steps, guarded_source
from support.memory import assert_same
from support.plans import VECTOR_ISAS, settled_job

import restride as rs


def test_random_jobs(isa):
    for seed in range(150):
        r = random.Random(seed)
        dtype, shape, letters = r.choice(WRITTEN), draw_shape(r, 3, 5000), "".join(r.sample("HWC", 3))
        src = guarded_source(r, shape, dtype, "HWC")
        steps = draw_steps(r, dtype, "float32", dict(zip("HWC", shape)))
        values = expected(src.values(), "float32", "HWC", **steps).transpose([*map("HWC".index, letters)])
        above = r.choice([0, *values[values == values][:9].tolist()])  # so that there are ties

        def call(out, src=src, letters=letters, above=above, steps=steps):
            return rs.convert(src.tensor, f"->{letters}", above=above, out=out, **steps)

        check_call(r, call, values > np.float32(above), letters, False)


@pytest.mark.parametrize("above", [0.1, 0, -0.0, np.inf, -np.inf, 1e60, -(10**400)])
def test_elements_compare_as_float32_and_nan_is_never_above(above, isa):
    x = np.float32([0.1, 0.10000001, 0, -0.0, 1e-45, np.nan, np.inf, -np.inf] * 20)
    limit = np.float32(above) if abs(above) < 1e38 else np.inf if above > 0 else -np.inf
    assert_same(rs.convert(x, above=above), x > limit)
    assert_same(rs.convert(x.astype(np.float64), above=above), x > limit)


def test_a_subclass_of_float_is_the_number_that_it_holds():
    class Rounding(float):
        def __float__(self):
            return 2.0

    assert rs.convert(np.float32([1, 2]), above=Rounding(1.5)).tolist() == [False, True]


def test_a_quantized_tensor_and_bools():
    q = np.arange(-128, 128, dtype=np.int8)
    assert_same(rs.convert(rs.Tensor(q, quant=rs.Quant(0.5, 3)), above=1), q > 5)
    assert rs.convert(np.array([True, False]), above=1).tolist() == [False, False]


def test_a_mask_inside_its_box(isa):
    logits = np.random.default_rng(0).normal(size=(40, 40)).astype(np.float32)
    window = rs.Resize((50, 70), "linear", fit=(-30, -120, 130, 40))
    for above in (-0.5, 0, 0.5):
        wanted = rs.convert(logits, "HW", resize=window, fill=-9) > above
        assert_same(rs.convert(logits, "HW", resize=window, above=above), wanted)
    assert rs.convert(logits, "HW", resize=window, fill=9, above=-0.5)[40:].all()


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8", "int16"])
@pytest.mark.parametrize("method", ["linear", "opencv-nearest"])
@pytest.mark.parametrize("options", [{"above": -1}, {"above": 0, "normalize": rs.Norm(-1)}])
def test_without_a_fill_all_that_is_not_the_source_is_false(dtype, method, options):
    resize, outside = rs.Resize(8, method), [(-4, 0, 4, 8), (20, 20, 30, 30)]
    for score in (-9, 9):
        scores, wanted = np.full((8, 8), score, dtype), np.zeros((2, 8, 8), bool)
        wanted[0, :, 4:] = score > 0
        assert_same(rs.convert(scores, "HW->NHW", boxes=outside, resize=resize, **options), wanted)
        assert_same(rs.convert(scores[:, :4], "HW", pad={"W": (4, 0)}, **options), wanted[0])
        letterbox = rs.Resize(8, method, fit=(4, 0, 8, 8))
        assert_same(rs.convert(scores, "HW", resize=letterbox, **options), wanted[0])


def test_outside_a_quantized_warp_is_false():
    scores, shifted = np.full((4, 4), 200, np.uint8), rs.Warp([[1, 0, 2], [0, 1, 0]], 4, "opencv4-linear")
    mask = rs.convert(scores, "HW", warp=shifted, dequantize=rs.Quant(0.1, 128), above=-1)
    assert mask.tolist() == [[False, False, True, True]] * 4


def test_if_every_value_is_above_then_only_a_fill_says_what_lies_outside():
    scores = np.zeros((2, 2), np.uint8)
    assert rs.convert(scores, "HW->NHW", boxes=[0, 0, 2, 2], above=-1).all()
    with pytest.raises(ValueError, match="pass a fill"):
        rs.convert(scores, "HW->NHW", boxes=[0, 0, 3, 2], above=-1)
    assert rs.convert(scores, "HW->NHW", boxes=[0, 0, 3, 2], above=-1, fill=0).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"above": np.nan}, ValueError, "above is NaN"),
        ({"above": [1, 2]}, TypeError, "above must be one real number"),
        ({"above": 0, "quantize": rs.Quant(1)}, TypeError, "only one of them"),
        ({"above": 0, "dtype": "uint8"}, TypeError, "above gives bool"),
        ({"above": 0, "out": np.zeros(2, np.float32)}, TypeError, "above gives bool"),
    ],
)
def test_bad_input(options, error, message):
    with pytest.raises(error, match=message):
        rs.convert(np.float32([1, 2]), **options)


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
def test_the_plan(vectors):
    job = settled_job(lambda: rs.convert(np.zeros(50000, np.float32), above=0.5), vectors)
    assert (job.formula, job.details) == ("above", [f"value[{vectors.removesuffix('-nodot')}]"])
