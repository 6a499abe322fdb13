"""A job flushes subnormal numbers to zero, for speed, only where no byte of its result can show that."""

import signal

import numpy as np
import pytest
from support.memory import assert_same
from support.plans import texts_of
from support.system import ALARM, IS_X86_64, X86_UNDERFLOW, libc, set_alarm

import restride as rs

# Like the sigmoid of a mask's logits, and its negative: from 1 down through the subnormal numbers to 0.
LEVELS = np.float32(2.0 ** -np.random.default_rng(0).uniform(0, 160, (48, 64)))
MASK = np.vstack([LEVELS, np.sort(LEVELS, None).reshape(48, 64), -LEVELS])
STEPS = [
    (True, {"quantize": rs.Quant(1 / 255), "dtype": "uint8"}),
    (True, {"quantize": rs.Quant(1 / 32767), "dtype": "int16"}),
    (True, {"denormalize": rs.Norm(divide=255), "dtype": "uint8"}),
    (True, {"above": 0.5}),
    (True, {"above": 2.0**-16}),
    (True, {"denormalize": rs.Norm(divide=2.0**16), "quantize": rs.Quant(2.0**-16), "dtype": "int16"}),
    (True, {"dtype": "int8"}),
    (False, {"above": 2.0**-17}),
    (False, {"above": 0}),
    (False, {"above": 1e-39}),
    (False, {"quantize": rs.Quant(1e-40), "dtype": "int8"}),
    (False, {"quantize": rs.Quant(np.where(np.arange(64) % 2, 1e-40, 1), axis="W"), "dtype": "int8"}),
    (False, {"normalize": rs.Norm(1e-39, 1e-40), "dtype": "int8"}),
    (False, {"denormalize": rs.Norm(0, 2.0**127), "quantize": rs.Quant(2.0**-16), "dtype": "int16"}),
    (False, {"normalize": rs.Norm(0, 3)}),
    (False, {"dtype": "float32"}),
]


@pytest.mark.parametrize(("flushes", "steps"), STEPS)
@pytest.mark.parametrize("resize", [None, rs.Resize((333, 64), "linear")], ids=["", "resized"])
def test_subnormal_values(flushes, steps, resize, isa):
    # Neither a float result nor a call of a few elements flushes anything.
    floats = rs.convert(MASK, "HW", resize=resize)
    wanted = np.vstack([rs.convert(row[None], "HW", **steps) for row in floats])
    results = []
    (text,) = texts_of(lambda: results.append(rs.convert(MASK, "HW", resize=resize, **steps))) or [""]
    assert_same(results[0], wanted)
    if not (resize and "above" in steps):  # An enlarged mask's steps are the resizer's, and not the job's.
        assert ("flushes subnormals" in text) == flushes
    assert np.float32(1e-40) * np.float32(2) > 0, "the thread's mode is put back"


@pytest.mark.skipif(not IS_X86_64, reason="knows x86's flags only")
@pytest.mark.parametrize("resize", [None, rs.Resize((160, 64), "linear")], ids=["", "resized"])
def test_the_mode_is_set(resize):
    """Restoring the mode clears the underflow flag that subnormal numbers raise."""

    def leaves_flag(scale):
        out, quant = np.empty((160 if resize else 144, 64), np.uint8), rs.Quant(scale)
        libc.feclearexcept(X86_UNDERFLOW)
        rs.convert(MASK, "HW", resize=resize, quantize=quant, out=out)
        return bool(libc.fetestexcept(X86_UNDERFLOW))

    assert (leaves_flag(3e5), leaves_flag(3e4)) == (True, False)


@pytest.mark.skipif(not IS_X86_64, reason="knows x86's flags only")
@pytest.mark.parametrize("size", [(160, 64), (1440, 640)])
def test_the_mode_is_set_for_an_enlarged_mask(size):
    rs.set_num_threads(1)  # Each thread has its own flags, and a worker may do all of a large job.
    noise = np.random.default_rng(0).choice(np.float32([1, 1e-40, -3e-40]), MASK.shape)

    def leaves_flag(above):
        to_mask = rs.Converter("HW", resize=rs.Resize(size, "linear"), denormalize=rs.Norm(0, 0.3), above=above)
        to_mask(noise)
        libc.feclearexcept(X86_UNDERFLOW)
        to_mask(noise)
        return bool(libc.fetestexcept(X86_UNDERFLOW))

    assert (leaves_flag(0), leaves_flag(0.1)) == (True, False)


def test_a_signal_handler_keeps_tiny_values():
    tiny, kept = 5e-324, []

    def handle(*_):
        kept.append(tiny * 2 > 0)
        raise KeyboardInterrupt

    def endless_call():
        set_alarm(0.05)
        rows = np.broadcast_to(MASK[0], (1 << 20, 64))
        rs.convert(rows, "HW", resize=rs.Resize((1 << 20, 1024), "linear"), dtype="uint8")

    before = signal.signal(ALARM, handle)
    try:
        with pytest.raises(KeyboardInterrupt):
            endless_call()
    finally:
        set_alarm(0)
        signal.signal(ALARM, before)
    assert kept == [True]
