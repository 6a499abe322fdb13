#include "hits.h"

#include <stdlib.h>

bool rs_reserve(rs_call *call, rs_hits *hits, int64_t more) {
    if (hits->count + more <= hits->capacity) return true;
    const int64_t capacity = rs_max(hits->count + more, 2 * hits->capacity);
    rs_hit *hit =
        (uint64_t)capacity <= SIZE_MAX / sizeof *hit ? realloc(hits->hit, (size_t)capacity * sizeof *hit) : NULL;
    if (!hit) {
        rs_fail(call->worker, RS_NO_MEMORY);
        return false;
    }
    hits->hit = hit;
    hits->capacity = capacity;
    return true;
}

void rs_move_hits(rs_call *call, rs_hits *all, const rs_hits *more) {
    if (more->count && rs_goes_on(call) && rs_reserve(call, all, more->count)) {
        memcpy(all->hit + all->count, more->hit, (size_t)more->count * sizeof(rs_hit));
        all->count += more->count;
    }
    free(more->hit);
}

/* Steps through [0, n) by chunks, as [first, end), for as long as the call goes on. */
#define BY_CHUNKS(call, first, end, n) \
    for (int64_t first = 0, end; end = rs_min(first + (call)->chunk_size, n), first < (n) && rs_goes_on(call); \
         first = end)

enum { MOST_RANKED = 320 };

static void scatter_by_rank(const rs_call *call, const rs_hit *from, int64_t n, rs_hit *to) {
    int32_t keys[MOST_RANKED], ranks[MOST_RANKED];
    assert(n > 0 && n <= MOST_RANKED);
    memset(keys + (n - 1) / 16 * 16, 0, 16 * sizeof *keys);
    for (int64_t i = 0; i < n; i++) keys[i] = rs_signed_key(from[i].key);
    call->kernels->rank(keys, n, ranks);
    for (int64_t i = 0; i < n; i++) to[ranks[i]] = from[i];
}

/* A pass of the radix sort writes to one cache line for each value of its digit. Wider digits would overflow the
 * cache. */
enum { WIDEST_DIGIT = 11, NARROW_DIGIT = 8 };

/* One pass of a radix sort. `starts` has room for each value of the digit. */
static void scatter_by_digit(rs_call *call, const rs_hit *from, int64_t n, rs_hit *to, int shift, int bits,
                             size_t *starts) {
    const uint32_t mask = (1u << bits) - 1;
    memset(starts, 0, sizeof *starts << bits);
    BY_CHUNKS(call, first, end, n)
    for (int64_t i = first; i < end; i++) starts[from[i].key >> shift & mask]++;
    for (size_t digit = 0, sum = 0; digit <= mask; digit++) {
        const size_t count = starts[digit];
        starts[digit] = sum;
        sum += count;
    }
    BY_CHUNKS(call, first, end, n)
    for (int64_t i = first; i < end; i++) to[starts[from[i].key >> shift & mask]++] = from[i];
}

static void reverse(rs_hit *first, rs_hit *end) {
    for (end--; first < end; first++, end--) {
        const rs_hit moved = *first;
        *first = *end;
        *end = moved;
    }
}

/* Sorts hits whose keys never rise, by reversing them. Equal ones keep their order. */
static void reverse_stably(rs_hits *hits) {
    rs_hit *const end = hits->hit + hits->count;
    reverse(hits->hit, end);
    for (rs_hit *first = hits->hit, *next = first; first < end; first = next) {
        while (next < end && next->key == first->key) next++;
        reverse(first, next);
    }
}

void rs_sort_by_key(rs_call *call, rs_hits *hits) {
    const int64_t n = hits->count;
    uint32_t differing = 0, falls = 0, rises = 0;
    for (int64_t i = 1; i < n; i++) {
        const uint32_t key = hits->hit[i].key, before = hits->hit[i - 1].key;
        differing |= key ^ before;
        falls |= key < before;
        rises |= key > before;
    }
    if (!falls) return;
    if (!rises) return reverse_stably(hits);
    rs_hit *spare = rs_allocate(call, n, sizeof *spare);
    if (!spare) return;
    hits->capacity = n;
    if (n <= call->kernels->few_keys) {
        scatter_by_rank(call, hits->hit, n, spare);
        free(hits->hit);
        hits->hit = spare;
        return;
    }
    /* A pass costs about as much for each value of its digit as for each hit, so few hits get narrow digits. */
    const int widest = n >= 1 << WIDEST_DIGIT ? WIDEST_DIGIT : NARROW_DIGIT;
    const int low = __builtin_ctz(differing), high = 32 - __builtin_clz(differing);
    const int bits = (int)rs_ceil_div(high - low, rs_ceil_div(high - low, widest));
    size_t *starts = rs_allocate(call, 1 << bits, sizeof *starts);
    for (int shift = low; shift < high && starts; shift += bits) {
        rs_hit *const from = hits->hit;
        scatter_by_digit(call, from, n, spare, shift, bits, starts);
        if (!rs_goes_on(call)) break;
        hits->hit = spare;
        spare = from;
    }
    free(starts);
    free(spare);
}

void rs_sort_by_flat_index(rs_call *call, rs_hits *hits) {
    int64_t all = 0, descents = 0;
    for (int64_t i = 0; i < hits->count; i++) {
        all |= hits->hit[i].flat_index;
        descents |= i > 0 && hits->hit[i].flat_index < hits->hit[i - 1].flat_index;
    }
    for (int shift = 0; descents && shift < 64 && all >> shift; shift += 32) {
        for (int64_t i = 0; i < hits->count; i++) hits->hit[i].key = (uint32_t)(hits->hit[i].flat_index >> shift);
        rs_sort_by_key(call, hits);
    }
}

/* Finds a key that is no better than those of `top` hits, and of few more unless they tie. Each round makes a histogram
 * of a range of keys, and narrows the range to the bin in which the count reaches `top`. */
static uint32_t key_reached_by(const rs_hits *hits, int64_t top) {
    enum { BIN_BITS = 8 };
    uint32_t low = UINT32_MAX, high = 0, differing = 0;
    for (int64_t i = 0; i < hits->count; i++) {
        const uint32_t key = hits->hit[i].key;
        low = key < low ? key : low;
        high = key > high ? key : high;
        differing |= key ^ hits->hit[0].key;
    }
    /* The keys of small integers are far apart, and a range narrower than their gap holds only one of them. */
    const uint32_t least_gap = differing & -differing;
    for (int64_t wanted = top, in_range = hits->count;
         differing && high - low >= least_gap && in_range > wanted + top / 8;) {
        const int shift = (int)rs_max(32 - __builtin_clz(high - low) - BIN_BITS, 0);
        int64_t counts[(1 << BIN_BITS) + 1] = {0}; /* the last is for all outside the range */
        for (int64_t i = 0; i < hits->count; i++) {
            const uint32_t above = hits->hit[i].key - low;
            counts[above <= high - low ? above >> shift : 1 << BIN_BITS]++;
        }
        uint32_t bin = 0;
        for (; wanted > counts[bin]; bin++) wanted -= counts[bin];
        in_range = counts[bin];
        low += bin << shift;
        high = (uint32_t)rs_min(high, (int64_t)low + (1 << shift) - 1);
    }
    return high;
}

/* Leaves the best `top`, all that tie with those, and a few more, in their order. */
static void drop_worse(rs_hits *hits, int64_t top) {
    const uint32_t worst = key_reached_by(hits, top);
    rs_hit *kept = hits->hit;
    for (const rs_hit *hit = hits->hit, *end = hit + hits->count; hit < end; hit++) {
        const bool stays = hit->key <= worst;
        *kept = *hit;
        kept += stays;
    }
    hits->count = kept - hits->hit;
}

/* Puts neighbours with equal keys in the order of their flat indices, by insertion. It gives up and returns false if
 * there are so many that sorting anew is quicker. */
static bool order_few_ties(rs_hits *hits) {
    enum { MOVES_FOR_EACH = 2 };
    rs_hit *const hit = hits->hit;
    int64_t moves_left = MOVES_FOR_EACH * hits->count;
    for (int64_t i = 1; i < hits->count && moves_left >= 0; i++) {
        const rs_hit moved = hit[i];
        if (!((moved.key == hit[i - 1].key) & (moved.flat_index < hit[i - 1].flat_index))) continue;
        int64_t to = i;
        for (; to > 0 && rs_is_better(moved, hit[to - 1]); to--) hit[to] = hit[to - 1];
        hit[to] = moved;
        moves_left -= i - to;
    }
    return moves_left >= 0;
}

void rs_sort_best(rs_call *call, rs_hits *hits, int64_t top) {
    if (!hits->count) return;
    /* Dropping costs about a third as much for each hit as sorting. */
    if (hits->count > call->kernels->few_keys && hits->count / 3 * 2 > top) drop_worse(hits, top);
    rs_sort_by_key(call, hits);
    if (!order_few_ties(hits)) {
        rs_sort_by_flat_index(call, hits);
        for (int64_t i = 0; i < hits->count; i++) hits->hit[i].key = rs_key_of(hits->hit[i].score);
        rs_sort_by_key(call, hits);
    }
    hits->count = rs_min(hits->count, top);
}

rs_hit rs_keep_best(rs_call *call, rs_hits *hits, int64_t top) {
    if (hits->count > top + top / 4) drop_worse(hits, top);
    if (hits->count > top + top / 4) {
        rs_sort_best(call, hits, top);
        return hits->hit[top - 1];
    }
    rs_hit worst = hits->hit[0];
    for (const rs_hit *hit = hits->hit, *end = hit + hits->count; hit < end; hit++)
        if (rs_is_better(worst, *hit)) worst = *hit;
    return worst;
}
