"""Reads the files of timm and of open_clip, whose transforms are torchvision's on Pillow's images."""

from __future__ import annotations

from typing import Any

from ..typing import Backend
from . import parsers
from .classes import IMAGENET, OPENAI
from .families.geometry import Geometry
from .families.timm_crop import OpenClip, Timm, input_size
from .files import Document, Files
from .recipe import Recipe, method_for, steps_for
from .settings import Settings
from .values import Arithmetic

TIMM_DEFAULTS = {
    "input_size": (3, 224, 224),
    "interpolation": "bicubic",
    "crop_pct": 0.875,
    "crop_mode": "center",
    "mean": IMAGENET["image_mean"],
    "std": IMAGENET["image_std"],
}
# The rest of timm's PretrainedCfg, and what its oldest files have beside it. timm uses the test size only if asked.
TIMM_OTHER_KEYS = """
    test_input_size test_crop_pct min_input_size fixed_input_size url file state_dict hf_hub_id hf_hub_filename source
    architecture tag custom_load num_classes num_features labels label_offset label_names label_descriptions pool_size
    test_pool_size first_conv classifier license description origin_url paper_name paper_ids notes
"""
TIMM_HARMLESS = dict.fromkeys(TIMM_OTHER_KEYS.split(), parsers.anything)

# The size has no default here, since open_clip takes it from the model.
OPEN_CLIP_DEFAULTS = {
    "size": None,
    "interpolation": "bicubic",
    "resize_mode": "shortest",
    "fill_color": 0,
    "mean": OPENAI["image_mean"],
    "std": OPENAI["image_std"],
}


def finish(section: str, settings: Settings, geometry: Geometry, backend: Backend | None, filter_name: str) -> Recipe:
    if backend == "torchvision":
        raise ValueError(f"backend is 'torchvision', but {settings.owner} resizes with Pillow; use 'pil' or 'pil12'")
    backend = backend or "pil"
    mean, std = settings.read("mean", parsers.means), settings.read("std", parsers.deviations)
    steps = steps_for(Arithmetic("divided", 1 / 255, mean, std), settings, "std")
    return Recipe({section: settings.counted}, backend, geometry, method_for(backend, filter_name), steps)


def rebuilt_input_size(model: Document, pretrained: Document) -> Document:
    """A model that was built with other `model_args` may have another input than its `pretrained_cfg` says."""
    arguments = model.section("model_args")
    if arguments.values.get("in_chans") not in (None, 3):
        raise arguments.error("in_chans", "but only RGB models are supported")
    is_flexible = arguments.values.get("strict_img_size") is False or any(
        arguments.values.get(key) for key in ("dynamic_img_size", "use_naflex")
    )
    values: dict[str, Any] = {}
    if arguments.values.get("img_size") is not None and pretrained.values.get("fixed_input_size") and not is_flexible:
        values["input_size"] = input_size([3, *Settings("timm", {}, [arguments]).check("img_size", parsers.sides)])
    return Document(f"{arguments.origin}, by img_size", values)


def read_timm(files: Files, backend: Backend | None, overrides: Document) -> Recipe:
    if files.main.values.get("pretrained_cfg", {}) is None:
        raise files.main.error("pretrained_cfg", "but must be an object")
    pretrained = files.main.section("pretrained_cfg") if "pretrained_cfg" in files.main.values else files.main
    settings = Settings("timm", TIMM_DEFAULTS, [pretrained, rebuilt_input_size(files.main, pretrained)], overrides)
    geometry = Timm(settings)
    filter_name = settings.read("interpolation", parsers.one_of("bilinear", "bicubic", "lanczos", "box", "nearest"))
    recipe = finish("pretrained_cfg", settings, geometry, backend, filter_name)
    settings.refuse_the_rest({}, TIMM_HARMLESS)
    return recipe


def models_own_size(file: Document) -> Document:
    """open_clip resizes to the size of the model that it has built, whatever `preprocess_cfg` says."""
    model = file.section("model_cfg")
    if "genlip_cfg" in model.values:
        raise model.error("genlip_cfg", "so the model takes a sequence of patches, which is not supported")
    vision = model.section("vision_cfg")
    origin = f"{vision.origin}, by image_size"
    if vision.values.get("image_size") is not None:
        return Document(origin, {"size": vision.values["image_size"]})
    takes_default = vision.values and file.section("preprocess_cfg").values.get("size") is None
    return Document(origin, {"size": 224} if takes_default else {})


def read_open_clip(files: Files, backend: Backend | None, overrides: Document) -> Recipe:
    documents = [files.main.section("preprocess_cfg"), models_own_size(files.main)]
    settings = Settings("open_clip", OPEN_CLIP_DEFAULTS, documents, overrides)
    geometry = OpenClip(settings)
    interpolation = settings.read("interpolation", parsers.one_of("bilinear", "bicubic", "random"))
    filter_name = "bicubic" if interpolation == "random" else interpolation  # it is random only in training
    recipe = finish("preprocess_cfg", settings, geometry, backend, filter_name)
    settings.refuse_the_rest({"mode": "RGB"}, {})
    return recipe
