# Runs `find`, `take`, `argmax` and `nms`, which plan as they go and so have no jobs.
#
# `run_in_core` is from calling.pxi. `core`, `settings` and RELEASE_GIL_CYCLES are from engine.pyx, and `rs_reduction`
# is from engine.pxd.

from .reduce cimport RS_BAD_VALUE, RS_NO_MEMORY, rs_reduce


cdef struct Reduction:
    rs_reduction kind
    void* request


cdef int run_reduce(void* job, core.rs_worker worker, core.rs_text* text) noexcept nogil:
    cdef Reduction* reduction = <Reduction*>job
    return rs_reduce(reduction.kind, reduction.request, settings, worker, text)


cdef bint run_reduction(rs_reduction kind, void* request, double cycles) except -1:
    """`cycles` estimates typical input. False if the request has a bad value."""
    cdef double worst_case = 200  # times as long, if every element is a hit or every box overlaps every other
    cdef Reduction reduction = Reduction(kind, request)
    cdef int outcome = run_in_core(run_reduce, &reduction, worst_case * cycles, cycles >= RELEASE_GIL_CYCLES, True)
    if outcome == RS_NO_MEMORY:
        raise MemoryError("there is not enough memory for the candidates of this call")
    return outcome != RS_BAD_VALUE
