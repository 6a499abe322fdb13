#include "decoder.h"

#include "picks.h"

/* The wanted samples of one plane's rows, side by side. */
typedef struct {
    rs_plane plane;
    rs_picks picks;
    uint8_t *picked; /* NULL if they lie side by side already */
    int64_t row;     /* that has been picked */
} samples;

struct rs_decoder {
    const rs_chain *chain;
    samples plane[3];
    int64_t count;
    /* Whether pixels share their chroma two by two, but for `alone`, 0 or 1, at the start and perhaps one at the end.
     */
    bool shared;
    int64_t alone;
    uint8_t *unwanted; /* where a colour goes that the view lacks */
};

static bool shares_in_pairs(const int64_t *chroma, int64_t alone, int64_t count) {
    for (int64_t i = alone; i + 1 < count; i += 2)
        if (chroma[i] != chroma[i + 1]) return false;
    return true;
}

static void open_samples(samples *s, const rs_chain *chain, rs_plane plane, const int64_t *index, int64_t count) {
    int64_t *offset = rs_take(chain->arena, count, sizeof *offset);
    if (!offset) return;
    bool side_by_side = !chain->plain;
    for (int64_t i = 0; i < count; i++) {
        offset[i] = index[i] * plane.step[RS_ACROSS];
        side_by_side &= offset[i] == offset[0] + i;
    }
    *s = (samples){plane, {count, 1, 1, 1, 1, .offset = offset}, NULL, -1};
    if (side_by_side) return;
    s->picks = rs_make_picks(chain, s->picks, 0, chain->axis[RS_DOWN].from);
    s->picked = rs_take(chain->arena, count + RS_SPILL, 1);
}

rs_decoder *rs_new_decoder(const rs_chain *chain, const int64_t *column, int64_t count) {
    const rs_yuv *yuv = chain->image.yuv;
    rs_decoder *d = rs_take(chain->arena, 1, sizeof *d);
    int64_t *index = rs_take(chain->arena, count, sizeof *index);
    if (!d || !index) return NULL;
    *d = (rs_decoder){.chain = chain, .count = count, .unwanted = rs_take(chain->arena, count, 1)};
    for (int64_t i = 0; i < count; i++) index[i] = yuv->first[RS_ACROSS] + column[i] * yuv->step[RS_ACROSS];
    open_samples(&d->plane[0], chain, yuv->plane[0], index, count);

    for (int64_t i = 0; i < count; i++) index[i] >>= yuv->shift[RS_ACROSS];
    const int64_t alone = count > 1 && index[0] != index[1];
    d->shared = count > 2 && !chain->plain && shares_in_pairs(index, alone, count);
    if (d->shared) {
        d->alone = alone;
        count = alone + rs_ceil_div(count - alone, 2);
        for (int64_t i = alone; i < count; i++) index[i] = index[2 * i - alone];
    }
    for (int k = 1; k < 3; k++) open_samples(&d->plane[k], chain, yuv->plane[k], index, count);
    return chain->arena->failed ? NULL : d;
}

static const uint8_t *samples_of_row(const rs_chain *chain, samples *s, int64_t row) {
    const uint8_t *start = s->plane.data + row * s->plane.step[RS_DOWN];
    if (!s->picked) return start + s->picks.offset[0];
    if (s->row != row) rs_kernels_for(&s->picks, chain->kernels)->pick(&s->picks, start, s->picked);
    s->row = row;
    return s->picked;
}

/* Decodes n pixels, and moves past them and their chroma samples. */
static void decode_next(const rs_kernels *kernels, rs_decoding *d, int64_t n, int64_t chroma_samples) {
    if (!n) return;
    d->n = n;
    (n >= kernels->vector ? kernels->row : &rs_portable_row_kernels)->decode(d);
    d->y += n;
    d->u += chroma_samples;
    d->v += chroma_samples;
    for (int colour = 0; colour < 3; colour++) d->rgb[colour] += n;
}

void rs_decode_row(rs_decoder *d, int64_t y, rs_rows row) {
    const rs_chain *chain = d->chain;
    const rs_yuv *yuv = chain->image.yuv;
    const int64_t luma_row = yuv->first[RS_DOWN] + y * yuv->step[RS_DOWN], chroma_row = luma_row >> yuv->shift[RS_DOWN];
    rs_decoding call = {.matrix = &yuv->matrix, .shared = d->shared, .rgb = {d->unwanted, d->unwanted, d->unwanted}};
    call.y = samples_of_row(chain, &d->plane[0], luma_row);
    call.u = samples_of_row(chain, &d->plane[1], chroma_row);
    call.v = samples_of_row(chain, &d->plane[2], chroma_row);
    for (int64_t c = 0; c < chain->image.planes; c++)
        call.rgb[yuv->first[2] + c * yuv->step[2]] = row.data + c * row.plane_step;
    const int64_t rest = d->count - d->alone, last = d->shared ? rest % 2 : 0;
    decode_next(chain->kernels, &call, d->alone, d->alone);
    decode_next(chain->kernels, &call, rest - last, d->shared ? rest / 2 : rest);
    decode_next(chain->kernels, &call, last, last);
}
