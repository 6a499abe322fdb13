"""How to read a detector's outputs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

from .._reduce import reductions
from .._values.value import Value
from .detections import Detections
from .ultralytics import arguments_from


class BoxDecoder(Value, reductions.BoxDecoder):
    """Turns a detector's raw outputs into `Detections` in the source's pixels: `decode(outputs, source)`.

    format:     "yolov8", "yolov5", "yolox", "end-to-end", "dfl", "scrfd", "mediapipe", "rt-detr" or "detr".
    resize:     the Resize that made the model's input.
    classes:    how many the model has.
    above:      the probability that a score must exceed, also where the outputs are logits.
    iou, top, by_class: as in `nms`, for each image on its own.
    normalized: a YOLO's boxes and keypoints run from 0 to 1, as in Ultralytics' LiteRT exports.
    logits:     "dfl" scores come before their sigmoid.
    keypoints:  how many each detection has.
    rotated:    a YOLO's last channel is an angle.
    anchors:    for "mediapipe", the (A, 2) centres in the input's pixels.
    dequantize: a Quant or None for each output, or one for all. A Tensor brings its own.

    `outputs` is one array or Tensor, or a list of them in the model's order. `source` is the picture that went in, or
    its (height, width); a list of those decodes a batch to a list. With `tiles=`, the batch is the `boxes` that
    `convert` cut from one source, and their detections are merged.

    >>> y = np.zeros((1, 84, 8400), np.float32)
    >>> y[0, :5, 7] = 320, 320, 100, 200, 0.9
    >>> decode = BoxDecoder("yolov8", Resize(640, "opencv-linear", fit="pad"), classes=80)
    >>> decode(y, (1080, 1920))
    <Detections: 1 in a source of 1080 x 1920
      class 0, score 0.900, box (810.0, 240.0, 1110.0, 840.0)>
    """

    __module__ = "restride"
    __slots__ = ()
    _result_type: ClassVar[type[Detections]] = Detections
    _defaults: ClassVar[dict[str, object]] = {
        "format": None,
        "resize": None,
        "classes": None,
        "above": 0.25,
        "iou": 0.7,
        "top": 300,
        "by_class": True,
        "normalized": False,
        "logits": False,
        "keypoints": 0,
        "rotated": False,
        "anchors": None,
        "dequantize": None,
    }

    @property
    def anchors(self) -> tuple[tuple[float, float], ...] | None:
        """Each anchor's (x, y), or None."""
        return None if self._centres is None else tuple(map(tuple, self._centres.tolist()))

    @classmethod
    def from_ultralytics(cls, metadata: Mapping[str, Any], **overrides: Any) -> BoxDecoder:
        """The decoder that gives the answers of Ultralytics' `predict` for an export. Its `resize` is the letterbox.

        `metadata` is the export's, as strings or as parsed: ONNX Runtime's
        `session.get_modelmeta().custom_metadata_map`, or the contents of metadata.yaml. `overrides` are any of the
        constructor's arguments. Metadata does not tell `normalized`.
        """
        return cls(**{**arguments_from(metadata), **overrides})

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the arguments that are used are named, so that a later release's pickle opens here if it can."""
        used = {name: getattr(self, name) for name, default in self._defaults.items() if getattr(self, name) != default}
        return partial(type(self), **used), ()

    def _call(self, show: Callable[[Any], str]) -> str:
        """The resize is never cut short."""
        return super()._call(lambda value: repr(value) if isinstance(value, Value) else show(value))
