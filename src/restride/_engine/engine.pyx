"""The one way from a request to a running job, and the instruction set and threads that it runs on."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t, uintptr_t
from libc.string cimport memset

from .._layout.layouts cimport RS_U8, find_reach, integer
from .._layout.threads cimport threads_own
from .._tensor.tensor cimport allocate, open_source
from . cimport core
from .core cimport rs_request_begin

import os
from threading import get_ident, main_thread

from .quota import cpu_quota

include "caches.pxi"
include "calling.pxi"
include "composite.pxi"
include "move.pxi"
include "reduce.pxi"

READING, RESIZER, WARPER = &core.rs_reading, &core.rs_resizer, &core.rs_warper

# Below these, a job takes less time than handing the GIL to another thread and waiting for it.
cdef double RELEASE_GIL_BYTES = 128 * 1024
cdef double RELEASE_GIL_CYCLES = 20000

# Only the import and tests change these.
cdef core.rs_settings settings  # without caches, which each call finds
cdef str isa_name
cdef list log = None  # see record_plans()


cdef bint may_walk() noexcept:
    return not settings.eager


cdef double count_results(const rs_request* request) noexcept:
    cdef double count = 1
    for i in range(request.rank):
        count *= core.rs_full_length(&request.axis[i])
    return count


cdef struct BoundJob:
    const core.rs_job* job
    const rs_operands* operands


cdef int run_plans(void* context, core.rs_worker worker, core.rs_text* text) noexcept nogil:
    cdef const BoundJob* bound = <BoundJob*>context
    core.rs_run(bound.job.plans, bound.operands, worker)
    if text:
        core.rs_print_job(bound.job, bound.operands.formula, text)
    return True


cdef bint run_job(const Work* work, core.rs_settings own, double walk_cost) except -1:
    cdef core.rs_entry* entry = core.rs_recall_job(&work.request, work.operands.formula, own, core.rs_use(1, walk_cost))
    if entry == NULL:
        raise MemoryError
    cdef const core.rs_job* job = <core.rs_job*>entry.value
    cdef BoundJob bound = BoundJob(job, &work.operands)
    try:
        return job != NULL and run_in_core(
            run_plans, &bound, job.run_cost, job.traffic >= RELEASE_GIL_BYTES, job.needs_scratch
        )
    finally:
        core.rs_entry_release(entry)


cdef int run_driver(void* driver, core.rs_worker worker, core.rs_text* text) noexcept nogil:
    cdef bint done = core.rs_driver_run(<core.rs_driver*>driver, worker)
    if done and text:
        core.rs_print_driver(<core.rs_driver*>driver, text)
    return done


cdef int drive(Work* work, rs_image_op* image_op, core.rs_settings own) except -1:
    image_op.image.encoding = &core.rs_yuv_samples if image_op.image.yuv else &core.rs_stored_pixels
    image_op.request, image_op.operands = &work.request, work.operands
    cdef core.rs_driver* driver = core.rs_driver_new(image_op, own, signal_raised)
    cdef double cycles = core.rs_driver_cost(driver) if driver else 0
    try:
        if not driver or not run_in_core(run_driver, driver, cycles, cycles >= RELEASE_GIL_CYCLES, True):
            raise MemoryError("there is not enough memory for the rows and weights of this resize")
    finally:
        core.rs_driver_free(driver)
    return 0


cdef bint run(Work* work, rs_image_op* image_op, double walk_cost) except -1:
    """Writes a result that is not empty. Its source is what `image_op` makes, unless that is NULL.

    With a `walk_cost` (see rs_use), False may leave it to the caller. Either way, `work` is used up.
    """
    cdef core.rs_settings own = core.rs_settings(settings.kernels, find_caches(), settings.eager)
    cdef rs_operands* on = &work.operands
    cdef core.rs_entry* shortcut = NULL
    cdef core.rs_border_values border_values
    if on.formula:
        on.border = core.rs_convert_border(&work.request, on.formula, on.border, &border_values)
        shortcut = core.rs_recall_shortcut(&on.formula, count_results(&work.request), own)
    try:
        if not image_op:
            return run_job(work, own, walk_cost)
        items = &work.request.axis[image_op.item_axis] if image_op.item_axis >= 0 else NULL
        if not items or items.length:
            drive(work, image_op, own)
        if items and (items.before or items.after):  # each item has seen to its own border, but not to that of N
            work.request.coverage = core.RS_ONLY_BORDER
            run_job(work, own, 0)
        return True
    finally:
        core.rs_entry_release(shortcut)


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

    If `eager`, none is walked, and each gets at once the plan and the shortcut that repeating it would.
    """
    global isa_name
    if name == "plain":
        settings.kernels = NULL
    else:
        settings.kernels = core.rs_supported_kernels(supported_isas().index(name))
    settings.eager = eager
    isa_name = name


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
