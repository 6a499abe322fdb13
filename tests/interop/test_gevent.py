"""Long calls on two threads under gevent, whose greenlets share one C stack. Each test is a process of its own."""

import subprocess
import sys

PRELUDE = """
from gevent import monkey
monkey.patch_all()
import signal, time, gevent, numpy as np, restride as rs
rs.set_num_threads(2)
row = np.random.default_rng(0).integers(0, 256, 8192, np.uint8)

def shrink(rows, size):
    return rs.convert(np.broadcast_to(row, (rows, 8192)), "HW", resize=rs.Resize((size, 8192), "pillow-lanczos"))
"""

SWITCHING_HANDLER = """
def overwrite_the_stack(depth=60):
    return depth and sum(map(overwrite_the_stack, [depth - 1])) + int(shrink(4, 2).sum())

others = []
def handler(*_):
    others.append(gevent.spawn(overwrite_the_stack))
    others[-1].join()
    gevent.sleep(0.3)  # time for a worker to use the stack, also on a busy machine

def with_alarm(call):  # set any earlier, the alarm could ring in gevent's hub, which cannot sleep
    signal.setitimer(signal.ITIMER_REAL, 0.02)
    return call()

signal.signal(signal.SIGALRM, handler)
gevent.sleep(0)  # so that the hub's part of the stack begins above that of the calls
print(with_alarm(lambda: (shrink(1 << 18, 2048) == row).all()), others.pop().successful())
labels = gevent.spawn(with_alarm, lambda: rs.argmax(np.broadcast_to(row, (1 << 21, 8192)), "AB", over="B")).get()
print((labels == row.argmax()).all(), others.pop().successful())
"""

CTRL_C = """
def interrupted():
    start = time.monotonic()
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    try:
        rs.find(np.broadcast_to(row, (1 << 28, 8192)), "AB", above=255)
    except KeyboardInterrupt:
        return time.monotonic() - start

signal.signal(signal.SIGALRM, signal.default_int_handler)
print(gevent.spawn(interrupted).get() < 5)  # the call would take a minute
"""


def output_of(program):
    result = subprocess.run([sys.executable, "-c", PRELUDE + program], capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_signal_handler_may_switch_greenlets():
    assert output_of(SWITCHING_HANDLER) == "True True\nTrue True\n"


def test_ctrl_c_is_heard_in_a_spawned_greenlet():
    assert output_of(CTRL_C) == "True\n"
