/* Gray that is a frame's Y alone. Its reader never touches the chroma. */
#include "../plan/costs.h"
#include "samples.h"

typedef struct {
    rs_row_source reader;
    const rs_row_context *context;
    rs_samples samples;
} luma_reader;

static void to_full_range(const rs_row_context *context, const uint8_t *y, int64_t n, int64_t ahead, uint8_t *dst) {
    if (context->image.yuv->matrix.black) rs_kernels_for(context->kernels, n)->stretch_luma(y, n, ahead, dst);
    else memcpy(dst, y, (size_t)n);
}

static void read_luma(rs_row_source *reader, int64_t y, int64_t count, rs_rows out) {
    luma_reader *self = (luma_reader *)reader;
    const rs_yuv *yuv = self->context->image.yuv;
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *bytes = rs_samples_of_row(&self->samples, rs_luma_index(yuv, RS_VERTICAL, y + i));
        to_full_range(self->context, bytes, self->samples.count, self->samples.ahead, rs_row_at(out, 0, i));
    }
}

static void print_luma(const rs_row_source *reader, rs_text *text) {
    const luma_reader *self = (const luma_reader *)reader;
    rs_print_samples(&self->samples, "y", text);
    if (!self->context->image.yuv->matrix.black) rs_append(text, "luma");
    else rs_append(text, "stretch_luma[%s]", rs_kernels_for(self->context->kernels, self->samples.count)->name);
}

static rs_row_source *open_luma(rs_row_context *context, const int64_t *column, int64_t count, int64_t rows) {
    const rs_yuv *yuv = context->image.yuv;
    luma_reader *self = rs_arena_alloc(&context->arena, 1, sizeof *self);
    int64_t *index = rs_arena_alloc(&context->arena, count, sizeof *index);
    self->reader = (rs_row_source){NULL, read_luma, print_luma};
    self->context = context;
    for (int64_t i = 0; i < count; i++) index[i] = rs_luma_index(yuv, RS_HORIZONTAL, column[i]);
    rs_open_samples(&self->samples, context, (rs_wanted_samples){0, index, count, false, rows}, NULL);
    return &self->reader;
}

static void read_scattered_luma(const rs_row_context *context, const int32_t *x, const int32_t *y, int64_t count,
                                rs_rows row) {
    enum { RUN = 256 }; /* pixels at a time, on the stack */
    const rs_yuv yuv = *context->image.yuv;
    uint8_t samples[RUN];
    for (int64_t first = 0; first < count; first += RUN) {
        const int64_t n = rs_min(RUN, count - first);
        for (int64_t i = 0; i < n; i++) {
            const uint8_t *sample = rs_sample_address(yuv.plane[0], rs_luma_index(&yuv, RS_VERTICAL, y[first + i]),
                                                      rs_luma_index(&yuv, RS_HORIZONTAL, x[first + i]));
            samples[i] = rs_sample_as_byte(sample, yuv.extra_bits);
        }
        to_full_range(context, samples, n, 0, row.data + first);
    }
}

const rs_encoding rs_luma_of_yuv = {open_luma, read_scattered_luma, false, RS_LUMA_PIXEL_COST, RS_LISTED_LUMA_FACTOR};
