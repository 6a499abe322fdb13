/* The value kernel for rows that are dense on both sides. */

/* From this length on, it pays to convert one extra block so that the rest of the row is aligned. */
enum { ALIGNED_ROW = 8 * BLOCK };

/* Converts the block at element i of a row. */
INLINE void block_at(value_form f, uint8_t *dst, const uint8_t *src, int64_t i, const row_constants *c, int64_t phase,
                     rs_prefetch *next_tile, rs_prefetch_distance ahead) {
    const int lines = rs_value_prefetches(f.from, f.to) ? BLOCK / RS_VALUE_BLOCK : 0;
    EACH(k, lines) {
        next_tile->next += (uintptr_t)next_tile->step;
        __builtin_prefetch((const void *)next_tile->next);
    }
    const int read = f.fixed_ops ? BLOCK * rs_size(f.from) : 1, written = f.fixed_ops ? BLOCK * rs_size(f.to) : 1;
    if (!lines) prefetch_read(src + i * rs_size(f.from), ahead.loads, read);
    prefetch_write(dst + i * rs_size(f.to), ahead.stores, written);
    value_block(f, dst + i * rs_size(f.to), src + i * rs_size(f.from), c, phase);
}

/* Converts whole cycles of the constants from element i, which is in the first block, and returns where they end. */
INLINE int64_t value_cycles(value_form f, uint8_t *dst, const uint8_t *src, int64_t i, int64_t n,
                            const rs_constants *constants, rs_prefetch *next_tile, rs_prefetch_distance ahead) {
    vfloat vector[RS_MAX_COLUMNS][CYCLE];
    const row_constants c = {CYCLE, vector, NULL, constants->formula->away, false};
    _Static_assert(CYCLE * FLOATS <= BLOCK, "a column holds a period, which is a block or more, and another block");
    EACH(k, f.columns)
        EACH(v, CYCLE) c.vector[k][v] = f_load(constants->column[k] + i + v * FLOATS);
    for (; i + CYCLE * BLOCK <= n; i += CYCLE * BLOCK)
        EACH(b, CYCLE) block_at(f, dst, src, i + b * BLOCK, &c, b * BLOCK, next_tile, ahead);
    return i;
}

INLINE void value_rows(value_form f, bool periodic, const rs_loop2d p, const rs_constants *constants,
                       rs_prefetch_distance ahead) {
    enum { HEAD, BODY, TAIL };
    const rs_formula *formula = constants->formula;
    const int from_size = rs_size(f.from), to_size = rs_size(f.to);
    assert(p.n >= BLOCK && (!periodic || constants->period >= BLOCK));
    const int64_t period = constants->period, last = p.n - BLOCK;
    const bool long_rows = p.n >= ALIGNED_ROW;
    const bool cyclic =
        periodic && f.fixed_ops && long_rows && constants->cycle > 1 && CYCLE * FLOATS % constants->cycle == 0;
    const int64_t last_phase = periodic ? last % period : 0;
    vfloat vector[RS_MAX_COLUMNS][CYCLE];
    const float *column[RS_MAX_COLUMNS];
    const row_constants c = {!periodic, vector, column, formula->away, f.checked};
    rs_prefetch next_tile = constants->ahead;

    for (int64_t row = 0; row < p.rows; row++) {
        const uint8_t *src = p.src + row * p.src_pitch;
        uint8_t *dst = p.dst + row * p.dst_pitch;
        if (!constants->ahead.step) next_tile = (rs_prefetch){(uintptr_t)rs_beyond(src, ahead.loads), RS_VALUE_BLOCK};
        EACH(k, f.columns) {
            if (periodic) c.column[k] = constants->column[k];
            else c.vector[k][0] = f_splat(constants->column[k][row * constants->pitch[k]]);
        }
        /* A head of one block aligns the rest on the wider side, and a tail of one block ends with the row. One loop
         * serves head, body and tail, so that each specialization holds the block's code only once. */
        int64_t head = from_size > to_size ? to_boundary(src) / from_size : to_boundary(dst) / to_size;
        if (BLOCKS128 == 1 || !long_rows || (periodic && !cyclic)) head = 0;
        const int64_t body =
            cyclic ? rs_min(value_cycles(f, dst, src, head, p.n, constants, &next_tile, ahead), last) : head;
        const int64_t body_end = p.n - (int64_t)((uint64_t)(p.n - body) % BLOCK);
        const int last_part = body_end < p.n ? TAIL : BODY;
        _Pragma("GCC unroll 1") for (int part = head ? HEAD : BODY; part <= last_part; part++) {
            int64_t i = part == HEAD ? 0 : part == BODY ? body : last;
            const int64_t end = part == BODY ? body_end : i + BLOCK;
            int64_t phase = !periodic || i == 0 ? 0 : i == last ? last_phase : i % period;
            do {
                block_at(f, dst, src, i, &c, phase, &next_tile, ahead);
                phase += BLOCK;
                if (periodic && phase >= period) phase -= period;
                i += BLOCK;
            } while (i != end);
        }
    }
}
