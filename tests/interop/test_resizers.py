"""The oracle that the other tests trust, and restride itself, against the real OpenCV, Pillow and torch."""

import platform
import random

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from support import oracle
from support.frames import BITS, FORMATS, draw_sides
from support.memory import assert_same

import restride as rs


def library(method, x, size):
    family, name = method.split("-")
    if family == "opencv":
        got = cv2.resize(x, size[::-1], interpolation=getattr(cv2, f"INTER_{name.upper()}"))
    elif family == "torch":
        tensor = torch.from_numpy(x)[None].permute(0, 3, 1, 2)
        got = torch.nn.functional.interpolate(tensor, size, mode=name, antialias=True)[0].permute(1, 2, 0)
    else:
        got = Image.frombytes({1: "L", 3: "RGB", 4: "CMYK"}[x.shape[2]], x.shape[1::-1], x.tobytes())
        # Older releases always changed the width first, which two calls do in any.
        for step in [(size[1], x.shape[0])] * (family == "pillow12") + [size[::-1]]:
            got = got.resize(step, getattr(Image, name.upper()))
    return np.asarray(got).reshape(*size, -1)


@pytest.mark.parametrize("method", [method for method in oracle.METHODS if method not in ("linear", "fast-linear")])
def test_bytes(method):
    if method in ("opencv-linear", "opencv-area") and platform.machine() != "x86_64":
        pytest.skip("OpenCV's other builds give other bytes")
    r, rng = random.Random(method), np.random.default_rng(0)
    for case in range(150):
        (h, height), (w, width) = (draw_sides(r, 300) if case % 8 else (2 * case + 2, case + 1) for _ in range(2))
        channels = r.choice([1, 3, 4] if "pillow" in method else [1, 2, 3, 4, 4 if "area" in method else 5])
        if "torch" in method and width == 1:
            continue  # torch's own results for one column are wrong
        x = rng.integers(0, 256, (h, w, channels), np.uint8)
        x = (x > 127) * np.uint8(255) if case % 3 == 0 else x
        wanted = library(method, x, (height, width))
        assert_same(oracle.METHODS[method](x, (height, width)), wanted)
        assert_same(rs.convert(x, "HWC", resize=rs.Resize((height, width), method)), wanted)


@pytest.mark.parametrize("method", ["torch-bilinear", "torch-bicubic", "torch-lanczos"])
def test_floats_are_close_to_torchs(method):
    r, rng = random.Random(method), np.random.default_rng(0)
    for case in range(60):
        (h, height), (w, width) = draw_sides(r, 100), draw_sides(r, 4100 if case % 4 == 0 else 300)
        if width == 1:
            continue  # torch's own results for one column are wrong
        x = rng.uniform(-1000, 1000, (h, w, 3)).astype(np.float32)
        got = rs.convert(x, "HWC", resize=rs.Resize((height, width), method))
        assert np.abs(got - library(method, x, (height, width))).max() <= 1e-5 * np.abs(x).max()


def test_linear_is_close_to_torchs():
    x = torch.rand(1, 5, 37, 53, generator=torch.Generator().manual_seed(0))
    wanted = torch.nn.functional.interpolate(x, (90, 41), mode="bilinear")
    assert np.abs(rs.convert(x, "NCHW", resize=rs.Resize((90, 41), "linear")) - wanted.numpy()).max() < 1e-5


@pytest.mark.parametrize("format", [format for format in FORMATS if format not in BITS])
def test_every_yuv_triple_is_cvtcolors(format):
    """Each chroma pair has a row, or two, in which luma takes every value."""
    chroma = np.broadcast_to(np.arange(1 << 16, dtype=np.uint16).view(np.uint8).reshape(-1, 1, 2), (1 << 16, 128, 2))
    luma = np.broadcast_to(np.arange(256, dtype=np.uint8), (1 << 16, 256))
    if format in ("YUYV", "UYVY"):
        frame = np.stack([luma, chroma.reshape(-1, 256)][:: 1 if format == "YUYV" else -1], -1)
    else:
        planes = chroma[:, :64] if "N" in format else chroma[:, :64].transpose(2, 0, 1)
        frame = np.concatenate([luma.reshape(-1, 128), planes.reshape(-1, 128)])
    assert_same(rs.convert(rs.Yuv(frame, format)), cv2.cvtColor(frame, getattr(cv2, f"COLOR_YUV2RGB_{format}")))
