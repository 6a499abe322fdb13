"""`find`, `take`, `argmax` and `nms` in plain NumPy, on float32 values: the definition of their results.

One order serves all: greater values first, -0 equal to 0, NaN after -inf, and ties to the lower index.
"""

from math import prod

import numpy as np


def ranked(values):
    """The indices of a vector, best first. NumPy sorts NaN last, and takes -0 and 0 as equal."""
    return np.argsort(-values, kind="stable")


def argmax(x, axis=-1):
    """The first of `ranked` along an axis."""
    numbers = np.where(np.isnan(x), -np.inf, x)  # NumPy's fmax does not skip a signalling NaN
    return np.asarray((x == numbers.max(axis, keepdims=True)).argmax(axis))


def find(x, letters, max_over="", above=None, top=None):
    order = sorted(range(x.ndim), key=lambda axis: letters[axis] in max_over)
    x = x.transpose(order)
    outer = x.ndim - len(max_over)
    count, length = prod(x.shape[:outer]), prod(x.shape[outer:])
    flat = np.arange(count) * length + argmax(x.reshape(count, length))
    values = x.reshape(-1)[flat]
    if above is not None:
        with np.errstate(all="ignore"):
            passed = values > np.float32(above)
        flat, values = flat[passed], values[passed]
    if top is not None:
        with np.errstate(all="ignore"):
            best = ranked(values)
        image = np.zeros(len(flat), np.int64)
        if "N" in letters and "N" not in max_over and len(flat):
            image = np.unravel_index(flat, x.shape)[order.index(letters.index("N"))]
        best = best[np.argsort(image[best], kind="stable")]
        best = best[np.arange(len(best)) - np.searchsorted(image[best], image[best]) < min(top, len(best))]
        flat, values = flat[best], values[best]
    indices = np.unravel_index(flat, x.shape) if x.size else [flat] * x.ndim
    return values, {letter: indices[order.index(axis)].astype(np.int64) for axis, letter in enumerate(letters)}


def take(x, letters, result, at):
    whole = [letter for letter in letters if letter in result]
    indexed = [letter for letter in letters if letter not in result]
    (counter,) = set(result) - set(letters)
    x = x.transpose([letters.index(letter) for letter in indexed + whole])
    rows = x[tuple(at.get(letter, 0) for letter in indexed)]
    return np.ascontiguousarray(rows.transpose([[counter, *whole].index(letter) for letter in result]))


def nms(boxes, scores, iou, classes=None, top=None):
    classes = np.zeros(len(scores)) if classes is None else classes
    alive, kept = np.ones(len(scores), bool), []
    with np.errstate(all="ignore"):
        x0, y0, x1, y1 = boxes.astype(np.float32).T
        area = (x1 - x0) * (y1 - y0)
        for i in ranked(scores.astype(np.float32)).tolist():
            if alive[i] and len(kept) != top:
                kept.append(i)
                width = np.maximum(np.minimum(x1[i], x1) - np.maximum(x0[i], x0), 0)
                height = np.maximum(np.minimum(y1[i], y1) - np.maximum(y0[i], y0), 0)
                shared = width * height
                alive &= ~((shared / (area[i] + area - shared) > np.float32(iou)) & (classes == classes[i]))
    return np.array(kept, np.int64)
