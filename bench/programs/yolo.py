"""YOLO from a frame to boxes, around a stand-in for the model."""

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
METHOD = "opencv-linear"  # not "fast-linear", since every way must give the model the same bytes
LETTERBOX, UNIT = rs.Resize(SIDE, METHOD, fit="pad"), rs.Norm(divide=255)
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


class FloatYolo:
    """restride's way. As the tuned code does, it keeps its input, with the border, for frames of one size."""

    def __init__(self, model: Model, frame_size: tuple[int, int]) -> None:
        self.model = model
        self.x = np.full((1, 3, SIDE, SIDE), np.float32(GREY) / np.float32(255))
        x0, y0, x1, y1 = LETTERBOX.place(frame_size)
        self.picture = self.x[..., y0:y1, x0:x1]
        self.to_picture = rs.Converter("HWC->NCHW", resize=rs.Resize((y1 - y0, x1 - x0), METHOD), normalize=UNIT)
        self.decode = rs.BoxDecoder("yolov8", LETTERBOX, classes=CLASSES, above=SCORE, iou=IOU, top=MOST)

    def __call__(self, bgr: np.ndarray) -> Detections:
        self.to_picture(bgr[..., ::-1], out=self.picture)
        found = self.decode(self.model(self.x), bgr)
        return found.boxes, found.scores, found.classes


class Int8Yolo:
    """restride's way. As the tuned code does, it writes the border for each frame."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.x = np.empty((1, SIDE, SIDE, 3), np.int8)
        self.to_input = rs.Converter("HWC->NHWC", resize=LETTERBOX, fill=GREY, normalize=UNIT, quantize=INPUT)
        self.decode = rs.BoxDecoder(
            "yolov8", LETTERBOX, classes=CLASSES, above=SCORE, iou=IOU, top=MOST, normalized=True, dequantize=OUTPUT
        )

    def __call__(self, bgr: np.ndarray) -> Detections:
        self.to_input(bgr[..., ::-1], out=self.x)
        found = self.decode(self.model(self.x), bgr)
        return found.boxes, found.scores, found.classes
