"""Reads transformers' files: which class they name, and the settings that it ends up with."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..typing import Backend, ResizeMethod
from . import parsers
from .classes import CLASS_OF_MODEL_TYPE, CLASSES, IMPOSED
from .files import Document, Files
from .recipe import Recipe, method_for, steps_for
from .settings import Settings
from .values import Arithmetic, Rescaling, Steps

FILTERS = {0: "nearest", 1: "lanczos", 2: "bilinear", 3: "bicubic", 4: "box"}  # by Pillow's numbers
TORCHVISION_FILTERS = (1, 2, 3)

# Where a class has no choice, or restride supports only one.
FIXED = {
    "do_resize": True,
    "do_center_crop": False,
    "do_pad": False,
    "do_normalize": False,
    "data_format": "channels_first",
    "apply_ocr": False,
    "rescale": True,  # OWL-ViT's older name for do_rescale
    "do_flip_channels": True,  # and MobileViT's for do_flip_channel_order
}

# These cannot change the result: they are names, belong to a step that is off, or serve annotations, masks or video.
HARMLESS = {
    **dict.fromkeys(["image_processor_type", "feature_extractor_type", "processor_class", "format"], parsers.text),
    **dict.fromkeys(["aspect_ratio_setting", "ocr_lang", "tesseract_config", "transformers_version"], parsers.text),
    **dict.fromkeys(["device", "input_data_format", "return_tensors"], parsers.text),
    **dict.fromkeys(["do_convert_rgb", "default_to_square", "disable_grouping"], parsers.flag),
    **dict.fromkeys(["do_convert_annotations", "do_reduce_labels", "reduce_labels"], parsers.flag),
    **dict.fromkeys(["crop_size", "pad_size", "mask_pad_size"], parsers.sides),
    **dict.fromkeys(["rescale_factor", "prompt_scale_to_meter", "image_seq_length"], parsers.positive),
    **dict.fromkeys(["auto_map", "_valid_processor_keys", "mask_size", "video_sampling"], parsers.anything),
    "image_mean": parsers.means,
    "image_std": parsers.deviations,
}


def refuse_own_code(document: Document) -> None:
    classes = document.values.get("auto_map") or {}
    if not isinstance(classes, (Mapping, list)):
        raise document.error("auto_map", "but must be an object")
    if "AutoImageProcessor" in classes or "AutoFeatureExtractor" in classes:
        raise document.error("auto_map", "so the model brings its own image processor, whose code restride never runs")


def find_class(files: Files, overrides: Document) -> str:
    """Gives the class's name in CLASSES."""
    places = [
        (document, key)
        for document in (overrides, files.main)
        for key in ("image_processor_type", "feature_extractor_type")
    ]
    for document, key in [*places, (files.model, "image_processor_type")]:
        if (name := document.text(key)) is not None:
            kind = "FeatureExtractor|ImageProcessor" if key == "feature_extractor_type" else "ImageProcessor"
            match = re.fullmatch(rf"(\w+)(?:{kind})(?:Fast|Pil)?", name)
            if not match or match[1] not in CLASSES:
                raise document.error(key, "which is not one of the image processors that restride is tested to match")
            return match[1]
    model_type = files.model.text("model_type")
    if model_type is None:
        raise ValueError(
            f"{files.main.origin} has no image_processor_type, and no config.json gives a model_type; "
            'pass the model\'s folder, or name the class, as in image_processor_type="ViTImageProcessor". '
            'The settings of timm go under "pretrained_cfg", and those of open_clip under "preprocess_cfg"'
        )
    if model_type not in CLASS_OF_MODEL_TYPE:
        raise files.model.error(
            "model_type", "whose image processor restride is not tested to match, and no image_processor_type is given"
        )
    return CLASS_OF_MODEL_TYPE[model_type]


def imposed_settings(files: Files, overrides: Document) -> Document:
    """What the outer processor passes to the image processor in every call."""
    names = (document.text("processor_class") for document in (overrides, files.outer, files.main))
    outer = next(filter(None, names), "")
    origin = f"{files.outer.origin or files.main.origin}, with what {outer} imposes"
    if outer != "PixtralProcessor" or overrides.values.get("patch_size") is not None:
        return Document(origin, IMPOSED.get(outer, {}))
    if not files.outer.origin:
        raise files.main.error(
            "processor_class",
            "which takes the patch's size from processor_config.json; pass a folder that has that file, "
            "or pass patch_size= as its patch_size times its spatial_merge_size",
        )
    own = Settings(outer, {"patch_size": 16, "spatial_merge_size": 1}, [files.outer])
    patch_size = own.check("patch_size", parsers.side) * own.check("spatial_merge_size", parsers.side)
    return Document(origin, {"patch_size": patch_size})


def read_method(settings: Settings, backend: Backend) -> ResizeMethod:
    resample = settings.read("resample", parsers.whole_number(0, 5))
    if resample not in (TORCHVISION_FILTERS if backend == "torchvision" else FILTERS):
        has_pillow_form = resample in FILTERS
        advice = '; backend="pil" has it' if has_pillow_form else ""
        raise settings.error("resample", f"a filter that restride lacks for backend {backend!r}{advice}")
    return method_for(backend, FILTERS[resample])


def read_steps(settings: Settings, backend: Backend, resizes_floats: bool) -> Steps:
    rescales = settings.is_on("do_rescale")
    if resizes_floats and not rescales:
        raise settings.error("do_rescale", f"but {settings.owner} is supported only with it on")
    rescaling: Rescaling = "float32" if resizes_floats else "folded" if backend == "torchvision" else "float64"
    arithmetic = Arithmetic(rescaling, settings.read("rescale_factor", parsers.positive) if rescales else 1)
    if settings.is_on("do_normalize"):
        mean, std = settings.read("image_mean", parsers.means), settings.read("image_std", parsers.deviations)
        arithmetic = arithmetic._replace(mean=mean, std=std)
    return steps_for(arithmetic, settings, "rescale_factor")


def read_transformers(files: Files, backend: Backend | None, overrides: Document) -> Recipe:
    for document in (files.main, files.model):
        refuse_own_code(document)
    name = find_class(files, overrides)
    row, owner = CLASSES[name], f"{name}ImageProcessor"
    backend = backend or "torchvision"
    if backend != "torchvision" and not row.has_pillow_form:
        raise ValueError(f"backend is {backend!r}, but transformers has {owner} only for 'torchvision'")
    settings = Settings(owner, row.defaults, [files.main, imposed_settings(files, overrides)], overrides)
    geometry = row.family(settings)
    if backend != "torchvision" and settings.counted.get("patch_expand_factor", 1) != 1:
        raise settings.error("patch_expand_factor", f"which {owner} disregards on Pillow; use backend 'torchvision'")
    if backend != "torchvision" and name == "Gemma4" and settings.is_null("resample"):
        raise ValueError(f"{files.main.origin}: resample is None, for which {owner}'s back ends differ; pass resample=")
    method, steps = read_method(settings, backend), read_steps(settings, backend, geometry.resizes_floats)
    settings.refuse_the_rest(FIXED, HARMLESS)
    return Recipe({"image_processor_type": owner, **settings.counted}, backend, geometry, method, steps)
