"""The calls of `convert` that the families share."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import Resize, convert, copy
from ..typing import ResizeMethod
from .images import Image
from .parsers import LONGEST_SIDE, Size
from .values import Steps

Array = NDArray[Any]


class Placement(NamedTuple):
    """An image is scaled to `scaled`, and its top left corner lies at `corner` of a canvas, which may crop it."""

    canvas: Size
    scaled: Size
    corner: Size = (0, 0)

    @property
    def box(self) -> tuple[int, int, int, int]:
        (top, left), (height, width) = self.corner, self.scaled
        return left, top, left + width, top + height


def check_scaled(image: Image, scaled: Size) -> Size:
    if min(scaled) < 1 or max(scaled) > LONGEST_SIDE:
        raise ValueError(
            f"this processor would resize an image of {image.size[0]} x {image.size[1]} pixels to "
            f"{scaled[0]} x {scaled[1]}, but each side must be from 1 to {LONGEST_SIDE}; pad or crop the image first"
        )
    return scaled


def fill_with(value: int, out: Array) -> None:
    """Unlike NumPy's assignment, this uses the threads."""
    if out.size:
        copy(np.broadcast_to(np.full((), value, out.dtype), out.shape), out=out)


def zero_outside(out: Array, size: Size) -> None:
    """Writes zeros below and to the right of that size, along the last two axes."""
    fill_with(0, out[..., size[0] :, :])
    fill_with(0, out[..., : size[0], size[1] :])


class Writer(NamedTuple):
    """Resizes with a library's method, and writes results with its value steps."""

    method: ResizeMethod
    steps: Steps
    dtype: np.dtype[Any]

    def empty(self, *shape: int) -> Array:
        return np.empty(shape, self.dtype)

    def stretch(self, size: Size) -> Resize:
        return Resize(size, self.method)

    def resize_for(self, image: Image, placement: Placement, anchor: Any = "center") -> Resize:
        """Where it can, this gives a `Resize` that does not depend on the image's size, so that a batch shares it."""
        canvas, scaled, _ = placement
        if scaled == canvas:
            return self.stretch(canvas)
        if min(scaled) >= max(canvas) and max(scaled) == min(scaled) * max(image.size) // min(image.size):
            centre_crop = Resize(canvas, self.method, fit="crop", edge=min(scaled), anchor=anchor)
            if centre_crop.place(image.size) == placement.box:
                return centre_crop
        return Resize(canvas, self.method, fit=placement.box)

    def scale(self, image: Image, size: Size) -> Image:
        """Gives the image at another size, still as bytes."""
        if size == image.size and isinstance(image.source, np.ndarray):
            return image
        return Image(convert(image.source, "HWC", resize=self.stretch(check_scaled(image, size))), size)

    def scale_all(self, images: Sequence[Image], sizes: Sequence[Size], axes: str) -> list[Array]:
        """Gives each image at its size, as bytes with those axes. All that have one size go in one call."""
        by_size: dict[Size, list[Any]] = {}
        for image, size in zip(images, sizes):
            by_size.setdefault(check_scaled(image, size), []).append(image.source)
        batches = {
            size: iter(convert(sources, f"HWC->N{axes}", resize=self.stretch(size)))
            for size, sources in by_size.items()
        }
        return [next(batches[size]) for size in sizes]

    def write_planes(self, images: Sequence[Image], resizes: Sequence[Resize], out: Array, fill: Any = None) -> None:
        """Writes each image's canvas at the top left of `out[k]`, and zeros in the rest of that.

        Neighbours that have the same `Resize` go in one call, whose threads share them.
        """
        start = 0
        for resize, group in groupby(resizes):
            end, (height, width) = start + len(list(group)), resize.size
            sources, canvases = [image.source for image in images[start:end]], out[start:end, :, :height, :width]
            convert(sources, "HWC->NCHW", resize=resize, fill=fill, out=canvases, **self.steps)
            zero_outside(out[start:end], (height, width))
            start = end

    def write_stretched(self, image: Image, out: Array) -> None:
        """Writes one image to planes of shape (3, H, W)."""
        convert(image.source, "HWC->CHW", resize=self.stretch(out.shape[1:]), out=out, **self.steps)

    def write_tiles(self, pixels: Array, out: Array) -> None:
        """Cuts interleaved bytes into tiles, row by row. `out` has shape (tiles, 3, H, W)."""
        height, width = out.shape[2:]
        rows, columns = pixels.shape[0] // height, pixels.shape[1] // width
        tiles = pixels.reshape(rows, height, columns, width, 3)
        convert(tiles, "AHBWC->ABCHW", out=out.reshape(rows, columns, 3, height, width), **self.steps)
