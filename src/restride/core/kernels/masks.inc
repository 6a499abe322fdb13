/* rs_mask_kernels. The arithmetic is that of lerp.inc, with no fused multiply-add. */
#include "masks.h"

enum { MASK_TILE_VECTORS = RS_MASK_TILE / FLOATS };

KERNEL bool compare_mask_row(const float *row, int64_t words, float threshold, uint64_t *above) {
    vfloat sum[MANY];
    EACH(k, MANY) sum[k] = f_splat(0);
    for (int64_t word = 0; word < words; word++, row += RS_MASK_WORD) {
        above[word] = s_greater_bits(RS_F32, (const uint8_t *)row, (vec)f_splat(threshold));
        EACH(i, RS_MASK_WORD / FLOATS) sum[i % MANY] += (vfloat)((ints)f_load(row + i * FLOATS) & INT32_MAX);
    }
    return f_greater_bits(f_splat(0x1p126f), sum[0] + sum[1] + (sum[2] + sum[3])) == (1u << FLOATS) - 1;
}

/* One load holds the left columns of a vector of outputs, and another their right ones. */
INLINE vfloat interpolate_columns(const float *row, const int32_t *column, vfloat t) {
    const vint index = (vint)((ints)v_load((const uint8_t *)column) - column[0]);
    const vfloat left = f_permute(f_load(row + column[0]), index),
                 right = f_permute(f_load(row + column[0] + 1), index);
    const ints on_column = (ints)(t == f_splat(0));
    return (vfloat)((on_column & (ints)left) | (~on_column & (ints)(left + (right - left) * t)));
}

/* The two interpolated source rows stay in registers while all of the tile's rows are written. */
INLINE void write_mixed_tile(const rs_mask_rows *m, const rs_mask_tile *tile, uint8_t *dst) {
    vfloat upper[MASK_TILE_VECTORS], slope[MASK_TILE_VECTORS];
    EACH(i, MASK_TILE_VECTORS) {
        const vfloat t = f_load(tile->t + i * FLOATS);
        upper[i] = interpolate_columns(m->source[0], tile->column + i * FLOATS, t);
        slope[i] = interpolate_columns(m->source[1], tile->column + i * FLOATS, t) - upper[i];
    }
    for (int64_t y = 0; y < m->rows; y++, dst += m->pitch) {
        const float t = m->t[y];
        EACH(part, RS_MASK_TILE / VEC) {
            vfloat v[4];
            EACH(k, 4) v[k] = upper[4 * part + k];
            if (__builtin_expect(t != 0, 1))
                EACH(k, 4) v[k] += slope[4 * part + k] * t;
            v_store(dst + part * VEC, s_greater_bytes(v, f_splat(m->threshold)));
        }
    }
}

/* Rows are first filled from end to end, since memory takes stores fastest in that order. */
KERNEL void write_mask_rows(const rs_mask_rows *rows) {
    const rs_mask_rows m = *rows;
    const int64_t last = (m.width - 1) / RS_MASK_TILE, ahead = rs_cpu_tuning.loads_ahead;
    for (int64_t y = 0; m.mixed_count <= last && y < m.rows; y++) {
        uint8_t *dst = m.dst + y * m.pitch;
        for (int64_t tile = 0; tile < last; tile++) {
            prefetch_write(dst + tile * RS_MASK_TILE, ahead, RS_MASK_TILE);
            EACH(k, RS_MASK_TILE / VEC)
                v_store(dst + tile * RS_MASK_TILE + k * VEC, (vec)((octets){0} + m.constant[tile]));
        }
        EACH(k, RS_MASK_TILE / VEC)
            v_store(dst + m.width - RS_MASK_TILE + k * VEC, (vec)((octets){0} + m.constant[last]));
    }
    for (int64_t i = 0; i < m.mixed_count; i++)
        write_mixed_tile(&m, &m.tiles[m.mixed[i]], m.dst + rs_start_of_mask_tile(m.mixed[i], m.width));
}

static const rs_mask_kernels mask_kernels = {compare_mask_row, write_mask_rows};
