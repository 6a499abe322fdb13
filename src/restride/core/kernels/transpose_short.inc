/* rs_kernels.transpose_short: rows of the destination that are shorter than a vector. */

/* Writes 16 bytes to each of a square's rows. If a vector has a second 128-bit block, that goes to as many rows from
 * row `second` on. Rows are stored in order, so each overwrites what the one before wrote past its end. */
INLINE void transpose_short_block(int itemsize, int most, int64_t n, int64_t second, uint8_t *dst, int64_t pitch,
                                  const uint8_t *src, int64_t step) {
    const int side = RS_BLOCK128 / itemsize;
    vec v[RS_BLOCK128];
    EACH(i, side) {
        v[i] = i == 0 || (i < most && i < n) ? load_spaced(src, second * itemsize) : v[0];
        src = advanced(src, step);
    }
    transpose_blocks128(itemsize, v);
    EACH(block, BLOCKS128) {
        uint8_t *to = dst + block * second * pitch;
        EACH(i, side) {
            v_store_block128(block, to, v[i]);
            to = advanced(to, pitch);
        }
    }
}

/* A block takes at most 16 / `part` bytes of each destination row. */
INLINE void transpose_short_rows(int itemsize, int part, const rs_loop2d p) {
    const int most = RS_BLOCK128 / itemsize / part;
    const int64_t side = RS_BLOCK128 / itemsize, n = rs_min(p.n, side);
    /* The last rows must not write past the end of the destination, so they are copied apart. */
    int64_t safe = p.n < side ? p.rows - rs_ceil_div(side - n, n) : p.rows;
    if (safe < side) safe = 0;
    const int64_t block = rs_min(BLOCKS128 * side, safe);
    /* Each group of source rows is read for four cache lines before the next group starts. */
    const int64_t run = p.n > side ? 4 * CACHE_LINE / itemsize : safe;
    for (int64_t top = 0; top < safe; top += run) {
        const int64_t first = rs_min(top, safe - block);
        const rs_loop2d row_block = rs_rows_of(p, first, rs_min(top + run, safe) - first);
        OVERLAPPING_STEPS(i, p.n, n)
        OVERLAPPING_STEPS(row, row_block.rows, block)
        transpose_short_block(itemsize, most, n, block - side, row_block.dst + row * p.dst_pitch + i * itemsize,
                              p.dst_pitch, row_block.src + row * itemsize + i * p.src_step, p.src_step);
    }
    const rs_loop2d edge = rs_rows_of(p, safe, p.rows - safe);
    if (edge.rows) elements(&edge);
}

INSTANCES(transpose_short_half, transpose_short_rows, 2)
INSTANCES(transpose_short_whole, transpose_short_rows, 1)

KERNEL void transpose_short(const rs_loop2d *p) {
    assert(swaps_loops(p) && p->rows >= RS_BLOCK128 / p->itemsize);
    assert(p->n >= RS_BLOCK128 / p->itemsize || p->dst_pitch == p->n * p->itemsize);
    if (2 * p->n * p->itemsize <= RS_BLOCK128) transpose_short_half(p);
    else transpose_short_whole(p);
}
