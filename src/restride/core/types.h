/* The element types that value steps read and write. Moves know only an item size in bytes. */
#ifndef RS_TYPES_H
#define RS_TYPES_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Integers come first. RS_F64 is only ever read. */
typedef enum { RS_U8, RS_I8, RS_U16, RS_I16, RS_I32, RS_F16, RS_F32, RS_F64 } rs_type;

#define RS_INLINE static inline __attribute__((always_inline))

#define RS_UNUSED __attribute__((unused))

RS_INLINE bool rs_is_integer(rs_type type) { return type <= RS_I32; }

RS_INLINE int rs_size(rs_type type) {
    return type <= RS_I8 ? 1 : type == RS_F64 ? 8 : type == RS_I32 || type == RS_F32 ? 4 : 2;
}

RS_INLINE int64_t rs_min(int64_t a, int64_t b) { return a < b ? a : b; }
RS_INLINE int64_t rs_max(int64_t a, int64_t b) { return a > b ? a : b; }
RS_INLINE int64_t rs_abs(int64_t a) { return a < 0 ? -a : a; }

/* a / b rounded up, for a >= 0 and b > 0. */
RS_INLINE int64_t rs_ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }

RS_INLINE int64_t rs_round_up(int64_t a, int64_t multiple) { return rs_ceil_div(a, multiple) * multiple; }

/* Repeats the first `filled` bytes until there are `size`. */
RS_INLINE void rs_repeat_bytes(void *bytes, int64_t filled, int64_t size) {
    for (; filled < size; filled *= 2) memcpy((uint8_t *)bytes + filled, bytes, (size_t)rs_min(filled, size - filled));
}

#endif
