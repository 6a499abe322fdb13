/* rs_kernels.elements: copies that rearrange nothing within an element. */

#include "copy_long.inc"

/* Copies `size` bytes from the start of n elements, and with `tail` also `size` bytes at their end. */
INLINE void copy_ends(int size, bool tail, const rs_loop2d p, uint8_t *dst, const uint8_t *src, int64_t n) {
    _Pragma("GCC unroll 4") for (; n > 0; n--) {
        copy_fixed(size, dst, src);
        if (tail) copy_fixed(size, dst + p.itemsize - size, src + p.itemsize - size);
        src += p.src_step;
        dst += p.dst_step;
    }
}

/* Copies elements of at least `size` bytes and less than twice that. */
INLINE void copy_elements(int size, const rs_loop2d p) {
    /* If the destination's row is dense, one wider move replaces two, since the next element overwrites the excess. The
     * first and the last element get exact moves, so that nothing outside the row is read or written. */
    bool overrun = size < RS_BLOCK128 && p.dst_step == p.itemsize && rs_abs(p.src_step) >= size && p.n >= 8;
    for (int64_t row = 0; row < p.rows; row++) {
        const uint8_t *src = p.src + row * p.src_pitch;
        uint8_t *dst = p.dst + row * p.dst_pitch;
        if (size == 1 || p.itemsize == size) {
            copy_ends(size, false, p, dst, src, p.n);
        } else if (overrun) {
            copy_ends(size, true, p, dst, src, 1);
            copy_ends(2 * size, false, p, dst + p.dst_step, src + p.src_step, p.n - 2);
            copy_ends(size, true, p, dst + (p.n - 1) * p.dst_step, src + (p.n - 1) * p.src_step, 1);
        } else {
            copy_ends(size, true, p, dst, src, p.n);
        }
    }
}

/* clang-format off */
INSTANCE(copy_1, copy_elements, 1) INSTANCE(copy_2, copy_elements, 2) INSTANCE(copy_4, copy_elements, 4)
INSTANCE(copy_8, copy_elements, 8) INSTANCE(copy_16, copy_elements, 16) INSTANCE(copy_32, copy_elements, 32)
INSTANCE(copy_64, copy_elements, 64)
/* clang-format on */

KERNEL void elements(const rs_loop2d *p) {
    static rs_move_kernel *const by_size[] = {copy_1, copy_2, copy_4, copy_8, copy_16, copy_32, copy_64};
    _Static_assert(4 * VEC <= 1 << sizeof by_size / sizeof *by_size, "every short element needs its copy");
    assert(p->itemsize > 0);
    if (p->itemsize >= 4 * VEC) copy_long_elements(p);
    else by_size[31 - __builtin_clz((unsigned)p->itemsize)](p);
}
