/* rs_kernels.over_white. */

typedef uint16_t byte_pairs __attribute__((vector_size(VEC)));

/* The high byte of each result is a * b / 255, rounded to the nearest. Both factors are below 256. */
INLINE byte_pairs scaled_products(byte_pairs a, byte_pairs b) {
    const byte_pairs product = a * b + 128;
    return product + (product >> 8);
}

/* Even and odd bytes are multiplied apart, as 16-bit numbers, so that none has to be shuffled. */
INLINE vec blend_with_white(vec colour, vec alpha) {
    const byte_pairs below_white = ~(byte_pairs)colour, opacity = (byte_pairs)alpha;
    const byte_pairs even = scaled_products(below_white & 0xff, opacity & 0xff);
    const byte_pairs odd = scaled_products(below_white >> 8, opacity >> 8);
    return (vec) ~(even >> 8 | (odd & 0xff00));
}

KERNEL void over_white(const uint8_t *rgba, int64_t n, uint8_t *rgb) {
    assert(n >= VEC);
    const int64_t loads_ahead = rs_cpu_tuning.loads_ahead, stores_ahead = rs_cpu_tuning.stores_ahead;
    OVERLAPPING_STEPS(i, n, VEC) {
        vec channel[4];
        prefetch_read(rgba + 4 * i, loads_ahead, 4 * VEC);
        prefetch_write(rgb + 3 * i, stores_ahead, 3 * VEC);
        v_load_deinterleaved(1, 4, rgba + 4 * i, channel);
        EACH(c, 3) channel[c] = blend_with_white(channel[c], channel[3]);
        v_store_interleaved(1, 3, rgb + 3 * i, channel);
    }
}
