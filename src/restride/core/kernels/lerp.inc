/* rs_kernels.lerp, in plain C that compilers vectorize. It must not use a fused multiply-add, which would change its
 * result and break the argument in ../subnormals.h. */

INLINE void lerp_along(int step, const float *restrict a, const float *restrict b, const float *restrict t, int64_t n,
                       float *restrict dst) {
    for (int64_t i = 0; i < n; i++) {
        const float between = a[i] + (b[i] - a[i]) * t[i * step];
        dst[i] = t[i * step] == 0 ? a[i] : between;
    }
}

KERNEL void lerp(const float *a, const float *b, const float *t, bool each, int64_t n, float *dst) {
    if (each) lerp_along(1, a, b, t, n, dst);
    else lerp_along(0, a, b, t, n, dst);
}
