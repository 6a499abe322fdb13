/* Cuts all the elements of a source into chunks, each of which is one piece of its two innermost loops. */
#pragma once

#include "reader.h"
#include "selector.h"

typedef struct {
    const rs_score_reader *reader;
    rs_nests nests;
    struct rs_chunk_plan {
        bool in_place;
        int64_t width, height;
        int64_t horizontal, vertical, count; /* the number of chunks along each loop, and in all */
    } plan[2];
    int64_t count;
    int threads;
} rs_chunks;

void rs_plan_chunks(rs_chunks *, const rs_score_reader *, const int64_t *flat_step, rs_loop_order, int64_t top);

rs_score_run rs_read_chunk(const rs_chunks *, int64_t number, rs_score_tile *);

/* Guesses from a sample a threshold that a few more than `top` scores exceed. It may give RS_NO_THRESHOLD. Where `top`
 * is a quarter of the scores, this halves the time. */
float rs_guess_threshold(const rs_chunks *, int64_t top, rs_score_tile *);
