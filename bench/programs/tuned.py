"""The usual programs, as someone who had profiled them would write them: still with OpenCV and NumPy alone."""

from __future__ import annotations

import av
import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from av.video.reformatter import VideoReformatter

from examples import face_mesh

from . import peers, yolo


def write_planes(channels: tuple[np.ndarray, ...], divisor: float, planes: np.ndarray) -> None:
    for channel, plane in zip(channels, planes):
        np.divide(channel, np.float32(divisor), out=plane)


class FaceMesh(peers.FaceMesh):
    """It sets FFmpeg's colour conversion up once, and decodes only the likely boxes."""

    def __init__(self, detector: Interpreter, mesher: Interpreter) -> None:
        super().__init__(detector, mesher)
        self.reformatter = VideoReformatter()

    def to_rgb(self, frame: av.VideoFrame) -> np.ndarray:
        return self.reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()

    def likely(self, codes: np.ndarray, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (passing,) = np.nonzero(logits > 0)
        pairs = codes[passing].reshape(-1, 8, 2)
        pairs[:, 0] += face_mesh.ANCHORS[passing]  # of the keypoints, only differences are used
        return pairs, logits[passing]


class Reader(peers.Reader):
    """It normalizes in float32 and in place, and reads the recognizer's output once."""

    def normalize(self, bgr: np.ndarray) -> np.ndarray:
        x = np.empty((1, 3, *bgr.shape[:2]), np.float32)
        write_planes(cv2.split(bgr), 127.5, x[0])
        x -= 1
        return x

    def best(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        letters = probabilities.argmax(axis=2)
        return letters, np.take_along_axis(probabilities, letters[..., None], axis=2)[..., 0]


class FloatYolo(peers.FloatYolo):
    """It keeps its input, with the border, for frames of one size. OpenCV parts the channels."""

    def __init__(self, model: yolo.Model) -> None:
        super().__init__(model)
        self.x = np.full((1, 3, yolo.SIDE, yolo.SIDE), np.float32(yolo.GREY) / np.float32(255))

    def prepare(self, bgr: np.ndarray) -> tuple[np.ndarray, float, tuple[int, int]]:
        scale, left, top, width, height = peers.fit(bgr, yolo.SIDE)
        channels = cv2.split(cv2.resize(bgr, (width, height)))
        write_planes(channels[::-1], 255, self.x[0, :, top : top + height, left : left + width])
        return self.x, scale, (left, top)


class Int8Yolo(peers.Int8Yolo):
    """It knows that the input is the pixels less 128, and dequantizes only the anchors that pass."""

    def normalize(self, bgr: np.ndarray) -> np.ndarray:
        rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        rgb ^= 128
        return rgb.view(np.int8)[None]

    def likely(self, y: np.ndarray) -> np.ndarray:
        least = int(yolo.SCORE / yolo.OUTPUT.scale) + yolo.OUTPUT.zero_point
        return self.dequantize(y[:, y[4:].max(axis=0) > least]).T
