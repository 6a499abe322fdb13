"""Each library's arithmetic from a byte to a model's input, and the value steps of `convert` that have its bits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import Norm, Quant, convert

Steps = dict[str, Any]  # keywords of `convert`

# With x a byte and f the factor:
#   "float64"  float32(x * f), with the product in float64: transformers on Pillow
#   "float32"  x * float32(f): torch's own product
#   "folded"   the same, but to normalize it divides the mean and the deviation by f: transformers on torchvision
#   "divided"  x / float32(1 / f): torchvision's ToTensor, and so timm and open_clip
Rescaling = Literal["float64", "float32", "folded", "divided"]

EVERY_BYTE = np.repeat(np.arange(256, dtype=np.uint8)[:, None], 3, axis=1)


class Arithmetic(NamedTuple):
    """A byte is rescaled by `factor`, and then normalized if there is a `mean`."""

    rescaling: Rescaling
    factor: float
    mean: Sequence[float] | None = None
    std: Sequence[float] | None = None

    def constants(self) -> tuple[float, NDArray[np.float32], NDArray[np.float32]]:
        """The factor, the mean and the deviation as the library applies them."""
        mean, std = np.array(self.mean or [0] * 3, np.float32), np.array(self.std or [1] * 3, np.float32)
        if self.rescaling != "folded" or self.mean is None:
            return self.factor, mean, std
        inverse = np.float32(1 / self.factor)
        return 1, mean * inverse, std * inverse

    def results(self) -> NDArray[np.float32]:
        """What the library makes of every byte in each channel."""
        factor, mean, std = self.constants()
        if self.rescaling == "float64":
            rescaled = (EVERY_BYTE.astype(np.float64) * factor).astype(np.float32)
        elif self.rescaling == "divided":
            rescaled = EVERY_BYTE.astype(np.float32) / np.float32(1 / factor)
        else:
            rescaled = EVERY_BYTE.astype(np.float32) * np.float32(factor)
        return np.asarray((rescaled - mean) / std)

    def candidates(self) -> Iterator[Steps]:
        factor, mean, std = self.constants()
        yield {"normalize": Norm(mean, std, divide=1 / factor)}
        yield {"dequantize": Quant(factor), "normalize": Norm(mean, std)}
        # For a short decimal such as 0.0078, x * 39 is exact, so dividing that by 5000 rounds once, as float64 does.
        ratio = Fraction(factor).limit_denominator(1 << 24)
        yield {"dequantize": Quant(ratio.numerator), "normalize": Norm(mean, std, divide=ratio.denominator)}

    def find_steps(self) -> Steps | None:
        """There are only 3 x 256 inputs, so each candidate is proved on all of them. Gives None if none matches."""
        with np.errstate(all="ignore"):
            wanted = self.results().tobytes()
            try:
                for steps in self.candidates():
                    if convert(EVERY_BYTE, "WC", **steps).tobytes() == wanted:
                        return steps
            except ValueError:  # a constant has left the range of float32
                pass
        return None
