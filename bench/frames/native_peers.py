"""Two peers that pip alone cannot install, libyuv and Pillow-SIMD. `make bench` gets them where it can."""

from __future__ import annotations

import ctypes
import importlib.util
import sys
from functools import cache, partial
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Callable

import numpy as np

from restride._timing import Run

from ..jobs import Array
from ..racing import Ways
from .jobs import Crop, FrameJob
from .peers import converted, cut, finished, in_turn, kept, pillow_window_ways, yuv_planes

PILLOW_SIMD = Path(__file__).parents[2] / "build/pillow-simd/PIL"
NEAREST, BILINEAR = 0, 2  # in libyuv's FilterMode


@cache
def libyuv() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libyuv.so.0")
    except OSError as error:
        raise ImportError(error) from None


@cache
def pillow_simd() -> ModuleType:
    """Its Image module. The package has Pillow's name, so it is imported under another."""
    if not PILLOW_SIMD.exists():
        raise ImportError("it has not been built in build/pillow-simd")
    spec = importlib.util.spec_from_file_location("pillow_simd", PILLOW_SIMD / "__init__.py")
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    return importlib.import_module("pillow_simd.Image")


def c_call(function: Callable[..., int], *arguments: Array | int) -> Run:
    """A call that is ready to run. An array stands for its address and the bytes between its rows."""
    words = []
    for argument in arguments:
        is_array = isinstance(argument, np.ndarray)
        # The pointer keeps its array alive.
        words += [argument.ctypes.data_as(ctypes.c_void_p), argument.strides[0]] if is_array else [argument]
    return partial(function, *words)


def empty(*shape: int) -> Array:
    return np.empty(shape, np.uint8)


def libyuv_resizer(job: FrameJob, x: Array, crop: Crop, buffer: Array, filter: int, subsampling: int) -> Run:
    """Scales the planes and then decodes them. The scaled chroma is `subsampling` times smaller than the luma."""
    lib, (w, h), steps = libyuv(), kept(job, crop), []
    if job.format == "yuyv":
        planes = [empty(*crop[2:]), *empty(2, crop[2], crop[3] // 2)]
        steps.append(c_call(lib.YUY2ToI422, cut(x, crop), *planes, crop[3], crop[2]))
    else:
        planes = yuv_planes(job, x, crop)
    if job.size != job.frame:
        chroma_size = -(-h // subsampling), -(-w // subsampling)
        scaled = [empty(h, w), *(empty(*chroma_size, *plane.shape[2:]) for plane in planes[1:])]
        for plane, target in zip(planes, scaled):
            scale = lib.UVScale if plane.ndim == 3 else lib.ScalePlane
            steps.append(c_call(scale, plane, *plane.shape[1::-1], target, *target.shape[1::-1], filter))
        planes = scaled
    if len(planes) == 2 and subsampling == 1:
        pairs, planes = planes[1], [planes[0], *empty(2, h, w)]
        steps.append(c_call(lib.SplitUVPlane, pairs, *planes[1:], w, h))
    # RAW is libyuv's name for red, green and blue in that order in memory.
    decode = lib.NV12ToRAW if len(planes) == 2 else lib.I420ToRAW if subsampling == 2 else lib.I444ToRAW
    return in_turn([*steps, c_call(decode, *planes, buffer, w, h), lambda: buffer])


def libyuv_ways(job: FrameJob, x: Array, want: Array) -> Ways:
    """YUV only: libyuv scales no pixels of three bytes, and by way of four it loses to OpenCV."""
    if job.group != "yuv":
        return
    for filter, subsampling in product((NEAREST, BILINEAR), (2, 1)) if job.size != job.frame else [(NEAREST, 2)]:
        resizer = partial(libyuv_resizer, job, x, filter=filter, subsampling=subsampling)
        yield from finished(job, want, resizer)
        if job.to != "uint8":
            yield from converted(job, want, resizer)


def pillow_simd_ways(job: FrameJob, x: Array, want: Array) -> Ways:
    if job.group == "photo":
        yield from pillow_window_ways(pillow_simd(), job, x, want)


NATIVE_PEERS = {"libyuv": libyuv_ways, "Pillow-SIMD": pillow_simd_ways}
