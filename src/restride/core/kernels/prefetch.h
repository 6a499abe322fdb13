/* Software prefetching. A processor's own prefetcher starts anew with each page and each row, follows few streams at
 * once, and does not run far enough ahead of a cold one. A prefetch never faults, wherever it points. */
#pragma once

#include "../tuning.h"
#include "kernels.h"

RS_INLINE const void *rs_beyond(const void *p, int64_t ahead) {
    return (const void *)((uintptr_t)p + (uintptr_t)ahead);
}

/* Prefetches for a loop that reads `bytes` at p in each iteration. `bytes` must be a compile-time constant. */
RS_INLINE void prefetch_read(const void *p, int64_t ahead, int bytes) {
    _Pragma("GCC unroll 16") for (int i = 0; i < bytes; i += RS_CACHE_LINE) __builtin_prefetch(rs_beyond(p, ahead + i));
}

RS_INLINE void prefetch_write(const void *p, int64_t ahead, int bytes) {
    if (RS_PREFETCHES_STORES) prefetch_read(p, ahead, bytes);
}

/* Prefetches a line that is needed much later. That would waste room in the L1 cache, so most CPUs are asked to bring
 * it only into the L2 cache. */
RS_INLINE void prefetch_later(const void *p, int64_t ahead) {
    if (rs_prefetches_only_to_l1()) __builtin_prefetch(rs_beyond(p, ahead));
    else __builtin_prefetch(rs_beyond(p, ahead), 0, 2);
}

/* Gives the offset of what a loop over rows reaches about `distance` bytes later. If short rows have gaps between them,
 * that is the same column of a later row. `row_bytes` is negative for a row that is read backwards. */
RS_INLINE int64_t ahead_in_rows(int64_t distance, int64_t row_bytes, int64_t rows, int64_t pitch) {
    enum { LONG_ROW = 4 }; /* in prefetch distances; such a row loses little at its ends */
    if (rows == 1 || pitch == row_bytes || rs_abs(row_bytes) > LONG_ROW * distance || !row_bytes)
        return row_bytes < 0 ? -distance : distance;
    return (int64_t)((uint64_t)pitch * ((uint32_t)(distance - 1) / (uint32_t)rs_abs(row_bytes) + 1));
}

/* Gives both distances for loops whose inner one has these steps. */
RS_INLINE rs_prefetch_distance prefetch_distance_of(rs_loop2d p, int64_t src_step, int64_t dst_step) {
    return (rs_prefetch_distance){ahead_in_rows(rs_cpu_tuning.loads_ahead, p.n * src_step, p.rows, p.src_pitch),
                                  ahead_in_rows(rs_cpu_tuning.stores_ahead, p.n * dst_step, p.rows, p.dst_pitch)};
}
