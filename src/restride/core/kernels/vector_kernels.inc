/* Builds the vector kernels from the including file's primitives, and lists them for its table.
 * NARROWER, if defined, is the table that takes what is too small for these kernels. */

#include "block.inc"
#include "fill.inc"
#include "find_windows.inc"
#include "gather.inc"
#include "interleave.inc"
#include "squares.inc"
#include "value.inc"

#if SHUFFLE_REGISTERS * SHUFFLE_SPAN >= 64
#include "table.inc"
#else
#define look_up_rows NULL
#endif

#if defined(NARROWER)
#include "copy_long.inc"
KERNEL void elements(const rs_loop2d *p) { (p->itemsize >= 4 * VEC ? copy_long_elements : NARROWER.elements)(p); }
/* These two store single 128-bit blocks, and so gain nothing from wider vectors. */
static void transpose_short(const rs_loop2d *p) { NARROWER.transpose_short(p); }
static void transpose_padded(const rs_loop2d *p) { NARROWER.transpose_padded(p); }
#else
#include "copy.inc"
#include "masks.inc"
#include "transpose_padded.inc"
#include "transpose_short.inc"
#endif
#include "transpose.inc"
#include "transpose_ahead.inc"
#include "transpose_tiles.inc"

/* These build on the above. */
#include "composite.inc"
#include "decode.inc"
#include "encode.inc"
#include "filter.inc"
#include "fused.inc"
#include "lerp.inc"
#include "pick.inc"
#include "samples.inc"
#include "single_pass.inc"

#include "formulas.inc"

/* clang-format off */
#define KERNELS \
    .vector = VEC, .shuffle_span = SHUFFLE_SPAN, .shuffle_registers = SHUFFLE_REGISTERS, .block = BLOCK, .elements = elements, .rows = rows, \
    .gather = gather, .find_windows = find_windows, .transpose_short = transpose_short, .transpose_padded = transpose_padded, \
    .find_formula_kernels = find_formula_kernels, .look_up = look_up_rows, .by_windows = by_windows, .blend_vertical = blend_vertical, \
    .arrange = arrange, .lerp = lerp, .strip = strip, .decode = decode, .narrow = narrow, .transpose_runs = transpose_runs, \
    .over_white = over_white, .gray = gray, .stretch_luma = stretch_luma, .encode = encode, \
    .single_pass = &single_pass_kernels, .warp = &warp_kernels, .reducers = &reducers

/* More of the table, for a set that has no NARROWER. */
#define NARROWEST_KERNELS \
    .narrower = &rs_scalar_kernels, .move_vector = VEC, .fill = fill, .deinterleave = deinterleave, .interleave = interleave, .transpose = transpose, \
    .masks = &mask_kernels
/* clang-format on */
