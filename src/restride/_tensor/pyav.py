"""What FFmpeg's formats say of a PyAV frame's samples. PyAV itself is not imported."""

from __future__ import annotations

import math
import re
import struct
from functools import cache, lru_cache
from typing import NamedTuple


class _Place(NamedTuple):
    """Of Y, U or V: the frame's plane, and in samples, where it starts in a row and how it goes on."""

    plane: int
    first: int
    apart: int


_PLANAR = _Place(0, 0, 1), _Place(1, 0, 1), _Place(2, 0, 1)
_U_THEN_V = _Place(0, 0, 1), _Place(1, 0, 2), _Place(1, 1, 2)
_V_THEN_U = _Place(0, 0, 1), _Place(1, 1, 2), _Place(1, 0, 2)
_YUYV = _Place(0, 0, 2), _Place(0, 1, 4), _Place(0, 3, 4)
_YVYU = _Place(0, 0, 2), _Place(0, 3, 4), _Place(0, 1, 4)
_UYVY = _Place(0, 1, 2), _Place(0, 0, 4), _Place(0, 2, 4)

# FFmpeg's names: the places, the subsampling and the bits. With its bits at the top, a sample of any depth has 16.
_FORMATS = {
    "nv12": (_U_THEN_V, "420", 8),
    "nv21": (_V_THEN_U, "420", 8),
    "nv16": (_U_THEN_V, "422", 8),
    "nv24": (_U_THEN_V, "444", 8),
    "nv42": (_V_THEN_U, "444", 8),
    "nv20le": (_U_THEN_V, "422", 10),
    "yuyv422": (_YUYV, "422", 8),
    "yvyu422": (_YVYU, "422", 8),
    "uyvy422": (_UYVY, "422", 8),
    **{f"y2{bits}le": (_YUYV, "422", 16) for bits in (10, 12, 16)},
    **{f"p{c[2]}{bits}le": (_U_THEN_V, c, 16) for c in ("420", "422", "444") for bits in (10, 12, 16)},
}
_PLANAR_NAME = re.compile(r"yuv[ja]?(420|422|440|444)p(?:(9|10|12|14|16)le)?")

# From a pixel's row and column to those of its chroma sample.
_SHIFTS = {"420": (1, 1), "422": (0, 1), "440": (1, 0), "444": (0, 0)}

# By AVColorSpace. FFmpeg takes a YUV frame for BT.601 also if it says RGB (0), nothing (2) or a reserved value (3).
_MATRICES = {0: "bt601", 1: "bt709", 2: "bt601", 3: "bt601", 5: "bt601", 6: "bt601", 9: "bt2020"}
_FFMPEG_CONVERTS = (4, 7)  # FCC and SMPTE 240M
_BY_FFMPEG = 'pass frame.to_ndarray(format="rgb24") to convert instead'
_BY_ZSCALE = (
    "PyAV cannot convert it either. Transcode the clip to BT.709 with FFmpeg's zscale filter; "
    "or if the label is wrong, set frame.colorspace = 1"
)
_FULL_RANGE = 2  # AVCOL_RANGE_JPEG


def _read_format(name: str) -> tuple[tuple[_Place, ...], str, int]:
    if name in _FORMATS:
        return _FORMATS[name]
    planar = _PLANAR_NAME.fullmatch(name)
    if not planar:
        raise ValueError(
            f"frame has format {name}, but from_av takes 4:2:0, 4:2:2, 4:4:0 and 4:4:4 YUV, in bytes or little-endian "
            'words; pass frame.to_ndarray(format="rgb24") to convert instead'
        )
    return _PLANAR, planar[1], int(planar[2] or 8)


@cache
def describe_av_frame(
    name: str, colorspace: int, color_range: int
) -> tuple[tuple[_Place, ...], tuple[int, int], int, str, bool]:
    """The places of Y, U and V; chroma's shifts; the bits of a sample; the matrix; and whether the range is full."""
    places, subsampling, bits = _read_format(name)
    if colorspace not in _MATRICES:
        raise ValueError(
            f"frame has colorspace {colorspace}, but from_av takes only BT.601, BT.709 and BT.2020 with "
            "non-constant luminance; " + (_BY_FFMPEG if colorspace in _FFMPEG_CONVERTS else _BY_ZSCALE)
        )
    full_range = name.startswith("yuvj") or color_range == _FULL_RANGE
    return places, _SHIFTS[subsampling], bits, _MATRICES[colorspace], full_range


@lru_cache(maxsize=16)
def read_display_matrix(matrix: bytes) -> tuple[bool, bool, bool]:
    """Whether FFmpeg transposes the frame to show it, and then whether it reverses the rows, and the columns.

    The matrix shows the pixel (x, y) at (a * x + c * y, b * x + d * y).
    """
    a, b, _, c, d = struct.unpack_from("5i", matrix)
    angle = round(-math.degrees(math.atan2(b, a)))
    if angle % 90:
        raise ValueError(
            f"frame is to be shown rotated by {angle} degrees, but from_av rotates only by multiples of 90; "
            "pass upright=False, and rotate it with a Warp"
        )
    return (True, b < 0, c < 0) if angle % 180 else (False, d < 0, a < 0)
