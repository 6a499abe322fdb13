"""The steps that follow suppression, written by hand: the way back to the frame, masks, ProbIoU and merging tiles."""

from __future__ import annotations

from typing import Callable

import cv2
import numpy as np

import restride as rs

from ..jobs import Array

f32 = np.float32
BY_HAND = "find, take, nms"  # and to_source, with NumPy between them
Back = Callable[..., Array]  # takes boxes to the frame; or points, if it is also given False


def back_by_numpy(resize: rs.Resize, frame: tuple[int, int]) -> Back:
    (x0, y0, x1, y1), (height, width) = resize.place(frame), frame
    start, zoom, end = f32([x0, y0] * 2), f32([width / (x1 - x0), height / (y1 - y0)] * 2), f32([width, height] * 2)
    point_start, point_zoom, zero = start[:2], zoom[:2], f32(0)

    def back(x: Array, clip: bool = True) -> Array:
        return np.minimum(np.maximum((x - start) * zoom, zero), end) if clip else (x - point_start) * point_zoom

    return back


def back_by_restride(resize: rs.Resize, frame: tuple[int, int]) -> Back:
    return lambda x, clip=True: resize.to_source(x, frame, clip=clip)


# Masks. The frame is a whole `zoom` times as large as the prototypes, of which `border` rows lie above it.


def mix_by_rows(planes: Array, weights: Array, rows: slice, columns: slice) -> Array:
    return weights @ planes[:, rows, columns].transpose(1, 0, 2)


def mix_whole_rows(planes: Array, weights: Array, rows: slice, columns: slice) -> Array:
    return (weights @ planes[:, rows].reshape(len(planes), -1)).reshape(-1, planes.shape[2])[:, columns]


def mix_a_copy(planes: Array, weights: Array, rows: slice, columns: slice) -> Array:
    part = planes[:, rows, columns]
    return (weights @ part.reshape(len(planes), -1)).reshape(part.shape[1:])


MIXES = mix_by_rows, mix_whole_rows, mix_a_copy


def enlarge_by_opencv(mix: Array, zoom: int, x0: int, y0: int, x1: int, y1: int) -> Array:
    return cv2.resize(mix, None, fx=zoom, fy=zoom)[y0:y1, x0:x1] > 0


def enlarge_by_restride(mix: Array, zoom: int, x0: int, y0: int, x1: int, y1: int) -> Array:
    whole = -x0, -y0, mix.shape[1] * zoom - x0, mix.shape[0] * zoom - y0
    return rs.convert(mix, "HW", resize=rs.Resize((y1 - y0, x1 - x0), "linear", fit=whole), above=0)


def masks_in_windows(
    mix: Callable, enlarge: Callable, planes: Array, zoom: int, border: int, boxes: Array, coefficients: Array
) -> list[Array]:
    masks, half = [], zoom // 2
    for weights, (x0, y0, x1, y1) in zip(coefficients, np.ceil(boxes).astype(int).tolist()):
        y0, y1 = y0 + border * zoom, y1 + border * zoom
        left, top = max((x0 - half) // zoom, 0), max((y0 - half) // zoom, 0)
        small = mix(planes, weights, slice(top, (y1 + half) // zoom + 1), slice(left, (x1 + half) // zoom + 1))
        masks.append(enlarge(small, zoom, x0 - zoom * left, y0 - zoom * top, x1 - zoom * left, y1 - zoom * top))
    return masks


def whole_masks(planes: Array, zoom: int, border: int, boxes: Array, coefficients: Array) -> list[Array]:
    """Ultralytics' kind, which makes all of every mask."""
    count, height, width = planes.shape
    mixes = (coefficients @ planes.reshape(count, -1)).reshape(-1, height, width)[:, border : height - border]
    edges = np.ceil(boxes).astype(int).tolist()
    return [enlarge_by_opencv(mix, zoom, *box) for mix, box in zip(mixes, edges)]


# Rotated boxes and tiles


def overlapping_pairs(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The lower and the higher index of each pair of intervals that overlap, by a sweep."""
    order = starts.argsort()
    after = np.arange(1, len(order) + 1)
    counts = starts[order].searchsorted(ends[order]) - after
    a, b = order.repeat(counts), order[np.arange(counts.sum()) + (after + counts - counts.cumsum()).repeat(counts)]
    return np.minimum(a, b), np.maximum(a, b)


def rotated_nms(
    scores: Array, sized: Array, labels: Array, angles: Array, iou: float, top: int | None, every_pair: bool
) -> tuple[Array, Array, Array]:
    """The scores, corners and classes of the boxes that stay. The usual code measures every pair."""
    order = (-scores).argsort()
    scores, labels, (x, y, w, h), angle = scores[order], labels[order], sized.T.take(order, 1), angles[order, 0]
    cos, sin, u, v = np.cos(angle), np.sin(angle), w * w / 12, h * h / 12
    xx, xy, spread = v + (u - v) * cos * cos, (u - v) * cos * sin, w * h / 12
    table, least = np.array([x, y, xx, xy, u + v - xx, spread]), 1 - (1 - iou) ** 2

    def overlap(p: Array, q: Array) -> Array:
        dx, dy, a, b, c = p[0] - q[0], p[1] - q[1], p[2] + q[2], p[3] + q[3], p[4] + q[4]
        joint = a * c - b * b
        nearness = np.exp((2 * b * dx * dy - c * dx * dx - a * dy * dy) / (4 * joint))
        return np.sqrt(4 * p[5] * q[5] / joint) * nearness > least

    if every_pair:
        stays = ~np.triu(overlap(table[:, :, None], table[:, None]) & (labels[:, None] == labels), 1).any(0)
    else:  # no pair that is further apart than this has so much in common
        middle, reach = x + labels * 4096, np.sqrt(f32(-4 * np.log(least)) * xx)
        better, worse = overlapping_pairs(middle - reach, middle + reach)
        close = (abs(y[better] - y[worse]) < (w + h)[better] / 2).nonzero()[0]
        better, worse, stays = better[close], worse[close], np.ones(len(x), bool)
        stays[worse[overlap(table.take(better, 1), table.take(worse, 1))]] = False
    k = stays.nonzero()[0][:top]
    sides = np.array([cos * w, sin * w, -sin * h, cos * h]).T[k].reshape(-1, 2, 2)
    corners = table[:2].T[k, None] + f32([(0.5, 0.5), (0.5, -0.5), (-0.5, -0.5), (-0.5, 0.5)]) @ sides
    return scores[k], corners, labels[k]


def merge(boxes: Array, scores: Array, labels: Array) -> tuple[Array, Array, Array]:
    """SAHI's merge of boxes that are best first. Only near pairs are measured, and only matches reach the loop."""
    x0, y0, x1, y1 = boxes.T
    a, b = overlapping_pairs(x0 + labels * 16384, x1 + labels * 16384)
    p, q, area = boxes.T.take(a, 1), boxes.T.take(b, 1), (x1 - x0) * (y1 - y0)
    sides = np.minimum(p[2:], q[2:]) - np.maximum(p[:2], q[:2])
    match = 2 * sides[0] * sides[1] >= np.minimum(area[a], area[b])
    rows, stays = boxes.tolist(), [True] * len(boxes)
    for k, j in sorted(zip(a[match].tolist(), b[match].tolist())):
        if stays[k] and stays[j]:
            stays[j], (ax0, ay0, ax1, ay1), (bx0, by0, bx1, by1) = False, rows[k], rows[j]
            shared = (min(ax1, bx1) - max(ax0, bx0)) * (min(ay1, by1) - max(ay0, by0))
            if 2 * shared >= min((ax1 - ax0) * (ay1 - ay0), (bx1 - bx0) * (by1 - by0)):
                rows[k] = min(ax0, bx0), min(ay0, by0), max(ax1, bx1), max(ay1, by1)
    kept = np.array(stays)
    return f32(rows)[kept], scores[kept], labels[kept]
