/* exp, sin and cos, to about 1e-11 in float64. The C library's would give other bits on other systems. */
#pragma once

#include "vectors.h"

/* Doubles around this one are whole numbers, so a sum with it is rounded to an integer, which its low bits hold. */
#define RS_ROUNDER 0x1.8p52

RS_INLINE uint64_t rs_double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Below -700 and above 700, it gives its values there, which are 0 and infinity as floats. It has no branch, so that
 * a loop over it can be vectorized. */
RS_INLINE double rs_exp(double x) {
    x = x < -700 ? -700 : x;
    x = x > 700 ? 700 : x;
    /* e^x = 2^k e^r, where |r| <= ln(2) / 2, and e^r is its Taylor series. */
    const double rounded = x * 1.4426950408889634 + RS_ROUNDER, r = x - (rounded - RS_ROUNDER) * 0.6931471805599453;
    const uint64_t bits = (rs_double_bits(rounded) + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    const double r2 = r * r, r4 = r2 * r2;
    const double low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
    const double middle = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
    return (low + r4 * (middle + r4 * (1. / 40320 + r * (1. / 362880)))) * power;
}

/* The same in float32, within about 2e-7, for the weights of a softmax. x is not above 0, and counts as -80 below that.
 */
RS_INLINE rs_floats rs_exp_of_negative(rs_floats x) {
    x = rs_greater_lanes(x, (rs_floats){-80, -80, -80, -80});
    /* e^x = 2^k 2^r, where |r| <= 1/2. The polynomial for 2^r has the least relative error of its degree. */
    const rs_floats t = x * 1.44269504f, rounded = t + 0x1.8p23f, r = t - (rounded - 0x1.8p23f), r2 = r * r;
    const rs_floats high = (0.055507336f + r * 0.009671513f) + r2 * 0.0013264727f;
    const rs_floats series = (1 + r * 0.693147f) + r2 * (0.24022242f + r * high);
    return series * (rs_floats)(((rs_ints)rounded + 127) << 23);
}

RS_INLINE float rs_sigmoid(float logit) { return (float)(1 / (1 + rs_exp(-(double)logit))); }

/* The greatest logit whose sigmoid is not above a probability from 0 to 1. */
static inline float rs_logit_threshold(float probability) {
    if (probability >= 1) return INFINITY;
    /* At these two, the sigmoid rounds to 0 and to 1. */
    for (float fails = -128, passes = 128;;) {
        const float middle = (fails + passes) / 2;
        if (middle == fails || middle == passes) return fails;
        if (rs_sigmoid(middle) > probability) passes = middle;
        else fails = middle;
    }
}

typedef struct {
    double sin, cos;
} rs_direction;

static inline rs_direction rs_sin_cos(double angle) {
    const double right_angle = 1.5707963267948966;
    if (fabs(angle) > 1024) angle = fmod(angle, 4 * right_angle); /* which is exact on every system */
    /* The angle is a whole number of right angles and r, where |r| <= pi / 4. Both series are Taylor's. */
    const double rounded = angle * (1 / right_angle) + RS_ROUNDER, r = angle - (rounded - RS_ROUNDER) * right_angle;
    const double s = r * r;
    const double sine =
        r + r * s * (-1. / 6 + s * (1. / 120 + s * (-1. / 5040 + s * (1. / 362880 - s * (1. / 39916800)))));
    const double cosine =
        1 +
        s * (-1. / 2 + s * (1. / 24 + s * (-1. / 720 + s * (1. / 40320 + s * (-1. / 3628800 + s * (1. / 479001600))))));
    const double sines[] = {sine, cosine, -sine, -cosine};
    const uint64_t quadrant = rs_double_bits(rounded);
    return (rs_direction){sines[quadrant % 4], sines[(quadrant + 1) % 4]};
}
