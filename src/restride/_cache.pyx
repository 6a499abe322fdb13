"""The plan cache. It is bounded, and its keys are numbers and strings: it holds no user's memory.

An evicted job lives on for as long as a call is running it.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcmp

from ._engine cimport chosen_isa


cdef enum:
    MAX_ENTRIES = 256
    MAX_BYTES = 4 << 20


@cython.final
@cython.no_gc
@cython.internal
cdef class Entry:
    cdef bytes words
    cdef tuple options
    cdef object isa, value
    cdef Py_ssize_t nbytes


cdef dict entries = {}  # by hash, oldest first
cdef Py_ssize_t held_bytes = 0
cdef Py_ssize_t planned = 0


cdef object hash_of(const Key* key, tuple options):
    cdef uint64_t mixed = <uint64_t>hash(options) if options is not None else 0
    for i in range(key.length):
        mixed = (mixed << 7 | mixed >> 57) + <uint64_t>key.word[i] * <uint64_t>0x9E3779B97F4A7C15ULL
    return <int64_t>(mixed >> 4)


cdef object recall(const Key* key, tuple options):
    """What was remembered for the same numbers and options, or None."""
    cdef Entry entry = <Entry>entries.get(hash_of(key, options))
    cdef Py_ssize_t size = key.length * sizeof(int64_t)
    if entry is None or entry.isa is not chosen_isa() or len(entry.words) != size:
        return None
    return entry.value if memcmp(<char*>entry.words, key.word, size) == 0 and entry.options == options else None


cdef int forget(object digest) except -1:
    global held_bytes
    cdef Entry entry = entries.pop(digest, None)
    if entry is not None:
        held_bytes -= entry.nbytes
    return 0


cdef int remember(const Key* key, tuple options, object value, Py_ssize_t nbytes) except -1:
    global held_bytes, planned
    cdef Entry entry = Entry.__new__(Entry)
    entry.words = (<const char*>key.word)[:key.length * sizeof(int64_t)]
    entry.options, entry.isa, entry.value = options, chosen_isa(), value
    entry.nbytes = nbytes + sum([len(option) for option in options or () if isinstance(option, (str, bytes))])
    digest = hash_of(key, options)
    forget(digest)
    while entries and (len(entries) >= MAX_ENTRIES or held_bytes + entry.nbytes > MAX_BYTES):
        forget(next(iter(entries)))
    entries[digest] = entry
    held_bytes += entry.nbytes
    planned += 1
    return 0


def statistics():
    """For tests and benchmarks: (jobs planned so far, entries, bytes held)."""
    return planned, len(entries), held_bytes


def newest():
    """For tests and benchmarks: what was planned last."""
    return (<Entry>next(reversed(entries.values()))).value
