cimport numpy as cnp


cdef cnp.ndarray read_boxes(object boxes)
