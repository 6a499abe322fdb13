/* C's own vectors of 16 bytes. Every CPU has them, so code that uses them is the same on every instruction set. */
#pragma once

#include "../floats.h"

enum { RS_LANES = 4 };

typedef float rs_floats __attribute__((vector_size(16), aligned(1), may_alias));
typedef int32_t rs_ints __attribute__((vector_size(16)));

/* Each lane is b if that is greater, and else a. */
RS_INLINE rs_floats rs_greater_lanes(rs_floats a, rs_floats b) {
    const rs_ints takes_b = b > a;
    return (rs_floats)((takes_b & (rs_ints)b) | (~takes_b & (rs_ints)a));
}
