/* rs_kernels.decode, written over the colour primitives of isa/primitives.md.
 *
 * Those take eight samples of each 128-bit block. The eight are one half of the block, or, where pixels share their
 * chroma, its even or its odd samples. */

/* What one specialization of the kernel is compiled for. */
typedef struct {
    bool shared, paired, to_interleaved;
    int rows;
} decode_form;

typedef struct {
    gains gains;
    sample_shuffle luma[2], u[2], v[2];
} decode_constants;

INLINE decode_constants constants_of(decode_form f, const rs_decoding *d) {
    decode_constants c = {.gains = gains_of(d->matrix)};
    const int u_offset = f.paired && d->u > d->v, v_offset = f.paired && !u_offset;
    EACH(half, 2) {
        const int first = half * RS_BLOCK128 / 2;
        c.luma[half] = f.shared ? sample_shuffle_of(false, 2, half) : sample_shuffle_of(false, 1, first);
        c.u[half] = f.shared || f.paired ? sample_shuffle_of(true, 2, u_offset) : sample_shuffle_of(true, 1, first);
        c.v[half] = f.shared || f.paired ? sample_shuffle_of(true, 2, v_offset) : c.u[half];
    }
    return c;
}

/* Gives the chroma terms for each half of the pixels from i on. If U and V are interleaved, `u` is the lower
 * address. */
INLINE void weigh_chroma_at(decode_form f, const decode_constants *c, const uint8_t *u, const uint8_t *v, uint64_t i,
                            term (*colour)[3]) {
    EACH(half, 2) {
        vec us, vs;
        if (f.shared && f.paired) us = vs = v_load(u + i);
        else if (f.shared) us = w_load_bytes(u + i / 2), vs = w_load_bytes(v + i / 2);
        else if (f.paired) us = vs = load_spaced(u + 2 * i + half * RS_BLOCK128, 2 * RS_BLOCK128);
        else us = v_load(u + i), vs = v_load(v + i);
        weigh_chroma(&c->gains, v_flip_top_bits(us), c->u[half], v_flip_top_bits(vs), c->v[half], colour[half]);
    }
}

INLINE void prefetch_chroma(decode_form f, const rs_decoding *d, const uint8_t *u, uint64_t i) {
    const uint64_t at = i << f.paired >> f.shared;
    prefetch_later(u + at, d->ahead[1]);
    if (!f.paired) prefetch_later(d->v + at, d->ahead[2]);
}

INLINE void decode_rows(decode_form f, const rs_decoding d) {
    const decode_constants c = constants_of(f, &d);
    const vec black = v_splat((uint64_t)d.matrix.black * UINT64_C(0x0101010101010101));
    const uint8_t *const u = f.paired && d.u > d.v ? d.v : d.u;
    /* Interleaved chroma that is not subsampled has nearly always just been written by a pick, and so is in the
     * cache. */
    const bool prefetches = f.shared || (!f.paired && d.ahead[0]);
    const int64_t stores_ahead = f.rows == 1 ? rs_cpu_tuning.stores_ahead : f.rows * d.rgb_pitch;
    const uint64_t last = (uint64_t)d.n - VEC;
    for (uint64_t next = 0; next < (uint64_t)d.n; next += VEC) {
        const uint64_t i = next < last ? next : last;
        term chroma[2][3];
        weigh_chroma_at(f, &c, u, d.v, i, chroma);
        if (prefetches) prefetch_chroma(f, &d, u, i);
        EACH(row, f.rows) {
            const uint8_t *y = d.y + row * d.y_pitch + i;
            const vec bytes = v_subtract_or_zero(v_load(y), black);
            const term luma[] = {weigh_luma(&c.gains, bytes, c.luma[0]), weigh_luma(&c.gains, bytes, c.luma[1])};
            vec colour[3];
            if (prefetches) prefetch_later(y, d.ahead[0]);
            EACH(k, 3) {
                colour[k] = colours_to_bytes(colour_of(luma[0], chroma[0][k]), colour_of(luma[1], chroma[1][k]));
                if (f.shared) colour[k] = v_interleave_halves(colour[k]);
                if (!f.to_interleaved) v_store(d.rgb[k] + i, colour[k]);
            }
            if (!f.to_interleaved) continue;
            uint8_t *pixels = d.rgb[0] + row * d.rgb_pitch + 3 * i;
            prefetch_write(pixels, stores_ahead, 3 * VEC);
            v_store_interleaved(1, 3, pixels, colour);
        }
    }
}

/* clang-format off */
#define CHROMA_FORMS(X, to_interleaved) X(0, 0, to_interleaved, 1) X(0, 1, to_interleaved, 1) X(1, 0, to_interleaved, 1) X(1, 1, to_interleaved, 1)
#define DECODE_FORMS(X) CHROMA_FORMS(X, 0) CHROMA_FORMS(X, 1) X(1, 0, 1, 2) X(1, 1, 1, 2)
#define DEFINE_DECODE(shared, paired, to_interleaved, rows) \
    KERNEL void decode_##shared##paired##to_interleaved##rows(const rs_decoding *d) { \
        decode_rows((decode_form){shared, paired, to_interleaved, rows}, *d); \
    }
#define LIST_DECODE(shared, paired, to_interleaved, rows) \
    [shared][paired][to_interleaved][rows - 1] = decode_##shared##paired##to_interleaved##rows,

DECODE_FORMS(DEFINE_DECODE)

typedef void decode_kernel(const rs_decoding *);
static decode_kernel *const decode_kernels[2][2][2][2] = {DECODE_FORMS(LIST_DECODE)};
/* clang-format on */

static void decode(const rs_decoding *d) {
    decode_kernel *const kernel = decode_kernels[d->shared][d->paired][d->to_interleaved][d->rows - 1];
    assert(kernel && d->n >= VEC && !(d->shared && d->n % 2));
    if (!d->to_interleaved || d->rgb[0] < d->rgb[2]) return kernel(d);
    rs_decoding bgr = *d;
    bgr.matrix = rs_matrix_for_bgr(d->matrix);
    bgr.u = d->v, bgr.v = d->u, bgr.rgb[0] = d->rgb[2];
    kernel(&bgr);
}
