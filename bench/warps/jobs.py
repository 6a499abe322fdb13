"""The jobs of the warp race: crops of frames for the second model of a pipeline."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

import restride as rs

from ..frames.jobs import FULL_HD, HD, SIGNED, TO_RGB, UNIT, Crop, FrameJob, Size
from ..jobs import IMAGENET, Array

BORDERS = {"fill": cv2.BORDER_CONSTANT, "edge": cv2.BORDER_REPLICATE}
FILTERS = {"linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC}
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def opencv_warp(image: Array, matrix: Array, size: Size, filter: str, border: str, out: Array | None = None) -> Array:
    call = cv2.warpAffine if len(matrix) == 2 else cv2.warpPerspective
    return call(image, matrix, size[::-1], out, FILTERS[filter], BORDERS[border])


@dataclass(frozen=True, eq=False)
class WarpJob(FrameJob):
    matrices: Array | None = None  # (K, 2, 3) or (K, 3, 3), from the frame to the crops
    border: str = "fill"
    lines: tuple = ()  # text: each crop is warped to its size here, resized to the result's height, and padded

    __hash__, __eq__ = object.__hash__, object.__eq__

    @property
    def group(self) -> str:
        whole = math.prod(self.size) > 400_000
        return "text" if self.lines else "whole" if whole else super().group

    @property
    def sizes(self) -> tuple[Size, ...]:
        return self.lines or (self.size,) * len(self.matrices)

    @property
    def widths(self) -> list[int]:
        return [min(math.ceil(self.size[0] * w / h), self.size[1]) if self.lines else w for h, w in self.sizes]

    def expected(self, x: Array) -> Array:
        """By the OpenCV that is installed."""
        rgb = x if self.format == "rgb" else cv2.cvtColor(x, TO_RGB[self.format])
        batch = np.zeros((len(self.matrices), *self.size, 3), self.to)
        for image, matrix, size, width in zip(batch, self.matrices, self.sizes, self.widths):
            pixels = opencv_warp(rgb, matrix, size, self.filter, self.border)
            image[:, :width] = self.values(cv2.resize(pixels, (width, self.size[0])))
        return np.ascontiguousarray(batch.transpose(["NHWC".index(a) for a in self.axes]))

    def error(self, got: Array, want: Array) -> float:
        return self.levels_apart(got, want).sum() / (sum(self.widths) * self.size[0] * 3)

    def positions(self, k: int) -> Array:
        """Where the pixels of crop k lie in the frame: (height, width, 2)."""
        grid = np.stack(np.mgrid[: self.sizes[k][0], : self.sizes[k][1]][::-1], -1)
        return rs.Warp(self.matrices[k], self.sizes[k], "opencv4-linear").to_source(grid)

    def window(self, k: int) -> tuple[Crop, Array]:
        """The part of the frame that crop k needs, in even numbers; and its matrix from there."""
        points, limit = self.positions(k).reshape(-1, 2), self.frame[::-1]
        corners = points.min(0) - 2, points.max(0) + 5
        (left, top), (right, bottom) = (np.clip(corner, 0, limit).astype(int) // 2 * 2 for corner in corners)
        return (top, left, bottom - top, right - left), self.matrices[k] @ [[1, 0, left], [0, 1, top], [0, 0, 1]]

    def traffic(self) -> int:
        corners = np.concatenate([self.positions(k).reshape(-1, 2) for k in range(len(self.matrices))])
        x, y = (np.floor(corners).astype(np.int32)[:, None] + SQUARE).clip(0, np.array(self.frame[::-1]) - 1).T
        return self.bytes_moved([(y, x)], len(self.matrices))


def regions(
    count: int, frame: Size, heights: tuple, aspects: tuple, degrees: tuple, skew: float = 0, margin: float = 0.5
) -> Array:
    """A detector's corners, (count, 4, 2), clockwise from the top left. Under a margin of 0.5, some stick out."""
    rng, found = np.random.default_rng(count), []
    for height in np.geomspace(*heights, count):
        sides = np.array([height * rng.uniform(*aspects), height])
        turn = np.radians(rng.uniform(*degrees))
        corners = (SQUARE - 0.5) * sides + rng.uniform(-skew, skew, (4, 2)) * height
        corners = corners @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
        room = np.minimum(np.ptp(corners, axis=0) * margin, np.divide(frame[::-1], 2))
        found.append(corners + rng.uniform(room, frame[::-1] - room))
    return np.array(found)


def fitted(corners: Array, targets: Array, kind: str) -> Array:
    return rs.Warp.from_points(corners, targets, 1, "opencv4-linear", kind=kind).matrices


def crops(name: str, frame: Size, format: str, size: Size, corners: Array, kind: str, **options: object) -> WarpJob:
    return WarpJob(name, frame, format, size, matrices=fitted(corners, SQUARE * size[::-1], kind), **options)


def text(name: str, frame: Size, corners: Array) -> WarpJob:
    """PaddleOCR's recognizer."""
    sides = np.linalg.norm(corners - np.roll(corners, -1, 1), axis=2).reshape(-1, 2, 2).max(1).astype(int)
    lines, matrices = tuple((h, w) for w, h in sides.tolist()), fitted(corners, SQUARE * sides[:, None], "perspective")
    return WarpJob(
        name,
        frame,
        "bgr",
        (48, 320),
        matrices=matrices,
        filter="cubic",
        border="edge",
        lines=lines,
        divide=255.0,
        mean=0.5,
        std=0.5,
    )


BYTES = {"axes": "NHWC", "to": "uint8"}
FACE = regions(1, HD, (150, 150), (1, 1), (12, 12))
FACES = regions(16, FULL_HD, (60, 320), (1, 1), (-25, 25), margin=0.4)
PEOPLE = regions(6, FULL_HD, (180, 900), (0.75, 0.75), (0, 0), margin=0.3)
HAND = regions(1, HD, (330, 330), (1, 1), (55, 55))
PLATES = regions(4, FULL_HD, (24, 70), (3, 4.5), (-15, 15), 0.15)
ROAD = np.array([[(760, 560), (1160, 560), (2100, 1070), (-180, 1070)]])
HORIZON = regions(1, FULL_HD, (1080, 1080), (16 / 9, 16 / 9), (7, 7))

JOBS = [
    crops("a face, float32", HD, "bgr", (112, 112), FACE, "similarity", **SIGNED),
    crops("16 faces, float32", FULL_HD, "bgr", (112, 112), FACES, "similarity", **SIGNED),
    crops("6 poses, float32", FULL_HD, "bgr", (256, 192), PEOPLE, "similarity", **IMAGENET),
    crops("a hand, float32", HD, "rgb", (224, 224), HAND, "perspective", border="edge", axes="NHWC", **UNIT),
    crops("16 faces of NV12, float32", FULL_HD, "nv12", (112, 112), FACES, "similarity", **SIGNED),
    crops("4 number plates of NV12, uint8", FULL_HD, "nv12", (48, 168), PLATES, "perspective", **BYTES),
    text("24 lines of text, cubic", FULL_HD, regions(24, FULL_HD, (18, 60), (2, 9), (-8, 8), 0.04)),
    crops("a road from above, float32", FULL_HD, "bgr", (640, 640), ROAD, "perspective", **UNIT),
    crops("a 1080p frame rotated, uint8", FULL_HD, "rgb", FULL_HD, HORIZON, "similarity", **BYTES),
]
