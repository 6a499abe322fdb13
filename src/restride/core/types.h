/* What all of the core uses: the element types of value steps, and the arithmetic of sizes and offsets. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RS_INLINE static inline __attribute__((always_inline))
#define RS_UNUSED __attribute__((unused))

enum { RS_CACHE_LINE = 64 };

/* Every type, as X(name, C type, NumPy's kind, least, greatest, whether it can be a result, whether vector kernels take
 * it, NumPy's name). A type's code is its position in this list. The portable kernel takes them all. */
#define RS_TYPES(X) \
    X(U8, uint8_t, 'u', 0, UINT8_MAX, true, true, "uint8") \
    X(I8, int8_t, 'i', INT8_MIN, INT8_MAX, true, true, "int8") \
    X(U16, uint16_t, 'u', 0, UINT16_MAX, true, true, "uint16") \
    X(I16, int16_t, 'i', INT16_MIN, INT16_MAX, true, true, "int16") \
    X(I32, int32_t, 'i', INT32_MIN, INT32_MAX, true, true, "int32") \
    X(U32, uint32_t, 'u', 0, UINT32_MAX, true, false, "uint32") \
    X(I64, int64_t, 'i', INT64_MIN, INT64_MAX, true, false, "int64") \
    X(U64, uint64_t, 'u', 0, INT64_MAX, true, false, "uint64") \
    X(BOOL, uint8_t, 'b', 0, 1, false, false, "bool") \
    X(F16, uint16_t, 'f', 0, 0, true, true, "float16") \
    X(BF16, uint16_t, 'V', 0, 0, true, true, "bfloat16") \
    X(F32, float, 'f', 0, 0, true, true, "float32") \
    X(F64, double, 'f', 0, 0, true, true, "float64")

#define RS_ENUMERATE(name, ...) RS_##name,

/* A source's type may have RS_SWAPPED added: its bytes are in the other order. */
typedef enum { RS_TYPES(RS_ENUMERATE) RS_TYPE_COUNT, RS_SWAPPED = 16 } rs_type;

static_assert(RS_TYPE_COUNT <= RS_SWAPPED, "every type's code must lie below RS_SWAPPED");

typedef struct {
    int size;
    char kind;
    int64_t least, greatest; /* of an integer, as far as int64 goes */
    bool written, vectors;
    const char *dtype_name;
} rs_type_info;

#define RS_DESCRIBE_TYPE(name, type, ...) {sizeof(type), __VA_ARGS__},

RS_INLINE rs_type_info rs_info(rs_type type) {
    static const rs_type_info info[] = {RS_TYPES(RS_DESCRIBE_TYPE)};
    return info[type % RS_SWAPPED];
}

RS_INLINE int rs_size(rs_type type) { return rs_info(type).size; }
RS_INLINE bool rs_is_integer(rs_type type) { return rs_info(type).greatest > 0; }

/* Vectors read float64, but do not write it. */
RS_INLINE bool rs_vectors_take(rs_type src, rs_type dst) {
    return src < RS_SWAPPED && rs_info(src).vectors && rs_info(dst).vectors && dst != RS_F64;
}

RS_INLINE int64_t rs_min(int64_t a, int64_t b) { return a < b ? a : b; }
RS_INLINE int64_t rs_max(int64_t a, int64_t b) { return a > b ? a : b; }
RS_INLINE int64_t rs_clamp(int64_t a, int64_t low, int64_t high) { return rs_max(low, rs_min(a, high)); }
RS_INLINE int64_t rs_abs(int64_t a) { return a < 0 ? -a : a; }

/* a / b rounded up, for a >= 0 and b > 0. */
RS_INLINE int64_t rs_ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }

RS_INLINE int64_t rs_round_up(int64_t a, int64_t multiple) { return rs_ceil_div(a, multiple) * multiple; }

/* A range of indices or of bytes: [first, end). */
typedef struct {
    int64_t first, end;
} rs_range;

/* How an axis lies in memory. On a blocked axis, `block` elements lie together, and `stride` is from one block to the
 * next. On any other, `block` is 1. */
typedef struct {
    int64_t stride, block;
} rs_spacing;

/* Bytes from index 0 to index i. */
RS_INLINE int64_t rs_offset_along(rs_spacing s, int64_t itemsize, int64_t i) {
    return s.block > 1 ? i / s.block * s.stride + i % s.block * itemsize : i * s.stride;
}

/* Repeats the first `filled` bytes until there are `size`. */
RS_INLINE void rs_repeat_bytes(void *bytes, int64_t filled, int64_t size) {
    for (; filled < size; filled *= 2) memcpy((uint8_t *)bytes + filled, bytes, (size_t)rs_min(filled, size - filled));
}
