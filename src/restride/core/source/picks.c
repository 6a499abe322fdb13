#include "picks.h"

/* The offset of each byte of one pixel of the result, from that of its tap. */
static void list_pixel(const rs_picks *picks, int32_t *within) {
    for (int64_t c = 0; c < picks->channels; c++)
        for (int64_t byte = 0; byte < picks->taps * picks->itemsize; byte++)
            *within++ = (int32_t)(c * picks->channel_step + (picks->taps == 1 ? byte : 0));
}

/* Four at a time, which compilers keep in a vector. */
typedef int32_t four __attribute__((vector_size(16), aligned(4)));

/* `listed` is the bytes of a pixel, or a few more. */
RS_INLINE void list_pixels(const rs_picks *picks, const int32_t *restrict within, int64_t listed,
                           int32_t *restrict wanted) {
    const int64_t pixel = picks->bytes / picks->pixels, taps = picks->taps, pixels = picks->pixels;
    const int64_t *offset = picks->offset;
    for (int64_t x = 0; x < pixels; x++) {
        const int32_t left = (int32_t)offset[x * taps], right = (int32_t)offset[x * taps + taps - 1];
        for (int64_t i = 0; i < listed; i += 4)
            *(four *)(wanted + x * pixel + i) = *(const four *)(within + i) + (four){left, right, left, right};
    }
}

/* The offset of every byte of the result, which goes on with copies of the last to `bytes`. Two taps are of bytes. */
static void list_bytes(const rs_picks *picks, const int32_t *within, int64_t bytes, int32_t *wanted) {
    const int64_t pixel = picks->bytes / picks->pixels;
    /* The usual pixels need no inner loop, which would be a tenth of a small crop's instructions. */
    if (pixel <= 4) list_pixels(picks, within, 4, wanted);
    else if (pixel <= 8) list_pixels(picks, within, 8, wanted);
    else list_pixels(picks, within, pixel, wanted);
    for (int64_t i = picks->bytes; i < bytes; i++) wanted[i] = wanted[picks->bytes - 1];
}

/* The bytes of a row that may be read. */
static rs_range readable_range(const rs_picks *picks, int64_t readable) {
    if (readable) return (rs_range){0, readable};
    const int64_t along_pixel = (picks->channels - 1) * picks->channel_step;
    int64_t low = picks->offset[0], high = low;
    for (int64_t i = 0; i < picks->pixels * picks->taps; i++) {
        low = rs_min(low, picks->offset[i]);
        high = rs_max(high, picks->offset[i]);
    }
    return (rs_range){low + rs_min(along_pixel, 0), high + rs_max(along_pixel, 0) + picks->itemsize};
}

static bool are_adjacent(const rs_picks *picks) {
    for (int64_t i = 1; i < picks->pixels * picks->taps; i++)
        if (picks->offset[i] != picks->offset[0] + i * picks->itemsize) return false;
    return picks->channels == 1;
}

/* An element of 16 bytes or more is moved as fast without a table, and so are a few rows of shorter ones. A blend
 * costs more without one. */
static bool tables_pay(const rs_picks *picks, int64_t rows) {
    enum { LEAST_ROWS = 16, LEAST_BLENDED_BYTES = 64 };
    if (picks->taps == 2) return rows * picks->bytes >= LEAST_BLENDED_BYTES;
    return picks->itemsize < RS_BLOCK128 && rows >= LEAST_ROWS;
}

/* Gives the picks to the widest kernels, from `widest` on, whose windows can cover them, if any can. */
static void make_tables(rs_picks *picks, const rs_kernels *widest, rs_range row, rs_arena *arena) {
    if (row.first <= -RS_FARTHEST_PICK || row.end >= RS_FARTHEST_PICK) return;
    const int64_t bytes = rs_round_up(picks->bytes, 2 * widest->vector), pixel = picks->bytes / picks->pixels;
    int32_t *within = rs_arena_alloc(arena, pixel + 3, sizeof *within),
            *wanted = rs_arena_alloc(arena, bytes + 3, sizeof *wanted);
    int32_t *start = rs_arena_alloc(arena, bytes / RS_BLOCK128, RS_MAX_WINDOWS * sizeof *start);
    uint8_t *index = rs_arena_alloc(arena, bytes, 1);
    list_pixel(picks, within);
    list_bytes(picks, within, bytes, wanted);
    for (const rs_kernels *kernels = widest; kernels->vector; kernels = kernels->narrower) {
        if (row.end - row.first < kernels->shuffle_span) continue;
        const int windows = kernels->find_windows(&(rs_window_search){
            wanted, bytes, kernels->shuffle_span, (int32_t)row.end - kernels->shuffle_span, start, index});
        if (!windows) continue;
        int32_t *window = wanted; /* which is longer, and no longer needed */
        picks->kernels = kernels;
        picks->windows =
            windows > 4 ? windows + windows % 2 : windows; /* beyond four, only even numbers have kernels */
        picks->window = window;
        picks->index = index;
        rs_list_windows(kernels, start, kernels->shuffle_span, bytes / kernels->vector, picks->windows, window);
        return;
    }
}

rs_picks rs_make_picks(rs_row_context *context, rs_picks picks, int64_t readable, int64_t rows) {
    const rs_kernels *kernels = context->kernels;
    assert(picks.taps == 1 || (picks.taps == 2 && picks.itemsize == 1));
    if (picks.taps == 1 && picks.channel_step == picks.itemsize) {
        picks.itemsize *= picks.channels;
        picks.channels = 1;
    }
    picks.bytes = picks.pixels * picks.channels * picks.taps * picks.itemsize;
    picks.kernels = &rs_scalar_kernels;
    if (!kernels->vector) return picks;
    const rs_kernels *in_pairs = rs_kernels_for(kernels, picks.bytes / 2);
    if (in_pairs->vector && are_adjacent(&picks)) {
        picks.kernels = in_pairs;
        picks.windows = RS_ADJACENT;
    } else if (tables_pay(&picks, rows)) {
        make_tables(&picks, kernels, readable_range(&picks, readable), &context->arena);
    }
    return picks;
}

rs_blend rs_make_blend(rs_picks pairs, uint8_t *high, uint8_t *low) {
    uint8_t *const tables[] = {(uint8_t *)pairs.index, high, low};
    for (int i = 0; pairs.index && i < 3; i++) pairs.kernels->arrange(tables[i], pairs.bytes);
    return (rs_blend){pairs, high, low};
}

/* Gives one bit field of each weight, with each pixel's pair repeated for all its channels. */
static uint8_t *weight_table(rs_arena *arena, const rs_picks *pairs, const int32_t *restrict weight, int shift,
                             int mask) {
    const int64_t pixels = pairs->pixels, channels = pairs->channels;
    uint8_t *restrict once = rs_arena_alloc(arena, 2 * pixels + RS_OVERRUN, 1);
    for (int64_t i = 0; i < 2 * pixels; i++) once[i] = (uint8_t)(weight[i] >> shift & mask);
    if (channels == 1) return once;
    uint8_t *table = rs_arena_alloc(arena, pairs->bytes + RS_OVERRUN, 1);
    if (channels <= 4) /* which takes one store, and no inner loop */
        for (int64_t x = 0; x < pixels; x++) rs_repeat_pair(table + 2 * x * channels, 4, once + 2 * x);
    else
        for (int64_t x = 0; x < pixels; x++) rs_repeat_pair(table + 2 * x * channels, channels, once + 2 * x);
    return table;
}

rs_blend rs_blend_with_weights(rs_arena *arena, rs_picks pairs, const int32_t *weight) {
    return rs_make_blend(pairs, weight_table(arena, &pairs, weight, 4, 255),
                         weight_table(arena, &pairs, weight, 0, 15));
}

void rs_print_picks(const char *name, const rs_picks *picks, rs_text *text) {
    rs_append(text, "%s[%s", name, picks->kernels->name);
    if (picks->windows == RS_ADJACENT) rs_append(text, ", adjacent");
    else if (picks->windows) rs_append(text, ", %d windows", picks->windows);
    rs_append(text, "]");
}
