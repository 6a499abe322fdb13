/* rs_kernels.look_up. Any formula from bytes to bytes is a table of 256 entries, which this keeps in registers. */

enum { TABLE_VECTORS = RS_TABLE_BYTES / VEC };

INLINE void look_up_vectors(int count, const vec *table, uint8_t *dst, const uint8_t *src) {
    vec v[MANY];
    v_load_many(count, src, v);
    EACH(i, count) v[i] = v_look_up_table(table, v[i]);
    v_store_many(count, dst, v);
}

KERNEL void look_up_rows(const rs_loop2d *loops, const rs_tables *tables) {
    const rs_loop2d p = *loops;
    const rs_prefetch_distance ahead = prefetch_distance_of(p, 1, 1);
    assert(p.n >= VEC);
    for (int64_t row = 0; row < p.rows; row++) {
        const uint8_t *src = p.src + row * p.src_pitch;
        uint8_t *dst = p.dst + row * p.dst_pitch;
        vec table[TABLE_VECTORS];
        EACH(i, TABLE_VECTORS / MANY)
            v_load_many(MANY, tables->entries + row * tables->pitch + i * MANY * VEC, table + i * MANY);
        int64_t i = 0;
        for (; i + MANY * VEC <= p.n; i += MANY * VEC) {
            prefetch_read(src + i, ahead.loads, MANY * VEC);
            prefetch_write(dst + i, ahead.stores, MANY * VEC);
            look_up_vectors(MANY, table, dst + i, src + i);
        }
        for (; i < p.n; i += VEC) {
            i = rs_min(i, p.n - VEC);
            look_up_vectors(1, table, dst + i, src + i);
        }
    }
}
