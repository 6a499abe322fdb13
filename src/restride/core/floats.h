/* Small operations on floats, and conversions between their formats: binary16 and bfloat16 in portable C, and float32
 * whatever the caller's mode. */
#pragma once

#include <math.h>

#include "types.h"

RS_INLINE uint32_t rs_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

RS_INLINE float rs_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Unlike fminf and fmaxf, these need no library call on x86. They give `b` if either is NaN. */
RS_INLINE float rs_lesser(float a, float b) { return a < b ? a : b; }
RS_INLINE float rs_greater(float a, float b) { return a > b ? a : b; }

/* Widens a float exactly. A cast would give 0 for a subnormal if the thread treats those as zero. */
RS_INLINE double rs_widen(float value) {
    const uint32_t bits = rs_float_bits(value), magnitude = bits & 0x7fffffffu;
    if (magnitude >= rs_float_bits(0x1p-126f)) return value;
    const double tiny = fabs((double)(int32_t)magnitude * 0x1p-149);
    return bits >> 31 ? -tiny : tiny;
}

/* Rounds to the nearest integer, ties to even, for |value| < 2^22. It works because floats near this sum are
 * consecutive whole numbers. Unlike a cast, it is defined for any value, such as those that lie past the end of a
 * row. */
RS_INLINE int32_t rs_round_small(float value) {
    return (int32_t)(rs_float_bits(value + 0x1.8p23f) - rs_float_bits(0x1.8p23f));
}

/* The exponent biases differ by 127 - 15, and the mantissas by 13 bits. */
#define RS_HALF_REBIAS (112u << 23)

RS_INLINE float rs_half_to_float(uint16_t half) {
    uint32_t magnitude = half & 0x7fffu;
    uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00u ? 2 : 1) * RS_HALF_REBIAS;
    uint32_t subnormal = rs_float_bits((float)(int32_t)magnitude * 0x1p-24f);
    return rs_bits_float((magnitude < 0x400u ? subnormal : normal) | (half & 0x8000u) << 16);
}

/* Rounds to nearest, ties to even. */
RS_INLINE uint16_t rs_float_to_half(float value) {
    uint32_t bits = rs_float_bits(value), magnitude = bits & 0x7fffffffu;
    uint32_t normal = (magnitude - RS_HALF_REBIAS + 0xfffu + (magnitude >> 13 & 1)) >> 13;
    /* Floats in [0.5, 1) are 2^-24 apart, as subnormal halves are, so this sum does the rounding. */
    uint32_t subnormal = rs_float_bits(fabsf(value) + 0.5f) - rs_float_bits(0.5f);
    uint32_t half = magnitude > rs_float_bits(INFINITY)    ? 0x7e00u
                    : magnitude >= rs_float_bits(65536.0f) ? 0x7c00u
                    : magnitude >= rs_float_bits(0x1p-14f) ? normal
                                                           : subnormal;
    return (uint16_t)(half | (bits >> 16 & 0x8000u));
}

/* A bfloat16 is the high half of a float32. */
RS_INLINE float rs_bfloat_to_float(uint16_t bits) { return rs_bits_float((uint32_t)bits << 16); }

/* Rounds to nearest, ties to even. */
RS_INLINE uint16_t rs_float_to_bfloat(float value) {
    const uint32_t bits = rs_float_bits(value);
    return (uint16_t)(value != value ? bits >> 16 | 0x40u : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16);
}
