/* What kernels should know of a CPU's memory. No result depends on it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t loads_ahead;       /* the prefetch distance for loads, in bytes */
    int64_t stores_ahead;      /* the same for stores, if RS_PREFETCHES_STORES */
    int64_t tile_bytes;        /* of a transpose's tile; two on each side should leave most of the L2 cache free */
    int64_t widest_prefetched; /* bytes in the widest element whose transposes prefetch their next tile */
    bool prefetches_conflicting_rows; /* whether they do so even if rows conflict in the L1 cache */
    bool prefetches_only_to_l1;       /* even lines that are needed much later */
} rs_tuning;

/* On x86 a store first reads its line, and one that misses holds up all behind it. ARM's cores write whole lines
 * without reading them, and a prefetch would bring that read back. */
#if defined(__x86_64__)
enum { RS_PREFETCHES_STORES = 1 };
#else
enum { RS_PREFETCHES_STORES = 0 };
#endif

/* Set when the library is loaded. A kernel copies the distances first, so that its own stores cannot alias them. */
extern rs_tuning rs_cpu_tuning;

/* The AVX2 kernels ignore this setting: a branch at each prefetch costs their short vectors up to a tenth, and the CPUs
 * that are known to gain all have AVX-512. */
static inline bool rs_prefetches_only_to_l1(void) {
#if defined(__x86_64__) && !defined(RS_AVX2_KERNELS)
    return rs_cpu_tuning.prefetches_only_to_l1;
#else
    return false;
#endif
}
