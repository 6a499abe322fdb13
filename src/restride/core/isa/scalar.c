/* The portable kernels. The value kernel here is the formula as the manual states it, and so the
 * reference for the vector ones. Its loops are plain enough for a compiler to vectorise. */
#define TARGET
#define VEC 16
#define SHUFFLE_SPAN 16
#define SHUFFLE_REGISTERS 0
#include "../reduce/kernels.h"
#include "../warp/kernels.h"

typedef float vfloat __attribute__((vector_size(VEC)));
typedef uint8_t vec __attribute__((vector_size(VEC)));
typedef int32_t vint __attribute__((vector_size(VEC)));

#include "../kernels/common.h"

#include "../kernels/copy.inc"
#include "scalar_rows.inc"

/* This builds on the above. */
#include "scalar_encode.inc"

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

/* Saturates to 32 or 64 bits, whose upper limits float32 cannot hold exactly. */
INLINE uint64_t saturate_widely(float v, float low, float end, uint64_t greatest) {
    v = round_even(nan_to_zero(v));
    if (v >= end) return greatest;
    return v >= 0 ? (uint64_t)v : (uint64_t)(int64_t)(v > low ? v : low);
}

/* Gives the elements in this machine's byte order. They are swapped into `room` unless they are in that order
 * already. */
static const uint8_t *in_native_order(rs_type type, const uint8_t *src, int64_t n, uint8_t *restrict room) {
#define SWAP(bits) \
    for (int64_t i = 0; rs_size(type) * 8 == bits && i < n; i++) { \
        uint##bits##_t x; \
        memcpy(&x, src + i * (bits / 8), sizeof x); \
        x = __builtin_bswap##bits(x); \
        memcpy(room + i * (bits / 8), &x, sizeof x); \
    }
    if (type < RS_SWAPPED) return src;
    SWAP(16)
    SWAP(32)
    SWAP(64)
    return room;
}

#define LOAD(type, value) \
    for (int64_t i = 0; i < n; i++) { \
        type x; \
        memcpy(&x, src + i * (int64_t)sizeof x, sizeof x); \
        v[i] = (__typeof__(*v))(value); \
    } \
    break

/* The cases of a switch over types. `unsigned_64` is what x becomes for uint64. */
#define LOAD_INTEGERS(unsigned_64) \
    case RS_U8: LOAD(uint8_t, x); \
    case RS_I8: LOAD(int8_t, x); \
    case RS_U16: LOAD(uint16_t, x); \
    case RS_I16: LOAD(int16_t, x); \
    case RS_I32: LOAD(int32_t, x); \
    case RS_U32: LOAD(uint32_t, x); \
    case RS_I64: LOAD(int64_t, x); \
    case RS_U64: LOAD(uint64_t, unsigned_64); \
    case RS_BOOL: LOAD(uint8_t, x != 0)

static void load_integers(rs_type type, const uint8_t *src, int64_t *restrict v, int64_t n) {
    switch (type % RS_SWAPPED) { LOAD_INTEGERS(x < INT64_MAX ? x : INT64_MAX); }
}

static void load_floats(rs_type type, const uint8_t *src, float *restrict v, int64_t n) {
    switch (type % RS_SWAPPED) {
        LOAD_INTEGERS(x);
    case RS_F16: LOAD(uint16_t, rs_half_to_float(x));
    case RS_BF16: LOAD(uint16_t, rs_bfloat_to_float(x));
    case RS_F32: LOAD(float, x);
    case RS_F64: LOAD(double, x);
    }
}

/* This serves only the types that float32 would round. */
static void load_doubles(rs_type type, const uint8_t *src, double *restrict v, int64_t n) {
    switch (type % RS_SWAPPED) {
    case RS_I32: LOAD(int32_t, x);
    case RS_U32: LOAD(uint32_t, x);
    case RS_I64: LOAD(int64_t, x);
    case RS_U64: LOAD(uint64_t, x);
    }
}

#define STORE(type, value) \
    for (int64_t i = 0; i < n; i++) { \
        const type x = (type)(value); \
        memcpy(dst + i * (int64_t)sizeof x, &x, sizeof x); \
    } \
    break

static void store_floats(rs_type type, uint8_t *dst, const float *restrict v, int64_t n) {
    switch (type) {
    case RS_U8: STORE(uint8_t, saturate(v[i], 0, UINT8_MAX));
    case RS_I8: STORE(int8_t, saturate(v[i], INT8_MIN, INT8_MAX));
    case RS_U16: STORE(uint16_t, saturate(v[i], 0, UINT16_MAX));
    case RS_I16: STORE(int16_t, saturate(v[i], INT16_MIN, INT16_MAX));
    case RS_I32: STORE(int32_t, v[i] >= 0x1p31f ? INT32_MAX : saturate(v[i], -0x1p31f, 0x1.fffffep30f));
    case RS_U32: STORE(uint32_t, saturate_widely(v[i], 0, 0x1p32f, UINT32_MAX));
    case RS_I64: STORE(uint64_t, saturate_widely(v[i], -0x1p63f, 0x1p63f, INT64_MAX));
    case RS_U64: STORE(uint64_t, saturate_widely(v[i], 0, 0x1p64f, UINT64_MAX));
    case RS_F16: STORE(uint16_t, rs_float_to_half(v[i]));
    case RS_BF16: STORE(uint16_t, rs_float_to_bfloat(v[i]));
    case RS_F64: STORE(double, v[i]);
    default: STORE(float, v[i]);
    }
}

static void store_integers(rs_type type, uint8_t *dst, const int64_t *restrict v, int64_t n) {
    const int64_t least = rs_info(type).least, greatest = rs_info(type).greatest;
    switch (rs_size(type)) {
    case 1: STORE(uint8_t, rs_max(least, rs_min(v[i], greatest)));
    case 2: STORE(uint16_t, rs_max(least, rs_min(v[i], greatest)));
    case 4: STORE(uint32_t, rs_max(least, rs_min(v[i], greatest)));
    default: STORE(uint64_t, rs_max(least, v[i]));
    }
}

/* Casts without passing through float32, where that would lose bits that the result can hold. It returns false, and
 * does nothing, if float32 would lose none. */
static bool cast_exactly(rs_type from, rs_type to, const uint8_t *src, uint8_t *dst, int64_t n) {
    union {
        int64_t integers[RUN];
        double doubles[RUN];
    } v;
    if (from % RS_SWAPPED == to) {
        memcpy(dst, src, (size_t)(n * rs_size(to)));
    } else if (to == RS_F64 && rs_is_integer(from) && rs_size(from) >= 4) {
        load_doubles(from, src, v.doubles, n);
        memcpy(dst, v.doubles, (size_t)n * sizeof(double));
    } else if (rs_is_integer(from) && rs_is_integer(to) && rs_size(from) + rs_size(to) > 4) {
        load_integers(from, src, v.integers, n);
        store_integers(to, dst, v.integers, n);
    } else {
        return false;
    }
    return true;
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
    else if (op == RS_ABOVE)
        for (int64_t i = 0; i < n; i++) v[i] = v[i] > a[i * step];
    else if (away)
        for (int64_t i = 0; i < n; i++) v[i] = round_away(nan_to_zero(v[i] / a[i * step])) + b[i * step];
    else
        for (int64_t i = 0; i < n; i++) v[i] = round_even(nan_to_zero(v[i] / a[i * step])) + b[i * step];
}

/* Converts up to RUN elements of a row, which start at `phase` of the constants' period. */
static void convert_run(const rs_constants *c, int64_t row, int64_t phase, const uint8_t *src, uint8_t *dst,
                        int64_t n) {
    const rs_formula *f = c->formula;
    uint8_t swapped[RUN * sizeof(double)];
    float v[RUN];
    src = in_native_order(f->src, src, n, swapped);
    if (!f->ops && cast_exactly(f->src, f->dst, src, dst, n)) return;
    load_floats(f->src, src, v, n);
    int k = 0;
    for (rs_ops ops = f->ops; ops; ops >>= 4) {
        const rs_op op = rs_first_op(ops);
        const int last = k + rs_op_columns(op) - 1;
        if (c->period) apply(op, f->away, v, n, c->column[k] + phase, c->column[last] + phase, 1);
        else apply(op, f->away, v, n, c->column[k] + row * c->pitch[k], c->column[last] + row * c->pitch[last], 0);
        k = last + 1;
    }
    store_floats(f->dst, dst, v, n);
}

void rs_scalar_value(const rs_loop2d *p, const rs_constants *c, RS_UNUSED rs_prefetch_distance ahead) {
    const int64_t src_size = rs_size(c->formula->src), dst_size = rs_size(c->formula->dst);
    for (int64_t row = 0; row < p->rows; row++) {
        for (int64_t i = 0, phase = 0, n; i < p->n; i += n) {
            n = rs_min(p->n - i, c->period ? rs_min(RUN, c->period - phase) : RUN);
            convert_run(c, row, phase, p->src + row * p->src_pitch + i * src_size,
                        p->dst + row * p->dst_pitch + i * dst_size, n);
            phase = phase + n == c->period ? 0 : phase + n;
        }
    }
}

rs_formula_kernels rs_find_scalar_formula_kernels(RS_UNUSED const rs_formula *formula, rs_value_style style) {
    const bool dense = style == RS_UNIFORM || style == RS_PERIODIC;
    return (rs_formula_kernels){"scalar", style, .kernel = dense ? rs_scalar_value : NULL};
}

/* clang-format off */
const rs_kernels rs_scalar_kernels = {
    "scalar", .gray = gray, .stretch_luma = stretch_luma, .encode = encode,
    .block = BLOCK, .elements = elements, .rows = rows, .find_formula_kernels = rs_find_scalar_formula_kernels,
    .by_windows = &pickers, .blend_vertical = blend_vertical, .lerp = lerp, .strip = strip, .filter = filter,
    .decode = decode, .narrow = narrow, .transpose_runs = transpose_runs, .over_white = over_white,
    .warp = &rs_portable_warp_kernels, .reducers = &rs_plain_reducers};
/* clang-format on */
