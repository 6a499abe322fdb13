/* The kernels' signatures and contracts, and the table that each instruction set fills.
 *
 * A kernel that takes an rs_loop2d runs its two loops. It never reads outside the span of their source, and never
 * leaves a byte changed that is not one of their destination elements. Source and destination are disjoint, so a kernel
 * may write an element twice, which is how rows end without a scalar tail. Nothing need be aligned. Whatever a kernel
 * "needs", it asserts in the sanitizer build. */
#pragma once

#include "../formula.h"
#include "colour.h"
#include "rows.h"
#include "single_pass.h"

typedef struct {
    const uint8_t *src;
    uint8_t *dst;
    int64_t n, src_step, dst_step;      /* the inner loop; steps are in bytes */
    int64_t rows, src_pitch, dst_pitch; /* the outer loop */
    int64_t itemsize;                   /* bytes in one element */
} rs_loop2d;

/* Keeps iterations [first, first + n) of the inner loop. */
RS_INLINE rs_loop2d rs_columns_of(rs_loop2d p, int64_t first, int64_t n) {
    p.src += first * p.src_step;
    p.dst += first * p.dst_step;
    p.n = n;
    return p;
}

/* Keeps iterations [first, first + rows) of the outer loop. */
RS_INLINE rs_loop2d rs_rows_of(rs_loop2d p, int64_t first, int64_t rows) {
    p.src += first * p.src_pitch;
    p.dst += first * p.dst_pitch;
    p.rows = rows;
    return p;
}

/* v_interleave works within 128-bit blocks of a vector. A byte shuffle's span is the bytes that it can pick from in one
 * register, which is either such a block or the whole vector. */
enum { RS_BLOCK128 = 16, RS_WIDEST_SHUFFLE_SPAN = 64 };

/* A gather writes a block of `vectors` vectors at a time, and each shuffle span of those picks from `loads` loads. */
enum { RS_MAX_GATHER_VECTORS = 16, RS_MAX_GATHER_LOADS = 8, RS_HELD_LOADS = 4 };

typedef enum {
    RS_OWN_LOADS,      /* each shuffle span has loads of its own */
    RS_SHARED_LOADS,   /* all the vectors pick from the same adjacent loads, as NEON's tbl can */
    RS_STRAIGHT_LOADS, /* each load is a whole vector, and each 128-bit half picks from its own half */
    RS_CROSSED_LOADS,  /* the same, and then the two halves are swapped */
} rs_loading;

typedef struct rs_gather {
    const rs_kernels *kernels; /* the instruction set that the tables are for */
    int vectors, loads;
    rs_loading loading;
    int64_t repeats;     /* iterations of the inner loop in one block */
    int64_t last;        /* the offset of the last vector, which ends where the block ends */
    int64_t low, extent; /* the source bytes of a block, relative to its first element */
    int32_t *offset;     /* [vector][load][span]: where to load from */
    uint8_t *index;      /* [vector][byte]: a span's bytes * the load + the byte within that load */
    /* A faster gather for the middle of a row, or NULL. Its loads reach up to `margin` iterations beyond either end. */
    struct rs_gather *interior;
    int64_t margin;
    size_t bytes; /* the memory that this and its tables take */
} rs_gather;

/* A value kernel converts this many elements at a time, or a multiple: see rs_kernels.block. */
enum { RS_VALUE_BLOCK = 32, RS_WIDE_BLOCK = 64 };

/* What a value kernel prefetches while it computes: `step` bytes for each RS_VALUE_BLOCK elements, from `next` on. If
 * `step` is 0, it prefetches its own source. */
typedef struct {
    uintptr_t next;
    int64_t step;
} rs_prefetch;

/* Whether a value kernel has time to prefetch the next tile. With wider elements it already waits for memory itself. */
RS_INLINE bool rs_value_prefetches(rs_type src, rs_type dst) { return rs_size(src) == 1 && rs_size(dst) <= 2; }

typedef enum {
    RS_UNIFORM,        /* rows are dense on both sides, and have one value of each constant */
    RS_PERIODIC,       /* the same, but the constants vary along them */
    RS_TO_PLANAR,      /* also deinterleaves: each iteration is a pixel of the source */
    RS_TO_INTERLEAVED, /* also interleaves: each iteration is a pixel of the destination */
} rs_value_style;

enum { RS_MAX_CHANNELS = 4 };

/* The loop over channels, which a fused kernel has as well as its rs_loop2d. */
typedef struct {
    int64_t count, src_step, dst_step;
} rs_channels;

/* Whether a load of `window` bytes holds window / 4 pixels of 8-bit channels, which then widen to as many bytes of
 * floats. */
RS_INLINE bool rs_pixels_fit_window(int64_t window, int64_t pixel_step, rs_channels c) {
    return (window / 4 - 1) * rs_abs(pixel_step) + (c.count - 1) * c.src_step < window;
}

/* Whether a fused kernel shuffles pixels of two and four channels, as well as of three. */
RS_INLINE bool rs_fuses_any_channels(rs_type from, rs_type to) { return from == RS_F32 && to == RS_F32; }

/* Whether a fused kernel can run an inner loop with these steps. Both sides must be dense, except for a source of
 * interleaved bytes. There, 16 bytes must hold four pixels, and must not reach beyond eight. */
RS_INLINE bool rs_can_fuse(rs_value_style style, const rs_formula *f, int64_t src_step, int64_t dst_step,
                           rs_channels c) {
    const int64_t from = rs_size(f->src), to = rs_size(f->dst);
    if (c.count > RS_MAX_CHANNELS) return false;
    const bool shuffles = c.count == 3 || (c.count > 1 && rs_fuses_any_channels(f->src, f->dst));
    if (style == RS_TO_INTERLEAVED) return shuffles && src_step == from && c.dst_step == to && dst_step == c.count * to;
    if (from > 1) return shuffles && dst_step == to && c.src_step == from && src_step == c.count * from;
    if (dst_step != to || c.src_step < 0 || rs_abs(src_step) > RS_BLOCK128 || c.src_step > RS_BLOCK128) return false;
    const int64_t pixel = (c.count - 1) * c.src_step + 1;
    return 3 * rs_abs(src_step) + pixel <= RS_BLOCK128 && 7 * rs_abs(src_step) + pixel >= RS_BLOCK128;
}

typedef struct {
    const rs_formula *formula;
    rs_channels channels; /* for a fused kernel, whose `pitch` steps over channels and not rows */
    /* If this is 0, each row has one value of each constant, at column[k][row * pitch[k]]. Otherwise the constants
     * repeat along every row with this period, which is at least RS_VALUE_BLOCK, and each column holds one period and
     * rs_kernels.block values more. */
    int64_t period;
    int64_t cycle; /* if above 1, they also repeat after this many elements */
    const float *column[RS_MAX_COLUMNS];
    int64_t pitch[RS_MAX_COLUMNS];
    rs_prefetch ahead;
} rs_constants;

/* How many bytes ahead of its loads and its stores a kernel prefetches: see prefetch.h. Kernels with many
 * specializations take this as an argument, since computing it would be a sixth of the code of each. */
typedef struct {
    int64_t loads, stores;
} rs_prefetch_distance;

typedef void rs_move_kernel(const rs_loop2d *);

/* Applies a formula, in one rs_value_style. Needs n >= RS_VALUE_BLOCK. */
typedef void rs_value_kernel(const rs_loop2d *, const rs_constants *, rs_prefetch_distance);

/* The kernels for one shape of formula in one style. */
typedef struct {
    const char *name; /* of the instruction set */
    rs_value_style style;
    bool is_general;                 /* they read the types and operations at run time */
    rs_value_kernel *kernel;         /* NULL for a fused style that the formula lacks */
    rs_value_kernel *wide_kernel;    /* a faster one, for blocks of RS_WIDE_BLOCK; or NULL */
    rs_value_kernel *checked_kernel; /* for dense rows, if NaN or overflow can make the others fail; or NULL */
} rs_formula_kernels;

/* Runs those kernels on any loops, and handles NaN and overflow. Only a fused style needs n >= RS_VALUE_BLOCK. */
void rs_apply_formula(const rs_formula_kernels *, const rs_loop2d *, const rs_constants *);

enum { RS_TABLE_BYTES = 256 };

/* Lookup tables: one for each row or, if the inner loop runs over pixels, one for each channel. */
typedef struct {
    const uint8_t *entries;
    int64_t pitch;
    rs_channels channels;
} rs_tables;

/* Replaces each byte by its entry in a table. Needs n >= rs_kernels.block. */
typedef void rs_look_up_kernel(const rs_loop2d *, const rs_tables *);

enum { RS_WIDEST_LOOKED_UP_PIXEL = 4 };

/* Whether look_up_interleaved can run an inner loop with these steps. It reads interleaved pixels of up to four bytes,
 * and writes dense planar or interleaved ones. */
RS_INLINE bool rs_can_look_up_interleaved(int64_t src_step, int64_t dst_step, rs_channels c) {
    if (c.count > RS_MAX_CHANNELS || rs_abs(src_step) > RS_WIDEST_LOOKED_UP_PIXEL) return false;
    if ((c.count - 1) * rs_abs(c.src_step) >= rs_abs(src_step)) return false;
    return dst_step == 1 || (c.dst_step == 1 && dst_step == c.count);
}

struct rs_kernels {
    const char *name;
    int vector, shuffle_span; /* bytes in a vector and in a shuffle's span; 0 means no shuffles and no shortcuts */
    int move_vector;          /* bytes that the moves need in a row, which may be a narrower vector's */
    int shuffle_registers;    /* how many adjacent vectors one shuffle can pick from */
    int block; /* elements that the value kernels take at their full speed, and rows in a filter's strip */
    const rs_kernels *narrower; /* for what these cannot take; the portable kernels come last */

    /* Copies any loops, one element at a time. */
    rs_move_kernel *elements;
    /* Copies rows of n adjacent bytes. */
    rs_move_kernel *rows;
    /* Fills each dense row with one element of 1, 2, 4 or 8 bytes, so src_step is 0. It needs rows of move_vector
     * bytes. */
    rs_move_kernel *fill;
    /* Repeats a gather's block along each row. It needs n >= repeats, and an extent of at least a shuffle's span unless
     * src_step is 0. */
    void (*gather)(const rs_loop2d *, const rs_gather *);
    /* Finds each group's windows. It returns the most that any group needs, or 0 if that is too many. */
    int (*find_windows)(const rs_window_search *);

    /* The next five exchange the two loops, so dst_step == src_pitch == itemsize. That is 1, 2, 4 or 8, except in
     * transpose_padded. */

    /* Splits interleaved pixels of 2 to 4 elements into `rows` planes. It needs n > move_vector / itemsize. */
    rs_move_kernel *deinterleave;
    /* Interleaves n planes, from 2 to 4, into dense pixels. It needs rows >= move_vector / itemsize. */
    rs_move_kernel *interleave;
    /* Needs n >= move_vector / itemsize, and src_step != 0 if rows < RS_BLOCK128 / itemsize. */
    rs_move_kernel *transpose;
    /* For shorter rows. Needs rows >= RS_BLOCK128 / itemsize, and a dense dst if n is less than that. */
    rs_move_kernel *transpose_short;
    /* For an item size of 3, 5, 6 or 7. */
    rs_move_kernel *transpose_padded;

    rs_formula_kernels (*find_formula_kernels)(const rs_formula *, rs_value_style);
    rs_look_up_kernel *look_up;             /* in dense rows; NULL without a wide shuffle */
    rs_look_up_kernel *look_up_interleaved; /* NULL unless the registers hold a table for each channel */

    /* rows.h describes the arguments of the rest. The next four may write up to RS_OVERRUN bytes past a row. */

    const rs_pickers *by_windows; /* indexed by the number of windows, which is 0 for the portable kernels */
    void (*blend_vertical)(const rs_row_pair *wide, int64_t n, uint8_t *dst);
    /* Applies v_arranged to each vector of a table. A blend that has both indices and weights needs that order in
     * both. */
    void (*arrange)(uint8_t *table, int64_t n);
    /* a + (b - a) * t in float32, or a itself where t is 0. `t` has n values if `each`, else one. */
    void (*lerp)(const float *a, const float *b, const float *t, bool each, int64_t n, float *dst);

    /* The next five read and write nothing outside their rows. */

    /* Transposes n >= RS_BLOCK128 columns of `rows` rows into lines of `block` bytes. If there are fewer rows than
     * that, the last one is repeated. */
    void (*strip)(const uint8_t *src, int64_t pitch, int64_t rows, int64_t n, uint8_t *strip);
    void (*filter)(const rs_filtering *);
    /* A vector kernel needs a whole vector of pixels, and whole pairs of those that share their chroma. */
    void (*decode)(const rs_decoding *);
    /* Makes n bytes of 16-bit words: min((word + 2^(extra_bits - 1)) >> extra_bits, 255), for 1 to 8 extra bits.
     * `ahead` is as for a pick. Needs a whole vector. */
    void (*narrow)(const uint8_t *words, int64_t n, int extra_bits, int64_t ahead, uint8_t *dst);
    void (*transpose_runs)(const rs_transposing *);
    /* Lays n RGBA pixels on white, as RGB: 255 - ((255 - v) * alpha + 127) / 255. Needs a whole vector of pixels. */
    void (*over_white)(const uint8_t *rgba, int64_t n, uint8_t *rgb);

    const struct rs_mask_kernels *masks; /* see masks.h; NULL for AVX-512 and plain C */

    /* colour.h describes the arguments of the next three. A vector kernel needs a whole vector of pixels, and for
     * `encode` whole pairs of those that share their chroma. See also rs_spare_pixels. */

    void (*gray)(const rs_luma_weights *, const rs_rgb_rows *, int64_t n, uint8_t *dst);
    void (*stretch_luma)(const uint8_t *y, int64_t n, int64_t ahead, uint8_t *dst);
    void (*encode)(const rs_rgb_to_yuv *);

    const rs_single_pass_kernels *single_pass; /* NULL for the portable kernels */

    const struct rs_warp_kernels *warp; /* see warp/kernels.h */
    const struct rs_reducers *reducers; /* and reduce/kernels.h */
};

/* Whether the kernel keeps a block's tables in registers. Each such form must be among the FORMS of gather.inc. */
RS_INLINE bool rs_gather_is_held(const rs_gather *g) {
    const int vector = g->kernels->vector;
    if (g->loading == RS_SHARED_LOADS) return true;
    if (g->last != (g->vectors - 1) * vector || g->loads > RS_HELD_LOADS) return false;
    /* AVX2, the only set with two spans in a vector, has registers for three vectors only if each has at most two
     * loads. */
    return g->vectors == 1 || (g->vectors == 3 && (g->loads <= 2 || g->kernels->shuffle_span == vector));
}

RS_INLINE const rs_pickers *rs_pickers_for(const rs_picks *p) { return &p->kernels->by_windows[p->windows]; }

/* Reorders the `start`s of an rs_window_search, which has one set for each `group` bytes, into the kernels' order:
 * [vector][window][span]. */
RS_INLINE void rs_list_windows(const rs_kernels *kernels, const int32_t *start, int group, int64_t vectors, int windows,
                               int32_t *listed) {
    const int spans = kernels->vector / kernels->shuffle_span, groups = kernels->vector / group;
    for (int64_t vector = 0; vector < vectors; vector++, start += groups * RS_MAX_WINDOWS)
        for (int k = 0; k < windows; k++)
            for (int span = 0; span < spans; span++) *listed++ = start[(groups > 1 ? span : 0) * RS_MAX_WINDOWS + k];
}

/* The widest kernels, from these on, whose vector is no longer than `bytes`. */
RS_INLINE const rs_kernels *rs_kernels_for(const rs_kernels *kernels, int64_t bytes) {
    while (kernels->vector > bytes) kernels = kernels->narrower;
    return kernels;
}

/* Gives the best kernels, from these on, that make a row of so many pixels in a single pass, or else NULL. A row's last
 * block overlaps the one before, and narrower kernels are faster if that repeats more than a sixth of the row. */
RS_INLINE const rs_kernels *rs_single_pass_kernels_for(const rs_kernels *kernels, int64_t pixels) {
    if (!kernels->single_pass) return NULL;
    while (kernels->narrower->single_pass && (kernels->block > pixels || 6 * (-pixels & (kernels->block - 1)) > pixels))
        kernels = kernels->narrower;
    return kernels->block <= pixels ? kernels : NULL;
}

extern const rs_kernels rs_scalar_kernels, rs_avx2_kernels, rs_avx512_kernels;
extern const rs_kernels rs_neon_kernels, rs_neon_dot_kernels, rs_neon_nodot_kernels;

/* Gives the kernel tables that this CPU can run, with the best at rank 0, and NULL after the last. */
const rs_kernels *rs_supported_kernels(int rank);

/* The portable value kernel. It is the only one that takes any n, but it takes no shortcuts. */
rs_value_kernel rs_scalar_value;
rs_formula_kernels rs_find_scalar_formula_kernels(const rs_formula *, rs_value_style);
