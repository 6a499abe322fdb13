cimport numpy as cnp
from libc.stdint cimport int64_t

from .yuv cimport rs_yuv


cdef cnp.ndarray lay_out_frame(
    object data, object format, object size, object pitch, object padded_height, rs_yuv* yuv, int64_t* sides
)
