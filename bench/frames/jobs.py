"""The jobs of the frame race: camera frames and photographs on their way into real models."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from PIL import Image

from ..jobs import IMAGENET, Array, ArrayJob

Size = tuple[int, int]
Crop = tuple[int, int, int, int]
Window = tuple[slice, slice]

UNIT = {"divide": 255.0}
SIGNED = {"mean": 127.5, "std": 127.5}
TO_RGB = {
    "bgr": cv2.COLOR_BGR2RGB,
    "nv12": cv2.COLOR_YUV2RGB_NV12,
    "i420": cv2.COLOR_YUV2RGB_I420,
    "yuyv": cv2.COLOR_YUV2RGB_YUYV,
}
PILLOW = {"bilinear": Image.BILINEAR, "bicubic": Image.BICUBIC}
TOLERANCE = 0.7  # the most that a peer's FrameJob.error may be; it shuts out nearest-neighbour sampling


@cache
def photograph(height: int, width: int) -> Array:
    """An RGB picture with shading at every scale, colour at the coarse ones, and a sensor's grain.

    It is slow to make under emulation, so jobs share it, and none may write to it.
    """
    rng = np.random.default_rng(7)

    def layer(cell: int, channels: int) -> Array:
        noise = rng.standard_normal((height // cell + 2, width // cell + 2, channels), dtype=np.float32)
        return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC).reshape(height, width, channels)

    light = 120 + 35 * layer(256, 1) + 16 * layer(64, 1) + 7 * layer(16, 1) + 3 * layer(4, 1) + 2 * layer(1, 1)
    return np.clip(light + 18 * layer(192, 3) + 4 * layer(48, 3), 0, 255).astype(np.uint8)


def boxes(count: int, frame: Size, heights: Size, aspect: float) -> tuple[Crop, ...]:
    """A detector's boxes: (top, left, height, width), of differing sizes."""
    rng = np.random.default_rng(count)
    sizes = [(int(h), int(h * aspect * rng.uniform(0.8, 1.25))) for h in rng.integers(*heights, count)]
    return tuple((int(rng.integers(frame[0] - h)), int(rng.integers(frame[1] - w)), h, w) for h, w in sizes)


@dataclass(frozen=True)
class FrameJob(ArrayJob):
    name: str
    frame: tuple  # (height, width), as every size here
    format: str  # "rgb", or a key of TO_RGB; YUV is BT.601 in the limited range
    size: tuple  # of the result, which is RGB
    axes: str = "NCHW"
    to: str = "float32"
    regions: tuple = ()  # (top, left, height, width) for each image of the batch; else the whole frame
    filter: str = "linear"  # cv2's INTER_LINEAR, or a key of PILLOW
    letterbox: int | None = None  # keep the aspect, centre, and surround with this level
    edge: int | None = None  # bring the shorter edge to this, then cut out the centre
    divide: float = 1.0
    mean: object = 0.0
    std: object = 1.0
    quant: tuple | None = None  # (scale, zero point)

    @property
    def group(self) -> str:
        return "photo" if self.filter in PILLOW else "packed" if self.format in ("rgb", "bgr") else "yuv"

    @property
    def crops(self) -> tuple[Crop, ...]:
        return self.regions or ((0, 0, *self.frame),)

    def placement(self, crop: Crop) -> tuple[Size, Window, Window]:
        """The size that `crop` is resized to, the window of that which is kept, and its place in the result."""
        h, w = crop[2:]
        whole = np.s_[0 : self.size[0], 0 : self.size[1]]
        if self.edge:
            scaled = self.edge * h // min(h, w), self.edge * w // min(h, w)
            corner = [round((s - n) / 2) for s, n in zip(scaled, self.size)]
            return scaled, tuple(slice(c, c + n) for c, n in zip(corner, self.size)), whole
        if self.letterbox is None:
            return self.size, whole, whole
        ratio = min(self.size[0] / h, self.size[1] / w)
        scaled = round(h * ratio), round(w * ratio)
        place = tuple(slice((n - s) // 2, (n - s) // 2 + s) for s, n in zip(scaled, self.size))
        return scaled, np.s_[0 : scaled[0], 0 : scaled[1]], place

    def input(self) -> Array:
        rgb = photograph(*self.frame)
        if self.format in ("rgb", "bgr"):
            return rgb if self.format == "rgb" else cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        if self.format == "yuyv":
            return cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YUYV)
        x = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
        if self.format == "nv12":
            chroma = x[self.frame[0] :]
            chroma[...] = chroma.reshape(2, -1).T.reshape(chroma.shape)
        return x

    def expected(self, x: Array) -> Array:
        rgb = x if self.format == "rgb" else cv2.cvtColor(x, TO_RGB[self.format])
        batch = np.full((len(self.crops), *self.size, 3), self.letterbox or 0, np.uint8)
        for image, crop in zip(batch, self.crops):
            (top, left, h, w), (scaled, window, place) = crop, self.placement(crop)
            part = rgb[top : top + h, left : left + w]
            if self.filter in PILLOW:
                image[place] = np.asarray(Image.fromarray(part).resize(scaled[::-1], PILLOW[self.filter]))[window]
            else:
                image[place] = cv2.resize(part, scaled[::-1], interpolation=cv2.INTER_LINEAR)[window]
        return np.ascontiguousarray(self.values(batch).transpose(["NHWC".index(a) for a in self.axes]))

    def levels_apart(self, got: Array, want: Array) -> Array:
        """The error of each element in levels of 255, in NHWC order."""
        level = np.abs(self.values(np.full(3, 192)).astype(float) - self.values(np.full(3, 64))) / 128
        return np.abs(got.astype(np.float32) - want).transpose([self.axes.index(a) for a in "NHWC"]) / level

    def error(self, got: Array, want: Array) -> float:
        """The mean of that, counted against the picture's area so that a border cannot dilute it."""
        error = self.levels_apart(got, want)
        return error.sum() / sum(error[0][self.placement(crop)[2]].size for crop in self.crops)

    def close(self, got: Array, want: Array) -> bool:
        return self.error(got, want) <= TOLERANCE

    def sampled(self, length: int, scaled: int, window: slice) -> Array:
        """The source indices along one axis that have a weight in the result."""
        scale = length / scaled
        centres = (np.arange(window.start, window.stop) + 0.5) * scale - 0.5
        reach = max(scale, 1) * (1 + (self.filter == "bicubic")) if self.filter in PILLOW else 1
        near = np.abs(np.arange(length)[:, None] - centres.clip(0, length - 1)) < reach - 1e-4
        return np.flatnonzero(near.any(axis=1))

    def traffic(self) -> int:
        taps = []
        for crop in self.crops:
            scaled, window, _ = self.placement(crop)
            taps.append(np.ix_(*(crop[k] + self.sampled(crop[2 + k], scaled[k], window[k]) for k in (0, 1))))
        return self.bytes_moved(taps, len(self.crops))

    def bytes_moved(self, taps: list[tuple[Array, Array]], images: int) -> int:
        """Those in the source's cache lines that hold these rows and columns, plus those written."""
        height, width = self.frame
        lines = np.zeros(height * width * 3 // 64 + 1, bool)
        for y, x in taps:
            luma, chroma = y * width + x, y // 2 * (width // 2) + x // 2
            offsets = {
                "nv12": (luma, height * width + 2 * chroma),
                "yuyv": (2 * luma,),
                "i420": (luma, height * width + chroma, height * width * 5 // 4 + chroma),
            }
            for offset in offsets.get(self.format) or (3 * luma, 3 * luma + 2):
                lines[offset // 64] = True
        return int(lines.sum()) * 64 + images * self.size[0] * self.size[1] * 3 * np.dtype(self.to).itemsize


HD, FULL_HD = (720, 1280), (1080, 1920)
YOLO = {"size": (640, 640), "letterbox": 114}
CENTRE = dict(size=(224, 224), edge=256, **IMAGENET)

JOBS = [
    # A star marks a whole ratio. Cameras do give those, but they are easy: 3 picks one pixel, and 2 and 6 average four.
    FrameJob("1080p BGR to YOLO, float32 *", FULL_HD, "bgr", **YOLO, **UNIT),
    FrameJob("720p BGR to YOLO, float32 *", HD, "bgr", **YOLO, **UNIT),
    FrameJob("4K BGR to YOLO, uint8 *", (2160, 3840), "bgr", **YOLO, axes="NHWC", to="uint8"),
    FrameJob("3 MP BGR to YOLO, float32", (1296, 2304), "bgr", **YOLO, **UNIT),
    FrameJob("a line of text, float32", FULL_HD, "bgr", (48, 320), regions=((611, 803, 29, 197),), **SIGNED),
    FrameJob("a face, float32", HD, "bgr", (112, 112), regions=((201, 533, 87, 74),), **SIGNED),
    FrameJob("32 people, float32", FULL_HD, "bgr", (128, 64), regions=boxes(32, FULL_HD, (60, 420), 0.4), **IMAGENET),
    FrameJob(
        "1080p NV12 to YOLO, int8 *", FULL_HD, "nv12", **YOLO, axes="NHWC", to="int8", **UNIT, quant=(1 / 255, -128)
    ),
    FrameJob("1080p NV12 to YOLO, float32 *", FULL_HD, "nv12", **YOLO, **UNIT),
    FrameJob("4 MP NV12 to YOLO, float16", (1520, 2688), "nv12", **YOLO, to="float16", **UNIT),
    FrameJob("a region of I420, uint8", FULL_HD, "i420", (320, 320), "NHWC", "uint8", regions=((212, 900, 564, 564),)),
    FrameJob("720p YUYV to SSD, uint8", HD, "yuyv", (300, 300), "NHWC", "uint8"),
    FrameJob("1080p NV12 to RGB", FULL_HD, "nv12", FULL_HD, "NHWC", "uint8"),
    FrameJob("a small photograph, bilinear", (375, 500), "rgb", filter="bilinear", **CENTRE),
    FrameJob("a 12 MP photograph, bicubic", (3024, 4032), "rgb", filter="bicubic", **CENTRE),
]
