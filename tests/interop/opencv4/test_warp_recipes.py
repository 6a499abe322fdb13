"""The recipes whose checks need OpenCV 4's warps."""

import platform

import cv2
import numpy as np
import pytest
from skimage.transform import estimate_transform
from support.manual import RECIPES, run_examples

import restride as rs

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="elsewhere, OpenCV's own bytes differ")


def test_poses():
    made = run_examples(RECIPES, "poses")
    for k, corners in enumerate(made.corners):
        crop = cv2.warpAffine(made.rgb, cv2.getAffineTransform(corners, made.targets), (192, 256))
        normalized = (crop - np.float32(made.norm.mean)) / np.float32(made.norm.std)
        assert np.array_equal(made.x[k], normalized.transpose(2, 0, 1))
        rows, columns = np.divmod(made.heatmaps[k].reshape(17, -1).argmax(axis=1), 48)
        joints = np.stack([columns / 48, rows / 64], axis=1) * made.sides[k] + corners[0]
        assert np.allclose(made.joints[k], joints, atol=1e-3)


def test_aligned_faces_are_insightfaces():
    rng = np.random.default_rng(0)
    bgr = rng.integers(0, 256, (720, 1280, 3), np.uint8)
    template = np.array(
        [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041)]
    )
    landmarks = template * 1.7 + rng.normal(0, 3, (4, 5, 2)) + rng.uniform(-40, 560, (4, 1, 2))  # from the detector

    faces = rs.Warp.from_points(landmarks, template, 112, "opencv4-linear", kind="similarity")
    x = rs.convert(bgr[..., ::-1], "HWC->NCHW", warp=faces, normalize=rs.Norm(127.5, 127.5))

    # The usual code. OpenCV multiplies by 1 / 127.5, which may change a float's last digit.
    crops = [
        cv2.warpAffine(bgr, estimate_transform("similarity", five, template).params[:2], (112, 112))
        for five in landmarks
    ]
    assert np.allclose(x, cv2.dnn.blobFromImages(crops, 1 / 127.5, mean=(127.5,) * 3, swapRB=True), atol=1e-6)
