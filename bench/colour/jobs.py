"""The jobs of the colour race: frames that are written for an encoder, and gray inputs. YUV is limited-range BT.601."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ..frames.jobs import SIGNED, TO_RGB, TOLERANCE, UNIT, FrameJob, photograph
from ..frames.peers import cut
from ..jobs import Array

FULL_HD = (1080, 1920)
RED, BLUE = 0.299, 0.114  # their shares of the luma
STRETCHED = np.rint((np.arange(256) - 16) * 255 / 219).clip(0, 255).astype(np.uint8)  # gray="luma", of each Y


def stored_planes(frame: Array, format: str) -> list[Array]:
    """Y, and then U and V, or their pairs."""
    h, w = len(frame) * 2 // 3, frame.shape[1]
    return [frame[:h], *frame[h:].reshape((1, h // 2, w // 2, 2) if format == "nv12" else (2, h // 2, w // 2))]


def samples(frame: Array, format: str) -> list[Array]:
    y, *chroma = stored_planes(frame, format)
    return [y, *(chroma[0].transpose(2, 0, 1) if format == "nv12" else chroma)]


def real_samples(rgb: Array) -> list[Array]:
    """The standard's Y, U and V in 4:2:0, unrounded."""
    rgb = rgb.astype(np.float32)
    halved = cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    luma = np.array([RED, 1 - RED - BLUE, BLUE])
    u, v = ((np.eye(3)[k] - luma) / (1 - luma[k]) * 112 / 255 for k in (2, 0))
    weighed = ((rgb, luma * 219 / 255, 16), (halved, u, 128), (halved, v, 128))
    return [cv2.transform(pixels, np.append(weights, offset)[None]) for pixels, weights, offset in weighed]


@dataclass(frozen=True)
class ColourJob(FrameJob):
    """`format` may also be "float", for RGB planes from 0 to 1."""

    target: str = "gray"  # or the format of the frame that is written

    @property
    def group(self) -> str:
        return "gray" if self.target == "gray" else "write"

    def input(self) -> Array:
        if self.format == "float":
            return photograph(*self.frame).transpose(2, 0, 1)[None].astype(np.float32, order="C") / 255
        return super().input()

    def output(self) -> Array:
        h, w = self.size
        return np.zeros((1, 1, h, w), self.to) if self.target == "gray" else np.zeros((h * 3 // 2, w), np.uint8)

    def expected(self, x: Array) -> Array:
        """The samples in the order of the result's planes, in levels of 255."""
        if self.target == "gray":
            part = cut(x, self.crops[0])
            gray = cv2.cvtColor(part, cv2.COLOR_BGR2GRAY) if self.format == "bgr" else STRETCHED[part]
            planes = [cv2.resize(gray, self.size[::-1])]
        elif self.format == "i420":
            planes = samples(x, "i420")
        elif self.format == "float":
            planes = real_samples(np.rint(x[0].transpose(1, 2, 0) * 255))
        else:
            planes = real_samples(cv2.resize(cv2.cvtColor(x, TO_RGB[self.format]), self.size[::-1]))
        return np.concatenate(planes, axis=None, dtype=np.float32)

    def errors(self, got: Array, want: Array) -> list[Array]:
        """Of each sample of each plane, in levels of 255."""
        planes = [(got * self.std + self.mean) * self.divide] if self.target == "gray" else samples(got, self.target)
        wanted = np.split(want, np.cumsum([plane.size for plane in planes]))
        return [np.abs(plane.ravel() - real) for plane, real in zip(planes, wanted)]

    def close(self, got: Array, want: Array) -> bool:
        return all(errors.mean() <= TOLERANCE for errors in self.errors(got, want))

    def traffic(self) -> int:
        h, w = self.crops[0][2:]
        depth = {"float": 12, "bgr": 3}.get(self.format, 1 if self.target == "gray" else 1.5)
        return math.ceil(min(h, 2 * self.size[0]) * w * depth) + self.output().nbytes


JOBS = [
    ColourJob("float32 planes to 1080p NV12", FULL_HD, "float", FULL_HD, target="nv12"),
    ColourJob("1080p BGR to I420", FULL_HD, "bgr", FULL_HD, target="i420"),
    ColourJob("1080p NV12 to half its size", FULL_HD, "nv12", (540, 960), target="nv12"),
    ColourJob("1080p I420 to NV12", FULL_HD, "i420", FULL_HD, target="nv12"),
    ColourJob(
        "a BGR line of text to gray float32", FULL_HD, "bgr", (48, 320), regions=((611, 803, 29, 197),), **SIGNED
    ),
    ColourJob("1080p luma to 224, float32", FULL_HD, "nv12", (224, 224), **UNIT),
]
