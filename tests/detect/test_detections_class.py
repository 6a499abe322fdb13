"""Selecting from, printing and pickling `Detections`."""

import pickle

import numpy as np
import pytest
from support.detections_oracle import ARRAYS

import restride as rs

STRETCH = rs.Resize(16, "opencv-linear")
ROWS = np.float32([[[1.5, 2, 5, 4.2, 0.9, 2], [0, 0, 16, 9, 0.8, 0], [20, 3, 30, 8, 0.7, 2]]])


def detect(kind, above=0.25):
    extra = np.arange(3 * {"boxes": 0, "keypoints": 6, "corners": 1, "masks": 1}[kind]).reshape(
        1, 3, -1 + (kind == "boxes")
    )
    prototypes = [np.float32([[[[1, -1]]]])] * (kind == "masks")
    options = {"keypoints": 2 * (kind == "keypoints"), "rotated": kind == "corners", "above": above}
    return rs.BoxDecoder("end-to-end", STRETCH, classes=3, **options)(
        [np.dstack([ROWS, extra + 1.0]), *prototypes], (16, 16)
    )


def as_lists(found):
    parts = {name: getattr(found, name) for name in (*ARRAYS, "masks")}
    return {name: [row.tolist() for row in part] for name, part in parts.items() if part is not None}


KINDS = "boxes", "keypoints", "corners", "masks"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("index", "rows"),
    [
        (1, [1]),
        (np.int64(-1), [2]),
        (slice(None, None, -2), [2, 0]),
        (np.array([True, False, True]), [0, 2]),
        ([2, 2, 0], [2, 2, 0]),
        ([], []),
    ],
)
def test_a_selection(kind, index, rows):
    found = detect(kind)
    part = found[index]
    assert (type(part), len(part), part.source_size) == (rs.Detections, len(rows), (16, 16))
    assert as_lists(part) == {name: [values[k] for k in rows] for name, values in as_lists(found).items()}


def test_it_iterates_and_has_bounds():
    found = detect("boxes")
    assert [one.classes.tolist() for one in found] == [[2], [0], [2]]
    for index in 3, [True, False], "boxes":
        with pytest.raises(IndexError):
            found[index]


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_found_keeps_its_shapes(kind):
    some, none = detect(kind), detect(kind, above=1)
    assert not none
    assert none.masks == ([] if kind == "masks" else None)
    for name in as_lists(some).keys() - {"masks"}:
        assert getattr(none, name).shape == (0, *getattr(some, name).shape[1:])


@pytest.mark.parametrize("kind", KINDS)
def test_it_pickles(kind):
    found = detect(kind)
    twin = pickle.loads(pickle.dumps(found))
    assert (as_lists(twin), twin.source_size) == (as_lists(found), found.source_size)


def test_masks_lie_inside_their_boxes():
    found = detect("masks")
    assert [mask.shape for mask in found.masks] == [(3, 3), (9, 16), (5, 0)]
    wanted = np.zeros((3, 16, 16), bool)
    wanted[0, 2:5, 2:5] = wanted[1, :9, :8] = True
    assert np.array_equal(found.full_masks(), wanted)
    assert found[:0].full_masks().shape == (0, 16, 16)
    with pytest.raises(ValueError, match="no masks"):
        detect("boxes").full_masks()


def test_a_mask_outlives_its_detections():
    mask = detect("masks").masks[1]
    others = [detect("masks") for _ in range(5)]
    mask[0] = False
    assert (mask.sum(), others[0].masks[1].sum()) == (64, 72)


def test_it_prints():
    assert repr(detect("masks")[:1]) == (
        "<Detections: 1 in a source of 16 x 16, with masks\n  class 2, score 0.900, box (1.5, 2.0, 5.0, 4.2)>"
    )
    assert str(detect("boxes")[[0] * 25]).endswith("\n  and 15 more>")
