"""The whole programs as they are usually written, with OpenCV and NumPy. Each takes its best-known project's steps."""

from __future__ import annotations

import math

import av
import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from examples import face_mesh, read_page

from . import yolo

SQUARE = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)])


def fit(image: np.ndarray, side: int) -> tuple[float, int, int, int, int]:
    """The scale, and the left, top, width and height of the image in a letterbox."""
    scale = side / max(image.shape[:2])
    height, width = round(image.shape[0] * scale), round(image.shape[1] * scale)
    return scale, (side - width) // 2, (side - height) // 2, width, height


def letterbox(image: np.ndarray, side: int, fill: int) -> tuple[np.ndarray, float, tuple[int, int]]:
    """Also gives the scale, and the x and y of the image's corner."""
    scale, left, top, width, height = fit(image, side)
    borders = top, side - height - top, left, side - width - left
    canvas = cv2.copyMakeBorder(cv2.resize(image, (width, height)), *borders, cv2.BORDER_CONSTANT, value=(fill,) * 3)
    return canvas, scale, (left, top)


class LiteRt:
    def __init__(self, interpreter: Interpreter) -> None:
        interpreter.allocate_tensors()
        self.interpreter = interpreter
        self.input = interpreter.get_input_details()[0]["index"]
        self.outputs = [output["index"] for output in interpreter.get_output_details()]

    def __call__(self, image: np.ndarray) -> list[np.ndarray]:
        self.interpreter.set_tensor(self.input, image[None])
        self.interpreter.invoke()
        return [self.interpreter.get_tensor(output)[0] for output in self.outputs]


class FaceMesh:
    """MediaPipe's graph, as its ports to Python have it; but OpenCV suppresses, where they loop over the boxes."""

    def __init__(self, detector: Interpreter, mesher: Interpreter) -> None:
        self.detector, self.mesher = LiteRt(detector), LiteRt(mesher)

    def to_rgb(self, frame: av.VideoFrame) -> np.ndarray:
        return frame.to_ndarray(format="rgb24", threads=1)

    def likely(self, codes: np.ndarray, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each face, pairs: its centre, its size and six keypoints. Also gives the scores."""
        pairs = codes.reshape(-1, 8, 2)
        pairs[:, 0] += face_mesh.ANCHORS
        pairs[:, 2:] += face_mesh.ANCHORS[:, None]
        scores = 1 / (1 + np.exp(-logits.clip(-80, 80)))  # beyond which exp overflows
        passes = scores > 0.5
        return pairs[passes], scores[passes]

    def __call__(self, frame: av.VideoFrame) -> list[np.ndarray]:
        rgb = self.to_rgb(frame)
        canvas, scale, corner = letterbox(rgb, face_mesh.DETECTOR_SIDE, 0)
        codes, logits = self.detector(canvas.astype(np.float32) / 127.5 - 1)
        faces, scores = self.likely(codes, logits[:, 0])
        boxes = np.concatenate([faces[:, 0] - faces[:, 1] / 2, faces[:, 1]], axis=1)
        meshes = []
        for k in cv2.dnn.NMSBoxes(boxes, scores, 0, face_mesh.OVERLAP):
            (x, y), (width, height), (left_x, left_y), (right_x, right_y) = faces[k, :4].tolist()
            degrees = math.degrees(math.atan2(right_y - left_y, right_x - left_x))
            side = max(width, height) * face_mesh.MARGIN / scale
            centre = (x - corner[0]) / scale, (y - corner[1]) / scale
            region = cv2.boxPoints((centre, (side, side), degrees))[[1, 2, 3, 0]]
            matrix = cv2.getAffineTransform(region[:3], SQUARE[:3] * face_mesh.MESH_SIDE)
            crop = cv2.warpAffine(rgb, matrix, (face_mesh.MESH_SIDE,) * 2, borderMode=cv2.BORDER_REPLICATE)
            points, logit = self.mesher(crop.astype(np.float32) / 255)
            if logit.item() > 0:
                back = cv2.invertAffineTransform(matrix)
                meshes.append(points.reshape(-1, 3)[:, :2] @ back[:, :2].T + back[:, 2])
        return meshes


def person_mask(segmenter: LiteRt, rgb: np.ndarray) -> np.ndarray:
    (probabilities,) = segmenter(cv2.resize(rgb, (256, 256)) / np.float32(255))
    return cv2.resize(probabilities, rgb.shape[1::-1]) > 0.5


class Reader(read_page.Reader):
    """RapidOCR; but with the example's `outline`, which is quicker than its Shapely and pyclipper."""

    def normalize(self, bgr: np.ndarray) -> np.ndarray:
        half = np.full(3, 0.5)  # float64, as it comes from RapidOCR's configuration
        pixels = (bgr.astype(np.float32) * (1 / 255) - half) / half
        return pixels.transpose(2, 0, 1)[None].astype(np.float32)

    def best(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return probabilities.argmax(axis=2), probabilities.max(axis=2)

    def read(self, bgr: np.ndarray) -> tuple[np.ndarray, list[read_page.Reading]]:
        size = read_page.detector_size(bgr)
        x = np.ascontiguousarray(self.normalize(cv2.resize(bgr, size[::-1])))  # or ONNX Runtime would, in its time
        probabilities = read_page.run(self.detector, x)[0, 0]
        lines = read_page.outline(probabilities, probabilities > read_page.TEXT)
        lines *= np.divide(bgr.shape[:2], size)[::-1]
        crops = [self.cut_out(bgr, corners) for corners in lines]
        batches = (crops[start : start + read_page.BATCH] for start in range(0, len(crops), read_page.BATCH))
        return lines, [reading for batch in batches for reading in self.recognize(batch)]

    @staticmethod
    def cut_out(bgr: np.ndarray, corners: np.ndarray) -> np.ndarray:
        size = [math.ceil(np.linalg.norm(corners[0] - corners[other])) for other in (1, 3)]
        matrix = cv2.getPerspectiveTransform(corners, SQUARE * np.float32(size))
        return cv2.warpPerspective(bgr, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    @staticmethod
    def stack(crops: list[np.ndarray], width: int) -> np.ndarray:
        batch = np.zeros((len(crops), 3, read_page.HEIGHT, width), np.float32)
        for crop, out in zip(crops, batch):
            used = min(read_page.scaled_width(crop), width)
            planes = cv2.resize(crop, (used, read_page.HEIGHT)).astype(np.float32).transpose(2, 0, 1) / 255
            planes -= 0.5
            planes /= 0.5
            out[..., :used] = planes
        return batch

    def recognize(self, crops: list[np.ndarray]) -> list[read_page.Reading]:
        directions = read_page.run(self.classifier, self.stack(crops, read_page.CLASSIFIER_WIDTH))
        turned = directions[:, 1] > read_page.UPSIDE_DOWN
        crops = [cv2.rotate(crop, cv2.ROTATE_180) if turn else crop for crop, turn in zip(crops, turned)]
        width = max(read_page.LEAST_WIDTH, *map(read_page.scaled_width, crops))
        probabilities = read_page.run(self.recognizer, self.stack(crops, width))
        return list(map(self.spell, *self.best(probabilities)))


class FloatYolo:
    """Ultralytics' predictor; but with NumPy for torch, and OpenCV's suppression for torchvision's."""

    def __init__(self, model: yolo.Model) -> None:
        self.model = model

    def normalize(self, bgr: np.ndarray) -> np.ndarray:
        x = np.ascontiguousarray(np.stack([bgr])[..., ::-1].transpose(0, 3, 1, 2)).astype(np.float32)
        x /= 255
        return x

    def likely(self, y: np.ndarray) -> np.ndarray:
        """The rows of the anchors that pass, with boxes in the input's pixels."""
        return y.T[y[4:].max(axis=0) > yolo.SCORE]

    def prepare(self, bgr: np.ndarray) -> tuple[np.ndarray, float, tuple[int, int]]:
        canvas, scale, corner = letterbox(bgr, yolo.SIDE, yolo.GREY)
        return self.normalize(canvas), scale, corner

    def __call__(self, bgr: np.ndarray) -> yolo.Detections:
        x, scale, corner = self.prepare(bgr)
        rows = self.likely(self.model(x)[0])
        scores, classes = rows[:, 4:].max(axis=1), rows[:, 4:].argmax(axis=1)
        starts, sizes = rows[:, :2] - rows[:, 2:4] / 2, rows[:, 2:4]
        boxes = np.concatenate([starts, sizes], axis=1)
        keep = cv2.dnn.NMSBoxesBatched(boxes, scores, classes, yolo.SCORE, yolo.IOU)[: yolo.MOST]
        corners = (np.stack([starts[keep], starts[keep] + sizes[keep]], axis=1) - corner) / scale
        return corners.clip(0, bgr.shape[1::-1]).reshape(-1, 4), scores[keep], classes[keep]


class Int8Yolo(FloatYolo):
    """Ultralytics' example for LiteRT; but it rounds the input, where that truncates."""

    def normalize(self, bgr: np.ndarray) -> np.ndarray:
        x = np.ascontiguousarray(bgr[None, ..., ::-1]).astype(np.float32) / 255
        return np.rint(x / yolo.INPUT.scale + yolo.INPUT.zero_point).astype(np.int8)

    def dequantize(self, y: np.ndarray) -> np.ndarray:
        real = (y.astype(np.float32) - yolo.OUTPUT.zero_point) * yolo.OUTPUT.scale
        real[:4] *= yolo.SIDE
        return real

    def likely(self, y: np.ndarray) -> np.ndarray:
        return super().likely(self.dequantize(y))
