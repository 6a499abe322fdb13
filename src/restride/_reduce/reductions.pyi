from collections.abc import Mapping, Sequence
from typing import Any, SupportsFloat, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray
from typing_extensions import TypeAlias, disjoint_base

from .._convert.quant import Quant
from .._detect import detections
from .._values.resize import Resize
from ..typing import BoxFormat

_Out = TypeVar("_Out")
# A program knows what its model has, so it need not test for None. Typeshed says this of `re.Match.group` too.
_MaybeNone: TypeAlias = Any

def find(
    src: Any,
    axes: str | None = None,
    *,
    max_over: str | Sequence[str] | None = None,
    above: SupportsFloat | None = None,
    top: SupportsIndex | None = None,
    dequantize: Quant | None = None,
) -> tuple[NDArray[np.float32], dict[str, NDArray[np.int64]]]:
    """The elements that pass up to three filters: their float32 values, and a dict of int64 indices by letter.

    axes:     a letter for each axis of `src`. A Tensor brings its own, and its `quant`.
    max_over: of elements that differ only on these axes, the best remains.
    above:    those that are greater remain.
    top:      at most this many of the best remain, best first. It counts for each index of N in turn, unless N is
              in `max_over`.

    Without `top`, the order is row-major over the axes outside `max_over`. Elements compare as the float32 that
    `convert` would give. NaN ranks below -inf, and ties go to the lower index.
    """

def take(src: Any, axes: str, at: Mapping[str, Any], *, dequantize: Quant | None = None) -> NDArray[Any]:
    """The values at the positions `at`, which `find` gives, as in `take(head, "NCHW->KC", at)`.

    The result's one new letter counts the positions, and its other axes are taken whole. Each remaining axis of `src`
    is indexed by its entry in `at`, or has length 1. Other entries are ignored. A Tensor brings its letters and its
    `quant`.

    The result is float32. But integers of 32 and 64 bits and float64 keep their dtype, unless they are dequantized.
    """

@overload
def argmax(
    src: Any,
    axes: str | None = None,
    *,
    over: str,
    resize: Resize | None = None,
    dequantize: Quant | None = None,
    dtype: DTypeLike | None = None,
    out: None = None,
) -> NDArray[Any]:
    """The index of the best element along the axis `over`, in what `convert` would give for `resize` and `dequantize`.

    axes:   "NCHW", or "NCHW->HW" to name the result's too. A Tensor brings its own side, and its `quant`.
    resize: a "linear" Resize of axes H and W, with any fit. Its border never wins over a score, and where there
            is only border, the index is 0.
    dtype:  of the result; by default `out`'s, or int64.

    NaN ranks below -inf, so it never wins, whereas NumPy's does. Ties go to the lower index.
    """

@overload
def argmax(
    src: Any,
    axes: str | None = None,
    *,
    over: str,
    resize: Resize | None = None,
    dequantize: Quant | None = None,
    dtype: DTypeLike | None = None,
    out: _Out,
) -> _Out: ...
def nms(
    boxes: Any, scores: Any, *, iou: SupportsFloat, classes: Any = None, top: SupportsIndex | None = None
) -> NDArray[np.int64]:
    """Non-maximum suppression: the int64 indices of the boxes that stay, best first.

    boxes:   rows of (x0, y0, x1, y1), read as float32.
    iou:     from 0 to 1. A box goes if its intersection over union with a better one that stays is greater.
    classes: whole numbers. Only boxes of one class suppress each other.
    top:     at most this many stay. It cuts the same result short.

    Of equal scores, the lower index is the better. An empty, inverted or NaN box is always kept, and never removes
    another. If several boxes, and more than half of all, are inverted, they are refused as likely (x, y, w, h).
    """

@disjoint_base
class Detections:
    source_size: tuple[int, int]
    """The picture's (height, width)."""
    boxes: NDArray[np.float32]
    """float32 (K, 4) rows of (x0, y0, x1, y1), clipped to the picture."""
    scores: NDArray[np.float32]
    """K float32 probabilities, best first."""
    classes: NDArray[np.int64]
    """K int64 classes."""
    keypoints: NDArray[np.float32] | _MaybeNone
    """float32 (K, P, 2) points, not clipped; or None."""
    keypoint_scores: NDArray[np.float32] | _MaybeNone
    """float32 (K, P); or None."""
    corners: NDArray[np.float32] | _MaybeNone
    """float32 (K, 4, 2) corners of rotated boxes, not clipped; or None."""
    masks: list[NDArray[np.bool_]] | _MaybeNone
    """A list of K bool arrays, each of rows ceil(y0):ceil(y1) and columns ceil(x0):ceil(x1); or None."""

@disjoint_base
class BoxDecoder:
    def __init__(
        self,
        format: BoxFormat,
        resize: Resize,
        *,
        classes: SupportsIndex,
        above: SupportsFloat = 0.25,
        iou: SupportsFloat = 0.7,
        top: SupportsIndex | None = 300,
        by_class: bool = True,
        normalized: bool = False,
        logits: bool = False,
        keypoints: SupportsIndex = 0,
        rotated: bool = False,
        anchors: Any = None,
        dequantize: Quant | Sequence[Quant | None] | None = None,
    ) -> None: ...
    @overload
    def __call__(
        self, outputs: Any, source: tuple[int | np.integer[Any], ...] | list[int], *, tiles: Any = None
    ) -> detections.Detections:
        """What was found in `source`, a picture or its (height, width); or for a list of those, a list."""
    @overload
    def __call__(
        self, outputs: Any, source: list[Any] | tuple[Any, ...], *, tiles: None = None
    ) -> list[detections.Detections]: ...
    @overload
    def __call__(self, outputs: Any, source: object, *, tiles: Any = None) -> detections.Detections: ...
    @property
    def format(self) -> BoxFormat:
        """How the outputs hold the boxes. It is None until the decoder is built."""
    @property
    def resize(self) -> Resize:
        """The Resize that makes the model's input."""
    @property
    def classes(self) -> int:
        """How many classes the model has."""
    @property
    def above(self) -> float:
        """The probability that a score must exceed."""
    @property
    def iou(self) -> float:
        """The overlap above which the worse of two boxes goes."""
    @property
    def top(self) -> int | None:
        """The most detections that an image gives; or None."""
    @property
    def by_class(self) -> bool:
        """Whether only boxes of one class suppress each other."""
    @property
    def normalized(self) -> bool:
        """Whether boxes and keypoints run from 0 to 1 of the input."""
    @property
    def logits(self) -> bool:
        """Whether the scores of 'dfl' come before their sigmoid."""
    @property
    def keypoints(self) -> int:
        """How many keypoints each detection has."""
    @property
    def rotated(self) -> bool:
        """Whether the last channel is an angle."""
    @property
    def dequantize(self) -> Quant | tuple[Quant | None, ...] | None:
        """One Quant for all the outputs, a tuple with an entry for each, or None."""
    @property
    def _centres(self) -> NDArray[np.float32] | None: ...
