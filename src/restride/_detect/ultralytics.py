"""Reads the metadata of Ultralytics' exports."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import Any

from .._values.resize import Resize

TASKS = "detect", "segment", "pose", "obb"


def arguments_from(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of the export's BoxDecoder."""
    if not isinstance(metadata, Mapping):
        raise TypeError(
            "metadata must be a mapping, such as session.get_modelmeta().custom_metadata_map, "
            f"not {type(metadata).__name__}"
        )
    if "task" not in metadata:
        raise ValueError(f'the metadata has no "task", so it is not Ultralytics\'; its keys are {list(metadata)}')
    task = metadata["task"]
    if task not in TASKS:
        raise ValueError(f"the export's task is {task!r}, which gives no boxes; a BoxDecoder takes {', '.join(TASKS)}")
    if metadata.get("head") == "RTDETRDecoder":
        raise ValueError("the export's head is RTDETRDecoder, whose rows fit none of BoxDecoder's formats")
    export = entry(metadata, "args", {})
    multiple = entry(metadata, "stride") if export.get("dynamic") else None
    return {
        "format": "end-to-end" if entry(metadata, "end2end", False) or export.get("nms") else "yolov8",
        "resize": Resize(entry(metadata, "imgsz"), "opencv-linear", fit="pad", multiple=multiple),
        "classes": len(entry(metadata, "names")),
        "keypoints": entry(metadata, "kpt_shape")[0] if task == "pose" else 0,
        "rotated": task == "obb",
    }


def entry(metadata: Mapping[str, Any], key: str, default: object = None) -> Any:
    """ONNX holds each entry as the text of a Python value."""
    value = metadata.get(key, default)
    if value is None:
        raise ValueError(f'the metadata has no "{key}"; its keys are {list(metadata)}')
    try:
        return ast.literal_eval(value) if isinstance(value, str) else value
    except (SyntaxError, ValueError):
        raise ValueError(f'the metadata\'s "{key}" is {value!r}, which is not a Python literal') from None
