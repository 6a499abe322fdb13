"""The images and the configurations that the processors race on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from ..jobs import IMAGENET, Array, Job

VGA, FULL_HD, PHONE = (480, 640), (1080, 1920), (3024, 4032)
ALBUM = ((375, 500), (500, 333), VGA, (640, 427), (768, 1024), (1200, 1600), (1350, 1080), FULL_HD) * 2
SHADOW = 56  # pixels around a window's screenshot, over which it fades out


@dataclass(eq=False)
class ProcessorJob(Job):
    name: str
    processor: str  # a class of transformers, without its "ImageProcessor"; or "timm"
    sizes: tuple[tuple[int, int], ...]
    settings: Mapping[str, Any] = field(default_factory=dict)
    mode: str = "RGB"
    group: str = "processors"

    def config(self) -> dict[str, Any]:
        if self.processor == "timm":
            return {"pretrained_cfg": self.settings}
        return {"image_processor_type": f"{self.processor}ImageProcessor", **self.settings}

    def images(self) -> list[Image.Image]:
        """They lie in Pillow's own memory, as a decoder leaves them."""
        rng, images = np.random.default_rng(0), []
        for height, width in self.sizes:
            image = Image.fromarray(rng.integers(0, 256, (height // 8, width // 8, 3), np.uint8)).resize(
                (width, height)
            )
            if self.mode == "RGBA":
                window = np.full((height - 2 * SHADOW, width - 2 * SHADOW), 255, np.uint8)
                image.putalpha(Image.fromarray(np.pad(window, SHADOW, "linear_ramp")))
            images.append(image)
        return images

    def close(self, got: Mapping[str, Array], want: Mapping[str, Array]) -> bool:
        """A library's two back ends differ by a few grey levels here and there."""
        x, y = np.asarray(got["pixel_values"]), want["pixel_values"]
        return x.shape == y.shape and np.abs(x - y).mean() < 0.01


DINOV2 = {"size": {"shortest_edge": 256}, "image_mean": IMAGENET["mean"], "image_std": IMAGENET["std"]}
SMOLVLM = {"size": {"longest_edge": 2048}, "max_image_size": {"longest_edge": 512}}

JOBS = [
    ProcessorJob("CLIP, VGA", "CLIP", (VGA,)),
    ProcessorJob("SigLIP 384, 12 MP", "Siglip", (PHONE,), {"size": {"height": 384, "width": 384}}),
    ProcessorJob("DINOv2, 1080p", "Bit", (FULL_HD,), DINOV2),
    ProcessorJob("timm ResNet, VGA", "timm", (VGA,), {"input_size": (3, 224, 224), "crop_pct": 0.95}),
    ProcessorJob("DETR, 720p", "Detr", ((720, 1280),)),
    ProcessorJob("SAM, 3 MP", "Sam", ((1500, 2250),)),
    ProcessorJob("Qwen2.5-VL, 1080p", "Qwen2VL", (FULL_HD,), {"min_pixels": 3136, "max_pixels": 1003520}),
    ProcessorJob("SmolVLM, 2 MP", "SmolVLM", ((1200, 1600),), SMOLVLM),
    ProcessorJob("CLIP, RGBA screenshot", "CLIP", ((1440, 2560),), mode="RGBA"),
    ProcessorJob("CLIP, 16 photographs", "CLIP", ALBUM),
]
