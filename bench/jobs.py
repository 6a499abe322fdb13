"""What the jobs of all families have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Callable

import numpy as np

Array = np.ndarray

IMAGENET = {"divide": 255.0, "mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}


class Job(ABC):
    """One row of a race's table."""

    name: str
    group: str  # the jobs of a group get a mean of their own

    @abstractmethod
    def close(self, got: Any, want: Any) -> bool:
        """Whether a peer's result is near enough to the right one to take part."""


class ArrayJob(Job):
    """A job from one array to another, whose last steps are to normalize and quantize. None leaves a step out."""

    to: str  # the result's dtype
    divide: float | None
    mean: Any
    std: Any
    quant: tuple | None  # (scale, zero point)

    @abstractmethod
    def input(self) -> Array:
        """The source, which is the same in every run."""

    @abstractmethod
    def expected(self, x: Array) -> Array:
        """The right result, worked out without restride."""

    @abstractmethod
    def traffic(self) -> int:
        """The bytes that any way must move: those of the cache lines that it reads, and those that it writes."""

    def values(self, x: Array, per_channel: Callable[[Any], Array] = np.float32) -> Array:
        """What those steps make of `x`. If its channels are not last, `per_channel` shapes the constants for it."""
        y = x.astype(np.float32)
        for step, constant in ((np.divide, self.divide), (np.subtract, self.mean), (np.divide, self.std)):
            if constant is not None:
                y = step(y, per_channel(constant))
        if self.quant:
            info = np.iinfo(self.to)
            y = np.clip(np.rint(y / np.float32(self.quant[0])) + self.quant[1], info.min, info.max)
        return y.astype(self.to)
