"""Each peer's best ways to do a frame FrameJob: `ways(job, x, want)` yields (run, result) pairs.

Outputs, buffers, plans and a library's own image object are made beforehand, which favours the peers; every
run writes the whole result, border included. A library that only resizes gets OpenCV's help with the rest.
"""

from __future__ import annotations

from functools import partial
from types import ModuleType
from typing import Callable

import cv2
import numpy as np
from PIL import Image

import restride as rs
from restride._timing import Run

from ..jobs import Array
from ..racing import Ways
from .jobs import PILLOW, TO_RGB, Crop, FrameJob, Size, Window

cv2.setNumThreads(1)


def in_turn(steps: list[Run]) -> Run:
    """A function that takes these steps, and gives what the last one gives."""
    *first, last = steps

    def run() -> object:
        for step in first:
            step()
        return last()

    return run if first else last


def cut(image: Array, crop: Crop) -> Array:
    top, left, h, w = crop
    return image[top : top + h, left : left + w]


def affine(job: FrameJob) -> tuple[list[float], list[float]]:
    """Gain and offset for each channel, from levels to the result's values."""
    scale, zero = job.quant or (1, 0)
    mean, std = np.broadcast_to(job.mean, 3), np.broadcast_to(job.std, 3)
    return (1 / (job.divide * std * scale)).tolist(), (zero - mean / (std * scale)).tolist()


def exact_source_box(job: FrameJob, crop: Crop) -> tuple[float, ...]:
    """Left, top, right and bottom, in fractions of pixels, of what the kept window shows of `crop`."""
    (h, w), (rows, columns), _ = job.placement(crop)
    return columns.start * crop[3] / w, rows.start * crop[2] / h, columns.stop * crop[3] / w, rows.stop * crop[2] / h


def kept(job: FrameJob, crop: Crop) -> Size:
    """Width and height of the kept window."""
    return tuple(s.stop - s.start for s in job.placement(crop)[1])[::-1]


def border_steps(job: FrameJob, image: Array, place: Window) -> list[Run]:
    """Fills for what lies around `place` in one image of the result."""
    rows, columns = place
    sides = np.s_[: rows.start], np.s_[rows.stop :], np.s_[rows, : columns.start], np.s_[rows, columns.stop :]
    values = job.values(np.full(3, job.letterbox or 0))
    planes = image if job.axes == "NCHW" else [image] if len(set(values)) == 1 else image.transpose(2, 0, 1)
    return [partial(plane[side].fill, v) for plane, v in zip(planes, values) for side in sides if plane[side].size]


def finisher(job: FrameJob, image: Array, place: Window, swap: bool, how: str) -> Callable[[Array], object]:
    """A function that takes resized uint8 pixels to their place in one image of the result."""
    tables, (gains, offsets) = job.values(np.arange(256)[:, None].repeat(3, 1)).T.copy(), affine(job)
    depth = {"float32": cv2.CV_32F, "float16": cv2.CV_16F, "int8": cv2.CV_8S, "uint8": cv2.CV_8U}[job.to]

    def convert(src: Array, c: int, dst: Array) -> None:
        if how == "table":
            cv2.LUT(src, tables[c], dst=dst)
        else:
            cv2.addWeighted(src, gains[c], src, 0, offsets[c], dst=dst, dtype=depth)

    if job.axes == "NCHW":
        targets = [plane[place] for plane in image]
        planes = list(np.empty((3, *targets[0].shape), np.uint8))

        def by_plane(pixels: Array) -> None:
            cv2.split(pixels, planes)
            for c in range(3):
                convert(planes[2 - c if swap else c], c, targets[c])

        return by_plane
    dst = image[place]
    if job.to == "uint8" and not job.quant:
        if swap:
            return lambda pixels: cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, dst=dst)
        return lambda pixels: np.may_share_memory(pixels, dst) or np.copyto(dst, pixels)
    rgb = np.empty(dst.shape, np.uint8)

    def ordered(pixels: Array) -> Array:
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, dst=rgb) if swap else pixels

    if how != "table" and job.to == "int8" and (tables == np.arange(-128, 128)).all():
        return lambda pixels: np.bitwise_xor(ordered(pixels), 128, out=dst.view(np.uint8))
    if (tables == tables[0]).all():
        return lambda pixels: convert(ordered(pixels), 0, dst)
    table = tables.T[None].copy()
    return lambda pixels: cv2.LUT(ordered(pixels), table, dst=dst)


def finished(job: FrameJob, want: Array, resizer: Callable[..., Run]) -> Ways:
    """Ways that follow `resizer(crop, buffer)`, a function that gives the kept pixels, with OpenCV's best endings."""
    plain = job.axes == "NHWC" and job.to == "uint8" and not job.quant
    for how in ("table",) if plain else ("table", "arithmetic"):
        out, steps = np.empty_like(want), []
        for image, crop in zip(out, job.crops):
            place = job.placement(crop)[2]
            steps += border_steps(job, image, place)
            direct = plain and job.format != "bgr"
            buffer = image[place] if direct else np.empty((*kept(job, crop)[::-1], 3), np.uint8)
            resize, finish = resizer(crop, buffer), finisher(job, image, place, job.format == "bgr", how)
            steps.append(lambda resize=resize, finish=finish: finish(resize()))
        yield in_turn(steps), lambda out=out: out


def yuv_planes(job: FrameJob, x: Array, crop: Crop) -> list[Array]:
    """Views of the planes of `crop`, whose bounds are even."""
    h, w = job.frame
    chroma = x[h:].reshape(1, h // 2, w // 2, 2) if job.format == "nv12" else x[h:].reshape(2, h // 2, w // 2)
    return [cut(x, crop), *(cut(plane, [v // 2 for v in crop]) for plane in chroma)]


def opencv_decoder(job: FrameJob, x: Array, crop: Crop, rgb: Array | None = None) -> Run:
    """A function that gives the three-channel pixels of `crop`, and decodes no others."""
    if job.group != "yuv":
        part = cut(x, crop)
        return lambda: part
    rgb, code = np.empty((*crop[2:], 3), np.uint8) if rgb is None else rgb, TO_RGB[job.format]
    if job.format == "yuyv" or not job.regions:
        part = cut(x, crop) if job.regions else x
        return lambda: cv2.cvtColor(part, code, dst=rgb)
    planes = yuv_planes(job, x, crop)
    if job.format == "nv12":
        return lambda: cv2.cvtColorTwoPlane(*planes, code, dst=rgb)
    packed = np.empty((crop[2] * 3 // 2, crop[3]), np.uint8)
    targets = [packed[: crop[2]], *packed[crop[2] :].reshape(2, *planes[1].shape)]

    def pack_and_decode() -> Array:
        for target, plane in zip(targets, planes):
            np.copyto(target, plane)
        return cv2.cvtColor(packed, code, dst=rgb)

    return pack_and_decode


def opencv_resizer(job: FrameJob, x: Array, crop: Crop, buffer: Array, interpolation: int = cv2.INTER_LINEAR) -> Run:
    scaled, window, _ = job.placement(crop)
    if scaled == crop[2:] and not job.edge:
        return opencv_decoder(job, x, crop, buffer)
    decode = opencv_decoder(job, x, crop)
    if job.edge:
        whole = np.empty((*scaled, 3), np.uint8)
        return lambda: cv2.resize(decode(), scaled[::-1], dst=whole, interpolation=interpolation)[window]
    return lambda: cv2.resize(decode(), scaled[::-1], dst=buffer, interpolation=interpolation)


def blob_parameters(job: FrameJob) -> cv2.dnn.Image2BlobParams:
    p, (gains, offsets) = cv2.dnn.Image2BlobParams(), affine(job)
    p.scalefactor, p.mean = tuple(gains), tuple(-o / g for o, g in zip(offsets, gains))
    p.size, p.swapRB = job.size[::-1], job.format == "bgr"
    p.datalayout = {"NCHW": 2, "NHWC": 4}[job.axes]  # OpenCV 4 and 5 have different names for these
    if job.letterbox is not None:
        p.paddingmode, p.borderValue = cv2.dnn.DNN_PMODE_LETTERBOX, (job.letterbox,) * 3
    return p


def opencv_ways(job: FrameJob, x: Array, want: Array) -> Ways:
    """The ways that give cv2's own bytes, and blobFromImageWithParams."""
    if job.group == "photo":
        return
    yield from finished(job, want, lambda crop, buffer: opencv_resizer(job, x, crop, buffer))
    if job.to == "float32":
        out, p = np.empty_like(want), blob_parameters(job)
        decoders = [opencv_decoder(job, x, crop) for crop in job.crops]
        yield lambda: cv2.dnn.blobFromImagesWithParams([decode() for decode in decoders], out, p), lambda: out


def opencv_shortcut_ways(job: FrameJob, x: Array, want: Array) -> Ways:
    """Other pixels, but close: INTER_AREA for a photograph, and resizing the YUV planes before decoding them."""

    def planes_first(crop: Crop, buffer: Array) -> Run:
        planes, (w, h) = yuv_planes(job, x, crop), kept(job, crop)
        small = np.empty((h * 3 // 2, w), np.uint8)
        targets = [small[:h], *small[h:].reshape(-1, h // 2, w // 2, *planes[1].shape[2:])]

        def resize() -> Array:
            for plane, target in zip(planes, targets):
                cv2.resize(plane, target.shape[1::-1], dst=target)
            return cv2.cvtColor(small, TO_RGB[job.format], dst=buffer)

        return resize

    if job.group == "photo":
        yield from finished(job, want, lambda crop, buffer: opencv_resizer(job, x, crop, buffer, cv2.INTER_AREA))
    elif job.format in ("nv12", "i420") and job.size != job.frame:
        yield from finished(job, want, planes_first)


def pillow_resizer(job: FrameJob, x: Array, crop: Crop, buffer: Array) -> Run:
    image, (scaled, (rows, columns), _) = Image.fromarray(cut(x, crop)), job.placement(crop)
    box = columns.start, rows.start, columns.stop, rows.stop
    return lambda: np.asarray(image.resize(scaled[::-1], PILLOW[job.filter]).crop(box))


def pillow_window_ways(module: ModuleType, job: FrameJob, x: Array, want: Array) -> Ways:
    """Resizes only the kept window with an Image module, with and without a first reduction by a whole factor."""

    def resizer(crop: Crop, buffer: Array, gap: float | None) -> Run:
        image, size, box = module.fromarray(cut(x, crop)), kept(job, crop), exact_source_box(job, crop)
        return lambda: np.asarray(image.resize(size, int(PILLOW[job.filter]), box, gap))

    for gap in (None, 2.0):
        yield from finished(job, want, partial(resizer, gap=gap))


def pillow_ways(job: FrameJob, x: Array, want: Array) -> Ways:
    if job.group == "photo":
        yield from finished(job, want, partial(pillow_resizer, job, x))
        yield from pillow_window_ways(Image, job, x, want)


def converted(job: FrameJob, want: Array, resizer: Callable[..., Run]) -> Ways:
    """As `finished`, but the ending is restride.convert."""
    out, steps = np.empty_like(want), []
    options = {"normalize": rs.Norm(job.mean, job.std, job.divide)} if job.to != "uint8" or job.quant else {}
    options.update(quantize=job.quant and rs.Quant(*job.quant), fill=job.letterbox)
    axes, order = "HWC->" + job.axes[1:], np.s_[..., :: -1 if job.format == "bgr" else 1]
    for image, crop in zip(out, job.crops):
        buffer = np.empty((*kept(job, crop)[::-1], 3), np.uint8)
        resize = resizer(crop, buffer)
        pad = {
            a: (s.start, n - s.stop)
            for a, s, n in zip("HW", job.placement(crop)[2], job.size)
            if job.letterbox is not None
        }
        steps.append(
            lambda resize=resize, pad=pad or None, image=image: rs.convert(
                resize()[order], axes, pad=pad, out=image, **options
            )
        )
    yield in_turn(steps), lambda: out


def then_convert_ways(job: FrameJob, x: Array, want: Array) -> Ways:
    """OpenCV's or Pillow's resize, then restride.convert."""
    return converted(job, want, partial(pillow_resizer if job.group == "photo" else opencv_resizer, job, x))


def torch_ways(job: FrameJob, x: Array, want: Array) -> Ways:
    import torch

    torch.set_num_threads(1)
    mode = {"mode": "bicubic" if job.filter == "bicubic" else "bilinear", "antialias": job.group == "photo"}

    def resizer(crop: Crop, buffer: Array) -> Run:
        (scaled, window, _), decode = job.placement(crop), opencv_decoder(job, x, crop)

        def resize() -> Array:
            image = torch.from_numpy(np.ascontiguousarray(decode()))[None].permute(0, 3, 1, 2)
            return torch.nn.functional.interpolate(image, scaled, **mode).numpy()[0].transpose(1, 2, 0)[window]

        return resize

    if job.size != job.frame:
        yield from finished(job, want, resizer)


def kornia_ways(job: FrameJob, x: Array, want: Array) -> Ways:
    import kornia_rs

    ops, (h, w), flat = kornia_rs.imgproc, job.frame, x.reshape(-1)

    def decoder(crop: Crop, own: bool) -> Run:
        if own:
            to_rgb = getattr(ops, "rgb_from_" + job.format)
            return lambda: np.ascontiguousarray(cut(np.asarray(to_rgb(flat, w, h)), crop))
        decode = opencv_decoder(job, x, crop)
        return lambda: np.ascontiguousarray(decode())

    def resizer(crop: Crop, buffer: Array, own: bool) -> Run:
        (scaled, window, _), decode = job.placement(crop), decoder(crop, own)
        if scaled == crop[2:]:
            return decode
        name = "bicubic" if job.filter == "bicubic" else "bilinear"
        return lambda: np.asarray(ops.resize(decode(), scaled, name, job.group == "photo"))[window]

    # Its fused calls leave BGR's planes reversed, which is forgiven.
    order = -1 if job.format == "bgr" else 1
    mean, std = (tuple(np.broadcast_to(v, 3)[::order] * job.divide / 255) for v in (job.mean, job.std))

    def whole(own: bool) -> tuple[Run, Run]:
        fused = kornia_rs.Preprocessor(
            "stretch" if job.letterbox is None else "letterbox",
            f16=job.to == "float16",
            mean=mean,
            std=std,
            pad_value=job.letterbox or 0,
        )
        outs = [None] * len(job.crops)

        def step(n: int, crop: Crop, decode: Run) -> None:
            outs[n] = fused.run(decode().reshape(-1), crop[3], crop[2], *job.size)

        steps = [partial(step, n, crop, decoder(crop, own)) for n, crop in enumerate(job.crops)]
        return in_turn(steps), lambda: np.concatenate([out.numpy() for out in outs])[:, ::order]

    def planned(own: bool) -> tuple[Run, Run]:
        out, steps = np.empty_like(want), []
        for image, crop in zip(out, job.crops):
            scaled, _, (rows, columns) = job.placement(crop)
            fused, decode = kornia_rs.pipeline.Preprocessor(crop[2:], scaled, mean, std), decoder(crop, own)
            steps += border_steps(job, image, (rows, columns))
            steps.append(
                lambda dst=image[::order, rows, columns], fused=fused, decode=decode: np.copyto(dst, fused(decode()))
            )
        return in_turn(steps), lambda: out

    for own in (False,) if job.group != "yuv" else (True,) if job.size == job.frame else (False, True):
        if job.filter != "bilinear":  # its bilinear is never antialiased
            yield from finished(job, want, partial(resizer, own=own))
        if job.group != "photo" and job.axes == "NCHW" and want.dtype.kind == "f":
            yield from (whole(own), planned(own))


def cykooz_ways(job: FrameJob, x: Array, want: Array) -> Ways:
    """Rust's fast_image_resize, on three bytes a pixel and on four."""
    import cykooz_resizer as fir

    if job.group != "photo":
        return
    algorithm = fir.ResizeAlg.convolution(
        fir.FilterType.catmull_rom if job.filter == "bicubic" else fir.FilterType.bilinear
    )

    def resizer(crop: Crop, buffer: Array, channels: int) -> Run:
        left, top, right, bottom = exact_source_box(job, crop)
        options = fir.ResizeOptions(algorithm, False, fir.CropBox(left, top, right - left, bottom - top))
        kind, part = fir.PixelType[f"U8x{channels}"], cut(x, crop)
        src = fir.ImageData(
            crop[3], crop[2], kind, (part if channels == 3 else cv2.cvtColor(part, cv2.COLOR_RGB2RGBA)).tobytes()
        )
        dst, engine = fir.ImageData(*kept(job, crop), kind), fir.Resizer()

        def resize() -> Array:
            engine.resize(src, dst, options)
            pixels = np.frombuffer(dst.get_buffer(), np.uint8).reshape(*buffer.shape[:2], channels)
            return pixels if channels == 3 else cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB, dst=buffer)

        return resize

    for channels in (3, 4):
        yield from finished(job, want, partial(resizer, channels=channels))


PEERS = {
    "OpenCV": opencv_ways,
    "OpenCV, inexact": opencv_shortcut_ways,
    "Pillow": pillow_ways,
    "theirs + restride": then_convert_ways,
    "torch": torch_ways,
    "kornia-rs": kornia_ways,
    "cykooz": cykooz_ways,
}
