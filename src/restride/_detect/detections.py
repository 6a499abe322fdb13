"""What a detector found in one picture."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._reduce import reductions
from .._subclasses import Subclassable

ARRAYS = "boxes", "scores", "classes", "keypoints", "keypoint_scores", "corners"


class Detections(Subclassable, reductions.Detections):
    """The K objects that a `BoxDecoder` found in one picture, in its pixels, best first.

    It has `boxes`, `scores` and `classes`; and `keypoints`, `keypoint_scores`, `corners` and `masks`, which are None if
    the model lacks them. An index, a slice, a mask or indices select a `Detections`, as in `found[found.classes == 0]`.
    """

    __module__ = "restride"
    __slots__ = ()

    def __init__(
        self,
        source_size: tuple[int, int],
        boxes: NDArray[np.float32],
        scores: NDArray[np.float32],
        classes: NDArray[np.int64],
        keypoints: NDArray[np.float32] | None = None,
        keypoint_scores: NDArray[np.float32] | None = None,
        corners: NDArray[np.float32] | None = None,
        masks: list[NDArray[np.bool_]] | None = None,
    ) -> None:
        self.source_size, self.boxes, self.scores, self.classes = source_size, boxes, scores, classes
        self.keypoints, self.keypoint_scores, self.corners, self.masks = keypoints, keypoint_scores, corners, masks

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: Any) -> Detections:
        chosen = np.arange(len(self))[index].reshape(-1)
        found = copy.copy(self)
        for name, array in zip(ARRAYS, self._arrays()):
            setattr(found, name, None if array is None else array[chosen])
        found.masks = None if self.masks is None else [self.masks[k] for k in chosen]
        return found

    def full_masks(self) -> NDArray[np.bool_]:
        """The masks as one bool array of (K, height, width), which is false outside each box."""
        if self.masks is None:
            raise ValueError("these detections have no masks: the model gave no prototypes")
        full = np.zeros((len(self), *self.source_size), bool)
        for image, mask, (x0, y0, x1, y1) in zip(full, self.masks, np.ceil(self.boxes).astype(int)):
            image[y0:y1, x0:x1] = mask
        return full

    def _arrays(self) -> list[Any]:
        return [getattr(self, name) for name in ARRAYS]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.source_size, *self._arrays(), self.masks)

    def __repr__(self) -> str:
        most_rows = 10
        height, width = self.source_size
        extras = "".join(
            f", with {name}" for name in ("keypoints", "corners", "masks") if getattr(self, name) is not None
        )
        rows = [
            f"\n  class {label}, score {score:.3f}, box ({x0:.1f}, {y0:.1f}, {x1:.1f}, {y1:.1f})"
            for label, score, (x0, y0, x1, y1) in zip(self.classes[:most_rows], self.scores, self.boxes)
        ]
        rest = f"\n  and {len(self) - most_rows} more" if len(self) > most_rows else ""
        return f"<{type(self).__name__}: {len(self)} in a source of {height} x {width}{extras}{''.join(rows)}{rest}>"
