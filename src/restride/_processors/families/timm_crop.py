"""The transforms that timm and open_clip evaluate with."""

from __future__ import annotations

from ..parsers import LONGEST_SIDE, InvalidValue, Size, as_list, colour, means, one_of, sides
from ..settings import Settings
from ..writer import Writer
from .crop_pct import divided
from .geometry import with_shortest_edge
from .resize_crop import ResizeCrop


def input_size(value: object) -> tuple[int, int, int]:
    shape = as_list(value) or []
    try:
        if len(shape) == 3 and shape[0] == 3:
            return (3, *sides(shape[1:]))
    except InvalidValue:
        pass
    raise InvalidValue(f"[3, height, width], for an RGB image with sides from 1 to {LONGEST_SIDE}")


class EvalTransform(ResizeCrop):
    """An image is scaled towards `target` as timm's `crop_mode` says, and is cropped or padded to `crop`."""

    anchor = "center-even"
    least_side = 0

    def __init__(self, crop: Size, target: Size, mode: str, fill: tuple[int, ...]) -> None:
        self.resizes, self.pads, self.pad_size = True, False, None
        self.crop, self.target, self.mode = crop, target, mode
        self.fill = fill if mode == "border" else 0

    def scaled_size(self, size: Size) -> Size:
        if self.mode == "squash":
            return self.target
        if self.mode == "center" and self.target[0] == self.target[1]:
            return with_shortest_edge(size, self.target[0])
        ratio = (max if self.mode == "border" else min)(size[0] / self.target[0], size[1] / self.target[1])
        return max(round(size[0] / ratio), self.least_side), max(round(size[1] / ratio), self.least_side)

    def offset(self, spare: int, writer: Writer) -> int:
        return spare // 2 if spare > 0 else round(spare / 2)


class Timm(EvalTransform):
    def __init__(self, settings: Settings) -> None:
        crop = settings.read("input_size", input_size)[1:]
        settings.limit("input_size", crop)
        mode = settings.read("crop_mode", one_of("center", "squash", "border"))
        mean_colour = tuple(min(max(round(255 * mean), 0), 255) for mean in settings.read("mean", means))
        super().__init__(crop, divided(settings, crop), mode, mean_colour)


class OpenClip(EvalTransform):
    least_side = 1

    def __init__(self, settings: Settings) -> None:
        size = settings.read("size", sides)
        settings.limit("size", size)
        modes = {"shortest": "center", "squash": "squash", "longest": "border"}
        mode = modes[settings.read("resize_mode", one_of(*modes))]
        fill = (settings.read if mode == "border" else settings.check)("fill_color", colour)
        super().__init__(size, size, mode, fill)
