"""Draws 468 points on each face of a video: python examples/face_mesh.py MODELS VIDEO FOLDER

The models are MediaPipe's, from fetch_models.py. They are given the decoder's YUV frames, with no RGB frame between.
"""

from __future__ import annotations

import math
import sys
from pathlib import Path

import av
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from PIL import Image, ImageDraw

import restride as rs

DETECTOR_SIDE, MESH_SIDE = 128, 192  # of the models' inputs
# Boxes that share more than this show one face. nms keeps the best of them, whereas MediaPipe's own suppression
# averages them, weighted by their scores, so its boxes differ a little.
OVERLAP = 0.3
MARGIN = 1.5  # the mesh model was trained on squares this much larger than the detector's box
MIDDLES = np.array([(0, MESH_SIDE / 2), (MESH_SIDE, MESH_SIDE / 2)])  # of a crop's left and right sides
LETTERBOX = rs.Resize(DETECTOR_SIDE, "fast-linear", fit="pad")  # finding a face needs no library's exact bytes
TO_DETECTOR = rs.Converter("->NHWC", resize=LETTERBOX, fill=0, normalize=rs.Norm(127.5, 127.5))
TO_MESHER = rs.Converter("->NHWC", normalize=rs.Norm(divide=255))

# The detector's boxes are relative to these points: 2 in each cell of a fine grid, then 6 on a coarse one.
ANCHORS = np.float32(
    [
        (x + cell / 2, y + cell / 2)
        for cell, boxes in ((8, 2), (16, 6))
        for y in range(0, DETECTOR_SIDE, cell)
        for x in range(0, DETECTOR_SIDE, cell)
        for _ in range(boxes)
    ]
)
FACES = rs.BoxDecoder("mediapipe", LETTERBOX, classes=1, above=0.5, iou=OVERLAP, keypoints=6, anchors=ANCHORS)


class Model:
    """`input()` and each of `outputs` give a view of LiteRT's memory. `run()` refuses while such a view lives."""

    def __init__(self, interpreter: Interpreter) -> None:
        interpreter.allocate_tensors()
        self.input = interpreter.tensor(interpreter.get_input_details()[0]["index"])
        self.outputs = [interpreter.tensor(output["index"]) for output in interpreter.get_output_details()]
        self.run = interpreter.invoke


def find_faces(detector: Model, frame: rs.Yuv) -> list[rs.Warp]:
    """For each face, likeliest first, the crop that shows it upright."""
    TO_DETECTOR(frame, out=detector.input())
    detector.run()
    found = FACES([output() for output in detector.outputs], frame)
    return [upright(box, points[:2]) for box, points in zip(found.boxes.tolist(), found.keypoints.tolist())]


def upright(box: list[float], eyes: list[list[float]]) -> rs.Warp:
    """A square in which the eyes are level. The middles of its left and right sides fix it."""
    (x0, y0, x1, y1), ((left_x, left_y), (right_x, right_y)) = box, eyes
    # The detector's boxes are square, unless the frame's edge has clipped them.
    half = max(x1 - x0, y1 - y0) / 2
    x, y = x0 + half if x0 else x1 - half, y0 + half if y0 else y1 - half
    angle = math.atan2(right_y - left_y, right_x - left_x)
    dx, dy = half * MARGIN * math.cos(angle), half * MARGIN * math.sin(angle)
    middles = [(x - dx, y - dy), (x + dx, y + dy)]
    return rs.Warp.from_points(middles, MIDDLES, MESH_SIDE, "opencv4-linear", kind="similarity", border="edge")


def find_meshes(detector: Model, mesher: Model, frame: rs.Yuv) -> list[np.ndarray]:
    """For each face, (468, 2) points in the frame's pixels."""
    points, logit = mesher.outputs
    meshes = []
    for crop in find_faces(detector, frame):
        TO_MESHER(frame, warp=crop, out=mesher.input())
        mesher.run()
        if logit().item() > 0:  # this model sees a face too
            meshes.append(crop.to_source(points().reshape(-1, 3)[:, :2]))
    return meshes


def draw(frame: rs.Yuv, meshes: list[np.ndarray]) -> Image.Image:
    picture = Image.fromarray(rs.convert(frame))
    pen = ImageDraw.Draw(picture)
    for mesh in meshes:
        for point in mesh.tolist():
            pen.circle(point, 1.5, "lime")
    return picture


def main(models: str, video: str, folder: str) -> None:
    detector = Model(Interpreter(f"{models}/face_detection_short_range.tflite"))
    mesher = Model(Interpreter(f"{models}/face_landmark.tflite"))
    Path(folder).mkdir(exist_ok=True)
    with av.open(video) as container:
        for number, decoded in enumerate(container.decode(video=0)):
            frame = rs.Yuv.from_av(decoded)
            meshes = find_meshes(detector, mesher, frame)
            draw(frame, meshes).save(f"{folder}/{number:05}.jpg")
            print(f"{folder}/{number:05}.jpg: {len(meshes)} found")


if __name__ == "__main__":
    main(*sys.argv[1:])
