# Lays transparent pixels on white, for image processors. It is one loop, so it has no job.

cdef extern from "core/source/composite.h" nogil:
    ctypedef struct rs_compositing:
        const core.rs_kernels* kernels
        const uint8_t* rgba
        uint8_t* rgb
        int64_t pixels

    double rs_compositing_cost(const rs_compositing*)
    void rs_lay_on_white(rs_compositing*, core.rs_worker)


cdef void run_compositing(void* job, core.rs_worker worker, core.rs_text* text) noexcept nogil:
    rs_lay_on_white(<rs_compositing*>job, worker)


def lay_on_white(rgba):
    """Gives a new RGB array from a source of dense RGBA bytes, such as a Pillow image of that mode."""
    cdef View source, result
    _owner = open_source(rgba, &source, "rgba")
    if source.ndim != 3 or source.shape[2] != 4 or source.element.type != RS_U8 or source.block_axis >= 0:
        raise ValueError("rgba must be uint8, with shape (H, W, 4)")
    cdef int64_t height = source.shape[0], width = source.shape[1]
    cdef bint has_dense_rows = source.strides[2] == 1 and (width == 1 or source.strides[1] == 4)
    if not has_dense_rows or (height > 1 and source.strides[0] != 4 * width):
        raise ValueError("rgba must be contiguous")
    result = source
    result.shape[2] = 3
    rgb = allocate(&result, False)
    cdef rs_compositing job
    job.kernels, job.pixels = settings.kernels, height * width
    job.rgba, job.rgb = <const uint8_t*>source.data, <uint8_t*>result.data
    cdef double cycles = rs_compositing_cost(&job)
    run_in_core(run_compositing, &job, cycles, cycles >= RELEASE_GIL_CYCLES, False)
    return rgb
