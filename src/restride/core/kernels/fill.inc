/* rs_kernels.fill: borders and broadcasts of one element, which need no table. */

/* The element, repeated over eight bytes. */
INLINE uint64_t repeated(int itemsize, const uint8_t *element) {
    uint8_t bytes[8];
    EACH(i, 8 / itemsize) memcpy(bytes + i * itemsize, element, (size_t)itemsize);
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

INLINE void fill_rows(int itemsize, const rs_loop2d p) {
    const int64_t last = p.n * itemsize - VEC;
    assert(p.itemsize == itemsize && p.src_step == 0 && p.dst_step == itemsize && last >= 0);
    /* A fill only stores, and so runs as fast as a stream of loads. It therefore takes the loads' prefetch distance. */
    const int64_t ahead = ahead_in_rows(rs_cpu_tuning.loads_ahead, p.n * itemsize, p.rows, p.dst_pitch);
    for (int64_t row = 0; row < p.rows; row++) {
        const vec v = v_splat(repeated(itemsize, p.src + row * p.src_pitch));
        uint8_t *dst = p.dst + row * p.dst_pitch;
        v_store(dst, v);
        int64_t i = to_boundary(dst) / itemsize * itemsize;
        for (; i + 3 * VEC < last; i += 4 * VEC) {
            prefetch_write(dst + i, ahead, 4 * VEC);
            EACH(k, 4) v_store(dst + i + k * VEC, v);
        }
        _Pragma("GCC unroll 1") for (; i < last; i += VEC) v_store(dst + i, v);
        v_store(dst + last, v);
    }
}

INSTANCES(fill, fill_rows)
