/* Each lane of the result is covered with as few windows as possible, from its lowest byte upwards. */
#include "picks.h"

#include <string.h>

/* The offset of every byte of the result, which goes on with copies of the last to `bytes`. */
static void list_bytes(const rs_picks *picks, int64_t bytes, int32_t *wanted) {
    const int64_t used = picks->count * picks->itemsize;
    if (picks->itemsize == 1)
        for (int64_t i = 0; i < used; i++) wanted[i] = (int32_t)picks->offset[i];
    else
        for (int64_t i = 0; i < picks->count; i++)
            for (int64_t k = 0; k < picks->itemsize; k++)
                wanted[i * picks->itemsize + k] = (int32_t)(picks->offset[i] + k);
    for (int64_t i = used; i < bytes; i++) wanted[i] = wanted[used - 1];
}

/* Gives the number of windows, or more than RS_MAX_WINDOWS. No window starts after `last_start`.
 * Its loops have no branches, so that a compiler vectorises them. */
static int cover_lane(const int32_t *wanted, int32_t last_start, int32_t *start, uint8_t *index) {
    int32_t place[RS_LANE] = {0}, covered = INT32_MIN;
    int windows = 0;
    for (;; windows++) {
        int32_t lowest = INT32_MAX;
        _Pragma("GCC unroll 1") for (int i = 0; i < RS_LANE; i++) {
            const int32_t open = wanted[i] >= covered ? wanted[i] : INT32_MAX;
            lowest = open < lowest ? open : lowest;
        }
        if (lowest == INT32_MAX) break;
        if (windows == RS_MAX_WINDOWS) return windows + 1;
        const int32_t first = lowest < last_start ? lowest : last_start;
        _Pragma("GCC unroll 1") for (int i = 0; i < RS_LANE; i++) place[i] =
            wanted[i] >= lowest ? wanted[i] - first + windows * RS_LANE : place[i];
        start[windows] = first;
        covered = first + RS_LANE;
    }
    for (int i = 0; i < RS_LANE; i++) index[i] = (uint8_t)place[i];
    for (int k = windows; k < RS_MAX_WINDOWS; k++) start[k] = start[0];
    return windows;
}

rs_picks rs_make_picks(rs_arena *arena, const rs_kernels *kernels, const int64_t *offset, int64_t count,
                       int64_t itemsize, int64_t readable) {
    rs_picks picks = {count, itemsize, offset, 0, NULL, NULL};
    /* An element as long as a lane is moved as fast without a table. */
    if (!kernels->vector || itemsize >= RS_LANE) return picks;
    int64_t low = readable ? 0 : INT64_MAX, high = readable;
    for (int64_t i = 0; i < count; i++) {
        low = rs_min(low, offset[i]);
        high = rs_max(i || readable ? high : INT64_MIN, offset[i] + itemsize);
    }
    if (high - low < RS_LANE || low <= INT32_MIN / 2 || high >= INT32_MAX / 2) return picks;

    const int lanes_a_vector = kernels->vector / RS_LANE;
    const int64_t bytes = rs_round_up(count * itemsize, 2 * kernels->vector), lanes = bytes / RS_LANE;
    int32_t *wanted = rs_take(arena, bytes, sizeof *wanted);
    int32_t *start = rs_take(arena, lanes, RS_MAX_WINDOWS * sizeof *start);
    uint8_t *index = rs_take(arena, bytes, 1);
    if (arena->failed) return picks;
    list_bytes(&picks, bytes, wanted);
    int windows = 0;
    for (int64_t lane = 0; lane < lanes; lane++) {
        const int needed = cover_lane(wanted + lane * RS_LANE, (int32_t)high - RS_LANE, start + lane * RS_MAX_WINDOWS,
                                      index + lane * RS_LANE);
        if (needed > RS_MAX_WINDOWS) return picks;
        windows = (int)rs_max(windows, needed);
    }
    /* Beyond four, only even numbers have kernels. */
    picks.windows = windows > 4 ? windows + windows % 2 : windows;
    int32_t *window = wanted; /* which is longer, and no longer needed */
    picks.window = window;
    picks.index = index;
    for (int64_t first_lane = 0; first_lane < lanes; first_lane += lanes_a_vector)
        for (int k = 0; k < picks.windows; k++)
            for (int lane = 0; lane < lanes_a_vector; lane++)
                *window++ = start[(first_lane + lane) * RS_MAX_WINDOWS + k];
    return picks;
}
