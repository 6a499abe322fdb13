"""Each peer's best ways to do a ColourJob: `ways(job, x, want)` yields (run, result) pairs.

Buffers and contexts are made beforehand. A peer that cannot read floats or normalize gets restride's help with that.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import restride as rs
from restride._timing import Run

from ..frames.native_peers import BILINEAR, c_call, empty, libyuv
from ..frames.peers import cut, in_turn
from ..jobs import Array
from ..racing import Ways
from .jobs import STRETCHED, ColourJob, stored_planes

BOX = 3  # in libyuv's FilterMode


def to_bytes(x: Array, pixels: Array) -> Run:
    return partial(rs.convert, x, "NCHW->HWC", denormalize=rs.Norm(divide=255), out=pixels)


def gray_endings(job: ColourJob, small: Array, out: Array) -> list[Run]:
    """A table, or `convert`, from the resized gray or Y to the result."""
    table = job.values(np.arange(256) if job.format == "bgr" else STRETCHED)
    norm = rs.Norm(job.mean, job.std, job.divide) if job.format == "bgr" else rs.Norm(16, 219)
    return [partial(cv2.LUT, small, table, out[0, 0]), partial(rs.convert, small, "HW->NCHW", normalize=norm, out=out)]


def opencv_steps(job: ColourJob, x: Array, out: Array) -> Iterator[list[Run]]:
    if job.target == "gray":
        part, gray, small = cut(x, job.crops[0]), empty(*job.crops[0][2:]), empty(*job.size)
        first = [partial(cv2.cvtColor, part, cv2.COLOR_BGR2GRAY, gray)] if job.format == "bgr" else []
        for ending in gray_endings(job, small, out):
            yield [*first, partial(cv2.resize, gray if first else part, job.size[::-1], small), ending]
    elif job.format == "float":  # It writes no NV12, so I420's chroma is moved aside and interleaved.
        (h, w), rgb = job.size, empty(*job.size, 3)
        aside = empty(h // 2, w)
        yield [
            to_bytes(x, rgb),
            partial(cv2.cvtColor, rgb, cv2.COLOR_RGB2YUV_I420, out),
            partial(np.copyto, aside, out[h:]),
            partial(cv2.merge, list(aside.reshape(2, h // 2, -1)), stored_planes(out, "nv12")[1]),
        ]
    elif job.format == "bgr":
        yield [partial(cv2.cvtColor, x, cv2.COLOR_BGR2YUV_I420, out)]
    elif job.format == "nv12":
        pairs = zip(stored_planes(x, "nv12"), stored_planes(out, "nv12"))
        yield [partial(cv2.resize, plane, target.shape[1::-1], target) for plane, target in pairs]
    else:
        (y, *chroma), (luma, pairs) = stored_planes(x, "i420"), stored_planes(out, "nv12")
        yield [partial(np.copyto, luma, y), partial(cv2.merge, chroma, pairs)]


def libyuv_steps(job: ColourJob, x: Array, out: Array) -> Iterator[list[Run]]:
    """Its RGB24 has blue first in memory, and its RAW red."""
    lib, (h, w) = libyuv(), job.size
    if job.target == "gray":
        part, gray, small = cut(x, job.crops[0]), empty(*job.crops[0][2:]), empty(h, w)
        first = [c_call(lib.RGB24ToJ400, part, gray, *gray.shape[::-1])] if job.format == "bgr" else []
        scale = c_call(lib.ScalePlane, gray if first else part, *gray.shape[::-1], small, w, h, BILINEAR)
        yield from ([*first, scale, ending] for ending in gray_endings(job, small, out))
        return
    planes = stored_planes(out, job.target)
    if job.format == "float":
        rgb, bgra, chroma = empty(h, w, 3), empty(h, w, 4), empty(2, h // 2, w // 2)
        yield [to_bytes(x[:, ::-1], bgra[..., :3]), c_call(lib.ARGBToNV12, bgra, *planes, w, h)]
        merge = c_call(lib.MergeUVPlane, *chroma, planes[1], w // 2, h // 2)
        yield [to_bytes(x, rgb), c_call(lib.RAWToI420, rgb, planes[0], *chroma, w, h), merge]
    elif job.format == "bgr":
        yield [c_call(lib.RGB24ToI420, x, *planes, w, h)]
    elif job.format == "nv12":
        for filter in BILINEAR, BOX:
            yield [c_call(lib.NV12Scale, *stored_planes(x, "nv12"), *job.frame[::-1], *planes, w, h, filter)]
    else:
        yield [c_call(lib.I420ToNV12, *stored_planes(x, "i420"), *planes, w, h)]


def opencv_ways(job: ColourJob, x: Array, want: Array) -> Ways:
    out = job.output()
    return ((in_turn(steps), lambda: out) for steps in opencv_steps(job, x, out))


def libyuv_ways(job: ColourJob, x: Array, want: Array) -> Ways:
    out = job.output()
    return ((in_turn(steps), lambda: out) for steps in libyuv_steps(job, x, out))


def pyav_ways(job: ColourJob, x: Array, want: Array) -> Ways:
    """A frame that it writes stays in its own memory, which favours it."""
    import av

    names = {"float": "rgb24", "bgr": "bgr24", "i420": "yuv420p"}
    pixels = empty(*job.size, 3) if job.format == "float" else cut(x, job.crops[0]) if job.format == "bgr" else x
    first = [to_bytes(x, pixels)] if job.format == "float" else []
    source, made = av.VideoFrame.from_numpy_buffer(pixels, names.get(job.format, job.format)), {}
    out, norm = job.output(), rs.Norm(job.mean, job.std, job.divide)

    def reformat(reformatter: av.video.reformatter.VideoReformatter, method: str) -> None:
        target = names.get(job.target, job.target)
        made["frame"] = reformatter.reformat(source, *job.size[::-1], target, interpolation=method, threads=1)
        if job.target == "gray":
            rs.convert(made["frame"].to_ndarray(), "HW->NCHW", normalize=norm, out=out)

    for method in "FAST_BILINEAR", "BILINEAR":
        run = in_turn([*first, partial(reformat, av.video.reformatter.VideoReformatter(), method)])
        yield run, lambda: out if job.target == "gray" else made["frame"].to_ndarray()


PEERS = {"OpenCV": opencv_ways, "libyuv": libyuv_ways, "PyAV": pyav_ways}
