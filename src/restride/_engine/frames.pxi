# What writing a Yuv needs. No frame here is empty. run_in_core comes from calling.pxi, and duplicate from move.pxi.


cdef bint may_overlap_frame(const View* view, const rs_yuv* frame) except -1:
    cdef View samples
    for plane in range(3):
        view_of_samples(frame, plane, &samples)
        if may_overlap(view, &samples):
            return True
    return False


cdef list keep_frames_apart(rs_yuv* src, const rs_yuv* dst):
    """Points each plane of `src` that may share bytes with `dst` at a copy, and gives the owners of those."""
    cdef View samples
    cdef list owners = []
    for plane in range(3):
        view_of_samples(src, plane, &samples)
        if may_overlap_frame(&samples, dst):
            owners.append(duplicate(&samples))
            move_samples(src, plane, &samples)
    return owners


cdef void encode_colour(const rs_yuv* frame, const uint8_t* rgb, int64_t step, uint8_t* samples) noexcept:
    core.rs_encode_colour(frame, rgb, step, samples)


cdef void repack(void* repacking, core.rs_worker worker, core.rs_text* _text) noexcept nogil:
    core.rs_repack(<core.rs_repacking*>repacking, worker)


cdef int run_repacking(const rs_yuv* src, const rs_yuv* dst) except -1:
    """See rs_repacking."""
    cdef core.rs_repacking repacking = core.rs_repacking(settings.kernels, src, dst)
    cdef double cycles = core.rs_repacking_cost(&repacking)
    return run_in_core(repack, &repacking, cycles, cycles >= RELEASE_GIL_CYCLES, True)
