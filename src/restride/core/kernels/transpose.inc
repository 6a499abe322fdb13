/* rs_kernels.transpose and rs_kernels.transpose_short, built on squares of one lane a side. */

/* Transposes the square that each lane of v[0 .. RS_LANE / width) holds. */
INLINE void transpose_lanes(int width, vec *v) {
    const int side = RS_LANE / width;
    EACH(round, __builtin_ctz((unsigned)side)) {
        vec zipped[RS_LANE];
        EACH(i, side / 2) {
            zipped[2 * i] = v_zip_low(width, v[i], v[i + side / 2]);
            zipped[2 * i + 1] = v_zip_high(width, v[i], v[i + side / 2]);
        }
        EACH(i, side) v[i] = zipped[i];
    }
}

/* Writes one vector to each of `rows` rows. `most` is a constant bound on `rows`, which lets the
 * compiler drop the shuffles that only later rows need. */
INLINE void transpose_block(int width, int most, int64_t rows, uint8_t *dst, int64_t pitch, const uint8_t *src,
                            int64_t step) {
    const int side = RS_LANE / width;
    vec v[RS_LANE];
    EACH(i, side) {
        v[i] = v_load_lanes(src, src + side * step);
        src = walked(src, step);
    }
    transpose_lanes(width, v);
    EACH(i, most) {
        if (i < rows) v_store(dst, v[i]);
        dst = walked(dst, pitch);
    }
}

/* Fewer rows than a square has, so loads run on into the next columns' source. */
INLINE void transpose_few_rows(int width, int most, rs_patch p) {
    const int64_t block = VEC / width;
    int64_t unsafe = rs_ceil_div(RS_LANE - p.rows * width, rs_abs(p.src_step));
    if (p.n - unsafe < block) unsafe = p.n;
    const rs_patch edge = columns_of(p, p.src_step > 0 ? p.n - unsafe : 0, unsafe);
    elements(&edge);
    if (unsafe == p.n) return;
    p = columns_of(p, p.src_step > 0 ? 0 : unsafe, p.n - unsafe);
    FLUSH_STEPS(i, p.n, block)
        transpose_block(width, most, p.rows, p.dst + i * width, p.dst_pitch, p.src + i * p.src_step, p.src_step);
}

INLINE void transpose_width(int width, const rs_patch p) {
    const int side = RS_LANE / width, block = VEC / width;
    if (p.rows <= side / 2) {
        transpose_few_rows(width, side / 2, p);
    } else if (p.rows < side) {
        transpose_few_rows(width, side, p);
    } else {
        FLUSH_STEPS(row, p.rows, side) {
            const uint8_t *src = p.src + row * width;
            uint8_t *dst = p.dst + row * p.dst_pitch;
            FLUSH_STEPS(i, p.n, block)
                transpose_block(width, side, side, dst + i * width, p.dst_pitch, src + i * p.src_step, p.src_step);
        }
    }
}

KERNEL void transpose(const rs_patch *p) { BY_WIDTH(p->width, transpose_width, *p); }

/* Writes one lane to a square's worth of rows, and to as many from row `second` on if vectors have
 * a second lane. Rows are stored in order, so each overwrites what the one before spilled. */
INLINE void transpose_short_block(int width, int most, int64_t n, int64_t second, uint8_t *dst, int64_t pitch,
                                  const uint8_t *src, int64_t step) {
    const int side = RS_LANE / width;
    vec v[RS_LANE];
    EACH(i, side) {
        v[i] = i == 0 || (i < most && i < n) ? v_load_lanes(src, src + second * width) : v[0];
        src = walked(src, step);
    }
    transpose_lanes(width, v);
    EACH(lane, LANES) {
        uint8_t *to = dst + lane * second * pitch;
        EACH(i, side) {
            v_store_lane(lane, to, v[i]);
            to = walked(to, pitch);
        }
    }
}

INLINE void transpose_short_rows(int width, int most, const rs_patch p) {
    const int64_t side = RS_LANE / width, n = rs_min(p.n, side);
    /* The last rows must not spill past the patch. */
    int64_t safe = p.n < side ? p.rows - rs_ceil_div(side - n, n) : p.rows;
    if (safe < side) safe = 0;
    const int64_t block = rs_min(LANES * side, safe);
    if (safe)
        FLUSH_STEPS(row, safe, block)
            FLUSH_STEPS(i, p.n, n)
                transpose_short_block(width, most, n, block - side, p.dst + row * p.dst_pitch + i * width, p.dst_pitch,
                                      p.src + row * width + i * p.src_step, p.src_step);
    const rs_patch edge = rows_of(p, safe, p.rows - safe);
    if (edge.rows) elements(&edge);
}

INLINE void transpose_short_width(int width, const rs_patch *p) {
    if (p->n <= RS_LANE / width / 2) transpose_short_rows(width, RS_LANE / width / 2, *p);
    else transpose_short_rows(width, RS_LANE / width, *p);
}

KERNEL void transpose_short(const rs_patch *p) { BY_WIDTH(p->width, transpose_short_width, p); }
