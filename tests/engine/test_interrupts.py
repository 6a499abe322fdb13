"""Ctrl-C stops every long call, and a signal handler may do anything. interop/test_gevent.py has greenlets."""

import subprocess
import sys

import pytest
from support import EMULATED, SANITIZED, TESTS

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")


def run(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=100, check=False)


@pytest.mark.skipif(EMULATED or SANITIZED, reason="a task takes longer than its estimate says")
@pytest.mark.skipif(sys.maxsize < 2**32, reason="maps a file many times over")
@pytest.mark.parametrize("threads", ["1", "3"])
def test_long_calls_are_stopped(threads):
    subprocess.run([sys.executable, "-m", "engine.long_calls", threads], cwd=TESTS, check=True, timeout=60)


FORKING_HANDLER = """
import os, signal, time, warnings, numpy as np, restride as rs
warnings.simplefilter("ignore")  # about a fork beside threads
rs.set_num_threads(2)
row = np.random.default_rng(0).integers(0, 256, 4096, np.uint8)
children, is_child = [], False

def fork(*_):
    global is_child
    children.append(os.fork())
    is_child = children[-1] == 0

def resize(rows):
    images = np.broadcast_to(row, (rows // 4096, 4096, 4096))
    return (rs.convert(images, "NHW", resize=rs.Resize((4, 4096), "pillow-lanczos")) == row).all()

def find(rows):
    return (rs.find(np.broadcast_to(row, (rows, 4096)), "AB", max_over="B")[0] == np.full(rows, row.max())).all()

signal.signal(signal.SIGALRM, fork)
for call in (resize, find):
    start, rows = time.process_time(), 1 << 14
    while call(rows) and time.process_time() - start < 0.4:  # until it outlasts the first check, on two threads
        start, rows = time.process_time(), 2 * rows
    signal.setitimer(signal.ITIMER_REAL, 0.02)
    right = call(rows)
    if is_child:
        os._exit(0 if right else 1)
    print(right, os.waitpid(children.pop(), 0)[1])
"""


@posix_only
@pytest.mark.skipif(EMULATED or SANITIZED, reason="the child starts threads, and leaks the job that it abandons")
def test_a_handler_may_fork_and_both_processes_finish_the_call():
    result = run(FORKING_HANDLER)
    assert result.stdout == "True 0\nTrue 0\n", result.stderr


AT_EXIT = """
import sys, types
early = sys.modules["early"] = types.ModuleType("early")  # Python empties the modules that come later first

class Last:
    def __del__(self):
        image, rs = self.image, self.rs
        self.write(b"%d" % rs.convert(image, "HW", resize=self.resize, fill=1).size)
        self.write(b" %d" % rs.convert([image[:9]], "HW->NHW", resize=self.resize, above=0).size)
        self.write(b" %d" % rs.convert(image, "HW->NHW", boxes=[0, 0, 2, 2], pad={"H": (1, 0)}).size)
        self.write(b" %d" % rs.find(image, "HW", top=3)[0].size)

import functools, os, numpy as np, restride as rs
last = early.last = Last()
last.write, last.rs = functools.partial(os.write, 1), types.SimpleNamespace(**vars(rs))
last.image, last.resize = np.broadcast_to(np.ones(9000, np.uint8), (9000, 9000)), rs.Resize(8, "pillow-box")
sys.early = early
del last
"""


@pytest.mark.skipif(EMULATED, reason="takes long")
def test_calls_work_while_python_shuts_down():
    result = run(AT_EXIT)
    assert (result.stdout, result.stderr) == ("64 64 6 3", "")


BLOCKED_SIGNALS = """
import os, signal, numpy as np, restride as rs
rs.set_num_threads(2)
rs.copy(np.zeros(1 << 24, np.uint8))
for thread in os.listdir("/proc/self/task"):
    blocked = int(open(f"/proc/self/task/{thread}/status").read().split("SigBlk:")[1].split()[0], 16)
    if blocked:
        names = "SIGINT", "SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL"
        print([name for name in names if blocked >> signal.Signals[name] - 1 & 1])
"""


@pytest.mark.skipif(sys.platform != "linux" or EMULATED or SANITIZED, reason="reads the kernel's own signal masks")
def test_workers_block_every_signal_but_their_own_faults():
    """If they blocked those, faulthandler would print nothing when one meets a truncated mmap."""
    assert run(BLOCKED_SIGNALS).stdout == "['SIGINT']\n"
