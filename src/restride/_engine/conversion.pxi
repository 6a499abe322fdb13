# Prepares and runs the core's conversions. run_job and the settings come from engine.pyx, run_in_core from calling.pxi.

READING, RESIZER, WARPER = &core.rs_reading, &core.rs_resizer, &core.rs_warper


cdef void prepare_conversion(rs_conversion* conversion, bint reads_yuv) noexcept:
    conversion.image.encoding = core.rs_encoding_for(reads_yuv, conversion.image.gray)
    core.rs_prepare_conversion(conversion)


cdef void prepare_mask(rs_conversion* conversion, rs_resizing* resizing, bint has_boxes) noexcept:
    core.rs_prepare_mask(conversion, resizing, has_boxes)


cdef bint leaves_few_values(const rs_formula* formula, rs_type src) noexcept:
    return core.rs_leaves_few_values(formula, src)


cdef void run_driver(void* driver, core.rs_worker worker, core.rs_text* text) noexcept nogil:
    core.rs_driver_run(<core.rs_driver*>driver, worker)
    if text and not core.rs_has_failed(worker):
        core.rs_print_driver(<core.rs_driver*>driver, text)


cdef int drive(const rs_source* sources, int64_t count, uint8_t* dst, core.rs_settings own) except -1:
    cdef core.rs_driver* driver = core.rs_driver_new(sources, count, dst, own, signal_raised)
    cdef double cycles = core.rs_driver_cost(driver) if driver else 0
    try:
        if not driver or run_in_core(run_driver, driver, cycles, cycles >= RELEASE_GIL_CYCLES, True) != core.RS_DONE:
            raise MemoryError("there is not enough memory for the rows and weights of this resize or warp")
    finally:
        core.rs_driver_free(driver)
    return 0


cdef int run_conversion(const rs_source* sources, int64_t count, uint8_t* dst) except -1:
    """Writes a result that is not empty, and shares no byte with any source."""
    cdef core.rs_settings own = own_settings()
    if count > 1 or sources.producer or sources.frame:
        return drive(sources, count, dst, own)
    cdef const rs_conversion* conversion = sources.conversion
    cdef rs_operands operands = rs_operands(sources.data, dst, NULL, conversion.border)
    cdef core.rs_entry* shortcut = NULL
    if conversion.formula:
        shortcut = core.rs_choose_formula(conversion, 1, own, &operands.formula)
    try:
        return run_job(&conversion.request, &operands, own, 0)
    finally:
        core.rs_entry_release(shortcut)
