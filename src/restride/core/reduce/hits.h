/* Lists of hits, and putting them in order. */
#pragma once

#include "call.h"

typedef struct {
    rs_hit *hit;
    int64_t count, capacity;
} rs_hits;

/* Keys ascend as floats descend. -0 has a key of its own here, and NaN has none. */
RS_INLINE uint32_t rs_flip_order(uint32_t bits) { return bits >> 31 ? bits : bits ^ INT32_MAX; }

/* The better score has the lower key. */
RS_INLINE uint32_t rs_key_of(float score) {
    return score != score ? UINT32_MAX : rs_flip_order(rs_float_bits(score + 0.0f));
}

/* For rs_reducers.rank. */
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

/* It overwrites their keys. */
void rs_sort_by_flat_index(rs_call *, rs_hits *);

/* These two need the keys of the hits' scores. Leaves the best `top`, best first. */
void rs_sort_best(rs_call *, rs_hits *, int64_t top);

/* Leaves the best `top` of at least so many, and perhaps a few others, in any order. Gives the worst that is left. */
rs_hit rs_keep_best(rs_call *, rs_hits *, int64_t top);
