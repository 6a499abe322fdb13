"""The one way from a request to a running job, and the instruction set and threads that it runs on."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport uintptr_t

from .._layout.layouts cimport RS_U8, find_reach, integer
from .._layout.threads cimport threads_own
from .._tensor.tensor cimport allocate, move_samples, open_source, view_of_samples
from . cimport core
from .core cimport RS_DST, RS_SRC, rs_operands, rs_request_begin

import os

from .quota import cpu_quota

include "caches.pxi"
include "calling.pxi"
include "composite.pxi"
include "move.pxi"
include "frames.pxi"
include "conversion.pxi"
include "reduce.pxi"
include "detect.pxi"

# Below these, a job takes less time than handing the GIL to another thread and waiting for it.
cdef double RELEASE_GIL_BYTES = 128 * 1024
cdef double RELEASE_GIL_CYCLES = 20000

# Only the import and tests change these.
cdef core.rs_settings settings  # without caches, which each call finds
cdef str isa_name
cdef list log = None  # see record_plans()


cdef bint may_skip_planning() noexcept:
    return not settings.eager


cdef inline core.rs_settings own_settings() except *:
    return core.rs_settings(settings.kernels, find_caches(), settings.eager)


cdef struct BoundJob:
    const core.rs_job* job
    const rs_operands* operands


cdef void run_plans(void* context, core.rs_worker worker, core.rs_text* text) noexcept nogil:
    cdef const BoundJob* bound = <BoundJob*>context
    core.rs_run(bound.job.plans, bound.operands, worker)
    if text:
        core.rs_print_job(bound.job, bound.operands.formula, text)


cdef bint run_job(
    const rs_request* request, const rs_operands* on, core.rs_settings own, double unplanned_cost
) except -1:
    """Writes a result that is not empty, and gives True.

    If the caller can write it for an `unplanned_cost` (see rs_use), this may write nothing, and give False.
    """
    cdef core.rs_entry* entry = core.rs_cached_job(request, on.formula, own, core.rs_use(1, unplanned_cost))
    if entry == NULL:
        raise MemoryError
    cdef const core.rs_job* job = <core.rs_job*>entry.value
    cdef BoundJob bound = BoundJob(job, on)
    try:
        if job != NULL:
            run_in_core(run_plans, &bound, job.run_cost, job.traffic >= RELEASE_GIL_BYTES, job.needs_scratch)
        return job != NULL
    finally:
        core.rs_entry_release(entry)


def record_plans(list jobs):
    """For tests and benchmarks: from now on, the text of each job that runs is added to a list; until None."""
    global log
    log = jobs


def supported_isas():
    """The instruction sets that this CPU can run, best first."""
    names = []
    while core.rs_supported_kernels(len(names)) != NULL:
        names.append(core.rs_supported_kernels(len(names)).name.decode())
    return names


def use_isa(str name not None, bint eager=False):
    """For tests: later jobs use these kernels, or with "plain" the reference loop.

    If `eager`, none is left to the strided loop, and each gets at once the plan and the shortcut that repeating it
    would.
    """
    global isa_name
    if name == "plain":
        settings.kernels = NULL
    else:
        settings.kernels = core.rs_supported_kernels(supported_isas().index(name))
    settings.eager = eager
    isa_name = name


def allow_backoff(bint allowed):
    """For tests: whether small jobs may stay on one thread while the other cores are too busy to help."""
    core.rs_pool_allow_backoff(allowed)


def isa():
    """The kernels in use: "avx512", "avx2", "neon" or "scalar". RESTRIDE_ISA forces one at import.

    On ARM it may also force "neon-nodot", which leaves out the dot-product instructions of a CPU that has them.
    """
    return isa_name


def get_num_threads():
    """The threads that a large job may use, the calling one included.

    Until it is set, this is the number of CPUs that the calling thread may run on, up to 4 and
    up to a container's CPU quota.
    """
    return core.rs_pool_size()


def set_num_threads(n):
    """Lets a large job use up to `n` threads, from 1 to 64. RESTRIDE_NUM_THREADS does so at import.

    Results do not depend on it.
    """
    count = integer(n, "n")
    if not 1 <= count <= core.RS_MAX_THREADS:
        raise ValueError(f"n is {count}, but the number of threads must be from 1 to {core.RS_MAX_THREADS}")
    core.rs_pool_resize(count)


cdef int read_environment() except -1:
    supported = supported_isas()
    name = os.environ.get("RESTRIDE_ISA") or supported[0]
    if name not in supported:
        raise ImportError(f"RESTRIDE_ISA is {name!r}, but this CPU runs only {', '.join(supported)}")
    use_isa(name)
    core.rs_pool_set_quota(cpu_quota() or core.RS_MAX_THREADS)
    threads = os.environ.get("RESTRIDE_NUM_THREADS")
    try:
        if threads:
            set_num_threads(int(threads))
    except (ValueError, OverflowError):
        raise ImportError(f"RESTRIDE_NUM_THREADS is {threads!r}, but must be from 1 to {core.RS_MAX_THREADS}") from None
    return 0


read_environment()
