"""Google's MediaPipe face detector, in LiteRT, for the examples."""

from __future__ import annotations

import numpy as np
from ai_edge_litert.interpreter import Interpreter

import restride as rs

SIDE = 128  # of the model's input
LETTERBOX = rs.Resize(SIDE, "opencv-linear", fit="pad")

# The centre of each of the model's boxes: 2 in each cell of a fine grid, then 6 on a coarse one.
ANCHORS = np.array(
    [
        (x + cell / 2, y + cell / 2)
        for cell, boxes in ((8, 2), (16, 6))
        for y in range(0, SIDE, cell)
        for x in range(0, SIDE, cell)
        for _ in range(boxes)
    ]
)


class Detector:
    def __init__(self, model: str) -> None:
        self.interpreter = Interpreter(model)
        self.interpreter.allocate_tensors()
        self.input = self.interpreter.tensor(self.interpreter.get_input_details()[0]["index"])

    def find(self, frame: rs.Tensor | rs.Yuv) -> tuple[np.ndarray, float]:
        """The likeliest face in an RGB frame of any size: its box (x0, y0, x1, y1), and its logit."""
        # Keep no name for the result: it is LiteRT's memory, and invoke() refuses to run while a view of that lives.
        rs.convert(frame, "->NHWC", resize=LETTERBOX, fill=0, normalize=rs.Norm(127.5, 127.5), out=self.input())
        self.interpreter.invoke()

        outputs = self.interpreter.get_output_details()
        boxes, logits = (self.interpreter.get_tensor(output["index"])[0] for output in outputs)
        best = logits.argmax()
        centre, size = ANCHORS[best] + boxes[best, :2], boxes[best, 2:4]
        box = np.concatenate([centre - size / 2, centre + size / 2])
        return LETTERBOX.to_source(box, frame.shape[:2]).round(), float(logits[best, 0])
