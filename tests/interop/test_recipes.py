"""Each recipe runs alone, in an empty folder, and its results are compared with the code that it replaces."""

import importlib
import math
import platform
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest
import torch
from models import one_operator
from support.manual import RECIPES, ROOT, anchors, blocks, run_examples

import restride as rs

ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="OpenCV's other builds give other bytes")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


@ON_X86
def test_getting_started(capsys):
    run_examples(ROOT / "docs/start.md")
    assert capsys.readouterr().out == "True\n"


@ON_X86
def test_lines_of_text():
    made = run_examples(RECIPES, "lines-of-text")
    expected = np.zeros_like(made.batch)
    for line, ratio, out in zip(made.lines, made.ratios, expected):
        width = min(math.ceil(48 * ratio), made.widest)
        out[..., :width] = (cv2.resize(line, (width, 48)).transpose(2, 0, 1) / np.float32(255) - 0.5) / 0.5
    assert np.array_equal(made.batch, expected)

    resize = rs.Resize((48, made.widest), "opencv-linear", fit="pad", anchor="top-left")
    at_once = rs.convert(made.page, "HWC->NCHW", boxes=made.boxes, resize=resize, normalize=rs.Norm(0.5, 0.5, 255))
    assert np.array_equal(at_once[0], expected[0])  # 20 x 30 becomes 48 x 72 by either rule


def test_patches_and_space_to_depth():
    made = run_examples(RECIPES, "patches-and-space-to-depth")
    planes = torch.from_numpy(made.rgb).permute(2, 0, 1) / 255
    assert np.array_equal(made.patches, torch.nn.functional.unfold(planes, 16, stride=16).T.numpy())
    assert np.array_equal(made.deep, torch.nn.functional.pixel_unshuffle(planes, 2).numpy())


@ON_X86
def test_a_mask_back_to_the_frames_size():
    made = run_examples(RECIPES, "a-mask-back-to-the-frames-size")
    assert np.array_equal(made.classes, cv2.resize(made.labels[140:500], (1920, 1080), interpolation=cv2.INTER_NEAREST))
    scores = cv2.resize(made.logits, (1920, 1920))[420:1500]
    assert np.all((made.mask == (scores > 0)) | (abs(scores) < 1e-4))  # Near 0, the rounding of floats decides.


@ON_X86
def test_a_frame_in_shared_memory():
    made = run_examples(RECIPES, "a-frame-in-shared-memory")
    rgb = cv2.cvtColor(made.pixels, cv2.COLOR_YUV2RGB_I420)
    for (x0, y0, x1, y1), model_input in zip(made.regions, made.inputs):
        real = (cv2.resize(rgb[y0:y1, x0:x1], (192, 192)).astype(np.float32) - 127.5) / 127.5
        assert np.array_equal(model_input[0], (np.rint(real * 128) - 1).clip(-128, 127))


@pytest.mark.parametrize(
    ("operator", "scales", "gain", "zero_point"),
    [("DEQUANTIZE", [1 / 255], 1, -128), ("CAST", [], 1, 0), ("QUANTIZE", [1 / 255], 1 / 255, 0)],
    ids=["int8", "plain-uint8", "float32"],
)
def test_a_quantized_litert_model(tmp_path, operator, scales, gain, zero_point):
    (tmp_path / "detector.tflite").write_bytes(one_operator(operator, [1, 320, 320, 3], scales, [-128]))
    made = run_examples(RECIPES, "a-quantized-litert-model")
    pixels = np.full((320, 320, 3), 114)
    pixels[40:280] = 10, 20, 30
    assert np.allclose(made.model_input()[0], pixels * gain + zero_point)


def test_onnx_runtime_and_torch():
    made = run_examples(RECIPES, "onnx-runtime-and-torch")
    expected = (made.rgb.transpose(2, 0, 1).astype(np.float32) - 127.5) / 127.5
    assert np.array_equal(made.batch[1].numpy(), expected)
    assert np.array_equal(made.value.numpy()[0], expected)


def test_the_cython_module_reads_an_acl_tensor(tmp_path):
    (block,) = blocks(ROOT / "docs/layouts.md", "cython")
    (tmp_path / "channels.pyx").write_text(block.code)
    subprocess.run([sys.executable, "-m", "Cython.Build.Cythonize", "-i", "channels.pyx"], check=True)
    channel_sum = importlib.import_module("channels").channel_sum

    nhwc = np.arange(60, dtype=np.float32).reshape(1, 4, 5, 3)
    layout = rs.Layout.acl([5, 4, 3], "float32", padding=(4, 36, 4, 4), axes="NCHW")
    memory = bytearray(layout.nbytes)
    acl = rs.convert(nhwc, "NHWC", out=rs.Tensor(memory, layout))
    assert memory == np.pad(nhwc[0].transpose(2, 0, 1), [(0, 0), (4, 4), (4, 36)]).tobytes()
    assert [channel_sum(rs.FeatureReader(acl), c) for c in range(3)] == nhwc.sum(axis=(0, 1, 2)).tolist()


def test_writing_a_video():
    write_clip = run_examples(RECIPES, "writing-a-video").write_clip
    bars = np.uint8([[[200, 30, 30], [30, 200, 30], [30, 30, 200], [220, 180, 150]]]).repeat(180, 0).repeat(80, 1)
    write_clip("bars.mp4", [bars + k for k in range(10)], 180, 320)
    with av.open("bars.mp4") as clip:
        write_clip("mirrored.mp4", (rs.Yuv.from_av(frame)[:, ::-1] for frame in clip.decode(video=0)), 180, 320)

    # FFmpeg's own conversion finds the colours in the middle of each bar unchanged.
    with av.open("mirrored.mp4") as clip:
        shown = np.int16([frame.to_ndarray(format="rgb24")[90, 40::80] for frame in clip.decode(video=0)])
    assert np.abs(shown - [bars[90, -40::-80] + k for k in range(10)]).max() <= 4


def test_every_recipe_is_listed_and_tested():
    text = RECIPES.read_text("utf-8")
    assert [section for section in anchors(text, "##") if f"(#{section})" not in text.split("\n## ")[0]] == []
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/interop/**/test_*recipes.py"))
    assert [block.section for block in blocks(RECIPES, "python") if f'RECIPES, "{block.section}"' not in tests] == []
