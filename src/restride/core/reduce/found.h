/* Writes the result of a find: real values, and an index along each axis. */
#pragma once

#include "chunks.h"

/* Gives each axis its step in the flat index. That counts in row-major order, but with the batch axis first, if there
 * is one, and the axes of `max_over` last. */
void rs_number_elements(const rs_find_request *, int64_t *flat_step);

RS_INLINE float rs_threshold_of(const rs_score_reader *r, const rs_find_request *find) {
    return find->has_threshold ? rs_threshold_for(r, (float)find->above) : RS_NO_THRESHOLD;
}

/* Finishes n entries of the result from `first`: turns their scores into real values, and splits their flat indices,
 * which it overwrites, into an index for each axis. */
void rs_finish_found(const rs_score_reader *, const rs_find_request *, int64_t first, int64_t n, int64_t *flat_indices);

void rs_write_hits(rs_call *, const rs_score_reader *, const rs_find_request *);

/* Hits are dense if a large part of the elements passes the threshold. To list them, and perhaps to sort the list,
 * would cost more than to read the source twice: once to count them, and once to write them into the result. */

/* Dense hits are written as they are read, so the flat indices must rise from chunk to chunk. */
RS_INLINE bool rs_suits_dense_hits(const rs_chunks *chunks) { return rs_keeps_order(&chunks->nests); }

/* Sets the request's `count` and `dense`. */
void rs_count_dense_hits(rs_call *, const rs_chunks *, float threshold, rs_find_request *);

void rs_write_dense_hits(rs_call *, const rs_chunks *, float threshold, const rs_find_request *);
