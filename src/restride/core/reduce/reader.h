/* A reader gives slices of a source as scores, which are in the same order as the float32 values that they stand
 * for. */
#pragma once

#include "call.h"
#include "loops.h"

typedef struct {
    const rs_call *call;
    const rs_tensor *source;
    rs_type type;     /* of its scores */
    int size;         /* of one score, in bytes */
    bool as_stored;   /* whether the stored elements are the scores; else their real values are */
    int64_t capacity; /* the scores in a tile */
} rs_score_reader;

/* A tile of this size fits a first-level cache together with the memory that it is read from. */
enum { RS_SCORE_TILE_BYTES = 16 << 10 };

typedef struct {
    _Alignas(64) uint8_t stored[RS_SCORE_TILE_BYTES / sizeof(float) * sizeof(double)];
    float real[RS_SCORE_TILE_BYTES / sizeof(float)];
} rs_score_tile;

/* Two loops of a source. The first runs along the rows of its scores. */
typedef struct {
    rs_point start;
    rs_loop horizontal, vertical;
} rs_slice2d;

rs_score_reader rs_open_score_reader(const rs_call *call, const rs_tensor *source);

/* Opens a reader whose scores are always float32 values, which it makes in a tile. */
RS_INLINE rs_score_reader rs_open_real_reader(const rs_call *call, const rs_tensor *source) {
    return (rs_score_reader){call, source, RS_F32, sizeof(float), false, RS_SCORE_TILE_BYTES / sizeof(float)};
}

/* The value that a score stands for. */
RS_INLINE float rs_real_value(const rs_score_reader *r, float score) {
    const rs_tensor *source = r->source;
    return r->as_stored && source->scales ? (score - *source->zero_points) * *source->scales : score;
}

/* Turns a threshold for real values into one for scores. It gives RS_NO_THRESHOLD if all scores pass. */
float rs_threshold_for(const rs_score_reader *, float threshold);

/* Whether rows with this step can be read where they lie. */
RS_INLINE bool rs_lies_dense(const rs_score_reader *r, rs_loop horizontal) {
    return r->as_stored && horizontal.step[RS_SRC] == r->size;
}

RS_INLINE rs_scores rs_scores_in_place(const rs_score_reader *r, const rs_slice2d *slice) {
    return (rs_scores){r->source->data + slice->start.offset, slice->horizontal.n, slice->vertical.n,
                       slice->vertical.step[RS_SRC]};
}

/* Copies a slice into a tile, as rows that are `width` scores apart and must fit it. The gaps between them may be
 * read. */
rs_scores rs_scores_in_tile(const rs_score_reader *, const rs_slice2d *, int64_t width, rs_score_tile *);

/* About how many cycles it takes to read and compare so many elements. */
RS_INLINE double rs_reading_cost(const rs_score_reader *r, bool in_place, int64_t elements) {
    const double from_memory = rs_size(r->source->type) / 12.0;
    return (double)elements * (in_place ? from_memory : 2 * from_memory + 0.1);
}

/* Adds to the plan's text. */
void rs_describe_reading(const rs_score_reader *, const char *path, bool in_place, int threads);
