/* Writes the result of a find: real values, and an index along each axis. */
#pragma once

#include "chunks.h"

/* Gives each axis its step in the flat index. That counts in row-major order, but with the batch axis first, if there
 * is one, and the axes of `max_over` last. */
void rs_number_elements(const rs_find_request *, int64_t *flat_step);

RS_INLINE float rs_threshold_of(const rs_score_reader *r, const rs_find_request *find) {
    return find->has_threshold ? rs_threshold_for(r, (float)find->above) : RS_NO_THRESHOLD;
}

/* For n entries from `first`, whose values are scores so far. It uses up their places. */
void rs_finish_found(const rs_score_reader *, const rs_find_request *, int64_t first, int64_t n, int64_t *flat_indices);

void rs_write_hits(rs_call *, const rs_score_reader *, const rs_find_request *);

/* A crowd is the elements that pass a threshold, if those are a large share. To list them, and perhaps sort the list,
 * would cost more than to read the source twice: once to count them, and once to write them into the result. */

/* The places of a crowd must rise from area to area. */
RS_INLINE bool rs_suits_dense_hits(const rs_chunks *chunks) { return rs_keeps_order(&chunks->nests); }

/* Sets the request's `count` and `dense`. */
void rs_count_dense_hits(rs_call *, const rs_chunks *, float threshold, rs_find_request *);

void rs_write_dense_hits(rs_call *, const rs_chunks *, float threshold, const rs_find_request *);
