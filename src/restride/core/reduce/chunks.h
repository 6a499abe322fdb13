/* All the elements of a source, as chunks: the two innermost loops of each part, cut to a size that a sieve takes. */
#pragma once

#include "reader.h"
#include "selector.h"

typedef struct {
    const rs_score_reader *reader;
    rs_nests nests;
    struct rs_chunk_plan {
        bool in_place;
        int64_t width, height;
        int64_t horizontal, vertical, count; /* how many chunks there are each way, and in all */
    } plan[2];
    int64_t count;
    int threads;
} rs_chunks;

void rs_plan_chunks(rs_chunks *, const rs_score_reader *, const int64_t *flat_step, rs_loop_order, int64_t top);

rs_score_run rs_read_chunk(const rs_chunks *, int64_t number, rs_score_tile *);

/* A floor that a few more than `top` scores exceed, if a sample of them does not mislead; or NaN. */
float rs_guess_threshold(const rs_chunks *, int64_t top, rs_score_tile *);
