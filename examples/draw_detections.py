"""Draws what a YOLO finds in a picture or a video: python examples/draw_detections.py MODEL.onnx SOURCE FOLDER

The model is an ONNX export of Ultralytics' that detects, segments, finds poses or finds rotated boxes.
"""

import ast
import sys
from pathlib import Path

import av
import numpy as np
from onnxruntime import InferenceSession
from PIL import Image, ImageDraw

import restride as rs


def detect(session: InferenceSession, decode: rs.BoxDecoder, picture: Image.Image) -> rs.Detections:
    (wanted,) = session.get_inputs()
    pixels = np.atleast_3d(picture.convert("L" if wanted.shape[1] == 1 else "RGB"))
    dtype = "float16" if "float16" in wanted.type else "float32"
    x = rs.convert(pixels, "HWC->NCHW", resize=decode.resize, fill=114, normalize=rs.Norm(divide=255), dtype=dtype)
    batch = wanted.shape[0] if isinstance(wanted.shape[0], int) else 1  # an export may insist on several
    return decode([y[:1] for y in session.run(None, {wanted.name: x.repeat(batch, 0)})], picture)


def draw(picture: Image.Image, found: rs.Detections, names: dict[int, str]) -> None:
    pen = ImageDraw.Draw(picture, "RGBA")
    for k, (box, score, label) in enumerate(zip(found.boxes.tolist(), found.scores, found.classes)):
        colour = f"hsl({label * 67 % 360}, 100%, 50%)"
        if found.masks is not None and found.masks[k].size:
            pen.bitmap(np.ceil(box[:2]).tolist(), Image.fromarray(found.masks[k] * np.uint8(110)), colour)
        if found.keypoints is not None:
            seen = slice(None) if found.keypoint_scores is None else found.keypoint_scores[k] > 0.5
            for point in found.keypoints[k, seen].tolist():
                pen.circle(point, 3, colour)
        corners = np.take(box, [0, 1, 2, 1, 2, 3, 0, 3]) if found.corners is None else found.corners[k]
        pen.polygon(corners.ravel().tolist(), outline=colour, width=2)
        pen.text((box[0] + 4, box[1] + 2), f"{names[label]} {score:.2f}", colour)


def main(model: str, source: str, folder: str) -> None:
    session = InferenceSession(model)
    metadata = session.get_modelmeta().custom_metadata_map
    decode, names = rs.BoxDecoder.from_ultralytics(metadata), ast.literal_eval(metadata["names"])
    Path(folder).mkdir(exist_ok=True)
    with av.open(source) as container:  # a picture is a video of one frame
        for number, frame in enumerate(container.decode(video=0)):
            if frame.format.name.startswith(("yuv420", "yuvj420")):  # from_av also heeds a mirrored clip
                picture = Image.fromarray(rs.convert(rs.Yuv.from_av(frame)))
            else:
                picture = frame.to_image().rotate(frame.rotation, expand=True)
            draw(picture, found := detect(session, decode, picture), names)
            picture.save(f"{folder}/{number:05}.jpg")
            print(f"{folder}/{number:05}.jpg: {len(found)} found")


if __name__ == "__main__":
    main(*sys.argv[1:])
