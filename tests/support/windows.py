"""support.system on Windows. posix.py says what each name means."""

import ctypes
import mmap
import msvcrt
import os
import signal
import tempfile
import time
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_uint64, c_void_p
from ctypes.wintypes import DWORD, HANDLE

libc, _kernel = ctypes.CDLL("ucrtbase"), ctypes.WinDLL("kernel32")
_INVALID = HANDLE(-1)

ALARM = signal.SIGINT
X86_UNDERFLOW = 0x2

# The bits of _controlfp, and their mask.
FLOAT_MODES = {"flush": (1 << 24, 3 << 24), "upwards": (0x200, 0x300), "towards zero": (0x300, 0x300)}


def _handle(function, *arguments):
    function.restype = c_void_p
    handle = function(*arguments)
    assert handle not in (None, _INVALID.value), function.__name__
    return HANDLE(handle)


@contextmanager
def float_mode(name):
    bits, mask = FLOAT_MODES[name]
    before = libc._controlfp(0, 0)
    libc._controlfp(bits, mask)
    try:
        yield
    finally:
        libc._controlfp(before, mask)


_timers = []


def set_alarm(after, every=0):
    """A thread of the system does what Python's own handler of Ctrl-C does."""
    while _timers:
        assert _kernel.DeleteTimerQueueTimer(None, _timers.pop(), _INVALID)
    if after:
        timer, ctrl_c = HANDLE(), ctypes.pythonapi.PyErr_SetInterrupt
        assert _kernel.CreateTimerQueueTimer(byref(timer), None, ctrl_c, None, int(after * 1e3), int(every * 1e3), 0)
        _timers.append(timer)


def protect(page):
    no_access = 1
    assert _kernel.VirtualProtect(c_void_p(page), c_size_t(mmap.PAGESIZE), no_access, byref(DWORD()))


def sparse_memory(size):
    """Windows commits all of an anonymous mapping at once, so this maps a sparse file. Mapping it extends it."""
    set_sparse = 0x900C4  # FSCTL_SET_SPARSE
    with tempfile.TemporaryFile() as file:
        handle = HANDLE(msvcrt.get_osfhandle(file.fileno()))
        assert _kernel.DeviceIoControl(handle, set_sparse, None, 0, None, 0, byref(DWORD()), None)
        return mmap.mmap(file.fileno(), size)


def repeated_memory(piece, pieces):
    read_write, map_write, reserve_from_top, release = 4, 2, 0x102000, 0x8000
    section = _handle(_kernel.CreateFileMappingW, _INVALID, None, read_write, 0, piece, None)
    start = _handle(_kernel.VirtualAlloc, None, c_size_t(pieces * piece), reserve_from_top, read_write)
    assert _kernel.VirtualFree(start, c_size_t(0), release)
    for at in range(start.value, start.value + pieces * piece, piece):
        _handle(_kernel.MapViewOfFileEx, section, map_write, 0, 0, c_size_t(piece), c_void_p(at))
    return start.value


def thread_ids():
    of_threads, found = 4, set()
    snapshot = _handle(_kernel.CreateToolhelp32Snapshot, of_threads, 0)
    entry = (DWORD * 7)(28)  # THREADENTRY32: its size, a spare, the thread, the process, ...
    more = _kernel.Thread32First(snapshot, entry)
    while more:
        if entry[3] == os.getpid():
            found.add(entry[2])
        more = _kernel.Thread32Next(snapshot, entry)
    _kernel.CloseHandle(snapshot)
    return found


@contextmanager
def _opened(thread):
    query = 0x40
    handle = _handle(_kernel.OpenThread, query, False, thread)
    yield handle
    _kernel.CloseHandle(handle)


def _time_used(thread):
    times = [c_uint64() for _ in range(4)]  # when it began and ended; then spent in the kernel, and outside
    with _opened(thread) as handle:
        assert _kernel.GetThreadTimes(handle, *map(byref, times))
    return times[2].value + times[3].value


def is_asleep(thread):
    before = _time_used(thread)
    time.sleep(0.2)
    return _time_used(thread) == before


def cpus_of(thread):
    affinity = (c_uint64 * 2)()  # GROUP_AFFINITY, which starts with the mask
    with _opened(thread) as handle:
        assert _kernel.GetThreadGroupAffinity(handle, affinity)
    return {cpu for cpu in range(64) if affinity[0] >> cpu & 1}


def confine_to(cpus):
    this_thread = HANDLE(-2)
    _handle(_kernel.SetThreadAffinityMask, this_thread, c_size_t(sum(1 << cpu for cpu in cpus)))
