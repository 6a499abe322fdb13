"""Exports a classifier for name_photograph.py: python examples/export_classifier.py FOLDER [NAME]

This is done once, on any machine that has torch, transformers and onnx. By default it downloads Microsoft's ResNet-50
(Apache-2.0) from the Hugging Face Hub.
"""

import shutil
import sys
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModelForImageClassification

import restride as rs


def main(folder: str, name: str = "microsoft/resnet-50") -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for file in ("config.json", "preprocessor_config.json"):
        shutil.copyfile(hf_hub_download(name, file), Path(folder, file))
    model = AutoModelForImageClassification.from_pretrained(name).eval()
    blank = torch.zeros((480, 640, 3), dtype=torch.uint8)
    pixel_values = torch.from_numpy(rs.ImageProcessor.from_config(folder)(blank)["pixel_values"])
    names = {"input_names": ["pixel_values"], "output_names": ["logits"]}
    torch.onnx.export(model, (pixel_values,), Path(folder, "model.onnx"), dynamo=False, **names)


if __name__ == "__main__":
    main(*sys.argv[1:])
