# Runs `find`, `take`, `argmax` and `nms`, which plan as they go and so have no jobs.
#
# `run_in_core` is from calling.pxi. `core`, `settings` and RELEASE_GIL_CYCLES are from engine.pyx, and `rs_reduction`
# is from engine.pxd.

from .reduce cimport rs_reduce


cdef struct Reduction:
    rs_reduction kind
    void* request


cdef void run_reduce(void* job, core.rs_worker worker, core.rs_text* text) noexcept nogil:
    cdef Reduction* reduction = <Reduction*>job
    rs_reduce(reduction.kind, reduction.request, settings, worker, text)


cdef int run_reducing(Runner* runner, void* job, double cycles) except -1:
    """`cycles` estimates typical input. Gives the job's rs_outcome."""
    cdef double worst_case = 200  # times as long, if every element is a hit or every box overlaps every other
    cdef int outcome = run_in_core(runner, job, worst_case * cycles, cycles >= RELEASE_GIL_CYCLES, True)
    if outcome == core.RS_NO_MEMORY:
        raise MemoryError("there is not enough memory for the candidates of this call")
    return outcome


cdef bint run_reduction(rs_reduction kind, void* request, double cycles) except -1:
    """False if the request has a bad value."""
    cdef Reduction reduction = Reduction(kind, request)
    return run_reducing(run_reduce, &reduction, cycles) != core.RS_BAD_VALUE
