#include "tuning.h"

#include "system.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

/* A prefetch distance is memory's latency times the rate of a stream: about 100 ns at 20 bytes a nanosecond. A loop has
 * more streams of stores than of loads, and each is that much slower. Measured on Skylake and Ice Lake servers. */
#define INTEL_CORES {2048, 1024, 32 << 10, 8, true, false}

/* ARM's large cores, whose L1 caches have only two or four ways, and so suffer more from conflicts. Not measured. */
#define LARGE_CORES {2048, 1024, 32 << 10, 8, false, false}

/* AMD's own prefetchers follow more streams, and the L3 cache is near, so longer distances gain nothing. Prefetching a
 * transpose's next tile costs more when warm than it gains when cold: a fifth for wide elements, and up to three times
 * the time if rows conflict in the cache. Measured on Zen 3. On Zen 5, prefetches into the L2 cache alone gain little:
 * with those into the L1 cache, cold resizes are a sixth faster, and cold warps a quarter. */
#define AMD_CORES {1024, 512, 32 << 10, 2, false, true}

/* In-order cores stream a quarter as fast, and have as little as 128 kB of L2 cache. Not measured. */
#define SMALL_CORES {512, 256, 16 << 10, 8, false, false}

rs_tuning rs_cpu_tuning = LARGE_CORES;

/* This describes the core that calls it. On a CPU with large and small cores, either tuning does for both. */
static bool runs_in_order(void) {
    enum { ARM_LIMITED = 0x41 };
    static const unsigned parts[] = {0xd03, 0xd04, 0xd05, 0xd46, 0xd80}; /* Cortex-A53, A35, A55, A510 and A520 */
    const uint64_t id = rs_arm_core_id();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (id >> 24 == ARM_LIMITED && (id >> 4 & 0xfff) == parts[i]) return true;
    return false;
}

__attribute__((constructor)) static void tune(void) {
    if (runs_in_order()) rs_cpu_tuning = (rs_tuning)SMALL_CORES;
#if defined(__x86_64__)
    unsigned leaves, vendor, c, d;
    __cpuid(0, leaves, vendor, c, d);
    rs_cpu_tuning = vendor == signature_INTEL_ebx ? (rs_tuning)INTEL_CORES : (rs_tuning)AMD_CORES;
#endif
}
