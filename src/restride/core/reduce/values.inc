/* Kernels that make floats of elements, and that rank keys. */

INLINE void widen_blocks(rs_type type, const uint8_t *src, int64_t n, float *dst) {
    OVERLAPPING_STEPS(i, n, BLOCK) {
        const uint8_t *block = src + i * rs_size(type);
        vfloat v[BLOCK_VECTORS];
        prefetch_bytes(block, AHEAD, BLOCK * rs_size(type));
        load_floats(type == RS_BOOL ? RS_U8 : type, block, v);
        if (type == RS_BOOL) /* any byte but 0 is true */
            EACH(k, BLOCK_VECTORS) v[k] = f_min(v[k], f_splat(1));
        f_store_block(RS_F32, (uint8_t *)(dst + i), v);
    }
}

#define WIDEN(name) \
    case name: return widen_blocks(name, src, n, dst)

KERNEL void widen(rs_type type, const uint8_t *src, int64_t n, float *dst) {
    if (type == RS_F32) return (void)memcpy(dst, src, (size_t)n * sizeof(float));
    if (n >= BLOCK) {
        switch (type) {
            WIDEN(RS_U8);
            WIDEN(RS_I8);
            WIDEN(RS_U16);
            WIDEN(RS_I16);
            WIDEN(RS_I32);
            WIDEN(RS_BOOL);
            WIDEN(RS_F16);
            WIDEN(RS_BF16);
            WIDEN(RS_F64);
        default: break;
        }
    }
    rs_read_floats(type, src, rs_size(type), NULL, n, dst, 1);
}

KERNEL void dequantize(float *v, int64_t n, const float *zero_point, const float *scale, int64_t step) {
    vfloat zero_points = f_splat(*zero_point), scales = f_splat(*scale);
    int64_t i = 0;
    for (; i + FLOATS <= n; i += FLOATS) {
        if (step) zero_points = f_load(zero_point + i), scales = f_load(scale + i);
        v_store((uint8_t *)(v + i), (vec)((f_load(v + i) - zero_points) * scales));
    }
    for (; i < n; i++) v[i] = (v[i] - zero_point[i * step]) * scale[i * step];
}

/* A key's rank is the count of those that go before it. That is quadratic, but has no branch to mispredict. */
KERNEL void rank(const int32_t *keys, int64_t n, int32_t *ranks) {
    ints lane;
    EACH(i, FLOATS) lane[i] = i;
    for (int64_t first = 0; first < n; first += FLOATS) {
        const ints mine = (ints)v_load((const uint8_t *)(keys + first));
        const int64_t end = rs_min(first + FLOATS, n);
        ints before = (ints)i_splat((int32_t)first);
        for (int64_t j = 0; j < first; j++) before += keys[j] > mine;
        for (int64_t j = first; j < end; j++)
            before -= (keys[j] < mine) | ((keys[j] == mine) & ((int32_t)(j - first) < lane));
        for (int64_t j = end; j < n; j++) before -= keys[j] < mine;
        v_store((uint8_t *)(ranks + first), (vec)before);
    }
}
