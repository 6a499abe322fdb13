/* The kernels of a warp, written over the primitives of isa/primitives.md. */

enum { INTS = VEC / 4, DOUBLES = VEC / 8, PIXELS_PER_BLOCK = RS_BLOCK128 / RS_WARP_GROUP };

typedef int16_t shorts __attribute__((vector_size(VEC)));

INLINE uints load_uints(const int32_t *p) { return (uints)v_load((const uint8_t *)p); }

/* Repeats 16 bytes in every 128-bit block. */
#if VEC == 16
#define IN_EACH_BLOCK(...) ((octets){__VA_ARGS__})
#elif VEC == 32
#define IN_EACH_BLOCK(...) ((octets){__VA_ARGS__, __VA_ARGS__})
#else
#define IN_EACH_BLOCK(...) ((octets){__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__})
#endif

enum { NONE = 0x80 };

#include "positions.inc"
#include "sampling.inc"

static const rs_warp_kernels warp_kernels = {NAME, project, find_addresses, linear, cubic, join_rows};
