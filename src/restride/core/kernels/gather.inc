/* rs_kernels.gather, which shuffles bytes by any short pattern that repeats along a row. It serves steps, reversals,
 * dropped, swapped and repeated channels, and fills with whole pixels. plan/gather.c makes its tables. */

/* If a block has no more vectors than this, its tables can stay in registers. */
enum { HELD_VECTORS = 4 };

INLINE vec gather_vector(int loads, rs_loading loading, const uint8_t *src, const int64_t *offset,
                         const vec *selector) {
    vec in[RS_MAX_GATHER_LOADS];
    EACH(k, loads) {
        const uint8_t *first = src + offset[k * SPANS];
        if (loading == RS_OWN_LOADS)
            in[k] = v_load_windows((const uint8_t *[]){first, src + offset[k * SPANS + SPANS - 1]});
        else in[k] = v_load(first);
    }
    const vec out = v_pick(loads, in, selector);
    return loading == RS_CROSSED_LOADS ? v_swap_blocks128(out) : out;
}

/* A block's tables, copied to where stores cannot alias them. */
typedef struct {
    int64_t offset[HELD_VECTORS][RS_MAX_GATHER_LOADS * SPANS];
    vec selector[HELD_VECTORS][RS_MAX_GATHER_LOADS];
} held_tables;

INLINE void hold_tables(int loads, const rs_gather *g, int64_t vector, held_tables *t, int slot) {
    EACH(k, loads * SPANS) t->offset[slot][k] = g->offset[vector * loads * SPANS + k];
    v_selectors(loads, v_load(g->index + vector * VEC), t->selector[slot]);
}

/* What one specialization is compiled for. `held` is the number of vectors in a block whose tables stay in registers,
 * or 0 if that number and the tables are read from memory. */
typedef struct {
    int held, loads;
    rs_loading loading;
} gather_form;

/* For shared loads, `src` is the first of them. */
INLINE void gather_held_block(gather_form f, const held_tables *t, uint8_t *dst, const uint8_t *src) {
    vec in[RS_HELD_LOADS], out[HELD_VECTORS];
    if (f.loading == RS_SHARED_LOADS) {
        v_load_many(f.loads, src, in);
        EACH(v, f.held) out[v] = v_pick(f.loads, in, t->selector[v]);
    } else {
        EACH(v, f.held) out[v] = gather_vector(f.loads, f.loading, src, t->offset[v], t->selector[v]);
    }
    v_store_many(f.held, dst, out);
}

/* The addresses of a block, and the steps to the next one. */
typedef struct {
    const uint8_t *src;
    uint8_t *dst;
    int64_t src_step, dst_step;
    rs_prefetch_distance ahead;
} cursor;

INLINE void advance(cursor *at) {
    at->src = advanced(at->src, at->src_step);
    at->dst = advanced(at->dst, at->dst_step);
}

/* Estimates the source bytes of a block, for prefetching. A block of three vectors usually reorders three vectors. One
 * vector from three narrow loads is usually a step of two whose last load was moved back, and one more prefetch would
 * slow that by a quarter. */
INLINE int bytes_read(gather_form f) {
    if (f.loading == RS_SHARED_LOADS || (f.held == 1 && SHUFFLE_SPAN == CACHE_LINE)) return f.loads * VEC;
    return f.held > 1 ? f.held * VEC : (f.loads == 3 ? 2 : f.loads) * VEC;
}

/* Writes `count` blocks and moves past them. */
INLINE void gather_held_blocks(int count, gather_form f, const held_tables *t, cursor *at) {
    EACH(b, count) {
        const int written = f.held * VEC, read = bytes_read(f);
        if (b * read % CACHE_LINE < read) prefetch_read(at->src, at->ahead.loads, read);
        if (b * written % CACHE_LINE < written) prefetch_write(at->dst, at->ahead.stores, written);
        gather_held_block(f, t, at->dst, at->src);
        advance(at);
    }
}

/* Gives the index within the first block from which stores are aligned, or a whole block's `repeats` if there is
 * none. */
INLINE int64_t aligned_repeat(const uint8_t *dst, int64_t step, int64_t repeats) {
    for (int64_t i = repeats; i > 0; i--)
        if (to_boundary(dst + i * step) == 0) return i;
    return repeats;
}

INLINE void gather_held_rows(gather_form f, const rs_loop2d p, const rs_gather g, rs_prefetch_distance ahead) {
    held_tables t;
    EACH(v, f.held) hold_tables(f.loads, &g, v, &t, v);
    const int together = f.held > 1 || f.loads > 2 ? 2 : 4;
    const int64_t src_step = g.repeats * p.src_step, dst_step = g.repeats * p.dst_step, last = p.n - g.repeats;
    const bool realign = BLOCKS128 > 1 && p.n >= 16 * g.repeats;
    int64_t head = 0, blocks = p.n / g.repeats, head_for = -1;
    for (int64_t row = 0; row < p.rows; row++) {
        const uint8_t *src = p.src + row * p.src_pitch + (f.loading == RS_SHARED_LOADS ? g.low : 0);
        uint8_t *dst = p.dst + row * p.dst_pitch;
        if (realign) {
            if (to_boundary(dst) != head_for) {
                head_for = to_boundary(dst);
                head = aligned_repeat(dst, p.dst_step, g.repeats);
                blocks = (p.n - head) / g.repeats;
            }
            gather_held_blocks(1, f, &t, &(cursor){src, dst, 0, 0, ahead});
        }
        cursor at = {src + head * p.src_step, dst + head * p.dst_step, src_step, dst_step, ahead};
        int64_t left = blocks;
        for (; left >= together; left -= together) gather_held_blocks(together, f, &t, &at);
        _Pragma("GCC unroll 1") for (; left > 0; left--) gather_held_blocks(1, f, &t, &at);
        if (head + blocks * g.repeats < p.n)
            gather_held_blocks(1, f, &t, &(cursor){src + last * p.src_step, dst + last * p.dst_step, 0, 0, ahead});
    }
}

/* Writes `count` blocks a vector at a time, so that they share the reading of each vector's tables. */
INLINE void gather_batch(gather_form f, const rs_gather *g, const cursor start, int64_t count) {
    /* Narrow loads usually share a cache line, so one prefetch serves them. Loads of a whole line each need their
     * own. */
    const int lines = SHUFFLE_SPAN < CACHE_LINE ? 1 : f.loads;
    for (int64_t v = 0; v < g->vectors; v++) {
        held_tables t;
        hold_tables(f.loads, g, v, &t, 0);
        cursor at = start;
        at.dst += rs_min(v * VEC, g->last);
        int64_t left = count;
        _Pragma("GCC unroll 1") do {
            EACH(k, lines) prefetch_read(at.src, t.offset[0][k] + at.ahead.loads, 1);
            prefetch_write(at.dst, at.ahead.stores, VEC);
            v_store(at.dst, gather_vector(f.loads, f.loading, at.src, t.offset[0], t.selector[0]));
            advance(&at);
        }
        while (--left);
    }
}

/* A last, short block is moved back, and is a batch of its own. */
INLINE void gather_batched_rows(gather_form f, const rs_loop2d p, const rs_gather g, rs_prefetch_distance ahead) {
    enum { BATCH = 8 }; /* blocks; twice as many are no faster */
    const int64_t src_step = g.repeats * p.src_step, dst_step = g.repeats * p.dst_step, whole_blocks = p.n / g.repeats;
    for (int64_t row = 0; row < p.rows; row++) {
        for (int64_t block = 0, count; block * g.repeats < p.n; block += count) {
            const rs_loop2d first = rs_columns_of(rs_rows_of(p, row, 1), rs_min(block * g.repeats, p.n - g.repeats), 1);
            count = rs_clamp(whole_blocks - block, 1, BATCH);
            gather_batch(f, &g, (cursor){first.src, first.dst, src_step, dst_step, ahead}, count);
        }
    }
}

/* Every form that rs_gather_is_held allows, and those that read their tables from memory. */
/* clang-format off */
#define TWO_LOADS(X, held, loading) X(held, 1, loading) X(held, 2, loading)
#define FEW_LOADS(X, held, loading) TWO_LOADS(X, held, loading) X(held, 3, loading) X(held, 4, loading)
#define ANY_BLOCK(X, loading) FEW_LOADS(X, 0, loading) FEW_LOADS(X, 1, loading) TWO_LOADS(X, 3, loading)
#define OWN_FORMS(X) ANY_BLOCK(X, OWN) X(0, 5, OWN) X(0, 6, OWN) X(0, 7, OWN) X(0, 8, OWN)
#if SHUFFLE_REGISTERS > 1
#define FORMS(X) OWN_FORMS(X) X(3, 3, OWN) X(3, 4, OWN) \
    FEW_LOADS(X, 1, SHARED) FEW_LOADS(X, 2, SHARED) FEW_LOADS(X, 3, SHARED) FEW_LOADS(X, 4, SHARED)
#elif SHUFFLE_SPAN < VEC
#define FORMS(X) OWN_FORMS(X) ANY_BLOCK(X, STRAIGHT) ANY_BLOCK(X, CROSSED)
#else
#define FORMS(X) ANY_BLOCK(X, OWN) X(3, 3, OWN) X(3, 4, OWN)
#endif

#define DEFINE_FORM(held, loads, loading) \
    KERNEL void gather_##held##_##loads##_##loading(const rs_loop2d *p, const rs_gather *g, rs_prefetch_distance ahead) { \
        const gather_form f = {held, loads, RS_##loading##_LOADS}; \
        if (held) gather_held_rows(f, *p, *g, ahead); \
        else gather_batched_rows(f, *p, *g, ahead); \
    }
#define LIST_FORM(held, loads, loading) [RS_##loading##_LOADS][held][loads] = gather_##held##_##loads##_##loading,

FORMS(DEFINE_FORM)

typedef void form_kernel(const rs_loop2d *, const rs_gather *, rs_prefetch_distance);
static form_kernel *const gather_kernels[][HELD_VECTORS + 1][RS_MAX_GATHER_LOADS + 1] = {FORMS(LIST_FORM)};
/* clang-format on */

KERNEL void gather_in_place(const rs_loop2d *p, const rs_gather *g) {
    const rs_prefetch_distance ahead = prefetch_distance_of(*p, p->src_step, p->dst_step);
    gather_kernels[g->loading][rs_gather_is_held(g) ? g->vectors : 0][g->loads](p, g, ahead);
}

/* Fills rows from a source that is shorter than one load. It loads from a padded copy, so as not to read past the
 * source. */
INLINE void gather_fill(const rs_loop2d *p, const rs_gather *g) {
    uint8_t copy[2 * SHUFFLE_SPAN] = {0};
    const int64_t together = p->src_pitch == 0 ? p->rows : 1;
    for (int64_t row = 0; row < p->rows; row += together) {
        rs_loop2d part = rs_rows_of(*p, row, together);
        memcpy(copy, part.src + g->low, (size_t)g->extent);
        part.src = copy - g->low;
        gather_in_place(&part, g);
    }
}

/* Runs the faster interior gather in the middle of each row, and the exact one at both ends. */
INLINE void gather_within_rows(const rs_loop2d p, const rs_gather *g) {
    const rs_loop2d first = rs_columns_of(p, 0, g->repeats), last = rs_columns_of(p, p.n - g->repeats, g->repeats);
    const rs_loop2d middle = rs_columns_of(p, g->margin, p.n - 2 * g->margin);
    gather_in_place(&first, g);
    gather_in_place(&middle, g->interior);
    gather_in_place(&last, g);
}

KERNEL void gather(const rs_loop2d *p, const rs_gather *g) {
    assert(p->n >= g->repeats && (g->extent >= SHUFFLE_SPAN || p->src_step == 0));
    if (g->extent < SHUFFLE_SPAN) {
        gather_fill(p, g);
    } else if (!g->interior || p->n < 3 * g->repeats) {
        gather_in_place(p, g);
    } else if (p->rows < 3 || rs_abs(p->src_pitch) < g->margin * rs_abs(p->src_step)) {
        gather_within_rows(*p, g);
    } else {
        /* Only in the first and the last row could the interior gather load from outside the source. */
        const rs_loop2d between = rs_rows_of(*p, 1, p->rows - 2);
        gather_within_rows(rs_rows_of(*p, 0, 1), g);
        gather_in_place(&between, g->interior);
        gather_within_rows(rs_rows_of(*p, p->rows - 1, 1), g);
    }
}
