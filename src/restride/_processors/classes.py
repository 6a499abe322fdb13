"""The image processors of transformers 5.27 that restride matches. Each must have recorded digests in the tests."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .families.crop_pct import ConvNext, Levit, PoolFormer
from .families.detection import Detr, Sam, Yolos
from .families.geometry import Geometry
from .families.multiples import Dpt, Glpn, Pixtral
from .families.pan_and_scan import PanAndScan
from .families.patch_budget import Gemma4, Siglip2
from .families.pixel_budget import Glm, PixelBudget
from .families.resize_crop import Clip, Dinov3, Llava, MobileVit, ResizeCrop, Sam2
from .families.tiles import Idefics3, InternVl, LlavaNext, LlavaOnevision

Defaults = dict[str, Any]


class ProcessorClass(NamedTuple):
    family: type[Geometry]
    defaults: Mapping[str, Any]  # of every setting that it supports
    model_types: str  # those in config.json that imply it, with spaces between them
    has_pillow_form: bool = True


# Filters, as Pillow numbers them.
LANCZOS: Defaults = {"resample": 1}
BILINEAR: Defaults = {"resample": 2}
BICUBIC: Defaults = {"resample": 3}

# Values.
RESCALED: Defaults = {"do_rescale": True, "rescale_factor": 1 / 255}
UNNORMALIZED = RESCALED | {"do_normalize": False}


def normalized(mean: object, std: object) -> Defaults:
    return RESCALED | {"do_normalize": True, "image_mean": mean, "image_std": std}


HALF = normalized(0.5, 0.5)
IMAGENET = normalized((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
OPENAI = normalized((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711))


# Sizes. `default_to_square` says what a file means by a size that is one number.
def sized(default_to_square: bool, **size: int) -> Defaults:
    return {"do_resize": True, "size": size, "default_to_square": default_to_square}


def square(side: int) -> Defaults:
    return sized(True, height=side, width=side)


def shortest(edge: int) -> Defaults:
    return sized(False, shortest_edge=edge)


def crop(side: int | None, by_default: bool = True) -> Defaults:
    return {"do_center_crop": by_default, "crop_size": side}


def pad(side: int | None, by_default: bool = True) -> Defaults:
    return {"do_pad": by_default, "pad_size": side}


def pixel_budget(least: int, most: int, frames: int = 2) -> Defaults:
    patches = {"patch_size": 14, "merge_size": 2, "temporal_patch_size": frames}
    return BICUBIC | OPENAI | sized(False, shortest_edge=least, longest_edge=most) | patches


MAY_CROP, MAY_PAD = crop(None, by_default=False), pad(None, by_default=False)
COMMON = MAY_CROP | MAY_PAD  # a class that has the library's common pipeline can do both
MIN_MAX_PIXELS: Defaults = {"min_pixels": None, "max_pixels": None}

CLIP = BICUBIC | OPENAI | shortest(224) | crop(224) | MAY_PAD
DETR = (
    BILINEAR | IMAGENET | pad(None) | {"max_size": 1333, "pad_and_return_pixel_mask": None}
    | {"do_resize": True, "size": {"shortest_edge": 800, "longest_edge": 1333}}
)  # fmt: skip
DPT = BICUBIC | HALF | square(384) | {"keep_aspect_ratio": False, "ensure_multiple_of": 1}
DPT |= {"do_pad": False, "size_divisor": None}
GLM = pixel_budget(112 * 112, 28 * 28 * 15000)
IDEFICS3 = LANCZOS | HALF | sized(True, longest_edge=1456) | {"max_image_size": {"longest_edge": 364}}
IDEFICS3 |= {"do_image_splitting": True, "do_pad": True, "return_row_col_info": False}
QWEN = pixel_budget(56 * 56, 28 * 28 * 1280) | MIN_MAX_PIXELS
TIPS = BILINEAR | UNNORMALIZED | square(448) | COMMON
# Gemma 3's class has no such numbers of its own. These are its outer processor's.
PAN_AND_SCAN: Defaults = {
    "do_pan_and_scan": False,
    "pan_and_scan_min_crop_size": 256,
    "pan_and_scan_max_num_crops": 4,
    "pan_and_scan_min_ratio_to_activate": 1.2,
}
UNTILED: Defaults = {"crop_to_patches": False, "min_patches": 1, "max_patches": 12}
NAFLEX: Defaults = {"patch_size": 16, "max_num_patches": 256}

# Each name goes on with "ImageProcessor".
CLASSES = {
    # Stretched, and perhaps cropped.
    "Beit": ProcessorClass(ResizeCrop, BICUBIC | HALF | square(224) | crop(224, False), "beit data2vec-vision"),
    "Blip": ProcessorClass(ResizeCrop, BICUBIC | OPENAI | square(384) | COMMON, "blip blip-2 instructblip"),
    "DeiT": ProcessorClass(ResizeCrop, BICUBIC | HALF | square(256) | crop(224) | MAY_PAD, "deit"),
    "DINOv3ViT": ProcessorClass(Dinov3, BILINEAR | IMAGENET | square(224) | MAY_CROP, "dinov3_vit", False),
    "LayoutLMv3": ProcessorClass(
        ResizeCrop, BILINEAR | HALF | square(224) | MAY_CROP | {"apply_ocr": True}, "layoutlmv3 udop"
    ),
    "OwlViT": ProcessorClass(ResizeCrop, BICUBIC | OPENAI | square(768) | crop(768, False) | MAY_PAD, "owlvit"),
    "PPChart2Table": ProcessorClass(ResizeCrop, BICUBIC | OPENAI | square(1024) | COMMON, "pp_chart2table"),
    "Pvt": ProcessorClass(ResizeCrop, BICUBIC | IMAGENET | square(224) | COMMON, "pvt pvt_v2"),
    "Sam2": ProcessorClass(Sam2, BILINEAR | IMAGENET | square(1024) | COMMON, "sam2 sam2_video edgetam", False),
    "Sam3": ProcessorClass(
        Sam2,
        BILINEAR | HALF | square(1008) | COMMON,
        "sam3 sam3_lite_text sam3_tracker sam3_tracker_video sam3_video",
        False,
    ),
    "Segformer": ProcessorClass(ResizeCrop, BILINEAR | IMAGENET | square(512), "segformer upernet"),
    "Siglip": ProcessorClass(
        ResizeCrop, BICUBIC | HALF | sized(False, height=224, width=224) | COMMON, "siglip colpali gemma3n paligemma"
    ),
    "Tipsv2": ProcessorClass(ResizeCrop, TIPS, "tipsv2", False),
    "Tipsv2Dpt": ProcessorClass(ResizeCrop, TIPS, "tipsv2_dpt", False),
    "ViT": ProcessorClass(
        ResizeCrop,
        BILINEAR | HALF | square(224) | COMMON,
        "vit vit_mae vit_msn clipseg dinat ijepa mgp-str swiftformer swin swinv2 trocr",
    ),
    # Scaled by the shorter side, and cropped.
    "Bit": ProcessorClass(ResizeCrop, CLIP, "bit dinov2 focalnet hiera pixio"),
    "Chameleon": ProcessorClass(
        ResizeCrop,
        LANCZOS | normalized(1, 1) | {"rescale_factor": 0.0078} | shortest(512) | crop(512) | MAY_PAD,
        "chameleon",
    ),
    "ChineseCLIP": ProcessorClass(ResizeCrop, CLIP, "chinese_clip"),
    "CLIP": ProcessorClass(
        Clip,
        CLIP | {"use_square_size": False},
        "clip aimv2 aimv2_vision_model altclip florence2 git groupvit kosmos-2 metaclip_2 mlcd vipllava xclip",
    ),
    "Llava": ProcessorClass(Llava, CLIP, "llava"),
    "MobileNetV1": ProcessorClass(ResizeCrop, BILINEAR | HALF | shortest(256) | crop(224) | MAY_PAD, "mobilenet_v1"),
    "MobileNetV2": ProcessorClass(ResizeCrop, BILINEAR | HALF | shortest(256) | crop(224), "mobilenet_v2"),
    "MobileViT": ProcessorClass(
        MobileVit,
        BICUBIC | RESCALED | shortest(224) | crop(256) | {"do_flip_channel_order": True},
        "mobilevit mobilevitv2",
    ),
    # Scaled to a little more than the crop.
    "ConvNext": ProcessorClass(
        ConvNext, BICUBIC | HALF | shortest(384) | {"crop_pct": 0.875}, "convnext convnextv2 cvt regnet resnet"
    ),
    "Levit": ProcessorClass(Levit, BICUBIC | IMAGENET | shortest(224) | crop(224) | MAY_PAD, "levit"),
    "PoolFormer": ProcessorClass(
        PoolFormer, BICUBIC | IMAGENET | shortest(224) | crop(224) | MAY_PAD | {"crop_pct": 0.9}, "poolformer"
    ),
    # Padded below and to the right.
    "ConditionalDetr": ProcessorClass(Detr, DETR, "conditional_detr"),
    "DeformableDetr": ProcessorClass(Detr, DETR, "deformable_detr lw_detr"),
    "Detr": ProcessorClass(Detr, DETR, "detr omdet-turbo table-transformer"),
    "GroundingDino": ProcessorClass(Detr, DETR, "grounding-dino mm-grounding-dino"),
    "PI0": ProcessorClass(
        ResizeCrop,
        BICUBIC | HALF | sized(False, max_height=224, max_width=224) | MAY_CROP | pad(224),
        "pi0 pi05",
        False,
    ),
    "RTDetr": ProcessorClass(
        Detr, BILINEAR | IMAGENET | UNNORMALIZED | sized(False, height=640, width=640) | MAY_PAD, "rt_detr deimv2"
    ),
    "Sam": ProcessorClass(Sam, BILINEAR | IMAGENET | sized(True, longest_edge=1024) | pad(1024), "sam sam_hq"),
    "Yolos": ProcessorClass(Yolos, DETR, "yolos"),
    # Scaled to multiples of a patch.
    "DPT": ProcessorClass(Dpt, DPT, "dpt depth_anything"),
    "GLPN": ProcessorClass(Glpn, BILINEAR | UNNORMALIZED | {"do_resize": True, "size_divisor": 32}, "glpn"),
    "Pixtral": ProcessorClass(
        Pixtral,
        BICUBIC | OPENAI | sized(True, longest_edge=1024) | {"patch_size": 16, "do_pad": True},
        "pixtral lighton_ocr mistral3 mistral_large4",
    ),
    "PromptDepthAnything": ProcessorClass(Dpt, DPT, "prompt_depth_anything"),
    # Within a budget of pixels.
    "CohereCompass": ProcessorClass(PixelBudget, QWEN, "cohere_compass"),
    "Ernie4_5_VLMoe": ProcessorClass(PixelBudget, pixel_budget(56 * 56, 28 * 28 * 6177, frames=1), "ernie4_5_vl_moe"),
    "Glm46V": ProcessorClass(Glm, GLM, "glm46v"),
    "Glm4v": ProcessorClass(Glm, GLM, "glm4v"),
    "Glmga": ProcessorClass(Glm, GLM | {"patch_expand_factor": 1}, "glmga"),
    "MiniMaxM3VL": ProcessorClass(
        PixelBudget, pixel_budget(56 * 56, 672 * 672) | MIN_MAX_PIXELS, "minimax_m3_vl", False
    ),
    "Qwen2VL": ProcessorClass(
        PixelBudget,
        QWEN,
        "qwen2_vl qwen2_5_vl qwen2_5_omni qwen3_vl qwen3_omni_moe qwen3_5 qwen3_5_moe qwen4 qwen4_exp qwen4_moe "
        "colqwen2 cosmos3_omni dots3_note exaone4_5 hyperclovax_vision_v2 lfm3_vl llava_onevision1_5",
    ),
    # Within a budget of patches.
    "Gemma4": ProcessorClass(
        Gemma4,
        BICUBIC
        | normalized(0, 1)
        | UNNORMALIZED
        | {"patch_size": 16, "pooling_kernel_size": 3, "max_soft_tokens": 280},
        "gemma4 embedding_gemma2",
    ),
    "Siglip2": ProcessorClass(Siglip2, BILINEAR | HALF | NAFLEX, "siglip2"),
    # Tiles or strips, and the whole image.
    "Gemma3": ProcessorClass(
        PanAndScan, BILINEAR | HALF | square(224) | PAN_AND_SCAN, "gemma3 shieldgemma2 t5gemma2 t5gemma2_encoder"
    ),
    "GotOcr2": ProcessorClass(
        InternVl, BICUBIC | OPENAI | square(384) | UNTILED, "got_ocr2 aya_vision internvl qianfan_ocr"
    ),
    "Idefics3": ProcessorClass(Idefics3, IDEFICS3, "idefics3"),
    "LlavaNext": ProcessorClass(
        LlavaNext,
        CLIP | {"do_pad": True, "image_grid_pinpoints": [(336, 672), (672, 336), (672, 672), (1008, 336), (336, 1008)]},
        "llava_next llava_next_video granite4_vision",
    ),
    "LlavaOnevision": ProcessorClass(
        LlavaOnevision,
        BICUBIC
        | OPENAI
        | sized(False, height=384, width=384)
        | MAY_CROP
        | {"do_pad": True}
        | {"image_grid_pinpoints": [(384 * rows, 384 * columns) for rows in range(1, 7) for columns in range(1, 7)]},
        "llava_onevision",
    ),
    "SmolVLM": ProcessorClass(Idefics3, IDEFICS3, "smolvlm"),
}

CLASS_OF_MODEL_TYPE = {model_type: name for name, row in CLASSES.items() for model_type in row.model_types.split()}

# What an outer processor, the `processor_class`, passes to its image processor whatever the file says.
IMPOSED: dict[str, Defaults] = {
    "AyaVisionProcessor": {"crop_to_patches": True},
    "Gemma3Processor": PAN_AND_SCAN,
    "GotOcr2Processor": UNTILED,
    "Granite4VisionProcessor": {"do_pad": True},
    "InternVLProcessor": {"crop_to_patches": True},
    "LightOnOcrProcessor": {"do_pad": True},
    "LlavaNextProcessor": {"do_pad": True},
    "QianfanOCRProcessor": {"crop_to_patches": True},
    "ShieldGemma2Processor": {"do_pan_and_scan": False},
    "Siglip2Processor": NAFLEX,
}
