/* rs_kernels.deinterleave and rs_kernels.interleave: between interleaved and planar layouts of 2 to 4 channels. */

/* Pixels have `channels` elements, of which the first `planes` are wanted. */
INLINE void deinterleave_block(int itemsize, int channels, int planes, uint8_t *dst, int64_t pitch,
                               const uint8_t *src) {
    vec plane[4];
    v_load_deinterleaved(itemsize, channels, src, plane);
    EACH(c, planes) v_store(dst + c * pitch, plane[c]);
}

INLINE void deinterleave_planes(int itemsize, int channels, int planes, const rs_loop2d p) {
    /* The unwanted channels of the last pixel lie outside the source, so that pixel is copied apart. */
    const int64_t pixels = planes < channels ? p.n - 1 : p.n, last = pixels * itemsize - VEC;
    int64_t i = to_boundary(p.dst) / itemsize * itemsize;
    if (i) deinterleave_block(itemsize, channels, planes, p.dst, p.dst_pitch, p.src);
    const uint8_t *src = p.src + i * channels;
    const rs_tuning tuning = rs_cpu_tuning;
    for (; i + CACHE_LINE - VEC < last; i += CACHE_LINE) {
        prefetch_read(src, tuning.loads_ahead, CACHE_LINE * channels);
        EACH(c, planes) prefetch_write(p.dst + i + c * p.dst_pitch, tuning.stores_ahead, CACHE_LINE);
        EACH(k, CACHE_LINE / VEC) {
            deinterleave_block(itemsize, channels, planes, p.dst + i + k * VEC, p.dst_pitch, src);
            src = advanced(src, VEC * channels);
        }
    }
    _Pragma("GCC unroll 1") for (; VEC < CACHE_LINE && i < last; i += VEC)
        deinterleave_block(itemsize, channels, planes, p.dst + i, p.dst_pitch, p.src + i * channels);
    deinterleave_block(itemsize, channels, planes, p.dst + last, p.dst_pitch, p.src + last * channels);
    if (planes < channels)
        EACH(c, planes)
            memcpy(p.dst + c * p.dst_pitch + pixels * itemsize, p.src + (pixels * channels + c) * itemsize,
                   (size_t)itemsize);
}

INSTANCES(deinterleave_2_of_2, deinterleave_planes, 2, 2)
INSTANCES(deinterleave_2_of_3, deinterleave_planes, 3, 2)
INSTANCES(deinterleave_3_of_3, deinterleave_planes, 3, 3)
INSTANCES(deinterleave_2_of_4, deinterleave_planes, 4, 2)
INSTANCES(deinterleave_3_of_4, deinterleave_planes, 4, 3)
INSTANCES(deinterleave_4_of_4, deinterleave_planes, 4, 4)

KERNEL void deinterleave(const rs_loop2d *p) {
    assert(swaps_loops(p) && p->n > VEC / p->itemsize);
    assert(p->rows >= 2 && p->rows * p->itemsize <= p->src_step && p->src_step <= 4 * p->itemsize);
    if (p->src_step == 2 * p->itemsize) deinterleave_2_of_2(p);
    else if (p->src_step == 3 * p->itemsize && p->rows == 2) deinterleave_2_of_3(p);
    else if (p->src_step == 3 * p->itemsize) deinterleave_3_of_3(p);
    else if (p->rows == 2) deinterleave_2_of_4(p);
    else if (p->rows == 3) deinterleave_3_of_4(p);
    else deinterleave_4_of_4(p);
}

INLINE void interleave_block(int itemsize, int channels, uint8_t *dst, const uint8_t *src, int64_t pitch) {
    vec plane[4];
    EACH(c, channels) plane[c] = v_load(src + c * pitch);
    v_store_interleaved(itemsize, channels, dst, plane);
}

/* Gives the number of pixels from p to one that starts on a vector boundary, if any does. 43 is the inverse of 3 modulo
 * VEC. */
INLINE int64_t pixels_to_boundary(const uint8_t *p, int64_t channels, int64_t itemsize) {
    return (channels == 3 ? to_boundary(p) * 43 % VEC : to_boundary(p) / channels) / itemsize;
}

INLINE void interleave_planes(int itemsize, int channels, const rs_loop2d p) {
    const int64_t last = p.rows * itemsize - VEC;
    int64_t i = pixels_to_boundary(p.dst, channels, itemsize) * itemsize;
    if (i) interleave_block(itemsize, channels, p.dst, p.src, p.src_step);
    uint8_t *dst = p.dst + i * channels;
    const rs_tuning tuning = rs_cpu_tuning;
    for (; i + CACHE_LINE - VEC < last; i += CACHE_LINE) {
        EACH(c, channels) prefetch_read(p.src + i + c * p.src_step, tuning.loads_ahead, CACHE_LINE);
        prefetch_write(dst, tuning.stores_ahead, CACHE_LINE * channels);
        EACH(k, CACHE_LINE / VEC)
            interleave_block(itemsize, channels, dst + k * VEC * channels, p.src + i + k * VEC, p.src_step);
        dst += CACHE_LINE * channels;
    }
    _Pragma("GCC unroll 1") for (; VEC < CACHE_LINE && i < last; i += VEC)
        interleave_block(itemsize, channels, p.dst + i * channels, p.src + i, p.src_step);
    interleave_block(itemsize, channels, p.dst + last * channels, p.src + last, p.src_step);
}

INSTANCES(interleave_2, interleave_planes, 2)
INSTANCES(interleave_3, interleave_planes, 3)
INSTANCES(interleave_4, interleave_planes, 4)

KERNEL void interleave(const rs_loop2d *p) {
    assert(swaps_loops(p) && p->rows >= VEC / p->itemsize);
    assert(p->n >= 2 && p->n <= 4 && p->dst_pitch == p->n * p->itemsize);
    if (p->n == 2) interleave_2(p);
    else if (p->n == 3) interleave_3(p);
    else interleave_4(p);
}
