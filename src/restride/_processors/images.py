"""Takes the images of a call to sources of RGB bytes."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from .. import Tensor, Yuv, convert
from .._engine.engine import lay_on_white
from .parsers import LONGEST_SIDE, Size

# Modes whose colours are multiplied by their alpha, and the modes that Pillow converts them to.
PREMULTIPLIED = {"RGBa": "RGBA", "La": "LA"}


class Image(NamedTuple):
    source: Any  # for `convert`: uint8, with axes HWC and three channels
    size: Size


def rgb_of_pillow(image: Any, name: str) -> Any:
    """As transformers' `do_convert_rgb` makes it, so what is transparent is laid on white."""
    if image.mode.startswith(("I", "F")):
        raise ValueError(
            f"{name} has mode {image.mode}, whose values Pillow would clip to 255; scale them to bytes first, "
            "as in Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) for 16 bits"
        )
    if image.mode in PREMULTIPLIED:
        image = image.convert(PREMULTIPLIED[image.mode])
    if "A" in image.getbands() or image.info.get("transparency") is not None:
        return lay_on_white(image if image.mode == "RGBA" else image.convert("RGBA"))
    if image.mode == "L":
        return np.broadcast_to(convert(image, "HW->HWC"), (image.height, image.width, 3))
    return image if image.mode == "RGB" else image.convert("RGB")


def check_rgb(source: Any, name: str) -> None:
    shape = tuple(source.shape)
    if len(shape) != 3 or shape[2] != 3:
        raise ValueError(
            f"{name} has shape {shape}, but must be (H, W, 3), in RGB; pass list(batch) for a batch, "
            "x.transpose(1, 2, 0) for planes, or Image.fromarray(x) for grey or RGBA"
        )
    if not isinstance(source, Yuv) and source.dtype != np.uint8:
        raise TypeError(f"{name} has dtype {source.dtype}, but must be uint8, with values from 0 to 255")
    if isinstance(source, Tensor) and (source.axes not in (None, "HWC") or source.quant is not None):
        raise ValueError(f'{name} is a Tensor with a quant or with other axes, but must hold plain bytes as "HWC"')


def check_size(size: Size, name: str) -> Size:
    if min(size) < 1 or max(size) > LONGEST_SIDE:
        raise ValueError(f"{name} has {size[0]} x {size[1]} pixels, but each side must be from 1 to {LONGEST_SIDE}")
    return size


def open_image(image: Any, name: str) -> Image:
    pillow = sys.modules.get("PIL.Image")  # it is imported already if anyone has one of its images
    if pillow is not None and isinstance(image, pillow.Image):
        image.load()  # which changes the size of some files
        size = check_size((image.height, image.width), name)
        return Image(rgb_of_pillow(image, name), size)
    if isinstance(image, (str, bytes, os.PathLike, Number, Mapping, Iterator, list, tuple)) or image is None:
        raise TypeError(
            f"{name} must be a Pillow image, a uint8 array of shape (H, W, 3) or a Yuv, not {type(image).__name__}; "
            "open a file with PIL.Image.open, and pass several images as one flat list"
        )
    source = image if isinstance(image, (np.ndarray, Tensor, Yuv)) else Tensor(image)
    check_rgb(source, name)
    return Image(source, check_size((source.shape[0], source.shape[1]), name))


def open_images(images: Any) -> list[Image]:
    if not isinstance(images, (list, tuple)):
        return [open_image(images, "the image")]
    if not images:
        raise ValueError("images is empty, but must have at least one image")
    return [open_image(image, f"images[{k}]") for k, image in enumerate(images)]
