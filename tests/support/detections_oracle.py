"""`BoxDecoder` in plain NumPy: the definition of its results. Nothing here is quick, since every anchor is decoded.

It takes the outputs' real values in one arrangement: rows are (N, A, channels) and maps are NCHW; prototypes come last,
and a "dfl" model has no sums. Boxes are decoded in float64, and are rounded to float32 before they are compared or go
through `Resize.to_source`.
"""

import numpy as np

import restride as rs

from . import ranking

f32, f64 = np.float32, np.float64
YOLO = "yolov8", "yolov5", "end-to-end"
UNSUPPRESSED = "end-to-end", "rt-detr", "detr"
ARRAYS = "boxes", "scores", "classes", "keypoints", "keypoint_scores", "corners"
UNDECIDED = 0.001  # where a mix is closer than this to 0, a mask may have either value


class Refused(Exception):
    """Its argument is a word that the ValueError must have."""


@np.errstate(all="ignore")
def decode(decoder, outputs, sizes):
    """A `Detections` for each source's (height, width). In place of each mask it has the sampled mix."""
    images = ([output[n].astype(f64) for output in outputs] for n in range(len(sizes)))
    return [decode_image(decoder, image, size) for image, size in zip(images, sizes)]


@np.errstate(all="ignore")
def decode_tiles(decoder, outputs, size, tiles):
    moved = [rs.Detections(size, np.empty((0, 4), f32), np.empty(0, f32), np.empty(0, np.int64))]
    for n, (x0, y0, x1, y1) in enumerate(np.rint(tiles).astype(int).tolist()):
        if x0 < x1 and y0 < y1:
            found = decode_image(decoder, [output[n].astype(f64) for output in outputs], (y1 - y0, x1 - x0))
            ends = f32([min(x1, size[1]), min(y1, size[0])] * 2)
            found.boxes = np.minimum(np.maximum(found.boxes + f32([x0, y0] * 2), 0), ends)
            moved.append(found)
    every = rs.Detections(size, *(np.concatenate([getattr(part, name) for part in moved]) for name in ARRAYS[:3]))
    every = every[(every.boxes[:, :2] < every.boxes[:, 2:]).all(1)]
    return merged(every[ranking.ranked(every.scores)], decoder.by_class)


def cells(input_size, stride):
    """The column and row of each cell, row by row."""
    return np.indices([-(-side // stride) for side in input_size]).reshape(2, -1)[::-1].T


def corners_of(x):
    return np.hstack([x[:, :2] - x[:, 2:4] / 2, x[:, :2] + x[:, 2:4] / 2])


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


# For each anchor of one image, each of these gives its class scores or logits, its box, and its further channels.


def yolo_anchors(decoder, outputs, input_size, size):
    x, classes = outputs[0], decoder.classes
    end = {"yolov8": 4 + classes, "yolov5": 5 + classes, "end-to-end": 6}[decoder.format]
    scores = x[:, 4:5] if decoder.format == "end-to-end" else x[:, end - classes : end]
    return scores, x[:, :4] if decoder.rotated or decoder.format == "end-to-end" else corners_of(x), x[:, end:]


def yolox_anchors(decoder, outputs, input_size, size):
    (x,), grids = outputs, [np.insert(cells(input_size, stride), 2, stride, 1) for stride in (8, 16, 32)]
    cell, stride = np.hsplit(np.vstack(grids), [2])
    return x[:, 5:], corners_of(np.hstack([x[:, :2] + cell, np.exp(x[:, 2:4])]) * stride), x[:, :0]


def dfl_anchors(decoder, outputs, input_size, size):
    levels = []
    for bins, scores in zip(outputs[::2], outputs[1::2]):
        stride = input_size[0] // bins.shape[1]
        sides = softmax(bins.reshape(4, 16, -1).transpose(2, 0, 1)) @ np.arange(16)
        boxes = (np.tile(cells(input_size, stride) + 0.5, 2) + sides * [-1, -1, 1, 1]) * stride
        levels.append((scores.reshape(decoder.classes, -1).T, boxes, boxes[:, :0]))
    return map(np.vstack, zip(*levels))


def scrfd_anchors(decoder, outputs, input_size, size):
    levels, count = [], len(outputs) // (3 if decoder.keypoints else 2)
    for k in range(count):
        stride, (scores, sides, *marks) = 8 << k, outputs[k::count]
        cell = cells(input_size, stride).repeat(2 if count == 3 else 1, 0)
        points = np.tile(cell, decoder.keypoints) + (marks[0] if marks else 0)
        levels.append((scores, (np.tile(cell, 2) + sides * [-1, -1, 1, 1]) * stride, points * stride))
    return map(np.vstack, zip(*levels))


def mediapipe_anchors(decoder, outputs, input_size, size):
    (x, logits), centres = outputs, f64(decoder.anchors).reshape(-1, 2)
    return logits, corners_of(x) + np.tile(centres, 2), x[:, 4:] + np.tile(centres, decoder.keypoints)


def rt_detr_anchors(decoder, outputs, input_size, size):
    logits, boxes = outputs
    return logits, corners_of(boxes) * np.tile(input_size[::-1], 2), boxes[:, :0]


def detr_anchors(decoder, outputs, input_size, size):
    (logits, boxes), (start, end) = outputs, np.reshape(decoder.resize.place(size), (2, 2)).clip(0, input_size[::-1])
    return softmax(logits)[:, :-1], np.tile(start, 2) + corners_of(boxes) * np.tile(end - start, 2), boxes[:, :0]


ANCHORS = {
    **dict.fromkeys(YOLO, yolo_anchors),
    "yolox": yolox_anchors,
    "dfl": dfl_anchors,
    "scrfd": scrfd_anchors,
    "mediapipe": mediapipe_anchors,
    "rt-detr": rt_detr_anchors,
    "detr": detr_anchors,
}


def candidates(decoder, values, rows):
    """The anchor, class and score of all that pass, best first. `rows` is the first output."""
    if decoder.format == "rt-detr":
        at, classes = np.divmod(np.arange(values.size), decoder.classes)
    else:
        at, classes = np.arange(len(values)), ranking.argmax(values)
    best, passed, above = values[at, classes], True, f32(decoder.above)
    if decoder.format in ("yolov5", "yolox"):
        best, passed = best * rows[:, 4], rows[:, 4] > above
    if decoder.format == "end-to-end":
        classes = np.rint(rows[:, 5])
    are_logits = decoder.logits or decoder.format in ("mediapipe", "rt-detr")
    scores = f32(1 / (1 + np.exp(-best)) if are_logits else best)
    passed = np.flatnonzero(passed & (scores > above))
    order = passed[ranking.ranked(f32(best[passed]))]
    return at[order], classes[order], scores[order]


def decode_image(decoder, outputs, size):
    resize, input_size = decoder.resize, decoder.resize.result_size(size)
    values, boxes, extra = ANCHORS[decoder.format](decoder, outputs, input_size, size)
    at, classes, scores = candidates(decoder, values, outputs[0])
    unit = input_size[::-1] if decoder.normalized else (1, 1)
    boxes, extra = boxes[at] * np.tile(unit, 2), extra[at]
    if decoder.rotated:
        centres, cos, sin = boxes[:, :2], np.cos(extra[:, -1]), np.sin(extra[:, -1])
        halves = np.stack([cos, sin, -sin, cos], 1).reshape(-1, 2, 2) * boxes[:, 2:, None] / 2
        corners = centres[:, None] + np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]) @ halves
        boxes = np.hstack([corners.min(1), corners.max(1)])

    keep = np.flatnonzero(np.isfinite(f32(boxes)).all(1))
    groups = classes[keep] if decoder.by_class else np.zeros(len(keep))
    if decoder.rotated and decoder.format not in UNSUPPRESSED:
        keep = keep[rotated_nms(centres[keep], halves[keep], groups, decoder.iou)]
    elif decoder.format not in UNSUPPRESSED:
        keep = keep[ranking.nms(boxes[keep], scores[keep], decoder.iou, groups, decoder.top)]
    keep = keep[: decoder.top]
    boxes, scores, classes, extra = boxes[keep], scores[keep], classes[keep], extra[keep]
    check(decoder, boxes / np.tile(unit, 2), scores, classes)

    found = rs.Detections(size, resize.to_source(boxes, size), scores, classes.astype(np.int64))
    if decoder.keypoints:
        points = extra.reshape(len(keep), decoder.keypoints, extra.shape[1] // decoder.keypoints)
        found.keypoints = resize.to_source(points[..., :2] * unit, size, clip=False)
        found.keypoint_scores = points[..., 2].astype(f32) if points.shape[2] == 3 else None
    elif decoder.rotated:
        found.corners = resize.to_source(corners[keep], size, clip=False)
    elif decoder.format in YOLO and len(outputs) == 2:
        mixes = (np.tensordot(coefficients, outputs[1], 1) for coefficients in extra)
        found.masks = [sampled(mix, box, resize, size) for mix, box in zip(mixes, found.boxes)]
    return found


def check(decoder, boxes, scores, classes):
    if (scores > f32(1.1)).any():
        raise Refused("logits")
    if not ((classes >= 0) & (classes < decoder.classes)).all():
        raise Refused("classes")
    if len(boxes) and decoder.format in YOLO and (boxes.max() > 16 if decoder.normalized else boxes.max() <= 2):
        raise Refused("normalized")


def sampled(mix, box, resize, size):
    """The mix at the centres of the source's pixels inside the box: along x, and then along y."""
    place, input_size, box = resize.place(size), resize.result_size(size), np.ceil(box).astype(int)
    for axis in 1, 0:
        start, end, length = place[1 - axis], place[3 - axis], mix.shape[axis]
        centres = start + (np.arange(box[1 - axis], box[3 - axis]) + 0.5) * (end - start) / size[axis]
        at = (centres * length / input_size[axis] - 0.5).clip(0, length - 1)
        low, high = (mix.take(side(at).astype(int), axis) for side in (np.floor, np.ceil))
        mix = low + (high - low) * np.expand_dims(at % 1, 1 - axis)
    return mix


def rotated_nms(centres, halves, groups, iou):
    """Which boxes no better one of their group overlaps by more than `iou`, whether that one stays or not.

    A box counts as the Gaussian with its mean and covariance, and an overlap is 1 less their Hellinger distance.
    """
    (xx, xy), (_, yy) = (halves.swapaxes(1, 2) @ halves / 3).transpose(1, 2, 0)
    spread = abs(halves[:, 0, 0] * halves[:, 1, 1] - halves[:, 0, 1] * halves[:, 1, 0]) / 3
    stays = np.ones(len(centres), bool)
    for k in range(len(centres)):
        a, b, c = ((v[:k] + v[k]) / 2 for v in (xx, xy, yy))
        (dx, dy), joint = (centres[:k] - centres[k]).T, a * c - b * b
        distance = (c * dx**2 - 2 * b * dx * dy + a * dy**2) / joint / 8
        affinity = np.sqrt(spread[:k] * spread[k] / joint) * np.exp(-distance)
        overlaps = 1 - np.sqrt(np.maximum(1 - affinity, 0)) > float(f32(iou))
        stays[k] = not (overlaps & (groups[:k] == groups[k])).any()
    return stays


def share_half(box, others):
    """Whether they share at least half of the smaller one's area, in float32."""
    common = np.concatenate([np.maximum(box[:2], others[..., :2]), np.minimum(box[2:], others[..., 2:])], -1)
    shared, own, theirs = (np.maximum(b[..., 2:] - b[..., :2], 0).prod(-1) for b in (common, box, others))
    return shared / np.minimum(own, theirs) >= 0.5


def merged(every, by_class):
    boxes, stays = every.boxes, np.ones(len(every), bool)
    for k in range(len(every)):
        alike = (every.classes[k + 1 :] == every.classes[k]) | (not by_class)
        rest = k + 1 + np.flatnonzero(stays[k] & stays[k + 1 :] & alike)
        for j in rest[share_half(boxes[k], boxes[rest])]:
            stays[j] = False
            if share_half(boxes[k], boxes[j]):  # once it has grown, it may no longer be the smaller
                boxes[k] = *np.minimum(boxes[k, :2], boxes[j, :2]), *np.maximum(boxes[k, 2:], boxes[j, 2:])
    return every[stays]


def assert_agrees(got, wanted, zoom):
    """Within the manual's tolerances. `zoom` is the most of the source's pixels that one of the input's covers."""
    assert (type(got), got.source_size, len(got)) == (rs.Detections, tuple(wanted.source_size), len(wanted))
    for name in ARRAYS:
        ours, theirs = getattr(got, name), getattr(wanted, name)
        assert (ours is None) == (theirs is None), name
        if theirs is not None:
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), name
            tolerances = (0, 1e-6) if name.endswith(("scores", "classes")) else (1e-6, 0.001 * zoom)
            assert np.allclose(ours, theirs, *tolerances, equal_nan=True), name
    assert (got.masks is None) == (wanted.masks is None)
    assert len(got.masks or []) == len(wanted.masks or [])
    for mask, mix in zip(got.masks or [], wanted.masks or []):
        assert (mask.dtype, mask.shape) == (bool, mix.shape)
        assert ((mask.view(np.uint8) == (mix > 0)) | (abs(mix) < UNDECIDED)).all()
