# The C core. Only engine.pyx links it, since each extension would get its own pool and caches;
# the others may use its types and inline functions.

from libc.stdint cimport int64_t, uint8_t, uint64_t

from .._layout.layouts cimport MAX_RANK, rs_type
from .._tensor.tensor cimport rs_yuv
from .._values.values cimport rs_box_side, rs_map, rs_method


cdef extern from "core/pool.h" nogil:
    ctypedef bint c_bool "bool"

    enum:
        RS_MAX_THREADS
        RS_SCRATCH_BYTES

    const double RS_LONGEST_TASK

    ctypedef enum rs_outcome:
        RS_INTERRUPTED, RS_DONE, RS_NO_MEMORY, RS_BAD_VALUE

    ctypedef struct rs_worker:
        pass

    bint rs_has_failed(rs_worker)

    ctypedef void rs_job_runner(void* job, rs_worker caller) noexcept nogil
    rs_outcome rs_run_job(rs_job_runner*, void* job, void* scratch, c_bool (*interrupted)() noexcept nogil)

    int rs_pool_size()
    void rs_pool_resize(int threads)
    void rs_pool_allow_backoff(bint allowed)
    void rs_pool_set_quota(int quota)


cdef extern from "core/job/prepare.h" nogil:
    enum:
        RS_SRC
        RS_DST
        RS_CONSTANTS
        RS_CONSTANT_OPERANDS
        RS_NO_AXIS
        RS_CACHE_LINE

    ctypedef enum rs_op:
        RS_ADD, RS_SUB, RS_MUL, RS_DIV, RS_QUANTIZE, RS_ABOVE

    ctypedef struct rs_formula:
        uint64_t ops

    void rs_formula_begin(rs_formula*, rs_type src, rs_type dst, bint away)
    void rs_formula_add_op(rs_formula*, rs_op)
    void rs_formula_add_column(rs_formula*, const float* values, int64_t length, int operand)

    ctypedef struct rs_axis:
        int64_t length, before, after
        int64_t stride[2]

    ctypedef struct rs_blocks:
        int64_t axis, size, first, step

    ctypedef struct rs_constants_axis:
        int64_t axis, first

    ctypedef struct rs_request:
        int64_t rank
        int64_t itemsize[2]
        rs_blocks blocks[2]
        rs_constants_axis constants[RS_CONSTANT_OPERANDS]
        int64_t border_axis, border_stride, converts_border
        rs_axis axis[MAX_RANK]

    void rs_request_begin(rs_request*, int rank, int64_t src_itemsize, int64_t dst_itemsize)
    int64_t rs_full_length(const rs_axis*)
    void rs_keep_interior(rs_axis*, int64_t start, int64_t length)

    ctypedef struct rs_kernels:
        const char* name

    const rs_kernels* rs_supported_kernels(int rank)

    ctypedef struct rs_plan:
        pass

    ctypedef struct rs_job:
        const rs_plan* plans
        bint needs_scratch
        double traffic, run_cost

    ctypedef struct rs_operands:
        const uint8_t* src
        uint8_t* dst
        const rs_formula* formula
        const uint8_t* border

    ctypedef struct rs_text:
        char characters[]

    void rs_run(const rs_plan*, const rs_operands*, rs_worker)
    void rs_print_job(const rs_job*, const rs_formula*, rs_text*)

    ctypedef struct rs_entry:
        void* value

    ctypedef struct rs_cache:
        size_t bytes
        int entries

    ctypedef struct rs_caches:
        rs_cache jobs, shortcuts

    void rs_entry_release(rs_entry*)
    void rs_caches_begin(rs_caches*)
    void rs_caches_clear(rs_caches*)

    ctypedef struct rs_settings:
        const rs_kernels* kernels
        rs_caches* caches
        bint eager

    ctypedef struct rs_use:
        double runs, unplanned_cost

    rs_entry* rs_cached_job(const rs_request*, const rs_formula*, rs_settings, rs_use)


cdef extern from "core/driver/driver.h" nogil:
    ctypedef struct rs_spacing:
        int64_t stride, block

    ctypedef struct rs_encoding:
        pass

    ctypedef enum rs_gray:
        RS_NO_GRAY, RS_OPENCV_GRAY, RS_PILLOW_GRAY, RS_LUMA_GRAY

    ctypedef struct rs_image:
        const rs_encoding* encoding
        const uint8_t* data
        const rs_yuv* yuv
        int64_t itemsize
        int64_t length[2]
        rs_spacing spacing[2]
        const uint8_t* fill
        rs_gray gray
        int64_t colour_step

    ctypedef struct rs_producer:
        pass

    const rs_encoding* rs_encoding_for(bint of_yuv, rs_gray)
    const rs_producer rs_reading

    ctypedef struct rs_conversion:
        const rs_formula* formula
        const uint8_t* border
        const rs_producer* producer
        int item_axis
        bint encodes
        int side_axis[2]
        int64_t fill_axis
        rs_image image
        rs_request request
        rs_spacing spacing[MAX_RANK]
        rs_formula steps

    ctypedef struct rs_source:
        const rs_conversion* conversion
        const rs_producer* producer
        const uint8_t* data
        const rs_yuv* yuv
        const rs_yuv* frame

    enum:
        RS_FEWEST_VALUES

    void rs_prepare_conversion(rs_conversion*)
    bint rs_leaves_few_values(const rs_formula*, rs_type src)
    rs_entry* rs_choose_formula(const rs_conversion*, int64_t sources, rs_settings, const rs_formula** formula)

    ctypedef struct rs_driver:
        pass

    rs_driver* rs_driver_new(
        const rs_source*, int64_t sources, uint8_t* dst, rs_settings, c_bool (*interrupted)() noexcept nogil
    ) except? NULL
    double rs_driver_cost(const rs_driver*)
    void rs_driver_run(rs_driver*, rs_worker)
    void rs_print_driver(const rs_driver*, rs_text*)
    void rs_driver_free(rs_driver*)


cdef extern from "core/source/writing.h" nogil:
    ctypedef struct rs_repacking:
        const rs_kernels* kernels
        const rs_yuv* src
        const rs_yuv* dst

    void rs_encode_colour(const rs_yuv* frame, const uint8_t* rgb, int64_t step, uint8_t* samples)
    double rs_repacking_cost(const rs_repacking*)
    void rs_repack(const rs_repacking*, rs_worker)


cdef extern from "core/resize/resizing.h" nogil:
    ctypedef struct rs_mask:
        const rs_formula* steps

    ctypedef struct rs_resizing:
        rs_producer producer
        rs_method method
        rs_type type
        int64_t opencv_channels
        const rs_box_side* sides
        rs_mask mask

    const rs_producer rs_resizer
    void rs_prepare_mask(rs_conversion*, rs_resizing*, bint has_boxes)


cdef extern from "core/warp/warping.h" nogil:
    ctypedef struct rs_warping:
        rs_producer producer
        const rs_map* inverse
        bint perspective, cubic, repeats_edge

    const rs_producer rs_warper
