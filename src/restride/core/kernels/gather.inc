/* rs_kernels.gather: any small repeating pattern of bytes, by table lookup. It serves steps,
 * reversals, dropped, swapped and repeated channels, and fills. plan/gather.c makes the tables. */

/* Up to this many vectors of a block, their tables can stay in registers. */
enum { HELD_VECTORS = 4, HELD_LOADS = 4 };

INLINE vec gather_vector(int loads, const uint8_t *src, const int64_t *offset, const vec *selector) {
    vec in[RS_MAX_GATHER_LOADS];
    EACH(k, loads) in[k] = v_load_lanes(src + offset[k * LANES], src + offset[k * LANES + LANES - 1]);
    return v_pick(loads, in, selector);
}

/* A block's tables, copied to where stores cannot alias them. */
typedef struct {
    int64_t offset[HELD_VECTORS][HELD_LOADS * LANES];
    vec selector[HELD_VECTORS][HELD_LOADS];
} held_tables;

/* `held` is the number of vectors in a block, or 0 to read that and the tables from `g`. */
INLINE void gather_block(int held, int loads, bool shared, const rs_gather *g, const held_tables *t, uint8_t *dst,
                         const uint8_t *src) {
    if (shared) {
        /* Only the last load may have been moved back, to stay inside the block's source. */
        vec in[HELD_LOADS];
        EACH(k, loads) {
            const uint8_t *from = src + (k < loads - 1 ? t->offset[0][0] + k * RS_LANE : t->offset[0][k * LANES]);
            in[k] = v_load_lanes(from, from);
        }
        EACH(v, held) v_store(dst + v * VEC, v_pick(loads, in, t->selector[v]));
    } else if (held) {
        vec out[HELD_VECTORS];
        EACH(v, held) out[v] = gather_vector(loads, src, t->offset[v], t->selector[v]);
        EACH(v, held) v_store(dst + v * VEC, out[v]);
    } else {
        for (int v = 0; v < g->vectors; v++) {
            vec selector[RS_MAX_GATHER_LOADS];
            v_selectors(loads, g, v, selector);
            v_store(dst + rs_min(v * VEC, g->last), gather_vector(loads, src, g->offset + v * loads * LANES, selector));
        }
    }
}

/* The turn, within the first block, from which stores are aligned; else a whole block. */
INLINE int64_t aligned_turn(const uint8_t *dst, int64_t step, int64_t turns) {
    for (int64_t i = turns; i > 0; i--)
        if (to_boundary(dst + i * step) == 0) return i;
    return turns;
}

INLINE void gather_rows(int held, int loads, bool shared, const rs_patch p, const rs_gather g) {
    held_tables t;
    EACH(v, held) {
        EACH(k, loads * LANES) t.offset[v][k] = g.offset[v * loads * LANES + k];
        v_selectors(loads, &g, v, t.selector[v]);
    }
    const int64_t src_step = g.turns * p.src_step, dst_step = g.turns * p.dst_step;
    const bool realign = LANES > 1 && held && p.n >= 16 * g.turns;
    int64_t head = 0, blocks = p.n / g.turns, head_for = -1;
    for (int64_t row = 0; row < p.rows; row++) {
        const uint8_t *src = p.src + row * p.src_pitch;
        uint8_t *dst = p.dst + row * p.dst_pitch;
        if (realign) {
            if (to_boundary(dst) != head_for) {
                head_for = to_boundary(dst);
                head = aligned_turn(dst, p.dst_step, g.turns);
                blocks = (p.n - head) / g.turns;
            }
            gather_block(held, loads, shared, &g, &t, dst, src);
        }
        const uint8_t *from = src + head * p.src_step;
        uint8_t *to = dst + head * p.dst_step;
        int64_t left = blocks;
        for (; held && left >= 2; left -= 2, from += 2 * src_step, to += 2 * dst_step) {
            gather_block(held, loads, shared, &g, &t, to, from);
            gather_block(held, loads, shared, &g, &t, to + dst_step, from + src_step);
        }
        for (; left > 0; left--, from += src_step, to += dst_step) gather_block(held, loads, shared, &g, &t, to, from);
        if (head + blocks * g.turns < p.n)
            gather_block(held, loads, shared, &g, &t, dst + (p.n - g.turns) * p.dst_step,
                         src + (p.n - g.turns) * p.src_step);
    }
}

#define GATHER_CASE(held, loads, shared) \
    case (held) * 16 + (loads): gather_rows(held, loads, shared, *p, *g); return;
#define GATHER_CASES(held, shared) \
    GATHER_CASE(held, 1, shared) GATHER_CASE(held, 2, shared) GATHER_CASE(held, 3, shared) GATHER_CASE(held, 4, shared)

KERNEL void gather_in_place(const rs_patch *p, const rs_gather *g) {
    const bool whole = g->last == (g->vectors - 1) * VEC;
    const int shape = g->vectors * 16 + g->loads;
    if (WINDOW > 1 && g->shared) {
        switch (shape) { GATHER_CASES(1, true) GATHER_CASES(2, true) GATHER_CASES(3, true) GATHER_CASES(4, true) }
    }
    if (whole) {
        switch (shape) { GATHER_CASES(1, false) GATHER_CASES(3, false) }
    }
    switch (g->loads) {
        GATHER_CASES(0, false)
        GATHER_CASE(0, 5, false) GATHER_CASE(0, 6, false) GATHER_CASE(0, 7, false) GATHER_CASE(0, 8, false)
    }
}

KERNEL void gather(const rs_patch *p, const rs_gather *g) {
    if (g->span >= RS_LANE) {
        gather_in_place(p, g);
        return;
    }
    /* A fill, from less than one load's worth of source: load from a copy of it. */
    uint8_t copy[2 * RS_LANE] = {0};
    const int64_t together = p->src_pitch == 0 ? p->rows : 1;
    for (int64_t row = 0; row < p->rows; row += together) {
        rs_patch part = rows_of(*p, row, together);
        memcpy(copy, part.src + g->low, (size_t)g->span);
        part.src = copy - g->low;
        gather_in_place(&part, g);
    }
}
