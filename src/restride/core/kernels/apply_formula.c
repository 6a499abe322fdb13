/* Runs a formula's kernel on any rs_loop2d.
 *
 * On x86, checking each conversion to integer for NaN and overflow costs as much as the formula itself. So kernels
 * convert without checks, and a flag of the processor says afterwards whether a conversion failed. If one did, the
 * loops are run again in short portions, and each portion that fails is run a third time by a slow kernel that
 * checks. */
#include "../fpmode.h"
#include "prefetch.h"

/* The elements in a portion: enough to be worth a call, and few enough that one NaN costs little. A fused portion has
 * this many of each channel, and its copies lie on the stack. */
enum { PORTION = 1024, FUSED_PORTION = 512 };

/* Data that is converted again is in the cache already. */
static const rs_prefetch_distance NO_PREFETCH = {0, 0};

static bool is_fused(const rs_formula_kernels *how) {
    return how->style == RS_TO_PLANAR || how->style == RS_TO_INTERLEAVED;
}

/* Gives the constants that start at a later row or, for a fused kernel, at a later channel. */
static rs_constants constants_from(const rs_constants *c, int64_t row) {
    rs_constants moved = *c;
    for (int k = 0; k < c->formula->columns; k++) moved.column[k] += row * c->pitch[k];
    return moved;
}

/* Wide kernels need longer rows and periods than other value kernels do. */
static bool suits_wide_kernel(const rs_formula_kernels *how, const rs_loop2d *p, const rs_constants *c) {
    if (p->n < RS_WIDE_BLOCK || (how->style == RS_PERIODIC && c->period < RS_WIDE_BLOCK)) return false;
    const bool picks = how->style == RS_TO_PLANAR && rs_size(c->formula->src) == 1;
    return !picks || rs_pixels_fit_window(RS_WIDEST_SHUFFLE_SPAN, p->src_step, c->channels);
}

/* Returns false if a conversion to integer failed. */
static bool convert_unchecked(const rs_formula_kernels *how, const rs_loop2d *p, const rs_constants *c,
                              rs_prefetch_distance ahead) {
    rs_value_kernel *kernel = how->wide_kernel && suits_wide_kernel(how, p, c) ? how->wide_kernel : how->kernel;
    if (how->checked_kernel) rs_clear_invalid_flag();
    kernel(p, c, ahead);
    return !how->checked_kernel || !rs_conversion_failed();
}

/* Does a fused kernel's work with the checked kernel, on a dense copy of one channel of one row at a time. */
static __attribute__((noinline)) void fuse_checked(const rs_formula_kernels *how, const rs_loop2d *p,
                                                   const rs_constants *c) {
    const int64_t from = rs_size(c->formula->src), to = rs_size(c->formula->dst);
    float in[FUSED_PORTION + RS_VALUE_BLOCK], out[FUSED_PORTION + RS_VALUE_BLOCK];
    const rs_loop2d dense = {(uint8_t *)in, (uint8_t *)out, p->n, .rows = 1};
    rs_move_kernel *const copy = rs_scalar_kernels.elements;
    for (int64_t channel = 0; channel < c->channels.count; channel++) {
        const rs_constants own = constants_from(c, channel);
        for (int64_t row = 0; row < p->rows; row++) {
            const uint8_t *src = p->src + row * p->src_pitch + channel * c->channels.src_step;
            uint8_t *dst = p->dst + row * p->dst_pitch + channel * c->channels.dst_step;
            copy(&(rs_loop2d){src, (uint8_t *)in, p->n, p->src_step, from, .rows = 1, .itemsize = from});
            how->checked_kernel(&dense, &own, NO_PREFETCH);
            copy(&(rs_loop2d){dense.dst, dst, p->n, to, p->dst_step, .rows = 1, .itemsize = to});
        }
    }
}

/* A portion is a whole number of periods. The last one of a row also takes any remainder shorter than a block. */
static __attribute__((noinline)) void convert_in_portions(const rs_formula_kernels *how, rs_loop2d p,
                                                          const rs_constants *c, rs_prefetch_distance ahead) {
    const bool fused = is_fused(how);
    const int64_t width = fused ? FUSED_PORTION : rs_round_up(PORTION, rs_max(c->period, 1));
    const int64_t height = rs_max(width / p.n, 1);
    if (!fused) {
        p.src_step = rs_size(c->formula->src);
        p.dst_step = rs_size(c->formula->dst);
    }
    for (int64_t row = 0; row < p.rows; row += height) {
        const rs_constants own = constants_from(c, fused ? 0 : row);
        for (int64_t i = 0, n; i < p.n; i += n) {
            n = p.n - i < width + RS_VALUE_BLOCK ? p.n - i : width;
            const rs_loop2d portion = rs_columns_of(rs_rows_of(p, row, rs_min(height, p.rows - row)), i, n);
            if (convert_unchecked(how, &portion, &own, ahead)) continue;
            if (fused) fuse_checked(how, &portion, &own);
            else how->checked_kernel(&portion, &own, NO_PREFETCH);
        }
    }
}

/* A row that is shorter than a block is copied into a whole block, converted there, and copied back. */
static __attribute__((noinline)) void convert_short_rows(const rs_formula_kernels *how, const rs_loop2d *p,
                                                         const rs_constants *c) {
    const rs_formula *f = c->formula;
    uint8_t in[RS_VALUE_BLOCK * sizeof(double)] = {0}, out[RS_VALUE_BLOCK * sizeof(float)];
    const rs_loop2d block = {.src = in, .dst = out, .n = RS_VALUE_BLOCK, .rows = 1};
    rs_constants own = *c;
    for (int64_t row = 0; row < p->rows; row++) {
        for (int k = 0; row > 0 && k < f->columns; k++) own.column[k] += c->pitch[k];
        memcpy(in, p->src + row * p->src_pitch, (size_t)(p->n * rs_size(f->src)));
        if (!convert_unchecked(how, &block, &own, NO_PREFETCH)) how->checked_kernel(&block, &own, NO_PREFETCH);
        memcpy(p->dst + row * p->dst_pitch, out, (size_t)(p->n * rs_size(f->dst)));
    }
}

void rs_apply_formula(const rs_formula_kernels *how, const rs_loop2d *p, const rs_constants *c) {
    assert(!is_fused(how) || rs_can_fuse(how->style, c->formula, p->src_step, p->dst_step, c->channels));
    if (p->n < RS_VALUE_BLOCK && how->kernel != rs_scalar_value) return convert_short_rows(how, p, c);
    const rs_prefetch_distance ahead =
        is_fused(how) ? prefetch_distance_of(*p, p->src_step, p->dst_step)
                      : prefetch_distance_of(*p, rs_size(c->formula->src), rs_size(c->formula->dst));
    if (!convert_unchecked(how, p, c, ahead)) convert_in_portions(how, *p, c, ahead);
}
