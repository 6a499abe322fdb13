"""A line of grey text and the same upside down, as one NCHW batch for ONNX Runtime.

python examples/text_direction.py ch_ppocr_mobile_v2.0_cls_mobile.onnx
"""

import sys

import numpy as np
import onnxruntime
from skimage import data

import restride as rs


def main(model: str) -> None:
    line = data.page()[:48, :192]
    batch = np.empty((2, 3, 48, 192), np.float32)
    for i, grey in enumerate((line, line[::-1, ::-1])):
        three_channels = np.broadcast_to(grey[..., None], (48, 192, 3))
        rs.convert(three_channels, "HWC->CHW", normalize=rs.Norm(127.5, 127.5), out=batch[i])
        assert (batch[i] == (grey - np.float32(127.5)) / np.float32(127.5)).all()

    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    (scores,) = session.run(None, {session.get_inputs()[0].name: batch})
    print(f"The line is upright with score {scores[0, 0]:.3f}, and its flip upside down with {scores[1, 1]:.3f}")
    assert scores.diagonal().min() > 0.99


if __name__ == "__main__":
    main(*sys.argv[1:])
