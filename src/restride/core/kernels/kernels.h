/* The kernels' signatures and contracts, and the table that each instruction set fills.
 *
 * A kernel that takes a patch runs its two loops. None reads outside the span of the patch's source or
 * leaves a byte changed that is not one of its destination elements. Source and destination are
 * disjoint, so a kernel may write an element twice: that is how rows end without a scalar tail.
 * Nothing need be aligned. What a kernel "needs", it asserts in the sanitizer build.
 */
#pragma once

#include "../formula.h"
#include "rows.h"

typedef struct {
    const uint8_t *src;
    uint8_t *dst;
    int64_t n, src_step, dst_step;      /* the inner loop; steps are in bytes */
    int64_t rows, src_pitch, dst_pitch; /* the outer loop */
    int64_t itemsize;                   /* bytes in one element */
} rs_loop2d;

/* Turns [first, first + n) of a patch's inner loop. */
RS_INLINE rs_loop2d rs_columns_of(rs_loop2d p, int64_t first, int64_t n) {
    p.src += first * p.src_step;
    p.dst += first * p.dst_step;
    p.n = n;
    return p;
}

/* Turns [first, first + rows) of a patch's outer loop. */
RS_INLINE rs_loop2d rs_rows_of(rs_loop2d p, int64_t first, int64_t rows) {
    p.src += first * p.src_pitch;
    p.dst += first * p.dst_pitch;
    p.rows = rows;
    return p;
}

/* Zips work within lanes of this many bytes. A byte shuffle reaches across a segment, which is a lane or a vector. */
enum { RS_BLOCK128 = 16, RS_WIDEST_SEGMENT = 64 };

enum { RS_CACHE_LINE = 64 };

/* A gather builds a block of `vectors` destination vectors from `loads` loads for each segment. */
enum { RS_MAX_GATHER_VECTORS = 16, RS_MAX_GATHER_LOADS = 8, RS_HELD_LOADS = 4 };

typedef enum {
    RS_OWN_LOADS,      /* each segment has loads of its own */
    RS_SHARED_LOADS,   /* all the vectors pick from the same, adjacent loads (see rs_kernels.window) */
    RS_STRAIGHT_LOADS, /* each load is a whole vector, and each lane picks from its own part */
    RS_CROSSED_LOADS,  /* the same, and then the two lanes change places */
} rs_loading;

typedef struct rs_gather {
    const rs_kernels *kernels; /* that it is made for */
    int vectors, loads;
    rs_loading loading;
    int64_t iterations;  /* of the inner loop, in one block */
    int64_t last;        /* where the block's last vector goes: flush with the block's end */
    int64_t low, extent; /* the source bytes of a block, relative to its first element */
    int32_t *offset;     /* [vector][load][segment]: where to load from */
    uint8_t *index;      /* [vector][byte]: the bytes of a segment * load + the byte within that load */
    /* A faster form of the block, or NULL. Its loads reach up to `margin` turns beyond either end. */
    struct rs_gather *interior;
    int64_t margin;
    size_t bytes; /* that this takes, with its tables */
} rs_gather;

/* A value kernel converts this many elements at a time, or a multiple: see rs_kernels.block. */
enum { RS_VALUE_BLOCK = 32, RS_WIDE_BLOCK = 64 };

/* Memory to ask for while a value kernel computes, `step` bytes of it with each RS_VALUE_BLOCK elements. With a
 * step of 0, it asks for its own source. */
typedef struct {
    uintptr_t next;
    int64_t step;
} rs_prefetch;

/* With wider elements it is the kernel that waits for memory, and asking for more only slows it. */
RS_INLINE bool rs_value_prefetches(rs_type src, rs_type dst) { return rs_size(src) == 1 && rs_size(dst) <= 2; }

typedef enum {
    RS_UNIFORM,        /* rows are dense on both sides, and have one value of each constant */
    RS_PERIODIC,       /* the same, but the constants vary along them */
    RS_TO_PLANAR,      /* fused with a shuffle: each turn is a pixel of the source */
    RS_TO_INTERLEAVED, /* or of the destination */
} rs_value_style;

enum { RS_MAX_CHANNELS = 4 };

/* The third loop of a fused kernel. */
typedef struct {
    int64_t count, src_step, dst_step;
} rs_channels;

/* Whether one load of so many bytes holds as many pixels of bytes as it has room for floats. */
RS_INLINE bool rs_pixels_fit_window(int64_t window, int64_t pixel_step, rs_channels c) {
    return (window / 4 - 1) * rs_abs(pixel_step) + (c.count - 1) * c.src_step < window;
}

/* Whether a fused kernel shuffles pixels of two and four channels, as well as of three. */
RS_INLINE bool rs_fuses_any_channels(rs_type from, rs_type to) { return from == RS_F32 && to == RS_F32; }

/* Whether a fused kernel takes turns with these steps. Planes must be dense, and so must pixels; but from bytes, a lane
 * need only hold four pixels, and reach no further than the next four. */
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
    rs_channels channels; /* for a fused kernel, in whose constants they take the place of rows */
    /* 0: each row has one value of each constant, at column[k][row * pitch[k]].
     * Else constants repeat along every row with this period, which is at least RS_VALUE_BLOCK, and
     * each column holds a period and rs_kernels.block more. */
    int64_t period;
    int64_t cycle; /* if above 1, they also repeat after this many elements */
    const float *column[RS_MAX_COLUMNS];
    int64_t pitch[RS_MAX_COLUMNS];
    rs_prefetch ahead;
} rs_constants;

/* How many bytes ahead of its loads and its stores a kernel asks for memory: see prefetch.h. Kernels that have many
 * copies are told, since working it out would be a sixth of each. */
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
    rs_value_kernel *careful_kernel; /* for dense rows, if NaN or an overflow can make the others go wrong; or NULL */
} rs_formula_kernels;

/* Runs them rightly on any patch. Only a fused style needs n >= RS_VALUE_BLOCK. */
void rs_apply_formula(const rs_formula_kernels *, const rs_loop2d *, const rs_constants *);

enum { RS_TABLE_BYTES = 256 };

/* A table for each row or, where the turns are pixels, for each of their channels. */
typedef struct {
    const uint8_t *entries;
    int64_t pitch;
    rs_channels channels;
} rs_tables;

/* Replaces each byte by its entry in a table. Needs n >= rs_kernels.block. */
typedef void rs_look_up_kernel(const rs_loop2d *, const rs_tables *);

enum { RS_WIDEST_LOOKED_UP_PIXEL = 4 };

/* Whether look_up_interleaved takes turns with these steps: from short pixels, to dense planes or dense pixels. */
RS_INLINE bool rs_can_look_up_interleaved(int64_t src_step, int64_t dst_step, rs_channels c) {
    if (c.count > RS_MAX_CHANNELS || rs_abs(src_step) > RS_WIDEST_LOOKED_UP_PIXEL) return false;
    if ((c.count - 1) * rs_abs(c.src_step) >= rs_abs(src_step)) return false;
    return dst_step == 1 || (c.dst_step == 1 && dst_step == c.count);
}

struct rs_kernels {
    const char *name;
    int vector, segment; /* bytes; 0 if there is no vector unit, and so no shuffling kernel and no shortcuts */
    int move_vector;     /* bytes that the moves need, which may be a narrower vector's */
    int window;          /* how many adjacent vectors one shuffle can pick from */
    int block;           /* elements that the value kernels take at their full speed, and rows in a filter's strip */
    const rs_kernels *narrower; /* for what these cannot take; the portable kernels come last */

    /* Any patch, an element at a time. */
    rs_move_kernel *elements;
    /* Rows of n adjacent bytes. */
    rs_move_kernel *rows;
    /* Dense rows, each of one element of 1, 2, 4 or 8 bytes, repeated: src_step is 0. Needs a move_vector. */
    rs_move_kernel *fill;
    /* Repeats a block along each row. Needs n >= turns, and an extent of a segment or more unless src_step is 0. */
    void (*gather)(const rs_loop2d *, const rs_gather *);
    /* Gives the most windows that a group needs, or 0 if that is too many. */
    int (*cover)(const rs_cover *);

    /* These swap the two loops: dst_step == src_pitch == itemsize, which is 1, 2, 4 or 8 but for the last. */

    /* Pixels of 2 to 4 elements to `rows` planes. Needs n > move_vector / itemsize. */
    rs_move_kernel *deinterleave;
    /* n = 2 to 4 planes to dense pixels. Needs rows >= move_vector / itemsize. */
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

    /* The rest take what rows.h describes. These may spill: */

    const rs_pickers *by_windows; /* the portable kernels take no windows */
    void (*blend_vertical)(const rs_row_pair *wide, int64_t n, uint8_t *dst);
    /* Reorders each vector of a table as the blends want it: the index and the weights of one that has both. */
    void (*arrange)(uint8_t *table, int64_t n);
    /* a + (b - a) * t in float32, or a itself where t is 0. `t` has n values if `each`, else one. */
    void (*lerp)(const float *a, const float *b, const float *t, bool each, int64_t n, float *dst);

    /* And these neither read nor write anything else: */

    /* Turns n >= RS_BLOCK128 columns of `rows` rows into lines of `block` bytes; the last row stands in for any
     * missing. */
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

    const struct rs_warp_kernels *warp; /* see warp/kernels.h */
    const struct rs_reducers *reducers; /* and reduce/kernels.h */
};

/* Whether the kernel keeps a block's tables in registers. Each such form must be among the FORMS of gather.inc. */
RS_INLINE bool rs_gather_is_held(const rs_gather *g) {
    const int vector = g->kernels->vector;
    if (g->loading == RS_SHARED_LOADS) return true;
    if (g->last != (g->vectors - 1) * vector || g->loads > RS_HELD_LOADS) return false;
    /* AVX2, the one set with two segments to a vector, has registers for three vectors only with two loads each. */
    return g->vectors == 1 || (g->vectors == 3 && (g->loads <= 2 || g->kernels->segment == vector));
}

RS_INLINE const rs_pickers *rs_pickers_for(const rs_picks *p) { return &p->kernels->by_windows[p->windows]; }

/* Puts a cover's `start`s, one set for each `group` bytes, into the kernels' order: [vector][window][segment]. */
RS_INLINE void rs_list_windows(const rs_kernels *kernels, const int32_t *start, int group, int64_t vectors, int windows,
                               int32_t *listed) {
    const int segments = kernels->vector / kernels->segment, groups = kernels->vector / group;
    for (int64_t vector = 0; vector < vectors; vector++, start += groups * RS_MAX_WINDOWS)
        for (int k = 0; k < windows; k++)
            for (int segment = 0; segment < segments; segment++)
                *listed++ = start[(groups > 1 ? segment : 0) * RS_MAX_WINDOWS + k];
}

/* The widest kernels, from these on, whose vector is no longer than `bytes`. */
RS_INLINE const rs_kernels *rs_kernels_for(const rs_kernels *kernels, int64_t bytes) {
    while (kernels->vector > bytes) kernels = kernels->narrower;
    return kernels;
}

extern const rs_kernels rs_scalar_kernels, rs_avx2_kernels, rs_avx512_kernels;
extern const rs_kernels rs_neon_kernels, rs_neon_dot_kernels, rs_neon_nodot_kernels;

/* The tables that this CPU can run, best first; and then NULL. */
const rs_kernels *rs_supported_kernels(int rank);

/* The portable value kernel. It alone takes any n, but no shortcuts. */
rs_value_kernel rs_scalar_value;
rs_formula_kernels rs_find_scalar_formula_kernels(const rs_formula *, rs_value_style);
