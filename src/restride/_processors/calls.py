"""What the methods of `ImageProcessor` do."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import convert
from ..typing import Backend
from .files import Config, Document, find_files
from .from_timm import read_open_clip, read_timm
from .from_transformers import read_transformers
from .images import open_images
from .recipe import METHOD_PREFIXES, Recipe
from .writer import Array, Writer

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

READERS = {"transformers": read_transformers, "timm": read_timm, "open_clip": read_open_clip}
ONE_FLOAT = np.zeros(1, np.float32)


def pixel_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    """`convert` knows every spelling of bfloat16, which NumPy lacks."""
    found: np.dtype[Any] = convert(ONE_FLOAT, dtype=dtype).dtype
    if found.kind in "biu" or found.itemsize > 4:
        raise ValueError(f"dtype is {found}, but must be float32, float16 or bfloat16")
    return found


def read_recipe(config: Config, backend: Backend | None, overrides: dict[str, Any]) -> tuple[Recipe, str]:
    """Also gives the recipe's settings as JSON, by which processors are compared."""
    if backend is not None and not (isinstance(backend, str) and backend in METHOD_PREFIXES):
        raise ValueError(f'backend is {backend!r}, but must be "torchvision", "pil" or "pil12"')
    files = find_files(config)
    recipe = READERS[files.library](files, backend, Document(f"the overrides of {files.main.origin}", overrides))
    return recipe, json.dumps(recipe.config, sort_keys=True)


def copy_config(recipe: Recipe) -> dict[str, Any]:
    config: dict[str, Any] = json.loads(json.dumps(recipe.config))
    return config


def run_recipe(recipe: Recipe, images: Any, dtype: DTypeLike) -> dict[str, Array]:
    writer = Writer(recipe.method, recipe.steps, pixel_dtype(dtype))
    return recipe.geometry(open_images(images), writer)
