/* rs_warp_kernels.linear, .cubic and .join_rows. Each row of a pixel's taps is one load, and a shuffle takes the
 * samples from it, however they lie. Gather instructions are no faster than single loads, and on many CPUs far slower.
 */

/* Gives the offsets of samples within their load. */
INLINE octets offsets_in_load(const rs_sampling *s, octets tap, octets channel) {
    const int step = rs_taps_lie_apart(s) ? RS_TAP_BYTES : s->step[RS_X];
    const int along_row = (rs_taps_of(s->cubic) - 1) * step, along_pixel = (s->channels - 1) * s->channel_step;
    const uint8_t first = (uint8_t)-(rs_min(along_row, 0) + rs_min(along_pixel, 0));
    return tap * (uint8_t)step + channel * (uint8_t)s->channel_step + first;
}

/* Gives the shuffle that packs a 128-bit block of four 4-byte pixels down to `channels` bytes each. */
INLINE vec packing_of(int channels) {
    if (channels == 1) return (vec)IN_EACH_BLOCK(0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    if (channels == 2) return (vec)IN_EACH_BLOCK(0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0);
    if (channels == 3) return (vec)IN_EACH_BLOCK(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    return (vec)IN_EACH_BLOCK(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

/* Packs and stores the pixels, and returns where they end. */
INLINE uint8_t *store_pixels(uint8_t *dst, vec pixels, vec packing, int64_t block_bytes) {
    const vec dense = v_shuffle(pixels, packing);
    EACH(block, BLOCKS128) v_store_block128(block, dst + block * block_bytes, dense);
    return dst + BLOCKS128 * block_bytes;
}

/* The sum of all four products is 32 * upper + (lower - upper) * f, and rounding it to 1024ths needs only the whole
 * 32nds of that. `weights` are 1024 * f. */
INLINE shorts weigh_vertical(shorts upper, shorts lower, vec weights) {
    return upper + (shorts)w_doubled_high_product((vec)(lower - upper), weights);
}

/* Loads one row of the taps of two pixels into each 128-bit block. */
INLINE vec load_taps(bool apart, const uint8_t *row, const int64_t *at, int64_t step) {
    if (!apart) return v_load_eights(row, at);
    int64_t each[INTS];
    EACH(k, INTS) each[k] = at[k / 2] + k % 2 * step;
    return v_load_fours(row, each);
}

/* Blends two pixels in each 128-bit block, in 16-bit lanes. */
INLINE void blend_pixels(bool apart, const rs_sampling *s, const int32_t *offset, const int32_t *fraction,
                         int64_t count, uint8_t *dst) {
    const octets tap = IN_EACH_BLOCK(0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1);
    const octets channel = IN_EACH_BLOCK(0, 0, 1, 1, 2, 2, 3, 3, 0, 0, 1, 1, 2, 2, 3, 3);
    const octets pixel = IN_EACH_BLOCK(0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
    const octets lower_weight = IN_EACH_BLOCK(NONE, 3, NONE, 3, NONE, 3, NONE, 3, NONE, 7, NONE, 7, NONE, 7, NONE, 7);
    const vec samples = v_arranged((vec)(offsets_in_load(s, tap, channel) + pixel * 8)),
              packing = packing_of(s->channels);
    vec horizontal[2], vertical[2];
    EACH(half, 2) {
        horizontal[half] = v_arranged((vec)(pixel * 4 + tap + (uint8_t)(8 * half)));
        vertical[half] = (vec)(lower_weight + (uint8_t)(8 * half));
    }
    const uint8_t *above = s->data + rs_load_start(s), *below = advanced(above, s->step[RS_Y]);
    const int64_t block_bytes = PIXELS_PER_BLOCK * s->channels, step = s->step[RS_X];
    for (int64_t i = 0; i < count; i += INTS) {
        const vec fractions = (vec)load_uints(fraction + i);
        vec blended[2];
        EACH(half, 2) {
            int64_t at[2 * BLOCKS128];
            EACH(k, 2 * BLOCKS128) at[k] = offset[i + k / 2 * PIXELS_PER_BLOCK + 2 * half + k % 2];
            const vec weights = v_shuffle(fractions, horizontal[half]);
            const vec upper = w_weigh_bytes(v_shuffle(load_taps(apart, above, at, step), samples), weights);
            const vec lower = w_weigh_bytes(v_shuffle(load_taps(apart, below, at, step), samples), weights);
            blended[half] = (vec)weigh_vertical((shorts)upper, (shorts)lower, v_shuffle(fractions, vertical[half]));
        }
        dst = store_pixels(dst, w_32nds_to_bytes(blended[0], blended[1]), packing, block_bytes);
    }
}

KERNEL void linear_pixels(const rs_sampling *s, const int32_t *offset, const int32_t *fraction, int64_t count,
                          uint8_t *dst) {
    blend_pixels(false, s, offset, fraction, count, dst);
}

KERNEL void linear_apart(const rs_sampling *s, const int32_t *offset, const int32_t *fraction, int64_t count,
                         uint8_t *dst) {
    blend_pixels(true, s, offset, fraction, count, dst);
}

/* Blends a single channel. Each 32-bit lane holds the four taps of a pixel. */
KERNEL void linear_grey(const rs_sampling *s, const int32_t *offset, const int32_t *fraction, int64_t count,
                        uint8_t *dst) {
    enum { SUM_BITS = 2 * RS_FRACTION_BITS + 2 }; /* the vertical weights are multiplied by 4 */
    const octets tap = IN_EACH_BLOCK(0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1);
    const octets pixel = IN_EACH_BLOCK(0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12);
    const octets of_lower = IN_EACH_BLOCK(0, 0, NONE, NONE, 0, 0, NONE, NONE, 0, 0, NONE, NONE, 0, 0, NONE, NONE);
    const octets vertical = IN_EACH_BLOCK(2, NONE, 3, NONE, 6, NONE, 7, NONE, 10, NONE, 11, NONE, 14, NONE, 15, NONE);
    const octets in_load = offsets_in_load(s, tap, (octets){0}) + pixel;
    const vec upper = v_arranged((vec)(in_load | of_lower)), lower = v_arranged((vec)(in_load | (of_lower ^ NONE)));
    const vec horizontal = v_arranged((vec)(pixel + tap));
    const uint8_t *above = s->data + rs_load_start(s), *below = advanced(above, s->step[RS_Y]);
    for (int64_t i = 0; i < count; i += BLOCK) {
        vint blended[BLOCK / INTS];
        EACH(v, BLOCK / INTS) {
            int64_t at[INTS];
            EACH(k, INTS) at[k] = offset[i + v * INTS + k];
            const vec fractions = (vec)load_uints(fraction + i + v * INTS);
            const vec taps = v_shuffle(v_load_fours(above, at), upper) | v_shuffle(v_load_fours(below, at), lower);
            const vec rows = w_weigh_bytes(taps, v_shuffle(fractions, horizontal));
            const vint sum =
                i_add_pair_products(i_splat(1 << (SUM_BITS - 1)), rows, v_shuffle(fractions, (vec)vertical));
            blended[v] = (vint)((ints)sum >> SUM_BITS);
        }
        i_store_block(RS_U8, dst + i, blended);
    }
}

static void linear(const rs_sampling *s, const int32_t *offset, const int32_t *fraction, int64_t count, uint8_t *dst) {
    (rs_taps_lie_apart(s) ? linear_apart
     : s->channels == 1   ? linear_grey
                          : linear_pixels)(s, offset, fraction, count, dst);
}

KERNEL void join_rows(const uint8_t *upper, const uint8_t *lower, int fraction, int64_t n, uint8_t *dst) {
    const vec weights = w_splat(fraction << 10);
    for (int64_t i = 0; i < n; i += VEC) {
        vec quarters[2];
        EACH(k, 2) {
            const shorts above = (shorts)v_load(upper + 2 * i + k * VEC),
                         below = (shorts)v_load(lower + 2 * i + k * VEC);
            quarters[k] = (vec)(weigh_vertical(above, below, weights) >> (RS_FRACTION_BITS - 2));
        }
        v_store(dst + i, w_quarters_to_bytes(quarters[0], quarters[1]));
    }
}

/* Gives the channels of one pixel in each 128-bit block. Those pixels lie PIXELS_PER_BLOCK apart in the lists. */
INLINE vint cubic_sums(const uint8_t *const *row, const vec *samples, const int32_t *offset, const int32_t *fraction) {
    vint sum = i_splat(1 << (RS_CUBIC_BITS - 1));
    EACH(half, 2) {
        const uint8_t *start[BLOCKS128];
        EACH(block, BLOCKS128)
            start[block] = (const uint8_t *)rs_cubic_weights[fraction[block * PIXELS_PER_BLOCK]][2 * half];
        const vec weights = v_load_blocks128(start);
        EACH(y, 2) {
            EACH(block, BLOCKS128) start[block] = row[2 * half + y] + offset[block * PIXELS_PER_BLOCK];
            const vec taps = v_load_blocks128(start);
            EACH(k, 2) sum = i_weigh_taps(sum, v_shuffle(taps, samples[k]), weights, 2 * y + k);
        }
    }
    return (vint)((ints)sum >> RS_CUBIC_BITS);
}

KERNEL void cubic(const rs_sampling *s, const int32_t *offset, const int32_t *fraction, int64_t count, uint8_t *dst) {
    const octets tap = IN_EACH_BLOCK(0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    const octets channel = IN_EACH_BLOCK(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);
    const octets high = IN_EACH_BLOCK(0, NONE, 0, NONE, 0, NONE, 0, NONE, 0, NONE, 0, NONE, 0, NONE, 0, NONE);
    const vec packing = packing_of(s->channels);
    vec samples[2];
    EACH(k, 2) samples[k] = w_arranged_taps((vec)(offsets_in_load(s, tap + (uint8_t)(2 * k), channel) | high));
    const uint8_t *row[4];
    EACH(y, 4) row[y] = advanced(s->data + rs_load_start(s), (int64_t)y * s->step[RS_Y]);
    const int64_t block_bytes = PIXELS_PER_BLOCK * s->channels;
    for (int64_t i = 0; i < count; i += INTS) {
        vint sum[PIXELS_PER_BLOCK];
        EACH(k, PIXELS_PER_BLOCK) sum[k] = cubic_sums(row, samples, offset + i + k, fraction + i + k);
        dst = store_pixels(dst, i_saturate_to_bytes(sum), packing, block_bytes);
    }
}
