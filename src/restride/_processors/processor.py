"""The public class. Its methods import the rest of this folder, so that other programs do not wait for that.

A module's `__getattr__` could put off this file too, but it would slow every use of a name such as `restride.convert`.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from .._values.value import Value

if TYPE_CHECKING:
    from numpy.typing import DTypeLike
    from typing_extensions import Self

    from ..typing import Backend
    from .files import Config
    from .writer import Array


class ImageProcessor(Value):
    """A model's own preprocessing, with the bits that transformers, timm or open_clip gives, and without them.

    Make one with `from_config`, and call it with one image or a list of them.

    >>> processor = ImageProcessor.from_config({"image_processor_type": "CLIPImageProcessor"})
    >>> processor(np.zeros((480, 640, 3), np.uint8))["pixel_values"].shape
    (1, 3, 224, 224)
    """

    __module__ = "restride"
    __slots__ = ("_json", "_recipe")
    _defaults: ClassVar[dict[str, object]] = {"config": None, "backend": None}

    def __init__(self, config: Config, *, backend: Backend | None = None, **overrides: Any) -> None:
        from .calls import read_recipe

        self._recipe, self._json = read_recipe(config, backend, overrides)

    @classmethod
    def from_config(cls, config: Config, *, backend: Backend | None = None, **overrides: Any) -> Self:
        """Reads a model's folder, one of its JSON files, or a dict. Nothing is downloaded, and nothing is guessed.

        backend:   whose bits to give. "torchvision" is transformers' default. "pil" is its Pillow processors, and timm
                   and open_clip, on Pillow 13; "pil12" is the same on Pillow up to 12.1.
        overrides: keys of the configuration, such as `max_pixels`, which win over the files. None leaves a setting as
                   the files have it, and drops a key that restride does not know.

        A class or a setting that is not tested to match its library is a ValueError that names it.
        """
        return cls(config, backend=backend, **overrides)

    @property
    def config(self) -> dict[str, Any]:
        """The class and the settings that count, defaults included, as a new dict that `from_config` takes."""
        from .calls import copy_config

        return copy_config(self._recipe)

    @property
    def backend(self) -> Backend:
        """The back end whose bits it gives: "torchvision", "pil" or "pil12"."""
        return self._recipe.backend

    def __call__(self, images: Any, *, dtype: DTypeLike = "float32") -> dict[str, Array]:
        """Gives a dict of arrays, with the library's own keys, shapes and dtypes.

        images: one image or a list: Pillow images of any 8-bit mode, uint8 RGB of shape (H, W, 3), or `Yuv` frames.
                What is transparent is laid on white.
        dtype:  of the pixels; float16 and bfloat16 are rounded from the float32 result.
        """
        from .calls import run_recipe

        return run_recipe(self._recipe, images, dtype)

    def _identity(self) -> tuple[Any, ...]:
        return self._json, self.backend

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), backend=self.backend), (self.config,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}.from_config({self.config!r}, backend={self.backend!r})"

    __str__ = __repr__
