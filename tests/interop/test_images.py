"""OpenCV and Pillow."""

import cv2
import numpy as np
import pytest
from PIL import Image
from support.memory import assert_same

import restride as rs

PIXELS = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)


def test_agrees_with_opencvs_letterbox_and_blob():
    boxed = cv2.copyMakeBorder(PIXELS, 5, 5, 0, 0, cv2.BORDER_CONSTANT, value=(114, 114, 114))
    blob = cv2.dnn.blobFromImage(boxed, 1 / 128, mean=(1, 2, 3), swapRB=True)
    norm = rs.Norm((1, 2, 3), 128)
    assert_same(rs.convert(PIXELS[..., ::-1], "HWC->NCHW", normalize=norm, pad={"H": (5, 5)}, fill=114), blob)


def test_opencv_writes_into_a_padded_tensor():
    tensor = rs.Tensor.zeros(rs.Layout((15, 20, 3), "uint8", "HWC", align={"H": 64}))
    cv2.resize(PIXELS, (20, 15), dst=tensor.numpy())
    assert_same(rs.convert(tensor), cv2.resize(PIXELS, (20, 15)))


def test_a_umat_shares_nothing():
    with pytest.raises(TypeError, match="shares its memory"):
        rs.copy(cv2.UMat(PIXELS))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P", "1", "F", "I"])
def test_a_pillow_image_is_a_source_but_no_out(mode):
    image = Image.fromarray(PIXELS).convert(mode)
    assert_same(rs.copy(image), np.asarray(image))
    with pytest.raises(TypeError, match="copy"):
        rs.copy(np.asarray(image), out=image)


def test_pillows_copy_is_made_once_and_kept(monkeypatch):
    image, copies = Image.fromarray(PIXELS), []
    tobytes = image.tobytes
    monkeypatch.setattr(image, "tobytes", lambda: copies.append(1) or tobytes())
    tensor = rs.Tensor(image)
    image.close()
    assert copies == [1]
    assert_same(tensor, PIXELS)


def test_big_endian_pixels():
    image = Image.frombytes("I;16B", (2, 1), bytes([1, 2, 0, 255]))
    assert rs.convert(image, dtype="float32").tolist() == [[258, 255]]


def test_a_layer_reads_an_image_anew():
    image, out, layer = Image.new("L", (2, 1), 1), np.zeros((1, 2), np.uint8), rs.StridedSliceLayer()
    layer.configure(image, [], [], [], out)
    image.putpixel((0, 0), 9)
    layer.run()
    assert out.tolist() == [[9, 1]]
