"""Threads, Ctrl-C, and small stacks."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import EMULATED, SANITIZED, ranking
from support.memory import assert_same
from support.outputs import CHECKS, assert_found
from support.plans import texts_of
from support.system import ALARM, IS_X86_64, set_alarm

import restride as rs
from restride._engine import engine

pytestmark = pytest.mark.usefixtures("three_threads")


@pytest.mark.parametrize("name", ["find", "find_in_batch", "take", "argmax", "resized_argmax"])
def test_random_calls_on_threads(name):
    """Eager settings share out small calls too."""
    before = rs.isa()
    engine.use_isa(before, eager=True)
    try:
        for seed in range(25):
            CHECKS[name](seed, 30000)
    finally:
        engine.use_isa(before)


def test_large_calls_use_the_pool_and_small_ones_do_not():
    def calls(n):
        x = np.broadcast_to(np.zeros((1, 1, 512), np.float32), (n, n, 512))
        return [
            lambda: rs.find(x, "CHW", above=1),
            lambda: rs.find(x, "CHW", max_over="C", top=3),
            lambda: rs.argmax(x, "CHW", over="C"),
            lambda: rs.argmax(x, "CHW", over="C", resize=rs.Resize((n, 512), "linear")),
            lambda: rs.take(x, "CHW->KHW", {"C": range(n // 3 + 1)}),
        ]

    for n, threads in ((4, "threads 1"), (96, "threads 3")):
        assert [texts_of(call)[0].split(", ")[-1] for call in calls(n)] == [threads] * 5


def test_callers_on_several_threads():
    x = np.random.default_rng(0).integers(0, 200, (40, 20000)).astype(np.float32)
    wanted = ranking.find(x, "CA", "C", top=99)
    with ThreadPoolExecutor(3) as pool:
        for got in pool.map(lambda _: rs.find(x, "CA", max_over="C", top=99), range(12)):
            assert_found(got, wanted)


def endless(shape):
    return np.broadcast_to(np.zeros(shape[-1], np.float32), shape)


def assert_ctrl_c_stops(call, after):
    """A call that does not listen raises too, once it has ended. So only the time tells."""
    deadline = time.monotonic() + after + 5  # a call listens ten times a second

    def call_with_alarm():
        set_alarm(after)
        call()

    before = signal.signal(ALARM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            call_with_alarm()
    finally:
        set_alarm(0)
        signal.signal(ALARM, before)
    assert time.monotonic() < deadline
    assert_same(rs.argmax(np.uint8([[1, 2]]), "AB", over="B"), np.int64([1]))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "call",
    [
        lambda: rs.find(endless((1 << 40, 4096)), "AB", above=1),
        lambda: rs.find(endless((1 << 40, 4096)), "AB", top=5),
        lambda: rs.find(endless((1 << 40, 64)), "AB", max_over="A"),
        lambda: rs.find(endless((1 << 40, 8)), "NC", above=1, top=2),
        lambda: rs.find(endless((16, 1 << 36, 4096)), "NAB", top=5),
        lambda: rs.argmax(endless((1 << 42, 4096)), "AB", over="A"),
        lambda: rs.argmax(endless((20000, 2, 2)), "CHW", over="C", resize=rs.Resize(4000, "linear"), dtype="uint16"),
    ],
)
def test_ctrl_c_stops_a_call_that_would_take_minutes(call, threads):
    rs.set_num_threads(threads)
    assert_ctrl_c_stops(call, after=0.03)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(("batch", "anchors"), [(1, 1 << 30), (64, 1 << 24)])
def test_ctrl_c_stops_a_decoder(batch, anchors, threads):
    rs.set_num_threads(threads)
    decode = rs.BoxDecoder("yolov8", rs.Resize(640, "linear"), classes=4092)
    assert_ctrl_c_stops(lambda: decode(endless((batch, anchors, 4096)), [(9, 9)] * batch), after=0.03)


def test_ctrl_c_stops_a_quadratic_suppression():
    """Each box crosses all the others, and none goes. The signal waits until they are sorted and in their tree."""
    half_sides = np.geomspace(1, 2, 600_000)[:, None] ** [1, -1]
    crosses = np.hstack([-half_sides, half_sides])
    assert_ctrl_c_stops(lambda: rs.nms(crosses, crosses[:, 0], iou=0.9999999), after=0.5)


SMALL_STACK = """
import threading, numpy as np, restride as rs
x = rs.Tensor(np.random.default_rng(0).integers(0, 99, 1 << 18, np.uint8), rs.Layout((29, 64, 64), "uint8", "CHW6c"))
boxes = np.arange(3000)[:, None] + np.float32([0, 0, 2, 2])
def work():
    for over in ("", "C", "CH"):
        rs.take(x, "->KC", rs.find(x, max_over=over, top=200)[1])
    for over in ("", "C"):
        rs.find(np.zeros((3, 999, 9)), "NAC", max_over=over, top=200)
    rs.find(np.zeros((9, 9, 9)), "NAC", max_over="C", top=2)
    rs.argmax(x, over="C", resize=rs.Resize(99, "linear"))
    rs.argmax(x, over="W", resize=rs.Resize(99, "linear"))
    rs.argmax(np.zeros(1 << 20), "C", over="C")
    rs.nms(boxes, boxes[:, 0], iou=0.5)
    print("done")
try:
    threading.stack_size(32768)
except ValueError:
    threading.stack_size(57344)  # Python 3.14 keeps 36 KiB of this for itself, and argmax calls convert
threading.Thread(target=work).start()
"""


@pytest.mark.skipif(EMULATED or SANITIZED or not IS_X86_64, reason="others need, or insist on, a larger stack")
def test_the_smallest_stack():
    result = subprocess.run([sys.executable, "-c", SMALL_STACK], capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr
