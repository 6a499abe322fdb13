/* rs_kernels.transpose_padded: elements are widened to 4 or 8 bytes on loading, and narrowed again on storing. */

/* Gives the shuffle that changes the spacing of the elements in a 128-bit block from `from` bytes to `to`. */
INLINE vec respacing(int64_t from, int64_t to) {
    uint8_t index[RS_BLOCK128];
    for (int i = 0, start = 0, byte = 0; i < RS_BLOCK128; i++) {
        index[i] = (uint8_t)((start + byte) % RS_BLOCK128);
        if (++byte < to) continue;
        byte = 0;
        start += (int)from;
    }
    return load_spaced(index, 0);
}

/* Loads and stores are 16 bytes long, so both run past their elements. A later block overwrites the excess. */
INLINE void transpose_padded_block(int padded, const rs_loop2d p, vec widen, vec narrow) {
    const int side = RS_BLOCK128 / padded;
    const uint8_t *src = p.src;
    uint8_t *dst = p.dst;
    vec v[RS_BLOCK128];
    EACH(i, side) {
        v[i] = load_spaced(src, side * p.src_step);
        v[i] = v_look_up(1, &v[i], widen);
        src = advanced(src, p.src_step);
    }
    transpose_blocks128(padded, v);
    EACH(i, side) {
        const vec row = v_look_up(1, &v[i], narrow);
        EACH(block, BLOCKS128) v_store_block128(block, dst + block * side * p.itemsize, row);
        dst = advanced(dst, p.dst_pitch);
    }
}

/* Gives a length of whole blocks that cuts n into nearly equal tiles, since the last tile overlaps the one before. */
INLINE int64_t even_tile(int64_t n, int64_t block) {
    enum { LONGEST = 128 }; /* a tile then has a few cache lines a side, and fits in the L2 cache */
    return rs_min(n, rs_round_up(rs_ceil_div(n, rs_ceil_div(n, LONGEST)), block));
}

/* Each row is written from left to right. */
INLINE void transpose_padded_blocks(int padded, const rs_loop2d p) {
    const int side = RS_BLOCK128 / padded;
    const vec widen = respacing(p.itemsize, padded), narrow = respacing(padded, p.itemsize);
    const int64_t height = even_tile(p.rows, side), width = even_tile(p.n, BLOCKS128 * side);
    OVERLAPPING_STEPS(left, p.n, width)
    OVERLAPPING_STEPS(top, p.rows, height) {
        const rs_loop2d tile = rs_columns_of(rs_rows_of(p, top, height), left, width);
        OVERLAPPING_STEPS(i, width, BLOCKS128 * side)
        OVERLAPPING_STEPS(row, height, side)
        transpose_padded_block(padded, rs_columns_of(rs_rows_of(tile, row, side), i, side), widen, narrow);
    }
}

INSTANCE(transpose_padded_to_4, transpose_padded_blocks, 4)
INSTANCE(transpose_padded_to_8, transpose_padded_blocks, 8)

/* The last rows and columns are copied one element at a time, so that no 16-byte load or store leaves the operands. */
KERNEL void transpose_padded(const rs_loop2d *p) {
    assert(p->itemsize < 8 && 8 % p->itemsize && p->dst_step == p->itemsize && p->src_pitch == p->itemsize);
    const int64_t side = p->itemsize == 3 ? 4 : 2, margin = rs_ceil_div(RS_BLOCK128, p->itemsize) - side;
    if (p->n - margin < BLOCKS128 * side || p->rows - margin < side) {
        elements(p);
        return;
    }
    const rs_loop2d upper = rs_rows_of(*p, 0, p->rows - margin), lower = rs_rows_of(*p, upper.rows, margin);
    const rs_loop2d inner = rs_columns_of(upper, 0, p->n - margin),
                    right = with_loops_swapped(rs_columns_of(upper, inner.n, margin));
    if (p->itemsize == 3) transpose_padded_to_4(&inner);
    else transpose_padded_to_8(&inner);
    elements(&right);
    elements(&lower);
}
