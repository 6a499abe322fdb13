"""What a configuration comes to, whichever library it belongs to."""

from __future__ import annotations

from typing import Any, NamedTuple, cast

from ..typing import Backend, ResizeMethod
from .families.geometry import Geometry
from .settings import Settings
from .values import Arithmetic, Steps

METHOD_PREFIXES: dict[Backend, str] = {"torchvision": "torch", "pil": "pillow", "pil12": "pillow12"}


class Recipe(NamedTuple):
    config: dict[str, Any]  # only the settings that count, which give the same recipe again
    backend: Backend
    geometry: Geometry
    method: ResizeMethod
    steps: Steps


def method_for(backend: Backend, filter_name: str) -> ResizeMethod:
    """Pillow's choice of the nearest pixel is the same in every version."""
    prefix = "pillow" if filter_name == "nearest" else METHOD_PREFIXES[backend]
    return cast(ResizeMethod, f"{prefix}-{filter_name}")


def steps_for(arithmetic: Arithmetic, settings: Settings, blamed_key: str) -> Steps:
    steps = arithmetic.find_steps()
    if steps is None:
        raise settings.error(blamed_key, f"for which restride cannot give the bits of {settings.owner}")
    return steps
