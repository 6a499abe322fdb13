#include "taps.h"

#include <math.h>

#include "../floats.h"

/* OpenCV rounds twice, so its step is not always from / to. */
static double opencv_step(int64_t from, int64_t to) { return 1 / ((double)to / (double)from); }

static int64_t round_down(double x) {
    const int64_t whole = (int64_t)x;
    return whole - ((double)whole > x);
}

static int64_t clamp(int64_t index, int64_t length) { return rs_clamp(index, 0, length - 1); }

rs_nearest rs_nearest_of(rs_nearest_rule rule, rs_scaling axis) {
    const double ratio = (double)axis.from / (double)axis.to;
    const double step = rule == RS_OPENCV_NEAREST_RULE ? opencv_step(axis.from, axis.to) : ratio;
    return (rs_nearest){rule, axis.from, axis.to, step, 0, step / 2};
}

int64_t rs_nearest_index(rs_nearest *n, int64_t output) {
    if (n->rule == RS_MIDDLE_RULE) return output * (int64_t)n->step + (int64_t)n->step / 2;
    if (n->rule == RS_OPENCV_NEAREST_RULE) return clamp((int64_t)((double)output * n->step), n->from);
    if (output < n->output) {
        n->output = 0;
        n->position = n->step / 2;
    }
    for (; n->output < output; n->output++) n->position += n->step;
    return clamp((int64_t)n->position, n->from);
}

static void find_exact_taps(const rs_scaling *axis, int64_t first, int count, rs_two_taps *taps) {
    const int64_t unit = 2 * axis->to, last = unit * (axis->from - 1);
    for (int i = 0; i < count; i++) {
        const int64_t position = rs_max(0, rs_min((2 * (first + i) + 1) * axis->from - axis->to, last));
        const int32_t index = (int32_t)(position / unit), rest = (int32_t)(position % unit);
        taps->index[0][i] = index;
        taps->index[1][i] = index + (rest > 0);
        taps->weight[0][i] = taps->weight[1][i] = 0;
        taps->t[i] = (float)rest / (float)unit;
    }
}

/* These two functions find the left index and the fraction `t`. */

static void find_centres(double step, int32_t first, int count, rs_two_taps *taps) {
    for (int i = 0; i < count; i++) {
        const float position = (float)(((first + i) + 0.5) * step - 0.5);
        const int32_t index = (int32_t)position - (position < 0); /* The position is above -1. */
        taps->index[0][i] = index;
        taps->t[i] = position - (float)index;
    }
}

static void find_overlaps(double step, double growth, int32_t first, int count, rs_two_taps *taps) {
    for (int i = 0; i < count; i++) {
        const int32_t index = (int32_t)((first + i) * step);
        const float beyond = (float)((first + i + 1) - (index + 1) * growth);
        taps->index[0][i] = index;
        taps->t[i] = beyond > 0 ? beyond - (float)(int32_t)beyond : 0;
    }
}

RS_INLINE int32_t at_most(int32_t index, int32_t last) { return index < 0 ? 0 : index < last ? index : last; }

void rs_find_two_taps(rs_two_tap_rule rule, const rs_scaling *axis, bool columns, int64_t first, int64_t count,
                      rs_two_taps *taps) {
    assert(count <= RS_FEW_OUTPUTS);
    if (rule == RS_EXACTLY) {
        find_exact_taps(axis, first, (int)count, taps);
        return;
    }
    const double step = opencv_step(axis->from, axis->to);
    if (rule != RS_OVERLAPS) find_centres(step, (int32_t)first, (int)count, taps);
    else find_overlaps(step, (double)axis->to / (double)axis->from, (int32_t)first, (int)count, taps);
    const int32_t last = (int32_t)axis->from - 1;
    const bool coarse = columns && rule == RS_COARSE_CENTRES;
    /* A column keeps its second weight only between two pixels, but a row always keeps it. */
    const int32_t lowest = columns ? 0 : INT32_MIN, highest = columns ? last - 1 : INT32_MAX;
    for (int i = 0; i < count; i++) {
        const int32_t index = taps->index[0][i];
        const bool wanted = (index >= lowest) & (index <= highest);
        const float given = taps->t[i], t = wanted ? given : 0;
        const int32_t fine = rs_round_small(t * RS_BLEND_ONE), right = coarse ? (fine + 8) & ~15 : fine;
        const int32_t left = coarse ? RS_BLEND_ONE - right : rs_round_small((1 - t) * RS_BLEND_ONE);
        taps->index[0][i] = at_most(index + (left == 0), last);
        taps->index[1][i] = at_most(index + (right > 0), last);
        taps->weight[0][i] = left;
        taps->weight[1][i] = right;
    }
}

bool rs_opencv_sees_whole_ratio(rs_scaling axis) {
    const double step = opencv_step(axis.from, axis.to);
    return fabs(step - (double)round_down(step + 0.5)) < 0x1p-52;
}

static double radius_of(rs_filter_shape shape) {
    static const double radius[] = {[RS_BOX] = 0.5,   [RS_TRIANGLE] = 1,   [RS_CUBIC] = 2,
                                    [RS_LANCZOS] = 3, [RS_COVERAGE] = 0.5, [RS_BLOCK] = 0.5};
    return radius[shape];
}

static double stretch_of(const rs_filter *f) { return f->step > 1 ? f->step : 1; }

/* For a float image, torch rounds the step, and each window's centre and ends, to float32. */
static bool has_float_windows(const rs_filter *f) { return f->arithmetic == RS_FLOATS_TO_FLOATS; }

/* The sum or the product of two float32 numbers is the same whether it is rounded at once or by way of float64. */
static double rounded_for_window(const rs_filter *f, double x) { return has_float_windows(f) ? (float)x : x; }

rs_filter rs_filter_of(rs_filter_shape shape, rs_filter_arithmetic arithmetic, rs_scaling axis) {
    const double step = shape == RS_COVERAGE ? opencv_step(axis.from, axis.to) : (double)axis.from / (double)axis.to;
    rs_filter f = {shape, arithmetic, RS_SPLIT_BITS, axis.from, axis.to, step, 0, NULL};
    if (has_float_windows(&f)) f.step = (float)axis.from / (float)axis.to;
    /* Each end of a support may round outwards. */
    const int64_t taps = rs_min((int64_t)(2 * radius_of(shape) * stretch_of(&f)) + 2, axis.from);
    f.most_taps = taps + taps % 2;
    return f;
}

/* Gives sin(x) for 0 <= x <= 3 pi, to within a unit in the last place. */
static double sine(double x) {
    /* The first part of pi has trailing zeros, so that its multiples are exact. */
    const double pi_high = 0x1.921fb544p1, pi_low = 0x1.0b4611a626331p-33;
    const int half_turns = (int)(x / pi_high + 0.5);
    const double r = (x - half_turns * pi_high) - half_turns * pi_low, square = r * r;
    /* This is Taylor's series up to r^21. Its next term is below 2^-59 at pi / 2. */
    static const double term[] = {1 / 51090942171709440000.0,
                                  -1 / 121645100408832000.0,
                                  1 / 355687428096000.0,
                                  -1 / 1307674368000.0,
                                  1 / 6227020800.0,
                                  -1 / 39916800.0,
                                  1 / 362880.0,
                                  -1 / 5040.0,
                                  1 / 120.0,
                                  -1 / 6.0};
    double series = term[0];
    for (size_t i = 1; i < sizeof term / sizeof *term; i++) series = series * square + term[i];
    const double value = r + r * square * series;
    return half_turns % 2 ? -value : value;
}

static double sinc(double x) {
    const double angle = x * 0x1.921fb54442d18p1;
    return x == 0 ? 1 : sine(angle) / angle;
}

RS_INLINE double curve(rs_filter_shape shape, double x) {
    const double a = fabs(x);
    switch (shape) {
    case RS_BOX: return x > -0.5 && x <= 0.5;
    case RS_TRIANGLE: return a < 1 ? 1 - a : 0;
    case RS_CUBIC:
        if (a < 1) return (1.5 * a - 2.5) * a * a + 1;
        return a < 2 ? -0.5 * (((a - 5) * a + 8) * a - 4) : 0;
    default: return x >= -3 && x < 3 ? sinc(a) * sinc(a / 3) : 0;
    }
}

static double centre_of(const rs_filter *f, int64_t output) {
    return rounded_for_window(f, ((double)output + 0.5) * f->step);
}

rs_reach rs_filter_support(const rs_filter *f, int64_t output) {
    int64_t first, end;
    if (f->shape == RS_BLOCK) {
        first = output * (int64_t)f->step;
        end = first + (int64_t)f->step;
    } else if (f->shape == RS_COVERAGE) {
        const double start = (double)output * f->step;
        first = clamp((int64_t)start, f->from);
        end = (int64_t)(start + f->step) + 1;
    } else {
        const double centre = centre_of(f, output), reach = rounded_for_window(f, radius_of(f->shape) * stretch_of(f));
        first = rs_max(0, (int64_t)(rounded_for_window(f, centre - reach) + 0.5));
        end = (int64_t)(rounded_for_window(f, centre + reach) + 0.5);
    }
    return (rs_reach){(int32_t)first, (int32_t)(rs_min(end, f->from) - first)};
}

static double smaller(double a, double b) { return a < b ? a : b; }

static void find_coverage(const rs_filter *f, int64_t output, rs_reach support) {
    const double least = 1e-3; /* OpenCV drops smaller overlaps. */
    const double start = (double)output * f->step, length = smaller(f->step, (double)f->from - start);
    const int64_t last = support.first + support.taps - 1, first_whole = rs_min(-round_down(-start), last);
    for (int tap = 0; tap < support.taps; tap++) {
        const int64_t index = support.first + tap;
        double cover = 1;
        if (index < first_whole) cover = (double)first_whole - start;
        if (index == last) cover = smaller(start + f->step - (double)last, smaller(length, 1));
        f->real[tap] = cover > least ? cover / length : 0;
    }
}

/* The weights sum to one over the part of the support that lies inside the image. */
static void find_pillow_weights(const rs_filter *f, int64_t output, rs_reach support) {
    const double centre = centre_of(f, output), stretch = stretch_of(f), shrink = 1 / stretch;
    double *real = f->real, total = 0;
    for (int tap = 0; tap < support.taps; tap++) {
        const double distance = (double)(support.first + tap) - centre + 0.5;
        real[tap] = curve(f->shape, has_float_windows(f) ? distance / stretch : distance * shrink);
        total += real[tap];
    }
    for (int tap = 0; total != 0 && tap < support.taps; tap++) real[tap] /= total;
}

bool rs_filter_prepare(rs_filter *f, rs_worker worker) {
    /* A weight is less than 2, so nothing can lower the precision further. */
    enum { FEWEST_BITS = 14 };
    for (int64_t output = 0; f->arithmetic == RS_SHORT_WEIGHTS && output < f->to && f->bits > FEWEST_BITS; output++) {
        if (rs_stops_at_output(f, output, worker)) return false;
        const rs_reach support = rs_filter_support(f, output);
        find_pillow_weights(f, output, support);
        for (int tap = 0; tap < support.taps; tap++)
            while (f->real[tap] * (1 << f->bits) + 0.5 >= 32768) f->bits--;
    }
    return true;
}

static void pack_fixed(const double *real, int taps, rs_weight_pair *pairs) {
    for (int tap = 0; tap < taps + taps % 2; tap++) {
        const int32_t weight = tap < taps ? (int32_t)real[tap] : 0;
        rs_weight_pair *pair = &pairs[tap >> 1];
        pair->low[tap & 1] = (int16_t)weight;
        pair->high[tap & 1] = pair->high[(tap & 1) + 2] = (int8_t)((weight - (int16_t)weight) >> 16);
    }
}

rs_reach rs_filter_weights(const rs_filter *f, int64_t output, void *weights) {
    const rs_reach support = rs_filter_support(f, output);
    assert(support.taps >= 1 && support.taps <= f->most_taps);
    if (f->shape == RS_BLOCK) return support;
    double *real = f->real;
    if (f->shape == RS_COVERAGE) find_coverage(f, output, support);
    else find_pillow_weights(f, output, support);
    if (rs_is_fixed(f->arithmetic)) {
        const double one = 1 << f->bits;
        for (int tap = 0; tap < support.taps; tap++) real[tap] = (int32_t)(real[tap] * one + copysign(0.5, real[tap]));
    }
    int skipped = 0, taps = support.taps;
    while (taps > 1 && real[taps - 1] == 0) taps--;
    while (skipped + 1 < taps && real[skipped] == 0) skipped++;
    taps -= skipped;
    if (rs_is_fixed(f->arithmetic)) pack_fixed(real + skipped, taps, weights);
    else
        for (int tap = 0; tap < taps; tap++) ((float *)weights)[tap] = (float)real[skipped + tap];
    return (rs_reach){support.first + skipped, taps};
}
