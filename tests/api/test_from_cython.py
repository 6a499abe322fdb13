"""A module that cimports restride, compiled against the installed package with no include path."""

import subprocess
import sys

import pytest
from support import EMULATED, SANITIZED, WINE

SOURCE = """
cimport restride as rs

def elements(reader):
    cdef rs.FeatureMap m
    owner = rs.open_feature(reader, &m)
    return [
        (<short*>rs.element(&m, n, c, h, w))[0]
        for n in range(m.N) for c in range(m.C) for h in range(m.H) for w in range(m.W)
    ]

def first(reader):
    cdef rs.FeatureMap m
    cdef short value
    owner = rs.open_feature(reader, &m)
    with nogil:
        value = (<short*>rs.element(&m, 0, 0, 0, 0))[0]
    return value

def is_swapped(reader):
    cdef rs.FeatureMap m
    rs.open_feature(reader, &m)
    return m.swapped
"""
PROGRAM = """
import numpy as np, restride as rs, user
x = np.arange(1, 121, dtype=np.int16).reshape(2, 5, 3, 4)
for layout in rs.Layout((2, 3, 4, 5), "int16", "NHWC", strides={"H": 64}), rs.Layout(x.shape, "int16", "NCHW4c"):
    tensor = rs.Tensor(bytearray(1000), layout)
    rs.convert(rs.Tensor(x, "NCHW"), out=tensor)
    assert user.elements(rs.FeatureReader(tensor)) == x.ravel().tolist()
    assert user.first(rs.FeatureReader(tensor)) == 1
assert [user.is_swapped(rs.FeatureReader(rs.Tensor(x.astype(order), "NCHW"))) for order in ("<i2", ">i2")] == [0, 1]
"""


@pytest.mark.skipif(EMULATED or SANITIZED or WINE, reason="needs the host's plain compiler")
def test_padded_and_blocked_maps(tmp_path):
    pytest.importorskip("Cython")
    (tmp_path / "user.pyx").write_text(SOURCE)
    subprocess.run([sys.executable, "-m", "Cython.Build.Cythonize", "-i", "user.pyx"], cwd=tmp_path, check=True)
    subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, check=True)
