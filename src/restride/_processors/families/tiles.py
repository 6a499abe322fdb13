"""Models that cut a large image into tiles of their input's size, and also see a thumbnail of the whole."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ... import convert
from ..images import Image
from ..parsers import LONGEST_SIDE, InvalidValue, Size, as_list, sides, whole_number
from ..settings import Settings
from ..writer import Placement, Writer, fill_with
from .geometry import EXACT, LONGEST, SHORTEST, Geometry, Outputs, exact, int64s, read_size, round_up, size_parser

# Models take 12 to 40 tiles. The grids of up to this many are listed in a few milliseconds.
tile_count = whole_number(1, 1024)


class InternVl(Geometry):
    """It stretches an image to the grid that is nearest its proportions. The thumbnail comes last."""

    def __init__(self, settings: Settings) -> None:
        self.tile = exact(read_size(settings, EXACT))
        settings.limit("size", self.tile)
        self.grids = [(1, 1)]
        cuts = settings.is_on("crop_to_patches")
        read = settings.read if cuts else settings.check
        least, most = read("min_patches", tile_count), read("max_patches", tile_count)
        if not cuts:
            return
        if least > most:
            raise settings.error("min_patches", f"but must not be more than max_patches, which is {most}")
        settings.limit("max_patches", self.tile, most)
        grids = [(rows, columns) for columns in range(1, most + 1) for rows in range(1, most // columns + 1)]
        self.grids = sorted((grid for grid in grids if math.prod(grid) >= least), key=math.prod)

    def grid(self, size: Size) -> Size:
        """Of two grids with the same proportions, the later wins if the image has over half as many pixels as it."""
        best, least_miss = self.grids[0], math.inf
        for rows, columns in self.grids:
            miss = abs(size[1] / size[0] - columns / rows)
            if miss < least_miss or (
                miss == least_miss and 2 * math.prod(size) > math.prod(self.tile) * rows * columns
            ):
                best, least_miss = (rows, columns), miss
        return best

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        grids = [self.grid(image.size) for image in images]
        counts = [1 if grid == (1, 1) else math.prod(grid) + 1 for grid in grids]
        pixel_values = writer.empty(sum(counts), 3, *self.tile)
        if max(counts) == 1:
            writer.write_planes(images, [writer.stretch(self.tile)] * len(images), pixel_values)
        else:
            outs = np.split(pixel_values, np.cumsum(counts[:-1], dtype=int))
            for image, (rows, columns), out in zip(images, grids, outs):
                if len(out) > 1:
                    scaled = writer.scale(image, (rows * self.tile[0], columns * self.tile[1]))
                    writer.write_tiles(scaled.source, out[:-1])
                writer.write_stretched(image, out[-1])
        return {"pixel_values": pixel_values, "num_patches": int64s(counts)}


def pinpoints(value: object) -> list[Size]:
    pairs = as_list(value) or []
    try:
        if pairs and all(as_list(pair) for pair in pairs):
            return [sides(pair) for pair in pairs]
    except InvalidValue:
        pass
    raise InvalidValue(f"a list of [height, width], each from 1 to {LONGEST_SIDE}")


class LlavaNext(Geometry):
    """It centres an image on black, on the listed canvas that keeps most of its pixels. The thumbnail comes first."""

    def __init__(self, settings: Settings) -> None:
        lengths = set(read_size(settings, SHORTEST, EXACT).values())
        self.tile = max(lengths)
        if len(lengths) > 1:
            raise settings.error("size", "but tiles must be square")
        settings.limit("size", (self.tile, self.tile))
        # The library cuts tiles of crop_size, and resizes and crops each. With one size, those steps do nothing.
        for switch in ("do_resize", "do_center_crop"):
            settings.is_on(switch)
        if settings.read_optional("crop_size", sides) not in (None, (self.tile, self.tile)):
            raise settings.error("crop_size", f"but only the same as size is supported, which is {self.tile}")
        self.canvases = settings.read("image_grid_pinpoints", pinpoints)
        for canvas in self.canvases:
            settings.limit("image_grid_pinpoints", canvas)
            if canvas[0] % self.tile or canvas[1] % self.tile:
                raise settings.error("image_grid_pinpoints", f"but each must be whole tiles of size {self.tile}")
        self.pads = settings.is_on("do_pad")

    def place(self, image: Image) -> Placement:
        height, width = image.size

        def merit(canvas: Size) -> tuple[int, int]:
            ratio = min(canvas[0] / height, canvas[1] / width)
            return min(int(height * ratio) * int(width * ratio), height * width), -math.prod(canvas)

        canvas = max(self.canvases, key=merit)
        vertical, horizontal = canvas[0] / height, canvas[1] / width
        if horizontal < vertical:
            scaled = min(math.ceil(height * horizontal), canvas[0]), canvas[1]
        else:
            scaled = canvas[0], min(math.ceil(width * vertical), canvas[1])
        return Placement(canvas, scaled, ((canvas[0] - scaled[0]) // 2, (canvas[1] - scaled[1]) // 2))

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        placements = [self.place(image) for image in images]
        counts = [1 + math.prod(placement.canvas) // self.tile**2 for placement in placements]
        if not self.pads and len(set(counts)) > 1:
            raise ValueError(f"the images have {counts} tiles, which cannot be stacked without do_pad; pass each alone")
        pixel_values = writer.empty(len(images), max(counts), 3, self.tile, self.tile)
        writer.write_planes(images, [writer.stretch((self.tile, self.tile))] * len(images), pixel_values[:, 0])
        for image, placement, count, out in zip(images, placements, counts, pixel_values):
            canvas = convert(image.source, "HWC", resize=writer.resize_for(image, placement))
            writer.write_tiles(canvas, out[1:count])
            fill_with(0, out[count:])
        return {"pixel_values": pixel_values, "image_sizes": int64s([image.size for image in images])}


class LlavaOnevision(LlavaNext):
    """Each image of a list is a sample of its own."""

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        return {**super().__call__(images, writer), "batch_num_images": int64s([1] * len(images))}


def short_side_for(size: Size, long: int) -> int:
    """The shorter side that goes with this longer one. The library rounds the aspect ratio first, and that shows."""
    aspect_ratio = size[1] / size[0]
    return int(long / aspect_ratio) if size[1] >= size[0] else int(long * aspect_ratio)


def oriented_as(size: Size, short: int, long: int) -> Size:
    return (short, long) if size[1] >= size[0] else (long, short)


class Idefics3(Geometry):
    """SmolVLM's. It resizes to `size`, then to whole tiles, and then to the thumbnail, each from the last one's bytes.

    All the images of a call are one sample, as a flat list is to the library.
    """

    LONGEST_EDGE = 4096  # whatever `size` says

    def __init__(self, settings: Settings) -> None:
        self.tile = settings.read("max_image_size", size_parser(LONGEST))["longest_edge"]
        settings.limit("max_image_size", (self.tile, self.tile))
        self.edge = read_size(settings, LONGEST)["longest_edge"] if settings.is_on("do_resize") else None
        self.splits = settings.is_on("do_image_splitting")
        self.gives_mask = settings.is_on("do_pad")
        self.gives_grids = settings.is_on("return_row_col_info")

    def first_size(self, size: Size) -> Size:
        if self.edge is None:
            return size
        size = oriented_as(size, max(round_up(short_side_for(size, self.edge), 2), 1), self.edge)
        if max(size) <= self.LONGEST_EDGE:
            return size
        return oriented_as(size, max(short_side_for(size, self.LONGEST_EDGE), 1), self.LONGEST_EDGE)

    def grid(self, size: Size) -> Size:
        """The rows and the columns of tiles, of which there are none if the thumbnail is all that there is."""
        long = round_up(max(size), self.tile)
        if not self.splits or long == self.tile:
            return 0, 0
        return oriented_as(size, round_up(short_side_for(size, long), self.tile) // self.tile, long // self.tile)

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        tile, sizes = self.tile, [self.first_size(image.size) for image in images]
        grids = [self.grid(size) for size in sizes]
        pixel_values = writer.empty(1, sum(math.prod(grid) + 1 for grid in grids), 3, tile, tile)
        start = 0
        for image, size, (rows, columns) in zip(images, sizes, grids):
            image, end = writer.scale(image, size), start + rows * columns
            if end > start:
                image = writer.scale(image, (rows * tile, columns * tile))
                writer.write_tiles(image.source, pixel_values[0, start:end])
            writer.write_stretched(image, pixel_values[0, end])
            start = end + 1
        outputs = {"pixel_values": pixel_values}
        if self.gives_mask:
            outputs["pixel_attention_mask"] = mask = np.empty((1, start, tile, tile), np.int64)
            fill_with(1, mask)
        if self.gives_grids:
            outputs["rows"], outputs["cols"] = (int64s([lengths]) for lengths in zip(*grids))
        return outputs
