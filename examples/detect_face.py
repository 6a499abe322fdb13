"""A BGR frame with padded rows goes straight into LiteRT's own input tensor.

python examples/detect_face.py face_detection_short_range.tflite OUTPUT.png
"""

import sys

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from PIL import Image, ImageDraw
from skimage import data

import restride as rs

SIDE = 128  # of the model's input


def anchors() -> np.ndarray:
    """The centre of each of the model's boxes: 2 in each cell of a fine grid, then 6 on a coarse one."""
    grids = ((8, 2), (16, 6))
    return np.array(
        [
            (x + cell / 2, y + cell / 2)
            for cell, boxes in grids
            for y in range(0, SIDE, cell)
            for x in range(0, SIDE, cell)
            for _ in range(boxes)
        ]
    )


def main(model: str, picture: str) -> None:
    # What a camera would hand over: bytes, and a row pitch.
    photo, pitch = data.astronaut(), 1600
    camera = np.pad(photo[..., ::-1].reshape(512, -1), ((0, 0), (0, pitch - 512 * 3))).tobytes()

    interpreter = Interpreter(model)
    interpreter.allocate_tensors()
    model_input = interpreter.tensor(interpreter.get_input_details()[0]["index"])
    frame = rs.Tensor(camera, rs.Layout((512, 512, 3), "uint8", "HWC", strides={"H": pitch}))

    # Every fourth pixel, BGR to RGB, and -1 to 1. Keep no name for the result: it is LiteRT's
    # memory, and invoke() refuses to run while a view of that lives.
    rs.convert(frame[::4, ::4, ::-1], "->NHWC", normalize=rs.Norm(127.5, 127.5), out=model_input())
    assert np.array_equal(model_input()[0], (photo[::4, ::4] - np.float32(127.5)) / np.float32(127.5))
    interpreter.invoke()

    boxes, logits = (interpreter.get_tensor(output["index"])[0] for output in interpreter.get_output_details())
    best = logits.argmax()
    centre, size = anchors()[best] + boxes[best, :2], boxes[best, 2:4]
    box = [round(4 * edge) for edge in (*(centre - size / 2), *(centre + size / 2))]
    print(f"A face at {box}, with logit {logits[best, 0]:.3f}; drawn in {picture}")
    assert abs(logits[best, 0] - 2.466) < 0.01

    image = Image.fromarray(photo)
    ImageDraw.Draw(image).rectangle(box, outline="lime", width=3)
    image.save(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
