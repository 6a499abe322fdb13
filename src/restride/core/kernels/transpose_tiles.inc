/* rs_kernels.transpose, which cuts its loops into tiles that suit the caches. */

/* With fewer rows than a square has, each load runs on into the source of the next columns. The last columns would read
 * past the source, so they are copied one element at a time. */
INLINE void transpose_few_rows(rs_loop2d p) {
    int64_t unsafe = rs_ceil_div(RS_BLOCK128 - p.rows * p.itemsize, rs_abs(p.src_step));
    if ((p.n - unsafe) * p.itemsize < VEC) unsafe = p.n;
    const rs_loop2d edge = rs_columns_of(p, p.src_step > 0 ? p.n - unsafe : 0, unsafe);
    const rs_loop2d rest = rs_columns_of(p, p.src_step > 0 ? 0 : unsafe, p.n - unsafe);
    if (rest.n && 2 * p.rows * p.itemsize <= RS_BLOCK128) transpose_half_square(&rest);
    else if (rest.n) transpose_most_of_square(&rest);
    elements(&edge);
}

/* Whether `count` cache lines that lie `step` apart map to the same set of the L1 cache and evict each other. */
INLINE bool conflict_in_cache(int64_t step, int64_t count) {
    enum { WAY_BYTES = 4096, WAYS = 8, NEAR = 12 };
    for (int64_t k = 1; k * WAYS <= count; k *= 2)
        if (rs_abs(step) >= WAY_BYTES / WAYS / 2 && (uint64_t)(k * step + NEAR) % WAY_BYTES <= 2 * NEAR) return true;
    return false;
}

/* A loop that is cut into tiles. All but the first and the last have `size` iterations, which is a power of two. */
typedef struct {
    int64_t n, size, least, phase;
} cutting;

/* If all rows of a side have the same alignment, the cuts fall on its cache lines. */
INLINE cutting cut_on_lines(int shift, int64_t n, int64_t size, int64_t least, const uint8_t *start, int64_t pitch) {
    const bool worthwhile = pitch % CACHE_LINE == 0 && n << shift >= 4 * CACHE_LINE;
    return (cutting){n, size, least, worthwhile ? (int64_t)((uintptr_t)start % CACHE_LINE) >> shift : 0};
}

INLINE int64_t tile_end(cutting cut, int64_t i) {
    return rs_min(cut.n, ((i + cut.phase) | (cut.size - 1)) + 1 - cut.phase);
}

/* A tile that is too short overlaps its neighbour. */
INLINE int64_t tile_start(cutting cut, int64_t i) { return rs_min(i, cut.n - cut.least); }
INLINE int64_t tile_length(cutting cut, int64_t i) { return rs_max(tile_end(cut, i) - i, cut.least); }

enum { BUFFERED_LINES = 128 };

/* How to cut the loops into tiles, and in what order to visit them. */
typedef struct {
    /* Every kernel but transpose_short needs tiles at least a cache line wide. NULL stands for transpose_ahead. */
    rs_move_kernel *kernel;
    int64_t horizontal, vertical; /* a tile's bytes along a row of the destination, and along one of the source */
    bool vertical_first;          /* tiles follow each other along the source's rows */
    bool buffered;                /* a tile's source is first copied to a buffer, where its lines do not conflict */
} tiling;

/* A smaller transpose is often in the L2 cache, where prefetching would add half to its time. And many rows of wide
 * elements that lie whole pages apart would evict each other from that cache. */
INLINE bool should_prefetch(const rs_loop2d p) {
    enum { LEAST_TILES = 12, PAGE = 4096, MANY_ROWS = 64 };
    if (p.itemsize > rs_cpu_tuning.widest_prefetched || rs_min(p.n, p.rows) * p.itemsize < CACHE_LINE) return false;
    if (p.itemsize > 2 && p.rows > MANY_ROWS && p.dst_pitch % PAGE == 0) return false;
    return p.n * p.rows * p.itemsize >= LEAST_TILES * rs_cpu_tuning.tile_bytes;
}

/* Tiles are short along the longer side, and take as much of the shorter side as fits. If that is all of it, each tile
 * is one run of memory in one operand. Runs of half and of twice this length were no better, over 23 shapes. */
INLINE tiling tiling_ahead(const rs_loop2d p) {
    const int64_t run = (p.itemsize > 2 ? 8 : 4) * CACHE_LINE;
    const int64_t fitting = rs_cpu_tuning.tile_bytes / run * p.itemsize; /* bytes along the shorter side */
    /* A shorter side of up to twice that is not cut. A tile of twice that length again holds it whole, whatever its
     * alignment. */
    const bool kept_whole = rs_min(p.n, p.rows) * p.itemsize <= 2 * fitting;
    const int64_t cut = kept_whole ? 4 * fitting : fitting;
    return p.n > p.rows ? (tiling){.horizontal = run, .vertical = cut} : (tiling){.horizontal = cut, .vertical = run};
}

/* The side whose rows lie further apart is best read or written a few rows at a time, in runs of several cache lines.
 * On a side whose rows conflict in the cache, each line must be used whole and at once. The sizes are the best of a
 * search over shapes from 32 x 16384 to 1024 x 512, with warm caches and cold. */
INLINE tiling choose_tiling(const rs_loop2d p) {
    enum { RUN = 4 * CACHE_LINE };
    const int64_t line = CACHE_LINE / p.itemsize, buffered_row = BUFFERED_LINES * p.itemsize;
    const bool src_conflicts = conflict_in_cache(p.src_step, rs_min(p.n, line));
    const bool dst_conflicts =
        conflict_in_cache(p.dst_pitch, rs_min(p.rows, src_conflicts && p.itemsize > 2 ? 2 * line : 64));
    if (should_prefetch(p) && (rs_cpu_tuning.prefetches_conflicting_rows || !(src_conflicts || dst_conflicts)))
        return tiling_ahead(p);
    const tiling whole_lines = {transpose_source_tile, RUN / 2, 8 * RUN, .vertical_first = true};
    if (src_conflicts && (p.itemsize == 8 || (p.itemsize == 4 && dst_conflicts))) return whole_lines;
    if (src_conflicts && dst_conflicts) return (tiling){transpose_tile, buffered_row, CACHE_LINE, .buffered = true};
    /* The next tiling comes back to each source line several times, which is too slow once half of them conflict. */
    if (dst_conflicts && p.itemsize > 1 && conflict_in_cache(p.src_step, rs_min(p.n, BUFFERED_LINES / 2)))
        return whole_lines;
    if (dst_conflicts) return (tiling){transpose_tile, buffered_row, CACHE_LINE, .vertical_first = true};
    if (src_conflicts && p.itemsize == 1) return (tiling){transpose_narrow_tile, CACHE_LINE, RUN / 2, .buffered = true};
    if (src_conflicts) return (tiling){transpose_short, 2 * RUN, RUN, .vertical_first = false};
    if (p.rows <= 2 * line) return (tiling){transpose_tile, 2 * RUN, 2 * CACHE_LINE, .vertical_first = false};
    if (p.itemsize > 1 && p.rows >= p.n)
        return (tiling){transpose_source_tile, 2 * RUN, 16 * RUN, .vertical_first = false};
    return (tiling){transpose_narrow_tile, CACHE_LINE, 4 * RUN, .vertical_first = false};
}

KERNEL void transpose_buffered(rs_move_kernel *kernel, rs_loop2d tile, int64_t pitch) {
    _Alignas(CACHE_LINE) uint8_t buffer[BUFFERED_LINES * CACHE_LINE];
    assert(tile.n * pitch <= (int64_t)sizeof buffer && tile.rows * tile.itemsize <= pitch);
    elements(
        &(rs_loop2d){tile.src, buffer, tile.n, tile.src_step, pitch, .rows = 1, .itemsize = tile.rows * tile.itemsize});
    tile.src = buffer;
    tile.src_step = pitch;
    kernel(&tile);
}

/* Where a tile starts. */
typedef struct {
    int64_t i, row;
} corner;

INLINE corner corner_after(corner at, cutting horizontal, cutting vertical, bool vertical_first) {
    const corner right = {tile_end(horizontal, at.i), at.row}, below = {at.i, tile_end(vertical, at.row)};
    if (vertical_first) return below.row < vertical.n ? below : (corner){right.i, 0};
    return right.i < horizontal.n ? right : (corner){0, below.row};
}

INLINE rs_loop2d tile_at(rs_loop2d p, corner at, cutting horizontal, cutting vertical) {
    p = rs_columns_of(p, tile_start(horizontal, at.i), tile_length(horizontal, at.i));
    return rs_rows_of(p, tile_start(vertical, at.row), tile_length(vertical, at.row));
}

KERNEL void transpose_tiles(const rs_loop2d *loops) {
    const rs_loop2d p = *loops;
    const tiling t = choose_tiling(p);
    const int shift = __builtin_ctz((unsigned)p.itemsize);
    const cutting horizontal = cut_on_lines(shift, p.n, t.horizontal >> shift, VEC >> shift, p.dst, p.dst_pitch);
    const cutting vertical = cut_on_lines(shift, p.rows, t.vertical >> shift, RS_BLOCK128 >> shift, p.src, p.src_step);
    corner at = {0, 0};
    rs_loop2d next = tile_at(p, at, horizontal, vertical);
    for (bool last = false; !last;) {
        const rs_loop2d tile = next;
        at = corner_after(at, horizontal, vertical, t.vertical_first);
        last = at.i == p.n || at.row == p.rows;
        if (!last) next = tile_at(p, at, horizontal, vertical);
        rs_move_kernel *kernel =
            tile.n << shift >= CACHE_LINE || t.kernel == transpose_short ? t.kernel : transpose_tile;
        if (t.buffered) transpose_buffered(kernel, tile, t.vertical);
        else if (kernel) kernel(&tile);
        else transpose_ahead(&tile, &next);
    }
}

KERNEL void transpose(const rs_loop2d *p) {
    assert(swaps_loops(p) && p->n >= VEC / p->itemsize);
    assert(p->rows >= RS_BLOCK128 / p->itemsize || p->src_step != 0);
    if (p->rows * p->itemsize < RS_BLOCK128) transpose_few_rows(*p);
    else if (p->rows * p->itemsize == RS_BLOCK128) transpose_tile(p);
    else transpose_tiles(p);
}
