/* rs_kernels.single_pass. There is one kernel for each rs_pass_kind. The number of windows and the kind of result are
 * tested inside its loop, where the branches always go the same way, so that the kernels stay few. */

typedef uint16_t words __attribute__((vector_size(VEC)));

/* Sampling */

/* Prefetches the same columns of a later row, about once for each cache line that the windows of vector i lie in. */
INLINE void prefetch_windows(int windows, int count, int i, const int32_t *window, const uint8_t *later) {
    const int spans = windows > 2 ? SPANS : 1;
    if (2 * windows * VEC <= CACHE_LINE && i % 2) return;
    if (SHUFFLE_SPAN == CACHE_LINE)
        EACH(k, windows) prefetch_later(later, window[k * count + i]);
    else
        EACH(span, spans) prefetch_later(later, window[i * SPANS + span]);
}

INLINE void look_up_in(int windows, rs_lookups *l, int count, int taps, const rs_tap_rows *from, int from_step,
                       vec (*out)[3]) {
    EACH(i, count) {
        EACH(tap, taps) {
            vec in[RS_MAX_WINDOWS];
            EACH(k, windows) {
                const uint8_t *start[SPANS];
                EACH(span, SPANS)
                    start[span] = from[i * from_step].row[tap] + l->window[(k * count + i) * SPANS + span];
                in[k] = v_load_windows(start);
            }
            out[tap][i] = v_look_up(windows, in, v_load(l->index + i * VEC));
            prefetch_windows(windows, count, from_step ? 0 : i, l->window + (from_step ? i * SPANS : 0),
                             from[i * from_step].later[tap]);
        }
    }
    l->window += windows * count * SPANS;
}

/* Picks the next `count` vectors from each of `taps` rows. Vector i comes from the rows from[i * from_step]. */
INLINE void look_up_next(rs_lookups *l, int count, int taps, const rs_tap_rows *from, int from_step, vec (*out)[3]) {
    _Static_assert(RS_MOST_PASS_WINDOWS == 4, "each number of windows needs a branch");
    if (l->windows == 1) look_up_in(1, l, count, taps, from, from_step, out);
    else if (l->windows == 2) look_up_in(2, l, count, taps, from, from_step, out);
    else if (l->windows == 3) look_up_in(3, l, count, taps, from, from_step, out);
    else look_up_in(4, l, count, taps, from, from_step, out);
    l->index += count * VEC;
}

/* How far a kernel has come in its tables, and its constants. */
typedef struct {
    rs_lookups main, chroma;
    const uint8_t *high;
    int64_t to_low; /* from `high` to the low weights */
    int64_t vector_step;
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
    vec pairs[2][3], quarters[2];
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
    vec luma[2][3], chroma[2][3];
    look_up_next(&s->main, 1, rows, from, 0, luma);
    look_up_next(&s->chroma, 2, rows, from + 1, 1, chroma);
    const bool shared = from[1].row[0] == from[1].row[rows - 1] && from[2].row[0] == from[2].row[rows - 1];
    decode_vectors(s, rows, shared, luma, chroma, rgb);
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

INLINE vec blend_wide(const sampler *s, const rs_tap_rows *from, int64_t at) {
    vec quarters[2];
    EACH(i, 2)
        quarters[i] = w_add_high_products(v_load(from->row[0] + at + i * VEC), s->row_weight[0],
                                          v_load(from->row[1] + at + i * VEC), s->row_weight[1]);
    return w_quarters_to_bytes(quarters[0], quarters[1]);
}

/* Makes the three vectors of the next step. In a dense row, that starts at `sample`. */
INLINE void sample_step(rs_pass_kind how, sampler *s, const rs_tap_rows *from, int64_t sample, vec (*v)[3]) {
    if (how == RS_PICK) look_up_next(&s->main, 3, 1, from, 0, v);
    else if (how == RS_PICK_DECODE) decode_next(s, 1, from, v);
    else if (how == RS_BLEND_DECODE) blend_and_decode_next(s, from, v);
    else if (how == RS_DECODE_BLEND) decode_and_blend_next(s, from, *v);
    else
        EACH(k, 3)
            v[0][k] = how == RS_COPY         ? v_load(from->row[0] + sample + k * s->vector_step)
                      : how == RS_BLEND_WIDE ? blend_wide(s, from, 2 * sample + k * s->vector_step)
                                             : blend_next(how, s, &s->main, from);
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
INLINE void store_as_floats(const rs_destination *d, int part, const uint8_t *bytes, uint8_t *dst, int64_t ahead) {
    const rs_channel_constants *c = &d->constants[part];
    vfloat v[BLOCK_VECTORS];
    load_floats(RS_U8, bytes, v);
    if (d->scales) BECOME(f_fma(v[i], f_splat(c->a), v[i] * f_splat(c->b)));
    else if (d->affine) BECOME(f_fma(v[i], f_splat(c->a), f_splat(c->b)));
    if (d->centres) {
        BECOME(v[i] - f_splat(c->mean));
        BECOME(f_fma(v[i], f_splat(c->c), v[i] * f_splat(c->d)));
    }
    if (d->type == RS_F32) prefetch_write(dst, ahead, 4 * BLOCK), f_store_block(RS_F32, dst, v);
    else prefetch_write(dst, ahead, 2 * BLOCK), f_store_block(RS_F16, dst, v);
}

/* What the stores of a call share. */
typedef struct {
    int64_t pixel_step, ahead;
    int64_t part_step;   /* between the thirds of a block of floats, or between the vectors of a step of bytes */
    int64_t border_step; /* between the three vectors of rs_destination.border */
} store_steps;

INLINE store_steps store_steps_of(const rs_destination *d, int64_t ahead) {
    const int64_t size = rs_size(d->type);
    if (!d->interleaved) return (store_steps){size, ahead, d->plane_step, RS_BORDER_BYTES};
    return (store_steps){3 * size, ahead, size == 1 ? VEC : BLOCK * size, VEC};
}

/* Writes so many adjacent vectors in each of the three parts of the border. */
INLINE void store_border(int vectors, const rs_destination *d, const store_steps *s, uint8_t *dst) {
    EACH(part, 3) {
        const vec v = v_load(d->border + part * s->border_step);
        prefetch_write(dst + part * s->part_step, s->ahead, vectors * VEC);
        EACH(i, vectors) v_store(dst + part * s->part_step + i * VEC, v);
    }
}

INLINE void store_border_block(const rs_destination *d, const store_steps *s, uint8_t *dst) {
    if (d->type == RS_F32) store_border(4 * BLOCK / VEC, d, s, dst);
    else if (d->type == RS_F16) store_border(2 * BLOCK / VEC, d, s, dst);
    else
        EACH(i, BLOCK / VEC) store_border(1, d, s, dst + i * VEC * s->pixel_step);
}

KERNEL void fill_border(const rs_destination *d, uint8_t *run, int64_t pixels) {
    const store_steps s = store_steps_of(d, rs_cpu_tuning.loads_ahead); /* as in fill.inc */
    if (pixels >= BLOCK) {
        OVERLAPPING_STEPS(x, pixels, BLOCK) store_border_block(d, &s, run + x * s.pixel_step);
        return;
    }
    const int64_t bytes = pixels * s.pixel_step, held = d->interleaved ? sizeof d->border : RS_BORDER_BYTES;
    for (int plane = 0; plane < (d->interleaved ? 1 : 3); plane++)
        for (int64_t i = 0; i < bytes; i += held)
            memcpy(run + plane * d->plane_step + i, d->border + plane * held, (size_t)rs_min(bytes - i, held));
}

/* The loop */

INLINE void start_row(rs_pass_kind how, const rs_columns *c, const rs_pass_row *row, sampler *s) {
    const int sign = how == RS_BLEND_COARSE || how == RS_BLEND_DECODE ? WEIGHT_SIGN : 1;
    s->main = c->main, s->chroma = c->chroma, s->high = c->high;
    EACH(tap, 2) s->row_weight[tap] = w_splat(sign * row->weight[tap]);
}

INLINE void single_pass(rs_pass_kind how, const rs_columns *c, const rs_destination *d, const rs_pass_row *row,
                        int64_t rows) {
    _Alignas(VEC) uint8_t bytes[3 * BLOCK]; /* on their way to floats */
    const bool from_interleaved = how < RS_PICK_DECODE && c->interleaved, to_interleaved = d->interleaved;
    const bool to_bytes = d->type == RS_U8;
    const store_steps steps = store_steps_of(d, rs_cpu_tuning.stores_ahead);
    const int64_t last = c->pixels - BLOCK;
    const vec flip = v_splat(d->flip * UINT64_C(0x0101010101010101));
    sampler s = {.vector_step = c->vector_step, .paired = c->paired, .gains = gains_of(c->matrix)};
    s.black = v_splat((uint64_t)c->matrix.black * UINT64_C(0x0101010101010101));
    if (how == RS_BLEND_FINE || how == RS_DECODE_BLEND) s.to_low = c->low - c->high;
    assert(last >= 0);
    for (const rs_pass_row *end = row + rows; row < end; row++) {
        const int64_t last_of_border = row->border_pixels - BLOCK;
        start_row(how, c, row, &s);
        for (int64_t x = 0;; x = rs_min(x + BLOCK, last)) {
            uint8_t *const dst = row->dst + x * steps.pixel_step;
            _Pragma("GCC unroll 1") for (int i = 0; i < BLOCK; i += VEC) {
                vec v[1][3];
                sample_step(how, &s, row->from, (x + i) * (from_interleaved ? 3 : 1), v);
                if (to_bytes) {
                    EACH(k, 3) v[0][k] ^= flip, prefetch_write(dst + k * steps.part_step, steps.ahead, 1);
                    store_step(from_interleaved, to_interleaved, dst + i * steps.pixel_step, steps.part_step, *v);
                } else {
                    store_step(from_interleaved, to_interleaved, bytes + (to_interleaved ? 3 * i : i), BLOCK, *v);
                }
            }
            if (!to_bytes)
                EACH(part, 3) store_as_floats(d, part, bytes + part * BLOCK, dst + part * steps.part_step, steps.ahead);
            if (x <= last_of_border) store_border_block(d, &steps, row->border + x * steps.pixel_step);
            if (x == last) break;
        }
        /* The loop has written the whole blocks of the border that lie beside blocks of the row. */
        const int64_t done = row->border_pixels >= c->pixels ? c->pixels : row->border_pixels / BLOCK * BLOCK;
        if (done < row->border_pixels) fill_border(d, row->border + done * steps.pixel_step, row->border_pixels - done);
    }
}

/* clang-format off */
#define PASS_KINDS(X) \
    X(RS_COPY) X(RS_BLEND_WIDE) X(RS_PICK) X(RS_MEAN_OF_FOUR) X(RS_BLEND_COARSE) X(RS_BLEND_FINE) \
    X(RS_PICK_DECODE) X(RS_BLEND_DECODE) X(RS_DECODE_BLEND)
#define DEFINE_SINGLE_PASS(how) \
    KERNEL void single_pass_##how(const rs_columns *c, const rs_destination *d, const rs_pass_row *row, int64_t rows) { \
        single_pass(how, c, d, row, rows); \
    }
#define LIST_SINGLE_PASS(how) [how] = single_pass_##how,

PASS_KINDS(DEFINE_SINGLE_PASS)

static const rs_single_pass_kernels single_pass_kernels = {{PASS_KINDS(LIST_SINGLE_PASS)}, fill_border, WEIGHT_SIGN};
/* clang-format on */
