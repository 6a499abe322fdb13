"""Detectors and SAM, which keep an image's proportions and pad it below and to the right."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ..images import Image
from ..parsers import Size, as_list, flag, side
from ..settings import Settings
from ..writer import fill_with, zero_outside
from .geometry import CAPPED, EXACT, INSIDE, LONGEST, Outputs, int64s
from .resize_crop import ResizeCrop, with_capped_edge


class Detr(ResizeCrop):
    """`pixel_mask` tells the model which pixels are not padding."""

    forms = (EXACT, CAPPED, INSIDE)

    def read_size(self, settings: Settings) -> None:
        """In older files, `size` is one number for the shortest edge, and `max_size` is its cap."""
        cap = settings.check_optional("max_size", side)
        if cap and settings.check("size", lambda size: not isinstance(size, Mapping) and as_list(size) is None):
            self.size = settings.count("size", {"shortest_edge": settings.check("size", side), "longest_edge": cap})
            settings.limit("size", (min(self.size.values()),) * 2)
        elif cap and settings.rank("max_size") > settings.rank("size"):
            raise settings.error(
                "max_size", "but counts only beside a size that is one number; give size a longest_edge"
            )
        else:
            super().read_size(settings)

    def read_padding(self, settings: Settings) -> None:
        older_name = "pad_and_return_pixel_mask"
        pads = settings.check_optional(older_name, flag)
        if pads is not None and not settings.rank("do_pad"):
            settings.overrule("do_pad", pads, older_name)
        super().read_padding(settings)

    def more_outputs(self, images: Sequence[Image], scaled: Sequence[Size], batch_size: Size) -> Outputs:
        if not self.pads:
            return {}
        masks = np.empty((len(images), *batch_size), np.int64)
        for mask, (height, width) in zip(masks, scaled):
            fill_with(1, mask[:height, :width])
            zero_outside(mask, (height, width))
        return {"pixel_mask": masks}


class Yolos(Detr):
    PATCH = 16

    def scaled_size(self, size: Size) -> Size:
        if tuple(self.size) != CAPPED:
            return super().scaled_size(size)
        edge, cap = self.size.values()
        height, width = with_capped_edge(size, edge, cap, may_keep=size[1] >= size[0])
        return height - height % self.PATCH, width - width % self.PATCH


class Sam(ResizeCrop):
    forms = (LONGEST,)

    def scaled_size(self, size: Size) -> Size:
        ratio = self.size["longest_edge"] / max(size)
        return int(size[0] * ratio + 0.5), int(size[1] * ratio + 0.5)

    def more_outputs(self, images: Sequence[Image], scaled: Sequence[Size], batch_size: Size) -> Outputs:
        return {"original_sizes": int64s([image.size for image in images]), "reshaped_input_sizes": int64s(scaled)}
