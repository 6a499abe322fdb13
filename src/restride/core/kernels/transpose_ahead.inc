/* Transposes that are too large for the L2 cache. Each side of a tile is many short runs of memory, more than a
 * processor's own prefetcher follows. So while one tile is transposed, both sides of the next are prefetched, a few
 * cache lines with each block, in the order of memory. */

/* An iterator over the cache lines of runs that lie `pitch` apart. */
typedef struct {
    uintptr_t next, end;
    int64_t bytes, pitch;
} line_walk;

/* A run that does not start on a cache line touches one more line. */
INLINE line_walk walk_of(const uint8_t *start, int64_t bytes, int64_t pitch) {
    if (pitch == bytes) return (line_walk){(uintptr_t)start, UINTPTR_MAX, 0, 0};
    const uintptr_t first = (uintptr_t)start + CACHE_LINE - 1;
    return (line_walk){first, first + (uintptr_t)bytes, bytes, pitch};
}

INLINE void prefetch_next(line_walk *w, int lines) {
    EACH(k, lines) prefetch_later((const void *)w->next, k * CACHE_LINE);
    w->next += (uintptr_t)lines * CACHE_LINE;
    if (w->next < w->end) return;
    w->end += (uintptr_t)w->pitch;
    w->next = w->end - (uintptr_t)w->bytes;
}

/* Needs n of at least a cache line, and at least a square's rows. */
INLINE void transpose_prefetching(int itemsize, const rs_loop2d p, const rs_loop2d *next) {
    enum { LINES_AT_ONCE = 2 };
    const int side = RS_BLOCK128 / itemsize, vectors = block_vectors(itemsize), line = CACHE_LINE / itemsize;
    const int lines_of_block = side * vectors * VEC / CACHE_LINE;
    line_walk src = walk_of(next->src, next->rows * itemsize, next->src_step);
    line_walk dst = walk_of(next->dst, next->n * itemsize, next->dst_pitch);
    for (int64_t first_row = 0; first_row < p.rows; first_row += line) {
        const int64_t end = rs_min(first_row + line, p.rows);
        OVERLAPPING_STEPS(i, p.n, vectors * VEC / itemsize) {
            _Pragma("GCC unroll 1") for (int64_t next_row = first_row; next_row < end; next_row += side) {
                const int64_t row = rs_min(next_row, p.rows - side);
                EACH(k, lines_of_block / LINES_AT_ONCE) {
                    prefetch_next(&src, LINES_AT_ONCE);
                    if (RS_PREFETCHES_STORES) prefetch_next(&dst, LINES_AT_ONCE);
                }
                transpose_block(itemsize, vectors, side, side, p.dst + row * p.dst_pitch + i * itemsize, p.dst_pitch,
                                p.src + row * itemsize + i * p.src_step, p.src_step);
            }
        }
    }
}

/* clang-format off */
#define PREFETCHING(itemsize) \
    KERNEL void transpose_prefetching_##itemsize(const rs_loop2d *p, const rs_loop2d *next) { transpose_prefetching(itemsize, *p, next); }
PREFETCHING(1) PREFETCHING(2) PREFETCHING(4) PREFETCHING(8)

static void transpose_ahead(const rs_loop2d *p, const rs_loop2d *next) {
    (p->itemsize == 1 ? transpose_prefetching_1 : p->itemsize == 2 ? transpose_prefetching_2 :
     p->itemsize == 4 ? transpose_prefetching_4 : transpose_prefetching_8)(p, next);
}
/* clang-format on */
