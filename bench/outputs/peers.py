"""Each library's best ways to do the heavy steps of a job, as (library, function) pairs.

Sessions are set up beforehand and LiteRT's input is already in place, which favours the peers.
The runtimes are imported where they are used, since bench.neon runs some of these jobs without them.
"""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Iterable, Iterator
from functools import partial
from types import ModuleType
from typing import Any, Callable, Optional

import cv2
import numpy as np

from restride._timing import Run

from ..racing import Way

Suppress = Callable[[np.ndarray, np.ndarray, Optional[np.ndarray]], np.ndarray]

# The last takes each step from the library that is quickest at it.
PEERS = "NumPy", "OpenCV", "torch", "ONNX Runtime", "LiteRT", "powerboxes", "mixed"


def optional(name: str) -> ModuleType | None:
    with contextlib.suppress(ImportError):
        return importlib.import_module(name)


torch, powerboxes = optional("torch"), optional("powerboxes")
cv2.setNumThreads(1)
if torch:
    torch.set_num_threads(1)


def runtime(library: str, build: Callable[[], Run]) -> list[Way]:
    """The way that `build` makes, or none if the runtime has no kernel for it."""
    try:
        run = build()
        run()
    except Exception:
        return []
    return [(library, run)]


def onnx_way(
    nodes: list[Any],
    x: np.ndarray,
    outputs: str,
    finish: Callable[[Any], Any] = lambda results: results[0],
    **constants: Any,
) -> list[Way]:
    from .runtimes import onnx_model

    def build() -> Run:
        model = onnx_model(nodes, {"x": x}, outputs, **constants)
        return lambda: finish(model(x))

    return runtime("ONNX Runtime", build)


def litert_way(build: Callable[[], Run], finish: Callable[[Any], Any] = lambda results: results[0]) -> list[Way]:
    return runtime("LiteRT", lambda: partial(lambda model: finish(model()), build()))


def maxima(x: np.ndarray) -> Iterator[Way]:
    """The maximum of each column of a matrix."""
    from .runtimes import litert_max, node

    yield "NumPy", lambda: x.max(0)
    if x.dtype == np.float16:  # scores are not negative, so their bits sort as they do
        yield from ((library, lambda run=run: run().view(np.float16)) for library, run in maxima(x.view(np.int16)))
    yield from runtime("OpenCV", lambda: lambda: cv2.reduce(x, 0, cv2.REDUCE_MAX)[0])
    if torch:
        yield "torch", partial(lambda t: t.amax(0).numpy(), torch.from_numpy(x))
    yield from onnx_way([node("ReduceMax", "x axes", "y", keepdims=0)], x, "y", axes=[0])
    yield from litert_way(lambda: litert_max(x, 0))


def running_argmax(planes: Iterable[np.ndarray], labels: Iterable[int]) -> np.ndarray:
    """OpenCV over one plane at a time, so that everything stays in the cache."""
    best = result = None
    for plane, label in zip(planes, labels):
        if best is None:
            best, result = plane.copy(), np.full(plane.shape, label, np.uint8)
        else:  # labels rise, so a maximum replaces a select
            cv2.max(result, cv2.compare(plane, best, cv2.CMP_GT) & np.uint8(label), dst=result)
            cv2.max(best, plane, dst=best)
    return result


def argmaxima(x: np.ndarray, axis: int) -> Iterator[Way]:
    """The argmax of a matrix along an axis."""
    from .runtimes import litert_argmax, node

    yield "NumPy", lambda: x.argmax(axis)
    if x.dtype == np.float16 and x.min() >= 0:
        yield "NumPy", lambda: x.view(np.int16).argmax(axis)
    if axis == 0 and len(x) < 256:
        yield "OpenCV", lambda: running_argmax(x[:, None], range(len(x)))[0]
    yield from runtime("OpenCV", lambda: lambda: cv2.reduceArgMax(x, axis).ravel())
    if torch:
        yield "torch", partial(lambda t: t.max(axis).indices.numpy(), torch.from_numpy(x))
    yield from onnx_way([node("ArgMax", "x", "y", axis=axis, keepdims=0)], x, "y")
    yield from litert_way(lambda: litert_argmax(x, axis))


def resized_argmaxima(x: np.ndarray, size: tuple[int, int]) -> Iterator[Way]:
    """Labels at `size` from float32 logits of shape (C, h, w)."""
    from .runtimes import litert_argmax, node

    def by_plane(labels: Iterable[int]) -> np.ndarray:
        plane = np.empty(size, np.float32)
        return running_argmax((cv2.resize(x[c], size[::-1], dst=plane) for c in labels), labels)

    yield "OpenCV", lambda: by_plane(range(len(x)))
    # Not exact: it resizes only the classes that win somewhere before resizing.
    yield "OpenCV", lambda: by_plane(np.flatnonzero((x == x.max(0)).any((1, 2))))
    last = np.ascontiguousarray(x.transpose(1, 2, 0)[None])
    if torch:
        resize = partial(
            torch.nn.functional.interpolate, torch.from_numpy(last).permute(0, 3, 1, 2), size, mode="bilinear"
        )
        yield "torch", lambda: resize()[0].permute(1, 2, 0).numpy().argmax(2)
    nodes = [node("Resize", "x _ _ size", "large", mode="linear"), node("ArgMax", "large", "y", axis=1, keepdims=0)]
    yield from onnx_way(nodes, x[None], "y", size=[1, len(x), *size])
    yield from litert_way(lambda: litert_argmax(last, 3, size))


def largest(x: np.ndarray, k: int) -> Iterator[Way]:
    """The indices of a vector's k largest elements, best first."""
    from .runtimes import litert_topk, node

    def partitioned(v: np.ndarray) -> np.ndarray:
        best = np.argpartition(v, -k)[-k:]
        return best[np.argsort(v[best])[::-1]]

    def bounded(v: np.ndarray) -> np.ndarray:
        """The k-th largest of some groups' maxima is a threshold that few elements reach."""
        width = max(4 * k, 1024)
        threshold = np.partition(v[: len(v) // width * width].reshape(-1, width).max(0), -k)[-k]
        best = np.flatnonzero(v >= threshold)
        return best[np.argsort(v[best])[: -k - 1 : -1]]

    forms = [lambda: x]
    if x.dtype == np.float16:  # its bits sort as it does while the k best are positive
        widened = (lambda: torch.from_numpy(x).float().numpy()) if torch else lambda: x.astype(np.float32)
        forms = [widened, lambda: x.view(np.int16)]
    if x.itemsize == 1:
        forms.append(lambda: x.astype(np.int16))
        yield "NumPy", lambda: x.argsort(kind="stable")[: -k - 1 : -1]
    for form in forms:
        yield "NumPy", lambda form=form: partitioned(form())
        if len(x) > 4 * max(4 * k, 1024):
            yield "NumPy", lambda form=form: bounded(form())
    if torch:
        yield "torch", partial(lambda t: t.topk(k).indices.numpy(), torch.from_numpy(x))
    yield from onnx_way([node("TopK", "x k", "v i")], x, "i", k=[k])
    yield from litert_way(lambda: litert_topk(x, k), lambda results: results[1])


def apart(boxes: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """Moves each class's boxes clear of the others', so that one suppression serves all."""
    return boxes if classes is None else boxes + classes[:, None].astype(np.float32) * 2048


def looped_nms(boxes: np.ndarray, scores: np.ndarray, iou: float, xp: ModuleType = np) -> np.ndarray:
    """The loop that most projects carry, in NumPy or torch."""
    x0, y0, x1, y1 = boxes.T
    area, rest, kept = (x1 - x0) * (y1 - y0), xp.argsort(-scores, stable=True), []
    while len(rest):
        i, rest = rest[0], rest[1:]
        kept.append(int(i))
        w = (xp.minimum(x1[i], x1[rest]) - xp.maximum(x0[i], x0[rest])).clip(0)
        h = (xp.minimum(y1[i], y1[rest]) - xp.maximum(y0[i], y0[rest])).clip(0)
        rest = rest[w * h / (area[i] + area[rest] - w * h) <= iou]
    return np.array(kept, np.int64)


def matrix_nms(boxes: np.ndarray, scores: np.ndarray, iou: float) -> np.ndarray:
    """All overlaps at once, then a walk over rows of bits."""
    order = np.argsort(-scores, kind="stable")
    x0, y0, x1, y1 = np.ascontiguousarray(boxes[order].T)
    shared = np.maximum(np.minimum(x1, x1[:, None]) - np.maximum(x0, x0[:, None]), 0)
    shared *= np.maximum(np.minimum(y1, y1[:, None]) - np.maximum(y0, y0[:, None]), 0)
    area = (x1 - x0) * (y1 - y0)
    rows = np.packbits(shared / (area + area[:, None] - shared) > iou, 1, "little")
    left, kept = (1 << len(order)) - 1, []
    while left:
        kept.append((left & -left).bit_length() - 1)
        left &= (left - 1) & ~int.from_bytes(rows[kept[-1]].tobytes(), "little")
    return order[kept]


def class_by_class(suppress: Suppress) -> Suppress:
    def run(boxes: np.ndarray, scores: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
        if classes is None:
            return suppress(boxes, scores, None)
        order = np.argsort(classes, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(classes[order])) + 1)
        kept = np.concatenate([g[suppress(boxes[g], scores[g], None)] for g in groups])
        return kept[np.argsort(-scores[kept], kind="stable")]

    return run


def opencv_nms(boxes: np.ndarray, scores: np.ndarray, classes: np.ndarray | None, iou: float) -> np.ndarray:
    sized = apart(boxes, classes).astype(np.float64)
    sized[:, 2:] -= sized[:, :2]
    return cv2.dnn.NMSBoxes(sized, scores, 0, iou)


def suppressors(iou: float, count: int) -> list[tuple[str, Suppress]]:
    """Functions of (boxes, scores, classes or None) that give the kept indices, best first."""
    from .runtimes import onnx_nms

    session = onnx_nms(iou, count)
    ways = [
        ("NumPy", lambda b, s, c: looped_nms(apart(b, c), s, iou)),
        ("OpenCV", lambda b, s, c: opencv_nms(b, s, c, iou)),
        ("ONNX Runtime", lambda b, s, c: session(apart(b, c)[None], s[None, None])[0][:, 2]),
    ]
    if count < 1000:
        ways.append(("NumPy", lambda b, s, c: matrix_nms(apart(b, c), s, iou)))
    if powerboxes:
        for f in powerboxes.nms, powerboxes.rtree_nms:
            ways.append(
                (
                    "powerboxes",
                    lambda b, s, c, f=f: f(np.ascontiguousarray(apart(b, c)), s.astype(np.float64), iou, 0.0),
                )
            )
    if count >= 1000:
        ways += [(library, class_by_class(way)) for library, way in ways]
        ways.append(("NumPy", class_by_class(lambda b, s, c: matrix_nms(b, s, iou))))
    if torch:
        ways.append(("torch", lambda b, s, c: looped_nms(*map(torch.from_numpy, (apart(b, c), s)), iou, torch)))
    return ways
