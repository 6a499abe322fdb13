/* Moves samples between dense rows and a frame's own arrangement, and so from one frame to another. It touches no byte
 * but the samples, since planes may lie in different buffers. */
#include "../plan/costs.h"
#include "writing.h"

typedef enum { UNPACK, PACK } direction;

static int64_t bytes_between(const uint8_t *from, const uint8_t *to) {
    return (intptr_t)((uintptr_t)to - (uintptr_t)from);
}

/* Moves n samples that lie `step` apart in `stored`. */
static void move_samples(const rs_kernels *kernels, direction way, uint8_t *stored, int64_t step, uint8_t *dense,
                         int64_t n) {
    if (stored == dense && step == 1) return;
    const rs_loop2d loops = way == PACK ? (rs_loop2d){dense, stored, n, 1, step, .rows = 1, .itemsize = 1}
                                        : (rs_loop2d){stored, dense, n, step, 1, .rows = 1, .itemsize = 1};
    (step == 1 ? kernels->rows : kernels->elements)(&loops);
}

/* Moves n pairs, each of which has a sample of `first` and then one of `second`. */
static void move_pairs(const rs_kernels *kernels, direction way, uint8_t *pairs, uint8_t *first, uint8_t *second,
                       int64_t n) {
    const int64_t apart = bytes_between(first, second);
    if (!kernels->move_vector || n <= kernels->move_vector) {
        move_samples(kernels, way, pairs, 2, first, n);
        move_samples(kernels, way, pairs + 1, 2, second, n);
    } else if (way == PACK) {
        kernels->interleave(&(rs_loop2d){first, pairs, 2, apart, 1, n, 1, 2, .itemsize = 1});
    } else {
        kernels->deinterleave(&(rs_loop2d){pairs, first, n, 2, 1, 2, 1, apart, .itemsize = 1});
    }
}

/* The plane of the chroma sample that comes first in a pair. */
static int leading_chroma(const rs_yuv *frame) { return rs_chroma_apart(frame) > 0 ? 1 : 2; }

/* The bytes from Y to the first chroma sample, if two pixels make four adjacent bytes, as in YUYV. Otherwise 0. */
static int64_t chroma_after_luma(const rs_yuv *frame) {
    const rs_plane luma = frame->plane[0], chroma = frame->plane[leading_chroma(frame)];
    if (luma.step[RS_HORIZONTAL] != 2 || frame->shift[RS_VERTICAL] || !frame->shift[RS_HORIZONTAL]) return 0;
    if (!rs_has_chroma_pairs(frame, 2) || luma.step[RS_VERTICAL] != chroma.step[RS_VERTICAL]) return 0;
    const int64_t after = bytes_between(luma.data, chroma.data);
    return rs_abs(after) == 1 ? after : 0;
}

/* Moves the whole pairs of pixels in a row such as YUYV's. */
static void move_groups(const rs_kernels *kernels, direction way, const rs_yuv *frame, const rs_planar_row *row) {
    const int lead = leading_chroma(frame);
    const int64_t groups = row->n / 2;
    uint8_t *const luma = rs_sample_of_pixel(frame, 0, row->y, row->x);
    if (way == PACK) move_pairs(kernels, way, row->pairs, row->plane[lead], row->plane[3 - lead], groups);
    if (chroma_after_luma(frame) > 0) move_pairs(kernels, way, luma, row->plane[0], row->pairs, 2 * groups);
    else move_pairs(kernels, way, luma - 1, row->pairs, row->plane[0], 2 * groups);
    if (way == UNPACK) move_pairs(kernels, way, row->pairs, row->plane[lead], row->plane[3 - lead], groups);
}

static void move_row(const rs_kernels *kernels, direction way, const rs_yuv *frame, const rs_planar_row *row) {
    const int64_t done = chroma_after_luma(frame) ? row->n / 2 * 2 : 0;
    if (done) move_groups(kernels, way, frame, row);
    if (done == row->n) return;
    const int lead = leading_chroma(frame), shift = frame->shift[RS_HORIZONTAL];
    const bool paired = row->plane[1] && rs_has_chroma_pairs(frame, 1);
    if (paired)
        move_pairs(kernels, way, rs_sample_of_pixel(frame, lead, row->y, row->x), row->plane[lead],
                   row->plane[3 - lead], (row->n + shift) >> shift);
    for (int k = !row->plane[0]; k < (row->plane[1] && !paired ? 3 : 1); k++) {
        const int by = k ? shift : 0;
        move_samples(kernels, way, rs_sample_of_pixel(frame, k, row->y, row->x + done),
                     frame->plane[k].step[RS_HORIZONTAL], row->plane[k] + (done >> by), (row->n - done + by) >> by);
    }
}

void rs_pack_row(const rs_kernels *kernels, const rs_yuv *frame, const rs_planar_row *row) {
    move_row(kernels, PACK, frame, row);
}

/* The rows of a plane that belong to these rows of a frame. A row of chroma belongs to the first that shares it. */
static rs_range rows_of_plane(const rs_yuv *frame, int plane, rs_range rows) {
    const int shift = plane ? frame->shift[RS_VERTICAL] : 0;
    return (rs_range){(rows.first + shift) >> shift, (rows.end + shift) >> shift};
}

static int64_t pitch_of(const rs_yuv *frame, int plane) { return frame->plane[plane].step[RS_VERTICAL]; }

static uint8_t *row_of_plane(const rs_yuv *frame, int plane, int64_t row) {
    return rs_sample_of_pixel(frame, plane, 0, 0) + row * pitch_of(frame, plane);
}

/* Copies `bytes` from the start of each row. Memory is faster with one plane at a time than with all by turns. */
static void copy_plane(const rs_kernels *kernels, const rs_repacking *r, int plane, int64_t bytes, rs_range rows) {
    const rs_range own = rows_of_plane(r->dst, plane, rows);
    const int64_t count = own.end - own.first, src_pitch = pitch_of(r->src, plane), dst_pitch = pitch_of(r->dst, plane);
    if (!count) return;
    const int64_t joined = src_pitch == bytes && dst_pitch == bytes ? count : 1;
    kernels->rows(&(rs_loop2d){row_of_plane(r->src, plane, own.first), row_of_plane(r->dst, plane, own.first),
                               joined * bytes, 1, 1, count / joined, src_pitch, dst_pitch, .itemsize = 1});
}

/* Moves rows of n pairs, between a frame that has those and one that has planes of U and V. */
static void move_chroma_pairs(const rs_kernels *kernels, direction way, const rs_repacking *r, int64_t n,
                              rs_range rows) {
    const rs_yuv *paired = way == PACK ? r->dst : r->src, *planar = way == PACK ? r->src : r->dst;
    const rs_range own = rows_of_plane(r->dst, 1, rows);
    const int lead = leading_chroma(paired);
    const bool padded = pitch_of(paired, 1) != 2 * n || pitch_of(planar, 1) != n || pitch_of(planar, 2) != n;
    const int64_t joined = padded ? 1 : own.end - own.first;
    for (int64_t row = own.first; row < own.end; row += joined)
        move_pairs(kernels, way, row_of_plane(paired, lead, row), row_of_plane(planar, lead, row),
                   row_of_plane(planar, 3 - lead, row), joined * n);
}

/* Moves the chroma if that takes only one pass, and says whether it does. */
static bool move_chroma_directly(const rs_kernels *kernels, const rs_repacking *r, rs_range rows) {
    const int shift = r->dst->shift[RS_HORIZONTAL], lead = leading_chroma(r->dst);
    const int64_t n = (r->dst->length[RS_HORIZONTAL] + shift) >> shift;
    const bool from_pairs = rs_has_chroma_pairs(r->src, 1), to_pairs = rs_has_chroma_pairs(r->dst, 1);
    const bool from_planes = rs_has_dense_chroma(r->src), to_planes = rs_has_dense_chroma(r->dst);
    if (from_planes && to_planes) copy_plane(kernels, r, 1, n, rows), copy_plane(kernels, r, 2, n, rows);
    else if (from_pairs && to_pairs && leading_chroma(r->src) == lead) copy_plane(kernels, r, lead, 2 * n, rows);
    else if (from_planes && to_pairs) move_chroma_pairs(kernels, PACK, r, n, rows);
    else if (from_pairs && to_planes) move_chroma_pairs(kernels, UNPACK, r, n, rows);
    else return false;
    return true;
}

/* Whether both frames have the same order of four bytes, as in YUYV, and no spare Y. */
static bool have_same_groups(const rs_repacking *r) {
    return chroma_after_luma(r->dst) && chroma_after_luma(r->src) == chroma_after_luma(r->dst) &&
           leading_chroma(r->src) == leading_chroma(r->dst) && r->dst->length[RS_HORIZONTAL] % 2 == 0;
}

/* Moves the planes of `wanted`, which are Y, or U and V, or all three. Where either frame's samples are dense, they
 * serve as the row's own, and are moved only once. */
static void rearrange(const rs_kernels *kernels, const rs_repacking *r, rs_range wanted, rs_range rows,
                      rs_worker worker) {
    const int64_t width = r->dst->length[RS_HORIZONTAL];
    uint8_t (*const held)[RS_PACKED_PIXELS] = worker.scratch;
    for (int64_t y = rows.first; y < rows.end; y++) {
        const int64_t end = y & r->dst->shift[RS_VERTICAL] ? 1 : wanted.end;
        for (int64_t x = 0; wanted.first < end && x < width; x += RS_PACKED_PIXELS) {
            rs_planar_row row = {y, x, rs_min(RS_PACKED_PIXELS, width - x), .pairs = held[3]};
            for (int k = (int)wanted.first; k < end; k++) {
                const rs_yuv *dense = rs_has_dense_samples(r->src, k) ? r->src : r->dst;
                row.plane[k] = rs_has_dense_samples(dense, k) ? rs_sample_of_pixel(dense, k, y, x) : held[k];
            }
            move_row(kernels, UNPACK, r->src, &row);
            move_row(kernels, PACK, r->dst, &row);
        }
    }
}

static void repack_rows(void *context, int64_t first, int64_t end, rs_worker worker) {
    const rs_repacking *r = context;
    const rs_kernels *kernels = r->kernels ? r->kernels : &rs_scalar_kernels;
    const rs_range rows = {first, end};
    const int64_t width = r->dst->length[RS_HORIZONTAL];
    if (have_same_groups(r)) {
        copy_plane(kernels, r, chroma_after_luma(r->dst) > 0 ? 0 : leading_chroma(r->dst), 2 * width, rows);
        return;
    }
    const bool copies_luma = rs_has_dense_samples(r->src, 0) && rs_has_dense_samples(r->dst, 0);
    if (copies_luma) copy_plane(kernels, r, 0, width, rows);
    const bool moved_chroma = move_chroma_directly(kernels, r, rows);
    const rs_range left = {copies_luma ? 1 : 0, moved_chroma ? 1 : 3};
    if (left.first < left.end) rearrange(kernels, r, left, rows, worker);
}

double rs_repacking_cost(const rs_repacking *r) {
    const double pixels = (double)r->dst->length[RS_VERTICAL] * (double)r->dst->length[RS_HORIZONTAL];
    const double samples = pixels + 2 * pixels / (1 << (r->dst->shift[RS_VERTICAL] + r->dst->shift[RS_HORIZONTAL]));
    return 2 * samples / RS_MEMORY_BYTES_A_CYCLE + (double)r->dst->length[RS_VERTICAL] * 2 * RS_CALL_COST;
}

void rs_repack(const rs_repacking *r, rs_worker caller) {
    rs_pool_run(repack_rows, (void *)r, r->dst->length[RS_VERTICAL], rs_split_for(rs_repacking_cost(r)), caller);
}
