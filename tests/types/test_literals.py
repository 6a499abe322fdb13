"""Each set of strings in restride.typing is the set that the code takes."""

import re
import subprocess
import sys
from typing import get_args

import numpy as np
import pytest
from support.manual import ROOT

import restride as rs
from restride import typing
from restride._engine import engine

SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
LETTERBOX = rs.Resize(64, "opencv-linear", fit="pad")
CALLS = {
    "Anchor": lambda anchor: rs.Resize(8, "linear", fit="pad", anchor=anchor),
    "Backend": lambda name: rs.ImageProcessor({"image_processor_type": "CLIPImageProcessor"}, backend=name),
    "Border": lambda border: rs.Warp(np.eye(3), 8, "opencv4-linear", border=border),
    "BoxFormat": lambda name: rs.BoxDecoder(
        name, LETTERBOX, classes=1, anchors=SQUARE if name == "mediapipe" else None
    ),
    "Fit": lambda fit: rs.Resize(8, "linear", fit=fit),
    "Gray": lambda gray: rs.convert(rs.Yuv(bytes(6), "NV12", (2, 2)), gray=gray),
    "Matrix": lambda matrix: rs.Yuv(bytes(6), "NV12", (2, 2), matrix=matrix),
    "ResizeMethod": lambda method: rs.Resize(8, method),
    "Rounding": lambda rounding: rs.Quant(1, rounding=rounding),
    "WarpKind": lambda kind: rs.Warp.from_points(SQUARE, SQUARE, 8, "opencv4-linear", kind=kind),
    "WarpMethod": lambda method: rs.Warp(np.eye(3), 8, method),
    "YuvFormat": lambda name: rs.Yuv(bytes(12), name, (2, 2)),
}


def names_in(alias):
    return set(get_args(getattr(typing, alias)))


def choices_offered(alias):
    """The part of the error for an unknown name that lists the known ones."""
    with pytest.raises(ValueError, match="must be") as error:
        CALLS[alias]("unknown")
    return re.search("must be (?:one of )?([^.;]*)", str(error.value))[1]


def test_every_set_is_tested():
    assert {*CALLS, "Isa"} == {*typing.__all__} == {name for name, value in vars(typing).items() if get_args(value)}


@pytest.mark.parametrize("alias", CALLS)
def test_the_code_takes_every_name(alias):
    for name in names_in(alias):
        CALLS[alias](name)


@pytest.mark.parametrize("alias", sorted({*CALLS} - {"YuvFormat"}))
def test_the_code_offers_no_other_name(alias):
    assert set(re.findall(r"""["']([\w-]+)["']""", choices_offered(alias))) == names_in(alias)


def test_yuv_formats_have_all_their_names_in_both_cases():
    """No error lists the other names, so they are read from their table."""
    source = (ROOT / "src/restride/_tensor/formats.pxi").read_text("utf-8")
    other_names = re.findall(r'"(\w+)":', re.search(r"OTHER_NAMES = \{(.*?)\}", source, re.DOTALL)[1])
    capitals = [*choices_offered("YuvFormat").split(", "), *other_names]
    assert {*capitals, *map(str.lower, capitals)} == names_in("YuvFormat")


def test_the_instruction_sets_are_named():
    assert {*engine.supported_isas()} <= names_in("Isa") == set(re.findall(r'"([\w-]+)"', rs.isa.__doc__))


def test_importing_restride_does_not_make_the_types():
    program = "import sys, restride; sys.exit('restride.typing' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
