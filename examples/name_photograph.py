"""Names a photograph's five likeliest classes: python examples/name_photograph.py MODEL PHOTOGRAPH

MODEL is the folder of one of transformers' classifiers, with its weights as model.onnx: export_classifier.py makes one.
This needs ONNX Runtime and Pillow, but neither torch nor transformers.
"""

import json
import sys
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession
from PIL import Image, ImageOps

import restride as rs


class Classifier:
    def __init__(self, folder: Path) -> None:
        self.processor = rs.ImageProcessor.from_config(folder)
        self.session = InferenceSession(folder / "model.onnx")
        self.labels = json.loads((folder / "config.json").read_bytes())["id2label"]

    def top_five(self, picture: Image.Image) -> list[tuple[str, float]]:
        """Each class's name and probability, the likeliest first."""
        (logits,) = self.session.run(["logits"], self.processor(picture))
        weights = np.exp(logits[0] - logits.max())
        probabilities, at = rs.find(weights / weights.sum(), "C", top=5)
        return [(self.labels[str(index)], float(probability)) for index, probability in zip(at["C"], probabilities)]


def main(model: str, photograph: str) -> None:
    picture = ImageOps.exif_transpose(Image.open(photograph))
    for name, probability in Classifier(Path(model)).top_five(picture):
        print(f"{probability:6.1%}  {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
