import weakref
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest

import restride as rs
from restride import _cache


def planned():
    return _cache.statistics()[0]


def test_a_repeated_call_is_not_planned_again():
    def calls():
        x = np.zeros((37, 11, 3), np.uint8)
        rs.copy(x[::-1])
        rs.convert(x, "HWC->CHW", normalize=rs.Norm((1, 2, 3)), pad={"H": (1, 1)}, fill=4)

    calls()
    before = planned()
    calls()
    assert planned() == before


def test_calls_that_differ_only_in_a_constant_do_not_share_a_plan():
    x = np.float32([-0.0] * 40)
    signs = [np.signbit(rs.convert(x, denormalize=rs.Norm(mean))[0]) for mean in (0.0, -0.0)]
    assert signs == [False, True]
    assert [rs.convert(x, "W", pad={"W": (1, 0)}, fill=fill)[0] for fill in (1, 2)] == [1, 2]


def test_is_bounded_in_entries_and_in_bytes():
    for n in range(100, 400):
        rs.copy(np.zeros(n, np.uint8))
    assert _cache.statistics()[1] <= 256
    for n in range(20000, 20020):
        rs.Quant(np.arange(1, n + 1), axis=0).dequantize(np.zeros(n, np.int8))
    assert _cache.statistics()[2] <= 4 << 20


@pytest.mark.parametrize("wrap", [np.asarray, memoryview, rs.Tensor])
@pytest.mark.parametrize("call", [rs.copy, rs.convert, partial(rs.strided_slice, begin=[], end=[])])
@pytest.mark.parametrize("fails", [False, True])
def test_neither_a_call_nor_its_traceback_holds_memory(wrap, call, fails, no_collector):
    x, out = np.zeros(77), np.zeros(77 + fails)
    alive = weakref.ref(x), weakref.ref(out)
    with pytest.raises(ValueError, match="shape") if fails else nullcontext() as _traceback:
        call(wrap(x), out=wrap(out))
    del x, out
    assert [ref() for ref in alive] == [None, None]
