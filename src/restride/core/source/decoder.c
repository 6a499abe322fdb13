/* The encoding of YUV frames. Its reader brings the samples of the wanted columns together, and decodes them. */
#include "../plan/costs.h"
#include "samples.h"

typedef struct {
    rs_row_source reader;
    const rs_row_context *context;
    rs_samples plane[3]; /* with pairs, the second has both U and V */
    int64_t count;
    bool shared, paired;
    int64_t alone;     /* pixels at the start that lack the other of their pair: 0 or 1 */
    uint8_t *unwanted; /* where a colour goes that the view lacks */
} decoder;

static bool shares_in_pairs(const int64_t *chroma, int64_t alone, int64_t count) {
    for (int64_t i = alone; i + 1 < count; i += 2)
        if (chroma[i] != chroma[i + 1]) return false;
    return true;
}

void rs_set_decoding_output(rs_decoding *call, const rs_image *image, rs_rows row, uint8_t *unwanted) {
    const rs_yuv *yuv = image->yuv;
    call->matrix = yuv->matrix;
    call->rows = 1;
    call->to_interleaved = image->channels > 1;
    for (int colour = 0; colour < 3; colour++) call->rgb[colour] = unwanted;
    for (int64_t c = 0; c < image->channels * image->planes; c++)
        call->rgb[yuv->first[2] + c * yuv->step[2]] = row.data + (call->to_interleaved ? c : c * row.plane_step);
}

/* Decodes n pixels, and moves past them and their chroma samples. */
static void decode_next(const rs_kernels *kernels, rs_decoding *d, int64_t n, int64_t chroma_samples) {
    if (!n) return;
    d->n = n;
    rs_kernels_for(kernels, n)->decode(d);
    d->y += n;
    d->u += chroma_samples << d->paired;
    d->v += chroma_samples << d->paired;
    for (int colour = 0; colour < 3; colour++) d->rgb[colour] += d->to_interleaved ? 3 * n : n;
}

static int64_t luma_row_of(const rs_yuv *yuv, int64_t y) { return rs_luma_index(yuv, RS_VERTICAL, y); }
static int64_t chroma_row_of(const rs_yuv *yuv, int64_t y) {
    return rs_chroma_index(yuv, RS_VERTICAL, luma_row_of(yuv, y));
}

static void find_samples(decoder *d, int64_t y, rs_decoding *call) {
    const rs_yuv *yuv = d->context->image.yuv;
    call->y = rs_samples_of_row(&d->plane[0], luma_row_of(yuv, y));
    call->u = rs_samples_of_row(&d->plane[1], chroma_row_of(yuv, y));
    call->v = d->paired ? call->u : rs_samples_of_row(&d->plane[2], chroma_row_of(yuv, y));
    if (d->paired && rs_chroma_apart(yuv) > 0) call->v++;
    else if (d->paired) call->u++;
    for (int k = 0; k < 3; k++) call->ahead[k] = d->plane[k].ahead;
}

static bool takes_two_rows(const decoder *d) {
    return d->shared && d->context->image.channels > 1 && d->context->image.yuv->shift[RS_VERTICAL] &&
           rs_samples_stay(&d->plane[0]);
}

static void decode_rows(rs_row_source *reader, int64_t y, int64_t count, rs_rows out) {
    decoder *d = (decoder *)reader;
    const rs_row_context *context = d->context;
    const rs_yuv *yuv = context->image.yuv;
    const int64_t last = d->shared && (d->count - d->alone) % 2, middle = d->count - d->alone - last;
    rs_decoding call;
    call.shared = d->shared;
    call.paired = d->paired;
    call.y_pitch = yuv->step[RS_VERTICAL] * yuv->plane[0].step[RS_VERTICAL];
    call.rgb_pitch = out.pitch;
    for (int64_t i = 0; i < count; i += call.rows) {
        rs_set_decoding_output(&call, &context->image, rs_rows_at(out, i), d->unwanted);
        find_samples(d, y + i, &call);
        if (i + 1 < count && takes_two_rows(d) && chroma_row_of(yuv, y + i) == chroma_row_of(yuv, y + i + 1))
            call.rows = 2;
        decode_next(context->kernels, &call, d->alone, d->alone);
        decode_next(context->kernels, &call, middle, middle >> d->shared);
        decode_next(context->kernels, &call, last, 0);
    }
}

static void print_decoder(const rs_row_source *reader, rs_text *text) {
    const decoder *d = (const decoder *)reader;
    rs_print_samples(&d->plane[0], "y", text);
    rs_print_samples(&d->plane[1], d->paired ? "uv" : "u", text);
    rs_print_samples(&d->plane[2], "v", text);
    rs_append(text, "decode[%s, %s %s", rs_kernels_for(d->context->kernels, d->count)->name,
              d->shared ? "shared" : "own", d->paired ? "pairs" : "chroma");
    if (d->context->image.channels > 1) rs_append(text, takes_two_rows(d) ? ", two rows of pixels" : ", pixels");
    rs_append(text, "]");
}

static rs_row_source *open_decoder(rs_row_context *context, const int64_t *column, int64_t count, int64_t rows) {
    const rs_yuv *yuv = context->image.yuv;
    decoder *d = rs_arena_alloc(&context->arena, 1, sizeof *d);
    int64_t *index = rs_arena_alloc(&context->arena, count, sizeof *index);
    *d = (decoder){{NULL, decode_rows, print_decoder},
                   context,
                   .count = count,
                   .unwanted = rs_arena_alloc(&context->arena, count, 1)};
    for (int64_t i = 0; i < count; i++) index[i] = rs_luma_index(yuv, RS_HORIZONTAL, column[i]);
    rs_open_samples(&d->plane[0], context, (rs_wanted_samples){0, index, count, false, rows}, NULL);

    for (int64_t i = 0; i < count; i++) index[i] = rs_chroma_index(yuv, RS_HORIZONTAL, index[i]);
    const int64_t alone = count > 1 && index[0] != index[1];
    d->shared = count > 2 && !context->plain && shares_in_pairs(index, alone, count);
    d->paired = !context->plain && rs_chroma_alternates(yuv);
    if (d->shared) {
        d->alone = alone;
        count = alone + rs_ceil_div(count - alone, 2);
        for (int64_t i = alone; i < count; i++) index[i] = index[2 * i - alone];
    }
    rs_open_samples(&d->plane[1], context, (rs_wanted_samples){1, index, count, d->paired, rows}, NULL);
    if (!d->paired)
        rs_open_samples(&d->plane[2], context, (rs_wanted_samples){2, index, count, false, rows}, &d->plane[1]);
    return &d->reader;
}

/* Scattered pixels that are decoded at a time, on the stack. */
enum { RUN = 256 };

static void read_samples(const rs_yuv yuv, const int32_t *x, const int32_t *y, int64_t count, uint8_t (*samples)[RUN]) {
    for (int64_t i = 0; i < count; i++) {
        int64_t row = yuv.first[RS_VERTICAL] + y[i] * yuv.step[RS_VERTICAL];
        int64_t column = yuv.first[RS_HORIZONTAL] + x[i] * yuv.step[RS_HORIZONTAL];
        for (int k = 0; k < 3; k++) {
            samples[k][i] = rs_sample_as_byte(rs_sample_address(yuv.plane[k], row, column), yuv.extra_bits);
            if (k > 0) continue;
            row = rs_chroma_index(&yuv, RS_VERTICAL, row);
            column = rs_chroma_index(&yuv, RS_HORIZONTAL, column);
        }
    }
}

static void decode_scattered(const rs_row_context *context, const int32_t *x, const int32_t *y, int64_t count,
                             rs_rows row) {
    const rs_yuv *yuv = context->image.yuv;
    uint8_t samples[3][RUN], unwanted[RUN];
    for (int64_t i = 0; i < count; i += RUN) {
        const int64_t n = rs_min(RUN, count - i);
        rs_decoding call = {.n = n, .y = samples[0], .u = samples[1], .v = samples[2]};
        rs_set_decoding_output(&call, &context->image,
                               (rs_rows){row.data + i * context->image.channels, 0, row.plane_step}, unwanted);
        read_samples(*yuv, x + i, y + i, n, samples);
        rs_kernels_for(context->kernels, n)->decode(&call);
    }
}

const rs_encoding rs_yuv_samples = {open_decoder, decode_scattered, false, RS_DECODED_PIXEL_COST,
                                    RS_LISTED_PIXEL_FACTOR};
