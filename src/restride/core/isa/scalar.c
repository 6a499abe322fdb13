/* The portable kernels. The value kernel here is the formula as the manual states it, and so the
 * reference for the vector ones. Its loops are plain enough for a compiler to vectorise. */
#define TARGET
#define VEC 16
#include "../floats.h"
#include "../kernels/common.h"

typedef struct {
    uint8_t bytes[VEC];
} vec;

INLINE vec v_load(const uint8_t *p) {
    vec v;
    memcpy(&v, p, VEC);
    return v;
}

INLINE void v_store(uint8_t *p, vec v) { memcpy(p, &v, VEC); }

#include "../kernels/copy.inc"

/* Elements converted at a time. */
enum { RUN = 256 };

/* Floats from 2^23 on are whole numbers, so the sum does the rounding. */
INLINE float round_even(float v) {
    const float shift = fabsf(v) < 0x1p23f ? copysignf(0x1p23f, v) : 0, sum = v + shift;
    return sum - shift;
}

INLINE float round_away(float v) {
    const float even = round_even(v), tie = v + copysignf(0.5f, v);
    return fabsf(v - even) == 0.5f ? tie : even;
}

INLINE float nan_to_zero(float v) { return v == v ? v : 0; }

INLINE int32_t saturate(float v, float low, float high) {
    v = nan_to_zero(v);
    v = v > low ? v : low;
    return (int32_t)round_even(v < high ? v : high);
}

#define LOAD(type, value) \
    for (int64_t i = 0; i < n; i++) { \
        type x; \
        memcpy(&x, src + i * (int64_t)sizeof x, sizeof x); \
        v[i] = (float)(value); \
    } \
    break

static void load(rs_type type, const uint8_t *src, float *restrict v, int64_t n) {
    switch (type) {
    case RS_U8: LOAD(uint8_t, x);
    case RS_I8: LOAD(int8_t, x);
    case RS_U16: LOAD(uint16_t, x);
    case RS_I16: LOAD(int16_t, x);
    case RS_I32: LOAD(int32_t, x);
    case RS_F16: LOAD(uint16_t, rs_half_to_float(x));
    case RS_F32: LOAD(float, x);
    case RS_F64: LOAD(double, x);
    }
}

#define STORE(type, value) \
    for (int64_t i = 0; i < n; i++) { \
        const type x = (type)(value); \
        memcpy(dst + i * (int64_t)sizeof x, &x, sizeof x); \
    } \
    break

static void store(rs_type type, uint8_t *dst, const float *restrict v, int64_t n) {
    switch (type) {
    case RS_U8: STORE(uint8_t, saturate(v[i], 0, UINT8_MAX));
    case RS_I8: STORE(int8_t, saturate(v[i], INT8_MIN, INT8_MAX));
    case RS_U16: STORE(uint16_t, saturate(v[i], 0, UINT16_MAX));
    case RS_I16: STORE(int16_t, saturate(v[i], INT16_MIN, INT16_MAX));
    case RS_I32: STORE(int32_t, v[i] >= 0x1p31f ? INT32_MAX : saturate(v[i], -0x1p31f, 0x1.fffffep30f));
    case RS_F16: STORE(uint16_t, rs_float_to_half(v[i]));
    default: STORE(float, v[i]);
    }
}

/* `step` is 1 if the constants a and b vary along the run, else 0. */
INLINE void apply(rs_op op, bool away, float *restrict v, int64_t n, const float *a, const float *b, int step) {
    if (op == RS_ADD)
        for (int64_t i = 0; i < n; i++) v[i] += a[i * step];
    else if (op == RS_SUB)
        for (int64_t i = 0; i < n; i++) v[i] -= a[i * step];
    else if (op == RS_MUL)
        for (int64_t i = 0; i < n; i++) v[i] *= a[i * step];
    else if (op == RS_DIV)
        for (int64_t i = 0; i < n; i++) v[i] /= a[i * step];
    else if (away)
        for (int64_t i = 0; i < n; i++) v[i] = round_away(nan_to_zero(v[i] / a[i * step])) + b[i * step];
    else
        for (int64_t i = 0; i < n; i++) v[i] = round_even(nan_to_zero(v[i] / a[i * step])) + b[i * step];
}

void rs_scalar_value(const rs_patch *p, const rs_constants *c) {
    const rs_formula *f = c->formula;
    float v[RUN];
    for (int64_t row = 0; row < p->rows; row++) {
        for (int64_t i = 0, phase = 0, n; i < p->n; i += n) {
            n = rs_min(p->n - i, c->period ? rs_min(RUN, c->period - phase) : RUN);
            load(f->src, p->src + row * p->src_pitch + i * rs_size(f->src), v, n);
            int k = 0;
            for (rs_ops ops = f->ops; ops; ops >>= 4) {
                const rs_op op = rs_first_op(ops);
                const int last = k + rs_op_columns(op) - 1;
                if (c->period) apply(op, f->away, v, n, c->column[k] + phase, c->column[last] + phase, 1);
                else
                    apply(op, f->away, v, n, c->column[k] + row * c->pitch[k], c->column[last] + row * c->pitch[last],
                          0);
                k = last + 1;
            }
            store(f->dst, p->dst + row * p->dst_pitch + i * rs_size(f->dst), v, n);
            phase = phase + n == c->period ? 0 : phase + n;
        }
    }
}

static rs_value_kernel *find_value(RS_UNUSED const rs_formula *formula, RS_UNUSED bool periodic) {
    return rs_scalar_value;
}

const rs_kernels rs_scalar_kernels = {
    .name = "scalar", .elements = elements, .rows = rows, .find_value = find_value, .row = &rs_portable_row_kernels};
