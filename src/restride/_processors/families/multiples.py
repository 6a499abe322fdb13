"""Models that take any size whose sides are multiples of a patch."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..images import Image
from ..parsers import Size, side, sides
from ..settings import Settings
from ..writer import Writer
from .geometry import EXACT, LONGEST, Outputs, exact, int64s, read_size, round_up
from .resize_crop import ResizeCrop


def read_multiple(settings: Settings, key: str, size: Size = (1, 1)) -> int:
    """Reads the number to whose multiples the sides of `size` are rounded."""
    multiple = settings.read(key, side)
    settings.limit(key, (round_up(size[0], multiple), round_up(size[1], multiple)))
    return multiple


class Dpt(ResizeCrop):
    """Depth Anything has it. Its `do_pad` pads each result to multiples of `size_divisor`, and not to a batch."""

    forms = (EXACT,)
    fill = None

    def read_size(self, settings: Settings) -> None:
        super().read_size(settings)
        self.keeps_aspect_ratio = settings.is_on("keep_aspect_ratio")
        self.multiple = read_multiple(settings, "ensure_multiple_of", exact(self.size))

    def read_padding(self, settings: Settings) -> None:
        self.pads, self.pad_size = False, None
        is_padded = settings.is_on("do_pad") and not settings.is_null("size_divisor")
        size = exact(self.size) if self.resizes else (1, 1)
        self.divisor = read_multiple(settings, "size_divisor", size) if is_padded else 1

    def scaled_size(self, size: Size) -> Size:
        vertical, horizontal = (target / own for target, own in zip(exact(self.size), size))
        if self.keeps_aspect_ratio:  # the side that changes least decides
            vertical = horizontal = horizontal if abs(1 - horizontal) < abs(1 - vertical) else vertical
        step = self.multiple
        return round(vertical * size[0] / step) * step, round(horizontal * size[1] / step) * step

    def canvas_size(self, scaled: Size) -> Size:
        return round_up(scaled[0], self.divisor), round_up(scaled[1], self.divisor)

    def offset(self, spare: int, writer: Writer) -> int:
        return spare // 2


class Glpn(ResizeCrop):
    def read_size(self, settings: Settings) -> None:
        self.multiple = read_multiple(settings, "size_divisor")

    def scaled_size(self, size: Size) -> Size:
        return size[0] - size[0] % self.multiple, size[1] - size[1] % self.multiple


class Pixtral(ResizeCrop):
    """An image that is too large shrinks to fit `size`, and then each side is stretched to whole patches."""

    def read_size(self, settings: Settings) -> None:
        size = read_size(settings, LONGEST, EXACT)
        self.largest = exact(size) if "height" in size else (size["longest_edge"],) * 2
        self.patch = settings.read("patch_size", sides)
        settings.limit("patch_size", self.patch)

    def scaled_size(self, size: Size) -> Size:
        ratio = max(size[0] / self.largest[0], size[1] / self.largest[1], 1)
        height, width = math.floor(size[0] / ratio), math.floor(size[1] / ratio)
        return round_up(height, self.patch[0]), round_up(width, self.patch[1])

    def more_outputs(self, images: Sequence[Image], scaled: Sequence[Size], batch_size: Size) -> Outputs:
        return {"image_sizes": int64s(scaled)}
