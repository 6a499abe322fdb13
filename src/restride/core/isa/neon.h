/* The vector primitives for ARMv8.0, and for the dot products of ARMv8.2. primitives.md has their contracts. */
#include <arm_neon.h>

#define TARGET
#define NAME "neon"
#define VEC 16
#define SHUFFLE_SPAN 16
#define SHUFFLE_REGISTERS 4
#define CONVERSION_CAN_FAIL false
#define WEIGHT_SIGN 1
#define MOVES_MANY

typedef uint8x16_t vec;
typedef int32x4_t vint;
typedef float32x4_t vfloat;

#include "../kernels/common.h"

/* Bytes */

INLINE vec v_splat(uint64_t word) { return (vec)vdupq_n_u64(word); }
INLINE vec v_swap_blocks128(vec v) { return v; }
INLINE vec v_load_blocks128(const uint8_t *const *start) { return v_load(start[0]); }
INLINE vec v_load_windows(const uint8_t *const *start) { return v_load(start[0]); }
INLINE void v_store_block128(RS_UNUSED int block, uint8_t *p, vec v) { v_store(p, v); }

/* One instruction moves up to four vectors. The compiler makes pairs by itself. */
#define LOAD_MANY(n) \
    const uint8x16x##n##_t in = vld1q_u8_x##n(p); \
    EACH(i, n) v[i] = in.val[i]

INLINE void v_load_many(int count, const uint8_t *p, vec *v) {
    if (count == 4) {
        LOAD_MANY(4);
    } else if (count == 3) {
        LOAD_MANY(3);
    } else {
        EACH(i, count) v[i] = v_load(p + i * VEC);
    }
}

INLINE void v_store_many(int count, uint8_t *p, const vec *v) {
    if (count == 4) vst1q_u8_x4(p, ((uint8x16x4_t){{v[0], v[1], v[2], v[3]}}));
    else if (count == 3) vst1q_u8_x3(p, ((uint8x16x3_t){{v[0], v[1], v[2]}}));
    else
        EACH(i, count) v_store(p + i * VEC, v[i]);
}

#define INTERLEAVE(half, itemsize, a, b) \
    (itemsize == 1   ? vzip##half##q_u8(a, b) \
     : itemsize == 2 ? (vec)vzip##half##q_u16((uint16x8_t)a, (uint16x8_t)b) \
     : itemsize == 4 ? (vec)vzip##half##q_u32((uint32x4_t)a, (uint32x4_t)b) \
                     : (vec)vzip##half##q_u64((uint64x2_t)a, (uint64x2_t)b))

INLINE vec v_interleave(bool high, int itemsize, vec a, vec b) {
    return high ? INTERLEAVE(2, itemsize, a, b) : INTERLEAVE(1, itemsize, a, b);
}

/* One tbl picks from up to four registers, and gives 0 for an index past them. */
INLINE void v_selectors(int loads, vec index, vec *selector) {
    selector[0] = index;
    if (loads > SHUFFLE_REGISTERS) selector[1] = vsubq_u8(selector[0], vdupq_n_u8(SHUFFLE_REGISTERS * VEC));
}

INLINE vec look_up(int loads, const vec *in, vec index) {
    switch (loads) {
    case 1: return vqtbl1q_u8(in[0], index);
    case 2: return vqtbl2q_u8((uint8x16x2_t){{in[0], in[1]}}, index);
    case 3: return vqtbl3q_u8((uint8x16x3_t){{in[0], in[1], in[2]}}, index);
    default: return vqtbl4q_u8((uint8x16x4_t){{in[0], in[1], in[2], in[3]}}, index);
    }
}

INLINE vec v_pick(int loads, const vec *in, const vec *selector) {
    const vec out = look_up(loads, in, selector[0]);
    return loads > SHUFFLE_REGISTERS
               ? vorrq_u8(out, look_up(loads - SHUFFLE_REGISTERS, in + SHUFFLE_REGISTERS, selector[1]))
               : out;
}

INLINE vec v_look_up(int loads, const vec *in, vec index) {
    vec selector[2];
    v_selectors(loads, index, selector);
    return v_pick(loads, in, selector);
}

INLINE vint i_look_up(vec in, vint index) { return (vint)vqtbl1q_u8(in, (vec)index); }

/* A tbx leaves a byte as it is if its index lies past the four registers. */
INLINE vec v_look_up_table(const vec *table, vec index) {
    vec out = look_up(SHUFFLE_REGISTERS, table, index);
    EACH(k, 3) {
        table += SHUFFLE_REGISTERS;
        index = vsubq_u8(index, vdupq_n_u8(SHUFFLE_REGISTERS * VEC));
        out = vqtbx4q_u8(out, (uint8x16x4_t){{table[0], table[1], table[2], table[3]}}, index);
    }
    return out;
}

INLINE vec v_shuffle(vec v, vec index) { return vqtbl1q_u8(v, index); }

INLINE vec v_load_eights(const uint8_t *base, const int64_t *at) {
    return vcombine_u8(vld1_u8(base + at[0]), vld1_u8(base + at[1]));
}

INLINE vec v_load_fours(const uint8_t *base, const int64_t *at) {
    uint32x4_t v;
    EACH(k, 4) {
        uint32_t four;
        memcpy(&four, base + at[k], sizeof four);
        v[k] = four;
    }
    return (vec)v;
}

INLINE bool v_differ(vec a, vec b) {
    const uint32x4_t difference = (uint32x4_t)veorq_u8(a, b);
    return vgetq_lane_u64((uint64x2_t)vpmaxq_u32(difference, difference), 0) != 0;
}

/* 16-bit numbers */

INLINE vec w_splat(int x) { return (vec)vdupq_n_u16((uint16_t)x); }

INLINE uint16x8_t products_of_pairs(vec a, vec b) {
    return vpaddq_u16(vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b));
}

INLINE vec w_weigh_pairs(vec pairs, vec high, vec low) {
    return (vec)vsraq_n_u16(products_of_pairs(pairs, high), products_of_pairs(pairs, low), 4);
}

/* With the left bytes in one half and the right bytes in the other, one multiply-accumulate adds the pairs. */
INLINE vec v_arranged(vec pairs) {
    return vqtbl1q_u8(pairs, (vec){0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15});
}

INLINE uint16x8_t products_of_halves(vec a, vec b) {
    return vmlal_high_u8(vmull_u8(vget_low_u8(a), vget_low_u8(b)), a, b);
}

INLINE vec w_weigh_arranged(vec pairs, vec high, vec low) {
    return (vec)vsraq_n_u16(products_of_halves(pairs, high), products_of_halves(pairs, low), 4);
}

INLINE vec w_add_pairs(vec a, vec b) { return (vec)vpadalq_u8(vpaddlq_u8(a), b); }

/* The instruction doubles its product. */
INLINE vec w_add_high_products(vec a, vec x, vec b, vec y) {
    const int16x8_t first = vqdmulhq_s16((int16x8_t)a, (int16x8_t)x), second = vqdmulhq_s16((int16x8_t)b, (int16x8_t)y);
    return (vec)vsraq_n_s16(vshrq_n_s16(first, 1), second, 1);
}

INLINE vec w_quarters_to_bytes(vec a, vec b) {
    return vrshrn_high_n_u16(vrshrn_n_u16((uint16x8_t)a, 2), (uint16x8_t)b, 2);
}

INLINE vec w_weigh_bytes(vec pairs, vec weights) { return (vec)products_of_halves(pairs, weights); }
INLINE vec w_doubled_high_product(vec a, vec b) { return (vec)vqdmulhq_s16((int16x8_t)a, (int16x8_t)b); }
INLINE vec w_32nds_to_bytes(vec a, vec b) {
    return vrshrn_high_n_u16(vrshrn_n_u16((uint16x8_t)a, 5), (uint16x8_t)b, 5);
}

/* With one tap in each half, a multiply-accumulate can take its weight from a single lane. */
INLINE vec w_arranged_taps(vec pairs) {
    return vqtbl1q_u8(pairs, (vec){0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15});
}

/* Interleaving and deinterleaving, which ld2 to ld4 and st2 to st4 do by themselves */

#define LOAD_DEINTERLEAVED(channels, bits, count) \
    if (itemsize * 8 == bits) { \
        const uint##bits##x##count##x##channels##_t in = vld##channels##q_u##bits((const void *)src); \
        EACH(c, channels) plane[c] = (vec)in.val[c]; \
    }
#define STORE_INTERLEAVED(channels, bits, count) \
    if (itemsize * 8 == bits) { \
        uint##bits##x##count##x##channels##_t out; \
        EACH(c, channels) out.val[c] = (uint##bits##x##count##_t)plane[c]; \
        vst##channels##q_u##bits((void *)dst, out); \
    }
#define ANY_ITEMSIZE(X, channels) \
    case channels: X(channels, 8, 16) X(channels, 16, 8) X(channels, 32, 4) X(channels, 64, 2) break;

INLINE void v_load_deinterleaved(int itemsize, int channels, const uint8_t *src, vec *plane) {
    switch (channels) {
        ANY_ITEMSIZE(LOAD_DEINTERLEAVED, 2) ANY_ITEMSIZE(LOAD_DEINTERLEAVED, 3) ANY_ITEMSIZE(LOAD_DEINTERLEAVED, 4)
    }
}

INLINE void v_store_interleaved(int itemsize, int channels, uint8_t *dst, vec *plane) {
    switch (channels) {
        ANY_ITEMSIZE(STORE_INTERLEAVED, 2) ANY_ITEMSIZE(STORE_INTERLEAVED, 3) ANY_ITEMSIZE(STORE_INTERLEAVED, 4)
    }
}

INLINE void v_deinterleave_three(vec *v) {
    const vec pixels[] = {v[0], v[1], v[2]}, first = {0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36, 39, 42, 45};
    EACH(c, 3) v[c] = look_up(3, pixels, vaddq_u8(first, vdupq_n_u8((uint8_t)c)));
}

/* Integers */

INLINE vint i_splat(int32_t x) { return vdupq_n_s32(x); }
INLINE vint i_clamp(vint v, vint low, vint high) { return vminq_s32(vmaxq_s32(v, low), high); }

INLINE uint32_t i_least_unsigned(int count, const vint *v) {
    uint32x4_t least = (uint32x4_t)v[0];
    EACH(i, count - 1) least = vminq_u32(least, (uint32x4_t)v[i + 1]);
    return vminvq_u32(least);
}

INLINE int16x8_t widen_bytes(int half, vec v) {
    return (int16x8_t)(half ? vmovl_high_u8(v) : vmovl_u8(vget_low_u8(v)));
}

INLINE void i_weigh_two(vint *sum, vec a, vec b, const rs_weight_pair *pair) {
    const int16x4_t low = (int16x4_t)vld1_u8((const uint8_t *)pair);
    EACH(i, 2) {
        const int16x8_t first = widen_bytes(i, a), second = widen_bytes(i, b);
        sum[2 * i] =
            vmlal_lane_s16(vmlal_lane_s16(sum[2 * i], vget_low_s16(first), low, 0), vget_low_s16(second), low, 1);
        sum[2 * i + 1] = vmlal_high_lane_s16(vmlal_high_lane_s16(sum[2 * i + 1], first, low, 0), second, low, 1);
    }
}

/* Hides a value from the optimizer, which would widen each weight by itself, and regroup the sums so that fewer become
 * multiply-accumulates. */
INLINE vec opaque(vec v) {
    __asm__("" : "+w"(v));
    return v;
}

INLINE void w_weigh_two(vec *sum, vec a, vec b, const rs_weight_pair *pair) {
    const uint16x8_t high = (uint16x8_t)opaque((vec)vmovl_s8((int8x8_t)vld1_u8((const uint8_t *)pair)));
    EACH(i, 2) {
        const uint16x8_t first = (uint16x8_t)widen_bytes(i, a), second = (uint16x8_t)widen_bytes(i, b);
        sum[i] = opaque((vec)vmlaq_laneq_u16((uint16x8_t)sum[i], first, high, 4));
        sum[i] = opaque((vec)vmlaq_laneq_u16((uint16x8_t)sum[i], second, high, 5));
    }
}

/* Dot products are optional from ARMv8.2 on, and isa/dispatch.c uses them only where the CPU has them. They are written
 * as machine code, so their functions need no attribute. No `target` attribute would suit every build: clang 14 refuses
 * GCC's spelling, and GCC inlines nothing into a function whose target lacks an extension that -mcpu has. */
#define HAS_DOT_PRODUCTS

/* The opcodes of UDOT and SDOT Vd.4S, Vn.16B, Vm.4B[index]. */
#define UDOT "0x6f80e000"
#define SDOT "0x4f80e000"

/* Gives the assembler a symbol for the number of each vector register, since the compiler prints only its name. */
#define NUMBER_REGISTERS \
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
    ".set .Lnumber_of_v\\n, \\n\n" \
    ".endr\n"

/* Adds to each integer of `sum` the products of its four bytes and those of integer `index` of `digits`. */
#define DOT(opcode, sum, bytes, digits, index) \
    __asm__(NUMBER_REGISTERS ".inst " opcode " + .Lnumber_of_%0 + (.Lnumber_of_%1 << 5) + (.Lnumber_of_%2 << 16)" \
                             " + ((" #index " & 1) << 21) + ((" #index " >> 1) << 11)" \
            : "+w"(sum) \
            : "w"(bytes), "w"(digits))

/* A weight is split into three digits of a byte each, of which the lowest is unsigned and the others are signed. For
 * the signed digits, the pixels are made signed by subtracting 128, and that is corrected at the end. */
INLINE void i_weigh_fours(bool split, vint *sum, const uint8_t *line, int64_t step, int fours,
                          const rs_weight_pair *pair) {
    const vec by_digit = {0, 2, 8, 10, 1, 3, 9, 11, 4, 5, 12, 13}, minus_128 = vdupq_n_u8(0x80);
    vint middle[4], high[4], excess = i_splat(0);
    EACH(i, 4) middle[i] = high[i] = i_splat(0);
    _Pragma("GCC unroll 2") for (const rs_weight_pair *end = pair + 2 * fours; pair != end; pair += 2) {
        const vec digits = vqtbl1q_u8(v_load((const uint8_t *)pair), by_digit);
        const vec a = v_load(line), b = v_load(line + step), c = v_load(line + 2 * step), d = v_load(line + 3 * step);
        EACH(i, 4) {
            const vec taps = v_interleave(i % 2, 2, v_interleave(i / 2, 1, a, b), v_interleave(i / 2, 1, c, d));
            DOT(UDOT, sum[i], taps, digits, 0);
            DOT(SDOT, middle[i], v_flip_top_bits(taps), digits, 1);
            if (split) DOT(SDOT, high[i], v_flip_top_bits(taps), digits, 2);
        }
        DOT(SDOT, excess, digits, minus_128, 0);
        line = advanced(line, 4 * step);
    }
    EACH(i, 4) {
        middle[i] = vsubq_s32(middle[i], vdupq_laneq_s32(excess, 1));
        if (split) middle[i] = i_add(middle[i], vshlq_n_s32(vsubq_s32(high[i], vdupq_laneq_s32(excess, 2)), 8));
        sum[i] = i_add(sum[i], vshlq_n_s32(middle[i], 8));
    }
}

INLINE vec w_split_sums_to_bytes(const vint *low, const vec *high) {
    uint16x8_t half[2];
    EACH(i, 2) half[i] = vaddq_u16(vuzp2q_u16((uint16x8_t)low[2 * i], (uint16x8_t)low[2 * i + 1]), (uint16x8_t)high[i]);
    return vqshrun_high_n_s16(vqshrun_n_s16((int16x8_t)half[0], RS_SPLIT_BITS - 16), (int16x8_t)half[1],
                              RS_SPLIT_BITS - 16);
}

INLINE vec i_sums_to_bytes(const vint *sum, int bits) {
    int16x8_t half[2];
    EACH(i, 2) half[i] = vuzp1q_s16((int16x8_t)(sum[2 * i] >> bits), (int16x8_t)(sum[2 * i + 1] >> bits));
    return vqmovun_high_s16(vqmovun_s16(half[0]), half[1]);
}

/* The values fit in 16 bits, so the first narrowing need not saturate. */
INLINE vec i_saturate_to_bytes(const vint *v) { return i_sums_to_bytes(v, 0); }

INLINE vint i_add_pair_products(vint sum, vec a, vec b) {
    const int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return i_add(sum, vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
}

INLINE vint i_weigh_taps(vint sum, vec taps, vec weights, int k) {
    const int16x8_t t = (int16x8_t)taps, w = (int16x8_t)weights;
#define BY_PAIR(first) vmlal_high_laneq_s16(vmlal_laneq_s16(sum, vget_low_s16(t), w, first), t, w, first + 1)
    return k == 0 ? BY_PAIR(0) : k == 1 ? BY_PAIR(2) : k == 2 ? BY_PAIR(4) : BY_PAIR(6);
}

INLINE void widen_signed(int16x8_t half, vint *v) {
    v[0] = vmovl_s16(vget_low_s16(half));
    v[1] = vmovl_high_s16(half);
}

INLINE void widen_unsigned(uint16x8_t half, vint *v) {
    v[0] = (vint)vmovl_u16(vget_low_u16(half));
    v[1] = (vint)vmovl_high_u16(half);
}

/* Widens the four bytes from index `first` to integers. An index past the vector gives 0. */
INLINE vint i_spread(vec v, uint32_t first) {
    return i_look_up(v, (vint)(((uints){0, 1, 2, 3} + first) | 0xffffff00u));
}

INLINE void i_load_block(rs_type type, const uint8_t *p, vint *v) {
    switch (type) {
    case RS_U8:
        EACH(i, 8) v[i] = i_spread(v_load(p + i / 4 * 16), i % 4 * 4);
        break;
    case RS_I8:
        EACH(i, 2) {
            const int8x16_t bytes = (int8x16_t)v_load(p + 16 * i);
            widen_signed(vmovl_s8(vget_low_s8(bytes)), v + 4 * i);
            widen_signed(vmovl_high_s8(bytes), v + 4 * i + 2);
        }
        break;
    case RS_U16:
        EACH(i, 4) widen_unsigned((uint16x8_t)v_load(p + 16 * i), v + 2 * i);
        break;
    case RS_I16:
        EACH(i, 4) widen_signed((int16x8_t)v_load(p + 16 * i), v + 2 * i);
        break;
    default:
        EACH(i, 8) v[i] = (vint)v_load(p + 16 * i);
        break;
    }
}

INLINE void store_bytes(rs_type type, uint8_t *p, const int16x8_t *half) {
    if (type == RS_U8)
        EACH(i, 2) v_store(p + 16 * i, vqmovun_high_s16(vqmovun_s16(half[2 * i]), half[2 * i + 1]));
    else
        EACH(i, 2) v_store(p + 16 * i, (vec)vqmovn_high_s16(vqmovn_s16(half[2 * i]), half[2 * i + 1]));
}

INLINE void i_store_block(rs_type type, uint8_t *p, const vint *v) {
    if (type == RS_I32) {
        EACH(i, 8) v_store(p + 16 * i, (vec)v[i]);
    } else if (type == RS_U16) {
        EACH(i, 4) v_store(p + 16 * i, (vec)vqmovun_high_s32(vqmovun_s32(v[2 * i]), v[2 * i + 1]));
    } else {
        int16x8_t half[4];
        EACH(i, 4) half[i] = vqmovn_high_s32(vqmovn_s32(v[2 * i]), v[2 * i + 1]);
        if (type == RS_I16)
            EACH(i, 4) v_store(p + 16 * i, (vec)half[i]);
        else store_bytes(type, p, half);
    }
}

INLINE void i_store_sums(rs_type type, uint8_t *p, const vint *v, const vint *small) {
    int16x8_t half[4];
    EACH(i, 4)
        half[i] = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(v[2 * i]), v[2 * i + 1]),
                             vuzp1q_s16((int16x8_t)small[2 * i], (int16x8_t)small[2 * i + 1]));
    store_bytes(type, p, half);
}

/* Decoding */

INLINE vec w_load_bytes(const uint8_t *p) { return (vec)vmovl_u8(vld1_u8(p)); }
INLINE vec v_subtract_or_zero(vec a, vec b) { return vqsubq_u8(a, b); }

INLINE vec w_rounded_to_bytes(vec a, vec b, int bits) {
    const int16x8_t shift = vdupq_n_s16((int16_t)-bits);
    return vqmovn_high_u16(vqmovn_u16(vrshlq_u16((uint16x8_t)a, shift)), vrshlq_u16((uint16x8_t)b, shift));
}

/* Floats */

INLINE vfloat f_splat(float x) { return vdupq_n_f32(x); }
INLINE vfloat i_to_float(vint v) { return vcvtq_f32_s32(v); }
INLINE vfloat f_fma(vfloat a, vfloat b, vfloat c) { return vfmaq_f32(c, a, b); }
INLINE vfloat f_round_even(vfloat v) { return vrndnq_f32(v); }
INLINE vfloat f_round_away(vfloat v) { return vrndaq_f32(v); }
INLINE vint f_to_int(vfloat v) { return vcvtnq_s32_f32(v); }
INLINE vint f_to_int_unchecked(vfloat v) { return f_to_int(v); }

INLINE vfloat f_min(vfloat a, vfloat b) { return vminq_f32(a, b); }
INLINE vfloat f_max(vfloat a, vfloat b) { return vmaxq_f32(a, b); }
INLINE uint32_t f_greater_bits(vfloat a, vfloat b) { return vaddvq_u32(vcgtq_f32(a, b) & (uint32x4_t){1, 2, 4, 8}); }

INLINE vfloat f_permute(vfloat v, vint index) {
    return (vfloat)vqtbl1q_u8((vec)v, (vec)vmlaq_n_s32(i_splat(0x03020100), index, 0x04040404));
}

/* This minimum gives the other operand if one is NaN. */
INLINE int64x2_t round_doubles(vec v) { return vcvtnq_s64_f64(vminnmq_f64((float64x2_t)v, vdupq_n_f64(INT32_MAX))); }
INLINE vec d_round_to_ints(vec a, vec b) {
    return (vec)vqmovn_high_s64(vqmovn_s64(round_doubles(a)), round_doubles(b));
}

INLINE void f_load_block(rs_type type, const uint8_t *p, vfloat *v) {
    switch (type) {
    case RS_F16:
        EACH(i, 4) {
            const float16x8_t half = (float16x8_t)v_load(p + 16 * i);
            v[2 * i] = vcvt_f32_f16(vget_low_f16(half));
            v[2 * i + 1] = vcvt_high_f32_f16(half);
        }
        break;
    case RS_F64:
        EACH(i, 8)
            v[i] =
                vcvt_high_f32_f64(vcvt_f32_f64((float64x2_t)v_load(p + 32 * i)), (float64x2_t)v_load(p + 32 * i + 16));
        break;
    default:
        EACH(i, 8) v[i] = (vfloat)v_load(p + 16 * i);
        break;
    }
}

INLINE void f_store_block(rs_type type, uint8_t *p, const vfloat *v) {
    if (type == RS_F16)
        EACH(i, 4) v_store(p + 16 * i, (vec)vcvt_high_f16_f32(vcvt_f16_f32(v[2 * i]), v[2 * i + 1]));
    else
        EACH(i, 8) v_store(p + 16 * i, (vec)v[i]);
}
