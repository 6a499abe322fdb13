/* All the kernels for AVX-512. */
#include "../reduce/kernels.h"
#include "../warp/kernels.h"

#if defined(__x86_64__)
#define NARROWER rs_avx2_kernels
#include "avx512.h"

#include "avx512_scores.inc"
#include "x86_colours.inc"
#include "x86_encode.inc"

#include "../kernels/vector_kernels.inc"

/* Only AVX-512 has registers for four lookup tables. */
#include "../kernels/table_interleaved.inc"

#include "../reduce/vector_kernels.inc"
#include "../warp/vector_kernels.inc"

static const rs_reducers reducers = RS_REDUCERS(320);

/* The planners ensure only that a move's rows fill an AVX2 vector, so shorter rows go to AVX2. */

static void fill_widely(const rs_loop2d *p) { (p->n * p->itemsize >= VEC ? fill : NARROWER.fill)(p); }
static void deinterleave_widely(const rs_loop2d *p) {
    (p->n * p->itemsize > VEC ? deinterleave : NARROWER.deinterleave)(p);
}
static void interleave_widely(const rs_loop2d *p) {
    (p->rows * p->itemsize >= VEC ? interleave : NARROWER.interleave)(p);
}

static void transpose_widely(const rs_loop2d *p) {
    (p->itemsize <= WIDEST_TRANSPOSED && p->n * p->itemsize >= VEC ? transpose : NARROWER.transpose)(p);
}

/* clang-format off */
const rs_kernels rs_avx512_kernels = {
    "avx512", KERNELS, .narrower = &NARROWER, .move_vector = VEC / 2, .fill = fill_widely,
    .deinterleave = deinterleave_widely, .interleave = interleave_widely, .transpose = transpose_widely, .look_up_interleaved = look_up_interleaved,
    .filter = filter};
/* clang-format on */
#endif
