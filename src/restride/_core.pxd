# The C core. Only _engine links it: each extension would get its own pool.

from libc.stdint cimport int64_t, uint8_t


cdef extern from "core/run.h" nogil:
    enum:
        RS_SRC
        RS_DST
        RS_CONSTANTS
        RS_STREAMS
        RS_MAX_LOOPS
        RS_MAX_THREADS
        RS_SCRATCH_BYTES

    ctypedef enum rs_type:
        RS_U8, RS_I8, RS_U16, RS_I16, RS_I32, RS_F16, RS_F32, RS_F64

    ctypedef enum rs_op:
        RS_ADD, RS_MUL, RS_DIV, RS_QUANTIZE

    ctypedef struct rs_loop:
        int64_t n
        int64_t step[RS_STREAMS]

    ctypedef struct rs_nest:
        int count
        int64_t start[RS_STREAMS]
        rs_loop loop[RS_MAX_LOOPS]

    ctypedef struct rs_column:
        float* values

    ctypedef struct rs_formula:
        rs_type src, dst
        bint away

    ctypedef struct rs_kernels:
        const char* name

    ctypedef struct rs_plan:
        const char* name
        int64_t traffic
        bint needs_scratch
        int stages
        rs_plan** stage

    rs_column* rs_formula_add(rs_formula*, rs_op, int64_t length, int stream)
    void rs_formula_clear(rs_formula*)
    const rs_kernels* rs_supported_kernels(int rank)
    rs_plan* rs_plan_new(const rs_nest*, int64_t width, const rs_formula*, const rs_kernels*)
    void rs_plan_free(rs_plan*)
    size_t rs_plan_bytes(const rs_plan*)
    void rs_run(const rs_plan*, const uint8_t* src, uint8_t* dst, void* scratch)
    int rs_pool_size()
    void rs_pool_resize(int threads)


cdef extern from "core/shortcut.h" nogil:
    void rs_shorten(rs_formula*, const rs_kernels*, int64_t elements)
