/* An image in someone else's memory, and the readers that bring its columns together as dense rows. */
#pragma once

#include "../arena.h"
#include "../kernels/kernels.h"
#include "../pool.h"
#include "../text.h"
#include "yuv.h"

/* The two sides of an image, in the order in which every pair has them. */
enum { RS_VERTICAL, RS_HORIZONTAL };

/* Some rows, in each plane. */
typedef struct {
    uint8_t *data;
    int64_t pitch, plane_step;
} rs_rows;

RS_INLINE uint8_t *rs_row_at(rs_rows rows, int64_t plane, int64_t row) {
    return rows.data + plane * rows.plane_step + row * rows.pitch;
}

RS_INLINE rs_rows rs_rows_at(rs_rows rows, int64_t row) {
    return (rs_rows){rs_row_at(rows, 0, row), rows.pitch, rows.plane_step};
}

typedef struct rs_encoding rs_encoding;

/* How three colours are read as one. */
typedef enum { RS_NO_GRAY, RS_OPENCV_GRAY, RS_PILLOW_GRAY, RS_LUMA_GRAY } rs_gray;

/* What is read together: planes of pixels of channels. At least one of `planes` and `channels` is 1. */
typedef struct {
    const rs_encoding *encoding;
    const uint8_t *data; /* for rs_stored_pixels, with the spacings and steps */
    const rs_yuv *yuv;   /* for rs_yuv_samples, whose colours are planes, or all three are channels */
    int64_t itemsize;
    int64_t length[2];
    rs_spacing spacing[2];
    int64_t channels, channel_step, planes, plane_step;
    /* What lies outside: the element of each channel or plane, `fill_step` bytes apart. */
    const uint8_t *fill;
    int64_t fill_step;
    /* An image that is read as gray has one channel and one plane. Its stored colours lie `colour_step` bytes apart. */
    rs_gray gray;
    int64_t colour_step;
} rs_image;

RS_INLINE int64_t rs_pixel_bytes(const rs_image *image) { return image->channels * image->planes * image->itemsize; }

/* What one thread makes rows from, and with. */
typedef struct {
    rs_image image; /* its `data` and `fill` move from one image of a call to the next */
    const rs_kernels *kernels;
    bool plain; /* for tests: use only the general stages, which serve every ratio and layout */
    rs_arena arena;
    rs_worker worker;
} rs_row_context;

/* A row source makes dense rows on one thread, from the image in its context. */
typedef struct rs_row_source {
    /* Starts an image, of which rows [first, end) will be asked for, in rising order. NULL if any order will do. */
    void (*begin)(struct rs_row_source *, int64_t first, int64_t end);
    /* Writes `count` rows from y, for each plane. Each may overrun. It may give up if rs_must_stop says so. */
    void (*make)(struct rs_row_source *, int64_t y, int64_t count, rs_rows out);
    void (*print)(const struct rs_row_source *, rs_text *);
} rs_row_source;

/* How an image's pixels are held. */
struct rs_encoding {
    /* Gives a reader: a row source of `count` rising columns of any row, which reads no others but those beside them.
     * About so many `rows` will be read. */
    rs_row_source *(*open)(rs_row_context *, const int64_t *column, int64_t count, int64_t rows);
    /* For bytes. Writes the pixels at columns `x` and rows `y` as one dense row of each plane, with no overrun. */
    void (*read_scattered)(const rs_row_context *, const int32_t *x, const int32_t *y, int64_t count, rs_rows row);
    bool in_memory;       /* the pixels themselves lie at `data`, and so need no reader */
    double pixel_cost;    /* cycles to read one */
    double listed_factor; /* how much dearer a listed pixel is than one of a whole range; 0 if a range never pays */
};

extern const rs_encoding rs_stored_pixels, rs_yuv_samples, rs_gray_of_pixels, rs_gray_of_yuv, rs_luma_of_yuv;

RS_INLINE const rs_encoding *rs_encoding_for(bool of_yuv, rs_gray gray) {
    if (!of_yuv) return gray ? &rs_gray_of_pixels : &rs_stored_pixels;
    return gray == RS_LUMA_GRAY ? &rs_luma_of_yuv : gray ? &rs_gray_of_yuv : &rs_yuv_samples;
}

/* Sets the call's matrix, and has it write one row of a frame's planes or pixels. A colour that the view lacks goes to
 * `unwanted`. */
void rs_set_decoding_output(rs_decoding *call, const rs_image *image, rs_rows row, uint8_t *unwanted);

/* Whether U and V are interleaved along a row, so that loads of one hold the other too. */
RS_INLINE bool rs_chroma_alternates(const rs_yuv *yuv) {
    const int64_t *u_step = yuv->plane[1].step, *v_step = yuv->plane[2].step, apart = rs_abs(rs_chroma_apart(yuv));
    if (u_step[RS_VERTICAL] != v_step[RS_VERTICAL] || u_step[RS_HORIZONTAL] != v_step[RS_HORIZONTAL]) return false;
    return apart >= rs_sample_size(yuv) && apart < rs_min(rs_abs(u_step[RS_HORIZONTAL]), RS_BLOCK128) &&
           !rs_plane_is_transposed(yuv->plane[1]);
}

/* A reader of `count` adjacent columns. */
RS_INLINE rs_row_source *rs_open_range(rs_row_context *context, int64_t first, int64_t count, int64_t rows) {
    int64_t *column = rs_arena_alloc(&context->arena, count, sizeof *column);
    for (int64_t x = 0; x < count; x++) column[x] = first + x;
    return context->image.encoding->open(context, column, count, rows);
}

/* Whether each pixel lies at a multiple of one stride for each side. */
RS_INLINE bool rs_is_strided(const rs_image *image) {
    return image->encoding->in_memory && image->spacing[RS_VERTICAL].block == 1 &&
           image->spacing[RS_HORIZONTAL].block == 1;
}
