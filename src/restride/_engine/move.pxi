# Copies between two views. run_job and the settings come from engine.pyx.


cdef bint run_move(const View* src, const View* dst, double unplanned_cost) except -1:
    """Copies between disjoint views of one shape and dtype. `unplanned_cost` and the result are as for run_job."""
    cdef rs_request request
    cdef rs_operands operands = rs_operands(<const uint8_t*>src.data, <uint8_t*>dst.data, NULL, NULL)
    rs_request_begin(&request, src.ndim, src.element.size, src.element.size)
    for i in range(src.ndim):
        request.axis[i].length = src.shape[i]
        request.axis[i].before = request.axis[i].after = 0
    set_side(&request, RS_SRC, src, NULL)
    set_side(&request, RS_DST, dst, NULL)
    return run_job(&request, &operands, own_settings(), unplanned_cost)


cdef bint may_overlap(const View* a, const View* b) except -1:
    """Whether two views that are not empty may share bytes."""
    cdef int64_t a_low, a_high, b_low, b_high
    find_reach(a, &a_low, &a_high)
    find_reach(b, &b_low, &b_high)
    if <uintptr_t>(a.data + a_high) <= <uintptr_t>(b.data + b_low):
        return False
    return <uintptr_t>(a.data + a_low) < <uintptr_t>(b.data + b_high)


cdef object duplicate(View* src):
    """Points `src` at a dense copy, and gives its owner."""
    cdef View original = src[0]
    owner = allocate(src, False)
    run_move(&original, src, 0)
    return owner


cdef object keep_apart(View* src, const View* dst):
    """If the two may share bytes, this points `src` at a copy and gives its owner."""
    return duplicate(src) if may_overlap(src, dst) else None
