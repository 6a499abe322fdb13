/* The kernels of a warp, over the primitives of isa/primitives.md and these, which the including file defines:
 *
 * v_load_eights, v_load_fours  each 8 or 4 bytes of a vector from `base` plus an offset of their own
 * v_shuffle(v, index)          bytes within each lane; 0 for an index of 0x80
 * i_clamp(v, low, high)
 * d_round_to_ints(a, b)        two vectors of doubles, in order: ties to even, saturating, NaN to the top
 * w_weigh_bytes(pairs, w)      the sums of two bytes times their weights, which are at most 32; see v_arranged
 * w_doubled_high_product       2 * a * b >> 16, for |a| < 2^14
 * w_32nds_to_bytes(a, b)       (v + 16) >> 5, each lane's of the first and then of the second
 * i_add_pair_products          adds to each integer the two products of its 16-bit numbers
 * w_arranged_taps              two taps of four channels, given as pairs, in the order that the next wants
 * i_weigh_taps(sum, taps, weights, k)   adds those, times 16-bit weights 2k and 2k + 1 of each lane
 * i_saturate_to_bytes          four vectors of integers, each lane's of the first, then of the second, and so on
 */

enum { INTS = VEC / 4, DOUBLES = VEC / 8, BLOCK128_PIXELS = RS_BLOCK128 / RS_WARP_GROUP };

typedef int16_t shorts __attribute__((vector_size(VEC)));

INLINE uints load_uints(const int32_t *p) { return (uints)v_load((const uint8_t *)p); }

/* The same 16 bytes in every lane. */
#if VEC == 16
#define IN_BLOCKS128(...) ((octets){__VA_ARGS__})
#elif VEC == 32
#define IN_BLOCKS128(...) ((octets){__VA_ARGS__, __VA_ARGS__})
#else
#define IN_BLOCKS128(...) ((octets){__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__})
#endif

enum { NONE = 0x80 };

#include "positions.inc"
#include "sampling.inc"

static const rs_warp_kernels warp_kernels = {NAME, project, find_addresses, linear, cubic, join_rows};
