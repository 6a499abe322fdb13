"""Gemma 3, which stretches each image, and may follow a long one with strips of it."""

from __future__ import annotations

from collections.abc import Sequence

from ... import convert
from ..images import Image
from ..parsers import Size, positive, side
from ..settings import Settings
from ..writer import Writer
from .geometry import EXACT, Geometry, Outputs, exact, int64s, read_size

Box = tuple[int, int, int, int]


class PanAndScan(Geometry):
    def __init__(self, settings: Settings) -> None:
        self.size = exact(read_size(settings, EXACT))
        settings.limit("size", self.size)
        self.scans = settings.is_on("do_pan_and_scan")
        read = settings.read if self.scans else settings.check
        self.least_length = read("pan_and_scan_min_crop_size", side)
        self.most_strips = read("pan_and_scan_max_num_crops", side)
        self.least_ratio = read("pan_and_scan_min_ratio_to_activate", positive)
        if self.scans:
            settings.limit("pan_and_scan_max_num_crops", self.size, self.most_strips)

    def strips(self, size: Size) -> list[Box]:
        (height, width), (short, long) = size, sorted(size)
        count = min(max(min(int(long / short + 0.5), long // self.least_length), 2), self.most_strips)
        length = -(-long // count)
        if long / short < self.least_ratio or min(length, short) < self.least_length:
            return []
        if (count - 1) * length >= long:
            raise ValueError(
                f"an image has {height} x {width} pixels, so the last of its {count} strips would be empty; "
                "raise pan_and_scan_min_crop_size"
            )
        spans = [(k * length, min((k + 1) * length, long)) for k in range(count)]
        return [(start, 0, end, height) if width >= height else (0, start, width, end) for start, end in spans]

    def __call__(self, images: Sequence[Image], writer: Writer) -> Outputs:
        strips = [self.strips(image.size) if self.scans else [] for image in images]
        counts = [len(boxes) for boxes in strips]
        pixel_values, resize = writer.empty(len(images) + sum(counts), 3, *self.size), writer.stretch(self.size)
        if any(counts):
            start = 0
            for (source, (height, width)), boxes in zip(images, strips):
                out = pixel_values[start : start + 1 + len(boxes)]
                convert(
                    source, "HWC->NCHW", boxes=[(0, 0, width, height), *boxes], resize=resize, out=out, **writer.steps
                )
                start += len(out)
        else:
            writer.write_planes(images, [resize] * len(images), pixel_values)
        return {"pixel_values": pixel_values, "num_crops": int64s(counts)}
