"""The jobs of the tensor race: slices, layout changes and conversions as they occur around real models."""

from __future__ import annotations

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from ..jobs import IMAGENET, ArrayJob

S = np.s_
IMAGENET_PIXELS = {"mean": (123.675, 116.28, 103.53), "std": (58.395, 57.12, 57.375)}


@dataclass(frozen=True, eq=False)
class TensorJob(ArrayJob):
    name: str
    shape: tuple
    dtype: str
    index: tuple = ()  # a StridedSlice, as a NumPy index of slices
    axes: str = ""  # "NHWC->NCHW"
    to: str = ""  # output dtype, where it differs
    divide: float | None = None
    mean: Any = None
    std: Any = None
    src_quant: tuple | None = None  # (scale, zero point)
    quant: tuple | None = None

    @property
    def group(self) -> str:
        return "convert" if self.to else "permute" if self.axes else "slice"

    @property
    def norm(self) -> dict[str, Any]:
        return {k: v for k in ("divide", "mean", "std") if (v := getattr(self, k)) is not None}

    @property
    def perm(self) -> tuple[int, ...]:
        if not self.axes:
            return tuple(range(len(self.shape)))
        src, dst = self.axes.split("->")
        return tuple(src.index(a) for a in dst)

    @property
    def slices(self) -> tuple[slice, ...]:
        index = self.index if isinstance(self.index, tuple) else (self.index,)
        if index and index[0] is Ellipsis:
            return (slice(None),) * (len(self.shape) - len(index) + 1) + index[1:]
        return index + (slice(None),) * (len(self.shape) - len(index))

    @property
    def operands(self) -> tuple[list[int], list[int], list[int], int, int]:
        """The index as StridedSlice's begin, end, strides, begin_mask and end_mask."""
        s = self.slices
        begin_mask = sum((i.start is None) << k for k, i in enumerate(s))
        end_mask = sum((i.stop is None) << k for k, i in enumerate(s))
        return [i.start or 0 for i in s], [i.stop or 0 for i in s], [i.step or 1 for i in s], begin_mask, end_mask

    def input(self) -> np.ndarray:
        rng = np.random.default_rng(7)
        if np.dtype(self.dtype).kind == "f":
            return rng.standard_normal(self.shape, dtype=np.float32).astype(self.dtype)
        info = np.iinfo(self.dtype)
        return rng.integers(info.min, info.max, self.shape, self.dtype, endpoint=True)

    def per_channel(self, values: Any) -> np.ndarray:
        """`values` shaped to broadcast along C of the output."""
        values = np.asarray(values, np.float32)
        if values.ndim == 0:
            return values
        dst = self.axes.split("->")[1]
        return values.reshape([-1 if a == "C" else 1 for a in dst])

    def expected(self, x: np.ndarray) -> np.ndarray:
        y = x[self.slices].transpose(self.perm)
        if not self.to:
            return np.ascontiguousarray(y)
        y = y.astype(np.float32)
        if self.src_quant:
            y = (y - np.float32(self.src_quant[1])) * np.float32(self.src_quant[0])
        return np.ascontiguousarray(self.values(y, self.per_channel))

    def close(self, got: np.ndarray, want: np.ndarray) -> bool:
        """A conversion may be a last digit off, and a copy must be exact."""
        if not self.to or got.shape != want.shape:
            return got.shape == want.shape and got.tobytes() == want.tobytes()
        slack = 1 if want.dtype.kind != "f" else 2e-3 if want.itemsize == 2 else 1e-4
        return bool(np.abs(got.astype(np.float64) - want).max() <= slack)

    def traffic(self) -> int:
        size, itemsize = prod(self.shape), np.dtype(self.dtype).itemsize
        indices = np.arange(size).reshape(self.shape)[self.slices]
        lines = np.zeros(size * itemsize // 64 + 1, bool)
        lines[indices * itemsize // 64] = True
        return int(lines.sum()) * 64 + indices.size * np.dtype(self.to or self.dtype).itemsize


JOBS = [
    TensorJob("crop a float32 feature map", (1, 112, 112, 32), "float32", S[:, 8:104, 8:104, :]),
    TensorJob("crop an RGB frame", (1, 1080, 1920, 3), "uint8", S[:, 220:860, 640:1280, :]),
    TensorJob("every other pixel of float32 planes", (1, 3, 640, 640), "float32", S[..., ::2, 1::2]),
    TensorJob("every other RGB pixel", (1, 640, 640, 3), "uint8", S[:, ::2, 1::2, :]),
    TensorJob("BGR to RGB", (1, 480, 640, 3), "uint8", S[..., ::-1]),
    TensorJob("mirror RGB pixels", (1, 480, 640, 3), "uint8", S[:, :, ::-1, :]),
    TensorJob("mirror float32 planes", (1, 3, 224, 224), "float32", S[..., ::-1]),
    TensorJob("RGBA to RGB", (1, 720, 1280, 4), "uint8", S[..., :3]),
    TensorJob("4 of 85 float32 columns", (1, 25200, 85), "float32", S[..., :4]),
    TensorJob("every other int8 channel", (1, 56, 56, 116), "int8", S[..., ::2]),
    TensorJob("24 of 48 int8 channels", (1, 56, 56, 48), "int8", S[..., 24:]),
    TensorJob("tiny slice", (1, 4, 4, 8), "float32", S[:, 1:3, 1:3, ::2]),
    TensorJob("RGB pixels to planes", (1, 640, 640, 3), "uint8", axes="NHWC->NCHW"),
    TensorJob("RGB planes to pixels", (1, 3, 640, 640), "uint8", axes="NCHW->NHWC"),
    TensorJob("float32 planes to pixels", (1, 3, 224, 224), "float32", axes="NCHW->NHWC"),
    TensorJob("256 float32 channels to planes", (1, 56, 56, 256), "float32", axes="NHWC->NCHW"),
    TensorJob("255 int8 planes to channels", (1, 255, 80, 80), "int8", axes="NCHW->NHWC"),
    TensorJob("transpose YOLO's output", (1, 84, 8400), "float32", axes="NCL->NLC"),
    TensorJob("BGR to float32 planes", (1, 640, 640, 3), "uint8", S[..., ::-1], "NHWC->NCHW", "float32", divide=255.0),
    TensorJob(
        "crop and normalize BGR",
        (1, 256, 256, 3),
        "uint8",
        S[:, 16:240, 16:240, ::-1],
        "NHWC->NCHW",
        "float32",
        **IMAGENET,
    ),
    TensorJob(
        "normalize and quantize BGRX",
        (1, 640, 640, 4),
        "uint8",
        S[..., 2::-1],
        "NHWC->NHWC",
        "int8",
        **IMAGENET_PIXELS,
        quant=(0.0186584, -14),
    ),
    TensorJob(
        "dequantize and transpose", (1, 255, 80, 80), "int8", axes="NCHW->NHWC", to="float32", src_quant=(0.0917, 43)
    ),
    TensorJob(
        "unblock and dequantize",
        (1, 5, 80, 80, 16),
        "int8",
        axes="NAHWB->NABHW",
        to="float32",
        src_quant=(0.0039, -128),
    ),
    TensorJob("quantize", (1, 224, 224, 3), "float32", axes="NHWC->NHWC", to="uint8", quant=(0.0207, 114)),
    TensorJob("quantize and transpose", (1, 3, 224, 224), "float32", axes="NCHW->NHWC", to="int8", quant=(0.0207, -14)),
]
