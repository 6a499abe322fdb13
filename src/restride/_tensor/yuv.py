"""Frames as cameras and video decoders deliver them."""

from __future__ import annotations

from . import tensor


class Yuv(tensor.Yuv):
    """A YUV frame in someone else's memory. To `convert` it is a uint8 source with axes "HWC", in RGB order.

    format:        "NV12", "NV21", "I420", "YV12", "YUYV" or "UYVY"; or in 16-bit words, "P010" or "I010".
    size:          (height, width), if `data` is raw memory. Without it, `data` is an array shaped
                   (H * 3 / 2, W) or (H, W, 2), as OpenCV, PyAV and Picamera2 give it.
    pitch:         bytes from one luma or packed row to the next; or a sequence, with those of each plane.
    offsets:       bytes to the start of each plane.
    padded_height: rows from the start of the luma to the start of the chroma.
    matrix:        "bt601", "bt709" or "bt2020"; `full_range` if black is 0, not 16.

    `rot90`, and slices with steps of 1 or -1, give views, at any origin; `frame[..., ::-1]` is BGR.
    A frame of bytes may also be the `out` of `convert`, or of `copy` from another frame.

    >>> frame = Yuv(bytes([120, 120, 120, 120, 90, 180]), "NV12", (2, 2))
    >>> convert(frame[1:, 1:]).tolist()
    [[[204, 94, 44]]]
    """

    __module__ = "restride"
    __slots__ = ()
