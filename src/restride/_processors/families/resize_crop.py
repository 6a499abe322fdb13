"""transformers' common pipeline, which most classes have: resize, crop the centre, and pad the batch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ... import convert
from ..images import Image
from ..parsers import Size, flag, means, sides
from ..settings import Settings
from ..writer import Array, Placement, Writer, check_scaled
from .geometry import CAPPED, EXACT, INSIDE, SHORTEST, Geometry, Outputs, exact, int64s, read_size, with_shortest_edge


def with_capped_edge(size: Size, edge: int, cap: int, may_keep: bool = True) -> Size:
    """The shorter side becomes `edge`, or less if the longer would then pass `cap`."""
    short, long = sorted(size)
    target = cap * short / long if long / short * edge > cap else edge
    if may_keep and round(target) == short:
        return size
    short, long = round(target), int(target * long / short)
    return (short, long) if size[0] <= size[1] else (long, short)


class ResizeCrop(Geometry):
    """Subclasses change the size that an image is scaled to, and add outputs."""

    forms: tuple[tuple[str, ...], ...] = (EXACT, SHORTEST, CAPPED, INSIDE)
    fill: Any = 0  # the pixel around an image that is smaller than its crop; None for zeros in the result
    anchor = "center"

    def __init__(self, settings: Settings) -> None:
        self.crop: Size | None = None
        if settings.is_on("do_center_crop"):
            self.crop = settings.read("crop_size", sides)
            settings.limit("crop_size", self.crop)
        self.resizes = settings.is_on("do_resize")
        if self.resizes:
            self.read_size(settings)
        self.read_padding(settings)

    def read_size(self, settings: Settings) -> None:
        self.size = read_size(settings, *self.forms)
        lengths = list(self.size.values())
        # A cap only ever makes an image smaller.
        settings.limit("size", (min(lengths),) * 2 if tuple(self.size) == CAPPED else (lengths[0], lengths[-1]))

    def read_padding(self, settings: Settings) -> None:
        self.pads = settings.is_on("do_pad")
        self.pad_size = settings.read_optional("pad_size", sides) if self.pads else None
        if self.pad_size:
            settings.limit("pad_size", self.pad_size)

    def scaled_size(self, size: Size) -> Size:
        form = tuple(self.size)
        if form == EXACT:
            return exact(self.size)
        if form == SHORTEST:
            return with_shortest_edge(size, self.size["shortest_edge"])
        if form == CAPPED:
            return with_capped_edge(size, self.size["shortest_edge"], self.size["longest_edge"])
        ratio = min(self.size["max_height"] / size[0], self.size["max_width"] / size[1])
        return int(size[0] * ratio), int(size[1] * ratio)

    def canvas_size(self, scaled: Size) -> Size:
        return self.crop or scaled

    def offset(self, spare: int, writer: Writer) -> int:
        """Where an image starts, if its canvas is longer by `spare`. A crop cuts the odd pixel from the far side.

        If the crop is the larger, torchvision pads the odd pixel on the far side, and Pillow on the near.
        """
        return int(spare / 2) if writer.method.startswith("torch") else -(-spare // 2)

    def place(self, image: Image, writer: Writer) -> Placement:
        scaled = check_scaled(image, self.scaled_size(image.size) if self.resizes else image.size)
        canvas = self.canvas_size(scaled)
        corner = self.offset(canvas[0] - scaled[0], writer), self.offset(canvas[1] - scaled[1], writer)
        return Placement(canvas, scaled, corner)

    def batch_size(self, canvases: Sequence[Size]) -> Size:
        """The height and the width that all the results are padded to."""
        largest = max(height for height, _ in canvases), max(width for _, width in canvases)
        if not self.pads:
            for k, canvas in enumerate(canvases):
                if canvas != canvases[0]:
                    raise ValueError(
                        f"images[0] becomes {canvases[0]} and images[{k}] {canvas}, which cannot be stacked, "
                        "since this processor does not pad a batch; pass each image alone"
                    )
        if self.pad_size and (largest[0] > self.pad_size[0] or largest[1] > self.pad_size[1]):
            raise ValueError(f"pad_size is {self.pad_size}, but the resized images need {largest}")
        return self.pad_size or largest

    def channels_of(self, pixel_values: Array) -> Array:
        """The result, with its channels in the order of red, green and blue."""
        return pixel_values

    def more_outputs(self, images: Sequence[Image], scaled: Sequence[Size], batch_size: Size) -> Outputs:
        return {}

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        placements = [self.place(image, writer) for image in images]
        batch_size = self.batch_size([placement.canvas for placement in placements])
        resizes = [writer.resize_for(image, placement, self.anchor) for image, placement in zip(images, placements)]
        pixel_values = writer.empty(len(images), 3, *batch_size)
        writer.write_planes(images, resizes, self.channels_of(pixel_values), self.fill)
        scaled = [placement.scaled for placement in placements]
        return {"pixel_values": pixel_values, **self.more_outputs(images, scaled, batch_size)}


class Clip(ResizeCrop):
    def read_size(self, settings: Settings) -> None:
        if settings.check_optional("use_square_size", flag):
            self.size = settings.count("size", {"height": 224, "width": 224})  # the library disregards the file's size
        else:
            super().read_size(settings)


class Sam2(ResizeCrop):
    def more_outputs(self, images: Sequence[Image], scaled: Sequence[Size], batch_size: Size) -> Outputs:
        return {"original_sizes": int64s([image.size for image in images])}


class MobileVit(ResizeCrop):
    """It does not normalize, and by default its result is BGR."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.flips = settings.is_on("do_flip_channel_order")

    def channels_of(self, pixel_values: Array) -> Array:
        return pixel_values[:, ::-1] if self.flips else pixel_values


class Llava(ResizeCrop):
    """Its `do_pad` first makes each image a square, with a border of the mean colour."""

    def read_padding(self, settings: Settings) -> None:
        self.pads, self.pad_size = False, None
        self.border: list[int] | None = None
        if not settings.is_on("do_pad"):
            return
        self.border = [int(mean * 255) for mean in settings.read("image_mean", means)]
        if not all(0 <= value <= 255 for value in self.border):
            raise settings.error("image_mean", "but must be from 0 to 1, since do_pad makes a colour of it")
        self.resizes_square, self.resizes = self.resizes, False

    def scaled_square(self, image: Image, writer: Writer) -> Image:
        """The square is a box that overhangs the image, so it is never stored at its full size."""
        length = max(image.size)
        top, left = (-((length - own) // 2) for own in image.size)
        box = left, top, left + length, top + length
        size = check_scaled(image, self.scaled_size((length, length)) if self.resizes_square else (length, length))
        squares = convert(image.source, "HWC->NHWC", boxes=[box], resize=writer.stretch(size), fill=self.border)
        return Image(squares[0], size)

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        if self.border:
            images = [self.scaled_square(image, writer) for image in images]
        return super().__call__(images, writer)


class Dinov3(ResizeCrop):
    """It resizes floats, so nothing is rounded to a byte or clipped."""

    resizes_floats = True

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        # The torch methods resize any dtype but uint8 in float32, and this is the smallest that holds every byte.
        widened = [Image(convert(image.source, "HWC", dtype="int16"), image.size) for image in images]
        return super().__call__(widened, writer)
