"""The messages for outputs that contradict a BoxDecoder's arguments. The core finds those mistakes."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .decoder import BoxDecoder

Shapes = list[tuple[int, ...]]

NOT_PLAIN_BOXES = "only plain boxes can be merged from tiles, and not keypoints, rotated boxes or masks"


def wrong_shapes(decoder: BoxDecoder, given: Shapes, expected: Shapes, input_size: tuple[int, int]) -> str:
    options = "".join(f", {name}={value}" for name in ("keypoints", "rotated") if (value := getattr(decoder, name)))
    return (
        f"the outputs have shapes {given}, but {decoder.format!r} with classes={decoder.classes}{options} and an input "
        f"of {input_size} expects {expected}; {likely_cause(decoder, given, expected)}"
    )


def likely_cause(decoder: BoxDecoder, given: Shapes, expected: Shapes) -> str:
    if len(given) != len(expected):
        return "check the format, and pass just its outputs, in the model's order"
    if sorted(given) == sorted(expected):
        return "pass the outputs in that order"
    if list(map(len, given)) != list(map(len, expected)):
        if [[n for n in shape if n != 1] for shape in given] != [[n for n in shape if n != 1] for shape in expected]:
            return "check the format"
        if any(len(ours) > len(theirs) for ours, theirs in zip(given, expected)):
            return "leave out the spare axis of length 1"
        return "keep the axis of the batch: pass the model's outputs as they are"
    pairs = [pair for shapes in zip(given, expected) for pair in zip(*shapes) if pair[0] != pair[1]]
    if decoder.format == "end-to-end":
        return 'check keypoints and rotated; or if the model has a score for each class, the format is "yolov8"'
    if len(given[0]) == 3 and given[0][2] == 6 and decoder.format in ("yolov8", "yolov5"):
        return 'if its rows are a box, a score and a class, the format is "end-to-end"'
    if decoder.format == "mediapipe":
        return "check anchors, classes and keypoints"
    if decoder.format in ("yolox", "dfl", "scrfd"):
        return "check classes, keypoints and the size of resize"
    classes = decoder.classes + pairs[0][0] - pairs[0][1]
    guess = f"perhaps the model has classes={classes}; else " if classes > 0 else ""
    return f"{guess}check the format, keypoints and rotated, and pass any masks' prototypes too"


def wrong_batch(batch: int, count: int, listed: bool, tiled: bool) -> str:
    if tiled or listed:
        return f"the outputs have a batch of {batch}, but there are {count} {'tiles' if tiled else 'sources'}"
    return f"the outputs have a batch of {batch}, but there is 1 source; pass a list of {batch} sources, or tiles"


def score_too_high(decoder: BoxDecoder, score: float) -> str:
    advice = "pass logits=True" if decoder.format == "dfl" else f"{decoder.format!r} does not fit this model"
    return (
        f"a score is {score:.4g}, which is no probability. If the scores are logits, {advice}; "
        f"else check dequantize, and that classes={decoder.classes} counts no keypoints or other channels"
    )


def unknown_class(decoder: BoxDecoder, label: int) -> str:
    return f"a row's class is {label}, but with classes={decoder.classes} it must be from 0 to {decoder.classes - 1}"


def wrong_units(decoder: BoxDecoder, reach: float) -> str:
    if decoder.normalized:
        return f"the boxes reach to {reach:.4g}, so they are in pixels; leave normalized out"
    return f"the boxes reach only to {reach:.4g}, so they are fractions of the input; pass normalized=True"
