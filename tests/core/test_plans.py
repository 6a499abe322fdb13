"""Which plan and which shortcut each kind of job gets. A wrong choice gives the right bytes, slowly."""

import sys

import numpy as np
import pytest
from support.plans import VECTOR_ISAS, jobs_of, settled_job, texts_of

import restride as rs
from restride._engine import engine

pytestmark = pytest.mark.skipif(not VECTOR_ISAS, reason="the portable kernels have little to choose from")

IMAGENET = rs.Norm((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), 255)
INTERLEAVED, PLANAR = np.zeros((224, 224, 3), np.uint8), np.zeros((3, 224, 224), np.float32)


@pytest.fixture
def as_for_users():
    before = rs.isa()
    engine.use_isa(engine.supported_isas()[0])
    engine.clear_caches()
    yield
    engine.use_isa(before)


@pytest.mark.parametrize(
    ("view", "kernel"),
    [
        (np.zeros((64, 2000), "uint8")[:, 5:], "rows"),
        (INTERLEAVED[..., ::-1], "gather"),
        (INTERLEAVED[:, ::-1], "gather"),
        (INTERLEAVED[::2, ::2], "gather"),
        (np.zeros((64, 64, 4), "uint8")[..., :3], "gather"),
        (PLANAR[..., ::2], "gather"),
        (PLANAR[..., ::-1], "gather"),
        (np.broadcast_to(np.uint8([1, 2, 3]), (999, 3)), "gather"),
        (np.broadcast_to(np.float32([[1], [2]]), (2, 999)), "fill"),
        (np.zeros((4096, 3), "uint8").T, "deinterleave"),
        (np.zeros((3, 4096), "uint8").T, "interleave"),
        (np.zeros((200, 200), "uint32").T, "transpose"),
        (np.zeros((7, 4096), "uint8").T, "transpose_short"),
        (np.rot90(INTERLEAVED), "transpose_padded"),
        (INTERLEAVED.astype("float32").transpose(1, 0, 2), "elements"),
    ],
)
def test_moves(view, kernel):
    assert settled_job(lambda: rs.copy(view)).kernels == [kernel]


@pytest.mark.parametrize("vectors", [name for name in VECTOR_ISAS if name in ("avx2", "neon")])
@pytest.mark.parametrize(
    ("view", "avx2_loads", "neon_loads"),
    [
        (INTERLEAVED[..., ::-1], "straight", "shared"),
        (INTERLEAVED[:, ::-1], "crossed", "shared"),
        (PLANAR[..., ::2], "straight", "shared"),
        (PLANAR[..., ::-1], "crossed", "own"),
    ],
)
def test_gathers_load_whole_vectors(view, avx2_loads, neon_loads, vectors):
    wanted = f"gather[32 bytes, {avx2_loads} loads]" if vectors == "avx2" else f"gather[16 bytes, {neon_loads} loads]"
    assert settled_job(lambda: rs.copy(view), vectors).details == [wanted]


def test_a_quarter_turn_into_planar_is_staged():
    (kernels,) = settled_job(lambda: rs.copy(np.zeros((512, 512, 3), "uint8").T)).kernels
    assert kernels in ("deinterleave+transpose", "gather+transpose")


def rows(count, length, dtype="int8"):
    return np.zeros((count, length), dtype)


def scales(count, axis=0):
    return rs.Quant(np.linspace(0.01, 0.02, count), axis=axis)


TO_INT8 = {"quantize": rs.Quant(0.0187, -14), "dtype": "int8"}
BEST = engine.supported_isas()[0]
HAS_TABLES = BEST in ("neon", "avx512")
SWAPPED_BYTES_TO_BYTES = {"neon": "deinterleave+table+interleave", "avx512": "channel_tables"}.get(
    BEST, "gather+periodic_value"
)
SUBPIXELS = np.zeros((3, 2, 2, 90, 320), np.float32)
STANDARDIZE = {"normalize": rs.Norm(1, 3)}
CONVERSIONS = [
    (INTERLEAVED, "HWC", {"normalize": rs.Norm(114, 58), **TO_INT8}, "affine", "table" if HAS_TABLES else "value"),
    (INTERLEAVED.astype("float32"), "HWC->CHW", {"normalize": IMAGENET}, "div sub div", "value_to_planar"),
    *[(np.zeros((99, 99, n), "f4"), "HWC->CHW", STANDARDIZE, "sub div", "value_to_planar") for n in (2, 3, 4)],
    *[(np.zeros((n, 99, 99), "f4"), "CHW->HWC", STANDARDIZE, "sub div", "value_to_interleaved") for n in (2, 3, 4)],
    (PLANAR, "CHW->HWC", {"normalize": IMAGENET}, "div sub div", "value_to_interleaved"),
    (PLANAR, "CHW", {"normalize": IMAGENET, "dtype": "float16"}, "div sub div", "value"),
    (
        INTERLEAVED.astype("float32"),
        "HWC",
        {"normalize": IMAGENET, "dtype": "float16"},
        "div sub div",
        "periodic_value",
    ),
    (
        SUBPIXELS,
        "CABHW->HAWBC",
        TO_INT8,
        "split_quantize",
        "interleave+value_to_interleaved" if BEST == "neon" else "value+gather",
    ),
    (
        SUBPIXELS.astype("int8"),
        "CABHW->HAWBC",
        {"dequantize": rs.Quant(0.1, 3)},
        "sub mul",
        "interleave+interleave+value",
    ),
    (rows(16384, 85), "LC->CL", {"dequantize": rs.Quant(0.1, 3), "dtype": "float16"}, "sub mul", "transpose+value"),
    (INTERLEAVED[..., ::-1], "HWC->CHW", {"normalize": rs.Norm(divide=255)}, "split_mul", "value_to_planar"),
    (INTERLEAVED, "HWC->CHW", {"normalize": IMAGENET}, "split_mul sub split_mul", "value_to_planar"),
    (INTERLEAVED, "HWC", {"normalize": IMAGENET}, "split_mul sub split_mul", "periodic_value"),
    (INTERLEAVED, "HWC", {"normalize": rs.Norm(128, 128)}, "affine", "value"),
    (INTERLEAVED[..., ::-1], "HWC", {"normalize": IMAGENET, **TO_INT8}, "affine", SWAPPED_BYTES_TO_BYTES),
    (INTERLEAVED, "HWC", {"quantize": rs.Quant(1, -128), "dtype": "int8"}, "flip", "value"),
    (
        INTERLEAVED,
        "HWC",
        {"normalize": rs.Norm(divide=255), "quantize": rs.Quant(1 / 255), "dtype": "uint8"},
        "same",
        "rows",
    ),
    (PLANAR, "CHW", TO_INT8, "split_quantize", "value"),
    (PLANAR, "CHW->HWC", TO_INT8, "split_quantize", "value_to_interleaved"),
    (INTERLEAVED.astype("float32"), "HWC->CHW", TO_INT8, "split_quantize", "value_to_planar"),
    (PLANAR, "CHW->HWC", {"denormalize": rs.Norm(divide=255), "dtype": "uint8"}, "mul", "value_to_interleaved"),
    (PLANAR.astype("uint8"), "CHW->HWC", {"normalize": IMAGENET}, "split_mul sub split_mul", "value_to_interleaved"),
    (PLANAR, "CHW", {"normalize": rs.Norm(1, 4)}, "sub mul", "value"),
    (PLANAR, "CHW", STANDARDIZE, "sub div", "value"),
    (PLANAR, "CHW", {"dtype": "float16"}, "", "value"),
    (rows(255, 6400), "CL->LC", {"dequantize": rs.Quant(0.1, 3)}, "sub mul", "transpose+value"),
    (rows(500, 768), None, {"dequantize": scales(500)}, "mul", "value"),
    (rows(500, 768), None, {"dequantize": scales(768, 1)}, "mul", "periodic_value"),
    (rows(50, 9000), None, {"dequantize": scales(9000, 1)}, "mul", "tiled_value"),
    *[(rows(9000, n), None, {"dequantize": scales(9000)}, "mul", "tiled_value") for n in (4, 7, 16, 31)],
]


@pytest.mark.parametrize(("src", "axes", "steps", "formula", "kernels"), CONVERSIONS)
def test_conversions(src, axes, steps, formula, kernels):
    job = settled_job(lambda: rs.convert(src, axes, **steps))
    assert (job.formula, job.kernels) == (formula, [kernels])


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize(("src", "axes", "steps", "formula", "_"), CONVERSIONS)
def test_common_formulas_have_vector_kernels_of_their_own(src, axes, steps, formula, _, vectors):
    (details,) = settled_job(lambda: rs.convert(src, axes, **steps), vectors).details
    assert "any formula" not in details
    assert "scalar" not in details


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
def test_rare_formulas_share_one_kernel(vectors):
    job = settled_job(lambda: rs.convert(PLANAR, denormalize=rs.Norm(1, 3), normalize=rs.Norm(2, 5)), vectors)
    assert job.details == [f"value[{vectors.removesuffix('-nodot')}, any formula]"]


def test_a_border_is_converted_once_and_then_filled():
    job = settled_job(lambda: rs.convert(INTERLEAVED, "HWC->CHW", normalize=IMAGENET, pad={"H": (9, 9)}, fill=114))
    assert job.kernels == ["value_to_planar", "fill", "fill"]


def test_a_blocked_axis_is_its_whole_blocks_and_the_rest():
    blocked = rs.Tensor.zeros(rs.Layout((85, 400), "int8", "CW16c"))
    assert settled_job(lambda: rs.copy(blocked)).kernels == ["transpose", "transpose"]


def test_a_job_prints_its_loops_and_tiles():
    assert "rows | 1992/1992 300/300 |" in texts_of(lambda: rs.copy(np.zeros((300, 2000), np.uint8)[:, 8:]))[0]


@pytest.mark.skipif(BEST == "neon", reason="NEON converts NaN correctly the first time")
def test_a_nan_is_confined_to_a_tile_of_its_job():
    (text,) = texts_of(lambda: rs.convert(np.zeros(1 << 20, np.float32), **TO_INT8))
    assert "] | 1048576/65536 " in text


@pytest.mark.usefixtures("as_for_users")
class TestSearchesArePaidFor:
    @pytest.mark.parametrize("dtype", ["float32", "uint8", "int8"])
    def test_a_slice_of_a_few_thousand_elements_gets_no_plan_until_it_repeats(self, dtype):
        x = np.zeros((40, 200), dtype)
        ran = [jobs_of(lambda: rs.strided_slice(x, [0, 0], [30, 200], [1, 2])) for _ in range(100)]
        assert ran[0] == ran[1] == []
        assert [(job.settled, job.kernels) for job in ran[-1]] == [(True, ["gather"])]

    def test_a_tiny_slice_never_gets_a_plan(self):
        assert jobs_of(lambda: [rs.copy(PLANAR[:, :4, :8:2]) for _ in range(5000)]) == []

    def test_a_large_job_gets_its_plan_and_shortcut_at_once(self):
        (job,) = jobs_of(lambda: rs.convert(INTERLEAVED[..., ::-1], "HWC", normalize=IMAGENET, **TO_INT8))
        assert (job.formula, job.kernels) == ("affine", [SWAPPED_BYTES_TO_BYTES])

    def test_a_small_job_gets_them_when_it_has_repeated(self):
        jobs = jobs_of(lambda: [rs.convert(INTERLEAVED[:9, :40, ::-1], "HWC", normalize=IMAGENET) for _ in range(400)])
        assert jobs[0][:2] == (False, "div sub div")
        assert jobs[-1][:2] == (True, "split_mul sub split_mul")

    def test_a_new_scale_keeps_the_plan_and_is_not_proven(self):
        x = PLANAR[0, :9]
        jobs = jobs_of(lambda: [rs.convert(x, quantize=rs.Quant(1 + i), dtype="int8") for i in range(900)])
        assert {job.formula for job in jobs} == {"quantize"}
        assert jobs[-1].settled

    def test_a_new_shape_keeps_the_shortcut(self):
        rs.convert(INTERLEAVED, "HWC->CHW", normalize=IMAGENET)
        (job,) = jobs_of(lambda: rs.convert(INTERLEAVED[:11, :13], "HWC->CHW", normalize=IMAGENET))
        assert job[:2] == (False, "split_mul sub split_mul")

    def test_no_python_frame_is_on_the_way(self):
        x, layer = (
            rs.Tensor.zeros(rs.Layout((21, 9, 9), "int8", "CHW4c"), quant=scales(21, "C")),
            rs.StridedSliceLayer(),
        )
        layer.configure(PLANAR, np.int32([0]), np.int32([1]), None, np.empty_like(PLANAR[:1]))
        buffer, called = bytes(200), []
        sys.setprofile(lambda frame, event, _: event == "call" and called.append(frame.f_code.co_name))
        try:
            rs.copy(x)
            rs.strided_slice(x, [1], [20], [3])
            rs.convert(x, "->WHC", pad={"H": (1, 2)}, fill=3, normalize=rs.Norm([1] * 21, np.float32(3)))
            frame = rs.Tensor(buffer, rs.Layout((4, 5, 3), "uint8", "HWC", strides={"H": 16}), quant=rs.Quant(0.5, 3))
            rs.convert(frame[1:, :, ::-1], "->CHW")
            layer.run()
            camera = rs.Yuv(buffer, "NV12", (8, 8))[1:, ::-1]
            rs.convert(camera, "->NCHW", boxes=[(0, 0, 3, 3)], resize=rs.Resize(5, "pillow-box", fit="pad"))
        finally:
            sys.setprofile(None)
        assert called == []
