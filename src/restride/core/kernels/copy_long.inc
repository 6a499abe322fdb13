/* Copies of elements of four vectors or more, and rs_kernels.rows. The including file defines `elements`. */

/* Whether to call memcpy. For very long copies it knows best how to bypass the cache, and it beats the portable kernels
 * on all but short ones. In between, its string instruction gains up to a quarter on CPUs with AVX-512. But AMD's can
 * be ten times as slow where the destination lies just after the source within a page. */
INLINE bool suits_library(const uint8_t *dst, const uint8_t *src, int64_t bytes) {
    enum { UNCACHED_BYTES = SHUFFLE_REGISTERS ? 4 << 20 : 256, STRING_BYTES = 32 << 10, PAGE = 4096 };
    const bool follows_closely = ((uintptr_t)dst - (uintptr_t)src - 1) % PAGE < CACHE_LINE - 1;
    return bytes >= UNCACHED_BYTES || (VEC == 64 && bytes >= STRING_BYTES && !follows_closely);
}

INLINE void copy_fixed(int size, uint8_t *dst, const uint8_t *src) {
    vec v[MANY];
    v_load_many(size / VEC, src, v);
    v_store_many(size / VEC, dst, v);
    if (size < VEC) memcpy(dst, src, (size_t)size);
}

/* This form lets the compiler use NEON's post-incrementing loads and stores. */
INLINE void copy_and_advance(int size, uint8_t **dst, const uint8_t **src) {
    copy_fixed(size, *dst, *src);
    *dst = advanced(*dst, size);
    *src = advanced(*src, size);
}

/* Needs bytes >= 4 * VEC. All stores but the first and the last are aligned. */
INLINE void copy_long(uint8_t *dst, const uint8_t *src, int64_t bytes, rs_prefetch_distance ahead) {
    assert(bytes >= 4 * VEC);
    copy_fixed(VEC, dst, src);
    const int64_t head = VEC - (int64_t)((uintptr_t)dst % VEC);
    const uint8_t *from = src + head;
    uint8_t *to = dst + head;
    int64_t left = bytes - head;
    _Pragma("GCC unroll 2") for (; left >= 4 * VEC; left -= 4 * VEC) {
        prefetch_read(from, ahead.loads, 4 * VEC);
        prefetch_write(to, ahead.stores, 4 * VEC);
        copy_and_advance(4 * VEC, &to, &from);
    }
    prefetch_read(from, ahead.loads, 4 * VEC);
    prefetch_write(to, ahead.stores, 4 * VEC);
    for (; left > VEC; left -= VEC) copy_and_advance(VEC, &to, &from);
    copy_fixed(VEC, dst + bytes - VEC, src + bytes - VEC);
}

KERNEL void copy_long_elements(const rs_loop2d *loops) {
    const rs_loop2d p = *loops;
    const rs_prefetch_distance ahead = prefetch_distance_of(
        (rs_loop2d){.n = p.itemsize, .rows = p.n, .src_pitch = p.src_step, .dst_pitch = p.dst_step}, 1, 1);
    for (int64_t row = 0; row < p.rows; row++) {
        const uint8_t *src = p.src + row * p.src_pitch;
        uint8_t *dst = p.dst + row * p.dst_pitch;
        for (int64_t i = 0; i < p.n; i++) {
            if (suits_library(dst, src, p.itemsize)) memcpy(dst, src, (size_t)p.itemsize);
            else copy_long(dst, src, p.itemsize, ahead);
            src += p.src_step;
            dst += p.dst_step;
        }
    }
}

KERNEL void elements(const rs_loop2d *p);

KERNEL void rows(const rs_loop2d *p) {
    elements(&(rs_loop2d){p->src, p->dst, p->rows, p->src_pitch, p->dst_pitch, .rows = 1, .itemsize = p->n});
}
