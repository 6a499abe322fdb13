"""Jobs: the C core's plans as Python objects, and the instruction set and threads that they run on."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc, PyMem_Realloc
from libc.stdint cimport uint8_t, uintptr_t
from libc.string cimport memcpy, memset

from . cimport _core as core

import os

from ._checks import integer

# Below this, a job takes less time than handing the GIL to another thread and waiting for it.
cdef double RELEASE_GIL_BYTES = 128 * 1024

VALUE_TYPES = {
    "uint8": core.RS_U8, "int8": core.RS_I8, "uint16": core.RS_U16, "int16": core.RS_I16, "int32": core.RS_I32,
    "float16": core.RS_F16, "float32": core.RS_F32, "float64": core.RS_F64,
}
cdef dict OPERATIONS = {
    "add": core.RS_ADD, "multiply": core.RS_MUL, "divide": core.RS_DIV, "quantize": core.RS_QUANTIZE,
}

cdef const core.rs_kernels* kernels  # NULL for the plain loop
cdef str isa_name


cdef class Job:
    """Plans that together write a result. A job holds no address, and any thread may run it."""

    def __cinit__(self):
        self.constants = []

    def __dealloc__(self):
        for i in range(self.count):
            core.rs_plan_free(self.parts[i].plan)
        PyMem_Free(self.parts)
        core.rs_formula_clear(&self.formula)

    def set_formula(self, src, dst, operations, bint away, int64_t elements):
        """`operations` are (name, which stream of constants, a column of float32 bytes for each constant)."""
        cdef core.rs_column* columns
        cdef bytes values
        self.formula.src, self.formula.dst, self.formula.away = VALUE_TYPES[src.name], VALUE_TYPES[dst.name], away
        for name, stream, constants in operations:
            length = len(constants[0]) // sizeof(float)
            columns = core.rs_formula_add(&self.formula, OPERATIONS[name], length, core.RS_CONSTANTS + stream)
            if columns == NULL:
                raise MemoryError
            for k, values in enumerate(constants):
                memcpy(columns[k].values, <char*>values, len(values))
                self.nbytes += 2 * len(values)  # a shortcut may double the columns
        if kernels != NULL:
            core.rs_shorten(&self.formula, kernels, elements)

    def add(self, parts, int64_t width, bytes constant=None):
        """Adds parts (see _parts.py) that move `width`-byte elements or, with 0, apply the formula."""
        cdef rs_nest nest
        for starts, loops in parts:
            memset(&nest, 0, sizeof(nest))
            nest.count = len(loops)
            for s, start in enumerate(starts):
                nest.start[s] = start
            for i, (turns, steps) in enumerate(loops):
                nest.loop[i].n = turns
                for s, step in enumerate(steps):
                    nest.loop[i].step[s] = step
            self.add_nest(&nest, width, constant)

    cdef int add_views(self, const View* src, const View* dst) except -1:
        """Adds the move between two views that are neither blocked nor empty."""
        cdef rs_nest nest
        cdef int i, axis
        memset(&nest, 0, sizeof(nest))
        nest.count = src.ndim
        for i in range(src.ndim):
            axis = src.ndim - 1 - i
            nest.loop[i].n = src.shape[axis]
            nest.loop[i].step[<int>core.RS_SRC] = src.strides[axis]
            nest.loop[i].step[<int>core.RS_DST] = dst.strides[axis]
        return self.add_nest(&nest, src.element.size, None)

    cdef int add_nest(self, const rs_nest* nest, int64_t width, bytes constant) except -1:
        cdef Part* parts = <Part*>PyMem_Realloc(self.parts, (self.count + 1) * sizeof(Part))
        if parts == NULL:
            raise MemoryError
        self.parts = parts
        cdef rs_plan* plan = core.rs_plan_new(nest, width, NULL if width else &self.formula, kernels)
        if plan == NULL:
            raise MemoryError
        parts[self.count] = Part(plan, NULL)
        self.count += 1
        self.needs_scratch |= plan.needs_scratch
        self.traffic += plan.traffic
        self.nbytes += core.rs_plan_bytes(plan)
        if constant is not None:
            self.constants.append(constant)
            self.nbytes += len(constant)
            parts[self.count - 1].constant = constant
        return 0

    cdef int run(self, const char* src, char* dst) except -1:
        # Not on the stack, which in a thread may be as small as 32 KiB.
        cdef char* memory = NULL
        if self.needs_scratch:
            memory = <char*>PyMem_Malloc(core.RS_SCRATCH_BYTES + 64)
            if memory == NULL:
                raise MemoryError
        cdef char* scratch = <char*>((<uintptr_t>memory + 63) // 64 * 64)
        if self.traffic < RELEASE_GIL_BYTES:
            run_parts(self.parts, self.count, src, dst, scratch)
        else:
            with nogil:
                run_parts(self.parts, self.count, src, dst, scratch)
        if memory != NULL:
            PyMem_Free(memory)
        return 0

    @property
    def kernels(self):
        """What each part runs, such as "unzip+value"."""
        return [name_of(self.parts[i].plan) for i in range(self.count)]


cdef void run_parts(const Part* parts, Py_ssize_t count, const char* src, char* dst, char* scratch) noexcept nogil:
    cdef Py_ssize_t i
    cdef const char* source
    for i in range(count):
        source = parts[i].constant if parts[i].constant else src
        core.rs_run(parts[i].plan, <const uint8_t*>source, <uint8_t*>dst, scratch)


cdef str name_of(const rs_plan* plan):
    return "+".join([name_of(plan.stage[i]) for i in range(plan.stages)]) or plan.name.decode()


def supported_isas():
    """The instruction sets that this CPU can run, best first."""
    names = []
    while core.rs_supported_kernels(len(names)) != NULL:
        names.append(core.rs_supported_kernels(len(names)).name.decode())
    return names


def use_isa(str name not None):
    """For tests: later jobs use these kernels, or with "plain" the reference loop."""
    global kernels, isa_name
    kernels = core.rs_supported_kernels(-1 if name == "plain" else supported_isas().index(name))
    isa_name = name


cdef object chosen_isa():
    return isa_name


def isa():
    """The kernels in use: "avx2", "neon" or "scalar". RESTRIDE_ISA forces one at import."""
    return isa_name


def get_num_threads():
    """The threads that a large job may use, the calling one included.

    Until it is set, this is the number of CPUs that the calling thread may run on, up to 4.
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
        raise ImportError(f"RESTRIDE_ISA is {name!r}, but this CPU runs only {' and '.join(supported)}")
    use_isa(name)
    threads = os.environ.get("RESTRIDE_NUM_THREADS")
    try:
        if threads:
            set_num_threads(int(threads))
    except (ValueError, OverflowError):
        raise ImportError(f"RESTRIDE_NUM_THREADS is {threads!r}, but must be from 1 to {core.RS_MAX_THREADS}") from None
    return 0


read_environment()
