/* Lists of hits, and putting them in order. */
#pragma once

#include "call.h"

typedef struct {
    rs_hit *hit;
    int64_t count, capacity;
} rs_hits;

/* Maps a float's bits to a key that ascends as the float descends, and back. It tells -0 from 0, and takes no NaN. */
RS_INLINE uint32_t rs_flip_order(uint32_t bits) { return bits >> 31 ? bits : bits ^ INT32_MAX; }

/* The better score has the lower key. */
RS_INLINE uint32_t rs_key_of(float score) {
    return score != score ? UINT32_MAX : rs_flip_order(rs_float_bits(score + 0.0f));
}

/* The same order in signed integers, which rs_reducers.rank takes. */
RS_INLINE int32_t rs_signed_key(uint32_t key) { return (int32_t)(key ^ 0x80000000u); }

RS_INLINE bool rs_is_better(rs_hit a, rs_hit b) {
    return a.key < b.key || (a.key == b.key && a.flat_index < b.flat_index);
}

/* Makes room for `more` hits. False if that has failed the call. */
bool rs_reserve(rs_call *, rs_hits *, int64_t more);

/* Appends `more` to `all`, unless the call has ended, and frees it. */
void rs_move_hits(rs_call *, rs_hits *all, const rs_hits *more);

/* These may move the hits to other memory, and may fail the call. */

/* A stable sort. */
void rs_sort_by_key(rs_call *, rs_hits *);

/* This overwrites the hits' keys. */
void rs_sort_by_flat_index(rs_call *, rs_hits *);

/* This leaves the best `top`, best first. Both it and rs_keep_best need each hit's key to be that of its score. */
void rs_sort_best(rs_call *, rs_hits *, int64_t top);

/* Leaves the best `top` and perhaps a few others, in any order, and gives the worst of those. There must be at least
 * `top` hits. */
rs_hit rs_keep_best(rs_call *, rs_hits *, int64_t top);
