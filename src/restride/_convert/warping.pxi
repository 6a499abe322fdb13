# `warp`: a canvas that the core's warper makes.

@cython.no_gc
@cython.internal
cdef class Warping(Canvas):
    cdef Warp warp
    cdef rs_warping producer


cdef Canvas open_warping(object warp, Geometry geometry, object source, const View* src, Yuv frame):
    cdef Warping self = Warping.__new__(Warping)
    cdef Warp given = as_warp(warp)
    self.warp = given
    self.begin(geometry, src, frame, "warp")
    self.set_size(given.canvas)
    if src.element.type != RS_U8:
        raise TypeError(f'src has dtype {dtype_of(&src.element)}, but "{warp.method}" reads only uint8')
    check_no_palette(source, warp.method)
    if not given.single:
        self.find_item_axis(src, "warp gives an image for each matrix", "K matrices cut their crops")
    self.items = given.count
    self.producer.producer, self.producer.inverse = WARPER[0], <const rs_map*><const char*>given.inverses
    self.producer.perspective, self.producer.cubic = given.rows == 3, given.cubic
    self.producer.repeats_edge = given.repeats_edge
    self.image_op.producer = &self.producer.producer
    return self
