"""The configurations and images on which `ImageProcessor` must match its libraries.

`make processors` runs the real libraries on these, and records the digests that tests/processors checks.
"""

import hashlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np

REFUSED = "refused"  # stands for the digest of a call that the library fails
BACKENDS = ("torchvision", "pil", "pil12")


class Case(NamedTuple):
    config: dict
    calls: list  # each is a list of images, as (height, width) or (height, width, Pillow's mode)
    backends: tuple = BACKENDS


@lru_cache(maxsize=64)
def pixels(height, width, channels=3):
    """Noise among black and white, which makes filters overshoot. It does not depend on NumPy's generators."""
    mixed = np.arange(height * width * channels, dtype=np.uint32) + np.uint32(height * 65537 + width)
    for _ in range(2):
        mixed = (mixed ^ mixed >> np.uint32(15)) * np.uint32(0x9E3779B1)
    stretched = (mixed >> np.uint32(23)).astype(np.int32) - 128
    return stretched.clip(0, 255).astype(np.uint8).reshape(height, width, channels)


def picture(height, width, mode=None):
    """An array; or a Pillow image, which has a transparent colour if its mode ends with "+"."""
    if mode is None:
        return pixels(height, width)
    from PIL import Image

    image = Image.frombytes(mode.rstrip("+"), (width, height), pixels(height, width, 4).tobytes())
    if mode[0] == "P":
        image.putpalette(pixels(1, 256).tobytes())
    if mode.endswith("+"):
        image.info["transparency"] = (255, 255, 0) if mode == "RGB+" else 0
    return image


def digest(outputs):
    hashed = hashlib.sha256()
    for key in sorted(outputs):
        array = np.ascontiguousarray(outputs[key])
        hashed.update(f"{key} {array.dtype} {array.shape}".encode())
        hashed.update(array.tobytes())
    return hashed.hexdigest()[:12]


def exactly(height, width):
    return {"height": height, "width": width}


def edges(shortest, longest=None):
    return {"shortest_edge": shortest} | ({"longest_edge": longest} if longest else {})


def cropped(height, width):
    return {"do_center_crop": True, "crop_size": exactly(height, width)}


LANDSCAPE, PORTRAIT, SQUARE, TINY, STRIP = (97, 131), (150, 67), (64, 64), (5, 3), (19, 333)
ODD_CALLS = [[LANDSCAPE], [PORTRAIT], [TINY], [STRIP], [SQUARE, SQUARE], [LANDSCAPE, PORTRAIT, LANDSCAPE, SQUARE]]

STRETCHED = {"size": exactly(37, 53)}
CROPPED = {"size": edges(41), **cropped(32, 35)}
CAPPED = {"size": edges(48, 77)}
BUDGET = {"size": edges(28 * 28 * 2, 28 * 28 * 9)}
DEPTH = {"size": exactly(70, 56), "keep_aspect_ratio": True, "ensure_multiple_of": 14}
SPLIT = {"size": {"longest_edge": 75}, "max_image_size": {"longest_edge": 32}}
PINPOINTS = {"image_grid_pinpoints": [[24, 48], [48, 24], [48, 48], [72, 24], [24, 72], [96, 120]]}

# For each class, settings that make its results small.
SMALL = {
    **dict.fromkeys(
        ["Beit", "Blip", "DINOv3ViT", "OwlViT", "PPChart2Table", "Pvt", "RTDetr", "Sam2", "Sam3", "Segformer"],
        STRETCHED,
    ),
    **dict.fromkeys(["Gemma3", "Siglip", "Tipsv2", "Tipsv2Dpt", "ViT"], STRETCHED),
    **dict.fromkeys(
        ["Bit", "Chameleon", "ChineseCLIP", "CLIP", "Levit", "Llava", "MobileNetV1", "MobileNetV2", "MobileViT"],
        CROPPED,
    ),
    **dict.fromkeys(["ConditionalDetr", "DeformableDetr", "Detr", "GroundingDino", "Yolos"], CAPPED),
    **dict.fromkeys(["CohereCompass", "Ernie4_5_VLMoe", "Glm46V", "Glm4v", "Glmga", "MiniMaxM3VL", "Qwen2VL"], BUDGET),
    **dict.fromkeys(["DPT", "PromptDepthAnything"], DEPTH),
    **dict.fromkeys(["Idefics3", "SmolVLM"], SPLIT),
    "ConvNext": {"size": edges(33)},
    "DeiT": STRETCHED | cropped(30, 32),
    "Gemma4": {"patch_size": 4, "pooling_kernel_size": 2, "max_soft_tokens": 70},
    "GLPN": {"size_divisor": 12},
    "GotOcr2": {"size": exactly(24, 32), "crop_to_patches": True, "max_patches": 6},
    "LayoutLMv3": STRETCHED,
    "LlavaNext": PINPOINTS | {"size": edges(24), **cropped(24, 24)},
    "LlavaOnevision": PINPOINTS | {"size": exactly(24, 24)},
    "PI0": {"size": {"max_height": 40, "max_width": 50}, "pad_size": exactly(41, 52)},
    "Pixtral": {"size": {"longest_edge": 100}, "patch_size": 14},
    "PoolFormer": CROPPED,
    "Sam": {"size": {"longest_edge": 61}, "pad_size": exactly(64, 64)},
    "Siglip2": {"patch_size": 6, "max_num_patches": 50},
}
ONLY_TORCHVISION = {"DINOv3ViT", "MiniMaxM3VL", "PI0", "Sam2", "Sam3", "Tipsv2", "Tipsv2Dpt"}

# What a class cannot do without. LLaVA-NeXT's own tile does not divide its pinpoints, and no checkpoint has it.
NEEDED = {"LayoutLMv3": {"apply_ocr": False}, "LlavaNext": {"size": edges(336), **cropped(336, 336)}}

# Changes to a class's small settings.
VARIANTS = {
    "ViT": {
        "one number": {"size": 45},
        "one number, not square": {"size": 45, "default_to_square": False},
        "a list": {"size": [21, 34]},
        "capped": CAPPED | {"do_pad": True},
        "fitted inside": {"size": {"max_height": 40, "max_width": 50}, "do_pad": True, "pad_size": exactly(44, 50)},
        "a larger crop": cropped(40, 58),
        "cropped and padded": cropped(40, 20) | {"do_pad": True, "pad_size": 48},
        "not resized": {"do_resize": False},
        "not rescaled": {"do_rescale": False, "image_mean": [123.675, 116.28, 103.53], "image_std": [58.4, 57.1, 57.4]},
        "not normalized": {"do_normalize": False},
        "another factor": {"rescale_factor": 1 / 127.5, "image_mean": 1, "image_std": 1},
        "a rounded factor": {"rescale_factor": 0.00392157},
        "lanczos": {"resample": 1},
        "box": {"resample": 4},
        "nearest": {"resample": 0},
    },
    "CLIP": {
        "older": {
            "image_processor_type": None,
            "feature_extractor_type": "CLIPFeatureExtractor",
            "size": 41,
            "crop_size": 32,
        },
        "fast": {"image_processor_type": "CLIPImageProcessorFast"},
        "null switches": {"do_center_crop": None, "do_normalize": None},
        "only cropped": {"do_resize": False},
        "square": {"use_square_size": True},
    },
    "Siglip": {"one number": {"size": 30}},
    "DINOv3ViT": {"bicubic and cropped": CROPPED | {"resample": 3}, "a larger crop": cropped(40, 58)},
    "MobileViT": {"RGB": {"do_flip_channel_order": False}},
    "Llava": {"squared": {"do_pad": True}},
    "ConvNext": {"one number": {"size": 33, "crop_pct": 0.95}, "a larger crop": {"crop_pct": 1.1}},
    "Levit": {"stretched": STRETCHED},
    "PoolFormer": {"square": {"size": exactly(35, 35)}, "oblong": STRETCHED, "null": {"crop_pct": None}},
    "Detr": {
        "older": {"size": 48, "max_size": 60},
        "older, with the usual cap": {"size": 48},
        "older, not padded": {"pad_and_return_pixel_mask": False},
        "kept": {"size": edges(97, 200)},
        "pad_size": {"pad_size": exactly(80, 77)},
        "fitted inside": {"size": {"max_height": 40, "max_width": 50}},
    },
    "Yolos": {"kept": {"size": edges(67, 300)}, "stretched": STRETCHED},
    "RTDetr": {"padded": CAPPED | {"do_pad": True, "do_normalize": True}},
    "Sam": {"not padded": {"do_pad": False}, "padded to the batch": {"pad_size": None}},
    "DPT": {"stretched": {"keep_aspect_ratio": False}, "padded": {"do_pad": True, "size_divisor": 9}},
    "PromptDepthAnything": {"padded": {"do_pad": True, "size_divisor": 9}},
    "Pixtral": {"oblong": {"size": exactly(60, 90), "patch_size": exactly(8, 12)}},
    "Qwen2VL": {
        "older names": {"min_pixels": 4000, "max_pixels": 12000},
        "other patches": {"patch_size": 16, "merge_size": 1, "temporal_patch_size": 3},
        "not resized": {"do_resize": False, "patch_size": 16},
    },
    "Glmga": {"expanded": {"patch_size": 7, "patch_expand_factor": 2}},
    "Gemma3": {
        "strips": {
            "do_pan_and_scan": True,
            "pan_and_scan_min_crop_size": 18,
            "pan_and_scan_max_num_crops": 4,
            "pan_and_scan_min_ratio_to_activate": 1.2,
        },
        "overruled": {"do_pan_and_scan": True, "processor_class": "Gemma3Processor"},
    },
    "GotOcr2": {
        "at least four": {"min_patches": 4, "max_patches": 12},
        "InternVL": {"crop_to_patches": False, "processor_class": "InternVLProcessor"},
        "overruled": {"processor_class": "GotOcr2Processor"},
    },
    "Siglip2": {"overruled": {"processor_class": "Siglip2Processor"}},
    "Idefics3": {
        "not split": {"do_image_splitting": False, "return_row_col_info": True},
        "not resized": {"do_resize": False, "return_row_col_info": True},
        "one tile": {"size": {"longest_edge": 20}},
        "no mask": {"do_pad": False},
    },
    "LlavaNext": {"not padded": {"do_pad": False}},
}
PILLOW_ONLY_FILTERS = (0, 4)


def transformers_cases():
    for name, small in SMALL.items():
        backends = BACKENDS[:1] if name in ONLY_TORCHVISION else BACKENDS
        config = {"image_processor_type": f"{name}ImageProcessor", **NEEDED.get(name, {})}
        # A long image keeps the results of the largest defaults small.
        yield f"{name}, defaults", Case(config, [[(41, 203)]], backends[:2])
        yield name, Case(config | small, ODD_CALLS, backends)
        for variant, settings in VARIANTS.get(name, {}).items():
            own = backends[1:] if settings.get("resample") in PILLOW_ONLY_FILTERS else backends
            own = own[:1] if "patch_expand_factor" in settings else own
            yield f"{name}, {variant}", Case(config | small | settings, ODD_CALLS, own)
    pixtral = {"image_processor_type": "PixtralImageProcessor", **SMALL["Pixtral"]}
    outer = {"processor_class": "PixtralProcessor", "patch_size": 14, "spatial_merge_size": 2}
    yield "Pixtral, merged", Case({"image_processor": pixtral, **outer}, ODD_CALLS)
    past_the_limit = {"size": {"longest_edge": 4200}, "max_image_size": {"longest_edge": 64}}
    yield "SmolVLM, past 4096", Case({"image_processor_type": "SmolVLMImageProcessor", **past_the_limit}, [[(3, 400)]])
    gemma4 = {"image_processor_type": "Gemma4ImageProcessor", **SMALL["Gemma4"]}
    yield "Gemma4, slivers", Case(gemma4, [[(2, 333), (400, 3)]])
    modes = [[(*LANDSCAPE, mode)] for mode in ("RGB", "RGBA", "L", "LA", "P", "PA", "1", "RGB+", "L+", "P+")]
    yield "CLIP, modes", Case({"image_processor_type": "CLIPImageProcessor", **CROPPED}, modes)


def timm_cases():
    settings = {
        "defaults": {},
        "bilinear": {"input_size": [3, 32, 32], "interpolation": "bilinear", "crop_pct": 0.95},
        "oblong": {"input_size": [3, 30, 45], "crop_pct": 0.9, "mean": [0.5] * 3, "std": [0.5] * 3},
        "a larger crop": {"input_size": [3, 33, 33], "crop_pct": 1.15},
        "squash": {"input_size": [3, 30, 45], "crop_mode": "squash", "crop_pct": 0.93},
        "border": {"input_size": [3, 35, 35], "crop_mode": "border", "crop_pct": 0.96},
        "oblong border": {"input_size": [3, 45, 30], "crop_mode": "border", "crop_pct": 1.0},
        **{name: {"input_size": [3, 32, 32], "interpolation": name} for name in ("lanczos", "box", "nearest")},
    }
    for name, own in settings.items():
        yield f"timm, {name}", Case({"architecture": "resnet18", "pretrained_cfg": own}, ODD_CALLS, BACKENDS[1:])
    yield "timm, oldest", Case({"architecture": "resnet18", **settings["oblong"]}, ODD_CALLS, BACKENDS[1:])
    rebuilt = {"architecture": "test_vit", "pretrained_cfg": {"fixed_input_size": True}, "model_args": {"img_size": 48}}
    yield "timm, rebuilt", Case(rebuilt, ODD_CALLS, BACKENDS[1:])


def open_clip_cases():
    settings = {
        "defaults": (32, {}),
        "oblong": ([32, 48], {"interpolation": "bilinear", "mean": [0.5] * 3, "std": [0.5] * 3}),
        "squash": ([48, 32], {"resize_mode": "squash", "interpolation": "random"}),
        "longest": (32, {"resize_mode": "longest"}),
        "longest, on grey": ([32, 48], {"resize_mode": "longest", "fill_color": 114}),
        "the model's size": (32, {"size": 64}),
    }
    for name, (size, own) in settings.items():
        vision = {"image_size": size, "layers": 1, "width": 64, "patch_size": 16}
        text = {"context_length": 4, "vocab_size": 8, "width": 8, "heads": 1, "layers": 1}
        config = {"model_cfg": {"embed_dim": 8, "vision_cfg": vision, "text_cfg": text}, "preprocess_cfg": own}
        yield f"open_clip, {name}", Case(config, ODD_CALLS, BACKENDS[1:])


CASES = dict([*transformers_cases(), *timm_cases(), *open_clip_cases()])
