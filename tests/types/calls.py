"""What mypy infers and what it refuses. `make lint` checks this file, and nothing runs it.

Each `type: ignore` marks a mistake that must be caught: in strict mode, mypy reports one that is not needed.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import assert_type

import restride as rs
from restride.typing import Backend, BoxFormat, Gray, Isa, Matrix, ResizeMethod, WarpMethod

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]


def a_result_has_the_type_of_out(image: NDArray[np.uint8], out: Floats, tensor: rs.Tensor, frame: rs.Yuv) -> None:
    assert_type(rs.convert(image, "HWC->CHW"), NDArray[Any])
    assert_type(rs.convert([image, frame], "HWC->NCHW", out=None), NDArray[Any])
    assert_type(rs.convert(image, out=out), Floats)
    assert_type(rs.convert(image, out=tensor), rs.Tensor)
    assert_type(rs.convert(image, out=frame), rs.Yuv)
    assert_type(list(map(rs.convert, [image])), list[NDArray[Any]])

    converter = rs.Converter("HWC->NCHW", gray="opencv")
    assert_type(converter(frame, boxes=[(0, 0, 8, 8)]), NDArray[Any])
    assert_type(converter(frame, out=out), Floats)
    assert_type(converter(frame, out=tensor), rs.Tensor)

    assert_type(rs.argmax(out, "NC", over="C"), NDArray[Any])
    assert_type(rs.argmax(out, "NC", over="C", out=image), NDArray[np.uint8])


def a_copy_of_a_tensor_is_a_tensor(image: NDArray[np.uint8], tensor: rs.Tensor) -> None:
    assert_type(rs.copy(tensor), rs.Tensor)
    assert_type(rs.copy(image), NDArray[Any])
    assert_type(rs.copy(tensor, out=image), NDArray[np.uint8])
    assert_type(rs.strided_slice(tensor, [0], [1]), rs.Tensor)
    assert_type(rs.strided_slice(image, [0], [1]), NDArray[Any])
    assert_type(rs.strided_slice(image, [0], [1], out=tensor), rs.Tensor)


def views_keep_their_type(tensor: rs.Tensor, frame: rs.Yuv) -> None:
    assert_type(tensor[0, 1:], rs.Tensor)
    assert_type(tensor[0, 1], Any)
    assert_type(frame[8:, :, ::-1].rot90(), rs.Yuv)
    frame[0]  # type: ignore[index]


def reductions(head: Floats, resize: rs.Resize) -> None:
    scores, at = rs.find(head, "NCA", max_over="C", above=0.25)
    assert_type(scores, Floats)
    assert_type(at["C"], Indices)
    boxes = rs.take(head, "NCA->KC", at)
    assert_type(boxes, NDArray[Any])
    assert_type(rs.nms(boxes, scores, iou=0.7), Indices)
    assert_type(resize.to_source(boxes, (1080, 1920)), Floats)
    rs.nms(boxes, scores)  # type: ignore[call-arg]
    rs.argmax(head, "NC")  # type: ignore[call-overload]


def one_source_gives_detections(
    decode: rs.BoxDecoder, head: Floats, image: NDArray[np.uint8], frame: rs.Yuv, shape: tuple[int, ...]
) -> None:
    assert_type(decode(head, image), rs.Detections)
    assert_type(decode(head, rs.convert(frame)), rs.Detections)
    assert_type(decode([head, head], frame), rs.Detections)
    assert_type(decode(head, (1080, 1920)), rs.Detections)
    assert_type(decode(head, [1080, 1920]), rs.Detections)
    assert_type(decode(head, (np.int64(1080), np.int64(1920))), rs.Detections)
    assert_type(decode(head, shape[:2]), rs.Detections)
    assert_type(decode(head, image.shape[:2]), rs.Detections)
    assert_type(decode(head, image, tiles=[(0, 0, 640, 640)]), rs.Detections)

    found = decode(head, image)
    assert_type(found[found.classes == 0].boxes, Floats)
    assert_type(found.full_masks(), NDArray[np.bool_])
    assert_type(found.masks[0], NDArray[np.bool_] | Any)


def a_list_of_sources_gives_a_list(
    decode: rs.BoxDecoder, head: Floats, images: list[NDArray[np.uint8]], frame: rs.Yuv
) -> None:
    assert_type(decode(head, images), list[rs.Detections])
    assert_type(decode(head, [frame, images[0]]), list[rs.Detections])
    assert_type(decode(head, (frame, frame)), list[rs.Detections])
    assert_type(decode(head, [(1080, 1920), (720, 1280)]), list[rs.Detections])


def attributes_can_be_passed_on(
    resize: rs.Resize, warp: rs.Warp, frame: rs.Yuv, decode: rs.BoxDecoder, processor: rs.ImageProcessor
) -> None:
    assert_type(resize.method, ResizeMethod)
    assert_type(warp.method, WarpMethod)
    assert_type(frame.matrix, Matrix)
    assert_type(decode.format, BoxFormat)
    assert_type(processor.backend, Backend)
    assert_type(rs.Converter().gray, Gray | None)
    assert_type(rs.isa(), Isa)
    rs.Resize(resize.size, resize.method, fit=resize.fit, anchor=resize.anchor)
    rs.Warp(warp.matrices, warp.size, warp.method, border=warp.border)
    resize.method = "linear"  # type: ignore[misc]


def misspelt_strings_are_refused(data: bytes, points: Floats, resize: rs.Resize) -> None:
    rs.Resize(640, "bilinear")  # type: ignore[arg-type]
    rs.Resize(640, "opencv4-linear")  # type: ignore[arg-type]
    rs.Resize(640, "linear", fit="letterbox")  # type: ignore[arg-type]
    rs.Resize(640, "linear", anchor="centre")  # type: ignore[arg-type]
    rs.Warp(points, 112, "opencv-linear")  # type: ignore[arg-type]
    rs.Warp(points, 112, "opencv4-linear", border="replicate")  # type: ignore[arg-type]
    rs.Warp.from_points(points, points, 112, "linear", kind="affine")  # type: ignore[arg-type]
    rs.Warp.from_points(points, points, 112, "opencv4-linear", kind="rigid")  # type: ignore[arg-type]
    rs.Yuv(data, "YUV420")  # type: ignore[arg-type]
    rs.Yuv(data, "NV12", matrix="rec709")  # type: ignore[arg-type]
    rs.Yuv.from_planes(data, data, data, matrix="709")  # type: ignore[arg-type]
    rs.Quant(0.1, rounding="nearest")  # type: ignore[arg-type]
    rs.convert(data, gray="cv2")  # type: ignore[call-overload]
    rs.Converter(gray="cv2")  # type: ignore[arg-type]
    rs.BoxDecoder("yolo", resize, classes=80)  # type: ignore[arg-type]
    rs.ImageProcessor.from_config("model", backend="pillow")  # type: ignore[arg-type]


def other_mistakes_are_refused(image: NDArray[np.uint8], resize: rs.Resize) -> None:
    rs.Resize(640)  # type: ignore[call-arg]
    rs.Resize(640.0, "linear")  # type: ignore[arg-type]
    rs.convert(image, resize=(640, 640))  # type: ignore[call-overload]
    rs.convert(image, normalize=rs.Quant(0.1))  # type: ignore[call-overload]
    rs.Converter(boxes=[(0, 0, 8, 8)])  # type: ignore[call-arg]
    rs.Converter()(image, resize=resize)  # type: ignore[call-overload]
    rs.BoxDecoder("yolov8", resize)  # type: ignore[call-arg]
    rs.Resizer  # type: ignore[attr-defined]  # noqa: B018
