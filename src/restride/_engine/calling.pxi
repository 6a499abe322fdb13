# Calls the core: with scratch memory, without the GIL, and so that Ctrl-C is heard. `log` comes from engine.pyx.

cdef extern from "Python.h":
    int run_signal_handlers "PyErr_CheckSignals" () noexcept  # leaves what they raise pending
    int Py_AddPendingCall(int (*function)(void*) noexcept, void* argument)


cdef core.c_bool signal_raised() noexcept with gil:
    return run_signal_handlers() < 0


# Python runs signal handlers only on its main thread. The threading module cannot say which that is: gevent patches it
# to tell greenlets apart, and it is gone when the last objects are finalized. Pending calls run on the main thread, and
# a thread that forks is its child's main thread.
cdef unsigned long main_thread = 0


cdef int note_main_thread(void* _unused) noexcept:
    global main_thread
    main_thread = PyThread_get_thread_ident()
    return 0


def note_fork():
    note_main_thread(NULL)


Py_AddPendingCall(note_main_thread, NULL)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=note_fork)


# If `text` is not NULL, it is told what ran.
ctypedef void Runner(void* job, core.rs_worker worker, core.rs_text* text) noexcept nogil

cdef struct BoundRunner:
    Runner* runner
    void* job
    core.rs_text* text


cdef void run_bound(void* context, core.rs_worker worker) noexcept nogil:
    cdef const BoundRunner* bound = <BoundRunner*>context
    bound.runner(bound.job, worker, bound.text)


cdef int run_in_core(Runner* runner, void* job, double cycles, bint frees_gil, bint needs_scratch) except -1:
    """Gives the rs_outcome. If `cycles` is long, a signal's handler may stop the job, and its error is raised."""
    cdef void* scratch = NULL
    cdef void* memory = NULL
    cdef int outcome
    cdef bytearray room = None if log is None else bytearray(sizeof(core.rs_text))
    cdef core.rs_text* text = NULL if room is None else <core.rs_text*><char*>room
    cdef BoundRunner bound = BoundRunner(runner, job, text)
    if needs_scratch:
        # Not on the stack, which in a thread may be as small as 32 KiB.
        memory = PyMem_Malloc(core.RS_SCRATCH_BYTES + core.RS_CACHE_LINE)
        if memory == NULL:
            raise MemoryError
        scratch = <char*>memory + -<uintptr_t>memory % core.RS_CACHE_LINE  # the start of the next cache line
    if cycles > core.RS_LONGEST_TASK and <unsigned long>PyThread_get_thread_ident() == main_thread:
        with nogil:
            outcome = core.rs_run_job(run_bound, &bound, scratch, signal_raised)
    elif frees_gil:
        with nogil:
            outcome = core.rs_run_job(run_bound, &bound, scratch, NULL)
    else:
        outcome = core.rs_run_job(run_bound, &bound, scratch, NULL)
    PyMem_Free(memory)
    if outcome != core.RS_INTERRUPTED and text != NULL and text.characters[0] != 0 and log is not None:
        log.append(text.characters.decode())
    return outcome
