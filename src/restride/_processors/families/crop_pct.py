"""Classifiers that scale an image to a little more than their input, and crop the centre."""

from __future__ import annotations

from ..parsers import Size, positive
from ..settings import Settings
from .geometry import EXACT, SHORTEST, exact, read_size
from .resize_crop import ResizeCrop


def divided(settings: Settings, size: Size) -> Size:
    """The size of which `size` is the share `crop_pct`."""
    share = settings.read("crop_pct", positive)
    larger = int(size[0] / share), int(size[1] / share)
    settings.limit("crop_pct", larger)
    return larger


class ConvNext(ResizeCrop):
    forms = (SHORTEST,)
    LEAST_STRETCHED = 384  # from this size on, the image is stretched and nothing is cropped

    def read_size(self, settings: Settings) -> None:
        super().read_size(settings)
        edge = self.size["shortest_edge"]
        self.crop = edge, edge
        if edge < self.LEAST_STRETCHED:
            self.size = {"shortest_edge": divided(settings, self.crop)[0]}
        else:
            self.size = dict(zip(EXACT, self.crop))


class Levit(ResizeCrop):
    forms = (SHORTEST, EXACT)

    def read_size(self, settings: Settings) -> None:
        super().read_size(settings)
        if "shortest_edge" in self.size:
            self.size = {"shortest_edge": int(256 / 224 * self.size["shortest_edge"])}


class PoolFormer(ResizeCrop):
    """It takes a square `size` for a shortest edge."""

    def read_size(self, settings: Settings) -> None:
        size = read_size(settings, SHORTEST, EXACT)
        given = exact(size) if "height" in size else (size["shortest_edge"],) * 2
        settings.limit("size", given)
        if settings.is_null("crop_pct"):
            self.size = size
            settings.count("crop_pct", None)
        elif given[0] == given[1]:
            self.size = {"shortest_edge": divided(settings, given)[0]}
        else:
            self.size = dict(zip(EXACT, divided(settings, given)))
