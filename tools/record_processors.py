"""Compares ImageProcessor with transformers, timm and open_clip, and records digests of their results.

`make processors` runs it twice, since each run can judge only the back ends of the Pillow that it has. Besides the
recorded cases, it tries random sizes and batches, every mode of Pillow, and every setting of timm's published models.
"""

from __future__ import annotations

import argparse
import json
import logging
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import open_clip
import PIL
import timm
import torch
import transformers
from PIL import Image
from support import DATA
from support.processor_cases import CASES, ODD_CALLS, REFUSED, Case, digest, picture
from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES

import restride as rs
from restride._processors.classes import CLASS_OF_MODEL_TYPE, CLASSES, IMPOSED

Outputs = dict[str, np.ndarray]
Library = Callable[[list[Image.Image]], Outputs]

RECORD = DATA / "processor_digests.json"
BACKENDS = ("pil12",) if PIL.__version__.startswith("12.") else ("torchvision", "pil")
OTHER_MODES = ("CMYK", "YCbCr", "HSV", "LAB", "RGBX")  # whose conversion to RGB is Pillow's own affair
DINOV3_TOLERANCE = 1e-5  # before the division by the deviation


def outer_settings(config: dict[str, Any]) -> dict[str, Any]:
    """What the real outer processor passes on. It cannot be built without a tokenizer."""
    if "processor_class" not in config:
        return {}
    if config["processor_class"] == "PixtralProcessor":
        return {"patch_size": config["patch_size"] * config["spatial_merge_size"]}
    settings = getattr(transformers, config["processor_class"]).images_kwargs
    return {key: value for key, value in settings.items() if key not in ("return_tensors", "do_convert_rgb")}


def stacked(transform: Callable[[Image.Image], torch.Tensor]) -> Library:
    return lambda images: {"pixel_values": torch.stack([transform(image) for image in images]).numpy()}


def timm_transform(pretrained_cfg: dict[str, Any]) -> Library:
    return stacked(timm.data.create_transform(**timm.data.resolve_data_config(pretrained_cfg=pretrained_cfg)))


def load(config: dict[str, Any], backend: str) -> Library:
    """Has the library read the configuration from a folder, as it would a model's."""
    with tempfile.TemporaryDirectory() as folder:
        if "architecture" in config:
            Path(folder, "config.json").write_text(json.dumps(config))
            return timm_transform(timm.models._hub.load_model_config_from_path(folder)[0])
        if "model_cfg" in config:
            Path(folder, "open_clip_config.json").write_text(json.dumps(config))
            return stacked(open_clip.create_model_and_transforms(f"local-dir:{folder}", load_weights=False)[2])
        name = "processor_config.json" if "image_processor" in config else "preprocessor_config.json"
        Path(folder, name).write_text(json.dumps(config))
        processor = transformers.AutoImageProcessor.from_pretrained(folder, backend=backend.removesuffix("12"))
    assert processor.backend == backend.removesuffix("12")
    imposed = outer_settings(config)
    return lambda images: {
        key: np.asarray(value) for key, value in processor(images, return_tensors="pt", **imposed).items()
    }


def compare(ours: rs.ImageProcessor, theirs: Library, call: list[tuple[Any, ...]]) -> tuple[str, bool]:
    """Gives the digest to record, and whether restride matched."""
    images = [picture(*image) for image in call]
    try:
        wanted = theirs([Image.fromarray(image) if isinstance(image, np.ndarray) else image for image in images])
    except (ValueError, RuntimeError, ZeroDivisionError):
        wanted = None
    try:
        got = ours(images)
    except ValueError:
        got = None
    if wanted is None or got is None:
        return REFUSED, wanted is got
    if ours.config.get("image_processor_type") != "DINOv3ViTImageProcessor":
        return digest(wanted), digest(got) == digest(wanted)
    # torch's floats differ between CPUs and restride's do not, so restride's are recorded once they are near enough.
    x, y = got["pixel_values"], wanted["pixel_values"]
    tolerance = DINOV3_TOLERANCE / np.reshape(ours.config["image_std"], (3, 1, 1))
    is_alike = got.keys() == wanted.keys() and (x.shape, x.dtype) == (y.shape, y.dtype)
    return digest(got), is_alike and bool((np.abs(x - y) <= tolerance).all())


def random_calls(name: str, case: Case, count: int) -> list[list[tuple[Any, ...]]]:
    if name.endswith("modes"):
        return [[(31, 45, mode)] for mode in OTHER_MODES]
    if case.calls is not ODD_CALLS:
        return [[(480, 640)], [(1001, 667)]] if name.endswith("defaults") else []
    r = random.Random(name)
    # No side is over eight times the other, since torch's own results that are one column wide are wrong.
    return [[(r.randint(30, 240), r.randint(30, 240)) for _ in range(r.choice([1, 1, 1, 3]))] for _ in range(count)]


def check_cases(names: list[str], count: int, digests: dict[str, dict[str, str]]) -> Iterator[str]:
    for name in names:
        case = CASES[name]
        for backend in (backend for backend in case.backends if backend in BACKENDS):
            ours, theirs = rs.ImageProcessor.from_config(case.config, backend=backend), load(case.config, backend)
            calls = case.calls + random_calls(name, case, count)
            results = [compare(ours, theirs, call) for call in calls]
            digests.setdefault(name, {})[backend] = " ".join(result for result, _ in results[: len(case.calls)])
            yield from (f"{name}, {backend}: {call}" for call, (_, matched) in zip(calls, results) if not matched)


def check_timms_models() -> Iterator[str]:
    distinct = {}
    for model in timm.list_pretrained():
        config = timm.get_pretrained_cfg(model).to_dict()
        if config["input_size"][0] == 3:
            distinct.setdefault(rs.ImageProcessor.from_config(config, backend=BACKENDS[-1]), (model, config))
    for ours, (model, config) in distinct.items():
        if not all(compare(ours, timm_transform(config), [size])[1] for size in [(333, 500), (301, 203)]):
            yield f"timm's {model}"
    print(f"timm's published models have {len(distinct)} distinct settings")


def check_tables() -> Iterator[str]:
    for model_type, classes in IMAGE_PROCESSOR_MAPPING_NAMES.items():
        name = (classes.get("torchvision") or "").removesuffix("ImageProcessor")
        if CLASS_OF_MODEL_TYPE.get(model_type) != (name if name in CLASSES else None):
            yield f"the class of model_type {model_type}"
    yield from (f"model_type {name}" for name in CLASS_OF_MODEL_TYPE.keys() - IMAGE_PROCESSOR_MAPPING_NAMES.keys())
    for name, row in CLASSES.items():
        if row.has_pillow_form != hasattr(transformers, f"{name}ImageProcessorPil"):
            yield f"the back ends of {name}"
    yield from (name for name, settings in IMPOSED.items() if settings != outer_settings({"processor_class": name}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only the cases whose names start with this")
    parser.add_argument("--random", type=int, default=20, help="random calls for each case")
    args = parser.parse_args()
    torch.set_num_threads(1)
    logging.disable(logging.WARNING)  # of models without weights, and of images that are three pixels wide
    record = json.loads(RECORD.read_text()) if RECORD.exists() else {"versions": {}, "digests": {}}
    digests = {name: record["digests"].get(name, {}) for name in CASES}
    names = [name for name in CASES if name.startswith(args.only)]
    faults = [*check_tables(), *check_cases(names, args.random, digests)]
    if "timm".startswith(args.only):
        faults += check_timms_models()
    if faults:
        sys.exit("\n".join(["These differ from their libraries, so nothing was recorded:", *faults]))
    versions = {name: version(name) for name in ("transformers", "timm", "open_clip_torch", "torch", "torchvision")}
    versions[f"Pillow, for {BACKENDS[-1]}"] = PIL.__version__
    record = {"versions": record["versions"] | versions, "digests": digests}
    RECORD.write_text(json.dumps(record, indent=1, sort_keys=True) + "\n")
    print(f"{len(names)} cases match on {' and '.join(BACKENDS)}")


if __name__ == "__main__":
    main()
