"""A Yuv's `planes`, `matrix`, `full_range` and `bits`."""

import random

import numpy as np
import pytest
from support.colours import draw_colour
from support.frames import BITS, FORMATS, draw_frame, plane_layouts
from support.memory import assert_same, read

import restride as rs

MEMORY = np.random.default_rng(0).integers(0, 256, 400, np.uint8)


@pytest.mark.parametrize("format", FORMATS)
def test_planes_are_views_of_the_samples(format):
    frame = rs.Yuv(MEMORY, format, (5, 7), pitch=20, matrix="BT709", full_range=1)
    assert (frame.matrix, frame.full_range, frame.bits) == ("bt709", True, BITS.get(format, 8))
    for plane, layout in zip(frame.planes, plane_layouts(format, (5, 7), 20)):
        assert_same(plane, read(MEMORY, layout))
        assert np.shares_memory(plane, MEMORY)
        assert plane.flags.writeable


def test_from_planes_takes_them_back():
    for seed in range(40):
        r = random.Random(seed)
        frame, _ = draw_frame(r, (2 * r.randint(1, 9), 2 * r.randint(1, 9)), **draw_colour(r))
        again = rs.Yuv.from_planes(*frame.planes, bits=frame.bits, matrix=frame.matrix, full_range=frame.full_range)
        assert_same(rs.convert(again), rs.convert(frame))


def test_a_view_has_the_samples_that_its_pixels_use():
    frame = rs.Yuv(MEMORY, "NV12", (8, 10))
    y, u, v = frame.planes
    for plane, wanted in zip(frame[1:5, 6:2:-1, ::-1].planes, (y[1:5, 6:2:-1], u[:3, 3:0:-1], v[:3, 3:0:-1])):
        assert_same(plane, wanted)
    for plane, whole in zip(frame.rot90().planes, (y, u, v)):
        assert_same(plane, np.rot90(whole))
    assert [plane.shape for plane in frame[3:3].planes] == [(0, 10), (0, 5), (0, 5)]


def test_each_plane_is_as_writable_as_its_memory():
    y, u, v = np.zeros((3, 2, 2), np.uint8)
    u.flags.writeable = False
    assert [plane.flags.writeable for plane in rs.Yuv.from_planes(y, u, v)[:1].planes] == [True, False, True]
    assert not any(plane.flags.writeable for plane in rs.Yuv(bytes(6), "I420", (2, 2)).planes)


@pytest.mark.parametrize("name", ["planes", "matrix", "full_range", "bits"])
def test_a_released_frame_has_none(name):
    frame = rs.Yuv(MEMORY, "NV12", (2, 2))
    frame.release()
    with pytest.raises(ValueError, match="released"):
        getattr(frame, name)
