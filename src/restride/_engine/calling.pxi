# How the core is called: with scratch memory, without the GIL, and so that Ctrl-C is heard.

cdef extern from "Python.h":
    int run_signal_handlers "PyErr_CheckSignals" () noexcept  # leaves what they raise pending


cdef core.c_bool signal_raised() noexcept with gil:
    return run_signal_handlers() < 0


# Gives a number that is not negative. If `text` is not NULL, it is told what ran.
ctypedef int Runner(void* job, core.rs_worker worker, core.rs_text* text) noexcept nogil


cdef int run_in_core(Runner* runner, void* job, double cycles, bint frees_gil, bint needs_scratch) except -1:
    """Gives what `runner` gives. A job of so many `cycles` may be stopped, and then raises what stopped it."""
    cdef core.rs_interrupt_check interrupts
    cdef core.rs_worker worker = core.rs_worker(0, NULL, NULL)
    cdef void* memory = NULL
    cdef int outcome
    cdef bytearray room = None if log is None else bytearray(sizeof(core.rs_text))
    cdef core.rs_text* text = NULL if room is None else <core.rs_text*><char*>room
    # Python runs signal handlers on the main thread only.
    if cycles > core.RS_LONGEST_TASK and get_ident() == main_thread().ident:
        memset(&interrupts, 0, sizeof(interrupts))
        interrupts.interrupted = signal_raised
        worker.interrupts = &interrupts
    if needs_scratch:
        # Not on the stack, which in a thread may be as small as 32 KiB.
        memory = PyMem_Malloc(core.RS_SCRATCH_BYTES + core.RS_CACHE_LINE)
        if memory == NULL:
            raise MemoryError
        worker.scratch = <char*>memory + -<uintptr_t>memory % core.RS_CACHE_LINE
    if frees_gil or worker.interrupts:
        with nogil:
            outcome = runner(job, worker, text)
    else:
        outcome = runner(job, worker, text)
    PyMem_Free(memory)
    if worker.interrupts and interrupts.stopped:
        return -1
    if text != NULL and text.characters[0] != 0 and log is not None:
        log.append(text.characters.decode())
    return outcome
