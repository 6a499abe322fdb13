/* The value kernels that also deinterleave or interleave: RS_TO_PLANAR and RS_TO_INTERLEAVED. A block of pixels goes
 * through the formula one channel at a time, so that all the planes stream through memory together. */

/* A window is one load of SHUFFLE_SPAN bytes. It supplies this many pixels, since each byte widens to a float. */
enum { WINDOW_PIXELS = SHUFFLE_SPAN / 4, BLOCK_WINDOWS = BLOCK / WINDOW_PIXELS };

/* What each channel needs for every block. */
typedef struct {
    vint selector, last_selector;        /* shuffle its bytes from the windows into int32 lanes */
    vfloat constant[MOST_FIXED_COLUMNS]; /* its own, except in fused_while_interleaved */
} channel_setup;

/* Where the windows of a block start, from its first pixel. The last is moved to stay within the block. */
typedef struct {
    int64_t first, step, last;
} window_starts;

INLINE window_starts windows_of(int64_t pixel_step, rs_channels channels) {
    const int64_t lowest = 0, highest = (channels.count - 1) * channels.src_step - (SHUFFLE_SPAN - 1);
    const int64_t last_pixel = (BLOCK - 1) * pixel_step, step = WINDOW_PIXELS * pixel_step;
    return pixel_step > 0 ? (window_starts){lowest, step, last_pixel + highest}
                          : (window_starts){highest, step, last_pixel + lowest};
}

/* A signed byte goes to the top of its 32 bits, to be shifted down. An index of 0x80 gives 0. */
INLINE vint selector_of(rs_type type, ints index) {
    return (vint)(type == RS_I8 ? (uints)index << 24 | 0x808080 : (uints)index | 0x80808000);
}

INLINE void set_selectors(rs_type type, int64_t pixel_step, int64_t channel_offset, window_starts w,
                          channel_setup *setup) {
    ints pixel, last_window;
    EACH(i, FLOATS) {
        pixel[i] = i % WINDOW_PIXELS;
        last_window[i] = i >= FLOATS - WINDOW_PIXELS;
    }
    const ints index = pixel * (int32_t)pixel_step + (int32_t)(channel_offset - w.first);
    const int64_t moved = w.first + (BLOCK_WINDOWS - 1) * w.step - w.last;
    setup->selector = selector_of(type, index);
    setup->last_selector = selector_of(type, index + last_window * (int32_t)moved);
}

INLINE void load_windows(const uint8_t *src, window_starts w, vec *in) {
    const uint8_t *start[BLOCK_WINDOWS];
    EACH(k, BLOCK_WINDOWS) start[k] = src + (k + 1 < BLOCK_WINDOWS ? w.first + k * w.step : w.last);
    EACH(i, BLOCK_VECTORS) in[i] = v_load_windows(start + i * SPANS);
}

INLINE void pick_channel(rs_type type, const vec *in, const channel_setup *setup, vfloat *v) {
    EACH(i, BLOCK_VECTORS) {
        const ints picked = (ints)i_look_up(in[i], i + 1 < BLOCK_VECTORS ? setup->selector : setup->last_selector);
        v[i] = i_to_float((vint)(type == RS_I8 ? picked >> 24 : picked));
    }
}

/* What stays the same throughout a call of the kernel. */
typedef struct {
    value_form form;
    rs_prefetch_distance ahead;
    bool interleaves, picks, converts_interleaved;
    /* fused_blocks sets these. */
    bool away;
    rs_channels channels;
    window_starts windows;
} fusing;

INLINE void fused_channel(fusing how, const channel_setup *setup, uint8_t *dst, const uint8_t *src, const vec *in) {
    vfloat v[BLOCK_VECTORS], constant[RS_MAX_COLUMNS][CYCLE];
    EACH(k, how.form.columns) constant[k][0] = setup->constant[k];
    if (how.interleaves) prefetch_read(src, how.ahead.loads, BLOCK * rs_size(how.form.from));
    else prefetch_write(dst, how.ahead.stores, BLOCK * rs_size(how.form.to));
    if (how.picks) pick_channel(how.form.from, in, setup, v);
    else load_floats(how.form.from, src, v);
    finish_block(how.form, dst, v, &(row_constants){1, constant, NULL, how.away, false}, 0);
}

/* Shuffles on the side that has bytes, and applies the formula to interleaved elements. The constants then repeat every
 * three vectors, and setup[i] holds those of vector i. */
INLINE void fused_while_interleaved(fusing how, const channel_setup *setup, uint8_t *dst, const uint8_t *src) {
    const int from_size = rs_size(how.form.from), to_size = rs_size(how.form.to);
    const rs_channels channels = how.channels;
    _Alignas(VEC) uint8_t pixels[CYCLE * BLOCK];
    vfloat constant[RS_MAX_COLUMNS][CYCLE];
    assert((how.interleaves ? from_size : to_size) == 1);
    EACH(k, how.form.columns)
        EACH(i, CYCLE) constant[k][i] = setup[i].constant[k];
    if (how.interleaves)
        EACH(k, BLOCK / VEC) interleave_block(1, CYCLE, pixels + k * VEC * CYCLE, src + k * VEC, channels.src_step);
    EACH(i, CYCLE) {
        const uint8_t *from = (how.interleaves ? pixels : src) + i * BLOCK * from_size;
        uint8_t *to = (how.interleaves ? dst : pixels) + i * BLOCK * to_size;
        if (how.interleaves) {
            prefetch_read(src + i * channels.src_step, how.ahead.loads, BLOCK);
            prefetch_write(to, how.ahead.stores, BLOCK * to_size);
        } else {
            prefetch_read(from, how.ahead.loads, BLOCK * from_size);
            prefetch_write(dst + i * channels.dst_step, how.ahead.stores, BLOCK);
        }
        value_block(how.form, to, from, &(row_constants){CYCLE, constant, NULL, how.away, false}, i * BLOCK);
    }
    if (!how.interleaves)
        EACH(k, BLOCK / VEC)
            deinterleave_block(1, CYCLE, CYCLE, dst + k * VEC, channels.dst_step, pixels + k * VEC * CYCLE);
}

/* Gives vector i of the constants of an interleaved row, whose three channels have their constants `pitch` apart. */
INLINE vfloat cycled(const float *column, int64_t pitch, int i) {
    vfloat v;
    EACH(k, FLOATS) v[k] = column[(i * FLOATS + k) % CYCLE * pitch];
    return v;
}

/* One block of each channel passes between the shuffle and the formula in `blocks`, which the compiler keeps in
 * registers. */
INLINE void fused_block(fusing how, const channel_setup *setup, uint8_t *dst, const uint8_t *src) {
    enum { PITCH = BLOCK * sizeof(float) };
    const int count = (int)how.channels.count, from_size = rs_size(how.form.from), to_size = rs_size(how.form.to);
    _Alignas(VEC) uint8_t blocks[RS_MAX_CHANNELS * PITCH];
    vec in[BLOCK_VECTORS];
    if (how.interleaves) prefetch_write(dst, how.ahead.stores, BLOCK * count * to_size);
    else if (!how.picks) prefetch_read(src, how.ahead.loads, BLOCK * count * from_size);
    else
        EACH(k, BLOCK_WINDOWS * SHUFFLE_SPAN / CACHE_LINE)
            prefetch_read(src + k * CACHE_LINE / SHUFFLE_SPAN * how.windows.step, how.ahead.loads, 1);
    if (how.picks) load_windows(src, how.windows, in);
    else if (!how.interleaves)
        EACH(k, BLOCK * from_size / VEC)
            deinterleave_block(from_size, count, count, blocks + k * VEC, PITCH, src + k * VEC * count);
    EACH(i, RS_MAX_CHANNELS) {
        if (i > 0 && i >= count) break;
        if (how.interleaves) fused_channel(how, setup + i, blocks + i * PITCH, src + i * how.channels.src_step, in);
        else fused_channel(how, setup + i, dst + i * how.channels.dst_step, blocks + i * PITCH, in);
    }
    if (how.interleaves)
        EACH(k, BLOCK * to_size / VEC) interleave_block(to_size, count, dst + k * VEC * count, blocks + k * VEC, PITCH);
}

/* `count` is the number of channels. It must be a compile-time constant unless how.picks is set. */
INLINE void fused_blocks(fusing how, int64_t count, const rs_loop2d p, const rs_constants *c) {
    const int64_t from_size = rs_size(how.form.from), to_size = rs_size(how.form.to);
    const int64_t src_step = how.picks ? p.src_step : how.interleaves ? from_size : count * from_size;
    const int64_t dst_step = how.interleaves ? count * to_size : to_size;
    channel_setup setup[RS_MAX_CHANNELS];
    assert(count == c->channels.count);
    assert(!how.picks || (from_size == 1 && rs_pixels_fit_window(SHUFFLE_SPAN, src_step, c->channels)));
    how.away = c->formula->away;
    how.channels = (rs_channels){count, c->channels.src_step, c->channels.dst_step};
    if (how.picks) how.windows = windows_of(src_step, how.channels);
    EACH(i, RS_MAX_CHANNELS) {
        const int64_t channel = rs_min(i, count - 1);
        EACH(k, how.form.columns)
            setup[i].constant[k] = how.converts_interleaved ? cycled(c->column[k], c->pitch[k], i)
                                                            : f_splat(c->column[k][channel * c->pitch[k]]);
        if (how.picks) set_selectors(how.form.from, src_step, i * how.channels.src_step, how.windows, &setup[i]);
    }
    for (int64_t row = 0; row < p.rows; row++) {
        const uint8_t *src = p.src + row * p.src_pitch;
        uint8_t *dst = p.dst + row * p.dst_pitch;
        /* The second block starts where the wider side is aligned, and the last ends with the row. */
        const int64_t planar_head = how.interleaves ? to_boundary(src) / from_size : to_boundary(dst) / to_size;
        const int64_t interleaved_head =
            pixels_to_boundary(how.interleaves ? dst : src, count, rs_max(from_size, to_size));
        const int64_t head = how.converts_interleaved ? interleaved_head : planar_head;
        int64_t advance = BLOCKS128 > 1 && head && p.n >= ALIGNED_ROW ? head : BLOCK;
        for (int64_t left = p.n - BLOCK;; advance = BLOCK) {
            if (how.converts_interleaved) fused_while_interleaved(how, setup, dst, src);
            else fused_block(how, setup, dst, src);
            if (__builtin_expect(left < advance, 0)) {
                if (!left) break;
                advance = left;
            }
            left -= advance;
            src += advance * src_step;
            dst += advance * dst_step;
        }
    }
}

/* Specializes for 2, 3 and 4 channels. Only the types of rs_fuses_any_channels use this. */
INLINE void fused_floats(fusing how, const rs_loop2d p, const rs_constants *c) {
    if (c->channels.count == 2) fused_blocks(how, 2, p, c);
    else if (c->channels.count == 3) fused_blocks(how, 3, p, c);
    else fused_blocks(how, 4, p, c);
}
