# The caches of jobs and shortcuts. Under a GIL all threads share them; without one, each thread has its own.
# It uses only the imports of engine.pyx.


@cython.final
@cython.internal
cdef class Caches:
    cdef core.rs_caches caches

    def __cinit__(self):
        core.rs_caches_begin(&self.caches)

    def __dealloc__(self):
        core.rs_caches_clear(&self.caches)


cdef Caches shared_caches = Caches()


cdef inline core.rs_caches* find_caches() except NULL:
    """They last as long as the calling thread."""
    return &(<Caches>threads_own("restride.caches", shared_caches)).caches


def cache_sizes():
    """For tests: (entries, bytes) of the cache of jobs, and of that of shortcuts."""
    cdef const core.rs_caches* caches = find_caches()
    return (caches.jobs.entries, caches.jobs.bytes), (caches.shortcuts.entries, caches.shortcuts.bytes)


def clear_caches():
    """For tests: every call is new again."""
    core.rs_caches_clear(find_caches())
