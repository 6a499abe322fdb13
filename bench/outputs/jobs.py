"""Whole jobs from a model's raw output to its answer, on seeded data that is shaped like a real model's.

A job has `usual()`, written as its best-known project does it; `peers()`, which yields (library, run);
`ours()`; and `reads` and `writes`, the bytes that no way can avoid.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Callable

import cv2
import numpy as np

import restride as rs
from restride._timing import Run

from ..jobs import Job
from ..racing import Way
from ..timing import best_times
from . import peers
from .peers import Suppress, torch

f32 = np.float32
Parts = Sequence[Any]  # arrays, of which some may be None


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def grid(size: int = 640, repeat: int = 1) -> Parts:
    """The column, row and stride of every anchor of a detector's three heads."""
    cells = [(np.indices((size // s,) * 2)[::-1].reshape(2, -1).T.repeat(repeat, 0), s) for s in (8, 16, 32)]
    return np.vstack([c for c, _ in cells]).astype(f32), np.vstack([np.full((len(c), 1), s, f32) for c, s in cells])


def scene(rng: np.random.Generator, objects: int, classes: int, repeat: int = 1) -> Parts:
    """Each anchor's box and class scores: a dozen anchors see each object, and the rest score almost nothing."""
    cell, stride = grid(repeat=repeat)
    centre = (cell + 0.5) * stride
    boxes = np.hstack(
        [centre - rng.uniform(1, 6, cell.shape) * stride, centre + rng.uniform(1, 6, cell.shape) * stride]
    )
    scores = sigmoid(rng.standard_normal((len(cell), classes), f32) * 1.5 - 11)
    for _ in range(objects):
        size = np.exp(rng.uniform(3.4, 5.4)) * rng.uniform(0.7, 1.3, 2)
        middle, label = rng.uniform(size / 2, 640 - size / 2), min(rng.geometric(0.3) - 1, classes - 1) * 7 % classes
        level = 8 if size.max() < 80 else 16 if size.max() < 160 else 32
        near = np.argsort(np.hypot(*(centre - middle).T) + 1e4 * (stride[:, 0] != level), kind="stable")[:14]
        boxes[near] = np.r_[middle - size / 2, middle + size / 2] + rng.normal(0, 0.03, (14, 4)) * np.tile(size, 2)
        scores[near, rng.integers(classes)] = rng.uniform(0, 0.3, 14)
        scores[near, label] = rng.uniform(0.5, 0.95) * np.r_[rng.uniform(0.8, 1, 10), rng.uniform(0.05, 0.6, 4)]
    return boxes.astype(f32), scores


def smooth(rng: np.random.Generator, count: int, size: Sequence[int], cells: int) -> np.ndarray:
    return np.stack(
        [
            cv2.resize(rng.standard_normal((cells, cells), f32), size[::-1], interpolation=cv2.INTER_CUBIC)
            for _ in range(count)
        ]
    )


def stored(real: np.ndarray, dtype: str, quant: rs.Quant | None) -> np.ndarray:
    return real.astype(dtype) if quant is None else quant.quantize(real, dtype)


def real(x: np.ndarray, quant: rs.Quant | None) -> np.ndarray:
    return x.astype(f32, copy=False) if quant is None else (x.astype(f32) - f32(quant.zero_point)) * f32(quant.scale)


def level(threshold: float, dtype: str, quant: rs.Quant | None) -> np.generic:
    """The largest stored value that does not pass the threshold."""
    if quant is None:
        return f32(threshold)
    values = np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1).astype(dtype)
    return values[real(values, quant) <= f32(threshold)][-1]


def corners(centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    half = size / 2
    return np.concatenate([centre - half, centre + half], 1)


class OutputJob(Job):
    """`prepare` makes the data from the options, so that only the jobs that run take memory."""

    writes = 0
    usual_needs_torch = False

    def __init__(self, name: str, **options: Any) -> None:
        self.name = name
        vars(self).update(options)

    def close(self, got: Parts, want: Parts) -> bool:
        """Whether a peer's answer will do: it may break ties in its own way, so only the scores must agree."""
        return np.allclose(np.ravel(got[0]), np.ravel(want[0]), atol=1e-5)


class Detector(OutputJob):
    """`fronts` and `our_front` give the candidates' scores, boxes, classes or None, and anything else to keep."""

    group, above, iou, objects, limit = "detect", 0.25, 0.45, 12, 300

    def kept(self, found: Parts, suppress: Suppress) -> Parts:
        keep = suppress(found[1], found[0], found[2])[: self.limit]
        return [part[keep] for part in found if part is not None]

    def ours(self) -> Parts:
        return self.kept(self.our_front(), lambda b, s, c: rs.nms(b, s, iou=self.iou, classes=c, top=self.limit))

    def usual(self) -> Parts:
        return self.kept(self.usual_front(), self.usual_nms)

    def usual_nms(self, boxes: np.ndarray, scores: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
        return peers.class_by_class(lambda b, s, c: peers.looped_nms(b, s, self.iou))(boxes, scores, classes)

    def peers(self) -> Iterator[Way]:
        """Each library's quickest front and suppression, with NumPy's front if it has none; then the best of all."""
        fronts = list(self.fronts())
        scores, boxes, classes = fronts[0][1]()[:3]
        backs = peers.suppressors(self.iou, len(scores))
        times = best_times(
            [(way, way[1]) for way in fronts] + [(way, lambda f=way[1]: f(boxes, scores, classes)) for way in backs], 3
        )

        def quickest(ways: Iterable[Way], *libraries: str) -> Any:
            return min((way for way in ways if way[0] in libraries), key=times.get, default=(0, None))[1]

        for library in peers.PEERS:
            allowed = peers.PEERS if library == "mixed" else [library]
            front, back = quickest(fronts, *allowed), quickest(backs, *allowed)
            if front or back:
                front, back = front or quickest(fronts, "NumPy"), back or quickest(backs, "NumPy")
                yield library, lambda front=front, back=back: self.kept(front(), back)

    def close(self, got: Parts, want: Parts) -> bool:
        """Another order among equal scores can change which boxes stay."""
        return abs(len(got[0]) - len(want[0])) <= len(want[0]) / 10 and np.allclose(
            got[1].mean(0), want[1].mean(0), rtol=0.1
        )


class Yolo(Detector):
    """Ultralytics' export, (1, 4 + classes + extra, 8400). The usual code is Frigate's kind."""

    classes, extra, dtype, quant = 80, 0, "float32", None

    def prepare(self, rng: np.random.Generator) -> None:
        boxes, scores = scene(rng, self.objects, self.classes)
        sized = np.hstack([(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]]) / (640 if self.quant else 1)
        rows = np.hstack([sized, scores, rng.uniform(0, 640, (len(boxes), self.extra))])
        self.y, self.end = stored(np.ascontiguousarray(rows.T[None], f32), self.dtype, self.quant), 4 + self.classes
        self.reads = self.y[0, 4 : self.end].nbytes

    def candidates(self, scores: np.ndarray, labels: np.ndarray, rows: np.ndarray, rest: np.ndarray | None) -> Parts:
        boxes = corners(rows[:, :2], rows[:, 2:4])
        return scores, boxes * 640 if self.quant else boxes, labels if self.classes > 1 else None, rest

    def decoded(self, rows: np.ndarray) -> Parts:
        scores = rows[:, 4 : self.end]
        return self.candidates(scores.max(1), scores.argmax(1), rows, rows[:, self.end :] if self.extra else None)

    def usual_front(self) -> Parts:
        rows = real(self.y[0], self.quant).T
        return self.decoded(rows[rows[:, 4 : self.end].max(1) > self.above])

    def usual_nms(self, boxes: np.ndarray, scores: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
        return peers.opencv_nms(boxes, scores, classes, self.iou)

    def fronts(self) -> Iterator[Way]:
        y, threshold = self.y[0], level(self.above, self.dtype, self.quant)
        for library, best in peers.maxima(y[4 : self.end]):
            yield (
                library,
                lambda best=best: self.decoded(real(y.take((best() > threshold).nonzero()[0], 1), self.quant).T),
            )

    def our_front(self) -> Parts:
        y, quant = self.y, self.quant
        scores, at = rs.find(y[:, 4 : self.end], "NCA", max_over="C", above=self.above, dequantize=quant)
        rest = rs.take(y[:, self.end :], "NCA->KC", at, dequantize=quant) if self.extra else None
        return self.candidates(scores, at["C"], rs.take(y[:, :4], "NCA->CK", at, dequantize=quant).T, rest)


class Heads(Detector):
    """An NPU's 8-bit class and box heads for each stride, with 16 bins for each side of a box.

    The usual code is rknn_model_zoo's kind. It starts from float32 NCHW, which the vendor's runtime makes untimed.
    """

    bins = np.arange(16, dtype=f32)
    usual_needs_torch = True

    def prepare(self, rng: np.random.Generator) -> None:
        boxes, scores = scene(rng, self.objects, 80)
        cell, stride = grid()
        sides = np.hstack([cell + 0.5 - boxes[:, :2] / stride, boxes[:, 2:] / stride - cell - 0.5])
        logits = np.maximum(8 - 2 * (self.bins - sides[..., None]) ** 2, -4).reshape(-1, 64)
        low = np.iinfo(self.dtype).min
        self.quants, self.heads, self.floats = (rs.Quant(1 / 255, low), rs.Quant(0.08, low + 90)), [], []
        for s in 8, 16, 32:
            pair = []
            for values, quant in zip((scores, logits), self.quants):
                image = values[stride[:, 0] == s].reshape(1, 640 // s, 640 // s, -1)
                shape = [image.shape["NHWC".index(a)] for a in self.axes[:4]]
                pair.append(rs.Tensor.zeros(rs.Layout(shape, self.dtype, self.axes), quant=quant))
                rs.convert(image, "NHWC", out=pair[-1])
            self.heads.append((s, *pair))
            self.floats.append((s, *(rs.convert(t, "->NCHW") for t in pair)))
        self.reads = scores.size

    def decoded(self, parts: list[Parts]) -> Parts:
        """From each stride's scores, classes, columns, rows and bins."""
        scores, labels, x, y, logits = map(np.concatenate, zip(*parts))
        stride = np.repeat(f32([8, 16, 32]), [len(part[0]) for part in parts])[:, None]
        weights = np.exp(logits).reshape(-1, 16)
        sides = (weights @ self.bins / (weights @ np.ones(16, f32))).reshape(-1, 4) * f32([-1, -1, 1, 1])
        return scores, (np.array([x, y, x, y], f32).T + 0.5 + sides) * stride, labels

    def usual_front(self) -> Parts:
        boxes, scores = [], []
        for stride, classes, bins in self.floats:
            weights = torch.tensor(bins).reshape(4, 16, *bins.shape[2:]).softmax(1)
            sides = (weights * torch.arange(16.0).reshape(16, 1, 1)).sum(1).numpy()
            centre = np.indices(bins.shape[2:])[::-1] + 0.5
            boxes.append(
                (np.concatenate([centre - sides[:2], centre + sides[2:]]) * stride).transpose(1, 2, 0).reshape(-1, 4)
            )
            scores.append(classes[0].transpose(1, 2, 0).reshape(-1, 80))
        boxes, scores = np.concatenate(boxes), np.concatenate(scores)
        best, labels = scores.max(1), scores.argmax(1)
        passed = best > self.above
        return best[passed], boxes[passed], labels[passed]

    def fronts(self) -> Iterator[Way]:
        threshold = level(self.above, self.dtype, self.quants[0])
        block = 16 if self.axes.endswith("c") else None

        def view(head: Any, stride: int, channels: int) -> np.ndarray:
            return np.asarray(head.raw).view(self.dtype).reshape(-1, (640 // stride) ** 2, block or channels)

        def rows(head: Any, cells: np.ndarray) -> np.ndarray:
            return head.take(cells, 1).transpose(1, 0, 2).reshape(len(cells), head.shape[0] * head.shape[2])

        raw = [(640 // s, view(classes, s, 80), view(bins, s, 64)) for s, classes, bins in self.heads]

        def front(searches: list[Run]) -> Parts:
            parts = []
            for (side, classes, bins), search in zip(raw, searches):
                cells = np.bincount((search() > threshold).ravel().nonzero()[0] // classes.shape[2]).nonzero()[0]
                scores, (y, x) = rows(classes, cells), np.divmod(cells, side)
                parts.append(
                    (
                        real(scores.max(1), self.quants[0]),
                        scores.argmax(1),
                        x,
                        y,
                        real(rows(bins, cells), self.quants[1]),
                    )
                )
            return self.decoded(parts)

        if block:
            for ways in zip(*(peers.maxima(classes.reshape(len(classes), -1)) for _, classes, _ in raw)):
                yield ways[0][0], partial(front, [way for _, way in ways])
        else:
            yield "NumPy", partial(front, [lambda head=head: head[1] for head in raw])

    def our_front(self) -> Parts:
        parts = []
        for _, classes, bins in self.heads:
            scores, at = rs.find(classes, max_over="C", above=self.above)
            parts.append((scores, at["C"], at["W"], at["H"], rs.take(bins, "->KC", at)))
        return self.decoded(parts)


class Yolox(Detector):
    """(1, 8400, 85): a box relative to its cell, objectness and classes. The usual code is YOLOX's ONNX demo."""

    def prepare(self, rng: np.random.Generator) -> None:
        boxes, scores = scene(rng, self.objects, 80)
        self.cell, self.stride = grid()
        objectness = np.sqrt(scores.max(1, keepdims=True)) * np.where(scores.max(1, keepdims=True) > 0.01, 1, f32(0.01))
        classes = np.minimum(scores / objectness, 1)
        centre, size = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
        self.y = np.hstack([centre / self.stride - self.cell, np.log(size / self.stride), objectness, classes])[None]
        self.reads = 64 * len(boxes)

    def boxes(self, rows: np.ndarray, anchors: Any) -> np.ndarray:
        stride = self.stride[anchors]
        return corners((rows[:, :2] + self.cell[anchors]) * stride, np.exp(rows[:, 2:4]) * stride)

    def usual_front(self) -> Parts:
        rows = self.y[0]
        boxes, scores = self.boxes(rows, ...), rows[:, 4:5] * rows[:, 5:]
        labels = scores.argmax(1)
        best = scores[np.arange(len(labels)), labels]
        passed = best > self.above
        return best[passed], boxes[passed], labels[passed]

    def fronts(self) -> Iterator[Way]:
        def front() -> Parts:
            anchors = (self.y[0, :, 4] > self.above).nonzero()[0]
            rows = self.y[0].take(anchors, 0)
            labels = rows[:, 5:].argmax(1)
            scores = rows[np.arange(len(rows)), labels + 5] * rows[:, 4]
            passed = (scores > self.above).nonzero()[0]
            return scores[passed], self.boxes(rows[passed, :4], anchors[passed]), labels[passed]

        yield "NumPy", front

    def our_front(self) -> Parts:
        objectness, at = rs.find(self.y[..., 4], "NA", above=self.above)
        rows = rs.take(self.y, "NAC->KC", at)
        scores, hit = rs.find(rows[:, 5:] * objectness[:, None], "KC", max_over="C", above=self.above)
        return scores, self.boxes(rows[hit["K"], :4], at["A"][hit["K"]]), hit["C"]


class Scrfd(Detector):
    """Scores, distances to the sides and five landmarks for each stride. The usual code is InsightFace's kind."""

    above, iou = 0.5, 0.4

    def prepare(self, rng: np.random.Generator) -> None:
        boxes, scores = scene(rng, self.objects, 1, repeat=2)
        cell, stride = grid(repeat=2)
        sides = np.hstack([cell - boxes[:, :2] / stride, boxes[:, 2:] / stride - cell])
        marks = rng.standard_normal((len(cell), 10), f32)
        self.heads = [
            (s, *(part[stride[:, 0] == s] for part in (cell * stride, scores, sides, marks))) for s in (8, 16, 32)
        ]
        self.reads = scores.nbytes

    def decoded(self, parts: list[Parts]) -> Parts:
        scores, centre, sides, marks = map(np.concatenate, zip(*parts))
        boxes = np.concatenate([centre - sides[:, :2], centre + sides[:, 2:]], 1)
        return scores, boxes, None, centre[:, None] + marks.reshape(-1, 5, 2)

    def usual_front(self) -> Parts:
        parts = []
        for stride, centre, scores, sides, marks in self.heads:
            sides, marks, passed = sides * stride, marks * stride, np.where(scores > self.above)[0]
            boxes = np.stack(
                [centre[:, i % 2] + sides[:, i] if i > 1 else centre[:, i] - sides[:, i] for i in range(4)], 1
            )
            marks = np.stack([centre[:, i % 2] + marks[:, i] for i in range(10)], 1)
            parts.append((scores[passed, 0], boxes[passed], marks[passed]))
        scores, boxes, marks = map(np.concatenate, zip(*parts))
        return scores, boxes, None, marks

    def front(self, search: Callable[[np.ndarray], Parts]) -> Parts:
        parts = []
        for stride, centre, scores, sides, marks in self.heads:
            best, at = search(scores[:, 0])
            parts.append((best, centre.take(at, 0), sides.take(at, 0) * stride, marks.take(at, 0) * stride))
        return self.decoded(parts)

    def fronts(self) -> Iterator[Way]:
        def search(scores: np.ndarray) -> Parts:
            at = (scores > self.above).nonzero()[0]
            return scores[at], at

        yield "NumPy", lambda: self.front(search)

    def our_front(self) -> Parts:
        def search(scores: np.ndarray) -> Parts:
            best, at = rs.find(scores, "A", above=self.above)
            return best, at["A"]

        return self.front(search)


class Crowd(Detector):
    """Suppression alone, of the thousands of candidates that a low threshold or a tiled picture leaves."""

    limit = None

    def prepare(self, rng: np.random.Generator) -> None:
        size = np.exp(rng.uniform(2.7, 4.8, (self.objects, 1))) * rng.uniform(0.6, 1.4, (self.objects, 2))
        centre, owner = rng.uniform(100, 1180, size.shape), rng.integers(self.objects, size=self.count)
        boxes = corners(centre, size)[owner] + rng.normal(0, 0.06, (self.count, 4)) * np.tile(size[owner], 2)
        labels = np.minimum(rng.geometric(0.15, self.objects) - 1, self.classes - 1)[owner]
        self.found = (
            rng.uniform(0.03, 1, self.count).astype(f32) ** 2,
            boxes.astype(f32),
            labels if self.classes > 1 else None,
        )
        self.reads = sum(part.nbytes for part in self.found if part is not None)

    def usual_front(self) -> Parts:
        return self.found

    def fronts(self) -> Iterator[Way]:
        yield "NumPy", self.usual_front

    def our_front(self) -> Parts:
        return self.found


class Queries(OutputJob):
    """A head without suppression: the 300 best of all (query, class) logits. The usual code is RT-DETR's kind."""

    group = "detect"
    usual_needs_torch = True

    def prepare(self, rng: np.random.Generator) -> None:
        self.logits = rng.standard_normal((1, self.count, 80), f32) * 0.8 + rng.normal(
            -5.5, 0.7, (self.count, 1)
        ).astype(f32)
        self.logits[0, rng.integers(self.count, size=15), rng.integers(80, size=15)] = rng.uniform(0, 3, 15)
        self.boxes, self.reads = rng.uniform(0.1, 0.6, (1, self.count, 4)).astype(f32), self.logits.nbytes

    def usual(self) -> Parts:
        scores, index = torch.from_numpy(self.logits).sigmoid().flatten().topk(300)
        return scores.numpy(), (index % 80).numpy(), torch.from_numpy(self.boxes)[0, index // 80].numpy()

    def peers(self) -> Iterator[Way]:
        flat = self.logits.ravel()

        def finish(index: np.ndarray) -> Parts:
            query, labels = np.divmod(index, 80)
            return sigmoid(flat[index]), labels, self.boxes[0].take(query, 0)

        return ((library, lambda best=best: finish(best())) for library, best in peers.largest(flat, 300))

    def ours(self) -> Parts:
        logits, at = rs.find(self.logits, "NQC", top=300)
        return sigmoid(logits), at["C"], rs.take(self.boxes, "NQC->KC", at)


class Labels(OutputJob):
    """A class for each pixel, from logits in which eight classes form regions. With `size`, after a bilinear resize."""

    group, axes, dtype, quant, size = "segment", "NCHW", "float32", None, None

    def prepare(self, rng: np.random.Generator) -> None:
        classes, *area = self.shape
        logits = smooth(rng, classes, area, 8) * 1.5 - 7
        logits[rng.choice(classes, 8, replace=False)] = smooth(rng, 8, area, 5) * 4
        logits += smooth(rng, 1, area, 40) + rng.standard_normal(logits.shape, f32) * f32(0.25 if self.size else 0.05)
        self.x = stored(rs.convert(logits, "CHW->" + self.axes), self.dtype, self.quant)
        self.resize = self.size and rs.Resize(self.size, "linear")
        self.reads, self.writes = self.x.nbytes, int(np.prod(self.size or area))

    def usual(self) -> Parts:
        if self.size:  # as Hugging Face's processors do it
            return [
                torch.nn.functional.interpolate(torch.from_numpy(self.x), self.size, mode="bilinear")[0]
                .argmax(0)
                .numpy()
            ]
        return [self.x.argmax(self.axes.index("C"))]

    def peers(self) -> Iterator[Way]:
        if self.size:
            ways = peers.resized_argmaxima(self.x[0], self.size)
        elif self.axes == "NCHW":
            ways = peers.argmaxima(self.x.reshape(self.shape[0], -1), 0)
        else:
            ways = peers.argmaxima(self.x.reshape(-1, self.shape[0]), 1)
        return ((library, lambda way=way: [way()]) for library, way in ways)

    def ours(self) -> Parts:
        return [rs.argmax(self.x, self.axes, over="C", resize=self.resize, dequantize=self.quant, dtype="uint8")]

    def close(self, got: Parts, want: Parts) -> bool:
        return (got[0].ravel() != want[0].ravel()).mean() < 1e-3


class Masks(OutputJob):
    """Each detection's mask inside its box, from 160 x 160 logits at 640 x 640. The usual code is Ultralytics' kind."""

    group = "segment"
    usual_needs_torch = True

    def prepare(self, rng: np.random.Generator) -> None:
        size = rng.integers(40, 320, (12, 2))
        start = rng.integers(0, 640 - size)
        self.boxes, self.x = np.hstack([start, start + size]).tolist(), smooth(rng, 12, (160, 160), 12) * 5
        self.writes = int(size.prod(1).sum())
        self.reads = self.writes // 4

    def usual(self) -> Parts:
        masks = (
            torch.nn.functional.interpolate(torch.from_numpy(self.x)[None], (640, 640), mode="bilinear")[0]
            .gt_(0)
            .byte()
        )
        return [mask[y0:y1, x0:x1] for mask, (x0, y0, x1, y1) in zip(masks.numpy(), self.boxes)]

    def peers(self) -> Iterator[Way]:
        def window(logits: np.ndarray, x0: int, y0: int, x1: int, y1: int) -> np.ndarray:
            left, top = max(x0 // 4 - 1, 0), max(y0 // 4 - 1, 0)
            large = cv2.resize(logits[top : y1 // 4 + 2, left : x1 // 4 + 2], None, fx=4, fy=4)
            return large[y0 - 4 * top : y1 - 4 * top, x0 - 4 * left : x1 - 4 * left] > 0

        yield "OpenCV", lambda: [window(logits, *box) for logits, box in zip(self.x, self.boxes)]

    def ours(self) -> Parts:
        windows = (
            rs.Resize((y1 - y0, x1 - x0), "linear", fit=(-x0, -y0, 640 - x0, 640 - y0)) for x0, y0, x1, y1 in self.boxes
        )
        return [rs.convert(logits, "HW", resize=window, above=0) for logits, window in zip(self.x, windows)]

    def close(self, got: Parts, want: Parts) -> bool:
        return all((a != b).mean() < 1e-3 for a, b in zip(got, want))


class Peaks(OutputJob):
    """The best element of each row, and its value: CTC's characters, or keypoints. The usual code takes both apart."""

    group, dtype, quant, noise, options = "rank", "float32", None, 1e-3, {}

    def prepare(self, rng: np.random.Generator) -> None:
        rows = int(np.prod(self.shape[: -len(self.over)]))
        x = rng.random(self.shape, f32).reshape(rows, -1) * f32(self.noise)
        x[np.arange(rows), rng.integers(x.shape[1], size=rows)] = rng.uniform(0.3, 1, rows)
        self.rows = stored(x, self.dtype, self.quant)
        self.x, self.reads = self.rows.reshape(self.shape), self.rows.nbytes

    def answer(self, values: np.ndarray, index: np.ndarray) -> Parts:
        return [real(values, self.quant), *(np.divmod(index, self.shape[-1]) if len(self.over) == 2 else [index])]

    def usual(self) -> Parts:
        return self.answer(self.rows.max(1), self.rows.argmax(1))

    def peers(self) -> Iterator[Way]:
        each = np.arange(len(self.rows))

        def finish(index: np.ndarray) -> Parts:
            return self.answer(self.rows[each, index], index)

        return ((library, lambda way=way: finish(way())) for library, way in peers.argmaxima(self.rows, 1))

    def ours(self) -> Parts:
        values, at = rs.find(self.x, self.axes, max_over=self.over, dequantize=self.quant, **self.options)
        return [values, *(at[letter] for letter in self.over)]


class Best(OutputJob):
    """The k best of one vector: a classifier's classes, which the usual code sorts, or a language model's tokens."""

    group, quant = "rank", None

    def prepare(self, rng: np.random.Generator) -> None:
        logits = rng.standard_normal(self.count, f32) * 2
        logits[rng.integers(self.count // 8, size=30)] += rng.uniform(4, 12, 30).astype(f32)
        self.x = stored(logits, self.dtype, self.quant)
        self.reads = self.x.nbytes

    def answer(self, index: np.ndarray) -> Parts:
        return real(self.x[index], self.quant), index

    def usual(self) -> Parts:
        if self.count < 30_000:
            return self.answer(self.x.argsort()[-self.k :][::-1])
        return self.answer(torch.from_numpy(self.x).float().topk(self.k).indices.numpy())

    def peers(self) -> Iterator[Way]:
        return ((library, lambda best=best: self.answer(best())) for library, best in peers.largest(self.x, self.k))

    def ours(self) -> Parts:
        values, at = rs.find(self.x, "C", top=self.k, dequantize=self.quant)
        return values, at["C"]


JOBS = [
    Yolo("YOLOv8, float32"),
    Yolo("YOLOv8, int8", dtype="int8", quant=rs.Quant(1 / 240, -128)),
    Heads("an NPU's blocked int8 heads", axes="NCHW16c", dtype="int8"),
    Yolox("YOLOX, float32"),
    Scrfd("SCRFD's faces, float32"),
    Queries("RT-DETR's top 300", count=300),
    Crowd("nms of 5,000 boxes by class", count=5000, objects=400, classes=80, iou=0.6),
    Labels("150 classes, enlarged to labels", shape=(150, 128, 128), size=(512, 512), usual_needs_torch=True),
    Labels("21 uint8 classes to labels", shape=(21, 513, 513), axes="NHWC", dtype="uint8", quant=rs.Quant(0.15, 110)),
    Masks("12 of YOLO's masks"),
    Peaks("text of 6,625 letters", shape=(6, 40, 6625), axes="NTC", over="C"),
    Peaks("17 heatmaps' peaks", shape=(1, 17, 64, 48), axes="NCHW", over="HW"),
    Best("top 5 of 1,000, uint8", count=1000, k=5, dtype="uint8", quant=rs.Quant(0.1, 80)),
    Best("top 50 of 151,936, float16", count=151_936, k=50, dtype="float16", usual_needs_torch=True),
]
