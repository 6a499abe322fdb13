/* Transposes in registers, for the tiles that transpose_tiles.inc chooses. */

/* The widest element that this set transposes, in bytes. AVX2 already writes whole cache lines of wider ones, so
 * AVX-512 leaves those to it. */
enum { WIDEST_TRANSPOSED = VEC == CACHE_LINE ? 2 : 8 };

/* Writes `vectors` adjacent vectors to each of `rows` rows. `most` is a constant bound on `rows`,
 * which lets the compiler drop the shuffles that only later rows need. */
INLINE void transpose_block(int itemsize, int vectors, int most, int64_t rows, uint8_t *dst, int64_t pitch,
                            const uint8_t *src, int64_t step) {
    if (itemsize > WIDEST_TRANSPOSED) __builtin_trap(); /* so that no code is generated for these sizes */
    const int side = RS_BLOCK128 / itemsize;
    vec v[CACHE_LINE / VEC][RS_BLOCK128];
    EACH(k, vectors) {
        EACH(i, side) {
            v[k][i] = load_spaced(src, side * step);
            src = advanced(src, step);
        }
        src += (BLOCKS128 - 1) * side * step;
        transpose_blocks128(itemsize, v[k]);
    }
    EACH(i, most) {
        EACH(k, vectors)
            if (i < rows) v_store(dst + k * VEC, v[k][i]);
        dst = advanced(dst, pitch);
    }
}

/* Stores that fill a cache line at once are much the fastest, so blocks are that wide if the registers hold them. */
INLINE int block_vectors(int itemsize) { return (int)rs_min(itemsize, CACHE_LINE / VEC); }

/* Needs n >= VEC / itemsize. */
INLINE void transpose_strip(int itemsize, int most, const rs_loop2d p) {
    const int block = VEC / itemsize, vectors = block_vectors(itemsize);
    assert(p.n >= block);
    const uint8_t *src = p.src;
    uint8_t *dst = p.dst, *const end = dst + p.n * itemsize;
    /* With blocks of one vector this loop is skipped, since the next one does the same. */
    for (; vectors > 1 && dst + vectors * VEC <= end; dst += vectors * VEC) {
        transpose_block(itemsize, vectors, most, p.rows, dst, p.dst_pitch, src, p.src_step);
        src = advanced(src, vectors * block * p.src_step);
    }
    _Pragma("GCC unroll 1") for (int64_t i = (dst - p.dst) / itemsize; i < p.n; i += block) {
        i = rs_min(i, p.n - block);
        transpose_block(itemsize, 1, most, p.rows, p.dst + i * itemsize, p.dst_pitch, p.src + i * p.src_step,
                        p.src_step);
    }
}

/* Transposes at most 1 / `part` of a square's rows. */
INLINE void transpose_part(int itemsize, int part, const rs_loop2d p) {
    transpose_strip(itemsize, RS_BLOCK128 / itemsize / part, p);
}

/* Transposes at least as many rows as a square has. */
INLINE void transpose_squares(int itemsize, const rs_loop2d p) {
    const int side = RS_BLOCK128 / itemsize;
    OVERLAPPING_STEPS(row, p.rows, side) transpose_strip(itemsize, side, rs_rows_of(p, row, side));
}

INLINE void prefetch_lines(int count, const uint8_t *p, int64_t offset, int64_t step) {
    EACH(i, count) {
        p = advanced(p, i ? step : offset);
        __builtin_prefetch(p);
    }
}

/* Does the same where n is one cache line. The processor's own prefetcher follows only a few rows at a time, and only
 * along them, so this prefetches the lines of later tiles. */
INLINE void transpose_narrow(int itemsize, const rs_loop2d p) {
    enum { FAR = 16 * CACHE_LINE, NEXT_LINE = 3 * CACHE_LINE / 2 };
    const int side = RS_BLOCK128 / itemsize, n = CACHE_LINE / itemsize, vectors = block_vectors(itemsize);
    const bool far_rows = rs_abs(p.dst_pitch) >= FAR;
    const bool far_columns = rs_abs(p.src_step) >= FAR && p.rows <= 2 * n;
    OVERLAPPING_STEPS(row, p.rows, side) {
        const uint8_t *src = p.src + row * itemsize;
        uint8_t *dst = p.dst + row * p.dst_pitch;
        const int64_t share = (row & (n - 1)) * p.src_step;
        if (far_rows) {
            prefetch_lines(side, dst, NEXT_LINE, p.dst_pitch);
            prefetch_lines(side, src, 2 * n * p.src_step + share, p.src_step);
        } else if (far_columns) {
            prefetch_lines(side, src, NEXT_LINE + share, p.src_step);
        }
        _Pragma("GCC unroll 1") for (int i = 0; i < n; i += vectors * VEC / itemsize) transpose_block(
            itemsize, vectors, side, side, dst + i * itemsize, p.dst_pitch, src + i * p.src_step, p.src_step);
    }
}

/* Does the same where n is a cache line or more, but runs along the source's rows, a few at a time. */
INLINE void transpose_along_source(int itemsize, const rs_loop2d p) {
    const int side = RS_BLOCK128 / itemsize, vectors = block_vectors(itemsize);
    OVERLAPPING_STEPS(i, p.n, vectors * VEC / itemsize)
    OVERLAPPING_STEPS(row, p.rows, side)
    transpose_block(itemsize, vectors, side, side, p.dst + row * p.dst_pitch + i * itemsize, p.dst_pitch,
                    p.src + row * itemsize + i * p.src_step, p.src_step);
}

INSTANCES(transpose_source_tile, transpose_along_source)
INSTANCES(transpose_half_square, transpose_part, 2)
INSTANCES(transpose_most_of_square, transpose_part, 1)
INSTANCES(transpose_narrow_tile, transpose_narrow)
INSTANCES(transpose_tile, transpose_squares)
