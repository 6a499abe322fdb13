# Runs a BoxDecoder's call, through run_reducing of reduce.pxi.

from .detect cimport rs_decode_boxes, rs_format_name


cdef dict box_formats():
    """For each format's name: its number in the core, and a bit for each optional argument that it takes."""
    cdef unsigned takes = 0
    cdef dict formats = {}
    while rs_format_name(len(formats), &takes) != NULL:
        name = rs_format_name(len(formats), &takes).decode()
        formats[name] = len(formats), takes
    return formats


cdef void decode_boxes(void* request, core.rs_worker worker, core.rs_text* text) noexcept nogil:
    rs_decode_boxes(<rs_decode_request*>request, settings, worker, text)


cdef int run_box_decoder(rs_decode_request* request, double cycles) except -1:
    return run_reducing(decode_boxes, request, cycles)
