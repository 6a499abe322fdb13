/* Which kernel tables this CPU can run. */
#include "../kernels/kernels.h"
#include "../system.h"

#if defined(__x86_64__)
#include <cpuid.h>

#include "../fpmode.h"

bool rs_invalid_flag_works; /* see rs_conversion_failed */

__attribute__((constructor)) static void try_flag(void) {
    const unsigned before = rs_fpmode_with_flags();
    int whole;
    rs_fpmode_set(RS_FPMODE_DEFAULT);
    __asm__ volatile("cvtss2si %1, %0" : "=r"(whole) : "x"(0x1p40f));
    rs_invalid_flag_works = rs_fpmode_with_flags() & RS_INVALID_FLAG;
    rs_fpmode_set(before);
}

/* Gives the registers that the operating system saves for a thread. It needs OSXSAVE. */
static unsigned saved_registers(void) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

/* Asks the CPU itself: __builtin_cpu_supports wrongly says no when the build is by zig. */
static bool has_avx2(void) {
    const unsigned wanted = bit_AVX | bit_FMA | bit_F16C | bit_OSXSAVE, ymm_saved = 6;
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & wanted) != wanted) return false;
    if ((saved_registers() & ymm_saved) != ymm_saved) return false;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
}

/* This needs VBMI's byte permutes and VNNI, as on Ice Lake and Zen 4. Earlier CPUs slow down for wide vectors. */
static bool has_avx512(void) {
    const unsigned wanted_b = bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL;
    const unsigned wanted_c = bit_AVX512VBMI | bit_AVX512VNNI, zmm_saved = 0xe0;
    unsigned a, b, c, d;
#if defined(RS_SIMDE)
    return has_avx2();
#endif
    if (!has_avx2() || (saved_registers() & zmm_saved) != zmm_saved) return false;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & wanted_b) == wanted_b && (c & wanted_c) == wanted_c;
}
#endif

const rs_kernels *rs_supported_kernels(int rank) {
#if defined(__x86_64__)
    if (has_avx512() && rank-- == 0) return &rs_avx512_kernels;
    if (has_avx2() && rank-- == 0) return &rs_avx2_kernels;
#elif defined(__AARCH64EL__)
    if (rank-- == 0) return rs_has_dot_products() ? &rs_neon_dot_kernels : &rs_neon_kernels;
    if (rs_has_dot_products() && rank-- == 0) return &rs_neon_nodot_kernels;
#endif
    return rank == 0 ? &rs_scalar_kernels : NULL;
}
