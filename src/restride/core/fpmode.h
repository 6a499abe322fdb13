/* The default floating-point mode, for the length of a job.
 *
 * Inference runtimes switch on flush-to-zero in the threads that they run on. That would change
 * the bits of subnormal results, and differently on each thread.
 */
#pragma once

#include "types.h"

#if defined(__x86_64__)

typedef uint32_t rs_fpmode;

RS_INLINE void rs_fpmode_set(rs_fpmode mode) { __asm__ volatile("ldmxcsr %0" ::"m"(mode) : "memory"); }

/* The mode, and in the low six bits the flags of past exceptions. */
RS_INLINE rs_fpmode rs_fpmode_with_flags(void) {
    rs_fpmode bits;
    __asm__ volatile("stmxcsr %0" : "=m"(bits)::"memory");
    return bits;
}

RS_INLINE rs_fpmode rs_fpmode_get(void) { return rs_fpmode_with_flags() & ~0x3fu; }

#define RS_FPMODE_DEFAULT 0x1f80u
#define RS_FPMODE_FLUSH_TO_ZERO 0x9fc0u /* see subnormals.h */

/* Converting NaN or too large a float to an integer raises this sticky flag. Some emulators, such as Valgrind, never
 * raise it. */
#define RS_INVALID_FLAG 1u
extern bool rs_invalid_flag_works;

RS_INLINE void rs_clear_invalid_flag(void) {
    const rs_fpmode bits = rs_fpmode_with_flags();
    if (bits & RS_INVALID_FLAG) rs_fpmode_set(bits & ~RS_INVALID_FLAG);
}

/* Whether a conversion may have failed since rs_clear_invalid_flag. */
RS_INLINE bool rs_conversion_failed(void) { return rs_fpmode_with_flags() & RS_INVALID_FLAG || !rs_invalid_flag_works; }

#elif defined(__aarch64__)

typedef uint64_t rs_fpmode;

RS_INLINE void rs_fpmode_set(rs_fpmode mode) { __asm__ volatile("msr fpcr, %0" ::"r"(mode) : "memory"); }

RS_INLINE rs_fpmode rs_fpmode_get(void) {
    rs_fpmode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

#define RS_FPMODE_DEFAULT 0u

#elif defined(__arm__) && defined(__ARM_FP)

typedef uint32_t rs_fpmode;

RS_INLINE void rs_fpmode_set(rs_fpmode mode) { __asm__ volatile("vmsr fpscr, %0" ::"r"(mode) : "memory"); }

/* Bits 22 to 26: the rounding, flush-to-zero, default NaN and half format. */
RS_INLINE rs_fpmode rs_fpmode_get(void) {
    rs_fpmode bits;
    __asm__ volatile("vmrs %0, fpscr" : "=r"(bits));
    return bits & 0x07c00000u;
}

#define RS_FPMODE_DEFAULT 0u

#else /* Standard C reaches the rounding direction only. */

#include <fenv.h>

typedef int rs_fpmode;

RS_INLINE void rs_fpmode_set(rs_fpmode mode) { fesetround(mode); }
RS_INLINE rs_fpmode rs_fpmode_get(void) { return fegetround(); }

#define RS_FPMODE_DEFAULT FE_TONEAREST

#endif

/* Elsewhere, conversions saturate, and subnormal numbers are as quick as any. */
#if !defined(__x86_64__)
#define RS_FPMODE_FLUSH_TO_ZERO RS_FPMODE_DEFAULT
RS_INLINE void rs_clear_invalid_flag(void) {}
RS_INLINE bool rs_conversion_failed(void) { return false; }
#endif

/* Returns the caller's mode, to be handed to rs_fpmode_leave. */
RS_INLINE rs_fpmode rs_fpmode_enter(void) {
    rs_fpmode mode = rs_fpmode_get();
    if (mode != RS_FPMODE_DEFAULT) rs_fpmode_set(RS_FPMODE_DEFAULT);
    return mode;
}

RS_INLINE void rs_fpmode_leave(rs_fpmode mode) {
    if (mode != RS_FPMODE_DEFAULT) rs_fpmode_set(mode);
}
