"""Models that scale each image to fill a fixed number of patches, of which the spare ones are zeros."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from ... import convert
from ..images import Image
from ..parsers import InvalidValue, Size, as_float, side
from ..settings import Settings
from ..writer import Writer
from .geometry import Geometry, Outputs, int64s


class PatchBudget(Geometry):
    """Patches go row by row, and each has interleaved pixels."""

    patch: int
    most_patches: int

    @abstractmethod
    def grid(self, size: Size) -> Size:
        """The rows and the columns of patches."""

    @abstractmethod
    def more_outputs(self, grids: Sequence[Size]) -> Outputs: ...

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        patch, grids = self.patch, [self.grid(image.size) for image in images]
        scaled = writer.scale_all(images, [(rows * patch, columns * patch) for rows, columns in grids], "HWC")
        pixel_values = writer.empty(len(images), self.most_patches, patch * patch * 3)
        for image, (rows, columns), out in zip(scaled, grids, pixel_values):
            pixels = image.reshape(rows, patch, columns, patch, 3)
            patches = out[: rows * columns].reshape(rows, columns, patch, patch, 3)
            convert(pixels, "HPWQC->HWPQC", out=patches, **writer.steps)
            out[rows * columns :] = 0
        return {"pixel_values": pixel_values, **self.more_outputs(grids)}


class Siglip2(PatchBudget):
    """The NaFlex variant. SigLIP 2's models of a fixed size name SigLIP's own processor."""

    # The library bisects the scale between these, to this precision. Its result depends on all three.
    LEAST_SCALE, MOST_SCALE, PRECISION = 1e-5 / 10, 100.0, 1e-5

    def __init__(self, settings: Settings) -> None:
        self.patch = settings.read("patch_size", side)
        self.most_patches = settings.read("max_num_patches", side)
        settings.limit("patch_size", (self.patch, self.patch))
        settings.limit("max_num_patches", (self.patch, self.patch), self.most_patches)

    def grid_at(self, size: Size, scale: float) -> Size:
        return max(1, math.ceil(size[0] * scale / self.patch)), max(1, math.ceil(size[1] * scale / self.patch))

    def grid(self, size: Size) -> Size:
        low, high = self.LEAST_SCALE, self.MOST_SCALE
        while high - low >= self.PRECISION:
            middle = (low + high) / 2
            if math.prod(self.grid_at(size, middle)) <= self.most_patches:
                low = middle
            else:
                high = middle
        return self.grid_at(size, low)

    def more_outputs(self, grids: Sequence[Size]) -> Outputs:
        shapes = int64s(grids)
        is_used = np.arange(self.most_patches) < shapes.prod(axis=1, keepdims=True)
        return {"pixel_attention_mask": is_used.astype(np.int32), "spatial_shapes": shapes}


def soft_tokens(value: object) -> int:
    if as_float(value) not in (70, 140, 280, 560, 1120):
        raise InvalidValue("70, 140, 280, 560 or 1120, which are all that the model takes")
    return int(as_float(value))


class Gemma4(PatchBudget):
    """The model pools each square of `pool` x `pool` patches into a token."""

    def __init__(self, settings: Settings) -> None:
        self.patch = settings.read("patch_size", side)
        self.pool = settings.read("pooling_kernel_size", side)
        self.tokens = settings.read("max_soft_tokens", soft_tokens)
        self.most_patches = self.tokens * self.pool**2
        settings.limit("patch_size", (self.patch, self.patch), self.tokens)
        settings.limit("pooling_kernel_size", (self.patch, self.patch), self.most_patches)

    def grid(self, size: Size) -> Size:
        (height, width), step = size, self.patch * self.pool
        ratio = math.sqrt(self.most_patches * self.patch**2 / (height * width))
        rows, columns = math.floor(ratio * height / step), math.floor(ratio * width / step)
        if rows == 0:
            rows, columns = 1, min(width // height, self.tokens)
        elif columns == 0:
            rows, columns = min(height // width, self.tokens), 1
        return rows * self.pool, columns * self.pool

    def more_outputs(self, grids: Sequence[Size]) -> Outputs:
        """A patch's position is (x, y), and that of a spare one is (-1, -1)."""
        positions = np.full((len(grids), self.most_patches, 2), -1, np.int64)
        for own, (rows, columns) in zip(positions, grids):
            used = own[: rows * columns]
            used[:, 1], used[:, 0] = np.divmod(np.arange(rows * columns), columns)
        tokens = [rows * columns // self.pool**2 for rows, columns in grids]
        return {"image_position_ids": positions, "num_soft_tokens_per_image": int64s(tokens)}
