"""Each peer's best ways to do a WarpJob, as for frames. Their matrices, grids and images are made beforehand.

A warper takes (job, source, matrix, size, buffer), where source() gives pixels, and makes a function that gives a crop.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Callable

import cv2
import numpy as np
from PIL import Image

import restride as rs
from restride._timing import Run

from ..frames.jobs import TO_RGB, Crop, FrameJob, Size
from ..frames.peers import blob_parameters, finisher, in_turn, opencv_decoder
from ..jobs import Array
from ..racing import Ways
from .jobs import WarpJob, opencv_warp


def value_steps(job: WarpJob) -> dict[str, rs.Norm]:
    return {} if job.to == "uint8" else {"normalize": rs.Norm(job.mean, job.std, job.divide)}


def line_resize(job: WarpJob, width: int) -> rs.Resize | None:
    return rs.Resize(job.size, "opencv-linear", fit=(0, 0, width, job.size[0])) if job.lines else None


def window_decoder(job: WarpJob, x: Array, crop: Crop) -> Run:
    return opencv_decoder(FrameJob(job.name, job.frame, job.format, job.size, regions=(crop,)), x, crop)


def sources(job: WarpJob, x: Array) -> Iterator[tuple[list[Run], list[tuple[Run, Array]]]]:
    """Ways to have three-channel pixels: first steps, and then a source and a matrix for each crop."""
    if job.format in ("rgb", "bgr"):
        yield [], [(lambda: x, matrix) for matrix in job.matrices]
        return
    rgb = np.empty((*job.frame, 3), np.uint8)
    yield [partial(cv2.cvtColor, x, TO_RGB[job.format], rgb)], [(lambda: rgb, matrix) for matrix in job.matrices]
    yield [], [(window_decoder(job, x, crop), matrix) for crop, matrix in map(job.window, range(len(job.matrices)))]


def opencv_warper(job: WarpJob, source: Run, matrix: Array, size: Size, buffer: Array) -> Run:
    return lambda: opencv_warp(source(), matrix, size, job.filter, job.border, buffer)


def kornia_warper(job: WarpJob, source: Run, matrix: Array, size: Size, buffer: Array) -> Run:
    from kornia_rs import imgproc

    call, entries = imgproc.warp_affine if len(matrix) == 2 else imgproc.warp_perspective, matrix.ravel().tolist()
    return lambda: np.asarray(call(source(), entries, size, "bi" + job.filter, buffer))


def pillow_warper(job: WarpJob, source: Run, matrix: Array, size: Size, buffer: Array) -> Run:
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # Pillow's whole numbers are the corners of pixels
    m = half @ np.linalg.inv(half @ np.vstack([matrix, [0, 0, 1]])[:3])
    how = (Image.AFFINE, m.ravel()[:6]) if len(matrix) == 2 else (Image.PERSPECTIVE, m.ravel()[:8] / m[2, 2])
    ready = Image.fromarray(source()) if job.format in ("rgb", "bgr") else None
    resample = Image.BICUBIC if job.filter == "cubic" else Image.BILINEAR

    def warp() -> Array:
        buffer[...] = (ready or Image.fromarray(source())).transform(size[::-1], *how, resample)
        return buffer

    return warp


def is_direct(job: WarpJob) -> bool:
    """Whether a warp's own pixels are the result."""
    return job.axes == "NHWC" and job.to == "uint8" and job.format != "bgr"


def then_convert_ways(warper: Callable[..., Run], job: WarpJob, x: Array, want: Array) -> Ways:
    """A library's warp, then restride.convert: of each crop, or of all at once."""
    steps, order = value_steps(job), np.s_[..., :: -1 if job.format == "bgr" else 1]
    for first, parts in sources(job, x):
        out, runs = np.empty_like(want), list(first)
        for part, size, width, image in zip(parts, job.sizes, job.widths, out):
            warp = warper(job, *part, size, image if is_direct(job) else np.empty((*size, 3), np.uint8))
            finish = partial(
                rs.convert, axes=f"HWC->{job.axes[1:]}", resize=line_resize(job, width), out=image, **steps
            )
            runs.append(warp if is_direct(job) else lambda warp=warp, finish=finish: finish(warp()[order]))
        yield in_turn(runs), lambda out=out: out
        if warper is opencv_warper and not job.lines and not is_direct(job):
            batch = np.empty((len(want), *job.size, 3), np.uint8)
            runs = [warper(job, *part, job.size, buffer) for part, buffer in zip(parts, batch)]
            finish = partial(rs.convert, batch[order], f"NHWC->{job.axes}", out=out, **steps)
            yield in_turn([*first, *runs, finish]), lambda out=out: out


def opencv_ways(job: WarpJob, x: Array, want: Array) -> Ways:
    """OpenCV alone, ending with tables, arithmetic or blobFromImagesWithParams."""
    for first, parts in sources(job, x):
        for how in ("table",) if is_direct(job) else ("table", "arithmetic"):
            out, runs = np.empty_like(want), list(first)
            for part, size, width, image in zip(parts, job.sizes, job.widths, out):
                warp = opencv_warper(job, *part, size, image if is_direct(job) else np.empty((*size, 3), np.uint8))
                finish = finisher(job, image, np.s_[:, :width], job.format == "bgr", how)
                if job.lines:
                    resized = np.empty((job.size[0], width, 3), np.uint8)
                    runs.append(lambda warp=warp, to=resized: cv2.resize(warp(), to.shape[1::-1], to))
                    runs += [partial(finish, resized), partial(image[..., width:].fill, 0)]
                else:
                    runs.append(warp if is_direct(job) else lambda warp=warp, finish=finish: finish(warp()))
            yield in_turn(runs), lambda out=out: out
        if job.to == "float32" and not job.lines:
            out, p = np.empty_like(want), blob_parameters(job)
            warps = [opencv_warper(job, *part, job.size, np.empty((*job.size, 3), np.uint8)) for part in parts]

            def blob(warps: list[Run] = warps, out: Array = out, p: object = p) -> None:
                cv2.dnn.blobFromImagesWithParams([warp() for warp in warps], out, p)

            yield in_turn([*first, blob]), lambda out=out: out


def torch_ways(job: WarpJob, x: Array, want: Array) -> Ways:
    """grid_sample reads floats, so only each crop's window is converted."""
    import torch

    if job.lines:
        return
    torch.set_num_threads(1)
    mode = {"padding_mode": "zeros" if job.border == "fill" else "border", "align_corners": True}
    steps, order = value_steps(job), np.s_[..., :: -1 if job.format == "bgr" else 1]

    def run(decode: Run, floats: Array, grid: torch.Tensor, image: Array) -> None:
        rs.convert(decode()[order], "HWC->NCHW", out=floats)
        sampled = torch.nn.functional.grid_sample(torch.from_numpy(floats), grid, **mode)
        rs.convert(sampled.numpy(), f"NCHW->{job.axes[1:]}", out=image, **steps)

    out, runs = np.empty_like(want), []
    for k, image in enumerate(out):
        top, left, h, w = crop = job.window(k)[0]
        grid = torch.from_numpy(np.float32((job.positions(k) - (left, top)) / (w - 1, h - 1) * 2 - 1))[None]
        runs.append(partial(run, window_decoder(job, x, crop), np.empty((1, 3, h, w), np.float32), grid, image))
    yield in_turn(runs), lambda: out


PEERS = {
    "OpenCV": opencv_ways,
    "OpenCV + restride": partial(then_convert_ways, opencv_warper),
    "kornia-rs": partial(then_convert_ways, kornia_warper),
    "Pillow": partial(then_convert_ways, pillow_warper),
    "torch": torch_ways,
}
