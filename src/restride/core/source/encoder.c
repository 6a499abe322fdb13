/* Encodes rows of RGB into a frame. The kernels write dense luma, with dense or paired chroma. For any other
 * arrangement they write to scratch memory, from which the samples are packed. */
#include "writing.h"

/* By standard, for the limited and then the full range. Each weight is the standard's, times 2^15 and rounded. That of
 * green in Y makes up the rounded sum, so that white stays white. */
static const rs_yuv_weights WEIGHTS[][2] = {
    [RS_BT601] = {{{{8414, 16520, 3208}, RS_LIMITED_BLACK}, {{-4857, 14392}, {14392, -2341}}},
                  {{{9798, 19234, 3736}, 0}, {{-5529, 16384}, {16384, -2664}}}},
    [RS_BT709] = {{{{5983, 20127, 2032}, RS_LIMITED_BLACK}, {{-3298, 14392}, {14392, -1320}}},
                  {{{6966, 23436, 2366}, 0}, {{-3754, 16384}, {16384, -1502}}}},
    [RS_BT2020] = {{{{7393, 19080, 1669}, RS_LIMITED_BLACK}, {{-4019, 14392}, {14392, -1158}}},
                   {{{8608, 22217, 1943}, 0}, {{-4575, 16384}, {16384, -1318}}}},
};

static rs_yuv_weights weights_for(const rs_yuv *frame) { return WEIGHTS[frame->standard][!frame->matrix.black]; }

static bool kernels_can_write(const rs_yuv *frame) {
    return rs_has_dense_samples(frame, 0) && (rs_has_dense_chroma(frame) || rs_has_chroma_pairs(frame, 1));
}

/* The portable kernel takes the pixels at the end that the others cannot. */
static void encode(const rs_kernels *kernels, rs_rgb_to_yuv e) {
    const int64_t n = e.n, body = (n - rs_spare_pixels(e.rgb)) >> e.shared << e.shared;
    e.n = body;
    rs_kernels_for(kernels, body)->encode(&e);
    if (body == n) return;
    e.n = n - body;
    e.rgb.red += body * e.rgb.pixel_step;
    e.y += body;
    for (int k = 0; k < 2; k++) e.chroma[k] += body >> e.shared << e.paired;
    rs_scalar_kernels.encode(&e);
}

static void encode_in_place(const rs_kernels *kernels, const rs_yuv *frame, int64_t y, rs_rgb_to_yuv *e) {
    e->paired = !rs_has_dense_samples(frame, 1);
    e->y = rs_sample_of_pixel(frame, 0, y, 0);
    e->y_pitch = frame->plane[0].step[RS_VERTICAL];
    for (int k = 0; k < 2; k++) e->chroma[k] = rs_sample_of_pixel(frame, 1 + k, y, 0);
    encode(kernels, *e);
}

static void encode_and_pack(const rs_kernels *kernels, const rs_yuv *frame, int64_t y, rs_rgb_to_yuv e,
                            rs_worker worker) {
    uint8_t (*const held)[RS_PACKED_PIXELS] = worker.scratch;
    e.y = held[0], e.y_pitch = RS_PACKED_PIXELS;
    e.chroma[0] = held[2], e.chroma[1] = held[3];
    for (int64_t x = 0; x < frame->length[RS_HORIZONTAL] && !rs_must_stop(worker); x += RS_PACKED_PIXELS) {
        if (x) e.rgb.red += RS_PACKED_PIXELS * e.rgb.pixel_step;
        e.n = rs_min(RS_PACKED_PIXELS, frame->length[RS_HORIZONTAL] - x);
        encode(kernels, e);
        rs_pack_row(kernels, frame, &(rs_planar_row){y, x, e.n, {held[0], held[2], held[3]}, held[4]});
        if (e.rows == 2) rs_pack_row(kernels, frame, &(rs_planar_row){y + 1, x, e.n, {held[1]}, held[4]});
    }
}

void rs_encode_rows(const rs_kernels *kernels, const rs_yuv *frame, int64_t y, int64_t count, rs_rgb_rows rgb,
                    rs_worker worker) {
    const bool in_place = kernels_can_write(frame);
    rs_rgb_to_yuv e = {weights_for(frame), rgb, frame->length[RS_HORIZONTAL], .shared = frame->shift[RS_HORIZONTAL]};
    assert(y % 2 == 0 && (count % 2 == 0 || y + count == frame->length[RS_VERTICAL]));
    for (int64_t i = 0; i < count; i += e.rows) {
        e.rows = rs_min(1 + frame->shift[RS_VERTICAL], count - i);
        e.rgb.red = rgb.red + i * rgb.pitch;
        if (in_place) encode_in_place(kernels, frame, y + i, &e);
        else encode_and_pack(kernels, frame, y + i, e, worker);
    }
}

void rs_encode_colour(const rs_yuv *frame, const uint8_t *rgb, int64_t step, uint8_t *samples) {
    rs_scalar_kernels.encode(&(rs_rgb_to_yuv){
        weights_for(frame), {rgb, .colour_step = step}, 1, 1, .y = samples, .chroma = {samples + 1, samples + 2}});
}

void rs_print_encoder(const rs_kernels *kernels, const rs_yuv *frame, rs_text *text) {
    rs_append(text, "encode[%s]%s", rs_kernels_for(kernels, frame->length[RS_HORIZONTAL])->name,
              kernels_can_write(frame) ? "" : "+pack");
}
