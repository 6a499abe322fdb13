#include "samples.h"

#include "../tuning.h"
#include "picks.h"

static bool lie_dense(const rs_picks *picks) {
    if (picks->channels > 1 && picks->channel_step != picks->itemsize) return false;
    for (int64_t i = 1; i < picks->pixels; i++)
        if (picks->offset[i] - picks->offset[0] != i * picks->channels * picks->itemsize) return false;
    return true;
}

void rs_open_samples(rs_samples *s, rs_row_context *context, rs_wanted_samples wanted, const rs_samples *twin) {
    const rs_yuv *yuv = context->image.yuv;
    const int64_t size = rs_sample_size(yuv), apart = wanted.paired ? rs_chroma_apart(yuv) : size;
    *s = (rs_samples){context->kernels, yuv->plane[wanted.plane + (apart < 0)], yuv->extra_bits, .row = -1,
                      .before = -1};
    s->count = wanted.count << wanted.paired;
    if (yuv->extra_bits) s->narrowed = rs_arena_alloc(&context->arena, s->count, 1);
    int64_t *offset = rs_arena_alloc(&context->arena, wanted.count, sizeof *offset);
    for (int64_t i = 0; i < wanted.count; i++) offset[i] = wanted.column[i] * s->plane.step[RS_HORIZONTAL];
    s->picks = (rs_picks){wanted.count, 1 + wanted.paired, rs_abs(apart), 1, size, .offset = offset};
    enum { MOST_PAIRS_AHEAD = 4 };
    s->pairs_ahead =
        rs_min(rs_cpu_tuning.loads_ahead / (rs_abs(offset[wanted.count - 1] - offset[0]) + 1) + 1, MOST_PAIRS_AHEAD);
    if (!context->plain && lie_dense(&s->picks)) return;

    if (rs_strip_pays(context, wanted.plane, wanted.count, wanted.rows)) {
        const bool shares = twin && twin->strip && rs_share_strip(twin->strip, s->plane);
        s->strip = shares ? twin->strip : rs_new_strip(context, wanted.plane, offset, wanted.count);
        return;
    }
    s->picks = rs_make_picks(context, s->picks, 0, wanted.rows);
    s->picked = rs_arena_alloc(&context->arena, s->count * size + RS_OVERRUN, 1);
}

void rs_fetch_samples(rs_samples *s, int64_t row) {
    const uint8_t *start = s->plane.data + row * s->plane.step[RS_VERTICAL];
    /* Rows are wanted singly or in pairs, at regular distances, so the last two steps predict the next two. */
    const int64_t ahead = s->before < 0 ? 0 : (row - s->before) * s->pairs_ahead * s->plane.step[RS_VERTICAL];
    s->before = s->row;
    s->row = row;
    s->ahead = 0;
    if (s->strip) {
        s->bytes = rs_line_of_strip(s->strip, s->plane, row);
    } else if (s->picked) {
        rs_pickers_for(&s->picks)->pick(&s->picks, start, ahead, s->picked);
        s->bytes = s->picked;
    } else {
        s->bytes = start + s->picks.offset[0];
        s->ahead = ahead;
    }
    if (!s->narrowed) return;
    rs_kernels_for(s->kernels, s->count)->narrow(s->bytes, s->count, s->extra_bits, s->ahead, s->narrowed);
    s->bytes = s->narrowed;
    s->ahead = 0;
}

void rs_print_samples(const rs_samples *s, const char *planes, rs_text *text) {
    if (s->strip) rs_append(text, "transpose_%s[%s]+", planes, rs_strip_is_shared(s->strip) ? "shared" : "alone");
    if (s->picked) {
        rs_append(text, "pick_");
        rs_print_picks(planes, &s->picks, text);
        rs_append(text, "+");
    }
    if (s->narrowed) rs_append(text, "narrow_%s[%s]+", planes, rs_kernels_for(s->kernels, s->count)->name);
}
