"""Which kernels make the rows of each kind of frame job. On others the bytes are right, but up to ten times slower."""

import re

import numpy as np
import pytest
from support.plans import VECTOR_ISAS, settled_job, settled_texts

import restride as rs

FRAME = np.zeros((360, 600, 3), np.uint8)
RGBA = np.zeros((360, 600, 4), np.uint8)
NV12, I420, YUYV = (rs.Yuv(bytes(432000), format, (360, 600)) for format in ("NV12", "I420", "YUYV"))
P010, I010 = (rs.Yuv(bytes(648000), format, (360, 600)) for format in ("P010", "I010"))
IMAGENET = rs.Norm((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), 255)
FILTERS = "filter_horizontal[best]+filter_vertical[best]"
PICKED_SAMPLES = "pick_y[windows]+pick_uv[windows]"
NARROWED = "narrow_y[best]+narrow_u[best]+narrow_v[best]"
PICKED_WORDS = "+".join(f"pick_{plane}[windows]+narrow_{plane}[best]" for plane in ("y", "uv"))
ROTATED = "transpose_y[alone]+transpose_u[shared]+transpose_v[shared]"
HALVED, WIDENED = "single_pass_mean_of_four[best, windows]", "blend_horizontal[best, windows]"

# "best" is the instruction set in use, and "windows" any vector kernel that picks by a table.
RESIZES = [
    # Three channels of bytes get the single pass.
    (FRAME[:, :192, ::-1], (120, 64), "opencv-linear", "in_place+single_pass_pick[best, windows]"),
    (FRAME[:, :200], (100, 64), "pillow-nearest", "in_place+single_pass_pick[best, windows]"),
    (FRAME[:, :128], (180, 64), "opencv-linear", f"in_place+{HALVED}"),
    (FRAME[:, :384], (60, 64), "opencv-linear", f"in_place+{HALVED}"),
    (FRAME[:, :128], (180, 64), "opencv-area", f"in_place+{HALVED}"),
    (FRAME[:, 199::-1], (100, 61), "opencv-linear", "in_place+single_pass_blend[windows]"),
    (FRAME[:, :200], (100, 61), "fast-linear", "in_place+single_pass_blend_coarse[windows]"),
    (FRAME[:, :200], (100, 64), "opencv-linear", "in_place+single_pass_blend_coarse[best, windows]"),
    (FRAME[:, :50], (400, 64), "opencv-linear", f"in_place+{WIDENED}+single_pass_blend_vertical[best]"),
    (FRAME, (100, 112), "opencv-linear", "in_place+blend[best, windows]"),  # too much of its last block would overlap
    (RGBA[..., ::-1], (120, 200), "opencv-linear", "in_place+pick[best, windows]"),
    (RGBA, (180, 300), "opencv-linear", "in_place+mean_of_four[best, windows]"),
    (RGBA[:, ::-1], (100, 170), "opencv-linear", "in_place+blend[best, windows]"),
    (RGBA, (400, 700), "opencv-linear", "in_place+blend_horizontal[best, windows]+blend_vertical[best]"),
    (FRAME, (100, 170), "opencv-area", f"in_place+{FILTERS}"),
    (FRAME[:, ::-1, ::-1], (100, 170), "pillow-bicubic", f"in_place+{FILTERS}"),
    (FRAME, (100, 590), "pillow-bicubic", "in_place+filter_vertical[best]+filter_horizontal[best]"),
    (FRAME, (360, 170), "torch-bilinear", "in_place+filter_horizontal[best]"),
    (FRAME, (100, 170), "torch-lanczos", f"in_place+{FILTERS}"),
    (np.float32(FRAME), (100, 170), "torch-bicubic", f"in_place+{FILTERS}"),
    (np.uint16(FRAME)[..., ::-1], (100, 170), "torch-bicubic", f"in_place+{FILTERS}"),
    (np.float32(FRAME), (100, 600), "torch-bilinear", "in_place+filter_vertical[best]"),
    (np.float16(FRAME), (100, 600), "torch-bilinear", "in_place+cast[best]+filter_vertical[best]"),
    (FRAME[:, ::3], (100, 170), "pillow12-box", f"gather[best, windows]+{FILTERS}"),
    (FRAME, (100, 170), "linear", "in_place+lerp_horizontal[windows]+lerp_vertical[best]"),
    # A range of columns is decoded whole, unless few of them are wanted.
    (NV12[:, :150], (200, 64), "opencv-linear", "decode[best, shared pairs]+single_pass_blend_coarse[best, windows]"),
    (I420[:, :150], (200, 64), "opencv-linear", "decode[best, shared chroma]+single_pass_blend_coarse[best, windows]"),
    (NV12[:, :300], (100, 64), "opencv-linear", "single_pass_decode_blend[best, windows]"),
    (NV12[:, :192], (120, 64), "opencv-linear", "single_pass_pick_decode[best, windows]"),
    *((frame, (200, 250), "fast-linear", "single_pass_blend_decode[best, windows]") for frame in (NV12, I420, YUYV)),
    (P010, (200, 250), "fast-linear", "blend_planes"),
    (NV12, None, None, "decode[best, shared pairs]"),
    (I420, None, None, "decode[best, shared chroma]"),
    (YUYV, None, None, f"{PICKED_SAMPLES}+decode[best, shared pairs]"),
    (NV12[::-1, ::-1], (360, 600), "opencv-linear", f"{PICKED_SAMPLES}+decode[best, shared pairs]"),
    (P010, None, None, "narrow_y[best]+narrow_uv[best]+decode[best, shared pairs]"),
    (I010, None, None, f"{NARROWED}+decode[best, shared chroma]"),
    (P010, (120, 200), "opencv-linear", f"{PICKED_WORDS}+decode[best, own pairs]+pick_rows[best]"),
    (NV12[:128].rot90(), (300, 64), "opencv-linear", f"{ROTATED}+decode[best, shared chroma]+{HALVED}"),
    (NV12.rot90(-1), None, None, f"{ROTATED}+decode[best, shared chroma]"),
    (I420.rot90(), None, None, "transpose_y[alone]+transpose_u[alone]+transpose_v[alone]+decode[best, shared chroma]"),
]


def pattern_of(row_source, isa):
    pattern = re.escape(row_source).replace("best", isa)
    return pattern.replace(r"\[windows", r"\[(avx2|avx512|neon|neon-nodot), windows").replace("windows", r"\d windows")


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize(("src", "size", "method", "row_source"), RESIZES)
def test_row_sources(src, size, method, row_source, vectors):
    resize = size and rs.Resize(size, method)
    norm = IMAGENET if src.shape[2] == 3 else rs.Norm(divide=255)
    job = settled_job(lambda: rs.convert(src, "HWC->CHW", resize=resize, normalize=norm), vectors)
    assert re.fullmatch(pattern_of(row_source, vectors), job.details[-1])


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize(
    ("src", "row_source"),
    [
        (NV12, "decode[best, shared pairs, two rows of pixels]"),
        (I420[..., ::-1], "decode[best, shared chroma, two rows of pixels]"),
        (YUYV, f"{PICKED_SAMPLES}+decode[best, shared pairs, pixels]"),
    ],
)
def test_a_frame_is_decoded_straight_to_interleaved(src, row_source, vectors):
    job = settled_job(lambda: rs.convert(src), vectors)
    assert len(job.kernels) == 1
    assert re.fullmatch(pattern_of(row_source, vectors), job.details[-1])


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
def test_sinks(vectors):
    def kernels(src, pattern, size, **steps):
        resize = rs.Resize(size, "opencv-linear", fit="pad")
        return settled_job(lambda: rs.convert(src, pattern, resize=resize, **steps), vectors).kernels

    small = FRAME[:100, :200]
    # The single pass needs no job, for the values or for the border.
    assert kernels(small, "HWC->CHW", 64, normalize=IMAGENET) == ["in_place+single_pass_blend_coarse"]
    # The other sinks take rows from separate stages.
    assert kernels(small, "HWC", 64) == ["in_place+blend"]
    assert kernels(RGBA, "HWC->CHW", 200, normalize=rs.Norm(divide=255)) == ["value_to_planar", "in_place+pick"]
    assert kernels(RGBA, "HWC", 200) == ["in_place+pick"]
    assert kernels(FRAME, "HWC", 600) == ["rows", "fill", "fill"]


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize(
    ("src", "pattern", "size", "with_the_border"),
    [
        (FRAME[:100, :200], "HWC->CHW", 64, True),
        (NV12[:150, :300], "HWC", 64, True),
        # Stored pixels are resized straight into the result, unless a border at the sides parts its rows.
        (FRAME[:100, :200], "HWC", 64, False),
        (FRAME[:100, :200], "HWC", (32, 96), True),
        # A border that dwarfs the picture gets a job of its own, which Ctrl-C can stop.
        (FRAME[:100, :200], "HWC->CHW", (2000, 64), False),
        (NV12[:150, :300], "HWC", (2000, 64), False),
    ],
)
def test_when_the_single_pass_writes_the_border(src, pattern, size, with_the_border, vectors):
    resize = rs.Resize(size, "opencv-linear", fit="pad")
    (text,) = settled_texts(lambda: rs.convert(src, pattern, resize=resize, fill=114), vectors)
    assert ("with the border" in text) == with_the_border


@pytest.mark.parametrize("vectors", VECTOR_ISAS)
@pytest.mark.parametrize("src", [FRAME, NV12])
def test_long_rows_get_the_single_pass_except_on_neon(src, vectors):
    job = settled_job(lambda: rs.convert(src, "HWC->CHW", resize=rs.Resize((100, 256), "opencv-linear")), vectors)
    assert ("single_pass" in job.kernels[-1]) == vectors.startswith("avx")
