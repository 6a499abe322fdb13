"""An error that says what to do instead is followed to the letter. torch's are in interop/test_torch.py."""

import ctypes
import re

import numpy as np
import pytest

import restride as rs

X = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
CHW, BIG = X.transpose(2, 0, 1), X.astype(">u2")
MASKED = np.ma.array([1, 2], mask=[0, 1])
SAME = rs.Resize((2, 4), "opencv-nearest")
LINEAR, OPENCV = rs.Resize((2, 4), "linear"), rs.Resize((2, 4), "opencv-linear")
WHOLE = [(0, 0, 4, 2)]
NAMED = rs.Tensor(X, "HWC")
QUANTIZED = rs.Tensor(X, "HWC", quant=rs.Quant(2))
BY_CHANNEL = rs.Tensor(X, "HWC", quant=rs.Quant([1, 2, 3], axis=2))
BY_ROW = rs.Tensor(X, "HWC", quant=rs.Quant([1, 2], axis=0))
POINTER, LAYOUT = X.ctypes.data_as(ctypes.POINTER(ctypes.c_uint8)), rs.Layout(X.shape, "uint8")
NV12 = np.full((6, 8), 128, np.uint8)
GREY = np.full((4, 4, 3), 130)


def planes():
    return rs.Tensor(np.zeros_like(CHW, order="C"), "CHW")


def written(write):
    tensor = rs.Tensor(np.zeros_like(X))
    write(tensor)
    return tensor


# The call that is refused, its advice, the call that follows the advice, and the right result.
CASES = [
    (lambda: rs.convert(MASKED), "filled(value)", lambda: rs.convert(MASKED.filled(9)), [1, 9]),
    (lambda: rs.copy(BIG), "convert", lambda: rs.convert(BIG), X),
    (lambda: rs.convert(X, dtype=">u2"), "astype", lambda: rs.convert(X, dtype="u2").astype(">u2"), X),
    (
        lambda: rs.Tensor(BIG, rs.Layout(X.shape, "u2")),
        "give the Layout that too",
        lambda: rs.convert(rs.Tensor(BIG, rs.Layout(X.shape, ">u2"))),
        X,
    ),
    (lambda: rs.Tensor(CHW, LAYOUT), "pass axis letters", lambda: rs.Tensor(CHW, "CHW"), CHW),
    (lambda: rs.copy(POINTER), "Tensor.from_address", lambda: rs.Tensor.from_address(X.ctypes.data, 24, LAYOUT), X),
    (
        lambda: rs.Tensor.from_address(POINTER, 24, LAYOUT),
        "ctypes.cast(p, ctypes.c_void_p).value",
        lambda: rs.Tensor.from_address(ctypes.cast(POINTER, ctypes.c_void_p).value, 24, LAYOUT),
        X,
    ),
    (
        lambda: written(lambda t: t.__setitem__(slice(None), X)),
        "copy(src, out=tensor[...])",
        lambda: written(lambda t: rs.copy(X, out=t[...])),
        X,
    ),
    (lambda: rs.copy(NAMED, out=planes()), "use convert", lambda: rs.convert(NAMED, out=planes()), CHW),
    (lambda: rs.convert(NAMED, "CHW"), '"->CHW"', lambda: rs.convert(NAMED, "->CHW"), CHW),
    (lambda: rs.convert(X, "->CHW"), '"HWC->CHW"', lambda: rs.convert(X, "HWC->CHW"), CHW),
    (
        lambda: rs.convert(X, normalize=rs.Norm([1, 2, 3])),
        'pass axes, such as "HWC"',
        lambda: rs.convert(X, "HWC", normalize=rs.Norm([1, 2, 3])),
        X - [1, 2, 3],
    ),
    (
        lambda: rs.convert(X, quantize=rs.Quant(0.5)),
        'dtype="int8"',
        lambda: rs.convert(X, quantize=rs.Quant(0.5), dtype="int8"),
        X * 2,
    ),
    (lambda: rs.convert(QUANTIZED, dequantize=rs.Quant(3)), "only one", lambda: rs.convert(QUANTIZED), X * 2),
    (
        lambda: rs.convert(QUANTIZED, dtype="uint8"),
        "quantize=src.quant",
        lambda: rs.convert(QUANTIZED, dtype="uint8", quantize=QUANTIZED.quant),
        X,
    ),
    (
        lambda: rs.convert(BY_CHANNEL, "->CHW", dtype="uint8"),
        "quantize=Quant(src.quant.scale, src.quant.zero_point, 0)",
        lambda: rs.convert(BY_CHANNEL, "->CHW", dtype="uint8", quantize=rs.Quant([1, 2, 3], 0, 0)),
        CHW,
    ),
    (
        lambda: rs.convert(X[0, 0], "W", pad={"W": (1, 0)}, fill=[1, 2]),
        "pass one value",
        lambda: rs.convert(X[0, 0], "W", pad={"W": (1, 0)}, fill=9),
        [9, 0, 1, 2],
    ),
    (lambda: rs.convert(X, resize=SAME), '"HWC->CHW"', lambda: rs.convert(X, "HWC->CHW", resize=SAME), CHW),
    (
        lambda: rs.convert(np.float32(X), "HWC", resize=OPENCV),
        'use "linear"',
        lambda: rs.convert(np.float32(X), "HWC", resize=LINEAR),
        X,
    ),
    (
        lambda: rs.convert(np.complex64(X), "HWC", resize=LINEAR),
        'use "opencv-nearest"',
        lambda: rs.convert(np.complex64(X), "HWC", resize=SAME),
        X,
    ),
    (
        lambda: rs.convert(BY_ROW, resize=LINEAR),
        "dequantize first",
        lambda: rs.convert(rs.convert(BY_ROW), "HWC", resize=LINEAR),
        X * [[[1]], [[2]]],
    ),
    (
        lambda: rs.convert(X, "HWC", boxes=WHOLE, resize=SAME),
        '"HWC->NHWC"',
        lambda: rs.convert(X, "HWC->NHWC", boxes=WHOLE, resize=SAME),
        [X],
    ),
    (
        lambda: rs.convert(np.stack([X * 0, X]), "NHWC", boxes=WHOLE, resize=SAME),
        "src[k:k + 1]",
        lambda: rs.convert(np.stack([X * 0, X])[1:2], "NHWC", boxes=WHOLE, resize=SAME),
        [X],
    ),
    (
        lambda: rs.convert(X, "HWC->NHWC", boxes=[(2, 1, 1, 1)]),
        "add x to w and y to h",
        lambda: rs.convert(X, "HWC->NHWC", boxes=[(2, 1, 2 + 1, 1 + 1)]),
        [X[1:2, 2:3]],
    ),
    (
        lambda: rs.FeatureReader(X[None]),
        'Tensor(array, "NHWC")',
        lambda: rs.FeatureReader(rs.Tensor(X[None], "NHWC")).at(2, 1, 3),
        23,
    ),
    (
        lambda: rs.Yuv(bytes(24), "NV12"),
        "size=(height, width)",
        lambda: rs.convert(rs.Yuv(bytes([128] * 24), "NV12", size=(4, 4))),
        GREY,
    ),
    (lambda: rs.Yuv(NV12[0, ::2], "NV12", (2, 2)), "no size", lambda: rs.convert(rs.Yuv(NV12[:, :4], "NV12")), GREY),
    (lambda: rs.Yuv(NV12[:, ::2], "NV12"), "slice the Yuv", lambda: rs.convert(rs.Yuv(NV12, "NV12")[:, :4]), GREY),
    (lambda: rs.Yuv(NV12, "444"), "Yuv.from_planes", lambda: rs.convert(rs.Yuv.from_planes(*[NV12[:4, :4]] * 3)), GREY),
    (
        lambda: rs.Yuv(NV12, "NV12")[:, ::2],
        "resize",
        lambda: rs.convert(rs.Yuv(NV12, "NV12"), resize=rs.Resize(4, "opencv-nearest")),
        GREY,
    ),
]


@pytest.mark.parametrize(("refused", "advice", "followed", "want"), CASES, ids=[case[1] for case in CASES])
def test_advice_works(refused, advice, followed, want):
    with pytest.raises((TypeError, ValueError), match=re.escape(advice)):
        refused()
    assert np.array_equal(followed(), want)
