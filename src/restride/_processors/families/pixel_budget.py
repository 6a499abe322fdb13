"""Qwen's family: an image keeps its size within a budget of pixels, and all the images' patches make one list."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ... import convert
from ..images import Image
from ..parsers import InvalidValue, Size, area, side, whole_number, without_nulls
from ..settings import Settings
from ..writer import Array, Writer
from .geometry import CAPPED, Geometry, Outputs, int64s

MOST_ASPECT_RATIO = 200  # the libraries refuse more
# The keys of `size` are areas here. Each has an older name, which may stand within `size` or beside it.
OLDER_NAMES = {"min_pixels": "shortest_edge", "max_pixels": "longest_edge"}


def budget(value: object) -> dict[str, int]:
    if isinstance(value, Mapping):
        areas = {OLDER_NAMES.get(key, key): item for key, item in without_nulls(value).items()}
        if areas.keys() == set(CAPPED):
            try:
                return {key: area(areas[key]) for key in CAPPED}
            except InvalidValue:
                pass
    raise InvalidValue("an object with shortest_edge and longest_edge, which are the least and the most pixels")


class PixelBudget(Geometry):
    def __init__(self, settings: Settings) -> None:
        self.patch = settings.read("patch_size", side)
        self.merge = settings.read("merge_size", side)
        self.frames = settings.read("temporal_patch_size", whole_number(1, 256))  # a still image is repeated in each
        self.step = self.patch * self.merge
        settings.limit("patch_size", (self.patch, self.patch), self.frames)
        settings.limit("merge_size", (self.step, self.step), self.frames)
        # Glmga's sides may have to be multiples of several blocks of patches.
        self.step *= settings.read_optional("patch_expand_factor", whole_number(1, 64)) or 1
        settings.limit("patch_expand_factor", (self.step, self.step), self.frames)
        self.resizes = settings.is_on("do_resize")
        self.read_budget(settings)

    def read_budget(self, settings: Settings) -> None:
        size, given_by = settings.check("size", budget), dict.fromkeys(CAPPED, "size")
        for older_name, key in OLDER_NAMES.items():
            pixels = settings.check_optional(older_name, area)
            if pixels and settings.rank(older_name) >= settings.rank("size"):
                size[key], given_by[key] = pixels, older_name
        self.least, self.most = settings.count("size", size).values()
        settings.limit(given_by["shortest_edge"], (math.isqrt(self.least),) * 2, self.frames)

    def fitted(self, size: Size, frames: int = 1) -> Size:
        """Each side is a multiple of the step, and `frames` such images are within the budget."""
        (height, width), step = size, self.step
        if max(size) / min(size) > MOST_ASPECT_RATIO:
            raise ValueError(
                f"an image has {height} x {width} pixels, but for this model one side may be "
                f"{MOST_ASPECT_RATIO} times the other at most; pad or crop the image first"
            )
        rounded = round(height / step) * step, round(width / step) * step
        if frames * rounded[0] * rounded[1] > self.most:
            shrink = math.sqrt(frames * height * width / self.most)
            return max(1, math.floor(height / shrink / step)) * step, max(1, math.floor(width / shrink / step)) * step
        if frames * rounded[0] * rounded[1] < self.least:
            grow = math.sqrt(self.least / (frames * height * width))
            return math.ceil(height * grow / step) * step, math.ceil(width * grow / step) * step
        return rounded

    def scaled_size(self, size: Size) -> Size:
        return self.fitted(size)

    def kept_size(self, size: Size) -> Size:
        if size[0] % self.step or size[1] % self.step:
            raise ValueError(
                f"an image has {size[0]} x {size[1]} pixels, "
                f"but without do_resize each side must be a multiple of {self.step}"
            )
        return size

    def write_patches(self, planes: Array, writer: Writer, out: Array) -> None:
        """Patches go by blocks of `merge` x `merge`. Each has planar channels, with each plane once for a frame."""
        patch, merge = self.patch, self.merge
        rows, columns = (length // (patch * merge) for length in planes.shape[1:])
        # Cutting bytes and then converting long runs is a third faster than one call on Zen 3, where that call's short
        # reads miss the cache. On Ice Lake it is about a tenth slower.
        cut = convert(planes.reshape(3, rows, merge, patch, columns, merge, patch), "CHAPWBQ->HWABCPQ")
        shape = (len(out), 3, self.frames, patch * patch)
        repeated = np.broadcast_to(cut.reshape(len(out), 3, 1, -1), shape)
        convert(repeated, "NCTP", out=out.reshape(shape), **writer.steps)

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        size_of = self.scaled_size if self.resizes else self.kept_size
        sizes = [size_of(image.size) for image in images]
        grids = [(1, height // self.patch, width // self.patch) for height, width in sizes]
        pixel_values = writer.empty(sum(map(math.prod, grids)), 3 * self.frames * self.patch**2)
        start = 0
        for planes, grid in zip(writer.scale_all(images, sizes, "CHW"), grids):
            end = start + math.prod(grid)
            self.write_patches(planes, writer, pixel_values[start:end])
            start = end
        return {"pixel_values": pixel_values, "image_grid_thw": int64s(grids)}


class Glm(PixelBudget):
    """Its budget counts the repeated frames, and it first enlarges an image that is thinner than a step."""

    def scaled_size(self, size: Size) -> Size:
        if min(size) < self.step:
            ratio = self.step / min(size)
            size = int(size[0] * ratio), int(size[1] * ratio)
        return self.fitted(size, self.frames)
