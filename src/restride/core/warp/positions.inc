/* rs_warp_kernels.project and rs_warp_kernels.find_addresses. The last vector of a row runs on into the next row, which
 * then overwrites it. */

typedef double doubles __attribute__((vector_size(VEC)));
typedef int64_t double_bits __attribute__((vector_size(VEC)));

KERNEL void project(const rs_map *inverse, int64_t block, rs_tile tile, int32_t *const *position) {
    const rs_map m = *inverse;
    const int64_t vectors = 2 * rs_ceil_div(tile.width, INTS);
    doubles along[RS_WIDEST_TILE / DOUBLES][3], column;
    EACH(i, DOUBLES) column[i] = (double)(tile.left - block + i);
    for (int64_t v = 0; v < vectors; v++, column += (double)DOUBLES)
        EACH(k, 3) along[v][k] = m.at[k][0] * column;

    int32_t *out[] = {position[RS_X], position[RS_Y]};
    for (int64_t y = 0; y < tile.height; y++) {
        double start[3];
        EACH(k, 3) start[k] = rs_along_row(m.at[k], (double)block, (double)(tile.top + y));
        for (int64_t v = 0; v < vectors; v += 2) {
            doubles found[2][2];
            EACH(half, 2) {
                const doubles w = start[2] + along[v + half][2];
                const doubles gain = (doubles)((double_bits)((double)RS_WHOLE / w) & (double_bits)(w != 0.0));
                EACH(k, 2) found[k][half] = (start[k] + along[v + half][k]) * gain;
            }
            EACH(k, 2) v_store((uint8_t *)(out[k] + v * DOUBLES), d_round_to_ints((vec)found[k][0], (vec)found[k][1]));
        }
        EACH(k, 2) out[k] += tile.width;
    }
}

/* Packs the four weights of rs_addressing. As one integer, they are a constant, plus 255 * x, plus 255 * 4 * y in the
 * upper half. */
INLINE uints linear_fraction(const uints *f) {
    const uints both = f[RS_X] | f[RS_Y] << 18;
    return (both << 8) - both + (RS_WHOLE | 4 * RS_WHOLE << 16);
}

INLINE void find_row_addresses(bool affine, bool cubic, const rs_sampling s, const rs_addressing a) {
    const uint32_t step[] = {(uint32_t)s.step[RS_X], (uint32_t)s.step[RS_Y]};
    const uint32_t origin = (uint32_t)s.bounds.low[RS_X] * step[RS_X] + (uint32_t)s.bounds.low[RS_Y] * step[RS_Y];
    const int64_t height = affine ? a.height : 1, width = affine ? a.width : a.width * a.height;
    for (int64_t y = 0; y < height; y++) {
        uint32_t row[2];
        EACH(k, 2) row[k] = affine ? (uint32_t)a.row[k][y] : 0;
        for (int64_t x = 0; x < width; x += INTS) {
            uints at[2], f[2];
            EACH(k, 2) {
                const ints sum = (ints)(load_uints(a.column[k] + x) + row[k]);
                const ints position = affine ? sum >> (RS_TERM_BITS - RS_FRACTION_BITS) : sum;
                const vint whole = (vint)(position >> RS_FRACTION_BITS);
                at[k] = (uints)i_clamp(whole, i_splat(s.bounds.low[k]), i_splat(s.bounds.high[k])) * step[k];
                f[k] = (uints)position & (RS_WHOLE - 1);
            }
            v_store((uint8_t *)(a.offset + y * width + x), (vec)(at[RS_X] + at[RS_Y] - origin));
            v_store((uint8_t *)(a.fraction + y * width + x),
                    (vec)(cubic ? f[RS_Y] * RS_WHOLE + f[RS_X] : linear_fraction(f)));
        }
    }
}

KERNEL void find_addresses(const rs_sampling *s, const rs_addressing *a) {
    if (a->row[RS_X] && s->cubic) find_row_addresses(true, true, *s, *a);
    else if (a->row[RS_X]) find_row_addresses(true, false, *s, *a);
    else if (s->cubic) find_row_addresses(false, true, *s, *a);
    else find_row_addresses(false, false, *s, *a);
    /* The sampling kernels take whole blocks, so the lists are padded with copies of the first pixel's entries. */
    const int64_t count = a->width * a->height;
    const vec offset = (vec)i_splat(a->offset[0]), fraction = (vec)i_splat(a->fraction[0]);
    EACH(i, BLOCK / INTS) {
        v_store((uint8_t *)(a->offset + count + i * INTS), offset);
        v_store((uint8_t *)(a->fraction + count + i * INTS), fraction);
    }
}
