/* rs_kernels.transpose: cuts a patch into tiles that suit the caches. */

/* Fewer rows than a square has, so loads run on into the next columns' source. */
INLINE void transpose_few_rows(rs_patch p) {
    int64_t unsafe = rs_ceil_div(RS_LANE - p.rows * p.itemsize, rs_abs(p.src_step));
    if ((p.n - unsafe) * p.itemsize < VEC) unsafe = p.n;
    const rs_patch edge = columns_of(p, p.src_step > 0 ? p.n - unsafe : 0, unsafe);
    const rs_patch rest = columns_of(p, p.src_step > 0 ? 0 : unsafe, p.n - unsafe);
    if (rest.n && 2 * p.rows * p.itemsize <= RS_LANE) transpose_half_square(&rest);
    else if (rest.n) transpose_most_of_square(&rest);
    elements(&edge);
}

/* Whether `count` lines that lie `step` apart crowd into one set of the L1 cache and evict each other. */
INLINE bool crowded(int64_t step, int64_t count) {
    enum { WAY_BYTES = 4096, WAYS = 8, NEAR = 12 };
    for (int64_t k = 1; k * WAYS <= count; k *= 2)
        if (rs_abs(step) >= WAY_BYTES / WAYS / 2 && (uint64_t)(k * step + NEAR) % WAY_BYTES <= 2 * NEAR) return true;
    return false;
}

/* A loop cut into pieces of a power of two of turns, but for the first and the last. */
typedef struct {
    int64_t n, size, least, phase;
} pieces;

/* If all of a side's rows start alike, the cuts fall on its cache lines. */
INLINE pieces cut_on_lines(int shift, int64_t n, int64_t size, int64_t least, const uint8_t *start, int64_t pitch) {
    const bool worthwhile = pitch % CACHE_LINE == 0 && n << shift >= 4 * CACHE_LINE;
    return (pieces){n, size, least, worthwhile ? (int64_t)((uintptr_t)start % CACHE_LINE) >> shift : 0};
}

INLINE int64_t piece_end(pieces cut, int64_t i) {
    return rs_min(cut.n, ((i + cut.phase) | (cut.size - 1)) + 1 - cut.phase);
}

/* A piece that is too short overlaps its neighbour. */
INLINE int64_t piece_start(pieces cut, int64_t i) { return rs_min(i, cut.n - cut.least); }
INLINE int64_t piece_length(pieces cut, int64_t i) { return rs_max(piece_end(cut, i) - i, cut.least); }

enum { STAGED_LINES = 128 };

/* Tiles are a cache line wide on one side, and long on the other. As a rule the destination is the
 * narrow side, so that both are visited almost in order. A crowded side must have each of its lines
 * used whole and at once, which for the source means copying them to where they do not collide. */
KERNEL void transpose_tiles(const rs_patch *patch) {
    const rs_patch p = *patch;
    const int shift = __builtin_ctz((unsigned)p.itemsize);
    const int64_t line = CACHE_LINE >> shift;
    const bool long_rows = crowded(p.dst_pitch, rs_min(p.rows, 64));
    const bool staged = (p.itemsize < 4 || long_rows) && crowded(p.src_step, rs_min(p.n, line));
    const bool rows_first = long_rows && !staged;
    const pieces across = cut_on_lines(shift, p.n, long_rows ? STAGED_LINES : line, VEC >> shift, p.dst, p.dst_pitch);
    const pieces down = cut_on_lines(shift, p.rows, staged || long_rows ? line : 16 * line, RS_LANE >> shift, p.src,
                                     staged || long_rows ? p.src_step : 1);
    _Alignas(CACHE_LINE) uint8_t stage[STAGED_LINES * CACHE_LINE];
    for (int64_t i = 0, row = 0; i < p.n && row < p.rows;) {
        rs_patch tile = columns_of(p, piece_start(across, i), piece_length(across, i));
        tile = rows_of(tile, piece_start(down, row), piece_length(down, row));
        if (staged) {
            elements(&(rs_patch){tile.src, stage, tile.n, p.src_step, CACHE_LINE, .rows = 1,
                                 .itemsize = tile.rows << shift});
            tile.src = stage;
            tile.src_step = CACHE_LINE;
        }
        if (tile.n == line) transpose_narrow_tile(&tile);
        else transpose_tile(&tile);
        if (rows_first) {
            row = piece_end(down, row);
            if (row < p.rows) continue;
            row = 0;
            i = piece_end(across, i);
        } else {
            i = piece_end(across, i);
            if (i < p.n) continue;
            i = 0;
            row = piece_end(down, row);
        }
    }
}

KERNEL void transpose(const rs_patch *p) {
    assert(swaps_loops(p) && p->n >= VEC / p->itemsize);
    assert(p->rows >= RS_LANE / p->itemsize || p->src_step != 0);
    if (p->rows * p->itemsize < RS_LANE) transpose_few_rows(*p);
    else if (p->rows * p->itemsize == RS_LANE) transpose_tile(p);
    else transpose_tiles(p);
}
