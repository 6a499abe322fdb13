/* rs_kernels.narrow and rs_kernels.transpose_runs, which prepare the samples of high-bit-depth and rotated frames for
 * `decode`. */

KERNEL void narrow(const uint8_t *src, int64_t n, int extra_bits, int64_t ahead, uint8_t *dst) {
    assert(n >= VEC);
    OVERLAPPING_STEPS(i, n, VEC) {
        prefetch_later(src + 2 * i, ahead);
        if (2 * VEC > CACHE_LINE) prefetch_later(src + 2 * i + VEC, ahead);
        v_store(dst + i, w_rounded_to_bytes(v_load(src + 2 * i), v_load(src + 2 * i + VEC), extra_bits));
    }
}

#if defined(NARROWER)
/* Wider vectors would shuffle no more bytes in a cycle. */
static void transpose_runs(const rs_transposing *t) { NARROWER.transpose_runs(t); }
#else
/* This loads whole vectors and stores 128-bit blocks, so that only one square's rows are being read at a time. More
 * rows would evict each other from the L1 cache if the pitch is a power of two. */
INLINE void transpose_runs_of(int itemsize, const rs_transposing t) {
    const int side = RS_BLOCK128 / itemsize;
    assert(t.runs >= side);
    OVERLAPPING_STEPS(run, t.runs, side) {
        const int64_t *offset = t.offset + run;
        uint8_t *line = t.dst + run * itemsize;
        EACH(i, side) prefetch_later(t.src + offset[i], t.ahead);
        _Pragma("GCC unroll 1") for (int at = 0; at < RS_TRANSPOSED_BYTES; at += VEC) {
            vec v[RS_BLOCK128];
            EACH(i, side) v[i] = v_load(advanced(t.src, at) + offset[i]);
            transpose_blocks128(itemsize, v);
            EACH(i, side) {
                EACH(block, BLOCKS128) v_store_block128(block, line + block * side * t.pitch, v[i]);
                line = advanced(line, t.pitch);
            }
            line += (BLOCKS128 - 1) * side * t.pitch;
        }
    }
}

KERNEL void transpose_byte_runs(const rs_transposing *t) { transpose_runs_of(1, *t); }
KERNEL void transpose_word_runs(const rs_transposing *t) { transpose_runs_of(2, *t); }

static void transpose_runs(const rs_transposing *t) {
    (t->itemsize == 1 ? transpose_byte_runs : transpose_word_runs)(t);
}
#endif
