"""Each job's own library, on each back end that it has. The first that has the job is that library's default."""

from __future__ import annotations

import copy
from typing import Any, Callable

from PIL import Image

from ..racing import Ways
from .jobs import ProcessorJob


def as_way(run: Callable[[], Any]) -> Ways:
    import torch

    torch.set_num_threads(1)
    yield run, run


def transformers_way(job: ProcessorJob, images: list[Image.Image], suffix: str, tensors: str) -> Ways:
    import transformers

    processor = getattr(transformers, f"{job.processor}ImageProcessor{suffix}")(**copy.deepcopy(job.settings))
    return as_way(lambda: processor(images, return_tensors=tensors))


def on_torchvision(job: ProcessorJob, images: list[Image.Image], want: object) -> Ways:
    if job.processor != "timm":
        yield from transformers_way(job, images, "", "pt")


def on_pillow(job: ProcessorJob, images: list[Image.Image], want: object) -> Ways:
    if job.processor != "timm":
        yield from transformers_way(job, images, "Pil", "np")
        return
    import timm.data

    transform = timm.data.create_transform(**timm.data.resolve_data_config(pretrained_cfg=dict(job.settings)))
    (image,) = images
    yield from as_way(lambda: {"pixel_values": transform(image)[None]})


PEERS = {"torchvision": on_torchvision, "Pillow": on_pillow}
