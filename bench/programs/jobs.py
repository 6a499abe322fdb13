"""The programs that are raced: the examples' own code and a YOLO path, each with its frames and its rivals."""

from __future__ import annotations

import io
import platform
import sys
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from time import process_time
from typing import Any, Callable, NamedTuple

import av
import cv2
import numpy as np
import onnxruntime
from ai_edge_litert.interpreter import Interpreter

import restride as rs
from examples import cut_out_person, face_mesh, make_samples, read_page

from ..frames.jobs import photograph
from . import peers, tuned, yolo

MODELS = Path(__file__).parents[2] / "build/models"


class ModelClock:
    """Adds up the time that models take, so that it can be left out."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def watch(self, run: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*arguments: Any) -> Any:
            start = process_time()
            result = run(*arguments)
            self.seconds += process_time() - start
            return result

        return watched


class Program(NamedTuple):
    name: str
    frames: Callable[[], Iterable[Any]]  # making them is not timed
    usual: Callable[[Any], Any]
    tuned: Callable[[Any], Any]
    ours: Callable[[Any], Any]
    agree: Callable[[Any, Any], bool]
    rounds: int  # over the frames: as many as take a few seconds
    has_model: bool = True


def litert(name: str, clock: ModelClock) -> Interpreter:
    interpreter = Interpreter(str(MODELS / f"{name}.tflite"), num_threads=1)
    interpreter.invoke = clock.watch(interpreter.invoke)
    return interpreter


def onnx(name: str, clock: ModelClock) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(MODELS / name, options)
    session.run = clock.watch(session.run)
    return session


@cache
def clip(height: int) -> bytes:
    file = io.BytesIO()
    make_samples.write_clip(file, height)
    return file.getvalue()


def decoded(height: int) -> Iterator[av.VideoFrame]:
    with av.open(io.BytesIO(clip(height))) as container:
        container.streams.video[0].thread_count = 1
        yield from container.decode(video=0)


def face_program(height: int, clock: ModelClock) -> Program:
    interpreters = [litert(name, clock) for name in ("face_detection_short_range", "face_landmark")]
    detector, mesher = map(face_mesh.Model, interpreters)

    def ours(frame: av.VideoFrame) -> list[np.ndarray]:
        return face_mesh.find_meshes(detector, mesher, rs.Yuv.from_av(frame))

    def agree(usual: list[np.ndarray], meshes: list[np.ndarray]) -> bool:
        """FFmpeg's colours and "fast-linear" both differ a little from OpenCV's bytes, which moves the points."""
        return len(usual) == len(meshes) == 1 and np.abs(usual[0] - meshes[0]).mean() < height / 500

    ways = peers.FaceMesh(*interpreters), tuned.FaceMesh(*interpreters), ours
    return Program(f"face mesh, {height}p", partial(decoded, height), *ways, agree, rounds=10)


def ocr_program(clock: ModelClock) -> Program:
    sessions = [onnx(name, clock) for name in read_page.MODELS]
    bgr = np.asarray(make_samples.page())[..., ::-1].copy()

    def agree(*answers: tuple[np.ndarray, list[read_page.Reading]]) -> bool:
        is_right = all([text for text, _ in readings] == make_samples.LINES for _, readings in answers)
        return is_right and np.allclose(*(corners for corners, _ in answers), atol=0.5)

    ways = (module.Reader(*sessions).read for module in (peers, tuned, read_page))
    return Program(f"OCR, {len(make_samples.LINES)} lines", lambda: [bgr], *ways, agree, rounds=5)


def person_program(clock: ModelClock) -> Program:
    interpreter = litert("selfie_segmentation", clock)
    usual = partial(peers.person_mask, peers.LiteRt(interpreter))  # which leaves nothing to tune
    ways = usual, usual, cut_out_person.Segmenter(interpreter).mask
    rgb = np.asarray(make_samples.portrait())

    def agree(usual: np.ndarray, mask: np.ndarray) -> bool:
        return mask.any() and np.mean(usual != mask) < 1e-3

    return Program("person's mask, 720p", lambda: (rgb.copy() for _ in range(10)), *ways, agree, rounds=10)


def yolo_program(quantized: bool, size: tuple[int, int], clock: ModelClock) -> Program:
    stand_in, bgr = yolo.StandIn(quantized), photograph(*size)
    model = clock.watch(stand_in)
    if quantized:
        paths = peers.Int8Yolo(model), tuned.Int8Yolo(model), yolo.Int8Yolo(model)
    else:
        paths = peers.FloatYolo(model), tuned.FloatYolo(model), yolo.FloatYolo(model, size)

    def agree(theirs: tuple[yolo.Detections, int], ours: tuple[yolo.Detections, int]) -> bool:
        (their_detections, their_input), (detections, our_input) = theirs, ours
        same_input = their_input == our_input or platform.machine() != "x86_64"  # OpenCV's other builds differ
        # Half a pixel, since Ultralytics' examples map boxes back by the scale before rounding.
        slacks = 0.5, 1e-6, 0
        same_answer = all(np.allclose(a, b, 0, slack) for a, b, slack in zip(their_detections, detections, slacks))
        return same_input and same_answer and len(detections[0]) >= yolo.OBJECTS

    # The stand-in's output does not depend on its input, so an answer includes the checksum of that.
    ways = (lambda frame, path=path: (path(frame), stand_in.checksum) for path in paths)
    name = f"YOLO {'int8' if quantized else 'float32'}, {size[1]} x {size[0]}"
    return Program(name, lambda: [bgr.copy()], *ways, agree, rounds=40, has_model=False)


def programs(clock: ModelClock) -> list[Program]:
    if not MODELS.exists():
        sys.exit(f"The models are missing: python examples/fetch_models.py {MODELS}")
    cv2.setNumThreads(1)
    return [
        # The detector shrinks 720p and 1080p by whole ratios, and 900p by 12.5.
        *(face_program(height, clock) for height in (720, 900, 1080)),
        ocr_program(clock),
        person_program(clock),
        # 1080p shrinks by exactly 3, which is the easy case. A camera of 4 megapixels shrinks by 4.2.
        *(yolo_program(quantized, size, clock) for quantized in (False, True) for size in ((1080, 1920), (1520, 2688))),
    ]
