#include "strip.h"

/* Ranges are of bytes along a run, from row 0 of `plane`. */
struct rs_strip {
    const rs_kernels *kernels;
    rs_transposing transposing;
    rs_plane plane;
    rs_range row;      /* of row 0's samples, of one plane or both */
    rs_range readable; /* of all the view's rows */
    rs_range held;
};

static rs_range range_of_view(const rs_yuv *yuv, int plane) {
    const rs_range rows = rs_samples_of_view(yuv, plane, RS_VERTICAL);
    const int64_t step = yuv->plane[plane].step[RS_VERTICAL], first = rows.first * step, last = (rows.end - 1) * step;
    return (rs_range){rs_min(first, last), rs_max(first, last) + rs_sample_size(yuv)};
}

bool rs_strip_pays(const rs_row_context *context, int plane, int64_t columns, int64_t rows) {
    /* Turning a strip takes as long as picking about four rows, an element at a time. */
    enum { LEAST_ROWS = 8, WIDEST_STEP = RS_TRANSPOSED_BYTES / LEAST_ROWS };
    const rs_yuv *yuv = context->image.yuv;
    const int64_t step = rs_abs(yuv->plane[plane].step[RS_VERTICAL]);
    if (context->plain || !rs_plane_is_transposed(yuv->plane[plane]) || columns < RS_BLOCK128 || rows < LEAST_ROWS)
        return false;
    const rs_range view = range_of_view(yuv, plane);
    return step <= WIDEST_STEP && step % rs_sample_size(yuv) == 0 && view.end - view.first >= RS_TRANSPOSED_BYTES;
}

rs_strip *rs_new_strip(rs_row_context *context, int plane, const int64_t *offset, int64_t columns) {
    const rs_yuv *yuv = context->image.yuv;
    const int64_t size = rs_sample_size(yuv);
    /* An odd number of cache lines, so that the rows do not all map to a few sets of the cache. */
    const int64_t pitch = (rs_ceil_div(columns * size, RS_CACHE_LINE) | 1) * RS_CACHE_LINE;
    rs_strip *strip = rs_arena_alloc(&context->arena, 1, sizeof *strip);
    uint8_t *lines = rs_arena_alloc(&context->arena, RS_TRANSPOSED_BYTES / size, pitch);
    const rs_transposing transposing = {
        .offset = offset, .runs = columns, .itemsize = size, .dst = lines, .pitch = pitch};
    *strip = (rs_strip){context->kernels, transposing, yuv->plane[plane], {0, size}, range_of_view(yuv, plane), {0, 0}};
    return strip;
}

/* Planes may lie in different buffers, whose pointers C does not subtract. */
static int64_t place_of(const rs_strip *strip, rs_plane plane) {
    return (intptr_t)((uintptr_t)plane.data - (uintptr_t)strip->plane.data);
}

static rs_range widened(rs_range p, int64_t by) { return (rs_range){p.first + rs_min(by, 0), p.end + rs_max(by, 0)}; }

bool rs_share_strip(rs_strip *strip, rs_plane second) {
    const int64_t *step = strip->plane.step, apart = place_of(strip, second);
    if (second.step[RS_VERTICAL] != step[RS_VERTICAL] || second.step[RS_HORIZONTAL] != step[RS_HORIZONTAL])
        return false;
    if (apart % strip->transposing.itemsize || rs_abs(apart) >= rs_abs(step[RS_VERTICAL])) return false;
    strip->row = widened(strip->row, apart);
    strip->readable = widened(strip->readable, apart);
    return true;
}

bool rs_strip_is_shared(const rs_strip *strip) {
    return strip->row.end - strip->row.first > strip->transposing.itemsize;
}

/* A strip is a cache line of the first run if that has all that is wanted. With most pitches it then is of every run.
 */
static void iteration_around(rs_strip *strip, rs_range wanted) {
    rs_transposing *transposing = &strip->transposing;
    const uintptr_t address = (uintptr_t)strip->plane.data + (uintptr_t)(transposing->offset[0] + wanted.first);
    const int64_t into_line = (int64_t)(address % RS_CACHE_LINE) / transposing->itemsize * transposing->itemsize;
    const int64_t best = rs_max(wanted.first - into_line, wanted.end - RS_TRANSPOSED_BYTES);
    const int64_t start = rs_clamp(best, strip->readable.first, strip->readable.end - RS_TRANSPOSED_BYTES);
    /* The far end of the next strip, since the near end may share a line with this one. */
    transposing->ahead = start < strip->held.first ? -RS_TRANSPOSED_BYTES : 2 * RS_TRANSPOSED_BYTES - 1;
    transposing->src = strip->plane.data + start;
    strip->held = (rs_range){start, start + RS_TRANSPOSED_BYTES};
    strip->kernels->transpose_runs(transposing);
}

const uint8_t *rs_line_of_strip(rs_strip *strip, rs_plane plane, int64_t row) {
    const int64_t along = row * plane.step[RS_VERTICAL];
    const rs_range wanted = {along + strip->row.first, along + strip->row.end};
    if (wanted.first < strip->held.first || wanted.end > strip->held.end) iteration_around(strip, wanted);
    const int64_t byte = along + place_of(strip, plane) - strip->held.first;
    return strip->transposing.dst + (strip->transposing.itemsize == 1 ? byte : byte / 2) * strip->transposing.pitch;
}
