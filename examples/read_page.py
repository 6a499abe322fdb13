"""Reads the lines of a slanted page: python examples/read_page.py MODELS PAGE OUTPUT.png

The models are PaddleOCR's, from fetch_models.py, and the sizes and thresholds are those that RapidOCR runs them with.
"""

from __future__ import annotations

import math
import sys

import cv2
import numpy as np
from onnxruntime import InferenceSession
from PIL import Image, ImageDraw, ImageOps

import restride as rs

Reading = tuple[str, float]  # a line's text, and the mean probability of its letters

MODELS = ["PP-OCRv6_det_small.onnx", "ch_ppocr_mobile_v2.0_cls_mobile.onnx", "PP-OCRv6_rec_small.onnx"]
NORM = rs.Norm(0.5, 0.5, divide=255)
LEAST_SIDE, MOST_SIDE, MULTIPLE = 736, 2000, 32  # of the detector's input
TEXT, LINE, UPSIDE_DOWN = 0.3, 0.5, 0.9  # the probabilities that a pixel, a rectangle and a crop must pass
THINNEST = 3  # of a line's core, in pixels
GROWTH = 1.6  # the detector marks a line's core: its margin is this times its area over its perimeter
HEIGHT, CLASSIFIER_WIDTH, LEAST_WIDTH = 48, 192, 320  # of the inputs of the classifier and the recognizer
BATCH = 6


def run(model: InferenceSession, x: np.ndarray) -> np.ndarray:
    return model.run(None, {"x": x})[0]


def outline(probabilities: np.ndarray, text: np.ndarray) -> np.ndarray:
    """The (K, 4, 2) corners of the lines in a mask of text: from the top down, and clockwise from the top left."""
    joined = cv2.dilate(text.view(np.uint8), np.ones((2, 2), np.uint8))
    contours, _ = cv2.findContours(joined, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    lines = []
    for contour in contours:
        centre, (width, height), angle = cv2.minAreaRect(contour)
        while abs(angle) > 45:
            width, height, angle = height, width, angle - math.copysign(90, angle)
        x, y, columns, rows = cv2.boundingRect(contour)
        core = cv2.boxPoints((centre, (width, height), angle))
        inside = cv2.fillPoly(np.zeros((rows, columns), np.uint8), [core.astype(np.int32)], 1, offset=(-x, -y))
        if min(width, height) >= THINNEST and cv2.mean(probabilities[y : y + rows, x : x + columns], inside)[0] > LINE:
            margins = GROWTH * width * height / (width + height)
            lines.append(cv2.boxPoints((centre, (width + margins, height + margins), angle))[[1, 2, 3, 0]])
    return np.float32(sorted(lines, key=lambda corners: corners[0, 1])).reshape(-1, 4, 2)


def detector_size(bgr: np.ndarray) -> list[int]:
    """The longer side's limit wins, so that a narrow strip is not blown up. RapidOCR pads one instead."""
    scale = min(max(LEAST_SIDE / min(bgr.shape[:2]), 1), MOST_SIDE / max(bgr.shape[:2]))
    return [max(round(int(side * scale) / MULTIPLE), 1) * MULTIPLE for side in bgr.shape[:2]]


def find_lines(detector: InferenceSession, bgr: np.ndarray) -> np.ndarray:
    """Each line's corners, in the page's pixels."""
    resize = rs.Resize(detector_size(bgr), "opencv-linear")
    probabilities = run(detector, rs.convert(bgr, "HWC->NCHW", resize=resize, normalize=NORM))[0, 0]
    corners = outline(probabilities, rs.convert(probabilities, above=TEXT))
    return resize.to_source(corners, bgr, clip=False)


def cut_out(bgr: np.ndarray, corners: np.ndarray) -> np.ndarray:
    top_left, top_right, _, bottom_left = points = corners.tolist()
    width, height = math.ceil(math.dist(top_left, top_right)), math.ceil(math.dist(top_left, bottom_left))
    targets = [(0, 0), (width, 0), (width, height), (0, height)]
    level = rs.Warp.from_points(points, targets, (height, width), "opencv4-cubic", kind="perspective", border="edge")
    return rs.convert(bgr, "HWC", warp=level)


def scaled_width(crop: np.ndarray) -> int:
    return math.ceil(HEIGHT * crop.shape[1] / crop.shape[0])


def stack(crops: list[np.ndarray], width: int) -> np.ndarray:
    """A batch in which each crop starts at the left, and is squeezed only if it is too long."""
    batch = np.empty((len(crops), 3, HEIGHT, width), np.float32)
    for crop, out in zip(crops, batch):
        resize = rs.Resize((HEIGHT, width), "opencv-linear", fit=(0, 0, min(scaled_width(crop), width), HEIGHT))
        rs.convert(crop, "HWC->CHW", resize=resize, normalize=NORM, out=out)
    return batch


class Reader:
    def __init__(self, detector: InferenceSession, classifier: InferenceSession, recognizer: InferenceSession) -> None:
        self.detector, self.classifier, self.recognizer = detector, classifier, recognizer
        self.alphabet = ["", *recognizer.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]

    def read(self, bgr: np.ndarray) -> tuple[np.ndarray, list[Reading]]:
        """Each line's corners, and what it says."""
        lines = find_lines(self.detector, bgr)
        readings = []
        for start in range(0, len(lines), BATCH):
            readings += self.recognize([cut_out(bgr, corners) for corners in lines[start : start + BATCH]])
        return lines, readings

    def recognize(self, crops: list[np.ndarray]) -> list[Reading]:
        turned = run(self.classifier, stack(crops, CLASSIFIER_WIDTH))[:, 1] > UPSIDE_DOWN
        crops = [crop[::-1, ::-1] if turn else crop for crop, turn in zip(crops, turned)]
        probabilities = run(self.recognizer, stack(crops, max(LEAST_WIDTH, *map(scaled_width, crops))))
        scores, at = rs.find(probabilities, "NTC", max_over="C")
        return list(map(self.spell, at["C"].reshape(len(crops), -1), scores.reshape(len(crops), -1)))

    def spell(self, letters: np.ndarray, scores: np.ndarray) -> Reading:
        """Each step along a line has a letter, or 0 for none. A letter that spans several steps counts once."""
        new = letters != 0
        new[1:] &= letters[1:] != letters[:-1]
        text = "".join(self.alphabet[letter] for letter in letters[new].tolist())
        return text, scores[new].mean() if text else 0


def main(models: str, page: str, drawing: str) -> None:
    reader = Reader(*(InferenceSession(f"{models}/{name}") for name in MODELS))
    picture = ImageOps.exif_transpose(Image.open(page)).convert("RGB")
    lines, readings = reader.read(np.asarray(picture)[..., ::-1])
    both = ImageOps.expand(picture, (0, 0, picture.width, 0), "white")  # the text goes beside the page
    pen = ImageDraw.Draw(both)
    for corners, (text, confidence) in zip(lines.tolist(), readings):
        print(f"{confidence:.2f}  {text}")
        pen.polygon(corners, outline="red", width=2)
        pen.text(np.add(corners[0], (picture.width, 0)), text, "black", font_size=28)
    both.save(drawing)
    print(f"{len(lines)} lines are drawn in {drawing}")


if __name__ == "__main__":
    main(*sys.argv[1:])
