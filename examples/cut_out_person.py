"""Cuts the people out of a photograph: python examples/cut_out_person.py MODELS PHOTOGRAPH OUTPUT.png

The model is MediaPipe's selfie segmenter, from fetch_models.py.
"""

import sys
from functools import lru_cache

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from PIL import Image, ImageOps

import restride as rs

# MediaPipe stretches a frame to a square.
TO_INPUT = rs.Converter("HWC->NHWC", resize=rs.Resize(256, "opencv-linear"), normalize=rs.Norm(divide=255))


@lru_cache
def mask_converter(size: tuple[int, int]) -> rs.Converter:
    """It takes the model's probabilities to a mask of this (height, width)."""
    return rs.Converter("NHWC->HW", resize=rs.Resize(size, "linear"), above=0.5)


class Segmenter:
    def __init__(self, interpreter: Interpreter) -> None:
        interpreter.allocate_tensors()
        self.input = interpreter.tensor(interpreter.get_input_details()[0]["index"])
        self.output = interpreter.tensor(interpreter.get_output_details()[0]["index"])
        self.run = interpreter.invoke

    def mask(self, rgb: np.ndarray) -> np.ndarray:
        """True for each pixel of the frame that shows a person."""
        TO_INPUT(rgb, out=self.input())
        self.run()
        return mask_converter(rgb.shape[:2])(self.output())


def main(models: str, photograph: str, drawing: str) -> None:
    segmenter = Segmenter(Interpreter(f"{models}/selfie_segmentation.tflite"))
    picture = ImageOps.exif_transpose(Image.open(photograph)).convert("RGB")
    mask = segmenter.mask(np.asarray(picture))
    backdrop = Image.new("RGB", picture.size, "seagreen")
    Image.composite(picture, backdrop, Image.fromarray(mask)).save(drawing)
    print(f"People cover {mask.mean():.0%} of the photograph, and are drawn in {drawing}")


if __name__ == "__main__":
    main(*sys.argv[1:])
