/* rs_kernels.single_pass. One template is compiled for each kind of pass, for bytes and for floats. All else is tested
 * inside its loop, where the branches always go the same way, so that the kernels stay few. */

typedef uint16_t words __attribute__((vector_size(VEC)));

/* Stops a compiler from running both sides of a branch and selecting among their vectors, which costs more. */
INLINE void keep_branch(void) { __asm__ volatile(""); }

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
INLINE vec blend_next(rs_pass_kind kind, sampler *s, rs_lookups *l, const rs_tap_rows *from) {
    vec pairs[2][3], quarters[2];
    look_up_next(l, 2, 2, from, 0, pairs);
    EACH(i, 2)
        quarters[i] = kind == RS_MEAN_OF_FOUR ? w_add_pairs(pairs[0][i], pairs[1][i])
                                              : blend_pairs(kind == RS_BLEND_FINE, s, i, pairs[0][i], pairs[1][i]);
    if (kind != RS_MEAN_OF_FOUR) s->high += 2 * VEC;
    return w_quarters_to_bytes(quarters[0], quarters[1]);
}

/* Puts two vectors of chroma in the order of rs_columns.paired. */
INLINE void pair_chroma(const sampler *s, vec *chroma) {
    if (s->paired) return;
    keep_branch();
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
INLINE void sample_next(rs_pass_kind kind, sampler *s, const rs_tap_rows *from, int64_t sample, vec (*v)[3]) {
    if (kind == RS_PICK) look_up_next(&s->main, 3, 1, from, 0, v);
    else if (kind == RS_PICK_DECODE) decode_next(s, 1, from, v);
    else if (kind == RS_BLEND_DECODE) blend_and_decode_next(s, from, v);
    else if (kind == RS_DECODE_BLEND) decode_and_blend_next(s, from, *v);
    else
        EACH(k, 3)
            v[0][k] = kind == RS_COPY         ? v_load(from->row[0] + sample + k * s->vector_step)
                      : kind == RS_BLEND_WIDE ? blend_wide(s, from, 2 * sample + k * s->vector_step)
                                              : blend_next(kind, s, &s->main, from);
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

/* Gives p, but keeps what follows from it inside the caller's branch. gcc would work out every branch's addresses
 * first, and run out of registers. */
INLINE uint8_t *in_this_branch(const uint8_t *p) {
    __asm__ volatile("" : "+r"(p));
    return (uint8_t *)p;
}

/* Writes so many adjacent vectors of one of the three parts of the border. */
INLINE void store_border(int vectors, const rs_destination *d, const store_steps *s, int part, uint8_t *dst) {
    const vec v = v_load(d->border + part * s->border_step);
    prefetch_write(advanced(dst, s->ahead), 0, vectors * VEC);
    EACH(i, vectors) v_store(dst + i * VEC, v);
}

INLINE void store_border_block(int size, const rs_destination *d, const store_steps *s, uint8_t *dst) {
    dst = in_this_branch(dst);
    if (size > 1) {
        EACH(part, 3) store_border(size * BLOCK / VEC, d, s, part, dst), dst = advanced(dst, s->part_step);
        return;
    }
    EACH(i, BLOCK / VEC)
        EACH(part, 3) store_border(1, d, s, part, dst + i * VEC * s->pixel_step + part * s->part_step);
}

/* Takes a block of bytes through the value steps. The loop is unrolled, so that each store keeps to one plane, and a
 * processor's own prefetcher can follow it. */
INLINE void store_floats_as(rs_type type, bool centres, const rs_destination *d, const store_steps *s,
                            const uint8_t *bytes, uint8_t *dst) {
    bytes = in_this_branch(bytes), dst = in_this_branch(dst);
    EACH(part, 3) {
        const rs_channel_constants c = d->constants[part];
        vfloat v[BLOCK_VECTORS];
        load_floats(RS_U8, bytes + part * BLOCK, v);
        if (d->scales) BECOME(f_fma(v[i], f_splat(c.scale[0]), v[i] * f_splat(c.scale[1])));
        else if (!centres) BECOME(f_fma(v[i], f_splat(c.scale[0]), f_splat(c.shift)));
        if (centres) {
            BECOME(v[i] - f_splat(c.shift));
            BECOME(f_fma(v[i], f_splat(c.gain[0]), v[i] * f_splat(c.gain[1])));
        }
        prefetch_write(advanced(dst, s->ahead), 0, BLOCK * rs_size(type));
        f_store_block(type, dst, v);
        dst = advanced(dst, s->part_step);
    }
}

INLINE void store_float_block(const rs_destination *d, const store_steps *s, const uint8_t *bytes, uint8_t *dst) {
    if (d->type == RS_F32) {
        if (d->centres) store_floats_as(RS_F32, true, d, s, bytes, dst);
        else store_floats_as(RS_F32, false, d, s, bytes, dst);
    } else {
        if (d->centres) store_floats_as(RS_F16, true, d, s, bytes, dst);
        else store_floats_as(RS_F16, false, d, s, bytes, dst);
    }
}

KERNEL void store_last_floats(const rs_destination *d, const uint8_t *bytes, uint8_t *dst) {
    const store_steps s = store_steps_of(d, rs_cpu_tuning.stores_ahead);
    store_float_block(d, &s, bytes, dst);
}

KERNEL void fill_border(const rs_destination *d, uint8_t *run, int64_t pixels) {
    const store_steps s = store_steps_of(d, rs_cpu_tuning.stores_ahead);
    if (pixels >= BLOCK) {
        if (d->type == RS_F32) OVERLAPPING_STEPS(x, pixels, BLOCK) store_border_block(4, d, &s, run + x * s.pixel_step);
        else if (d->type == RS_F16)
            OVERLAPPING_STEPS(x, pixels, BLOCK) store_border_block(2, d, &s, run + x * s.pixel_step);
        else OVERLAPPING_STEPS(x, pixels, BLOCK) store_border_block(1, d, &s, run + x * s.pixel_step);
        return;
    }
    const int64_t bytes = pixels * s.pixel_step, held = d->interleaved ? sizeof d->border : RS_BORDER_BYTES;
    for (int plane = 0; plane < (d->interleaved ? 1 : 3); plane++)
        for (int64_t i = 0; i < bytes; i += held)
            memcpy(run + plane * d->plane_step + i, d->border + plane * held, (size_t)rs_min(bytes - i, held));
}

/* The loop */

/* How a step's bytes are stored. */
typedef struct {
    bool from_interleaved, to_interleaved, flips;
    int64_t from_step, to_step; /* from one step of a block to the next: in samples of a dense row, and in bytes */
} byte_stores;

/* What one specialization of the kernel is compiled for. */
typedef struct {
    rs_pass_kind kind;
    int windows; /* of all its lookups; or 0, if it reads their numbers at run time */
    bool to_floats;
} pass_form;

INLINE void start_row(pass_form f, const rs_columns *c, const rs_pass_row *row, sampler *s) {
    const int sign = f.kind == RS_BLEND_COARSE || f.kind == RS_BLEND_DECODE ? WEIGHT_SIGN : 1;
    s->main = c->main, s->chroma = c->chroma, s->high = c->high;
    if (f.windows) s->main.windows = s->chroma.windows = f.windows;
    EACH(tap, 2) s->row_weight[tap] = w_splat(sign * row->weight[tap]);
}

/* Makes the three vectors at `sample` of a row. They go `to` the result, or to a buffer if they are to become floats.
 */
INLINE void make_step(pass_form f, const byte_stores *b, const store_steps *steps, sampler *s, const rs_tap_rows *from,
                      int64_t sample, uint8_t *to) {
    vec v[1][3];
    sample_next(f.kind, s, from, sample, v);
    if (!f.to_floats) {
        EACH(k, 3) prefetch_write(to + k * steps->part_step, steps->ahead, 1);
        if (b->flips) {
            keep_branch();
            EACH(k, 3) v[0][k] = v_flip_top_bits(v[0][k]);
        }
    }
    store_step(b->from_interleaved, b->to_interleaved, to, f.to_floats ? BLOCK : steps->part_step, *v);
}

/* The loop over a block's steps is unrolled only where a step's code is short. */
INLINE void make_block(pass_form f, const byte_stores *b, const store_steps *steps, sampler *s, const rs_tap_rows *from,
                       int64_t sample, uint8_t *to) {
    if (f.windows || f.kind <= RS_BLEND_WIDE) {
        EACH(i, BLOCK / VEC) make_step(f, b, steps, s, from, sample + i * b->from_step, to + i * b->to_step);
        return;
    }
    _Pragma("GCC unroll 1") for (int i = 0; i < BLOCK / VEC; i++, to += b->to_step)
        make_step(f, b, steps, s, from, 0, to);
}

/* A block becomes floats only after the next has been sampled. Neither then depends on the other's results,
 * and a processor runs them side by side. */
INLINE void single_pass(pass_form f, const rs_columns *c, const rs_destination *d, const rs_pass_row *row,
                        int64_t rows) {
    _Alignas(VEC) uint8_t bytes[2][3 * BLOCK];
    const store_steps steps = store_steps_of(d, rs_cpu_tuning.stores_ahead);
    const bool from_interleaved = f.kind < RS_PICK_DECODE && c->interleaved;
    const int64_t sample_step = from_interleaved ? 3 : 1, last = c->pixels - BLOCK, last_at = last * steps.pixel_step;
    const byte_stores b = {from_interleaved, d->interleaved, d->flips, sample_step * VEC,
                           d->interleaved ? 3 * VEC : VEC};
    sampler s = {.vector_step = c->vector_step, .paired = c->paired, .gains = gains_of(c->matrix)};
    s.black = v_splat((uint64_t)c->matrix.black * UINT64_C(0x0101010101010101));
    if (f.kind == RS_BLEND_FINE || f.kind == RS_DECODE_BLEND) s.to_low = c->low - c->high;
    assert(last >= 0 && rows > 0 && f.to_floats == (d->type != RS_U8));
    uint8_t *fresh = bytes[0], *waiting = bytes[1], *waiting_dst = NULL;
    for (const rs_pass_row *end = row + rows; row < end; row++) {
        /* Registers can hold the rows of one plane, but not those of three. */
        const rs_tap_rows held = *row->from, *from = f.kind < RS_PICK_DECODE ? &held : row->from;
        uint8_t *const dst = row->dst, *const border = row->border;
        if (d->left) fill_border(d, dst - d->left * steps.pixel_step, d->left);
        start_row(f, c, row, &s);
        for (int64_t at = 0, sample = 0;; sample = rs_min(sample + BLOCK * sample_step, last * sample_step)) {
            uint8_t *to = f.to_floats ? fresh : dst + at;
            make_block(f, &b, &steps, &s, from, sample, to);
            if (f.to_floats) {
                if (waiting_dst) store_float_block(d, &steps, waiting, waiting_dst);
                waiting_dst = dst + at, fresh = waiting, waiting = to;
            }
            if (border) {
                if (!f.to_floats) store_border_block(1, d, &steps, border + at);
                else if (d->type == RS_F32) store_border_block(4, d, &steps, border + at);
                else store_border_block(2, d, &steps, border + at);
            }
            if (at == last_at) break;
            at = rs_min(at + BLOCK * steps.pixel_step, last_at);
        }
        if (d->right) fill_border(d, dst + c->pixels * steps.pixel_step, d->right);
    }
    if (f.to_floats) store_last_floats(d, waiting, waiting_dst);
}

/* Each kind has a form for any number of windows. With vectors of 16 bytes, testing that number takes much of the loop,
 * so NEON also has forms for moderate shrinking of pixels and of planes. On x86 those gain only a hundredth. */

/* clang-format off */
#if VEC == 16
#define FIXED_PASS_FORMS(X) \
    X(RS_BLEND_COARSE, 2) X(RS_BLEND_DECODE, 1)
#else
#define FIXED_PASS_FORMS(X)
#endif
#define PASS_FORMS(X) \
    X(RS_COPY, 0) X(RS_BLEND_WIDE, 0) X(RS_PICK, 0) X(RS_MEAN_OF_FOUR, 0) X(RS_BLEND_COARSE, 0) X(RS_BLEND_FINE, 0) \
    X(RS_PICK_DECODE, 0) X(RS_BLEND_DECODE, 0) X(RS_DECODE_BLEND, 0) FIXED_PASS_FORMS(X)
#define DEFINE_PASS_TO(kind, windows, to_floats) \
    KERNEL void pass_##kind##_##windows##_##to_floats(const rs_columns *c, const rs_destination *d, const rs_pass_row *row, int64_t rows) { \
        single_pass((pass_form){kind, windows, to_floats}, c, d, row, rows); \
    }
#define DEFINE_PASS(kind, windows) DEFINE_PASS_TO(kind, windows, 0) DEFINE_PASS_TO(kind, windows, 1)
#define LIST_PASS(kind, windows) [kind][windows] = {pass_##kind##_##windows##_0, pass_##kind##_##windows##_1},

PASS_FORMS(DEFINE_PASS)

static rs_single_pass_kernel *const passes[RS_PASS_KINDS][RS_MOST_PASS_WINDOWS + 1][2] = {PASS_FORMS(LIST_PASS)};
/* clang-format on */

static rs_single_pass_kernel *find_pass(rs_pass_kind kind, const rs_columns *c, bool to_floats) {
    const int windows = c->chroma.windows && c->chroma.windows != c->main.windows ? 0 : c->main.windows;
    return passes[kind][passes[kind][windows][to_floats] ? windows : 0][to_floats];
}

static const rs_single_pass_kernels single_pass_kernels = {find_pass, fill_border, WEIGHT_SIGN};
