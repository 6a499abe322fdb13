"""YOLO from a frame to boxes, as in the recipes, around a stand-in for the model."""

from __future__ import annotations

import zlib
from typing import Callable

import numpy as np

import restride as rs
from restride._timing import empty_caches

Detections = tuple[np.ndarray, np.ndarray, np.ndarray]  # boxes in the frame's pixels, scores and classes
Model = Callable[[np.ndarray], np.ndarray]

SIDE, GREY, SCORE, IOU, MOST = 640, 114, 0.25, 0.7, 300  # Ultralytics' defaults
ANCHORS, CLASSES = 8400, 80
OBJECTS, ANCHORS_AN_OBJECT = 20, 10  # a busy street; YOLOv8 is trained to fire at ten anchors for each object
LETTERBOX, UNIT = rs.Resize(SIDE, "opencv-linear", fit="pad"), rs.Norm(divide=255)
INPUT, OUTPUT = rs.Quant(1 / 255, -128), rs.Quant(1 / 240, -128)  # an int8 export's boxes go from 0 to about 1


def made_up_head() -> np.ndarray:
    """Scores near 0, but for a run of anchors at each object, whose boxes nearly agree."""
    rng = np.random.default_rng(0)
    y = rng.uniform(0, 0.01, (1, 4 + CLASSES, ANCHORS)).astype(np.float32)
    y[0, :4] = rng.uniform(10, 600, (4, ANCHORS))
    for first in rng.choice(ANCHORS // ANCHORS_AN_OBJECT, OBJECTS, replace=False) * ANCHORS_AN_OBJECT:
        anchors = slice(first, first + ANCHORS_AN_OBJECT)
        box = rng.uniform((100, 220, 60, 60), (540, 420, 150, 150))
        y[0, :4, anchors] = box[:, None] + rng.normal(0, 1, (4, ANCHORS_AN_OBJECT))
        y[0, 4 + rng.integers(CLASSES), anchors] = rng.uniform(0.3, 0.95, ANCHORS_AN_OBJECT)
    return y


class StandIn:
    """Leaves the caches as a model would: it reads its input, goes through much memory, and writes its output last."""

    def __init__(self, quantized: bool) -> None:
        self.head = made_up_head()
        if quantized:
            self.head[:, :4] /= SIDE
            self.head = OUTPUT.quantize(self.head, "int8")
        self.output = np.empty_like(self.head)
        self.checksum = 0  # of the last input

    def __call__(self, x: np.ndarray) -> np.ndarray:
        self.checksum = zlib.crc32(x)
        empty_caches()
        self.output[...] = self.head
        return self.output


def decode(y: np.ndarray, side: float, frame: np.ndarray, quant: rs.Quant | None = None) -> Detections:
    """The model's boxes count in `side`s."""
    scores, at = rs.find(y[:, 4:], "NCA", max_over="C", above=SCORE, dequantize=quant)
    found = rs.take(y[:, :4], "NCA->KC", at, dequantize=quant) * side
    centres, halves = found[:, :2], found[:, 2:] / 2
    boxes = np.concatenate([centres - halves, centres + halves], axis=1)
    keep = rs.nms(boxes, scores, iou=IOU, classes=at["C"], top=MOST)
    return LETTERBOX.to_source(boxes[keep], frame.shape[:2]), scores[keep], at["C"][keep]


def float_yolo(model: Model, bgr: np.ndarray) -> Detections:
    x = rs.convert(bgr[..., ::-1], "HWC->NCHW", resize=LETTERBOX, fill=GREY, normalize=UNIT)
    return decode(model(x), 1, bgr)


def int8_yolo(model: Model, bgr: np.ndarray) -> Detections:
    rgb = bgr[..., ::-1]
    x = rs.convert(rgb, "HWC->NHWC", resize=LETTERBOX, fill=GREY, normalize=UNIT, quantize=INPUT, dtype="int8")
    return decode(model(x), SIDE, bgr, OUTPUT)
