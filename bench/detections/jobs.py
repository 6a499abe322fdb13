"""Detectors' raw outputs to boxes, keypoints and masks in the frame. Most carry a job of `outputs` further.

Each way gives the boxes, the scores, the classes if there are several, and last any points or masks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

import restride as rs
from restride._timing import Run

from ..jobs import Array
from ..outputs import jobs
from ..outputs.jobs import Parts, corners, f32
from ..outputs.peers import apart, torch
from ..racing import Way
from . import peers
from .peers import BY_HAND, Back

USUAL = "usual code"
Call = tuple[str, Any, dict[str, Any]]  # a decoder's format, its outputs and its options


class FrameJob(jobs.OutputJob):
    frame, resize, tiles = (1080, 1920), rs.Resize(640, "opencv-linear", fit="pad"), None

    def call(self) -> Call:
        raise NotImplementedError

    def decoder(self) -> Run:
        format, outputs, options = self.call()
        decode = rs.BoxDecoder(format, self.resize, above=self.above, iou=self.iou, top=self.limit, **options)
        if self.tiles is None:
            return lambda: decode(outputs, self.frame)
        return lambda: decode(outputs, self.frame, tiles=self.tiles)

    def finish(self, found: Parts, back: Back) -> Parts:
        """From what the job of `outputs` gives."""
        return back(found[1]), found[0], *found[2:]

    def finished(self, name: str, run: Run) -> Iterator[Way]:
        back = (peers.back_by_restride if name == BY_HAND else peers.back_by_numpy)(self.resize, self.frame)
        yield name, lambda: self.finish(run(), back)

    def by_hand(self) -> Iterator[Way]:
        return self.finished(BY_HAND, self.ours)

    def ways(self) -> Iterator[Way]:
        for name, run in [*[(USUAL, self.usual)] * bool(torch or not self.usual_needs_torch), *self.peers()]:
            yield from self.finished(name, run)
        yield from self.by_hand()

    def close(self, got: Parts, want: rs.Detections) -> bool:
        """A peer may break ties in its own way, but most of its boxes, and their points or masks, must be the same."""
        sample = want[:: len(want) // 300 + 1]
        gaps = abs(got[0][:, None] - sample.boxes).max(2) + abs(got[1][:, None] - sample.scores)
        pairs = [(k, j) for j, k in enumerate(gaps.argmin(0)) if gaps[k, j] < 0.01]
        more = next((part for part in (sample.masks, sample.keypoints, sample.corners) if part is not None), None)
        return (
            abs(len(got[0]) - len(want)) <= len(want) / 20
            and len(pairs) >= 0.8 * len(sample)
            and (more is None or all(abs(f32(got[-1][k]) - more[j]).mean() < 0.002 for k, j in pairs))
        )


class Yolo(FrameJob, jobs.Yolo):
    def call(self) -> Call:
        return "yolov8", self.y, {"classes": self.classes, "normalized": bool(self.quant), "dequantize": self.quant}


class Heads(FrameJob, jobs.Heads):
    def call(self) -> Call:
        return "dfl", [head for _, classes, bins in self.heads for head in (bins, classes)], {"classes": 80}


class Yolox(FrameJob, jobs.Yolox):
    resize = rs.Resize(640, "opencv-linear", fit="pad", anchor="top-left")

    def call(self) -> Call:
        return "yolox", self.y, {"classes": 80}


class Scrfd(FrameJob, jobs.Scrfd):
    resize = Yolox.resize

    def call(self) -> Call:
        return "scrfd", [head[k] for k in (2, 3, 4) for head in self.heads], {"classes": 1, "keypoints": 5}

    def finish(self, found: Parts, back: Back) -> Parts:
        return back(found[1]), found[0], back(found[2].reshape(-1, 5, 2), False)


class Queries(FrameJob, jobs.Queries):
    resize, above, iou, limit = rs.Resize(640, "pillow12-bilinear"), 0, 1, 300
    to_corners = f32([[1, 0, 1, 0], [0, 1, 0, 1], [-0.5, 0, 0.5, 0], [0, -0.5, 0, 0.5]]) * 640

    def call(self) -> Call:
        return "rt-detr", [self.logits, self.boxes], {"classes": 80}

    def ours(self) -> Parts:
        logits, at = rs.find(self.logits, "NQC", top=self.limit or self.logits.size)
        return jobs.sigmoid(logits), at["C"], rs.take(self.boxes, "NQC->KC", at)

    def finish(self, found: Parts, back: Back) -> Parts:
        return back(found[2] @ self.to_corners), *found[:2]


class Masks(Yolo):
    """Each object's mask inside its box. The frame is a whole multiple of the prototypes, which favours the peers."""

    extra = 32

    def prepare(self, rng: np.random.Generator) -> None:
        super().prepare(rng)
        _, top, _, bottom = self.resize.place(self.frame)
        self.y[0, 1:4:2] *= (bottom - top) / 640
        self.y[0, 1] += top
        self.y[0, self.end :] = rng.normal(0, 0.5, (32, 8400))
        self.prototypes, self.border = jobs.smooth(rng, 32, (160, 160), 14)[None], top // 4
        self.zoom = self.frame[1] // 160
        self.writes = sum(mask.size for mask in self.decoder()().masks)
        self.reads += self.writes // self.zoom**2 * 128

    def call(self) -> Call:
        return "yolov8", [self.y, self.prototypes], {"classes": self.classes}

    def finished(self, name: str, run: Run) -> Iterator[Way]:
        def masked(make: Callable[..., list[Array]]) -> Parts:
            boxes, scores, classes, coefficients = unmasked()
            return boxes, scores, classes, make(self.prototypes[0], self.zoom, self.border, boxes, coefficients)

        ((_, unmasked),) = super().finished(name, run)
        enlarge = peers.enlarge_by_restride if name == BY_HAND else peers.enlarge_by_opencv
        in_windows = [partial(peers.masks_in_windows, mix, enlarge) for mix in peers.MIXES]
        for make in [peers.whole_masks] if name == USUAL else in_windows:
            yield name, partial(masked, make)


class Rotated(Yolo):
    """An aerial picture's rotated boxes, of 15 classes. Eight anchors see each object."""

    frame, resize = (2048, 2048), rs.Resize(1024, "opencv-linear", fit="pad")
    classes, extra, iou, anchors, objects, spread = 15, 1, 0.7, 21504, 125, 1024

    def prepare(self, rng: np.random.Generator) -> None:
        self.end, count = 4 + self.classes, 8 * self.objects
        highest = np.c_[[self.spread, self.spread, 80, 80, *[0.01] * self.classes, 1.5]]
        self.y = f32(rng.uniform(highest / 100, highest, (1, len(highest), self.anchors)))
        at = (rng.choice(self.anchors // 8, self.objects, replace=False)[:, None] * 8 + np.arange(8)).ravel()
        sizes = np.exp(rng.uniform(2.8, 4.4, (self.objects, 1))) * rng.uniform([1, 0.3], [1.3, 0.7], (self.objects, 2))
        centres, angles = rng.uniform(40, self.spread - 40, sizes.shape), rng.uniform(-0.7, 2.3, (self.objects, 1))
        boxes = np.hstack([centres, sizes, angles]).repeat(8, 0)
        noise = rng.normal(0, 0.05, boxes.shape) * np.c_[np.tile(boxes[:, 3:4], 4), np.ones(count)]
        labels = np.minimum(rng.geometric(0.5, self.objects) - 1, self.classes - 1).repeat(8)
        self.y[0, np.c_[[0, 1, 2, 3, -1]], at] = (boxes + noise).T
        self.y[0, 4 + labels, at] = rng.uniform(0.3, 0.9, count)
        self.reads = self.y[0, 4 : self.end].nbytes

    def call(self) -> Call:
        return "yolov8", self.y, {"classes": self.classes, "rotated": True}

    def candidates(self, scores: Array, labels: Array, rows: Array, rest: Array | None) -> Parts:
        return scores, rows[:, :4], labels, rest

    def suppressed(self, front: Run, every_pair: bool = False) -> Parts:
        return peers.rotated_nms(*front(), self.iou, self.limit, every_pair)

    def usual(self) -> Parts:
        return self.suppressed(self.usual_front, every_pair=True)

    def peers(self) -> Iterator[Way]:
        return ((library, partial(self.suppressed, front)) for library, front in self.fronts())

    def ours(self) -> Parts:
        return self.suppressed(self.our_front)

    def finish(self, found: Parts, back: Back) -> Parts:
        scores, points, labels = found
        low, high = np.minimum(points[:, :2], points[:, 2:]), np.maximum(points[:, :2], points[:, 2:])
        hulls = np.hstack([np.minimum(low[:, 0], low[:, 1]), np.maximum(high[:, 0], high[:, 1])])
        return back(hulls), scores, labels, back(points, False)


class Tiles(Yolo):
    """A large frame in tiles, for a model of ten classes. Eight anchors see each object's part in their tile."""

    frame, classes, objects, limit = (2160, 3840), 10, 150, None

    def prepare(self, rng: np.random.Generator) -> None:
        ys, xs = ([*range(0, side - 640, 512), side - 640] for side in self.frame)
        self.tiles, self.end = np.array([(x, y, x + 640, y + 640) for y in ys for x in xs]), 4 + self.classes
        starts = rng.uniform(0, np.subtract(self.frame[::-1], 200), (self.objects, 2))
        truth = np.hstack([starts, starts + rng.uniform(25, 200, starts.shape)])
        labels = np.minimum(rng.geometric(0.4, self.objects), self.classes) - 1
        self.y = rng.random((len(self.tiles), self.end, 8400), f32) * f32(
            np.c_[[640, 640, 60, 60, *[0.01] * self.classes]]
        )
        self.shifts = f32(np.tile(self.tiles[:, :2], 2))
        for y, boxes in zip(self.y, (truth - self.shifts[:, None]).clip(0, 640)):
            for number, k in enumerate(np.flatnonzero((boxes[:, 2:] - boxes[:, :2]).min(1) > 12)):
                at, seen = 200 * number + np.arange(8), boxes[k] + rng.normal(0, 0.7, (8, 4))
                y[:4, at] = np.hstack([(seen[:, :2] + seen[:, 2:]) / 2, seen[:, 2:] - seen[:, :2]]).T
                y[4 + labels[k], at] = rng.uniform(0.3, 0.9, 8)
        self.reads = self.y[:, 4:].nbytes

    def grouped(self, tile: Array, rows: Array) -> Parts:
        """Each tile's classes are classes of their own, so that one suppression serves all."""
        scores, boxes, labels, _ = self.decoded(rows)
        return scores, boxes, tile * self.classes + labels

    def usual_front(self) -> Parts:
        tile, anchor = (self.y[:, 4:].max(1) > self.above).nonzero()
        return self.grouped(tile, self.y[tile, :, anchor])

    def fronts(self) -> Iterator[Way]:
        def front(maxima: Callable[[Array], Array]) -> Parts:
            parts = [y.take((maxima(y[4:]) > self.above).nonzero()[0], 1) for y in self.y]
            return self.grouped(np.arange(len(parts)).repeat([part.shape[1] for part in parts]), np.hstack(parts).T)

        yield "NumPy", partial(front, lambda scores: scores.max(0))
        yield "OpenCV", partial(front, lambda scores: cv2.reduce(scores, 0, cv2.REDUCE_MAX)[0])
        yield "NumPy", self.usual_front

    def usual_nms(self, boxes: Array, scores: Array, groups: Array) -> Array:
        """Tile by tile."""
        sized = apart(boxes, groups % self.classes).astype(np.float64)
        sized[:, 2:] -= sized[:, :2]
        edges = groups.searchsorted(np.arange(len(self.y) + 1) * self.classes).tolist()
        keep = np.concatenate(
            [a + cv2.dnn.NMSBoxes(sized[a:b], scores[a:b], 0, self.iou) for a, b in zip(edges, edges[1:]) if a < b]
        )
        return keep[(-scores[keep]).argsort()]

    def peers(self) -> Iterator[Way]:
        yield from super().peers()
        for _, front in self.fronts():
            yield "OpenCV", lambda front=front: self.kept(front(), self.usual_nms)

    def our_front(self) -> Parts:
        scores, at = rs.find(self.y[:, 4:], "NCA", max_over="C", above=self.above)
        rows = rs.take(self.y[:, :4], "NCA->KC", at)
        return scores, corners(rows[:, :2], rows[:, 2:]), at["N"] * self.classes + at["C"]

    def finish(self, found: Parts, back: Back) -> Parts:
        tile, labels = np.divmod(found[2], self.classes)
        return peers.merge(found[1].clip(0, 640) + self.shifts[tile], found[0], labels)


JOBS = [
    Yolo("YOLOv8, float32"),
    Yolo("YOLOv8, int8", dtype="int8", quant=rs.Quant(1 / 240, -128)),
    Heads("an NPU's int8 heads, blocked", axes="NCHW16c", dtype="int8"),
    Yolox("YOLOX"),
    Scrfd("SCRFD"),
    Queries("RT-DETR's top 300", count=300),
    Masks("masks at 1080p"),
    Rotated("1,000 rotated boxes"),
    Tiles("32 tiles of 4K"),
]
