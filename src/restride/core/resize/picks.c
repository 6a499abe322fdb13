#include "picks.h"

/* The offset of each byte of one pixel of the result, from that of its tap. */
static void list_pixel(const rs_picks *picks, int32_t *within) {
    for (int64_t c = 0; c < picks->channels; c++)
        for (int64_t byte = 0; byte < picks->taps * picks->itemsize; byte++)
            *within++ = (int32_t)(c * picks->channel_step + (picks->taps == 1 ? byte : 0));
}

/* Four at a time, which compilers keep in a vector. */
typedef int32_t four __attribute__((vector_size(16), aligned(4)));

/* The offset of every byte of the result, which goes on with copies of the last to `bytes`. Two taps are of bytes. */
static void list_bytes(const rs_picks *picks, const int32_t *within, int64_t bytes, int32_t *wanted) {
    const int64_t pixel = picks->bytes / picks->pixels, taps = picks->taps, pixels = picks->pixels;
    for (int64_t x = 0; x < pixels; x++) {
        const int32_t left = (int32_t)picks->offset[x * taps], right = (int32_t)picks->offset[x * taps + taps - 1];
        for (int64_t i = 0; i < pixel; i += 4)
            *(four *)(wanted + x * pixel + i) = *(const four *)(within + i) + (four){left, right, left, right};
    }
    for (int64_t i = picks->bytes; i < bytes; i++) wanted[i] = wanted[picks->bytes - 1];
}

/* Where the bytes that may be read end, or INT64_MIN if they do not suit windows. */
static int64_t find_end(const rs_picks *picks, int64_t readable) {
    const int64_t along_pixel = (picks->channels - 1) * picks->channel_step;
    int64_t low = picks->offset[0], high = low;
    for (int64_t i = 0; !readable && i < picks->pixels * picks->taps; i++) {
        low = rs_min(low, picks->offset[i]);
        high = rs_max(high, picks->offset[i]);
    }
    low = readable ? 0 : low + rs_min(along_pixel, 0);
    high = readable ? readable : high + rs_max(along_pixel, 0) + picks->itemsize;
    return high - low >= RS_LANE && low > -RS_FARTHEST_PICK && high < RS_FARTHEST_PICK ? high : INT64_MIN;
}

static bool are_adjacent(const rs_picks *picks) {
    for (int64_t i = 1; i < picks->pixels * picks->taps; i++)
        if (picks->offset[i] != picks->offset[0] + i * picks->itemsize) return false;
    return picks->channels == 1;
}

/* An element as long as a lane is moved as fast without a table, and so are a few rows of shorter ones. A blend
 * costs more without one. */
static bool tables_pay(const rs_picks *picks, int64_t rows) {
    enum { LEAST_ROWS = 16, LEAST_BLENDED_BYTES = 64 };
    if (picks->taps == 2) return rows * picks->bytes >= LEAST_BLENDED_BYTES;
    return picks->itemsize < RS_LANE && rows >= LEAST_ROWS;
}

rs_picks rs_make_picks(const rs_chain *chain, rs_picks picks, int64_t readable, int64_t rows) {
    const rs_kernels *kernels = chain->kernels;
    rs_arena *arena = chain->arena;
    assert(picks.taps == 1 || (picks.taps == 2 && picks.itemsize == 1));
    if (picks.taps == 1 && picks.channel_step == picks.itemsize) {
        picks.itemsize *= picks.channels;
        picks.channels = 1;
    }
    const int64_t pixel = picks.channels * picks.taps * picks.itemsize;
    picks.bytes = picks.pixels * pixel;
    if (!kernels->vector) return picks;
    if (picks.bytes >= 2 * kernels->vector && are_adjacent(&picks)) {
        picks.windows = RS_ADJACENT;
        return picks;
    }
    const int64_t end = tables_pay(&picks, rows) ? find_end(&picks, readable) : INT64_MIN;
    if (end == INT64_MIN) return picks;

    const int lanes_a_vector = kernels->vector / RS_LANE;
    const int64_t bytes = rs_round_up(picks.bytes, 2 * kernels->vector), lanes = bytes / RS_LANE;
    int32_t *within = rs_take(arena, pixel + 3, sizeof *within), *wanted = rs_take(arena, bytes + 3, sizeof *wanted);
    int32_t *start = rs_take(arena, lanes, RS_MAX_WINDOWS * sizeof *start);
    uint8_t *index = rs_take(arena, bytes, 1);
    if (arena->failed) return picks;
    list_pixel(&picks, within);
    list_bytes(&picks, within, bytes, wanted);
    const int windows = kernels->row->cover(wanted, lanes, (int32_t)end - RS_LANE, start, index);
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
