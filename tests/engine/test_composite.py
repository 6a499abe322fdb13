"""Laying transparent pixels on white, which ImageProcessor does before it resizes."""

import numpy as np
import pytest
from support.memory import SOURCES, Guarded, assert_same, like

import restride as rs
from restride._engine.engine import lay_on_white


def on_white(rgba):
    """Pillow's alpha_composite over an opaque white image."""
    colours, alpha = rgba[..., :3].astype(int), rgba[..., 3:]
    return np.uint8(255 - ((255 - colours) * alpha + 127) // 255)


def test_every_value_with_every_alpha(isa):
    value, alpha = np.mgrid[:256, :256].astype(np.uint8)
    rgba = np.stack([value, 255 - value, value ^ alpha, alpha], axis=-1)
    assert_same(lay_on_white(rgba), on_white(rgba))


@pytest.mark.parametrize("at_the_end", [False, True])
def test_every_length_around_a_vector(at_the_end, isa):
    rng = np.random.default_rng(0)
    for width in [*range(1, 35), 63, 64, 65, 127, 129]:
        rgba = rng.integers(0, 256, (1, width, 4), np.uint8)
        assert_same(lay_on_white(Guarded(SOURCES, like(rgba), at_the_end, rgba).tensor), on_white(rgba))


def test_threads_share_a_large_image():
    rgba = np.random.default_rng(0).integers(0, 256, (1201, 1003, 4), np.uint8)
    rs.set_num_threads(3)
    assert_same(lay_on_white(rgba), on_white(rgba))


RGBA = np.zeros((4, 6, 4), np.uint8)


@pytest.mark.parametrize("rgba", [RGBA[..., :3], RGBA[0], np.int8(RGBA), RGBA[::2], RGBA[:, ::2], RGBA[..., ::-1]])
def test_it_takes_only_dense_rgba_bytes(rgba):
    with pytest.raises(ValueError, match="rgba must be"):
        lay_on_white(rgba)
