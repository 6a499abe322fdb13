"""support.system on Linux and macOS. Only Linux shows its threads and confines them to CPUs."""

import ctypes
import mmap
import os
import platform
import signal
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

libc = ctypes.CDLL(None)

ALARM = signal.SIGALRM
X86_UNDERFLOW = 0x10

# Where the control register lies in a fenv_t, as 32-bit words, and its bits.
_ARM_BITS = {"flush": 1 << 24, "upwards": 1 << 22, "towards zero": 3 << 22}
_WORD, FLOAT_MODES = {
    ("linux", "x86_64"): (7, {"flush": 0x8040, "upwards": 0x4000, "towards zero": 0x6000}),
    ("linux", "aarch64"): (0, _ARM_BITS),
    ("darwin", "arm64"): (2, _ARM_BITS),
}.get((sys.platform, platform.machine()), (0, {}))


@contextmanager
def float_mode(name):
    before, changed = (ctypes.c_uint32 * 8)(), (ctypes.c_uint32 * 8)()
    libc.fegetenv(before)
    changed[:] = before
    changed[_WORD] |= FLOAT_MODES[name]
    libc.fesetenv(changed)
    try:
        yield
    finally:
        libc.fesetenv(before)


def set_alarm(after, every=0):
    """Sends ALARM after so many seconds, whoever holds the GIL then. 0 cancels it."""
    signal.setitimer(signal.ITIMER_REAL, after, every)


def protect(page):
    """Makes the page at an address fault when it is touched."""
    assert libc.mprotect(ctypes.c_void_p(page), ctypes.c_size_t(mmap.PAGESIZE), 0) == 0


def sparse_memory(size):
    """An mmap of which only the pages that are touched take room."""
    return mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | getattr(mmap, "MAP_NORESERVE", 0))


def repeated_memory(piece, pieces):
    """Maps one piece of memory many times in a row, and returns the first address."""
    libc.mmap.restype = ctypes.c_void_p
    libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
    start, fixed = libc.mmap(None, pieces * piece, 0, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0), 0x10
    with tempfile.TemporaryFile() as file:
        file.truncate(piece)
        access = mmap.PROT_READ | mmap.PROT_WRITE
        for at in range(start, start + pieces * piece, piece):
            assert libc.mmap(at, piece, access, mmap.MAP_SHARED | fixed, file.fileno(), 0) == at
    return start


def thread_ids():
    return set(map(int, os.listdir("/proc/self/task")))


def is_asleep(thread):
    stat = Path(f"/proc/self/task/{thread}/stat")
    return all(stat.read_text().rsplit(")")[-1].split()[0] == "S" for _ in range(100))


def cpus_of(thread):
    return os.sched_getaffinity(thread)


def confine_to(cpus):
    """Sets the affinity of the calling thread."""
    os.sched_setaffinity(0, cpus)
