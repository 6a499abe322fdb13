/* rs_kernels.single_pass. There is one kernel for each rs_pass_kind. The number of windows and the kind of result are
 * tested inside its loop, where the branches always go the same way, so that the kernels stay few. */

typedef uint16_t words __attribute__((vector_size(VEC)));

/* Sampling */

/* Picks the next `count` vectors from each of `taps` rows. Vector i comes from the rows from[i * from_step]. */
INLINE void look_up_next(rs_lookups *l, int count, int taps, const rs_tap_rows *from, int from_step, vec (*out)[3]) {
    vec index[3];
    const uint8_t *row[2][3];
    EACH(i, count) {
        index[i] = v_load(l->index + i * VEC);
        EACH(tap, taps) row[tap][i] = from[i * from_step].row[tap];
    }
    l->index += count * VEC;
#define TAKE_WINDOW(first, prefetches) \
    EACH(i, count) \
        EACH(tap, taps) { \
            const uint8_t *start[SPANS]; \
            EACH(span, SPANS) start[span] = row[tap][i] + l->window[i * SPANS + span]; \
            out[tap][i] = v_merge_window(first, out[tap][i], v_load_windows(start), index[i]); \
            if (prefetches) prefetch_later(from[i * from_step].later[tap], l->window[(i + 1) * SPANS - 1]); \
        } \
    l->window += count * SPANS
    /* The prefetches come to about one for each cache line that the windows lie in. */
    TAKE_WINDOW(true, VEC > RS_BLOCK128 || i == 0 || taps == 1);
    _Pragma("GCC unroll 1") for (int left = l->windows - 1; left > 0; left--) {
        EACH(i, count) index[i] = (vec)((octets)index[i] - SHUFFLE_SPAN);
        TAKE_WINDOW(false, SHUFFLE_SPAN == CACHE_LINE);
    }
#undef TAKE_WINDOW
}

/* How far a kernel has come in its tables, and its constants. */
typedef struct {
    rs_lookups main, chroma;
    const uint8_t *high;
    int64_t to_low; /* from `high` to the low weights */
    bool paired;
    vec row_weight[2];
    gains gains;
    vec black;
} sampler;

/* Blends vector i of the next pairs of two rows, to quarters of a level. A coarse sum keeps WEIGHT_SIGN, which the
 * rows' weights then cancel. */
INLINE vec blend_pairs(bool fine, const sampler *s, int i, vec upper, vec lower) {
    const vec high = v_load(s->high + i * VEC), pairs[] = {upper, lower};
    words wide[2];
    EACH(tap, 2) {
        wide[tap] = (words)w_weigh_bytes(pairs[tap], high);
        if (!fine) continue;
        const words low = (words)w_weigh_bytes(pairs[tap], v_load(s->high + s->to_low + i * VEC)) >> 4;
        wide[tap] = WEIGHT_SIGN > 0 ? low + wide[tap] : low - wide[tap];
    }
    return w_add_high_products((vec)wide[0], s->row_weight[0], (vec)wide[1], s->row_weight[1]);
}

/* Gives the next vector of blended samples. */
INLINE vec blend_next(rs_pass_kind how, sampler *s, rs_lookups *l, const rs_tap_rows *from) {
    vec pairs[2][3] = {0}, quarters[2];
    look_up_next(l, 2, 2, from, 0, pairs);
    EACH(i, 2)
        quarters[i] = how == RS_MEAN_OF_FOUR ? w_add_pairs(pairs[0][i], pairs[1][i])
                                             : blend_pairs(how == RS_BLEND_FINE, s, i, pairs[0][i], pairs[1][i]);
    if (how != RS_MEAN_OF_FOUR) s->high += 2 * VEC;
    return w_quarters_to_bytes(quarters[0], quarters[1]);
}

/* Puts two vectors of chroma in the order of rs_columns.paired. */
INLINE void pair_chroma(const sampler *s, vec *chroma) {
    if (s->paired) return;
    const vec u = chroma[0], v = chroma[1];
    EACH(half, 2) chroma[half] = v_interleave(half, 1, u, v);
}

INLINE void weigh_pairs_of_chroma(const sampler *s, vec pairs, term *colour) {
    const vec centred = v_flip_top_bits(pairs);
    weigh_chroma(&s->gains, centred, sample_shuffle_of(true, 2, 0), centred, sample_shuffle_of(true, 2, 1), colour);
}

/* Decodes a vector of pixels in each of `rows` rows. Two rows may share their chroma. */
INLINE void decode_vectors(const sampler *s, int rows, bool shared, vec (*luma)[3], vec (*chroma)[3], vec (*rgb)[3]) {
    vec colour[2][2][3];
    EACH(row, rows) pair_chroma(s, chroma[row]);
    EACH(half, 2) {
        term terms[3];
        EACH(row, rows) {
            if (row == 0 || !shared) weigh_pairs_of_chroma(s, chroma[row][half], terms);
            const term y = weigh_luma(&s->gains, v_subtract_or_zero(luma[row][0], s->black),
                                      sample_shuffle_of(false, 1, half * RS_BLOCK128 / 2));
            EACH(k, 3) colour[row][half][k] = colour_of(y, terms[k]);
        }
    }
    EACH(row, rows)
        EACH(k, 3) rgb[row][k] = colours_to_bytes(colour[row][0][k], colour[row][1][k]);
}

/* Picks and decodes the next vector of pixels of each of `rows` rows. */
INLINE void decode_next(sampler *s, int rows, const rs_tap_rows *from, vec (*rgb)[3]) {
    vec luma[2][3] = {0}, chroma[2][3] = {0};
    look_up_next(&s->main, 1, rows, from, 0, luma);
    look_up_next(&s->chroma, 2, rows, from + 1, 1, chroma);
    decode_vectors(s, rows, from[1].row[0] == from[1].row[rows - 1], luma, chroma, rgb);
}

INLINE void decode_and_blend_next(sampler *s, const rs_tap_rows *from, vec *v) {
    vec quarters[2][3];
    EACH(i, 2) {
        vec rgb[2][3];
        decode_next(s, 2, from, rgb);
        EACH(k, 3) quarters[i][k] = blend_pairs(true, s, i, v_arranged(rgb[0][k]), v_arranged(rgb[1][k]));
    }
    s->high += 2 * VEC;
    EACH(k, 3) v[k] = w_quarters_to_bytes(quarters[0][k], quarters[1][k]);
}

INLINE void blend_and_decode_next(sampler *s, const rs_tap_rows *from, vec (*v)[3]) {
    vec luma[1][3], chroma[1][3];
    luma[0][0] = blend_next(RS_BLEND_COARSE, s, &s->main, from);
    EACH(k, 2) chroma[0][k] = blend_next(RS_BLEND_COARSE, s, &s->chroma, from + 1 + k);
    decode_vectors(s, 1, false, luma, chroma, v);
}

INLINE vec blend_wide(const sampler *s, const rs_tap_rows *from, int64_t sample) {
    vec quarters[2];
    EACH(i, 2)
        quarters[i] = w_add_high_products(v_load(from->row[0] + 2 * sample + i * VEC), s->row_weight[0],
                                          v_load(from->row[1] + 2 * sample + i * VEC), s->row_weight[1]);
    return w_quarters_to_bytes(quarters[0], quarters[1]);
}

/* Makes the three vectors of the next step. In a dense row, that starts at `sample`. */
INLINE void sample_step(rs_pass_kind how, sampler *s, const rs_tap_rows *from, int64_t sample, vec (*v)[3]) {
    if (how == RS_PICK) look_up_next(&s->main, 3, 1, from, 1, v);
    else if (how == RS_PICK_DECODE) decode_next(s, 1, from, v);
    else if (how == RS_BLEND_DECODE) blend_and_decode_next(s, from, v);
    else if (how == RS_DECODE_BLEND) decode_and_blend_next(s, from, *v);
    else
        EACH(k, 3)
            v[0][k] = how == RS_COPY         ? v_load(from[k].row[0] + sample)
                      : how == RS_BLEND_WIDE ? blend_wide(s, from + k, sample)
                                             : blend_next(how, s, &s->main, from + k);
}

/* Storing */

/* Stores a step's vectors at `dst`, in the result's order. Planes lie `plane_step` apart. */
INLINE void store_step(bool from_interleaved, bool to_interleaved, uint8_t *dst, int64_t plane_step, vec *v) {
    if (to_interleaved) {
        if (from_interleaved) v_store_many(3, dst, v);
        else v_store_interleaved(1, 3, dst, v);
        return;
    }
    if (from_interleaved) v_deinterleave_three(v);
    EACH(k, 3) v_store(dst + k * plane_step, v[k]);
}

/* Takes a third of a block of bytes through the value steps. */
INLINE void store_as_floats(rs_type type, const rs_destination *d, int part, const uint8_t *bytes, uint8_t *dst) {
    const rs_channel_constants *c = &d->constants[part];
    vfloat v[BLOCK_VECTORS];
    load_floats(RS_U8, bytes, v);
    if (d->scales) BECOME(f_fma(v[i], f_splat(c->a), v[i] * f_splat(c->b)));
    else if (d->affine) BECOME(f_fma(v[i], f_splat(c->a), f_splat(c->b)));
    if (d->centres) {
        BECOME(v[i] - f_splat(c->mean));
        BECOME(f_fma(v[i], f_splat(c->c), v[i] * f_splat(c->d)));
    }
    f_store_block(type, dst, v);
}

/* Writes a third of a block of the border. */
INLINE void store_border(int size, const uint8_t *pixels, uint8_t *dst, int64_t ahead) {
    const int vectors = BLOCK * size / VEC, together = (int)rs_min(vectors, MANY);
    prefetch_write(dst, ahead, BLOCK * size);
    EACH(i, vectors / together) {
        vec v[MANY];
        v_load_many(together, pixels + i * together * VEC, v);
        v_store_many(together, dst + i * together * VEC, v);
    }
}

/* Writes the block at pixel x of the row, unless the steps have stored it as bytes; and the block at `border`, unless
 * that is NULL. */
INLINE void store_block(rs_type type, const rs_destination *d, const uint8_t *bytes, uint8_t *dst, uint8_t *border,
                        int64_t ahead) {
    const int size = rs_size(type);
    const int64_t part_step = d->interleaved ? BLOCK * size : d->plane_step;
    if (dst) {
        _Pragma("GCC unroll 1") for (int part = 0; part < 3; part++, dst += part_step) {
            prefetch_write(dst, ahead, BLOCK * size);
            if (type != RS_U8) store_as_floats(type, d, part, bytes + part * BLOCK, dst);
        }
    }
    if (!border) return;
    const int64_t pitch = d->interleaved ? BLOCK * size : RS_BORDER_PITCH;
    const uint8_t *pixels = d->border_block;
    EACH(part, 3) store_border(size, pixels + part * pitch, border + part * part_step, ahead);
}

INLINE void store_any_block(const rs_destination *d, const uint8_t *bytes, uint8_t *dst, uint8_t *border,
                            int64_t ahead) {
    if (d->type == RS_U8) store_block(RS_U8, d, bytes, dst, border, ahead);
    else if (d->type == RS_F32) store_block(RS_F32, d, bytes, dst, border, ahead);
    else store_block(RS_F16, d, bytes, dst, border, ahead);
}

INLINE int64_t pixel_step_of(const rs_destination *d) { return rs_size(d->type) * (d->interleaved ? 3 : 1); }

KERNEL void fill_border(const rs_destination *d, uint8_t *run, int64_t pixels) {
    const int64_t step = pixel_step_of(d), ahead = rs_cpu_tuning.loads_ahead; /* as in fill.inc */
    if (pixels >= BLOCK)
        FLUSH_STEPS(x, pixels, BLOCK) store_any_block(d, NULL, NULL, run + x * step, ahead);
    else
        for (int plane = 0; plane < (d->interleaved ? 1 : 3); plane++)
            memcpy(run + plane * d->plane_step, d->border_block + plane * RS_BORDER_PITCH, (size_t)(pixels * step));
}

/* The loop */

INLINE sampler start_sampler(rs_pass_kind how, const rs_columns *c, const rs_source_rows *rows) {
    sampler s = {.main = c->main, .chroma = c->chroma, .high = c->high, .paired = c->paired};
    const int sign = how == RS_BLEND_COARSE || how == RS_BLEND_DECODE ? WEIGHT_SIGN : 1;
    if (how == RS_BLEND_FINE || how == RS_DECODE_BLEND) s.to_low = c->low - c->high;
    EACH(tap, 2) s.row_weight[tap] = w_splat(sign * rows->weight[tap]);
    s.gains = gains_of(c->matrix);
    s.black = v_splat((uint64_t)c->matrix.black * UINT64_C(0x0101010101010101));
    return s;
}

INLINE void single_pass(rs_pass_kind how, const rs_columns *c, const rs_source_rows *rows, const rs_destination *d) {
    _Alignas(VEC) uint8_t bytes[3 * BLOCK]; /* on their way to floats */
    const bool from_interleaved = how < RS_PICK_DECODE && c->interleaved, to_interleaved = d->interleaved;
    const bool to_bytes = d->type == RS_U8;
    const int64_t step = pixel_step_of(d), ahead = rs_cpu_tuning.stores_ahead, last = c->pixels - BLOCK;
    const int64_t plane_step = to_bytes ? d->plane_step : BLOCK;
    const vec flip = v_splat(d->flip * UINT64_C(0x0101010101010101));
    int64_t border_left = d->border_pixels;
    uint8_t *border = d->border;
    sampler s = start_sampler(how, c, rows);
    assert(last >= 0);
    for (int64_t x = 0;; x = rs_min(x + BLOCK, last)) {
        uint8_t *const dst = d->dst + x * step, *to = to_bytes ? dst : bytes;
        _Pragma("GCC unroll 1") for (int i = 0; i < BLOCK; i += VEC, to += to_interleaved ? 3 * VEC : VEC) {
            vec v[1][3] = {0};
            sample_step(how, &s, rows->vector, (x + i) * (from_interleaved ? 3 : 1), v);
            EACH(k, 3) v[0][k] ^= flip;
            store_step(from_interleaved, to_interleaved, to, plane_step, *v);
        }
        const bool has_border = border_left >= BLOCK;
        store_any_block(d, bytes, dst, has_border ? border : NULL, ahead);
        if (has_border) border_left -= BLOCK, border += BLOCK * step;
        if (x == last) break;
    }
    if (border_left) fill_border(d, border, border_left);
}

/* clang-format off */
#define PASS_KINDS(X) \
    X(RS_COPY) X(RS_BLEND_WIDE) X(RS_PICK) X(RS_MEAN_OF_FOUR) X(RS_BLEND_COARSE) X(RS_BLEND_FINE) \
    X(RS_PICK_DECODE) X(RS_BLEND_DECODE) X(RS_DECODE_BLEND)
#define DEFINE_SINGLE_PASS(how) \
    KERNEL void single_pass_##how(const rs_columns *c, const rs_source_rows *rows, const rs_destination *d) { \
        single_pass(how, c, rows, d); \
    }
#define LIST_SINGLE_PASS(how) [how] = single_pass_##how,

PASS_KINDS(DEFINE_SINGLE_PASS)

static const rs_single_pass_kernels single_pass_kernels = {{PASS_KINDS(LIST_SINGLE_PASS)}, fill_border, WEIGHT_SIGN};
/* clang-format on */
